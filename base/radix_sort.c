/* Least significant digit first, with digits sized to the input. Up to three digits are counted in
 * one pass over it. */
#include "base/radix_sort.h"

#include "base/platform/compiler.h"

#define WIDEST_DIGIT 10u
#define DIGITS_AT_ONCE 3u
#define INSERTION_LIMIT 24u

typedef uint32_t digit_counts[1u << WIDEST_DIGIT];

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

/* Gives where each value of each digit starts. */
SLC_INLINE void place_digits(const uint64_t *items, uint32_t count, uint32_t shift, uint32_t width,
                             uint64_t key_mask, uint32_t digit_count, digit_counts *starts) {
    const uint64_t mask = (1u << width) - 1;
    for (uint32_t digit = 0; digit < digit_count; digit++) {
        memset(starts[digit], 0, sizeof starts[0][0] << width);
    }
    SLC_UNROLL
    for (size_t i = 0; i < count; i++) {
        uint64_t key = items[i] >> shift & key_mask;
        SLC_UNROLL
        for (uint32_t digit = 0; digit < digit_count; digit++, key >>= width) {
            starts[digit][key & mask]++;
        }
    }
    uint32_t totals[DIGITS_AT_ONCE] = {0};
    for (size_t value = 0; value <= mask; value++) {
        SLC_UNROLL
        for (uint32_t digit = 0; digit < digit_count; digit++) {
            const uint32_t size = starts[digit][value];
            starts[digit][value] = totals[digit];
            totals[digit] += size;
        }
    }
}

static void scatter(const uint64_t *restrict from, uint64_t *restrict to, uint32_t count,
                    uint32_t shift, uint64_t mask, uint32_t *restrict starts) {
    SLC_UNROLL
    for (size_t i = 0; i < count; i++) {
        to[starts[from[i] >> shift & mask]++] = from[i];
    }
}

uint64_t *slc_radix_sort(uint64_t *items, uint64_t *spare, uint32_t count, uint32_t low_bit,
                         uint32_t bit_count) {
    if (bit_count > 0 && count <= INSERTION_LIMIT) {
        insertion_sort(items, count, UINT64_MAX >> (64 - bit_count) << low_bit);
        return items;
    }
    while (bit_count > 0) {
        const uint32_t passes = divide_up(bit_count, min_u32(bit_width(count), WIDEST_DIGIT));
        const uint32_t width = divide_up(bit_count, passes),
                       digits = min_u32(passes, DIGITS_AT_ONCE);
        const uint64_t key_mask = UINT64_MAX >> (64 - bit_count);
        digit_counts starts[DIGITS_AT_ONCE];
        if (digits == DIGITS_AT_ONCE) {
            place_digits(items, count, low_bit, width, key_mask, DIGITS_AT_ONCE, starts);
        } else {
            place_digits(items, count, low_bit, width, key_mask, DIGITS_AT_ONCE - 1, starts);
        }
        for (uint32_t digit = 0; digit < digits; digit++) {
            const uint32_t bits = min_u32(width, bit_count);
            scatter(items, spare, count, low_bit, (1u << bits) - 1, starts[digit]);
            low_bit += bits;
            bit_count -= bits;
            uint64_t *sorted = spare;
            spare = items;
            items = sorted;
        }
    }
    return items;
}
