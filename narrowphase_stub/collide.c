/* The built-in narrow phase: sends each pair of a batch along its route. */
#include "narrowphase_stub/collide.h"

#include "base/platform/float_mode.h"
#include "geometry/surface/surface.h"

/* What a call from the host takes at a time, on the stack. */
#define PAIRS_AT_ONCE 16u

/* Where the manifolds of one pair go. */
typedef struct manifold_sink {
    const slc_narrowphase_batch *batch;
    uint32_t index;
} manifold_sink;

static void deliver(const slc_raw_manifold *manifold, void *context) {
    const manifold_sink *sink = context;
    sink->batch->emit(sink->batch, sink->index, manifold);
}

/* `indices` has each test's pair, and `first` is the pair of the first outcome. */
static void answer_solids(const collide_job *job, uint32_t first, const uint32_t *indices,
                          uint32_t count) {
    job->kernels->collide(job->tests, count, job->tolerance, false);
    for (uint32_t i = 0; i < count; i++) {
        solid_test *test = &job->tests[i];
        const slc_shape_pair *pair = &job->batch->pairs[indices[i]];
        job->rungs[test->rung]++;
        job->outcomes[indices[i] - first] = (collide_outcome){
            .keeps_cache = test->point_count > 0 && kernel_has_cache(test->kernel),
            .clearance = solid_test_clearance(test)};
        if (test->point_count == 0) {
            continue;
        }
        if (pair->first_only) {
            slc_solid_test_keep_deepest(test);
        }
        slc_raw_manifold manifold;
        slc_solid_test_manifold(test, test->pose_a == &pair->pose_b, &manifold);
        job->batch->emit(job->batch, indices[i], &manifold);
    }
}

/* The margin may have shrunk since the points were found, and they hold only while they stay within
 * it. With the same margin this changes no bit. */
static void keep_within_margin(solid_cache *cache, float max_distance) {
    for (uint32_t i = 0; i < cache->point_count; i++) {
        cache->allowance = min_f(cache->allowance, max_distance - cache->points[i].distance);
    }
}

/* The pairs in a range, whose caches and outcomes start at the job's first. */
static void collide_range(const collide_job *job, uint32_t first, uint32_t end) {
    uint32_t indices[MOST_SOLID_TESTS], count = 0;
    for (uint32_t i = first; i < end; i++) {
        const slc_shape_pair *pair = &job->batch->pairs[i];
        const pair_route route = slc_pair_route(pair->shape_a, pair->shape_b);
        const collide_outcome asked =
            job->is_for_host ? (collide_outcome){0} : job->outcomes[i - first];
        job->outcomes[i - first] = (collide_outcome){0};
        if (route.kernel == KERNEL_NONE) {
            job->batch->refuse(job->batch, i);
        } else if (route.kernel == KERNEL_SURFACE) {
            surface_cache *cache = &job->caches[i - first].surface;
            job->outcomes[i - first].clearance =
                slc_surface_collide(pair, job->is_for_host ? NULL : cache, asked.plan, deliver,
                                    &(manifold_sink){job->batch, i});
            job->outcomes[i - first].keeps_cache =
                cache->count > 0 && job->outcomes[i - first].clearance == 0;
            job->rungs[SLC_RUNG_SURFACE]++;
        } else {
            const slc_shape *shapes[2] = {pair->shape_a, pair->shape_b};
            const slc_pose *poses[2] = {&pair->pose_a, &pair->pose_b};
            const uint32_t a = route.swapped, b = !route.swapped;
            solid_cache *cache = &job->caches[i - first].solid;
            /* It may have come from a file, or a host may have used it for something else. */
            if (!slc_solid_cache_is_sound(cache, route.kernel, shapes[a], shapes[b])) {
                solid_cache_start(cache, v3_splat(0));
            }
            cache->allowance = asked.needs_fresh_points ? 0 : cache->allowance;
            keep_within_margin(cache, pair->max_distance);
            solid_test_ask(&job->tests[count], route.kernel, shapes[a], poses[a], shapes[b],
                           poses[b], pair->max_distance, cache);
            indices[count++] = i;
        }
        if (count == job->test_capacity || (count > 0 && i + 1 == end)) {
            answer_solids(job, first, indices, count);
            count = 0;
        }
    }
}

void slc_collide_pairs(const collide_job *job) {
    collide_range(job, 0, job->batch->pair_count);
}

/* `given` may be null. */
static void collide_for_host(const slc_narrowphase_batch *batch, slc_narrowphase_cache *given,
                             float tolerance) {
    solid_test tests[PAIRS_AT_ONCE];
    shape_pair_cache caches[PAIRS_AT_ONCE];
    collide_outcome outcomes[PAIRS_AT_ONCE];
    uint64_t rungs[SLC_RUNG_COUNT] = {0};
    const collide_job job = {.batch = batch,
                             .outcomes = outcomes,
                             .rungs = rungs,
                             .caches = caches,
                             .is_for_host = true,
                             .tolerance = tolerance,
                             .kernels = SLC_WIDEST_KERNELS_FOR(slc_solid_kernels, slc_simd_best()),
                             .tests = tests,
                             .test_capacity = PAIRS_AT_ONCE};
    for (uint32_t first = 0; first < batch->pair_count; first += PAIRS_AT_ONCE) {
        const uint32_t count = min_u32(batch->pair_count - first, PAIRS_AT_ONCE);
        memset(caches, 0, count * sizeof *caches);
        for (uint32_t i = 0; given && i < count; i++) {
            caches[i].of_host = given[first + i];
        }
        collide_range(&job, first, first + count);
        for (uint32_t i = 0; given && i < count; i++) {
            given[first + i] = caches[i].of_host;
        }
    }
}

void slc_narrowphase_collide(const slc_narrowphase_batch *batch, void *context) {
    (void)context;
    const float_mode host = float_mode_enter();
    collide_for_host(batch, NULL, 0);
    float_mode_leave(host);
}

void slc_narrowphase_collide_cached(const slc_cached_batch *cached, void *context) {
    (void)context;
    const float_mode host = float_mode_enter();
    collide_for_host(cached->batch, cached->caches, resolve_tolerance(cached->contact_tolerance));
    float_mode_leave(host);
}
