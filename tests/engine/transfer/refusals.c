/* Whatever a read refuses, it leaves the world as it was. */
#include "engine/transfer/world_format.h"
#include "geometry/cooked/shape_record.h"
#include "tests/engine/transfer/parcels.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/effort.h"

TestSuite(refusals, .timeout = 600);

static tape write_a_skirmish(uint32_t ticks) {
    const skirmish_shapes shapes = skirmish_shapes_create();
    slc_world *world = new_world((slc_world_desc){.margin = 0.04f});
    skirmish_listen(world);
    const skirmish game = play_into(world, &shapes, ticks);
    assert_ok(slc_exclusion_add(world, game.ground, add_cube(world, 0, 0, 0)));
    const tape bytes = written(world, NULL);
    slc_world_destroy(world);
    skirmish_shapes_release(&shapes);
    return bytes;
}

/* It has no bodies, but it has a past and a pair that is still to end. */
static slc_world *new_reader(slc_allocator allocator) {
    slc_world *world = new_world((slc_world_desc){.allocator = allocator});
    const slc_body bodies[] = {add_cube(world, 0, 0, 0), add_cube(world, 0, 0, 0)};
    assert_step(world, 1, 1, 0);
    assert_ok(slc_bodies_remove(world, bodies, 2, 0));
    return world;
}

/* Destroys it. */
static void assert_untouched(slc_world *reader) {
    slc_world *fresh = new_reader((slc_allocator){0});
    assert_same_bytes(reader, fresh);
    cr_assert_eq(add_cube(reader, 0, 0, 0).id, add_cube(fresh, 0, 0, 0).id);
    assert_step(reader, 0, 0, 1);
    slc_world_destroy(fresh);
    slc_world_destroy(reader);
}

static void mend_checksum(tape bytes) {
    const size_t summed = bytes.size - WORLD_CHECKSUM_SIZE;
    store_le64(bytes.bytes + summed, slc_cooked_checksum(bytes.bytes, summed));
}

Test(refusals, bytes_that_are_cut_damaged_or_newer) {
    const tape bytes = write_a_skirmish(4);
    slc_world *reader = new_reader((slc_allocator){0});
    for (size_t at = 0; at < bytes.size; at += 1 + at / effort(200)) {
        assert_code(try_read(reader, NULL, (tape){bytes.bytes, .size = at}), SLC_ERROR_BAD_FORMAT);
        bytes.bytes[at] ^= 0x80;
        assert_code(try_read(reader, NULL, bytes),
                    at / 4 == WORLD_VERSION_AT / 4 ? SLC_ERROR_NEWER_FORMAT : SLC_ERROR_BAD_FORMAT);
        bytes.bytes[at] ^= 0x80;
    }
    assert_code(try_read(reader, NULL, (tape){bytes.bytes, .size = bytes.size + 1}),
                SLC_ERROR_BAD_FORMAT);
    bytes.bytes[WORLD_FLAGS_AT] ^= WORLD_HAS_DOUBLES;
    mend_checksum(bytes);
    assert_code(try_read(reader, NULL, bytes), SLC_ERROR_UNSUPPORTED);
    bytes.bytes[WORLD_VERSION_AT] = SLC_WORLD_VERSION + 1;
    cr_assert_eq(try_read(reader, NULL, bytes).index, SLC_WORLD_VERSION + 1);
    assert_untouched(reader);
    free(bytes.bytes);
}

Test(refusals, damage_behind_a_good_checksum_is_refused_or_gives_a_world_that_steps) {
    const tape bytes = write_a_skirmish(4);
    slc_world *reader = new_reader((slc_allocator){0});
    uint32_t refused = 0, stepped = 0;
    for (size_t at = WORLD_HEADER_SIZE; at < bytes.size - 8; at += 1 + 40 / effort(10)) {
        const uint8_t flip = (uint8_t)(1u << at % 8);
        bytes.bytes[at] ^= flip;
        mend_checksum(bytes);
        const slc_result result = try_read(reader, NULL, bytes);
        bytes.bytes[at] ^= flip;
        if (slc_failed(result)) {
            cr_assert_neq(result.code, SLC_ERROR_OUT_OF_MEMORY, "byte %zu", at);
            assert_untouched(reader);
            refused++;
        } else {
            assert_ok(slc_world_step(reader));
            slc_world_destroy(reader);
            stepped++;
        }
        reader = new_reader((slc_allocator){0});
    }
    cr_assert_gt(refused, 10);
    cr_assert_gt(stepped, 10);
    slc_world_destroy(reader);
    free(bytes.bytes);
}

Test(refusals, each_allocation_of_a_read_or_a_write_may_fail) {
    const tape bytes = write_a_skirmish(6);
    counting_allocator counter;
    uint64_t fail = 1;
    for (bool failed = true; failed; fail++) {
        slc_world *reader = new_reader(counting_allocator_init(&counter));
        tape again = {0};
        const uint64_t fail_at = counter.calls + fail;
        counter.fail_at = fail_at;
        const slc_result read = try_read(reader, NULL, bytes);
        const slc_result result = slc_failed(read) ? read : try_write(reader, NULL, &again);
        failed = counter.calls >= fail_at;
        counter.fail_at = 0;
        assert_code(result, failed ? SLC_ERROR_OUT_OF_MEMORY : SLC_OK);
        cr_assert_eq(again.size == 0, failed);
        if (slc_failed(read)) {
            assert_untouched(reader);
        } else {
            assert_ok(slc_world_step(reader));
            slc_world_destroy(reader);
        }
        cr_assert_eq(counting_bytes(&counter), 0);
        free(again.bytes);
    }
    cr_assert_gt(fail, 40);
    free(bytes.bytes);
}

Test(refusals, a_compound_of_more_parts_than_the_reader_allows) {
    const tape bytes = write_a_skirmish(9);
    slc_world *reader = new_reader((slc_allocator){0});
    assert_code(slc_world_read(reader, &(slc_load_desc){bytes.bytes, bytes.size, .max_parts = 1}),
                SLC_ERROR_LIMIT);
    assert_untouched(reader);
    free(bytes.bytes);
}

static void find_nothing(const slc_narrowphase_batch *batch, void *context) {
    (void)batch;
    (void)context;
}

Test(refusals, a_world_that_is_in_no_state_to_read_or_to_be_written) {
    const tape bytes = write_a_skirmish(1);
    slc_world *world = new_world((slc_world_desc){.narrowphase = find_nothing});
    assert_code(try_read(world, NULL, bytes), SLC_ERROR_INVALID_ARGUMENT);
    slc_world_destroy(world);

    world = new_world((slc_world_desc){0});
    const slc_body body = add_cube(world, 0, 0, 0);
    assert_code(try_read(world, NULL, bytes), SLC_ERROR_WRONG_STATE);
    assert_code(try_write(world, NULL, &(tape){.limit = 1}), SLC_ERROR_SYSTEM);
    slc_task_set tasks;
    assert_ok(slc_world_begin_step(world, &tasks));
    assert_code(try_write(world, NULL, &(tape){0}), SLC_ERROR_WRONG_STATE);
    while (tasks.count > 0) {
        assert_ok(slc_jobs_run(NULL, &tasks));
        assert_ok(slc_world_advance_step(world, &tasks));
    }
    assert_ok(slc_body_remove(world, body));

    slc_chunk *chunk;
    assert_ok(slc_chunk_prepare(world, &(slc_body_desc){0}, 1, 0, NULL, &chunk));
    assert_code(try_read(world, NULL, bytes), SLC_ERROR_WRONG_STATE);
    slc_chunk_abort(chunk);

    slc_snapshot *snapshot = NULL;
    assert_ok(slc_world_save(world, &snapshot));
    assert_code(try_read(world, NULL, bytes), SLC_ERROR_WRONG_STATE); /* for its margin */
    slc_snapshot_destroy(snapshot);

    assert_code(slc_world_read(world, NULL), SLC_ERROR_INVALID_ARGUMENT);
    assert_code(slc_world_read(world, &(slc_load_desc){.size = 1}), SLC_ERROR_INVALID_ARGUMENT);
    assert_code(slc_world_read(world, &(slc_load_desc){bytes.bytes + 1, 99, .in_place = true}),
                SLC_ERROR_INVALID_ARGUMENT);
    assert_code(slc_world_write(world, NULL), SLC_ERROR_INVALID_ARGUMENT);
    assert_ok(try_read(world, NULL, bytes));
    slc_world_destroy(world);
    free(bytes.bytes);
}
