/* The exact tests behind the queries: places the shapes, picks the algorithm, and takes its answer
 * back to the world. */
#include "geometry/convex/placing.h"
#include "geometry/convex/solid.h"
#include "geometry/core/precise.h"
#include "geometry/surface/plane.h"
#include "geometry/surface/surface.h"

/* A ray that starts more than this many times a shape's reach away is first brought closer. */
#define FAR_REACHES 16

bool slc_shapes_supported(const slc_shape *a, const slc_shape *b) {
    return a->family != FAMILY_COMPOUND && b->family != FAMILY_COMPOUND &&
           (shape_is_convex(a) || shape_is_convex(b));
}

/* A plane reaches places that are too far from its own origin for a float, so it is placed at the
 * query instead. */
static bool is_placed_at_query(const slc_shape *shape) {
    return POSITIONS_ARE_DOUBLES && shape->family == FAMILY_PLANE;
}

bool slc_geometry_contains(const slc_posed_shape *target, slc_position point) {
    if (is_placed_at_query(target->shape)) {
        return slc_plane_place(target->shape, &target->pose, point).offset >= 0;
    }
    basis rotation = basis_from_quat(target->pose.rotation);
    slc_vec3 local = basis_unrotate(&rotation, position_offset(target->pose.position, point));
    return shape_contains(target->shape, local);
}

/* ---- Rays ---- */

/* How far a ray can go, from `start` relative to a convex shape, before it is anywhere near. Going
 * there in doubles keeps the rounding of the rotation in proportion to the shape. */
static double empty_stretch(const slc_shape *shape, d3 start, d3 direction) {
    double reach =
        shape->reach + fabsf(shape->centre.x) + fabsf(shape->centre.y) + fabsf(shape->centre.z);
    double closest = -d3_dot(start, direction);
    if (!shape_is_convex(shape) || closest <= FAR_REACHES * reach) {
        return 0;
    }
    return closest / d3_length_squared(direction) - 2 * reach;
}

typedef struct ray_frame {
    slc_position origin;
    const basis *rotation; /* null for none */
    const slc_cast_path *path;
} ray_frame;

SLC_INLINE void ray_hit_to_world(const ray_frame *frame, slc_cast_hit *hit) {
    if (frame->rotation) {
        hit->point = basis_rotate(frame->rotation, hit->point);
        hit->normal = basis_rotate(frame->rotation, hit->normal);
        hit->face_normal = basis_rotate(frame->rotation, hit->face_normal);
    }
    hit->position = position_add(frame->origin, hit->point);
}

static float relay_ray_hit(const slc_cast_hit *local, void *context) {
    const ray_frame *frame = context;
    slc_cast_hit hit = *local;
    ray_hit_to_world(frame, &hit);
    return frame->path->each(&hit, frame->path->context);
}

static bool start_inside(slc_position origin, const slc_cast_path *path, slc_cast_hit *hit) {
    hit->started_inside = true;
    hit->position = origin;
    hit->normal = v3_negate(path->direction);
    return true;
}

static bool cast_ray_at_plane(const slc_posed_shape *target, slc_position origin,
                              const slc_cast_path *path, slc_cast_hit *hit) {
    const half_space plane = slc_plane_place(target->shape, &target->pose, origin);
    *hit = (slc_cast_hit){.triangle = SLC_NO_INDEX, .material = target->shape->material};
    if (plane.offset >= 0) {
        return start_inside(origin, path, hit);
    }
    const bool found = slc_plane_cast_ray(plane, v3_splat(0), path, hit);
    hit->position = position_add(origin, hit->point);
    return found;
}

bool slc_geometry_cast_ray(const slc_posed_shape *target, slc_position origin,
                           const slc_cast_path *path, slc_cast_hit *hit) {
    const slc_shape *shape = target->shape;
    if (is_placed_at_query(shape)) {
        return cast_ray_at_plane(target, origin, path, hit);
    }
    d3 start = d3_between_positions(target->pose.position, origin),
       direction = d3_from(path->direction);
    double skipped = empty_stretch(shape, start, direction);
    slc_vec3 local_origin = d3_round(d3_add_scaled(start, direction, skipped));
    slc_cast_path local = *path;
    bool rotated = !shape_is_sphere(shape) && !pose_is_unrotated(&target->pose);
    basis rotation = transform_identity().rotation;
    if (rotated) {
        rotation = basis_from_quat(target->pose.rotation);
        local_origin = basis_unrotate(&rotation, local_origin);
        local.direction = basis_unrotate(&rotation, path->direction);
    }
    *hit = (slc_cast_hit){.triangle = SLC_NO_INDEX, .material = shape->material};
    if (skipped == 0 && shape_contains(shape, local_origin)) {
        return start_inside(origin, path, hit);
    }
    ray_frame frame = {target->pose.position, rotated ? &rotation : NULL, path};
    local.each = path->each ? relay_ray_hit : NULL;
    local.context = &frame;
    if (!shape_cast_ray(shape, local_origin, &local, hit)) {
        return false;
    }
    ray_hit_to_world(&frame, hit);
    hit->distance = (float)(skipped + hit->distance);
    return hit->distance <= path->length;
}

/* ---- Sweeps ---- */

static bool sweep_convex(const slc_posed_shape *target, const slc_posed_shape *mover,
                         const slc_cast_path *path, slc_cast_hit *hit) {
    *hit = (slc_cast_hit){.triangle = SLC_NO_INDEX, .material = target->shape->material};
    if (shape_is_surface(target->shape)) {
        return slc_surface_sweep(target, mover, path, hit);
    }
    /* The contact is near the target, unless that is much larger than the way there. */
    float way = v3_length(position_offset(mover->pose.position, target->pose.position));
    slc_position origin =
        way > 2 * target->shape->reach ? target->pose.position : mover->pose.position;
    convex moving = place_convex(mover->shape, &mover->pose, origin);
    bool found;
    if (target->shape->family == FAMILY_PLANE) {
        found = slc_plane_sweep(slc_plane_place(target->shape, &target->pose, origin), &moving,
                                path, hit);
    } else {
        convex still = place_convex(target->shape, &target->pose, origin);
        found = slc_convex_sweep(&still, &moving, path, hit);
    }
    hit->position = position_add(origin, hit->point);
    if (found && path->around && shape_is_convex(target->shape)) {
        slc_posed_shape there = *mover;
        there.pose.position = position_along(there.pose.position, path->direction, hit->distance);
        slc_seam_mend_hit(
            &(slc_seam){*target, there, true, path->skin + path->tolerance, path->around}, hit);
    }
    return found;
}

/* A mover that is not convex stands still while the target comes the other way. */
typedef struct opposite_sweep {
    const slc_cast_path *path;
    uint32_t material; /* the target's */
} opposite_sweep;

/* The hit is on the mover where it started. Carries it along, and across to the target. */
static void turn_hit_around(const opposite_sweep *sweep, slc_cast_hit *hit) {
    hit->position =
        position_add(position_add(hit->position, v3_scale(sweep->path->direction, hit->distance)),
                     v3_scale(hit->normal, hit->gap));
    hit->normal = v3_negate(hit->normal);
    hit->face_normal = v3_splat(0);
    hit->material = sweep->material;
}

static float relay_opposite_hit(const slc_cast_hit *opposite, void *context) {
    const opposite_sweep *sweep = context;
    slc_cast_hit hit = *opposite;
    turn_hit_around(sweep, &hit);
    return sweep->path->each(&hit, sweep->path->context);
}

bool slc_geometry_sweep(const slc_posed_shape *target, const slc_posed_shape *mover,
                        const slc_cast_path *path, slc_cast_hit *hit) {
    if (shape_is_convex(mover->shape)) {
        return sweep_convex(target, mover, path, hit);
    }
    opposite_sweep sweep = {path, target->shape->material};
    slc_cast_path opposite = *path;
    opposite.direction = v3_negate(path->direction);
    opposite.each = path->each ? relay_opposite_hit : NULL;
    opposite.context = &sweep;
    opposite.around = NULL;
    if (!sweep_convex(mover, target, &opposite, hit)) {
        return false;
    }
    turn_hit_around(&sweep, hit);
    return true;
}

/* ---- Distances and overlaps ---- */

static slc_closest_points swap_sides(slc_closest_points points) {
    return (slc_closest_points){.distance = points.distance,
                                .on_a = points.on_b,
                                .on_b = points.on_a,
                                .normal = v3_negate(points.normal),
                                .triangle = points.triangle,
                                .material_a = points.material_b,
                                .material_b = points.material_a};
}

static slc_closest_points solid_materials(const slc_posed_shape *a, const slc_posed_shape *b) {
    return (slc_closest_points){.triangle = SLC_NO_INDEX,
                                .material_a = a->shape->material,
                                .material_b = b->shape->material};
}

/* In these two, a is convex. */
static bool closest_to_convex(const slc_posed_shape *a, const slc_posed_shape *b,
                              float max_distance, slc_closest_points *closest) {
    *closest = solid_materials(a, b);
    if (shape_is_surface(b->shape)) {
        return slc_surface_closest(a, b, max_distance, closest);
    }
    slc_position origin = shared_origin(a->shape, &a->pose, b->shape, &b->pose);
    convex first = place_convex(a->shape, &a->pose, origin);
    convex_separation separation;
    if (b->shape->family == FAMILY_PLANE) {
        separation = slc_plane_separation(&first, slc_plane_place(b->shape, &b->pose, origin));
    } else {
        convex second = place_convex(b->shape, &b->pose, origin);
        if (!slc_convex_separation(&first, &second, max_distance, &separation)) {
            return false;
        }
    }
    closest->distance = separation.distance;
    closest->normal = separation.normal;
    closest->on_a = position_add(origin, separation.on_a);
    closest->on_b = position_add(origin, separation.on_b);
    return separation.distance <= max_distance;
}

static bool overlaps_convex(const slc_posed_shape *a, const slc_posed_shape *b,
                            slc_closest_points *witness) {
    if (b->shape->family == FAMILY_PLANE) {
        return closest_to_convex(a, b, 0, witness);
    }
    *witness = solid_materials(a, b);
    if (shape_is_surface(b->shape)) {
        return slc_surface_overlap(a, b, witness);
    }
    slc_position origin = shared_origin(a->shape, &a->pose, b->shape, &b->pose);
    convex first = place_convex(a->shape, &a->pose, origin);
    convex second = place_convex(b->shape, &b->pose, origin);
    return slc_convex_overlap(&first, &second);
}

bool slc_geometry_closest(const slc_posed_shape *a, const slc_posed_shape *b, float max_distance,
                          slc_closest_points *closest) {
    if (shape_is_convex(a->shape)) {
        return closest_to_convex(a, b, max_distance, closest);
    }
    bool found = closest_to_convex(b, a, max_distance, closest);
    *closest = swap_sides(*closest);
    return found;
}

bool slc_geometry_overlap(const slc_posed_shape *a, const slc_posed_shape *b,
                          slc_closest_points *witness) {
    if (shape_is_convex(a->shape)) {
        return overlaps_convex(a, b, witness);
    }
    bool found = overlaps_convex(b, a, witness);
    *witness = swap_sides(*witness);
    return found;
}
