/* An allocator that counts what it holds, and can fail one chosen allocation. */
#ifndef SLUICE_TESTS_SUPPORT_COUNTING_ALLOCATOR_H
#define SLUICE_TESTS_SUPPORT_COUNTING_ALLOCATOR_H

#include "base/heap.h"

typedef struct counting_allocator {
    slc_heap heap;
    _Atomic uint64_t calls;
    _Atomic uint64_t fail_at; /* the call to fail, from 1; zero fails none */
} counting_allocator;

static inline void *counting_allocate(size_t size, size_t alignment, void *context) {
    (void)alignment;
    counting_allocator *counter = context;
    return ++counter->calls == counter->fail_at ? NULL : slc_heap_allocate(&counter->heap, size);
}

static inline void counting_release(void *block, size_t size, size_t alignment, void *context) {
    (void)alignment;
    slc_heap_release(&((counting_allocator *)context)->heap, block, size);
}

static inline slc_allocator counting_allocator_init(counting_allocator *counter) {
    (void)slc_heap_init(&counter->heap, &(slc_allocator){0});
    counter->calls = 0;
    counter->fail_at = 0;
    return (slc_allocator){counting_allocate, counting_release, counter};
}

static inline size_t counting_bytes(const counting_allocator *counter) {
    return heap_bytes(&counter->heap);
}

#endif
