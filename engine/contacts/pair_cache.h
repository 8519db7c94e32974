/* What the contact cache holds for one bounds pair. Its manifolds are the very ones that the host
 * reads, so they are written once and warm-start values need no copying back. */
#ifndef SLUICE_ENGINE_CONTACTS_PAIR_CACHE_H
#define SLUICE_ENGINE_CONTACTS_PAIR_CACHE_H

#include <sluice/contact.h>

/* What the listener knows of two sub-shapes that touch, whether or not it left them a manifold. */
typedef struct listener_state {
    uint64_t sub_shapes; /* see sub_shape_key */
    uint32_t value;
    bool added; /* `removed` is owed */
} listener_state;

enum {
    RECORD_BLOCKS = SLC_CONTACT_BLOCKS,
    RECORD_UNCHANGED = SLC_CONTACT_UNCHANGED,
    RECORD_PUBLIC_FLAGS = RECORD_BLOCKS | RECORD_UNCHANGED,
    RECORD_REPORTED = 1 << 2,  /* its last event was a begin */
    RECORD_FILTERED = 1 << 3,  /* if it ends in this step, that is a filter's doing */
    RECORD_LONG_LIVED = 1 << 4 /* its block is in the resting arena */
};

/* Its block is the links, the manifolds, then the points. Links and manifolds are in the order of
 * their sub-shapes, so that two steps' are matched by a merge. */
typedef struct pair_cache {
    slc_manifold *manifolds; /* null if it has no block */
    uint32_t manifold_count, link_count;
    uint32_t causes; /* CAUSE_* */
    uint32_t flags;  /* RECORD_* */
} pair_cache;

_Static_assert(sizeof(listener_state) % _Alignof(slc_manifold) == 0 &&
                   sizeof(slc_manifold) % _Alignof(slc_contact_point) == 0,
               "every part of a block stays aligned");

static inline uint64_t sub_shape_key(uint32_t a, uint32_t b) {
    return (uint64_t)a << 32 | b;
}

static inline uint64_t manifold_key(const slc_manifold *manifold) {
    return sub_shape_key(manifold->sub_shape_a, manifold->sub_shape_b);
}

static inline uint32_t manifold_flags(const slc_manifold *manifold) {
    bool apart = true;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        apart &= manifold->points[i].distance > 0;
    }
    return apart ? SLC_MANIFOLD_SPECULATIVE : 0;
}

/* Rises through the lists of pairs and of contacts. */
static inline uint64_t slot_key(slc_body a, slc_body b) {
    return (uint64_t)slc_body_get_slot(a) << 32 | slc_body_get_slot(b);
}

/* For a record that has a block. */
static inline listener_state *record_links(const pair_cache *record) {
    return (listener_state *)(void *)record->manifolds - record->link_count;
}

static inline size_t block_size(size_t links, size_t manifolds, size_t points) {
    const size_t bytes = links * sizeof(listener_state) + manifolds * sizeof(slc_manifold) +
                         points * sizeof(slc_contact_point);
    return (bytes + _Alignof(listener_state) - 1) & ~(_Alignof(listener_state) - 1);
}

/* The bytes that a copy of its block takes. */
size_t slc_record_size(const pair_cache *record);

/* Copies its block to `block`, and points it there. */
void slc_record_move(pair_cache *record, void *block);

/* The index of the first element, of those that start with an slc_pair, whose slot_key is at least
 * `key`. */
uint32_t slc_contacts_lower_bound(const void *pairs, size_t stride, uint32_t count, uint64_t key);

#endif
