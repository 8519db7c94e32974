/* The order of the lists of pairs and of contacts, and searches in them. */
#ifndef SLUICE_ENGINE_PAIRS_PAIR_ORDER_H
#define SLUICE_ENGINE_PAIRS_PAIR_ORDER_H

#include "base/search.h"
#include "engine/bodies/body_record.h"

#include <sluice/contact.h>

static inline uint64_t key_of_slots(uint32_t a, uint32_t b) {
    return (uint64_t)a << 32 | b;
}

static inline uint64_t slot_key(slc_body a, slc_body b) {
    return key_of_slots(slc_body_get_slot(a), slc_body_get_slot(b));
}

static inline uint64_t pair_key_at(const void *pairs, uint32_t index) {
    const slc_pair *pair = (const slc_pair *)pairs + index;
    return slot_key(pair->a, pair->b);
}

static inline uint64_t contact_key_at(const void *contacts, uint32_t index) {
    const slc_contact *contact = (const slc_contact *)contacts + index;
    return slot_key(contact->a, contact->b);
}

/* As lower_bound, at a cost in the logarithm of how far the answer is from the start. */
SLC_INLINE uint32_t seek_forward(const void *items, index_range within, sort_key_fn *key_at,
                                 uint64_t key) {
    uint32_t stride = 1;
    while (stride <= within.end - within.first && key_at(items, within.first + stride - 1) < key) {
        within.first += stride;
        stride *= 2;
    }
    within.end = within.first + min_u32(stride - 1, within.end - within.first);
    return lower_bound(items, within, key_at, key);
}

#endif
