/* The motion rule: which mixes of motion type, sensor flag and opt-in are considered at all. */
#ifndef SLUICE_FILTERS_MOTION_H
#define SLUICE_FILTERS_MOTION_H

#include <sluice/body.h>

/* A body's flag word holds the public flags, and its motion type above them. */
#define BODY_PUBLIC_FLAGS 0x1FFFu
#define BODY_MOTION_SHIFT 16u
#define BODY_MOTION_BITS (3u << BODY_MOTION_SHIFT)

/* The part of the flag word that the motion rule reads. */
#define BODY_KEY_BITS                                                                              \
    (BODY_MOTION_BITS | SLC_BODY_SENSOR | SLC_BODY_MEETS_KINEMATIC | SLC_BODY_MEETS_STATIC |       \
     SLC_BODY_QUERY_ONLY)

static inline slc_motion flags_motion(uint32_t flags) {
    return (slc_motion)((flags & BODY_MOTION_BITS) >> BODY_MOTION_SHIFT);
}

/* The flag counts only on a static body that is no sensor. */
static inline bool flags_are_seamless(uint32_t flags) {
    return (flags & (BODY_MOTION_BITS | SLC_BODY_SENSOR | SLC_BODY_SEAMLESS)) ==
           ((uint32_t)SLC_MOTION_STATIC << BODY_MOTION_SHIFT | SLC_BODY_SEAMLESS);
}

static inline bool flags_opt_in(uint32_t flags, slc_motion other) {
    return flags & (other == SLC_MOTION_STATIC ? SLC_BODY_MEETS_STATIC : SLC_BODY_MEETS_KINEMATIC);
}

static inline bool motion_rule_allows(uint32_t flags_a, uint32_t flags_b) {
    slc_motion a = flags_motion(flags_a), b = flags_motion(flags_b);
    uint32_t either = flags_a | flags_b;
    if (either & SLC_BODY_QUERY_ONLY) {
        return false;
    }
    return a == SLC_MOTION_DYNAMIC || b == SLC_MOTION_DYNAMIC ||
           ((either & SLC_BODY_SENSOR) && (a != SLC_MOTION_STATIC || b != SLC_MOTION_STATIC)) ||
           flags_opt_in(flags_a, b) || flags_opt_in(flags_b, a);
}

#endif
