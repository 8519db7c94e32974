/* Places in the world, which may be doubles, and the only ways between them and local vectors. */
#ifndef SLUICE_BASE_POSITION_H
#define SLUICE_BASE_POSITION_H

#include "base/maths.h"

static inline slc_position position_add(slc_position from, slc_vec3 offset) {
    return (slc_position){from.x + offset.x, from.y + offset.y, from.z + offset.z};
}

/* Subtracts first and rounds last, so it is as exact far from the world's origin as near it. */
static inline slc_vec3 position_offset(slc_position from, slc_position to) {
    return v3((float)(to.x - from.x), (float)(to.y - from.y), (float)(to.z - from.z));
}

/* The same place after the world's origin has moved to `origin`. */
static inline slc_position position_shift(slc_position place, slc_position origin) {
    return (slc_position){place.x - origin.x, place.y - origin.y, place.z - origin.z};
}

/* A box that is given relative to `origin`, in the world. */
static inline slc_bounds bounds_in_world(aabb box, slc_position origin) {
    return (slc_bounds){position_add(origin, box.min), position_add(origin, box.max)};
}

static inline aabb bounds_seen_from(slc_bounds bounds, slc_position origin) {
    return (aabb){position_offset(origin, bounds.min), position_offset(origin, bounds.max)};
}

/* Bounds what a few additions to a place may lose. */
static inline float position_rounding(slc_position place) {
    const float share = sizeof(slc_coordinate) == sizeof(double) ? 2e-15f : 1e-6f;
    return share * v3_largest(v3_abs(position_offset((slc_position){0}, place)));
}

static inline slc_position position_min(slc_position a, slc_position b) {
    return (slc_position){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}

static inline slc_position position_max(slc_position a, slc_position b) {
    return (slc_position){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

static inline slc_bounds world_bounds_empty(void) {
    return bounds_in_world(bounds_empty(), (slc_position){0});
}

static inline slc_bounds world_bounds_union(slc_bounds a, slc_bounds b) {
    return (slc_bounds){position_min(a.min, b.min), position_max(a.max, b.max)};
}

static inline bool world_bounds_overlap(slc_bounds a, slc_bounds b) {
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y &&
           a.min.z <= b.max.z && b.min.z <= a.max.z;
}

#endif
