/* The plane, a solid half-space, and its tests against convex shapes. */
#include "geometry/surface/plane.h"

#include "base/validate.h"
#include "geometry/core/linear_map.h"
#include "geometry/primitives/slabs.h"

/* A slope that is no more than the rounding of a unit vector. */
#define LEVEL_SLOPE 1e-6f
#define OUTLINE_HALF_CELLS 5
#define OUTLINE_CELL_SIZE 2.0f

typedef struct plane_shape {
    slc_shape base;
    half_space local;
    slc_vec3 given_normal; /* as in the desc, which then makes the same plane bit for bit */
    float given_offset;
} plane_shape;

static half_space local_plane(const slc_shape *shape) {
    return ((const plane_shape *)shape)->local;
}

static float height_above(half_space plane, slc_vec3 point) {
    return v3_dot(plane.normal, point) - plane.offset;
}

half_space slc_plane_place(const slc_shape *plane, const slc_pose *pose, slc_position origin) {
    half_space local = local_plane(plane);
    basis rotation = basis_from_quat(pose->rotation);
    slc_vec3 normal = basis_rotate(&rotation, local.normal);
    double shift = d3_dot(d3_from(normal), d3_between_positions(origin, pose->position));
    return (half_space){normal, (float)(local.offset + shift)};
}

static slc_result describe(const slc_shape *shape, slc_shape_info *info) {
    const plane_shape *plane = (const plane_shape *)shape;
    info->plane = (slc_plane_desc){
        .normal = plane->given_normal, .offset = plane->given_offset, .material = shape->material};
    return result_ok();
}

/* Only a plane that faces exactly along an axis has a side on which it ends. */
static slc_bounds bounds(const slc_shape *shape, const slc_pose *pose) {
    const slc_position origin = origin_near(pose->position);
    half_space plane = slc_plane_place(shape, pose, origin);
    slc_coordinate low[3] = {-SLC_MAX_COORDINATE, -SLC_MAX_COORDINATE, -SLC_MAX_COORDINATE};
    slc_coordinate high[3] = {SLC_MAX_COORDINATE, SLC_MAX_COORDINATE, SLC_MAX_COORDINATE};
    uint32_t axis = v3_largest_axis(v3_abs(plane.normal));
    float facing = v3_axis(plane.normal, axis);
    if (v3_is_zero(v3_sub(plane.normal, along_axis(axis, facing)))) {
        (facing > 0 ? high : low)[axis] = plane.offset / facing;
        if (POSITIONS_ARE_DOUBLES) {
            (facing > 0 ? high : low)[axis] += position_axis(origin, axis);
        }
    }
    return (slc_bounds){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

static bool contains(const slc_shape *shape, slc_vec3 point) {
    return height_above(local_plane(shape), point) <= 0;
}

bool slc_plane_cast_ray(half_space plane, slc_vec3 origin, const slc_cast_path *path,
                        slc_cast_hit *hit) {
    ray_span span = span_whole();
    span_clip(&span, height_above(plane, origin), v3_dot(plane.normal, path->direction), 0);
    hit->normal = plane.normal;
    return span_hit(&span, origin, path, hit);
}

static bool cast_ray(const slc_shape *shape, slc_vec3 origin, const slc_cast_path *path,
                     slc_cast_hit *hit) {
    return slc_plane_cast_ray(local_plane(shape), origin, path, hit);
}

/* A patch of grid around the point nearest to the shape's origin, and the normal. */
static void outline(const slc_shape *shape, const outline_pen *pen) {
    half_space plane = local_plane(shape);
    slc_vec3 centre = v3_scale(plane.normal, plane.offset);
    slc_vec3 u = v3_scale(d3_round(d3_perpendicular(d3_from(plane.normal))), OUTLINE_CELL_SIZE);
    slc_vec3 axes[2] = {u, v3_cross(plane.normal, u)};
    for (int line = -OUTLINE_HALF_CELLS; line <= OUTLINE_HALF_CELLS; line++) {
        for (uint32_t axis = 0; axis < 2; axis++) {
            slc_vec3 middle = v3_add_scaled(centre, axes[axis], (float)line);
            slc_vec3 half = v3_scale(axes[1 - axis], OUTLINE_HALF_CELLS);
            pen_line(pen, v3_sub(middle, half), v3_add(middle, half));
        }
    }
    pen_line(pen, centre, v3_add(centre, plane.normal));
}

static const shape_operations operations = {.describe = describe,
                                            .bounds = bounds,
                                            .cast_ray = cast_ray,
                                            .contains = contains,
                                            .outline = outline};

static slc_result create_plane(const slc_plane_desc *desc, slc_shape **shape) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(shape);
    SLC_TRY(slc_validate_vector(desc->normal, "normal"));
    SLC_TRY(slc_validate_scalar(desc->offset, "offset"));
    slc_vec3 normal = v3_is_zero(desc->normal) ? v3(0, 1, 0) : desc->normal;
    double offset = desc->offset / sqrt(d3_length_squared(d3_from(normal)));
    if (fabs(offset) > SLC_MAX_COORDINATE) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "normal",
                            "is so short that the plane lies beyond the limit of 1e12");
    }
    shape_blueprint blueprint = {SLC_SHAPE_PLANE, &operations, sizeof(plane_shape), desc->material,
                                 &desc->allocator};
    SLC_TRY(slc_shape_allocate(&blueprint, shape));
    plane_shape *plane = (plane_shape *)*shape;
    plane->local = (half_space){unit_vector(normal), (float)offset};
    plane->given_normal = normal;
    plane->given_offset = desc->offset;
    slc_shape_set_bounds(*shape, bounds_rounded(bounds(*shape, &(slc_pose){0})));
    (*shape)->reach = INFINITY;
    return result_ok();
}

slc_result slc_shape_create_plane(const slc_plane_desc *desc, slc_shape **shape) {
    RETURN_IN_STANDARD_MODE(create_plane(desc, shape));
}

void slc_plane_scale(slc_shape *scaled, const basis *map) {
    const half_space source = local_plane(scaled->source);
    const linear_map both = linear_map_of(map);
    const slc_vec3 normal = basis_unrotate(&both.inverse, source.normal);
    ((plane_shape *)scaled)->local = (half_space){
        unit_vector(normal), (float)(source.offset / sqrt(d3_length_squared(d3_from(normal))))};
    scaled->operations = &operations;
    scaled->block_size = sizeof(plane_shape);
    const slc_pose unmoved = {0};
    slc_shape_set_bounds(scaled, bounds_seen_from(bounds(scaled, &unmoved), unmoved.position));
    scaled->reach = INFINITY;
}

static convex_separation core_point_separation(const convex *body, half_space plane,
                                               slc_vec3 core) {
    float height = height_above(plane, core);
    slc_vec3 down = v3_negate(plane.normal);
    return (convex_separation){.distance = height - body->radius,
                               .normal = down,
                               .on_a = v3_add_scaled(core, down, body->radius),
                               .on_b = v3_add_scaled(core, down, height)};
}

convex_separation slc_plane_separation(const convex *body, half_space plane) {
    return core_point_separation(body, plane, slc_convex_support(body, v3_negate(plane.normal)));
}

void slc_plane_patch(const convex *body, half_space plane, const convex_separation *separation,
                     float max_distance, contact_patch *patch) {
    convex_face face;
    slc_convex_face(body, separation->normal, &face);
    patch->count = 0;
    for (uint32_t i = 0; i < face.count; i++) {
        convex_separation corner = core_point_separation(body, plane, face.vertices[i]);
        if (corner.distance <= max_distance) {
            patch->points[patch->count++] = separation_point(&corner, face.vertex_ids[i] + 1);
        }
    }
    slc_patch_include(patch, separation, convex_slack(body));
}

bool slc_plane_sweep(half_space plane, const convex *mover, const slc_cast_path *path,
                     slc_cast_hit *hit) {
    convex_separation start = slc_plane_separation(mover, plane);
    float approach = v3_dot(start.normal, path->direction), gap = start.distance - path->skin;
    hit->started_inside = start.distance < -path->tolerance;
    hit->depth = hit->started_inside ? -start.distance : 0;
    hit->gap = min_f(start.distance, path->skin);
    hit->distance = 0;
    if (!hit->started_inside) {
        if (approach <= (gap <= path->tolerance ? LEVEL_SLOPE : 0)) {
            return false;
        }
        hit->distance = max_f(gap / approach, 0);
    }
    slc_vec3 lowest = v3_add_scaled(start.on_a, path->direction, hit->distance);
    hit->point = v3_add_scaled(lowest, plane.normal, -height_above(plane, lowest));
    hit->normal = plane.normal;
    return hit->distance <= path->length && hit->distance < INFINITY;
}
