/* The query kernels in plain C. */
#define SLC_PATH_SCALAR

#include "broadphase/query_kernel.h"

const slc_query_kernels slc_query_kernels_scalar = {walk_trees, scan_leaves, sort_slots};
