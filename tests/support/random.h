/* Seeded random numbers for property tests: the same on every platform. */
#ifndef SLUICE_TESTS_SUPPORT_RANDOM_H
#define SLUICE_TESTS_SUPPORT_RANDOM_H

#include <sluice/types.h>

#include <math.h>

typedef struct rng {
    uint64_t state;
} rng;

static inline uint64_t rng_next(rng *random) {
    uint64_t z = random->state += 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return z ^ z >> 31;
}

static inline uint32_t rng_below(rng *random, uint32_t limit) {
    return (uint32_t)(rng_next(random) % limit);
}

static inline float rng_float(rng *random, float low, float high) {
    return low + (high - low) * ((float)(rng_next(random) >> 40) / 16777216.0f);
}

static inline slc_vec3 rng_vector(rng *random, float low, float high) {
    float x = rng_float(random, low, high);
    float y = rng_float(random, low, high);
    return (slc_vec3){x, y, rng_float(random, low, high)};
}

static inline slc_quat rng_rotation(rng *random) {
    for (;;) {
        slc_vec3 v = rng_vector(random, -1, 1);
        float w = rng_float(random, -1, 1);
        float length = sqrtf(v.x * v.x + v.y * v.y + v.z * v.z + w * w);
        if (length > 0.1f && length <= 1) {
            return (slc_quat){v.x / length, v.y / length, v.z / length, w / length};
        }
    }
}

/* A box with its centre within `reach` of the origin on each axis. */
static inline slc_bounds rng_bounds(rng *random, float reach, float largest_half_size) {
    slc_vec3 c = rng_vector(random, -reach, reach);
    slc_vec3 h = rng_vector(random, 0, largest_half_size);
    return (slc_bounds){{c.x - h.x, c.y - h.y, c.z - h.z}, {c.x + h.x, c.y + h.y, c.z + h.z}};
}

#endif
