/* The web page that --report writes. Its size is bounded, whatever the bodies and the steps. */
#ifndef BENCH_REPORT_REPORT_H
#define BENCH_REPORT_REPORT_H

#include "profile/output_file.h"

#include <cJSON.h>

typedef struct report report;

report *report_create(slc_world *world);

/* `last` has the step's times. */
void report_add_step(report *r, const slc_statistics *last, double ms);

/* Writes the page, with the run's `results` in it, and frees `r`. */
void report_finish(report *r, const cJSON *results, output_file *out);

#endif
