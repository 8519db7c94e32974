/* The kernels in SSE2 or NEON. */
#include "broadphase/key_kernel.h"
#include "broadphase/refit_kernel.h"
#include "broadphase/search_kernel.h"

const slc_kernels slc_kernels_baseline = {refit_nodes, encode_keys, search_trees};
