/* Publishes versions, and finds out when the old ones can be written again.
 *
 * A reader counts itself into the current version, then checks that it is still current. A writer
 * takes a version only if it is not current and nobody is counted in it. Each side writes one word
 * and then reads the other's, so those four operations are sequentially consistent: either the
 * writer sees the count, or the reader sees that the version has been replaced. tests/spin holds a
 * model of this. */
#ifndef SLUICE_ENGINE_BODIES_VERSION_POOL_H
#define SLUICE_ENGINE_BODIES_VERSION_POOL_H

#include "engine/bodies/world_version.h"

/* Readers spread over several counters, so that they do not fight for one cache line. */
#define PIN_STRIPE_BITS 3u

typedef struct slc_pin_stripe {
    _Alignas(SLC_CACHE_LINE) _Atomic uint32_t readers;
} slc_pin_stripe;

/* It lives as long as the pool, since a slow reader may count itself into any that it has seen. */
typedef struct pooled_version {
    world_version version; /* first, so that a version's address is its version's */
    struct pooled_version *next;
    uint64_t published_at; /* zero if it holds no memory */
    slc_pin_stripe pins[1u << PIN_STRIPE_BITS];
} pooled_version;

/* Zeroed, it is empty. */
typedef struct version_pool {
    _Alignas(SLC_CACHE_LINE) _Atomic(pooled_version *) current;
    _Alignas(SLC_CACHE_LINE) pooled_version *versions; /* a list */
    uint64_t publications;
} version_pool;

/* ---- For readers: lock-free ---- */

static inline const world_version *pool_pin(version_pool *pool, _Atomic uint32_t **pin) {
    /* Threads' stacks differ in their high bits, which picks a stripe with no thread-local state.
     */
    uint64_t stack = (uint64_t)(uintptr_t)pin >> 16;
    uint32_t stripe = (uint32_t)(stack * 0x9E3779B97F4A7C15u >> (64 - PIN_STRIPE_BITS));
    /* Acquire pairs with the publication, which came after the version's counters were made. */
    pooled_version *pooled = atomic_load_explicit(&pool->current, memory_order_acquire);
    for (;;) {
        *pin = &pooled->pins[stripe].readers;
        atomic_fetch_add_explicit(*pin, 1, memory_order_seq_cst);
        pooled_version *current = atomic_load_explicit(&pool->current, memory_order_seq_cst);
        if (current == pooled) {
            return &pooled->version;
        }
        /* Relaxed: nothing in the version was read. */
        atomic_fetch_sub_explicit(*pin, 1, memory_order_relaxed);
        pooled = current;
    }
}

/* Release puts the reader's loads before the stores of the writer that sees it gone. */
static inline void pool_unpin(_Atomic uint32_t *pin) {
    const uint32_t readers = atomic_fetch_sub_explicit(pin, 1, memory_order_release);
    SLC_ASSERT(readers > 0);
}

/* ---- For one writer at a time ---- */

/* Relaxed: whatever orders the writers orders this. */
static inline world_version *pool_current(const version_pool *pool) {
    return (world_version *)atomic_load_explicit(&pool->current, memory_order_relaxed);
}

/* Whether the version is out of every reader's sight, as it then stays until it is published. */
bool slc_version_pool_is_free(const version_pool *pool, const pooled_version *pooled);

/* The most recent of the free versions, or a new one. Null if memory runs out. */
world_version *slc_version_pool_take(version_pool *pool, slc_heap *heap);

void slc_version_pool_publish(version_pool *pool, world_version *version);

/* Frees the contents of a free version that a slow reader once made necessary, if that is long
 * past. It must have no write log. */
void slc_version_pool_trim(const version_pool *pool, pooled_version *pooled, version_heaps heaps);

/* No reader may be left. */
void slc_version_pool_free(version_pool *pool, version_heaps heaps);

#endif
