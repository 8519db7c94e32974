/* Divides space into regions that hold about equal shares of a tree's bodies, so that a large tree
 * can be rebuilt one region a step. */
#ifndef SLUICE_BROADPHASE_REGIONS_H
#define SLUICE_BROADPHASE_REGIONS_H

#include "base/scratch.h"
#include "broadphase/tree.h"

static inline aabb region_of_everything(void) {
    return (aabb){v3_splat(-INFINITY), v3_splat(INFINITY)};
}

/* Fills the array `*regions` with half-open boxes that tile all space. */
bool slc_regions_plan(aabb **regions, slc_scratch *scratch, const slc_tree *tree);

#endif
