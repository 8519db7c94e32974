/* Every pair of convex kinds, in both orders, against brute force. */
#include "tests/geometry/convex/fixtures.h"

#define EXACT 2e-5
/* A manifold may prefer a face to an edge that is this much better. */
#define PREFERENCE 1e-3

TestSuite(pairs, .timeout = 120);

static void check_closest(const solid *a, const solid *b, double distance) {
    slc_posed_shape first = posed(a), second = posed(b);
    slc_closest_points found;
    cr_assert(slc_geometry_closest(&first, &second, INFINITY, &found));
    assert_near(found.distance, distance, EXACT);
    assert_near(v3_length(found.normal), 1, 1e-5);
    assert_near(gap_along_normal(a, b, found.normal), distance, EXACT);
    assert_near(true_distance_to_point(a, found.on_a), 0, EXACT);
    assert_near(true_distance_to_point(b, found.on_b), 0, EXACT);
    assert_same_place(v3_add_scaled(found.on_a, found.normal, found.distance), found.on_b, EXACT);
    if (slc_geometry_closest(&first, &second, (float)distance - 1e-4f, &found) ||
        !slc_geometry_closest(&first, &second, (float)distance + 1e-4f, &found) ||
        (fabs(distance) > EXACT &&
         slc_geometry_overlap(&first, &second, &found) != (distance < 0))) {
        cr_assert(false, "a limit misjudges the distance %g", distance);
    }
}

static void check_manifold(const solid *a, const solid *b, double distance, float margin) {
    outcome found = collide(a, b, margin);
    if (fabs(distance - margin) > EXACT) {
        assert_near(found.manifold_count, distance < margin, 0);
    }
    if (!found.manifold_count) {
        return;
    }
    const slc_raw_manifold *manifold = &found.manifold;
    assert_near(manifold->material_a, a->shape->material, 0);
    assert_near(manifold->material_b, b->shape->material, 0);
    assert_near(v3_length(manifold->normal), 1, 1e-5);
    assert_near(gap_along_normal(a, b, manifold->normal), distance, PREFERENCE);
    double deepest = INFINITY;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        const slc_raw_point *point = &manifold->points[i];
        deepest = min_d(deepest, point->distance);
        assert_near(max_f(point->distance, margin), margin, 0);
        assert_same_place(v3_add_scaled(point->on_a, manifold->normal, point->distance),
                          point->on_b, EXACT);
        /* The far end of a tilted capsule is measured along the normal, a little inside it. */
        double allowed_a = a->radius > 0 ? a->radius : 0, allowed_b = b->radius > 0 ? b->radius : 0;
        assert_near(true_distance_to_point(a, point->on_a), -allowed_a / 2, allowed_a / 2 + 2e-3);
        assert_near(true_distance_to_point(b, point->on_b), -allowed_b / 2, allowed_b / 2 + 2e-3);
        for (uint32_t j = 0; j < i; j++) {
            assert_near(manifold->points[j].feature == point->feature, 0, 0);
        }
    }
    assert_near(deepest, distance, PREFERENCE);
}

static void check_and_release(const solid *a, const solid *b) {
    double distance = true_distance(a, b);
    for (uint32_t order = 0; order < 2; order++) {
        check_closest(order ? b : a, order ? a : b, distance);
        check_manifold(order ? b : a, order ? a : b, distance, 0);
        check_manifold(order ? b : a, order ? a : b, distance, 0.25f);
    }
    slc_shape_release(a->shape);
    slc_shape_release(b->shape);
}

static solid_kind first_kind(uint32_t round) {
    return (solid_kind)(round % SOLID_KINDS);
}

static solid_kind second_kind(uint32_t round) {
    return (solid_kind)(round / SOLID_KINDS % SOLID_KINDS);
}

Test(pairs, random_poses) {
    rng random = {1};
    for (uint32_t round = 0; round < effort(2500); round++) {
        solid a = random_solid(&random, first_kind(round), 0.7f);
        solid b = random_solid(&random, second_kind(round), 0.7f);
        check_and_release(&a, &b);
    }
}

Test(pairs, coincident_parallel_and_exactly_touching) {
    rng random = {2};
    for (uint32_t round = 0; round < effort(2500); round++) {
        solid a = gridded_solid(&random, first_kind(round));
        solid b = gridded_solid(&random, second_kind(round));
        check_and_release(&a, &b);
    }
}

Test(pairs, a_hair_from_parallel) {
    rng random = {3};
    for (uint32_t round = 0; round < effort(2500); round++) {
        solid a = gridded_solid(&random, first_kind(round));
        solid b = gridded_solid(&random, second_kind(round));
        float hair = powf(10, rng_float(&random, -8, -1));
        b.pose.rotation =
            quat_multiply(turn_about(random_direction(&random), hair), b.pose.rotation);
        b.pose.position = v3_add_scaled(b.pose.position, random_direction(&random), hair);
        check_and_release(&a, &b);
    }
}

Test(pairs, barely_touching_at_any_angle) {
    rng random = {4};
    for (uint32_t round = 0; round < effort(1500); round++) {
        solid a = random_solid(&random, first_kind(round), 1);
        solid b = random_solid(&random, second_kind(round), 1);
        slc_posed_shape first = posed(&a), second = posed(&b);
        slc_closest_points found;
        cr_assert(slc_geometry_closest(&first, &second, INFINITY, &found));
        b.pose.position = v3_add_scaled(b.pose.position, found.normal, -found.distance);
        check_and_release(&a, &b);
    }
}

Test(pairs, planes_in_both_orders) {
    rng random = {5};
    for (uint32_t round = 0; round < effort(1000); round++) {
        solid body = random_solid(&random, first_kind(round), 1);
        solid plane = {.pose.rotation = rng_rotation(&random)};
        plane.pose.position = rng_vector(&random, -1, 1);
        slc_plane_desc desc = {.normal = {0, 0, 2}, .offset = 0.5f, .material = 9};
        assert_ok(slc_shape_create_plane(&desc, &plane.shape));
        slc_vec3 up = basis_from_quat(plane.pose.rotation).z;
        double level = v3_dot(up, plane.pose.position) + 0.25;
        double distance = -solid_reach(&body, d3_from(v3_negate(up))) - level;

        slc_posed_shape first = posed(&plane), second = posed(&body);
        slc_closest_points closest;
        cr_assert(slc_geometry_closest(&first, &second, INFINITY, &closest));
        assert_near(closest.distance, distance, EXACT);
        assert_same_place(closest.normal, up, 1e-6);
        assert_near(slc_geometry_overlap(&second, &first, &closest), distance < 0, 0);

        outcome below = collide(&plane, &body, 0.1f), above = collide(&body, &plane, 0.1f);
        assert_near(below.manifold_count + above.manifold_count, distance < 0.1 ? 2 : 0, 0);
        double deepest = INFINITY;
        for (uint32_t i = 0; i < below.manifold.point_count; i++) {
            const slc_raw_point *point = &below.manifold.points[i];
            deepest = min_d(deepest, point->distance);
            assert_near(v3_dot(point->on_a, up), level, EXACT);
            assert_near(v3_dot(point->on_b, up), level + point->distance, EXACT);
            assert_same_place(point->on_a, above.manifold.points[i].on_b, 0);
        }
        if (below.manifold_count) {
            assert_near(deepest, distance, PREFERENCE);
            assert_same_place(below.manifold.normal, up, 1e-6);
            assert_same_place(above.manifold.normal, v3_negate(up), 1e-6);
            cr_assert(below.manifold.material_a == 9);
            cr_assert(above.manifold.material_b == 9);
        }
        cr_assert(collide(&plane, &plane, 0).refusals == 1);
        slc_shape_release(body.shape);
        slc_shape_release(plane.shape);
    }
}

Test(pairs, a_small_shape_on_a_vast_floor_far_from_the_origin) {
    rng random = {6};
    solid floors[2] = {make_box(v3(5000, 1, 5000)), make_hull_box(v3(5000, 1, 5000))};
    for (uint32_t round = 0; round < effort(1000); round++) {
        solid *floor = &floors[round / SOLID_KINDS % 2];
        floor->pose.position = v3(1000, -1, 0);
        solid body = random_solid(&random, first_kind(round), 3000);
        body.pose.position.y = 0;
        body.pose.position.y = (float)solid_reach(&body, (d3){0, -1, 0}) - 0.01f;
        for (uint32_t order = 0; order < 2; order++) {
            outcome found = order ? collide(&body, floor, 0) : collide(floor, &body, 0);
            cr_assert(found.manifold_count == 1);
            assert_same_place(found.manifold.normal, v3(0, order ? -1 : 1, 0), 1e-3);
            float deepest = 0;
            for (uint32_t i = 0; i < found.manifold.point_count; i++) {
                deepest = min_f(deepest, found.manifold.points[i].distance);
            }
            /* Floats step by a millimetre out here. */
            assert_near(deepest, -0.01, 2.5e-3);
        }
        slc_shape_release(body.shape);
    }
    slc_shape_release(floors[0].shape);
    slc_shape_release(floors[1].shape);
}
