/* The host's allocator, with a count of the bytes held through it. */
#ifndef SLUICE_BASE_HEAP_H
#define SLUICE_BASE_HEAP_H

#include "base/platform/atomic.h"

#include <sluice/types.h>

typedef struct slc_heap {
    slc_allocator allocator;
    _Atomic size_t bytes; /* relaxed: a statistic, which orders nothing */
} slc_heap;

/* Refuses an allocator that has only one of its two functions. */
slc_result slc_heap_init(slc_heap *heap, const slc_allocator *allocator);

/* Blocks are aligned to a cache line. Null on failure. */
void *slc_heap_allocate(slc_heap *heap, size_t size);
void *slc_heap_allocate_zeroed(slc_heap *heap, size_t size);

/* Ignores null. The heap may live inside the block. */
void slc_heap_release(slc_heap *heap, void *block, size_t size);

static inline size_t heap_bytes(const slc_heap *heap) {
    return atomic_load_explicit(&heap->bytes, memory_order_relaxed);
}

#endif
