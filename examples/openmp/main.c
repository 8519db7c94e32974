/* The host drives the step's phases itself, and runs their tasks with OpenMP. */
#include "../crowd.h"

#include <omp.h>

static slc_result step_with_openmp(slc_world *world) {
    slc_task_set tasks;
    slc_result result = slc_world_begin_step(world, &tasks);
    while (tasks.count > 0) {
#pragma omp parallel for schedule(dynamic)
        for (uint32_t task = 0; task < tasks.count; task++) {
            tasks.run(task, (uint32_t)omp_get_thread_num(), tasks.context);
        }
        result = slc_world_advance_step(world, &tasks);
    }
    return result;
}

/* For the work outside steps, such as batches of queries. */
static void run_with_openmp(const slc_task_set *tasks, void *context) {
    (void)context;
#pragma omp parallel for schedule(dynamic)
    for (uint32_t task = 0; task < tasks->count; task++) {
        tasks->run(task, (uint32_t)omp_get_thread_num(), tasks->context);
    }
}

int main(void) {
    slc_jobs_desc desc = {.thread_count = (uint32_t)omp_get_max_threads(),
                          .scheduler = run_with_openmp};
    slc_jobs *jobs;
    if (slc_failed(slc_jobs_create(&desc, &jobs))) {
        return 1;
    }
    slc_world *world = crowd_create(jobs);
    slc_jobs_release(jobs);
    return crowd_finish(world, step_with_openmp(world));
}
