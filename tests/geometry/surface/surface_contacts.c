/* Contacts with meshes and height fields: no ghosts, nothing missed, nothing made up. */
#include "tests/support/composite_fixtures.h"

TestSuite(surface_contacts, .timeout = 120);

static const slc_vec3 up = {0, 1, 0};
static manifold_list found;

static void collide_at(const slc_shape *body, slc_pose pose, const slc_shape *surface,
                       float max_distance) {
    collide(&(slc_shape_pair){body, surface, pose, .max_distance = max_distance}, &found);
}

/* Upright, lying, or at any angle; on the grid's lines, or anywhere. */
static slc_pose pose_on_grid(rng *random, float middle, float spacing) {
    slc_pose pose = {.position = v3_add(v3_splat(middle), rng_vector(random, -0.2f, 0.2f))};
    if (rng_below(random, 2)) {
        pose.position.x = spacing * floorf(pose.position.x / spacing);
        pose.position.z = spacing * floorf(pose.position.z / spacing);
    }
    slc_quat rotations[] = {{0, 0, 0, 1},
                            turn_about(v3(1, 0, 0), 1.5707964f),
                            turn_about(up, rng_float(random, 0, 6)),
                            rng_rotation(random)};
    pose.rotation = rotations[rng_below(random, 4)];
    return pose;
}

static void slide_over(const terrain *ground, float middle, float spacing, float depth) {
    rng random = {1};
    for (uint32_t kind = 0; kind < CONVEX_KINDS; kind++) {
        slc_shape *body = convex_of(kind, 0.5f, &random);
        for (uint32_t round = 0; round < effort(200); round++) {
            slc_pose floor = {0};
            if (round % 3 == 0) {
                floor = (slc_pose){rng_vector(&random, -20, 20), rng_rotation(&random)};
            }
            slc_pose pose = resting_at(body, pose_on_grid(&random, middle, spacing), -depth);
            pose = pose_within(&floor, pose.position, pose.rotation);
            bool swapped = rng_below(&random, 2);
            const slc_shape *surface = ground->forms[round % 2];
            collide(swapped ? &(slc_shape_pair){surface, body, floor, pose, 0, false}
                            : &(slc_shape_pair){body, surface, pose, floor, 0, false},
                    &found);
            cr_assert_eq(found.count, 1, "kind %u, round %u: %u", kind, round, found.count);
            slc_vec3 wanted = rotated(floor.rotation, swapped ? up : v3_negate(up));
            cr_assert_lt(distance_between(found.items[0].normal, wanted), TENTH_DEGREE);
            cr_assert_float_eq(deepest_of(&found), -depth, 3e-4f, "kind %u, round %u: %g", kind,
                               round, (double)deepest_of(&found));
        }
        slc_shape_release(body);
    }
}

Test(surface_contacts, c3_flat_ground_gives_one_manifold_that_points_up) {
    terrain coarse = flat_terrain(7, 1), fine = flat_terrain(61, 0.05f);
    slide_over(&coarse, 3, 1, 0.01f);
    slide_over(&fine, 1.5f, 0.05f, 0.01f);
    slide_over(&coarse, 3, 1, 0.2f);
    slide_over(&fine, 1.5f, 0.05f, 0.2f);
    terrain_free(&coarse);
    terrain_free(&fine);
}

Test(surface_contacts, a_sliding_box_keeps_its_four_corners_and_their_features) {
    terrain ground = flat_terrain(41, 0.1f);
    slc_shape *box = box_of(0.5f, 0.5f, 0.5f);
    for (uint32_t form = 0; form < 2; form++) {
        uint32_t features[4] = {0};
        for (uint32_t step = 0; step < 100; step++) {
            slc_vec3 centre = {1 + 0.02f * (float)step, 0.49f, 1 + 0.01f * (float)step};
            collide_at(box, (slc_pose){.position = centre}, ground.forms[form], 0);
            cr_assert(found.count == 1);
            cr_assert(found.items[0].point_count == 4);
            for (uint32_t i = 0; i < 4; i++) {
                const slc_raw_point *point = &found.items[0].points[i];
                slc_vec3 offset = v3_sub(point->on_a, centre);
                cr_assert_lt(distance_between(v3_abs(offset), v3_splat(0.5f)), 1e-4f);
                uint32_t *feature = &features[(offset.x > 0) + 2 * (offset.z > 0)];
                cr_assert(step == 0 || *feature == point->feature, "step %u", step);
                *feature = point->feature;
            }
        }
    }
    slc_shape_release(box);
    terrain_free(&ground);
}

Test(surface_contacts, c3_a_true_ledge_gives_edge_normals) {
    terrain ground = flat_terrain(5, 1);
    slc_shape *bodies[] = {sphere_of(0.5f), capsule_of(0.5f, 1), box_of(0.5f, 0.5f, 0.5f)};
    slc_vec3 slant = unit(v3(1, 1, 0));
    slc_quat rotations[] = {
        {0, 0, 0, 1}, turn_about(v3(0, 0, 1), 0.78539816f), turn_about(v3(0, 0, 1), 0.78539816f)};
    for (uint32_t i = 0; i < 6 * 9; i++) {
        slc_vec3 edge = {4, 0, 1 + 0.25f * (float)(i % 9)};
        uint32_t kind = i / 9 % 3;
        slc_pose pose = {v3_add_scaled(edge, slant, 0.49f), rotations[kind]};
        collide_at(bodies[kind], pose, ground.forms[i / 27], 0);
        cr_assert_eq(found.count, 1, "case %u: %u", i, found.count);
        cr_assert_lt(distance_between(found.items[0].normal, v3_negate(slant)), TENTH_DEGREE);
        cr_assert_float_eq(deepest_of(&found), -0.01f, 1e-4f);
    }
    for (uint32_t kind = 0; kind < 3; kind++) {
        slc_shape_release(bodies[kind]);
    }
    terrain_free(&ground);
}

Test(surface_contacts, a_fine_floor_does_not_lift_a_box_that_leans_on_its_rim) {
    terrain ground = flat_terrain(41, 0.05f);
    slc_shape *box = box_of(0.5f, 0.5f, 0.5f);
    for (uint32_t i = 0; i < 8; i++) {
        float depth = (float[]){0.001f, 0.01f, 0.06f, 0.12f}[i / 2];
        collide_at(box, (slc_pose){.position = {depth - 0.5f, 0.2f, 1.013f}}, ground.forms[i % 2],
                   0);
        cr_assert_eq(found.count, 1, "case %u: %u", i, found.count);
        cr_assert_lt(distance_between(found.items[0].normal, v3(1, 0, 0)), TENTH_DEGREE);
        cr_assert_float_eq(deepest_of(&found), -depth, 1e-4f);
    }
    slc_shape_release(box);
    terrain_free(&ground);
}

Test(surface_contacts, each_material_and_each_side_of_a_valley_has_a_manifold) {
    slc_height_field_desc desc = {.heights = (float[6]){0},
                                  .count_x = 3,
                                  .count_z = 2,
                                  .spacing_x = 2,
                                  .spacing_z = 2,
                                  .materials = (uint32_t[]){7, 9}};
    terrain flat = terrain_of(&desc);
    desc.heights = (float[]){2, 0, 2, 2, 0, 2};
    desc.materials = NULL;
    terrain valley = terrain_of(&desc);
    slc_shape *box = box_of(0.5f, 0.5f, 0.5f), *sphere = sphere_of(0.5f);
    for (uint32_t form = 0; form < 2; form++) {
        collide_at(box, (slc_pose){.position = {2.1f, 0.49f, 1}}, flat.forms[form], 0);
        cr_assert_eq(found.count, 2);
        cr_assert_eq(found.items[0].material_b * found.items[1].material_b, 7 * 9);
        for (uint32_t i = 0; i < 8; i++) {
            const slc_raw_manifold *manifold = &found.items[i / 4];
            cr_assert_eq(manifold->point_count, 4);
            cr_assert_eq(manifold->points[i % 4].triangle / 2, manifold->material_b == 9 ? 1u : 0u);
        }
        collide_at(sphere, (slc_pose){.position = {2, 0.49f * sqrtf(2), 1}}, valley.forms[form], 0);
        cr_assert_eq(found.count, 2);
        cr_assert_float_eq(found.items[0].normal.x * found.items[1].normal.x, -0.5f, 1e-5f);
        cr_assert_float_eq(deepest_of(&found), -0.01f, 1e-5f);
    }
    slc_shape_release(box);
    slc_shape_release(sphere);
    terrain_free(&flat);
    terrain_free(&valley);
}

Test(surface_contacts, only_a_two_sided_mesh_is_solid_from_behind) {
    terrain ground = flat_terrain(5, 1);
    /* Its windings need not agree. */
    for (uint32_t i = 0; i < ground.list.count; i += 3) {
        slc_vec3 *corners = &ground.list.corners[3 * i], first = corners[0];
        corners[0] = corners[1];
        corners[1] = first;
    }
    slc_shape *two_sided = mesh_of(ground.list, NULL, true), *box = box_of(0.5f, 0.5f, 0.5f);
    slc_pose below = {.position = {1.503f, -0.49f, 2.2f}};
    for (uint32_t form = 0; form < 2; form++) {
        collide_at(box, below, ground.forms[form], 0);
        cr_assert_eq(found.count, 0);
    }
    collide_at(box, below, two_sided, 0);
    cr_assert(found.count == 1);
    cr_assert(found.items[0].point_count == 4);
    cr_assert_lt(distance_between(found.items[0].normal, up), TENTH_DEGREE);
    slc_shape_release(two_sided);
    slc_shape_release(box);
    terrain_free(&ground);
}

Test(surface_contacts, a_rod_that_reaches_under_a_table_does_not_touch_it) {
    terrain table = flat_terrain(21, 0.1f);
    slc_shape *rod = box_of(2, 0.02f, 0.02f);
    slc_pose pose = {{-0.6f, 0.1f, 1}, turn_about(v3(0, 0, 1), -0.6f)};
    for (uint32_t form = 0; form < 2; form++) {
        collide_at(rod, pose, table.forms[form], 0);
        cr_assert_eq(found.count, 0);
    }
    slc_shape_release(rod);
    terrain_free(&table);
}

static float brute_distance(triangle_list list, const slc_shape *body, const slc_pose *pose) {
    transform frame = transform_from_pose(pose);
    convex placed = convex_from_shape(body, &frame);
    float least = INFINITY;
    for (const slc_vec3 *at = list.corners; at < list.corners + 3 * list.count; at += 3) {
        convex triangle = convex_from_triangle(at[0], at[1], at[2]);
        convex_separation separation;
        if (!v3_is_zero(at[1]) && slc_convex_separation(&placed, &triangle, least, &separation)) {
            least = separation.distance;
        }
    }
    return least;
}

Test(surface_contacts, distance_overlap_and_touching_are_as_brute_force) {
    rng random = {2};
    terrain ground = rough_terrain(&random);
    slc_shape *two_sided = mesh_of(ground.list, NULL, true);
    uint32_t touching = 0, rounds = effort(1200);
    for (uint32_t round = 0; round < rounds; round++) {
        slc_shape *body = convex_of(round % 4, round % 7 ? 0.4f : 3, &random);
        slc_vec3 position = v3_mul(rng_vector(&random, -0.1f, 1.1f), v3(12, 1, 9));
        slc_posed_shape a = {body, {position, rng_rotation(&random)}};
        float wanted = brute_distance(ground.list, body, &a.pose);
        for (uint32_t form = 0; form < 2; form++) {
            slc_posed_shape b = {.shape = ground.forms[form]};
            slc_closest_points closest;
            cr_assert(slc_geometry_closest(&a, &b, INFINITY, &closest));
            /* The way out of a surface may be longer than that out of any one triangle. */
            cr_assert_lt(closest.distance, wanted + 5e-4f, "round %u", round);
            cr_assert(wanted < 0 || closest.distance > wanted - 5e-4f, "round %u", round);
            cr_assert_eq(closest.material_b, closest.triangle / 4 % 3);
            cr_assert_not(slc_geometry_closest(&a, &b, closest.distance - 1e-3f, &closest));
            cr_assert(fabsf(wanted) < 1e-4f ||
                      slc_geometry_overlap(&a, &b, &closest) == (wanted < 0));
        }
        float margin = round % 3 ? 0 : 0.1f;
        bool sensor = round % 5 == 0;
        collide(&(slc_shape_pair){body, two_sided, a.pose, .max_distance = margin,
                                  .first_only = sensor},
                &found);
        cr_assert(fabsf(wanted - margin) < 1e-4f || (found.count > 0) == (wanted < margin),
                  "round %u", round);
        cr_assert(!sensor || found.count == 0 || found.count * found.items[0].point_count == 1);
        touching += found.count > 0;
        slc_shape_release(body);
    }
    cr_assert(touching > rounds / 5);
    cr_assert(touching < rounds * 4 / 5);
    slc_shape_release(two_sided);
    terrain_free(&ground);
}

Test(surface_contacts, gentle_ground_is_touched_as_by_brute_force) {
    rng random = {4};
    float heights[7 * 7];
    for (uint32_t i = 0; i < SLC_COUNT_OF(heights); i++) {
        heights[i] = rng_float(&random, -0.1f, 0.1f);
    }
    terrain ground = terrain_of(&(slc_height_field_desc){heights, 7, 7, 1, .spacing_z = 1});
    uint32_t touching = 0, rounds = effort(8000);
    for (uint32_t round = 0; round < rounds; round++) {
        slc_shape *body = convex_of(round % 4, 0.6f, &random);
        const slc_pose pose = {
            {rng_float(&random, 0, 6), rng_float(&random, 0.3f, 0.8f), rng_float(&random, 0, 6)},
            round % 5 ? rng_rotation(&random) : (slc_quat){0}};
        const float wanted = brute_distance(ground.list, body, &pose),
                    margin = round % 3 ? 0 : 0.05f;
        collide_at(body, pose, ground.forms[round / 4 % 2], margin);
        cr_assert(fabsf(wanted - margin) < 1e-4f || (found.count > 0) == (wanted < margin),
                  "round %u", round);
        if (found.count > 0) {
            cr_assert_lt(deepest_of(&found), wanted + 5e-4f, "round %u: %g, not %g", round,
                         (double)deepest_of(&found), (double)wanted);
            cr_assert(wanted < 0 || deepest_of(&found) > wanted - 5e-4f, "round %u", round);
            touching++;
        }
        slc_shape_release(body);
    }
    cr_assert_gt(touching, rounds / 4);
    terrain_free(&ground);
}

Test(surface_contacts, c6_a_sliver_gives_finite_unit_normals) {
    slc_vec3 corners[] = {{0, 0, 0}, {0.5f, 0, 1e-7f}, {1, 0, 0}};
    slc_shape *sliver = mesh_of((triangle_list){corners, 1}, NULL, true);
    rng random = {3};
    for (uint32_t round = 0; round < effort(400); round++) {
        slc_shape *body = convex_of(round % 4, 0.5f, &random);
        slc_pose pose = {rng_vector(&random, -0.1f, 0.1f), rng_rotation(&random)};
        pose.position.x += 0.5f;
        collide_at(body, pose, sliver, 0);
        cr_assert(found.count > 0);
        cr_assert(deepest_of(&found) < 0);
        cr_assert(deepest_of(&found) > -1);
        slc_shape_release(body);
    }
    slc_shape_release(sliver);
}

/* Its extremes on the diagonals all lie on its base, which is under the ground. */
Test(surface_contacts, a_flat_cone_that_has_sunk_a_little_is_still_in_front) {
    terrain ground = flat_terrain(7, 1);
    slc_shape *shapes[2];
    assert_ok(slc_shape_create_cone(&(slc_cone_desc){1, .half_height = 0.2f}, &shapes[0]));
    assert_ok(
        slc_shape_create_scaled(&(slc_scaled_desc){shapes[0], .scale = {2, 1, 1}}, &shapes[1]));
    for (uint32_t i = 0; i < 4; i++) {
        collide_at(shapes[i / 2], (slc_pose){.position = {3, 0.19f, 3}}, ground.forms[i % 2], 0);
        cr_assert_eq(found.count, 1, "case %u", i);
        cr_assert_float_eq(deepest_of(&found), -0.01f, 1e-4f, "case %u", i);
    }
    slc_shape_release(shapes[1]);
    slc_shape_release(shapes[0]);
    terrain_free(&ground);
}
