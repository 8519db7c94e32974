/* What the pair phases of a running step hand to the contact stage and to captures. */
#ifndef SLUICE_ENGINE_PAIRS_STEP_RESULTS_H
#define SLUICE_ENGINE_PAIRS_STEP_RESULTS_H

#include "engine/bodies/world_version.h"

#include <sluice/world.h>

/* What has happened to a slot since the last good step. */
enum {
    CHANGE_MOVED = 1 << 0,
    CHANGE_REFILTER = 1 << 1, /* any field or flag, an exclusion, the rules, or a refilter call */
    CHANGE_SHAPE = 1 << 2,
    CHANGE_REPLACED = 1 << 3 /* a body was removed from it or added to it */
};

typedef struct slc_step_results {
    const world_version
        *version;           /* just published: its columns are the whole truth, with no write log */
    const uint8_t *changes; /* CHANGE_* by slot, for every slot of `version` */
    bool idle; /* nothing changed: `pairs` is `last_pairs`, and `previous_index` is null */
    const slc_pair *pairs, *last_pairs;
    uint32_t pair_count, last_pair_count;
    /* For each pair, its index in `last_pairs`, or SLC_NO_INDEX if it began. Null unless the
     * version has shaped bodies. */
    const uint32_t *previous_index;
    const uint32_t *ended_indices; /* the indices in `last_pairs` of those that ended, rising */
    uint32_t ended_count;
} slc_step_results;

typedef struct slc_engine slc_engine;

/* The end event of a pair of the last good step: with the user data that a removed body had, and as
 * its reason removed, or filtered if the boxes still overlap, or else separated. For tasks. */
slc_end_event slc_step_describe_end(const slc_engine *engine, slc_pair last_pair);

#endif
