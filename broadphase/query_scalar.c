/* The query kernels in plain C. */
#define SLC_PATH_SCALAR

#include "broadphase/packet_kernel.h"

const slc_query_kernels slc_query_kernels_scalar = {walk_trees, walk_packet, scan_leaves,
                                                    sort_slots};
