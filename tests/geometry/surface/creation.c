/* Bad data, failed allocations, reading back, and inputs that could unbalance a tree. */
#include "geometry/core/static_tree.h"
#include "tests/support/composite_fixtures.h"
#include "tests/support/counting_allocator.h"

TestSuite(creation, .timeout = 120);

static const slc_vec3 square[] = {{0, 0, 0}, {0, 0, 1}, {1, 0, 1}, {1, 0, 0}};
static const uint32_t halves[] = {0, 1, 2, 0, 2, 3};
static const float heights[] = {0, 1, 2, 3, 4, 5};

#define GOOD_MESH .vertices = square, .vertex_count = 4, .triangles = halves, .triangle_count = 2
#define GOOD_FIELD .heights = heights, .count_x = 3, .count_z = 2

typedef struct refusal {
    slc_code code;
    const char *argument;
    uint32_t index;
} refusal;

static void assert_refused(slc_result result, const slc_shape *shape, refusal wanted) {
    cr_assert_eq(result.code, wanted.code, "%s gave %d", wanted.argument, result.code);
    cr_assert_str_eq(result.argument, wanted.argument);
    cr_assert_eq(result.index, wanted.index, "%s", wanted.argument);
    cr_assert_null(shape);
}

static void mesh_refused(slc_mesh_desc desc, slc_code code, const char *argument, uint32_t index) {
    slc_shape *shape = NULL;
    slc_result result = slc_shape_create_mesh(&desc, &shape);
    assert_refused(result, shape, (refusal){code, argument, index});
}

static void field_refused(slc_height_field_desc desc, slc_code code, const char *argument,
                          uint32_t index) {
    slc_shape *shape = NULL;
    slc_result result = slc_shape_create_height_field(&desc, &shape);
    assert_refused(result, shape, (refusal){code, argument, index});
}

static void child_refused(slc_compound_child child, slc_code code, const char *argument) {
    slc_shape *shape = NULL, *ball = sphere_of(1);
    slc_compound_desc desc = {(slc_compound_child[]){{.shape = ball}, child}, .child_count = 2};
    slc_result result = slc_shape_create_compound(&desc, &shape);
    assert_refused(result, shape, (refusal){code, argument, 1});
    slc_shape_release(ball);
}

Test(creation, a_bad_mesh_is_refused_by_name) {
    const slc_code invalid = SLC_ERROR_INVALID_ARGUMENT;
    mesh_refused((slc_mesh_desc){0}, invalid, "vertex_count", SLC_NO_INDEX);
    mesh_refused((slc_mesh_desc){square, .vertex_count = 4}, invalid, "triangle_count",
                 SLC_NO_INDEX);
    mesh_refused((slc_mesh_desc){square, 4, .triangle_count = 1}, invalid, "triangles",
                 SLC_NO_INDEX);
    mesh_refused((slc_mesh_desc){GOOD_MESH, .vertex_stride = 8}, invalid, "vertex_stride",
                 SLC_NO_INDEX);
    mesh_refused((slc_mesh_desc){GOOD_MESH, .triangle_stride = 6}, invalid, "triangle_stride",
                 SLC_NO_INDEX);
    slc_mesh_desc desc = {GOOD_MESH};
    desc.vertex_count = 3;
    mesh_refused(desc, SLC_ERROR_OUT_OF_RANGE, "triangles", 1);
    desc.triangle_count = 1;
    desc.vertices = (slc_vec3[]){{0, 0, 0}, {1, 1, 1}, {0, NAN, 0}};
    mesh_refused(desc, SLC_ERROR_NOT_FINITE, "vertices", 2);
    desc.vertices = (slc_vec3[]){{0, 0, 0}, {2e12f, 1, 1}, {0, 1, 0}};
    mesh_refused(desc, SLC_ERROR_OUT_OF_RANGE, "vertices", 1);
    desc.vertices = (slc_vec3[]){{0, 0, 0}, {1, 1, 1}, {2, 2, 2}};
    mesh_refused(desc, invalid, "triangles", SLC_NO_INDEX);
    desc.triangle_count = UINT32_MAX;
    mesh_refused(desc, SLC_ERROR_LIMIT, "triangle_count", SLC_NO_INDEX);
}

Test(creation, a_bad_height_field_is_refused_by_name) {
    const slc_code invalid = SLC_ERROR_INVALID_ARGUMENT, range = SLC_ERROR_OUT_OF_RANGE;
    const uint32_t none = SLC_NO_INDEX;
    typedef slc_height_field_desc desc;
    field_refused((desc){heights, 1, .count_z = 6}, invalid, "count_x", none);
    field_refused((desc){NULL, 2, .count_z = 2}, invalid, "heights", none);
    field_refused((desc){heights, 65537, .count_z = 65537}, SLC_ERROR_LIMIT, "count_z", none);
    field_refused((desc){GOOD_FIELD, .spacing_z = -1}, range, "spacing_z", none);
    field_refused((desc){GOOD_FIELD, .spacing_x = 9e11f}, range, "spacing_x", none);
    field_refused((desc){GOOD_FIELD, .spacing_x = 1e-30f}, range, "spacing_x", none);
    field_refused((desc){GOOD_FIELD, .spacing_x = NAN}, SLC_ERROR_NOT_FINITE, "spacing_x", none);
    field_refused((desc){(float[]){0, 0, 0, INFINITY}, 2, .count_z = 2}, SLC_ERROR_NOT_FINITE,
                  "heights", 3);
}

Test(creation, c6_a_bad_compound_is_refused_by_name) {
    const slc_code invalid = SLC_ERROR_INVALID_ARGUMENT;
    slc_shape *shape = NULL;
    slc_result result = slc_shape_create_compound(&(slc_compound_desc){0}, &shape);
    assert_refused(result, shape, (refusal){invalid, "child_count", SLC_NO_INDEX});
    shape = sphere_of(1);
    child_refused((slc_compound_child){0}, invalid, "children.shape");
    child_refused((slc_compound_child){shape, .position.y = NAN}, SLC_ERROR_NOT_FINITE,
                  "children.position");
    child_refused((slc_compound_child){shape, .rotation.w = 2}, invalid, "children.rotation");
    child_refused((slc_compound_child){shape, .flags = 64}, invalid, "children.flags");
    for (uint32_t depth = 0; depth < SLC_MAX_COMPOUND_DEPTH; depth++) {
        slc_shape *outer = compound_of(&(slc_compound_child){.shape = shape}, 1);
        slc_shape_release(shape);
        shape = outer;
    }
    child_refused((slc_compound_child){.shape = shape}, SLC_ERROR_LIMIT, "children.shape");
    slc_shape_release(shape);
}

static slc_result create_one(uint32_t kind, slc_allocator allocator, slc_shape *child,
                             slc_shape **shape) {
    if (kind == 0) {
        return slc_shape_create_mesh(&(slc_mesh_desc){GOOD_MESH, .allocator = allocator}, shape);
    }
    if (kind == 1) {
        return slc_shape_create_height_field(
            &(slc_height_field_desc){GOOD_FIELD, .allocator = allocator}, shape);
    }
    return slc_shape_create_compound(
        &(slc_compound_desc){&(slc_compound_child){.shape = child}, 1, .allocator = allocator},
        shape);
}

Test(creation, every_allocation_may_fail) {
    slc_shape *ball = sphere_of(1);
    for (uint32_t kind = 0; kind < 3; kind++) {
        slc_shape *shape = NULL;
        for (uint64_t fail_at = 1; !shape; fail_at++) {
            counting_allocator counter;
            slc_allocator allocator = counting_allocator_init(&counter);
            counter.fail_at = fail_at;
            slc_result result = create_one(kind, allocator, ball, &shape);
            cr_assert_eq(result.code, counter.calls < fail_at ? SLC_OK : SLC_ERROR_OUT_OF_MEMORY);
            slc_shape_release(shape);
            cr_assert_eq(counting_bytes(&counter), 0);
        }
    }
    slc_shape_release(ball);
}

Test(creation, shapes_read_back_as_they_were_given) {
    const float padded[4][5] = {{0, 0, 0, NAN}, {0, 0, 1, NAN}, {1, 0, 1, NAN}, {1, 0, 0, NAN}};
    slc_shape *mesh, *field;
    slc_shape_info info;
    slc_mesh_desc mesh_desc = {padded, 4,  sizeof padded[0],   (uint32_t[]){0, 1, 2, 99, 0, 2, 3},
                               2,      16, (uint32_t[]){4, 5}, .two_sided = true};
    assert_ok(slc_shape_create_mesh(&mesh_desc, &mesh));
    assert_ok(slc_shape_get_info(mesh, &info));
    cr_assert(memcmp(info.mesh.vertices, square, sizeof square) == 0);
    cr_assert(memcmp(info.mesh.triangles, halves, sizeof halves) == 0);
    cr_assert(info.mesh.two_sided && info.mesh.materials[1] == 5 && info.mesh.triangle_count == 2);

    slc_height_field_desc field_desc = {GOOD_FIELD, .holes = (uint8_t[]){0, 1}, .spacing_z = 3};
    assert_ok(slc_shape_create_height_field(&field_desc, &field));
    assert_ok(slc_shape_get_info(field, &info));
    cr_assert(memcmp(info.height_field.heights, heights, sizeof heights) == 0);
    cr_assert(info.height_field.holes[1] && !info.height_field.materials);
    cr_assert_eq(distance_between(info.local_bounds.max, v3(1, 4, 3)), 0);
    slc_shape_release(mesh);
    slc_shape_release(field);
}

static uint32_t depth_below(const static_tree *tree, uint32_t index, uint32_t *items) {
    const static_node *node = &tree->nodes[index];
    uint32_t deepest = 0;
    for (uint32_t used = node->used; used; used &= used - 1) {
        const uint32_t child = node->children[lowest_bit(used)];
        *items += child >= STATIC_LEAF;
        deepest = max_u32(deepest, child >= STATIC_LEAF ? 0 : depth_below(tree, child, items));
    }
    return deepest + 1;
}

Test(creation, a_tree_stays_shallow_over_coincident_and_exponential_items) {
    enum {
        COUNT = 5000
    };
    static static_item items[COUNT];
    slc_heap heap;
    assert_ok(slc_heap_init(&heap, &(slc_allocator){0}));
    for (uint32_t layout = 0; layout < 2; layout++) {
        for (uint32_t i = 0; i < COUNT; i++) {
            float far = layout ? ldexpf(1, 39 - (int)(i / 3 % 160)) : 0;
            slc_vec3 centre = {i % 3 == 0 ? far : 0, i % 3 == 1 ? far : 0, i % 3 == 2 ? far : 0};
            items[i] = (static_item){bounds_around(centre, v3_splat(far / 4)), i};
        }
        static_tree tree;
        uint32_t held = 0;
        cr_assert(static_tree_build(&tree, &heap, items, COUNT));
        cr_assert_leq(depth_below(&tree, 0, &held), layout ? STATIC_TREE_MAX_DEPTH : 8);
        cr_assert_eq(held, COUNT);
        slc_static_tree_destroy(&tree, &heap);
    }
}
