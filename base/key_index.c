/* Open addressing with linear probing, and no tombstones. */
#include "base/key_index.h"

#include "base/array.h"
#include "base/hash.h"
#include "base/platform/compiler.h"

/* Twice as many entries must fit in 32 bits. */
#define MOST_KEYS (1u << 30)

/* The key's entry, or else the empty one that it would take. */
static uint32_t *find_entry(const slc_key_index *index, uint64_t key) {
    uint32_t size = array_length(index->table), at = hash_bucket(key, size);
    while (index->table[at] && index->keys[index->table[at] - 1] != key) {
        at = (at + 1) & (size - 1);
    }
    return &index->table[at];
}

uint32_t slc_key_index_find(const slc_key_index *index, uint64_t key) {
    return index->count ? *find_entry(index, key) - 1 : SLC_NO_INDEX;
}

/* Moves the entries to a larger table, in the same block: the old ones wait beyond its end. */
static bool grow_table(slc_key_index *index, slc_heap *heap, uint32_t size) {
    const uint32_t old_size = array_length(index->table);
    if (!array_reserve(heap, index->table, (size_t)size + index->count)) {
        return false;
    }
    uint32_t *waiting = index->table + size, count = 0;
    for (uint32_t at = 0; at < old_size; at++) {
        if (index->table[at]) {
            waiting[count++] = index->table[at];
        }
    }
    SLC_ASSERT(count == index->count);
    array_set_length(index->table, size);
    memset(index->table, 0, size * sizeof *index->table);
    for (uint32_t i = 0; i < count; i++) {
        *find_entry(index, index->keys[waiting[i] - 1]) = waiting[i];
    }
    return true;
}

bool slc_key_index_reserve(slc_key_index *index, slc_heap *heap, uint64_t count) {
    if (count >= MOST_KEYS || !array_reserve(heap, index->keys, count)) {
        return false;
    }
    const uint32_t size = 2u << bit_width(max_u32((uint32_t)count, 16) - 1);
    return size <= array_length(index->table) || grow_table(index, heap, size);
}

uint32_t slc_key_index_put(slc_key_index *index, uint64_t key) {
    uint32_t *entry = find_entry(index, key);
    if (*entry) {
        return *entry - 1;
    }
    SLC_ASSERT(index->count < array_length(index->table) / 2);
    uint32_t number = index->count++;
    if (number == array_length(index->keys)) {
        array_put(index->keys, key);
    } else {
        number = index->first_unused;
        index->first_unused = (uint32_t)index->keys[number];
        index->keys[number] = key;
    }
    *entry = number + 1;
    return number;
}

bool slc_key_index_add(slc_key_index *index, slc_heap *heap, uint64_t key, uint32_t *number) {
    *number = slc_key_index_find(index, key);
    if (*number == SLC_NO_INDEX && slc_key_index_reserve(index, heap, index->count + 1)) {
        *number = slc_key_index_put(index, key);
    }
    return *number != SLC_NO_INDEX;
}

void slc_key_index_remove(slc_key_index *index, uint64_t key) {
    const uint32_t mask = array_length(index->table) - 1;
    uint32_t at = (uint32_t)(find_entry(index, key) - index->table);
    SLC_ASSERT(index->table[at] != 0);
    const uint32_t number = index->table[at] - 1;
    index->keys[number] = index->first_unused;
    index->first_unused = number;
    index->count--;
    index->table[at] = 0;
    /* A search stops at a gap, so the rest of the run is entered anew. */
    for (at = (at + 1) & mask; index->table[at]; at = (at + 1) & mask) {
        const uint32_t moved = index->table[at];
        index->table[at] = 0;
        *find_entry(index, index->keys[moved - 1]) = moved;
    }
}

bool slc_key_index_reserve_like(slc_key_index *to, slc_heap *heap, const slc_key_index *from) {
    return array_reserve(heap, to->keys, array_length(from->keys)) &&
           array_reserve(heap, to->table, array_length(from->table));
}

bool slc_key_index_copy(slc_key_index *to, slc_heap *heap, const slc_key_index *from) {
    to->count = from->count;
    to->first_unused = from->first_unused;
    return array_copy(heap, to->keys, from->keys) && array_copy(heap, to->table, from->table);
}

void slc_key_index_clear(slc_key_index *index) {
    array_clear(index->keys);
    array_clear(index->table);
    index->count = 0;
}

void slc_key_index_start_over(slc_key_index *index, uint32_t count) {
    SLC_ASSERT(count <= index->count);
    slc_key_index_clear(index);
    if (count) {
        (void)slc_key_index_reserve(index, NULL, count); /* the room is there */
    }
}

void slc_key_index_shrink(slc_key_index *index, slc_heap *heap) {
    array_shrink(heap, index->keys, 0);
    array_shrink(heap, index->table, 0);
}

void slc_key_index_free(slc_key_index *index, slc_heap *heap) {
    array_free(heap, index->keys);
    array_free(heap, index->table);
    index->count = 0;
}
