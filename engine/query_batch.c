/* Batches of queries and of shape tests: all are checked, then all are run, on the jobs. */
#include "base/float_mode.h"
#include "base/share.h"
#include "base/validate.h"
#include "engine/query.h"

/* The fewest elements that are worth a task. */
#define CHECK_GRAIN 2048u
#define RUN_GRAIN 32u

/* A task runs its queries cell by cell, on a grid of at most this many bits. */
#define MOST_CELL_BITS 13u
#define AXIS_BITS 7u
#define SAMPLED_QUERIES 64u

typedef struct batch batch;

struct batch {
    slc_result (*check)(const batch *work, uint32_t index);
    void (*run)(const batch *work, index_range range, uint32_t task);
    const char *elements;
    size_t stride;
    void *results;
    uint32_t count, task_count;
    slc_engine *engine;
    const slc_view *view;
    uint32_t first_faults[SLC_MAX_TASKS]; /* of each task, or SLC_NO_INDEX */
};

static const void *element_at(const batch *work, uint32_t index) {
    return work->elements + index * work->stride;
}

static void check_task(uint32_t task, uint32_t worker, void *context) {
    (void)worker;
    batch *work = context;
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
    const batch *work = context;
    float_mode host = float_mode_enter();
    work->run(work, share_of(work->count, task, work->task_count), task);
    float_mode_leave(host);
}

static slc_result check_and_run(slc_jobs *jobs, batch *work) {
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

/* The elements hold pointers, and callbacks are shown them in place. */
static slc_result validate_stride(size_t stride) {
    return stride % _Alignof(void *)
               ? result_error(SLC_ERROR_INVALID_ARGUMENT, "stride", "leaves elements misaligned")
               : result_ok();
}

/* ---- World queries ---- */

static slc_query_result *result_at_index(const batch *work, uint32_t index) {
    return (slc_query_result *)work->results + index;
}

static slc_result check_query(const batch *work, uint32_t index) {
    const slc_query *query = element_at(work, index);
    SLC_TRY(slc_query_validate_result(query, result_at_index(work, index)));
    return slc_query_validate(work->view->frame->rules, query);
}

static slc_position query_start(const slc_query *query) {
    bool is_box = query->kind == SLC_QUERY_BOUNDS_BOX || query->kind == SLC_QUERY_BOUNDS_SWEPT_BOX;
    return is_box ? query->bounds.min : query->position;
}

/* Cells in Morton order over where the queries start, as a sample of them shows that. */
typedef struct query_grid {
    slc_vec3 origin;
    float scale[3];
    uint32_t last_cell[3], cell_count;
    uint16_t codes[3][1u << AXIS_BITS];
} query_grid;

static void lay_grid(query_grid *grid, const batch *work, index_range range) {
    const uint32_t count = range.end - range.first,
                   bits = min_u32(bit_width(count / 2), MOST_CELL_BITS);
    slc_bounds extent = bounds_empty();
    for (uint32_t i = 0, samples = min_u32(count, SAMPLED_QUERIES); i < samples; i++) {
        extent = bounds_include(
            extent, query_start(element_at(work, range.first + sample_index(i, count))));
    }
    const slc_vec3 size = v3_max(bounds_size(extent), v3_splat(1e-20f));
    float sides[3] = {size.x, size.y, size.z};
    uint32_t cuts[3] = {0}, order[MOST_CELL_BITS];
    for (uint32_t bit = bits; bit-- > 0;) {
        const uint32_t axis = order[bit] = v3_largest_axis(v3_from_array(sides));
        sides[axis] = ++cuts[axis] == AXIS_BITS ? 0 : sides[axis] / 2;
    }
    grid->origin = extent.min;
    grid->cell_count = 1u << bits;
    for (uint32_t axis = 0; axis < 3; axis++) {
        grid->scale[axis] = (float)(1u << cuts[axis]) / v3_axis(size, axis);
        grid->last_cell[axis] = 0;
        grid->codes[axis][0] = 0;
    }
    for (uint32_t bit = 0; bit < bits; bit++) {
        uint16_t *codes = grid->codes[order[bit]];
        const uint32_t cells = grid->last_cell[order[bit]] + 1;
        for (uint32_t cell = 0; cell < cells; cell++) {
            codes[cells + cell] = (uint16_t)(codes[cell] | 1u << bit);
        }
        grid->last_cell[order[bit]] += cells;
    }
}

static uint32_t cell_of(const query_grid *grid, slc_position start) {
    const slc_vec3 offset = v3_sub(start, grid->origin);
    uint32_t code = 0;
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float cell = v3_axis(offset, axis) * grid->scale[axis];
        code |= grid->codes[axis][(uint32_t)clamp_f(cell, 0, (float)grid->last_cell[axis])];
    }
    return code;
}

static void prefetch_query(const batch *work, uint32_t index) {
    const char *query = element_at(work, index);
    const char *result = (const char *)result_at_index(work, index);
    SLC_UNROLL
    for (size_t offset = 0; offset <= sizeof(slc_query); offset += SLC_CACHE_LINE) {
        SLC_PREFETCH(query + offset);
        SLC_PREFETCH(result + offset);
    }
}

/* Each cell's queries are a list, linked through the `count` of their results, which running a
 * query overwrites. So any number can be put in order with no memory but the heads. */
typedef struct query_lists {
    uint32_t heads[1u << MOST_CELL_BITS];
    uint32_t cell, cell_count;
} query_lists;

/* The query after `index`, or after none; SLC_NO_INDEX at the end. */
static uint32_t next_query(const batch *work, query_lists *lists, uint32_t index) {
    uint32_t next = index == SLC_NO_INDEX ? index : result_at_index(work, index)->count;
    while (next == SLC_NO_INDEX && lists->cell < lists->cell_count) {
        next = lists->heads[lists->cell++];
    }
    if (next != SLC_NO_INDEX) {
        prefetch_query(work, next);
    }
    return next;
}

static void run_queries(const batch *work, index_range range, uint32_t task) {
    const slc_query_scope scope = {work->engine, work->view, task};
    query_grid grid;
    query_lists lists;
    lay_grid(&grid, work, range);
    lists.cell = 0;
    lists.cell_count = grid.cell_count;
    memset(lists.heads, 0xFF, grid.cell_count * sizeof *lists.heads);
    for (uint32_t index = range.first; index < range.end; index++) {
        uint32_t *head = &lists.heads[cell_of(&grid, query_start(element_at(work, index)))];
        result_at_index(work, index)->count = *head;
        *head = index;
    }
    for (uint32_t index = next_query(work, &lists, SLC_NO_INDEX); index != SLC_NO_INDEX;) {
        const uint32_t next = next_query(work, &lists, index);
        slc_query_run_whole(&scope, element_at(work, index), index, result_at_index(work, index));
        index = next;
    }
}

slc_result slc_world_query_batch(const slc_world *world, const slc_query *queries, uint32_t count,
                                 size_t stride, slc_query_result *results) {
    SLC_REQUIRE(world);
    if (count == 0) {
        return result_ok();
    }
    SLC_REQUIRE(queries);
    SLC_REQUIRE(results);
    SLC_TRY(validate_stride(stride));
    const slc_view view = slc_view_open(world->engine);
    batch work = {.check = check_query,
                  .run = run_queries,
                  .elements = (const char *)queries,
                  .stride = stride ? stride : sizeof *queries,
                  .results = results,
                  .count = count,
                  .engine = world->engine,
                  .view = &view};
    slc_result outcome = check_and_run(world->engine->jobs, &work);
    slc_view_close(&view);
    return outcome;
}

/* ---- Shape tests ---- */

static slc_result check_shape_test(const batch *work, uint32_t index) {
    return slc_shape_test_validate(element_at(work, index));
}

static void run_shape_tests(const batch *work, index_range range, uint32_t task) {
    (void)task;
    for (uint32_t i = range.first; i < range.end; i++) {
        slc_shape_test_run(element_at(work, i), (slc_shape_test_result *)work->results + i);
    }
}

slc_result slc_shapes_test_batch(slc_jobs *jobs, const slc_shape_test *tests, uint32_t count,
                                 size_t stride, slc_shape_test_result *results) {
    if (count == 0) {
        return result_ok();
    }
    SLC_REQUIRE(tests);
    SLC_REQUIRE(results);
    SLC_TRY(validate_stride(stride));
    batch work = {.check = check_shape_test,
                  .run = run_shape_tests,
                  .elements = (const char *)tests,
                  .stride = stride ? stride : sizeof *tests,
                  .results = results,
                  .count = count};
    return check_and_run(jobs, &work);
}
