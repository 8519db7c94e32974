/* Sixteen lanes that pair each of four values with each of four others: one register in AVX-512,
 * two in AVX2, and four on the other paths.
 *
 * The lanes are in the order that needs the fewest shuffles. The first operand is loaded once as it
 * is and once with neighbours swapped; the second is loaded as two repeated halves. */
#ifndef SLUICE_BASE_PLATFORM_SIMD_GRID_H
#define SLUICE_BASE_PLATFORM_SIMD_GRID_H

#include "base/platform/grid_tables.h"
#include "base/platform/simd.h"

#if defined(SLC_PATH_AVX512)
#include "base/platform/simd_grid_avx512.h"
#else

/* Which value of the first operand, and of the second, lane `p` holds. */
#define GRID_ROW(p) (((p)&3u) ^ ((p) >> 2 & 1u))
#define GRID_COLUMN(p) (((p) >> 3 << 1) | ((p)&1u))

/* The lanes whose row is below their column, and those where it is not above. */
#define GRID_DISTINCT_LANES 0xB320u
#define GRID_ORDERED_LANES 0xBF23u

#if defined(SLC_PATH_AVX2)
#include <immintrin.h>

typedef __m256 grid_part;
#define GRID_PARTS 2u

SLC_INLINE grid_part grid_part_rows(const void *values, uint32_t part) {
    (void)part;
    return _mm256_permutevar_ps(_mm256_broadcast_ps(values),
                                _mm256_setr_epi32(0, 1, 2, 3, 1, 0, 3, 2));
}

SLC_INLINE grid_part grid_part_columns(const void *values, uint32_t part) {
    double half;
    memcpy(&half, (const char *)values + part * sizeof half, sizeof half);
    return _mm256_castpd_ps(_mm256_set1_pd(half));
}

SLC_INLINE grid_part grid_part_less_equal(grid_part a, grid_part b) {
    return _mm256_cmp_ps(a, b, _CMP_LE_OQ);
}

SLC_INLINE grid_part grid_part_within(grid_part min, grid_part max, float reach) {
    return grid_part_less_equal(_mm256_sub_ps(min, max), _mm256_set1_ps(reach));
}

SLC_INLINE grid_part grid_part_and(grid_part a, grid_part b) {
    return _mm256_and_ps(a, b);
}

SLC_INLINE grid_part grid_part_disjoint(grid_part high_halves, grid_part low_halves) {
    __m256i shared = _mm256_and_si256(_mm256_srli_epi32(_mm256_castps_si256(high_halves), 16),
                                      _mm256_castps_si256(low_halves));
    return _mm256_castsi256_ps(_mm256_cmpeq_epi32(shared, _mm256_setzero_si256()));
}

SLC_INLINE uint32_t grid_part_mask(grid_part v, uint32_t part) {
    return (uint32_t)_mm256_movemask_ps(v) << 8 * part;
}

#define GRID_PICKS 8u

/* Each nibble of `codes` is row | column << 2. Writes the values of the first GRID_PICKS. */
SLC_INLINE void grid_pick(uint32_t codes, u4 rows, u4 columns, uint32_t *to_rows,
                          uint32_t *to_columns) {
    const __m256i row_of = _mm256_srlv_epi32(_mm256_set1_epi32((int)codes),
                                             _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
    _mm256_storeu_ps(
        (void *)to_rows,
        _mm256_permutevar_ps(_mm256_castsi256_ps(_mm256_broadcastsi128_si256(rows)), row_of));
    _mm256_storeu_ps((void *)to_columns,
                     _mm256_permutevar_ps(_mm256_castsi256_ps(_mm256_broadcastsi128_si256(columns)),
                                          _mm256_srli_epi32(row_of, 2)));
}
#else
typedef u4 grid_part;
#define GRID_PARTS 4u

SLC_INLINE grid_part grid_part_rows(const void *values, uint32_t part) {
    return part & 1 ? u4_swap_neighbours(u4_load(values)) : u4_load(values);
}

SLC_INLINE grid_part grid_part_columns(const void *values, uint32_t part) {
    return part & 2 ? u4_repeat_high(u4_load(values)) : u4_repeat_low(u4_load(values));
}

SLC_INLINE grid_part grid_part_less_equal(grid_part a, grid_part b) {
    return f4_less_equal(f4_from_bits(a), f4_from_bits(b));
}

SLC_INLINE grid_part grid_part_within(grid_part min, grid_part max, float reach) {
    return f4_less_equal(f4_sub(f4_from_bits(min), f4_from_bits(max)), f4_splat(reach));
}

SLC_INLINE grid_part grid_part_and(grid_part a, grid_part b) {
    return u4_and(a, b);
}

SLC_INLINE grid_part grid_part_disjoint(grid_part high_halves, grid_part low_halves) {
    return u4_equal(u4_and(u4_shift_right(high_halves, 16), low_halves), u4_splat(0));
}

SLC_INLINE uint32_t grid_part_mask(grid_part v, uint32_t part) {
    return u4_mask(v) << 4 * part;
}

#define GRID_PICKS 4u

SLC_INLINE void grid_pick(uint32_t codes, u4 rows, u4 columns, uint32_t *to_rows,
                          uint32_t *to_columns) {
    uint32_t row_values[4], column_values[4];
    u4_store(row_values, rows);
    u4_store(column_values, columns);
    SLC_UNROLL
    for (uint32_t i = 0; i < GRID_PICKS; i++) {
        to_rows[i] = row_values[codes >> 4 * i & 3];
        to_columns[i] = column_values[codes >> (4 * i + 2) & 3];
    }
}
#endif

SLC_INLINE grid_part grid_part_meets(grid_part min, grid_part max, bool has_reach, float reach) {
    return has_reach ? grid_part_within(min, max, reach) : grid_part_less_equal(min, max);
}

SLC_INLINE uint32_t grid_meets(const void *rows, const void *columns, bool has_reach, float reach) {
    const float *min_a = rows, *max_a = min_a + 12, *min_b = columns, *max_b = min_b + 12;
    grid_part passing[GRID_PARTS];
    SLC_UNROLL
    for (size_t axis = 0; axis < 3; axis++) {
        SLC_UNROLL
        for (uint32_t part = 0; part < GRID_PARTS; part++) {
            grid_part both = grid_part_and(
                grid_part_meets(grid_part_rows(min_a + 4 * axis, part),
                                grid_part_columns(max_b + 4 * axis, part), has_reach, reach),
                grid_part_meets(grid_part_columns(min_b + 4 * axis, part),
                                grid_part_rows(max_a + 4 * axis, part), has_reach, reach));
            passing[part] = axis ? grid_part_and(passing[part], both) : both;
        }
    }
    uint32_t mask = 0;
    SLC_UNROLL
    for (uint32_t part = 0; part < GRID_PARTS; part++) {
        mask |= grid_part_mask(passing[part], part);
    }
    return mask;
}

/* A bit for each of the 16 pairs of closed intervals that overlap on all three axes. Each
 * operand is six rows of four floats: the least x, y and z, and then the greatest. */
SLC_INLINE uint32_t grid_overlaps(const void *rows, const void *columns) {
    return grid_meets(rows, columns, false, 0);
}

/* The same for those whose gaps are at most `reach`, which is finite and not negative. */
SLC_INLINE uint32_t grid_within(const void *rows, const void *columns, float reach) {
    return grid_meets(rows, columns, true, reach);
}

/* A bit for each pair where the high half of a's word shares no bit with the low half of b's. */
SLC_INLINE uint32_t grid_disjoint(const uint32_t a[4], const uint32_t b[4]) {
    uint32_t mask = 0;
    SLC_UNROLL
    for (uint32_t part = 0; part < GRID_PARTS; part++) {
        mask |= grid_part_mask(
            grid_part_disjoint(grid_part_rows(a, part), grid_part_columns(b, part)), part);
    }
    return mask;
}

/* The lanes of the rows, or of the columns, that have a bit. */
SLC_INLINE uint32_t grid_rows(uint32_t rows) {
    return slc_grid_table.rows[rows];
}

SLC_INLINE uint32_t grid_columns(uint32_t columns) {
    return slc_grid_table.columns[columns];
}

SLC_INLINE uint32_t grid_count(uint32_t mask) {
    if (SLC_FAST_BIT_COUNT) {
        return count_bits(mask);
    }
    return (uint32_t)slc_grid_table.survivor_counts[mask & 0xFF] +
           slc_grid_table.survivor_counts[mask >> 8];
}

/* Lists the two values of each lane in `mask`. Both lists have room for sixteen. */
SLC_INLINE void grid_list(uint32_t mask, u4 rows, u4 columns, uint32_t *to_rows,
                          uint32_t *to_columns) {
    const slc_grid_tables *table = &slc_grid_table;
    /* The upper eight lanes are the lower eight, two columns on. */
    uint64_t codes =
        table->survivors[mask & 0xFF] | (uint64_t)(table->survivors[mask >> 8] | 0x88888888u)
                                            << 4 * table->survivor_counts[mask & 0xFF];
    size_t done = 0;
    do {
        grid_pick((uint32_t)codes, rows, columns, to_rows + done, to_columns + done);
        codes >>= 4 * GRID_PICKS;
        done += GRID_PICKS;
    } while (SLC_UNLIKELY(done < grid_count(mask)));
}

/* The same for one row, and a bit for each column. */
SLC_INLINE void grid_list_row(uint32_t mask, uint32_t row, u4 columns, uint32_t *to_rows,
                              uint32_t *to_columns) {
    grid_pick(slc_grid_table.column_survivors[mask], u4_splat(row), columns, to_rows, to_columns);
}
#endif

#endif
