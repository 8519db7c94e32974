/* Compiles the file that SLC_KERNEL_FILE names for AVX-512, which is the AVX2 path but for what
 * says otherwise. See paths.h. */
#define SLC_PATH_AVX512
#include "base/platform/path_avx2.h"
