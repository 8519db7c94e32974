/* A batch of the host's elements on the jobs: all are checked, and only then are all run. */
#ifndef SLUICE_ENGINE_QUERY_CHECKED_BATCH_H
#define SLUICE_ENGINE_QUERY_CHECKED_BATCH_H

#include "base/share.h"
#include "engine/query/query_state.h"

typedef struct checked_batch checked_batch;

/* Both callbacks run in the standard float mode. */
struct checked_batch {
    slc_result (*check)(const checked_batch *work, uint32_t index);
    void (*run)(const checked_batch *work, index_range range, uint32_t task);
    const char *elements;
    size_t stride; /* never zero */
    void *results;
    uint32_t count;
    query_state *state;
    const slc_view *view;

    uint32_t task_count;
    uint32_t first_faults[SLC_MAX_TASKS]; /* of each task, or SLC_NO_INDEX */
};

static inline const void *batch_element(const checked_batch *work, uint32_t index) {
    return work->elements + index * work->stride;
}

slc_result slc_batch_check_and_run(slc_jobs *jobs, checked_batch *work);

#endif
