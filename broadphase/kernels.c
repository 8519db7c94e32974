/* Chooses the SIMD path. */
#include "broadphase/kernels.h"

#include "base/platform/cpu.h"

const slc_kernels *slc_kernels_choose(slc_simd *simd) {
#if defined(__x86_64__)
    const slc_simd baseline = SLC_SIMD_SSE2;
    if ((*simd == SLC_SIMD_AUTO || *simd == SLC_SIMD_AVX2) && slc_cpu_has_avx2()) {
        *simd = SLC_SIMD_AVX2;
        return &slc_kernels_avx2;
    }
#else
    const slc_simd baseline = SLC_SIMD_NEON;
#endif
    if (*simd == SLC_SIMD_AUTO || *simd == baseline) {
        *simd = baseline;
        return &slc_kernels_baseline;
    }
    return *simd == SLC_SIMD_SCALAR ? &slc_kernels_scalar : NULL;
}
