/* Pairs that are near, kept from step to step so that slow bodies need no search and no sort.
 *
 * At one step each changed body drops an *anchor*, a copy of its box, and the search lists the
 * pairs that could overlap while those bodies stay within `margin` of their anchors and the rest
 * stay still. A body *escapes*, for the life of the list, when it goes farther, changes in any way
 * but a move, or changes with no anchor. So a pair with a changed body either has an escaped one,
 * and the search finds it, or is in the list, and a test of its two boxes does. The pairs are the
 * same as without the list. */
#ifndef SLUICE_ENGINE_PAIRS_NEAR_LIST_H
#define SLUICE_ENGINE_PAIRS_NEAR_LIST_H

#include "base/share.h"
#include "broadphase/box_table.h"
#include "broadphase/search/pair_buffer.h"

/* Set in a key while its pair overlaps and has no escaped body, unless it is carried over. */
#define NEAR_FOUND ((uint64_t)1 << 63)

/* A bit for each of 64 slots. */
typedef struct near_block {
    uint64_t anchored, escaped;
    uint32_t first_anchor;
} near_block;

/* Zeroed, there is none. The pointers are arrays. */
typedef struct near_list {
    bool is_valid; /* whatever moves or replaces bodies without marking them as changed clears it */
    bool is_whole; /* it was not narrowed to the pairs of the bodies that had changed */
    bool tests_escapes, tests_changes; /* in this step; false if every pair would pass */
    float margin;
    uint32_t slot_count, slot_bits;
    near_block *blocks;
    aabb *anchors;  /* in slot order */
    uint64_t *keys; /* rising, as the pair buffer writes them */
} near_list;

void slc_near_list_free(near_list *list, slc_heap *heap);

/* The widest gap that the list must span, between two trees of which so many have anchors. It errs
 * on the wide side by more than the rounding of a drift. */
static inline float near_list_reach(const near_list *list, uint32_t anchored_sides) {
    return list->margin * (float)anchored_sides * (1 + 0x1p-10f);
}

/* Tasks may call these two at once for different blocks. */
void slc_near_list_drop_anchors(const near_list *list, uint32_t block, slc_box_table boxes);

/* `changed` has the block's changed slots, and `altered` those that did more than move. */
void slc_near_list_note_escapes(const near_list *list, uint32_t block, slc_box_table boxes,
                                uint64_t changed, uint64_t altered);

/* Where the keys whose lower slot is at least `slot` begin. */
uint32_t slc_near_list_seek(const near_list *list, uint32_t slot);

/* Sets or clears NEAR_FOUND in some keys, and counts those that have it. `tails` and `changes` are
 * by slot. */
uint32_t slc_near_list_test(const near_list *list, index_range keys, slc_box_table boxes,
                            const box_tails *tails, const uint8_t *changes);

/* Merges the found ones among some keys with `others`, which rise too. It may write one more. */
void slc_near_list_merge(const near_list *list, index_range keys, const uint64_t *others,
                         uint32_t other_count, uint64_t *merged);

#endif
