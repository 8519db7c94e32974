/* The writer's side of the pool. */
#include "engine/bodies/version_pool.h"

#include "engine/bodies/version_check.h"

#define PUBLICATIONS_BEFORE_TRIM 256u

bool slc_version_pool_is_free(const version_pool *pool, const pooled_version *pooled) {
    if (&pooled->version == pool_current(pool)) {
        return false;
    }
    for (uint32_t stripe = 0; stripe < SLC_COUNT_OF(pooled->pins); stripe++) {
        if (atomic_load_explicit(&pooled->pins[stripe].readers, memory_order_seq_cst)) {
            return false;
        }
    }
    return true;
}

world_version *slc_version_pool_take(version_pool *pool, slc_heap *heap) {
    pooled_version *best = NULL;
    for (pooled_version *pooled = pool->versions; pooled; pooled = pooled->next) {
        if ((!best || pooled->published_at > best->published_at) &&
            slc_version_pool_is_free(pool, pooled)) {
            best = pooled;
        }
    }
    if (!best) {
        best = slc_heap_allocate_zeroed(heap, sizeof *best);
        if (!best) {
            return NULL;
        }
        slc_version_init(&best->version);
        best->next = pool->versions;
        pool->versions = best;
    }
    return &best->version;
}

void slc_version_pool_publish(version_pool *pool, world_version *version) {
    SLC_ASSERT(version != pool_current(pool));
    pooled_version *pooled = (pooled_version *)version;
    if (SLC_ASSERTS_ENABLED) {
        slc_version_check(version);
    }
    pooled->published_at = ++pool->publications;
    atomic_store_explicit(&pool->current, pooled, memory_order_seq_cst);
}

void slc_version_pool_trim(const version_pool *pool, pooled_version *pooled, version_heaps heaps) {
    SLC_ASSERT(&pooled->version != pool_current(pool));
    if (pooled->published_at &&
        pool->publications - pooled->published_at > PUBLICATIONS_BEFORE_TRIM) {
        slc_version_free(&pooled->version, heaps);
        pooled->published_at = 0;
    }
}

void slc_version_pool_free(version_pool *pool, version_heaps heaps) {
    while (pool->versions) {
        pooled_version *pooled = pool->versions;
        pool->versions = pooled->next;
        slc_write_log_destroy(atomic_load_explicit(&pooled->version.log, memory_order_relaxed),
                              heaps.bodies);
        slc_version_free(&pooled->version, heaps);
        slc_heap_release(heaps.bodies, pooled, sizeof *pooled);
    }
}
