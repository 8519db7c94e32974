/* Allocates the blocks behind growable arrays. */
#include "base/array.h"

#include "base/platform/compiler.h"

/* A block is one cache line that ends in stb_ds's header, then the elements. The header's `temp`
 * field, which only stb_ds's maps use, holds the block's size. */
_Static_assert(sizeof(stbds_array_header) <= SLC_CACHE_LINE, "the header fits before the elements");

static char *array_at(const void *array_address) {
    char *array;
    memcpy(&array, array_address, sizeof array);
    return array;
}

void slc_array_release(slc_heap *heap, void *array_address) {
    char *array = array_at(array_address);
    if (array) {
        slc_heap_release(heap, array - SLC_CACHE_LINE, (size_t)stbds_header(array)->temp);
        array = NULL;
        memcpy(array_address, &array, sizeof array);
    }
}

/* Headroom over the need, not over the old size: growth stays geometric, and a count that wanders
 * from step to step does not allocate again. */
static uint64_t with_headroom(uint64_t count, size_t element_size) {
    const uint32_t least = element_size <= SLC_CACHE_LINE ? 16 : 1 + 1024 / (uint32_t)element_size;
    return count + count / 4 + least;
}

bool slc_array_grow(slc_heap *heap, void *array_address, size_t element_size, uint64_t count) {
    const uint64_t wanted = with_headroom(count, element_size);
    /* Where pointers have 32 bits, the size could wrap. */
    if (count > UINT32_MAX || wanted > (PTRDIFF_MAX - SLC_CACHE_LINE) / element_size) {
        return false;
    }
    const size_t capacity = (size_t)wanted, size = SLC_CACHE_LINE + capacity * element_size;
    char *block = slc_heap_allocate(heap, size);
    if (!block) {
        return false;
    }
    char *old = array_at(array_address);
    char *array = block + SLC_CACHE_LINE;
    size_t length = stbds_arrlenu(old);
    *stbds_header(array) =
        (stbds_array_header){.length = length, .capacity = capacity, .temp = (ptrdiff_t)size};
    if (old) {
        memcpy(array, old, length * element_size);
    }
    slc_array_release(heap, array_address);
    memcpy(array_address, &array, sizeof array);
    return true;
}

void slc_array_shrink(slc_heap *heap, void *array_address, size_t element_size, uint64_t count) {
    const char *array = array_at(array_address);
    count = count > stbds_arrlenu(array) ? count : stbds_arrlenu(array);
    if (count == 0) {
        slc_array_release(heap, array_address);
    } else if (array_capacity(array) / 2 > with_headroom(count, element_size)) {
        (void)slc_array_grow(heap, array_address, element_size, count);
    }
}

bool slc_array_copy(slc_heap *heap, void *to_address, const void *from, size_t element_size) {
    size_t length = from ? ((const stbds_array_header *)from - 1)->length : 0;
    if (length > array_capacity(array_at(to_address)) &&
        !slc_array_grow(heap, to_address, element_size, length)) {
        return false;
    }
    char *to = array_at(to_address);
    array_set_length(to, length);
    if (to && from && to != from) {
        memcpy(to, from, length * element_size);
    }
    return true;
}
