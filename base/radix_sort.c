/* Least significant digit first, with digits sized to the input. */
#include "base/radix_sort.h"

#include "base/compiler.h"

#define WIDEST_DIGIT 11u
#define INSERTION_LIMIT 24u

static void insertion_sort(uint64_t *items, uint32_t count, uint64_t key_bits) {
    for (uint32_t i = 1; i < count; i++) {
        uint64_t item = items[i];
        uint32_t at = i;
        for (; at > 0 && (items[at - 1] & key_bits) > (item & key_bits); at--) {
            items[at] = items[at - 1];
        }
        items[at] = item;
    }
}

static void sort_by_digit(const uint64_t *restrict from, uint64_t *restrict to, uint32_t count,
                          uint32_t shift, uint32_t width) {
    uint32_t starts[1u << WIDEST_DIGIT];
    const uint64_t mask = (1u << width) - 1;
    memset(starts, 0, sizeof starts[0] << width);
    for (uint32_t i = 0; i < count; i++) {
        starts[from[i] >> shift & mask]++;
    }
    uint32_t total = 0;
    for (uint32_t digit = 0; digit <= mask; digit++) {
        uint32_t size = starts[digit];
        starts[digit] = total;
        total += size;
    }
    for (uint32_t i = 0; i < count; i++) {
        to[starts[from[i] >> shift & mask]++] = from[i];
    }
}

uint64_t *slc_radix_sort(uint64_t *items, uint64_t *spare, uint32_t count, uint32_t low_bit,
                         uint32_t bit_count) {
    if (bit_count == 0) {
        return items;
    }
    if (count <= INSERTION_LIMIT) {
        insertion_sort(items, count, UINT64_MAX >> (64 - bit_count) << low_bit);
        return items;
    }
    for (uint32_t passes = divide_up(bit_count, min_u32(bit_width(count), WIDEST_DIGIT));
         passes > 0; passes--) {
        uint32_t width = divide_up(bit_count, passes);
        sort_by_digit(items, spare, count, low_bit, width);
        low_bit += width;
        bit_count -= width;
        uint64_t *sorted = spare;
        spare = items;
        items = sorted;
    }
    return items;
}
