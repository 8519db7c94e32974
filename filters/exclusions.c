/* Keeps each exclusion in a hash chain, and in a doubly linked list for each of its two slots. */
#include "filters/exclusions.h"

#include "base/hash.h"
#include "base/platform/compiler.h"

static uint32_t *bucket_of(const slc_exclusions *set, uint32_t low, uint32_t high) {
    return &set->buckets[hash_bucket((uint64_t)high << 32 | low, array_length(set->buckets))];
}

/* The link that leads to the pair's entry, or the zero link that ends its chain. */
static uint32_t *find_link(const slc_exclusions *set, uint32_t a, uint32_t b) {
    uint32_t low = min_u32(a, b), high = max_u32(a, b);
    uint32_t *link = bucket_of(set, low, high);
    while (*link && (set->entries[*link].slot[0] != low || set->entries[*link].slot[1] != high)) {
        link = &set->entries[*link].chain;
    }
    return link;
}

static uint32_t side_of(const slc_exclusion *entry, uint32_t slot) {
    return entry->slot[1] == slot;
}

uint32_t slc_exclusions_look_up(const slc_exclusions *set, uint32_t a, uint32_t b) {
    return set->entries[*find_link(set, a, b)].count;
}

/* ---- Growing ---- */

/* The buckets have the capacity. */
static void rehash(slc_exclusions *set, uint32_t bucket_count) {
    array_set_length(set->buckets, bucket_count);
    memset(set->buckets, 0, bucket_count * sizeof *set->buckets);
    for (uint32_t index = 1; index < array_length(set->entries); index++) {
        slc_exclusion *entry = &set->entries[index];
        if (entry->count) {
            uint32_t *bucket = bucket_of(set, entry->slot[0], entry->slot[1]);
            entry->chain = *bucket;
            *bucket = index;
        }
    }
}

bool slc_exclusions_reserve(slc_exclusions *set, slc_heap *heap, uint32_t extra,
                            uint32_t highest_slot) {
    uint64_t pairs = (uint64_t)set->pair_count + extra;
    if (pairs >= 1u << 30) {
        return false;
    }
    uint32_t bucket_count = 2u << bit_width((uint32_t)pairs);
    if (!array_reserve(heap, set->entries, pairs + 1) ||
        !array_reserve(heap, set->buckets, bucket_count) ||
        !array_reserve(heap, set->heads, (size_t)highest_slot + 1)) {
        return false;
    }
    if (array_length(set->entries) == 0) {
        array_put(set->entries, (slc_exclusion){0});
    }
    while (array_length(set->heads) <= highest_slot) {
        array_put(set->heads, 0);
    }
    if (bucket_count > array_length(set->buckets)) {
        rehash(set, bucket_count);
    }
    return true;
}

/* ---- Adding and removing. Entry 0 takes the writes meant for a missing neighbour. ---- */

static uint32_t take_entry(slc_exclusions *set) {
    uint32_t index = set->first_free;
    if (index) {
        set->first_free = set->entries[index].chain;
        return index;
    }
    array_put(set->entries, (slc_exclusion){0});
    return array_length(set->entries) - 1;
}

void slc_exclusions_add(slc_exclusions *set, uint32_t a, uint32_t b) {
    uint32_t *link = find_link(set, a, b);
    if (*link) {
        set->entries[*link].count++;
        return;
    }
    uint32_t index = *link = take_entry(set);
    slc_exclusion *entry = &set->entries[index];
    *entry = (slc_exclusion){.slot = {min_u32(a, b), max_u32(a, b)}, .count = 1};
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t slot = entry->slot[side];
        slc_exclusion *next = &set->entries[set->heads[slot]];
        next->previous[side_of(next, slot)] = index;
        entry->next[side] = set->heads[slot];
        set->heads[slot] = index;
    }
    set->pair_count++;
}

static void erase(slc_exclusions *set, uint32_t *link) {
    uint32_t index = *link;
    slc_exclusion *entry = &set->entries[index];
    *link = entry->chain;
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
    *entry = (slc_exclusion){.chain = set->first_free};
    set->first_free = index;
    set->pair_count--;
}

void slc_exclusions_remove(slc_exclusions *set, uint32_t a, uint32_t b) {
    if (slc_exclusions_count(set, a, b)) {
        uint32_t *link = find_link(set, a, b);
        if (--set->entries[*link].count == 0) {
            erase(set, link);
        }
    }
}

void slc_exclusions_drop_slot(slc_exclusions *set, uint32_t slot) {
    while (exclusions_involve(set, slot)) {
        const slc_exclusion *entry = &set->entries[set->heads[slot]];
        erase(set, find_link(set, entry->slot[0], entry->slot[1]));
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
           array_reserve(heap, to->buckets, array_length(from->buckets)) &&
           array_reserve(heap, to->heads, array_length(from->heads));
}

void slc_exclusions_copy(slc_exclusions *to, const slc_exclusions *from) {
    /* The room is there, so no heap is needed. */
    (void)array_copy(NULL, to->entries, from->entries);
    (void)array_copy(NULL, to->buckets, from->buckets);
    (void)array_copy(NULL, to->heads, from->heads);
    to->pair_count = from->pair_count;
    to->first_free = from->first_free;
}

void slc_exclusions_free(slc_exclusions *set, slc_heap *heap) {
    array_free(heap, set->entries);
    array_free(heap, set->buckets);
    array_free(heap, set->heads);
    *set = (slc_exclusions){0};
}
