/* The capsule: all points within a radius of a segment along y. */
#include "base/validate.h"
#include "geometry/primitives/round.h"

static slc_result describe(const slc_shape *shape, slc_shape_info *info) {
    info->capsule = (slc_capsule_desc){
        .radius = shape->radius, .half_height = shape->half_size.y, .material = shape->material};
    return result_ok();
}

static d3 offset_from_axis(const slc_shape *shape, d3 point) {
    point.y -= clamp_d(point.y, -shape->half_size.y, shape->half_size.y);
    return point;
}

static bool contains(const slc_shape *shape, slc_vec3 point) {
    double radius = shape->radius;
    return d3_length_squared(offset_from_axis(shape, d3_from(point))) <= radius * radius;
}

/* The ray must enter the endless cylinder first. If that is beyond an end, only that end's cap can
 * be the way in. */
static bool cast_ray(const slc_shape *shape, slc_vec3 origin, const slc_cast_path *path,
                     slc_cast_hit *hit) {
    d3 start = d3_from(origin), direction = d3_from(path->direction);
    d3 flat_start = {start.x, 0, start.z}, flat_direction = {direction.x, 0, direction.z};
    double radius = shape->radius, half_height = shape->half_size.y, enter = 0;
    bool starts_beside = d3_length_squared(flat_start) > radius * radius;
    if (starts_beside && (d3_length_squared(flat_direction) == 0 ||
                          !line_enters_ball(flat_start, flat_direction, radius, &enter))) {
        return false;
    }
    double height = start.y + direction.y * enter;
    if (!starts_beside || fabs(height) > half_height) {
        d3 from_cap = {start.x, start.y - clamp_d(height, -half_height, half_height), start.z};
        if (!line_enters_ball(from_cap, direction, radius, &enter)) {
            return false;
        }
    }
    d3 point = d3_add_scaled(start, direction, enter);
    hit->distance = (float)enter;
    hit->point = d3_round(point);
    hit->normal = d3_round(d3_unit(offset_from_axis(shape, point)));
    return hit->distance <= path->length;
}

static void outline(const slc_shape *shape, const outline_pen *pen) {
    slc_vec3 x = v3(shape->radius, 0, 0), z = v3(0, 0, shape->radius);
    for (int side = -1; side <= 1; side += 2) {
        slc_vec3 end = v3_scale(shape->half_size, (float)side);
        slc_vec3 pole = v3(0, shape->radius * (float)side, 0);
        pen_arc(pen, end, x, z, ARC_STEPS_PER_TURN);
        pen_arc(pen, end, x, pole, ARC_STEPS_PER_TURN / 2);
        pen_arc(pen, end, z, pole, ARC_STEPS_PER_TURN / 2);
        slc_vec3 rims[2] = {v3_scale(x, (float)side), v3_scale(z, (float)side)};
        for (uint32_t rim = 0; rim < 2; rim++) {
            pen_line(pen, v3_sub(rims[rim], end), v3_add(rims[rim], end));
        }
    }
}

static const shape_operations operations = {
    .describe = describe, .cast_ray = cast_ray, .contains = contains, .outline = outline};

static slc_result create_capsule(const slc_capsule_desc *desc, slc_shape **shape) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(shape);
    SLC_TRY(slc_shape_validate_extent(desc->radius, "radius"));
    SLC_TRY(slc_validate_size(desc->half_height, "half_height"));
    shape_blueprint blueprint = {SLC_SHAPE_CAPSULE, &operations, sizeof(slc_shape), desc->material,
                                 &desc->allocator};
    SLC_TRY(slc_shape_allocate(&blueprint, shape));
    slc_shape_set_rounded_box(*shape, v3(0, desc->half_height, 0), desc->radius);
    return result_ok();
}

slc_result slc_shape_create_capsule(const slc_capsule_desc *desc, slc_shape **shape) {
    RETURN_IN_STANDARD_MODE(create_capsule(desc, shape));
}
