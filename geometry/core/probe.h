/* What a walk of a shape's tree looks for, and its test against several boxes at once. Everything
 * is in the shape's own frame. */
#ifndef SLUICE_GEOMETRY_CORE_PROBE_H
#define SLUICE_GEOMETRY_CORE_PROBE_H

#include "base/lane_maths.h"
#include "geometry/core/transform.h"

#include <float.h>

/* Bounds the rounding error of a change of frame, as a share of the coordinates. */
#define PROBE_ROUNDING 1e-6f
/* The same for the two or three roundings that a stored coordinate has been through. */
#define STORED_ROUNDING 2.4e-7f

typedef enum probe_kind {
    PROBE_REGION,  /* whatever overlaps the region */
    PROBE_NEAREST, /* whatever is within `limit` of the region, nearest first */
    PROBE_CAST     /* whatever the region meets while it moves by `limit`, nearest first */
} probe_kind;

typedef struct oriented_box {
    transform frame;
    slc_vec3 half_size;
} oriented_box;

/* A sphere or a capsule. */
typedef struct round_body {
    slc_vec3 centre, axis;
    float half_length, radius;
} round_body;

typedef struct probe {
    probe_kind kind;
    float limit; /* finite; a visitor may lower it with probe_shorten */
    aabb region; /* a cast's is padded for the rounding of its way */
    slc_vec3 direction, inverse_direction;
    float padding;
    const oriented_box *box; /* null, or a tighter bound than the region; see probe_orient */
    const round_body *round; /* null, or for a region or a cast another, which nodes test */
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
static inline float cast_padding(aabb start, aabb target) {
    const aabb offsets = {v3_sub(target.min, start.max), v3_sub(target.max, start.min)};
    return PROBE_ROUNDING * bounds_magnitude(offsets) + STORED_ROUNDING * bounds_magnitude(target) +
           1e-12f;
}

static inline probe probe_cast(aabb start, slc_vec3 direction, float length, aabb target) {
    const float padding = cast_padding(start, target);
    return (probe){.kind = PROBE_CAST,
                   .limit = min_f(length, FLT_MAX),
                   .region = bounds_inflate(start, padding),
                   .direction = direction,
                   .inverse_direction = {finite_inverse(direction.x), finite_inverse(direction.y),
                                         finite_inverse(direction.z)},
                   .padding = padding};
}

/* Has the probe cull by `box` too, which must outlive it, if that is worth a second test: a pole
 * that lies on a diagonal fills little of its axis-aligned region. */
static inline void probe_orient(probe *search, const oriented_box *box) {
    const slc_vec3 loose = bounds_size(search->region), tight = v3_scale(box->half_size, 2);
    const float loose_area = loose.x * loose.y + loose.y * loose.z + loose.z * loose.x;
    const float tight_area = tight.x * tight.y + tight.y * tight.z + tight.z * tight.x;
    search->box = loose_area > 4 * tight_area ? box : NULL;
}

/* ---- Tests ---- */

typedef struct box_lanes {
    v3w min, max;
} box_lanes;

/* The stretch of a cast's way, or the distances, over which something may be met. */
typedef struct span_lanes {
    fw enter, leave;
} span_lanes;

/* Narrows the span to when a point that moves at 1 / `inverse` is between `low` and `high`. */
SLC_INLINE span_lanes span_narrow(span_lanes span, fw low, fw high, fw inverse) {
    const fw at_low = fw_mul(low, inverse), at_high = fw_mul(high, inverse);
    return (span_lanes){fw_max(fw_min(at_low, at_high), span.enter),
                        fw_min(fw_max(at_low, at_high), span.leave)};
}

/* `low` and `high` are the offsets on one axis between which the probe would overlap the boxes. */
SLC_INLINE fw offsets_gap(fw low, fw high) {
    return fw_max(fw_max(low, fw_negate(high)), fw_zero());
}

SLC_INLINE span_lanes probe_test_oriented(const probe *search, const box_lanes *boxes,
                                          span_lanes span) {
    const oriented_box *box = search->box;
    const slc_vec3 axes[3] = {box->frame.rotation.x, box->frame.rotation.y, box->frame.rotation.z};
    const v3w size = v3w_sub(boxes->max, boxes->min);
    const v3w centre =
        v3w_add_scaled(v3w_sub(boxes->min, v3w_splat(box->frame.origin)), size, fw_splat(0.5f));
    const float padding = search->padding + 2 * PROBE_ROUNDING * bounds_magnitude(search->region);
    for (uint32_t i = 0; i < 3; i++) {
        const fw along = v3w_dot(centre, v3w_splat(axes[i]));
        const fw reach =
            fw_add(fw_scale(v3w_dot(size, v3w_splat(v3_abs(axes[i]))), 0.5f + PROBE_ROUNDING),
                   fw_splat(v3_axis(box->half_size, i) + padding));
        const fw low = fw_sub(along, reach), high = fw_add(along, reach);
        if (search->kind == PROBE_CAST) {
            const float rate = v3_dot(axes[i], search->direction);
            span = span_narrow(span, low, high, fw_splat(finite_inverse(rate)));
        } else {
            span.enter = fw_max(span.enter, fw_scale(offsets_gap(low, high), 1 - PROBE_ROUNDING));
        }
    }
    return span;
}

/* Of boxes that passed probe_test, which set `keys`: finds a plane between each and the round body,
 * where that enters its bounds. A cast has still to reach the plane, which raises the key. */
SLC_INLINE uint32_t probe_test_round(const probe *search, const box_lanes *boxes,
                                     float keys[LANES]) {
    const round_body *body = search->round;
    const v3w axis = v3w_splat(body->axis), direction = v3w_splat(search->direction);
    const fw enter = fw_load(keys), half = fw_splat(body->half_length), zero = fw_zero();
    const v3w centre = v3w_add_scaled(v3w_splat(body->centre), direction, enter);
    const v3w low = v3w_sub(boxes->min, centre), high = v3w_sub(boxes->max, centre);
    const fw along = fw_limit(fw_scale(v3w_dot(v3w_add(low, high), axis), 0.5f), half);
    const v3w near = v3w_scale(axis, along);
    const v3w away = {fw_sub(near.x, fw_clamp(near.x, low.x, high.x)),
                      fw_sub(near.y, fw_clamp(near.y, low.y, high.y)),
                      fw_sub(near.z, fw_clamp(near.z, low.z, high.z))};
    const fw squared = v3w_length_squared(away), rise = v3w_dot(away, axis);
    const fw radius =
        fw_add(fw_splat(body->radius + 2 * search->padding), fw_scale(enter, 4 * PROBE_ROUNDING));
    /* Both are as many times too large as `away` is long. */
    const fw gap =
        fw_sub(squared, fw_add_product(fw_add_product(fw_mul(along, rise), half, fw_abs(rise)),
                                       radius, fw_sqrt(squared)));
    const fw approach = fw_max(fw_negate(v3w_dot(away, direction)), fw_splat(1e-30f));
    const fw key =
        fw_add(enter, fw_or_zero(fw_less(zero, gap), fw_div(fw_scale(gap, 0.999f), approach)));
    fw_store(keys, key);
    return mask_bits(fw_at_most(key, fw_splat(search->limit)));
}

/* Returns a bit for each box that the probe reaches. `keys` gets the limit that each one needs. */
SLC_INLINE uint32_t probe_test(const probe *search, const box_lanes *boxes, float keys[LANES]) {
    const v3w low = v3w_sub(boxes->min, v3w_splat(search->region.max));
    const v3w high = v3w_sub(boxes->max, v3w_splat(search->region.min));
    span_lanes span = {fw_zero(), fw_splat(search->limit)};
    if (search->kind == PROBE_REGION) {
        span.enter = offsets_gap(v3w_largest(low), v3w_smallest(high));
    } else if (search->kind == PROBE_CAST) {
        span = span_narrow(span, low.x, high.x, fw_splat(search->inverse_direction.x));
        span = span_narrow(span, low.y, high.y, fw_splat(search->inverse_direction.y));
        span = span_narrow(span, low.z, high.z, fw_splat(search->inverse_direction.z));
    } else {
        const v3w gaps = {offsets_gap(low.x, high.x), offsets_gap(low.y, high.y),
                          offsets_gap(low.z, high.z)};
        span.enter = fw_scale(v3w_length(gaps), 1 - PROBE_ROUNDING);
    }
    if (search->box) {
        span = probe_test_oriented(search, boxes, span);
    }
    fw_store(keys, span.enter);
    return mask_bits(fw_at_most(span.enter, span.leave));
}

#endif
