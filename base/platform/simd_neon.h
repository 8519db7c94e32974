/* base/platform/simd.h on AArch64. A comparison gives all ones or all zeros in each lane. */
#ifndef SLUICE_BASE_PLATFORM_SIMD_NEON_H
#define SLUICE_BASE_PLATFORM_SIMD_NEON_H

#include "base/platform/compiler.h"

#include <arm_neon.h>

typedef float32x4_t f4;
typedef uint32x4_t u4;

/* NEON's own min and max treat NaN and the two zeros unlike x86's, so these select. */
/* clang-format off */
SLC_INLINE f4 f4_load(const void *lanes) { return vreinterpretq_f32_u8(vld1q_u8(lanes)); }
SLC_INLINE void f4_store(void *lanes, f4 v) { vst1q_u8(lanes, vreinterpretq_u8_f32(v)); }
SLC_INLINE f4 f4_splat(float value) { return vdupq_n_f32(value); }
SLC_INLINE f4 f4_add(f4 a, f4 b) { return vaddq_f32(a, b); }
SLC_INLINE f4 f4_sub(f4 a, f4 b) { return vsubq_f32(a, b); }
SLC_INLINE f4 f4_mul(f4 a, f4 b) { return vmulq_f32(a, b); }
SLC_INLINE f4 f4_div(f4 a, f4 b) { return vdivq_f32(a, b); }
SLC_INLINE f4 f4_sqrt(f4 v) { return vsqrtq_f32(v); }
SLC_INLINE u4 f4_less(f4 a, f4 b) { return vcltq_f32(a, b); }
SLC_INLINE f4 f4_min(f4 a, f4 b) { return vbslq_f32(vcltq_f32(a, b), a, b); }
SLC_INLINE f4 f4_max(f4 a, f4 b) { return vbslq_f32(vcgtq_f32(a, b), a, b); }
SLC_INLINE u4 f4_less_equal(f4 a, f4 b) { return vcleq_f32(a, b); }
SLC_INLINE u4 f4_bits(f4 v) { return vreinterpretq_u32_f32(v); }
SLC_INLINE f4 f4_from_bits(u4 v) { return vreinterpretq_f32_u32(v); }
SLC_INLINE u4 f4_truncate(f4 v) { return vreinterpretq_u32_s32(vcvtq_s32_f32(v)); }

SLC_INLINE u4 u4_load(const void *lanes) { return vreinterpretq_u32_u8(vld1q_u8(lanes)); }
SLC_INLINE void u4_store(void *lanes, u4 v) { vst1q_u8(lanes, vreinterpretq_u8_u32(v)); }
SLC_INLINE u4 u4_splat(uint32_t value) { return vdupq_n_u32(value); }
SLC_INLINE u4 u4_add(u4 a, u4 b) { return vaddq_u32(a, b); }
SLC_INLINE u4 u4_and(u4 a, u4 b) { return vandq_u32(a, b); }
SLC_INLINE u4 u4_or(u4 a, u4 b) { return vorrq_u32(a, b); }
SLC_INLINE u4 u4_xor(u4 a, u4 b) { return veorq_u32(a, b); }
SLC_INLINE u4 u4_without(u4 a, u4 b) { return vbicq_u32(a, b); }
SLC_INLINE u4 u4_equal(u4 a, u4 b) { return vceqq_u32(a, b); }
SLC_INLINE u4 u4_shift_left(u4 v, int bits) { return vshlq_u32(v, vdupq_n_s32(bits)); }
SLC_INLINE u4 u4_shift_right(u4 v, int bits) { return vshlq_u32(v, vdupq_n_s32(-bits)); }
SLC_INLINE u4 u4_swap_neighbours(u4 v) { return vrev64q_u32(v); }
SLC_INLINE u4 u4_repeat_low(u4 v) { return vcombine_u32(vget_low_u32(v), vget_low_u32(v)); }
SLC_INLINE u4 u4_repeat_high(u4 v) { return vcombine_u32(vget_high_u32(v), vget_high_u32(v)); }
SLC_INLINE u4 u4_last_three(u4 v) { return vcopyq_laneq_u32(vextq_u32(v, v, 1), 3, v, 1); }
/* clang-format on */

/* The top bit of each lane, lane 0 lowest. */
SLC_INLINE uint32_t u4_mask(u4 v) {
    static const int32_t positions[4] = {0, 1, 2, 3};
    return vaddvq_u32(vshlq_u32(vshrq_n_u32(v, 31), vld1q_s32(positions)));
}

SLC_INLINE void f4_transpose(f4 rows[4]) {
    f4 low02 = vzip1q_f32(rows[0], rows[2]), high02 = vzip2q_f32(rows[0], rows[2]);
    f4 low13 = vzip1q_f32(rows[1], rows[3]), high13 = vzip2q_f32(rows[1], rows[3]);
    rows[0] = vzip1q_f32(low02, low13);
    rows[1] = vzip2q_f32(low02, low13);
    rows[2] = vzip1q_f32(high02, high13);
    rows[3] = vzip2q_f32(high02, high13);
}

#endif
