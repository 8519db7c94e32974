/* What the pair phases of a running step hand to the contact stage and to captures. */
#ifndef SLUICE_ENGINE_PAIRS_STEP_RESULTS_H
#define SLUICE_ENGINE_PAIRS_STEP_RESULTS_H

#include "base/splice.h"
#include "engine/bodies/body_store.h"

#include <sluice/world.h>

typedef struct slc_step_results {
    const world_version *version; /* just published, so it has no write log */
    const uint8_t *changes;       /* CHANGE_* by slot, for every slot of `version` */
    bool idle;                    /* nothing changed */
    /* In a sparse step the two lists below hold only the pairs that have a changed body. */
    bool is_sparse;
    const slc_pair *pairs, *last_pairs;
    uint32_t pair_count, last_pair_count;
    uint32_t resting_count;      /* the pairs that they leave out */
    const uint32_t *last_places; /* of `last_pairs` in the whole list; null unless it is sparse */
    const splice_edit *edits;    /* which insert `pairs` in the whole list, and remove from it */
    uint32_t edit_count;
    /* For each pair, its index in `last_pairs`, or SLC_NO_INDEX if it began. Null if that is its
     * own index, or if nothing needs to know. */
    const uint32_t *previous_index;
    const uint32_t *ended_indices; /* the indices in `last_pairs` of those that ended, rising */
    uint32_t ended_count;
} slc_step_results;

typedef struct slc_step_state slc_step_state;

/* The end event of a pair of the last good step: with the user data that a removed body had, and as
 * its reason removed, or filtered if the boxes still overlap, or else separated. For tasks. */
slc_end_event slc_step_describe_end(const slc_step_state *step, slc_pair last_pair);

#endif
