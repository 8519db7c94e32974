/* Grows versioned arrays and copies their stale stripes. */
#include "base/versioned_array.h"

#include "base/platform/compiler.h"

static uint32_t stripes_for(const versioned_array *array, uint32_t count) {
    return divide_up(count, 1u << array->stripe_shift);
}

static uint32_t bands_for(const versioned_array *array, uint32_t count) {
    return divide_up(count, 1u << (array->stripe_shift + STRIPES_PER_BAND_SHIFT));
}

static size_t stamp_bytes(const versioned_array *array, uint32_t capacity) {
    return ((size_t)stripes_for(array, capacity) + bands_for(array, capacity)) * sizeof(uint64_t);
}

/* One block holds the items, then the stripes' stamps, then the bands'. */
static size_t item_bytes(const versioned_array *array, uint32_t capacity) {
    return ((size_t)capacity * array->item_size + SLC_CACHE_LINE - 1) &
           ~(size_t)(SLC_CACHE_LINE - 1);
}

static size_t block_bytes(const versioned_array *array, uint32_t capacity) {
    return item_bytes(array, capacity) + stamp_bytes(array, capacity);
}

static char *item_at(const versioned_array *array, uint32_t index) {
    return (char *)array->items + (size_t)index * array->item_size;
}

void slc_versioned_array_free(versioned_array *array, slc_heap *heap) {
    slc_heap_release(heap, array->items, block_bytes(array, array->capacity));
    *array = versioned_array_of(array->item_size, array->stripe_shift);
}

static bool reallocate(versioned_array *array, slc_heap *heap, uint32_t capacity) {
    SLC_ASSERT(capacity >= array->count);
    versioned_array grown = *array;
    grown.capacity = capacity;
    grown.items = slc_heap_allocate(heap, block_bytes(array, capacity));
    if (!grown.items) {
        return false;
    }
    grown.stamps = (uint64_t *)(void *)((char *)grown.items + item_bytes(array, capacity));
    grown.band_stamps = grown.stamps + stripes_for(array, capacity);
    memset(grown.stamps, 0, stamp_bytes(array, capacity));
    if (array->count) {
        memcpy(grown.items, array->items, (size_t)array->count * array->item_size);
        memcpy(grown.stamps, array->stamps, stripes_for(array, array->count) * sizeof(uint64_t));
        memcpy(grown.band_stamps, array->band_stamps,
               bands_for(array, array->count) * sizeof(uint64_t));
    }
    slc_versioned_array_free(array, heap);
    *array = grown;
    return true;
}

/* The headroom absorbs the way that a level's size wanders from one rebuild to the next, which is
 * about its square root. */
bool slc_versioned_array_reserve(versioned_array *array, slc_heap *heap, uint32_t capacity) {
    uint32_t headroom = capacity / 8 + (4u << bit_width(capacity) / 2);
    return capacity <= array->capacity || reallocate(array, heap, capacity + headroom);
}

bool slc_versioned_array_replace(versioned_array *array, slc_heap *heap, uint32_t count,
                                 uint64_t serial) {
    if (count > array->capacity) {
        slc_versioned_array_free(array, heap);
    }
    versioned_array_touch_all(array, serial);
    if (!slc_versioned_array_reserve(array, heap, count)) {
        return false;
    }
    array->count = count;
    return true;
}

bool slc_versioned_array_extend(versioned_array *array, slc_heap *heap, uint32_t count,
                                uint64_t serial) {
    if (count <= array->count) {
        return true;
    }
    if (!slc_versioned_array_reserve(array, heap, count)) {
        return false;
    }
    memset(item_at(array, array->count), 0, (size_t)(count - array->count) * array->item_size);
    for (uint32_t stripe = array->count >> array->stripe_shift; stripe < stripes_for(array, count);
         stripe++) {
        versioned_array_touch(array, stripe << array->stripe_shift, serial);
    }
    array->count = count;
    return true;
}

static uint64_t stamp_of(const versioned_array *array, uint32_t stripe) {
    return array->stamps[stripe] > array->whole ? array->stamps[stripe] : array->whole;
}

static void copy_stripes(versioned_array *to, const versioned_array *from, uint32_t first,
                         uint32_t end, slc_versioned_array_copy_fn *copy) {
    SLC_ASSERT(first < end);
    uint32_t index = first << to->stripe_shift;
    uint32_t count = min_u32(end << to->stripe_shift, from->count) - index;
    SLC_ASSERT(index + count <= to->capacity);
    if (copy) {
        copy(item_at(to, index), item_at(from, index), count);
    } else {
        memcpy(item_at(to, index), item_at(from, index), (size_t)count * to->item_size);
    }
}

/* Stripes from `comparable` on are not whole in both arrays. */
static void sync_band(versioned_array *to, const versioned_array *from, uint32_t band,
                      uint32_t comparable, slc_versioned_array_copy_fn *copy) {
    const uint32_t start = band << STRIPES_PER_BAND_SHIFT;
    const uint32_t end =
        min_u32((band + 1) << STRIPES_PER_BAND_SHIFT, stripes_for(from, from->count));
    for (uint32_t stripe = start; stripe < end; stripe++) {
        const uint32_t first = stripe;
        while (stripe < end &&
               (stripe >= comparable || stamp_of(to, stripe) != stamp_of(from, stripe))) {
            stripe++;
        }
        if (stripe > first) {
            copy_stripes(to, from, first, stripe, copy);
        }
    }
    memcpy(to->stamps + start, from->stamps + start, (end - start) * sizeof(uint64_t));
    to->band_stamps[band] = from->band_stamps[band];
}

bool slc_versioned_array_sync(versioned_array *to, slc_heap *heap, const versioned_array *from,
                              slc_versioned_array_copy_fn *copy) {
    SLC_ASSERT(to->item_size == from->item_size);
    SLC_ASSERT(to->stripe_shift == from->stripe_shift);
    SLC_ASSERT(!copy || to->count <= from->count);
    if (to->latest == from->latest && to->count == from->count) {
        return true;
    }
    if (from->count > to->capacity && !reallocate(to, heap, from->capacity)) {
        return false;
    }
    if (copy && from->count > to->count) {
        memset(item_at(to, to->count), 0, (size_t)(from->count - to->count) * to->item_size);
    }
    const uint32_t comparable = min_u32(to->count, from->count) >> to->stripe_shift;
    const uint32_t comparable_bands =
        to->whole == from->whole ? comparable >> STRIPES_PER_BAND_SHIFT : 0;
    for (uint32_t band = 0, bands = bands_for(from, from->count); band < bands; band++) {
        if (SLC_UNLIKELY(band >= comparable_bands ||
                         to->band_stamps[band] != from->band_stamps[band])) {
            sync_band(to, from, band, comparable, copy);
        }
    }
    to->count = from->count;
    to->whole = from->whole;
    to->latest = from->latest;
    return true;
}
