/* Fills body lists, and hands them to the builder. */
#include "broadphase/body_list.h"

bool slc_body_list_reserve(slc_body_list *list, slc_heap *heap, uint32_t count) {
    return array_reserve(heap, list->boxes, count + 1) &&
           array_reserve(heap, list->classes, count + 1) &&
           array_reserve(heap, list->slots, count + 1);
}

bool slc_body_list_push(slc_body_list *list, slc_heap *heap, uint32_t slot, aabb box,
                        uint32_t class_index) {
    uint32_t id = body_list_count(list) + 1;
    /* The slots go last, since their length is the list's. */
    if (!array_resize(heap, list->boxes, id + 1) || !array_resize(heap, list->classes, id + 1) ||
        !array_resize(heap, list->slots, id + 1)) {
        return false;
    }
    list->boxes[id] = box;
    list->classes[id] = (uint8_t)class_index;
    list->slots[id] = slot;
    return true;
}

static bool region_holds(const aabb *region, slc_vec3 point) {
    return point.x >= region->min.x && point.y >= region->min.y && point.z >= region->min.z &&
           point.x < region->max.x && point.y < region->max.y && point.z < region->max.z;
}

static bool gather_below(slc_body_list *list, slc_heap *heap, const slc_tree_editor *editor,
                         const aabb *region, uint32_t level, uint32_t index) {
    const slc_node *node = &tree_nodes(editor->tree, level)[index];
    for (uint32_t lane = 0; lane < 4; lane++) {
        aabb box = lane_bounds(node, lane);
        uint32_t child = node->child[lane];
        if (!child || !bounds_overlap(box, *region)) {
            continue;
        }
        bool gathered =
            level ? gather_below(list, heap, editor, region, level - 1, child)
                  : !region_holds(region, bounds_centre(box)) ||
                        slc_body_list_push(list, heap, child, box, editor->classes[child]);
        if (!gathered) {
            return false;
        }
    }
    return true;
}

bool slc_body_list_gather(slc_body_list *list, slc_heap *heap, const slc_tree_editor *editor,
                          const aabb *region) {
    const slc_tree *tree = editor->tree;
    return tree->height == 0 ||
           gather_below(list, heap, editor, region, tree->height - 1, tree->root);
}

bool slc_body_list_build_quickly(slc_body_list *list, slc_heap *heap, slc_build_desc desc) {
    uint32_t count = body_list_count(list), page_count = (count >> BOX_PAGE_SHIFT) + 1;
    if (count == 0) {
        slc_tree_clear(desc.tree, desc.serial);
        return true;
    }
    if (!array_resize(heap, list->ids, count) || !array_resize(heap, list->pages, page_count)) {
        return false;
    }
    list->boxes[0] = bounds_empty();
    list->slots[0] = 0;
    for (uint32_t i = 0; i < count; i++) {
        list->ids[i] = i + 1;
    }
    for (uint32_t page = 0; page < page_count; page++) {
        list->pages[page] = list->boxes + (size_t)page * BOX_PAGE_SIZE;
    }
    desc.input =
        (slc_build_input){list->ids, count, {list->pages}, list->classes, desc.input.words};
    desc.slots = list->slots;
    return slc_build_now(desc);
}

bool slc_body_list_build(slc_body_list *list, slc_heap *heap, slc_build_desc desc) {
    desc.by_medians = true;
    return slc_body_list_build_quickly(list, heap, desc);
}

void slc_body_list_clear(slc_body_list *list) {
    array_clear(list->slots);
}

void slc_body_list_free(slc_body_list *list, slc_heap *heap) {
    array_free(heap, list->boxes);
    array_free(heap, list->slots);
    array_free(heap, list->classes);
    array_free(heap, list->ids);
    array_free(heap, list->pages);
}
