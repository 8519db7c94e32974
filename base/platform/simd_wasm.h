/* base/platform/simd.h on WebAssembly. A comparison gives all ones or all zeros in each lane. */
#ifndef SLUICE_BASE_PLATFORM_SIMD_WASM_H
#define SLUICE_BASE_PLATFORM_SIMD_WASM_H

#include "base/platform/compiler.h"

#include <wasm_simd128.h>

typedef v128_t f4;
typedef v128_t u4;

/* The LLVM of Emscripten 3.1.6 fuses a load with the splat that follows it, and may then move that
 * load past a store to the same place. A value that has been through this is no longer a load. */
#if __clang_major__ < 16
#define HIDE_LOAD(value)                                                                           \
    do {                                                                                           \
        if (!__builtin_constant_p(value)) {                                                        \
            __asm__("" : "+r"(value));                                                             \
        }                                                                                          \
    } while (0)
#else
#define HIDE_LOAD(value) (void)0
#endif

/* pmin(a, b) is `b < a ? b : a` and pmax(a, b) is `a < b ? b : a`, so their operands are swapped.
 */
/* clang-format off */
SLC_INLINE f4 f4_load(const void *lanes) { return wasm_v128_load(lanes); }
SLC_INLINE void f4_store(void *lanes, f4 v) { wasm_v128_store(lanes, v); }
SLC_INLINE f4 f4_splat(float value) { HIDE_LOAD(value); return wasm_f32x4_splat(value); }
SLC_INLINE f4 f4_add(f4 a, f4 b) { return wasm_f32x4_add(a, b); }
SLC_INLINE f4 f4_sub(f4 a, f4 b) { return wasm_f32x4_sub(a, b); }
SLC_INLINE f4 f4_mul(f4 a, f4 b) { return wasm_f32x4_mul(a, b); }
SLC_INLINE f4 f4_div(f4 a, f4 b) { return wasm_f32x4_div(a, b); }
SLC_INLINE f4 f4_sqrt(f4 v) { return wasm_f32x4_sqrt(v); }
SLC_INLINE u4 f4_less(f4 a, f4 b) { return wasm_f32x4_lt(a, b); }
SLC_INLINE f4 f4_min(f4 a, f4 b) { return wasm_f32x4_pmin(b, a); }
SLC_INLINE f4 f4_max(f4 a, f4 b) { return wasm_f32x4_pmax(b, a); }
SLC_INLINE u4 f4_less_equal(f4 a, f4 b) { return wasm_f32x4_le(a, b); }
SLC_INLINE u4 f4_bits(f4 v) { return v; }
SLC_INLINE f4 f4_from_bits(u4 v) { return v; }
SLC_INLINE u4 f4_truncate(f4 v) { return wasm_i32x4_trunc_sat_f32x4(v); }

SLC_INLINE u4 u4_load(const void *lanes) { return wasm_v128_load(lanes); }
SLC_INLINE void u4_store(void *lanes, u4 v) { wasm_v128_store(lanes, v); }
SLC_INLINE u4 u4_splat(uint32_t value) { HIDE_LOAD(value); return wasm_i32x4_splat((int32_t)value); }
SLC_INLINE u4 u4_add(u4 a, u4 b) { return wasm_i32x4_add(a, b); }
SLC_INLINE u4 u4_and(u4 a, u4 b) { return wasm_v128_and(a, b); }
SLC_INLINE u4 u4_or(u4 a, u4 b) { return wasm_v128_or(a, b); }
SLC_INLINE u4 u4_xor(u4 a, u4 b) { return wasm_v128_xor(a, b); }
SLC_INLINE u4 u4_without(u4 a, u4 b) { return wasm_v128_andnot(a, b); }
SLC_INLINE u4 u4_equal(u4 a, u4 b) { return wasm_i32x4_eq(a, b); }
SLC_INLINE u4 u4_shift_left(u4 v, int bits) { return wasm_i32x4_shl(v, (uint32_t)bits); }
SLC_INLINE u4 u4_shift_right(u4 v, int bits) { return wasm_u32x4_shr(v, (uint32_t)bits); }
SLC_INLINE u4 u4_swap_neighbours(u4 v) { return wasm_i32x4_shuffle(v, v, 1, 0, 3, 2); }
SLC_INLINE u4 u4_repeat_low(u4 v) { return wasm_i32x4_shuffle(v, v, 0, 1, 0, 1); }
SLC_INLINE u4 u4_repeat_high(u4 v) { return wasm_i32x4_shuffle(v, v, 2, 3, 2, 3); }
SLC_INLINE u4 u4_last_three(u4 v) { return wasm_i32x4_shuffle(v, v, 1, 2, 3, 1); }
/* clang-format on */

/* The top bit of each lane, lane 0 lowest. */
SLC_INLINE uint32_t u4_mask(u4 v) {
    return (uint32_t)wasm_i32x4_bitmask(v);
}

SLC_INLINE void f4_transpose(f4 rows[4]) {
    const f4 low01 = wasm_i32x4_shuffle(rows[0], rows[1], 0, 4, 1, 5);
    const f4 high01 = wasm_i32x4_shuffle(rows[0], rows[1], 2, 6, 3, 7);
    const f4 low23 = wasm_i32x4_shuffle(rows[2], rows[3], 0, 4, 1, 5);
    const f4 high23 = wasm_i32x4_shuffle(rows[2], rows[3], 2, 6, 3, 7);
    rows[0] = wasm_i64x2_shuffle(low01, low23, 0, 2);
    rows[1] = wasm_i64x2_shuffle(low01, low23, 1, 3);
    rows[2] = wasm_i64x2_shuffle(high01, high23, 0, 2);
    rows[3] = wasm_i64x2_shuffle(high01, high23, 1, 3);
}

#endif
