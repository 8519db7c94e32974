/* Sweeps and times of impact that start in or near their target, or very far from it. */
#include "tests/support/composite_fixtures.h"
#include "tests/support/scenes.h"

TestSuite(sweeps, .timeout = 60);

static slc_hit block_of(const slc_world *world, slc_query sweep) {
    slc_query_result found = {0};
    sweep.kind = SLC_QUERY_SWEEP;
    assert_ok(slc_world_query(world, &sweep, &found));
    cr_assert(found.blocked);
    return found.block;
}

static bool is_near(float value, float wanted) {
    return fabsf(value - wanted) < 1e-4f;
}

Test(sweeps, a_time_of_impact_gives_the_true_distance_within_the_skin) {
    slc_shape *ball = new_sphere(0.5f);
    slc_shape_test_result found;
    for (uint32_t i = 0; i < 4; i++) {
        const float gap = 0.07f * (float)i - 0.05f;
        const slc_shape_test test = {
            SLC_TEST_TIME_OF_IMPACT, ball,        ball, .pose_b.position.x = 1 + gap,
            .displacement_a.x = 1,   .skin = 0.1f};
        assert_ok(slc_shapes_test(&test, &found));
        cr_assert(found.found, "gap %g", (double)gap);
        cr_assert(is_near(found.distance, min_f(gap, 0.1f)), "gap %g", (double)gap);
        cr_assert(is_near((float)found.on_a.x, 0.5f + found.time), "gap %g", (double)gap);
    }
    slc_shape_release(ball);
}

Test(sweeps, shapes_that_move_as_one_meet_only_if_they_overlap) {
    slc_shape *ball = new_sphere(0.5f);
    slc_shape_test_result found;
    for (uint32_t i = 0; i < 12; i++) {
        const bool overlap = i >= 6;
        float at[3] = {0};
        at[i / 2 % 3] = (overlap ? 0.9f : 1.0f) * (i % 2 ? -1.0f : 1.0f);
        const slc_shape_test test = {SLC_TEST_TIME_OF_IMPACT, ball, ball,
                                     .pose_b.position = as_position(v3_from_array(at))};
        assert_ok(slc_shapes_test(&test, &found));
        cr_assert_eq(found.found, overlap, "case %u", i);
    }
    slc_shape_release(ball);
}

Test(sweeps, the_deepest_child_gives_the_way_out_in_either_order) {
    slc_shape *ball = new_sphere(0.5f), *floor = new_box(5, 0.5f, 5), *wall = new_box(0.5f, 5, 5);
    const slc_compound_child children[] = {
        {floor, .position.y = -0.5f}, {wall, .position.x = 0.7f}, {floor, .position.y = -0.5f}};
    for (uint32_t first = 0; first < 2; first++) {
        slc_world *world = new_world((slc_world_desc){0});
        slc_shape *room;
        assert_ok(slc_shape_create_compound(
            &(slc_compound_desc){children + first, .child_count = 2}, &room));
        add_shaped(world, (slc_body_desc){.shape = room});
        const slc_hit hit = block_of(
            world, (slc_query){.shape = ball, .position.y = 0.5f, .direction.y = -1, .length = 1});
        cr_assert(hit.started_inside);
        cr_assert(is_near(hit.depth, 0.3f));
        cr_assert(hit.normal.x == -1);
        slc_world_destroy(world);
    }
    slc_shape_release(ball);
    slc_shape_release(floor);
    slc_shape_release(wall);
}

Test(sweeps, a_swept_surface_hits_on_the_body) {
    slc_world *world = new_world((slc_world_desc){0});
    add_shaped(world, (slc_body_desc){.shape = new_sphere(0.5f)});
    slc_shape *lid;
    const slc_vec3 corners[] = {{-5, 0, -5}, {5, 0, -5}, {0, 0, 5}};
    assert_ok(slc_shape_create_mesh(
        &(slc_mesh_desc){corners, 3, .triangles = (uint32_t[]){0, 1, 2}, .triangle_count = 1},
        &lid));
    for (uint32_t i = 0; i < 4; i++) {
        const slc_hit hit = block_of(world, (slc_query){.shape = lid,
                                                        .position.y = 0.4f + 0.15f * (float)i,
                                                        .direction.y = -1,
                                                        .length = 1,
                                                        .skin = 0.2f});
        cr_assert(is_near((float)hit.position.y, 0.5f), "start %u", i);
    }
    slc_shape_release(lid);
    slc_world_destroy(world);
}

Test(sweeps, a_vast_bounds_only_body_keeps_its_face) {
    slc_world *world = new_world((slc_world_desc){0});
    slc_shape *ball = new_sphere(0.5f);
    add_body(world, (slc_body_desc){.bounds = {as_position(v3_splat(-1e9f)), {1e9f, 0.3f, 1e9f}}});
    slc_query down = {.shape = ball, .position.y = 2, .direction.y = -1, .length = 10};
    cr_assert(is_near(block_of(world, down).distance, 1.2f));
    down.position.y = -30;
    const slc_hit buried = block_of(world, down);
    cr_assert(is_near(buried.depth, 30.8f));
    cr_assert(buried.normal.y == 1);
    slc_shape_release(ball);
    slc_world_destroy(world);
}

Test(sweeps, a_small_ball_is_hit_from_any_distance) {
    slc_world *world = new_world((slc_world_desc){0});
    slc_shape *ball = new_sphere(0.005f);
    add_shaped(world, (slc_body_desc){.shape = ball});
    for (uint32_t i = 0; i < 400; i++) {
        const float way = powf(1.06f, (float)i);
        const slc_hit hit = block_of(world, (slc_query){.shape = ball,
                                                        .position = {-way, 0.006f, 0},
                                                        .direction.x = 1,
                                                        .length = INFINITY});
        cr_assert(fabsf(hit.normal.y - 0.6f) < 0.01f, "from %g", (double)way);
    }
    slc_world_destroy(world);
}

Test(sweeps, a_box_whose_axes_lie_along_the_edges_of_a_grid_hits_it) {
    static const float sizes[] = {0.001f, 0.2f, 30};
    for (uint32_t round = 0; round < 3 * 2 * 4; round++) {
        const float half = sizes[round % 3], lean = round / 6 % 2 ? 0.01f : 0;
        terrain flat = flat_terrain(5, 5 * half);
        slc_world *world = new_world((slc_world_desc){0});
        add_body(world, (slc_body_desc){.shape = flat.forms[round / 3 % 2]});
        slc_shape *box = box_of(half, half, half);
        const slc_query sweep = {SLC_QUERY_SWEEP, .position = {10 * half, 101 * half, 10 * half},
                                 .direction = {lean, -1, 0},
                                 .length = round / 12 ? INFINITY : 200 * half, .shape = box};
        slc_query_result found = {0};
        assert_ok(slc_world_query(world, &sweep, &found));
        cr_assert_float_eq(found.block.distance, 100 * half, 0.02f * half, "round %u", round);
        slc_shape_release(box);
        slc_world_destroy(world);
        terrain_free(&flat);
    }
}
