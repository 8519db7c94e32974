/* The refit: one linear sweep over each level, which also copies the layout if it must. */
#ifndef SLUICE_BROADPHASE_REFIT_KERNEL_H
#define SLUICE_BROADPHASE_REFIT_KERNEL_H

#include "base/platform/simd.h"
#include "broadphase/kernels.h"

/* How many leaves ahead the boxes are fetched, and twice that the nodes. */
#define REFIT_LOOKAHEAD 24u

/* A box is loaded as two overlapping vectors: `lows` start with its min, and `highs` end with its
 * max. This writes the union of four into the parent's lane. */
SLC_INLINE void push_union(slc_node *parents, uint32_t place, const f4 lows[4], const f4 highs[4]) {
    if (place & NO_PARENT) {
        return;
    }
    float low[4], high[4];
    f4_store(low, f4_min(f4_min(lows[0], lows[1]), f4_min(lows[2], lows[3])));
    f4_store(high, f4_max(f4_max(highs[0], highs[1]), f4_max(highs[2], highs[3])));
    lane_set_bounds(&parents[place >> 2], place & 3,
                    (aabb){v3_from_array(low), v3_from_array(high + 1)});
}

/* One box in four lies across two cache lines. */
SLC_INLINE void prefetch_leaf(const slc_tree *tree, const slc_node *layout, uint32_t index,
                              slc_box_table boxes) {
    node_prefetch(&tree_nodes(tree, 0)[index]);
    const uint32_t place = tree_parents(tree, 0)[index];
    if (!(place & NO_PARENT)) {
        node_prefetch(&tree_nodes(tree, 1)[place >> 2]);
    }
    SLC_UNROLL
    for (uint32_t lane = 0; lane < 4; lane++) {
        const aabb *box = box_at(boxes, layout[index].child[lane] & ~CHILD_MOVED);
        SLC_PREFETCH(&box->min.x);
        SLC_PREFETCH(&box->max.z);
    }
}

SLC_INLINE void refit_leaves(const slc_tree *tree, const slc_node *layout, index_range range,
                             slc_box_table boxes) {
    slc_node *leaves = tree_nodes(tree, 0), *parents = tree_nodes(tree, 1);
    const uint32_t *places = tree_parents(tree, 0);
    const uint32_t count = range.end - range.first;
    for (uint32_t i = 0; i < min_u32(count, 2 * REFIT_LOOKAHEAD); i++) {
        SLC_PREFETCH(layout[range.first + i].child);
    }
    for (uint32_t i = 0; i < min_u32(count, REFIT_LOOKAHEAD); i++) {
        prefetch_leaf(tree, layout, range.first + i, boxes);
    }
    for (uint32_t index = range.first; index < range.end; index++) {
        if (index + 2 * REFIT_LOOKAHEAD < range.end) {
            SLC_PREFETCH(layout[index + 2 * REFIT_LOOKAHEAD].child);
        }
        if (index + REFIT_LOOKAHEAD < range.end) {
            prefetch_leaf(tree, layout, index + REFIT_LOOKAHEAD, boxes);
        }
        f4 lows[4], highs[4];
        SLC_UNROLL
        for (uint32_t lane = 0; lane < 4; lane++) {
            const aabb *box = box_at(boxes, layout[index].child[lane] & ~CHILD_MOVED);
            lows[lane] = f4_load(box);
            highs[lane] = f4_load((const char *)box + 2 * sizeof(float));
        }
        push_union(parents, places[index], lows, highs);
        f4_transpose(lows);
        f4_transpose(highs);
        slc_node *leaf = &leaves[index];
        SLC_UNROLL
        for (uint32_t axis = 0; axis < 3; axis++) {
            f4_store(leaf->min[axis], lows[axis]);
            f4_store(leaf->max[axis], highs[axis + 1]);
        }
        u4_store(leaf->child, u4_and(u4_load(layout[index].child), u4_splat(~CHILD_MOVED)));
        u4_store(leaf->word, u4_load(layout[index].word));
    }
}

/* The children have written their lanes, but an empty lane may hold anything. */
SLC_INLINE f4 tidy_row(float *row, u4 empty, float nothing) {
    u4 kept = u4_and(u4_load(row), u4_equal(empty, u4_splat(0)));
    f4 tidy = f4_from_bits(u4_or(kept, u4_and(empty, f4_bits(f4_splat(nothing)))));
    f4_store(row, tidy);
    return tidy;
}

SLC_INLINE void refit_inner(const slc_tree *tree, const slc_node *layout, uint32_t level,
                            index_range range) {
    slc_node *nodes = tree_nodes(tree, level);
    slc_node *parents = tree_nodes(tree, min_u32(level + 1, TREE_MAX_LEVELS - 1));
    const uint32_t *places = tree_parents(tree, level);
    for (uint32_t index = range.first; index < range.end; index++) {
        slc_node *node = &nodes[index];
        const uint32_t ahead = min_u32(index + REFIT_LOOKAHEAD, range.end - 1);
        node_prefetch(&nodes[ahead]);
        SLC_PREFETCH(layout[ahead].child);
        u4 children = u4_load(layout[index].child);
        u4 empty = u4_equal(children, u4_splat(0));
        u4_store(node->child, children);
        u4_store(node->word, u4_load(layout[index].word));
        f4 lows[4], highs[4];
        SLC_UNROLL
        for (uint32_t axis = 0; axis < 3; axis++) {
            lows[axis] = tidy_row(node->min[axis], empty, INFINITY);
            highs[axis + 1] = tidy_row(node->max[axis], empty, -INFINITY);
        }
        lows[3] = lows[2];
        highs[0] = highs[1];
        f4_transpose(lows);
        f4_transpose(highs);
        push_union(parents, places[index], lows, highs);
    }
}

static void refit_nodes(const slc_tree *tree, const slc_tree *layout, uint32_t level,
                        index_range nodes, slc_box_table boxes) {
    if (level == 0) {
        refit_leaves(tree, tree_nodes(layout, 0), nodes, boxes);
    } else {
        refit_inner(tree, tree_nodes(layout, level), level, nodes);
    }
}

#endif
