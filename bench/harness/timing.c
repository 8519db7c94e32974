/* The clock, and the statistics of a run's step times. */
#include "harness/timing.h"

#include "harness/containers.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

double clock_ms(void) {
#ifdef _WIN32
    /* Only sluice-scene-hash is built there, and it prints no times. */
    return (double)clock() * 1e3 / CLOCKS_PER_SEC;
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
#endif
}

void timing_add(timing *times, double ms) {
    arrput(times->ms, ms);
    times->count++;
}

void timing_free(timing *times) {
    arrfree(times->ms);
    *times = (timing){0};
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* By nearest rank. */
static double percentile(const double *sorted, size_t count, size_t percent) {
    return sorted[(count * percent + 99) / 100 - 1];
}

timing_summary timing_summarise(const timing *times, uint32_t count) {
    timing_summary summary = {.first = count ? times->ms[0] : 0};
    if (count < 2) {
        return summary;
    }
    size_t later = count - 1;
    double *sorted = allocate(later, sizeof *sorted);
    memcpy(sorted, times->ms + 1, later * sizeof *sorted);
    qsort(sorted, later, sizeof *sorted, ascending);
    for (size_t i = 0; i < later; i++) {
        summary.mean += sorted[i];
    }
    summary.mean /= (double)later;
    summary.p50 = percentile(sorted, later, 50);
    summary.p99 = percentile(sorted, later, 99);
    summary.max = sorted[later - 1];
    free(sorted);
    return summary;
}
