/* One body with all that is pending for it, taken out of a world to be put back later, or into
 * another. */
#ifndef SLUICE_ENGINE_BODIES_SAVED_BODY_H
#define SLUICE_ENGINE_BODIES_SAVED_BODY_H

#include "base/heap.h"
#include "engine/bodies/body_record.h"

typedef struct body_store body_store;

typedef struct saved_body {
    slc_body_record record;
    slc_placement placement;        /* where queries see it */
    slc_placement staged_placement; /* the same, unless it is staged */
    slc_vec3 displacement;          /* zero without STAGED_STRETCHED */
    uint32_t slot;
    uint8_t staged;  /* STAGED_*; never stretched without moved */
    uint8_t changes; /* CHANGE_* */
} saved_body;

typedef struct saved_exclusion {
    slc_body a, b;
    uint32_t count;
} saved_exclusion;

/* Under the writers' lock, for a slot that has a body. It takes no references. */
saved_body slc_saved_body_of(const body_store *store, uint32_t slot);

/* Appends a body's exclusions with the scenery to an array, and with `all` also those with the
 * roster's bodies in higher slots. Each has that body as its `a`. */
bool slc_store_list_exclusions(const body_store *store, uint32_t slot, bool all, slc_heap *heap,
                               saved_exclusion **list);

/* The rules have its layer. */
slc_body_entry slc_saved_body_entry(const saved_body *body, const slc_rules *rules,
                                    float world_margin);

void slc_saved_body_shift(saved_body *body, slc_position offset);

/* Whether both its places are within the coordinate limit. */
bool slc_saved_body_is_in_range(const saved_body *body);

/* The slot table's part of putting it back, once the slot is its own. The second cannot fail after
 * the first. */
bool slc_saved_body_reserve(const saved_body *body, const body_store *store);
void slc_saved_body_settle(const saved_body *body, body_store *store);

#endif
