/* Tests a probe against the four boxes of a node. An empty lane fails every test. */
#ifndef SLUICE_BROADPHASE_QUERY_QUERY_LANES_H
#define SLUICE_BROADPHASE_QUERY_QUERY_LANES_H

#include "base/platform/simd_wide.h"
#include "broadphase/query/query.h"

/* A cast is widened by this share of each coordinate and each distance: eight units of rounding. */
#define CAST_SLACK 0x1p-20f

/* The same for a sphere or an oriented box, where it and the tree's boxes are rounded doubles. */
#define ROUNDING_SLACK 0x1p-20f

/* A cast's slab on one axis. The low halves give the distance at which it enters, and the high
 * halves minus that at which it leaves, so one maximum narrows both ends. */
typedef struct cast_slab {
    f8 origin, scale;
} cast_slab;

/* A probe's numbers, spread over four lanes. */
typedef struct probe_lanes {
    union {
        struct {
            f4 min[3], max[3];
        };
        cast_slab slabs[3];
    };
    /* Where in a node the faces are that a cast enters and leaves by, in bytes. */
    uint32_t entering_faces[3], leaving_faces[3];
    const slc_probe *probe;
    float slack; /* added to the radii of a sphere or an oriented box */
} probe_lanes;

/* A part of a cast's way, in the slabs' form. */
SLC_INLINE f8 cast_span(float from, float to) {
    return f8_join(f4_splat(from), f4_splat(-to));
}

SLC_INLINE void spread_slab(probe_lanes *lanes, uint32_t axis, float min, float max,
                            float direction) {
    float slack = CAST_SLACK * max_f(fabsf(min), fabsf(max));
    const float ends[2] = {max + slack, min - slack};
    float scale = 1 / direction;
    uint32_t backwards = float_bits(direction) >> 31;
    lanes->slabs[axis] = (cast_slab){
        f8_join(f4_splat(ends[backwards]), f4_splat(ends[backwards ^ 1])),
        f8_join(f4_splat(scale * (1 - CAST_SLACK)), f4_splat(scale * -(1 + CAST_SLACK)))};
    const uint32_t min_faces = axis * (uint32_t)sizeof(f4), to_max = offsetof(slc_node, max);
    lanes->entering_faces[axis] = min_faces + backwards * to_max;
    lanes->leaving_faces[axis] = min_faces + (backwards ^ 1) * to_max;
}

SLC_INLINE void spread_probe(probe_lanes *lanes, const slc_probe *probe, slc_probe_kind kind) {
    const aabb bounds = bounds_rounded(probe->bounds);
    lanes->probe = probe;
    lanes->slack = 0;
    if (POSITIONS_ARE_DOUBLES && (kind == PROBE_SPHERE || kind == PROBE_ORIENTED_BOX)) {
        lanes->slack = ROUNDING_SLACK * v3_largest(v3_max(v3_abs(bounds.min), v3_abs(bounds.max)));
    }
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        float min = v3_axis(bounds.min, axis), max = v3_axis(bounds.max, axis);
        if (kind == PROBE_CAST) {
            spread_slab(lanes, axis, min, max, v3_axis(probe->direction, axis));
        } else {
            lanes->min[axis] = f4_splat(min);
            lanes->max[axis] = f4_splat(max);
        }
    }
}

SLC_INLINE u4 test_box(const probe_lanes *lanes, const slc_node *node) {
    u4 passing = u4_splat(UINT32_MAX);
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        u4 both = u4_and(f4_less_equal(f4_load_shared(node->min[axis]), lanes->max[axis]),
                         f4_less_equal(lanes->min[axis], f4_load_shared(node->max[axis])));
        passing = u4_and(passing, both);
    }
    return passing;
}

SLC_INLINE u4 test_sphere(const probe_lanes *lanes, const slc_node *node) {
    const slc_probe *probe = lanes->probe;
    f4 squared = f4_splat(0);
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        f4 centre = f4_splat((float)position_axis(probe->centre, axis));
        f4 gap = f4_max(f4_max(f4_sub(f4_load_shared(node->min[axis]), centre), f4_splat(0)),
                        f4_sub(centre, f4_load_shared(node->max[axis])));
        squared = f4_add(squared, f4_mul(gap, gap));
    }
    const float radius = probe->radius + lanes->slack;
    return f4_less_equal(squared, f4_splat(radius * radius));
}

/* Projects each box's corners, not its centre and size, which keeps the test monotonic and a huge
 * box's near face accurate. */
SLC_INLINE u4 test_axes(const probe_lanes *lanes, const slc_node *node) {
    const slc_probe *probe = lanes->probe;
    f4 min[3], max[3];
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        f4 centre = f4_splat((float)position_axis(probe->centre, axis));
        min[axis] = f4_sub(f4_load_shared(node->min[axis]), centre);
        max[axis] = f4_sub(f4_load_shared(node->max[axis]), centre);
    }
    u4 passing = u4_splat(UINT32_MAX);
    for (const slc_probe_axis *along = probe->axes; along < probe->axes + PROBE_AXIS_COUNT;
         along++) {
        f4 low = f4_splat(0), high = low;
        SLC_UNROLL
        for (uint32_t axis = 0; axis < 3; axis++) {
            f4 part = f4_splat(v3_axis(along->direction, axis));
            f4 a = f4_mul(min[axis], part), b = f4_mul(max[axis], part);
            low = f4_add(low, f4_min(a, b));
            high = f4_add(high, f4_max(a, b));
        }
        const float radius = along->radius + lanes->slack;
        passing = u4_and(passing, u4_and(f4_less_equal(low, f4_splat(radius)),
                                         f4_less_equal(f4_splat(-radius), high)));
    }
    return passing;
}

SLC_INLINE f4 load_faces(const slc_node *node, uint32_t offset) {
    return f4_load_shared((const void *)((const char *)node + offset));
}

/* A cast that runs within a face gives 0 times infinity. That NaN must be the first operand of max,
 * which then drops it. */
SLC_INLINE u4 test_cast(const probe_lanes *lanes, const slc_node *node, f8 span, f4 *entry) {
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        const f8 faces = f8_join(load_faces(node, lanes->entering_faces[axis]),
                                 load_faces(node, lanes->leaving_faces[axis]));
        span = f8_max(f8_mul(f8_sub(faces, lanes->slabs[axis].origin), lanes->slabs[axis].scale),
                      span);
    }
    *entry = f8_low(span);
    return f4_less_equal(*entry, f4_from_bits(u4_add(f4_bits(f8_high(span)), u4_splat(1u << 31))));
}

/* Only a cast reads `span` and sets `entry`. */
SLC_INLINE u4 test_node(const probe_lanes *lanes, slc_probe_kind kind, const slc_node *node,
                        f8 span, f4 *entry) {
    switch (kind) {
    case PROBE_CAST:
        return test_cast(lanes, node, span, entry);
    case PROBE_SPHERE:
        return test_sphere(lanes, node);
    case PROBE_ORIENTED_BOX:
        return u4_and(test_box(lanes, node), test_axes(lanes, node));
    default:
        return test_box(lanes, node);
    }
}

#endif
