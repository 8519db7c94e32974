/* Short ways to write a world and to read it. */
#ifndef SLUICE_TESTS_ENGINE_TRANSFER_PARCELS_H
#define SLUICE_TESTS_ENGINE_TRANSFER_PARCELS_H

#include "tests/support/skirmish.h"
#include "tests/support/tape.h"

static inline slc_result try_write(slc_world *world, const slc_transfer_desc *transfer, tape *to) {
    return slc_world_write_with(world, transfer, &(slc_writer){tape_write, to});
}

/* The caller frees its bytes. */
static inline tape written(slc_world *world, const slc_transfer_desc *transfer) {
    tape to = {0};
    assert_ok(try_write(world, transfer, &to));
    return to;
}

static inline slc_result try_read(slc_world *world, const slc_transfer_desc *transfer, tape from) {
    return slc_world_read_with(world, transfer, &(slc_load_desc){from.bytes, .size = from.size});
}

static inline void send_world(slc_world *from, slc_world *to) {
    tape bytes = {0};
    assert_ok(slc_world_write(from, &(slc_writer){tape_write, &bytes}));
    assert_ok(slc_world_read(to, &(slc_load_desc){bytes.bytes, .size = bytes.size}));
    free(bytes.bytes);
}

static inline void assert_same_bytes(slc_world *a, slc_world *b) {
    const tape of_a = written(a, NULL), of_b = written(b, NULL);
    cr_assert_eq(of_a.size, of_b.size);
    size_t at = 0;
    while (at < of_a.size && of_a.bytes[at] == of_b.bytes[at]) {
        at++;
    }
    cr_assert_eq(at, of_a.size, "byte %zu of %zu differs", at, of_a.size);
    free(of_a.bytes);
    free(of_b.bytes);
}

/* Some ticks of a skirmish, and the writes of one more. */
static inline skirmish play_into(slc_world *world, const skirmish_shapes *shapes, uint32_t ticks) {
    skirmish game = skirmish_begin(world, shapes);
    while (game.tick < ticks) {
        (void)skirmish_tick(&game, world, 1);
    }
    skirmish_write(&game, world, 1);
    return game;
}

#endif
