/* Loads any bytes as a cooked shape, and then uses what loaded. The size and the checksum are
 * mended first, so that mutations reach the code behind them. */
#include "geometry/cooked/shape_record.h"
#include "tests/fuzz/fuzz.h"

#include <sluice/sluice.h>

/* Shared children can make a small file a very large shape, which is slow but not wrong. */
#define MOST_SUB_SHAPES 1000u

static void ignore_triangle(const slc_triangle *triangle, void *context) {
    (void)triangle;
    (void)context;
}

static void use(slc_shape *shape) {
    slc_world *world = NULL;
    slc_shape *box = NULL;
    slc_body body;
    (void)slc_shape_get_info(shape, &(slc_shape_info){0});
    (void)slc_shape_create_box(&(slc_box_desc){.half_size = {1, 1, 1}}, &box);
    (void)slc_world_create(&(slc_world_desc){0}, &world);
    (void)slc_body_add(world, &(slc_body_desc){.shape = shape}, &body);
    (void)slc_body_add(world, &(slc_body_desc){.shape = box, .position = {1, 0.5f, 1}}, &body);
    (void)slc_world_step(world);
    for (slc_query_kind kind = SLC_QUERY_RAY; kind <= SLC_QUERY_COLLIDE; kind++) {
        const bool is_cast = kind <= SLC_QUERY_SWEEP;
        const slc_query query = {kind, .position = {2.5f, is_cast ? 5 : 0, 2.5f},
                                 .direction = {-0.3f, -1, -0.2f}, .length = INFINITY,
                                 .shape =
                                     kind == SLC_QUERY_RAY || kind == SLC_QUERY_POINT ? NULL : box};
        (void)slc_world_query(world, &query, &(slc_query_result){0});
    }
    (void)slc_shapes_test(&(slc_shape_test){.shape_a = shape, .shape_b = box},
                          &(slc_shape_test_result){0});
    (void)slc_shape_tessellate(shape, &(slc_tessellation_desc){ignore_triangle, .segments = 8});
    slc_shape *edited = NULL;
    (void)slc_shape_edit_height_field(
        &(slc_height_edit_desc){shape, .count_x = 1, .count_z = 1, .heights = &(float){1}},
        &edited);
    slc_shape_release(edited);
    slc_world_destroy(world);
    slc_shape_release(box);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    slc_heap heap;
    (void)slc_heap_init(&heap, &(slc_allocator){0});
    uint8_t *bytes = size ? memcpy(slc_heap_allocate(&heap, size), data, size) : NULL;
    /* One size in eight is left as it is, for the framing's own checks. */
    if (size >= 32 && size % 8 != 1) {
        store_le64(bytes + 16, size);
        store_le64(bytes + size - 8, slc_cooked_checksum(bytes, size - 8));
    }
    slc_shape *shape = NULL;
    const slc_load_desc desc = {bytes, size, .in_place = size > 0 && bytes[size - 1] & 1};
    if (!slc_failed(slc_shape_load(&desc, &shape)) && shape->sub_shape_count <= MOST_SUB_SHAPES) {
        use(shape);
    }
    slc_shape_release(shape);
    slc_heap_release(&heap, bytes, size);
    return 0;
}
