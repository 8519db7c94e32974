/* Hulls with a limit on their corners, flat ones, and their faces. */
#include "tests/geometry/solids/forms.h"

TestSuite(hulls, .timeout = 120);

static slc_shape *hull_of(slc_hull_desc desc, slc_shape_info *info) {
    slc_shape *shape = NULL;
    assert_ok(slc_shape_create_hull(&desc, &shape));
    assert_ok(slc_shape_get_info(shape, info));
    return shape;
}

static float distance_to(const slc_shape *shape, slc_vec3 point) {
    slc_shape *ball = sphere_of(1);
    slc_shape_test_result found;
    assert_ok(slc_shapes_test(
        &(slc_shape_test){.shape_a = shape, .shape_b = ball, .pose_b = {.position = point}},
        &found));
    slc_shape_release(ball);
    return found.distance + 1;
}

Test(hulls, near_twins_of_a_corner_are_one_corner) {
    slc_vec3 points[48] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0},      {0, -1, 0},
                           {0, 0, 1}, {0, 0, -1}, {1e-7f, 0, -1}, {0, 1e-7f, -1}};
    slc_shape_info info;
    slc_shape_release(hull_of((slc_hull_desc){points, .point_count = 8}, &info));
    cr_assert_eq(info.hull.point_count, 6);
    for (uint32_t round = 0; round < effort(2000); round++) {
        rng random = {round};
        const uint32_t corners = round % 2 ? 8 : 6;
        const slc_quat turn = round % 3 ? rng_rotation(&random) : (slc_quat){0};
        const float jitter = round % 5 ? 1e-6f : 1e-7f;
        for (uint32_t i = 0; i < 48; i++) {
            const slc_vec3 corner = corners == 8 ? box_corner(v3(1, 0.7f, 0.5f), i % 8)
                                                 : along_axis(i % 3, i % 2 ? 1 : -1);
            points[i] = v3_add(rotated(turn, corner), rng_vector(&random, -jitter, jitter));
        }
        slc_shape_release(hull_of((slc_hull_desc){points, .point_count = 48}, &info));
        cr_assert_eq(info.hull.point_count, corners, "round %u: %u", round, info.hull.point_count);
        cr_assert_eq(info.hull_face_count, 14 - corners, "round %u", round);
    }
}

Test(hulls, a_limit_on_corners_reports_the_error_that_it_causes) {
    for (uint32_t round = 0; round < effort(60); round++) {
        rng random = {round};
        slc_vec3 points[300];
        const slc_vec3 stretch = rng_vector(&random, 0.2f, 2);
        for (uint32_t i = 0; i < 300; i++) {
            points[i] = v3_mul(unit(rng_vector(&random, -1, 1)), stretch);
        }
        const uint32_t limit = 4 + round * 6;
        slc_shape_info info;
        slc_shape *hull = hull_of((slc_hull_desc){points, 300, .max_corners = limit}, &info);
        cr_assert_eq(info.hull.point_count, min_u32(limit, 300));
        float farthest = 0;
        for (uint32_t i = 0; i < 300; i++) {
            farthest = max_f(farthest, distance_to(hull, points[i]));
        }
        assert_close(info.hull_error, farthest, 2e-5);
        /* The error of a well-chosen polytope falls as one over its corners. */
        cr_assert_lt(info.hull_error, 9 * v3_largest(stretch) / (float)limit);
        slc_shape_release(hull);
    }
}

Test(hulls, points_in_a_plane_make_a_slab_on_request) {
    for (uint32_t round = 0; round < effort(300); round++) {
        rng random = {round};
        const slc_pose pose = {rng_vector(&random, -3, 3),
                               round % 2 ? rng_rotation(&random) : (slc_quat){0}};
        const uint32_t count = round % 3 ? 5 : 3;
        slc_vec3 points[5] = {{1, 0, 1}, {-1, 0, 1}, {-1, 0, -1}, {1, 0, -1}, {0.2f, 0, 0.1f}};
        for (uint32_t i = 0; i < count; i++) {
            points[i] = pose_within(&pose, points[i], pose.rotation).position;
        }
        slc_shape *slab = NULL;
        assert_code(slc_shape_create_hull(&(slc_hull_desc){points, .point_count = count}, &slab),
                    SLC_ERROR_INVALID_ARGUMENT);
        const float thickness = round % 4 < 2 ? 0.02f : 1e-20f;
        slc_shape_info info;
        slab = hull_of((slc_hull_desc){points, count, .flat_thickness = thickness}, &info);
        cr_assert_eq(info.hull.point_count, count == 3 ? 6 : 8, "round %u", round);
        for (int side = -1; side <= 1; side += 2) {
            const slc_vec3 above =
                pose_within(&pose, v3(-0.5f, (float)side, 0.5f), pose.rotation).position;
            assert_close(distance_to(slab, above), 1 - thickness / 2, 1e-4);
        }
        assert_close(distance_to(slab, pose_within(&pose, v3(0, 0, 3), pose.rotation).position), 2,
                     1e-4);
        slc_shape *again = hull_of(info.hull, &info);
        cr_assert_eq(shape_fingerprint(again), shape_fingerprint(slab));
        slc_shape_release(again);
        slc_shape_release(slab);
    }
}

Test(hulls, faces_close_around_the_corners) {
    slc_shape *hull = zoo_shape(ZOO_ROUNDED_HULL), *ball = sphere_of(1);
    slc_shape_info info;
    assert_ok(slc_shape_get_info(hull, &info));
    const slc_vec3 *points = info.hull.points;
    slc_vec3 area = {0, 0, 0};
    slc_hull_face face;
    for (uint32_t index = 0; index < info.hull_face_count; index++) {
        assert_ok(slc_shape_get_hull_face(hull, index, &face));
        for (uint32_t i = 0; i < face.corner_count; i++) {
            assert_close(v3_dot(face.normal, points[face.corners[i]]), face.offset, 1e-5);
        }
        for (uint32_t i = 2; i < face.corner_count; i++) {
            const slc_vec3 first = points[face.corners[0]];
            const slc_vec3 twice = v3_cross(v3_sub(points[face.corners[i - 1]], first),
                                            v3_sub(points[face.corners[i]], first));
            cr_assert_gt(v3_dot(twice, face.normal), 0);
            area = v3_add(area, twice);
        }
    }
    cr_assert_geq(info.hull_face_count, 4);
    assert_close(v3_length(area), 0, 1e-5);
    assert_refused(slc_shape_get_hull_face(hull, info.hull_face_count, &face),
                   SLC_ERROR_OUT_OF_RANGE, "index");
    assert_refused(slc_shape_get_hull_face(ball, 0, &face), SLC_ERROR_INVALID_ARGUMENT, "shape");
    info.hull.max_corners = 3;
    assert_refused(slc_shape_create_hull(&info.hull, &ball), SLC_ERROR_INVALID_ARGUMENT,
                   "max_corners");
    info.hull.flat_thickness = -1;
    assert_refused(slc_shape_create_hull(&info.hull, &ball), SLC_ERROR_OUT_OF_RANGE,
                   "flat_thickness");
    slc_shape_release(hull);
    slc_shape_release(ball);
}
