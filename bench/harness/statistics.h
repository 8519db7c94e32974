/* The library's own statistics, averaged over a run. */
#ifndef BENCH_HARNESS_STATISTICS_H
#define BENCH_HARNESS_STATISTICS_H

#include <cJSON.h>
#include <sluice/types.h>

typedef struct statistics statistics;

/* The funnel alone, unless `in_full`, which also has the world time its phases. */
statistics *statistics_create(slc_world *world, bool in_full);
void statistics_add_step(statistics *s);

/* Adds the tables to `results`, and frees `s`. */
void statistics_finish(statistics *s, cJSON *results);

#endif
