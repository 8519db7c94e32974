#include "engine/pairs/step_state.h"

void slc_step_state_free(slc_step_state *step) {
    slc_heap *scratch = step->writes->heap, *pairs = step->heap;
    array_free(scratch, step->bounds.marks);
    array_free(scratch, step->bounds.changed_pages);
    array_free(scratch, step->trees.ids);
    for (uint32_t tree = 0; tree < SLC_MAX_TREES; tree++) {
        array_free(scratch, step->search.activities[tree].lanes);
        array_free(scratch, step->search.activities[tree].marked);
    }
    slc_pair_buffer_free(&step->search.buffer, pairs);
    array_free(pairs, step->pairs.current);
    array_free(pairs, step->pairs.next);
    array_free(pairs, step->pairs.previous_index);
    array_free(pairs, step->pairs.ended_indices);
    array_free(pairs, step->pairs.began);
    array_free(pairs, step->pairs.ended);
}

void slc_step_state_begin(slc_step_state *step, bool idle) {
    const slc_pair *pairs = step->pairs.current;
    step->results = (slc_step_results){.version = store_version(step->store),
                                       .changes = step->store->changes,
                                       .idle = idle,
                                       .pairs = pairs,
                                       .last_pairs = pairs,
                                       .pair_count = array_length(pairs),
                                       .last_pair_count = array_length(pairs)};
    step->counters = (slc_step_counters){.pairs = array_length(pairs)};
    slc_pairs_clear_events(step);
}
