/* A window's working memory, and its trip through the narrow phase. */
#include "engine/contacts/contact_worker.h"

/* Room enough that only a very large compound or a rough mesh allocates during a step. */
#define USUAL_TESTS (2 * WINDOW_SIZE)
#define USUAL_HITS (4 * WINDOW_SIZE)
/* Two normals this nearly the same came from the same test. */
#define SAME_NORMAL 0.99999f

/* The window's arrays are as long as their capacity, so that growing keeps every element. */
static bool size_tests(window_scratch *window, slc_heap *heap, size_t count) {
    return array_resize(heap, window->shapes, count) && array_resize(heap, window->caches, count) &&
           array_resize(heap, window->outcomes, count) && array_resize(heap, window->tests, count);
}

window_scratch *slc_window_create(slc_heap *heap) {
    window_scratch *window = slc_heap_allocate_zeroed(heap, sizeof *window);
    if (window &&
        !(size_tests(window, heap, USUAL_TESTS) && array_resize(heap, window->hits, USUAL_HITS) &&
          array_resize(heap, window->parts, USUAL_TESTS))) {
        slc_window_destroy(window, heap);
        return NULL;
    }
    return window;
}

void slc_window_destroy(window_scratch *window, slc_heap *heap) {
    if (!window) {
        return;
    }
    array_free(heap, window->tests);
    array_free(heap, window->shapes);
    array_free(heap, window->caches);
    array_free(heap, window->outcomes);
    array_free(heap, window->grouped);
    array_free(heap, window->grouped_caches);
    array_free(heap, window->group_tests);
    array_free(heap, window->parts);
    for (uint32_t i = 0; i < array_length(window->temporaries); i++) {
        slc_heap_release(heap, window->temporaries[i], sizeof(slc_shape_storage));
    }
    array_free(heap, window->temporaries);
    array_free(heap, window->hits);
    array_free(heap, window->point_keys);
    slc_heap_release(heap, window, sizeof *window);
}

/* Null if the pair kept none for these sub-shapes. */
static const shape_pair_cache *find_cache(const pair_record *last, uint64_t key) {
    if (!last->has_keys) {
        return last->cache_count > 0 && key == 0 ? record_caches(last) : NULL;
    }
    const uint32_t at =
        lower_bound(record_keys(last), (index_range){0, last->cache_count}, u64_at, key);
    return at < last->cache_count && record_keys(last)[at] == key ? &record_caches(last)[at] : NULL;
}

slc_shape_pair *slc_window_add_test(contact_worker *worker, const open_pair *pair,
                                    const slc_shape *a, const slc_shape *b, uint32_t parts) {
    window_scratch *window = worker->window;
    const uint32_t test = worker->test_count;
    if (test == array_length(window->tests) &&
        !size_tests(window, worker->stage->inputs.heap, (size_t)test * 2)) {
        worker->result = result_out_of_memory();
        return NULL;
    }
    worker->test_count++;
    window->tests[test] = (shape_test){parts, SLC_NO_INDEX, .last_hit = SLC_NO_INDEX};
    const shape_pair_cache *kept =
        pair->reshaped || pair->edited
            ? NULL
            : find_cache(pair->last, key_of_test(worker, &window->tests[test]));
    window->caches[test] = kept ? *kept : (shape_pair_cache){0};
    window->outcomes[test].plan =
        key_of_test(worker, &window->tests[test]) == 0 && !pair->is_continuous ? CLEARANCE_IF_FAR
                                                                               : CLEARANCE_NONE;
    window->outcomes[test].needs_fresh_points = pair->needs_fresh_points;
    window->shapes[test].shape_a = a;
    window->shapes[test].shape_b = b;
    return &window->shapes[test];
}

/* ---- Taking the answers ---- */

shape_hit *slc_window_add_hit(contact_worker *worker, shape_test *test,
                              const slc_raw_manifold *raw) {
    window_scratch *window = worker->window;
    const uint32_t hit = worker->hit_count;
    if (hit == array_length(window->hits) &&
        !array_resize(worker->stage->inputs.heap, window->hits, (size_t)hit * 2)) {
        worker->result = result_out_of_memory();
        return NULL;
    }
    worker->hit_count++;
    window->hits[hit].raw = *raw;
    window->hits[hit].next = SLC_NO_INDEX;
    *(test->first_hit == SLC_NO_INDEX ? &test->first_hit : &window->hits[test->last_hit].next) =
        hit;
    test->last_hit = hit;
    return &window->hits[hit];
}

typedef struct batch_sink {
    contact_worker *worker;
    const uint32_t *tests; /* of the batch's pairs; null if they are the window's, in order */
} batch_sink;

/* Null, and a failed step, if a host's narrow phase names a pair that it was not given. */
static shape_test *test_of(const slc_narrowphase_batch *batch, uint32_t pair) {
    const batch_sink *sink = batch->sink;
    if (SLC_UNLIKELY(pair >= batch->pair_count)) {
        sink->worker->result = result_error(SLC_ERROR_OUT_OF_RANGE, "narrowphase",
                                            "named a pair that is not in its batch");
        return NULL;
    }
    return &sink->worker->window->tests[sink->tests ? sink->tests[pair] : pair];
}

static void emit(const slc_narrowphase_batch *batch, uint32_t pair,
                 const slc_raw_manifold *manifold) {
    contact_worker *worker = ((const batch_sink *)batch->sink)->worker;
    if (SLC_UNLIKELY(!manifold || manifold->point_count - 1 >= SLC_MAX_MANIFOLD_POINTS)) {
        worker->result = result_error(SLC_ERROR_OUT_OF_RANGE, "narrowphase",
                                      "emitted a manifold that does not have 1 to 4 points");
        return;
    }
    shape_test *test = test_of(batch, pair);
    if (test) {
        (void)slc_window_add_hit(worker, test, manifold);
    }
}

static void refuse(const slc_narrowphase_batch *batch, uint32_t pair) {
    shape_test *test = test_of(batch, pair);
    if (test) {
        test->refused = true;
    }
}

static slc_narrowphase_batch batch_of(batch_sink *sink, const slc_shape_pair *pairs,
                                      uint32_t count) {
    return (slc_narrowphase_batch){.type_a = pairs->shape_a->type,
                                   .type_b = pairs->shape_b->type,
                                   .pairs = pairs,
                                   .pair_count = count,
                                   .task = sink->worker->task_index,
                                   .emit = emit,
                                   .refuse = refuse,
                                   .sink = sink};
}

/* ---- A host's narrow phase ---- */

static uint32_t group_of(const slc_shape_pair *pair) {
    return pair->shape_a->type * SHAPE_KIND_COUNT + pair->shape_b->type;
}

static void call_host(contact_worker *worker, uint32_t first, uint32_t count) {
    const contact_inputs *inputs = &worker->stage->inputs;
    const window_scratch *window = worker->window;
    batch_sink sink = {worker, &window->group_tests[first]};
    const slc_narrowphase_batch batch = batch_of(&sink, &window->grouped[first], count);
    if (!inputs->cached_narrowphase) {
        inputs->narrowphase(&batch, inputs->narrowphase_context);
        return;
    }
    slc_narrowphase_cache *caches = window->grouped_caches;
    for (uint32_t i = 0; i < count; i++) {
        caches[i] = window->caches[sink.tests[i]].of_host;
    }
    inputs->cached_narrowphase(&(slc_cached_batch){&batch, caches, inputs->contact_tolerance},
                               inputs->narrowphase_context);
    for (uint32_t i = 0; i < count; i++) {
        window->caches[sink.tests[i]].of_host = caches[i];
    }
}

/* A counting sort, then a batch for each pair of types. */
static void collide_by_host(contact_worker *worker) {
    window_scratch *window = worker->window;
    const contact_inputs *inputs = &worker->stage->inputs;
    const uint32_t room = array_length(window->tests);
    if (!array_reserve(inputs->heap, window->grouped, room) ||
        !array_reserve(inputs->heap, window->group_tests, room) ||
        !array_reserve(inputs->heap, window->grouped_caches,
                       inputs->cached_narrowphase ? room : 0)) {
        worker->result = result_out_of_memory();
        return;
    }
    uint32_t places[SHAPE_KIND_COUNT * SHAPE_KIND_COUNT + 1] = {0};
    for (uint32_t i = 0; i < worker->test_count; i++) {
        places[group_of(&window->shapes[i]) + 1]++;
        window->outcomes[i] = (collide_outcome){.keeps_cache = inputs->cached_narrowphase != NULL};
    }
    for (uint32_t group = 1; group < SLC_COUNT_OF(places); group++) {
        places[group] += places[group - 1];
    }
    for (uint32_t i = 0; i < worker->test_count; i++) {
        const uint32_t place = places[group_of(&window->shapes[i])]++;
        window->grouped[place] = window->shapes[i];
        window->group_tests[place] = i;
    }
    for (uint32_t first = 0; first < worker->test_count;) {
        const uint32_t end = places[group_of(&window->grouped[first])];
        call_host(worker, first, end - first);
        first = end;
    }
    worker->tally.rungs[SLC_RUNG_HOST] += worker->test_count;
}

void slc_window_collide(contact_worker *worker) {
    const slc_contact_stage *stage = worker->stage;
    worker->tally.geometry.in += worker->test_count;
    if (!stage_is_built_in(stage)) {
        collide_by_host(worker);
        return;
    }
    batch_sink sink = {worker, NULL};
    const slc_narrowphase_batch batch = batch_of(&sink, worker->window->shapes, worker->test_count);
    slc_collide_pairs(&(collide_job){.batch = &batch,
                                     .caches = worker->window->caches,
                                     .outcomes = worker->window->outcomes,
                                     .tolerance = stage->tolerance,
                                     .kernels = stage->kernels,
                                     .tests = worker->task->tests,
                                     .test_capacity = stage->window_size,
                                     .rungs = worker->tally.rungs});
}

static void ignore_refusal(const slc_narrowphase_batch *batch, uint32_t pair) {
    (void)batch;
    (void)pair;
}

void slc_window_collide_alone(const contact_worker *worker, const slc_shape_pair *shapes,
                              manifold_sink_fn *take, void *sink) {
    const contact_inputs *inputs = &worker->stage->inputs;
    const slc_narrowphase_batch batch = {.type_a = shapes->shape_a->type,
                                         .type_b = shapes->shape_b->type,
                                         .pairs = shapes,
                                         .pair_count = 1,
                                         .task = worker->task_index,
                                         .emit = take,
                                         .refuse = ignore_refusal,
                                         .sink = sink};
    if (inputs->cached_narrowphase) {
        shape_pair_cache empty = {0};
        inputs->cached_narrowphase(
            &(slc_cached_batch){&batch, &empty.of_host, inputs->contact_tolerance},
            inputs->narrowphase_context);
    } else {
        inputs->narrowphase(&batch, inputs->narrowphase_context);
    }
}

/* ---- Whose manifold it is ---- */

typedef struct normal_search {
    slc_vec3 normal;
    bool found;
} normal_search;

static void compare_normal(const slc_narrowphase_batch *batch, uint32_t pair,
                           const slc_raw_manifold *manifold) {
    (void)pair;
    normal_search *search = batch->sink;
    search->found |= v3_dot(manifold->normal, search->normal) >= SAME_NORMAL;
}

bool slc_window_is_built_in(const contact_worker *worker, const shape_test *test,
                            const slc_raw_manifold *raw) {
    normal_search search = {raw->normal, stage_is_built_in(worker->stage)};
    if (!search.found) {
        const slc_shape_pair *pair = &worker->window->shapes[test - worker->window->tests];
        slc_narrowphase_collide(&(slc_narrowphase_batch){.pairs = pair,
                                                         .pair_count = 1,
                                                         .emit = compare_normal,
                                                         .refuse = ignore_refusal,
                                                         .sink = &search},
                                NULL);
    }
    return search.found;
}
