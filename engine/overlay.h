/* The writes made since a frame was published: an append-only log that queries read as it grows.
 *
 * A patch is immutable once linked. Each structural write raises the edition, and a query ignores
 * patches newer than the edition that it began with, so it sees each body whole and in one place.
 * A body that was added, or whose tree or box was changed, gets a lane in `recent`: a short flat
 * list of leaves that queries scan beside the trees. */
#ifndef SLUICE_ENGINE_OVERLAY_H
#define SLUICE_ENGINE_OVERLAY_H

#include "broadphase/tree.h"
#include "engine/body_record.h"

/* Values of a patch's lane, besides an index into `recent`. */
#define LANE_IN_TREE 0xFFFFFFFFu /* the frame's leaf still stands for the body */
#define LANE_NOWHERE 0xFFFFFFFEu /* removed or disabled */

typedef struct slc_patch {
    uint32_t slot;
    uint32_t previous; /* the slot's patch before this one, or 0 */
    uint32_t edition;
    uint32_t record; /* index into `records`, or 0 if the frame's columns still hold */
    uint32_t lane;
    uint32_t tree;
    slc_bounds box; /* as a leaf holds it, with any margin */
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
    struct slc_overlay *outgrown; /* an earlier, smaller one that readers may still hold */
    size_t bytes;
} slc_overlay;

#endif
