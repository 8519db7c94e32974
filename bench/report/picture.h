/* A sample of a world's boxes, small enough that a dozen fit in a page. scene.js draws it. */
#ifndef BENCH_REPORT_PICTURE_H
#define BENCH_REPORT_PICTURE_H

#include <cJSON.h>
#include <sluice/filter.h>

/* The label that all layers share once the others are taken. */
#define OTHER_LAYERS 10u

/* Small numbers for layers, in the order in which they were met. Starts zeroed. */
typedef struct layer_labels {
    slc_layer layers[OTHER_LAYERS];
    uint32_t count;
} layer_labels;

uint8_t layer_label(layer_labels *labels, slc_layer layer);

cJSON *picture_take(const slc_world *world, layer_labels *labels);

#endif
