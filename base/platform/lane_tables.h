/* Fills lanes from packed data: from bytes, and from a table of sixteen floats. */
#ifndef SLUICE_BASE_PLATFORM_LANE_TABLES_H
#define SLUICE_BASE_PLATFORM_LANE_TABLES_H

#include "base/platform/lanes.h"

#define LANE_TABLE_SIZE 16u

#if defined(SLC_PATH_AVX2)
typedef struct lane_table {
    fw low, high;
} lane_table;

typedef __m256i lane_words;

SLC_INLINE fw fw_from_bytes(const uint8_t *bytes) {
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)bytes)));
}

SLC_INLINE lane_table lane_table_load(const float *values) {
    return (lane_table){fw_load(values), fw_load(values + 8)};
}

SLC_INLINE lane_table lane_table_of(f4 a, f4 b, f4 c, f4 d) {
    return (lane_table){_mm256_set_m128(b, a), _mm256_set_m128(d, c)};
}

SLC_INLINE lane_words lane_words_load(const uint32_t *words, uint32_t count) {
    const __m256i used = _mm256_cmpgt_epi32(_mm256_set1_epi32((int)count),
                                            _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    return _mm256_and_si256(_mm256_loadu_si256((const __m256i *)words), used);
}

SLC_INLINE fw fw_pick(const lane_table *table, lane_words words, uint32_t shift) {
    const __m256i picks = _mm256_srlv_epi32(words, _mm256_set1_epi32((int)shift));
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(table->low, picks),
                            _mm256_permutevar8x32_ps(table->high, picks),
                            _mm256_castsi256_ps(_mm256_slli_epi32(picks, 28)));
}
#else
typedef struct lane_table {
    float values[LANE_TABLE_SIZE];
} lane_table;

typedef struct lane_words {
    uint32_t words[LANES];
} lane_words;

/* A byte in the low bits of 2^23 adds its own value to it. */
SLC_INLINE fw fw_from_bytes(const uint8_t *bytes) {
    static const uint32_t own_byte[4] = {0xFF, 0xFF00, 0xFF, 0xFF00};
    static const uint32_t low_half[4] = {~0u, ~0u, 0, 0};
    static const float weights[4] = {1, 0x1p-8f, 1, 0x1p-8f};
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    const u4 all = u4_splat(word), low = u4_load(low_half);
    const u4 halves = u4_or(u4_and(all, low), u4_without(u4_shift_right(all, 16), low));
    const f4 bias = f4_splat(0x1p23f);
    const f4 biased = f4_from_bits(u4_or(u4_and(halves, u4_load(own_byte)), f4_bits(bias)));
    return f4_mul(f4_sub(biased, bias), f4_load(weights));
}

SLC_INLINE lane_table lane_table_load(const float *values) {
    lane_table table;
    memcpy(table.values, values, sizeof table.values);
    return table;
}

SLC_INLINE lane_table lane_table_of(f4 a, f4 b, f4 c, f4 d) {
    lane_table table;
    f4_store(table.values, a);
    f4_store(table.values + 4, b);
    f4_store(table.values + 8, c);
    f4_store(table.values + 12, d);
    return table;
}

/* Lanes from `count` up are zero, though their memory must be readable. */
SLC_INLINE lane_words lane_words_load(const uint32_t *words, uint32_t count) {
    return (lane_words){{count > 0 ? words[0] : 0, count > 1 ? words[1] : 0,
                         count > 2 ? words[2] : 0, count > 3 ? words[3] : 0}};
}

/* Each lane gets the entry that the four bits at `shift` in its word name. */
SLC_INLINE fw fw_pick(const lane_table *table, lane_words words, uint32_t shift) {
    const float *values = table->values;
    const float picked[LANES] = {
        values[words.words[0] >> shift & 15], values[words.words[1] >> shift & 15],
        values[words.words[2] >> shift & 15], values[words.words[3] >> shift & 15]};
    return fw_load(picked);
}
#endif

#endif
