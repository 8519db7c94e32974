/* Every command gathers its results in one JSON object, which is printed as it is or as tables. */
#ifndef BENCH_CLI_OUTPUT_H
#define BENCH_CLI_OUTPUT_H

#include "cli/options.h"
#include "harness/query_set.h"
#include "harness/timing.h"

#include <cJSON.h>

/* Adding to it, or to anything in it, exits if memory runs out. */
cJSON *output_create(void);

/* Prints and frees the results. An array of flat objects becomes a table. */
void output_finish(cJSON *results, const options *o);

/* Appends an object to an array, and returns it. */
cJSON *output_row(cJSON *array);

void output_count(cJSON *object, const char *key, uint64_t count);
void output_measure(cJSON *object, const char *key, double value); /* to four digits or more */
void output_hash(cJSON *object, const char *key, uint64_t hash);
void output_times(cJSON *object, const char *key, timing_summary times);
void output_answers(cJSON *object, const query_answers *answers, uint32_t count);

/* Replaces the bytes that are not UTF-8, which JSON cannot hold. Returns `text`. */
char *repair_utf8(char *text);

/* What was run, and on what. */
void output_scene(cJSON *object, const scene_desc *desc);
void output_machine(cJSON *object, const slc_world *world, const slc_jobs *jobs);

/* One line on stderr that rewrites itself, if that is a terminal and the output is not JSON.
 * `total` is zero if unknown. */
void output_progress(const options *o, const char *what, uint32_t done, uint32_t total);

#endif
