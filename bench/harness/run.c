/* Watches a world from step to step, and sums it up. */
#include "harness/run.h"

#include "harness/containers.h"
#include "profile/diagnosis.h"

#include <stdlib.h>

slc_allocator run_open(run *r, const options *o) {
    *r = (run){.options = o, .results = output_create(), .diagnoses = o->report};
    return memory_allocator(&r->meter);
}

void run_before_steps(run *r, slc_world *world, const slc_jobs *jobs, uint32_t expected_steps) {
    const options *o = r->options;
    r->world = world;
    r->expected_steps = expected_steps;
    output_machine(r->results, world, jobs);
    bool in_full = o->statistics || o->report;
    if (in_full || (o->scene.kind && o->scene.kind->shows_funnel)) {
        r->statistics = statistics_create(world, in_full);
    }
    r->profile = profile_start(o, world);
}

void run_after_step(run *r, double ms) {
    uint32_t step = r->times.count;
    timing_add(&r->times, ms);
    const size_t allocations = atomic_load(&r->meter.allocations);
    arrput(r->allocations, allocations);
    tally_step(&r->tally, r->world);
    if (r->statistics) {
        statistics_add_step(r->statistics);
    }
    profile_add_step(r->profile, ms);
    output_progress(r->options, "step", step + 1, r->expected_steps);
}

void run_after_steps(run *r) {
    uint32_t steps = r->times.count;
    output_count(r->results, "steps", steps);
    output_count(r->results, "total_pairs", r->tally.pairs.count);
    output_hash(r->results, "total_hash", r->tally.pairs.hash);
    output_count(r->results, "began", r->tally.began);
    output_count(r->results, "ended", r->tally.ended);
    output_count(r->results, "total_contacts", r->tally.contacts);
    output_hash(r->results, "order_hash", r->tally.order_hash);
    output_count(r->results, "peak_bytes", atomic_load(&r->meter.peak_bytes));
    output_count(r->results, "late_allocations",
                 steps > 1 ? r->allocations[steps - 1] - r->allocations[steps / 2 - 1] : 0);
    output_times(r->results, "step_ms", timing_summarise(&r->times, steps));
    if (r->statistics) {
        statistics_finish(r->statistics, r->results);
    }
    if (r->diagnoses) {
        diagnosis_output(r->world, r->results);
    }
    profile_finish(r->profile, r->results);
}

void run_close(run *r) {
    output_finish(r->results, r->options);
    arrfree(r->allocations);
    timing_free(&r->times);
    tally_free(&r->tally);
}
