/* Cuts work into tasks. */
#ifndef SLUICE_BASE_SHARE_H
#define SLUICE_BASE_SHARE_H

#include "base/assert.h"
#include "base/platform/compiler.h"

#include <sluice/jobs.h>

typedef struct index_range {
    uint32_t first, end;
} index_range;

/* Several tasks a thread, so that stealing can even them out, but none smaller than `grain`. */
static inline uint32_t tasks_for(uint64_t work, uint32_t grain, uint32_t thread_count) {
    SLC_ASSERT(grain > 0);
    uint32_t most = thread_count > 1 ? min_u32(thread_count * 8, SLC_MAX_TASKS) : 1;
    return work / grain >= most ? most : max_u32((uint32_t)(work / grain), 1);
}

/* The part of 0 to `count` that falls to one task. */
static inline index_range share_of(uint32_t count, uint32_t task, uint32_t task_count) {
    SLC_ASSERT(task < task_count);
    return (index_range){(uint32_t)((uint64_t)count * task / task_count),
                         (uint32_t)((uint64_t)count * (task + 1) / task_count)};
}

#endif
