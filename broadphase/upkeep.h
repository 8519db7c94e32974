/* Keeps a tree good as bodies come and go: chooses between inserting, grafting and rebuilding, and
 * renews a large tree a region at a time. All of it runs on the calling thread. */
#ifndef SLUICE_BROADPHASE_UPKEEP_H
#define SLUICE_BROADPHASE_UPKEEP_H

#include "broadphase/body_list.h"

/* Working memory. Set the first two, and zero the rest. */
typedef struct build_scratch {
    slc_scratch *scratch; /* its heap holds the rest too */
    const slc_kernels *kernels;
    slc_body_list list;
    slc_tree *subtree;
} build_scratch;

void slc_build_scratch_free(build_scratch *workspace);

/* Whether adding `arrivals` singly would cost more than building the whole tree. */
static inline bool arrivals_call_for_rebuild(const slc_tree *tree, uint32_t arrivals) {
    return (uint64_t)arrivals * 4 > tree->body_count;
}

/* Whether it has been edited so much that it should be built again. */
bool slc_tree_is_worn(const slc_tree *tree);

/* Each returns false if memory runs out, and the tree is then fit only to be synced. */

/* Adds the bodies of `arrivals`, which it may overwrite. */
bool slc_tree_add_list(build_scratch *workspace, const slc_tree_editor *editor,
                       slc_body_list *arrivals);

/* Adds the bodies of a subtree that is not empty and has no free nodes. */
bool slc_tree_add_subtree(build_scratch *workspace, const slc_tree_editor *editor,
                          const slc_tree *subtree);

/* Rebuilds the next of the array `*regions`, which it first fills if that is empty. */
bool slc_tree_renew_region(build_scratch *workspace, const slc_tree_editor *editor, aabb **regions);

#endif
