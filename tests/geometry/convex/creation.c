/* Convex shapes from bad or awkward data: a clear error, or a usable shape. */
#include "base/maths.h"
#include "base/platform/compiler.h"
#include "tests/support/check.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"

#include <sluice/query.h>

TestSuite(convex_creation, .timeout = 120);

static void assert_refused(slc_result result, slc_code code, const char *argument) {
    char text[256];
    cr_assert(result.code == code, "wanted %s: %s", argument,
              slc_result_format(result, text, sizeof text));
    cr_assert(strstr(result.argument, argument), "wanted %s: %s", argument,
              slc_result_format(result, text, sizeof text));
}

Test(convex_creation, bad_sizes_are_refused_by_name) {
    const struct {
        float value;
        slc_code code;
    } faults[] = {{NAN, SLC_ERROR_NOT_FINITE},
                  {INFINITY, SLC_ERROR_NOT_FINITE},
                  {-1, SLC_ERROR_OUT_OF_RANGE},
                  {0, SLC_ERROR_INVALID_ARGUMENT}};
    slc_shape *shape = NULL;
    for (uint32_t i = 0; i < SLC_COUNT_OF(faults); i++) {
        const float value = faults[i].value;
        assert_refused(slc_shape_create_sphere(&(slc_sphere_desc){.radius = value}, &shape),
                       faults[i].code, "radius");
        assert_refused(
            slc_shape_create_capsule(&(slc_capsule_desc){value, .half_height = 1}, &shape),
            faults[i].code, "radius");
        assert_refused(slc_shape_create_box(&(slc_box_desc){.half_size = {1, value, 1}}, &shape),
                       faults[i].code, "half_size");
    }
    assert_refused(slc_shape_create_capsule(&(slc_capsule_desc){1, .half_height = -1}, &shape),
                   SLC_ERROR_OUT_OF_RANGE, "half_height");
    assert_refused(slc_shape_create_plane(&(slc_plane_desc){.normal.x = NAN}, &shape),
                   SLC_ERROR_NOT_FINITE, "normal");
    assert_refused(slc_shape_create_custom(&(slc_custom_shape_desc){0}, &shape),
                   SLC_ERROR_INVALID_ARGUMENT, "support");
    cr_assert_null(shape);
}

Test(convex_creation, c6_hulls_with_no_volume_are_refused) {
    slc_vec3 points[50] = {{0}};
    slc_shape *shape = NULL;
    rng random = {1};
    const basis tilt = basis_from_quat(rng_rotation(&random));
    assert_refused(slc_shape_create_hull(&(slc_hull_desc){.points = points}, &shape),
                   SLC_ERROR_INVALID_ARGUMENT, "point");
    const slc_hull_desc desc = {points, .point_count = 50};
    for (uint32_t dimensions = 0; dimensions < 3; dimensions++) {
        for (uint32_t i = 0; i < 50; i++) {
            const slc_vec3 flat =
                v3_mul(rng_vector(&random, -1, 1), v3(dimensions > 0, dimensions > 1, 0));
            points[i] = v3_add(v3_splat(3), basis_rotate(&tilt, flat));
        }
        assert_refused(slc_shape_create_hull(&desc, &shape), SLC_ERROR_INVALID_ARGUMENT, "points");
    }
    points[7].y = NAN;
    cr_assert_eq(slc_shape_create_hull(&desc, &shape).index, 7);
    cr_assert_null(shape);
}

Test(convex_creation, c6_a_hull_of_many_points_on_a_sphere_is_that_sphere) {
    static slc_vec3 points[5000];
    rng random = {2};
    for (uint32_t i = 0; i < SLC_COUNT_OF(points); i++) {
        points[i] = basis_from_quat(rng_rotation(&random)).x;
    }
    slc_shape *hull, *ball;
    assert_ok(slc_shape_create_hull(&(slc_hull_desc){points, .point_count = 5000}, &hull));
    assert_ok(slc_shape_create_sphere(&(slc_sphere_desc){.radius = 0.5f}, &ball));
    for (uint32_t round = 0; round < effort(500); round++) {
        const slc_vec3 at = rng_vector(&random, -1.2f, 1.2f);
        slc_shape_test_result found;
        assert_ok(slc_shapes_test(
            &(slc_shape_test){SLC_TEST_DISTANCE, hull, ball, .pose_b.position = at}, &found));
        cr_assert_float_eq(found.distance, v3_length(at) - 1.5f, 0.006f);
        cr_assert_float_eq(v3_length(found.normal), 1, 1e-5f);
    }
    slc_shape_release(hull);
    slc_shape_release(ball);
}

Test(convex_creation, a_hull_survives_each_failing_allocation) {
    slc_vec3 points[300];
    rng random = {3};
    for (uint32_t i = 0; i < SLC_COUNT_OF(points); i++) {
        points[i] = basis_from_quat(rng_rotation(&random)).x;
    }
    slc_shape *hull = NULL;
    for (uint64_t fail_at = 1; !hull; fail_at++) {
        counting_allocator counter;
        const slc_hull_desc desc = {points, 300, .allocator = counting_allocator_init(&counter)};
        counter.fail_at = fail_at;
        const slc_result result = slc_shape_create_hull(&desc, &hull);
        cr_assert_eq(result.code, counter.calls < fail_at ? SLC_OK : SLC_ERROR_OUT_OF_MEMORY);
        slc_shape_release(hull);
        cr_assert_eq(counting_bytes(&counter), 0);
    }
}
