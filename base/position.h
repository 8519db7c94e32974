/* Places in the world, which may be doubles, and the only ways between them and local vectors. */
#ifndef SLUICE_BASE_POSITION_H
#define SLUICE_BASE_POSITION_H

#include "base/maths.h"

#if defined(SLUICE_DOUBLE_POSITIONS)
#define POSITIONS_ARE_DOUBLES 1
#else
#define POSITIONS_ARE_DOUBLES 0
#endif

static inline slc_position position_add(slc_position from, slc_vec3 offset) {
    return (slc_position){from.x + offset.x, from.y + offset.y, from.z + offset.z};
}

/* from + direction * distance */
static inline slc_position position_along(slc_position from, slc_vec3 direction, float distance) {
    return (slc_position){from.x + (slc_coordinate)direction.x * distance,
                          from.y + (slc_coordinate)direction.y * distance,
                          from.z + (slc_coordinate)direction.z * distance};
}

static inline slc_coordinate position_axis(slc_position place, uint32_t axis) {
    return (slc_coordinate[3]){place.x, place.y, place.z}[axis];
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

/* The nearest floats, as trees hold them. Rounding keeps every order but may make two values equal.
 * So boxes that overlap still do once rounded, and only equal faces need a second look. */
static inline slc_vec3 position_rounded(slc_position place) {
    return v3((float)place.x, (float)place.y, (float)place.z);
}

static inline aabb bounds_rounded(slc_bounds bounds) {
    return (aabb){position_rounded(bounds.min), position_rounded(bounds.max)};
}

static inline slc_bounds bounds_widened(aabb box) {
    return (slc_bounds){{box.min.x, box.min.y, box.min.z}, {box.max.x, box.max.y, box.max.z}};
}

/* An origin from which floats lose nothing near `place`. For float positions the world's will do.
 */
static inline slc_position origin_near(slc_position place) {
    return POSITIONS_ARE_DOUBLES ? place : (slc_position){0};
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

static inline slc_bounds world_bounds_inflate(slc_bounds bounds, float margin) {
    return (slc_bounds){position_add(bounds.min, v3_splat(-margin)),
                        position_add(bounds.max, v3_splat(margin))};
}

static inline slc_bounds bounds_within_limit(slc_bounds bounds) {
    const slc_coordinate limit = SLC_MAX_COORDINATE;
    const slc_position lowest = {-limit, -limit, -limit}, highest = {limit, limit, limit};
    return (slc_bounds){position_min(position_max(bounds.min, lowest), highest),
                        position_min(position_max(bounds.max, lowest), highest)};
}

static inline slc_position world_bounds_centre(slc_bounds bounds) {
    return (slc_position){(bounds.min.x + bounds.max.x) / 2, (bounds.min.y + bounds.max.y) / 2,
                          (bounds.min.z + bounds.max.z) / 2};
}

static inline slc_vec3 world_bounds_size(slc_bounds bounds) {
    return position_offset(bounds.min, bounds.max);
}

/* On each axis, how far apart two boxes are. Negative where they overlap. */
static inline slc_vec3 world_bounds_gaps(slc_bounds a, slc_bounds b) {
    return v3_max(position_offset(b.max, a.min), position_offset(a.max, b.min));
}

static inline bool world_bounds_overlap(slc_bounds a, slc_bounds b) {
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y &&
           a.min.z <= b.max.z && b.min.z <= a.max.z;
}

#endif
