/* The axis along which a box is nearest to a capsule or another box. It needs no search. */
#ifndef SLUICE_NARROWPHASE_STUB_BOX_STAGES_H
#define SLUICE_NARROWPHASE_STUB_BOX_STAGES_H

#include "narrowphase_stub/stages.h"

/* Below this square of a sine, two edges are parallel and their faces' axes stand in for them. */
#define LEAST_SQUARED_SINE 1e-12f
/* A core that is within this many slacks of the box has no direction to it that can be trusted. */
#define SLACKS_TO_MEET 16

typedef struct axis_lanes {
    v3w direction; /* either way; unit for a face */
    fw gap;
} axis_lanes;

SLC_INLINE fw v3w_part(v3w v, uint32_t axis) {
    return axis % 3 == 0 ? v.x : axis % 3 == 1 ? v.y : v.z;
}

/* The axes across one of b's edges and each of a's. `sides` are b's other two half edges, or null.
 * Both shapes are projected on each cross product as it was rounded. Any direction is a fair test,
 * so edges that are nearly parallel need no special care. The best `gap` is a signed square. */
SLC_INLINE void offer_edge_axes(axis_lanes *best, v3w half, v3w place, v3w edge,
                                const v3w sides[2]) {
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        const uint32_t u = axis + 1, v = axis + 2;
        const fw along_u = fw_negate(v3w_part(edge, v)), along_v = v3w_part(edge, u);
        fw reach = fw_add_product(fw_mul(v3w_part(half, u), fw_abs(along_u)), v3w_part(half, v),
                                  fw_abs(along_v));
        SLC_UNROLL
        for (uint32_t i = 0; sides && i < 2; i++) {
            reach = fw_add(reach, fw_abs(fw_add_product(fw_mul(v3w_part(sides[i], u), along_u),
                                                        v3w_part(sides[i], v), along_v)));
        }
        const fw apart = fw_abs(
            fw_add_product(fw_mul(v3w_part(place, u), along_u), v3w_part(place, v), along_v));
        const fw gap = fw_sub(apart, reach);
        const fw squared = fw_add_product(fw_mul(along_u, along_u), along_v, along_v);
        const fw score = fw_div(fw_mul(gap, fw_abs(gap)), squared);
        const lane_mask wins =
            mask_and(fw_less(fw_splat(LEAST_SQUARED_SINE), squared), fw_less(best->gap, score));
        const fw parts[3] = {fw_zero(), along_u, along_v};
        const v3w direction = {parts[(3 - axis) % 3], parts[(4 - axis) % 3], parts[(5 - axis) % 3]};
        best->direction = v3w_select(wins, direction, best->direction);
        best->gap = fw_select(wins, score, best->gap);
    }
}

SLC_INLINE axis_lanes no_edge_axis(void) {
    return (axis_lanes){v3w_splat(v3(0, 1, 0)), fw_splat(-INFINITY)};
}

SLC_INLINE axis_lanes finish_edge_axis(axis_lanes best) {
    return (axis_lanes){v3w_scale(best.direction, fw_div(fw_splat(1), v3w_length(best.direction))),
                        fw_times_sign(fw_sqrt(fw_abs(best.gap)), best.gap)};
}

/* The other must win by the slack, so that rounding does not change the axis at each step. */
SLC_INLINE axis_lanes prefer(axis_lanes usual, axis_lanes other, fw slack) {
    const lane_mask wins = fw_less(fw_add(usual.gap, slack), other.gap);
    return (axis_lanes){v3w_select(wins, other.direction, usual.direction),
                        fw_select(wins, other.gap, usual.gap)};
}

SLC_INLINE void hand_on_lanes(pipeline *pipe, const lane_batch *batch, fw distance,
                              uint32_t witnessed) {
    float distances[LANES];
    fw_store(distances, distance);
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        solid_test *test = batch_test(batch, lane);
        test->rung = SLC_RUNG_CLOSED_FORM;
        test->distance = distances[lane];
        test->has_witness = has_lane(witnessed, lane);
        test->corners[0] = test->corners[1] = 0;
        hand_on(pipe, test, distances[lane] > test->max_distance);
    }
}

/* The separating axis test (Gottschalk, Lin and Manocha, 1996). For boxes that are apart its gap is
 * only a bound, until the faces' points confirm it. */
static void separate_boxes(pipeline *pipe, const lane_batch *batch) {
    const v4w a = GATHER_SIZE(batch, a), b = GATHER_SIZE(batch, b), place = GATHER(batch, place);
    const basis_lanes axes = basisw_from_quat(GATHER(batch, turn));
    const basis_lanes sizes = {v3w_abs(axes.x), v3w_abs(axes.y), v3w_abs(axes.z)};
    const v3w gaps_a = v3w_sub(v3w_abs(place.v), v3w_add(a.v, basisw_rotate(&sizes, b.v)));
    const v3w gaps_b = v3w_sub(v3w_abs(basisw_unrotate(&axes, place.v)),
                               v3w_add(b.v, basisw_unrotate(&sizes, a.v)));
    const axis_lanes face_a = {largest_axis(gaps_a), v3w_largest(gaps_a)};
    const axis_lanes face_b = {basisw_rotate(&axes, largest_axis(gaps_b)), v3w_largest(gaps_b)};

    const v3w sides[4] = {v3w_scale(axes.x, b.v.x), v3w_scale(axes.y, b.v.y),
                          v3w_scale(axes.z, b.v.z), v3w_scale(axes.x, b.v.x)};
    axis_lanes edges = no_edge_axis();
    offer_edge_axes(&edges, a.v, place.v, axes.x, &sides[1]);
    offer_edge_axes(&edges, a.v, place.v, axes.y, &sides[2]);
    offer_edge_axes(&edges, a.v, place.v, axes.z, &sides[0]);
    edges = finish_edge_axis(edges);

    const axis_lanes best = prefer(prefer(face_a, face_b, place.w), edges, place.w);
    const v3w axis = v3w_times_sign(best.direction, v3w_dot(best.direction, place.v));
    SCATTER(batch, axis, axis, best.gap);
    SCATTER(batch, axis_in_b, basisw_unrotate(&axes, axis), fw_zero());
    /* The roots round the edges' gap, which must not part boxes whose faces exactly touch. */
    const fw widest = fw_max(fw_max(face_a.gap, face_b.gap),
                             fw_sub(edges.gap, fw_scale(fw_abs(edges.gap), ROUNDING)));
    hand_on_lanes(pipe, batch, fw_sub(widest, fw_add(a.w, b.w)), 0);
}

/* ---- A capsule ---- */

SLC_INLINE v3w beyond_box(v3w half, v3w place, v3w direction, fw along) {
    const v3w point = v3w_add_scaled(place, direction, along);
    return v3w_sub(point, v3w_limit(point, half));
}

/* Where along a segment it is nearest to a box. The slope of the squared distance only rises, and
 * is straight between the places where the segment crosses the box's planes. So those close in on
 * its zero, and one interpolation finds it. */
SLC_INLINE fw nearest_along_segment(v3w half, v3w place, v3w direction, fw half_length) {
    fw low = fw_negate(half_length), high = half_length;
    SLC_UNROLL
    for (uint32_t plane = 0; plane < 6; plane++) {
        const fw level = fw_scale(v3w_part(half, plane), plane < 3 ? 1.0f : -1.0f);
        const fw along = fw_limit(
            fw_div(fw_sub(level, v3w_part(place, plane)), v3w_part(direction, plane)), half_length);
        const lane_mask falling =
            fw_at_most(v3w_dot(beyond_box(half, place, direction, along), direction), fw_zero());
        low = fw_select(falling, fw_max(low, along), low);
        high = fw_select(falling, high, fw_min(high, along));
    }
    const fw at_low = v3w_dot(beyond_box(half, place, direction, low), direction);
    const fw at_high = v3w_dot(beyond_box(half, place, direction, high), direction);
    const fw share = fw_clamp(fw_div(at_low, fw_sub(at_low, at_high)), fw_zero(), fw_splat(1));
    const fw between = fw_add_product(low, fw_sub(high, low), share);
    return fw_select(fw_at_most(fw_zero(), at_low), low,
                     fw_select(fw_at_most(at_high, fw_zero()), high, between));
}

static void separate_box_segment(pipeline *pipe, const lane_batch *batch) {
    const v4w box = GATHER_SIZE(batch, a), capsule = GATHER_SIZE(batch, b);
    const v4w place = GATHER(batch, place);
    const v3w direction = basisw_from_quat(GATHER(batch, turn)).y;
    const fw along = nearest_along_segment(box.v, place.v, direction, capsule.v.y);
    const v3w away = beyond_box(box.v, place.v, direction, along);
    const fw length = v3w_length(away);
    axis_lanes best = {{fw_div(away.x, length), fw_div(away.y, length), fw_div(away.z, length)},
                       length};

    const lane_mask meets = fw_at_most(length, fw_scale(place.w, SLACKS_TO_MEET));
    if (mask_bits(meets)) {
        const v3w gaps =
            v3w_sub(v3w_abs(place.v), v3w_add_scaled(box.v, v3w_abs(direction), capsule.v.y));
        axis_lanes edges = no_edge_axis();
        offer_edge_axes(&edges, box.v, place.v, direction, NULL);
        const axis_lanes way_out = prefer((axis_lanes){largest_axis(gaps), v3w_largest(gaps)},
                                          finish_edge_axis(edges), place.w);
        const v3w axis = v3w_times_sign(way_out.direction, v3w_dot(way_out.direction, place.v));
        best = (axis_lanes){v3w_select(meets, axis, best.direction),
                            fw_select(meets, way_out.gap, best.gap)};
    }
    SCATTER(batch, axis, best.direction, best.gap);
    SCATTER(batch, witness, v3w_scale(direction, along), length);
    hand_on_lanes(pipe, batch, fw_sub(best.gap, fw_add(box.w, capsule.w)), ~mask_bits(meets));
}

#endif
