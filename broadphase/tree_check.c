/* Asserts all that tree.h says of a tree. */
#include "broadphase/tree.h"

static bool holds(aabb outer, aabb inner) {
    return outer.min.x <= inner.min.x && outer.min.y <= inner.min.y && outer.min.z <= inner.min.z &&
           inner.max.x <= outer.max.x && inner.max.y <= outer.max.y && inner.max.z <= outer.max.z;
}

/* Returns how many bodies are below the node. */
static uint32_t check_node(const slc_tree *tree, const uint32_t *places, uint32_t level,
                           uint32_t index) {
    SLC_ASSERT(index < tree->levels[level].nodes.count);
    const slc_node *node = &tree_nodes(tree, level)[index];
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < 4; lane++) {
        const uint32_t child = node->child[lane];
        const aabb box = lane_bounds(node, lane);
        if (!child) {
            SLC_ASSERT(node->word[lane] == 0);
            SLC_ASSERT(box.min.x > box.max.x);
        } else if (level == 0) {
            SLC_ASSERT(!(child & CHILD_MOVED));
            SLC_ASSERT(places[child] == place_of(index, lane));
            SLC_ASSERT(count_bits(node->word[lane] & WORD_CLASS_BITS) == 1);
            count++;
        } else {
            count += check_node(tree, places, level - 1, child);
            const slc_node *below = &tree_nodes(tree, level - 1)[child];
            SLC_ASSERT(tree_parents(tree, level - 1)[child] == place_of(index, lane));
            SLC_ASSERT(holds(box, node_bounds(below)));
            SLC_ASSERT(node->word[lane] == node_word(below));
        }
    }
    SLC_ASSERT(count > 0);
    return count;
}

void slc_tree_check(const slc_tree *tree, const uint32_t *places) {
    SLC_ASSERT(tree->height <= TREE_MAX_LEVELS);
    SLC_ASSERT(tree->layout != LAYOUT_UNKNOWN);
    const uint32_t count =
        tree->height ? check_node(tree, places, tree->height - 1, tree->root) : 0;
    SLC_ASSERT(count == tree->body_count);
    SLC_ASSERT(tree->height == 0 || tree_parents(tree, tree->height - 1)[tree->root] == NO_PARENT);
}
