/* Snapshots without the scenery: their promises, one at a time. */
#include "tests/support/counting_allocator.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"
#include "tests/support/skirmish.h"

#include <stdlib.h>

TestSuite(moving, .timeout = 600);

static void save(slc_world *world, slc_snapshot **snapshot) {
    assert_ok(slc_world_save_with(world, &(slc_save_desc){.skip_static = true}, snapshot));
}

static slc_body add_wall(slc_world *world, float x, uint32_t slot) {
    return add_body(
        world,
        (slc_body_desc){.bounds = cube_at(x, 0, 0), .motion = SLC_MOTION_STATIC, .slot = slot});
}

/* Far from the game, into reserved slots; or out again. */
static void stream(slc_world *world, uint32_t first_slot, slc_body walls[50], slc_chunk **chunk) {
    slc_body_desc descs[50];
    if (*chunk) {
        assert_ok(slc_chunk_commit(*chunk));
        *chunk = NULL;
        return;
    }
    if (walls[0].id) {
        assert_ok(slc_bodies_remove(world, walls, 50, 0));
    }
    for (uint32_t i = 0; i < 50; i++) {
        descs[i] = (slc_body_desc){.bounds = cube_at(50 + (float)i, 0, 0),
                                   .motion = SLC_MOTION_STATIC,
                                   .slot = first_slot + i};
    }
    assert_ok(slc_chunk_prepare(world, descs, 50, 0, walls, chunk));
}

Test(moving, a_world_that_guesses_wrong_streams_and_rolls_back_matches_one_that_never_did) {
    const skirmish_shapes shapes = skirmish_shapes_create();
    for (uint32_t seed = 0; seed < effort(6); seed++) {
        slc_world *straight = new_world((slc_world_desc){.margin = 0.02f});
        slc_world *world = new_world((slc_world_desc){.margin = 0.02f});
        uint32_t first_slot;
        assert_ok(slc_world_reserve_slots(straight, 50, &first_slot));
        assert_ok(slc_world_reserve_slots(world, 50, &first_slot));
        skirmish_listen(straight);
        skirmish_listen(world);
        skirmish truth = skirmish_begin(straight, &shapes), game = skirmish_begin(world, &shapes);
        slc_snapshot *ring[4] = {0};
        slc_body walls[50] = {0};
        slc_chunk *chunk = NULL;
        rng random = {seed};
        for (uint32_t tick = 0; tick < 120; tick++) {
            skirmish_write(&truth, straight, seed);
            /* Half of the saves come between a tick's writes and its step. */
            const bool is_late = tick % 2;
            if (is_late) {
                skirmish_write(&game, world, seed);
            }
            save(world, &ring[tick % 4]);
            skirmish guess = game;
            for (uint32_t ahead = rng_below(&random, 4); ahead > 0; ahead--) {
                (void)skirmish_tick(&guess, world, 1000 + tick);
                stream(world, first_slot, walls, &chunk);
            }
            assert_ok(slc_world_restore(world, ring[tick % 4]));
            if (!is_late) {
                skirmish_write(&game, world, seed);
            }
            cr_assert_eq(skirmish_step(&game, world), skirmish_step(&truth, straight), "%u", tick);
            cr_assert_eq(hash_of(world, true), hash_of(straight, true));
        }
        cr_assert_gt(slc_world_get_contacts(world).count, 40);
        for (uint32_t i = 0; i < 4; i++) {
            slc_snapshot_destroy(ring[i]);
        }
        slc_world_destroy(world);
        slc_world_destroy(straight);
    }
    skirmish_shapes_release(&shapes);
}

Test(moving, a_contact_with_scenery_that_has_gone_ends_at_the_next_step_as_removed) {
    slc_world *world = new_world((slc_world_desc){0});
    const slc_body floor = add_shaped(
        world,
        (slc_body_desc){.shape = new_box(5, 1, 5), .motion = SLC_MOTION_STATIC, .user_data = 77});
    add_shaped(world, (slc_body_desc){.shape = new_sphere(1), .position = {0, 1.9f, 0}});
    assert_step(world, 1, 1, 0);
    slc_snapshot *snapshot = NULL;
    save(world, &snapshot);
    assert_ok(slc_body_remove(world, floor));
    assert_step(world, 0, 0, 1);
    const slc_body heir = add_wall(world, 40, 0);
    cr_assert_eq(slc_body_get_slot(heir), slc_body_get_slot(floor));

    assert_ok(slc_world_restore(world, snapshot));
    cr_assert(!slc_body_is_valid(world, floor));
    cr_assert(slc_body_is_valid(world, heir));
    cr_assert_eq(slc_world_get_contacts(world).count, 1);
    assert_step(world, 0, 0, 1);
    const slc_events events = slc_world_get_contact_events(world);
    cr_assert_eq(events.ended_count, 1);
    cr_assert_eq(events.ended[0].a.id, floor.id);
    cr_assert_eq(events.ended[0].user_data_a, 77);
    cr_assert_eq(events.ended[0].reason, SLC_END_REMOVED);
    slc_snapshot_destroy(snapshot);
    slc_world_destroy(world);
}

Test(moving, scenery_that_moved_up_to_a_saved_body_touches_it) {
    slc_world *world = new_world((slc_world_desc){0});
    const slc_body rock =
        add_shaped(world, (slc_body_desc){.shape = new_sphere(1), .motion = SLC_MOTION_STATIC});
    add_shaped(world, (slc_body_desc){.shape = new_sphere(1), .position = {1.8f, 1.8f, 0}});
    assert_step(world, 1, 1, 0);
    slc_snapshot *snapshot = NULL;
    save(world, &snapshot);
    assert_ok(slc_body_set_pose(world, rock, &(slc_pose){.position = {0.5f, 0.5f, 0}}));
    assert_step(world, 1, 0, 0);
    assert_ok(slc_world_restore(world, snapshot));
    cr_assert_eq(slc_world_get_contacts(world).count, 0);
    assert_step(world, 1, 0, 0);
    cr_assert_eq(slc_world_get_contact_events(world).began_count, 1);
    slc_snapshot_destroy(snapshot);
    slc_world_destroy(world);
}

Test(moving, a_chunk_stays_open_and_keeps_off_the_slots_of_saved_bodies) {
    slc_world *world = new_world((slc_world_desc){0});
    const slc_body runner = add_cube(world, 0, 0, 0);
    slc_snapshot *snapshot = NULL, *whole = NULL;
    save(world, &snapshot);
    assert_ok(slc_body_remove(world, runner));
    const slc_body_desc descs[2] = {{.bounds = cube_at(0, 0, 0), .motion = SLC_MOTION_STATIC},
                                    {.bounds = cube_at(9, 0, 0)}};
    slc_body streamed[2];
    slc_chunk *chunk;
    assert_ok(slc_chunk_prepare(world, descs, 2, 0, streamed, &chunk));
    assert_code(slc_world_save(world, &whole), SLC_ERROR_WRONG_STATE);
    assert_ok(slc_world_restore(world, snapshot));
    save(world, &snapshot);
    const slc_body bullet = add_cube(world, 20, 0, 0);
    cr_assert_gt(slc_body_get_slot(bullet), slc_body_get_slot(streamed[1]));
    assert_ok(slc_chunk_commit(chunk));
    cr_assert_eq(slc_world_get_bodies(world, NULL, 0), 4);

    assert_ok(slc_world_restore(world, snapshot));
    cr_assert(slc_body_is_valid(world, runner));
    cr_assert(slc_body_is_valid(world, streamed[0]));
    cr_assert(!slc_body_is_valid(world, streamed[1]), "a chunk's moving bodies roll back");
    assert_step(world, 1, 1, 0);
    slc_snapshot_destroy(snapshot);
    slc_world_destroy(world);
}

Test(moving, a_chunk_that_was_open_at_the_first_save_rolls_back_too) {
    slc_world *world = new_world((slc_world_desc){0});
    slc_body crate;
    slc_chunk *chunk;
    assert_ok(slc_chunk_prepare(world, &(slc_body_desc){0}, 1, 0, &crate, &chunk));
    slc_snapshot *snapshot = NULL;
    save(world, &snapshot);
    assert_ok(slc_chunk_commit(chunk));
    save(world, &snapshot);
    assert_ok(slc_body_remove(world, crate));
    assert_ok(slc_world_restore(world, snapshot));
    cr_assert(slc_body_is_valid(world, crate));
    slc_snapshot_destroy(snapshot);
    slc_world_destroy(world);
}

Test(moving, what_cannot_be_restored_is_refused_and_changes_nothing) {
    slc_rules *two_layers, *one_layer;
    const slc_table_layer layers[2] = {{.name = "A"}, {.name = "B"}};
    assert_ok(
        slc_rules_create_table(&(slc_table_rules_desc){layers, .layer_count = 2}, &two_layers));
    assert_ok(
        slc_rules_create_table(&(slc_table_rules_desc){layers, .layer_count = 1}, &one_layer));
    slc_world *world = new_world((slc_world_desc){.rules = two_layers});
    uint32_t slot;
    assert_ok(slc_world_reserve_slots(world, 1, &slot));
    const slc_body body = add_body(world, (slc_body_desc){.layer = 1, .slot = slot});
    slc_snapshot *snapshot = NULL, *whole = NULL;
    assert_ok(slc_world_save(world, &whole));
    save(world, &snapshot);
    assert_ok(slc_body_remove(world, body));

    const slc_body wall = add_wall(world, 0, slot);
    const uint64_t before = hash_of(world, false);
    const slc_result taken = slc_world_restore(world, snapshot);
    cr_assert_eq(taken.code, SLC_ERROR_WRONG_STATE);
    cr_assert_eq(taken.index, slot);
    cr_assert_eq(hash_of(world, false), before);
    assert_ok(slc_body_remove(world, wall));
    assert_ok(slc_world_restore(world, snapshot));
    assert_ok(slc_body_remove(world, body));
    cr_assert_neq(add_body(world, (slc_body_desc){.slot = slot}).id, wall.id);

    assert_ok(slc_world_set_rules(world, one_layer));
    assert_code(slc_world_restore(world, snapshot), SLC_ERROR_OUT_OF_RANGE);
    assert_ok(slc_world_restore(world, whole));
    assert_code(slc_world_restore(world, snapshot), SLC_ERROR_WRONG_STATE);
    save(world, &snapshot);
    assert_ok(slc_body_remove(world, body));
    assert_ok(slc_world_shift_origin(world, (slc_position){9e11f, 0, 0}));
    assert_ok(slc_world_shift_origin(world, (slc_position){9e11f, 0, 0}));
    assert_code(slc_world_restore(world, snapshot), SLC_ERROR_OUT_OF_RANGE);
    slc_rules_release(one_layer);
    slc_snapshot_destroy(whole);
    slc_snapshot_destroy(snapshot);
    slc_world_destroy(world);
}

Test(moving, a_snapshot_changes_its_kind_when_it_is_saved_over) {
    slc_world *world = new_world((slc_world_desc){0});
    slc_snapshot *snapshot = NULL;
    for (uint32_t round = 0; round < 4; round++) {
        const bool skip_static = round % 2;
        assert_ok(slc_world_save_with(world, &(slc_save_desc){skip_static}, &snapshot));
        const slc_body wall = add_wall(world, 0, 0);
        assert_ok(slc_world_restore(world, snapshot));
        cr_assert_eq(slc_body_is_valid(world, wall), skip_static);
    }
    slc_world_destroy(world);
    slc_snapshot_destroy(snapshot);
}

Test(moving, size_follows_the_moving_bodies_and_a_steady_rollback_allocates_nothing) {
    counting_allocator counter;
    slc_world *world = new_world((slc_world_desc){.allocator = counting_allocator_init(&counter)});
    slc_shape *box = new_box(0.5f, 0.5f, 0.5f);
    const uint32_t count = effort(100000);
    slc_body_desc *descs = calloc(count, sizeof *descs);
    cr_assert(descs);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t row = i / 300;
        descs[i] =
            (slc_body_desc){box, {(float)(i % 300), 0, (float)row}, .motion = SLC_MOTION_STATIC};
    }
    assert_ok(slc_bodies_add(world, descs, count, 0, NULL));
    free(descs);
    slc_body movers[64];
    slc_position places[64];
    for (uint32_t i = 0; i < 64; i++) {
        places[i] = (slc_position){(float)i * 3 + 0.5f, 0.99f, 5.5f};
        movers[i] = add_body(world, (slc_body_desc){box, .position = places[i]});
    }
    assert_step(world, 256, 256, 0);

    const size_t before = counting_bytes(&counter);
    slc_snapshot *snapshot = NULL;
    save(world, &snapshot);
    cr_assert_lt(counting_bytes(&counter) - before, POSITIONS_ARE_DOUBLES ? 450000 : 300000);
    uint64_t calls = 0;
    for (uint32_t round = 0; round < 20; round++) {
        calls = round == 5 ? counter.calls : calls;
        save(world, &snapshot);
        for (uint32_t i = 0; i < 64; i++) {
            places[i].z += 0.001f;
        }
        assert_ok(
            slc_bodies_stage_poses(world, &(slc_pose_batch){movers, 64, .positions = places}));
        assert_step(world, 256, 0, 0);
        assert_ok(slc_world_restore(world, snapshot));
    }
    cr_assert_eq(counter.calls, calls);
    slc_snapshot_destroy(snapshot);
    slc_shape_release(box);
    slc_world_destroy(world);
    cr_assert_eq(counting_bytes(&counter), 0);
}

Test(moving, chunks_of_moving_bodies_reuse_their_slots_once_the_snapshots_are_past_them) {
    slc_world *world = new_world((slc_world_desc){0});
    slc_snapshot *ring[4] = {0};
    const slc_body_desc descs[10] = {0};
    uint32_t highest = 0;
    for (uint32_t tick = 0; tick < 200; tick++) {
        slc_body crates[10];
        slc_chunk *chunk;
        assert_ok(slc_chunk_prepare(world, descs, 10, 0, crates, &chunk));
        assert_ok(slc_chunk_commit(chunk));
        save(world, &ring[tick % 4]);
        assert_ok(slc_bodies_remove(world, crates, 10, 0));
        highest = max_u32(highest, slc_body_get_slot(crates[9]));
    }
    cr_assert_leq(highest, 60);
    for (uint32_t i = 0; i < 4; i++) {
        slc_snapshot_destroy(ring[i]);
    }
    slc_world_destroy(world);
}
