/* The one change that is made to a published tree: making room for a body that has moved. */
#ifndef SLUICE_BROADPHASE_WIDEN_H
#define SLUICE_BROADPHASE_WIDEN_H

#include "broadphase/tree.h"

/* Marks a leaf's lane CHILD_MOVED. Lock-free, beside queries and other movers. */
void slc_leaf_mark_moved(slc_node *leaf, uint32_t lane);

/* Also widens every box above it to hold `box`. Returns whether the body went far from its
 * neighbours, which leaves a path of boxes that many queries must follow. */
bool slc_tree_widen(const slc_tree *tree, uint32_t place, aabb box);

/* Stamps the nodes that widening at `place` may have changed, so that a sync restores them. */
void slc_tree_stamp_widened(slc_tree *tree, uint32_t place, uint64_t serial);

/* Clears the mark and refits every node above it, in a tree that no reader can see. */
void slc_tree_narrow(slc_tree *tree, uint32_t place, uint64_t serial);

#endif
