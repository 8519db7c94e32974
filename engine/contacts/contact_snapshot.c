/* Saves and restores all that the contact stage keeps. A saved copy packs its records into one
 * array, and restoring deals them out to the pool again in the order of their pairs. */
#include "engine/contacts/saved_contacts.h"

static bool reserve_results(contact_results *to, slc_heap *heap, const contact_results *from) {
    return array_reserve(heap, to->states, array_length(from->states)) &&
           array_reserve(heap, to->last_poses, array_length(from->last_poses)) &&
           array_reserve(heap, to->contacts, array_length(from->contacts)) &&
           array_reserve(heap, to->changed, array_length(from->changed));
}

/* Gives the place for the copy of a state's record. */
typedef pair_record *place_record_fn(const pair_state *state, void *context);

/* `to` has the room. */
SLC_INLINE void copy_results(contact_results *to, const contact_results *from,
                             place_record_fn *place, void *context) {
    (void)array_copy(NULL, to->states, from->states);
    (void)array_copy(NULL, to->last_poses, from->last_poses);
    (void)array_copy(NULL, to->contacts, from->contacts);
    (void)array_copy(NULL, to->changed, from->changed);
    to->totals = from->totals;
    slc_contact *contact = to->contacts;
    for (uint32_t i = 0; i < array_length(to->states); i++) {
        pair_state *state = &to->states[i];
        if (state->flags & PAIR_HAS_RECORD) {
            pair_record *copy = place(state, context);
            slc_record_copy(copy, state->record);
            state->record = copy;
        }
        if (state->flags & PAIR_TOUCHING) {
            (contact++)->manifolds = record_manifolds(state->record);
        }
    }
}

/* ---- Saving ---- */

static pair_record *place_packed(const pair_state *state, void *context) {
    slc_saved_contacts *saved = context;
    const uint32_t used = array_length(saved->words);
    array_set_length(saved->words, used + slc_record_size(state->record) / sizeof *saved->words);
    saved->blocks[state->size_class]++;
    return (pair_record *)(saved->words + used);
}

static void pack(slc_saved_contacts *to, const contact_results *from) {
    array_clear(to->words);
    memset(to->blocks, 0, sizeof to->blocks);
    copy_results(&to->results, from, place_packed, to);
}

static size_t bytes_in_use(const record_pool *pool) {
    size_t bytes = 0;
    for (uint32_t size_class = 0; size_class < SIZE_CLASS_COUNT; size_class++) {
        bytes += pool->blocks[size_class]
                     ? pool_in_use(pool, size_class) * size_of_class(size_class)
                     : 0;
    }
    return bytes;
}

/* Every record is at most its block. Those of plain pairs are often much less. */
static size_t packed_bound(const slc_contact_stage *stage, size_t capacity) {
    size_t bytes = bytes_in_use(&stage->pool);
    if (bytes > capacity) {
        bytes = 0;
        for (uint32_t i = 0; i < array_length(stage->last.states); i++) {
            const pair_state *state = &stage->last.states[i];
            bytes += state->flags & PAIR_HAS_RECORD ? slc_record_size(state->record) : 0;
        }
    }
    return bytes;
}

bool slc_contacts_reserve_save(const slc_contact_stage *stage, slc_heap *heap,
                               slc_saved_contacts **cache) {
    if (!*cache) {
        *cache = slc_heap_allocate_zeroed(heap, sizeof **cache);
    }
    slc_saved_contacts *saved = *cache;
    if (!saved || !reserve_results(&saved->results, heap, &stage->last)) {
        return false;
    }
    const size_t capacity = array_capacity(saved->words) * sizeof *saved->words;
    const size_t bytes = packed_bound(stage, capacity);
    if (bytes <= capacity) {
        return true;
    }
    /* The save may yet fail elsewhere, so what was saved before moves to the larger array. */
    uint64_t *smaller = saved->words, *larger = NULL;
    if (!array_reserve(heap, larger, bytes / sizeof *larger)) {
        return false;
    }
    saved->words = larger;
    pack(saved, &saved->results);
    array_free(heap, smaller);
    return true;
}

void slc_contacts_save(const slc_contact_stage *stage, slc_saved_contacts *cache) {
    pack(cache, &stage->last);
}

void slc_saved_contacts_destroy(slc_saved_contacts *cache, slc_heap *heap) {
    if (cache) {
        slc_contact_results_free(&cache->results, heap);
        array_free(heap, cache->words);
        slc_heap_release(heap, cache, sizeof *cache);
    }
}

/* ---- Restoring ---- */

static pair_record *place_in_pool(const pair_state *state, void *pool) {
    return pool_take(pool, state->size_class, 1)[-1];
}

static bool hold_blocks(record_pool *pool, slc_heap *heap,
                        const uint32_t blocks[SIZE_CLASS_COUNT]) {
    for (uint32_t size_class = 0; size_class < SIZE_CLASS_COUNT; size_class++) {
        if (!slc_pool_hold(pool, heap, size_class, blocks[size_class])) {
            return false;
        }
    }
    return true;
}

bool slc_contacts_reserve_restore(slc_contact_stage *stage, const slc_saved_contacts *cache) {
    return reserve_results(&stage->last, stage->inputs.heap, &cache->results) &&
           hold_blocks(&stage->pool, stage->inputs.heap, cache->blocks);
}

void slc_contacts_restore(slc_contact_stage *stage, const slc_saved_contacts *cache) {
    slc_pool_empty(&stage->pool);
    copy_results(&stage->last, &cache->results, place_in_pool, &stage->pool);
    stage->inputs.step->has_pair_states = array_length(stage->last.states) > 0;
    stage->inputs.step->sparse.has_chains = false;
    stage->index.valid = false;
}
