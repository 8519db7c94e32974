/* Compiles the file that SLC_KERNEL_FILE names in plain C, unless the baseline is. See paths.h. */
#define SLC_PATH_SCALAR
#include "base/platform/paths.h"

#if defined(SLC_CPU_HAS_SIMD)
#include SLC_KERNEL_FILE
#endif
