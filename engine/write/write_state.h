/* What it takes to turn the host's writes into the next version of a body store. */
#ifndef SLUICE_ENGINE_WRITE_WRITE_STATE_H
#define SLUICE_ENGINE_WRITE_WRITE_STATE_H

#include "engine/bodies/body_store.h"
#include "engine/bodies/counters.h"
#include "engine/write/deferred.h"
#include "engine/write/version_builder.h"
#include "engine/write/write_log_pool.h"

struct write_state {
    /* Fixed at creation. */
    body_store *store;
    slc_heap *heap; /* for whatever is not part of a version */
    const slc_kernels *kernels;

    /* Under the writers' lock, during a step too. */
    write_log_pool log_pool;
    slc_deferred deferred;
    slc_chunk *open_chunks; /* a list */

    /* Under the writers' lock, or the step's own while it runs. */
    version_builder builder;
    slc_scratch scratch;
    slc_tree_counters tree_counters[SLC_MAX_TREES];
};

/* Takes a zeroed state, and allocates nothing. */
void slc_writes_init(write_state *writes, body_store *store, slc_heap *heap,
                     const slc_kernels *kernels);
void slc_writes_free(write_state *writes);

/* At rest: frees the working memory, and every version but the published one and those pinned. */
void slc_writes_free_scratch(write_state *writes);

/* Adds come first, then the rest in pair order, then those from outside callbacks as they came. */
void slc_writes_apply_deferred(write_state *writes);

#endif
