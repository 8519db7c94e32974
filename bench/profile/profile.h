/* What --trace, --capture and --report do beside a run. */
#ifndef BENCH_PROFILE_PROFILE_H
#define BENCH_PROFILE_PROFILE_H

#include "cli/options.h"

#include <cJSON.h>

typedef struct profile profile;

/* Before the first step. Without any of those options it does nothing. */
profile *profile_start(const options *o, slc_world *world);

void profile_add_step(profile *p, double ms);

/* Adds to `results`, which must otherwise be complete, closes the files and frees `p`. */
void profile_finish(profile *p, cJSON *results);

#endif
