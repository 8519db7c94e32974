/* The first and last stages of a test that has a cache: whether its points still hold, and where
 * they are now.
 *
 * A cache holds b's pose in a's frame as it was at the last full computation. The signed distance
 * changes by no more than the farthest that any point of b has moved from there, which is at most
 * the change of its position plus the chord of its turn at its reach. So errors never build up. */
#ifndef SLUICE_NARROWPHASE_STUB_REUSE_STAGES_H
#define SLUICE_NARROWPHASE_STUB_REUSE_STAGES_H

#include "narrowphase_stub/stages.h"

/* Slack is also kept below this share of a shape's least half size. */
#define SLACK_PER_THINNESS 1e-3f

#define GATHER_CACHED(batch, member) GATHER_THROUGH(batch, cache, solid_cache, member)

/* b's turn since the last full computation, in a's axes. */
SLC_INLINE v4w turn_since(const lane_batch *batch, v4w turn) {
    return quatw_multiply(turn, quatw_conjugate(GATHER_CACHED(batch, turn)));
}

/* Puts b in a's frame. Returns the lanes whose points still hold. An empty cache gives NaN. */
SLC_INLINE uint32_t relate(const lane_batch *batch) {
    const v4w rotation_a = GATHER_ROTATION(batch, pose_a), offset = GATHER(batch, offset);
    const basis_lanes axes = basisw_from_quat(rotation_a);
    const v4w turn = quatw_multiply(quatw_conjugate(rotation_a), GATHER_ROTATION(batch, pose_b));
    const v3w place = basisw_unrotate(&axes, offset.v);
    const v4w ball = GATHER_THROUGH(batch, b, slc_shape, centre);
    const fw reach = fw_add(v3w_length(ball.v), ball.w);
    const fw rounding = fw_scale(fw_add(v3w_largest(v3w_abs(place)), reach), ROUNDING);
    SCATTER(batch, turn, turn.v, turn.w);
    SCATTER(batch, place, place, rounding);

    const v4w since = turn_since(batch, turn), then = GATHER_CACHED(batch, place);
    const fw half_chord = fw_sqrt(fw_div(v3w_length_squared(since.v), quatw_length_squared(since)));
    const fw motion = fw_add_product(fw_add(v3w_length(v3w_sub(place, then.v)), rounding),
                                     half_chord, fw_add(reach, reach));
    return mask_bits(fw_less(motion, then.w));
}

SLC_INLINE float thinness_of(const slc_shape *shape) {
    return min_f(min_f(shape->half_size.x, shape->half_size.y), shape->half_size.z) + shape->radius;
}

/* For a test that is computed in full. `relate` has left the rounding in its slack. */
SLC_INLINE void begin_afresh(solid_test *test) {
    const slc_shape *a = test->a, *b = test->b;
    test->slack += min_f(min_f(CONTACT_SLACK * min_f(a->reach, b->reach), MOST_SLACK),
                         SLACK_PER_THINNESS * min_f(thinness_of(a), thinness_of(b)));
    test->cache->allowance = 0;
    test->cache->point_count = 0;
}

/* Returns the most points that a lane has. */
SLC_INLINE uint32_t answer_features(const lane_batch *batch) {
    uint32_t most = 0;
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        solid_test *test = batch_test(batch, lane);
        test->point_count = test->cache->point_count;
        memcpy(test->features, test->cache->features, sizeof test->features);
        most = max_u32(most, test->point_count);
    }
    return most;
}

SLC_INLINE v4w gather_point(const lane_batch *batch, uint32_t index) {
    return gather_through(batch, offsetof(solid_test, cache),
                          offsetof(solid_cache, points) + index * sizeof(solid_point));
}

SLC_INLINE void scatter_point(const lane_batch *batch, uint32_t index, v3w on_b, fw distance) {
    v4w_scatter((v4w){on_b, distance}, batch->tests,
                offsetof(solid_test, points) + index * sizeof(solid_point));
}

/* The cache was filled in this call. */
static void answer_fresh(pipeline *pipe, const lane_batch *batch) {
    (void)pipe;
    const basis_lanes axes = basisw_from_quat(GATHER_ROTATION(batch, pose_a));
    SCATTER(batch, normal, basisw_rotate(&axes, GATHER_CACHED(batch, normal).v), fw_zero());
    for (uint32_t i = 0, count = answer_features(batch); i < count; i++) {
        const v4w point = gather_point(batch, i);
        scatter_point(batch, i, basisw_rotate(&axes, point.v), point.w);
    }
}

/* Each point is a spot on a and a spot on b, and the normal belongs to one of the two. The other
 * one's spot is measured along the normal, as they all are now. */
static void answer_reused(pipeline *pipe, const lane_batch *batch) {
    (void)pipe;
    float owners[LANES];
    SLC_UNROLL
    for (uint32_t lane = 0; lane < LANES; lane++) {
        owners[lane] = batch_test(batch, lane)->cache->normal_of_b;
    }
    const basis_lanes axes = basisw_from_quat(GATHER_ROTATION(batch, pose_a));
    const basis_lanes change = basisw_change_from_quat(turn_since(batch, GATHER(batch, turn)));
    const v3w shift = v3w_sub(GATHER(batch, place).v, GATHER_CACHED(batch, place).v);
    const lane_mask of_b = fw_less(fw_zero(), fw_load(owners));
    const v3w old_normal = GATHER_CACHED(batch, normal).v;
    const v3w tilt = v3w_select(of_b, basisw_rotate(&change, old_normal), v3w_splat(v3_splat(0)));
    const v3w normal = v3w_add(old_normal, tilt);
    const fw cosine = fw_add(fw_splat(1), v3w_dot(old_normal, tilt));
    SCATTER(batch, normal, basisw_rotate(&axes, normal), fw_zero());

    for (uint32_t i = 0, count = answer_features(batch); i < count; i++) {
        const v4w point = gather_point(batch, i);
        const v3w swing = basisw_rotate(&change, point.v);
        const fw distance = fw_add_product(v3w_dot(normal, v3w_add(swing, shift)), point.w, cosine);
        const v3w on_a = v3w_sub(point.v, v3w_add_scaled(shift, old_normal, point.w));
        const v3w on_b =
            v3w_select(of_b, v3w_add_scaled(on_a, normal, distance), v3w_add(point.v, swing));
        scatter_point(batch, i, basisw_rotate(&axes, on_b), distance);
    }
}

#endif
