/* Runs the shares of a loop as tasks. */
#include "geometry/core/shares.h"

#include "base/platform/float_mode.h"

typedef struct shared_loop {
    uint32_t count, task_count;
    share_fn *work;
    void *context;
} shared_loop;

static void run_share(uint32_t task, uint32_t worker, void *context) {
    (void)worker;
    const shared_loop *loop = context;
    const float_mode host = float_mode_enter();
    loop->work(share_of(loop->count, task, loop->task_count), loop->context);
    float_mode_leave(host);
}

void slc_run_shares(slc_jobs *jobs, uint32_t count, uint32_t grain, share_fn *work, void *context) {
    shared_loop loop = {count, tasks_for(count, grain, slc_jobs_get_thread_count(jobs)), work,
                        context};
    (void)slc_jobs_run(jobs, &(slc_task_set){run_share, &loop, loop.task_count, "build a shape"});
}
