/* One version of all the trees and bodies. Once published it changes only through its write log and
 * the widening of single moves. */
#ifndef SLUICE_ENGINE_BODIES_WORLD_VERSION_H
#define SLUICE_ENGINE_BODIES_WORLD_VERSION_H

#include "broadphase/box_tails.h"
#include "broadphase/tree.h"
#include "engine/bodies/write_log.h"
#include "filters/filter_keys.h"

/* The body store: one array for each field, indexed by slot. The last five stay empty until a body
 * needs them. */
typedef enum slc_column {
    COLUMN_GENERATION,  /* uint32_t; zero where there is no body */
    COLUMN_FLAGS,       /* uint32_t */
    COLUMN_USER_DATA,   /* uint64_t */
    COLUMN_LAYER,       /* slc_layer */
    COLUMN_TREE,        /* uint8_t: the tree's index plus one, or zero if it is in none */
    COLUMN_CLASS,       /* uint8_t */
    COLUMN_LEAF_LANE,   /* uint32_t: its lane among that tree's leaves */
    COLUMN_TAILS,       /* box_tails: what its leaf lacks; only for double positions */
    COLUMN_PLACEMENT,   /* slc_placement; see version_has_placement */
    COLUMN_SHAPE,       /* slc_shape *, counted */
    COLUMN_TRAITS,      /* slc_body_traits */
    COLUMN_GROUP_TABLE, /* slc_group_table *, counted */
    COLUMN_COUNT
} slc_column;

/* Set in the flag column while a displacement stretches the body's box in the tree. */
#define BODY_STRETCHED (1u << 24)

typedef struct world_version {
    uint64_t serial;
    uint32_t slot_count; /* slots below this have columns */
    uint32_t body_count;
    uint32_t shaped_count, grouped_count, padded_count; /* padded counts the stretched too */
    uint32_t every_step_count;                          /* with SLC_BODY_CALLBACKS_EVERY_STEP */
    uint32_t seamless_count;
    versioned_array columns[COLUMN_COUNT];
    slc_tree *trees[SLC_MAX_TREES]; /* null until used */
    uint32_t filled_trees;          /* a bit for each tree that holds a body */
    slc_rules *rules;
    filter_key_table keys;
    _Atomic(write_log *) log; /* null until the first write */
    /* Null in a world. A version that holds only some bodies numbers them anew, in the same order,
     * and this gives the slots of their handles. */
    const uint32_t *public_slots;
} world_version;

static inline uint32_t version_public_slot(const world_version *version, uint32_t slot) {
    return SLC_UNLIKELY(version->public_slots != NULL) ? version->public_slots[slot] : slot;
}

static inline uint32_t *version_generations(const world_version *version) {
    return version->columns[COLUMN_GENERATION].items;
}

static inline uint32_t *version_flags(const world_version *version) {
    return version->columns[COLUMN_FLAGS].items;
}

static inline uint64_t *version_user_data(const world_version *version) {
    return version->columns[COLUMN_USER_DATA].items;
}

static inline slc_layer *version_layers(const world_version *version) {
    return version->columns[COLUMN_LAYER].items;
}

static inline uint8_t *version_tree_tags(const world_version *version) {
    return version->columns[COLUMN_TREE].items;
}

static inline uint8_t *version_classes(const world_version *version) {
    return version->columns[COLUMN_CLASS].items;
}

static inline uint32_t *version_leaf_lanes(const world_version *version) {
    return version->columns[COLUMN_LEAF_LANE].items;
}

/* Any other body is bounds-only, and its leaf holds its box. */
static inline bool version_has_placement(uint32_t flags) {
    return flags & (BODY_SHAPED | BODY_STRETCHED | SLC_BODY_DISABLED);
}

static inline slc_placement *version_placements(const world_version *version) {
    return version->columns[COLUMN_PLACEMENT].items;
}

/* Only for bodies with BODY_SHAPED. */
static inline slc_shape **version_shapes(const world_version *version) {
    return version->columns[COLUMN_SHAPE].items;
}

static inline const slc_body_traits *version_traits(const world_version *version, uint32_t slot) {
    SLC_ASSERT(slot < version->slot_count);
    static const slc_body_traits none;
    const slc_body_traits *traits = version->columns[COLUMN_TRAITS].items;
    return version_flags(version)[slot] & BODY_HAS_TRAITS ? &traits[slot] : &none;
}

static inline box_tails *version_tails(const world_version *version) {
    return version->columns[COLUMN_TAILS].items;
}

/* A body's box, from what its leaf holds. */
static inline slc_bounds version_exact_box(const world_version *version, uint32_t slot, aabb held) {
    return POSITIONS_ARE_DOUBLES ? box_with_tails(held, &version_tails(version)[slot])
                                 : bounds_widened(held);
}

/* With its margin and its displacement. For a body that is in a tree. */
static inline slc_bounds version_leaf_box(const world_version *version, uint32_t slot) {
    SLC_ASSERT(version_tree_tags(version)[slot] != 0);
    uint32_t place = version_leaf_lanes(version)[slot];
    const slc_tree *tree = version->trees[version_tree_tags(version)[slot] - 1];
    return version_exact_box(version, slot,
                             lane_bounds(&tree_nodes(tree, 0)[place >> 2], place & 3));
}

/* The slot must be below slot_count. */
slc_placement slc_version_get_placement(const world_version *version, uint32_t slot);
slc_body_record slc_version_get_record(const world_version *version, uint32_t slot);
slc_group slc_version_get_group(const world_version *version, uint32_t slot);

/* ---- For whoever owns a version that no reader can see ---- */

/* slot_count is a multiple of this, so that byte columns can be read a block at a time. */
#define SLOT_BLOCK 64u

typedef struct version_heaps {
    slc_heap *bodies, *trees;
} version_heaps;

void slc_version_init(world_version *version);

/* Leaves it as after slc_version_init. It must have no write log. */
void slc_version_free(world_version *version, version_heaps heaps);

/* Empties a version that is never synced, and keeps its memory. */
void slc_version_clear(world_version *version);

/* Keeps the counts. The keys and the trees are the caller's to redo. */
void slc_version_set_rules(world_version *version, slc_rules *rules);

/* Gives it columns for `slot`. */
bool slc_version_extend(world_version *version, slc_heap *heap, uint32_t slot);

/* Writes every column but the tree, the class and the place. */
bool slc_version_put(world_version *version, slc_heap *heap, const slc_body_entry *entry);

/* The caller then writes the placement of a body that is stretched. */
bool slc_version_set_stretched(world_version *version, slc_heap *heap, uint32_t slot,
                               bool stretched);

/* Null if memory runs out. */
slc_tree *slc_version_need_tree(world_version *version, slc_heap *heap, uint32_t index);

/* These make `to` equal to `from`, a part at a time. After a failure it is fit only for another
 * sync. `skipped` has a bit for each column to leave as it is. */
bool slc_version_sync_bodies(world_version *to, slc_heap *heap, const world_version *from,
                             uint32_t skipped);
bool slc_version_sync_tree(world_version *to, slc_heap *heap, const world_version *from,
                           uint32_t index);

/* The whole of it. That cannot fail after slc_version_reserve_like, which changes nothing else. */
bool slc_version_sync(world_version *to, version_heaps heaps, const world_version *from);
bool slc_version_reserve_like(world_version *to, version_heaps heaps, const world_version *from);

/* Lets go of the shapes, tables and rules that `from` no longer has, without allocating. */
void slc_version_drop_stale_references(world_version *to, slc_heap *heap,
                                       const world_version *from);

#endif
