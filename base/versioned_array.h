/* An array that exists in several versions, and brings one up to date by copying only what differs.
 *
 * Each stripe carries the serial of its last write. A serial is used for one version only, so two
 * stripes with equal stamps have equal contents, however old either version is. Each band of
 * stripes is stamped in the same way, so that a sync passes quickly over what has not changed. */
#ifndef SLUICE_BASE_VERSIONED_ARRAY_H
#define SLUICE_BASE_VERSIONED_ARRAY_H

#include "base/assert.h"
#include "base/heap.h"

#define STRIPES_PER_BAND_SHIFT 6u

typedef struct versioned_array {
    void *items;
    uint64_t *stamps, *band_stamps;
    uint64_t whole;  /* no stripe is older than this */
    uint64_t latest; /* no stripe is newer than this */
    uint32_t count, capacity;
    uint32_t item_size;
    uint32_t stripe_shift;
} versioned_array;

static inline versioned_array versioned_array_of(size_t item_size, uint32_t stripe_shift) {
    return (versioned_array){.item_size = (uint32_t)item_size, .stripe_shift = stripe_shift};
}

/* The two halves of a touch, for tasks that share a versioned array but not its stripes. Whoever
 * plans them announces each band, and they stamp their stripes. */
static inline void versioned_array_announce(versioned_array *array, uint32_t index,
                                            uint64_t serial) {
    array->band_stamps[index >> array->stripe_shift >> STRIPES_PER_BAND_SHIFT] = serial;
    array->latest = serial;
}

static inline void versioned_array_stamp(const versioned_array *array, uint32_t index,
                                         uint64_t serial) {
    SLC_ASSERT(index < array->capacity);
    array->stamps[index >> array->stripe_shift] = serial;
}

static inline void versioned_array_touch(versioned_array *array, uint32_t index, uint64_t serial) {
    versioned_array_announce(array, index, serial);
    versioned_array_stamp(array, index, serial);
}

static inline void versioned_array_touch_all(versioned_array *array, uint64_t serial) {
    array->whole = array->latest = serial;
}

/* Keeps the items. False leaves the versioned array as it was. */
bool slc_versioned_array_reserve(versioned_array *array, slc_heap *heap, uint32_t capacity);

/* Sets the count for a caller that will write every item, so the old ones are not kept. */
bool slc_versioned_array_replace(versioned_array *array, slc_heap *heap, uint32_t count,
                                 uint64_t serial);

/* Adds zeroed items up to `count`. */
bool slc_versioned_array_extend(versioned_array *array, slc_heap *heap, uint32_t count,
                                uint64_t serial);

/* Copies `count` items. A versioned array of counted pointers has one that keeps the counts. */
typedef void slc_versioned_array_copy_fn(void *to, const void *from, uint32_t count);

/* Makes `to` equal to `from`. `copy` may be null; if not, new items are zeroed before it runs and
 * `to` must not be the longer. It cannot fail if `to` has the capacity. */
bool slc_versioned_array_sync(versioned_array *to, slc_heap *heap, const versioned_array *from,
                              slc_versioned_array_copy_fn *copy);

void slc_versioned_array_free(versioned_array *array, slc_heap *heap);

#endif
