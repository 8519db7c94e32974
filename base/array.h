/* Growable arrays: stb_ds's layout and accessors, over blocks from a heap that may fail.
 * An array is a plain pointer, null when empty, and its elements start on a cache line. */
#ifndef SLUICE_BASE_ARRAY_H
#define SLUICE_BASE_ARRAY_H

#include "base/assert.h"
#include "base/heap.h"

/* stb_ds cannot survive a failed allocation, so its implementation is never compiled and none of
 * its functions is referred to. That also keeps us clear of a host's own copy. */
#ifndef STBDS_NO_SHORT_NAMES
#define STBDS_NO_SHORT_NAMES
#endif
#include <stb_ds.h>

bool slc_array_grow(slc_heap *heap, void *array_address, size_t element_size, uint64_t count);
void slc_array_release(slc_heap *heap, void *array_address);

static inline void array_set_length(void *array, uint64_t length) {
    SLC_ASSERT(length <= (array ? stbds_header(array)->capacity : 0));
    if (array) {
        stbds_header(array)->length = (size_t)length;
    }
}

#define array_length(array) ((uint32_t)stbds_arrlenu(array))
#define array_capacity(array) ((size_t)stbds_arrcap(array))
#define array_pop(array) (SLC_ASSERT(array_length(array) > 0), stbds_arrpop(array))
#define array_clear(array) array_set_length(array, 0)
#define array_free(heap, array) slc_array_release(heap, &(array))

/* Makes room for `count` elements in all, with headroom. False leaves the array as it was. */
#define array_reserve(heap, array, count)                                                          \
    ((uint64_t)(count) <= array_capacity(array) ||                                                 \
     slc_array_grow(heap, &(array), sizeof(*(array)), count))

/* New elements are not initialised. */
#define array_resize(heap, array, count)                                                           \
    (array_reserve(heap, array, count) && (array_set_length(array, count), true))

/* Appends within the capacity that was reserved. */
#define array_put(array, value)                                                                    \
    (SLC_ASSERT(array_length(array) < array_capacity(array)),                                      \
     (array)[stbds_header(array)->length++] = (value))

#define array_push(heap, array, value)                                                             \
    (array_reserve(heap, array, stbds_arrlenu(array) + 1) && (array_put(array, value), true))

/* Moves to a smaller block, if one with room for `count` elements and for those that it has would
 * be under half the size, and can be had. */
#define array_shrink(heap, array, count) slc_array_shrink(heap, &(array), sizeof(*(array)), count)
void slc_array_shrink(slc_heap *heap, void *array_address, size_t element_size, uint64_t count);

/* Makes `to` a copy of `from`. */
#define array_copy(heap, to, from) slc_array_copy(heap, &(to), from, sizeof(*(to)))
bool slc_array_copy(slc_heap *heap, void *to_address, const void *from, size_t element_size);

#endif
