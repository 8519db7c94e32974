/* Turns 64 bytes into 64 bits, so that a column of bytes can be scanned a block at a time. */
#ifndef SLUICE_BASE_PLATFORM_BYTE_MASK_H
#define SLUICE_BASE_PLATFORM_BYTE_MASK_H

#include "base/platform/compiler.h"

#if defined(SLC_CPU_X64)
#include <emmintrin.h>
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#endif

/* Bit i says whether bytes[i] & bits equals `value`. */
SLC_INLINE uint64_t bytes_matching(const uint8_t *bytes, uint8_t bits, uint8_t value) {
    uint64_t mask = 0;
#if defined(SLC_CPU_X64)
    SLC_UNROLL
    for (uint32_t at = 0; at < 64; at += 16) {
        __m128i part =
            _mm_and_si128(_mm_loadu_si128((const void *)(bytes + at)), _mm_set1_epi8((char)bits));
        mask |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(part, _mm_set1_epi8((char)value))) << at;
    }
#elif defined(__wasm_simd128__)
    SLC_UNROLL
    for (uint32_t at = 0; at < 64; at += 16) {
        v128_t part = wasm_v128_and(wasm_v128_load(bytes + at), wasm_i8x16_splat((int8_t)bits));
        mask |= (uint64_t)wasm_i8x16_bitmask(wasm_i8x16_eq(part, wasm_i8x16_splat((int8_t)value)))
                << at;
    }
#else
    const uint64_t ones = 0x0101010101010101u, low_bits = 0x7F * ones;
    SLC_UNROLL
    for (uint32_t at = 0; at < 64; at += 8) {
        uint64_t part;
        memcpy(&part, bytes + at, sizeof part);
        part = (part & bits * ones) ^ value * ones;
        uint64_t zeros = ~(((part & low_bits) + low_bits) | part | low_bits);
        /* The product gathers the top bit of every byte into the top byte. */
        mask |= (zeros * 0x0002040810204081u >> 56) << at;
    }
#endif
    return mask;
}

SLC_INLINE uint64_t bytes_equal_to(const uint8_t *bytes, uint32_t value) {
    return bytes_matching(bytes, 0xFF, (uint8_t)value);
}

SLC_INLINE uint64_t bytes_with_any(const uint8_t *bytes, uint32_t bits) {
    return ~bytes_matching(bytes, (uint8_t)bits, 0);
}

#endif
