/* The kernels in plain C. */
#define SLC_PATH_SCALAR

#include "broadphase/key_kernel.h"
#include "broadphase/refit_kernel.h"
#include "broadphase/search_kernel.h"

const slc_kernels slc_kernels_scalar = {refit_nodes, encode_keys, search_trees};
