/* The library's hash table. It gives each 64-bit key a number, by which its user keeps the values
 * in a plain array. Numbers rise from 0 in the order of adding, and those of removed keys are
 * reused. */
#ifndef SLUICE_BASE_KEY_INDEX_H
#define SLUICE_BASE_KEY_INDEX_H

#include "base/heap.h"

/* Zeroed, it is empty. */
typedef struct slc_key_index {
    uint64_t *keys;  /* array: by number. An unused number holds the next unused one. */
    uint32_t *table; /* array: open addressing, at most half full, of numbers plus one */
    uint32_t count;
    uint32_t first_unused; /* only while `count` is below the length of `keys` */
} slc_key_index;

/* SLC_NO_INDEX for a key that is not there. */
uint32_t slc_key_index_find(const slc_key_index *index, uint64_t key);

/* Finds the key's number, or gives it one. False, with no key added, if memory runs out. */
bool slc_key_index_add(slc_key_index *index, slc_heap *heap, uint64_t key, uint32_t *number);

/* The same in two steps: room for `count` keys in all, then an add that cannot fail. */
bool slc_key_index_reserve(slc_key_index *index, slc_heap *heap, uint64_t count);
uint32_t slc_key_index_put(slc_key_index *index, uint64_t key);

/* The key must be there. Every other key keeps its number. */
void slc_key_index_remove(slc_key_index *index, uint64_t key);

/* A copy cannot fail after a reserve, which changes nothing else. Without one, false leaves `to`
 * fit only to be cleared. */
bool slc_key_index_reserve_like(slc_key_index *to, slc_heap *heap, const slc_key_index *from);
bool slc_key_index_copy(slc_key_index *to, slc_heap *heap, const slc_key_index *from);
void slc_key_index_clear(slc_key_index *index);

/* Clears it, and leaves room for `count` keys, of which it had as many or more. */
void slc_key_index_start_over(slc_key_index *index, uint32_t count);

/* Gives back the capacity that it has no use for since it was last cleared. */
void slc_key_index_shrink(slc_key_index *index, slc_heap *heap);

void slc_key_index_free(slc_key_index *index, slc_heap *heap);

#endif
