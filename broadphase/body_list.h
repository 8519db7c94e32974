/* Bodies with their boxes, gathered to be inserted into a tree or built into one. */
#ifndef SLUICE_BROADPHASE_BODY_LIST_H
#define SLUICE_BROADPHASE_BODY_LIST_H

#include "broadphase/build.h"
#include "broadphase/tree_edit.h"

/* Zeroed, it is empty. Entries are numbered from 1, since id 0 means none. */
typedef struct slc_body_list {
    aabb *boxes; /* arrays, all of one length */
    uint32_t *slots;
    uint8_t *classes;
    uint32_t *ids; /* arrays that a build fills */
    const aabb **pages;
} slc_body_list;

static inline uint32_t body_list_count(const slc_body_list *list) {
    return list->slots ? max_u32(array_length(list->slots), 1) - 1 : 0;
}

/* Makes room for `count` bodies in all. */
bool slc_body_list_reserve(slc_body_list *list, slc_heap *heap, uint32_t count);

bool slc_body_list_push(slc_body_list *list, slc_heap *heap, uint32_t slot, aabb box,
                        uint32_t class_index);

/* Adds the tree's bodies whose centres are at or above region->min and below region->max. */
bool slc_body_list_gather(slc_body_list *list, slc_heap *heap, const slc_tree_editor *editor,
                          const aabb *region);

/* Builds desc.tree from the list, on this thread. Of desc.input only the words are given. */
bool slc_body_list_build(slc_body_list *list, slc_heap *heap, slc_build_desc desc);

/* The same by keys, not medians, for a tree that will be walked little. */
bool slc_body_list_build_quickly(slc_body_list *list, slc_heap *heap, slc_build_desc desc);

void slc_body_list_clear(slc_body_list *list);
void slc_body_list_free(slc_body_list *list, slc_heap *heap);

#endif
