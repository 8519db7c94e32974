/* Memory that tasks claim side by side, and that is given back all at once. Nothing in it moves. */
#ifndef SLUICE_ENGINE_CONTACTS_CONTACT_ARENA_H
#define SLUICE_ENGINE_CONTACTS_CONTACT_ARENA_H

#include "base/array.h"

typedef struct arena_spill arena_spill;

/* Zeroed, it is empty. The atomics are relaxed: they only hand out places, and waiting for the
 * tasks is what publishes the contents. */
typedef struct contact_arena {
    char *block;
    size_t capacity;
    size_t chunk; /* what a task takes at a time, so that it seldom touches the shared counter */
    _Atomic size_t claimed; /* passes the capacity when the block was too small */
    _Atomic(arena_spill *) spills;
} contact_arena;

/* The rest of one task's chunk. */
typedef struct arena_cursor {
    char *next;
    size_t left;
} arena_cursor;

/* Forgets the contents and makes room for `bytes`. False leaves the arena empty. */
bool slc_arena_reset(contact_arena *arena, slc_heap *heap, size_t bytes);
void slc_arena_free(contact_arena *arena, slc_heap *heap);

/* Null if the block is full. Sizes are multiples of 8. */
void *slc_arena_claim(contact_arena *arena, size_t bytes);

/* Gives the cursor a new chunk of at least `bytes`, from the heap if the block is full. */
bool slc_arena_refill(contact_arena *arena, slc_heap *heap, arena_cursor *cursor, size_t bytes);

static inline size_t arena_claimed(const contact_arena *arena) {
    return atomic_load_explicit(&arena->claimed, memory_order_relaxed);
}

/* Null if memory runs out. */
static inline void *arena_take(contact_arena *arena, slc_heap *heap, arena_cursor *cursor,
                               size_t bytes) {
    if (bytes > cursor->left && !slc_arena_refill(arena, heap, cursor, bytes)) {
        return NULL;
    }
    char *taken = cursor->next;
    cursor->next += bytes;
    cursor->left -= bytes;
    return taken;
}

#endif
