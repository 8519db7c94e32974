/* The kernels in AVX2. */
#include "base/platform/compiler.h"

#if defined(__x86_64__)
#define SLC_PATH_AVX2

#include "broadphase/key_kernel.h"
#include "broadphase/refit_kernel.h"
#include "broadphase/search_kernel.h"

const slc_kernels slc_kernels_avx2 = {refit_nodes, encode_keys, search_trees};
#endif
