#include "engine/pairs/step_state.h"

static void free_scratch(slc_step_state *step) {
    slc_heap *scratch = step->writes->heap, *pairs = step->heap;
    array_free(scratch, step->bounds.marks);
    array_free(scratch, step->bounds.changed_pages);
    array_free(scratch, step->trees.ids);
    for (uint32_t tree = 0; tree < SLC_MAX_TREES; tree++) {
        array_free(scratch, step->search.activities[tree].lanes);
        array_free(scratch, step->search.activities[tree].marked);
    }
    slc_pair_buffer_free(&step->search.buffer, pairs);
    slc_near_list_free(&step->near, pairs);
    slc_sparse_free(&step->sparse, pairs);
    array_free(pairs, step->pairs.ranges);
    array_free(pairs, step->pairs.next);
    array_free(pairs, step->pairs.previous_index);
    array_free(pairs, step->pairs.ended_indices);
    array_free(pairs, step->pairs.began);
    array_free(pairs, step->pairs.ended);
}

void slc_step_state_free(slc_step_state *step) {
    free_scratch(step);
    array_free(step->heap, step->pairs.current);
}

void slc_step_state_shrink(slc_step_state *step) {
    free_scratch(step);
    step->search = (slc_search_state){0};
    step->sparse = (slc_sparse_state){0};
    array_shrink(step->heap, step->pairs.current, 0);
}

void slc_step_state_begin(slc_step_state *step, bool idle) {
    const slc_pair *pairs = step->pairs.current;
    const world_version *version = store_version(step->store);
    /* An idle step is a sparse one of no pairs, unless some body wants its callbacks anyway. */
    const bool is_sparse = idle && version->every_step_count == 0;
    const uint32_t count = is_sparse ? 0 : array_length(pairs);
    step->results = (slc_step_results){.version = version,
                                       .changes = step->store->changes,
                                       .idle = idle,
                                       .is_sparse = is_sparse,
                                       .pairs = pairs,
                                       .last_pairs = pairs,
                                       .pair_count = count,
                                       .last_pair_count = count,
                                       .resting_count = array_length(pairs) - count};
    step->counters = (slc_step_counters){.pairs = array_length(pairs)};
    slc_pairs_clear_events(step);
}
