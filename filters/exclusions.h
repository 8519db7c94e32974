/* A counted set of slot pairs. The slots of a pair differ, are not zero, and come in any order. */
#ifndef SLUICE_FILTERS_EXCLUSIONS_H
#define SLUICE_FILTERS_EXCLUSIONS_H

#include "base/heap.h"

/* Zeroed, it is empty. */
typedef struct slc_exclusions {
    uint32_t pair_count;
} slc_exclusions;

/* Afterwards `extra` adds of slots up to `highest_slot` cannot fail. It may move the storage. */
bool slc_exclusions_reserve(slc_exclusions *set, slc_heap *heap, uint32_t extra,
                            uint32_t highest_slot);
void slc_exclusions_add(slc_exclusions *set, uint32_t a, uint32_t b);

/* Lowers the count, if it is above zero. */
void slc_exclusions_remove(slc_exclusions *set, uint32_t a, uint32_t b);

/* Costs as much as the slot has exclusions. */
void slc_exclusions_drop_slot(slc_exclusions *set, uint32_t slot);

uint32_t slc_exclusions_count(const slc_exclusions *set, uint32_t a, uint32_t b);

/* Calls `visit` for each partner of `slot`. */
void slc_exclusions_visit(const slc_exclusions *set, uint32_t slot,
                          void (*visit)(uint32_t partner, uint32_t count, void *context),
                          void *context);

/* Copying is in two steps, of which only the first can fail; it leaves `to` as it was. */
bool slc_exclusions_reserve_copy(slc_exclusions *to, slc_heap *heap, const slc_exclusions *from);
void slc_exclusions_copy(slc_exclusions *to, const slc_exclusions *from);
void slc_exclusions_free(slc_exclusions *set, slc_heap *heap);

#endif
