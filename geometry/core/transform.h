/* Rigid transforms. Every test of two shapes works in the frame of one of them, so that its
 * accuracy does not depend on how far they are from the world's origin. */
#ifndef SLUICE_GEOMETRY_CORE_TRANSFORM_H
#define SLUICE_GEOMETRY_CORE_TRANSFORM_H

#include "base/position.h"

/* Takes local coordinates to those of an outer frame. */
typedef struct transform {
    basis rotation;
    slc_vec3 origin;
} transform;

static inline slc_vec3 along_axis(uint32_t axis, float length) {
    static const slc_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    return v3_add_scaled(v3_splat(0), axes[axis], length);
}

static inline transform transform_identity(void) {
    return (transform){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0, 0, 0}};
}

static inline bool pose_is_unrotated(const slc_pose *pose) {
    return fabsf(pose->rotation.x) + fabsf(pose->rotation.y) + fabsf(pose->rotation.z) == 0;
}

static inline transform transform_of_rotation(slc_quat rotation) {
    return (transform){basis_from_quat(rotation), {0, 0, 0}};
}

#if !defined(SLUICE_DOUBLE_POSITIONS)
static inline transform transform_from_pose(const slc_pose *pose) {
    return (transform){basis_from_quat(pose->rotation), pose->position};
}
#endif

static inline slc_vec3 transform_to_outer(const transform *frame, slc_vec3 point) {
    return v3_add(frame->origin, basis_rotate(&frame->rotation, point));
}

static inline slc_vec3 transform_to_local(const transform *frame, slc_vec3 point) {
    return basis_unrotate(&frame->rotation, v3_sub(point, frame->origin));
}

/* `frame` as seen from `viewer`. */
static inline transform transform_relative(const transform *viewer, const transform *frame) {
    return (transform){{basis_unrotate(&viewer->rotation, frame->rotation.x),
                        basis_unrotate(&viewer->rotation, frame->rotation.y),
                        basis_unrotate(&viewer->rotation, frame->rotation.z)},
                       transform_to_local(viewer, frame->origin)};
}

/* `inner`, which is given within `outer`, in the frame that `outer` is given in. */
static inline transform transform_compose(const transform *outer, const transform *inner) {
    return (transform){{basis_rotate(&outer->rotation, inner->rotation.x),
                        basis_rotate(&outer->rotation, inner->rotation.y),
                        basis_rotate(&outer->rotation, inner->rotation.z)},
                       transform_to_outer(outer, inner->origin)};
}

/* A pose in the frame that has the world's axes and its origin at `origin`. */
static inline transform transform_seen_from(const slc_pose *pose, slc_position origin) {
    return (transform){basis_from_quat(pose->rotation), position_offset(origin, pose->position)};
}

#endif
