/* Compiles the file that SLC_KERNEL_FILE names in plain C, unless the baseline is. See paths.h. */
#define SLC_PATH_SCALAR
#include "base/platform/compiler.h"
#include "base/platform/paths.h"

/* This copy is the reference, not the fast one. Inlining and unrolling it all, lane by lane, takes
 * ten times as long to compile. */
#undef SLC_INLINE
#define SLC_INLINE static inline
#undef SLC_UNROLL
#define SLC_UNROLL

#if defined(SLC_CPU_HAS_SIMD)
#include SLC_KERNEL_FILE
#endif
