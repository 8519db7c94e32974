/* Batches of queries and of shape tests: all are checked, then all are run, on the jobs. */
#include "base/platform/float_mode.h"
#include "base/validate.h"
#include "engine/query/checked_batch.h"
#include "engine/query/query_packet.h"

/* The fewest elements that are worth a task. */
#define CHECK_GRAIN 2048u
#define RUN_GRAIN 32u

static void check_task(uint32_t task, uint32_t worker, void *context) {
    (void)worker;
    checked_batch *work = context;
    float_mode host = float_mode_enter();
    index_range range = share_of(work->count, task, work->task_count);
    while (range.first < range.end && !slc_failed(work->check(work, range.first))) {
        range.first++;
    }
    work->first_faults[task] = range.first < range.end ? range.first : SLC_NO_INDEX;
    float_mode_leave(host);
}

static void run_task(uint32_t task, uint32_t worker, void *context) {
    (void)worker;
    const checked_batch *work = context;
    float_mode host = float_mode_enter();
    work->run(work, share_of(work->count, task, work->task_count), task);
    float_mode_leave(host);
}

slc_result slc_batch_check_and_run(slc_jobs *jobs, checked_batch *work) {
    /* The elements hold pointers, and callbacks are shown them in place. */
    if (work->stride % _Alignof(void *)) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "stride", "leaves elements misaligned");
    }
    uint32_t threads = slc_jobs_get_thread_count(jobs);
    work->task_count = tasks_for(work->count, CHECK_GRAIN, threads);
    SLC_TRY(
        slc_jobs_run(jobs, &(slc_task_set){check_task, work, work->task_count, "check queries"}));
    for (uint32_t task = 0; task < work->task_count; task++) {
        uint32_t fault = work->first_faults[task];
        if (fault != SLC_NO_INDEX) {
            float_mode host = float_mode_enter();
            slc_result error = work->check(work, fault);
            float_mode_leave(host);
            return result_at(error, fault);
        }
    }
    work->task_count = tasks_for(work->count, RUN_GRAIN, threads);
    return slc_jobs_run(jobs, &(slc_task_set){run_task, work, work->task_count, "run queries"});
}

/* ---- World queries ---- */

static slc_query_result *result_at_index(const checked_batch *work, uint32_t index) {
    return (slc_query_result *)work->results + index;
}

static slc_result check_query(const checked_batch *work, uint32_t index) {
    const slc_query *query = batch_element(work, index);
    SLC_TRY(slc_query_validate_result(query, result_at_index(work, index)));
    return slc_query_validate(work->view->version->rules, query);
}

static void prefetch_query(const checked_batch *work, uint32_t index) {
    const char *query = batch_element(work, index);
    const char *result = (const char *)result_at_index(work, index);
    SLC_UNROLL
    for (size_t offset = 0; offset <= sizeof(slc_query); offset += SLC_CACHE_LINE) {
        SLC_PREFETCH(query + offset);
        SLC_PREFETCH(result + offset);
    }
}

static void run_queries(const checked_batch *work, index_range range, uint32_t task) {
    slc_query_packet packet;
    slc_query_packet_begin(&packet, query_scope_of(work->state, work->view, task));
    for (uint32_t index = range.first; index < range.end; index++) {
        prefetch_query(work, min_u32(index + PACKET_SEATS, range.end - 1));
        slc_query_packet_add(&packet, batch_element(work, index), index,
                             result_at_index(work, index));
    }
    slc_query_packet_flush(&packet);
}

slc_result slc_query_many(query_state *state, const slc_view *view, const slc_query *queries,
                          uint32_t count, size_t stride, slc_query_result *results) {
    if (count == 0) {
        return result_ok();
    }
    SLC_REQUIRE(queries);
    SLC_REQUIRE(results);
    checked_batch work = {.check = check_query,
                          .run = run_queries,
                          .elements = (const char *)queries,
                          .stride = stride ? stride : sizeof *queries,
                          .results = results,
                          .count = count,
                          .state = state,
                          .view = view};
    return slc_batch_check_and_run(state->jobs, &work);
}

/* ---- Shape tests ---- */

static slc_result check_shape_test(const checked_batch *work, uint32_t index) {
    return slc_shape_test_validate(batch_element(work, index));
}

static void run_shape_tests(const checked_batch *work, index_range range, uint32_t task) {
    (void)task;
    for (uint32_t i = range.first; i < range.end; i++) {
        slc_shape_test_run(batch_element(work, i), (slc_shape_test_result *)work->results + i);
    }
}

slc_result slc_shapes_test_batch(slc_jobs *jobs, const slc_shape_test *tests, uint32_t count,
                                 size_t stride, slc_shape_test_result *results) {
    if (count == 0) {
        return result_ok();
    }
    SLC_REQUIRE(tests);
    SLC_REQUIRE(results);
    checked_batch work = {.check = check_shape_test,
                          .run = run_shape_tests,
                          .elements = (const char *)tests,
                          .stride = stride ? stride : sizeof *tests,
                          .results = results,
                          .count = count};
    return slc_batch_check_and_run(jobs, &work);
}
