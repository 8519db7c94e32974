/* Finds how a triangle lies around the point of a contact. */
#include "geometry/surface/ghosts.h"

/* The steepest way up that stays in the triangle is straight up its face, or else along an edge
 * that the point is on. Slopes are compared, not heights, so a long thin triangle hides no rise and
 * a welded step makes none. */
neighbour_lie slc_neighbour_lie(const slc_vec3 corners[3], slc_vec3 front,
                                const contact_plane *plane) {
    if (fabsf(v3_dot(v3_sub(plane->point, corners[0]), front)) > plane->tolerance) {
        return NEIGHBOUR_APART;
    }
    const slc_vec3 uphill = v3_add_scaled(plane->normal, front, -v3_dot(plane->normal, front));
    bool can_climb_face = v3_length_squared(uphill) > RISE_SLOPE * RISE_SLOPE;
    bool is_on[3];
    float slopes[3];
    for (uint32_t i = 0; i < 3; i++) {
        const slc_vec3 edge = v3_sub(corners[next_corner(i)], corners[i]);
        const slc_vec3 along = v3_scale(edge, 1 / (v3_length(edge) + FLT_MIN));
        const slc_vec3 inward = v3_cross(front, along);
        const float inset = v3_dot(v3_sub(plane->point, corners[i]), inward);
        if (inset < -plane->tolerance) {
            return NEIGHBOUR_APART;
        }
        is_on[i] = inset <= plane->tolerance;
        slopes[i] = v3_dot(along, plane->normal);
        can_climb_face &= !is_on[i] || v3_dot(uphill, inward) >= 0;
    }
    bool rises = can_climb_face;
    for (uint32_t i = 0; i < 3; i++) {
        const slc_vec3 top = corners[slopes[i] > 0 ? next_corner(i) : i];
        rises |=
            is_on[i] && fabsf(slopes[i]) > RISE_SLOPE &&
            v3_length_squared(v3_sub(top, plane->point)) > 4 * plane->tolerance * plane->tolerance;
    }
    return rises ? NEIGHBOUR_RISES : NEIGHBOUR_BELOW;
}
