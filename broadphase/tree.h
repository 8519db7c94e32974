/* A four-wide bounding-volume tree with all its leaves at one depth.
 *
 * Level 0 holds the leaves, whose children are body slots and whose boxes are the bodies' own. A
 * child at any other level is an index into the level below. Index 0 is "none" everywhere: node 0
 * of each level is empty, and an empty lane has child 0, word 0 and a box from +inf to -inf. */
#ifndef SLUICE_BROADPHASE_TREE_H
#define SLUICE_BROADPHASE_TREE_H

#include "base/maths.h"
#include "base/platform/compiler.h"
#include "base/versioned_array.h"

#define TREE_MAX_LEVELS 30u

/* A lane's word: the classes that are below it, and above those the classes that they meet. */
#define WORD_MEETS_SHIFT 16u
#define WORD_CLASS_BITS 0xFFFFu

/* Set on a leaf's child in a published tree, once that body has been moved singly. The lane keeps
 * its old box and the nodes above are widened, so a query must treat the lane as passing and test
 * the body's own record. */
#define CHILD_MOVED 0x80000000u

/* Movers write `min` and `max` of inner nodes, and `child` of leaves, with relaxed atomics while
 * queries run. Queries read those through base/platform/simd.h's shared loads. */
typedef struct slc_node {
    _Alignas(64) float min[3][4]; /* [axis][lane] */
    float max[3][4];
    uint32_t child[4];
    uint32_t word[4];
} slc_node;

_Static_assert(sizeof(slc_node) == 128, "a node is two cache lines");

/* The parent of the root. In a free node, the next free one is in the bits below it. */
#define NO_PARENT 0x80000000u

typedef struct slc_level {
    versioned_array nodes;
    versioned_array parents; /* a place in the level above, or NO_PARENT */
    uint32_t first_free;
} slc_level;

/* How far a tree has decayed since it was built; see wear.h. */
typedef struct slc_tree_wear {
    uint32_t strides[2]; /* between the nodes that are sampled, at each of two levels */
    float built_sizes[2];
    float decay;
    float debt;     /* decay, summed over the steps since the build */
    uint32_t edits; /* bodies inserted or removed */
} slc_tree_wear;

/* The layout of a tree that is part of the way through a sync. */
#define LAYOUT_UNKNOWN UINT64_MAX

typedef struct slc_tree {
    slc_level levels[TREE_MAX_LEVELS];
    uint32_t height; /* zero when empty; otherwise the root is in levels[height - 1] */
    uint32_t root;
    uint32_t body_count;
    uint64_t layout; /* the serial of the last change to anything but boxes */
    slc_tree_wear wear;
} slc_tree;

/* A place names one lane of one node. */
static inline uint32_t place_of(uint32_t node, uint32_t lane) {
    SLC_ASSERT(lane < 4);
    return node << 2 | lane;
}

static inline slc_node *tree_nodes(const slc_tree *tree, uint32_t level) {
    SLC_ASSERT(level < TREE_MAX_LEVELS);
    return tree->levels[level].nodes.items;
}

static inline uint32_t *tree_parents(const slc_tree *tree, uint32_t level) {
    return tree->levels[level].parents.items;
}

static inline aabb lane_bounds(const slc_node *node, uint32_t lane) {
    SLC_ASSERT(lane < 4);
    return (aabb){{node->min[0][lane], node->min[1][lane], node->min[2][lane]},
                  {node->max[0][lane], node->max[1][lane], node->max[2][lane]}};
}

static inline void lane_set_bounds(slc_node *node, uint32_t lane, aabb box) {
    SLC_ASSERT(lane < 4);
    node->min[0][lane] = box.min.x;
    node->min[1][lane] = box.min.y;
    node->min[2][lane] = box.min.z;
    node->max[0][lane] = box.max.x;
    node->max[1][lane] = box.max.y;
    node->max[2][lane] = box.max.z;
}

static inline aabb node_bounds(const slc_node *node) {
    return bounds_union(bounds_union(lane_bounds(node, 0), lane_bounds(node, 1)),
                        bounds_union(lane_bounds(node, 2), lane_bounds(node, 3)));
}

static inline uint32_t node_word(const slc_node *node) {
    return node->word[0] | node->word[1] | node->word[2] | node->word[3];
}

SLC_INLINE void node_prefetch(const slc_node *node) {
    SLC_PREFETCH(node);
    SLC_PREFETCH(node->child);
}

static inline void node_clear(slc_node *node) {
    *node = (slc_node){0};
    for (uint32_t lane = 0; lane < 4; lane++) {
        lane_set_bounds(node, lane, bounds_empty());
    }
}

/* Whether anything under one word can meet anything under the other. */
static inline bool words_meet(uint32_t a, uint32_t b) {
    return a & (b >> WORD_MEETS_SHIFT);
}

/* The tree must not be empty. */
static inline const slc_node *tree_root(const slc_tree *tree) {
    SLC_ASSERT(tree->height > 0);
    SLC_ASSERT(tree->root != 0);
    return &tree_nodes(tree, tree->height - 1)[tree->root];
}

/* Null if memory runs out. */
slc_tree *slc_tree_create(slc_heap *heap);
void slc_tree_destroy(slc_tree *tree, slc_heap *heap);

/* Empties the tree and keeps its memory. */
void slc_tree_clear(slc_tree *tree, uint64_t serial);

/* Makes about as much room as a rebuild with so many bodies takes. */
bool slc_tree_reserve_for(slc_tree *tree, slc_heap *heap, uint32_t body_count);

/* Makes `to` equal to `from`. If memory runs out, `to` is fit only for another sync; but after
 * slc_tree_reserve_like, which changes nothing else, it cannot. */
bool slc_tree_sync(slc_tree *to, slc_heap *heap, const slc_tree *from);
bool slc_tree_reserve_like(slc_tree *to, slc_heap *heap, const slc_tree *from);

/* The same but for the nodes, for a caller that is about to refit them all from `from`, and
 * will then take its `layout`. */
bool slc_tree_sync_outline(slc_tree *to, slc_heap *heap, const slc_tree *from, uint64_t serial);

/* For builds with assertions, on a tree that no mover has widened. `places` is by slot. */
void slc_tree_check(const slc_tree *tree, const uint32_t *places);

#endif
