/* Inputs that once gave a normal which the surface does not have, and their kinds. */
#include "tests/support/composite_fixtures.h"

#include <sluice/query.h>
#include <stdlib.h>

TestSuite(ghosts, .timeout = 120);

static const slc_vec3 up = {0, 1, 0};
static manifold_list found;

static void assert_only_up(const slc_shape *surface, const slc_shape *body, slc_pose pose,
                           float margin, float depth) {
    collide(&(slc_shape_pair){surface, body, .pose_b = pose, .max_distance = margin}, &found);
    cr_assert_eq(found.count, 1, "%u at x = %g", found.count, (double)pose.position.x);
    cr_assert_lt(distance_between(found.items[0].normal, up), TENTH_DEGREE);
    cr_assert_float_eq(deepest_of(&found), -depth, 3e-4f);
}

static slc_shape *log_hull(void) {
    slc_vec3 points[32];
    for (uint32_t i = 0; i < 32; i++) {
        const float angle = 0.39269908f * (float)(i % 16);
        points[i] = v3(0.15f * cosf(angle), 0.15f * sinf(angle), i < 16 ? -1 : 1);
    }
    slc_shape *hull;
    assert_ok(slc_shape_create_hull(&(slc_hull_desc){points, .point_count = 32}, &hull));
    return hull;
}

Test(ghosts, a_box_on_the_end_of_a_log_is_as_deep_as_on_its_hull) {
    slc_shape *hull = log_hull(), *mesh = mesh_of_hull(hull), *box = box_of(0.3f, 0.8f, 0.3f);
    const slc_pose pose = {.position = {-0.352345f, 0.929935f, 1.023717f}};
    collide(&(slc_shape_pair){mesh, box, .pose_b = pose}, &found);
    cr_assert_float_eq(deepest_of(&found), -0.009f, 1e-3f, "%g", (double)deepest_of(&found));
    slc_shape_release(box);
    slc_shape_release(mesh);
    slc_shape_release(hull);
}

/* The body is moved along the normal between the two until it is `depth` deep. */
static slc_pose sunk_into(const slc_shape *hull, const slc_shape *body, slc_pose pose,
                          float depth) {
    slc_closest_points closest;
    cr_assert(slc_geometry_closest(&(slc_posed_shape){.shape = hull},
                                   &(slc_posed_shape){body, pose}, INFINITY, &closest));
    pose.position = position_along(pose.position, closest.normal, -closest.distance - depth);
    return pose;
}

Test(ghosts, closed_convex_meshes_are_as_deep_as_their_hulls) {
    rng random = {7};
    for (uint32_t form = 0; form < effort(60); form++) {
        slc_shape *hull = form % 3 == 0   ? log_hull()
                          : form % 3 == 1 ? convex_of(SLC_SHAPE_HULL, 0.8f, &random)
                                          : hull_of_box(rng_vector(&random, 0.1f, 1));
        slc_shape *mesh = mesh_of_hull(hull);
        for (uint32_t round = 0; round < 200; round++) {
            slc_shape *body = convex_of(round % 4, rng_float(&random, 0.3f, 1), &random);
            slc_pose pose = {.rotation = round % 3 ? rng_rotation(&random) : (slc_quat){0}};
            pose.position = position_add(pose.position, rng_vector(&random, -1.5f, 1.5f));
            pose = sunk_into(hull, body, pose, rng_float(&random, -0.02f, 0.03f));
            slc_closest_points wanted;
            cr_assert(slc_geometry_closest(&(slc_posed_shape){.shape = hull},
                                           &(slc_posed_shape){body, pose}, INFINITY, &wanted));
            collide(&(slc_shape_pair){mesh, body, .pose_b = pose, .max_distance = 0.04f}, &found);
            cr_assert_float_eq(deepest_of(&found), wanted.distance, 1e-3f, "form %u, round %u",
                               form, round);
            slc_shape_release(body);
        }
        slc_shape_release(mesh);
        slc_shape_release(hull);
    }
}

/* A dome is convex too, and so fine that the ground under a body is gentle. */
Test(ghosts, a_dome_is_as_deep_as_its_hull) {
    enum {
        SIDE = 15
    };
    float heights[SIDE * SIDE];
    slc_vec3 points[SIDE * SIDE];
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        const uint32_t row = i / SIDE;
        const float x = 0.5f * (float)(i % SIDE), z = 0.5f * (float)row;
        heights[i] = -0.08f * ((x - 3.5f) * (x - 3.5f) + (z - 3.5f) * (z - 3.5f));
        points[i] = v3(x, heights[i], z);
    }
    slc_shape *hull;
    assert_ok(slc_shape_create_hull(&(slc_hull_desc){points, .point_count = SIDE * SIDE}, &hull));
    terrain dome =
        terrain_of(&(slc_height_field_desc){heights, SIDE, SIDE, 0.5f, .spacing_z = 0.5f});
    rng random = {14};
    for (uint32_t round = 0; round < effort(6000); round++) {
        slc_shape *body = convex_of(round % 4, rng_float(&random, 0.2f, 0.7f), &random);
        slc_pose pose = {{rng_float(&random, 2, 5), 1, rng_float(&random, 2, 5)},
                         round % 3 ? rng_rotation(&random) : (slc_quat){0}};
        const float depth = rng_float(&random, -0.02f, 0.04f);
        pose = sunk_into(hull, body, pose, depth);
        collide(&(slc_shape_pair){dome.forms[round / 4 % 2], body, .pose_b = pose,
                                  .max_distance = 0.04f},
                &found);
        cr_assert_float_eq(deepest_of(&found), -depth, 1e-3f, "round %u: %g, not %g", round,
                           (double)deepest_of(&found), (double)-depth);
        slc_shape_release(body);
    }
    terrain_free(&dome);
    slc_shape_release(hull);
}

Test(ghosts, a_capsule_through_a_diagonal_leaves_upward) {
    terrain ground = flat_terrain(2, 6);
    slc_shape *capsule = capsule_of(0.4f, 0.5f);
    const slc_posed_shape mover = {capsule, {.position = {0, 0.3f, 0}}};
    for (uint32_t form = 0; form < 2; form++) {
        const slc_posed_shape target = {ground.forms[form], {.position = {-3, 0, -3}}};
        slc_cast_hit hit;
        cr_assert(
            slc_geometry_sweep(&target, &mover, &(slc_cast_path){{0, -1, 0}, .length = 1}, &hit));
        cr_assert_float_eq(hit.depth, 0.6f, 1e-5f);
        cr_assert_lt(distance_between(hit.normal, up), TENTH_DEGREE);
        slc_shape_test_result result;
        assert_ok(slc_shapes_test(&(slc_shape_test){SLC_TEST_PENETRATION, .shape_a = target.shape,
                                                    .shape_b = capsule, .pose_a = target.pose,
                                                    .pose_b = mover.pose},
                                  &result));
        cr_assert_float_eq(result.distance, -0.6f, 1e-5f);
        cr_assert_lt(distance_between(result.normal, up), TENTH_DEGREE);
    }
    slc_shape_release(capsule);
    terrain_free(&ground);
}

static void add_quad(triangle_list *list, float x0, float z0, float x1, float z1) {
    const slc_vec3 corners[6] = {{x0, 0, z0}, {x0, 0, z1}, {x1, 0, z1},
                                 {x0, 0, z0}, {x1, 0, z1}, {x1, 0, z0}};
    memcpy(list->corners + 3 * list->count, corners, sizeof corners);
    list->count += 2;
}

Test(ghosts, long_thin_triangles_hide_no_rise) {
    slc_shape *sphere = sphere_of(0.1f);
    for (uint32_t half_length = 20; half_length <= 2000; half_length *= 10) {
        triangle_list list = {.corners = (slc_vec3[6]){{0, 0, 0}}};
        add_quad(&list, -(float)half_length, -0.5f, (float)half_length, 0.5f);
        slc_shape *mesh = mesh_of(list, NULL, false);
        for (int32_t step = -20; step <= 20; step++) {
            assert_only_up(mesh, sphere, (slc_pose){.position = {0, 0.096f, 0.0035f * (float)step}},
                           0, 0.004f);
        }
        slc_shape_release(mesh);
    }
    slc_shape_release(sphere);
}

static void slide_across(const slc_shape *mesh, float z, float depth) {
    slc_shape *bodies[] = {box_of(0.3f, 0.3f, 0.3f), sphere_of(0.2f), capsule_of(0.2f, 0.3f)};
    for (uint32_t i = 0; i < SLC_COUNT_OF(bodies); i++) {
        for (int32_t step = -80; step <= 80; step++) {
            const slc_pose pose = {.position = {0.005f * (float)step, 0, z}};
            assert_only_up(mesh, bodies[i], resting_at(bodies[i], pose, -depth), 0.04f, depth);
        }
        slc_shape_release(bodies[i]);
    }
}

Test(ghosts, t_junctions_and_cracks_are_mended) {
    for (uint32_t form = 0; form < 3; form++) {
        triangle_list list = {.corners = (slc_vec3[18]){{0, 0, 0}}};
        const float crack = form ? 1e-5f : 0, middle = form == 1 ? 4 : 2.1f;
        add_quad(&list, -4, 0, 0, 4);
        add_quad(&list, crack, 0, 4, middle);
        add_quad(&list, crack, middle, 4, 4);
        slc_shape *mesh = mesh_of(list, NULL, false);
        slide_across(mesh, 2, 0.002f);
        slc_shape_release(mesh);
    }
}

Test(ghosts, a_crack_wider_than_the_weld_distance_keeps_its_edge) {
    triangle_list list = {.corners = (slc_vec3[12]){{0, 0, 0}}};
    add_quad(&list, -4, 0, -0.005f, 4);
    add_quad(&list, 0, 0, 4, 4);
    slc_shape *mesh, *box = box_of(0.3f, 0.3f, 0.3f);
    const uint16_t indices[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    slc_mesh_desc desc = {list.corners, 12, .triangles = indices, .triangle_count = 4,
                          .short_indices = true};
    for (uint32_t is_welded = 0; is_welded < 2; is_welded++) {
        desc.weld_distance = is_welded ? 0.01f : 0;
        assert_ok(slc_shape_create_mesh(&desc, &mesh));
        collide(&(slc_shape_pair){mesh, box, .pose_b.position = {-0.32f, 0.298f, 2},
                                  .max_distance = 0.04f},
                &found);
        cr_assert_eq(found.count, 2 - is_welded);
        slc_shape_release(mesh);
    }
    slc_shape_release(box);
}

Test(ghosts, two_closed_boxes_in_one_mesh_have_one_top) {
    slc_shape *hull = hull_of_box(v3(2, 0.5f, 2));
    triangle_list both = {(slc_vec3[72]){{0, 0, 0}}, 24};
    for (uint32_t side = 0; side < 2; side++) {
        const triangle_list one = triangles_of_hull(hull, v3(side ? 2 : -2, -0.5f, 0));
        memcpy(both.corners + 36 * side, one.corners, 36 * sizeof *one.corners);
        free(one.corners);
    }
    slc_shape *mesh = mesh_of(both, NULL, false);
    slide_across(mesh, 0, 0.005f);
    slide_across(mesh, 1.3f, 0.005f);
    slc_shape_release(mesh);
    slc_shape_release(hull);
}

Test(ghosts, a_box_that_is_pushed_into_a_leaning_riser_is_not_lifted) {
    triangle_list list = {.corners = (slc_vec3[18]){{0, 0, 0}}};
    add_quad(&list, -1, -1, 0, 1);
    add_quad(&list, 0, -1, 0.01f, 1);
    add_quad(&list, 0.01f, -1, 1, 1);
    for (uint32_t i = 0; i < 18; i++) {
        list.corners[i].y = list.corners[i].x > 0 ? 0.18f : 0;
    }
    slc_shape *step = mesh_of(list, NULL, false), *box = box_of(0.2f, 0.2f, 0.2f);
    for (uint32_t push = 0; push < 30; push++) {
        const float depth = 0.001f * (float)push;
        collide(&(slc_shape_pair){step, box, .pose_b.position = {depth - 0.2f, 0.195f, 0.3f}},
                &found);
        cr_assert_float_eq(deepest_of(&found), -max_f(depth, 0.005f), 1e-3f, "%u: %g", push,
                           (double)deepest_of(&found));
    }
    slc_shape_release(box);
    slc_shape_release(step);
}

static float assert_hit_is_up(const slc_cast_hit *hit, void *context) {
    ++*(uint32_t *)context;
    cr_assert_lt(distance_between(hit->normal, up), TENTH_DEGREE, "triangle %u", hit->triangle);
    return INFINITY;
}

Test(ghosts, a_sunk_body_meets_the_triangles_ahead_from_above) {
    rng random = {8};
    terrain ground = flat_terrain(9, 0.5f);
    for (uint32_t round = 0; round < 8; round++) {
        slc_shape *body = convex_of(round / 2, 0.4f, &random);
        const slc_pose pose = resting_at(body, (slc_pose){.position = {0.7f, 0, 0.6f}}, -0.01f);
        uint32_t hits = 0;
        const slc_cast_path path = {{1, 0, 0}, 2.5f, 0, 1e-3f, .each = assert_hit_is_up, &hits};
        (void)slc_geometry_sweep(&(slc_posed_shape){.shape = ground.forms[round % 2]},
                                 &(slc_posed_shape){body, pose}, &path, &(slc_cast_hit){0});
        cr_assert_gt(hits, 5);
        slc_shape_release(body);
    }
    terrain_free(&ground);
}
