/* Orders a run of bodies along the curve, and cuts it into nodes where the curve jumps farthest. */
#ifndef SLUICE_BROADPHASE_GROUPING_H
#define SLUICE_BROADPHASE_GROUPING_H

#include "broadphase/kernels.h"
#include "broadphase/keys.h"

/* A gap says how far the curve jumps after an item: higher is farther. */
#define GAP_BETWEEN_GROUPS 250u /* and above: the bits over the Morton code differ */
#define GAP_AT_END 255u

/* Cutting reads this many gaps beyond the last. */
#define GAP_PADDING 4u

uint8_t slc_gap_between(const slc_key_coder *coder, uint64_t item, uint64_t next);

/* Sorts `items` by key and writes the gap after each. Bodies that crowd one cell are sorted again
 * on a grid of their own, so no spread of density leaves a part of the tree unordered.
 * `spare` has room for as many items. */
void slc_order_items(const slc_kernels *kernels, const slc_key_coder *coder, uint64_t *items,
                     uint64_t *spare, uint32_t count, uint8_t *gaps);

/* Cuts `count` items into nodes of two to four, and writes each node's size. It leaves an item
 * alone only at the end, or at a gap between groups if `keep_groups` is set. `gaps` becomes the
 * gaps after the nodes. Returns how many there are. */
uint32_t slc_cut_nodes(uint8_t *gaps, uint32_t count, bool keep_groups, uint8_t *sizes);

#endif
