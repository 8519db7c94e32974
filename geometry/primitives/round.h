/* What spheres and capsules share: rays against a ball, and arcs for their outlines. */
#ifndef SLUICE_GEOMETRY_PRIMITIVES_ROUND_H
#define SLUICE_GEOMETRY_PRIMITIVES_ROUND_H

#include "geometry/core/precise.h"
#include "geometry/core/shape.h"

#define ARC_STEPS_PER_TURN 24u

/* Where a line enters the ball around the origin, in units of `direction`, which must not be zero.
 * It goes by the point of closest approach, which does not cancel as the usual discriminant does
 * (Haines and others, "Precision Improvements for Ray/Sphere Intersection"). */
static inline bool line_enters_ball(d3 origin, d3 direction, double radius, double *enter) {
    double inverse = 1 / d3_length_squared(direction);
    double closest = -d3_dot(origin, direction) * inverse;
    double spare = radius * radius - d3_length_squared(d3_add_scaled(origin, direction, closest));
    if (spare < 0 || closest < 0) {
        return false;
    }
    *enter = max_d(closest - sqrt(spare * inverse), 0);
    return true;
}

/* The direction one step further round from `turn`, a cosine and a sine. */
static inline void arc_advance(float turn[2]) {
    const float cosine = 0.96592583f, sine = 0.25881905f;
    float next = turn[0] * cosine - turn[1] * sine;
    turn[1] = turn[0] * sine + turn[1] * cosine;
    turn[0] = next;
}

/* Starts at centre + from, and turns towards centre + towards. */
static inline void pen_arc(const outline_pen *pen, slc_vec3 centre, slc_vec3 from, slc_vec3 towards,
                           uint32_t steps) {
    float turn[2] = {1, 0};
    slc_vec3 last = v3_add(centre, from);
    for (uint32_t step = 0; step < steps; step++) {
        arc_advance(turn);
        slc_vec3 next = v3_add_scaled(v3_add_scaled(centre, from, turn[0]), towards, turn[1]);
        pen_line(pen, last, next);
        last = next;
    }
}

#endif
