/* base/platform/simd.h on x86-64. A comparison gives all ones or all zeros in each lane. */
#ifndef SLUICE_BASE_PLATFORM_SIMD_X86_H
#define SLUICE_BASE_PLATFORM_SIMD_X86_H

#include "base/platform/compiler.h"

#include <emmintrin.h>

typedef __m128 f4;
typedef __m128i u4;

/* clang-format off */
SLC_INLINE f4 f4_load(const void *lanes) { return _mm_loadu_ps(lanes); }
SLC_INLINE void f4_store(void *lanes, f4 v) { _mm_storeu_ps(lanes, v); }
SLC_INLINE f4 f4_splat(float value) { return _mm_set1_ps(value); }
SLC_INLINE f4 f4_add(f4 a, f4 b) { return _mm_add_ps(a, b); }
SLC_INLINE f4 f4_sub(f4 a, f4 b) { return _mm_sub_ps(a, b); }
SLC_INLINE f4 f4_mul(f4 a, f4 b) { return _mm_mul_ps(a, b); }
SLC_INLINE f4 f4_div(f4 a, f4 b) { return _mm_div_ps(a, b); }
SLC_INLINE f4 f4_sqrt(f4 v) { return _mm_sqrt_ps(v); }
SLC_INLINE u4 f4_less(f4 a, f4 b) { return _mm_castps_si128(_mm_cmplt_ps(a, b)); }
SLC_INLINE f4 f4_min(f4 a, f4 b) { return _mm_min_ps(a, b); }
SLC_INLINE f4 f4_max(f4 a, f4 b) { return _mm_max_ps(a, b); }
SLC_INLINE u4 f4_less_equal(f4 a, f4 b) { return _mm_castps_si128(_mm_cmple_ps(a, b)); }
SLC_INLINE u4 f4_bits(f4 v) { return _mm_castps_si128(v); }
SLC_INLINE f4 f4_from_bits(u4 v) { return _mm_castsi128_ps(v); }
SLC_INLINE u4 f4_truncate(f4 v) { return _mm_cvttps_epi32(v); }

SLC_INLINE u4 u4_load(const void *lanes) { return _mm_loadu_si128(lanes); }
SLC_INLINE void u4_store(void *lanes, u4 v) { _mm_storeu_si128(lanes, v); }
SLC_INLINE u4 u4_splat(uint32_t value) { return _mm_set1_epi32((int)value); }
SLC_INLINE u4 u4_add(u4 a, u4 b) { return _mm_add_epi32(a, b); }
SLC_INLINE u4 u4_and(u4 a, u4 b) { return _mm_and_si128(a, b); }
SLC_INLINE u4 u4_or(u4 a, u4 b) { return _mm_or_si128(a, b); }
SLC_INLINE u4 u4_xor(u4 a, u4 b) { return _mm_xor_si128(a, b); }
SLC_INLINE u4 u4_without(u4 a, u4 b) { return _mm_andnot_si128(b, a); }
SLC_INLINE u4 u4_equal(u4 a, u4 b) { return _mm_cmpeq_epi32(a, b); }
SLC_INLINE u4 u4_shift_left(u4 v, int bits) { return _mm_slli_epi32(v, bits); }
SLC_INLINE u4 u4_shift_right(u4 v, int bits) { return _mm_srli_epi32(v, bits); }
SLC_INLINE u4 u4_swap_neighbours(u4 v) { return _mm_shuffle_epi32(v, _MM_SHUFFLE(2, 3, 0, 1)); }
SLC_INLINE u4 u4_repeat_low(u4 v) { return _mm_shuffle_epi32(v, _MM_SHUFFLE(1, 0, 1, 0)); }
SLC_INLINE u4 u4_repeat_high(u4 v) { return _mm_shuffle_epi32(v, _MM_SHUFFLE(3, 2, 3, 2)); }
SLC_INLINE u4 u4_last_three(u4 v) { return _mm_shuffle_epi32(v, _MM_SHUFFLE(1, 3, 2, 1)); }
/* clang-format on */

/* The top bit of each lane, lane 0 lowest. */
SLC_INLINE uint32_t u4_mask(u4 v) {
    return (uint32_t)_mm_movemask_ps(_mm_castsi128_ps(v));
}

SLC_INLINE void f4_transpose(f4 rows[4]) {
    _MM_TRANSPOSE4_PS(rows[0], rows[1], rows[2], rows[3]);
}

#endif
