/* Rigid frames. Every test of two shapes works in the frame of one of them, so that its accuracy
 * does not depend on how far they are from the world's origin. */
#ifndef SLUICE_NARROWPHASE_FRAME_H
#define SLUICE_NARROWPHASE_FRAME_H

#include "base/maths.h"

/* Takes local coordinates to those of an outer frame. */
typedef struct rigid_frame {
    basis rotation;
    slc_vec3 origin;
} rigid_frame;

static inline slc_vec3 along_axis(uint32_t axis, float length) {
    static const slc_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    return v3_add_scaled(v3_splat(0), axes[axis], length);
}

static inline rigid_frame frame_identity(void) {
    return (rigid_frame){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0, 0, 0}};
}

static inline bool pose_is_unrotated(const slc_pose *pose) {
    return fabsf(pose->rotation.x) + fabsf(pose->rotation.y) + fabsf(pose->rotation.z) == 0;
}

static inline rigid_frame frame_from_pose(const slc_pose *pose) {
    return (rigid_frame){basis_from_quat(pose->rotation), pose->position};
}

static inline slc_vec3 frame_to_outer(const rigid_frame *frame, slc_vec3 point) {
    return v3_add(frame->origin, basis_rotate(&frame->rotation, point));
}

static inline slc_vec3 frame_to_local(const rigid_frame *frame, slc_vec3 point) {
    return basis_unrotate(&frame->rotation, v3_sub(point, frame->origin));
}

/* `frame` as seen from `viewer`. */
static inline rigid_frame frame_relative(const rigid_frame *viewer, const rigid_frame *frame) {
    return (rigid_frame){{basis_unrotate(&viewer->rotation, frame->rotation.x),
                          basis_unrotate(&viewer->rotation, frame->rotation.y),
                          basis_unrotate(&viewer->rotation, frame->rotation.z)},
                         frame_to_local(viewer, frame->origin)};
}

#endif
