/* The base module's algorithms, each against a plain one. */
#include "base/bucket_sort.h"
#include "base/platform/byte_mask.h"
#include "base/radix_sort.h"
#include "base/versioned_array.h"
#include "tests/support/check.h"
#include "tests/support/random.h"

TestSuite(base, .timeout = 60);

Test(base, byte_masks_match_a_loop) {
    rng random = {1};
    for (uint32_t round = 0; round < 2000; round++) {
        uint8_t bytes[64];
        const uint32_t value = (uint32_t[]){0, 1, 0x80, 0xFF}[round % 4];
        uint64_t equal = 0, any = 0;
        uint32_t count = 0;
        for (uint32_t i = 0; i < 64; i++) {
            bytes[i] = (uint8_t)(rng_below(&random, 2) ? value : rng_below(&random, 256));
            equal |= (uint64_t)(bytes[i] == value) << i;
            any |= (uint64_t)((bytes[i] & value) != 0) << i;
            count += bytes[i] == value;
        }
        cr_assert(bytes_equal_to(bytes, value) == equal);
        cr_assert(bytes_with_any(bytes, value) == any);
        cr_assert(count_bits_64(equal) == count);
    }
}

Test(base, the_radix_sort_is_stable_and_loses_nothing) {
    static uint64_t items[3000], spare[3000];
    rng random = {2};
    for (uint32_t round = 0; round < 300; round++) {
        const uint32_t count = rng_below(&random, round % 2 ? 3000 : 40), bits = 1 + round % 48;
        uint64_t sum = 0;
        for (uint32_t i = 0; i < count; i++) {
            items[i] = rng_next(&random) >> (64 - bits) << 16 | i;
            sum += items[i];
        }
        const uint64_t *sorted = slc_radix_sort(items, spare, count, 16, bits);
        bool rising = true;
        for (uint32_t i = 0; i < count; i++) {
            rising &= i == 0 || sorted[i - 1] < sorted[i];
            sum -= sorted[i];
        }
        cr_assert(rising, "round %u", round);
        cr_assert(sum == 0, "round %u", round);
    }
}

Test(base, the_bucket_sort_agrees_with_the_radix_sort_on_even_and_crowded_keys) {
    static uint64_t keys[2][20000], spares[2][20000];
    rng random = {4};
    for (uint32_t round = 0; round < 300; round++) {
        const uint32_t count = rng_below(&random, round % 9 ? 2500 : 20000), bits = 1 + round % 40;
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t crowding = round % 2 ? rng_below(&random, bits) : 0;
            keys[0][i] = keys[1][i] = rng_next(&random) >> (64 - bits + crowding) | 5ull << bits;
        }
        cr_assert(same_bits(slc_bucket_sort(keys[0], spares[0], count, bits),
                            slc_radix_sort(keys[1], spares[1], count, 0, bits),
                            count * sizeof(uint64_t)),
                  "round %u", round);
    }
}

Test(base, a_mirror_of_any_age_is_brought_up_to_date) {
    slc_heap heap;
    assert_ok(slc_heap_init(&heap, &(slc_allocator){0}));
    versioned_array versions[3] = {versioned_array_of(4, 3), versioned_array_of(4, 3),
                                   versioned_array_of(4, 3)};
    rng random = {3};
    versioned_array *current = versions;
    for (uint64_t serial = 1; serial < 2000; serial++) {
        versioned_array *next =
            &versions[((uint32_t)(current - versions) + 1 + (serial % 9 == 0)) % 3];
        cr_assert(slc_versioned_array_sync(next, &heap, current, NULL));
        cr_assert(next->count == current->count);
        cr_assert(!next->count || same_bits(next->items, current->items, (size_t)next->count * 4));
        cr_assert(slc_versioned_array_extend(next, &heap, 1 + rng_below(&random, (uint32_t)serial),
                                             serial));
        const uint32_t index = rng_below(&random, next->count);
        ((uint32_t *)next->items)[index] = (uint32_t)serial;
        versioned_array_touch(next, index, serial);
        /* Some drafts are dropped. */
        current = rng_below(&random, 5) ? next : current;
    }
    for (uint32_t i = 0; i < 3; i++) {
        slc_versioned_array_free(&versions[i], &heap);
    }
    cr_assert_eq(heap_bytes(&heap), 0);
}
