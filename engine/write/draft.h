/* The next frame, while it is being made out of every reader's sight. A draft that fails is simply
 * dropped: the published frame and its overlay still hold everything.
 *
 * Every call is under the writers' lock or in the running step, and false means no memory. */
#ifndef SLUICE_ENGINE_WRITE_DRAFT_H
#define SLUICE_ENGINE_WRITE_DRAFT_H

#include "broadphase/upkeep.h"
#include "engine/bodies/view.h"

/* What one tree must still be told. The members are arrays. */
typedef struct slc_tree_edits {
    uint32_t *widened;    /* places of bodies that were moved singly */
    uint32_t *departures; /* places */
    slc_body_list arrivals, moves;
    slc_bounds *stale_regions; /* what is left of a renewal; it outlives the draft */
} slc_tree_edits;

typedef struct slc_draft {
    slc_frame *frame;
    const slc_frame *source;
    uint64_t last_serial;
    uint32_t edited_trees; /* a bit for each that has edits */
    uint32_t words[CLASS_COUNT];
    slc_tree_edits edits[SLC_MAX_TREES];
    slc_workshop workshop;
} slc_draft;

static inline uint32_t draft_trees(const slc_draft *draft) {
    return draft->source->filled_trees | draft->edited_trees;
}

/* Takes a frame whose contents are out of date, for a caller that will sync it. */
bool slc_draft_take(slc_engine *engine);

/* Takes one, and gives it the published bodies with the overlay folded in, but for the columns with
 * a bit in `skipped`. The trees are left to the calls below. */
bool slc_draft_begin(slc_engine *engine, uint32_t skipped);

/* Writes a body's columns, or empties a slot for an entry with no generation, and notes the edits
 * to its trees. With `grafted` the caller will put a new body into its tree. Once for each slot.
 * The caller marks the slot with `changes`. */
bool slc_draft_put(slc_engine *engine, const slc_body_entry *entry, uint32_t changes, bool grafted);

/* Sets `words` from the kinds of the draft's frame. */
void slc_draft_derive_words(slc_draft *draft);

/* For a tree of draft_trees. */
slc_tree_editor slc_draft_editor(slc_engine *engine, uint32_t tree);

/* Makes a tree equal to the published one, less any widening. */
bool slc_draft_sync_tree(slc_engine *engine, uint32_t tree);

/* Applies its edits to a tree that has been synced or refitted. */
bool slc_draft_edit_tree(slc_engine *engine, uint32_t tree);

/* Rebuilds the tree, or one region of it, if edits have worn it. */
bool slc_draft_renew_tree(slc_engine *engine, uint32_t tree);

/* All three, for every tree. */
bool slc_draft_update_trees(slc_engine *engine);

/* Under the lock, in a step too. */
void slc_draft_publish(slc_engine *engine);

/* Publishes a frame with the overlay folded in. Queries get the same answers from it. */
bool slc_draft_fold(slc_engine *engine);

/* Lets go of what the unpublished frames hold and no reader can see any more. Under the lock. */
void slc_draft_sweep(slc_engine *engine);

void slc_draft_free(slc_engine *engine);

#endif
