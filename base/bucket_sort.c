/* One counting pass by the top of the key leaves about one key in each bucket, and an insertion
 * sort finishes. Crowded buckets get a radix sort first, so the time stays linear for any keys. */
#include "base/bucket_sort.h"

#include "base/platform/compiler.h"
#include "base/radix_sort.h"

#include <stddef.h>

#define MOST_BUCKET_BITS 12u
#define MOST_KEYS (4u << MOST_BUCKET_BITS)
#define CROWD 32u /* a power of two */

SLC_INLINE void order_two(uint64_t *low, uint64_t *high) {
    const uint64_t a = *low, b = *high;
    *low = a < b ? a : b;
    *high = a < b ? b : a;
}

/* The three greatest so far stay in registers, so a key that belongs among them costs no branch. */
static void finish_by_insertion(uint64_t *keys, size_t count) {
    uint64_t third = keys[0], second = keys[1], first = keys[2], settled = 0;
    order_two(&third, &second);
    order_two(&second, &first);
    order_two(&third, &second);
    for (size_t i = 3; i < count; i++) {
        uint64_t key = keys[i];
        order_two(&key, &first);
        order_two(&key, &second);
        order_two(&key, &third);
        size_t at = i - 3;
        if (SLC_UNLIKELY(key < settled)) {
            for (; at > 0 && keys[at - 1] > key; at--) {
                keys[at] = keys[at - 1];
            }
        } else {
            settled = key;
        }
        keys[at] = key;
    }
    keys[count - 3] = third;
    keys[count - 2] = second;
    keys[count - 1] = first;
}

static void sort_crowds(uint64_t *keys, uint64_t *spare, const uint32_t *ends, size_t bucket_count,
                        uint32_t bit_count) {
    for (uint32_t bucket = 0, first = 0; bucket < bucket_count; first = ends[bucket++]) {
        const uint32_t size = ends[bucket] - first;
        if (size >= CROWD && slc_radix_sort(keys + first, spare, size, 0, bit_count) == spare) {
            memcpy(keys + first, spare, size * sizeof *keys);
        }
    }
}

uint64_t *slc_bucket_sort(uint64_t *keys, uint64_t *spare, uint32_t count, uint32_t bit_count) {
    if (count < CROWD || count > MOST_KEYS) {
        return slc_radix_sort(keys, spare, count, 0, bit_count);
    }
    const uint32_t width =
        min_u32(min_u32(bit_width(count - count / 4), MOST_BUCKET_BITS), bit_count);
    const uint32_t shift = bit_count - width;
    const size_t mask = (1u << width) - 1;
    uint32_t cursors[1u << MOST_BUCKET_BITS], total = 0, sizes = 0;
    memset(cursors, 0, sizeof *cursors << width);
    SLC_UNROLL
    for (size_t i = 0; i < count; i++) {
        cursors[keys[i] >> shift & mask]++;
    }
    SLC_UNROLL
    for (size_t bucket = 0; bucket <= mask; bucket++) {
        const uint32_t size = cursors[bucket];
        cursors[bucket] = total;
        total += size;
        sizes |= size;
    }
    SLC_UNROLL
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = keys[i];
        spare[cursors[key >> shift & mask]++] = key;
    }
    if (sizes >= CROWD) {
        sort_crowds(spare, keys, cursors, mask + 1, shift);
    }
    finish_by_insertion(spare, count);
    return spare;
}
