/* The table of the step's kernels, compiled once for each SIMD path. */
#include "broadphase/key_kernel.h"
#include "broadphase/refit_kernel.h"
#include "broadphase/search_kernel.h"

SLC_DEFINE_KERNELS(slc_kernels) = {refit_nodes, encode_keys, search_trees};
