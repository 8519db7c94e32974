/* The writes that arrive during a step. Each has its memory set aside when it arrives, so applying
 * them cannot fail. All of it is under the writers' lock. */
#ifndef SLUICE_ENGINE_WRITE_DEFERRED_H
#define SLUICE_ENGINE_WRITE_DEFERRED_H

#include "engine/write/write.h"
#include "filters/exclusions.h"

/* Zeroed, it is empty. */
typedef struct slc_deferred {
    slc_write *writes;      /* array; each counts its references */
    uint64_t *ranks;        /* array: by write; they apply from the lowest */
    uint64_t *keys, *spare; /* arrays: room to sort them */
    write_log_size needed;  /* by all of them */
    slc_chunk *chunks;      /* a list of those that have been committed */
    /* The step is reading the world's exclusions, so a copy takes the changes. */
    slc_exclusions exclusions;
    bool has_exclusions;
} slc_deferred;

bool slc_deferred_make_room(write_state *writes, uint32_t write_count, write_log_size more);
void slc_deferred_put(write_state *writes, const slc_write *write, uint64_t order);

/* The set to change during a step. Null if memory runs out. */
slc_exclusions *slc_deferred_exclusions(write_state *writes);

/* Lets go of the writes, applied or not. */
void slc_deferred_clear(slc_deferred *deferred);

void slc_deferred_free(write_state *writes);

#endif
