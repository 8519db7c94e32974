/* The box. Contacts between two of them are in box_contact.c. */
#include "base/validate.h"
#include "geometry/core/shape.h"
#include "geometry/primitives/slabs.h"

static slc_result describe(const slc_shape *shape, slc_shape_info *info) {
    info->box = (slc_box_desc){
        .half_size = shape->half_size, .material = shape->material, .rounding = shape->radius};
    return result_ok();
}

static bool contains(const slc_shape *shape, slc_vec3 point) {
    return v3_largest(v3_sub(v3_abs(point), shape->half_size)) <= 0;
}

static bool cast_ray(const slc_shape *shape, slc_vec3 origin, const slc_cast_path *path,
                     slc_cast_hit *hit) {
    ray_span span = span_whole();
    for (uint32_t axis = 0; axis < 3; axis++) {
        float rate = v3_axis(path->direction, axis), half = v3_axis(shape->half_size, axis);
        float ahead = v3_axis(origin, axis) * copysignf(1, rate);
        span_clip(&span, -ahead - half, -fabsf(rate), axis);
        span_clip(&span, ahead - half, fabsf(rate), axis);
    }
    if (!span_hit(&span, origin, path, hit)) {
        return false;
    }
    uint32_t axis = span.entry_plane;
    hit->normal = along_axis(axis, -copysignf(1, v3_axis(path->direction, axis)));
    return true;
}

/* Each edge of a rounded box is two lines, where its two flat faces end. */
static void outline(const slc_shape *shape, const outline_pen *pen) {
    for (uint32_t corner = 0; corner < 8; corner++) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            uint32_t lines = corner >> axis & 1 ? 0 : shape->radius > 0 ? 2 : 1;
            for (uint32_t line = 1; line <= lines; line++) {
                slc_vec3 half =
                    v3_add(shape->half_size, along_axis((axis + line) % 3, shape->radius));
                pen_line(pen, box_corner(half, corner), box_corner(half, corner | 1u << axis));
            }
        }
    }
}

static const shape_operations operations = {
    .describe = describe, .cast_ray = cast_ray, .contains = contains, .outline = outline};
static const shape_operations rounded_operations = {.describe = describe, .outline = outline};

static slc_result create_box(const slc_box_desc *desc, slc_shape **shape) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(shape);
    for (uint32_t axis = 0; axis < 3; axis++) {
        SLC_TRY(slc_shape_validate_extent(v3_axis(desc->half_size, axis), "half_size"));
    }
    SLC_TRY(slc_validate_size(desc->rounding, "rounding"));
    shape_blueprint blueprint = {SLC_SHAPE_BOX,
                                 desc->rounding > 0 ? &rounded_operations : &operations,
                                 sizeof(slc_shape), desc->material, &desc->allocator};
    SLC_TRY(slc_shape_allocate(&blueprint, shape));
    slc_shape_set_rounded_box(*shape, desc->half_size, desc->rounding);
    return result_ok();
}

slc_result slc_shape_create_box(const slc_box_desc *desc, slc_shape **shape) {
    RETURN_IN_STANDARD_MODE(create_box(desc, shape));
}

const slc_shape *slc_shape_borrow_box(slc_shape_storage *storage, slc_vec3 half_size) {
    slc_shape *shape = shape_in_storage(storage);
    *shape = (slc_shape){.operations = &operations,
                         .type = SLC_SHAPE_BOX,
                         .family = FAMILY_CONVEX,
                         .core = CONVEX_BOX,
                         .sub_shape_count = 1};
    slc_shape_set_rounded_box(shape, half_size, 0);
    return shape;
}
