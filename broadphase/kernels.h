/* The hot loops of builds and refits, compiled once for each SIMD path. */
#ifndef SLUICE_BROADPHASE_KERNELS_H
#define SLUICE_BROADPHASE_KERNELS_H

#include "base/platform/paths.h"
#include "base/share.h"
#include "broadphase/box_table.h"
#include "broadphase/tree.h"

typedef struct slc_key_coder slc_key_coder;

/* Refits some nodes of one level, and writes their boxes into their parents' lanes. The children
 * and words come from `layout`, which may be `tree` itself. Leaves take their boxes from `boxes`;
 * any other node must have had its children refitted. */
typedef void slc_refit_kernel(const slc_tree *tree, const slc_tree *layout, uint32_t level,
                              index_range nodes, slc_box_table boxes);

typedef struct slc_kernels {
    slc_refit_kernel *refit;
    /* Writes a key above each item's id. */
    void (*encode)(const slc_key_coder *coder, const uint32_t *ids, uint32_t count,
                   uint64_t *items);
} slc_kernels;

SLC_DECLARE_KERNELS(slc_kernels);

#endif
