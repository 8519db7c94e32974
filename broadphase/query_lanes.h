/* Tests a probe against the four boxes of a node. An empty lane fails every test. */
#ifndef SLUICE_BROADPHASE_QUERY_LANES_H
#define SLUICE_BROADPHASE_QUERY_LANES_H

#include "base/simd.h"
#include "broadphase/query.h"

/* A cast is widened by this share of each coordinate and each distance: eight units of rounding. */
#define CAST_SLACK 0x1p-20f

/* One side of a cast's slab on one axis. */
typedef struct slab_side {
    f4 origin, scale;
} slab_side;

/* A probe's numbers, spread over four lanes. */
typedef struct probe_lanes {
    const slc_probe *probe;
    f4 min[3], max[3];
    slab_side entering[3], leaving[3];
    /* Where in a node the faces of those sides are, in bytes. */
    size_t entering_faces[3], leaving_faces[3];
} probe_lanes;

SLC_INLINE void spread_slab(probe_lanes *lanes, uint32_t axis, float min, float max,
                            float direction) {
    float slack = CAST_SLACK * max_f(fabsf(min), fabsf(max));
    const float ends[2] = {max + slack, min - slack};
    float scale = 1 / direction;
    uint32_t backwards = float_bits(direction) >> 31;
    lanes->entering[axis] = (slab_side){f4_splat(ends[backwards]), //
                                        f4_splat(scale * (1 - CAST_SLACK))};
    lanes->leaving[axis] = (slab_side){f4_splat(ends[backwards ^ 1]), //
                                       f4_splat(scale * (1 + CAST_SLACK))};
    lanes->entering_faces[axis] = axis * sizeof(f4) + backwards * offsetof(slc_node, max);
    lanes->leaving_faces[axis] = axis * sizeof(f4) + (backwards ^ 1) * offsetof(slc_node, max);
}

SLC_INLINE void spread_probe(probe_lanes *lanes, const slc_probe *probe, slc_probe_kind kind) {
    lanes->probe = probe;
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        float min = v3_axis(probe->bounds.min, axis), max = v3_axis(probe->bounds.max, axis);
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

SLC_INLINE u4 test_sphere(const slc_probe *probe, const slc_node *node) {
    f4 squared = f4_splat(0);
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        f4 centre = f4_splat(v3_axis(probe->centre, axis));
        f4 gap = f4_max(f4_max(f4_sub(f4_load_shared(node->min[axis]), centre), f4_splat(0)),
                        f4_sub(centre, f4_load_shared(node->max[axis])));
        squared = f4_add(squared, f4_mul(gap, gap));
    }
    return f4_less_equal(squared, f4_splat(probe->radius * probe->radius));
}

/* Projects each box's corners, not its centre and size, which keeps the test monotonic and a huge
 * box's near face accurate. */
SLC_INLINE u4 test_axes(const slc_probe *probe, const slc_node *node) {
    f4 min[3], max[3];
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        f4 centre = f4_splat(v3_axis(probe->centre, axis));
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
        passing = u4_and(passing, u4_and(f4_less_equal(low, f4_splat(along->radius)),
                                         f4_less_equal(f4_splat(-along->radius), high)));
    }
    return passing;
}

SLC_INLINE f4 cross_side(const slab_side *side, const slc_node *node, size_t faces) {
    const void *at = (const char *)node + faces;
    return f4_mul(f4_sub(f4_load_shared(at), side->origin), side->scale);
}

/* A cast that runs within a face gives 0 times infinity. That NaN must be the first operand of min
 * and max, which then drop it. */
SLC_INLINE u4 test_cast(const probe_lanes *lanes, const slc_node *node, f4 length, f4 *entry) {
    f4 enter = f4_splat(0), leave = length;
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        enter =
            f4_max(cross_side(&lanes->entering[axis], node, lanes->entering_faces[axis]), enter);
        leave = f4_min(cross_side(&lanes->leaving[axis], node, lanes->leaving_faces[axis]), leave);
    }
    *entry = enter;
    return f4_less_equal(enter, leave);
}

/* Only a cast reads `length` and sets `entry`. */
SLC_INLINE u4 test_node(const probe_lanes *lanes, slc_probe_kind kind, const slc_node *node,
                        f4 length, f4 *entry) {
    switch (kind) {
    case PROBE_CAST:
        return test_cast(lanes, node, length, entry);
    case PROBE_SPHERE:
        return test_sphere(lanes->probe, node);
    case PROBE_ORIENTED_BOX:
        return u4_and(test_box(lanes, node), test_axes(lanes->probe, node));
    default:
        return test_box(lanes, node);
    }
}

#endif
