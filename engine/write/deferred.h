/* The writes that arrive during a step. Each has its memory set aside when it arrives, so applying
 * them cannot fail. All of it is under the writers' lock.
 *
 * They arrive in any order and apply in pair order. So that no result depends on the threads, each
 * is checked against the world as the step found it, with the earlier writes of its own pair only.
 */
#ifndef SLUICE_ENGINE_WRITE_DEFERRED_H
#define SLUICE_ENGINE_WRITE_DEFERRED_H

#include "base/key_index.h"
#include "engine/write/write.h"
#include "filters/exclusions.h"

/* Zeroed, it is empty. */
typedef struct slc_deferred {
    slc_write *writes;      /* array; each counts its references */
    uint64_t *ranks;        /* array: by write; they apply from the lowest */
    uint64_t *keys, *spare; /* arrays: room to sort them */
    write_log_size needed;  /* by all of them */
    slc_chunk *chunks;      /* a list of those that have been committed */

    /* The step is reading the world's exclusions, so room for new ones is made in a copy. */
    slc_exclusions exclusions;
    bool has_exclusions;
    uint32_t new_exclusions;

    /* `names` numbers the orders and the subjects, and `changes` the pairs of those numbers. */
    slc_key_index names, changes;
    int32_t *balances; /* array: by `changes` */
} slc_deferred;

bool slc_deferred_make_room(write_state *writes, uint32_t write_count, write_log_size more);
void slc_deferred_put(write_state *writes, const slc_write *write, uint64_t order);

bool slc_deferred_reserve_exclusion(write_state *writes, uint32_t highest_slot);

/* What the writes of one `order` have added, in all, to a count that later checks depend on: the
 * exclusions of two slots, or with `b` zero the shapes of slot `a`, of which it has one or none. */
int32_t slc_deferred_get_balance(const slc_deferred *deferred, uint64_t order, uint32_t a,
                                 uint32_t b);

/* The same, to change before the next call. Null if memory runs out. */
int32_t *slc_deferred_need_balance(write_state *writes, uint64_t order, uint32_t a, uint32_t b);

/* Lets go of the writes, applied or not. */
void slc_deferred_clear(slc_deferred *deferred);

void slc_deferred_free(write_state *writes);

#endif
