/* The closed forms: spheres and capsules against each other, and a sphere against a box. */
#ifndef SLUICE_NARROWPHASE_STUB_ROUND_STAGES_H
#define SLUICE_NARROWPHASE_STUB_ROUND_STAGES_H

#include "narrowphase_stub/polytope.h"
#include "narrowphase_stub/stages.h"

/* The direction between cores that are nearer than this share of their size is lost in rounding. */
#define CORES_MEET 1e-3f
/* Shorter vectors have no direction: their squares underflow. */
#define SHORTEST 1e-18f

/* `on_b` is on b's core. Returns the lanes that touch. */
SLC_INLINE uint32_t answer_with_point(const lane_batch *batch, v3w normal, v3w on_b, fw radius_b,
                                      fw distance, fw max_distance) {
    const uint32_t touching = mask_bits(fw_at_most(distance, max_distance));
    SCATTER(batch, normal, normal, distance);
    SCATTER(batch, points, v3w_sub(on_b, v3w_scale(normal, radius_b)), distance);
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        solid_test *test = batch_test(batch, lane);
        test->rung = SLC_RUNG_CLOSED_FORM;
        test->point_count = has_lane(touching, lane);
        test->features[0] = 0;
    }
    return touching;
}

/* Dividing keeps a vector along an axis exactly unit. With no length it gives +y. */
SLC_INLINE v3w direction_of(v3w v, fw length) {
    const v3w unit = {fw_div(v.x, length), fw_div(v.y, length), fw_div(v.z, length)};
    return v3w_select(fw_less(fw_splat(SHORTEST), length), unit, v3w_splat(v3(0, 1, 0)));
}

SLC_INLINE void send_to_general(pipeline *pipe, const lane_batch *batch, uint32_t lanes) {
    for (lanes &= (1u << batch->count) - 1; lanes; lanes &= lanes - 1) {
        solid_test *test = batch_test(batch, lowest_bit(lanes));
        /* No earlier stage has set these, and the cache that takes them is never reused. */
        test->turn = (slc_quat){0};
        test->place = v3_splat(0);
        test->slack = 0;
        list_add(&pipe->general, test);
    }
}

static void collide_points(pipeline *pipe, const lane_batch *batch) {
    (void)pipe;
    const v4w offset = GATHER(batch, offset);
    const fw radius_a = GATHER_SIZE(batch, a).w, radius_b = GATHER_SIZE(batch, b).w;
    const fw length = v3w_length(offset.v);
    answer_with_point(batch, direction_of(offset.v, length), v3w_splat(v3_splat(0)), radius_b,
                      fw_sub(length, fw_add(radius_a, radius_b)), offset.w);
}

static void collide_box_point(pipeline *pipe, const lane_batch *batch) {
    (void)pipe;
    const v4w offset = GATHER(batch, offset), box = GATHER_SIZE(batch, a);
    const fw radius = GATHER_SIZE(batch, b).w;
    const basis_lanes axes = basisw_from_quat(GATHER_ROTATION(batch, pose_a));
    const v3w centre = basisw_unrotate(&axes, offset.v);
    const v3w away = v3w_sub(centre, v3w_limit(centre, box.v));
    const fw length = v3w_length(away);

    const v3w heights = v3w_sub(v3w_abs(centre), box.v), face = largest_axis(heights);
    const lane_mask outside = fw_less(fw_splat(SHORTEST), length);
    const v3w normal = v3w_select(outside, direction_of(away, length),
                                  v3w_times_sign(face, v3w_dot(face, centre)));
    const fw gap = fw_select(outside, length, v3w_largest(heights));
    answer_with_point(batch, basisw_rotate(&axes, normal), v3w_splat(v3_splat(0)), radius,
                      fw_sub(gap, fw_add(box.w, radius)), offset.w);
}

/* ---- Capsules ---- */

/* a's core is u times -half_a to half_a. b's is `offset`, plus v times -half_b to half_b. */
typedef struct segment_pair {
    v3w u, v, offset;
    fw half_a, half_b, radius_b, radii, max_distance;
} segment_pair;

/* From a's line to a point, at right angles. The second pass takes out the first one's rounding,
 * which is in proportion to the capsule's length. */
SLC_INLINE v3w from_line(v3w u, v3w point) {
    point = v3w_sub(point, v3w_scale(u, v3w_dot(point, u)));
    return v3w_sub(point, v3w_scale(u, v3w_dot(point, u)));
}

SLC_INLINE v3w from_segment(v3w u, fw half, v3w point) {
    const fw along = v3w_dot(point, u);
    return v3w_add_scaled(from_line(u, point), u, fw_sub(along, fw_limit(along, half)));
}

static void collide_segment_point(pipeline *pipe, const lane_batch *batch) {
    const v4w offset = GATHER(batch, offset), capsule = GATHER_SIZE(batch, a);
    const fw radius = GATHER_SIZE(batch, b).w, radii = fw_add(capsule.w, radius);
    const v3w u = basisw_from_quat(GATHER_ROTATION(batch, pose_a)).y;
    const v3w between = from_segment(u, capsule.v.y, offset.v);
    const fw length = v3w_length(between);
    answer_with_point(batch, direction_of(between, length), v3w_splat(v3_splat(0)), radius,
                      fw_sub(length, radii), offset.w);
    send_to_general(pipe, batch, mask_bits(fw_less(length, fw_scale(radii, CORES_MEET))));
}

/* The two ends of the stretch along which the cores lie side by side. */
typedef struct stretch {
    vector_group on_b[2];
    float distances[2][LANES];
    uint32_t kept[2], cut[2]; /* a bit for each lane; one that is cut ends where a does */
    uint32_t opposed;
} stretch;

SLC_INLINE void find_stretch(const segment_pair *pair, v3w normal, stretch *ends) {
    const fw cosine = v3w_dot(pair->u, pair->v), inverse = fw_div(fw_splat(1), cosine);
    const fw middle = fw_mul(fw_negate(v3w_dot(pair->offset, pair->u)), inverse);
    const fw reach = fw_mul(pair->half_a, fw_abs(inverse));
    const fw along[2] = {fw_min(fw_add(middle, reach), pair->half_b),
                         fw_max(fw_sub(middle, reach), fw_negate(pair->half_b))};
    const lane_mask overlap =
        mask_and(fw_less(fw_splat(0.5f), fw_abs(cosine)), fw_less(along[1], along[0]));
    const fw most_aside = fw_scale(pair->radii, PARALLEL_SINE);
    for (uint32_t end = 0; end < 2; end++) {
        const v3w core = v3w_scale(pair->v, along[end]);
        const v3w between = from_line(pair->u, v3w_add(pair->offset, core));
        const fw height = v3w_dot(between, normal);
        const v3w aside = v3w_sub(between, v3w_scale(normal, height));
        /* Off to one side the surfaces curve away, so they reach less far along the normal. */
        const fw squared = v3w_length_squared(aside);
        const fw rise = fw_sqrt(fw_sub(fw_mul(pair->radii, pair->radii), squared));
        const fw distance = fw_sub(height, rise);
        const lane_mask near = mask_and(fw_at_most(squared, fw_mul(most_aside, most_aside)),
                                        fw_at_most(distance, pair->max_distance));
        const fw share = fw_div(pair->radius_b, pair->radii);
        group_store(&ends->on_b[end],
                    v3w_sub(core, v3w_scale(v3w_add_scaled(aside, normal, rise), share)));
        fw_store(ends->distances[end], distance);
        ends->kept[end] = mask_bits(mask_and(overlap, near));
        ends->cut[end] = mask_bits(fw_less(fw_abs(along[end]), pair->half_b));
    }
    ends->opposed = mask_bits(fw_less(cosine, fw_zero()));
}

/* The nearest point stays only if neither end is as deep. */
static void answer_with_stretch(solid_test *test, const stretch *ends, uint32_t lane) {
    const solid_point nearest = test->points[0];
    const float slack = CONTACT_SLACK * (test->a->radius + test->b->radius);
    uint32_t count = 0;
    bool as_deep = false;
    for (uint32_t end = 0; end < 2; end++) {
        if (has_lane(ends->kept[end], lane)) {
            const float distance = ends->distances[end][lane];
            test->points[count] = (solid_point){group_get(&ends->on_b[end], lane), distance};
            test->features[count++] = has_lane(ends->cut[end], lane)
                                          ? corner_tag(end ^ has_lane(ends->opposed, lane), 0)
                                          : corner_tag(end, 1);
            as_deep |= distance <= nearest.distance + slack;
        }
    }
    test->points[count] = nearest;
    test->features[count] = 0;
    test->point_count = (uint8_t)(count + !as_deep);
}

static void collide_segments(pipeline *pipe, const lane_batch *batch) {
    const v4w offset = GATHER(batch, offset), a = GATHER_SIZE(batch, a), b = GATHER_SIZE(batch, b);
    const segment_pair pair = {.u = basisw_from_quat(GATHER_ROTATION(batch, pose_a)).y,
                               .v = basisw_from_quat(GATHER_ROTATION(batch, pose_b)).y,
                               .offset = offset.v,
                               .half_a = a.v.y,
                               .half_b = b.v.y,
                               .radius_b = b.w,
                               .radii = fw_add(a.w, b.w),
                               .max_distance = offset.w};
    /* Where the lines are nearest, clamped to a, then to b, then to a. Parallel lines give NaN or
     * an infinity there, and so an end of a, which will do. */
    const v3w across = v3w_cross(pair.u, pair.v);
    const fw s = fw_limit(
        fw_div(v3w_dot(v3w_cross(pair.offset, pair.v), across), v3w_length_squared(across)),
        pair.half_a);
    const fw t = fw_limit(v3w_dot(v3w_sub(v3w_scale(pair.u, s), pair.offset), pair.v), pair.half_b);
    const v3w on_b = v3w_scale(pair.v, t);
    const v3w between = from_segment(pair.u, pair.half_a, v3w_add(pair.offset, on_b));
    const fw length = v3w_length(between);
    const v3w normal = direction_of(between, length);
    const uint32_t touching =
        answer_with_point(batch, normal, on_b, b.w, fw_sub(length, pair.radii), offset.w);

    const fw size = fw_add(pair.radii, fw_add(pair.half_a, pair.half_b));
    /* A normal that rounding has tilted leaves an end of a long b below the nearest point. */
    const fw tilt = v3w_dot(pair.v, normal);
    const fw sunk = fw_add_product(fw_mul(fw_abs(tilt), pair.half_b), t, tilt);
    const lane_mask tilted = fw_less(fw_add(fw_scale(size, ROUNDING), fw_splat(MOST_SLACK)), sunk);
    const uint32_t unsure =
        mask_bits(fw_less(length, fw_scale(size, CORES_MEET))) | (mask_bits(tilted) & touching);
    send_to_general(pipe, batch, unsure);

    const lane_mask parallel = fw_less(fw_abs(v3w_dot(across, normal)), fw_splat(PARALLEL_SINE));
    uint32_t lanes = touching & ~unsure & mask_bits(parallel) & ((1u << batch->count) - 1);
    if (lanes) {
        stretch ends;
        find_stretch(&pair, normal, &ends);
        for (lanes &= ends.kept[0] | ends.kept[1]; lanes; lanes &= lanes - 1) {
            answer_with_stretch(batch_test(batch, lowest_bit(lanes)), &ends, lowest_bit(lanes));
        }
    }
}

#endif
