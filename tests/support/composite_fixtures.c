#include "tests/support/composite_fixtures.h"
#include "geometry/primitives/hull.h"
#include "tests/support/positions.h"

#include <stdlib.h>

slc_shape *sphere_of(float radius) {
    slc_shape *shape = NULL;
    assert_ok(slc_shape_create_sphere(&(slc_sphere_desc){.radius = radius}, &shape));
    return shape;
}

slc_shape *capsule_of(float radius, float half_height) {
    slc_shape *shape = NULL;
    slc_capsule_desc desc = {.radius = radius, .half_height = half_height};
    assert_ok(slc_shape_create_capsule(&desc, &shape));
    return shape;
}

slc_shape *box_of(float x, float y, float z) {
    slc_shape *shape = NULL;
    assert_ok(slc_shape_create_box(&(slc_box_desc){.half_size = {x, y, z}}, &shape));
    return shape;
}

slc_shape *compound_of(const slc_compound_child *children, uint32_t count) {
    slc_shape *shape = NULL;
    slc_compound_desc desc = {.children = children, .child_count = count};
    assert_ok(slc_shape_create_compound(&desc, &shape));
    return shape;
}

slc_shape *convex_of(uint32_t kind, float size, rng *random) {
    if (kind < SLC_SHAPE_HULL) {
        return kind == SLC_SHAPE_SPHERE    ? sphere_of(size)
               : kind == SLC_SHAPE_CAPSULE ? capsule_of(0.5f * size, 0.7f * size)
                                           : box_of(size, 0.6f * size, 0.8f * size);
    }
    slc_vec3 points[20];
    for (uint32_t i = 0; i < SLC_COUNT_OF(points); i++) {
        points[i] = v3_scale(unit(rng_vector(random, -1, 1)), size);
    }
    slc_shape *shape = NULL;
    slc_hull_desc desc = {.points = points, .point_count = SLC_COUNT_OF(points)};
    assert_ok(slc_shape_create_hull(&desc, &shape));
    return shape;
}

triangle_list triangles_of(const slc_height_field_desc *desc) {
    static const uint32_t steps[6][2] = {{0, 0}, {0, 1}, {1, 1}, {0, 0}, {1, 1}, {1, 0}};
    uint32_t cells_x = desc->count_x - 1, cells = cells_x * (desc->count_z - 1);
    triangle_list list = {calloc(6 * cells, sizeof(slc_vec3)), 2 * cells};
    for (uint32_t i = 0; i < 6 * cells; i++) {
        uint32_t x = i / 6 % cells_x + steps[i % 6][0], z = i / 6 / cells_x + steps[i % 6][1];
        if (!desc->holes || !desc->holes[i / 6]) {
            list.corners[i] = v3((float)x * desc->spacing_x, desc->heights[z * desc->count_x + x],
                                 (float)z * desc->spacing_z);
        }
    }
    return list;
}

slc_shape *mesh_of(triangle_list list, const uint32_t *materials, bool two_sided) {
    uint32_t *indices = malloc(3 * list.count * sizeof *indices);
    for (uint32_t i = 0; i < 3 * list.count; i++) {
        indices[i] = i;
    }
    slc_shape *shape = NULL;
    slc_mesh_desc desc = {.vertices = list.corners,
                          .vertex_count = 3 * list.count,
                          .triangles = indices,
                          .triangle_count = list.count,
                          .materials = materials,
                          .two_sided = two_sided};
    assert_ok(slc_shape_create_mesh(&desc, &shape));
    free(indices);
    return shape;
}

terrain terrain_of(const slc_height_field_desc *desc) {
    terrain ground = {.list = triangles_of(desc)};
    uint32_t *materials = calloc(ground.list.count, sizeof *materials);
    for (uint32_t i = 0; desc->materials && i < ground.list.count; i++) {
        materials[i] = desc->materials[i / 2];
    }
    assert_ok(slc_shape_create_height_field(desc, &ground.forms[0]));
    ground.forms[1] = mesh_of(ground.list, materials, false);
    free(materials);
    return ground;
}

terrain flat_terrain(uint32_t samples, float spacing) {
    float *heights = calloc(samples * samples, sizeof *heights);
    terrain ground = terrain_of(&(slc_height_field_desc){.heights = heights,
                                                         .count_x = samples,
                                                         .count_z = samples,
                                                         .spacing_x = spacing,
                                                         .spacing_z = spacing});
    free(heights);
    return ground;
}

terrain rough_terrain(rng *random) {
    enum {
        COUNT_X = 21,
        COUNT_Z = 11
    };
    float heights[COUNT_X * COUNT_Z];
    uint8_t holes[COUNT_X * COUNT_Z];
    uint32_t materials[COUNT_X * COUNT_Z];
    for (uint32_t i = 0; i < COUNT_X * COUNT_Z; i++) {
        heights[i] = i % COUNT_X < 5 ? 0 : rng_float(random, -0.3f, 0.3f);
        holes[i] = rng_below(random, 12) == 0;
        materials[i] = i / 2 % 3;
    }
    return terrain_of(&(slc_height_field_desc){.heights = heights,
                                               .count_x = COUNT_X,
                                               .count_z = COUNT_Z,
                                               .spacing_x = 0.6f,
                                               .spacing_z = 0.9f,
                                               .holes = holes,
                                               .materials = materials});
}

void terrain_free(terrain *ground) {
    free(ground->list.corners);
    slc_shape_release(ground->forms[0]);
    slc_shape_release(ground->forms[1]);
}

static void keep_manifold(const slc_narrowphase_batch *batch, uint32_t pair,
                          const slc_raw_manifold *manifold) {
    manifold_list *found = batch->sink;
    cr_assert(pair == 0);
    cr_assert(found->count < SLC_COUNT_OF(found->items));
    cr_assert(manifold->point_count >= 1);
    cr_assert(manifold->point_count <= SLC_MAX_MANIFOLD_POINTS);
    cr_assert(fabsf(v3_length(manifold->normal) - 1) < 1e-4f);
    found->items[found->count++] = *manifold;
}

static void fail_on_refusal(const slc_narrowphase_batch *batch, uint32_t pair) {
    cr_assert(batch == NULL, "pair %u was refused", pair);
}

void collide(const slc_shape_pair *pair, manifold_list *found) {
    found->count = 0;
    slc_narrowphase_collide(&(slc_narrowphase_batch){.type_a = pair->shape_a->type,
                                                     .type_b = pair->shape_b->type,
                                                     .pairs = pair,
                                                     .pair_count = 1,
                                                     .emit = keep_manifold,
                                                     .refuse = fail_on_refusal,
                                                     .sink = found},
                            NULL);
}

float deepest_of(const manifold_list *found) {
    float deepest = INFINITY;
    for (uint32_t i = 0; i < found->count; i++) {
        for (uint32_t k = 0; k < found->items[i].point_count; k++) {
            deepest = min_f(deepest, found->items[i].points[k].distance);
        }
    }
    return deepest;
}

slc_vec3 rotated(slc_quat rotation, slc_vec3 v) {
    basis axes = basis_from_quat(rotation);
    return basis_rotate(&axes, v);
}

slc_pose pose_within(const slc_pose *outer, slc_vec3 position, slc_quat rotation) {
    return (slc_pose){
        as_position(v3_add(as_vector(outer->position), rotated(outer->rotation, position))),
        quat_multiply(outer->rotation, rotation)};
}

slc_vec3 unit(slc_vec3 v) {
    return v3_scale(v, 1 / v3_length(v));
}

slc_quat turn_about(slc_vec3 axis, float radians) {
    slc_vec3 part = v3_scale(axis, sinf(radians / 2));
    return (slc_quat){part.x, part.y, part.z, cosf(radians / 2)};
}

float distance_between(slc_vec3 a, slc_vec3 b) {
    return v3_length(v3_sub(a, b));
}

slc_pose resting_at(const slc_shape *body, slc_pose pose, float height) {
    transform frame = transform_seen_from(&pose, (slc_position){0});
    convex placed = convex_from_shape(body, &frame);
    pose.position.y += height - (slc_convex_support(&placed, v3(0, -1, 0)).y - placed.radius);
    return pose;
}

triangle_list triangles_of_hull(const slc_shape *hull, slc_vec3 offset) {
    const hull_shape *faces = as_hull(hull);
    triangle_list list = {.corners =
                              calloc(3 * faces->face_starts[faces->face_count], sizeof(slc_vec3))};
    for (uint32_t face = 0; face < faces->face_count; face++) {
        const uint32_t first = faces->face_starts[face];
        for (uint32_t at = first + 2; at < faces->face_starts[face + 1]; at++, list.count++) {
            const uint32_t fan[3] = {first, at - 1, at};
            for (uint32_t i = 0; i < 3; i++) {
                list.corners[3 * list.count + i] =
                    v3_add(faces->vertices[faces->face_corners[fan[i]]], offset);
            }
        }
    }
    return list;
}

slc_shape *hull_of_box(slc_vec3 half_size) {
    slc_vec3 corners[8];
    for (uint32_t i = 0; i < 8; i++) {
        corners[i] = v3_mul(half_size, v3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1));
    }
    slc_shape *hull = NULL;
    assert_ok(slc_shape_create_hull(&(slc_hull_desc){corners, .point_count = 8}, &hull));
    return hull;
}

slc_shape *mesh_of_hull(const slc_shape *hull) {
    const triangle_list list = triangles_of_hull(hull, v3_splat(0));
    slc_shape *mesh = mesh_of(list, NULL, false);
    free(list.corners);
    return mesh;
}
