/* A shape's triangles enclose its volume, lie on its surface and mark its real edges. */
#include "base/maths.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/random.h"
#include "tests/support/shapes.h"

#include <sluice/sluice.h>

TestSuite(triangles, .timeout = 60);

#define PI 3.14159265f
#define MOST_TRIANGLES 5000u

typedef struct soup {
    uint32_t count;
    slc_triangle triangles[MOST_TRIANGLES];
    float volume;
    float active_length; /* an edge between two triangles counts twice */
    slc_vec3 area;       /* the sum of the area vectors, which is zero for a closed surface */
} soup;

static void collect(const slc_triangle *triangle, void *context) {
    soup *into = context;
    const slc_vec3 *corners = triangle->corners;
    cr_assert_lt(into->count, MOST_TRIANGLES);
    into->triangles[into->count++] = *triangle;
    into->volume += v3_dot(corners[0], v3_cross(corners[1], corners[2])) / 6;
    into->area = v3_add_scaled(
        into->area, v3_cross(v3_sub(corners[1], corners[0]), v3_sub(corners[2], corners[0])), 0.5f);
    for (uint32_t edge = 0; edge < 3; edge++) {
        if (triangle->active_edges >> edge & 1) {
            into->active_length += v3_length(v3_sub(corners[(edge + 1) % 3], corners[edge]));
        }
    }
}

/* Takes over the reference. The result lives until the next call. */
static const soup *tessellate(slc_shape *shape, uint32_t segments) {
    static soup result;
    memset(&result, 0, sizeof result);
    assert_ok(slc_shape_tessellate(
        shape, &(slc_tessellation_desc){collect, &result, segments, .plane_half_size = 3}));
    slc_shape_release(shape);
    return &result;
}

/* The triangles lie inside a curved shape, so they fall a little short. */
static void check_solid(slc_shape *shape, float volume, float edge_length) {
    const soup *solid = tessellate(shape, 48);
    cr_assert_leq(solid->volume, volume * 1.0001f);
    cr_assert_geq(solid->volume, volume * 0.985f);
    cr_assert_lt(v3_length(solid->area), 1e-3f);
    cr_assert_float_eq(solid->active_length, 2 * edge_length, 0.01f * edge_length + 1e-6f);
}

static slc_vec3 farthest_of_cloud(const slc_shape_question *question, const void *data) {
    const slc_vec3 *points = data;
    slc_vec3 best = points[0];
    for (uint32_t i = 1; i < 100; i++) {
        best = v3_dot(v3_sub(points[i], best), question->direction) > 0 ? points[i] : best;
    }
    return best;
}

Test(triangles, solids_have_their_volumes_and_edges) {
    slc_shape *capsule;
    assert_ok(
        slc_shape_create_capsule(&(slc_capsule_desc){.radius = 1, .half_height = 3}, &capsule));
    check_solid(capsule, PI * 6 + PI * 4 / 3, 0);
    check_solid(new_sphere(2), PI * 32 / 3, 0);
    check_solid(new_box(1, 2, 3), 48, 48);
    cr_assert_eq(tessellate(new_box(1, 0.01f, 300), 0)->count, 12);
}

static slc_shape *new_scaled(slc_shape *source, slc_vec3 scale) {
    slc_shape *shape;
    assert_ok(slc_shape_create_scaled(&(slc_scaled_desc){source, .scale = scale}, &shape));
    slc_shape_release(source);
    return shape;
}

Test(triangles, round_and_rounded_solids_have_their_volumes_and_edges) {
    slc_shape *shape;
    assert_ok(slc_shape_create_cylinder(&(slc_cylinder_desc){2, .half_height = 1}, &shape));
    check_solid(shape, PI * 8, PI * 8);
    assert_ok(slc_shape_create_tapered_cylinder(
        &(slc_tapered_cylinder_desc){2, 1, .half_height = 1.5f}, &shape));
    check_solid(shape, PI * 7, PI * 6);
    assert_ok(slc_shape_create_cone(&(slc_cone_desc){1, .half_height = 3}, &shape));
    check_solid(shape, PI * 2, PI * 2);

    /* Steiner's formula, for a cube of side 2 that is rounded by a half. */
    const float rounded_cube = 8 + 24 * 0.5f + 6 * PI * 0.25f + PI / 6;
    slc_vec3 corners[8];
    for (uint32_t i = 0; i < 8; i++) {
        corners[i] = basis_rotate(&(basis){{0.6f, 0.8f, 0}, {-0.8f, 0.6f, 0}, {0, 0, 1}},
                                  v3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1));
    }
    assert_ok(slc_shape_create_box(&(slc_box_desc){{1, 1, 1}, .rounding = 0.5f}, &shape));
    check_solid(shape, rounded_cube, 0);
    assert_ok(slc_shape_create_hull(&(slc_hull_desc){corners, 8, .rounding = 0.5f}, &shape));
    check_solid(shape, rounded_cube, 0);
}

Test(triangles, scaled_shapes_face_outward_though_mirrored) {
    const slc_vec3 mirror = {-2, 1, 3};
    check_solid(new_scaled(new_sphere(1), mirror), PI * 8, 0);
    const slc_compound_child children[] = {{new_box(1, 1, 1), .position.x = 4},
                                           {new_sphere(9), .flags = SLC_CHILD_DISABLED}};
    check_solid(new_scaled(new_compound(children, 2), mirror), 48, 48);

    const slc_vec3 vertices[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const uint32_t indices[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
    slc_shape *mesh;
    assert_ok(slc_shape_create_mesh(
        &(slc_mesh_desc){vertices, 4, .triangles = indices, .triangle_count = 4}, &mesh));
    check_solid(new_scaled(mesh, mirror), 1, 6 + sqrtf(5) + sqrtf(10) + sqrtf(13));
}

static slc_vec3 farthest_of_square(const slc_shape_question *question, const void *data) {
    (void)data;
    return v3(copysignf(1, question->direction.x), 0, copysignf(1, question->direction.z));
}

Test(triangles, a_flat_custom_shape_is_a_thin_slab) {
    slc_shape *square;
    assert_ok(
        slc_shape_create_custom(&(slc_custom_shape_desc){.support = farthest_of_square}, &square));
    const soup *slab = tessellate(square, 0);
    cr_assert_eq(slab->count, 12);
    cr_assert_lt(slab->volume, 1e-3f);
}

Test(triangles, a_sphere_has_its_own_corners_and_normals) {
    const soup *ball = tessellate(new_sphere(2), 0);
    cr_assert_eq(ball->count, 24 * 2 * 11);
    for (uint32_t i = 0; i < 3 * ball->count; i++) {
        const slc_vec3 corner = ball->triangles[i / 3].corners[i % 3];
        cr_assert_float_eq(v3_length(corner), 2, 1e-5f);
        cr_assert_gt(v3_dot(corner, ball->triangles[i / 3].normals[i % 3]), 2 * 0.995f);
    }
}

Test(triangles, a_custom_polytope_gives_what_the_hull_of_its_corners_does) {
    for (uint32_t seed = 0; seed < 8; seed++) {
        rng random = {seed};
        slc_vec3 points[100];
        for (uint32_t i = 0; i < 100; i++) {
            points[i] = rng_vector(&random, -1, 1);
        }
        slc_shape *hull, *custom;
        assert_ok(slc_shape_create_hull(&(slc_hull_desc){points, .point_count = 100}, &hull));
        assert_ok(slc_shape_create_custom(
            &(slc_custom_shape_desc){farthest_of_cloud, .data = points}, &custom));
        const float volume = tessellate(hull, 0)->volume;
        const float sampled = tessellate(custom, 8)->volume;
        cr_assert_float_eq(sampled, volume, 1e-3f, "seed %u", seed);
    }
}

Test(triangles, a_compound_places_and_labels_its_children) {
    const slc_compound_child inner[] = {{new_box(1, 1, 1), .position.x = 4}};
    const slc_compound_child outer[] = {
        {new_compound(inner, 1), .rotation = {0, 0, 0.70710678f, 0.70710678f}, .material = 7},
        {new_box(1, 1, 1), .position.z = -9}};
    const soup *both = tessellate(new_compound(outer, 2), 0);
    cr_assert_eq(both->count, 24);
    cr_assert_eq(both->triangles[0].sub_shape, 2);
    cr_assert_eq(both->triangles[0].material, 7);
    cr_assert_float_eq(both->triangles[0].corners[0].y, 4, 1.001f);
    cr_assert_eq(both->triangles[23].sub_shape, 3);
    cr_assert_eq(both->triangles[23].material, 0);
    cr_assert_float_eq(both->triangles[23].corners[0].z, -9, 1.001f);
}

/* Two cells in a row, whose shared edge is at this height. Their border is 2 + 4 slopes long. */
static const soup *folded_field(float fold) {
    const float heights[] = {0, fold, 0, 0, fold, 0};
    slc_shape *field;
    assert_ok(slc_shape_create_height_field(
        &(slc_height_field_desc){heights, .count_x = 3, .count_z = 2}, &field));
    return tessellate(field, 0);
}

Test(triangles, a_ridge_and_a_border_are_active_and_a_valley_is_not) {
    cr_assert_float_eq(folded_field(0)->active_length, 6, 1e-4f);
    cr_assert_float_eq(folded_field(-0.75f)->active_length, 7, 1e-4f);
    cr_assert_float_eq(folded_field(0.75f)->active_length, 7 + 2, 1e-4f);
}

Test(triangles, a_mesh_keeps_the_hosts_indices_and_materials) {
    const slc_vec3 vertices[] = {{0, 0, 0}, {0, 0, 1}, {1, 0, 0}};
    const uint32_t indices[] = {0, 0, 1, 0, 1, 2}, materials[] = {5, 6};
    slc_shape *mesh;
    assert_ok(slc_shape_create_mesh(&(slc_mesh_desc){vertices, 3, .triangles = indices,
                                                     .triangle_count = 2, .materials = materials},
                                    &mesh));
    const soup *one = tessellate(mesh, 0);
    cr_assert_eq(one->count, 1);
    cr_assert_eq(one->triangles->index, 1);
    cr_assert_eq(one->triangles->material, 6);
    cr_assert_float_eq(one->area.y, 0.5f, 1e-6f);
}

Test(triangles, a_plane_is_a_square_that_faces_along_its_normal) {
    slc_shape *plane;
    assert_ok(slc_shape_create_plane(&(slc_plane_desc){{0, 0, -1}, .offset = 2}, &plane));
    const soup *square = tessellate(plane, 0);
    cr_assert_float_eq(square->area.z, -36, 1e-4f);
    cr_assert_float_eq(square->triangles[1].corners[2].z, -2, 1e-6f);
}

static void discard(const slc_triangle *triangle, void *context) {
    (void)triangle;
    (void)context;
}

Test(triangles, bad_descs_and_failing_allocations_are_refused) {
    counting_allocator counter;
    slc_shape *ball;
    assert_ok(slc_shape_create_sphere(
        &(slc_sphere_desc){1, .allocator = counting_allocator_init(&counter)}, &ball));
    assert_code(slc_shape_tessellate(ball, &(slc_tessellation_desc){0}),
                SLC_ERROR_INVALID_ARGUMENT);
    const uint32_t bad_segments[] = {4, 10, 260};
    for (uint32_t i = 0; i < 3; i++) {
        const slc_tessellation_desc desc = {discard, .segments = bad_segments[i]};
        assert_code(slc_shape_tessellate(ball, &desc), SLC_ERROR_OUT_OF_RANGE);
    }
    assert_code(
        slc_shape_tessellate(ball, &(slc_tessellation_desc){discard, .plane_half_size = NAN}),
        SLC_ERROR_NOT_FINITE);

    const slc_tessellation_desc good = {discard, .segments = 8};
    const uint64_t before = counter.calls;
    assert_ok(slc_shape_tessellate(ball, &good));
    for (uint64_t nth = counter.calls - before; nth > 0; nth--) {
        counter.fail_at = counter.calls + nth;
        assert_code(slc_shape_tessellate(ball, &good), SLC_ERROR_OUT_OF_MEMORY);
    }
    slc_shape_release(ball);
    cr_assert_eq(counting_bytes(&counter), 0);
}
