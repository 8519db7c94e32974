/* The clock, and the statistics of a run's step times. */
#ifndef BENCH_HARNESS_TIMING_H
#define BENCH_HARNESS_TIMING_H

#include <stdint.h>

double clock_ms(void);

/* Starts zeroed. */
typedef struct timing {
    double *ms;
    uint32_t count;
} timing;

/* All but `first` are over the later steps, and zero if there are none. */
typedef struct timing_summary {
    double first, mean, p50, p99, max;
} timing_summary;

void timing_add(timing *times, double ms);
void timing_free(timing *times);

/* Of the first `count` times. */
timing_summary timing_summarise(const timing *times, uint32_t count);

#endif
