#include "engine/bodies/version_check.h"

/* The check reads every body, which would make each single write to a large world as slow as a
 * step. */
#define MOST_SLOTS_CHECKED 2048u

static void check_leaf(const world_version *version, uint32_t slot) {
    const uint32_t index = version_tree_tags(version)[slot] - 1u;
    SLC_ASSERT(version->filled_trees >> index & 1);
    const uint32_t place = version_leaf_lanes(version)[slot];
    const slc_node *leaf = &tree_nodes(version->trees[index], 0)[place >> 2];
    SLC_ASSERT(leaf->child[place & 3] == slot);
    const uint32_t class_index = version_classes(version)[slot];
    const uint32_t meets = version->keys.meets[class_index];
    SLC_ASSERT(leaf->word[place & 3] == (1u << class_index | meets << WORD_MEETS_SHIFT));
    const aabb held = lane_bounds(leaf, place & 3),
               box = bounds_rounded(version_leaf_box(version, slot));
    SLC_ASSERT(v3_is_zero(v3_sub(held.min, box.min)));
    SLC_ASSERT(v3_is_zero(v3_sub(held.max, box.max)));
}

void slc_version_check(const world_version *version) {
    SLC_ASSERT(version->rules);
    SLC_ASSERT(version->slot_count % SLOT_BLOCK == 0);
    for (uint32_t index = 0; index < COLUMN_COUNT; index++) {
        const uint32_t count = version->columns[index].count;
        SLC_ASSERT(count == version->slot_count || (count == 0 && index >= COLUMN_TAILS));
    }
    if (version->slot_count > MOST_SLOTS_CHECKED) {
        return;
    }
    uint32_t bodies = 0, shaped = 0, in_trees = 0;
    for (uint32_t slot = 0; slot < version->slot_count; slot++) {
        const uint32_t flags = version_flags(version)[slot];
        const bool present = version_generations(version)[slot] != 0;
        const bool in_a_tree = version_tree_tags(version)[slot] != 0;
        SLC_ASSERT(in_a_tree == (present && !(flags & SLC_BODY_DISABLED)));
        SLC_ASSERT(!(flags & BODY_SHAPED) || version_shapes(version)[slot]);
        if (in_a_tree) {
            check_leaf(version, slot);
        }
        bodies += present;
        shaped += (flags & BODY_SHAPED) != 0;
        in_trees += in_a_tree;
    }
    SLC_ASSERT(bodies == version->body_count);
    SLC_ASSERT(shaped == version->shaped_count);
    for (uint32_t trees = version->filled_trees; trees; trees &= trees - 1) {
        const slc_tree *tree = version->trees[lowest_bit(trees)];
        slc_tree_check(tree, version_leaf_lanes(version));
        in_trees -= tree->body_count;
    }
    SLC_ASSERT(in_trees == 0);
}
