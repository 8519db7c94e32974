/* Who is watching a world. All but the capture changes only at rest, under the writers' lock. */
#ifndef SLUICE_ENGINE_PROFILE_OBSERVER_STATE_H
#define SLUICE_ENGINE_PROFILE_OBSERVER_STATE_H

#include "engine/engine.h"
#include "engine/profile/timeline.h"
#include "engine/profile/trace.h"
#include "engine/record/capture.h"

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
    slc_timeline timeline;

    slc_zone_desc zones;
    uint64_t zone_tokens[SLC_MAX_TASKS + 1]; /* by task; the last is the serial part's */

    _Atomic bool capture_claimed; /* from before `capture` is set until after it is closed */
    _Atomic(slc_capture *) capture;

    slc_statistics_store store;
};

/* Acquire pairs with the release that published the capture, once its header was written. */
static inline slc_capture *observers_capture(slc_observers *observers) {
    return atomic_load_explicit(&observers->capture, memory_order_acquire);
}

#endif
