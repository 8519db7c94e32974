/* The query kernels in AVX2. */
#include "base/platform/compiler.h"

#if defined(__x86_64__)
#define SLC_PATH_AVX2

#include "broadphase/packet_kernel.h"

const slc_query_kernels slc_query_kernels_avx2 = {walk_trees, walk_packet, scan_leaves, sort_slots};
#endif
