/* Creates cylinders, cones, tapered cylinders and tapered capsules, and gives their bounds, rays
 * and outlines. */
#include "geometry/primitives/revolved.h"

#include "base/validate.h"
#include "geometry/primitives/round.h"

static slc_result describe(const slc_shape *shape, slc_shape_info *info) {
    const float bottom = as_revolved(shape)->given_radii[0];
    const float top = as_revolved(shape)->given_radii[1];
    const float half_height = as_revolved(shape)->half_height;
    const slc_allocator allocator = shape->heap.allocator;
    if (shape->type == SLC_SHAPE_CYLINDER) {
        info->cylinder =
            (slc_cylinder_desc){bottom, half_height, allocator, shape->material, shape->radius};
    } else if (shape->type == SLC_SHAPE_CONE) {
        info->cone =
            (slc_cone_desc){bottom, half_height, allocator, shape->material, shape->radius};
    } else if (shape->type == SLC_SHAPE_TAPERED_CYLINDER) {
        info->tapered_cylinder = (slc_tapered_cylinder_desc){
            bottom, top, half_height, allocator, shape->material, shape->radius};
    } else {
        info->tapered_capsule =
            (slc_tapered_capsule_desc){bottom, top, half_height, allocator, shape->material};
    }
    return result_ok();
}

/* Along each axis, a disc reaches its radius times the sine of its tilt to that axis. */
static aabb core_bounds(const revolved_shape *shape, const basis *rotation) {
    slc_vec3 spread = v3_splat(1);
    if (shape->base.core == CONVEX_DISCS) {
        slc_vec3 squares =
            v3_add(v3_mul(rotation->x, rotation->x), v3_mul(rotation->z, rotation->z));
        spread = v3(sqrtf(squares.x), sqrtf(squares.y), sqrtf(squares.z));
    }
    slc_vec3 top = v3_scale(rotation->y, shape->half_height);
    return bounds_union(bounds_around(v3_negate(top), v3_scale(spread, shape->radii[0])),
                        bounds_around(top, v3_scale(spread, shape->radii[1])));
}

static slc_bounds bounds(const slc_shape *shape, const slc_pose *pose) {
    basis rotation = basis_from_quat(pose->rotation);
    return bounds_in_world(
        bounds_inflate(core_bounds(as_revolved(shape), &rotation), shape->radius), pose->position);
}

static bool contains(const slc_shape *shape, slc_vec3 point) {
    slc_vec3 normal;
    return slc_revolved_distance(shape, point, &normal) <= shape->radius;
}

/* ---- Rays against the sharp hull of two discs ---- */

/* Narrows a ray to the stretch between the planes of the two ends. */
static bool between_ends(double half_height, double start, double rate, double span[2]) {
    if (rate == 0) {
        return fabs(start) <= half_height;
    }
    double ahead = rate > 0 ? start : -start;
    span[0] = max_d((-half_height - ahead) / fabs(rate), span[0]);
    span[1] = min_d((half_height - ahead) / fabs(rate), span[1]);
    return span[0] <= span[1];
}

/* Between the ends, the solid is where f = x^2 + z^2 - radius(y)^2 is not positive. Along the ray f
 * is a t^2 + 2 b t + c, measured from where the ray comes between them, and the way in is the root
 * at which it falls. */
static bool cast_ray(const slc_shape *shape, slc_vec3 origin, const slc_cast_path *path,
                     slc_cast_hit *hit) {
    const revolved_shape *solid = as_revolved(shape);
    const d3 way = d3_from(path->direction);
    double span[2] = {0, INFINITY};
    if (!between_ends(solid->half_height, origin.y, way.y, span)) {
        return false;
    }
    const d3 start = d3_add_scaled(d3_from(origin), way, span[0]);
    const double slope = -solid->side_upward / solid->side_outward, growth = slope * way.y;
    const double radius = solid->radii[0] + slope * (start.y + solid->half_height);
    const double a = way.x * way.x + way.z * way.z - growth * growth;
    const double b = start.x * way.x + start.z * way.z - radius * growth;
    const double c = start.x * start.x + start.z * start.z - radius * radius;
    double further = 0;
    if (c > 0) {
        const double discriminant = b * b - a * c;
        const double divisor = sqrt(max_d(discriminant, 0)) - b;
        if (discriminant < 0 || divisor <= 0) {
            return false;
        }
        further = c / divisor;
    }
    const d3 point = d3_add_scaled(start, way, further);
    const d3 outward = d3_unit((d3){point.x, 0, point.z});
    const bool through_end = (c <= 0 && span[0] > 0) || outward.y != 0;
    hit->distance = (float)(span[0] + further);
    hit->point = d3_round(point);
    hit->normal = through_end ? v3(0, point.y > 0 ? 1 : -1, 0)
                              : d3_round((d3){outward.x * solid->side_outward, solid->side_upward,
                                              outward.z * solid->side_outward});
    return span[0] + further <= span[1] && hit->distance <= path->length;
}

/* ---- Outlines ---- */

static slc_vec3 surface_point(const slc_shape *shape, slc_vec3 direction) {
    return v3_add_scaled(slc_revolved_support(shape, direction), direction, shape->radius);
}

/* The profile at four places, and a ring at each end of the side. */
static void outline(const slc_shape *shape, const outline_pen *pen) {
    const revolved_shape *solid = as_revolved(shape);
    for (uint32_t quarter = 0; quarter < 4; quarter++) {
        const slc_vec3 outward = along_axis(quarter & 1 ? 2 : 0, quarter & 2 ? -1 : 1);
        float turn[2] = {1, 0};
        slc_vec3 last = v3(0, shape->local_bounds.min.y, 0);
        for (uint32_t step = 1; step <= ARC_STEPS_PER_TURN / 2; step++) {
            arc_advance(turn);
            slc_vec3 next =
                step < ARC_STEPS_PER_TURN / 2
                    ? surface_point(shape, v3_add_scaled(v3(0, -turn[0], 0), outward, turn[1]))
                    : v3(0, shape->local_bounds.max.y, 0);
            if (!v3_is_zero(v3_sub(next, last))) {
                pen_line(pen, last, next);
            }
            last = next;
        }
    }
    for (uint32_t end = 0; end < 2; end++) {
        const bool is_ball = shape->core == CONVEX_BALLS;
        const double curved = shape->radius + (is_ball ? solid->radii[end] : 0);
        const float ring =
            (float)(curved * solid->side_outward) + (is_ball ? 0 : solid->radii[end]);
        const float height = revolved_end_height(solid, end) + (float)(curved * solid->side_upward);
        if (ring > 0) {
            pen_arc(pen, v3(0, height, 0), v3(ring, 0, 0), v3(0, 0, ring), ARC_STEPS_PER_TURN);
        }
    }
}

/* ---- Creation ---- */

static const shape_operations sharp_operations = {.describe = describe,
                                                  .bounds = bounds,
                                                  .cast_ray = cast_ray,
                                                  .contains = contains,
                                                  .outline = outline};
static const shape_operations smooth_operations = {
    .describe = describe, .bounds = bounds, .contains = contains, .outline = outline};

static void find_side(revolved_shape *shape) {
    const double narrowing = (double)shape->radii[0] - shape->radii[1];
    const double height = 2.0 * shape->half_height;
    if (shape->base.core == CONVEX_DISCS) {
        const double length = sqrt(narrowing * narrowing + height * height);
        shape->side_outward = height / length;
        shape->side_upward = narrowing / length;
    } else {
        shape->side_upward = fabs(narrowing) < height ? narrowing / height : copysign(1, narrowing);
        shape->side_outward = sqrt(1 - shape->side_upward * shape->side_upward);
    }
}

static slc_result create(slc_shape_type type, const slc_tapered_cylinder_desc *desc,
                         slc_shape **shape) {
    const bool has_balls = type == SLC_SHAPE_TAPERED_CAPSULE;
    SLC_REQUIRE(shape);
    if (type == SLC_SHAPE_CYLINDER || type == SLC_SHAPE_CONE) {
        SLC_TRY(slc_shape_validate_extent(desc->bottom_radius, "radius"));
    }
    SLC_TRY(slc_validate_size(desc->bottom_radius, "bottom_radius"));
    SLC_TRY(slc_validate_size(desc->top_radius, "top_radius"));
    if (desc->bottom_radius == 0 && desc->top_radius == 0) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "bottom_radius",
                            "is zero, as top_radius is");
    }
    SLC_TRY((has_balls ? slc_validate_size : slc_shape_validate_extent)(desc->half_height,
                                                                        "half_height"));
    SLC_TRY(slc_validate_size(desc->rounding, "rounding"));
    const shape_blueprint blueprint = {
        type, has_balls || desc->rounding > 0 ? &smooth_operations : &sharp_operations,
        sizeof(revolved_shape), desc->material, &desc->allocator};
    SLC_TRY(slc_shape_allocate(&blueprint, shape));
    revolved_shape *solid = (revolved_shape *)*shape;
    const float common = has_balls ? min_f(desc->bottom_radius, desc->top_radius) : 0;
    solid->half_height = desc->half_height;
    solid->given_radii[0] = desc->bottom_radius;
    solid->given_radii[1] = desc->top_radius;
    solid->radii[0] = desc->bottom_radius - common;
    solid->radii[1] = desc->top_radius - common;
    find_side(solid);
    const basis unrotated = transform_identity().rotation;
    slc_shape_set_bounds(*shape, core_bounds(solid, &unrotated));
    slc_shape_add_radius(*shape, common + desc->rounding);
    return result_ok();
}

slc_result slc_shape_create_cylinder(const slc_cylinder_desc *desc, slc_shape **shape) {
    SLC_REQUIRE(desc);
    const slc_tapered_cylinder_desc discs = {desc->radius,    desc->radius,   desc->half_height,
                                             desc->allocator, desc->material, desc->rounding};
    RETURN_IN_STANDARD_MODE(create(SLC_SHAPE_CYLINDER, &discs, shape));
}

slc_result slc_shape_create_cone(const slc_cone_desc *desc, slc_shape **shape) {
    SLC_REQUIRE(desc);
    const slc_tapered_cylinder_desc discs = {
        desc->radius, 0, desc->half_height, desc->allocator, desc->material, desc->rounding};
    RETURN_IN_STANDARD_MODE(create(SLC_SHAPE_CONE, &discs, shape));
}

slc_result slc_shape_create_tapered_cylinder(const slc_tapered_cylinder_desc *desc,
                                             slc_shape **shape) {
    SLC_REQUIRE(desc);
    RETURN_IN_STANDARD_MODE(create(SLC_SHAPE_TAPERED_CYLINDER, desc, shape));
}

slc_result slc_shape_create_tapered_capsule(const slc_tapered_capsule_desc *desc,
                                            slc_shape **shape) {
    SLC_REQUIRE(desc);
    const slc_tapered_cylinder_desc balls = {desc->bottom_radius, desc->top_radius,
                                             desc->half_height,   desc->allocator,
                                             desc->material,      0};
    RETURN_IN_STANDARD_MODE(create(SLC_SHAPE_TAPERED_CAPSULE, &balls, shape));
}
