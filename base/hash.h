/* Spreads 64-bit keys over a hash table. */
#ifndef SLUICE_BASE_HASH_H
#define SLUICE_BASE_HASH_H

#include <stdint.h>

/* `size` is a power of two. Folding between the products lets every bit of the key reach every bit
 * of the result: mask layers often differ only in their highest bits. */
static inline uint32_t hash_bucket(uint64_t key, uint32_t size) {
    key *= 0x9E3779B97F4A7C15u;
    key = (key ^ key >> 32) * 0x9E3779B97F4A7C15u;
    return (uint32_t)(key >> 32) & (size - 1);
}

#endif
