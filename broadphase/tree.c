/* A tree's memory, and bringing one version of it up to date with another. */
#include "broadphase/tree.h"

#define NODE_STRIPE_SHIFT 2u
#define PARENT_STRIPE_SHIFT 6u

slc_tree *slc_tree_create(slc_heap *heap) {
    slc_tree *tree = slc_heap_allocate_zeroed(heap, sizeof *tree);
    for (uint32_t level = 0; tree && level < TREE_MAX_LEVELS; level++) {
        tree->levels[level].nodes = versioned_array_of(sizeof(slc_node), NODE_STRIPE_SHIFT);
        tree->levels[level].parents = versioned_array_of(sizeof(uint32_t), PARENT_STRIPE_SHIFT);
    }
    return tree;
}

void slc_tree_destroy(slc_tree *tree, slc_heap *heap) {
    for (uint32_t level = 0; tree && level < TREE_MAX_LEVELS; level++) {
        slc_versioned_array_free(&tree->levels[level].nodes, heap);
        slc_versioned_array_free(&tree->levels[level].parents, heap);
    }
    slc_heap_release(heap, tree, sizeof *tree);
}

void slc_tree_clear(slc_tree *tree, uint64_t serial) {
    tree->height = tree->root = tree->body_count = 0;
    tree->layout = serial;
    tree->wear = (slc_tree_wear){0};
}

/* The levels about the root are tiny, and come and go with rebuilds. Holding as many as the bodies
 * might need keeps a steady step from allocating. */
static uint32_t levels_to_hold(const slc_tree *tree) {
    const uint32_t most = min_u32(bit_width(tree->body_count) * 2 / 3 + 3, tree->body_count / 2);
    return tree->height ? max_u32(tree->height, most) : 0;
}

bool slc_tree_reserve_like(slc_tree *to, slc_heap *heap, const slc_tree *from) {
    for (uint32_t level = 0; level < levels_to_hold(from); level++) {
        uint32_t count = level < from->height ? from->levels[level].nodes.count : 2;
        if (!slc_versioned_array_reserve(&to->levels[level].nodes, heap, count) ||
            !slc_versioned_array_reserve(&to->levels[level].parents, heap, count)) {
            return false;
        }
    }
    return true;
}

bool slc_tree_reserve_for(slc_tree *tree, slc_heap *heap, uint32_t body_count) {
    bool reserved = true;
    for (uint32_t level = 0, count = body_count; reserved && count > 1; level++) {
        count = count * 5 / 16; /* a rebuilt node has about 3.2 children */
        reserved = slc_versioned_array_reserve(&tree->levels[level].nodes, heap, count) &&
                   slc_versioned_array_reserve(&tree->levels[level].parents, heap, count);
    }
    return reserved;
}

/* Serial zero syncs the nodes too. */
static bool sync_levels(slc_tree *to, slc_heap *heap, const slc_tree *from, uint64_t serial) {
    SLC_ASSERT(to != from);
    SLC_ASSERT(from->layout != LAYOUT_UNKNOWN);
    const bool reshaped = to->layout != from->layout;
    to->layout = reshaped ? LAYOUT_UNKNOWN : to->layout;
    for (uint32_t index = 0; index < from->height; index++) {
        slc_level *level = &to->levels[index];
        const slc_level *source = &from->levels[index];
        bool synced =
            serial ? slc_versioned_array_replace(&level->nodes, heap, source->nodes.count, serial)
                   : slc_versioned_array_sync(&level->nodes, heap, &source->nodes, NULL);
        if (!synced || !slc_versioned_array_sync(&level->parents, heap, &source->parents, NULL)) {
            return false;
        }
        level->first_free = source->first_free;
    }
    to->height = from->height;
    to->root = from->root;
    to->body_count = from->body_count;
    to->wear = from->wear;
    return !reshaped || slc_tree_reserve_like(to, heap, from);
}

bool slc_tree_sync(slc_tree *to, slc_heap *heap, const slc_tree *from) {
    if (!sync_levels(to, heap, from, 0)) {
        return false;
    }
    to->layout = from->layout;
    return true;
}

bool slc_tree_sync_outline(slc_tree *to, slc_heap *heap, const slc_tree *from, uint64_t serial) {
    return sync_levels(to, heap, from, serial);
}
