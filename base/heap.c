/* The counted heap, and the default allocator behind it. */
#include "base/heap.h"

#include "base/assert.h"
#include "base/platform/compiler.h"
#include "base/platform/platform.h"
#include "base/result.h"

static void *default_allocate(size_t size, size_t alignment, void *context) {
    (void)context;
    return slc_aligned_allocate(size, alignment);
}

static void default_release(void *block, size_t size, size_t alignment, void *context) {
    (void)size;
    (void)alignment;
    (void)context;
    slc_aligned_release(block);
}

slc_result slc_heap_init(slc_heap *heap, const slc_allocator *allocator) {
    if (!allocator->allocate != !allocator->release) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "allocator",
                            "has only one of its two functions");
    }
    heap->allocator =
        allocator->allocate ? *allocator : (slc_allocator){default_allocate, default_release, NULL};
    atomic_init(&heap->bytes, 0);
    return result_ok();
}

void *slc_heap_allocate(slc_heap *heap, size_t size) {
    void *block = heap->allocator.allocate(size, SLC_CACHE_LINE, heap->allocator.context);
    if (block) {
        atomic_fetch_add_explicit(&heap->bytes, size, memory_order_relaxed);
    }
    return block;
}

void *slc_heap_allocate_zeroed(slc_heap *heap, size_t size) {
    void *block = slc_heap_allocate(heap, size);
    return block ? memset(block, 0, size) : NULL;
}

void slc_heap_release(slc_heap *heap, void *block, size_t size) {
    if (block) {
        atomic_fetch_sub_explicit(&heap->bytes, size, memory_order_relaxed);
        heap->allocator.release(block, size, SLC_CACHE_LINE, heap->allocator.context);
    }
}
