/* Trees without a world: built, edited and searched on every SIMD path, against brute force. */
#include "broadphase/search/search.h"
#include "broadphase/upkeep.h"
#include "tests/support/check.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"

TestSuite(search, .timeout = 120);

enum {
    MOST_BODIES = 5000
};

/* Class 0 meets both classes, and class 1 only class 0. Odd slots are in the second tree. */
static const uint32_t words[CLASS_COUNT] = {1 | 3u << WORD_MEETS_SHIFT, 2 | 1u << WORD_MEETS_SHIFT};

typedef struct forest {
    slc_heap heap;
    slc_scratch scratch;
    build_scratch workshop;
    const slc_search_kernels *kernels;
    versioned_array places;
    slc_tree_editor editors[2];
    uint32_t count;
    uint8_t classes[MOST_BODIES];
    bool present[MOST_BODIES];
    aabb boxes[MOST_BODIES];
} forest;

static uint64_t hash_of_pair(uint32_t a, uint32_t b) {
    return rng_next(&(rng){(uint64_t)min_u32(a, b) << 32 | max_u32(a, b)});
}

static bool sum_pairs(uint32_t *a, uint32_t *b, uint32_t count, void *sum) {
    for (uint32_t i = 0; i < count; i++) {
        *(uint64_t *)sum += hash_of_pair(a[i], b[i]);
    }
    return true;
}

static void assert_search_is_right(const forest *wood, uint32_t task_count) {
    uint64_t wanted = 0, found = 0;
    for (uint32_t a = 1; a < wood->count; a++) {
        for (uint32_t b = 1; wood->present[a] && b < a; b++) {
            const bool meet = wood->present[b] && !(wood->classes[a] && wood->classes[b]);
            wanted +=
                meet && bounds_overlap(wood->boxes[a], wood->boxes[b]) ? hash_of_pair(a, b) : 0;
        }
    }
    const slc_activity all = {.kind = ACTIVITY_ALL};
    for (uint32_t i = 0; i < 3 * task_count; i++) {
        const slc_search_desc desc = {wood->kernels,
                                      {wood->editors[i % 3 == 2].tree, &all},
                                      {wood->editors[i % 3 > 0].tree, &all},
                                      words,
                                      NULL,
                                      i / 3,
                                      task_count,
                                      sum_pairs,
                                      &found,
                                      0};
        if (desc.a.tree->height && desc.b.tree->height) {
            cr_assert(slc_search(&desc, &(slc_search_counts){0}));
        }
    }
    cr_assert_eq(found, wanted, "%u bodies", wood->count);
}

static void plant(forest *wood, rng *random) {
    for (uint32_t tree = 0; tree < 2; tree++) {
        wood->editors[tree] = (slc_tree_editor){
            slc_tree_create(&wood->heap), &wood->heap, 1, &wood->places, wood->classes, words};
        slc_body_list list = {0};
        for (uint32_t slot = 2 - tree; slot < wood->count; slot += 2) {
            /* Some coincide, and some are far away or large. */
            const uint32_t oddity = rng_below(random, 40);
            wood->boxes[slot] = oddity == 0
                                    ? (aabb){0}
                                    : bounds_rounded(rng_bounds(random, oddity == 1 ? 1e9f : 15,
                                                                oddity == 2 ? 9 : 1));
            wood->classes[slot] = rng_below(random, 3) == 0;
            wood->present[slot] = tree == 0 || slot < wood->count / 8;
            cr_assert(!wood->present[slot] ||
                      slc_body_list_push(&list, &wood->heap, slot, wood->boxes[slot],
                                         wood->classes[slot]));
        }
        cr_assert(slc_tree_add_list(&wood->workshop, &wood->editors[tree], &list));
        slc_body_list_free(&list, &wood->heap);
    }
}

static void edit(forest *wood, rng *random) {
    const uint32_t slot = 1 + rng_below(random, wood->count - 1);
    const slc_tree_editor *editor = &wood->editors[slot % 2];
    wood->boxes[slot] = bounds_rounded(rng_bounds(random, 15, 1));
    if (!wood->present[slot]) {
        cr_assert(slc_tree_insert(editor, slot, wood->boxes[slot]));
        wood->present[slot] = true;
    } else if (rng_below(random, 2)) {
        cr_assert(slc_tree_move(editor, slot, wood->boxes[slot]));
    } else {
        slc_tree_remove(editor, ((uint32_t *)wood->places.items)[slot]);
        wood->present[slot] = false;
    }
}

Test(search, built_edited_and_renewed_trees_give_every_pair_once) {
    static forest wood;
    static const uint32_t counts[] = {2, 3, 9, 12, 40, 300, MOST_BODIES};
    for (uint32_t round = 0; round < SLC_SIMD_AVX512 * SLC_COUNT_OF(counts); round++) {
        slc_simd simd = (slc_simd)(1 + round % SLC_SIMD_AVX512);
        if (!slc_simd_resolve(&simd)) {
            continue;
        }
        rng random = {round};
        wood = (forest){.scratch.heap = &wood.heap,
                        .kernels = SLC_WIDEST_KERNELS_FOR(slc_search_kernels, simd),
                        .workshop = {.scratch = &wood.scratch,
                                     .kernels = SLC_WIDEST_KERNELS_FOR(slc_kernels, simd)},
                        .places = versioned_array_of(sizeof(uint32_t), 6),
                        .count = min_u32(counts[round / SLC_SIMD_AVX512], effort(MOST_BODIES))};
        assert_ok(slc_heap_init(&wood.heap, &(slc_allocator){0}));
        cr_assert(slc_versioned_array_extend(&wood.places, &wood.heap, wood.count, 1));
        plant(&wood, &random);
        assert_search_is_right(&wood, 1);
        for (uint32_t i = 0; i < wood.count; i++) {
            edit(&wood, &random);
        }
        assert_search_is_right(&wood, 7);
        aabb *regions = NULL;
        do {
            cr_assert(slc_tree_renew_region(&wood.workshop, &wood.editors[0], &regions));
        } while (array_length(regions));
        assert_search_is_right(&wood, 64);

        array_free(&wood.heap, regions);
        slc_tree_destroy(wood.editors[0].tree, &wood.heap);
        slc_tree_destroy(wood.editors[1].tree, &wood.heap);
        slc_build_scratch_free(&wood.workshop);
        slc_versioned_array_free(&wood.places, &wood.heap);
        array_free(&wood.heap, wood.scratch.lines);
        cr_assert_eq(heap_bytes(&wood.heap), 0);
    }
}
