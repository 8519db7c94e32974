/* The reference count of an object that threads share. */
#ifndef SLUICE_BASE_REFCOUNT_H
#define SLUICE_BASE_REFCOUNT_H

#include "base/assert.h"
#include "base/platform/atomic.h"

#include <stdbool.h>
#include <stdint.h>

typedef _Atomic uint64_t refcount;

/* Relaxed: the caller already holds a reference, so nothing is published. */
static inline void refcount_retain(refcount *count) {
    const uint64_t before = atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
    SLC_ASSERT(before > 0);
}

/* True for the last reference. Each release orders its owner's uses before the acquire of the one
 * that frees the object. */
static inline bool refcount_release(refcount *count) {
    const uint64_t before = atomic_fetch_sub_explicit(count, 1, memory_order_acq_rel);
    SLC_ASSERT(before > 0);
    return before == 1;
}

#endif
