/* Compiles the file that SLC_KERNEL_FILE names for AVX2, on a CPU that may have it. See paths.h. */
#define SLC_PATH_AVX2
#include "base/platform/paths.h"

#if defined(SLC_CPU_X64)
#include SLC_KERNEL_FILE
#endif
