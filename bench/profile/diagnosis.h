/* The library's findings and advice, and its list of layers, as results. */
#ifndef BENCH_PROFILE_DIAGNOSIS_H
#define BENCH_PROFILE_DIAGNOSIS_H

#include <cJSON.h>
#include <sluice/profile.h>

/* Adds the arrays `findings` and `advice`. */
void diagnosis_output(slc_world *world, cJSON *results);

/* The layers that hold a body, in a block for the caller to free. */
slc_layer_statistics *diagnosis_list_layers(slc_world *world, uint32_t *count);

#endif
