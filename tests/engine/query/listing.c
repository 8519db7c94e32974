/* What a query lists when hits tie or compete, or do not all fit. */
#include "tests/support/scenes.h"

TestSuite(listing, .timeout = 60);

static const slc_query ray = {.position.x = -5, .direction = {1, 0, 0}, .length = 20};

static slc_response answer_with_user_data(const slc_query_candidate *candidate, void *context) {
    (void)context;
    return (slc_response)candidate->user_data;
}

static slc_response answer_by_sub_shape(const slc_query_candidate *candidate, void *context) {
    return ((const slc_response *)context)[candidate->sub_shape];
}

static slc_world *world_with_dumbbell(void) {
    slc_world *world = new_world((slc_world_desc){0});
    const slc_compound_child balls[] = {{new_sphere(0.5f), .position.x = -1},
                                        {new_sphere(0.5f), .position.x = 1}};
    add_shaped(world, (slc_body_desc){.shape = new_compound(balls, 2)});
    return world;
}

Test(listing, triangles_at_one_distance_are_in_the_hosts_order) {
    static const slc_vec3 corners[] = {{0, -1, -1}, {0, -1, 3}, {0, 3, -1}, {0, -2, -2}, {0, -2, 6},
                                       {0, 6, -2},  {0, 1, 1},  {0, 1, -3}, {0, -3, 1}};
    static const uint32_t triangles[] = {3, 4, 5, 0, 1, 2, 6, 7, 8};
    slc_shape *mesh = NULL;
    assert_ok(slc_shape_create_mesh(&(slc_mesh_desc){corners, 9, .triangles = triangles,
                                                     .triangle_count = 3, .two_sided = true},
                                    &mesh));
    slc_world *world = new_world((slc_world_desc){0});
    add_shaped(world, (slc_body_desc){.shape = mesh});
    slc_query query = ray;
    query.mode = SLC_QUERY_MODE_ALL;
    query.flags = SLC_QUERY_SUB_SHAPES;
    slc_hit hits[4];
    slc_query_result found = {.hits = hits, .capacity = 4};
    assert_ok(slc_world_query(world, &query, &found));
    cr_assert_eq(found.count, 3);
    for (uint32_t i = 0; i < 3; i++) {
        cr_assert_eq(hits[i].distance, 5);
        cr_assert_eq(hits[i].triangle, i);
    }
    slc_world_destroy(world);
}

Test(listing, each_manifold_stays_beside_its_hit) {
    slc_world *world = new_world((slc_world_desc){0});
    for (uint32_t i = 0; i < 7; i++) {
        add_shaped(world, (slc_body_desc){new_sphere(1), .position.x = 1 + (float)(i * 3 % 7) / 8});
    }
    slc_shape *ball = new_sphere(1);
    slc_hit hits[4];
    slc_raw_manifold manifolds[4];
    slc_query_result found = {.hits = hits, .manifolds = manifolds, .capacity = 4};
    assert_ok(slc_world_query(world, &(slc_query){SLC_QUERY_COLLIDE, .shape = ball}, &found));
    cr_assert_eq(found.count, 4);
    for (uint32_t i = 0; i < 4; i++) {
        cr_assert_float_eq(hits[i].distance, (float)i / 8 - 1, 1e-6f);
        cr_assert_eq(manifolds[i].points->distance, hits[i].distance);
    }
    slc_shape_release(ball);
    slc_world_destroy(world);
}

Test(listing, a_dropped_touch_overflows_at_the_block_but_not_behind_it) {
    for (uint32_t behind = 0; behind < 2; behind++) {
        slc_world *world = new_world((slc_world_desc){0});
        add_body(world,
                 (slc_body_desc){.bounds = cube_at(-2, 0, 0), .user_data = SLC_RESPONSE_TOUCH});
        add_body(world, (slc_body_desc){.bounds = cube_at((float)behind, 0, 0),
                                        .user_data = SLC_RESPONSE_TOUCH});
        add_body(world,
                 (slc_body_desc){.bounds = cube_at(0, 0, 0), .user_data = SLC_RESPONSE_BLOCK});
        slc_query query = ray;
        const slc_query_filter filter = {.pre_filter = answer_with_user_data};
        query.filter = &filter;
        slc_hit hit;
        slc_query_result found = {.hits = &hit, .capacity = 1};
        assert_ok(slc_world_query(world, &query, &found));
        cr_assert_eq(found.count, 1);
        cr_assert_eq(found.overflow, behind == 0);
        slc_world_destroy(world);
    }
}

Test(listing, a_crowd_of_bodies_overflows_and_leaves_the_lowest_slots) {
    enum {
        CROWD = 1500
    };
    static slc_body added[CROWD], listed[CROWD];
    slc_world *world = new_world((slc_world_desc){0});
    for (uint32_t i = 0; i < CROWD; i++) {
        added[i] = add_cube(world, (float)(i * 37 % CROWD) * 2, 0, 0);
    }
    const slc_query all = {SLC_QUERY_BOUNDS_SPHERE, .radius = 3 * CROWD};
    static const uint32_t capacities[] = {0, 5, CROWD - 1, CROWD};
    for (uint32_t i = 0; i < SLC_COUNT_OF(capacities); i++) {
        slc_query_result found = {.bodies = listed, .capacity = capacities[i]};
        assert_ok(slc_world_query(world, &all, &found));
        cr_assert_eq(found.count, capacities[i]);
        cr_assert_eq(found.overflow, capacities[i] < CROWD);
        cr_assert(same_bits(listed, added, found.count * sizeof *listed));
    }
    slc_world_destroy(world);
}

Test(listing, a_body_is_listed_by_the_child_that_blocks) {
    slc_world *world = world_with_dumbbell();
    slc_shape *around = new_sphere(3);
    for (uint32_t blocker = 1; blocker <= 2; blocker++) {
        slc_response answers[3] = {SLC_RESPONSE_DEFAULT, SLC_RESPONSE_TOUCH, SLC_RESPONSE_TOUCH};
        answers[blocker] = SLC_RESPONSE_BLOCK;
        const slc_query_filter filter = {.shape_filter = answer_by_sub_shape, .context = answers};
        slc_hit hits[2];
        slc_query_result found = {.hits = hits, .capacity = 2};
        assert_ok(slc_world_query(
            world, &(slc_query){SLC_QUERY_OVERLAP, .filter = &filter, .shape = around}, &found));
        cr_assert_eq(found.count, 1);
        cr_assert_eq(hits->sub_shape, blocker);
        cr_assert_eq(hits->response, SLC_RESPONSE_BLOCK);
    }
    slc_shape_release(around);
    slc_world_destroy(world);
}

Test(listing, the_answer_for_one_child_does_not_reach_its_sibling) {
    slc_world *world = world_with_dumbbell();
    for (slc_response first = SLC_RESPONSE_IGNORE; first <= SLC_RESPONSE_TOUCH; first++) {
        slc_response answers[3] = {[1] = first};
        const slc_query_filter filter = {.shape_filter = answer_by_sub_shape, .context = answers};
        slc_query query = ray;
        query.filter = &filter;
        slc_query_result found = {0};
        assert_ok(slc_world_query(world, &query, &found));
        cr_assert(found.blocked);
        cr_assert_eq(found.block.sub_shape, 2);
    }
    slc_world_destroy(world);
}
