/* Where the library's parallel work runs: the built-in pool, or the host's own scheduler.
 * The third way, driving a step's phases by hand, is in world.h. */
#ifndef SLUICE_JOBS_H
#define SLUICE_JOBS_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* No phase has more tasks than this, so the `task` that a callback gets can index an array of this
 * many scratch areas. Two callbacks of one phase that run at once never have the same `task`. */
#define SLC_MAX_TASKS 256u

typedef struct slc_jobs slc_jobs;

/* Independent tasks. None waits for another or uses thread-local state. */
typedef struct slc_task_set {
    /* `worker` only labels statistics and traces: pass the thread's number, or 0. */
    void (*run)(uint32_t task, uint32_t worker, void *context);
    void *context;
    uint32_t count;
    const char *name; /* static; may be null */
} slc_task_set;

/* A host's scheduler. It calls `tasks->run` once for each task below `tasks->count`, on any threads
 * and in any order, and returns when all have returned. */
typedef void slc_scheduler_fn(const slc_task_set *tasks, void *context);

typedef struct slc_jobs_desc {
    /* Counts the calling thread. Zero is the number of cores. With a scheduler it only says how
     * finely to cut the work. */
    uint32_t thread_count;
    slc_scheduler_fn *scheduler; /* null starts the built-in work-stealing pool */
    void *scheduler_context;     /* must outlive the jobs object */
    slc_allocator allocator;
} slc_jobs_desc;

/* Any number of worlds and threads may share one jobs object. A null desc is a zeroed one.
 * Errors: OUT_OF_RANGE for over 256 threads, SYSTEM if a thread cannot start. Any thread. */
SLC_API slc_result slc_jobs_create(const slc_jobs_desc *desc, slc_jobs **jobs);

/* These take and drop a reference; worlds hold their own. The last one stops the workers, so it
 * must not be dropped by a task. Null is ignored. Any thread. */
SLC_API void slc_jobs_retain(slc_jobs *jobs);
SLC_API void slc_jobs_release(slc_jobs *jobs);

/* 1 for null. Any thread. */
SLC_API uint32_t slc_jobs_get_thread_count(const slc_jobs *jobs);

/* A parallel for: runs the tasks, helping with them, and returns when all are done. The caller
 * finishes alone if every worker is busy, or if `jobs` is null. It allocates nothing.
 * Any thread, inside a task too. */
SLC_API slc_result slc_jobs_run(slc_jobs *jobs, const slc_task_set *tasks);

#ifdef __cplusplus
}
#endif

#endif
