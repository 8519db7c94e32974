/* The nearest points of a segment and a box or a triangle, with no iteration and no branch. The
 * segment runs from `centre - half_axis` to `centre + half_axis`, and may have no length. */
#ifndef SLUICE_ENGINE_CHARACTER_SEGMENT_H
#define SLUICE_ENGINE_CHARACTER_SEGMENT_H

#include "base/lane_maths.h"

_Static_assert(LANES == 4, "a lane stands for an axis or an edge");

typedef struct segment_gap {
    slc_vec3 point;      /* of the box or the triangle */
    slc_vec3 to_segment; /* from there; zero if they meet */
} segment_gap;

SLC_INLINE fw lanes_of(float first, float second, float third, float fourth) {
    return fw_load((const float[4]){first, second, third, fourth});
}

/* ---- Boxes ---- */

/* Half the derivative of the squared distance, at shares of the half axis. */
SLC_INLINE fw box_gap_slope(slc_vec3 centre, slc_vec3 half_axis, slc_vec3 half_size, fw shares) {
    const v3w axis = v3w_splat(half_axis), on = v3w_add_scaled(v3w_splat(centre), axis, shares);
    return v3w_dot(axis, v3w_sub(on, v3w_limit(on, v3w_splat(half_size))));
}

/* All is in the box's frame. The derivative rises along the segment, and is linear between the
 * places where that crosses the planes of the box. So its root lies between two of those, and is
 * found by interpolation. Of equally near points it takes the last. */
SLC_INLINE segment_gap segment_near_box(slc_vec3 centre, slc_vec3 half_axis, slc_vec3 half_size) {
    /* The fourth lane gives the segment's ends. */
    const fw one = fw_splat(1), start = lanes_of(centre.x, centre.y, centre.z, 0);
    const fw half = lanes_of(half_size.x, half_size.y, half_size.z, 1);
    fw rate = lanes_of(half_axis.x, half_axis.y, half_axis.z, 1);
    rate = fw_select(fw_less(fw_zero(), fw_abs(rate)), rate, one);
    const fw shares[2] = {fw_limit(fw_div(fw_sub(half, start), rate), one),
                          fw_limit(fw_div(fw_sub(fw_negate(half), start), rate), one)};
    const fw level = fw_splat(1e-6f * v3_length_squared(half_axis)), least = fw_splat(-1e30f);
    /* The share and the slope before the root, and both negated after it. */
    fw around[4] = {fw_negate(one), least, fw_negate(one), least};
    SLC_UNROLL
    for (uint32_t i = 0; i < 2; i++) {
        const fw slope = box_gap_slope(centre, half_axis, half_size, shares[i]);
        const lane_mask falls = fw_at_most(slope, level);
        around[0] = fw_max(around[0], fw_select(falls, shares[i], least));
        around[1] = fw_max(around[1], fw_select(falls, slope, least));
        around[2] = fw_max(around[2], fw_select(falls, least, fw_negate(shares[i])));
        around[3] = fw_max(around[3], fw_select(falls, least, fw_negate(slope)));
    }
    float ends[4];
    f4_store(ends, fw_largest_of_each(around));
    const float between = max_f(-ends[1], 0) / (-ends[3] - ends[1]);
    const slc_vec3 on = v3_add_scaled(centre, half_axis, ends[0] - between * (ends[2] + ends[0]));
    const slc_vec3 point = v3_min(v3_max(on, v3_negate(half_size)), half_size);
    return (segment_gap){point, v3_sub(on, point)};
}

/* ---- Triangles ---- */

/* The fourth lane repeats the first. */
typedef struct edge_lanes {
    v3w start, along;
} edge_lanes;

SLC_INLINE edge_lanes edges_of(const slc_vec3 c[3]) {
    const v3w start = {lanes_of(c[0].x, c[1].x, c[2].x, c[0].x),
                       lanes_of(c[0].y, c[1].y, c[2].y, c[0].y),
                       lanes_of(c[0].z, c[1].z, c[2].z, c[0].z)};
    const v3w end = {f4_from_bits(u4_last_three(f4_bits(start.x))),
                     f4_from_bits(u4_last_three(f4_bits(start.y))),
                     f4_from_bits(u4_last_three(f4_bits(start.z)))};
    return (edge_lanes){start, v3w_sub(end, start)};
}

/* Whether a point is over the triangle, or no more than `slack` outside any edge. */
SLC_INLINE bool edges_surround(const edge_lanes *edges, slc_vec3 normal, slc_vec3 point,
                               float slack) {
    const fw inset = v3w_dot(v3w_cross(v3w_splat(normal), edges->along),
                             v3w_sub(v3w_splat(point), edges->start));
    const fw least = slack == 0 ? fw_zero() : fw_scale(v3w_length(edges->along), -slack);
    return !mask_bits(fw_less(inset, least));
}

/* To the nearest of the edges: where the two lines are nearest, then clamped to each in turn. */
SLC_INLINE segment_gap segment_near_edges(slc_vec3 centre, slc_vec3 half_axis,
                                          const edge_lanes *edges) {
    const fw one = fw_splat(1), tiny = fw_splat(1e-30f);
    const v3w axis = v3w_splat(half_axis), start = v3w_sub(edges->start, v3w_splat(centre));
    const v3w across = v3w_cross(axis, edges->along);
    const fw axis_squared = fw_splat(v3_length_squared(half_axis));
    const fw edge_squared = v3w_length_squared(edges->along), skew = v3w_length_squared(across);
    fw share = fw_div(v3w_dot(v3w_cross(start, edges->along), across), fw_max(skew, tiny));
    share = fw_select(fw_less(fw_scale(fw_mul(axis_squared, edge_squared), 1e-12f), skew),
                      fw_limit(share, one), one);
    const fw way = fw_div(v3w_dot(v3w_sub(v3w_scale(axis, share), start), edges->along),
                          fw_max(edge_squared, tiny));
    const v3w on_edge = v3w_add_scaled(start, edges->along, fw_clamp(way, fw_zero(), one));
    share = fw_limit(fw_div(v3w_dot(on_edge, axis), fw_max(axis_squared, tiny)), one);
    const v3w apart = v3w_sub(v3w_scale(axis, share), on_edge);
    const fw nearness = fw_negate(v3w_length_squared(apart));
    const uint32_t nearest = lowest_bit(mask_bits(fw_at_most(fw_largest(nearness), nearness)) | 8);
    vector_group points, gaps;
    group_store(&points, on_edge);
    group_store(&gaps, apart);
    return (segment_gap){v3_add(centre, group_get(&points, nearest)), group_get(&gaps, nearest)};
}

#endif
