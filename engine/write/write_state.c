/* The life of the write state, and the end of a step, when the deferred writes apply. */
#include "engine/write/write_state.h"

#include "base/radix_sort.h"
#include "engine/write/chunk.h"

void slc_writes_init(write_state *writes, body_store *store, slc_heap *heap,
                     const slc_kernels *kernels) {
    writes->store = store;
    writes->heap = writes->scratch.heap = heap;
    writes->kernels = kernels;
    writes->builder.workspace = (build_scratch){.scratch = &writes->scratch, .kernels = kernels};
}

void slc_writes_free_scratch(write_state *writes) {
    version_pool *pool = &writes->store->pool;
    for (pooled_version *pooled = pool->versions; pooled; pooled = pooled->next) {
        if (slc_version_pool_is_free(pool, pooled)) {
            slc_log_pool_recycle(writes, &pooled->version);
            slc_version_free(&pooled->version, store_version_heaps(writes->store));
            pooled->published_at = 0;
        }
    }
    slc_deferred_free(writes);
    slc_builder_free(writes);
    slc_log_pool_free(writes);
    array_free(writes->heap, writes->scratch.lines);
}

void slc_writes_free(write_state *writes) {
    slc_chunks_free(writes);
    slc_writes_free_scratch(writes);
}

static void take_exclusions(write_state *writes) {
    slc_deferred *deferred = &writes->deferred;
    if (deferred->has_exclusions) {
        slc_exclusions old = writes->store->exclusions;
        writes->store->exclusions = deferred->exclusions;
        deferred->exclusions = old;
        deferred->has_exclusions = false;
    }
}

/* A stable sort by each half of the rank. The low half of each key is the index of a write. */
static const uint64_t *sort_writes(const slc_deferred *deferred) {
    const uint32_t count = array_length(deferred->writes);
    uint64_t *keys = deferred->keys;
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = deferred->ranks[i] << 32 | i;
    }
    const uint64_t *half_sorted = slc_radix_sort(keys, deferred->spare, count, 32, 32);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = (uint32_t)half_sorted[i];
        keys[i] = deferred->ranks[index] >> 32 << 32 | index;
    }
    return slc_radix_sort(keys, deferred->spare, count, 32, 32);
}

void slc_writes_apply_deferred(write_state *writes) {
    slc_deferred *deferred = &writes->deferred;
    const uint32_t count = array_length(deferred->writes);
    take_exclusions(writes);
    if (count == 0 && !deferred->chunks) {
        return;
    }
    /* Grafting publishes versions, so it comes before the write log that was set aside is opened.
     */
    slc_chunks_graft(&deferred->chunks);
    if (deferred->needed.entries) {
        (void)slc_log_pool_open(writes, deferred->needed);
    }
    slc_chunks_append(&deferred->chunks);
    const uint64_t *keys = sort_writes(deferred);
    for (uint32_t i = 0; i < count; i++) {
        slc_write_apply(writes, &deferred->writes[(uint32_t)keys[i]]);
    }
    if (store_log(writes->store)) {
        slc_write_log_publish(store_log(writes->store));
    }
    slc_deferred_clear(deferred);
    if (slc_log_pool_is_over_limit(writes, (write_log_size){0})) {
        (void)slc_apply_write_log(writes); /* without the memory, the log still answers */
    }
}
