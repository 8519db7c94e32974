/* Saves and restores the contact cache. Both are one copy, which packs the blocks into one arena.
 */
#include "engine/contacts/contact_state.h"

struct slc_saved_contacts {
    contact_generation generation;
    slc_contact *contacts; /* array */
};

/* `to` has the room. */
static void copy_cache(contact_generation *to, slc_contact *to_contacts,
                       const contact_generation *from, const slc_contact *from_contacts) {
    size_t used = 0;
    uint32_t contact_count = 0;
    for (uint32_t i = 0; i < array_length(from->records); i++) {
        pair_cache record = from->records[i];
        record.flags &= ~(uint32_t)RECORD_LONG_LIVED;
        if (record.manifolds) {
            size_t bytes = slc_record_size(&record);
            slc_record_move(&record, to->arena.block + used);
            used += bytes;
        }
        if (record.manifold_count > 0) {
            to_contacts[contact_count] = from_contacts[contact_count];
            to_contacts[contact_count++].manifolds = record.manifolds;
        }
        to->records[i] = record;
    }
    array_set_length(to->records, array_length(from->records));
    array_set_length(to_contacts, contact_count);
    atomic_store_explicit(&to->arena.claimed, used, memory_order_relaxed);
    to->tally = from->tally;
    to->tally.long_lived = 0;
}

bool slc_contacts_reserve_save(const slc_contact_stage *stage, slc_heap *heap,
                               slc_saved_contacts **cache) {
    if (!*cache) {
        *cache = slc_heap_allocate_zeroed(heap, sizeof **cache);
    }
    slc_saved_contacts *saved = *cache;
    if (!saved || !array_reserve(heap, saved->contacts, array_length(stage->contacts)) ||
        !array_reserve(heap, saved->generation.records, array_length(stage->current->records))) {
        return false;
    }
    size_t bytes = arena_claimed(&stage->current->arena) + arena_claimed(&stage->long_lived);
    if (bytes <= saved->generation.arena.capacity) {
        return true;
    }
    /* The save may yet fail elsewhere, so what was saved before moves to the larger arena. */
    contact_generation larger = {.records = saved->generation.records};
    if (!slc_arena_reset(&larger.arena, heap, bytes)) {
        return false;
    }
    copy_cache(&larger, saved->contacts, &saved->generation, saved->contacts);
    slc_arena_free(&saved->generation.arena, heap);
    saved->generation = larger;
    return true;
}

void slc_contacts_save(const slc_contact_stage *stage, slc_saved_contacts *cache) {
    copy_cache(&cache->generation, cache->contacts, stage->current, stage->contacts);
}

bool slc_contacts_reserve_restore(slc_contact_stage *stage, const slc_saved_contacts *cache) {
    slc_heap *heap = stage->inputs.heap;
    return slc_arena_reset(&stage->next->arena, heap, arena_claimed(&cache->generation.arena)) &&
           array_reserve(heap, stage->next->records, array_length(cache->generation.records)) &&
           array_reserve(heap, stage->contacts, array_length(cache->contacts));
}

void slc_contacts_restore(slc_contact_stage *stage, const slc_saved_contacts *cache) {
    copy_cache(stage->next, stage->contacts, &cache->generation, cache->contacts);
    slc_contacts_swap(stage);
}

void slc_saved_contacts_destroy(slc_saved_contacts *cache, slc_heap *heap) {
    if (cache) {
        array_free(heap, cache->generation.records);
        array_free(heap, cache->contacts);
        slc_arena_free(&cache->generation.arena, heap);
        slc_heap_release(heap, cache, sizeof *cache);
    }
}
