/* Scaled meshes, height fields, planes and compounds answer as copies with the scale baked in. */
#include "tests/geometry/solids/forms.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/scenes.h"

TestSuite(scaled, .timeout = 120);

static slc_vec3 random_scale(rng *random) {
    const slc_vec3 sizes = rng_vector(random, 0.4f, 2.5f);
    return box_corner(rng_below(random, 4) ? sizes : v3_splat(sizes.x), rng_below(random, 8));
}

static slc_shape *baked_mesh(triangle_list list, slc_vec3 scale) {
    const bool mirrored = scale.x * scale.y * scale.z < 0;
    slc_vec3 *corners = malloc(3 * sizeof *corners * list.count);
    for (uint32_t i = 0; i < 3 * list.count; i++) {
        corners[i] = v3_mul(list.corners[mirrored ? i / 3 * 3 + (3 - i % 3) % 3 : i], scale);
    }
    slc_shape *mesh = mesh_of((triangle_list){corners, list.count}, NULL, false);
    free(corners);
    return mesh;
}

static float deepest_hit(const slc_hit *hits, uint32_t count) {
    float deepest = 1;
    for (uint32_t i = 0; i < count; i++) {
        deepest = min_f(deepest, hits[i].distance);
    }
    return deepest;
}

/* Asks both the same rays, sweeps, collides and distances, and releases them. Returns the hits. */
static uint32_t compare(slc_shape *scaled, slc_shape *baked, aabb region, rng *random) {
    const slc_pose pose = {rng_vector(random, -5, 5), rng_rotation(random)};
    slc_shape *const shapes[2] = {scaled, baked};
    slc_world *worlds[2];
    for (uint32_t i = 0; i < 2; i++) {
        worlds[i] = new_world((slc_world_desc){0});
        add_shaped(worlds[i], (slc_body_desc){.shape = shapes[i],
                                              .position = pose.position,
                                              .rotation = pose.rotation});
    }
    uint32_t hit_count = 0;
    for (uint32_t round = 0; round < 24; round++) {
        slc_shape *mover = convex_of(round / 2 % CONVEX_KINDS, 0.3f, random);
        const slc_vec3 aim =
            v3_add(region.min, v3_mul(rng_vector(random, 0, 1), bounds_size(region)));
        slc_query cast = {round % 2 ? SLC_QUERY_SWEEP : SLC_QUERY_RAY,
                          .direction = unit(rng_vector(random, -1, 1)), .length = 60,
                          .shape = round % 2 ? mover : NULL};
        cast.position =
            v3_add_scaled(pose_within(&pose, aim, cast.rotation).position, cast.direction, -40);
        slc_query_result found[2] = {{0}, {0}};
        slc_shape_test_result nearest[2];
        float depths[2] = {0, 0};
        for (uint32_t i = 0; i < 2; i++) {
            assert_ok(slc_world_query(worlds[i], &cast, &found[i]));
            const slc_vec3 near =
                v3_add_scaled(cast.position, cast.direction,
                              found[0].blocked ? found[0].block.distance + 0.02f : 40);
            assert_ok(slc_shapes_test(&(slc_shape_test){.shape_a = shapes[i],
                                                        .shape_b = mover,
                                                        .pose_a = pose,
                                                        .pose_b = {.position = near}},
                                      &nearest[i]));
            slc_hit hits[32];
            slc_query_result touching = {hits, .capacity = 32};
            assert_ok(slc_world_query(
                worlds[i], &(slc_query){SLC_QUERY_COLLIDE, .position = near, .shape = mover},
                &touching));
            depths[i] = round % 2 ? deepest_hit(hits, touching.count) : 0;
        }
        cr_assert_eq(found[0].blocked, found[1].blocked);
        /* Which way out of a sheet is found for a body that is right through it depends on the
         * order of the triangles, and the two have different trees. */
        const float least = shape_is_surface(scaled) ? -0.15f : -INFINITY;
        assert_close(max_f(nearest[0].distance, least), max_f(nearest[1].distance, least), 2e-4);
        assert_close(depths[0], depths[1], 1e-3);
        if (found[0].blocked) {
            hit_count++;
            assert_close(found[0].block.distance, found[1].block.distance, 2e-3);
            assert_close(distance_between(found[0].block.normal, found[1].block.normal), 0, 2e-2);
            cr_assert_eq(found[0].block.sub_shape, found[1].block.sub_shape);
        }
        if (found[0].blocked && cast.kind == SLC_QUERY_RAY) {
            cr_assert_eq(found[0].block.triangle, found[1].block.triangle);
        }
        slc_shape_release(mover);
    }
    slc_world_destroy(worlds[0]);
    slc_world_destroy(worlds[1]);
    return hit_count;
}

Test(scaled, meshes_and_height_fields_match_baked_ones) {
    uint32_t hits = 0;
    for (uint32_t round = 0; round < effort(60); round++) {
        rng random = {round};
        terrain ground = rough_terrain(&random);
        const slc_vec3 scale = random_scale(&random);
        slc_shape *baked = baked_mesh(ground.list, scale);
        slc_shape_retain(ground.forms[round % 2]);
        hits += compare(new_scaled(ground.forms[round % 2], scale), baked, baked->local_bounds,
                        &random);
        terrain_free(&ground);
    }
    cr_assert_gt(hits, 5 * effort(60));
}

Test(scaled, planes_match_baked_ones) {
    for (uint32_t round = 0; round < effort(20); round++) {
        rng random = {round};
        const slc_vec3 scale = random_scale(&random), normal = rng_vector(&random, -1, 1);
        const slc_vec3 divided = v3(normal.x / scale.x, normal.y / scale.y, normal.z / scale.z);
        slc_shape *plane = NULL, *baked = NULL;
        assert_ok(slc_shape_create_plane(&(slc_plane_desc){normal, .offset = 0.7f}, &plane));
        assert_ok(slc_shape_create_plane(&(slc_plane_desc){divided, .offset = 0.7f}, &baked));
        cr_assert_gt(compare(new_scaled(plane, scale), baked,
                             bounds_around(v3_splat(0), v3_splat(2)), &random),
                     0);
    }
}

/* Boxes, at any angle, in compounds that are themselves scaled and turned; and the same as hulls
 * with every map applied to their corners. */
static void make_nest(rng *random, uint32_t depth, const transform *outer, slc_shape *made[2]) {
    if (depth == 0) {
        const slc_vec3 half = rng_vector(random, 0.2f, 0.6f);
        slc_vec3 corners[8];
        for (uint32_t i = 0; i < 8; i++) {
            corners[i] = transform_to_outer(outer, box_corner(half, i));
        }
        made[0] = box_of(half.x, half.y, half.z);
        assert_ok(slc_shape_create_hull(&(slc_hull_desc){corners, .point_count = 8}, &made[1]));
        return;
    }
    const slc_vec3 scale = random_scale(random);
    const transform stretch = {{{scale.x, 0, 0}, {0, scale.y, 0}, {0, 0, scale.z}}, {0, 0, 0}};
    const transform stretched = transform_compose(outer, &stretch);
    slc_compound_child children[2][6] = {0};
    const uint32_t count = 2 + rng_below(random, 5);
    for (uint32_t i = 0; i < count; i++) {
        slc_compound_child *child = &children[0][i];
        child->position = rng_vector(random, -1, 1);
        child->rotation =
            i % 3 ? rng_rotation(random) : turn_about(along_axis(i / 3, 1), 1.57079633f);
        const transform placed = transform_compose(
            &stretched, &(transform){basis_from_quat(child->rotation), child->position});
        slc_shape *inner[2];
        make_nest(random, i % 2 ? 0 : depth - 1, &placed, inner);
        child->shape = inner[0];
        children[1][i].shape = inner[1];
    }
    made[0] = new_scaled(new_compound(children[0], count), scale);
    made[1] = new_compound(children[1], count);
}

Test(scaled, compounds_shear_their_turned_children) {
    uint32_t hits = 0;
    for (uint32_t round = 0; round < effort(60); round++) {
        rng random = {round};
        const transform identity = transform_identity();
        slc_shape *made[2];
        make_nest(&random, 1 + round % 2, &identity, made);
        slc_mass masses[2];
        assert_ok(slc_shape_get_mass(made[0], &masses[0]));
        assert_ok(slc_shape_get_mass(made[1], &masses[1]));
        for (uint32_t i = 0; i < 9; i++) {
            assert_close(masses[0].inertia[i], masses[1].inertia[i], 1e-4 * masses[1].inertia[0]);
        }
        hits += compare(made[0], made[1], made[1]->local_bounds, &random);
    }
    cr_assert_gt(hits, 5 * effort(60));
}

Test(scaled, a_turned_mesh_in_a_compound_takes_any_scale_that_does_not_shear_it) {
    rng random = {1};
    terrain ground = rough_terrain(&random);
    const slc_quat turn = turn_about(v3(0, 1, 0), 0.5f);
    slc_shape *compound = compound_of(&(slc_compound_child){ground.forms[1], .rotation = turn}, 1),
              *refused = NULL;
    assert_refused(
        slc_shape_create_scaled(&(slc_scaled_desc){compound, .scale = {2, 1, 1}}, &refused),
        SLC_ERROR_UNSUPPORTED, "scale");
    for (uint32_t i = 0; i < 3 * ground.list.count; i++) {
        ground.list.corners[i] = rotated(turn, ground.list.corners[i]);
    }
    const slc_vec3 scale = {-2, 0.5f, 2};
    slc_shape *baked =
        new_compound(&(slc_compound_child){.shape = baked_mesh(ground.list, scale)}, 1);
    cr_assert_gt(compare(new_scaled(compound, scale), baked, baked->local_bounds, &random), 0);
    terrain_free(&ground);
}

Test(scaled, any_shape_takes_at_most_512_bytes_and_outlives_its_source) {
    for (uint32_t kind = 0; kind < ZOO_KINDS; kind++) {
        counting_allocator counter;
        const slc_scaled_desc desc = {
            zoo_shape(kind), {2, -3, 0.5f}, counting_allocator_init(&counter)};
        slc_shape *scaled = NULL;
        counter.fail_at = 1;
        assert_code(slc_shape_create_scaled(&desc, &scaled), SLC_ERROR_OUT_OF_MEMORY);
        assert_ok(slc_shape_create_scaled(&desc, &scaled));
        cr_assert_leq(counting_bytes(&counter), 512);
        slc_shape_release(desc.shape);
        slc_shape_info info;
        assert_ok(slc_shape_get_info(scaled, &info));
        cr_assert_eq(info.type, SLC_SHAPE_SCALED);
        slc_shape *again = NULL;
        assert_ok(slc_shape_create_scaled(&info.scaled, &again));
        cr_assert_eq(shape_fingerprint(again), shape_fingerprint(scaled));
        slc_shape_release(again);
        slc_shape_release(scaled);
        cr_assert_eq(counting_bytes(&counter), 0);
    }
}

Test(scaled, bad_scales_are_named) {
    slc_shape *tiny = new_scaled(box_of(5, 5, 5), v3_splat(1e-8f)), *shape = NULL;
    slc_shape *holder = compound_of(&(slc_compound_child){tiny, .position = {10, 0, 0}}, 1);
    assert_refused(slc_shape_create_scaled(&(slc_scaled_desc){tiny, .scale = {1, 0, 1}}, &shape),
                   SLC_ERROR_INVALID_ARGUMENT, "scale");
    assert_refused(slc_shape_create_scaled(&(slc_scaled_desc){tiny, .scale = {1, NAN, 1}}, &shape),
                   SLC_ERROR_NOT_FINITE, "scale");
    assert_refused(
        slc_shape_create_scaled(&(slc_scaled_desc){holder, .scale = {1, 1e-8f, 1}}, &shape),
        SLC_ERROR_OUT_OF_RANGE, "scale");
    assert_refused(
        slc_shape_create_scaled(&(slc_scaled_desc){holder, .scale = {5e11f, 1, 1}}, &shape),
        SLC_ERROR_OUT_OF_RANGE, "scale");
    assert_refused(slc_shape_create_scaled(&(slc_scaled_desc){.scale = {1, 1, 1}}, &shape),
                   SLC_ERROR_INVALID_ARGUMENT, "desc.shape");
    cr_assert_null(shape);
    slc_shape_release(tiny);
    slc_shape_release(holder);
}
