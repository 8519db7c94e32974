/* Numbers 64-bit keys, such as layers, from 0 in the order of their first appearance. */
#ifndef SLUICE_BASE_KEY_INDEX_H
#define SLUICE_BASE_KEY_INDEX_H

#include "base/heap.h"

/* Zeroed, it is empty. */
typedef struct slc_key_index {
    uint64_t *keys;  /* array: by number */
    uint32_t *table; /* array: a hash table, at most half full, of numbers plus one */
} slc_key_index;

/* Finds the key's number, or gives it the next. False, with no key added, if memory runs out. */
bool slc_key_index_add(slc_key_index *index, slc_heap *heap, uint64_t key, uint32_t *number);

/* SLC_NO_INDEX for a key that was never added. */
uint32_t slc_key_index_find(const slc_key_index *index, uint64_t key);

/* After false, `to` must be cleared before it is used. */
bool slc_key_index_copy(slc_key_index *to, slc_heap *heap, const slc_key_index *from);
void slc_key_index_clear(slc_key_index *index);
void slc_key_index_free(slc_key_index *index, slc_heap *heap);

#endif
