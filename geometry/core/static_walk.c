/* Walks a static tree for callers that need no walk of their own for each SIMD path. */
#include "geometry/core/static_tree.h"

typedef struct plain_walk {
    const static_node *nodes;
    const probe *search;
    static_leaf_fn *visit;
    void *context;
} plain_walk;

SLC_INLINE uint32_t open_node(uint32_t place, const uint32_t **children, float keys[NODE_WIDTH],
                              void *context) {
    const plain_walk *walk = context;
    *children = walk->nodes[place].children;
    return node_test(&walk->nodes[place], v3_splat(1), walk->search, keys);
}

SLC_INLINE bool visit_leaf(uint32_t leaf, void *context) {
    const plain_walk *walk = context;
    return walk->visit(leaf, walk->context);
}

bool slc_static_tree_walk(const static_tree *tree, const probe *search, static_leaf_fn *visit,
                          void *context) {
    plain_walk walk = {tree->nodes, search, visit, context};
    return walk_nodes(0, &search->limit, open_node, visit_leaf, &walk);
}
