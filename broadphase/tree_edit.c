/* Insertion, removal, moves and grafts. */
#include "broadphase/tree_edit.h"

#include "base/platform/simd.h"

/* About how many it takes to fill a leaf and empty it. One that has gone leaves no wear behind. */
#define EDITS_OF_A_LEAF 6u

/* The contents of one lane. */
typedef struct entry {
    aabb box;
    uint32_t child, word;
} entry;

static entry entry_at(const slc_node *node, uint32_t lane) {
    return (entry){lane_bounds(node, lane), node->child[lane], node->word[lane]};
}

static entry entry_for_node(const slc_tree *tree, uint32_t level, uint32_t index) {
    const slc_node *node = &tree_nodes(tree, level)[index];
    return (entry){node_bounds(node), index, node_word(node)};
}

static uint32_t empty_lanes(const slc_node *node) {
    return u4_mask(u4_equal(u4_load(node->child), u4_splat(0)));
}

static slc_node *edit_node(const slc_tree_editor *editor, uint32_t level, uint32_t index) {
    SLC_ASSERT(level < editor->tree->height);
    SLC_ASSERT(index != 0);
    SLC_ASSERT(index < editor->tree->levels[level].nodes.count);
    versioned_array_touch(&editor->tree->levels[level].nodes, index, editor->serial);
    return &tree_nodes(editor->tree, level)[index];
}

static void set_link(const slc_tree_editor *editor, versioned_array *links, uint32_t index,
                     uint32_t place) {
    SLC_ASSERT(index < links->count);
    ((uint32_t *)links->items)[index] = place;
    versioned_array_touch(links, index, editor->serial);
}

/* What points back from the children of `level`: the bodies' places, or the nodes' parents. */
static versioned_array *links_below(const slc_tree_editor *editor, uint32_t level) {
    return level ? &editor->tree->levels[level - 1].parents : editor->places;
}

static void set_lane(const slc_tree_editor *editor, uint32_t level, uint32_t place, entry value) {
    slc_node *node = edit_node(editor, level, place >> 2);
    lane_set_bounds(node, place & 3, value.box);
    node->child[place & 3] = value.child;
    node->word[place & 3] = value.word;
}

static void link_lane(const slc_tree_editor *editor, uint32_t level, uint32_t place, entry value) {
    SLC_ASSERT(value.child != 0);
    set_lane(editor, level, place, value);
    set_link(editor, links_below(editor, level), value.child, place);
}

static bool boxes_equal(aabb a, aabb b) {
    return a.min.x == b.min.x && a.min.y == b.min.y && a.min.z == b.min.z && a.max.x == b.max.x &&
           a.max.y == b.max.y && a.max.z == b.max.z;
}

/* Refits the ancestors of a node that changed, as far up as they differ. */
static void refit_above(const slc_tree_editor *editor, uint32_t level, uint32_t index) {
    const slc_tree *tree = editor->tree;
    for (; level + 1 < tree->height; level++) {
        uint32_t place = tree_parents(tree, level)[index];
        SLC_ASSERT(!(place & NO_PARENT));
        entry fresh = entry_for_node(tree, level, index);
        entry old = entry_at(&tree_nodes(tree, level + 1)[place >> 2], place & 3);
        SLC_ASSERT(old.child == index);
        if (fresh.word == old.word && boxes_equal(fresh.box, old.box)) {
            return;
        }
        set_lane(editor, level + 1, place, fresh);
        index = place >> 2;
    }
}

/* ---- Nodes ---- */

/* Returns an empty node with no parent, or 0. */
static uint32_t take_node(const slc_tree_editor *editor, uint32_t level_index) {
    slc_level *level = &editor->tree->levels[level_index];
    uint32_t index = level->first_free;
    if (index) {
        SLC_ASSERT(tree_parents(editor->tree, level_index)[index] & NO_PARENT);
        level->first_free = tree_parents(editor->tree, level_index)[index] & ~NO_PARENT;
    } else {
        index = level->nodes.count;
        if (!slc_versioned_array_extend(&level->nodes, editor->heap, index + 1, editor->serial) ||
            !slc_versioned_array_extend(&level->parents, editor->heap, index + 1, editor->serial)) {
            return 0;
        }
    }
    node_clear(edit_node(editor, level_index, index));
    set_link(editor, &level->parents, index, NO_PARENT);
    return index;
}

/* Puts a new level on top, with no nodes. */
static bool open_level(const slc_tree_editor *editor) {
    slc_tree *tree = editor->tree;
    if (tree->height == TREE_MAX_LEVELS) {
        return false;
    }
    slc_level *level = &tree->levels[tree->height];
    if (!slc_versioned_array_replace(&level->nodes, editor->heap, 1, editor->serial) ||
        !slc_versioned_array_replace(&level->parents, editor->heap, 1, editor->serial)) {
        return false;
    }
    level->first_free = 0;
    node_clear(tree_nodes(tree, tree->height));
    tree_parents(tree, tree->height++)[0] = NO_PARENT;
    return true;
}

/* The same, with an empty root. */
static bool add_level(const slc_tree_editor *editor) {
    slc_tree *tree = editor->tree;
    tree->root = open_level(editor) ? take_node(editor, tree->height - 1) : 0;
    return tree->root != 0;
}

/* ---- Insertion ---- */

/* Whether some of the bodies under a word meet each other. The search of a tree against itself
 * passes over a subtree where none do, so the two sorts are kept apart, as a build leaves them. */
static bool is_sociable(uint32_t word) {
    return words_meet(word, word);
}

/* Half the surface area of four boxes, plus a little of their length so that flat and thin boxes
 * still differ. */
static f4 lane_costs(const f4 size[3]) {
    f4 length = f4_add(f4_add(size[0], size[1]), size[2]);
    f4 area = f4_add(f4_mul(size[0], f4_add(size[1], size[2])), f4_mul(size[1], size[2]));
    return f4_add(area, f4_mul(f4_mul(length, length), f4_splat(1.0f / 16)));
}

/* The lane of the item's own sort that grows least. */
static uint32_t choose_lane(const slc_node *node, const entry *item) {
    f4 size[3], grown[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        f4 low = f4_load(node->min[axis]), high = f4_load(node->max[axis]);
        size[axis] = f4_max(f4_sub(high, low), f4_splat(0));
        grown[axis] = f4_sub(f4_max(high, f4_splat(v3_axis(item->box.max, axis))),
                             f4_min(low, f4_splat(v3_axis(item->box.min, axis))));
    }
    /* Counting a little of the old cost breaks ties towards the smaller lane. */
    float costs[4];
    f4_store(costs, f4_sub(lane_costs(grown), f4_mul(lane_costs(size), f4_splat(0.97f))));

    bool sociable = is_sociable(item->word);
    uint64_t best = UINT64_MAX;
    for (uint32_t lane = 0; lane < 4; lane++) {
        uint64_t empty = node->child[lane] == 0;
        uint64_t foreign = is_sociable(node->word[lane]) != sociable;
        /* The bits of a float that is not negative order as it does. */
        uint64_t rank = empty << 35 | foreign << 34 | (uint64_t)float_bits(costs[lane]) << 2 | lane;
        best = rank < best ? rank : best;
    }
    return best & 3;
}

static float box_length(aabb box) {
    slc_vec3 size = bounds_size(box);
    return size.x + size.y + size.z;
}

/* Puts the sociable entries first, and counts them. */
static uint32_t order_by_sort(entry entries[5]) {
    uint32_t sociable = 0;
    for (uint32_t i = 0; i < 5; i++) {
        const entry item = entries[i];
        if (is_sociable(item.word)) {
            entries[i] = entries[sociable];
            entries[sociable++] = item;
        }
    }
    return sociable;
}

/* Orders five entries along their longest spread, and returns how many go in the first node. */
static uint32_t order_by_place(entry entries[5]) {
    aabb spread = bounds_empty();
    for (uint32_t i = 0; i < 5; i++) {
        spread = bounds_include(spread, bounds_centre(entries[i].box));
    }
    uint32_t axis = v3_largest_axis(bounds_size(spread));
    for (uint32_t i = 1; i < 5; i++) {
        entry item = entries[i];
        float key = v3_axis(bounds_centre(item.box), axis);
        uint32_t at = i;
        for (; at > 0 && v3_axis(bounds_centre(entries[at - 1].box), axis) > key; at--) {
            entries[at] = entries[at - 1];
        }
        entries[at] = item;
    }
    aabb low = bounds_union(entries[0].box, entries[1].box);
    aabb high = bounds_union(entries[3].box, entries[4].box);
    float joining_low = box_length(bounds_union(low, entries[2].box)) - box_length(low);
    float joining_high = box_length(bounds_union(high, entries[2].box)) - box_length(high);
    return joining_low <= joining_high ? 3 : 2;
}

/* Shares a full node's lanes and `item` with a new sibling. Returns the sibling, or 0. */
static uint32_t split_node(const slc_tree_editor *editor, uint32_t level, uint32_t index,
                           entry item) {
    uint32_t sibling = take_node(editor, level);
    if (!sibling) {
        return 0;
    }
    slc_node *node = edit_node(editor, level, index);
    SLC_ASSERT(empty_lanes(node) == 0);
    entry entries[5] = {entry_at(node, 0), entry_at(node, 1), entry_at(node, 2), entry_at(node, 3),
                        item};
    const uint32_t sociable = order_by_sort(entries);
    const uint32_t kept = sociable % 5 ? sociable : order_by_place(entries);
    SLC_ASSERT(kept > 0);
    SLC_ASSERT(kept < 5);
    node_clear(node);
    for (uint32_t i = 0; i < 5; i++) {
        link_lane(editor, level, i < kept ? place_of(index, i) : place_of(sibling, i - kept),
                  entries[i]);
    }
    return sibling;
}

/* Gives `item` a lane in some node of `level`. */
static bool insert_entry(const slc_tree_editor *editor, uint32_t level, entry item) {
    SLC_ASSERT(level < editor->tree->height);
    slc_tree *tree = editor->tree;
    tree->layout = editor->serial;
    uint32_t index = tree->root;
    for (uint32_t above = tree->height - 1; above > level; above--) {
        const slc_node *node = &tree_nodes(tree, above)[index];
        index = node->child[choose_lane(node, &item)];
        SLC_ASSERT(index != 0);
    }
    while (!empty_lanes(&tree_nodes(tree, level)[index])) {
        uint32_t sibling = split_node(editor, level, index, item);
        if (!sibling) {
            return false;
        }
        uint32_t place = tree_parents(tree, level)[index];
        if (place == NO_PARENT) {
            if (!add_level(editor)) {
                return false;
            }
            place = place_of(tree->root, 0);
        }
        link_lane(editor, level + 1, place, entry_for_node(tree, level, index));
        item = entry_for_node(tree, level, sibling);
        index = place >> 2;
        level++;
    }
    uint32_t lane = lowest_bit(empty_lanes(&tree_nodes(tree, level)[index]));
    link_lane(editor, level, place_of(index, lane), item);
    refit_above(editor, level, index);
    return true;
}

/* Whether the tree has no body of the item's class, and no subtree of its sort. */
static bool is_first_of_its_sort(const slc_tree *tree, entry item) {
    const slc_node *root = tree_root(tree);
    return !(node_word(root) & item.word & WORD_CLASS_BITS) &&
           is_sociable(root->word[choose_lane(root, &item)]) != is_sociable(item.word);
}

/* Hangs a body from the root, under nodes of its own. */
static bool insert_apart(const slc_tree_editor *editor, entry item) {
    const uint32_t top = editor->tree->height - 1;
    for (uint32_t level = 0; level < top; level++) {
        const uint32_t index = take_node(editor, level);
        if (!index) {
            return false;
        }
        link_lane(editor, level, place_of(index, 0), item);
        item.child = index;
    }
    return insert_entry(editor, top, item);
}

bool slc_tree_insert(const slc_tree_editor *editor, uint32_t slot, aabb box) {
    SLC_ASSERT(slot != 0);
    SLC_ASSERT(box.min.x <= box.max.x);
    slc_tree *tree = editor->tree;
    tree->layout = editor->serial;
    if (tree->height == 0 && !add_level(editor)) {
        return false;
    }
    tree->body_count++;
    tree->wear.edits++;
    const entry item = {box, slot, editor->words[editor->classes[slot]]};
    return is_first_of_its_sort(tree, item) ? insert_apart(editor, item)
                                            : insert_entry(editor, 0, item);
}

/* ---- Removal and moves ---- */

static void drop_needless_roots(const slc_tree_editor *editor) {
    slc_tree *tree = editor->tree;
    while (tree->height > 1 && count_bits(empty_lanes(tree_root(tree))) == 3) {
        const slc_node *root = tree_root(tree);
        tree->root = root->child[lowest_bit(~empty_lanes(root))];
        tree->height--;
        set_link(editor, &tree->levels[tree->height - 1].parents, tree->root, NO_PARENT);
    }
}

void slc_tree_remove(const slc_tree_editor *editor, uint32_t place) {
    SLC_ASSERT(editor->tree->body_count > 0);
    SLC_ASSERT(tree_nodes(editor->tree, 0)[place >> 2].child[place & 3] != 0);
    slc_tree *tree = editor->tree;
    tree->layout = editor->serial;
    tree->wear.edits++;
    if (--tree->body_count == 0) {
        slc_tree_clear(tree, editor->serial);
        return;
    }
    for (uint32_t level = 0;; level++) {
        uint32_t index = place >> 2;
        set_lane(editor, level, place, (entry){.box = bounds_empty()});
        if (empty_lanes(&tree_nodes(tree, level)[index]) != 0xF) {
            refit_above(editor, level, index);
            break;
        }
        tree->wear.edits -= min_u32(tree->wear.edits, level ? 0 : EDITS_OF_A_LEAF);
        place = tree_parents(tree, level)[index];
        set_link(editor, &tree->levels[level].parents, index,
                 NO_PARENT | tree->levels[level].first_free);
        tree->levels[level].first_free = index;
    }
    drop_needless_roots(editor);
}

/* The leaf's length, to the power of two below it. */
static uint32_t leaf_magnitude(const slc_node *leaf) {
    return float_bits(box_length(node_bounds(leaf))) >> 23;
}

bool slc_tree_move(const slc_tree_editor *editor, uint32_t slot, aabb box) {
    uint32_t place = ((const uint32_t *)editor->places->items)[slot];
    slc_node *leaf = edit_node(editor, 0, place >> 2);
    SLC_ASSERT(leaf->child[place & 3] == slot);
    uint32_t magnitude = leaf_magnitude(leaf);
    lane_set_bounds(leaf, place & 3, box);
    /* Asking only when the leaf passes a power of two needs no state, and catches a slow drift as
     * surely as a jump. A body alone in its leaf is judged by the node above. */
    bool strayed = leaf_magnitude(leaf) > magnitude;
    if (editor->tree->height > 1 && count_bits(empty_lanes(leaf)) == 3) {
        slc_node *above =
            &tree_nodes(editor->tree, 1)[tree_parents(editor->tree, 0)[place >> 2] >> 2];
        strayed = !bounds_overlap(box, node_bounds(above));
    }
    if (strayed) {
        slc_tree_remove(editor, place);
        return slc_tree_insert(editor, slot, box);
    }
    refit_above(editor, 0, place >> 2);
    return true;
}

/* ---- Whole subtrees ---- */

static uint32_t word_of_child(const slc_tree_editor *editor, uint32_t level, uint32_t child) {
    if (level) {
        return node_word(&tree_nodes(editor->tree, level - 1)[child]);
    }
    return child ? editor->words[editor->classes[child]] : 0;
}

/* Returns the copy of the node, or 0. */
static uint32_t copy_subtree(const slc_tree_editor *editor, const slc_tree *subtree, uint32_t level,
                             uint32_t index) {
    const slc_node *source = &tree_nodes(subtree, level)[index];
    uint32_t copy = take_node(editor, level);
    for (uint32_t lane = 0; copy && lane < 4; lane++) {
        entry item = entry_at(source, lane);
        if (!item.child) {
            continue;
        }
        if (level) {
            item.child = copy_subtree(editor, subtree, level - 1, item.child);
            if (!item.child) {
                return 0;
            }
        }
        item.word = word_of_child(editor, level, item.child);
        link_lane(editor, level, place_of(copy, lane), item);
    }
    return copy;
}

bool slc_tree_graft(const slc_tree_editor *editor, const slc_tree *subtree) {
    SLC_ASSERT(subtree->height > 0);
    SLC_ASSERT(subtree->height <= editor->tree->height);
    slc_tree *tree = editor->tree;
    tree->layout = editor->serial;
    uint32_t top = subtree->height - 1;
    if (subtree->height == tree->height) {
        entry old_root = entry_for_node(tree, top, tree->root);
        if (!add_level(editor)) {
            return false;
        }
        link_lane(editor, top + 1, place_of(tree->root, 0), old_root);
    }
    uint32_t copy = copy_subtree(editor, subtree, top, subtree->root);
    tree->body_count += subtree->body_count;
    tree->wear.edits += subtree->body_count;
    return copy && insert_entry(editor, top + 1, entry_for_node(tree, top, copy));
}

static bool copy_whole(const slc_tree_editor *editor, versioned_array *to,
                       const versioned_array *from) {
    if (!slc_versioned_array_replace(to, editor->heap, from->count, editor->serial)) {
        return false;
    }
    memcpy(to->items, from->items, (size_t)from->count * from->item_size);
    return true;
}

bool slc_tree_adopt(const slc_tree_editor *editor, const slc_tree *subtree) {
    SLC_ASSERT(subtree->height > 0);
    slc_tree *tree = editor->tree;
    slc_tree_clear(tree, editor->serial);
    for (uint32_t index = 0; index < subtree->height; index++) {
        slc_level *level = &tree->levels[index];
        SLC_ASSERT(subtree->levels[index].first_free == 0);
        level->first_free = 0;
        if (!copy_whole(editor, &level->nodes, &subtree->levels[index].nodes) ||
            !copy_whole(editor, &level->parents, &subtree->levels[index].parents)) {
            return false;
        }
    }
    tree->height = subtree->height;
    tree->root = subtree->root;
    tree->body_count = subtree->body_count;
    tree->wear = subtree->wear;
    slc_tree_rewrite_words(editor);
    const slc_node *leaves = tree_nodes(tree, 0);
    for (uint32_t place = 4; place < tree->levels[0].nodes.count * 4; place++) {
        const uint32_t slot = leaves[place >> 2].child[place & 3];
        if (slot) {
            set_link(editor, editor->places, slot, place);
        }
    }
    return slc_tree_reserve_like(tree, editor->heap, tree);
}

void slc_tree_rewrite_words(const slc_tree_editor *editor) {
    slc_tree *tree = editor->tree;
    tree->layout = editor->serial;
    for (uint32_t level = 0; level < tree->height; level++) {
        versioned_array_touch_all(&tree->levels[level].nodes, editor->serial);
        slc_node *nodes = tree_nodes(tree, level);
        for (uint32_t index = 1; index < tree->levels[level].nodes.count; index++) {
            for (uint32_t lane = 0; lane < 4; lane++) {
                nodes[index].word[lane] = word_of_child(editor, level, nodes[index].child[lane]);
            }
        }
    }
}
