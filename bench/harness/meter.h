/* An allocator for the library that counts what it holds. */
#ifndef BENCH_HARNESS_METER_H
#define BENCH_HARNESS_METER_H

#include <sluice/types.h>
#include <stdatomic.h>

typedef struct memory_meter {
    atomic_size_t bytes, peak_bytes, allocations;
} memory_meter;

/* `meter` starts zeroed, and must outlive whatever uses the allocator. */
slc_allocator memory_allocator(memory_meter *meter);

#endif
