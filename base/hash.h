/* Hashes: of keys for a table, and of contents. */
#ifndef SLUICE_BASE_HASH_H
#define SLUICE_BASE_HASH_H

#include <sluice/types.h>

#include <string.h>

/* `size` is a power of two. Folding between the products lets every bit of the key reach every bit
 * of the result: mask layers often differ only in their highest bits. */
static inline uint32_t hash_bucket(uint64_t key, uint32_t size) {
    key *= 0x9E3779B97F4A7C15u;
    key = (key ^ key >> 32) * 0x9E3779B97F4A7C15u;
    return (uint32_t)(key >> 32) & (size - 1);
}

/* One-to-one in each argument, so a change to any single word changes the result. */
static inline uint64_t hash_combine(uint64_t hash, uint64_t word) {
    uint64_t mixed = (hash ^ word) * 0x9E3779B97F4A7C15u;
    return mixed ^ mixed >> 32;
}

static inline uint64_t hash_combine_vector(uint64_t hash, slc_vec3 vector) {
    uint32_t bits[3];
    memcpy(bits, &vector, sizeof bits);
    return hash_combine(hash_combine(hash, bits[0] | (uint64_t)bits[1] << 32), bits[2]);
}

#endif
