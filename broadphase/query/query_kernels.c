/* The table of the queries' kernels, compiled once for each SIMD path. */
#include "broadphase/query/packet_kernel.h"

SLC_DEFINE_KERNELS(slc_query_kernels) = {walk_trees, walk_packet, scan_leaves, sort_slots};
