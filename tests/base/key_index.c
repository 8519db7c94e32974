/* The hash table against a plain list of which keys it should hold. */
#include "base/key_index.h"

#include "base/platform/compiler.h"
#include "tests/support/check.h"
#include "tests/support/random.h"

TestSuite(key_index, .timeout = 60);

enum {
    KEYS = 300
};

/* Half are small, like the links between unused numbers, and half differ only in their top bits. */
static uint64_t key_at(uint32_t i) {
    return i % 2 ? (uint64_t)i << 55 : i / 2;
}

static void assert_holds(const slc_key_index *index, const uint32_t numbers[KEYS]) {
    bool taken[KEYS] = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < KEYS; i++) {
        cr_assert_eq(slc_key_index_find(index, key_at(i)), numbers[i]);
        if (numbers[i] != SLC_NO_INDEX) {
            cr_assert(numbers[i] < KEYS);
            cr_assert(!taken[numbers[i]]);
            taken[numbers[i]] = true;
            count++;
        }
    }
    cr_assert_eq(index->count, count);
}

Test(key_index, keys_keep_their_numbers_through_removals_growth_and_copies) {
    slc_heap heap;
    assert_ok(slc_heap_init(&heap, &(slc_allocator){0}));
    slc_key_index indices[2] = {0};
    uint32_t numbers[KEYS];
    memset(numbers, 0xFF, sizeof numbers);
    rng random = {14};
    for (uint32_t round = 0; round < 200; round++) {
        slc_key_index *index = &indices[round % 2];
        for (uint32_t change = 0; change < 40; change++) {
            const uint32_t i = rng_below(&random, min_u32(8 + 2 * round, KEYS));
            if (numbers[i] == SLC_NO_INDEX) {
                cr_assert(slc_key_index_add(index, &heap, key_at(i), &numbers[i]));
            } else {
                slc_key_index_remove(index, key_at(i));
                numbers[i] = SLC_NO_INDEX;
            }
        }
        cr_assert(slc_key_index_reserve(index, &heap, 4 * (uint64_t)round));
        assert_holds(index, numbers);
        cr_assert(slc_key_index_copy(&indices[1 - round % 2], &heap, index));
    }
    slc_key_index_free(&indices[0], &heap);
    slc_key_index_free(&indices[1], &heap);
    cr_assert_eq(heap_bytes(&heap), 0);
}
