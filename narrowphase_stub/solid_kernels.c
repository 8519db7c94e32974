/* Takes tests of two solids through the stages, each stage on all the tests that need it:
 *
 *     closed forms ------------------------------------------------------> answer
 *     b in a's frame -> its points still hold ---------------------------> answer
 *                    -> boxes' axes, GJK or depth search -> clip -> cache -> answer
 *                    -> or, where a float is unsure, the search in doubles -^ */
#include "narrowphase_stub/box_stages.h"
#include "narrowphase_stub/clip_stage.h"
#include "narrowphase_stub/depth_stage.h"
#include "narrowphase_stub/gjk_stage.h"
#include "narrowphase_stub/reuse_stages.h"
#include "narrowphase_stub/round_stages.h"

/* The tests in order of their kernels, which also makes their branches on kinds easy to predict. */
typedef struct sorted_tests {
    void *items[MOST_SOLID_TESTS];
    uint32_t starts[SOLID_KERNEL_COUNT + 2];
} sorted_tests;

static void sort_by_kernel(solid_test *tests, uint32_t count, sorted_tests *sorted) {
    uint32_t *starts = sorted->starts;
    memset(starts, 0, sizeof sorted->starts);
    for (uint32_t i = 0; i < count; i++) {
        SLC_ASSERT(tests[i].kernel < SOLID_KERNEL_COUNT);
        starts[tests[i].kernel + 2]++;
    }
    for (uint32_t kernel = 2; kernel <= SOLID_KERNEL_COUNT; kernel++) {
        starts[kernel] += starts[kernel - 1];
    }
    for (uint32_t i = 0; i < count; i++) {
        sorted->items[starts[tests[i].kernel + 1]++] = &tests[i];
    }
}

SLC_INLINE void run_kernel(pipeline *pipe, const sorted_tests *sorted, pair_kernel kernel,
                           stage_fn *stage) {
    const uint32_t first = sorted->starts[kernel];
    run_stage(pipe, sorted->items + first, sorted->starts[kernel + 1] - first, stage);
}

/* Runs a stage on a list, and empties it. */
SLC_INLINE void drain(pipeline *pipe, test_list *list, stage_fn *stage) {
    run_stage(pipe, list->items, list->count, stage);
    list->count = 0;
}

static void drain_depth(pipeline *pipe) {
    for (uint32_t i = 0; i < pipe->depth.count; i++) {
        separate_by_depth(pipe, pipe->depth.items[i]);
    }
    pipe->depth.count = 0;
}

/* A batch in which few lanes hold hands them on, to be answered with others. The lists stay in the
 * order of the kernels. */
static void sort_out_stale(pipeline *pipe, const lane_batch *batch) {
    relation now;
    relate(&now, batch);
    const bool answers = count_bits(now.holding) > LANES / 2;
    if (answers) {
        answer_reused(pipe, &now, batch);
    }
    if (now.holding == (1u << LANES) - 1) {
        return;
    }
    SCATTER(batch, turn, now.turn.v, now.turn.w);
    SCATTER(batch, place, now.place, now.rounding);
    uint32_t reused = pipe->answered.count, stale = pipe->stale.count;
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        pipe->answered.items[reused] = pipe->stale.items[stale] = batch->tests[lane];
        reused += has_lane(now.holding, lane) & !answers;
        stale += !has_lane(now.holding, lane);
    }
    pipe->answered.count = reused;
    pipe->stale.count = stale;
}

static void find_axes(pipeline *pipe) {
    const test_list *stale = &pipe->stale;
    uint32_t capsules = 0, boxes = 0;
    for (uint32_t i = 0; i < stale->count; i++) {
        solid_test *test = stale->items[i];
        const bool overlapped = test->cache->hint >= HINT_FACE_A;
        begin_afresh(test);
        if (test->kernel <= KERNEL_BOXES) {
            capsules += test->kernel == KERNEL_BOX_SEGMENT;
            boxes += test->kernel == KERNEL_BOXES;
            test->cache->hint = HINT_AXIS;
        } else if (test->kernel == KERNEL_GENERAL) {
            list_add(&pipe->general, test);
        } else {
            list_add_if(&pipe->depth, test, overlapped);
            list_add_if(&pipe->gjk, test, !overlapped);
        }
    }
    run_stage(pipe, stale->items, capsules, separate_box_segment);
    run_stage(pipe, stale->items + capsules, boxes, separate_boxes);
    /* Boxes whose points do not confirm their axis join the search. */
    drain(pipe, &pipe->polygons, clip_polygons);
    drain(pipe, &pipe->segments, clip_segments);
    pipe->has_searched = true;
    drain_depth(pipe);
    drain(pipe, &pipe->gjk, separate_by_gjk);
    drain_depth(pipe);
}

static void collide(solid_test *tests, uint32_t count, float tolerance, bool has_homes) {
    SLC_ASSERT(count <= MOST_SOLID_TESTS);
    pipeline pipe;
    pipe.tolerance = tolerance;
    pipe.has_homes = has_homes;
    pipe.stale.count = pipe.gjk.count = pipe.depth.count = pipe.polygons.count = 0;
    pipe.segments.count = pipe.general.count = pipe.answered.count = 0;
    pipe.has_searched = false;
    sorted_tests sorted;
    sort_by_kernel(tests, count, &sorted);

    run_kernel(&pipe, &sorted, KERNEL_POINTS, collide_points);
    run_kernel(&pipe, &sorted, KERNEL_SEGMENT_POINT, collide_segment_point);
    run_kernel(&pipe, &sorted, KERNEL_SEGMENTS, collide_segments);
    run_kernel(&pipe, &sorted, KERNEL_BOX_POINT, collide_box_point);

    const uint32_t first_cached = sorted.starts[KERNEL_BOX_SEGMENT];
    run_stage(&pipe, sorted.items + first_cached, count - first_cached, sort_out_stale);
    drain(&pipe, &pipe.answered, sort_out_stale);

    find_axes(&pipe);
    drain(&pipe, &pipe.polygons, clip_polygons);
    drain(&pipe, &pipe.segments, clip_segments);
    for (uint32_t i = 0; i < pipe.general.count; i++) {
        solid_test *test = pipe.general.items[i];
        list_add_if(&pipe.answered, test, slc_solid_collide_general(test, tolerance));
    }
    SLC_ASSERT(pipe.gjk.count == 0);
    drain(&pipe, &pipe.answered, answer_fresh);
}

SLC_DEFINE_KERNELS(slc_solid_kernels) = {collide};
