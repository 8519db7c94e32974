/* The classes that the search tests: they never hide a pair, and admit when they are unsure. */
#include "filters/filter_keys.h"

#include "tests/support/check.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/random.h"

TestSuite(kinds, .timeout = 60);

typedef struct fixture {
    counting_allocator counter;
    slc_heap heap;
    slc_rules *rules;
    filter_key_table kinds;
} fixture;

static void set_up(fixture *test) {
    slc_allocator allocator = counting_allocator_init(&test->counter);
    assert_ok(slc_heap_init(&test->heap, &allocator));
    assert_ok(slc_rules_create_mask(&(slc_mask_rules_desc){0}, &test->rules));
    test->kinds = (filter_key_table){0};
}

static void tear_down(fixture *test) {
    slc_filter_keys_free(&test->kinds, &test->heap);
    slc_rules_release(test->rules);
    cr_assert_eq(counting_bytes(&test->counter), 0);
}

/* Tries again after the one allocation that may fail. */
static filter_key classify(fixture *test, slc_layer layer, uint32_t flags) {
    filter_key kind = {.layer = layer, .flags = flags};
    if (!slc_filter_keys_classify(&test->kinds, &test->heap, test->rules, layer, flags,
                                  &kind.class_index)) {
        cr_assert_eq(test->counter.calls, test->counter.fail_at);
        cr_assert(slc_filter_keys_classify(&test->kinds, &test->heap, test->rules, layer, flags,
                                           &kind.class_index));
    }
    return kind;
}

/* Returns how many pairs were doubtful. */
static uint32_t assert_sound(const fixture *test, const filter_key *seen, uint32_t count) {
    uint32_t doubts = 0, wrong = 0;
    for (const filter_key *a = seen; a < seen + count; a++) {
        for (const filter_key *b = seen; b < seen + count; b++) {
            bool meet = motion_rule_allows(a->flags, b->flags) && (~a->layer & ~b->layer >> 32) &&
                        (~b->layer & ~a->layer >> 32);
            bool passes = (uint32_t)test->kinds.meets[a->class_index] >> b->class_index & 1;
            bool doubtful = (uint32_t)test->kinds.doubtful[a->class_index] >> b->class_index & 1;
            wrong += meet ? !passes : passes && !doubtful;
            doubts += doubtful;
        }
    }
    cr_assert_eq(wrong, 0);
    return doubts;
}

Test(kinds, random_kinds_are_sound_and_stable_and_few_are_exact) {
    for (uint32_t round = 0; round < 60; round++) {
        fixture test;
        set_up(&test);
        test.counter.fail_at = round % 12;
        rng random = {round};
        filter_key seen[120];
        uint32_t count = 2 + 2 * round;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t group = 1u << rng_below(&random, 4), mask = rng_below(&random, 16);
            uint32_t motion = rng_below(&random, 3) << BODY_MOTION_SHIFT;
            seen[i] = classify(&test, slc_layer_pack(group, mask), motion | rng_below(&random, 8));
        }
        uint32_t doubts = assert_sound(&test, seen, count);
        cr_assert(count > 9 || doubts == 0);
        filter_key_table original = test.kinds;
        test.kinds = (filter_key_table){0};
        test.counter.fail_at = 0;
        cr_assert(slc_filter_keys_copy(&test.kinds, &test.heap, &original));
        slc_filter_keys_free(&original, &test.heap);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t flags = seen[i].flags | SLC_BODY_NO_EVENTS;
            cr_assert_eq(classify(&test, seen[i].layer, flags).class_index, seen[i].class_index);
        }
        tear_down(&test);
    }
}

Test(kinds, a_late_layer_that_ignores_itself_gets_a_class_that_does) {
    fixture test;
    set_up(&test);
    rng random = {3};
    for (uint32_t i = 0; i < 200; i++) {
        uint32_t group = 2u << rng_below(&random, 30);
        classify(&test, slc_layer_pack(group, (uint32_t)rng_next(&random) | group), 0);
    }
    uint32_t debris = classify(&test, slc_layer_pack(1, ~1u), 0).class_index;
    cr_assert_not((uint32_t)test.kinds.meets[debris] >> debris & 1);
    tear_down(&test);
}

Test(kinds, kinds_beyond_the_cap_are_sound_and_clearing_starts_afresh) {
    fixture test;
    set_up(&test);
    filter_key seen[64];
    for (uint32_t i = 0; i < MAX_FILTER_KEYS + 32; i++) {
        seen[i % 64] = classify(&test, slc_layer_pack(1u << i % 7, i), 0);
    }
    cr_assert_eq(test.kinds.overflow_count, 32);
    assert_sound(&test, seen, 64);
    slc_filter_keys_clear(&test.kinds);
    for (uint32_t i = 0; i < 4; i++) {
        seen[i] = classify(&test, seen[i].layer, 0);
    }
    cr_assert_eq(assert_sound(&test, seen, 4), 0);
    tear_down(&test);
}
