/* Grows mirrors and copies their stale stripes. */
#include "base/mirror.h"

#include "base/platform/compiler.h"

static uint32_t stripes_for(const slc_mirror *mirror, uint32_t count) {
    return divide_up(count, 1u << mirror->stripe_shift);
}

/* One block holds the items, then the stamps. */
static size_t item_bytes(const slc_mirror *mirror, uint32_t capacity) {
    return ((size_t)capacity * mirror->item_size + SLC_CACHE_LINE - 1) &
           ~(size_t)(SLC_CACHE_LINE - 1);
}

static size_t block_bytes(const slc_mirror *mirror, uint32_t capacity) {
    return item_bytes(mirror, capacity) + stripes_for(mirror, capacity) * sizeof(uint64_t);
}

static char *item_at(const slc_mirror *mirror, uint32_t index) {
    return (char *)mirror->items + (size_t)index * mirror->item_size;
}

void slc_mirror_free(slc_mirror *mirror, slc_heap *heap) {
    slc_heap_release(heap, mirror->items, block_bytes(mirror, mirror->capacity));
    *mirror = mirror_of(mirror->item_size, mirror->stripe_shift);
}

static bool reallocate(slc_mirror *mirror, slc_heap *heap, uint32_t capacity) {
    slc_mirror grown = *mirror;
    grown.capacity = capacity;
    grown.items = slc_heap_allocate(heap, block_bytes(mirror, capacity));
    if (!grown.items) {
        return false;
    }
    grown.stamps = (uint64_t *)(void *)((char *)grown.items + item_bytes(mirror, capacity));
    memset(grown.stamps, 0, stripes_for(mirror, capacity) * sizeof(uint64_t));
    if (mirror->count) {
        memcpy(grown.items, mirror->items, (size_t)mirror->count * mirror->item_size);
        memcpy(grown.stamps, mirror->stamps, stripes_for(mirror, mirror->count) * sizeof(uint64_t));
    }
    slc_mirror_free(mirror, heap);
    *mirror = grown;
    return true;
}

/* The headroom absorbs the way that a level's size wanders from one rebuild to the next, which is
 * about its square root. */
bool slc_mirror_reserve(slc_mirror *mirror, slc_heap *heap, uint32_t capacity) {
    uint32_t headroom = capacity / 8 + (4u << bit_width(capacity) / 2);
    return capacity <= mirror->capacity || reallocate(mirror, heap, capacity + headroom);
}

bool slc_mirror_replace(slc_mirror *mirror, slc_heap *heap, uint32_t count, uint64_t serial) {
    if (count > mirror->capacity) {
        slc_mirror_free(mirror, heap);
    }
    mirror_touch_all(mirror, serial);
    if (!slc_mirror_reserve(mirror, heap, count)) {
        return false;
    }
    mirror->count = count;
    return true;
}

bool slc_mirror_extend(slc_mirror *mirror, slc_heap *heap, uint32_t count, uint64_t serial) {
    if (count <= mirror->count) {
        return true;
    }
    if (!slc_mirror_reserve(mirror, heap, count)) {
        return false;
    }
    memset(item_at(mirror, mirror->count), 0, (size_t)(count - mirror->count) * mirror->item_size);
    for (uint32_t stripe = mirror->count >> mirror->stripe_shift;
         stripe < stripes_for(mirror, count); stripe++) {
        mirror->stamps[stripe] = serial;
    }
    mirror->latest = serial;
    mirror->count = count;
    return true;
}

static uint64_t stamp_of(const slc_mirror *mirror, uint32_t stripe) {
    return mirror->stamps[stripe] > mirror->whole ? mirror->stamps[stripe] : mirror->whole;
}

static void copy_stripes(slc_mirror *to, const slc_mirror *from, uint32_t first, uint32_t end,
                         slc_mirror_copy_fn *copy) {
    uint32_t index = first << to->stripe_shift;
    uint32_t count = min_u32(end << to->stripe_shift, from->count) - index;
    if (copy) {
        copy(item_at(to, index), item_at(from, index), count);
    } else {
        memcpy(item_at(to, index), item_at(from, index), (size_t)count * to->item_size);
    }
}

bool slc_mirror_sync(slc_mirror *to, slc_heap *heap, const slc_mirror *from,
                     slc_mirror_copy_fn *copy) {
    if (to->latest == from->latest && to->count == from->count) {
        return true;
    }
    if (from->count > to->capacity && !reallocate(to, heap, from->capacity)) {
        return false;
    }
    if (copy && from->count > to->count) {
        memset(item_at(to, to->count), 0, (size_t)(from->count - to->count) * to->item_size);
    }
    uint32_t stripes = stripes_for(from, from->count);
    uint32_t comparable = min_u32(to->count, from->count) >> to->stripe_shift;
    for (uint32_t stripe = 0; stripe < stripes; stripe++) {
        uint32_t first = stripe;
        while (stripe < stripes &&
               (stripe >= comparable || stamp_of(to, stripe) != stamp_of(from, stripe))) {
            stripe++;
        }
        if (stripe > first) {
            copy_stripes(to, from, first, stripe, copy);
        }
    }
    if (stripes) {
        memcpy(to->stamps, from->stamps, stripes * sizeof(uint64_t));
    }
    to->count = from->count;
    to->whole = from->whole;
    to->latest = from->latest;
    return true;
}
