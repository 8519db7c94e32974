/* Saves and restores all that the contact stage keeps. A saved copy packs its records into one
 * array, and restoring deals them out to the pool again in the order of their pairs. */
#include "engine/contacts/saved_contacts.h"

/* What a save takes of the stage's results. */
static contact_results results_for(const slc_contact_stage *stage,
                                   const slc_saved_contacts *saved) {
    contact_results results = stage->last;
    results.last_poses = saved->lacks_poses ? NULL : results.last_poses;
    return results;
}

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
    if (!saved) {
        return false;
    }
    const contact_results results = results_for(stage, saved);
    if (!reserve_results(&saved->results, heap, &results)) {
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
    const contact_results results = results_for(stage, cache);
    pack(cache, &results);
}

bool slc_contacts_save_pairs(const slc_contact_stage *stage, slc_heap *heap,
                             slc_saved_contacts **cache) {
    if (!*cache) {
        *cache = slc_heap_allocate_zeroed(heap, sizeof **cache);
    }
    if (!*cache) {
        return false;
    }
    (*cache)->lacks_poses = true;
    const bool has_room = slc_contacts_reserve_save(stage, heap, cache);
    if (has_room) {
        slc_contacts_save(stage, *cache);
    }
    return has_room;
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
    const uint32_t pose_count = array_length(stage->last.last_poses);
    copy_results(&stage->last, &cache->results, place_in_pool, &stage->pool);
    if (cache->lacks_poses) {
        array_set_length(stage->last.last_poses, pose_count);
    }
    stage->inputs.step->has_pair_states = array_length(stage->last.states) > 0;
    step_forget_shortcuts(stage->inputs.step);
    stage->index.valid = false;
}

/* ---- One body's last pose ---- */

slc_pose slc_contacts_get_last_pose(const slc_contact_stage *stage, uint32_t slot) {
    return slot < array_length(stage->last.last_poses) ? stage->last.last_poses[slot]
                                                       : (slc_pose){0};
}

bool slc_contacts_reserve_last_poses(slc_contact_stage *stage, uint32_t slot_count) {
    const uint32_t known = array_length(stage->last.last_poses);
    if (slot_count <= known) {
        return true;
    }
    if (!array_resize(stage->inputs.heap, stage->last.last_poses, slot_count)) {
        return false;
    }
    memset(stage->last.last_poses + known, 0, (slot_count - known) * sizeof(slc_pose));
    return true;
}

void slc_contacts_set_last_pose(slc_contact_stage *stage, uint32_t slot, slc_pose pose) {
    if (slot < array_length(stage->last.last_poses)) {
        stage->last.last_poses[slot] = pose;
    }
}

/* ---- After a spike ---- */

uint64_t slc_contacts_count_manifolds(const slc_contact_stage *stage) {
    return stage->last.totals.manifolds;
}

static void move_to_new_pool(slc_contact_stage *stage) {
    slc_heap *heap = stage->inputs.heap;
    slc_saved_contacts *saved = NULL;
    record_pool pool = {0};
    if (slc_contacts_save_pairs(stage, heap, &saved) && hold_blocks(&pool, heap, saved->blocks)) {
        const record_pool old = stage->pool;
        stage->pool = pool;
        pool = old;
        slc_contacts_restore(stage, saved);
    }
    slc_pool_free(&pool, heap);
    slc_saved_contacts_destroy(saved, heap);
}

void slc_contacts_shrink(slc_contact_stage *stage, uint32_t slot_count) {
    slc_heap *heap = stage->inputs.heap;
    contact_results *last = &stage->last;
    slc_contacts_free_scratch(stage);
    array_free(heap, stage->began);
    array_free(heap, stage->ended);
    array_set_length(last->last_poses, min_u32(array_length(last->last_poses), slot_count));
    array_shrink(heap, last->last_poses, 0);
    array_shrink(heap, last->states, 0);
    array_shrink(heap, last->contacts, 0);
    array_shrink(heap, last->changed, 0);
    move_to_new_pool(stage);
}
