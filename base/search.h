/* Binary search, in any array that is sorted by an integer key. */
#ifndef SLUICE_BASE_SEARCH_H
#define SLUICE_BASE_SEARCH_H

#include "base/assert.h"
#include "base/platform/compiler.h"
#include "base/share.h"

typedef uint64_t sort_key_fn(const void *items, uint32_t index);

/* The first index in `within` whose key is not below `key`, or else `within.end`. It is always
 * inlined, so `key_at` costs no call. */
SLC_INLINE uint32_t lower_bound(const void *items, index_range within, sort_key_fn *key_at,
                                uint64_t key) {
    SLC_ASSERT(within.first <= within.end);
    while (within.first < within.end) {
        const uint32_t middle = within.first + (within.end - within.first) / 2;
        if (key_at(items, middle) < key) {
            within.first = middle + 1;
        } else {
            within.end = middle;
        }
    }
    return within.first;
}

/* The keys of plain arrays. */
static inline uint64_t u32_at(const void *items, uint32_t index) {
    return ((const uint32_t *)items)[index];
}

static inline uint64_t u64_at(const void *items, uint32_t index) {
    return ((const uint64_t *)items)[index];
}

#endif
