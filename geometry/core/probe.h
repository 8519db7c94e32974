/* What a walk of a shape's acceleration structure looks for, and its test against four boxes at
 * once. Everything is in the shape's own frame. */
#ifndef SLUICE_GEOMETRY_CORE_PROBE_H
#define SLUICE_GEOMETRY_CORE_PROBE_H

#include "base/maths.h"
#include "base/platform/simd.h"

#include <float.h>

/* Bounds the rounding error of a change of frame, as a share of the coordinates. */
#define PROBE_ROUNDING 1e-6f

/* Four boxes, as one array for each face. An unused lane holds bounds_empty(). */
typedef struct box_lanes {
    float min[3][4];
    float max[3][4];
} box_lanes;

static inline void lanes_set(box_lanes *boxes, uint32_t lane, aabb bounds) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        boxes->min[axis][lane] = v3_axis(bounds.min, axis);
        boxes->max[axis][lane] = v3_axis(bounds.max, axis);
    }
}

typedef enum probe_kind {
    PROBE_REGION,  /* whatever overlaps the region */
    PROBE_NEAREST, /* whatever is within `limit` of the region, nearest first */
    PROBE_CAST     /* whatever the region meets while it moves by `limit`, nearest first */
} probe_kind;

typedef struct probe {
    probe_kind kind;
    aabb region;
    slc_vec3 inverse_direction;
    float padding; /* a cast adds it after subtracting, where rounding cannot swallow it */
    float limit;   /* finite; a visitor may lower it with probe_shorten */
} probe;

static inline float bounds_magnitude(aabb bounds) {
    return v3_largest(v3_max(v3_abs(bounds.min), v3_abs(bounds.max)));
}

static inline aabb bounds_pad_for_rounding(aabb bounds) {
    return bounds_inflate(bounds, PROBE_ROUNDING * bounds_magnitude(bounds));
}

static inline void probe_shorten(probe *search, float limit) {
    search->limit = min_f(search->limit, limit);
}

static inline probe probe_region(aabb region) {
    return (probe){.kind = PROBE_REGION, .region = region};
}

static inline probe probe_nearest(aabb region, float limit) {
    return (probe){.kind = PROBE_NEAREST, .region = region, .limit = clamp_f(limit, 0, FLT_MAX)};
}

/* Never infinite, so that a ray in a box's face plane makes no NaN. */
static inline float finite_inverse(float value) {
    return fabsf(value) < 1e-24f ? 1e24f : 1 / value;
}

/* The exact tests round in proportion to the distance from the start, so the padding grows with the
 * distance to the far side of `target`. A box is then never missed when its contents are hit. */
static inline probe probe_cast(aabb start, slc_vec3 direction, float length, aabb target) {
    aabb offsets = {v3_sub(target.min, start.max), v3_sub(target.max, start.min)};
    return (probe){.kind = PROBE_CAST,
                   .region = start,
                   .inverse_direction = {finite_inverse(direction.x), finite_inverse(direction.y),
                                         finite_inverse(direction.z)},
                   .padding = PROBE_ROUNDING * bounds_magnitude(offsets) + 1e-12f,
                   .limit = min_f(length, FLT_MAX)};
}

SLC_INLINE uint32_t test_region(const probe *search, const box_lanes *boxes) {
    u4 inside = u4_splat(~0u);
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        f4 low = f4_splat(v3_axis(search->region.min, axis));
        f4 high = f4_splat(v3_axis(search->region.max, axis));
        inside = u4_and(inside, u4_and(f4_less_equal(f4_load(boxes->min[axis]), high),
                                       f4_less_equal(low, f4_load(boxes->max[axis]))));
    }
    return u4_mask(inside);
}

SLC_INLINE uint32_t test_nearest(const probe *search, const box_lanes *boxes, float keys[4]) {
    f4 squared = f4_splat(0);
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        f4 above = f4_sub(f4_load(boxes->min[axis]), f4_splat(v3_axis(search->region.max, axis)));
        f4 below = f4_sub(f4_splat(v3_axis(search->region.min, axis)), f4_load(boxes->max[axis]));
        f4 gap = f4_max(f4_max(above, below), f4_splat(0));
        squared = f4_add(squared, f4_mul(gap, gap));
    }
    f4_store(keys, squared);
    for (uint32_t lane = 0; lane < 4; lane++) {
        keys[lane] = sqrtf(keys[lane]) * (1 - PROBE_ROUNDING);
    }
    return u4_mask(f4_less_equal(f4_load(keys), f4_splat(search->limit)));
}

SLC_INLINE uint32_t test_cast(const probe *search, const box_lanes *boxes, float keys[4]) {
    f4 enter = f4_splat(0), leave = f4_splat(search->limit), padding = f4_splat(search->padding);
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        f4 low = f4_sub(f4_load(boxes->min[axis]), f4_splat(v3_axis(search->region.max, axis)));
        f4 high = f4_sub(f4_load(boxes->max[axis]), f4_splat(v3_axis(search->region.min, axis)));
        float inverse = v3_axis(search->inverse_direction, axis);
        low = f4_mul(f4_sub(low, padding), f4_splat(inverse));
        high = f4_mul(f4_add(high, padding), f4_splat(inverse));
        enter = f4_max(enter, f4_min(low, high));
        leave = f4_min(leave, f4_max(low, high));
    }
    f4_store(keys, enter);
    u4 used = f4_less_equal(f4_load(boxes->min[1]), f4_load(boxes->max[1]));
    return u4_mask(u4_and(used, f4_less_equal(enter, leave)));
}

/* Returns a bit for each box that the probe reaches. `keys` gets the limit that each one needs. */
SLC_INLINE uint32_t probe_test(const probe *search, const box_lanes *boxes, float keys[4]) {
    if (search->kind == PROBE_REGION) {
        f4_store(keys, f4_splat(0));
        return test_region(search, boxes);
    }
    return search->kind == PROBE_CAST ? test_cast(search, boxes, keys)
                                      : test_nearest(search, boxes, keys);
}

/* A subtree that a walk has still to visit. What `place` and `size` mean is up to the walk. */
typedef struct pending_subtree {
    uint32_t place, size;
    float key;
} pending_subtree;

/* Pushes onto a stack whose entries from `first` up are kept with the nearest on top. */
static inline void push_nearest_last(pending_subtree *stack, uint32_t first, uint32_t *top,
                                     pending_subtree entry) {
    uint32_t at = (*top)++;
    for (; at > first && stack[at - 1].key < entry.key; at--) {
        stack[at] = stack[at - 1];
    }
    stack[at] = entry;
}

#endif
