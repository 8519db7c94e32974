/* The table of the kernels that build and refit, compiled once for each SIMD path. */
#include "broadphase/key_kernel.h"
#include "broadphase/refit_kernel.h"

SLC_DEFINE_KERNELS(slc_kernels) = {refit_nodes, encode_keys};
