/* The first and last stages of a test that has a cache: whether its points still hold, and where
 * they are now.
 *
 * A cache holds b's pose in a's frame as it was at the last full computation. The signed distance
 * changes by no more than the farthest that any point of b has moved from there, which is at most
 * the change of its position plus the chord of its turn at its reach. So errors never build up. */
#ifndef SLUICE_NARROWPHASE_STUB_REUSE_STAGES_H
#define SLUICE_NARROWPHASE_STUB_REUSE_STAGES_H

#include "geometry/primitives/hull.h"
#include "narrowphase_stub/stages.h"

#define DEFAULT_TOLERANCE 8e-4f
#define TOLERANCE_PER_THICKNESS 0.01f

/* Motion can raise the reported distance and lower the true one at once, so it may use up half the
 * tolerance. The rest of a half is for the terms of second order in the turning. */
#define MOTION_PER_TOLERANCE 0.45f

/* Slack is also kept below this share of a shape's least half size. */
#define SLACK_PER_THINNESS 1e-3f

#define GATHER_CACHED(batch, member) GATHER_THROUGH(batch, cache, solid_cache, member)

/* b in a's frame, and how that has changed since the last full computation. */
typedef struct relation {
    basis_lanes axes; /* a's */
    v4w turn, since;
    v3w place, shift;
    fw rounding;
    uint32_t holding; /* the lanes whose points still hold */
} relation;

/* An empty cache gives NaN, which does not hold. */
SLC_INLINE void relate(relation *now, const lane_batch *batch) {
    const v4w rotation_a = GATHER_ROTATION(batch, pose_a), offset = GATHER(batch, offset);
    now->axes = basisw_from_quat(rotation_a);
    now->turn = quatw_multiply(quatw_conjugate(rotation_a), GATHER_ROTATION(batch, pose_b));
    now->place = basisw_unrotate(&now->axes, offset.v);
    const v4w ball = GATHER_THROUGH(batch, b, slc_shape, centre);
    const fw reach = fw_add(v3w_length(ball.v), ball.w);
    now->rounding = fw_scale(fw_add(v3w_largest(v3w_abs(now->place)), reach), ROUNDING);

    const v4w then = GATHER_CACHED(batch, place);
    now->since = quatw_multiply(now->turn, quatw_conjugate(GATHER_CACHED(batch, turn)));
    now->shift = v3w_sub(now->place, then.v);
    const fw half_chord =
        fw_sqrt(fw_div(v3w_length_squared(now->since.v), quatw_length_squared(now->since)));
    const fw motion = fw_add_product(fw_add(v3w_length(now->shift), now->rounding), half_chord,
                                     fw_add(reach, reach));
    now->holding = mask_bits(fw_less(motion, then.w));
}

SLC_INLINE float thinness_of(const slc_shape *shape) {
    return min_f(min_f(shape->half_size.x, shape->half_size.y), shape->half_size.z) + shape->radius;
}

/* For a test that is computed in full. Its slack starts as the rounding of its relation. */
SLC_INLINE void begin_afresh(solid_test *test) {
    const slc_shape *a = test->a, *b = test->b;
    test->slack += min_f(min_f(CONTACT_SLACK * min_f(a->reach, b->reach), MOST_SLACK),
                         SLACK_PER_THINNESS * min_f(thinness_of(a), thinness_of(b)));
    test->last_point_count = test->cache->point_count;
    test->cache->allowance = 0;
    test->cache->point_count = 0;
}

SLC_INLINE void scatter_point(const lane_batch *batch, uint32_t index, v3w on_b, fw distance) {
    v4w_scatter((v4w){on_b, distance}, batch->tests,
                offsetof(solid_test, points) + index * sizeof(solid_point));
}

SLC_INLINE float thickness_of(const slc_shape *shape) {
    const slc_vec3 half = shape->half_size;
    const float core = shape->core == CONVEX_HULL ? as_hull(shape)->thickness
                                                  : 2 * min_f(min_f(half.x, half.y), half.z);
    return shape->family == FAMILY_PLANE ? INFINITY : core + 2 * shape->radius;
}

/* The parts of a cache that are not floats. Returns whether the features are the last ones. */
SLC_INLINE bool keep_features(const solid_test *test) {
    solid_cache *cache = test->cache;
    const u4 features = u4_load(test->features);
    const uint32_t same = u4_mask(u4_equal(features, u4_load(cache->features)));
    const uint32_t used = (1u << test->point_count) - 1;
    static const uint32_t masks[8] = {~0u, ~0u, ~0u, ~0u};
    u4_store(cache->features, u4_and(features, u4_load(masks + 4 - test->point_count)));
    cache->normal = test->axis;
    cache->point_count = test->point_count;
    cache->normal_of_b = test->normal_of_b ? NORMAL_OF_B : 0;
    return ((same & used) == used) & (test->last_point_count == test->point_count);
}

/* Takes points that were computed in this call from the cores to the surfaces, and from there to
 * both the cache and the answer. Works out how far b may move before they have to be again. */
static void answer_fresh(pipeline *pipe, const lane_batch *batch) {
    void *caches[LANES];
    float counts[LANES], thickness[LANES];
    uint32_t most = 0;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        solid_test *test = batch_test(batch, lane);
        caches[lane] = test->cache;
        counts[lane] = test->point_count;
        thickness[lane] = min_f(thickness_of(test->a), thickness_of(test->b));
        most = max_u32(most, test->point_count);
        if (lane < batch->count) {
            test->has_same_features = keep_features(test);
        }
    }
    const basis_lanes axes = basisw_from_quat(GATHER_ROTATION(batch, pose_a));
    const v4w axis = GATHER(batch, axis), place = GATHER(batch, place);
    const fw radius = GATHER_SIZE(batch, b).w, radii = fw_add(GATHER_SIZE(batch, a).w, radius);
    const fw max_distance = GATHER(batch, offset).w;
    fw least = fw_splat(INFINITY), greatest = fw_splat(-INFINITY);
    for (uint32_t i = 0; i < SLC_MAX_MANIFOLD_POINTS; i++) {
        /* A cache has zeros beyond its points, whatever it was batched with. */
        const size_t offset = offsetof(solid_cache, points) + i * sizeof(solid_point);
        if (i >= most) {
            for (uint32_t lane = 0; lane < LANES; lane++) {
                f4_store((char *)caches[lane] + offset, f4_splat(0));
            }
            continue;
        }
        const lane_mask used = fw_less(fw_splat((float)i), fw_load(counts));
        const v4w core = v4w_gather((const void *const *)batch->tests,
                                    offsetof(solid_test, points) + i * sizeof(solid_point));
        const v3w on_core = {fw_or_zero(used, core.v.x), fw_or_zero(used, core.v.y),
                             fw_or_zero(used, core.v.z)};
        const v3w on_b = v3w_sub(on_core, v3w_scale(axis.v, fw_or_zero(used, radius)));
        const fw distance =
            fw_or_zero(used, fw_min(fw_sub(fw_or_zero(used, core.w), radii), max_distance));
        least = fw_select(used, fw_min(least, distance), least);
        greatest = fw_select(used, fw_max(greatest, distance), greatest);
        v4w_scatter((v4w){on_b, distance}, caches, offset);
        scatter_point(batch, i, basisw_rotate(&axes, on_b), distance);
    }
    const fw tolerance = pipe->tolerance == TOLERANCE_BY_SHAPES
                             ? fw_min(fw_splat(DEFAULT_TOLERANCE),
                                      fw_scale(fw_load(thickness), TOLERANCE_PER_THICKNESS))
                             : fw_splat(pipe->tolerance);
    const fw missed = fw_add(fw_max(fw_sub(least, fw_sub(axis.w, radii)), fw_zero()), place.w);
    /* While every point stays within the margin, the pair is sure to touch. */
    const fw allowance = fw_min(fw_scale(fw_sub(tolerance, missed), MOTION_PER_TOLERANCE),
                                fw_sub(max_distance, greatest));
    v4w_scatter((v4w){place.v, allowance}, caches, offsetof(solid_cache, place));
    for (uint32_t lane = 0; lane < LANES; lane++) {
        batch_test(batch, lane)->cache->turn = batch_test(batch, lane)->turn;
    }
    SCATTER(batch, normal, basisw_rotate(&axes, axis.v), fw_zero());
}

/* ---- Points that still hold ---- */

/* Each point is a spot on a and a spot on b, and the normal belongs to one of the two. The other
 * one's spot is measured along the normal, as they all are now. */
typedef struct carried {
    const void *caches[LANES];
    basis_lanes change;
    v3w old_normal, normal;
    fw cosine;
    lane_mask of_b;
} carried;

SLC_INLINE void carry_normal(carried *carry, const relation *now, const lane_batch *batch) {
    SLC_UNROLL
    for (uint32_t lane = 0; lane < LANES; lane++) {
        carry->caches[lane] = batch_test(batch, lane)->cache;
    }
    const v4w normal = v4w_gather(carry->caches, offsetof(solid_cache, normal));
    carry->change = basisw_change_from_quat(now->since);
    carry->of_b = fw_less(fw_times_sign(fw_splat(1), normal.w), fw_zero());
    carry->old_normal = normal.v;
    const v3w tilt =
        v3w_select(carry->of_b, basisw_rotate(&carry->change, normal.v), v3w_splat(v3_splat(0)));
    carry->normal = v3w_add(normal.v, tilt);
    carry->cosine = fw_add(fw_splat(1), v3w_dot(normal.v, tilt));
}

/* In the world's axes, from b's position, with its distance. */
SLC_INLINE v4w carry_point(const carried *carry, const relation *now, uint32_t index) {
    const v4w point =
        v4w_gather(carry->caches, offsetof(solid_cache, points) + index * sizeof(solid_point));
    const v3w swing = basisw_rotate(&carry->change, point.v);
    const fw distance =
        fw_add_product(v3w_dot(carry->normal, v3w_add(swing, now->shift)), point.w, carry->cosine);
    const v3w on_a = v3w_sub(point.v, v3w_add_scaled(now->shift, carry->old_normal, point.w));
    const v3w on_b = v3w_select(carry->of_b, v3w_add_scaled(on_a, carry->normal, distance),
                                v3w_add(point.v, swing));
    return (v4w){basisw_rotate(&now->axes, on_b), distance};
}

SLC_INLINE void reuse_in_tests(const relation *now, const lane_batch *batch) {
    uint32_t most = 0;
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        solid_test *test = batch_test(batch, lane);
        test->point_count = test->cache->point_count;
        memcpy(test->features, test->cache->features, sizeof test->features);
        test->has_same_features = true;
        test->rung = SLC_RUNG_REUSED;
        most = max_u32(most, test->point_count);
    }
    carried carry;
    carry_normal(&carry, now, batch);
    SCATTER(batch, normal, basisw_rotate(&now->axes, carry.normal), fw_zero());
    for (uint32_t i = 0; i < most; i++) {
        const v4w point = carry_point(&carry, now, i);
        scatter_point(batch, i, point.v, point.w);
    }
}

/* Writes one end of a point in each lane, and `after` to the float that follows it. */
SLC_INLINE void place_ends(const lane_batch *batch, void *const manifolds[LANES], size_t offset,
                           v3w origin, v3w from_b, fw after) {
    if (!POSITIONS_ARE_DOUBLES) {
        v4w_scatter((v4w){v3w_add(origin, from_b), after}, manifolds, offset);
        return;
    }
    vector_group parts;
    float numbers[LANES];
    group_store(&parts, from_b);
    fw_store(numbers, after);
    for (uint32_t lane = 0; lane < LANES; lane++) {
        const slc_position sum =
            position_add(batch_test(batch, lane)->pose_b->position, group_get(&parts, lane));
        memcpy((char *)manifolds[lane] + offset, &sum, sizeof sum);
        memcpy((char *)manifolds[lane] + offset + sizeof sum, &numbers[lane], sizeof *numbers);
    }
}

/* A burst of fetches would stall, so they are spread through the arithmetic. */
SLC_INLINE void fetch_next_line(const char *const next[LANES], uint32_t line) {
    SLC_UNROLL
    for (uint32_t lane = 0; lane < LANES; lane++) {
        prefetch_far(next[lane] + (size_t)line * SLC_CACHE_LINE);
    }
}

/* The same bits as solid_test_point and solid_test_normal give. Lanes that do not hold, and points
 * that a manifold has no room for, go to `spare`. */
SLC_INLINE void reuse_in_homes(const relation *now, const lane_batch *batch) {
    struct {
        slc_manifold manifold;
        slc_contact_point points[SLC_MAX_MANIFOLD_POINTS];
    } spare;
    void *homes[LANES], *roomy[LANES];
    const char *next[LANES];
    float counts[LANES], signs[LANES];
    uint32_t most = 0;
    SLC_UNROLL
    for (uint32_t lane = 0; lane < LANES; lane++) {
        solid_test *test = batch_test(batch, lane);
        const uint32_t count = test->cache->point_count;
        homes[lane] = has_lane(now->holding, lane) ? test->home : &spare.manifold;
        roomy[lane] = count > 1 ? homes[lane] : &spare.manifold;
        counts[lane] = (float)(int32_t)count;
        signs[lane] = test->home_sign;
        next[lane] = test->next_record;
        prefetch_far(next[lane]);
        test->rung = SLC_RUNG_REUSED;
        most = max_u32(most, count);
    }
    carried carry;
    carry_normal(&carry, now, batch);
    fetch_next_line(next, 1);
    const fw sign = fw_load(signs), count = fw_load(counts);
    const v3w normal = basisw_rotate(&now->axes, carry.normal), zero = v3w_splat(v3_splat(0));
    const v3w origin =
        POSITIONS_ARE_DOUBLES ? zero : GATHER_THROUGH(batch, pose_b, slc_pose, position).v;
    const fw sides[2] = {fw_min(fw_negate(sign), fw_zero()), fw_min(sign, fw_zero())};
    fw least = fw_splat(INFINITY);
    for (uint32_t i = 0; i < most; i++) {
        const v4w point = carry_point(&carry, now, i);
        const v3w across = v3w_scale(normal, point.w);
        fetch_next_line(next, 2 + i);
        const size_t at = sizeof(slc_manifold) + i * sizeof(slc_contact_point);
        void *const *to = i == 0 ? homes : roomy;
        place_ends(batch, to, at, origin, v3w_add_scaled(point.v, across, sides[0]), point.w);
        place_ends(batch, to, at + sizeof(slc_position), origin,
                   v3w_add_scaled(point.v, across, sides[1]), point.w);
        SLC_UNROLL
        for (uint32_t lane = 0; lane < LANES; lane++) {
            ((slc_contact_point *)(void *)((char *)to[lane] + at))->flags = 0;
        }
        least = fw_select(fw_less(fw_splat((float)i), count), fw_min(least, point.w), least);
    }
    fetch_next_line(next, 2 + most);
    vector_group normals;
    group_store(&normals, v3w_add_scaled(zero, normal, sign));
    const uint32_t apart = mask_bits(fw_less(fw_zero(), least));
    SLC_UNROLL
    for (uint32_t lane = 0; lane < LANES; lane++) {
        slc_manifold *home = homes[lane];
        home->normal = group_get(&normals, lane);
        home->flags = has_lane(apart, lane) ? SLC_MANIFOLD_SPECULATIVE : 0;
    }
}

/* Answers the lanes that hold. What it leaves in the others' tests is overwritten later. */
static void answer_reused(const pipeline *pipe, const relation *now, const lane_batch *batch) {
    if (pipe->has_homes) {
        reuse_in_homes(now, batch);
    } else {
        reuse_in_tests(now, batch);
    }
}

#endif
