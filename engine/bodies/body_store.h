/* A world's bodies: the published versions that queries read, the writers' table of slots, and the
 * account of what has changed since the last good step. */
#ifndef SLUICE_ENGINE_BODIES_BODY_STORE_H
#define SLUICE_ENGINE_BODIES_BODY_STORE_H

#include "base/result.h"
#include "engine/bodies/slot_claims.h"
#include "engine/bodies/version_pool.h"
#include "engine/bodies/view.h"
#include "engine/bodies/writer_lock.h"
#include "filters/exclusions.h"

#include <sluice/world.h>

/* What has happened to a slot since the last good step. */
enum {
    CHANGE_MOVED = 1 << 0,
    CHANGE_REFILTER = 1 << 1, /* any field or flag, an exclusion, the rules, or a refilter call */
    CHANGE_SHAPE = 1 << 2,
    CHANGE_REPLACED = 1 << 3, /* a body was removed from it or added to it */
    CHANGE_EDITED = 1 << 4    /* its shape was changed, but to an edit of the same one */
};

#define CHANGED_PAGE_WORDS 64u

struct body_store {
    writer_lock lock;
    version_pool pool;

    /* Fixed at creation. */
    slc_heap *heap, *tree_heap;
    float margin;

    /* Under the writers' lock, during a step too. */
    slot_table slots;

    /* Under the writers' lock, or the step's own while it runs. */
    uint8_t *changes; /* array: CHANGE_* by slot, for every slot of the published version */
    uint32_t pending; /* their union */
    /* A bit for each page of slots that may have changes. In a vast world, pages share bits. */
    uint64_t changed_pages[CHANGED_PAGE_WORDS];
    bool was_shifted;          /* ever; a restore leaves it */
    slc_exclusions exclusions; /* a change marks one body or both CHANGE_REFILTER */
};

/* Publishes an empty version in a zeroed store. Freeing takes a store for which this failed. */
slc_result slc_store_init(body_store *store, version_heaps heaps, const slc_world_desc *desc);
void slc_store_free(body_store *store);

static inline version_heaps store_version_heaps(const body_store *store) {
    return (version_heaps){store->heap, store->tree_heap};
}

/* The published version, for a holder of the writers' lock or for the running step. */
static inline world_version *store_version(const body_store *store) {
    return pool_current(&store->pool);
}

/* Its write log. Relaxed: the writers' lock orders it. */
static inline write_log *store_log(const body_store *store) {
    return atomic_load_explicit(&store_version(store)->log, memory_order_relaxed);
}

/* The same as a view, which has every write so far, published or not, and needs no closing. */
static inline slc_view store_view(const body_store *store) {
    return (slc_view){store_version(store), store_log(store), UINT32_MAX, NULL};
}

/* Notes what has happened to a slot. One that no version has yet is new, and its add will say so.
 */
static inline void store_mark_page(body_store *store, uint32_t page) {
    store->changed_pages[page / 64 % CHANGED_PAGE_WORDS] |= (uint64_t)1 << page % 64;
}

static inline void store_mark_all_pages(body_store *store) {
    memset(store->changed_pages, 0xFF, sizeof store->changed_pages);
}

static inline void store_mark(body_store *store, uint32_t slot, uint32_t changes) {
    if (slot < array_length(store->changes)) {
        store->changes[slot] |= (uint8_t)changes;
    }
    store_mark_page(store, slot >> BOX_PAGE_SHIFT);
    store->pending |= changes;
}

static inline slc_result result_during_step(void) {
    return result_error(SLC_ERROR_WRONG_STATE, "world", "is in a step or a commit");
}

/* Takes the writers' lock for a call that needs the world at rest. It fails with WRONG_STATE, and
 * does not hold the lock, during a step or a commit. Writes must not be called while it is held. */
slc_result slc_store_lock_at_rest(body_store *store);
void slc_store_unlock(body_store *store);

/* What has happened to a slot since the last good step, as CHANGE_* bits. Staging counts. */
uint32_t slc_store_get_pending_changes(const body_store *store, uint32_t slot);

/* Activates the roster, with the bodies that are not static. After a failure, free it. At rest. */
bool slc_store_open_roster(body_store *store);

/* No snapshot without static bodies has a record of scenery that is set moving, so the roster keeps
 * one. The first call comes when the change is checked, and the second just before it applies. */
bool slc_store_prepare_to_wake(body_store *store, uint32_t slot);
void slc_store_note_waking(body_store *store, uint32_t slot);

/* Makes the next step treat every body as refiltered. At rest. */
void slc_store_refilter_all(body_store *store);

/* At the end of a step: how that step stretched a body with BODY_STRETCHED. */
slc_vec3 slc_store_get_displacement(const body_store *store, uint32_t slot);

#endif
