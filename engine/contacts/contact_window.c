/* A window's working memory, and its trip through the narrow-phase seam. */
#include "engine/contacts/contact_worker.h"

/* Room enough that only a very large compound or a rough mesh allocates during a step. */
#define USUAL_TESTS (2 * WINDOW_SIZE)
#define USUAL_HITS (4 * WINDOW_SIZE)

/* The scratch's arrays are as long as their capacity, so that growing keeps every element. */
static bool size_tests(contact_scratch *scratch, slc_heap *heap, size_t count) {
    return array_resize(heap, scratch->shapes, count) &&
           array_resize(heap, scratch->grouped, count) &&
           array_resize(heap, scratch->group_tests, count) &&
           array_resize(heap, scratch->tests, count);
}

contact_scratch *slc_contact_scratch_create(slc_heap *heap) {
    contact_scratch *scratch = slc_heap_allocate_zeroed(heap, sizeof *scratch);
    if (scratch &&
        !(size_tests(scratch, heap, USUAL_TESTS) && array_resize(heap, scratch->hits, USUAL_HITS) &&
          array_resize(heap, scratch->parts, USUAL_TESTS))) {
        slc_contact_scratch_destroy(scratch, heap);
        return NULL;
    }
    return scratch;
}

void slc_contact_scratch_destroy(contact_scratch *scratch, slc_heap *heap) {
    array_free(heap, scratch->tests);
    array_free(heap, scratch->shapes);
    array_free(heap, scratch->grouped);
    array_free(heap, scratch->group_tests);
    array_free(heap, scratch->parts);
    array_free(heap, scratch->hits);
    slc_heap_release(heap, scratch, sizeof *scratch);
}

bool slc_window_grow_tests(contact_worker *worker) {
    if (!size_tests(worker->scratch, worker->stage->inputs.heap, (size_t)worker->test_count * 2)) {
        worker->result = result_out_of_memory();
        return false;
    }
    worker->test_capacity = array_length(worker->scratch->tests);
    return true;
}

static bool grow_hits(contact_worker *worker) {
    if (!array_resize(worker->stage->inputs.heap, worker->scratch->hits,
                      (size_t)worker->hit_count * 2)) {
        worker->result = result_out_of_memory();
        return false;
    }
    worker->hit_capacity = array_length(worker->scratch->hits);
    return true;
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
    return &sink->worker->scratch->tests[sink->tests ? sink->tests[pair] : pair];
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
    if (!test || (worker->hit_count == worker->hit_capacity && !grow_hits(worker))) {
        return;
    }
    shape_hit *hits = worker->scratch->hits;
    uint32_t hit = worker->hit_count++;
    hits[hit].raw = *manifold;
    hits[hit].next = SLC_NO_INDEX;
    *(test->first_hit == SLC_NO_INDEX ? &test->first_hit : &hits[test->last_hit].next) = hit;
    test->last_hit = hit;
}

static void refuse(const slc_narrowphase_batch *batch, uint32_t pair) {
    shape_test *test = test_of(batch, pair);
    if (test) {
        test->refused = true;
    }
}

static uint32_t group_of(const shape_test *test) {
    return test->type_a * SHAPE_KIND_COUNT + test->type_b;
}

static void run_batch(batch_sink sink, uint32_t group, const slc_shape_pair *pairs,
                      uint32_t count) {
    const slc_contact_stage *stage = sink.worker->stage;
    slc_narrowphase_batch batch = {.type_a = (slc_shape_type)(group / SHAPE_KIND_COUNT),
                                   .type_b = (slc_shape_type)(group % SHAPE_KIND_COUNT),
                                   .pairs = pairs,
                                   .pair_count = count,
                                   .task = sink.worker->task,
                                   .emit = emit,
                                   .refuse = refuse,
                                   .sink = &sink};
    stage->inputs.narrowphase(&batch, stage->inputs.narrowphase_context);
}

/* A counting sort, then a batch for each pair of types. */
static void collide_in_groups(contact_worker *worker) {
    const contact_scratch *scratch = worker->scratch;
    uint32_t places[SHAPE_KIND_COUNT * SHAPE_KIND_COUNT + 1] = {0};
    for (uint32_t i = 0; i < worker->test_count; i++) {
        places[group_of(&scratch->tests[i]) + 1]++;
    }
    for (uint32_t group = 1; group < SLC_COUNT_OF(places); group++) {
        places[group] += places[group - 1];
    }
    for (uint32_t i = 0; i < worker->test_count; i++) {
        uint32_t place = places[group_of(&scratch->tests[i])]++;
        scratch->grouped[place] = scratch->shapes[i];
        scratch->group_tests[place] = i;
    }
    for (uint32_t first = 0; first < worker->test_count;) {
        uint32_t group = group_of(&scratch->tests[scratch->group_tests[first]]);
        run_batch((batch_sink){worker, &scratch->group_tests[first]}, group,
                  &scratch->grouped[first], places[group] - first);
        first = places[group];
    }
}

void slc_window_collide(contact_worker *worker) {
    const contact_scratch *scratch = worker->scratch;
    if (worker->test_count == 0) {
        return;
    }
    worker->tally.geometry.in += worker->test_count;
    uint32_t group = group_of(&scratch->tests[0]);
    for (uint32_t i = 1; i < worker->test_count; i++) {
        if (group_of(&scratch->tests[i]) != group) {
            collide_in_groups(worker);
            return;
        }
    }
    run_batch((batch_sink){worker, NULL}, group, scratch->shapes, worker->test_count);
}
