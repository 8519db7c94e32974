/* What `run` and `replay` measure of a world, whoever steps it. */
#ifndef BENCH_HARNESS_RUN_H
#define BENCH_HARNESS_RUN_H

#include "cli/output.h"
#include "harness/meter.h"
#include "harness/statistics.h"
#include "harness/tally.h"
#include "profile/profile.h"

typedef struct run {
    const options *options;
    slc_world *world;
    cJSON *results;
    memory_meter meter;
    uint32_t expected_steps; /* zero if unknown */
    tally tally;
    timing times;
    size_t *allocations; /* by the end of each step */
    statistics *statistics;
    profile *profile;
    bool diagnoses; /* whether the results have findings and advice */
} run;

/* In this order. Create the world with the allocator that run_open returns, and destroy it before
 * run_close, which prints `results`. */
slc_allocator run_open(run *r, const options *o);
void run_before_steps(run *r, slc_world *world, const slc_jobs *jobs, uint32_t expected_steps);
void run_after_step(run *r, double ms);
void run_after_steps(run *r);
void run_close(run *r);

#endif
