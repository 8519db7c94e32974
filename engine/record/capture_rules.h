/* Layer rules in a capture. Custom rules are callbacks, so they are held as their answers about the
 * layers that bodies have had. */
#ifndef SLUICE_ENGINE_RECORD_CAPTURE_RULES_H
#define SLUICE_ENGINE_RECORD_CAPTURE_RULES_H

#include "engine/record/capture_format.h"

/* The index of the first of the rising `layers` that is not below `layer`. */
static inline uint32_t layer_rank(const slc_layer *layers, uint32_t count, slc_layer layer) {
    uint32_t low = 0, high = count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (layers[middle] < layer) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* `layers` is a rising array, which only custom rules use. */
void slc_capture_rules(slc_wire *wire, const slc_rules *rules, const slc_layer *layers);

/* What replayed custom rules answer from: a list, to be freed after the rules and their world. */
typedef struct slc_answers slc_answers;

slc_result slc_replay_read_rules(slc_wire *wire, slc_answers **answers, slc_rules **rules);
void slc_answers_free(slc_answers *answers, slc_heap *heap);

#endif
