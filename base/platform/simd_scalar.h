/* base/platform/simd.h in plain C: the reference for the other paths. */
#ifndef SLUICE_BASE_PLATFORM_SIMD_SCALAR_H
#define SLUICE_BASE_PLATFORM_SIMD_SCALAR_H

#include "base/platform/compiler.h"

#include <math.h>

typedef struct f4 {
    float lane[4];
} f4;

typedef struct u4 {
    uint32_t lane[4];
} u4;

/* Defines a function whose result has `expression` in each lane `i`. */
#define LANEWISE(type, name, parameters, expression)                                               \
    static inline type name parameters {                                                           \
        type result;                                                                               \
        for (size_t i = 0; i < 4; i++) {                                                           \
            result.lane[i] = (expression);                                                         \
        }                                                                                          \
        return result;                                                                             \
    }

LANEWISE(f4, f4_splat, (float value), value)
LANEWISE(f4, f4_add, (f4 a, f4 b), a.lane[i] + b.lane[i])
LANEWISE(f4, f4_sub, (f4 a, f4 b), a.lane[i] - b.lane[i])
LANEWISE(f4, f4_mul, (f4 a, f4 b), a.lane[i] * b.lane[i])
LANEWISE(f4, f4_div, (f4 a, f4 b), a.lane[i] / b.lane[i])
LANEWISE(f4, f4_sqrt, (f4 v), sqrtf(v.lane[i]))
LANEWISE(u4, f4_less, (f4 a, f4 b), a.lane[i] < b.lane[i] ? UINT32_MAX : 0)
LANEWISE(f4, f4_min, (f4 a, f4 b), a.lane[i] < b.lane[i] ? a.lane[i] : b.lane[i])
LANEWISE(f4, f4_max, (f4 a, f4 b), a.lane[i] > b.lane[i] ? a.lane[i] : b.lane[i])
LANEWISE(u4, f4_less_equal, (f4 a, f4 b), a.lane[i] <= b.lane[i] ? UINT32_MAX : 0)
LANEWISE(u4, f4_bits, (f4 v), float_bits(v.lane[i]))
LANEWISE(f4, f4_from_bits, (u4 v), float_from_bits(v.lane[i]))
LANEWISE(u4, f4_truncate, (f4 v), (uint32_t)(int32_t)v.lane[i])
LANEWISE(u4, u4_splat, (uint32_t value), value)
LANEWISE(u4, u4_add, (u4 a, u4 b), a.lane[i] + b.lane[i])
LANEWISE(u4, u4_and, (u4 a, u4 b), a.lane[i] & b.lane[i])
LANEWISE(u4, u4_or, (u4 a, u4 b), a.lane[i] | b.lane[i])
LANEWISE(u4, u4_xor, (u4 a, u4 b), a.lane[i] ^ b.lane[i])
LANEWISE(u4, u4_without, (u4 a, u4 b), a.lane[i] & ~b.lane[i])
LANEWISE(u4, u4_equal, (u4 a, u4 b), a.lane[i] == b.lane[i] ? UINT32_MAX : 0)
LANEWISE(u4, u4_shift_left, (u4 v, int bits), v.lane[i] << bits)
LANEWISE(u4, u4_shift_right, (u4 v, int bits), v.lane[i] >> bits)
LANEWISE(u4, u4_swap_neighbours, (u4 v), v.lane[i ^ 1])
LANEWISE(u4, u4_repeat_low, (u4 v), v.lane[i & 1])
LANEWISE(u4, u4_repeat_high, (u4 v), v.lane[i | 2])
LANEWISE(u4, u4_last_three, (u4 v), v.lane[i % 3 + 1])

static inline u4 u4_load(const void *lanes) {
    u4 v;
    memcpy(&v, lanes, sizeof v);
    return v;
}

static inline void u4_store(void *lanes, u4 v) {
    memcpy(lanes, &v, sizeof v);
}

static inline f4 f4_load(const void *lanes) {
    return f4_from_bits(u4_load(lanes));
}

static inline void f4_store(void *lanes, f4 v) {
    u4_store(lanes, f4_bits(v));
}

/* The top bit of each lane, lane 0 lowest. */
static inline uint32_t u4_mask(u4 v) {
    return v.lane[0] >> 31 | v.lane[1] >> 31 << 1 | v.lane[2] >> 31 << 2 | v.lane[3] >> 31 << 3;
}

static inline void f4_transpose(f4 rows[4]) {
    const f4 old[4] = {rows[0], rows[1], rows[2], rows[3]};
    for (size_t i = 0; i < 16; i++) {
        rows[i / 4].lane[i % 4] = old[i % 4].lane[i / 4];
    }
}

#endif
