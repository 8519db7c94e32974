/* The times of one step: a span for each task and serial part, and their sums. */
#ifndef SLUICE_ENGINE_TIMELINE_H
#define SLUICE_ENGINE_TIMELINE_H

#include "base/heap.h"
#include "engine/bodies/phase.h"

#include <sluice/profile.h>

/* Zeroed, it is empty. */
typedef struct slc_timeline {
    uint64_t begin_ns, step_ns;
    slc_span *spans; /* array; its length is set when the step ends */
    /* Relaxed: it only hands out places. Waiting for the tasks is what publishes their spans. */
    _Atomic uint32_t claimed;
    uint32_t lost;
} slc_timeline;

typedef struct slc_timeline_sums {
    slc_phase_statistics phases[PHASE_COUNT];
    slc_worker_statistics workers[SLC_MAX_TASKS];
    uint32_t worker_count;
} slc_timeline_sums;

void slc_timeline_begin(slc_timeline *timeline);
void slc_timeline_end(slc_timeline *timeline);

/* Makes room for a serial part and the tasks after it. No task may be running. Spans that find no
 * room are counted as lost. */
void slc_timeline_make_room(slc_timeline *timeline, slc_heap *heap);

/* Adds a span that ends now. `began` is a reading of the clock. Tasks may call it at once. */
void slc_timeline_add(slc_timeline *timeline, slc_phase_id phase, uint32_t task, uint32_t worker,
                      uint64_t began);

void slc_timeline_sum(const slc_timeline *timeline, slc_timeline_sums *sums);

#endif
