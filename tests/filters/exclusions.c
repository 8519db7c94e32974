/* The counted set of pairs, against a square of counts. */
#include "filters/exclusions.h"

#include "tests/support/check.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"

#include <string.h>

TestSuite(exclusions, .timeout = 60);

#define SLOTS 24u

typedef struct square {
    uint32_t counts[SLOTS][SLOTS];
} square;

static void note_partner(uint32_t partner, uint32_t count, void *context) {
    ((uint32_t *)context)[partner] += count;
}

static void assert_same(const slc_exclusions *set, const square *model) {
    uint32_t pairs = 0;
    for (uint32_t a = 1; a < SLOTS; a++) {
        uint32_t visited[SLOTS] = {0};
        slc_exclusions_visit(set, a, note_partner, visited);
        cr_assert(memcmp(visited, model->counts[a], sizeof visited) == 0);
        for (uint32_t b = 1; b < SLOTS; b++) {
            if (a != b && slc_exclusions_count(set, a, b) != model->counts[a][b]) {
                cr_assert(false, "slots %u and %u", a, b);
            }
            pairs += a < b && model->counts[a][b];
        }
    }
    cr_assert_eq(set->pairs.count, pairs);
}

static void edit(slc_exclusions *set, slc_heap *heap, square *model, rng *random) {
    uint32_t a = 1 + rng_below(random, SLOTS - 1),
             b = 1 + (a + rng_below(random, SLOTS - 2)) % (SLOTS - 1);
    uint32_t choice = rng_below(random, 40);
    if (choice == 0) {
        slc_exclusions_drop_slot(set, a);
        for (uint32_t i = 0; i < SLOTS; i++) {
            model->counts[a][i] = model->counts[i][a] = 0;
        }
    } else if (choice < 18) {
        slc_exclusions_remove(set, a, b);
        model->counts[a][b] = model->counts[b][a] -= model->counts[b][a] > 0;
    } else if (slc_exclusions_reserve(set, heap, 1, a > b ? a : b)) {
        slc_exclusions_add(set, a, b);
        model->counts[a][b] = ++model->counts[b][a];
    }
}

Test(exclusions, random_edits_and_copies_match_whichever_allocation_fails) {
    for (uint32_t round = 0; round < 16; round++) {
        counting_allocator counter;
        slc_allocator allocator = counting_allocator_init(&counter);
        counter.fail_at = round;
        slc_heap heap;
        assert_ok(slc_heap_init(&heap, &allocator));
        slc_exclusions set = {0}, copy = {0};
        square model = {0}, copied = {0};
        rng random = {round};
        for (uint32_t i = 0; i < effort(3000); i++) {
            edit(&set, &heap, &model, &random);
            if (i % 97 == 0) {
                assert_same(&set, &model);
                assert_same(&copy, &copied);
                if (slc_exclusions_reserve_copy(&copy, &heap, &set)) {
                    slc_exclusions_copy(&copy, &set);
                    copied = model;
                    edit(&copy, &heap, &copied, &random);
                }
            }
        }
        slc_exclusions_free(&set, &heap);
        slc_exclusions_free(&copy, &heap);
        cr_assert_eq(counting_bytes(&counter), 0);
    }
}

Test(exclusions, reserved_adds_and_churn_allocate_nothing) {
    counting_allocator counter;
    slc_allocator allocator = counting_allocator_init(&counter);
    slc_heap heap;
    assert_ok(slc_heap_init(&heap, &allocator));
    slc_exclusions set = {0};
    cr_assert(slc_exclusions_reserve(&set, &heap, 1000, 1001));
    uint64_t calls = counter.calls;
    for (uint32_t round = 0; round < 5; round++) {
        cr_assert(slc_exclusions_reserve(&set, &heap, 1000, 1001));
        for (uint32_t slot = 2; slot <= 1001; slot++) {
            slc_exclusions_add(&set, slot, 1);
        }
        cr_assert_eq(set.pairs.count, 1000);
        slc_exclusions_drop_slot(&set, 1);
        cr_assert_eq(set.pairs.count, 0);
    }
    cr_assert_eq(counter.calls, calls);
    slc_exclusions_free(&set, &heap);
}

Test(exclusions, shrinking_keeps_every_count) {
    slc_heap heap;
    assert_ok(slc_heap_init(&heap, &(slc_allocator){0}));
    slc_exclusions set = {0};
    square model = {0};
    rng random = {1};
    for (uint32_t i = 1; i <= 1000; i++) {
        edit(&set, &heap, &model, &random);
        if (i % 100 == 0) {
            slc_exclusions_shrink(&set, &heap);
            assert_same(&set, &model);
        }
    }
    slc_exclusions_free(&set, &heap);
}
