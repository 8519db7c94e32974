/* The library's own statistics, averaged over a run. */
#ifndef BENCH_HARNESS_STATISTICS_H
#define BENCH_HARNESS_STATISTICS_H

#include <cJSON.h>
#include <sluice/types.h>

#include <sluice/profile.h>

typedef struct statistics statistics;

/* The funnel alone, unless `in_full`, which also has the world time its phases. */
statistics *statistics_create(slc_world *world, bool in_full);
void statistics_add_step(statistics *s);

/* Adds the tables to `results`, and frees `s`. */
void statistics_finish(statistics *s, cJSON *results);

/* By slc_rung. */
extern const char *const rung_names[SLC_RUNG_COUNT];

/* Adds the last step's counts. */
void statistics_add_rungs(slc_world *world, uint64_t sums[SLC_RUNG_COUNT]);

#endif
