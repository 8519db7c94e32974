/* Everything that differs between compilers, except SIMD. */
#ifndef SLUICE_BASE_PLATFORM_COMPILER_H
#define SLUICE_BASE_PLATFORM_COMPILER_H

#include "base/platform/target.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* clang-cl takes Microsoft's side of each test here, so that it tests what MSVC compiles. */
#if defined(_MSC_VER)
#include <intrin.h>

#if !defined(__clang__)
#pragma fp_contract(off)
#endif

#define SLC_INLINE static __forceinline
#define SLC_NOINLINE __declspec(noinline)
#define SLC_LIKELY(condition) (!!(condition))
#define SLC_UNLIKELY(condition) (!!(condition))
#else
#define SLC_INLINE static inline __attribute__((always_inline))
#define SLC_NOINLINE __attribute__((noinline))
#define SLC_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SLC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#endif

/* Unoptimised, gcc warns that it ignores some of these. */
#if defined(__OPTIMIZE__)
#define SLC_UNROLL _Pragma("GCC unroll 8")
#else
#define SLC_UNROLL
#endif

#define SLC_PREFETCH(address) prefetch_line(address)

/* To MinGW's gcc, `printf` means the old Windows dialect, which has no %zu. */
#if defined(__MINGW32__) && !defined(__clang__)
#define SLC_PRINTF(format_at, first_at) __attribute__((format(gnu_printf, format_at, first_at)))
#elif defined(__GNUC__) || defined(__clang__)
#define SLC_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#else
#define SLC_PRINTF(format_at, first_at)
#endif

#define SLC_CACHE_LINE 64
#define SLC_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#if defined(__SANITIZE_THREAD__)
#define SLC_THREAD_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define SLC_THREAD_SANITIZER 1
#endif
#endif

/* The compiler moves no load or store across this. The CPU still may. */
SLC_INLINE void compiler_barrier(void) {
#if defined(__GNUC__) || defined(__clang__)
    __asm__ volatile("" : : : "memory");
#else
    _ReadWriteBarrier();
#endif
}

SLC_INLINE void prefetch_line(const void *address) {
#if !defined(_MSC_VER)
    __builtin_prefetch(address);
    /* Or gcc takes a function that only prefetches for one with no effect, and drops it. */
    __asm__ volatile("");
#elif defined(SLC_CPU_X64)
    _mm_prefetch((const char *)address, _MM_HINT_T0);
#else
    (void)address;
#endif
}

/* For what is needed later, and would crowd the nearest cache until then. */
SLC_INLINE void prefetch_far(const void *address) {
#if !defined(_MSC_VER)
    __builtin_prefetch(address, 0, 2);
    __asm__ volatile("");
#elif defined(SLC_CPU_X64)
    _mm_prefetch((const char *)address, _MM_HINT_T1);
#else
    (void)address;
#endif
}

/* `bits` must not be zero. */
static inline uint32_t lowest_bit(uint64_t bits) {
#if defined(_MSC_VER)
    unsigned long index;
    _BitScanForward64(&index, bits);
    return index;
#else
    return (uint32_t)__builtin_ctzll(bits);
#endif
}

/* How many bits it takes to write `value`: 0 for 0. */
static inline uint32_t bit_width(uint32_t value) {
    const uint64_t never_zero = (uint64_t)value << 1 | 1u;
#if defined(_MSC_VER)
    unsigned long index;
    _BitScanReverse64(&index, never_zero);
    return index;
#else
    return 63u - (uint32_t)__builtin_clzll(never_zero);
#endif
}

/* Whether counting bits is one instruction. The baseline of x86-64 has none for it. */
#if defined(SLC_CPU_WASM) || (defined(SLC_CPU_X64) && defined(SLC_PATH_AVX2))
#define SLC_FAST_BIT_COUNT 1
#else
#define SLC_FAST_BIT_COUNT 0
#endif

static inline uint32_t count_bits_64(uint64_t bits) {
#if SLC_FAST_BIT_COUNT && defined(_MSC_VER)
    return (uint32_t)__popcnt64(bits);
#elif SLC_FAST_BIT_COUNT
    return (uint32_t)__builtin_popcountll(bits);
#else
    bits -= bits >> 1 & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + (bits >> 2 & 0x3333333333333333u);
    return (uint32_t)(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0Fu) * 0x0101010101010101u >> 56);
#endif
}

static inline uint32_t count_bits(uint32_t bits) {
    return count_bits_64(bits);
}

static inline uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* An integer that orders as the float does. */
static inline uint32_t float_ordered_bits(float value) {
    const uint32_t bits = float_bits(value);
    return bits ^ ((0u - (bits >> 31)) | 0x80000000u);
}

/* Unlike ==, it tells 0 from -0. */
static inline bool same_bits(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

static inline uint32_t min_u32(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static inline uint32_t max_u32(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static inline uint32_t divide_up(uint32_t count, uint32_t size) {
    return (uint32_t)(((uint64_t)count + size - 1) / size);
}

/* Tells the core that this is a spin loop. */
static inline void cpu_relax(void) {
#if defined(SLC_CPU_X64) && defined(_MSC_VER)
    _mm_pause();
#elif defined(SLC_CPU_X64)
    __builtin_ia32_pause();
#elif defined(SLC_CPU_ARM64) && defined(_MSC_VER)
    __yield();
#elif defined(SLC_CPU_ARM64)
    __asm__ volatile("yield");
#endif
}

/* For builds that are only tested. With sanitizers, the kernels compile four times as fast. */
#if defined(SLC_NO_FORCED_INLINING)
#undef SLC_INLINE
#define SLC_INLINE static inline
#undef SLC_UNROLL
#define SLC_UNROLL
#endif

#endif
