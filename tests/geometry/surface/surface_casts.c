/* Rays and sweeps against meshes and height fields. */
#include "tests/support/composite_fixtures.h"

TestSuite(surface_casts, .timeout = 120);

static const slc_vec3 down = {0, -1, 0};

static bool cast(const slc_shape *shape, slc_vec3 origin, slc_vec3 direction, slc_cast_hit *hit) {
    return slc_geometry_cast_ray(&(slc_posed_shape){.shape = shape}, origin,
                                 &(slc_cast_path){direction, .length = INFINITY}, hit);
}

static float nudged(float value, uint32_t way) {
    return way == 0 ? value : nextafterf(value, way == 1 ? INFINITY : -INFINITY);
}

Test(surface_casts, q2_no_ray_slips_through_a_vertex_or_an_edge) {
    terrain ground = flat_terrain(33, 0.7f);
    float border = 32 * 0.7f;
    for (uint32_t i = 0; i < 65 * 65 * 9; i++) {
        float x = nudged((float)(i % 65) * 0.35f, i / (65 * 65) % 3);
        float z = nudged((float)(i / 65 % 65) * 0.35f, i / (65 * 65 * 3));
        bool inside = x >= 0 && z >= 0 && x <= border && z <= border;
        for (uint32_t form = 0; form < 2; form++) {
            slc_cast_hit hit;
            bool hits = cast(ground.forms[form], v3(x, 3, z), down, &hit);
            cr_assert(hits == inside, "%a %a", (double)x, (double)z);
            cr_assert((!hits || hit.distance == 3), "%a %a", (double)x, (double)z);
        }
    }
    terrain_free(&ground);
}

Test(surface_casts, slanted_and_distant_casts_at_corners_and_edges_all_hit) {
    rng random = {1};
    float heights[17 * 17];
    for (uint32_t i = 0; i < SLC_COUNT_OF(heights); i++) {
        heights[i] = rng_float(&random, -0.05f, 0.05f);
    }
    terrain ground = terrain_of(&(slc_height_field_desc){heights, 17, 17, 0.7f, .spacing_z = 0.3f});
    slc_shape *speck = sphere_of(1e-4f);
    for (uint32_t round = 0; round < effort(40000); round++) {
        uint32_t cell = 16 * (1 + rng_below(&random, 14)) + 1 + rng_below(&random, 14);
        const slc_vec3 *corners = &ground.list.corners[6 * cell + 3 * rng_below(&random, 2)];
        slc_vec3 aim = v3_add_scaled(corners[0], v3_sub(corners[1 + round / 2 % 2], corners[0]),
                                     round % 3 ? 0 : rng_float(&random, 0, 1));
        slc_vec3 direction = unit(v3_add(down, rng_vector(&random, -0.5f, 0.5f)));
        float range = round % 5 ? 2 : 5000;
        slc_posed_shape target = {.shape = ground.forms[round % 2]};
        slc_posed_shape mover = {speck, {.position = v3_add_scaled(aim, direction, -range)}};
        slc_cast_hit hit;
        cr_assert(cast(target.shape, mover.pose.position, direction, &hit), "round %u", round);
        cr_assert_lt(distance_between(hit.position, aim), 1e-6f * range + 1e-5f);
        if (round % 7 == 0) {
            slc_cast_path path = {direction, .length = INFINITY};
            cr_assert(slc_geometry_sweep(&target, &mover, &path, &hit), "round %u", round);
            cr_assert_float_eq(hit.distance, range, 1e-3f + 2e-6f * range, "round %u", round);
        }
    }
    slc_shape_release(speck);
    terrain_free(&ground);
}

Test(surface_casts, q5_a_degenerate_triangle_does_not_shift_the_indices) {
    terrain ground = flat_terrain(12, 1);
    ground.list.corners[3 * 5 + 1] = ground.list.corners[3 * 5];
    slc_shape *mesh = mesh_of(ground.list, NULL, false);
    const slc_vec3 *corners = &ground.list.corners[3 * 137];
    slc_vec3 middle = v3_scale(v3_add(v3_add(corners[0], corners[1]), corners[2]), 1.0f / 3);
    slc_cast_hit hit;
    cr_assert(cast(mesh, v3_sub(middle, down), down, &hit));
    cr_assert_eq(hit.triangle, 137);
    slc_shape_release(mesh);
    terrain_free(&ground);
}

/* By Cramer's rule. Returns the distance, or infinity; `inset` is the least barycentric weight. */
static float brute_ray(const slc_vec3 *corners, slc_vec3 origin, slc_vec3 direction, float *inset) {
    slc_vec3 u = v3_sub(corners[1], corners[0]), v = v3_sub(corners[2], corners[0]);
    slc_vec3 from = v3_sub(origin, corners[0]), normal = v3_cross(u, v);
    float scale = -1 / v3_dot(normal, direction);
    float a = -v3_dot(v3_cross(from, v), direction) * scale;
    float b = -v3_dot(v3_cross(u, from), direction) * scale;
    float distance = v3_dot(normal, from) * scale;
    *inset = min_f(min_f(a, b), 1 - a - b);
    return distance >= 0 ? distance : INFINITY;
}

typedef struct hit_list {
    slc_vec3 direction;
    bool listed[400];
    uint32_t count;
    float nearest;
} hit_list;

static float list_hit(const slc_cast_hit *hit, void *context) {
    hit_list *all = context;
    cr_assert_not(all->listed[hit->triangle]);
    cr_assert_lt(v3_dot(hit->normal, all->direction), 0);
    cr_assert_eq(hit->back_face, hit->normal.y < 0);
    cr_assert_eq(hit->material, hit->triangle / 4 % 3);
    all->listed[hit->triangle] = true;
    all->count++;
    all->nearest = min_f(all->nearest, hit->distance);
    return INFINITY;
}

Test(surface_casts, a_ray_lists_every_triangle_once) {
    rng random = {2};
    terrain ground = rough_terrain(&random);
    uint32_t total = 0;
    for (uint32_t round = 0; round < effort(2000); round++) {
        slc_vec3 origin = v3_mul(rng_vector(&random, -0.2f, 1.2f), v3(12, 0.4f, 9));
        slc_cast_path path = {unit(v3_mul(rng_vector(&random, -1, 1), v3(1, 0.1f, 1))),
                              round % 3 ? INFINITY : 4, .back_faces = round % 4 > 1};
        const slc_posed_shape target = {.shape = ground.forms[round % 2]};
        slc_cast_hit nearest;
        const bool any = slc_geometry_cast_ray(
            &target, (slc_position){origin.x, origin.y, origin.z}, &path, &nearest);
        hit_list all = {path.direction, .nearest = INFINITY};
        path.each = list_hit;
        path.context = &all;
        cr_assert_not(slc_geometry_cast_ray(&target, (slc_position){origin.x, origin.y, origin.z},
                                            &path, &(slc_cast_hit){0}));
        cr_assert_eq(all.nearest, any ? nearest.distance : INFINITY);
        total += all.count;
        for (uint32_t i = 0; i < ground.list.count; i++) {
            const slc_vec3 *at = &ground.list.corners[3 * i];
            float inset, distance = brute_ray(at, origin, path.direction, &inset);
            slc_vec3 normal = v3_cross(v3_sub(at[1], at[0]), v3_sub(at[2], at[0]));
            bool hits = inset > 0 && distance < path.length &&
                        (path.back_faces || v3_dot(normal, path.direction) < 0);
            cr_assert(all.listed[i] == hits || fabsf(inset) < 1e-3f, "round %u, triangle %u", round,
                      i);
        }
    }
    cr_assert_gt(total, effort(1000));
    terrain_free(&ground);
}

static float brute_sweep(triangle_list list, const slc_posed_shape *mover,
                         const slc_cast_path *path) {
    transform frame = transform_from_pose(&mover->pose);
    convex placed = convex_from_shape(mover->shape, &frame);
    float least = INFINITY;
    for (const slc_vec3 *at = list.corners; at < list.corners + 3 * list.count; at += 3) {
        convex triangle = convex_from_triangle(at[0], at[1], at[2]);
        slc_cast_hit hit;
        if (!v3_is_zero(at[1]) && slc_convex_sweep(&triangle, &placed, path, &hit)) {
            least = min_f(least, hit.distance);
        }
    }
    return least;
}

Test(surface_casts, sweeps_are_as_brute_force) {
    rng random = {3};
    terrain ground = rough_terrain(&random);
    uint32_t hits = 0;
    for (uint32_t round = 0; round < effort(600); round++) {
        slc_shape *body = convex_of(round % 4, 0.3f, &random);
        slc_vec3 origin = v3_mul(rng_vector(&random, -0.2f, 1.2f), v3(12, 2, 9));
        const bool is_aligned = round / 4 % 3 == 0;
        slc_posed_shape mover = {body,
                                 {origin, is_aligned ? (slc_quat){0} : rng_rotation(&random)}};
        slc_cast_path path = {unit(v3_sub(rng_vector(&random, -1, 1), v3(0, 0.4f, 0))),
                              round % 3 ? INFINITY : 1.5f, round % 5 ? 0 : 0.05f, 1e-4f,
                              .back_faces = true};
        float wanted = brute_sweep(ground.list, &mover, &path);
        slc_pose floor = {rng_vector(&random, -5, 5),
                          is_aligned ? (slc_quat){0} : rng_rotation(&random)};
        mover.pose = pose_within(&floor, origin, mover.pose.rotation);
        path.direction = rotated(floor.rotation, path.direction);
        for (uint32_t form = 0; form < 2; form++) {
            slc_cast_hit hit;
            bool is_hit = slc_geometry_sweep(&(slc_posed_shape){ground.forms[form], floor}, &mover,
                                             &path, &hit);
            cr_assert_eq(is_hit, wanted < INFINITY, "round %u", round);
            cr_assert(!is_hit || fabsf(hit.distance - wanted) < 2e-3f, "round %u", round);
            hits += is_hit;
        }
        slc_shape_release(body);
    }
    cr_assert_gt(hits, effort(300));
    terrain_free(&ground);
}

Test(surface_casts, q3_a_resting_body_slides_over_every_edge) {
    rng random = {4};
    terrain ground = flat_terrain(31, 0.2f);
    for (uint32_t round = 0; round < effort(400); round++) {
        slc_shape *body = convex_of(round / 2 % 4, 0.5f, &random);
        slc_pose floor = {0};
        if (round % 3) {
            floor = (slc_pose){rng_vector(&random, -5, 5), rng_rotation(&random)};
        }
        slc_posed_shape target = {ground.forms[round % 2], floor};
        slc_pose pose = resting_at(body, (slc_pose){.position = {3, 0, 3}}, round % 5 ? -5e-4f : 0);
        slc_posed_shape mover = {body, pose_within(&floor, pose.position, pose.rotation)};
        slc_vec3 sideways = unit(v3_mul(rng_vector(&random, -1, 1), v3(1, 0, 1)));
        slc_vec3 up = rotated(floor.rotation, v3_negate(down));
        slc_cast_path path = {rotated(floor.rotation, sideways), 10, .tolerance = 1e-3f};
        slc_cast_hit hit;
        cr_assert_not(slc_geometry_sweep(&target, &mover, &path, &hit), "round %u", round);
        path.direction = up;
        cr_assert_not(slc_geometry_sweep(&target, &mover, &path, &hit));
        path.direction = v3_negate(up);
        cr_assert(slc_geometry_sweep(&target, &mover, &path, &hit));
        cr_assert(hit.distance < 1e-5f);
        cr_assert(!hit.started_inside);
        cr_assert_lt(distance_between(hit.normal, up), TENTH_DEGREE, "round %u", round);

        pose = resting_at(body, pose, -0.1f);
        mover.pose = pose_within(&floor, pose.position, pose.rotation);
        path.direction = rotated(floor.rotation, sideways);
        cr_assert(slc_geometry_sweep(&target, &mover, &path, &hit));
        cr_assert(hit.started_inside);
        cr_assert(hit.distance == 0);
        cr_assert_float_eq(hit.depth, 0.1f, 1e-4f, "round %u: %g", round, (double)hit.depth);
        cr_assert_lt(distance_between(hit.normal, up), TENTH_DEGREE, "round %u", round);
        slc_shape_release(body);
    }
    terrain_free(&ground);
}

Test(surface_casts, a_sweep_from_behind_passes_unless_back_faces_count) {
    terrain ground = flat_terrain(9, 1);
    slc_shape *sphere = sphere_of(0.5f);
    slc_posed_shape mover = {sphere, {.position = {2, -1.5f, 4.3f}}};
    for (uint32_t form = 0; form < 2; form++) {
        slc_posed_shape target = {.shape = ground.forms[form]};
        slc_cast_path path = {unit(v3(1, 1, 0)), .length = 10};
        slc_cast_hit hit;
        cr_assert_not(slc_geometry_sweep(&target, &mover, &path, &hit));
        path.back_faces = true;
        cr_assert(slc_geometry_sweep(&target, &mover, &path, &hit));
        cr_assert(hit.back_face);
        cr_assert_float_eq(hit.distance, sqrtf(2), 1e-4f);
        cr_assert_lt(distance_between(hit.normal, down), TENTH_DEGREE);
    }
    slc_shape_release(sphere);
    terrain_free(&ground);
}
