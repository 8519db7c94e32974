/* The writes made since a frame was published: an append-only log that queries read as it grows.
 *
 * A patch is immutable once linked. Each structural write raises the edition, and a query ignores
 * patches newer than the edition that it began with, so it sees each body whole and in one place.
 * A body that was added, or whose tree or box was changed, gets a lane in `recent`: a short flat
 * list of leaves that queries scan beside the trees. */
#ifndef SLUICE_ENGINE_BODIES_OVERLAY_H
#define SLUICE_ENGINE_BODIES_OVERLAY_H

#include "broadphase/tree.h"
#include "engine/bodies/body_record.h"

/* Values of a patch's lane, besides an index into `recent`. */
#define LANE_IN_TREE 0xFFFFFFFFu /* the frame's leaf still stands for the body */
#define LANE_NOWHERE 0xFFFFFFFEu /* removed or disabled */

typedef struct slc_patch {
    uint32_t slot;
    uint32_t previous; /* the slot's patch before this one, or 0 */
    uint32_t edition;
    uint32_t record; /* index into `records`, or 0 if the frame's columns still hold */
    uint32_t lane;
    uint16_t tree;
    uint16_t changes; /* CHANGE_*, of this patch and all the slot's earlier ones */
    slc_bounds box;   /* as a leaf holds it, with any margin */
    slc_placement placement;
} slc_patch;

typedef struct slc_overlay {
    /* The edition is the number of records that are visible. Record e has lane e of `recent` to
     * itself; record 0 and patch 0 are unused. */
    _Atomic uint32_t edition;
    _Atomic uint32_t patch_count;
    uint32_t record_count;
    uint32_t slot_capacity, patch_capacity, record_capacity;
    _Atomic uint32_t *heads; /* by slot: its newest patch, or 0 */
    slc_patch *patches;
    slc_body_record *records;
    /* Lanes above a reader's edition are being written, so read these nodes with shared loads and
     * mask those lanes off. Lanes may be empty or marked CHILD_MOVED; their words mean nothing. */
    slc_node *recent;
    /* An earlier, smaller one that readers may still hold; in a spare, the next spare. */
    struct slc_overlay *outgrown;
    size_t bytes;
} slc_overlay;

/* A size that an overlay has, or needs. */
typedef struct slc_overlay_size {
    uint32_t slots, patches, records;
} slc_overlay_size;

/* Null if memory runs out. */
slc_overlay *slc_overlay_create(slc_heap *heap, slc_overlay_size capacity);

/* Also frees those that it outgrew. Null is ignored. */
void slc_overlay_destroy(slc_overlay *overlay, slc_heap *heap);

/* Empties an overlay that no reader holds, and frees those that it outgrew. */
void slc_overlay_reset(slc_overlay *overlay, slc_heap *heap);

/* Fills an empty overlay from a smaller one, which it then keeps alive for its readers. */
void slc_overlay_take_over(slc_overlay *overlay, slc_overlay *outgrown);

/* Relaxed: for writers, whom the gate orders. */
static inline uint32_t overlay_patch_count(const slc_overlay *overlay) {
    return overlay ? atomic_load_explicit(&overlay->patch_count, memory_order_relaxed) : 0;
}

/* The slot's newest patch, or null. Relaxed, likewise. */
static inline const slc_patch *overlay_head(const slc_overlay *overlay, uint32_t slot) {
    if (!overlay || slot >= overlay->slot_capacity) {
        return NULL;
    }
    uint32_t index = atomic_load_explicit(&overlay->heads[slot], memory_order_relaxed);
    return index ? &overlay->patches[index] : NULL;
}

/* Adds a record with its lane, and a patch that points at them. There must be room, and no other
 * writer. Readers see it after slc_overlay_publish. */
void slc_overlay_append(slc_overlay *overlay, const slc_body_entry *entry, uint32_t changes);
void slc_overlay_publish(slc_overlay *overlay);

/* Returns a patch for a move to fill, or null if all are taken. Movers may race here. */
slc_patch *slc_overlay_take_patch(slc_overlay *overlay);

/* Makes a filled patch its slot's newest. */
void slc_overlay_link(slc_overlay *overlay, slc_patch *patch);

#endif
