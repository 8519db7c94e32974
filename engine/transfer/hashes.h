/* Hashes that are the same in every process and on every platform. */
#ifndef SLUICE_ENGINE_TRANSFER_HASHES_H
#define SLUICE_ENGINE_TRANSFER_HASHES_H

#include "base/hash.h"
#include "geometry/core/shape.h"

/* One product turns a change of the top bit, which is a sign, into a change of two known bits that
 * the signs of the next two floats could undo. A second one spreads it. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
    return hash_combine(hash_combine(hash, word), 0);
}

static inline uint64_t hash_two(uint64_t hash, uint32_t low, uint32_t high) {
    return hash_word(hash, low | (uint64_t)high << 32);
}

/* Of a value that is made of 32-bit numbers alone. */
SLC_INLINE uint64_t hash_words(uint64_t hash, const void *value, size_t size) {
    SLC_UNROLL
    for (size_t at = 0; at < size; at += 8) {
        uint32_t words[2] = {0};
        memcpy(words, (const char *)value + at, size - at < 8 ? 4 : 8);
        hash = hash_two(hash, words[0], words[1]);
    }
    return hash;
}

static inline uint64_t hash_doubles(uint64_t hash, const void *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, (const char *)values + i * sizeof bits, sizeof bits);
        hash = hash_word(hash, bits);
    }
    return hash;
}

/* Tells most different shapes apart, without reading their corners or triangles. Null has zero. */
static inline uint64_t hash_shape_outline(const slc_shape *shape) {
    if (!shape) {
        return 0;
    }
    const uint64_t kind = hash_two(hash_two(1, shape->type, shape->material),
                                   shape->sub_shape_count, float_bits(shape->radius));
    const slc_vec3 box[2] = {shape->half_size, shape->centre};
    return hash_words(kind, box, sizeof box);
}

#endif
