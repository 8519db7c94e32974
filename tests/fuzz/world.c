/* Reads any bytes as a world, and then uses it. The size and the checksum are mended first, so that
 * mutations reach the code behind them. */
#include "engine/transfer/world_format.h"
#include "geometry/cooked/shape_record.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/tape.h"

#include <sluice/sluice.h>

/* Larger worlds are slow, but no more likely to be wrong. */
#define MOST_PARTS 100u
#define MOST_BODIES 64u

static void insist(bool condition) {
    if (!condition) {
        abort();
    }
}

static void hear(const slc_contact_call *call, void *context) {
    (void)call;
    (void)context;
}

static slc_world *new_reader(void) {
    slc_world *world = NULL;
    const slc_callbacks_desc callbacks = {
        .added = hear, .removed = hear, .flagged_only = SLC_BODY_WANTS_LISTENER};
    insist(!slc_failed(slc_world_create(&(slc_world_desc){.pair_limit = 4096}, &world)));
    insist(!slc_failed(slc_world_set_callbacks(world, &callbacks)));
    return world;
}

static uint64_t hash_of(slc_world *world) {
    uint64_t hash = 0;
    insist(!slc_failed(slc_world_get_hash(world, NULL, &hash)));
    return hash;
}

/* What was accepted can be written, and read again. */
static void send_on(slc_world *world) {
    tape bytes = {0};
    slc_world *next = new_reader();
    insist(!slc_failed(slc_world_write(world, &(slc_writer){tape_write, &bytes})));
    insist(!slc_failed(slc_world_read(next, &(slc_load_desc){bytes.bytes, .size = bytes.size})));
    slc_world_destroy(next);
    free(bytes.bytes);
}

/* So little that the contacts which were read are reused. */
static void nudge(slc_world *world, slc_body body) {
    slc_body_desc now;
    insist(!slc_failed(slc_body_get(world, body, &now)));
    now.position.x += (slc_coordinate)1e-4f;
    (void)slc_bodies_stage_poses(world, &(slc_pose_batch){&body, 1, .positions = &now.position});
    (void)slc_body_get_contacts(world, body, NULL, 0, &(uint32_t){0});
}

static void use(slc_world *world, uint32_t choice) {
    slc_body bodies[MOST_BODIES];
    const uint32_t count = slc_world_get_bodies(world, bodies, MOST_BODIES);
    if (count > MOST_BODIES) {
        return;
    }
    (void)hash_of(world);
    send_on(world);
    const slc_query ray = {.position = {1, 5, 1}, .direction = {0, -1, 0}, .length = INFINITY};
    (void)slc_world_query(world, &ray, &(slc_query_result){0});
    slc_snapshot *snapshot = NULL;
    (void)slc_world_save_with(world, &(slc_save_desc){.skip_static = choice & 1}, &snapshot);
    for (uint32_t i = choice >> 1 & 1; i < count; i += 1 + (choice >> 2 & 3)) {
        nudge(world, bodies[i]);
    }
    (void)slc_world_step(world);
    (void)slc_world_restore(world, snapshot);
    (void)slc_bodies_remove(world, bodies, count / 2, 0);
    (void)slc_body_add(world, &(slc_body_desc){0}, NULL);
    (void)slc_world_step(world);
    slc_snapshot_destroy(snapshot);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) {
        return 0;
    }
    slc_heap heap;
    (void)slc_heap_init(&heap, &(slc_allocator){0});
    uint8_t *bytes = memcpy(slc_heap_allocate(&heap, size), data, size);
    const uint32_t choice = bytes[size - 1];
    /* One choice in eight leaves them as they are, for the framing's own checks. */
    if (size >= WORLD_HEADER_SIZE + WORLD_CHECKSUM_SIZE && choice >> 5 != 7) {
        const size_t summed = size - WORLD_CHECKSUM_SIZE;
        store_le64(bytes + WORLD_SIZE_AT, size);
        store_le64(bytes + summed, slc_cooked_checksum(bytes, summed));
    }
    slc_world *world = new_reader();
    const uint64_t empty = hash_of(world);
    if (slc_failed(slc_world_read(world, &(slc_load_desc){bytes, size, .in_place = choice & 16,
                                                          .max_parts = MOST_PARTS}))) {
        insist(hash_of(world) == empty);
    } else {
        use(world, choice);
    }
    slc_world_destroy(world);
    slc_heap_release(&heap, bytes, size);
    return 0;
}
