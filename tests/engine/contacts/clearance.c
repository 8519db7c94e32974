/* A pair that is apart goes untested until its bodies may have used up its clearance. Whatever
 * closes the gap must still be noticed in that very step. */
#include "fixture.h"

#include <sluice/query.h>

TestSuite(clearance, .timeout = 60);

/* Off the axes a plane has no bounds, so it stays paired with every other body. */
static slc_shape *new_unbounded_floor(void) {
    slc_shape *plane = NULL;
    assert_ok(slc_shape_create_plane(&(slc_plane_desc){.normal = {0, 1, 1e-3f}}, &plane));
    return plane;
}

/* A small hull that hangs 2 below its own origin. */
static slc_shape *new_pendulum(void) {
    static const slc_vec3 points[] = {
        {0, -2, 0}, {0.1f, -1.9f, 0}, {-0.1f, -1.9f, 0.1f}, {-0.1f, -1.9f, -0.1f}};
    slc_shape *hull = NULL;
    assert_ok(slc_shape_create_hull(&(slc_hull_desc){points, .point_count = 4}, &hull));
    return hull;
}

static void assert_contact_follows_distance(const slc_world *world, slc_body a, slc_body b) {
    slc_body_desc first, second;
    assert_ok(slc_body_get(world, a, &first));
    assert_ok(slc_body_get(world, b, &second));
    const slc_shape_test test = {.shape_a = first.shape,
                                 .shape_b = second.shape,
                                 .pose_a = {first.position, first.rotation},
                                 .pose_b = {second.position, second.rotation}};
    slc_shape_test_result closest;
    assert_ok(slc_shapes_test(&test, &closest));
    cr_assert_eq(contact_of(world, a, b) != NULL, closest.distance < 0, "%g apart",
                 (double)closest.distance);
}

Test(clearance, a_body_that_only_turns_meets_the_floor_on_time) {
    for (uint32_t round = 0; round < 4; round++) {
        const uint32_t steps = round & 1 ? 1 : 30;
        slc_world *world = make_world(0);
        const slc_body floor = add(world, (slc_body_desc){.shape = new_unbounded_floor()});
        const slc_position pivot = {0, 1.8f, 0};
        const slc_body arm =
            add(world, (slc_body_desc){round & 2 ? new_pendulum() : new_box(0.05f, 2, 0.05f),
                                       .position = pivot});
        for (uint32_t step = 0; step <= steps + 1; step++) {
            const float sine = 0.7f * (float)(steps + 1 - max_u32(step, 1)) / (float)steps;
            const slc_quat turn = {0, 0, sine, sqrtf(1 - sine * sine)};
            assert_ok(slc_bodies_stage_poses(
                world, &(slc_pose_batch){&arm, 1, &pivot, .rotations = &turn}));
            assert_ok(slc_world_step(world));
            assert_contact_follows_distance(world, floor, arm);
        }
        cr_assert(contact_of(world, floor, arm));
        slc_world_destroy(world);
    }
}

Test(clearance, the_rounding_of_an_origin_shift_may_use_it_up) {
    slc_world *world = make_world(0);
    const slc_body a = add(world, (slc_body_desc){.shape = new_sphere(0.5f)});
    const slc_body b = add(world, (slc_body_desc){new_sphere(0.5f), .position = {0.71f, 0.71f, 0}});
    assert_step(world, 0, 0);
    /* Floats step by a sixteenth out there, which takes 0.71 to 0.6875. */
    assert_ok(slc_world_shift_origin(world, (slc_position){-0x1p19f, -0x1p19f, 0}));
    move(world, a, 0x1p19f, 0x1p19f, 1e-4f);
    assert_ok(slc_world_step(world));
    assert_contact_follows_distance(world, a, b);
    slc_world_destroy(world);
}

Test(clearance, going_back_to_the_numbers_of_before_a_shift_is_a_move) {
    slc_world *world = make_world(0);
    const slc_body floor = add(world, (slc_body_desc){.shape = new_unbounded_floor()});
    const slc_body ball = add(world, (slc_body_desc){new_sphere(0.5f), .position.y = 3.9f});
    assert_step(world, 0, 0);
    assert_ok(slc_world_shift_origin(world, (slc_position){0, -3.8f, 0}));
    move(world, floor, 0, 3.81f, 0);
    assert_step(world, 0, 0);
    move(world, ball, 0, 3.9f, 0);
    assert_step(world, 1, 0);
    slc_world_destroy(world);
}
