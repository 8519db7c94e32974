/* Inserts, grafts and rebuilds. */
#include "broadphase/upkeep.h"

#include "broadphase/regions.h"

/* A subtree that overlaps more nodes of its own height than this is too scattered to graft: every
 * query in its reach would have to walk it as well. */
#define MOST_OVERLAPPED_PEERS 24u

void slc_build_scratch_free(build_scratch *workspace) {
    slc_body_list_free(&workspace->list, workspace->scratch->heap);
    slc_tree_destroy(workspace->subtree, workspace->scratch->heap);
    workspace->subtree = NULL;
}

static bool is_too_tall(const slc_tree *tree) {
    return tree->height > bit_width(tree->body_count) + 2;
}

bool slc_tree_is_worn(const slc_tree *tree) {
    return tree->wear.edits > tree->body_count / 4 + 4 || is_too_tall(tree);
}

static bool build(const build_scratch *workspace, const slc_tree_editor *editor,
                  slc_body_list *list, slc_tree *tree) {
    bool in_place = tree == editor->tree;
    slc_heap *heap = workspace->scratch->heap;
    return slc_body_list_build(list, heap,
                               (slc_build_desc){.tree = tree,
                                                .heap = in_place ? editor->heap : heap,
                                                .scratch = workspace->scratch,
                                                .kernels = workspace->kernels,
                                                .serial = editor->serial,
                                                .input.words = editor->words,
                                                .places = in_place ? editor->places : NULL});
}

static bool gather_all(const build_scratch *workspace, const slc_tree_editor *editor,
                       slc_body_list *list) {
    aabb everything = region_of_everything();
    return slc_body_list_gather(list, workspace->scratch->heap, editor, &everything);
}

bool slc_tree_add_list(build_scratch *workspace, const slc_tree_editor *editor,
                       slc_body_list *arrivals) {
    uint32_t count = body_list_count(arrivals);
    if (arrivals_call_for_rebuild(editor->tree, count)) {
        return gather_all(workspace, editor, arrivals) &&
               build(workspace, editor, arrivals, editor->tree);
    }
    for (uint32_t id = 1; id <= count; id++) {
        if (!slc_tree_insert(editor, arrivals->slots[id], arrivals->boxes[id])) {
            return false;
        }
    }
    return true;
}

/* Counts the lanes of level `wanted` that overlap `box`, until there are too many. */
static uint32_t count_overlapping(const slc_tree *tree, uint32_t level, uint32_t index,
                                  uint32_t wanted, aabb box) {
    SLC_ASSERT(level >= wanted);
    const slc_node *node = &tree_nodes(tree, level)[index];
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < 4 && count <= MOST_OVERLAPPED_PEERS; lane++) {
        if (bounds_overlap(lane_bounds(node, lane), box)) {
            count += level == wanted
                         ? 1
                         : count_overlapping(tree, level - 1, node->child[lane], wanted, box);
        }
    }
    return count;
}

static bool is_scattered(const slc_tree *subtree, const slc_tree *tree) {
    return subtree->height < tree->height &&
           count_overlapping(tree, tree->height - 1, tree->root, subtree->height,
                             node_bounds(tree_root(subtree))) > MOST_OVERLAPPED_PEERS;
}

/* A tree that is the shorter of the two gives way, and its own bodies are added again. */
static bool join(build_scratch *workspace, const slc_tree_editor *editor, const slc_tree *subtree) {
    if (subtree->height <= editor->tree->height) {
        return slc_tree_graft(editor, subtree);
    }
    slc_body_list_clear(&workspace->list);
    return gather_all(workspace, editor, &workspace->list) && slc_tree_adopt(editor, subtree) &&
           slc_tree_add_list(workspace, editor, &workspace->list);
}

bool slc_tree_add_subtree(build_scratch *workspace, const slc_tree_editor *editor,
                          const slc_tree *subtree) {
    if (!is_scattered(subtree, editor->tree)) {
        return join(workspace, editor, subtree);
    }
    const slc_node *leaves = tree_nodes(subtree, 0);
    for (uint32_t place = 4; place < subtree->levels[0].nodes.count * 4; place++) {
        uint32_t slot = leaves[place >> 2].child[place & 3];
        if (slot && !slc_tree_insert(editor, slot, lane_bounds(&leaves[place >> 2], place & 3))) {
            return false;
        }
    }
    return true;
}

static bool replace_with_subtree(build_scratch *workspace, const slc_tree_editor *editor) {
    SLC_ASSERT(body_list_count(&workspace->list) < editor->tree->body_count);
    slc_body_list *list = &workspace->list;
    if (!workspace->subtree) {
        workspace->subtree = slc_tree_create(workspace->scratch->heap);
    }
    if (!workspace->subtree || !build(workspace, editor, list, workspace->subtree)) {
        return false;
    }
    uint32_t edits = editor->tree->wear.edits;
    for (uint32_t id = 1; id <= body_list_count(list); id++) {
        slc_tree_remove(editor, ((const uint32_t *)editor->places->items)[list->slots[id]]);
    }
    bool joined = join(workspace, editor, workspace->subtree);
    editor->tree->wear.edits = edits;
    return joined;
}

bool slc_tree_renew_region(build_scratch *workspace, const slc_tree_editor *editor,
                           aabb **regions) {
    slc_tree *tree = editor->tree;
    aabb region = region_of_everything();
    if (is_too_tall(tree) || tree->height == 0) {
        array_clear(*regions);
    } else {
        if (array_length(*regions) == 0) {
            if (!slc_regions_plan(regions, workspace->scratch, tree)) {
                return false;
            }
            tree->wear.edits = 0;
        }
        region = array_pop(*regions);
    }
    slc_body_list_clear(&workspace->list);
    if (!slc_body_list_gather(&workspace->list, workspace->scratch->heap, editor, &region)) {
        return false;
    }
    uint32_t count = body_list_count(&workspace->list);
    SLC_ASSERT(count <= tree->body_count);
    if (count == tree->body_count) {
        return build(workspace, editor, &workspace->list, tree);
    }
    return count == 0 || replace_with_subtree(workspace, editor);
}
