/* Seamless bodies and the children of compounds, of every kind, as one surface. */
#include "tests/engine/contacts/fixture.h"
#include "tests/support/composite_fixtures.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"
#include "tests/support/tape.h"

#include <sluice/query.h>

TestSuite(seamless, .timeout = 120);

typedef enum tile_kind {
    TILE_BOX,
    TILE_HULL,
    TILE_CLOSED_MESH,
    TILE_OPEN_MESH,
    TILE_FIELD,
    TILE_COMPOUND,
    TILE_KINDS
} tile_kind;

static const slc_vec3 up = {0, 1, 0};

/* Its top is at y = 0, from `x` to `x` + 4 and from z = -2 to 2. */
static slc_compound_child tile_at(tile_kind kind, float x) {
    const slc_vec3 centre = {x + 2, -0.5f, 0};
    if (kind == TILE_OPEN_MESH || kind == TILE_FIELD) {
        return (slc_compound_child){
            make_ground(kind == TILE_FIELD ? SLC_SHAPE_HEIGHT_FIELD : SLC_SHAPE_MESH, 4, 1),
            .position = {x, 0, -2}};
    }
    if (kind == TILE_COMPOUND) {
        const slc_compound_child halves[] = {{new_box(2, 0.5f, 1), .position.z = -1},
                                             {new_box(2, 0.5f, 1), .position.z = 1}};
        return (slc_compound_child){new_compound(halves, 2), .position = centre};
    }
    slc_shape *solid = kind == TILE_BOX ? new_box(2, 0.5f, 2) : hull_of_box(v3(2, 0.5f, 2));
    if (kind != TILE_CLOSED_MESH) {
        return (slc_compound_child){solid, .position = centre};
    }
    slc_shape *mesh = mesh_of_hull(solid);
    slc_shape_release(solid);
    return (slc_compound_child){mesh, .position = centre};
}

static slc_body add_tile(slc_world *world, slc_compound_child tile) {
    return add(world, (slc_body_desc){tile.shape,
                                      {tile.position.x, tile.position.y, tile.position.z},
                                      tile.rotation,
                                      .motion = SLC_MOTION_STATIC,
                                      .flags = SLC_BODY_SEAMLESS});
}

/* Of the normals out of the ground, the farthest from up. */
static float worst_tilt(const slc_world *world, slc_body body) {
    const slc_contact_list contacts = slc_world_get_contacts(world);
    float worst = 0;
    for (const slc_contact *at = contacts.items; at < contacts.items + contacts.count; at++) {
        for (uint32_t i = 0; i < at->manifold_count && (at->a.id == body.id || at->b.id == body.id);
             i++) {
            const slc_vec3 outward =
                v3_scale(at->manifolds[i].normal, at->a.id == body.id ? -1 : 1);
            worst = max_f(worst, distance_between(outward, up));
        }
    }
    return worst;
}

static void assert_queries_point_up(const slc_world *world, slc_shape *shape, slc_pose pose,
                                    uint32_t name) {
    const slc_query_filter scenery = {.skip = SLC_SKIP_MOVING};
    const slc_query queries[] = {{SLC_QUERY_COLLIDE, .max_distance = 0.04f},
                                 {SLC_QUERY_SWEEP, .mode = SLC_QUERY_MODE_ALL,
                                  .flags = SLC_QUERY_SUB_SHAPES, .direction = {1, 0, 0},
                                  .length = 0.3f}};
    for (uint32_t i = 0; i < SLC_COUNT_OF(queries); i++) {
        slc_query query = queries[i];
        query.shape = shape;
        query.position = pose.position;
        query.rotation = pose.rotation;
        query.filter = &scenery;
        slc_hit hits[32];
        slc_query_result result = {hits, .capacity = SLC_COUNT_OF(hits)};
        assert_ok(slc_world_query(world, &query, &result));
        cr_assert_gt(result.count, 0);
        for (const slc_hit *hit = hits; hit < hits + result.count; hit++) {
            cr_assert_lt(distance_between(hit->normal, up), TENTH_DEGREE,
                         "case %u, query %u, x %g z %g: body %u, %g %g %g", name, i,
                         (double)pose.position.x, (double)pose.position.z,
                         slc_body_get_slot(hit->body), (double)hit->normal.x, (double)hit->normal.y,
                         (double)hit->normal.z);
        }
    }
}

static void slide_over_seam(slc_world *world, uint32_t name, rng *random) {
    for (uint32_t kind = 0; kind < CONVEX_KINDS; kind++) {
        slc_shape *shape = convex_of(kind, 0.3f, random);
        slc_body body;
        assert_ok(slc_body_add(world, &(slc_body_desc){.shape = shape}, &body));
        for (uint32_t round = 0; round < effort(40); round++) {
            const slc_quat rotations[] = {
                {0, 0, 0, 1}, turn_about(up, (float)round), rng_rotation(random)};
            slc_pose pose = {{rng_float(random, -0.4f, 0.4f), 0, 0}, rotations[round % 3]};
            pose.position.z = round % 2 ? 0 : rng_float(random, -1, 1);
            pose = resting_at(shape, pose, -0.005f);
            assert_ok(slc_body_set_pose(world, body, &pose));
            assert_ok(slc_world_step(world));
            cr_assert_gt(slc_world_get_contacts(world).count, 0);
            cr_assert_lt(worst_tilt(world, body), TENTH_DEGREE, "case %u, kind %u, round %u: %g",
                         name, kind, round, (double)worst_tilt(world, body));
            assert_queries_point_up(world, shape, pose, 1000 * name + 100 * kind + round);
        }
        assert_ok(slc_body_remove(world, body));
        slc_shape_release(shape);
    }
}

Test(seamless, flush_tiles_of_any_two_kinds_are_one_floor) {
    rng random = {11};
    for (uint32_t name = 0; name < 2 * TILE_KINDS * TILE_KINDS; name++) {
        slc_world *world = make_world(name / 2 % 3 ? 0.04f : 0);
        const slc_compound_child tiles[] = {tile_at((tile_kind)(name / 2 % TILE_KINDS), -4),
                                            tile_at((tile_kind)(name / 2 / TILE_KINDS), 0)};
        if (name % 2) {
            add(world, (slc_body_desc){new_compound(tiles, 2), .motion = SLC_MOTION_STATIC});
        } else {
            add_tile(world, tiles[0]);
            add_tile(world, tiles[1]);
        }
        slide_over_seam(world, name, &random);
        slc_world_destroy(world);
    }
}

/* Four blocks around the y axis, or three with none under the body. */
static slc_world *make_junction(uint32_t count, float top) {
    slc_world *world = make_world(0.02f);
    for (uint32_t i = 4 - count; i < 4; i++) {
        add(world, (slc_body_desc){new_box(2, 2, 2),
                                   {i & 1 ? 2 : -2, top - 2, i & 2 ? 2 : -2},
                                   .motion = SLC_MOTION_STATIC,
                                   .flags = SLC_BODY_SEAMLESS});
    }
    return world;
}

/* It creeps and turns a little, so that its points are reused. */
static void poke_into_junction(slc_world *world, slc_shape_type type, float normal_y) {
    const slc_body body = add(world, (slc_body_desc){.shape = make_shape(type)});
    rng random = {7};
    for (uint32_t trial = 0; trial < effort(600); trial++) {
        const slc_vec3 poke = rng_vector(&random, 0.001f, 0.02f);
        const slc_vec3 creep = rng_vector(&random, -4e-5f, 4e-5f),
                       spin = rng_vector(&random, -2e-5f, 2e-5f);
        slc_vec3 turn = v3_scale(rng_vector(&random, -4e-4f, 4e-4f), (float)(trial % 2));
        slc_position at = {poke.x - 0.5f, 0.5f - poke.y, poke.z - 0.5f};
        for (uint32_t step = 0; step < 4; step++) {
            const slc_quat rotation = {turn.x, turn.y, turn.z, 1};
            assert_ok(slc_bodies_stage_poses(
                world, &(slc_pose_batch){&body, 1, &at, .rotations = &rotation}));
            assert_ok(slc_world_step(world));
            const slc_contact_list contacts = slc_world_get_contacts(world);
            cr_assert_geq(contacts.count, 2);
            for (uint32_t i = 0; i < contacts.count; i++) {
                assert_near(contacts.items[i].manifolds->normal.y, normal_y, 0.02f);
            }
            at = position_add(at, creep);
            turn = v3_add(turn, spin);
        }
    }
    slc_world_destroy(world);
}

Test(seamless, a_corner_that_is_sunk_where_four_tiles_meet_catches_on_none) {
    poke_into_junction(make_junction(4, 0), SLC_SHAPE_BOX, 1);
    poke_into_junction(make_junction(4, 0), SLC_SHAPE_HULL, 1);
}

Test(seamless, an_inside_corner_of_three_blocks_keeps_its_sides) {
    poke_into_junction(make_junction(3, 2), SLC_SHAPE_BOX, 0);
}

Test(seamless, a_plane_is_a_neighbour_too) {
    rng random = {12};
    for (tile_kind kind = 0; kind < TILE_KINDS; kind++) {
        slc_world *world = make_world(0.04f);
        add_tile(world, (slc_compound_child){make_shape(SLC_SHAPE_PLANE), .position.y = -0.5f});
        add_tile(world, tile_at(kind, 0));
        slide_over_seam(world, kind, &random);
        slc_world_destroy(world);
    }
}

Test(seamless, a_step_keeps_its_edge) {
    for (uint32_t name = 0; name < TILE_KINDS * TILE_KINDS; name++) {
        slc_world *world = make_world(0.04f);
        slc_compound_child step = tile_at((tile_kind)(name / TILE_KINDS), 0);
        step.position.y += 0.01f;
        add_tile(world, tile_at((tile_kind)(name % TILE_KINDS), -4));
        add_tile(world, step);
        const slc_body box =
            add(world, (slc_body_desc){new_box(0.3f, 0.3f, 0.3f), .position = {-0.31f, 0.298f, 1}});
        assert_ok(slc_world_step(world));
        cr_assert_gt(worst_tilt(world, box), 1.4f, "case %u", name);
        slc_world_destroy(world);
    }
}

Test(seamless, the_foot_of_a_ramp_catches_nothing) {
    for (uint32_t name = 0; name < TILE_KINDS * TILE_KINDS; name++) {
        slc_world *world = make_world(0.04f);
        const slc_quat slope = turn_about(v3(0, 0, 1), -0.2f);
        slc_compound_child ramp = tile_at((tile_kind)(name % TILE_KINDS), -4);
        ramp.position = rotated(slope, ramp.position);
        ramp.rotation = slope;
        add_tile(world, ramp);
        add_tile(world, tile_at((tile_kind)(name / TILE_KINDS), 0));
        const slc_vec3 centre = rotated(slope, v3(-0.305f, 0.295f, 1));
        const slc_body box = add(world, (slc_body_desc){new_box(0.3f, 0.3f, 0.3f),
                                                        {centre.x, centre.y, centre.z},
                                                        .rotation = slope});
        assert_ok(slc_world_step(world));
        cr_assert_lt(worst_tilt(world, box), 0.21f, "case %u", name);
        slc_world_destroy(world);
    }
}

typedef struct streaming {
    slc_world *world;
    slc_body box, far_box;
} streaming;

static void assert_edge(const streaming *scene, bool has_edge) {
    assert_ok(slc_world_step(scene->world));
    cr_assert_eq(worst_tilt(scene->world, scene->box) > 1, has_edge);
    const slc_contact *far;
    uint32_t count;
    assert_ok(slc_body_get_contacts(scene->world, scene->far_box, &far, 1, &count));
    cr_assert_eq(count, 1);
    cr_assert(far->flags & SLC_CONTACT_UNCHANGED);
}

/* The box never moves, and the crowd makes the other steps sparse ones. */
Test(seamless, a_resting_body_follows_the_tiles_that_come_and_go) {
    for (uint32_t name = 0; name < 2 * TILE_KINDS; name++) {
        const tile_kind kind = (tile_kind)(name / 2);
        streaming scene = {.world = make_world(0.04f)};
        slc_world *world = scene.world;
        add_tile(world, tile_at(kind, 0));
        scene.box =
            add(world, (slc_body_desc){new_box(0.3f, 0.3f, 0.3f), .position = {-0.31f, 0.298f, 1}});
        scene.far_box =
            add(world, (slc_body_desc){new_box(0.3f, 0.3f, 0.3f), .position = {3, 0.298f, 1}});
        for (uint32_t i = 0; i < name % 2 * 200; i++) {
            add(world, (slc_body_desc){new_sphere(0.6f), .position = {(float)i, 50, 0}});
        }
        assert_ok(slc_world_step(world));
        assert_edge(&scene, true);
        const slc_compound_child beside = tile_at(kind, -4);
        const slc_body tile = add_tile(world, beside);
        assert_edge(&scene, false);
        assert_edge(&scene, false);
        for (uint32_t is_on = 0; is_on < 2; is_on++) {
            assert_ok(slc_body_set_flags(world, tile, SLC_BODY_SEAMLESS, is_on));
            assert_edge(&scene, !is_on);
        }
        for (uint32_t is_back = 0; is_back < 2; is_back++) {
            move(world, tile, beside.position.x, beside.position.y - (is_back ? 0 : 9),
                 beside.position.z);
            assert_edge(&scene, !is_back);
        }
        assert_ok(slc_body_remove(world, tile));
        assert_edge(&scene, true);
        slc_world_destroy(world);
    }
}

Test(seamless, a_tile_that_does_not_block_the_body_hides_no_edge) {
    slc_world *world = make_world(0.04f);
    add_tile(world, tile_at(TILE_FIELD, 0));
    const slc_body tile = add_tile(world, tile_at(TILE_FIELD, -4));
    const slc_body box =
        add(world, (slc_body_desc){new_box(0.3f, 0.3f, 0.3f), .position = {-0.31f, 0.298f, 1}});
    assert_ok(slc_world_step(world));
    cr_assert_lt(worst_tilt(world, box), TENTH_DEGREE);
    assert_ok(slc_exclusion_add(world, tile, box));
    assert_ok(slc_world_step(world));
    cr_assert_gt(worst_tilt(world, box), 1);
    slc_world_destroy(world);
}

/* ---- The limit on manifolds ---- */

static slc_world *slab_on_bumps(uint32_t limit) {
    rng random = {13};
    float heights[41 * 41];
    for (uint32_t i = 0; i < SLC_COUNT_OF(heights); i++) {
        heights[i] = rng_float(&random, 0, 0.02f);
    }
    slc_shape *field;
    assert_ok(slc_shape_create_height_field(
        &(slc_height_field_desc){heights, 41, 41, 0.1f, .spacing_z = 0.1f}, &field));
    slc_world *world;
    assert_ok(
        slc_world_create(&(slc_world_desc){.margin = 0.02f, .manifold_limit = limit}, &world));
    add_tile(world, (slc_compound_child){field, .position = {-2, 0, -2}});
    add(world, (slc_body_desc){new_box(1.5f, 0.5f, 1.5f), .position = {0, 0.51f, 0}});
    return world;
}

/* Returns the least distance, and a bit for each outer corner of the slab that has a point. */
static float survey(const slc_world *world, uint32_t *corners) {
    const slc_contact *contact = slc_world_get_contacts(world).items;
    float least = INFINITY;
    *corners = 0;
    for (const slc_manifold *at = contact->manifolds;
         at < contact->manifolds + contact->manifold_count; at++) {
        for (const slc_contact_point *point = at->points; point < at->points + at->point_count;
             point++) {
            least = min_f(least, point->distance);
            const slc_vec3 place = position_rounded(point->on_a);
            *corners |= (uint32_t)(min_f(fabsf(place.x), fabsf(place.z)) > 0.6f)
                        << ((place.x > 0) + 2 * (place.z > 0));
        }
    }
    return least;
}

Test(seamless, a_limit_keeps_the_deepest_and_the_best_spread_also_in_a_replay) {
    slc_world *whole = slab_on_bumps(0), *limited = slab_on_bumps(8);
    tape capture = {0};
    assert_ok(slc_world_start_capture(limited, &(slc_writer){tape_write, &capture}));
    assert_step(whole, 1, 0);
    assert_step(limited, 1, 0);
    assert_ok(slc_world_stop_capture(limited));
    cr_assert_gt(slc_world_get_contacts(whole).items->manifold_count, 200);
    cr_assert_eq(slc_world_get_contacts(limited).items->manifold_count, 8);
    uint32_t corners;
    const float least = survey(whole, &corners);
    cr_assert_eq(survey(limited, &corners), least);
    cr_assert_eq(corners, 15);
    slc_replay *replay;
    assert_ok(slc_replay_open(&(slc_replay_desc){tape_read, .context = &capture}, &replay));
    assert_ok(slc_replay_step(replay, &(slc_replayed_step){0}));
    cr_assert_eq(hash_contacts(slc_replay_get_world(replay)), hash_contacts(limited));
    slc_replay_close(replay);
    free(capture.bytes);
    slc_world_destroy(whole);
    slc_world_destroy(limited);
}
