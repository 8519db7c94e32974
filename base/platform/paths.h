/* Compiles a kernel once for each SIMD path, and chooses between the copies at run time.
 *
 * A kernel is written against simd.h, in a source whose name ends in _kernels.c. The build compiles
 * that file for the baseline, which needs no run-time check, and again through path_scalar.h and
 * path_avx2.h. All that it defines is static, except one table of functions:
 *
 *   in a header    typedef struct slc_x_kernels { void (*run)(...); } slc_x_kernels;
 *                  SLC_DECLARE_KERNELS(slc_x_kernels);
 *   x_kernels.c    SLC_DEFINE_KERNELS(slc_x_kernels) = {run};
 *   a caller       SLC_KERNELS_FOR(slc_x_kernels, simd)->run(...); */
#ifndef SLUICE_BASE_PLATFORM_PATHS_H
#define SLUICE_BASE_PLATFORM_PATHS_H

#include "base/platform/target.h"

#include <sluice/world.h>

/* The fastest path of this machine. Cheap after the first call. */
slc_simd slc_simd_best(void);

/* Turns SLC_SIMD_AUTO into the best path. False if this machine lacks the one that is named. */
bool slc_simd_resolve(slc_simd *simd);

#define SLC_DECLARE_KERNELS(table)                                                                 \
    extern const table table##_scalar, table##_baseline, table##_avx2, table##_avx512

#if defined(SLC_PATH_AVX512)
#define SLC_DEFINE_KERNELS(table) const table table##_avx512
#elif defined(SLC_PATH_AVX2)
#define SLC_DEFINE_KERNELS(table) const table table##_avx2
#elif defined(SLC_PATH_SCALAR)
#define SLC_DEFINE_KERNELS(table) const table table##_scalar
#else
#define SLC_DEFINE_KERNELS(table) const table table##_baseline
#endif

/* The address of the table for a path that has been resolved. */
#if defined(SLC_CPU_X64)
#define SLC_KERNELS_FOR(table, simd)                                                               \
    ((simd) == SLC_SIMD_AVX2 || (simd) == SLC_SIMD_AVX512 ? &table##_avx2                          \
     : (simd) == SLC_SIMD_SCALAR                          ? &table##_scalar                        \
                                                          : &table##_baseline)
#elif defined(SLC_CPU_HAS_SIMD)
#define SLC_KERNELS_FOR(table, simd)                                                               \
    ((simd) == SLC_SIMD_SCALAR ? &table##_scalar : &table##_baseline)
#else
#define SLC_KERNELS_FOR(table, simd) ((void)(simd), &table##_baseline)
#endif

/* The same for the kernels of the broad phase and of solids, which are also compiled for AVX-512.
 */
#if defined(SLC_CPU_X64)
#define SLC_WIDEST_KERNELS_FOR(table, simd)                                                        \
    ((simd) == SLC_SIMD_AVX512 ? &table##_avx512 : SLC_KERNELS_FOR(table, simd))
#else
#define SLC_WIDEST_KERNELS_FOR SLC_KERNELS_FOR
#endif

#endif
