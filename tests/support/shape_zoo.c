#include "tests/support/shape_zoo.h"

#include "base/hash.h"
#include "geometry/core/shape.h"

#define SAMPLES 9u

slc_shape *new_scaled(slc_shape *shape, slc_vec3 scale) {
    slc_shape *scaled = NULL;
    assert_ok(slc_shape_create_scaled(&(slc_scaled_desc){shape, .scale = scale}, &scaled));
    slc_shape_release(shape);
    return scaled;
}

slc_shape *new_box_mesh(slc_vec3 low, slc_vec3 high, uint32_t triangle_count) {
    static const uint32_t triangles[12][3] = {{0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5},
                                              {0, 1, 5}, {0, 5, 4}, {2, 6, 7}, {2, 7, 3},
                                              {0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6}};
    slc_vec3 corners[8];
    for (uint32_t i = 0; i < 8; i++) {
        corners[i] = v3(i & 1 ? high.x : low.x, i & 2 ? high.y : low.y, i & 4 ? high.z : low.z);
    }
    slc_shape *shape = NULL;
    assert_ok(slc_shape_create_mesh(
        &(slc_mesh_desc){corners, 8, .triangles = triangles, .triangle_count = triangle_count},
        &shape));
    return shape;
}

static slc_shape *rock(slc_hull_desc desc, float flatness) {
    rng random = {7};
    slc_vec3 points[20];
    for (uint32_t i = 0; i < 20; i++) {
        points[i] = v3_mul(rng_vector(&random, -0.5f, 0.5f), v3(1, flatness, 1));
    }
    desc.points = points;
    desc.point_count = 20;
    slc_shape *shape = NULL;
    assert_ok(slc_shape_create_hull(&desc, &shape));
    return shape;
}

/* The ground is made `inverse` times as large, for a scale to undo. */
static slc_shape *ground(bool as_mesh, slc_vec3 inverse) {
    rng random = {3};
    float heights[SAMPLES * SAMPLES];
    slc_vec3 vertices[SAMPLES * SAMPLES];
    uint32_t quads[SAMPLES * SAMPLES][6], materials[2 * SAMPLES * SAMPLES], count = 0;
    for (uint32_t i = 0; i < SAMPLES * SAMPLES; i++) {
        const uint32_t x = i % SAMPLES, z = i / SAMPLES, up = i + SAMPLES;
        heights[i] = rng_float(&random, -0.2f, 0.2f) * inverse.y;
        vertices[i] = v3((float)x * inverse.x, heights[i], (float)z * inverse.z);
        materials[2 * i] = materials[2 * i + 1] = 1 + i % 3;
        if (x + 1 < SAMPLES && z + 1 < SAMPLES) {
            const uint32_t left = inverse.x < 0 ? i + 1 : up, right = inverse.x < 0 ? up : i + 1;
            memcpy(quads[count++], (uint32_t[]){i, left, up + 1, i, up + 1, right}, sizeof *quads);
        }
    }
    const slc_mesh_desc mesh = {vertices, SAMPLES * SAMPLES, .triangles = quads,
                                .triangle_count = 2 * count, .materials = materials};
    const slc_height_field_desc field = {heights,   SAMPLES,   SAMPLES,
                                         inverse.x, inverse.z, .materials = materials};
    slc_shape *shape = NULL;
    assert_ok(as_mesh ? slc_shape_create_mesh(&mesh, &shape)
                      : slc_shape_create_height_field(&field, &shape));
    return shape;
}

static slc_shape *edited_compound(void) {
    const slc_quat tilt = {0.2f, 0.4f, 0.4f, 0.8f};
    const slc_compound_child children[] = {
        {new_box(0.1f, 0.1f, 0.1f), .position = {0, 0.4f, 0}},
        {new_box(0.3f, 0.2f, 0.1f), .rotation = tilt, .user_data = 0x123456789Au},
        {new_sphere(0.25f), .position = {0.3f, 0, 0}, .material = 4},
        {new_sphere(0.9f), .position = {0}},
        {new_scaled(zoo_shape(ZOO_CYLINDER), v3(0.5f, 0.4f, 0.5f)), .position = {-0.3f, 0, 0.1f},
         .rotation = tilt}};
    slc_shape *whole = new_compound(children, 5), *edited = NULL;
    const slc_child_edit edits[] = {{SLC_EDIT_REMOVE, .sub_shape = 1},
                                    {SLC_EDIT_DISABLE, .sub_shape = 4}};
    assert_ok(slc_shape_edit_compound(&(slc_compound_edit_desc){whole, edits, 2}, &edited));
    slc_shape_release(whole);
    return edited;
}

static slc_result create_primitive(zoo_kind kind, slc_shape **shape) {
    switch (kind) {
    case ZOO_SPHERE:
        return slc_shape_create_sphere(&(slc_sphere_desc){0.5f, .material = 1}, shape);
    case ZOO_CAPSULE:
        return slc_shape_create_capsule(&(slc_capsule_desc){0.3f, 0.4f, .material = 2}, shape);
    case ZOO_BOX:
    case ZOO_ROUNDED_BOX:
        return slc_shape_create_box(
            &(slc_box_desc){{0.5f, 0.3f, 0.4f}, 3, .rounding = kind == ZOO_BOX ? 0 : 0.1f}, shape);
    case ZOO_CYLINDER:
    case ZOO_ROUNDED_CYLINDER:
        return slc_shape_create_cylinder(
            &(slc_cylinder_desc){0.4f, 0.5f, .material = 4,
                                 .rounding = kind == ZOO_CYLINDER ? 0 : 0.05f},
            shape);
    case ZOO_CONE:
        return slc_shape_create_cone(&(slc_cone_desc){0.5f, 0.6f, .material = 5}, shape);
    case ZOO_TAPERED_CYLINDER:
        return slc_shape_create_tapered_cylinder(
            &(slc_tapered_cylinder_desc){0.2f, 0.5f, 0.4f, .material = 6}, shape);
    case ZOO_TAPERED_CAPSULE:
        return slc_shape_create_tapered_capsule(
            &(slc_tapered_capsule_desc){0.4f, 0.2f, 0.3f, .material = 7}, shape);
    default:
        return slc_shape_create_plane(&(slc_plane_desc){{0.01f, 1, 0}, 0.05f, .material = 8},
                                      shape);
    }
}

slc_shape *zoo_shape(zoo_kind kind) {
    slc_shape *shape = NULL;
    switch (kind) {
    case ZOO_HULL:
        return rock((slc_hull_desc){.max_corners = 10, .material = 9}, 1);
    case ZOO_ROUNDED_HULL:
        return rock((slc_hull_desc){.rounding = 0.08f}, 1);
    case ZOO_FLAT_HULL:
        return rock((slc_hull_desc){.flat_thickness = 0.01f}, 0);
    case ZOO_ELLIPSOID:
        return new_scaled(zoo_shape(ZOO_SPHERE), v3(1.4f, 0.6f, 1));
    case ZOO_SCALED_HULL:
        return new_scaled(zoo_shape(ZOO_HULL), v3(-1.2f, 0.7f, 1));
    case ZOO_COMPOUND:
        return edited_compound();
    case ZOO_SCALED_COMPOUND:
        return new_scaled(edited_compound(), v3(1, -1.5f, 0.8f));
    case ZOO_MESH:
    case ZOO_HEIGHT_FIELD:
        return ground(kind == ZOO_MESH, v3_splat(1));
    case ZOO_SCALED_PLANE:
        return new_scaled(zoo_shape(ZOO_PLANE), v3(-2, 1, 1));
    case ZOO_SCALED_MESH:
        return new_scaled(ground(true, v3(-0.5f, 2, 1)), v3(-2, 0.5f, 1));
    case ZOO_SCALED_HEIGHT_FIELD:
        return new_scaled(ground(false, v3(0.5f, 2, 1)), v3(2, 0.5f, 1));
    default:
        assert_ok(create_primitive(kind, &shape));
        return shape;
    }
}

static void hash_line(slc_position from, slc_position to, void *context) {
    uint64_t *hash = context;
    *hash = hash_combine_vector(*hash, position_offset(from, to));
}

uint64_t shape_fingerprint(const slc_shape *shape) {
    uint64_t hash = hash_combine(shape->type, shape->sub_shape_count);
    hash = hash_combine(hash_combine(hash, shape->material), shape->lineage + shape->is_edited);
    hash = hash_combine_vector(hash_combine_vector(hash, shape->local_bounds.min),
                               shape->local_bounds.max);
    slc_shape_outline(&(slc_posed_shape){.shape = shape}, hash_line, &hash);
    slc_shape *ball = new_sphere(0.2f);
    rng random = {1};
    for (uint32_t i = 0; i < 16; i++) {
        slc_shape_test test = {.shape_a = shape, .shape_b = ball};
        test.pose_b.position = position_add(test.pose_b.position, rng_vector(&random, -1, 2));
        slc_shape_test_result found;
        assert_ok(slc_shapes_test(&test, &found));
        hash = hash_combine_vector(hash, v3_scale(found.normal, found.distance));
        hash = hash_combine(hash_combine(hash, found.sub_shape_a), found.triangle);
    }
    slc_shape_release(ball);
    return hash;
}
