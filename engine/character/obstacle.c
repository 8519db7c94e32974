/* Measures a character against one obstacle. */
#include "engine/character/obstacle.h"

#include "geometry/convex/face_normal.h"
#include "geometry/convex/solid.h"

/* Two normals with this cosine are one, but for rounding. */
#define SAME_NORMAL 0.999999f

SLC_INLINE distance_bound bound_from_plane(const convex *figure, half_space plane) {
    return (distance_bound){plane.normal, height_over(plane, lowest_point(figure, plane.normal))};
}

SLC_INLINE void keep_face(obstacle *thing, const convex *figure, distance_bound bound,
                          slc_vec3 at) {
    const slc_vec3 lowest = v3_add(lowest_point(figure, bound.normal), at);
    thing->bound = bound;
    thing->point = v3_add_scaled(lowest, bound.normal, -bound_at(&bound, at));
    thing->is_on_face = true;
}

/* The general way. */
static void keep_separation(obstacle *thing, const convex *figure, slc_vec3 at) {
    convex moved = *figure;
    moved.frame.origin = at;
    convex_separation apart;
    if (thing->source->is_measured_second) {
        (void)slc_convex_separation(&moved, &thing->piece, INFINITY, &apart);
        apart.normal = v3_negate(apart.normal);
        apart.on_a = apart.on_b;
    } else {
        (void)slc_convex_separation(&thing->piece, &moved, INFINITY, &apart);
    }
    thing->bound = (distance_bound){apart.normal, apart.distance - v3_dot(apart.normal, at)};
    thing->point = apart.on_a;
    thing->is_on_face = false;
}

/* ---- Boxes ---- */

/* The face that the character is farthest in front of. */
static distance_bound best_box_face(const convex *box, const convex *figure, slc_vec3 at,
                                    uint32_t *best_axis) {
    const basis *rotation = &box->frame.rotation;
    const slc_vec3 axes[3] = {rotation->x, rotation->y, rotation->z};
    const slc_vec3 outward = v3_sub(v3_add(at, figure->frame.origin), box->frame.origin);
    distance_bound best = {.offset = -INFINITY};
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        const slc_vec3 normal = v3_scale(axes[axis], copysignf(1, v3_dot(axes[axis], outward)));
        const float offset =
            v3_dot(normal, box->frame.origin) + v3_axis(box->shape->half_size, axis) + box->radius;
        const distance_bound face = bound_from_plane(figure, (half_space){normal, offset});
        if (bound_at(&face, at) > bound_at(&best, at)) {
            best = face;
            *best_axis = axis;
        }
    }
    return best;
}

static void measure_box(obstacle *thing, const convex *figure, slc_vec3 at) {
    uint32_t axis = 0;
    const distance_bound face = best_box_face(&thing->piece, figure, at, &axis);
    keep_face(thing, figure, face, at);
    const slc_vec3 beyond = v3_sub(v3_abs(transform_to_local(&thing->piece.frame, thing->point)),
                                   thing->piece.shape->half_size);
    if (v3_axis(beyond, (axis + 1) % 3) > 0 || v3_axis(beyond, (axis + 2) % 3) > 0) {
        keep_separation(thing, figure, at);
        thing->is_on_face = v3_dot(thing->bound.normal, face.normal) >= SAME_NORMAL;
    }
}

/* ---- Triangles ---- */

/* Whether a point is over the triangle, or no more than `slack` outside any edge. */
SLC_INLINE bool is_over(const obstacle *thing, slc_vec3 point, float slack) {
    const slc_vec3 *corners = thing->piece.corners;
    bool inside = true;
    SLC_UNROLL
    for (uint32_t edge = 0; edge < 3; edge++) {
        const slc_vec3 along = v3_sub(corners[(edge + 1) % 3], corners[edge]);
        const float inset =
            v3_dot(v3_cross(thing->face.normal, along), v3_sub(point, corners[edge]));
        inside &= inset >= (slack == 0 ? 0 : -slack * v3_length(along));
    }
    return inside;
}

static void measure_triangle(obstacle *thing, const convex *figure, slc_vec3 centre, slc_vec3 at) {
    distance_bound face = thing->face_bound;
    const bool is_behind = height_over(thing->face, v3_add(at, centre)) < 0;
    if (is_behind && thing->source->is_two_sided) {
        face = bound_from_plane(figure,
                                (half_space){v3_negate(thing->face.normal), -thing->face.offset});
    }
    keep_face(thing, figure, face, at);
    const bool faces_character = !is_behind || thing->source->is_two_sided;
    if (bound_at(&face, at) > -figure->radius && is_over(thing, thing->point, 0)) {
        return;
    }
    keep_separation(thing, figure, at);
    thing->is_on_face = v3_dot(thing->bound.normal, face.normal) >= SAME_NORMAL;
    /* A triangle under the centre is left along its normal, though a side may be nearer. So it is
     * the deepest of a floor that the character has sunk into, whose inner edges go unheeded. */
    if (faces_character && bound_at(&thing->bound, at) < -figure->radius &&
        is_over(thing, v3_add(at, centre), convex_slack(figure))) {
        keep_face(thing, figure, face, at);
    }
}

static bool cast_at_triangle(const obstacle *thing, const probe_ray *ray, float *distance,
                             slc_vec3 *normal) {
    const float height = height_over(thing->face, ray->origin);
    const float descent = -v3_dot(thing->face.normal, ray->direction);
    if (descent == 0 || (descent < 0 && !thing->source->is_two_sided)) {
        return false;
    }
    *distance = height / descent;
    *normal = descent > 0 ? thing->face.normal : v3_negate(thing->face.normal);
    if (*distance < 0 || *distance > ray->length) {
        return false;
    }
    const slc_vec3 point = v3_add_scaled(ray->origin, ray->direction, *distance);
    return thing->kind == OBSTACLE_HALF_SPACE || is_over(thing, point, ray->slack);
}

/* ---- Any kind ---- */

void slc_obstacle_begin(obstacle *thing, const convex *figure, slc_vec3 at) {
    uint32_t axis;
    thing->is_measured = false;
    thing->face_bound = (distance_bound){.offset = -INFINITY};
    if (thing->kind != OBSTACLE_SOLID) {
        thing->bound = thing->face_bound = bound_from_plane(figure, thing->face);
    } else if (thing->piece.kind == CONVEX_BOX) {
        thing->bound = best_box_face(&thing->piece, figure, at, &axis);
    } else {
        thing->bound = thing->face_bound;
    }
}

float slc_obstacle_measure(obstacle *thing, const convex *figure, slc_vec3 centre, slc_vec3 at) {
    if (thing->is_measured && v3_is_zero(v3_sub(at, thing->measured_at))) {
        return bound_at(&thing->bound, at);
    }
    if (thing->kind == OBSTACLE_TRIANGLE) {
        measure_triangle(thing, figure, centre, at);
    } else if (thing->kind == OBSTACLE_HALF_SPACE) {
        keep_face(thing, figure, thing->face_bound, at);
    } else if (thing->piece.kind == CONVEX_BOX) {
        measure_box(thing, figure, at);
    } else {
        keep_separation(thing, figure, at);
    }
    thing->is_measured = true;
    thing->measured_at = at;
    return bound_at(&thing->bound, at);
}

slc_vec3 slc_obstacle_face_normal(const obstacle *thing, slc_vec3 toward) {
    const slc_vec3 normal = thing->bound.normal;
    if (thing->is_on_face) {
        return normal;
    }
    if (thing->kind == OBSTACLE_SOLID) {
        return slc_convex_face_normal(&thing->piece, thing->point, normal, toward);
    }
    const bool is_back = thing->source->is_two_sided && v3_dot(normal, thing->face.normal) < 0;
    return is_back ? v3_negate(thing->face.normal) : thing->face.normal;
}

bool slc_obstacle_cast_ray(const obstacle *thing, const probe_ray *ray, float *distance,
                           slc_vec3 *normal) {
    if (thing->kind == OBSTACLE_TRIANGLE ||
        (thing->kind == OBSTACLE_HALF_SPACE && height_over(thing->face, ray->origin) > 0)) {
        return cast_at_triangle(thing, ray, distance, normal);
    }
    *distance = 0;
    *normal = v3_negate(ray->direction);
    if (thing->kind == OBSTACLE_HALF_SPACE) {
        return true;
    }
    const slc_shape *shape = thing->piece.shape;
    const transform *frame = &thing->piece.frame;
    const slc_vec3 origin = transform_to_local(frame, ray->origin);
    if (shape_contains(shape, origin)) {
        return true;
    }
    const slc_cast_path path = {.direction = basis_unrotate(&frame->rotation, ray->direction),
                                .length = ray->length};
    slc_cast_hit hit = {.triangle = SLC_NO_INDEX};
    if (!shape_cast_ray(shape, origin, &path, &hit)) {
        return false;
    }
    *distance = hit.distance;
    *normal = basis_rotate(&frame->rotation, hit.normal);
    return hit.distance <= ray->length;
}
