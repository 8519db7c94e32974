/* One scene on Sluice and on its competitors, whose results are checked against Sluice's. */
#ifndef BENCH_PEERS_CONTEST_H
#define BENCH_PEERS_CONTEST_H

#include "cli/output.h"

/* Runs the scene of the options, and adds the results to `object`. Returns the name of a competitor
 * that disagrees with Sluice, or null. */
const char *contest_hold(const options *o, cJSON *object);

#endif
