/* What the stages of the solids' kernel share: lists of tests, and lanes that are filled from one.
 * No lane depends on another, so a test has the same bits whatever it is batched with. */
#ifndef SLUICE_NARROWPHASE_STUB_STAGES_H
#define SLUICE_NARROWPHASE_STUB_STAGES_H

#include "base/assert.h"
#include "base/lane_maths.h"
#include "narrowphase_stub/solid_manifold.h"

/* What a few operations can lose, as a share of the coordinates. */
#define ROUNDING 4e-7f

/* It has room for an append that does not count. */
typedef struct test_list {
    uint32_t count;
    void *items[MOST_SOLID_TESTS + 1];
} test_list;

/* One call of the kernel, and the tests that wait for each later stage. */
typedef struct pipeline {
    float tolerance;
    bool has_homes;
    test_list gjk, depth, polygons, segments, general;
    test_list stale, answered; /* the second takes the reused, and later the fresh */
    bool has_searched;         /* nothing goes back to `gjk` any more */
} pipeline;

SLC_INLINE void list_add_if(test_list *list, solid_test *test, bool wanted) {
    list->items[list->count] = test;
    list->count += wanted;
}

SLC_INLINE void list_add(test_list *list, solid_test *test) {
    list_add_if(list, test, true);
}

/* Up to LANES tests. The lanes that are left over repeat the last. */
typedef struct lane_batch {
    void *const *tests;
    uint32_t count;
} lane_batch;

SLC_INLINE solid_test *batch_test(const lane_batch *batch, uint32_t lane) {
    return batch->tests[lane];
}

typedef void stage_fn(pipeline *pipe, const lane_batch *batch);

SLC_INLINE void run_stage(pipeline *pipe, void *const *items, uint32_t count, stage_fn *stage) {
    void *rest[LANES];
    for (uint32_t first = 0; first < count; first += LANES) {
        lane_batch batch = {items + first, min_u32(count - first, LANES)};
        if (batch.count < LANES) {
            for (uint32_t lane = 0; lane < LANES; lane++) {
                rest[lane] = batch.tests[min_u32(lane, batch.count - 1)];
            }
            batch.tests = rest;
        }
        stage(pipe, &batch);
    }
}

/* Four floats from what a pointer in each test points to. */
SLC_INLINE v4w gather_through(const lane_batch *batch, size_t pointer_offset, size_t offset) {
    const void *targets[LANES];
    SLC_UNROLL
    for (uint32_t lane = 0; lane < LANES; lane++) {
        const void *target;
        memcpy(&target, (const char *)batch->tests[lane] + pointer_offset, sizeof target);
        targets[lane] = target;
    }
    return v4w_gather(targets, offset);
}

#define GATHER(batch, member)                                                                      \
    v4w_gather((const void *const *)(batch)->tests, offsetof(solid_test, member))
#define SCATTER(batch, member, vector, number)                                                     \
    v4w_scatter((v4w){vector, number}, (batch)->tests, offsetof(solid_test, member))
#define GATHER_THROUGH(batch, pointer, type, member)                                               \
    gather_through(batch, offsetof(solid_test, pointer), offsetof(type, member))

/* A shape's half size, and then its radius. */
#define GATHER_SIZE(batch, shape) GATHER_THROUGH(batch, shape, slc_shape, half_size)
#define GATHER_ROTATION(batch, pose)                                                               \
    quatw_or_identity(GATHER_THROUGH(batch, pose, slc_pose, rotation))

_Static_assert(offsetof(slc_shape, radius) == offsetof(slc_shape, half_size) + sizeof(slc_vec3) &&
                   offsetof(slc_shape, reach) == offsetof(slc_shape, centre) + sizeof(slc_vec3),
               "a shape's numbers are gathered in fours");

SLC_INLINE bool has_lane(uint32_t bits, uint32_t lane) {
    return bits >> lane & 1;
}

/* The unit vector along the axis on which `v` is largest; of equal parts, the first. */
SLC_INLINE v3w largest_axis(v3w v) {
    const fw largest = v3w_largest(v), one = fw_splat(1);
    const lane_mask x = fw_at_most(largest, v.x), y = mask_without(fw_at_most(largest, v.y), x);
    return (v3w){fw_or_zero(x, one), fw_or_zero(y, one), fw_select(mask_or(x, y), fw_zero(), one)};
}

/* Once a test has its axis and its gap: it is apart, or it needs its points. */
SLC_INLINE void hand_on(pipeline *pipe, solid_test *test, bool apart) {
    const uint32_t core = test->b->core;
    test->point_count = 0;
    list_add_if(&pipe->polygons, test, !apart & (core >= CONVEX_BOX));
    list_add_if(&pipe->segments, test, !apart & (core == CONVEX_SEGMENT));
    if (core == CONVEX_POINT) {
        test->points[0] = (solid_point){test->witness, test->witness_distance};
        test->features[0] = 0;
        test->point_count = !apart;
        test->normal_of_b = false;
        list_add_if(&pipe->answered, test, !apart);
    }
}

#endif
