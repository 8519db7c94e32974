/* As many floats as the path has in a register: eight in AVX2, and otherwise four. A kernel that
 * gives each lane a problem of its own has the same bits at either width. */
#ifndef SLUICE_BASE_PLATFORM_LANES_H
#define SLUICE_BASE_PLATFORM_LANES_H

#include "base/platform/simd.h"

#define MOST_LANES 8u

#if defined(SLC_PATH_AVX2)
#include <immintrin.h>

#define LANES 8u

typedef __m256 fw;
typedef __m256 lane_mask; /* all ones or all zeros in each lane */

/* clang-format off */
SLC_INLINE fw fw_load(const void *lanes) { return _mm256_loadu_ps(lanes); }
SLC_INLINE void fw_store(void *lanes, fw v) { _mm256_storeu_ps(lanes, v); }
SLC_INLINE fw fw_splat(float value) { return _mm256_set1_ps(value); }
SLC_INLINE fw fw_add(fw a, fw b) { return _mm256_add_ps(a, b); }
SLC_INLINE fw fw_sub(fw a, fw b) { return _mm256_sub_ps(a, b); }
SLC_INLINE fw fw_mul(fw a, fw b) { return _mm256_mul_ps(a, b); }
SLC_INLINE fw fw_div(fw a, fw b) { return _mm256_div_ps(a, b); }
SLC_INLINE fw fw_sqrt(fw v) { return _mm256_sqrt_ps(v); }
SLC_INLINE fw fw_min(fw a, fw b) { return _mm256_min_ps(a, b); }
SLC_INLINE fw fw_max(fw a, fw b) { return _mm256_max_ps(a, b); }
SLC_INLINE fw fw_abs(fw v) { return _mm256_andnot_ps(fw_splat(-0.0f), v); }
SLC_INLINE fw fw_times_sign(fw v, fw of) { return _mm256_xor_ps(v, _mm256_and_ps(of, fw_splat(-0.0f))); }
SLC_INLINE lane_mask fw_less(fw a, fw b) { return _mm256_cmp_ps(a, b, _CMP_LT_OQ); }
SLC_INLINE lane_mask fw_at_most(fw a, fw b) { return _mm256_cmp_ps(a, b, _CMP_LE_OQ); }
SLC_INLINE fw fw_select(lane_mask mask, fw chosen, fw other) { return _mm256_blendv_ps(other, chosen, mask); }
SLC_INLINE fw fw_or_zero(lane_mask mask, fw chosen) { return _mm256_and_ps(mask, chosen); }
SLC_INLINE lane_mask mask_and(lane_mask a, lane_mask b) { return _mm256_and_ps(a, b); }
SLC_INLINE lane_mask mask_or(lane_mask a, lane_mask b) { return _mm256_or_ps(a, b); }
SLC_INLINE lane_mask mask_without(lane_mask a, lane_mask b) { return _mm256_andnot_ps(b, a); }
SLC_INLINE uint32_t mask_bits(lane_mask mask) { return (uint32_t)_mm256_movemask_ps(mask); }
/* clang-format on */

SLC_INLINE fw fw_largest(fw v) {
    v = fw_max(v, _mm256_permute2f128_ps(v, v, 1));
    v = fw_max(v, _mm256_shuffle_ps(v, v, _MM_SHUFFLE(1, 0, 3, 2)));
    return fw_max(v, _mm256_shuffle_ps(v, v, _MM_SHUFFLE(2, 3, 0, 1)));
}

/* Transposes each half by itself. */
SLC_INLINE void transpose_halves(fw rows[4]) {
    const fw low01 = _mm256_unpacklo_ps(rows[0], rows[1]);
    const fw high01 = _mm256_unpackhi_ps(rows[0], rows[1]);
    const fw low23 = _mm256_unpacklo_ps(rows[2], rows[3]);
    const fw high23 = _mm256_unpackhi_ps(rows[2], rows[3]);
    rows[0] = _mm256_shuffle_ps(low01, low23, _MM_SHUFFLE(1, 0, 1, 0));
    rows[1] = _mm256_shuffle_ps(low01, low23, _MM_SHUFFLE(3, 2, 3, 2));
    rows[2] = _mm256_shuffle_ps(high01, high23, _MM_SHUFFLE(1, 0, 1, 0));
    rows[3] = _mm256_shuffle_ps(high01, high23, _MM_SHUFFLE(3, 2, 3, 2));
}

SLC_INLINE f4 fw_largest_of_each(fw rows[4]) {
    transpose_halves(rows);
    const fw both = fw_max(fw_max(rows[0], rows[1]), fw_max(rows[2], rows[3]));
    return f4_max(_mm256_castps256_ps128(both), _mm256_extractf128_ps(both, 1));
}

SLC_INLINE void fw_gather(fw columns[4], const void *const items[LANES], size_t offset) {
    SLC_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        columns[i] = _mm256_set_m128(f4_load((const char *)items[i + 4] + offset),
                                     f4_load((const char *)items[i] + offset));
    }
    transpose_halves(columns);
}

SLC_INLINE void fw_scatter(fw columns[4], void *const items[LANES], size_t offset) {
    transpose_halves(columns);
    SLC_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        f4_store((char *)items[i] + offset, _mm256_castps256_ps128(columns[i]));
        f4_store((char *)items[i + 4] + offset, _mm256_extractf128_ps(columns[i], 1));
    }
}
#else
#define LANES 4u

typedef f4 fw;
typedef u4 lane_mask;

/* clang-format off */
SLC_INLINE fw fw_load(const void *lanes) { return f4_load(lanes); }
SLC_INLINE void fw_store(void *lanes, fw v) { f4_store(lanes, v); }
SLC_INLINE fw fw_splat(float value) { return f4_splat(value); }
SLC_INLINE fw fw_add(fw a, fw b) { return f4_add(a, b); }
SLC_INLINE fw fw_sub(fw a, fw b) { return f4_sub(a, b); }
SLC_INLINE fw fw_mul(fw a, fw b) { return f4_mul(a, b); }
SLC_INLINE fw fw_div(fw a, fw b) { return f4_div(a, b); }
SLC_INLINE fw fw_sqrt(fw v) { return f4_sqrt(v); }
SLC_INLINE fw fw_min(fw a, fw b) { return f4_min(a, b); }
SLC_INLINE fw fw_max(fw a, fw b) { return f4_max(a, b); }
SLC_INLINE fw fw_abs(fw v) { return f4_abs(v); }
SLC_INLINE lane_mask fw_less(fw a, fw b) { return f4_less(a, b); }
SLC_INLINE lane_mask fw_at_most(fw a, fw b) { return f4_less_equal(a, b); }
SLC_INLINE fw fw_select(lane_mask mask, fw chosen, fw other) { return f4_select(mask, chosen, other); }
SLC_INLINE fw fw_or_zero(lane_mask mask, fw chosen) { return f4_from_bits(u4_and(mask, f4_bits(chosen))); }
SLC_INLINE lane_mask mask_and(lane_mask a, lane_mask b) { return u4_and(a, b); }
SLC_INLINE lane_mask mask_or(lane_mask a, lane_mask b) { return u4_or(a, b); }
SLC_INLINE lane_mask mask_without(lane_mask a, lane_mask b) { return u4_without(a, b); }
SLC_INLINE uint32_t mask_bits(lane_mask mask) { return u4_mask(mask); }
/* clang-format on */

/* `v`, negated where `of` has its sign bit set. */
SLC_INLINE fw fw_times_sign(fw v, fw of) {
    return f4_from_bits(u4_xor(f4_bits(v), u4_and(f4_bits(of), u4_splat(0x80000000u))));
}

/* The largest lane, in every lane. */
SLC_INLINE fw fw_largest(fw v) {
    const u4 pairs = f4_bits(f4_max(v, f4_from_bits(u4_swap_neighbours(f4_bits(v)))));
    return f4_max(f4_from_bits(u4_repeat_low(pairs)), f4_from_bits(u4_repeat_high(pairs)));
}

/* The largest lane of each of four, which it uses up. */
SLC_INLINE f4 fw_largest_of_each(fw rows[4]) {
    f4_transpose(rows);
    return f4_max(f4_max(rows[0], rows[1]), f4_max(rows[2], rows[3]));
}

/* Lane i of column j is float j of the four that lie `offset` bytes into item i. */
SLC_INLINE void fw_gather(fw columns[4], const void *const items[LANES], size_t offset) {
    SLC_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        columns[i] = f4_load((const char *)items[i] + offset);
    }
    f4_transpose(columns);
}

/* The reverse, which uses up `columns`. */
SLC_INLINE void fw_scatter(fw columns[4], void *const items[LANES], size_t offset) {
    f4_transpose(columns);
    SLC_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        f4_store((char *)items[i] + offset, columns[i]);
    }
}
#endif

#endif
