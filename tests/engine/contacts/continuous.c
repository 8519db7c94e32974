/* Bodies with SLC_BODY_CONTINUOUS, under a solver that only keeps them from closing their gaps. */
#include "tests/engine/contacts/fixture.h"
#include "tests/support/callbacks.h"
#include "tests/support/composite_fixtures.h"
#include "tests/support/positions.h"
#include "tests/support/tape.h"

#include <sluice/diagnose.h>

TestSuite(continuous, .timeout = 60);

typedef struct flier {
    slc_world *world;
    slc_body body;
    slc_position at;
    slc_vec3 way;
} flier;

static flier flier_in(slc_world *world, slc_shape *shape, slc_vec3 at, slc_vec3 way) {
    flier it = {world, .at = as_position(at), .way = way};
    it.body = add(world, (slc_body_desc){shape, it.at, .flags = SLC_BODY_CONTINUOUS});
    return it;
}

static slc_body add_still(slc_world *world, slc_shape *shape, slc_vec3 at, uint32_t flags) {
    return add(world, (slc_body_desc){shape, as_position(at), .motion = SLC_MOTION_STATIC,
                                      .flags = flags});
}

static void stage(const flier *it) {
    assert_ok(slc_bodies_stage_poses(
        it->world, &(slc_pose_batch){&it->body, 1, &it->at, .displacements = &it->way}));
}

static void close_no_gap(flier *it, const slc_manifold *manifold, bool is_a) {
    const slc_vec3 normal = is_a ? manifold->normal : v3_negate(manifold->normal);
    for (uint32_t i = 0; i < manifold->point_count && manifold->response == SLC_RESPONSE_BLOCK;
         i++) {
        const float excess = v3_dot(it->way, normal) - max_f(manifold->points[i].distance, 0);
        it->way = v3_add_scaled(it->way, normal, -max_f(excess, 0));
    }
}

static void fly(flier *it) {
    stage(it);
    assert_ok(slc_world_step(it->world));
    const slc_contact_list contacts = slc_world_get_contacts(it->world);
    for (uint32_t i = 0; i < 8 * contacts.count; i++) {
        const slc_contact *contact = &contacts.items[i % contacts.count];
        for (uint32_t m = 0; m < contact->manifold_count; m++) {
            close_no_gap(it, &contact->manifolds[m], contact->a.id == it->body.id);
        }
    }
    it->at = position_add(it->at, it->way);
}

/* Each has its top at y = 0, around x = z = 8. */
static void add_floor(slc_world *world, uint32_t kind) {
    if (kind < 2) {
        add_still(world, make_ground(kind ? SLC_SHAPE_MESH : SLC_SHAPE_HEIGHT_FIELD, 16, 1),
                  v3(0, 0, 0), 0);
    } else if (kind == 2) {
        add_still(world, make_shape(SLC_SHAPE_PLANE), v3(0, -0.5f, 0), 0);
    } else {
        slc_shape *plate = new_box(8, 0.001f, 8);
        add_still(world, kind == 3 ? plate : new_compound(&(slc_compound_child){.shape = plate}, 1),
                  v3(8, -0.001f, 8), 0);
    }
}

Test(continuous, nothing_crosses_a_floor_at_any_speed) {
    rng random = {3};
    for (uint32_t round = 0; round < effort(400); round++) {
        slc_shape *shape =
            convex_of(round % CONVEX_KINDS, rng_float(&random, 0.01f, 0.5f), &random);
        const float sole = (float)resting_at(shape, (slc_pose){0}, 0).position.y;
        if (round % 3 == 0) {
            shape = new_compound(&(slc_compound_child){.shape = shape}, 1);
        }
        slc_vec3 way = rng_vector(&random, -0.4f, 0.4f);
        way.y = -rng_float(&random, 0.5f, round % 2 ? 1 : 300);
        flier it = flier_in(make_world(round % 7 ? 0 : 0.02f), shape, v3(8, 3, 8), way);
        add_floor(it.world, round % 5);
        for (uint32_t step = 0; step < 8; step++) {
            fly(&it);
            cr_assert_gt(it.at.y, sole - 1e-3f, "round %u", round);
        }
        cr_assert_lt(it.at.y, sole + 1e-3f, "round %u", round);
        cr_assert_float_eq(it.way.x, way.x, 1e-3f, "round %u", round);
        slc_world_destroy(it.world);
    }
}

Test(continuous, the_contact_has_the_normal_of_the_impact_and_the_points_of_now) {
    flier it = flier_in(make_world(0), new_sphere(0.5f), v3(0, 0, 0), v3(20, 0, 0));
    add_still(it.world, new_sphere(0.5f), v3(10, 0.6f, 0), 0);
    stage(&it);
    assert_step(it.world, 1, 0);
    const slc_manifold *manifold = only_manifold(it.world);
    cr_assert(manifold->flags & SLC_MANIFOLD_SPECULATIVE);
    assert_near(manifold->normal.x, 0.8f, 1e-4f);
    assert_near(manifold->normal.y, 0.6f, 1e-4f);
    assert_near(manifold->points[0].distance, 9.2f * 0.8f, 1e-3f);
    assert_near((float)manifold->points[0].on_a.x, 0.4f, 1e-4f);
    assert_near((float)manifold->points[0].on_b.x, 9.6f, 1e-4f);
    /* The displacement lasts for one step. */
    assert_step(it.world, 0, 1);
    slc_world_destroy(it.world);
}

Test(continuous, what_it_only_passes_gets_no_contact) {
    rng random = {5};
    uint32_t hits = 0, near_misses = 0;
    for (uint32_t round = 0; round < effort(400); round++) {
        const slc_vec3 way = rng_vector(&random, 4, 9), aside = rng_vector(&random, -1.5f, 1.5f);
        const slc_vec3 centre = v3_add_scaled(aside, way, 0.7f);
        flier it = flier_in(make_world(0), new_sphere(0.3f), v3(0, 0, 0), way);
        add_still(it.world, new_sphere(0.6f), centre, 0);
        stage(&it);
        assert_ok(slc_world_step(it.world));
        const float share = min_f(v3_dot(centre, way) / v3_dot(way, way), 1);
        const float gap = distance_between(centre, v3_scale(way, share)) - 0.9f;
        const uint32_t contacts = slc_world_get_contacts(it.world).count;
        /* It may skim by a twentieth of its thickness. */
        if (gap > 0 || gap < -0.03f) {
            cr_assert_eq(contacts, gap < 0, "round %u, gap %g", round, (double)gap);
        }
        hits += contacts;
        near_misses += slc_world_get_pairs(it.world).count - contacts;
        slc_world_destroy(it.world);
    }
    cr_assert_gt(hits, effort(400) / 10);
    cr_assert_gt(near_misses, effort(400) / 10);
}

Test(continuous, it_skims_over_the_seams_of_a_floor_that_it_has_sunk_into) {
    for (uint32_t round = 0; round < 8; round++) {
        const float speed = round & 1 ? 0.9f : 0.37f;
        flier it =
            flier_in(make_world(0), round & 2 ? new_box(0.25f, 0.25f, 0.25f) : new_sphere(0.25f),
                     v3(0, 0.247f, 0), v3(speed, -0.003f, 0));
        const slc_compound_child tiles[2] = {{new_box(0.5f, 1, 5), .position = {0, -1, 0}},
                                             {new_box(50, 1, 5), .position = {50.5f, -1, 0}}};
        if (round & 4) {
            add_still(it.world, new_compound(tiles, 2), v3(0, 0, 0), 0);
        }
        for (uint32_t i = 0; i < 2 && !(round & 4); i++) {
            add_still(it.world, tiles[i].shape, tiles[i].position, 0);
        }
        fly(&it);
        assert_near(it.way.x, speed, 1e-5f);
        assert_near(it.way.y, 0, 1e-5f);
        slc_world_destroy(it.world);
    }
}

Test(continuous, a_corner_of_one_mesh_stops_what_its_floor_turns_aside) {
    slc_vec3 corners[6] = {{-20, 0, 0}, {5, 0, 20}, {5, 0, -20},
                           {5, 0, -20}, {5, 0, 20}, {5, 20, 0}};
    flier it = flier_in(make_world(0), new_sphere(0.1f), v3(0, 1, 0), v3(9, -9, 0));
    add_still(it.world, mesh_of((triangle_list){corners, 2}, NULL, false), v3(0, 0, 0), 0);
    fly(&it);
    assert_near((float)it.at.x, 4.9f, 1e-3f);
    assert_near((float)it.at.y, 0.1f, 1e-3f);
    slc_world_destroy(it.world);
}

/* As the children of one compound, or as seamless bodies. */
static void add_tiles(slc_world *world, const slc_compound_child *tiles, uint32_t count,
                      bool as_bodies) {
    if (!as_bodies) {
        add_still(world, new_compound(tiles, count), v3(0, 0, 0), 0);
    }
    for (uint32_t i = 0; i < count && as_bodies; i++) {
        add_still(world, tiles[i].shape, tiles[i].position, SLC_BODY_SEAMLESS);
    }
}

Test(continuous, a_hard_landing_on_tiles_keeps_its_speed_along_them) {
    rng random = {9};
    for (uint32_t round = 0; round < effort(400); round++) {
        slc_shape *shape =
            convex_of(round % CONVEX_KINDS, rng_float(&random, 0.05f, 0.4f), &random);
        const float sole = (float)resting_at(shape, (slc_pose){0}, 0).position.y;
        slc_vec3 way = rng_vector(&random, -1.2f, 1.2f);
        way.y = -rng_float(&random, 0.05f, 1.5f);
        const slc_vec3 start = v3(rng_float(&random, -0.5f, 0.5f), sole - 0.6f * way.y, 0.2f);
        slc_compound_child tiles[64];
        for (uint32_t i = 0; i < 64; i++) {
            tiles[i] =
                (slc_compound_child){new_box(0.5f, 1, 0.5f), .position = {(float)(i % 8) - 3.5f, -1,
                                                                          (float)(i >> 3) - 3.5f}};
        }
        slc_world *world = make_world(round % 5 ? 0 : 0.02f);
        const bool is_first = rng_below(&random, 2);
        flier it = is_first ? flier_in(world, shape, start, way) : (flier){0};
        add_tiles(world, tiles, 64, round % 3 == 0);
        it = is_first ? it : flier_in(world, shape, start, way);
        for (uint32_t step = 0; step < 2; step++) {
            it.way.y -= 0.003f;
            fly(&it);
            cr_assert_float_eq((float)it.at.y, sole, 3e-3f, "round %u", round);
            cr_assert_float_eq(it.way.x, way.x, 0.01f, "round %u", round);
            cr_assert_float_eq(it.way.z, way.z, 0.01f, "round %u", round);
        }
        slc_world_destroy(it.world);
    }
}

Test(continuous, a_room_that_is_one_compound_holds_what_its_walls_turn_aside) {
    slc_compound_child room[7];
    for (uint32_t i = 0; i < 6; i++) {
        const slc_vec3 half = v3_add(v3_splat(2), along_axis(i / 2, -1.999f));
        room[i] = (slc_compound_child){new_box(half.x, half.y, half.z),
                                       .position = along_axis(i / 2, i % 2 ? 2 : -2)};
    }
    room[6] = (slc_compound_child){new_box(0.1f, 9, 9), .position.x = 3, .flags = SLC_CHILD_SENSOR};
    flier it = flier_in(make_world(0), new_sphere(0.1f), v3(0, 0, 0), v3(0, 0, 0));
    add_tiles(it.world, room, 7, false);
    rng random = {4};
    for (uint32_t step = 0; step < effort(1000); step++) {
        it.way = rng_vector(&random, -6, 6);
        fly(&it);
        cr_assert_lt(v3_largest(v3_abs(as_vector(it.at))), 1.901f, "step %u", step);
        const slc_contact_list contacts = slc_world_get_contacts(it.world);
        for (uint32_t i = 0; contacts.count && i < contacts.items->manifold_count; i++) {
            cr_assert_eq(contacts.items->manifolds[i].response, SLC_RESPONSE_BLOCK,
                         "the sensor is behind a wall");
        }
    }
    slc_world_destroy(it.world);
}

static void drop_first_child(const slc_contact_call *call, void *context) {
    (void)context;
    if (call->manifold->sub_shape_b == 1) {
        call->manifold->point_count = 0;
    }
}

Test(continuous, a_child_that_a_listener_drops_hides_no_other) {
    flier it = flier_in(make_world(0), new_sphere(0.1f), v3(0, 3, 0), v3(1, -30, 0));
    const slc_compound_child floors[2] = {{new_box(5, 0.01f, 5), .position.y = 1},
                                          {new_box(5, 0.01f, 5), .position.y = -0.01f}};
    add_tiles(it.world, floors, 2, false);
    assert_ok(slc_world_set_callbacks(it.world, &(slc_callbacks_desc){.added = drop_first_child}));
    fly(&it);
    assert_near((float)it.at.y, 0.1f, 1e-4f);
    slc_world_destroy(it.world);
}

/* The manual's rule for a host, where one body may turn it toward another. */
Test(continuous, stopping_at_the_first_impact_keeps_it_in_any_room) {
    rng random = {6};
    const slc_quat turn = rng_rotation(&random);
    const basis axes = basis_from_quat(turn);
    flier it = flier_in(make_world(0), new_sphere(0.1f), v3(0, 0, 0), v3(0, 0, 0));
    for (uint32_t i = 0; i < 6; i++) {
        const slc_vec3 half = v3_add(v3_splat(2), along_axis(i / 2, -1.999f));
        const slc_vec3 centre = basis_rotate(&axes, along_axis(i / 2, i % 2 ? 2 : -2));
        add(it.world, (slc_body_desc){new_box(half.x, half.y, half.z), as_position(centre), turn,
                                      .motion = SLC_MOTION_STATIC});
    }
    for (uint32_t step = 0; step < effort(2000); step++) {
        const slc_vec3 staged = it.way = step % 4 ? it.way : rng_vector(&random, -6, 6);
        const slc_position from = it.at;
        fly(&it);
        float share = 1;
        const slc_contact_list contacts = slc_world_get_contacts(it.world);
        for (uint32_t i = 0; i < contacts.count; i++) {
            const slc_manifold *manifold = contacts.items[i].manifolds;
            const float closing = v3_dot(staged, manifold->normal);
            share =
                closing > 0 ? min_f(share, max_f(manifold->points->distance, 0) / closing) : share;
        }
        if (distance_between(it.way, staged) > 0.05f) {
            it.at = position_add(from, v3_scale(staged, share));
        }
        cr_assert_lt(v3_largest(v3_abs(basis_unrotate(&axes, as_vector(it.at)))), 1.96f, "step %u",
                     step);
    }
    slc_world_destroy(it.world);
}

Test(continuous, crossing_a_thin_sensor_begins_and_ends) {
    for (uint32_t is_child = 0; is_child < 2; is_child++) {
        flier it = flier_in(make_world(0), new_sphere(0.005f), v3(0, 0, 0), v3(15, 0, 0));
        slc_shape *pane = new_box(0.001f, 1, 1);
        if (is_child) {
            pane = new_compound(&(slc_compound_child){pane, .flags = SLC_CHILD_SENSOR}, 1);
        }
        add_still(it.world, pane, v3(40, 0, 0), is_child ? 0 : SLC_BODY_SENSOR);
        for (uint32_t step = 0; step < 5; step++) {
            fly(&it);
            const slc_events events = slc_world_get_contact_events(it.world);
            cr_assert_eq(events.began_count, step == 2);
            cr_assert_eq(events.ended_count, step == 3);
        }
        assert_near((float)it.at.x, 75, 0);
        slc_world_destroy(it.world);
    }
}

Test(continuous, both_displacements_count) {
    static const float others[] = {-6, 6};
    for (uint32_t i = 0; i < 2; i++) {
        const flier it = flier_in(make_world(0), new_sphere(0.5f), v3(0, 0, 0), v3(6, 0, 0));
        flier other = {it.world, .at.x = i ? 3 : 10, .way.x = others[i]};
        other.body = add(it.world, (slc_body_desc){new_sphere(0.5f), .position = other.at});
        stage(&it);
        stage(&other);
        assert_step(it.world, 1 - i, 0);
        slc_world_destroy(it.world);
    }
}

Test(continuous, a_pair_that_has_long_been_apart_still_looks_ahead) {
    for (uint32_t round = 0; round < 2; round++) {
        flier it = flier_in(make_world(0), new_sphere(0.5f), v3(0, 0, 0), v3(0, 0, 0));
        add_still(it.world, new_sphere(3), v3(3, 3, 3), 0);
        assert_ok(slc_body_set_flags(it.world, it.body, SLC_BODY_CONTINUOUS, round));
        for (uint32_t step = 0; step < 4; step++) {
            it.at.x += 0.001f;
            stage(&it);
            assert_step(it.world, 0, 0);
        }
        cr_assert_eq(slc_world_get_pairs(it.world).count, 1);
        if (round == 0) {
            assert_ok(slc_body_set_flags(it.world, it.body, SLC_BODY_CONTINUOUS, true));
        }
        it.way = v3_splat(20);
        stage(&it);
        assert_step(it.world, 1, 0);
        slc_world_destroy(it.world);
    }
}

static slc_explanation explained(const flier *it, slc_body other) {
    slc_explanation why;
    assert_ok(slc_world_explain_pair(it->world, it->body, other, &why));
    return why;
}

Test(continuous, the_flag_and_the_filters_decide_and_are_named) {
    const flier it = flier_in(make_world(0), new_sphere(0.5f), v3(0, 0, 0), v3(20, 0, 0));
    const slc_body wall = add_still(it.world, new_box(0.1f, 5, 5), v3(10, 0, 0), 0);
    assert_ok(slc_body_set_flags(it.world, it.body, SLC_BODY_CONTINUOUS, false));
    stage(&it);
    assert_step(it.world, 0, 0);
    cr_assert_not_null(strstr(explained(&it, wall).text, "SLC_BODY_CONTINUOUS"));

    assert_ok(slc_body_set_flags(it.world, it.body, SLC_BODY_CONTINUOUS, true));
    stage(&it);
    assert_step(it.world, 1, 0);
    cr_assert_eq(explained(&it, wall).response, SLC_RESPONSE_BLOCK);

    assert_ok(slc_world_set_callbacks(it.world, &(slc_callbacks_desc){.pair_hook = hook_ignores}));
    stage(&it);
    assert_step(it.world, 0, 1);
    cr_assert_eq(explained(&it, wall).cause, SLC_CAUSE_PAIR_HOOK);
    slc_world_destroy(it.world);
}

static void forward(const slc_narrowphase_batch *batch, void *calls) {
    (*(uint32_t *)calls)++;
    slc_narrowphase_collide(batch, NULL);
}

Test(continuous, the_hosts_narrow_phase_gives_the_points) {
    uint32_t calls = 0;
    slc_world *world = NULL;
    assert_ok(slc_world_create(
        &(slc_world_desc){.narrowphase = forward, .narrowphase_context = &calls}, &world));
    flier it = flier_in(world, new_sphere(0.5f), v3(8, 3, 8), v3(0, -30, 0));
    add_floor(world, 3);
    fly(&it);
    assert_near((float)it.at.y, 0.5f, 1e-4f);
    cr_assert_gt(calls, 1);
    slc_world_destroy(world);
}

Test(continuous, a_rollback_and_a_replay_give_the_same_contacts) {
    flier it = flier_in(make_world(0), new_box(0.2f, 0.2f, 0.2f), v3(8, 3, 8), v3(0.3f, -30, 0));
    add_floor(it.world, 1);
    tape recording = {0};
    assert_ok(slc_world_start_capture(it.world, &(slc_writer){tape_write, &recording}));
    slc_snapshot *snapshot = NULL;
    stage(&it);
    assert_ok(slc_world_save(it.world, &snapshot));
    assert_step(it.world, 1, 0);
    const uint64_t hash = hash_contacts(it.world);
    assert_ok(slc_world_stop_capture(it.world));
    assert_step(it.world, 0, 1);

    assert_ok(slc_world_restore(it.world, snapshot));
    assert_step(it.world, 1, 0);
    cr_assert_eq(hash_contacts(it.world), hash);

    slc_replay *replay = NULL;
    assert_ok(slc_replay_open(&(slc_replay_desc){tape_read, .context = &recording}, &replay));
    slc_replayed_step step;
    assert_ok(slc_replay_step(replay, &step));
    cr_assert_eq(hash_contacts(slc_replay_get_world(replay)), hash);
    slc_replay_close(replay);
    slc_snapshot_destroy(snapshot);
    slc_world_destroy(it.world);
    free(recording.bytes);
}
