/* Places posed shapes for a test of two. The frame has the world's axes, and its origin at the
 * smaller shape, so that rounding does not depend on where in the world they are. */
#ifndef SLUICE_GEOMETRY_CONVEX_PLACING_H
#define SLUICE_GEOMETRY_CONVEX_PLACING_H

#include "base/platform/compiler.h"
#include "geometry/convex/convex.h"

SLC_INLINE slc_position shared_origin(const slc_shape *a, const slc_pose *pose_a,
                                      const slc_shape *b, const slc_pose *pose_b) {
    return a->reach <= b->reach ? pose_a->position : pose_b->position;
}

SLC_INLINE convex place_convex(const slc_shape *shape, const slc_pose *pose, slc_position origin) {
    transform frame =
        shape->core == CONVEX_POINT ? transform_identity() : transform_of_rotation(pose->rotation);
    frame.origin = position_offset(origin, pose->position);
    return convex_from_shape(shape, &frame);
}

#endif
