/* The contact stage's state, shared by its files.
 *
 * The cache has two generations. A step reads the current one and fills the other, and accepting it
 * swaps them, so a failed step has nothing to undo. A pair that did not change is copied once, to
 * the resting arena, and only pointed at from then on. When that arena fills, one step moves
 * everyone out of it and the next starts it afresh. */
#ifndef SLUICE_ENGINE_CONTACTS_CONTACT_STATE_H
#define SLUICE_ENGINE_CONTACTS_CONTACT_STATE_H

#include "base/share.h"
#include "engine/contacts/contact_arena.h"
#include "engine/contacts/contact_causes.h"
#include "engine/contacts/contact_stage.h"
#include "engine/contacts/pair_cache.h"

/* What a task counts, and the sum over a step's tasks. */
typedef struct contact_tally {
    filter_count hook, shape, geometry, listener;
    uint64_t unsupported, manifolds;
    uint32_t contacts, began, ended;
    uint32_t computed, cached; /* pairs with shapes: those that changed, and the others */
    uint32_t long_lived;       /* records in the resting arena */
    size_t copied_bytes;       /* of unchanged pairs */
    bool long_lived_full;
} contact_tally;

typedef struct contact_generation {
    pair_cache *records; /* array: one for each bounds pair, or none if no body had a shape */
    contact_arena arena;
    contact_tally tally;
} contact_generation;

typedef struct contact_scratch contact_scratch;

typedef struct contact_task {
    index_range pairs, last_pairs;
    index_range ended_indices;      /* of the results' lost pairs, those among its last ones */
    const uint32_t *previous_index; /* null in an idle step */
    contact_scratch *scratch;
    slc_result result;
    contact_tally tally;
    uint32_t first_contact, first_began, first_ended;
} contact_task;

/* The contacts in which each slot's body is `b`: entries starts[slot] up to starts[slot + 1]. */
typedef struct contact_index {
    uint32_t *starts, *entries; /* arrays */
    bool valid;
} contact_index;

struct slc_contact_stage {
    contact_inputs inputs;
    slc_callbacks_desc callbacks;
    uint32_t
        registered; /* SLC_BODY_WANTS_PAIR_HOOK and its like, for each kind that has a callback */

    contact_generation generations[2];
    contact_generation *current, *next;
    contact_arena long_lived;

    /* Of the running step. No tasks means that the current generation stays. */
    contact_task *tasks; /* array; it only grows, to keep the scratch */
    uint32_t task_count;
    bool evicting;

    /* Arrays. Written once nothing can fail any more, so one of each is enough. */
    slc_contact *contacts;
    slc_begin_event *began;
    slc_end_event *ended;

    contact_index index; /* under the writers' lock */
};

/* The index of a pair's record in the current generation, or SLC_NO_INDEX. */
static inline uint32_t origin_of(const contact_task *task, uint32_t pair) {
    if (task->last_pairs.first == task->last_pairs.end) {
        return SLC_NO_INDEX;
    }
    return task->previous_index ? task->previous_index[pair] : pair;
}

/* Makes the next generation the current one. */
void slc_contacts_swap(slc_contact_stage *stage);

contact_scratch *slc_contact_scratch_create(slc_heap *heap);
void slc_contact_scratch_destroy(contact_scratch *scratch, slc_heap *heap);

#endif
