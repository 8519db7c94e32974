/* How much of a step could run at once, from its spans; and what more cores would make of that. */
#ifndef BENCH_PROFILE_PARALLELISM_H
#define BENCH_PROFILE_PARALLELISM_H

#include <cJSON.h>
#include <sluice/profile.h>

#define PROJECTION_COUNT 3

/* Sums over steps, in nanoseconds. Starts zeroed. */
typedef struct parallelism {
    uint32_t steps;
    uint64_t work, serial, critical_path;
    uint64_t projected[PROJECTION_COUNT]; /* on 4, 8 and 16 cores */
} parallelism;

void parallelism_add_step(parallelism *sums, const slc_span *spans, uint32_t count);

/* Adds the means of a step to `object`. */
void parallelism_output(const parallelism *sums, cJSON *object);

#endif
