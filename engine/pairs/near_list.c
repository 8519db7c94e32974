/* Anchors, escapes, and the tests of the near pairs. */
#include "engine/pairs/near_list.h"

#include "base/array.h"
#include "base/platform/simd.h"
#include "base/search.h"

void slc_near_list_free(near_list *list, slc_heap *heap) {
    array_free(heap, list->blocks);
    array_free(heap, list->anchors);
    array_free(heap, list->keys);
    list->is_valid = false;
}

/* Each has the three faces in its first lanes. */
SLC_INLINE f4 lows_of(const aabb *box) {
    return f4_load(box);
}

SLC_INLINE f4 highs_of(const aabb *box) {
    return f4_from_bits(u4_last_three(u4_load((const char *)box + 2 * sizeof(float))));
}

SLC_INLINE bool all_three(u4 a, u4 b) {
    return (u4_mask(u4_and(a, b)) & 7) == 7;
}

/* ---- Bodies ---- */

void slc_near_list_drop_anchors(const near_list *list, uint32_t block, slc_box_table boxes) {
    const aabb *first = box_at(boxes, block * 64);
    aabb *anchor = &list->anchors[list->blocks[block].first_anchor];
    for (uint64_t rest = list->blocks[block].anchored; rest; rest &= rest - 1) {
        *anchor++ = first[lowest_bit(rest)];
    }
}

void slc_near_list_note_escapes(const near_list *list, uint32_t block, slc_box_table boxes,
                                uint64_t changed, uint64_t altered) {
    near_block *bodies = &list->blocks[block];
    const aabb *first = box_at(boxes, block * 64), *anchor = &list->anchors[bodies->first_anchor];
    const f4 margin = f4_splat(list->margin);
    uint64_t held = 0;
    for (uint64_t rest = bodies->anchored; rest; rest &= rest - 1, anchor++) {
        const aabb *box = &first[lowest_bit(rest)];
        const bool is_held =
            all_three(f4_less_equal(f4_sub(lows_of(anchor), lows_of(box)), margin),
                      f4_less_equal(f4_sub(highs_of(box), highs_of(anchor)), margin));
        held |= rest & (0 - rest) & (0 - (uint64_t)is_held);
    }
    bodies->escaped |= altered | (changed & ~held);
}

/* ---- Pairs ---- */

static uint64_t plain_key_at(const void *keys, uint32_t index) {
    return u64_at(keys, index) & ~NEAR_FOUND;
}

uint32_t slc_near_list_seek(const near_list *list, uint32_t slot) {
    return lower_bound(list->keys, (index_range){0, array_length(list->keys)}, plain_key_at,
                       (uint64_t)slot << list->slot_bits);
}

#define MOST_TIES 128u

/* With double positions, for keys that were found and have two faces that round to one float: takes
 * the flag from those that are truly apart, and counts them. */
static SLC_NOINLINE uint32_t settle_ties(uint64_t *keys, uint32_t slot_bits, slc_box_table boxes,
                                         const box_tails *tails, const uint32_t *indices,
                                         uint32_t count) {
    const uint32_t slot_mask = (1u << slot_bits) - 1;
    uint32_t parted = 0;
    for (uint32_t i = 0; i < count; i++) {
        SLC_PREFETCH(tails[keys[indices[i]] & slot_mask].max);
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t key = keys[indices[i]] ^ NEAR_FOUND;
        const uint32_t a = (uint32_t)(key >> slot_bits), b = (uint32_t)key & slot_mask;
        const bool apart =
            tails_part_boxes(*box_at(boxes, a), &tails[a], *box_at(boxes, b), &tails[b]);
        keys[indices[i]] = key | (apart ? 0 : NEAR_FOUND);
        parted += apart;
    }
    return parted;
}

/* By value, so that the stores to the keys cannot be taken to change it. */
SLC_INLINE uint32_t test_keys(const near_list list, index_range range, slc_box_table boxes,
                              const box_tails *tails, const uint8_t *changes, bool tests_escapes,
                              bool tests_changes) {
    const uint32_t slot_mask = (1u << list.slot_bits) - 1;
    uint32_t count = 0, tied[MOST_TIES], tie_count = 0;
    for (size_t i = range.first; i < range.end; i++) {
        const uint64_t key = list.keys[i] & ~NEAR_FOUND;
        const uint32_t a = (uint32_t)(key >> list.slot_bits), b = (uint32_t)key & slot_mask;
        const aabb *box_a = box_at(boxes, a), *box_b = box_at(boxes, b);
        uint64_t found = all_three(f4_less_equal(lows_of(box_a), highs_of(box_b)),
                                   f4_less_equal(lows_of(box_b), highs_of(box_a)));
        if (tests_escapes) {
            found &=
                ~(list.blocks[a / 64].escaped >> a % 64 | list.blocks[b / 64].escaped >> b % 64);
        }
        if (tests_changes) {
            found &= (changes[a] | changes[b]) != 0;
        }
        list.keys[i] = key | found << 63;
        count += (uint32_t)found;
        if (POSITIONS_ARE_DOUBLES) {
            tied[tie_count] = (uint32_t)i;
            tie_count += (uint32_t)found & !all_three(f4_less(lows_of(box_a), highs_of(box_b)),
                                                      f4_less(lows_of(box_b), highs_of(box_a)));
        }
        if (POSITIONS_ARE_DOUBLES && (tie_count == MOST_TIES || i + 1 == range.end)) {
            count -= settle_ties(list.keys, list.slot_bits, boxes, tails, tied, tie_count);
            tie_count = 0;
        }
    }
    return count;
}

uint32_t slc_near_list_test(const near_list *list, index_range keys, slc_box_table boxes,
                            const box_tails *tails, const uint8_t *changes) {
    if (list->tests_changes) {
        return test_keys(*list, keys, boxes, tails, changes, true, true);
    }
    return list->tests_escapes ? test_keys(*list, keys, boxes, tails, changes, true, false)
                               : test_keys(*list, keys, boxes, tails, changes, false, false);
}

void slc_near_list_merge(const near_list *list, index_range keys, const uint64_t *others,
                         uint32_t other_count, uint64_t *merged) {
    const uint64_t *near = list->keys;
    size_t next = 0;
    for (size_t i = keys.first; i < keys.end; i++) {
        const uint64_t flagged = near[i], key = flagged & ~NEAR_FOUND;
        while (SLC_UNLIKELY(next < other_count && others[next] < key)) {
            *merged++ = others[next++];
        }
        *merged = key;
        merged += flagged >> 63;
    }
    memcpy(merged, others + next, (other_count - next) * sizeof *merged);
}
