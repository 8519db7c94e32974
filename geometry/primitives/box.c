/* The box. Contacts between two of them are in box_contact.c. */
#include "base/result.h"
#include "geometry/core/shape.h"
#include "geometry/primitives/slabs.h"

static void describe(const slc_shape *shape, slc_shape_info *info) {
    info->box = (slc_box_desc){.half_size = shape->half_size, .material = shape->material};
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

static void outline(const slc_shape *shape, const outline_pen *pen) {
    for (uint32_t corner = 0; corner < 8; corner++) {
        for (uint32_t bit = 1; bit < 8; bit *= 2) {
            if (!(corner & bit)) {
                pen_line(pen, box_corner(shape->half_size, corner),
                         box_corner(shape->half_size, corner | bit));
            }
        }
    }
}

static const shape_operations operations = {
    .describe = describe, .cast_ray = cast_ray, .contains = contains, .outline = outline};

slc_result slc_shape_create_box(const slc_box_desc *desc, slc_shape **shape) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(shape);
    for (uint32_t axis = 0; axis < 3; axis++) {
        SLC_TRY(slc_shape_validate_extent(v3_axis(desc->half_size, axis), "half_size"));
    }
    shape_blueprint blueprint = {SLC_SHAPE_BOX, &operations, sizeof(slc_shape), desc->material,
                                 &desc->allocator};
    SLC_TRY(slc_shape_allocate(&blueprint, shape));
    slc_shape_set_rounded_box(*shape, desc->half_size, 0);
    return result_ok();
}

const slc_shape *slc_shape_borrow_box(slc_shape_storage *storage, slc_vec3 half_size) {
    _Static_assert(sizeof(slc_shape) + _Alignof(slc_shape) - _Alignof(slc_shape_storage) <=
                       sizeof(slc_shape_storage),
                   "a shape must fit wherever its alignment puts it");
    size_t padding = -(uintptr_t)storage->bytes % _Alignof(slc_shape);
    slc_shape *shape = (slc_shape *)(storage->bytes + padding);
    *shape = (slc_shape){.operations = &operations,
                         .type = SLC_SHAPE_BOX,
                         .family = FAMILY_CONVEX,
                         .core = CONVEX_BOX,
                         .sub_shape_count = 1};
    slc_shape_set_rounded_box(shape, half_size, 0);
    return shape;
}
