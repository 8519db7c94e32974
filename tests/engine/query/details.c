/* Face normals, exits, the insides of meshes, and the nearest body. */
#include "tests/support/composite_fixtures.h"
#include "tests/support/positions.h"
#include "tests/support/scenes.h"

TestSuite(details, .timeout = 60);

static slc_query_result ask(const slc_world *world, slc_query query) {
    slc_query_result found = {0};
    assert_ok(slc_world_query(world, &query, &found));
    return found;
}

#define assert_vector(got, x, y, z, tolerance)                                                     \
    cr_assert_lt(distance_between(got, v3(x, y, z)), tolerance, "it is %g, %g, %g",                \
                 (double)v3_axis(got, 0), (double)v3_axis(got, 1), (double)v3_axis(got, 2))

/* A cube of half size 1: as a box, a hull, a closed mesh, and a compound's child. */
#define CUBE_FORMS 4u

static slc_shape *cube_as(uint32_t form) {
    static const uint8_t faces[36] = {0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3, 0, 4, 5, 0, 5, 1,
                                      2, 3, 7, 2, 7, 6, 0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5};
    slc_vec3 corners[36];
    for (uint32_t i = 0; i < 36; i++) {
        corners[i] = box_corner(v3_splat(1), faces[i]);
    }
    slc_shape *shape = NULL;
    if (form == 1) {
        assert_ok(slc_shape_create_hull(&(slc_hull_desc){corners, .point_count = 36}, &shape));
        return shape;
    }
    if (form == 2) {
        return mesh_of((triangle_list){corners, 12}, NULL, false);
    }
    shape = box_of(1, 1, 1);
    return form == 0 ? shape : new_compound(&(slc_compound_child){.shape = shape}, 1);
}

/* Turned a quarter, so that the shape's frame is not the world's. */
static slc_world *world_with(slc_shape *shape) {
    slc_world *world = new_world((slc_world_desc){0});
    add_shaped(world, (slc_body_desc){shape, .rotation = turn_about(v3(0, 0, 1), 1.5707963f)});
    return world;
}

Test(details, a_ball_on_an_edge_is_told_the_face_that_it_came_at) {
    slc_shape *ball = sphere_of(0.5f);
    for (uint32_t form = 0; form < CUBE_FORMS; form++) {
        slc_world *world = world_with(cube_as(form));
        const slc_hit hit = ask(world, (slc_query){SLC_QUERY_SWEEP, .position = {1.4f, 5, 0},
                                                   .direction.y = -1, .length = 9, .shape = ball})
                                .block;
        assert_vector(hit.normal, 0.8f, 0.6f, 0, 1e-3f);
        /* Either triangle at the edge may be the one that was hit. */
        const bool is_side = form == 2 && hit.face_normal.x > 0.5f;
        assert_vector(hit.face_normal, is_side, !is_side, 0, 1e-5f);
        for (uint32_t i = 0; i < 2; i++) {
            const slc_query near = {i ? SLC_QUERY_NEAREST : SLC_QUERY_RAY,
                                    SLC_QUERY_MODE_CLOSEST,
                                    .position = {0.2f, 0.1f, 1.6f},
                                    .direction = {0.1f, 0, -1},
                                    .length = 1,
                                    .shape = i ? ball : NULL,
                                    .max_distance = 0.2f};
            assert_vector(ask(world, near).block.face_normal, 0, 0, 1, 1e-5f);
        }
        const slc_query beside = {SLC_QUERY_COLLIDE, SLC_QUERY_MODE_CLOSEST,
                                  .position = {1.1f, 1.45f, 0}, .shape = ball};
        const slc_hit touch = ask(world, beside).block;
        cr_assert_gt(touch.normal.x, 0.2f);
        cr_assert_float_eq(form == 2 ? v3_largest(touch.face_normal) : touch.face_normal.y, 1,
                           1e-5f);
        slc_world_destroy(world);
    }
    slc_world *world = world_with(capsule_of(1, 1));
    const slc_hit hit = ask(world, (slc_query){SLC_QUERY_SWEEP, .position = {0, 5, 0.9f},
                                               .direction.y = -1, .length = 9, .shape = ball})
                            .block;
    assert_vector(hit.face_normal, 0, 0.8f, 0.6f, 1e-3f);
    slc_world_destroy(world);
    slc_shape_release(ball);
}

Test(details, on_a_hulls_edge_the_face_is_one_of_those_that_meet_there) {
    /* The flat top opposes the sweep best, but the ball meets the rim below the bevel. */
    slc_vec3 points[16];
    for (uint32_t i = 0; i < 16; i++) {
        points[i] = box_corner(i < 8 ? v3(1, 0.1f, 1) : v3(0.2f, 0.3f, 0.2f), i % 8);
    }
    slc_shape *hull = NULL, *ball = sphere_of(0.5f);
    assert_ok(slc_shape_create_hull(&(slc_hull_desc){points, .point_count = 16}, &hull));
    slc_world *world = new_world((slc_world_desc){0});
    add_shaped(world, (slc_body_desc){.shape = hull});
    const slc_query sweep = {SLC_QUERY_SWEEP, .position = {1.45f, 5, 0}, .direction.y = -1,
                             .length = 9, .shape = ball};
    const slc_vec3 bevel = unit(v3(0.2f, 0.8f, 0));
    assert_vector(ask(world, sweep).block.face_normal, bevel.x, bevel.y, 0, 1e-4f);
    slc_shape_release(ball);
    slc_world_destroy(world);
}

Test(details, a_ray_says_where_it_leaves) {
    for (uint32_t form = 0; form <= CUBE_FORMS; form++) {
        slc_world *world =
            form < CUBE_FORMS ? world_with(cube_as(form)) : new_world((slc_world_desc){0});
        if (form == CUBE_FORMS) {
            add_body(world, (slc_body_desc){.bounds = {{-1, -1, -1}, {1, 1, 1}}});
        }
        slc_query ray = {.flags = SLC_QUERY_EXITS,
                         .position = {-5, -3, 0.1f},
                         .direction = {4, 3, 0},
                         .length = 5.5f};
        slc_hit hit = ask(world, ray).block;
        cr_assert_float_eq(hit.distance, 5, 1e-5f);
        cr_assert_float_eq(hit.exit_distance, 20.0f / 3, 1e-4f, "form %u", form);
        assert_vector(hit.exit_normal, 0, 1, 0, 1e-5f);

        ray = (slc_query){.flags = SLC_QUERY_EXITS | SLC_QUERY_BACK_FACES,
                          .position = {0.25f, 0.1f, 0},
                          .direction.x = 1,
                          .length = 9};
        hit = ask(world, ray).block;
        cr_assert_float_eq(hit.exit_distance, 0.75f, 1e-5f, "form %u", form);
        assert_vector(hit.exit_normal, 1, 0, 0, 1e-5f);
        slc_world_destroy(world);
    }
}

Test(details, a_ray_never_leaves_the_ground_that_it_enters) {
    terrain flat = flat_terrain(3, 1);
    slc_shape *grounds[2] = {flat.forms[0], NULL};
    assert_ok(slc_shape_create_plane(&(slc_plane_desc){0}, &grounds[1]));
    for (uint32_t i = 0; i < 2; i++) {
        slc_world *world = new_world((slc_world_desc){0});
        add_body(world, (slc_body_desc){.shape = grounds[i]});
        slc_query ray = {.flags = SLC_QUERY_EXITS | SLC_QUERY_BACK_FACES,
                         .position = {0.3f, 2, 0.5f},
                         .direction.y = -1,
                         .length = 9};
        cr_assert(isinf(ask(world, ray).block.exit_distance));
        ray.position.y = -2;
        ray.direction.y = 1;
        cr_assert_float_eq(ask(world, ray).block.exit_distance, 2, 1e-6f);
        assert_vector(ask(world, ray).block.exit_normal, 0, 1, 0, 1e-6f);
        slc_world_destroy(world);
    }
    slc_shape_release(grounds[1]);
    terrain_free(&flat);
}

Test(details, an_exit_is_the_entry_of_the_opposite_ray) {
    rng random = {11};
    uint32_t hits = 0;
    for (uint32_t round = 0; round < effort(400); round++) {
        slc_world *world = world_with(convex_of(round % CONVEX_KINDS, 1, &random));
        const slc_vec3 from = v3_scale(unit(rng_vector(&random, -1, 1)), round % 3 ? 5 : 0.1f);
        const slc_vec3 direction = unit(v3_sub(rng_vector(&random, -0.5f, 0.5f), from));
        const slc_query_result there = ask(world, (slc_query){.flags = SLC_QUERY_EXITS,
                                                              .position = as_position(from),
                                                              .direction = direction,
                                                              .length = 10});
        const slc_query_result back =
            ask(world, (slc_query){.position = as_position(v3_add_scaled(from, direction, 10)),
                                   .direction = v3_negate(direction),
                                   .length = 10});
        if (there.blocked && back.blocked) {
            cr_assert_float_eq(there.block.exit_distance, 10 - back.block.distance, 1e-3f);
            cr_assert_gt(v3_dot(there.block.exit_normal, direction), 0);
            hits++;
        }
        slc_world_destroy(world);
    }
    cr_assert_gt(hits, effort(400) / 2);
}

Test(details, a_closed_mesh_contains_points_only_when_asked) {
    slc_world *world = world_with(cube_as(2));
    rng random = {2};
    for (uint32_t round = 0; round < 200; round++) {
        /* Half are in line with edges and corners. */
        const slc_vec3 point = round % 2 ? rng_vector(&random, -1.3f, 1.3f)
                                         : v3_splat(rng_float(&random, -1.3f, 1.3f));
        slc_query query = {SLC_QUERY_POINT, SLC_QUERY_MODE_ANY, .position = as_position(point)};
        cr_assert_not(ask(world, query).blocked);
        query.flags = SLC_QUERY_INSIDE_MESHES;
        cr_assert_eq(ask(world, query).blocked, v3_largest(v3_abs(point)) < 1);
    }
    slc_world_destroy(world);
}

Test(details, an_endless_sweep_finds_the_top_of_a_huge_box) {
    slc_world *world = new_world((slc_world_desc){0});
    add_body(world, (slc_body_desc){.bounds = {{-1e9f, -1e9f, -1e9f}, {1e9f, 0.3f, 1e9f}}});
    slc_shape *ball = sphere_of(0.5f);
    static const float lengths[] = {INFINITY, 1e8f, 1e5f}, slopes[] = {0, 1, 1000};
    for (uint32_t i = 0; i < 9; i++) {
        const float run = slopes[i % 3], expected = 4.2f * sqrtf(1 + run * run);
        const slc_query_result found =
            ask(world, (slc_query){SLC_QUERY_SWEEP, .position.y = 5, .direction = {run, -1, 0},
                                   .length = lengths[i / 3], .shape = ball});
        cr_assert(found.blocked);
        cr_assert_not(found.block.started_inside);
        cr_assert_float_eq(found.block.distance, expected, expected * 2e-4f, "%u", i);
    }
    /* Its bounds are over the box long before the ball itself is. */
    add_body(world, (slc_body_desc){.bounds = {{-1e9f, 10, -1e9f}, {1e9f, 1e9f, 0}}});
    const slc_query_result late =
        ask(world, (slc_query){SLC_QUERY_SWEEP, .position = {0, 9.6f, 0.45f},
                               .direction = {1000, 0, -1}, .length = INFINITY, .shape = ball});
    cr_assert_float_eq(late.block.distance, 150, 1);
    slc_shape_release(ball);
    slc_world_destroy(world);
}

/* ---- Nearest ---- */

static slc_response odd_ones_touch(const slc_query_candidate *candidate, void *context) {
    (void)context;
    return candidate->user_data % 2 ? SLC_RESPONSE_TOUCH : SLC_RESPONSE_DEFAULT;
}

Test(details, the_nearest_body_agrees_with_testing_each) {
    enum {
        COUNT = 150
    };
    rng random = {7};
    slc_world *world = new_world((slc_world_desc){0});
    slc_body_desc bodies[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        slc_shape *shape = i % 3 ? convex_of(i % CONVEX_KINDS, 0.6f, &random) : cube_as(2 + i % 2);
        bodies[i] = (slc_body_desc){shape, as_position(rng_vector(&random, -12, 12)),
                                    rng_rotation(&random), .user_data = i};
        add_shaped(world, bodies[i]);
    }
    slc_shape *probes[2] = {sphere_of(1e-6f), capsule_of(0.3f, 0.6f)};
    for (uint32_t round = 0; round < effort(120); round++) {
        const float spread = round % 5 ? 14 : 500;
        const bool filters = round % 4 >= 2;
        const slc_query query = {
            SLC_QUERY_NEAREST,
            .filter = filters ? &(slc_query_filter){.pre_filter = odd_ones_touch} : NULL,
            .position = as_position(rng_vector(&random, -spread, spread)),
            .shape = round % 2 ? probes[1] : NULL, .max_distance = round % 3 ? INFINITY : 1.5f};
        float distances[COUNT], nearest = INFINITY;
        for (uint32_t i = 0; i < COUNT; i++) {
            slc_shape_test_result apart;
            assert_ok(slc_shapes_test(&(slc_shape_test){SLC_TEST_DISTANCE,
                                                        bodies[i].shape,
                                                        probes[round % 2],
                                                        {bodies[i].position, bodies[i].rotation},
                                                        .pose_b.position = query.position},
                                      &apart));
            distances[i] = apart.distance;
            nearest = filters && i % 2 ? nearest : min_f(nearest, apart.distance);
        }
        slc_hit touches[COUNT];
        slc_query_result found = {.hits = touches, .capacity = COUNT};
        assert_ok(slc_world_query_batch(world, &query, 1, 0, &found));
        cr_assert_eq(found.blocked, nearest <= query.max_distance, "round %u", round);
        if (found.blocked) {
            cr_assert_float_eq(found.block.distance, nearest, 1e-3f, "round %u", round);
            cr_assert_float_eq(distances[found.block.user_data], nearest, 1e-3f);
        }
        uint32_t nearer = 0;
        for (uint32_t i = 1; i < COUNT && filters; i += 2) {
            nearer += distances[i] <= min_f(nearest, query.max_distance);
        }
        cr_assert_eq(found.count, nearer, "round %u", round);
    }
    slc_shape_release(probes[0]);
    slc_shape_release(probes[1]);
    slc_world_destroy(world);
}

static bool count_body(const slc_query_candidate *candidate, void *count) {
    (void)candidate;
    (*(uint32_t *)count)++;
    return true;
}

Test(details, the_nearest_of_many_costs_little_from_near_or_far) {
    enum {
        SIDE = 24
    };
    slc_world *world = new_world((slc_world_desc){0});
    for (uint32_t i = 0; i < SIDE * SIDE * SIDE; i++) {
        const uint32_t row = i / SIDE % SIDE, layer = i / SIDE / SIDE;
        add_cube(world, 2 * (float)(i % SIDE), 2 * (float)row, 2 * (float)layer);
    }
    static const float aways[] = {0.2f, 3, 70, 5000};
    for (uint32_t i = 0; i < SLC_COUNT_OF(aways); i++) {
        uint32_t visited = 0;
        const float at = -0.5f - aways[i];
        const slc_query_result found =
            ask(world, (slc_query){SLC_QUERY_NEAREST,
                                   .filter = &(slc_query_filter){.body_filter = count_body,
                                                                 .context = &visited},
                                   .position = {at, at, at}, .max_distance = INFINITY});
        cr_assert_float_eq(found.block.distance, aways[i] * sqrtf(3), 1e-5f * (1 + aways[i]));
        assert_vector(as_vector(found.block.position), -0.5f, -0.5f, -0.5f, 2e-3f);
        cr_assert_lt(visited, SIDE * SIDE * SIDE / 20, "%u from %g", visited, (double)aways[i]);
    }
    slc_explanation why;
    assert_ok(slc_world_explain_query(
        world, &(slc_query){SLC_QUERY_NEAREST, .position.x = -3, .max_distance = 1},
        (slc_body){ask(world, (slc_query){SLC_QUERY_NEAREST, .max_distance = 0}).block.body.id},
        &why));
    cr_assert_eq(why.cause, SLC_CAUSE_QUERY_TOO_SHORT);
    cr_assert_float_eq(why.distance, 1.5f, 1e-5f);
    slc_world_destroy(world);
}
