/* Finds the face under a hit, and where a ray leaves what it hit. */
#include "geometry/hit_details.h"

#include "geometry/convex/face_normal.h"
#include "geometry/surface/plane.h"
#include "geometry/triangles/triangles.h"

/* ---- Faces ---- */

typedef struct triangle_search {
    uint32_t index;
    slc_vec3 normal;
} triangle_search;

static bool find_triangle(const surface_triangle *triangle, void *context) {
    triangle_search *search = context;
    if (triangle->index == search->index) {
        search->normal = triangle_normal(triangle->corners);
    }
    return triangle->index != search->index;
}

slc_vec3 slc_geometry_face_normal(const slc_posed_shape *target, slc_position point,
                                  slc_vec3 normal, slc_vec3 toward, uint32_t triangle) {
    const slc_shape *shape = target->shape;
    if (shape->family == FAMILY_PLANE ||
        (shape_is_convex(shape) && shape->core <= CONVEX_SEGMENT)) {
        return normal;
    }
    const transform frame = transform_of_rotation(target->pose.rotation);
    const slc_vec3 offset = position_offset(target->pose.position, point);
    const float rounding = position_rounding(point);
    if (shape_is_convex(shape)) {
        const convex solid = convex_from_shape(shape, &frame);
        return slc_convex_face_normal(&solid, v3_add_scaled(offset, normal, rounding), normal,
                                      toward);
    }
    /* A point of contact may lie a little off its triangle. */
    const slc_vec3 local = transform_to_local(&frame, offset);
    const probe near =
        probe_region(bounds_pad_for_rounding(bounds_around(local, v3_splat(rounding + 1e-3f))));
    triangle_search search = {triangle, basis_unrotate(&frame.rotation, normal)};
    (void)slc_surface_walk(as_surface(shape), &near, find_triangle, &search);
    const slc_vec3 front = basis_rotate(&frame.rotation, search.normal);
    return v3_dot(front, normal) < -CONTACT_SLACK ? v3_negate(front) : front;
}

/* ---- Exits ---- */

typedef struct exit_search {
    float entry;
    slc_cast_hit *way_out;
} exit_search;

static float keep_first_back_face(const slc_cast_hit *hit, void *context) {
    const exit_search *search = context;
    slc_cast_hit *way_out = search->way_out;
    if (hit->back_face && hit->distance >= search->entry &&
        cast_prefers(way_out, hit->distance, hit->triangle)) {
        *way_out = *hit;
        way_out->normal = v3_negate(hit->normal);
    }
    return way_out->distance;
}

/* It is where the opposite ray enters. One that only touched the shape may miss it coming back. */
static void leave_solid(const slc_posed_shape *target, slc_vec3 direction,
                        const slc_cast_hit *entry, slc_cast_hit *way_out) {
    const float across = 2.5f * target->shape->reach;
    const slc_posed_shape centred = {target->shape, {.rotation = target->pose.rotation}};
    const slc_position beyond =
        position_along(position_shift(entry->position, target->pose.position), direction, across);
    const slc_cast_path back = {.direction = v3_negate(direction), .length = across};
    if (!slc_geometry_cast_ray(&centred, beyond, &back, way_out)) {
        *way_out = (slc_cast_hit){.distance = across, .normal = entry->normal};
    }
    way_out->distance = entry->distance + (across - way_out->distance);
}

slc_cast_hit slc_geometry_find_exit(const slc_posed_shape *target, slc_position origin,
                                    slc_vec3 direction, const slc_cast_hit *entry) {
    slc_cast_hit way_out = {.distance = INFINITY, .triangle = SLC_NO_INDEX};
    if (shape_is_convex(target->shape)) {
        leave_solid(target, direction, entry, &way_out);
    } else if (shape_is_surface(target->shape)) {
        exit_search search = {entry->distance, &way_out};
        const slc_cast_path path = {.direction = direction,
                                    .length = INFINITY,
                                    .back_faces = true,
                                    .each = keep_first_back_face,
                                    .context = &search};
        slc_cast_hit unused;
        (void)slc_geometry_cast_ray(target, origin, &path, &unused);
    } else {
        const half_space plane = slc_plane_place(target->shape, &target->pose, origin);
        const float rise = v3_dot(plane.normal, direction);
        if (rise > 0) {
            way_out.distance = max_f(plane.offset / rise, entry->distance);
            way_out.normal = plane.normal;
        }
    }
    return way_out;
}

bool slc_geometry_encloses(const slc_posed_shape *target, slc_position point) {
    const basis rotation = basis_from_quat(target->pose.rotation);
    return shape_is_surface(target->shape) &&
           slc_surface_encloses(
               target->shape,
               basis_unrotate(&rotation, position_offset(target->pose.position, point)));
}
