/* A four-wide bounding-volume tree that is built once and never changes: over a mesh's triangles,
 * or a compound's children. */
#ifndef SLUICE_GEOMETRY_CORE_STATIC_TREE_H
#define SLUICE_GEOMETRY_CORE_STATIC_TREE_H

#include "base/heap.h"
#include "geometry/core/probe.h"

#define STATIC_TREE_MAX_DEPTH 40u

typedef struct static_node {
    box_lanes boxes;
    uint32_t child[4];      /* a node, or a leaf's first item */
    uint32_t item_count[4]; /* zero for a node */
} static_node;

_Static_assert(sizeof(static_node) == 2 * SLC_CACHE_LINE, "a node is two cache lines");

typedef struct static_tree {
    static_node *nodes; /* the root is first */
    uint32_t node_count;
} static_tree;

typedef struct static_item {
    aabb bounds;
    uint32_t id;
} static_item;

/* Reorders `items` so that each leaf is a run of at most `leaf_size` of them. `count` is not zero.
 * False if memory ran out. */
bool slc_static_tree_build(static_tree *tree, slc_heap *heap, static_item *items, uint32_t count,
                           uint32_t leaf_size);
void slc_static_tree_destroy(static_tree *tree, slc_heap *heap);

/* Returns false to stop the walk. */
typedef bool static_leaf_fn(uint32_t first, uint32_t count, void *context);

/* Visits the leaves that the probe reaches. Returns false if stopped. */
SLC_INLINE bool static_tree_walk(const static_tree *tree, const probe *search,
                                 static_leaf_fn *visit, void *context) {
    pending_subtree stack[3 * STATIC_TREE_MAX_DEPTH + 1];
    stack[0] = (pending_subtree){0};
    for (uint32_t top = 1; top > 0;) {
        pending_subtree next = stack[--top];
        if (next.key > search->limit) {
            continue;
        }
        if (next.size > 0) {
            if (!visit(next.place, next.size, context)) {
                return false;
            }
            continue;
        }
        const static_node *node = &tree->nodes[next.place];
        float keys[4];
        uint32_t first = top;
        for (uint32_t hits = probe_test(search, &node->boxes, keys); hits; hits &= hits - 1) {
            uint32_t lane = lowest_bit(hits);
            pending_subtree child = {node->child[lane], node->item_count[lane], keys[lane]};
            push_nearest_last(stack, first, &top, child);
        }
    }
    return true;
}

#endif
