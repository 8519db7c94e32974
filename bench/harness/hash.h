/* The mixing function behind the scenes' random numbers and the results' hashes. */
#ifndef BENCH_HARNESS_HASH_H
#define BENCH_HARNESS_HASH_H

#include <stdbool.h>
#include <stdint.h>

/* SplitMix64. */
static inline uint64_t mix(uint64_t z) {
    z += 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return z ^ z >> 31;
}

/* Two scene indices, the lower in the upper half. */
static inline uint64_t pair_key(uint32_t a, uint32_t b) {
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

/* A set of pairs, whatever their order. */
typedef struct pair_digest {
    uint64_t count, hash;
} pair_digest;

static inline void digest_add(pair_digest *digest, uint64_t key) {
    digest->count++;
    digest->hash += mix(key);
}

static inline bool digests_equal(pair_digest a, pair_digest b) {
    return a.count == b.count && a.hash == b.hash;
}

#endif
