/* The support function of every convex kind, inline for the loops that live on it. */
#ifndef SLUICE_GEOMETRY_CONVEX_SUPPORT_H
#define SLUICE_GEOMETRY_CONVEX_SUPPORT_H

#include "geometry/convex/custom.h"
#include "geometry/convex/scaled_convex.h"
#include "geometry/primitives/hull.h"
#include "geometry/primitives/revolved.h"

SLC_INLINE slc_vec3 local_support(const convex *body, slc_vec3 direction) {
    const slc_shape *shape = body->shape;
    if (body->kind == CONVEX_HULL) {
        return hull_support(as_hull(shape), direction);
    }
    if (body->kind >= CONVEX_CUSTOM) {
        return body->kind == CONVEX_CUSTOM   ? slc_custom_support(shape, direction)
               : body->kind == CONVEX_SCALED ? slc_scaled_support(shape, direction)
                                             : slc_revolved_support(shape, direction);
    }
    return v3(copysignf(shape->half_size.x, direction.x),
              copysignf(shape->half_size.y, direction.y),
              copysignf(shape->half_size.z, direction.z));
}

SLC_INLINE slc_vec3 convex_support(const convex *body, slc_vec3 direction) {
    const transform *frame = &body->frame;
    switch (body->kind) {
    case CONVEX_POINT:
        return frame->origin;
    case CONVEX_SEGMENT:
        return v3_add_scaled(
            frame->origin, frame->rotation.y,
            copysignf(body->shape->half_size.y, v3_dot(frame->rotation.y, direction)));
    case CONVEX_TRIANGLE: {
        float second = v3_dot(v3_sub(body->corners[1], body->corners[0]), direction);
        float third = v3_dot(v3_sub(body->corners[2], body->corners[0]), direction);
        return body->corners[third > max_f(second, 0) ? 2 : second > 0];
    }
    case CONVEX_POINTS: {
        const slc_vec3 *best = body->points;
        for (const slc_vec3 *next = best + 1; next < body->points + body->point_count; next++) {
            best = v3_dot(v3_sub(*next, *best), direction) > 0 ? next : best;
        }
        return *best;
    }
    default:
        return transform_to_outer(frame,
                                  local_support(body, basis_unrotate(&frame->rotation, direction)));
    }
}

#endif
