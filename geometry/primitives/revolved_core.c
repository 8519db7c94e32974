/* Support points, faces and distances of the hull of two discs or two balls. Each is a problem in
 * the half plane through the axis. */
#include "geometry/primitives/revolved.h"

#define RIM_CORNERS CONVEX_FACE_CAPACITY

/* Beyond this sine of tilt, a rim's polygon would miss its lowest point by more than rounding. */
#define LEVEL_SINE 2e-3

/* A vector, as a unit direction away from the axis, a length along that, and a height. */
typedef struct polar {
    d3 outward;
    double out, up;
} polar;

static polar to_polar(slc_vec3 vector) {
    d3 flat = {vector.x, 0, vector.z};
    double out = sqrt(d3_length_squared(flat));
    return (polar){out > 0 ? d3_scale(flat, 1 / out) : (d3){1, 0, 0}, out, vector.y};
}

static slc_vec3 in_half_plane(const polar *plane, double out, double up) {
    return d3_round((d3){plane->outward.x * out, up, plane->outward.z * out});
}

static slc_vec3 end_support(const revolved_shape *shape, const polar *direction, uint32_t end) {
    double radius = shape->radii[end], height = revolved_end_height(shape, end);
    if (shape->base.core == CONVEX_DISCS) {
        return in_half_plane(direction, radius, height);
    }
    double length = sqrt(direction->out * direction->out + direction->up * direction->up);
    return length > 0 ? in_half_plane(direction, radius * direction->out / length,
                                      height + radius * direction->up / length)
                      : in_half_plane(direction, radius, height);
}

/* The top supports the directions that lie above the side's normal. */
static uint32_t leading_end(const revolved_shape *shape, const polar *direction) {
    if (shape->side_outward == 0) {
        return shape->side_upward < 0;
    }
    return direction->up * shape->side_outward > direction->out * shape->side_upward;
}

slc_vec3 slc_revolved_support(const slc_shape *shape, slc_vec3 direction) {
    polar aim = to_polar(direction);
    return end_support(as_revolved(shape), &aim, leading_end(as_revolved(shape), &aim));
}

/* ---- Faces ---- */

static slc_vec3 rim_direction(uint32_t corner) {
    static const float sines[] = {0,           0.19509032f, 0.38268343f,
                                  0.55557023f, 0.70710678f, 0.83146961f,
                                  0.92387953f, 0.98078528f, 1};
    const uint32_t quarter = RIM_CORNERS / 4;
    _Static_assert(sizeof sines / sizeof *sines == RIM_CORNERS / 4 + 1, "a quarter of the rim");
    float sine = sines[corner % quarter], cosine = sines[quarter - corner % quarter];
    slc_vec3 turned = corner / quarter & 1 ? v3(-sine, 0, cosine) : v3(cosine, 0, sine);
    return corner / quarter & 2 ? v3_negate(turned) : turned;
}

/* A polygon that is fixed in the shape, so that the features of a resting end never change. When
 * the end tilts, the nearest corner slides to the rim's true support point, and keeps its id. */
static void end_face(const revolved_shape *shape, const polar *direction, uint32_t end,
                     convex_face *face) {
    const slc_vec3 outward = d3_round(direction->outward);
    uint32_t nearest = 0;
    float best = -INFINITY;
    face->id = 1 + end;
    face->normal = v3(0, end ? 1 : -1, 0);
    face->count = RIM_CORNERS;
    for (uint32_t i = 0; i < RIM_CORNERS; i++) {
        uint32_t corner = end ? RIM_CORNERS - 1 - i : i;
        slc_vec3 around = rim_direction(corner);
        face->vertices[i] = v3(around.x * shape->radii[end], revolved_end_height(shape, end),
                               around.z * shape->radii[end]);
        face->vertex_ids[i] = 2 + end * RIM_CORNERS + corner;
        nearest = v3_dot(around, outward) > best ? i : nearest;
        best = max_f(v3_dot(around, outward), best);
    }
    if (direction->out > LEVEL_SINE) {
        face->vertices[nearest] = end_support(shape, direction, end);
    }
}

void slc_revolved_face(const slc_shape *shape, slc_vec3 direction, convex_face *face) {
    const revolved_shape *solid = as_revolved(shape);
    const polar aim = to_polar(direction);
    const uint32_t leading = leading_end(solid, &aim);
    const double side_facing = aim.out * solid->side_outward + aim.up * solid->side_upward;
    const bool end_on = (leading ? aim.up : -aim.up) > side_facing || solid->side_outward == 0;
    if (end_on && shape->core == CONVEX_DISCS && solid->radii[leading] > 0) {
        end_face(solid, &aim, leading, face);
        return;
    }
    /* The line along the side. Its ends keep their ids while the shape rolls. */
    face->count = 0;
    face->bend = 0.5f * (solid->radii[0] + solid->radii[1]);
    for (uint32_t end = 0; end < 2; end++) {
        if (!end_on || end == leading) {
            face_append(face, end_support(solid, &aim, end), end);
        }
    }
}

/* ---- Distances ---- */

/* A signed distance, and the normal's two parts in the half plane. */
typedef struct profile_distance {
    double distance, out, up;
} profile_distance;

static profile_distance from_corner(double out, double up, profile_distance if_on_it) {
    double distance = sqrt(out * out + up * up);
    return distance > 0 ? (profile_distance){distance, out / distance, up / distance} : if_on_it;
}

static profile_distance distance_to_balls(const revolved_shape *shape, const polar *point) {
    const double outward = shape->side_outward, upward = shape->side_upward;
    const double above = point->up + shape->half_height;
    const double along = above * outward - point->out * upward;
    profile_distance found = {point->out * outward + above * upward, outward, upward};
    uint32_t end = outward == 0 ? upward < 0 : along > 0;
    if (outward > 0 && along > 0 && along < 2 * shape->half_height * outward) {
        end = 0;
    } else {
        found = from_corner(point->out, point->up - revolved_end_height(shape, end),
                            (profile_distance){0, outward, upward});
    }
    found.distance -= shape->radii[end];
    return found;
}

static profile_distance distance_to_discs(const revolved_shape *shape, const polar *point) {
    const double outward = shape->side_outward, upward = shape->side_upward;
    double along[2], beyond[2], aside[2];
    for (uint32_t end = 0; end < 2; end++) {
        aside[end] = point->out - shape->radii[end];
        beyond[end] = point->up - revolved_end_height(shape, end);
        along[end] = beyond[end] * outward - aside[end] * upward;
    }
    const profile_distance side = {aside[0] * outward + beyond[0] * upward, outward, upward};
    const uint32_t end = point->up > 0;
    const profile_distance cap = {fabs(point->up) - shape->half_height, 0, end ? 1 : -1};
    if (cap.distance <= 0 && side.distance <= 0) {
        return cap.distance > side.distance ? cap : side;
    }
    if (cap.distance > 0 && aside[end] <= 0) {
        return cap;
    }
    if (side.distance > 0 && along[0] >= 0 && along[1] <= 0) {
        return side;
    }
    profile_distance low = from_corner(aside[0], beyond[0], side);
    profile_distance high = from_corner(aside[1], beyond[1], side);
    return low.distance <= high.distance ? low : high;
}

float slc_revolved_distance(const slc_shape *shape, slc_vec3 point, slc_vec3 *normal) {
    const polar place = to_polar(point);
    const profile_distance found = shape->core == CONVEX_DISCS
                                       ? distance_to_discs(as_revolved(shape), &place)
                                       : distance_to_balls(as_revolved(shape), &place);
    *normal = in_half_plane(&place, found.out, found.up);
    return (float)found.distance;
}
