/* The sphere. */
#include "base/result.h"
#include "geometry/primitives/round.h"

static slc_result describe(const slc_shape *shape, slc_shape_info *info) {
    info->sphere = (slc_sphere_desc){.radius = shape->radius, .material = shape->material};
    return result_ok();
}

static bool contains(const slc_shape *shape, slc_vec3 point) {
    return v3_length_squared(point) <= shape->radius * shape->radius;
}

static bool cast_ray(const slc_shape *shape, slc_vec3 origin, const slc_cast_path *path,
                     slc_cast_hit *hit) {
    d3 start = d3_from(origin), direction = d3_from(path->direction);
    double enter;
    if (!line_enters_ball(start, direction, shape->radius, &enter)) {
        return false;
    }
    d3 point = d3_add_scaled(start, direction, enter);
    hit->distance = (float)enter;
    hit->point = d3_round(point);
    hit->normal = d3_round(d3_unit(point));
    return hit->distance <= path->length;
}

static void outline(const slc_shape *shape, const outline_pen *pen) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        pen_arc(pen, v3_splat(0), along_axis(axis, shape->radius),
                along_axis((axis + 1) % 3, shape->radius), ARC_STEPS_PER_TURN);
    }
}

static const shape_operations operations = {
    .describe = describe, .cast_ray = cast_ray, .contains = contains, .outline = outline};

static slc_result create_sphere(const slc_sphere_desc *desc, slc_shape **shape) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(shape);
    SLC_TRY(slc_shape_validate_extent(desc->radius, "radius"));
    shape_blueprint blueprint = {SLC_SHAPE_SPHERE, &operations, sizeof(slc_shape), desc->material,
                                 &desc->allocator};
    SLC_TRY(slc_shape_allocate(&blueprint, shape));
    slc_shape_set_rounded_box(*shape, v3_splat(0), desc->radius);
    return result_ok();
}

slc_result slc_shape_create_sphere(const slc_sphere_desc *desc, slc_shape **shape) {
    RETURN_IN_STANDARD_MODE(create_sphere(desc, shape));
}
