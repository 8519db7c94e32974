/* Puts a shape from a file through all that reads it. Nothing is asserted: the answers of a crafted
 * shape may be anything, and it is for a sanitizer or a timeout to object. */
#ifndef SLUICE_TESTS_SUPPORT_USE_SHAPE_H
#define SLUICE_TESTS_SUPPORT_USE_SHAPE_H

#include "geometry/cooked/shape_record.h"

#include <sluice/sluice.h>

/* Sets the size and the checksum of a cooked file, so that changes reach the code behind them. */
static inline void seal_cooked_file(uint8_t *bytes, size_t size) {
    store_le64(bytes + 16, size);
    store_le64(bytes + size - 8, slc_cooked_checksum(bytes, size - 8));
}

static inline void ignore_triangle(const slc_triangle *triangle, void *context) {
    (void)triangle;
    (void)context;
}

static inline void ignore_line(const slc_line *line, void *context) {
    (void)line;
    (void)context;
}

static inline bool ignore_bytes(const slc_bytes *bytes, void *context) {
    (void)bytes;
    (void)context;
    return true;
}

static inline void use_in_world(slc_shape *shape, slc_shape *probe) {
    const slc_position middle = position_add((slc_position){0}, shape->centre);
    slc_world *world = NULL;
    slc_body body;
    (void)slc_world_create(&(slc_world_desc){0}, &world);
    (void)slc_body_add(world, &(slc_body_desc){.shape = shape}, &body);
    (void)slc_body_add(world, &(slc_body_desc){.shape = probe, .position = middle}, &body);
    (void)slc_world_step(world);
    for (slc_query_kind kind = SLC_QUERY_RAY; kind <= SLC_QUERY_COLLIDE; kind++) {
        slc_hit hits[4];
        slc_query query = {kind, .position = middle};
        query.shape = kind == SLC_QUERY_RAY || kind == SLC_QUERY_POINT ? NULL : probe;
        if (kind <= SLC_QUERY_SWEEP) {
            query.position = position_add(middle, v3(1.5f, 5, 1));
            query.direction = v3(-0.3f, -1, -0.2f);
            query.length = INFINITY;
        }
        (void)slc_world_query(world, &query, &(slc_query_result){hits, .capacity = 4});
    }
    (void)slc_world_draw(world, &(slc_draw_desc){.line = ignore_line});
    slc_world_destroy(world);
}

static inline void use_shape(slc_shape *shape) {
    slc_shape *box = NULL, *edited = NULL;
    (void)slc_shape_create_box(&(slc_box_desc){.half_size = {1, 1, 1}}, &box);
    use_in_world(shape, box);
    (void)slc_shapes_test(&(slc_shape_test){.shape_a = shape, .shape_b = box},
                          &(slc_shape_test_result){0});
    (void)slc_shape_get_info(shape, &(slc_shape_info){0});
    (void)slc_shape_get_mass(shape, &(slc_mass){0});
    (void)slc_shape_tessellate(shape, &(slc_tessellation_desc){ignore_triangle, .segments = 8});
    (void)slc_shape_save(shape, &(slc_writer){.write = ignore_bytes});
    (void)slc_shape_edit_height_field(
        &(slc_height_edit_desc){shape, .count_x = 1, .count_z = 1, .heights = &(float){1}},
        &edited);
    slc_shape_release(edited);
    slc_shape_release(box);
}

#endif
