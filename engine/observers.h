/* Who is watching a world. All but the capture changes only at rest, under the writers' lock.
 * Traces and captures bring their own hooks, so a program that starts none links none. */
#ifndef SLUICE_ENGINE_OBSERVERS_H
#define SLUICE_ENGINE_OBSERVERS_H

#include "base/heap.h"
#include "engine/bodies/counters.h"
#include "engine/bodies/world_handle.h"
#include "engine/query_log.h"
#include "engine/timeline.h"

typedef struct slc_observers slc_observers;
typedef struct slc_trace slc_trace;
typedef struct slc_capture slc_capture;

/* Each `close` ends the file, frees its owner and returns its status. */
typedef struct trace_hooks {
    void (*step)(slc_trace *trace, const slc_engine *engine, const slc_timeline *timeline,
                 slc_result result);
    slc_result (*close)(slc_trace *trace, slc_heap *heap);
} trace_hooks;

typedef struct capture_hooks {
    void (*step)(slc_capture *capture, slc_engine *engine); /* at the end of a good one */
    void (*leave_step)(slc_capture *capture); /* the world is no longer as the last step left it */
    void (*shift)(slc_capture *capture, slc_position offset);
    void (*start_over)(slc_capture *capture); /* the next step must write the whole world */
    slc_result (*close)(slc_capture *capture);
} capture_hooks;

/* What slc_statistics points into. */
typedef struct slc_statistics_store {
    slc_stage_statistics stages[SLC_STAGE_COUNT];
    slc_query_statistics queries[SLC_COUNTED_QUERY_COUNT];
    slc_tree_statistics trees[SLC_MAX_TREES];
    slc_memory_statistics memory[HEAP_COUNT];
    slc_timeline_sums times;
} slc_statistics_store;

struct slc_observers {
    bool statistics;
    slc_trace *trace;
    const trace_hooks *trace_hooks;
    slc_timeline timeline;

    slc_zone_desc zones;
    uint64_t zone_tokens[SLC_MAX_TASKS + 1]; /* by task; the last is the serial part's */

    _Atomic bool capture_claimed; /* from before `capture` is set until after it is closed */
    _Atomic(slc_capture *) capture;
    const capture_hooks *capture_hooks; /* set before `capture` */
    /* Null unless the capture takes queries. Its release publishes the empty log. */
    _Atomic(query_log *) query_log;
    query_log *query_logs; /* all that there have been; whoever holds the claim may add one */

    slc_statistics_store *store; /* null until statistics are first read */
};

/* Acquire pairs with the release that published the capture, once its header was written. */
static inline slc_capture *observers_capture(slc_observers *observers) {
    return atomic_load_explicit(&observers->capture, memory_order_acquire);
}

/* Null is the common case, and then this is all that a query pays. */
static inline query_log *observers_query_log(slc_observers *observers) {
    return atomic_load_explicit(&observers->query_log, memory_order_acquire);
}

/* Sets engine->observers. Destroying takes an engine for which that failed. */
slc_result slc_observers_create(slc_engine *engine);
void slc_observers_destroy(slc_engine *engine);

/* Before a step or a commit publishes anything. */
void slc_observe_leaving_step(slc_engine *engine);

/* Around a step, but not a commit. The end comes once the results and counters are final, while
 * the step's results still hold and writes are still deferred. */
void slc_observe_step_begin(slc_engine *engine);
void slc_observe_step_end(slc_engine *engine, slc_result result);

/* Around each task of a step, and around each serial part with `task` SLC_NO_INDEX and `worker` 0.
 * A serial part comes before every set of tasks. The begin returns a token for the end. */
uint64_t slc_observe_zone_begin(slc_engine *engine, slc_phase_id phase, uint32_t task,
                                uint32_t worker);
void slc_observe_zone_end(slc_engine *engine, slc_phase_id phase, uint32_t task, uint32_t worker,
                          uint64_t token);

/* Between steps, under the writers' lock, once the change has been made. */
void slc_observe_shift(slc_engine *engine, slc_position offset);
void slc_observe_restore(slc_engine *engine);

#endif
