/* Layer rules in a capture. Custom rules are callbacks, so they are held as their answers about the
 * layers that bodies have had. */
#ifndef SLUICE_ENGINE_RECORD_CAPTURE_RULES_H
#define SLUICE_ENGINE_RECORD_CAPTURE_RULES_H

#include "base/search.h"
#include "engine/record/capture_format.h"

/* The index of the first of the rising `layers` that is not below `layer`. */
static inline uint32_t layer_rank(const slc_layer *layers, uint32_t count, slc_layer layer) {
    return lower_bound(layers, (index_range){0, count}, u64_at, layer);
}

/* `layers` is a rising array, which only custom rules use. */
void slc_capture_rules(slc_wire *wire, const slc_rules *rules, const slc_layer *layers);

/* What replayed custom rules answer from: a list, to be freed after the rules and their world. */
typedef struct slc_answers slc_answers;

slc_result slc_replay_read_rules(slc_wire *wire, slc_answers **answers, slc_rules **rules);
void slc_answers_free(slc_answers *answers, slc_heap *heap);

#endif
