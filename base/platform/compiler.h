/* Everything that differs between compilers, except SIMD. */
#ifndef SLUICE_BASE_PLATFORM_COMPILER_H
#define SLUICE_BASE_PLATFORM_COMPILER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define SLC_INLINE static inline __attribute__((always_inline))
#define SLC_NOINLINE __attribute__((noinline))
#define SLC_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SLC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define SLC_UNROLL _Pragma("GCC unroll 8")
#define SLC_PREFETCH(address) prefetch_line(address)

/* To MinGW's gcc, `printf` means the old Windows dialect, which has no %zu. */
#if defined(__MINGW32__) && !defined(__clang__)
#define SLC_PRINTF(format_at, first_at) __attribute__((format(gnu_printf, format_at, first_at)))
#else
#define SLC_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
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

/* Without the asm, gcc takes a function that only prefetches for one with no effect, and drops it.
 */
SLC_INLINE void prefetch_line(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile("");
}

/* `bits` must not be zero. */
static inline uint32_t lowest_bit(uint64_t bits) {
    return (uint32_t)__builtin_ctzll(bits);
}

/* How many bits it takes to write `value`: 0 for 0. */
static inline uint32_t bit_width(uint32_t value) {
    return 63u - (uint32_t)__builtin_clzll((uint64_t)value << 1 | 1u);
}

static inline uint32_t count_bits(uint32_t bits) {
    return (uint32_t)__builtin_popcount(bits);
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
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
