/* The query kernels in SSE2 or NEON. */
#include "broadphase/packet_kernel.h"

const slc_query_kernels slc_query_kernels_baseline = {walk_trees, walk_packet, scan_leaves,
                                                      sort_slots};
