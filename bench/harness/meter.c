/* The counting allocator. */
#include "harness/meter.h"

#include <stdlib.h>
#include <string.h>

/* aligned_alloc is not everywhere, so the address from malloc is kept just before the block. */
static void *metered_allocate(size_t size, size_t alignment, void *context) {
    char *raw = malloc(size + alignment + sizeof raw);
    if (!raw) {
        return NULL;
    }
    char *block = raw + sizeof raw;
    block += -(uintptr_t)block & (alignment - 1);
    memcpy(block - sizeof raw, &raw, sizeof raw);

    /* Relaxed: these are only counts, and a stronger order could hide the library's races. */
    memory_meter *meter = context;
    atomic_fetch_add_explicit(&meter->allocations, 1, memory_order_relaxed);
    size_t held = atomic_fetch_add_explicit(&meter->bytes, size, memory_order_relaxed) + size;
    size_t peak = atomic_load_explicit(&meter->peak_bytes, memory_order_relaxed);
    while (peak < held &&
           !atomic_compare_exchange_weak_explicit(&meter->peak_bytes, &peak, held,
                                                  memory_order_relaxed, memory_order_relaxed)) {
    }
    return block;
}

static void metered_release(void *block, size_t size, size_t alignment, void *context) {
    (void)alignment;
    memory_meter *meter = context;
    atomic_fetch_sub_explicit(&meter->bytes, size, memory_order_relaxed);
    char *raw;
    memcpy(&raw, (char *)block - sizeof raw, sizeof raw);
    free(raw);
}

slc_allocator memory_allocator(memory_meter *meter) {
    return (slc_allocator){metered_allocate, metered_release, meter};
}
