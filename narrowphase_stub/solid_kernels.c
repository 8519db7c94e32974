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
    uint16_t items[MOST_SOLID_TESTS];
    uint32_t starts[SOLID_KERNEL_COUNT + 2];
} sorted_tests;

static void sort_by_kernel(const solid_test *tests, uint32_t count, sorted_tests *sorted) {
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
        sorted->items[starts[tests[i].kernel + 1]++] = (uint16_t)i;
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
        separate_by_depth(pipe, &pipe->tests[pipe->depth.items[i]]);
    }
    pipe->depth.count = 0;
}

/* Leaves in `stale` the tests whose points no longer hold, still in order. */
static void find_stale(pipeline *pipe, const uint16_t *items, uint32_t count, test_list *stale) {
    for (uint32_t first = 0; first < count; first += LANES) {
        const lane_batch batch = batch_of(pipe, items + first, count - first);
        const uint32_t holding = relate(&batch);
        for (uint32_t lane = 0; lane < batch.count; lane++) {
            solid_test *test = batch_test(&batch, lane);
            test->rung = SLC_RUNG_REUSED;
            list_add_if(&pipe->reused, pipe, test, has_lane(holding, lane));
            list_add_if(stale, pipe, test, !has_lane(holding, lane));
        }
    }
}

static void find_axes(pipeline *pipe, const test_list *stale) {
    uint32_t capsules = 0, boxes = 0;
    for (uint32_t i = 0; i < stale->count; i++) {
        solid_test *test = &pipe->tests[stale->items[i]];
        const bool searches = test->kernel > KERNEL_BOXES && test->kernel != KERNEL_GENERAL;
        const bool overlapped = test->cache->hint >= HINT_FACE_A;
        begin_afresh(test);
        capsules += test->kernel == KERNEL_BOX_SEGMENT;
        boxes += test->kernel == KERNEL_BOXES;
        test->cache->hint = test->kernel > KERNEL_BOXES ? test->cache->hint : HINT_AXIS;
        list_add_if(&pipe->depth, pipe, test, searches & overlapped);
        list_add_if(&pipe->gjk, pipe, test, searches & !overlapped);
        list_add_if(&pipe->general, pipe, test, test->kernel == KERNEL_GENERAL);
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

static void collide(solid_test *tests, uint32_t count, float tolerance) {
    SLC_ASSERT(count <= MOST_SOLID_TESTS);
    pipeline pipe;
    pipe.tests = tests;
    pipe.tolerance = tolerance;
    pipe.reused.count = pipe.gjk.count = pipe.depth.count = pipe.polygons.count = 0;
    pipe.segments.count = pipe.general.count = pipe.fresh.count = 0;
    pipe.has_searched = false;
    sorted_tests sorted;
    sort_by_kernel(tests, count, &sorted);

    run_kernel(&pipe, &sorted, KERNEL_POINTS, collide_points);
    run_kernel(&pipe, &sorted, KERNEL_SEGMENT_POINT, collide_segment_point);
    run_kernel(&pipe, &sorted, KERNEL_SEGMENTS, collide_segments);
    run_kernel(&pipe, &sorted, KERNEL_BOX_POINT, collide_box_point);

    test_list stale;
    stale.count = 0;
    const uint32_t first_cached = sorted.starts[KERNEL_BOX_SEGMENT];
    find_stale(&pipe, sorted.items + first_cached, count - first_cached, &stale);
    drain(&pipe, &pipe.reused, answer_reused);

    find_axes(&pipe, &stale);
    drain(&pipe, &pipe.polygons, clip_polygons);
    drain(&pipe, &pipe.segments, clip_segments);
    for (uint32_t i = 0; i < pipe.general.count; i++) {
        solid_test *test = &tests[pipe.general.items[i]];
        list_add_if(&pipe.fresh, &pipe, test, slc_solid_collide_general(test, tolerance));
    }
    SLC_ASSERT(pipe.gjk.count == 0);
    drain(&pipe, &pipe.fresh, answer_fresh);
}

SLC_DEFINE_KERNELS(slc_solid_kernels) = {collide};
