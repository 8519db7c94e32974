/* Four lanes of floats or words, over SSE2, NEON, WebAssembly's SIMD or plain C. Outside a kernel
 * file (paths.h), the path is the best that needs no run-time check. On some paths f4 and u4 are
 * structs, so they take no operators, casts or subscripts.
 *
 * All paths give the same bits: min(a, b) is `a < b ? a : b`, and max(a, b) is `a > b ? a : b`. */
#ifndef SLUICE_BASE_PLATFORM_SIMD_H
#define SLUICE_BASE_PLATFORM_SIMD_H

#include "base/platform/atomic.h"
#include "base/platform/compiler.h"

#if defined(SLC_PATH_SCALAR) || !defined(SLC_CPU_HAS_SIMD)
#include "base/platform/simd_scalar.h"
#elif defined(SLC_CPU_X64)
#include "base/platform/simd_x86.h"
#elif defined(SLC_CPU_ARM64)
#include "base/platform/simd_neon.h"
#else
#include "base/platform/simd_wasm.h"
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
 * which is all that a relaxed load promises. Volatile, or the barrier, keeps the compiler from
 * loading twice. WebAssembly promises nothing of a vector load, so with threads it spells the four
 * loads out, as do the scalar path and every path under ThreadSanitizer. */
SLC_INLINE u4 u4_load_shared(const void *lanes) {
#if defined(SLC_PATH_SCALAR) || !defined(SLC_CPU_HAS_SIMD) || defined(SLC_THREAD_SANITIZER) ||     \
    defined(__wasm_atomics__)
    _Alignas(16) uint32_t copy[4];
    for (uint32_t lane = 0; lane < 4; lane++) {
        copy[lane] = atomic_load_explicit((_Atomic uint32_t *)lanes + lane, memory_order_relaxed);
    }
    return u4_load(copy);
#elif defined(_MSC_VER)
    const u4 loaded = u4_load(lanes);
    compiler_barrier();
    return loaded;
#else
    typedef volatile u4 __attribute__((may_alias)) shared_u4;
    return *(const shared_u4 *)lanes;
#endif
}

SLC_INLINE f4 f4_load_shared(const float *lanes) {
    return f4_from_bits(u4_load_shared(lanes));
}

#endif
