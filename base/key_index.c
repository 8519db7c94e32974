/* Open addressing with linear probing. Keys are never removed. */
#include "base/key_index.h"

#include "base/array.h"
#include "base/hash.h"
#include "base/platform/compiler.h"

static uint32_t *find_entry(const slc_key_index *index, uint64_t key) {
    uint32_t size = array_length(index->table), at = hash_bucket(key, size);
    while (index->table[at] && index->keys[index->table[at] - 1] != key) {
        at = (at + 1) & (size - 1);
    }
    return &index->table[at];
}

uint32_t slc_key_index_find(const slc_key_index *index, uint64_t key) {
    return array_length(index->keys) ? *find_entry(index, key) - 1 : SLC_NO_INDEX;
}

static bool make_room(slc_key_index *index, slc_heap *heap) {
    uint32_t count = array_length(index->keys), size = 2u << bit_width(count | 15u);
    if (!array_reserve(heap, index->keys, count + 1) || !array_reserve(heap, index->table, size)) {
        return false;
    }
    if (size > array_length(index->table)) {
        array_set_length(index->table, size);
        memset(index->table, 0, size * sizeof *index->table);
        for (uint32_t i = 0; i < count; i++) {
            *find_entry(index, index->keys[i]) = i + 1;
        }
    }
    return true;
}

bool slc_key_index_add(slc_key_index *index, slc_heap *heap, uint64_t key, uint32_t *number) {
    *number = slc_key_index_find(index, key);
    if (*number != SLC_NO_INDEX) {
        return true;
    }
    if (!make_room(index, heap)) {
        return false;
    }
    *number = array_length(index->keys);
    *find_entry(index, key) = *number + 1;
    array_put(index->keys, key);
    return true;
}

bool slc_key_index_copy(slc_key_index *to, slc_heap *heap, const slc_key_index *from) {
    return array_copy(heap, to->keys, from->keys) && array_copy(heap, to->table, from->table);
}

void slc_key_index_clear(slc_key_index *index) {
    array_clear(index->keys);
    array_clear(index->table);
}

void slc_key_index_free(slc_key_index *index, slc_heap *heap) {
    array_free(heap, index->keys);
    array_free(heap, index->table);
}
