/* The jobs object: checks arguments, and sends task sets to the pool or to the host's scheduler. */
#include "base/platform/compiler.h"
#include "base/platform/platform.h"
#include "base/refcount.h"
#include "base/result.h"
#include "jobs/pool.h"

struct slc_jobs {
    slc_heap heap;
    refcount references;
    uint32_t thread_count;
    slc_scheduler_fn *scheduler;
    void *scheduler_context;
    slc_pool *pool; /* null with a scheduler, or with one thread */
};

slc_result slc_jobs_create(const slc_jobs_desc *desc, slc_jobs **jobs) {
    SLC_REQUIRE(jobs);
    slc_jobs_desc options = desc ? *desc : (slc_jobs_desc){0};
    if (options.thread_count > POOL_MAX_THREADS) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "thread_count", "is over 256");
    }
    slc_heap heap;
    SLC_TRY(slc_heap_init(&heap, &options.allocator));
    slc_jobs *created = slc_heap_allocate(&heap, sizeof *created);
    if (!created) {
        return result_out_of_memory();
    }
    *created = (slc_jobs){
        .heap = heap,
        .references = 1,
        .thread_count = options.thread_count ? options.thread_count
                                             : min_u32(slc_core_count(), POOL_MAX_THREADS),
        .scheduler = options.scheduler,
        .scheduler_context = options.scheduler_context,
    };
    if (!created->scheduler && created->thread_count > 1) {
        slc_result started = slc_pool_create(&created->heap, created->thread_count, &created->pool);
        if (slc_failed(started)) {
            slc_jobs_release(created);
            return started;
        }
    }
    *jobs = created;
    return result_ok();
}

void slc_jobs_retain(slc_jobs *jobs) {
    if (jobs) {
        refcount_retain(&jobs->references);
    }
}

void slc_jobs_release(slc_jobs *jobs) {
    if (jobs && refcount_release(&jobs->references)) {
        if (jobs->pool) {
            slc_pool_destroy(&jobs->heap, jobs->pool);
        }
        slc_heap_release(&jobs->heap, jobs, sizeof *jobs);
    }
}

uint32_t slc_jobs_get_thread_count(const slc_jobs *jobs) {
    return jobs ? jobs->thread_count : 1;
}

/* False if the set is left for the caller to run alone. */
static bool run_in_parallel(slc_jobs *jobs, const slc_task_set *tasks) {
    if (!jobs || tasks->count < 2) {
        return false;
    }
    if (jobs->scheduler) {
        jobs->scheduler(tasks, jobs->scheduler_context);
        return true;
    }
    return jobs->pool && slc_pool_run(jobs->pool, tasks);
}

slc_result slc_jobs_run(slc_jobs *jobs, const slc_task_set *tasks) {
    SLC_REQUIRE(tasks);
    if (!tasks->run) {
        return result_null("tasks.run");
    }
    if (!run_in_parallel(jobs, tasks)) {
        for (uint32_t task = 0; task < tasks->count; task++) {
            tasks->run(task, 0, tasks->context);
        }
    }
    return result_ok();
}
