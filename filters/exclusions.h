/* A counted set of slot pairs. The slots of a pair differ, are not zero, and come in any order. */
#ifndef SLUICE_FILTERS_EXCLUSIONS_H
#define SLUICE_FILTERS_EXCLUSIONS_H

#include "base/array.h"
#include "base/key_index.h"

/* Links are indices of entries, and zero is none. */
typedef struct slc_exclusion {
    uint32_t slot[2];              /* the lower first */
    uint32_t next[2], previous[2]; /* among the exclusions of each slot */
    uint32_t count;                /* zero in a free entry, and in entry 0 */
} slc_exclusion;

/* Zeroed, it is empty. */
typedef struct slc_exclusions {
    slc_key_index pairs;
    slc_exclusion *entries; /* array: by a pair's number plus one */
    uint32_t *heads;        /* array: by slot, its first entry */
} slc_exclusions;

/* Afterwards `extra` adds of slots up to `highest_slot` cannot fail. It may move the storage. */
bool slc_exclusions_reserve(slc_exclusions *set, slc_heap *heap, uint32_t extra,
                            uint32_t highest_slot);
void slc_exclusions_add(slc_exclusions *set, uint32_t a, uint32_t b);

/* The same for `count` adds, if the pair is not there. */
void slc_exclusions_put(slc_exclusions *set, uint32_t a, uint32_t b, uint32_t count);

/* Lowers the count, if it is above zero. */
void slc_exclusions_remove(slc_exclusions *set, uint32_t a, uint32_t b);

/* Costs as much as the slot has exclusions. */
void slc_exclusions_drop_slot(slc_exclusions *set, uint32_t slot);

static inline bool exclusions_involve(const slc_exclusions *set, uint32_t slot) {
    return slot < array_length(set->heads) && set->heads[slot];
}

/* For a set that is not empty. */
uint32_t slc_exclusions_look_up(const slc_exclusions *set, uint32_t a, uint32_t b);

/* Most bodies have no exclusions, and are answered without hashing. */
static inline uint32_t slc_exclusions_count(const slc_exclusions *set, uint32_t a, uint32_t b) {
    bool possible = exclusions_involve(set, a) && exclusions_involve(set, b);
    return possible ? slc_exclusions_look_up(set, a, b) : 0;
}

/* Calls `visit` for each partner of `slot`. */
void slc_exclusions_visit(const slc_exclusions *set, uint32_t slot,
                          void (*visit)(uint32_t partner, uint32_t count, void *context),
                          void *context);

/* Copying is in two steps, of which only the first can fail; it leaves `to` as it was. */
bool slc_exclusions_reserve_copy(slc_exclusions *to, slc_heap *heap, const slc_exclusions *from);
void slc_exclusions_copy(slc_exclusions *to, const slc_exclusions *from);

/* Gives back what it has outgrown, if a smaller copy can be had. */
void slc_exclusions_shrink(slc_exclusions *set, slc_heap *heap);
void slc_exclusions_free(slc_exclusions *set, slc_heap *heap);

#endif
