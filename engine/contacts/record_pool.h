/* The blocks that records live in. They come in classes of size and never move. Only serial code
 * changes the pool: it gives each task its own part of the free lists. */
#ifndef SLUICE_ENGINE_CONTACTS_RECORD_POOL_H
#define SLUICE_ENGINE_CONTACTS_RECORD_POOL_H

#include "base/array.h"
#include "base/assert.h"
#include "base/platform/compiler.h"

/* Sizes are whole cache lines: every count up to 8, and then four to each doubling. */
#define SIZE_CLASS_COUNT 96u
#define LARGEST_RECORD ((size_t)1 << 30)

static inline uint32_t size_class_of(size_t bytes) {
    SLC_ASSERT(bytes > 0 && bytes <= LARGEST_RECORD);
    const uint32_t more_lines = (uint32_t)((bytes - 1) / SLC_CACHE_LINE);
    const uint32_t doublings = bit_width(more_lines >> 3);
    return 4 * doublings + (more_lines >> doublings);
}

static inline size_t size_of_class(uint32_t size_class) {
    const uint32_t doublings = size_class < 8 ? 0 : size_class / 4 - 1;
    return ((size_t)(size_class - 4 * doublings + 1) << doublings) * SLC_CACHE_LINE;
}

typedef struct pool_chunk {
    char *blocks;
    uint32_t size_class, count;
} pool_chunk;

/* Zeroed, it is empty. */
typedef struct record_pool {
    pool_chunk *chunks;            /* array */
    void **free[SIZE_CLASS_COUNT]; /* arrays, each with room for all the blocks of its class */
    uint32_t blocks[SIZE_CLASS_COUNT];
    size_t bytes;
} record_pool;

void slc_pool_free(record_pool *pool, slc_heap *heap);

/* Makes sure that the class has `count` blocks in all, free or not. */
bool slc_pool_hold(record_pool *pool, slc_heap *heap, uint32_t size_class, uint32_t count);

/* Makes every block free, to be taken in the order of their addresses. */
void slc_pool_empty(record_pool *pool);

static inline uint32_t pool_in_use(const record_pool *pool, uint32_t size_class) {
    return pool->blocks[size_class] - array_length(pool->free[size_class]);
}

/* Takes `count` blocks, and returns where the list of them ends. It is good until a release. */
static inline void **pool_take(record_pool *pool, uint32_t size_class, uint32_t count) {
    void **free = pool->free[size_class];
    const uint32_t length = array_length(free);
    SLC_ASSERT(count > 0 && count <= length);
    array_set_length(free, length - count);
    return free + length;
}

static inline void pool_release(record_pool *pool, uint32_t size_class, void *block) {
    SLC_ASSERT(pool_in_use(pool, size_class) > 0);
    array_put(pool->free[size_class], block);
}

#endif
