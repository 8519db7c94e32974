/* base/platform/simd_grid.h in one register. Lane p pairs row p / 4 with column p % 4, so the
 * columns are loaded as they are. */
#ifndef SLUICE_BASE_PLATFORM_SIMD_GRID_AVX512_H
#define SLUICE_BASE_PLATFORM_SIMD_GRID_AVX512_H

#include "base/platform/simd.h"

#include <immintrin.h>

#define GRID_DISTINCT_LANES 0x08CEu
#define GRID_ORDERED_LANES 0x8CEFu

/* The rows are four of the sixteen values, from `first` on. */
SLC_INLINE __m512 grid_spread_rows(__m512 values, int first) {
    const __m512i rows = _mm512_setr_epi32(0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3);
    return _mm512_permutexvar_ps(_mm512_add_epi32(rows, _mm512_set1_epi32(first)), values);
}

SLC_INLINE __m512i grid_row_words(u4 rows) {
    return _mm512_castps_si512(grid_spread_rows(_mm512_castps128_ps512(f4_from_bits(rows)), 0));
}

SLC_INLINE __m512i grid_gap(__m512 min, __m512 max) {
    return _mm512_castps_si512(_mm512_sub_ps(min, max));
}

/* A positive float is a positive integer. That is quicker than comparisons, which would each wait
 * for the mask of the last. */
SLC_INLINE uint32_t grid_within(const void *rows, const void *columns, float reach) {
    const float *a = rows, *b = columns;
    const __m512 faces[2] = {_mm512_loadu_ps(a), _mm512_castps256_ps512(_mm256_loadu_ps(a + 16))};
    __m512i gaps[3];
    SLC_UNROLL
    for (int min = 0, max = 12; min < 12; min += 4, max += 4) {
        gaps[min / 4] = _mm512_max_epi32(
            grid_gap(grid_spread_rows(faces[0], min), _mm512_broadcast_f32x4(f4_load(b + max))),
            grid_gap(_mm512_broadcast_f32x4(f4_load(b + min)),
                     grid_spread_rows(faces[max / 16], max % 16)));
    }
    return _mm512_cmple_epi32_mask(_mm512_max_epi32(_mm512_max_epi32(gaps[0], gaps[1]), gaps[2]),
                                   _mm512_castps_si512(_mm512_set1_ps(reach)));
}

SLC_INLINE uint32_t grid_overlaps(const void *rows, const void *columns) {
    return grid_within(rows, columns, 0);
}

SLC_INLINE uint32_t grid_disjoint(const uint32_t a[4], const uint32_t b[4]) {
    return _mm512_testn_epi32_mask(grid_row_words(u4_shift_right(u4_load(a), 16)),
                                   _mm512_broadcast_i32x4(u4_load(b)));
}

SLC_INLINE uint32_t grid_rows(uint32_t rows) {
    return _pdep_u32(rows, 0x1111) * 0xF;
}

SLC_INLINE uint32_t grid_columns(uint32_t columns) {
    return columns * 0x1111;
}

SLC_INLINE uint32_t grid_count(uint32_t mask) {
    return count_bits(mask);
}

/* Compressing straight to memory is very slow on Zen 4. */
SLC_INLINE void grid_list(uint32_t mask, u4 rows, u4 columns, uint32_t *to_rows,
                          uint32_t *to_columns) {
    const __m512i all_rows = grid_row_words(rows), all_columns = _mm512_broadcast_i32x4(columns);
    _mm512_storeu_si512(to_rows, _mm512_mask_compress_epi32(all_rows, (__mmask16)mask, all_rows));
    _mm512_storeu_si512(to_columns,
                        _mm512_mask_compress_epi32(all_columns, (__mmask16)mask, all_columns));
}

SLC_INLINE void grid_list_row(uint32_t mask, uint32_t row, u4 columns, uint32_t *to_rows,
                              uint32_t *to_columns) {
    u4_store(to_rows, u4_splat(row));
    u4_store(to_columns, _mm_mask_compress_epi32(columns, (__mmask8)mask, columns));
}

#endif
