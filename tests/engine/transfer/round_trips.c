/* A world that was read goes on exactly as the one that was written. */
#include "base/position.h"
#include "tests/engine/transfer/parcels.h"
#include "tests/support/effort.h"
#include "tests/support/shape_zoo.h"
#include "tests/support/world_model.h"

TestSuite(round_trips, .timeout = 600);

typedef enum moment {
    AFTER_A_STEP,
    AFTER_WRITES,
    AFTER_A_COMMIT,
    AFTER_A_FAILED_STEP,
    AFTER_A_SHIFT,
    AFTER_A_ROLLBACK,
    MOMENTS
} moment;

static void reach(moment when, skirmish *game, slc_world *world) {
    slc_snapshot *snapshot = NULL;
    skirmish guess = *game;
    const slc_position offset = {0.3f, 0.1f, -0.7f};
    switch (when) {
    case AFTER_A_STEP:
        (void)skirmish_step(game, world);
        break;
    case AFTER_A_COMMIT:
        assert_ok(slc_world_commit(world));
        break;
    case AFTER_A_FAILED_STEP:
        assert_ok(slc_world_set_pair_limit(world, 1));
        assert_code(slc_world_step(world), SLC_ERROR_LIMIT);
        assert_ok(slc_world_set_pair_limit(world, 0));
        break;
    case AFTER_A_SHIFT:
        assert_ok(slc_world_shift_origin(world, offset));
        for (uint32_t i = 0; i < SKIRMISH_BODIES; i++) {
            game->poses[i].position = position_shift(game->poses[i].position, offset);
        }
        break;
    case AFTER_A_ROLLBACK:
        assert_ok(slc_world_save_with(world, &(slc_save_desc){.skip_static = true}, &snapshot));
        for (uint32_t i = 0; i < 5; i++) {
            (void)skirmish_tick(&guess, world, 9);
        }
        assert_ok(slc_world_restore(world, snapshot));
        slc_snapshot_destroy(snapshot);
        break;
    default:
        break;
    }
}

/* From here on a body that is made static is no scenery, whose slots would have to be reserved. */
static void start_rolling_back(slc_world *world) {
    slc_snapshot *snapshot = NULL;
    assert_ok(slc_world_save_with(world, &(slc_save_desc){.skip_static = true}, &snapshot));
    slc_snapshot_destroy(snapshot);
}

/* Giving a body the shape that it has is no change, so the game must use the reader's copies. */
static skirmish_shapes shapes_as_read(const skirmish *game, slc_world *from, slc_world *to) {
    skirmish_shapes shapes = *game->shapes;
    for (const slc_body *body = game->bodies; body < game->bodies + SKIRMISH_BODIES; body++) {
        slc_body_desc written = {0}, read = {0};
        if (body->id) {
            assert_ok(slc_body_get(from, *body, &written));
            assert_ok(slc_body_get(to, *body, &read));
        }
        for (uint32_t i = 0; i < SKIRMISH_SHAPES; i++) {
            shapes.items[i] = shapes.items[i] == written.shape ? read.shape : shapes.items[i];
        }
    }
    for (uint32_t i = 0; i < SKIRMISH_SHAPES; i++) {
        slc_shape_retain(shapes.items[i]);
    }
    return shapes;
}

/* The reader has another margin, tolerance and SIMD path, and has had a life of its own. */
Test(round_trips, a_world_written_at_any_moment_steps_bit_for_bit_the_same) {
    const skirmish_shapes shapes = skirmish_shapes_create();
    for (uint32_t seed = 0; seed < MOMENTS * effort(6); seed++) {
        const float tolerances[] = {0, 0.002f, SLC_EXACTLY_ZERO};
        slc_world *from = new_world((slc_world_desc){.margin = (float)(seed / 12 % 2) * 0.04f,
                                                     .contact_tolerance = tolerances[seed / 6 % 3],
                                                     .manifold_limit = seed % 7 == 1});
        slc_world *to = new_world((slc_world_desc){.simd = SLC_SIMD_SCALAR, .margin = 1});
        skirmish_listen(from);
        skirmish_listen(to);
        if (seed % 5 == 0) {
            slc_body own[SKIRMISH_BODIES + 1];
            (void)play_into(to, &shapes, 9);
            assert_ok(
                slc_bodies_remove(to, own, slc_world_get_bodies(to, own, SLC_COUNT_OF(own)), 0));
        }
        if (seed % MOMENTS == AFTER_A_ROLLBACK) {
            start_rolling_back(from);
        }
        skirmish game = play_into(from, &shapes, 10 + seed);
        reach((moment)(seed % MOMENTS), &game, from);
        send_world(from, to);
        cr_assert_gt(slc_world_get_contacts(to).count, 10);
        cr_assert_eq(hash_of(to, false), hash_of(from, false), "seed %u", seed);
        assert_same_bytes(from, to);
        const skirmish_shapes copies = shapes_as_read(&game, from, to);
        skirmish copy = game;
        copy.shapes = &copies;
        cr_assert_eq(skirmish_step(&copy, to), skirmish_step(&game, from), "seed %u", seed);
        for (uint32_t i = 0; i < 25; i++) {
            cr_assert_eq(skirmish_tick(&copy, to, 2), skirmish_tick(&game, from, 2),
                         "seed %u, tick %u", seed, i);
        }
        skirmish_shapes_release(&copies);
        slc_world_destroy(from);
        slc_world_destroy(to);
    }
    skirmish_shapes_release(&shapes);
}

/* Its shapes and tables are named, since the model knows them by their addresses. */
static void move_house(model *m) {
    const slc_asset assets[] = {{1, .shape = m->shapes[0]},
                                {2, .shape = m->shapes[1]},
                                {3, .shape = m->shapes[2]},
                                {4, .group_table = m->tables[0]},
                                {5, .group_table = m->tables[1]}};
    const slc_transfer_desc transfer = {assets, SLC_COUNT_OF(assets)};
    slc_world_desc desc = {.allocator = m->allocator};
    if (m->desc.route == BY_CALLBACK) {
        assert_ok(model_make_rules(m, m->now.rule_seed, &desc.rules));
    }
    const tape bytes = written(m->world, &transfer);
    slc_world_destroy(m->world);
    slc_snapshot_destroy(m->snapshot);
    m->snapshot = NULL;
    m->world = new_world(desc);
    assert_ok(try_read(m->world, &transfer, bytes));
    free(bytes.bytes);
}

Test(round_trips, a_world_that_is_sent_again_and_again_among_random_calls_matches_brute_force) {
    for (uint32_t seed = 0; seed < MODEL_ROUTES * effort(3); seed++) {
        model *m = model_create(
            (model_desc){seed, (model_route)(seed % MODEL_ROUTES), 5, 200, .threads = 1});
        for (uint32_t act = 0; act < 300; act++) {
            model_act(m);
            if (act % 7 == 0) {
                move_house(m);
                model_check_queries(m);
            }
        }
        cr_assert_gt(m->pair_total, 0);
        model_destroy(m);
    }
}

/* ---- Shapes ---- */

enum {
    ZOO_BODIES = 3 * ZOO_MOVERS
};

static void tremble(slc_world *world, const slc_body *bodies, uint64_t seed) {
    rng random = {seed};
    for (uint32_t i = 0; i < ZOO_BODIES; i++) {
        slc_body_desc now;
        assert_ok(slc_body_get(world, bodies[i], &now));
        const float reach = seed % 3 ? 0.0002f : 0.02f;
        const slc_position to = position_add(now.position, rng_vector(&random, -reach, reach));
        assert_ok(
            slc_bodies_stage_poses(world, &(slc_pose_batch){&bodies[i], 1, .positions = &to}));
    }
}

Test(round_trips, every_kind_of_shape_keeps_its_contacts_whether_copied_or_used_in_place) {
    for (zoo_kind ground = ZOO_MOVERS; ground < ZOO_KINDS; ground++) {
        slc_world *from = new_world((slc_world_desc){.margin = 0.02f});
        slc_world *to = new_world((slc_world_desc){0});
        add_shaped(from, (slc_body_desc){zoo_shape(ground), .motion = SLC_MOTION_STATIC});
        rng random = {ground};
        slc_body bodies[ZOO_BODIES];
        for (uint32_t i = 0; i < ZOO_BODIES; i++) {
            const slc_vec3 at = rng_vector(&random, 1, 6);
            bodies[i] = add_shaped(from, (slc_body_desc){zoo_shape((zoo_kind)(i % ZOO_MOVERS)),
                                                         {at.x, at.y / 8, at.z},
                                                         .rotation = rng_rotation(&random)});
        }
        skirmish unused = {0};
        (void)skirmish_step(&unused, from);
        const tape bytes = written(from, NULL);
        slc_heap heap;
        assert_ok(slc_heap_init(&heap, &(slc_allocator){0}));
        void *aligned = memcpy(slc_heap_allocate(&heap, bytes.size), bytes.bytes, bytes.size);
        assert_ok(
            slc_world_read(to, &(slc_load_desc){aligned, bytes.size, .in_place = ground % 2}));
        for (uint32_t step = 1; step < 6; step++) {
            tremble(from, bodies, step);
            tremble(to, bodies, step);
            cr_assert_eq(skirmish_step(&unused, to), skirmish_step(&unused, from),
                         "ground %u, step %u", ground, step);
        }
        cr_assert_gt(slc_world_get_contacts(to).count, ZOO_BODIES);
        slc_world_destroy(from);
        slc_world_destroy(to);
        slc_heap_release(&heap, aligned, bytes.size);
        free(bytes.bytes);
    }
}

/* ---- The bytes ---- */

static void *allocate_dirty(size_t size, size_t alignment, void *context) {
    void *block = counting_allocate(size, alignment, context);
    return memset(block, (int)((counting_allocator *)context)->calls, size);
}

Test(round_trips, the_bytes_show_neither_the_simd_path_nor_what_was_in_memory) {
    const skirmish_shapes shapes = skirmish_shapes_create();
    counting_allocator counter;
    slc_allocator dirty = counting_allocator_init(&counter);
    dirty.allocate = allocate_dirty;
    slc_world *wide = new_world((slc_world_desc){0});
    slc_world *plain = new_world((slc_world_desc){.simd = SLC_SIMD_SCALAR, .allocator = dirty});
    skirmish a = play_into(wide, &shapes, 5), b = play_into(plain, &shapes, 5);
    for (uint32_t tick = 0; tick < effort(100); tick++) {
        (void)skirmish_tick(&a, wide, 3);
        (void)skirmish_tick(&b, plain, 3);
        assert_same_bytes(wide, plain);
    }
    slc_world_destroy(wide);
    slc_world_destroy(plain);
    skirmish_shapes_release(&shapes);
}

/* ---- Handles ---- */

Test(round_trips, the_slots_that_a_spike_left_give_the_same_handles) {
    enum {
        SPIKE = 5000
    };
    static slc_body_desc descs[SPIKE];
    static slc_body ours[SPIKE], theirs[SPIKE];
    for (uint32_t i = 0; i < SPIKE; i++) {
        descs[i] = (slc_body_desc){.bounds = cube_at((float)i * 2, 0, 0)};
    }
    slc_world *from = new_world((slc_world_desc){0}), *to = new_world((slc_world_desc){0});
    assert_ok(slc_bodies_add(from, descs, SPIKE, 0, ours));
    assert_ok(slc_bodies_remove(from, ours + 3, SPIKE - 3, 0));
    for (uint32_t step = 0; step < 600; step++) {
        assert_ok(slc_world_step(from));
    }
    assert_ok(slc_body_remove(from, ours[1]));
    send_world(from, to);
    cr_assert(slc_body_is_valid(to, ours[2]));
    assert_ok(slc_bodies_add(from, descs, SPIKE, 0, ours));
    assert_ok(slc_bodies_add(to, descs, SPIKE, 0, theirs));
    cr_assert_eq(memcmp(ours, theirs, sizeof ours), 0);
    slc_world_destroy(from);
    slc_world_destroy(to);
}

Test(round_trips, an_open_chunk_is_left_out_if_its_slots_are_reserved_and_refused_if_not) {
    slc_world *from = new_world((slc_world_desc){0}), *to = new_world((slc_world_desc){0});
    slc_body_desc desc = {.bounds = cube_at(0, 0, 0)};
    slc_body ours, theirs;
    slc_chunk *chunk;
    tape bytes = {0};
    assert_ok(slc_chunk_prepare(from, &desc, 1, 0, &ours, &chunk));
    assert_refused(try_write(from, NULL, &bytes), SLC_ERROR_WRONG_STATE, "world");
    cr_assert_eq(bytes.size, 0);
    slc_chunk_abort(chunk);

    assert_ok(slc_world_reserve_slots(from, 1, &desc.slot));
    assert_ok(slc_chunk_prepare(from, &desc, 1, 0, &ours, &chunk));
    send_world(from, to);
    cr_assert_eq(slc_world_get_bodies(to, NULL, 0), 0);
    assert_ok(slc_chunk_commit(chunk));
    assert_ok(slc_body_add(to, &desc, &theirs));
    cr_assert_eq(ours.id, theirs.id);
    assert_same_bytes(from, to);
    slc_world_destroy(from);
    slc_world_destroy(to);
}

/* ---- What the reader already has ---- */

static slc_response ignore_all(const slc_contact_call *call, void *context) {
    (void)call;
    (void)context;
    return SLC_RESPONSE_IGNORE;
}

Test(round_trips, callbacks_that_the_writer_lacked_see_every_pair) {
    slc_world *from = new_world((slc_world_desc){0}), *to = new_world((slc_world_desc){0});
    add_shaped(from, (slc_body_desc){.shape = new_sphere(1)});
    add_shaped(from, (slc_body_desc){new_sphere(1), .position.x = 1});
    assert_ok(slc_world_step(from));
    assert_ok(slc_world_set_callbacks(to, &(slc_callbacks_desc){.pair_hook = ignore_all}));
    send_world(from, to);
    cr_assert_eq(slc_world_get_contacts(to).count, 1);
    assert_ok(slc_world_step(to));
    cr_assert_eq(slc_world_get_contact_events(to).ended_count, 1);
    slc_world_destroy(from);
    slc_world_destroy(to);
}

Test(round_trips, a_capture_that_is_open_in_the_reader_takes_in_the_new_world) {
    const skirmish_shapes shapes = skirmish_shapes_create();
    slc_world *from = new_world((slc_world_desc){0}), *to = new_world((slc_world_desc){0});
    skirmish game = play_into(from, &shapes, 12);
    tape recorded = {0};
    assert_ok(slc_world_start_capture(to, &(slc_writer){tape_write, &recorded}));
    assert_ok(slc_world_step(to));
    send_world(from, to);
    for (uint32_t tick = 0; tick < 5; tick++) {
        (void)skirmish_tick(&game, to, 1);
    }
    assert_ok(slc_world_stop_capture(to));
    slc_replay *replay;
    assert_ok(slc_replay_open(&(slc_replay_desc){tape_read, .context = &recorded}, &replay));
    for (uint32_t i = 0; i < 6; i++) {
        slc_replayed_step step;
        assert_ok(slc_replay_step(replay, &step));
        cr_assert(step.pairs_match, "step %u", i);
        cr_assert(step.contacts_match, "step %u", i);
    }
    cr_assert_eq(slc_world_get_contacts(slc_replay_get_world(replay)).count,
                 slc_world_get_contacts(to).count);
    slc_replay_close(replay);
    free(recorded.bytes);
    slc_world_destroy(from);
    slc_world_destroy(to);
    skirmish_shapes_release(&shapes);
}
