/* What the stages of the solids' kernel share: lists of tests, and lanes that are filled from one.
 * No lane depends on another, so a test has the same bits whatever it is batched with. */
#ifndef SLUICE_NARROWPHASE_STUB_STAGES_H
#define SLUICE_NARROWPHASE_STUB_STAGES_H

#include "base/assert.h"
#include "base/lane_maths.h"
#include "narrowphase_stub/solid_manifold.h"

/* What a few operations can lose, as a share of the coordinates. */
#define ROUNDING 4e-7f

typedef struct test_list {
    uint32_t count;
    uint16_t items[MOST_SOLID_TESTS + 1]; /* one more, for an append that does not count */
} test_list;

/* One call of the kernel, and the tests that wait for each later stage. */
typedef struct pipeline {
    solid_test *tests;
    float tolerance;
    test_list reused, gjk, depth, polygons, segments, general, fresh;
    bool has_searched; /* nothing goes back to `gjk` any more */
} pipeline;

SLC_INLINE void list_add_if(test_list *list, const pipeline *pipe, const solid_test *test,
                            bool wanted) {
    list->items[list->count] = (uint16_t)(test - pipe->tests);
    list->count += wanted;
}

SLC_INLINE void list_add(test_list *list, const pipeline *pipe, const solid_test *test) {
    list_add_if(list, pipe, test, true);
}

/* Up to LANES tests. The lanes that are left over repeat the last. */
typedef struct lane_batch {
    void *tests[LANES];
    uint32_t count;
} lane_batch;

SLC_INLINE solid_test *batch_test(const lane_batch *batch, uint32_t lane) {
    return batch->tests[lane];
}

SLC_INLINE lane_batch batch_of(const pipeline *pipe, const uint16_t *items, uint32_t left) {
    lane_batch batch = {.count = min_u32(left, LANES)};
    SLC_UNROLL
    for (uint32_t lane = 0; lane < LANES; lane++) {
        batch.tests[lane] = &pipe->tests[items[min_u32(lane, left - 1)]];
    }
    return batch;
}

typedef void stage_fn(pipeline *pipe, const lane_batch *batch);

SLC_INLINE void run_stage(pipeline *pipe, const uint16_t *items, uint32_t count, stage_fn *stage) {
    for (uint32_t first = 0; first < count; first += LANES) {
        const lane_batch batch = batch_of(pipe, items + first, count - first);
        stage(pipe, &batch);
    }
}

/* Four floats from what a pointer in each test points to. */
SLC_INLINE v4w gather_through(const lane_batch *batch, size_t pointer_offset, size_t offset) {
    const void *targets[LANES];
    SLC_UNROLL
    for (uint32_t lane = 0; lane < LANES; lane++) {
        memcpy(&targets[lane], (const char *)batch->tests[lane] + pointer_offset, sizeof *targets);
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
    list_add_if(&pipe->polygons, pipe, test, !apart & (core >= CONVEX_BOX));
    list_add_if(&pipe->segments, pipe, test, !apart & (core == CONVEX_SEGMENT));
    if (!apart & (core == CONVEX_POINT)) {
        solid_keep_witness(test, pipe->tolerance);
        list_add(&pipe->fresh, pipe, test);
    }
}

#endif
