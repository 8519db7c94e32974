/* Two doubles at a time: only what checking and splitting double positions takes. */
#ifndef SLUICE_BASE_PLATFORM_SIMD_DOUBLES_H
#define SLUICE_BASE_PLATFORM_SIMD_DOUBLES_H

#include "base/platform/simd.h"

#if defined(SLC_CPU_X64) && defined(SLC_CPU_HAS_SIMD) && !defined(SLC_PATH_SCALAR)

typedef __m128d d2;

/* clang-format off */
SLC_INLINE d2 d2_load(const void *lanes) { return _mm_loadu_pd(lanes); }
SLC_INLINE d2 d2_splat(double value) { return _mm_set1_pd(value); }
SLC_INLINE u4 d2_less_equal(d2 a, d2 b) { return _mm_castpd_si128(_mm_cmple_pd(a, b)); }
SLC_INLINE f4 d2_round(d2 a, d2 b) { return _mm_movelh_ps(_mm_cvtpd_ps(a), _mm_cvtpd_ps(b)); }
/* clang-format on */

SLC_INLINE u4 d2_low_words(d2 a, d2 b) {
    return f4_bits(_mm_shuffle_ps(_mm_castpd_ps(a), _mm_castpd_ps(b), _MM_SHUFFLE(2, 0, 2, 0)));
}

#else

typedef struct d2 {
    double lane[2];
} d2;

SLC_INLINE d2 d2_load(const void *lanes) {
    d2 v;
    memcpy(&v, lanes, sizeof v);
    return v;
}

SLC_INLINE d2 d2_splat(double value) {
    return (d2){{value, value}};
}

/* Each answer fills two lanes. */
SLC_INLINE u4 d2_less_equal(d2 a, d2 b) {
    const uint64_t answers[2] = {a.lane[0] <= b.lane[0] ? UINT64_MAX : 0,
                                 a.lane[1] <= b.lane[1] ? UINT64_MAX : 0};
    return u4_load(answers);
}

/* The nearest floats to all four. */
SLC_INLINE f4 d2_round(d2 a, d2 b) {
    const float rounded[4] = {(float)a.lane[0], (float)a.lane[1], (float)b.lane[0],
                              (float)b.lane[1]};
    return f4_load(rounded);
}

/* The last 32 bits of all four. */
SLC_INLINE u4 d2_low_words(d2 a, d2 b) {
    uint64_t bits[4];
    memcpy(bits, &a, sizeof a);
    memcpy(bits + 2, &b, sizeof b);
    const uint32_t words[4] = {(uint32_t)bits[0], (uint32_t)bits[1], (uint32_t)bits[2],
                               (uint32_t)bits[3]};
    return u4_load(words);
}

#endif

#endif
