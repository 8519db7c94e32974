/* An origin shift rounds every position and keeps every result, so bodies at rest that only just
 * touched may then be apart, or the reverse. A replay must follow the captured world all the same.
 */
#include "base/position.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"
#include "tests/support/tape.h"

TestSuite(shifts, .timeout = 300);

enum {
    ROW = 12,
    STEPS = 8
};

typedef struct row {
    slc_world *world;
    slc_body bodies[ROW];
    rng random;
} row;

/* Each touches the next to within a rounding. The last third have only bounds. */
static row row_create(uint64_t seed) {
    row made = {.world = new_world((slc_world_desc){0}), .random = {seed}};
    for (uint32_t i = 0; i < ROW; i++) {
        const slc_position low = {(slc_coordinate)0.3 * (slc_coordinate)i, 0, 0};
        const slc_position high = {(slc_coordinate)0.3 * (slc_coordinate)(i + 1), 1, 1};
        slc_body_desc desc = {.position = low, .bounds = {low, high}};
        if (i < ROW * 2 / 3) {
            desc.shape = i % 4 < 2 ? new_sphere(0.15f) : new_box(0.15f, 0.15f, 0.15f);
        }
        made.bodies[i] = add_shaped(made.world, desc);
    }
    assert_ok(slc_world_step(made.world));
    return made;
}

static void shift(row *in) {
    const slc_vec3 offset = rng_vector(&in->random, -50, 50);
    assert_ok(slc_world_shift_origin(in->world, position_add((slc_position){0}, offset)));
}

static void nudge(row *in) {
    const slc_body body = in->bodies[rng_below(&in->random, ROW * 2 / 3)];
    slc_body_desc now;
    assert_ok(slc_body_get(in->world, body, &now));
    const slc_pose pose = {position_add(now.position, rng_vector(&in->random, -1e-4f, 1e-4f)),
                           now.rotation};
    assert_ok(slc_body_set_pose(in->world, body, &pose));
}

/* What the host saw after each step, which owes nothing to the capture's own hashes. */
static uint64_t hash_world(slc_world *world) {
    uint64_t hash = slc_world_get_pairs(world).count;
    const slc_contact_list contacts = slc_world_get_contacts(world);
    for (uint32_t i = 0; i < contacts.count; i++) {
        const slc_contact_point *point = contacts.items[i].manifolds->points;
        hash = hash * 31 + contacts.items[i].a.id + float_bits(point->distance);
        hash = hash * 31 + double_bits(point->on_a.x);
    }
    return hash;
}

static tape record(uint64_t seed, uint64_t hashes[STEPS]) {
    row game = row_create(seed);
    tape recorded = {0};
    slc_snapshot *snapshot = NULL;
    if (seed % 2) {
        shift(&game);
    }
    assert_ok(slc_world_start_capture(game.world, &(slc_writer){tape_write, &recorded}));
    for (uint32_t step = 0; step < STEPS; step++) {
        if (rng_below(&game.random, 3) == 0) {
            shift(&game);
        }
        if (rng_below(&game.random, 4) == 0) {
            assert_ok(slc_world_save(game.world, &snapshot));
            assert_ok(slc_world_restore(game.world, snapshot));
        }
        for (uint32_t moves = rng_below(&game.random, 4); moves > 0; moves--) {
            nudge(&game);
        }
        assert_ok(slc_world_step(game.world));
        hashes[step] = hash_world(game.world);
    }
    slc_snapshot_destroy(snapshot);
    slc_world_destroy(game.world);
    return recorded;
}

Test(shifts, bodies_that_only_just_touch_replay_exactly_wherever_the_capture_starts) {
    uint32_t differing = 0;
    for (uint64_t seed = 0; seed < effort(400); seed++) {
        uint64_t hashes[STEPS];
        tape recorded = record(seed, hashes);
        slc_replay *replay;
        assert_ok(slc_replay_open(&(slc_replay_desc){tape_read, .context = &recorded}, &replay));
        bool is_alike = true;
        for (uint32_t i = 0; i < STEPS; i++) {
            slc_replayed_step step;
            assert_ok(slc_replay_step(replay, &step));
            is_alike &= step.pairs_match && step.contacts_match;
            is_alike &= hash_world(slc_replay_get_world(replay)) == hashes[i];
        }
        differing += !is_alike;
        slc_replay_close(replay);
        free(recorded.bytes);
    }
    cr_assert_eq(differing, 0, "%u captures differ", differing);
}

static bool never_collide(const slc_group_question *question, void *context) {
    (void)question;
    (void)context;
    return false;
}

/* The replay lacks the table's callback, and so finds a pair that the captured step did not. */
Test(shifts, the_pairs_of_bodies_that_changed_are_still_compared) {
    slc_group_table *table;
    assert_ok(slc_group_table_create(&(slc_group_table_desc){2, .collide = never_collide}, &table));
    slc_world *world = new_world((slc_world_desc){0});
    for (uint32_t k = 0; k < 2; k++) {
        add_shaped(world, (slc_body_desc){new_sphere(1), .group = {1, k, table}});
    }
    tape recorded = {0};
    assert_ok(slc_world_shift_origin(world, (slc_position){0, 0.1f, 0}));
    assert_ok(slc_world_start_capture(world, &(slc_writer){tape_write, &recorded}));
    assert_ok(slc_world_step(world));
    slc_world_destroy(world);
    slc_replay *replay;
    slc_replayed_step step;
    assert_ok(slc_replay_open(&(slc_replay_desc){tape_read, .context = &recorded}, &replay));
    assert_ok(slc_replay_step(replay, &step));
    cr_assert(!step.pairs_match);
    cr_assert_eq(step.lacks, SLC_LACKS_GROUP_CALLBACKS);
    slc_replay_close(replay);
    slc_group_table_release(table);
    free(recorded.bytes);
}
