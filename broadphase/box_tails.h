/* With double positions a box is kept in two halves: its faces rounded to floats, which are all
 * that trees hold, and their *tails*, the last 32 bits of each double.
 *
 * A double has 29 more bits than a float, so it is within 2^29 of its own steps from the nearest
 * float, and its tail says where. Below FLT_MIN that fails, and the float stands for the double. */
#ifndef SLUICE_BROADPHASE_BOX_TAILS_H
#define SLUICE_BROADPHASE_BOX_TAILS_H

#include "base/position.h"

typedef struct box_tails {
    uint32_t min[3], max[3];
} box_tails;

static inline box_tails tails_of(slc_bounds box) {
    box_tails tails;
    for (uint32_t axis = 0; axis < 3; axis++) {
        tails.min[axis] = (uint32_t)double_bits(position_axis(box.min, axis));
        tails.max[axis] = (uint32_t)double_bits(position_axis(box.max, axis));
    }
    return tails;
}

/* How many steps of a double farther from zero `a` is than `b`, where both round to `face`. */
static inline int32_t tail_steps(float face, uint32_t a, uint32_t b) {
    return fabsf(face) >= FLT_MIN ? (int32_t)(a - b) : 0;
}

static inline slc_coordinate face_with_tail(float face, uint32_t tail) {
    uint64_t bits = double_bits(face);
    bits += (uint64_t)(int64_t)tail_steps(face, tail, (uint32_t)bits);
    return (slc_coordinate)double_from_bits(bits);
}

static inline slc_position corner_with_tails(slc_vec3 corner, const uint32_t tails[3]) {
    return (slc_position){face_with_tail(corner.x, tails[0]), face_with_tail(corner.y, tails[1]),
                          face_with_tail(corner.z, tails[2])};
}

static inline slc_bounds box_with_tails(aabb rounded, const box_tails *tails) {
    return (slc_bounds){corner_with_tails(rounded.min, tails->min),
                        corner_with_tails(rounded.max, tails->max)};
}

/* Whether a lower face lies above an upper one, given that it does not once both are rounded. */
static inline bool tails_part(float low, uint32_t low_tail, float high, uint32_t high_tail) {
    const int64_t steps = tail_steps(low, low_tail, high_tail);
    return (int)(low == high) & (int)((low < 0 ? -steps : steps) > 0);
}

/* Whether two boxes that overlap once rounded are truly apart. */
static inline bool tails_part_boxes(aabb a, const box_tails *of_a, aabb b, const box_tails *of_b) {
    bool apart = false;
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        apart |= tails_part(v3_axis(a.min, axis), of_a->min[axis], v3_axis(b.max, axis),
                            of_b->max[axis]);
        apart |= tails_part(v3_axis(b.min, axis), of_b->min[axis], v3_axis(a.max, axis),
                            of_a->max[axis]);
    }
    return apart;
}

#endif
