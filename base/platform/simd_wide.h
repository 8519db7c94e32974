/* Eight floats as two halves of four: one register in AVX2, and two on the other paths. */
#ifndef SLUICE_BASE_PLATFORM_SIMD_WIDE_H
#define SLUICE_BASE_PLATFORM_SIMD_WIDE_H

#include "base/platform/simd.h"

#if defined(SLC_PATH_AVX2)
#include <immintrin.h>

typedef __m256 f8;

/* clang-format off */
SLC_INLINE f8 f8_join(f4 low, f4 high) { return _mm256_set_m128(high, low); }
SLC_INLINE f4 f8_low(f8 v) { return _mm256_castps256_ps128(v); }
SLC_INLINE f4 f8_high(f8 v) { return _mm256_extractf128_ps(v, 1); }
SLC_INLINE f8 f8_sub(f8 a, f8 b) { return _mm256_sub_ps(a, b); }
SLC_INLINE f8 f8_mul(f8 a, f8 b) { return _mm256_mul_ps(a, b); }
SLC_INLINE f8 f8_max(f8 a, f8 b) { return _mm256_max_ps(a, b); }
/* clang-format on */

/* Writes four words, which begin with the lanes that are set in `mask`, and counts those. */
SLC_INLINE uint32_t u4_store_chosen(uint32_t *to, u4 v, uint32_t mask) {
    _Alignas(16) static const uint32_t lanes[16][4] = {
        {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    f4_store(to, _mm_permutevar_ps(f4_from_bits(v), u4_load(lanes[mask])));
    return count_bits(mask);
}
#else
typedef struct f8 {
    f4 low, high;
} f8;

/* clang-format off */
SLC_INLINE f8 f8_join(f4 low, f4 high) { return (f8){low, high}; }
SLC_INLINE f4 f8_low(f8 v) { return v.low; }
SLC_INLINE f4 f8_high(f8 v) { return v.high; }
SLC_INLINE f8 f8_sub(f8 a, f8 b) { return (f8){f4_sub(a.low, b.low), f4_sub(a.high, b.high)}; }
SLC_INLINE f8 f8_mul(f8 a, f8 b) { return (f8){f4_mul(a.low, b.low), f4_mul(a.high, b.high)}; }
SLC_INLINE f8 f8_max(f8 a, f8 b) { return (f8){f4_max(a.low, b.low), f4_max(a.high, b.high)}; }
/* clang-format on */

SLC_INLINE uint32_t u4_store_chosen(uint32_t *to, u4 v, uint32_t mask) {
    uint32_t words[4], count = 0;
    u4_store(words, v);
    SLC_UNROLL
    for (uint32_t lane = 0; lane < 4; lane++) {
        to[count] = words[lane];
        count += mask >> lane & 1;
    }
    return count;
}
#endif

#endif
