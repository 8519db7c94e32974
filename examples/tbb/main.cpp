// oneTBB as the world's scheduler.
#include "../crowd.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

static void run_with_tbb(const slc_task_set *tasks, void * /*context*/) {
    tbb::parallel_for(uint32_t{0}, tasks->count, [tasks](uint32_t task) {
        auto worker = static_cast<uint32_t>(tbb::this_task_arena::current_thread_index());
        tasks->run(task, worker, tasks->context);
    });
}

int main() {
    slc_jobs_desc desc = {};
    desc.thread_count = static_cast<uint32_t>(tbb::this_task_arena::max_concurrency());
    desc.scheduler = run_with_tbb;
    slc_jobs *jobs = nullptr;
    if (slc_failed(slc_jobs_create(&desc, &jobs))) {
        return 1;
    }
    slc_world *world = crowd_create(jobs);
    slc_jobs_release(jobs);
    return crowd_finish(world, slc_world_step(world));
}
