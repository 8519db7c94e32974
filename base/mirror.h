/* An array that exists in several versions, and brings one up to date by copying only what differs.
 *
 * Each stripe carries the serial of its last write. A serial is used for one version only, so two
 * stripes with equal stamps have equal contents, however old either version is. */
#ifndef SLUICE_BASE_MIRROR_H
#define SLUICE_BASE_MIRROR_H

#include "base/heap.h"

typedef struct slc_mirror {
    void *items;
    uint64_t *stamps;
    uint64_t whole;  /* no stripe is older than this */
    uint64_t latest; /* no stripe is newer than this */
    uint32_t count, capacity;
    uint32_t item_size;
    uint32_t stripe_shift;
} slc_mirror;

static inline slc_mirror mirror_of(size_t item_size, uint32_t stripe_shift) {
    return (slc_mirror){.item_size = (uint32_t)item_size, .stripe_shift = stripe_shift};
}

static inline void mirror_touch(slc_mirror *mirror, uint32_t index, uint64_t serial) {
    mirror->stamps[index >> mirror->stripe_shift] = serial;
    mirror->latest = serial;
}

/* For tasks that share a mirror but not its stripes. Whoever planned them sets `latest`. */
static inline void mirror_stamp(const slc_mirror *mirror, uint32_t index, uint64_t serial) {
    mirror->stamps[index >> mirror->stripe_shift] = serial;
}

static inline void mirror_touch_all(slc_mirror *mirror, uint64_t serial) {
    mirror->whole = mirror->latest = serial;
}

/* Keeps the items. False leaves the mirror as it was. */
bool slc_mirror_reserve(slc_mirror *mirror, slc_heap *heap, uint32_t capacity);

/* Sets the count for a caller that will write every item, so the old ones are not kept. */
bool slc_mirror_replace(slc_mirror *mirror, slc_heap *heap, uint32_t count, uint64_t serial);

/* Adds zeroed items up to `count`. */
bool slc_mirror_extend(slc_mirror *mirror, slc_heap *heap, uint32_t count, uint64_t serial);

/* Copies `count` items. A mirror of counted pointers has one that keeps the counts. */
typedef void slc_mirror_copy_fn(void *to, const void *from, uint32_t count);

/* Makes `to` equal to `from`. `copy` may be null; if not, new items are zeroed before it runs and
 * `to` must not be the longer. It cannot fail if `to` has the capacity. */
bool slc_mirror_sync(slc_mirror *to, slc_heap *heap, const slc_mirror *from,
                     slc_mirror_copy_fn *copy);

void slc_mirror_free(slc_mirror *mirror, slc_heap *heap);

#endif
