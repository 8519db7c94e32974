/* The built-in work-stealing pool. */
#ifndef SLUICE_JOBS_POOL_H
#define SLUICE_JOBS_POOL_H

#include <sluice/jobs.h>

#include "base/heap.h"

#define POOL_MAX_THREADS 256u

/* How many task sets the pool can share out at one time. */
#define POOL_MAX_RUNS 32u

typedef struct slc_pool slc_pool;

/* `thread_count` includes the caller, and is at least 2. */
slc_result slc_pool_create(slc_heap *heap, uint32_t thread_count, slc_pool **pool);

/* No run may be in progress. */
void slc_pool_destroy(slc_heap *heap, slc_pool *pool);

/* Runs a set of two or more tasks to its end. False, with no task run, if POOL_MAX_RUNS sets are
 * running already. */
bool slc_pool_run(slc_pool *pool, const slc_task_set *tasks);

#endif
