/* The boxes that a step gives staged shapes, against slc_shape_get_bounds. */
#include "tests/support/random.h"
#include "tests/support/shapes.h"

#include <sluice/sluice.h>

enum {
    BODY_COUNT = 700,
    SHAPE_COUNT = 7
};

TestSuite(bounds, .timeout = 60);

static slc_shape *new_round_hull(rng *random, uint32_t count) {
    slc_vec3 points[100];
    for (uint32_t i = 0; i < count; i++) {
        const slc_quat q = rng_rotation(random);
        const float scale = 1 / sqrtf(q.x * q.x + q.y * q.y + q.z * q.z);
        points[i] = (slc_vec3){q.x * scale + 0.5f, q.y * scale * 2, q.z * scale};
    }
    slc_shape *shape;
    assert_ok(
        slc_shape_create_hull(&(slc_hull_desc){.points = points, .point_count = count}, &shape));
    return shape;
}

static void check_boxes(const slc_world *world, const slc_body *bodies, const slc_pose *poses,
                        slc_shape *const *shapes) {
    for (uint32_t i = 0; i < BODY_COUNT; i++) {
        slc_bounds wanted;
        slc_body_desc got;
        assert_ok(slc_shape_get_bounds(shapes[i % SHAPE_COUNT], &poses[i], &wanted));
        assert_ok(slc_body_get(world, bodies[i], &got));
        cr_assert_arr_eq(&got.bounds, &wanted, sizeof wanted, "body %u", i);
    }
}

Test(bounds, every_kind_has_the_same_box_staged_as_asked) {
    rng random = {1};
    const slc_compound_child child = {.shape = new_box(1, 2, 3), .position = {1, 0, 0}};
    slc_shape *shapes[SHAPE_COUNT] = {new_sphere(0.5f),
                                      new_box(0.3f, 0.4f, 0.5f),
                                      new_round_hull(&random, 5),
                                      new_round_hull(&random, 27),
                                      new_round_hull(&random, 100),
                                      new_compound(&child, 1)};
    assert_ok(slc_shape_create_capsule(&(slc_capsule_desc){.radius = 0.2f, .half_height = 1},
                                       &shapes[6]));
    for (slc_simd simd = SLC_SIMD_AUTO; simd <= SLC_SIMD_SCALAR; simd++) {
        slc_world *world;
        assert_ok(slc_world_create(&(slc_world_desc){.simd = simd}, &world));
        slc_body bodies[BODY_COUNT];
        slc_pose poses[BODY_COUNT];
        for (uint32_t i = 0; i < BODY_COUNT; i++) {
            assert_ok(slc_body_add(world, &(slc_body_desc){.shape = shapes[i % SHAPE_COUNT]},
                                   &bodies[i]));
        }
        /* All the bodies, and then fewer and fewer. */
        for (uint32_t stride = 1; stride < BODY_COUNT; stride *= 3) {
            const uint32_t count = (BODY_COUNT + stride - 1) / stride;
            for (uint32_t i = 0; i < BODY_COUNT; i += stride) {
                const slc_vec3 at = rng_vector(&random, -100, 100);
                poses[i] =
                    (slc_pose){{at.x, at.y, at.z}, i % 5 ? rng_rotation(&random) : (slc_quat){0}};
            }
            const slc_pose_batch batch = {.bodies = bodies,
                                          .count = count,
                                          .positions = &poses->position,
                                          .rotations = &poses->rotation,
                                          .body_stride = stride * sizeof *bodies,
                                          .position_stride = stride * sizeof *poses,
                                          .rotation_stride = stride * sizeof *poses};
            assert_ok(slc_bodies_stage_poses(world, &batch));
            assert_ok(slc_world_step(world));
            check_boxes(world, bodies, poses, shapes);
        }
        slc_world_destroy(world);
    }
    for (uint32_t i = 0; i < SHAPE_COUNT; i++) {
        slc_shape_release(shapes[i]);
    }
}
