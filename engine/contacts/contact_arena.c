/* One block, sized by the step before, and spills from the heap for a step that needs more. */
#include "engine/contacts/contact_arena.h"

struct arena_spill {
    arena_spill *next;
    size_t size;
};

static void release_spills(contact_arena *arena, slc_heap *heap) {
    arena_spill *spill = atomic_exchange_explicit(&arena->spills, NULL, memory_order_relaxed);
    while (spill) {
        arena_spill *next = spill->next;
        slc_heap_release(heap, spill, spill->size);
        spill = next;
    }
    atomic_store_explicit(&arena->claimed, 0, memory_order_relaxed);
}

void slc_arena_free(contact_arena *arena, slc_heap *heap) {
    release_spills(arena, heap);
    slc_heap_release(heap, arena->block, arena->capacity);
    arena->block = NULL;
    arena->capacity = 0;
}

bool slc_arena_reset(contact_arena *arena, slc_heap *heap, size_t bytes) {
    if (bytes <= arena->capacity) {
        release_spills(arena, heap);
        return true;
    }
    slc_arena_free(arena, heap);
    /* With headroom, so that a need that wanders from step to step does not allocate again. */
    size_t capacity = bytes + bytes / 4 + arena->chunk;
    arena->block = slc_heap_allocate(heap, capacity);
    arena->capacity = arena->block ? capacity : 0;
    return arena->block;
}

void *slc_arena_claim(contact_arena *arena, size_t bytes) {
    size_t offset = atomic_fetch_add_explicit(&arena->claimed, bytes, memory_order_relaxed);
    return offset + bytes <= arena->capacity ? arena->block + offset : NULL;
}

bool slc_arena_refill(contact_arena *arena, slc_heap *heap, arena_cursor *cursor, size_t bytes) {
    size_t size = bytes > arena->chunk ? bytes : arena->chunk;
    void *chunk = slc_arena_claim(arena, size);
    if (!chunk) {
        arena_spill *spill = slc_heap_allocate(heap, sizeof *spill + size);
        if (!spill) {
            return false;
        }
        spill->size = sizeof *spill + size;
        spill->next = atomic_exchange_explicit(&arena->spills, spill, memory_order_relaxed);
        chunk = spill + 1;
    }
    *cursor = (arena_cursor){chunk, size};
    return true;
}
