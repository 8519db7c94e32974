/* Round, rounded and scaled convex shapes give the answers of their true surfaces. */
#include "tests/geometry/solids/forms.h"

TestSuite(exactness, .timeout = 120);

static slc_posed_shape posed(const form *body) {
    return (slc_posed_shape){body->shape, body->pose};
}

static double height_above(const form *body, slc_vec3 point, slc_vec3 hint, rng *random) {
    const form probe = point_form(point);
    return widest_gap(body, &probe, d3_from(hint), random);
}

Test(exactness, bounds_touch_the_shape) {
    for (uint32_t round = 0; round < effort(2000); round++) {
        rng random = {round};
        const form body = random_form(&random, round % FORM_KINDS, round % 3 == 0);
        slc_bounds bounds;
        assert_ok(slc_shape_get_bounds(body.shape, &body.pose, &bounds));
        for (uint32_t axis = 0; axis < 3; axis++) {
            assert_close(v3_axis(bounds.max, axis), form_reach(&body, d3_from(along_axis(axis, 1))),
                         2e-6);
            assert_close(-v3_axis(bounds.min, axis),
                         form_reach(&body, d3_from(along_axis(axis, -1))), 2e-6);
        }
        slc_shape_release(body.shape);
    }
}

/* The gap between a ray's line and the shape, seen along the ray. */
static double line_gap(const form *body, slc_vec3 origin, slc_vec3 direction) {
    const d3 u = d3_perpendicular(d3_from(direction)), v = d3_cross(d3_from(direction), u);
    double widest = -INFINITY, best = 0, step = 0.1;
    for (uint32_t level = 0; level < 4; level++) {
        const double middle = best;
        for (int i = -32; i <= 32; i++) {
            const double angle = middle + step * i;
            const d3 side = d3_add_scaled(d3_scale(u, cos(angle)), v, sin(angle));
            const double gap = d3_dot(d3_from(origin), side) - form_reach(body, side);
            best = gap > widest ? angle : best;
            widest = max_d(gap, widest);
        }
        step /= 32;
    }
    return widest;
}

Test(exactness, rays_enter_where_the_surface_is) {
    uint32_t hits = 0;
    for (uint32_t round = 0; round < effort(6000); round++) {
        rng random = {round};
        const bool aligned = round % 3 == 0;
        const form body = random_form(&random, round % FORM_KINDS, aligned);
        slc_vec3 direction = unit(rng_vector(&random, -1, 1)),
                 aim = rng_vector(&random, -0.6f, 0.6f);
        if (aligned) {
            direction = along_axis(rng_below(&random, 3), rng_below(&random, 2) ? 1 : -1);
            aim = v3_scale(v3(roundf(2 * aim.x), roundf(2 * aim.y), roundf(2 * aim.z)), 0.25f);
        }
        const slc_vec3 origin = v3_add_scaled(v3_add(body.pose.position, aim), direction, -5);
        const slc_posed_shape target = posed(&body);
        slc_cast_hit hit;
        if (slc_geometry_cast_ray(&target, origin, &(slc_cast_path){direction, .length = INFINITY},
                                  &hit)) {
            hits++;
            assert_close(
                distance_between(hit.position, v3_add_scaled(origin, direction, hit.distance)), 0,
                2e-5);
            assert_close(height_above(&body, hit.position, hit.normal, &random), 0, 2e-5);
            assert_close(form_reach(&body, d3_from(hit.normal)), v3_dot(hit.position, hit.normal),
                         2e-5);
            cr_assert_leq(v3_dot(hit.normal, direction), 1e-3f, "round %u", round);
        } else {
            cr_assert_gt(line_gap(&body, origin, direction), -2e-5, "round %u", round);
        }
        slc_shape_release(body.shape);
    }
    cr_assert_gt(hits, effort(6000) / 3);
}

Test(exactness, points_are_inside_exactly_when_no_plane_parts_them) {
    slc_shape *ball = sphere_of(1);
    for (uint32_t round = 0; round < effort(4000); round++) {
        rng random = {round};
        const form body = random_form(&random, round % FORM_KINDS, round % 3 == 0);
        const slc_vec3 point = v3_add(body.pose.position, rng_vector(&random, -0.6f, 0.6f));
        const slc_posed_shape target = posed(&body);
        slc_closest_points nearest;
        (void)slc_geometry_closest(&target, &(slc_posed_shape){ball, {.position = point}}, INFINITY,
                                   &nearest);
        const double height = height_above(&body, point, nearest.normal, &random);
        if (fabs(height) > 1e-5) {
            cr_assert_eq(slc_geometry_contains(&target, point), height < 0, "round %u", round);
        }
        slc_shape_release(body.shape);
    }
    slc_shape_release(ball);
}

Test(exactness, distances_depths_and_manifolds_of_every_pair) {
    for (uint32_t round = 0; round < effort(3000); round++) {
        rng random = {round};
        const bool aligned = round % 3 == 0;
        const form a = random_form(&random, round % FORM_KINDS, aligned);
        const form b = random_form(&random, round / FORM_KINDS % FORM_KINDS, aligned);
        slc_shape_test_result found;
        assert_ok(slc_shapes_test(
            &(slc_shape_test){
                .shape_a = a.shape, .shape_b = b.shape, .pose_a = a.pose, .pose_b = b.pose},
            &found));
        /* Where many directions are about as deep, the search ends short of a curved surface. */
        const double tolerance = 1e-4 + 2e-2 * max_f(-found.distance, 0);
        const d3 normal = d3_from(found.normal);
        assert_close(-form_reach(&a, normal) - form_reach(&b, d3_scale(normal, -1)), found.distance,
                     tolerance);
        assert_close(widest_gap(&a, &b, normal, &random), found.distance, tolerance);
        static manifold_list list;
        collide(&(slc_shape_pair){a.shape, b.shape, a.pose, b.pose, .max_distance = 0.1f}, &list);
        if (fabsf(found.distance - 0.1f) > 1e-4f) {
            cr_assert_eq(list.count, found.distance < 0.1f, "round %u", round);
        }
        for (uint32_t i = 0; list.count > 0 && i < list.items[0].point_count; i++) {
            const slc_raw_point *point = &list.items[0].points[i];
            assert_close(deepest_of(&list), found.distance, 1e-3 + tolerance);
            cr_assert_lt(height_above(&a, point->on_a, found.normal, &random), 2e-3 + tolerance,
                         "round %u", round);
            cr_assert_lt(height_above(&b, point->on_b, v3_negate(found.normal), &random),
                         2e-3 + tolerance, "round %u", round);
        }
        slc_shape_release(a.shape);
        slc_shape_release(b.shape);
    }
}

Test(exactness, sweeps_stop_where_the_shapes_touch) {
    for (uint32_t round = 0; round < effort(2000); round++) {
        rng random = {round};
        const form a = random_form(&random, round % FORM_KINDS, round % 3 == 0);
        form b = random_form(&random, round / FORM_KINDS % FORM_KINDS, round % 3 == 0);
        const slc_vec3 way = round % 3 ? unit(rng_vector(&random, -1, 1)) : v3(0, -1, 0);
        b.pose.position = v3_add_scaled(a.pose.position, way, -6);
        slc_shape_test_result found;
        assert_ok(
            slc_shapes_test(&(slc_shape_test){SLC_TEST_TIME_OF_IMPACT, a.shape, b.shape, a.pose,
                                              b.pose, .displacement_b = v3_scale(way, 6)},
                            &found));
        cr_assert(found.found, "round %u", round);
        b.pose.position = v3_add_scaled(b.pose.position, way, 6 * found.time);
        assert_close(widest_gap(&a, &b, d3_from(found.normal), &random), 0, 5e-4);
        slc_shape_release(a.shape);
        slc_shape_release(b.shape);
    }
}

static void check_line(slc_position from, slc_position to, void *context) {
    const form *body = context;
    rng random = {5};
    cr_assert_gt(distance_between(from, to), 0);
    cr_assert_lt(height_above(body, from, v3(0, 1, 0), &random), 1e-5);
    cr_assert_gt(height_above(body, from, v3_sub(from, body->pose.position), &random), -0.02);
}

Test(exactness, outlines_lie_on_the_surface) {
    for (uint32_t round = 0; round < effort(100); round++) {
        form body = random_form(&(rng){round}, round % FORM_KINDS, false);
        const slc_posed_shape drawn = posed(&body);
        slc_shape_outline(&drawn, check_line, &body);
        slc_shape_release(body.shape);
    }
}

Test(exactness, bad_numbers_are_named) {
    slc_shape *shape = NULL;
    assert_refused(slc_shape_create_cylinder(&(slc_cylinder_desc){.half_height = 1}, &shape),
                   SLC_ERROR_INVALID_ARGUMENT, "radius");
    assert_refused(slc_shape_create_cylinder(&(slc_cylinder_desc){.radius = 1}, &shape),
                   SLC_ERROR_INVALID_ARGUMENT, "half_height");
    assert_refused(slc_shape_create_cone(&(slc_cone_desc){NAN, .half_height = 1}, &shape),
                   SLC_ERROR_NOT_FINITE, "radius");
    assert_refused(slc_shape_create_cone(&(slc_cone_desc){1, 1, .rounding = -1}, &shape),
                   SLC_ERROR_OUT_OF_RANGE, "rounding");
    assert_refused(slc_shape_create_box(&(slc_box_desc){{1, 1, 1}, .rounding = NAN}, &shape),
                   SLC_ERROR_NOT_FINITE, "rounding");
    assert_refused(slc_shape_create_tapered_cylinder(
                       &(slc_tapered_cylinder_desc){1, -1, .half_height = 1}, &shape),
                   SLC_ERROR_OUT_OF_RANGE, "top_radius");
    assert_refused(
        slc_shape_create_tapered_capsule(&(slc_tapered_capsule_desc){.half_height = 1}, &shape),
        SLC_ERROR_INVALID_ARGUMENT, "bottom_radius");
    cr_assert_null(shape);
}
