/* Keeps each exclusion in a hash table, and in a doubly linked list for each of its two slots. */
#include "filters/exclusions.h"

#include "base/platform/compiler.h"

static uint64_t key_of(uint32_t a, uint32_t b) {
    return (uint64_t)max_u32(a, b) << 32 | min_u32(a, b);
}

/* Zero for a pair that is not there, since SLC_NO_INDEX wraps round. */
static uint32_t find_entry(const slc_exclusions *set, uint32_t a, uint32_t b) {
    return slc_key_index_find(&set->pairs, key_of(a, b)) + 1;
}

static uint32_t side_of(const slc_exclusion *entry, uint32_t slot) {
    return entry->slot[1] == slot;
}

uint32_t slc_exclusions_look_up(const slc_exclusions *set, uint32_t a, uint32_t b) {
    return set->entries[find_entry(set, a, b)].count;
}

bool slc_exclusions_reserve(slc_exclusions *set, slc_heap *heap, uint32_t extra,
                            uint32_t highest_slot) {
    const uint64_t pairs = (uint64_t)set->pairs.count + extra;
    if (!slc_key_index_reserve(&set->pairs, heap, pairs) ||
        !array_reserve(heap, set->entries, pairs + 1) ||
        !array_reserve(heap, set->heads, (size_t)highest_slot + 1)) {
        return false;
    }
    if (array_length(set->entries) == 0) {
        array_put(set->entries, (slc_exclusion){0});
    }
    while (array_length(set->heads) <= highest_slot) {
        array_put(set->heads, 0);
    }
    return true;
}

/* ---- Adding and removing. Entry 0 takes the writes meant for a missing neighbour. ---- */

void slc_exclusions_add(slc_exclusions *set, uint32_t a, uint32_t b) {
    SLC_ASSERT(a != b);
    SLC_ASSERT(max_u32(a, b) < array_length(set->heads));
    const uint32_t index = slc_key_index_put(&set->pairs, key_of(a, b)) + 1;
    if (index == array_length(set->entries)) {
        array_put(set->entries, (slc_exclusion){0});
    }
    slc_exclusion *entry = &set->entries[index];
    if (entry->count++ > 0) {
        return;
    }
    *entry = (slc_exclusion){.slot = {min_u32(a, b), max_u32(a, b)}, .count = 1};
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t slot = entry->slot[side];
        slc_exclusion *next = &set->entries[set->heads[slot]];
        next->previous[side_of(next, slot)] = index;
        entry->next[side] = set->heads[slot];
        set->heads[slot] = index;
    }
}

void slc_exclusions_put(slc_exclusions *set, uint32_t a, uint32_t b, uint32_t count) {
    if (slc_exclusions_count(set, a, b) == 0) {
        slc_exclusions_add(set, a, b);
        set->entries[slc_key_index_find(&set->pairs, key_of(a, b)) + 1].count = count;
    }
}

static void erase(slc_exclusions *set, uint32_t index) {
    slc_exclusion *entry = &set->entries[index];
    slc_key_index_remove(&set->pairs, key_of(entry->slot[0], entry->slot[1]));
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t slot = entry->slot[side];
        slc_exclusion *next = &set->entries[entry->next[side]];
        slc_exclusion *previous = &set->entries[entry->previous[side]];
        next->previous[side_of(next, slot)] = entry->previous[side];
        previous->next[side_of(previous, slot)] = entry->next[side];
        if (set->heads[slot] == index) {
            set->heads[slot] = entry->next[side];
        }
    }
    *entry = (slc_exclusion){0};
}

void slc_exclusions_remove(slc_exclusions *set, uint32_t a, uint32_t b) {
    const uint32_t index = find_entry(set, a, b);
    if (index && --set->entries[index].count == 0) {
        erase(set, index);
    }
}

void slc_exclusions_drop_slot(slc_exclusions *set, uint32_t slot) {
    while (exclusions_involve(set, slot)) {
        erase(set, set->heads[slot]);
    }
}

void slc_exclusions_visit(const slc_exclusions *set, uint32_t slot,
                          void (*visit)(uint32_t partner, uint32_t count, void *context),
                          void *context) {
    for (uint32_t index = exclusions_involve(set, slot) ? set->heads[slot] : 0; index;) {
        const slc_exclusion *entry = &set->entries[index];
        uint32_t side = side_of(entry, slot);
        index = entry->next[side];
        visit(entry->slot[1 - side], entry->count, context);
    }
}

/* ---- Copying ---- */

bool slc_exclusions_reserve_copy(slc_exclusions *to, slc_heap *heap, const slc_exclusions *from) {
    return array_reserve(heap, to->entries, array_length(from->entries)) &&
           slc_key_index_reserve_like(&to->pairs, heap, &from->pairs) &&
           array_reserve(heap, to->heads, array_length(from->heads));
}

void slc_exclusions_copy(slc_exclusions *to, const slc_exclusions *from) {
    /* The room is there, so no heap is needed. */
    (void)array_copy(NULL, to->entries, from->entries);
    (void)slc_key_index_copy(&to->pairs, NULL, &from->pairs);
    (void)array_copy(NULL, to->heads, from->heads);
}

void slc_exclusions_shrink(slc_exclusions *set, slc_heap *heap) {
    slc_exclusions smaller = {0};
    for (uint32_t index = 1; index < array_length(set->entries); index++) {
        const slc_exclusion *entry = &set->entries[index];
        if (!entry->count) {
            continue;
        }
        if (!slc_exclusions_reserve(&smaller, heap, 1, entry->slot[1])) {
            slc_exclusions_free(&smaller, heap);
            return;
        }
        slc_exclusions_put(&smaller, entry->slot[0], entry->slot[1], entry->count);
    }
    slc_exclusions_free(set, heap);
    *set = smaller;
}

void slc_exclusions_free(slc_exclusions *set, slc_heap *heap) {
    array_free(heap, set->entries);
    slc_key_index_free(&set->pairs, heap);
    array_free(heap, set->heads);
    *set = (slc_exclusions){0};
}
