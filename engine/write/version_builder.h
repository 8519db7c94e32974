/* The next version, while it is being made out of every reader's sight. A builder that fails is
 * simply dropped: the published version and its write log still hold everything.
 *
 * Every call is under the writers' lock or in the running step, and false means no memory. */
#ifndef SLUICE_ENGINE_WRITE_VERSION_BUILDER_H
#define SLUICE_ENGINE_WRITE_VERSION_BUILDER_H

#include "broadphase/upkeep.h"
#include "engine/write/write_log_pool.h"

/* What one tree must still be told. The members are arrays. */
typedef struct slc_tree_edits {
    uint32_t *widened;    /* places of bodies that were moved singly */
    uint32_t *departures; /* places */
    slc_body_list arrivals, moves;
    aabb *stale_regions; /* what is left of a renewal; it outlives the builder */
} slc_tree_edits;

typedef struct version_builder {
    world_version *version;
    const world_version *source;
    uint64_t last_serial;
    uint32_t edited_trees; /* a bit for each that has edits */
    uint32_t words[CLASS_COUNT];
    slc_tree_edits edits[SLC_MAX_TREES];
    build_scratch workspace;
} version_builder;

static inline uint32_t builder_trees(const version_builder *builder) {
    return builder->source->filled_trees | builder->edited_trees;
}

/* Takes a version whose contents are out of date, for a caller that will sync it. */
bool slc_builder_take(write_state *writes);

/* Takes one, and gives it the published bodies with the write log applied, but for the columns with
 * a bit in `skipped`. The trees are left to the calls below. */
bool slc_builder_begin(write_state *writes, uint32_t skipped);

/* Gives the version columns for `slot`. */
bool slc_builder_extend(write_state *writes, uint32_t slot);

/* Writes a body's columns, or empties a slot for an entry with no generation, and notes the edits
 * to its trees. With `grafted` the caller will put a new body into its tree. Once for each slot.
 * The caller marks the slot with `changes`. */
bool slc_builder_put(write_state *writes, const slc_body_entry *entry, uint32_t changes,
                     bool grafted);

/* Sets `words` from the keys of the builder's version. */
void slc_builder_derive_words(version_builder *builder);

/* For a tree of builder_trees. */
slc_tree_editor slc_builder_editor(write_state *writes, uint32_t tree);

/* Makes a tree equal to the published one, less any widening. */
bool slc_builder_sync_tree(write_state *writes, uint32_t tree);

/* Applies its edits to a tree that has been synced or refitted. */
bool slc_builder_edit_tree(write_state *writes, uint32_t tree);

/* Rebuilds the tree, or one region of it, if edits have worn it. */
bool slc_builder_renew_tree(write_state *writes, uint32_t tree);

/* All three, for every tree. */
bool slc_builder_update_trees(write_state *writes);

/* Under the lock, in a step too. */
void slc_builder_publish(write_state *writes);

/* Publishes a version with the write log applied. Queries get the same answers from it. */
bool slc_apply_write_log(write_state *writes);

/* Lets go of what the unpublished versions hold and no reader can see any more. Under the lock. */
void slc_builder_sweep(write_state *writes);

void slc_builder_free(write_state *writes);

#endif
