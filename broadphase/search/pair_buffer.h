/* Collects the pairs that search tasks find, and hands them back in canonical order.
 *
 * Pairs are shared out by their lower slot into ranges. A task sorts each block that it writes by
 * range, so each range can then be gathered and sorted by a task of its own, within the cache. */
#ifndef SLUICE_BROADPHASE_SEARCH_PAIR_BUFFER_H
#define SLUICE_BROADPHASE_SEARCH_PAIR_BUFFER_H

#include "broadphase/search/search.h"

#define PAIR_MOST_RANGES 128u
#define PAIR_BLOCK_SIZE 1024u

typedef struct slc_pair_buffer {
    uint32_t slot_bits; /* a key is lower << slot_bits | higher */
    uint32_t range_shift, range_count;
    uint32_t most_ranges; /* that it can have until its keys grow */
    uint64_t limit;
    uint64_t *keys;         /* arrays */
    uint32_t *block_starts; /* range_count + 1 for each block: where each range's keys start */
    /* Relaxed: they only share out space, and the end of the phase publishes what is in it. The
     * count goes on past the room, so that one more search is sure to fit. */
    _Atomic uint64_t key_count;
    _Atomic uint32_t block_count;
} slc_pair_buffer;

/* Empties the buffer for a search, with room for `expected` pairs at least. */
bool slc_pair_buffer_begin(slc_pair_buffer *buffer, slc_heap *heap, uint32_t slot_count,
                           uint32_t expected, uint32_t task_count, uint64_t limit);
void slc_pair_buffer_free(slc_pair_buffer *buffer, slc_heap *heap);

/* Keeps the ranges. */
static inline void pair_buffer_clear(slc_pair_buffer *buffer) {
    atomic_store_explicit(&buffer->key_count, 0, memory_order_relaxed);
    atomic_store_explicit(&buffer->block_count, 0, memory_order_relaxed);
}

static inline uint64_t pair_buffer_count(const slc_pair_buffer *buffer) {
    return atomic_load_explicit(&buffer->key_count, memory_order_relaxed);
}

bool slc_pair_buffer_overflowed(const slc_pair_buffer *buffer);

/* One task's unfinished block. */
typedef struct slc_pair_writer {
    slc_pair_buffer *buffer;
    uint32_t count;
    uint64_t keys[PAIR_BLOCK_SIZE];
} slc_pair_writer;

/* Both return false once the buffer's count is past its limit. */
bool slc_pair_writer_add(slc_pair_writer *writer, const uint32_t *a, const uint32_t *b,
                         uint32_t count);
bool slc_pair_writer_flush(slc_pair_writer *writer);

/* Writes how many pairs each range has. */
void slc_pair_buffer_count_ranges(const slc_pair_buffer *buffer, uint32_t *counts);

/* Returns a range's keys in order, in one of two areas that each have room for them all. */
uint64_t *slc_pair_buffer_sort_range(const slc_pair_buffer *buffer, uint32_t range, uint64_t *area,
                                     uint64_t *spare);

#endif
