/* Four lanes of floats or words, over SSE2, NEON or plain C. A kernel is written once against this
 * header, and compiled for each path by a small file that defines one of SLC_PATH_SCALAR, _SSE2,
 * _AVX2 or _NEON first. Without one, the path is the best that needs no run-time check.
 *
 * All paths give the same bits: min(a, b) is `a < b ? a : b`, and max(a, b) is `a > b ? a : b`. */
#ifndef SLUICE_BASE_PLATFORM_SIMD_H
#define SLUICE_BASE_PLATFORM_SIMD_H

#include "base/platform/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>

#if defined(SLC_PATH_SCALAR)
#include "base/platform/simd_scalar.h"
#elif defined(__x86_64__)
#include "base/platform/simd_x86.h"
#else
#include "base/platform/simd_neon.h"
#endif

/* `chosen` in the lanes where `mask` is all ones, and `other` where it is zero. */
SLC_INLINE f4 f4_select(u4 mask, f4 chosen, f4 other) {
    return f4_from_bits(u4_or(u4_and(mask, f4_bits(chosen)), u4_without(f4_bits(other), mask)));
}

SLC_INLINE f4 f4_abs(f4 v) {
    return f4_from_bits(u4_and(f4_bits(v), u4_splat(0x7FFFFFFFu)));
}

/* Loads four aligned lanes that other threads may be writing with relaxed atomics. C has no atomic
 * vector load, but on x86-64 and AArch64 each aligned 32-bit lane of a plain one is read whole,
 * which is all that a relaxed load promises. Volatile keeps the compiler from loading twice. The
 * scalar path, and every path under ThreadSanitizer, spells those loads out. */
SLC_INLINE u4 u4_load_shared(const void *lanes) {
#if defined(SLC_PATH_SCALAR) || defined(SLC_THREAD_SANITIZER)
    _Alignas(16) uint32_t copy[4];
    for (uint32_t lane = 0; lane < 4; lane++) {
        copy[lane] =
            atomic_load_explicit((const _Atomic uint32_t *)lanes + lane, memory_order_relaxed);
    }
    return u4_load(copy);
#else
    typedef volatile u4 __attribute__((may_alias)) shared_u4;
    return *(const shared_u4 *)lanes;
#endif
}

SLC_INLINE f4 f4_load_shared(const float *lanes) {
    return f4_from_bits(u4_load_shared(lanes));
}

#endif
