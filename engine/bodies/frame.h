/* One version of all the trees and bodies. Once published it changes only through its overlay and
 * the widening of single moves. */
#ifndef SLUICE_ENGINE_BODIES_FRAME_H
#define SLUICE_ENGINE_BODIES_FRAME_H

#include "broadphase/tree.h"
#include "engine/bodies/overlay.h"
#include "filters/kinds.h"

/* The body store: one array for each field, indexed by slot. The last four stay empty until a body
 * needs them. */
typedef enum slc_column {
    COLUMN_GENERATION,  /* uint32_t; zero where there is no body */
    COLUMN_FLAGS,       /* uint32_t */
    COLUMN_USER_DATA,   /* uint64_t */
    COLUMN_LAYER,       /* slc_layer */
    COLUMN_TREE,        /* uint8_t: the tree's index plus one, or zero if it is in none */
    COLUMN_CLASS,       /* uint8_t */
    COLUMN_PLACE,       /* uint32_t: its lane among that tree's leaves */
    COLUMN_PLACEMENT,   /* slc_placement; see frame_has_placement */
    COLUMN_SHAPE,       /* slc_shape *, counted */
    COLUMN_TRAITS,      /* slc_body_traits */
    COLUMN_GROUP_TABLE, /* slc_group_table *, counted */
    COLUMN_COUNT
} slc_column;

/* Set in the flag column while a displacement stretches the body's box in the tree. */
#define BODY_STRETCHED (1u << 24)

typedef struct slc_frame {
    uint64_t serial;
    uint32_t slot_count; /* slots below this have columns */
    uint32_t body_count;
    uint32_t shaped_count, grouped_count, padded_count; /* padded counts the stretched too */
    uint32_t every_step_count;                          /* with SLC_BODY_CALLBACKS_EVERY_STEP */
    slc_mirror columns[COLUMN_COUNT];
    slc_tree *trees[SLC_MAX_TREES]; /* null until used */
    uint32_t filled_trees;          /* a bit for each tree that holds a body */
    slc_rules *rules;
    slc_kinds kinds;
    _Atomic(slc_overlay *) overlay; /* null until the first write */
} slc_frame;

static inline uint32_t *frame_generations(const slc_frame *frame) {
    return frame->columns[COLUMN_GENERATION].items;
}

static inline uint32_t *frame_flags(const slc_frame *frame) {
    return frame->columns[COLUMN_FLAGS].items;
}

static inline uint64_t *frame_user_data(const slc_frame *frame) {
    return frame->columns[COLUMN_USER_DATA].items;
}

static inline slc_layer *frame_layers(const slc_frame *frame) {
    return frame->columns[COLUMN_LAYER].items;
}

static inline uint8_t *frame_tree_tags(const slc_frame *frame) {
    return frame->columns[COLUMN_TREE].items;
}

static inline uint8_t *frame_classes(const slc_frame *frame) {
    return frame->columns[COLUMN_CLASS].items;
}

static inline uint32_t *frame_places(const slc_frame *frame) {
    return frame->columns[COLUMN_PLACE].items;
}

/* Any other body is bounds-only, and its leaf holds its box. */
static inline bool frame_has_placement(uint32_t flags) {
    return flags & (BODY_SHAPED | BODY_STRETCHED | SLC_BODY_DISABLED);
}

static inline slc_placement *frame_placements(const slc_frame *frame) {
    return frame->columns[COLUMN_PLACEMENT].items;
}

/* Only for bodies with BODY_SHAPED. */
static inline slc_shape **frame_shapes(const slc_frame *frame) {
    return frame->columns[COLUMN_SHAPE].items;
}

static inline const slc_body_traits *frame_traits(const slc_frame *frame, uint32_t slot) {
    static const slc_body_traits none;
    const slc_body_traits *traits = frame->columns[COLUMN_TRAITS].items;
    return frame_flags(frame)[slot] & BODY_HAS_TRAITS ? &traits[slot] : &none;
}

/* For a body that is in a tree. */
static inline slc_bounds frame_leaf_box(const slc_frame *frame, uint32_t slot) {
    uint32_t place = frame_places(frame)[slot];
    const slc_tree *tree = frame->trees[frame_tree_tags(frame)[slot] - 1];
    return lane_bounds(&tree_nodes(tree, 0)[place >> 2], place & 3);
}

/* The slot must be below slot_count. */
slc_placement slc_frame_get_placement(const slc_frame *frame, uint32_t slot);
slc_body_record slc_frame_get_record(const slc_frame *frame, uint32_t slot);
slc_group slc_frame_get_group(const slc_frame *frame, uint32_t slot);

/* ---- For whoever owns a frame that no reader can see ---- */

/* slot_count is a multiple of this, so that byte columns can be read a block at a time. */
#define SLOT_BLOCK 64u

typedef struct slc_frame_heaps {
    slc_heap *bodies, *trees;
} slc_frame_heaps;

void slc_frame_init(slc_frame *frame);

/* Leaves it as after slc_frame_init. It must have no overlay. */
void slc_frame_free(slc_frame *frame, slc_frame_heaps heaps);

/* Keeps the counts. The kinds and the trees are the caller's to redo. */
void slc_frame_set_rules(slc_frame *frame, slc_rules *rules);

/* Gives it columns for `slot`. */
bool slc_frame_extend(slc_frame *frame, slc_heap *heap, uint32_t slot);

/* Writes every column but the tree, the class and the place. */
bool slc_frame_put(slc_frame *frame, slc_heap *heap, uint32_t slot, const slc_body_record *record,
                   const slc_placement *placement);

/* The caller then writes the placement of a body that is stretched. */
bool slc_frame_set_stretched(slc_frame *frame, slc_heap *heap, uint32_t slot, bool stretched);

/* Null if memory runs out. */
slc_tree *slc_frame_need_tree(slc_frame *frame, slc_heap *heap, uint32_t index);

/* These make `to` equal to `from`, a part at a time. After a failure it is fit only for another
 * sync. `skipped` has a bit for each column to leave as it is. */
bool slc_frame_sync_bodies(slc_frame *to, slc_heap *heap, const slc_frame *from, uint32_t skipped);
bool slc_frame_sync_tree(slc_frame *to, slc_heap *heap, const slc_frame *from, uint32_t index);

/* The whole of it. That cannot fail after slc_frame_reserve_like, which changes nothing else. */
bool slc_frame_sync(slc_frame *to, slc_frame_heaps heaps, const slc_frame *from);
bool slc_frame_reserve_like(slc_frame *to, slc_frame_heaps heaps, const slc_frame *from);

/* Lets go of the shapes, tables and rules that `from` no longer has, without allocating. */
void slc_frame_drop_stale_references(slc_frame *to, slc_heap *heap, const slc_frame *from);

#endif
