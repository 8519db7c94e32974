#include "engine/contacts/record_pool.h"

/* A class grows by this share more than it needs, so that a count that wanders stops allocating. */
#define BLOCKS_PER_SPARE 8u
#define FEWEST_SPARE_BYTES 4096u
#define SPARES_PER_BLOCK 4u /* at most, so that a world of a few bodies stays small */

void slc_pool_free(record_pool *pool, slc_heap *heap) {
    for (uint32_t i = 0; i < array_length(pool->chunks); i++) {
        const pool_chunk *chunk = &pool->chunks[i];
        slc_heap_release(heap, chunk->blocks, chunk->count * size_of_class(chunk->size_class));
    }
    array_free(heap, pool->chunks);
    for (uint32_t size_class = 0; size_class < SIZE_CLASS_COUNT; size_class++) {
        array_free(heap, pool->free[size_class]);
    }
    *pool = (record_pool){0};
}

static void offer_blocks(record_pool *pool, const pool_chunk *chunk) {
    const size_t size = size_of_class(chunk->size_class);
    for (uint32_t i = chunk->count; i-- > 0;) {
        array_put(pool->free[chunk->size_class], chunk->blocks + i * size);
    }
}

bool slc_pool_hold(record_pool *pool, slc_heap *heap, uint32_t size_class, uint32_t count) {
    if (count <= pool->blocks[size_class]) {
        return true;
    }
    const size_t size = size_of_class(size_class);
    count +=
        count / BLOCKS_PER_SPARE + min_u32((uint32_t)(FEWEST_SPARE_BYTES / size),
                                           SPARES_PER_BLOCK * min_u32(count, FEWEST_SPARE_BYTES));
    pool_chunk chunk = {NULL, size_class, count - pool->blocks[size_class]};
    if (chunk.count > SIZE_MAX / size || !array_reserve(heap, pool->free[size_class], count) ||
        !array_reserve(heap, pool->chunks, array_length(pool->chunks) + 1)) {
        return false;
    }
    chunk.blocks = slc_heap_allocate(heap, chunk.count * size);
    if (!chunk.blocks) {
        return false;
    }
    array_put(pool->chunks, chunk);
    offer_blocks(pool, &chunk);
    pool->blocks[size_class] = count;
    pool->bytes += chunk.count * size;
    return true;
}

void slc_pool_empty(record_pool *pool) {
    for (uint32_t size_class = 0; size_class < SIZE_CLASS_COUNT; size_class++) {
        array_clear(pool->free[size_class]);
    }
    for (uint32_t i = array_length(pool->chunks); i-- > 0;) {
        offer_blocks(pool, &pool->chunks[i]);
    }
}
