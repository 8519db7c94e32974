/* A character's shape, as it stands at the origin. */
#ifndef SLUICE_ENGINE_CHARACTER_FIGURE_H
#define SLUICE_ENGINE_CHARACTER_FIGURE_H

#include "geometry/convex/support.h"

typedef struct figure_shape {
    convex body;
    slc_vec3 centre; /* a point inside it */
    bool is_round;   /* a capsule or a sphere, which has closed forms */
    /* From a capsule's centre to the upper end of its core. Zero for any other shape. */
    slc_vec3 half_axis;
} figure_shape;

/* Its point that is farthest against a unit normal. Along a capsule's side, that is the highest. */
SLC_INLINE slc_vec3 lowest_point(const figure_shape *figure, slc_vec3 normal) {
    const slc_vec3 down = v3_negate(normal);
    const slc_vec3 core =
        figure->is_round
            ? v3_scale(figure->half_axis, copysignf(1, 0 - v3_dot(figure->half_axis, normal)))
            : slc_convex_support(&figure->body, down);
    return v3_add_scaled(core, down, figure->body.radius);
}

/* How far it extends against a unit normal. */
SLC_INLINE float figure_depth(const figure_shape *figure, slc_vec3 normal) {
    return figure->body.radius +
           (figure->is_round
                ? fabsf(v3_dot(figure->half_axis, normal))
                : -v3_dot(slc_convex_support(&figure->body, v3_negate(normal)), normal));
}

#endif
