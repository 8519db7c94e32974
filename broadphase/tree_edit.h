/* Changes a tree that no reader can see, one body or one subtree at a time. A full node splits, as
 * in Guttman's R-tree (1984), so all leaves stay at one depth whatever the order of the edits. */
#ifndef SLUICE_BROADPHASE_TREE_EDIT_H
#define SLUICE_BROADPHASE_TREE_EDIT_H

#include "broadphase/tree.h"

/* After any call that returns false for want of memory, the tree is fit only to be synced. */
typedef struct slc_tree_editor {
    slc_tree *tree;
    slc_heap *heap;
    uint64_t serial;
    versioned_array *places; /* uint32_t by slot; kept up to date as leaves change */
    const uint8_t *classes;  /* by slot */
    const uint32_t *words;   /* by class */
} slc_tree_editor;

bool slc_tree_insert(const slc_tree_editor *editor, uint32_t slot, aabb box);

/* No other body changes its place. */
void slc_tree_remove(const slc_tree_editor *editor, uint32_t place);

/* Sets a body's box, and finds it a better leaf if it has strayed from its neighbours. */
bool slc_tree_move(const slc_tree_editor *editor, uint32_t slot, aabb box);

/* Copies in a subtree that has no free nodes and is no taller than the tree. */
bool slc_tree_graft(const slc_tree_editor *editor, const slc_tree *subtree);

/* Makes the tree a copy of a subtree that has no free nodes. */
bool slc_tree_adopt(const slc_tree_editor *editor, const slc_tree *subtree);

/* Derives every word again, after `words` or `classes` has changed. */
void slc_tree_rewrite_words(const slc_tree_editor *editor);

#endif
