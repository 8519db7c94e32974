/* Saves and restores a whole world. Each first reserves all its memory, which changes nothing that
 * can be seen, and then copies. The state holds one more version of the world, so only what differs
 * is copied. */
#include "engine/snapshot/whole.h"

static version_heaps heaps_of(whole_state *state) {
    return (version_heaps){&state->heap, &state->heap};
}

whole_state *slc_whole_create(slc_allocator allocator) {
    slc_heap heap = {.allocator = allocator};
    whole_state *state = slc_heap_allocate_zeroed(&heap, sizeof *state);
    if (state) {
        state->heap.allocator = allocator;
        state->slots.heap = &state->heap;
        slc_version_init(&state->version);
    }
    return state;
}

void slc_whole_destroy(whole_state *state) {
    if (!state) {
        return;
    }
    slc_heap *heap = &state->heap;
    slc_version_free(&state->version, heaps_of(state));
    slc_slots_free(&state->slots);
    slc_exclusions_free(&state->exclusions, heap);
    slc_saved_contacts_destroy(state->contacts, heap);
    array_free(heap, state->changes);
    array_free(heap, state->pairs);
    slc_heap_release(heap, state, sizeof *state);
}

bool slc_whole_save(slc_engine *engine, whole_state *to) {
    slc_heap *heap = &to->heap;
    const slc_pair *pairs = engine->step.pairs.current;
    if (!slc_apply_write_log(&engine->writes) ||
        !slc_version_reserve_like(&to->version, heaps_of(to), store_version(&engine->store)) ||
        !slc_slots_reserve_like(&to->slots, &engine->store.slots) ||
        !array_reserve(heap, to->changes, array_length(engine->store.changes)) ||
        !array_reserve(heap, to->pairs, array_length(pairs)) ||
        !slc_exclusions_reserve_copy(&to->exclusions, heap, &engine->store.exclusions) ||
        !slc_contacts_reserve_save(engine->contacts, heap, &to->contacts)) {
        return false;
    }
    (void)slc_version_sync(&to->version, heaps_of(to), store_version(&engine->store));
    slc_slots_copy(&to->slots, &engine->store.slots);
    (void)array_copy(heap, to->changes, engine->store.changes);
    (void)array_copy(heap, to->pairs, pairs);
    slc_exclusions_copy(&to->exclusions, &engine->store.exclusions);
    slc_contacts_save(engine->contacts, to->contacts);
    to->pending = engine->store.pending;
    to->callback_changes = engine->callback_changes;
    memcpy(to->origin, engine->origin, sizeof to->origin);
    return true;
}

void slc_restore_finish(slc_engine *engine, uint64_t callback_changes) {
    if (engine->callback_changes != callback_changes) {
        slc_store_refilter_all(&engine->store);
    }
    slc_pairs_clear_events(&engine->step);
    slc_contacts_discard(engine->contacts);
    slc_observe_restore(engine);
}

bool slc_whole_restore(slc_engine *engine, const whole_state *from) {
    slc_heap *bodies = &engine->heaps[HEAP_BODIES], *pairs = &engine->heaps[HEAP_PAIRS];
    if (!slc_builder_take(&engine->writes) ||
        !slc_version_reserve_like(engine->writes.builder.version,
                                  store_version_heaps(&engine->store), &from->version) ||
        !slc_slots_reserve_like(&engine->store.slots, &from->slots) ||
        !array_reserve(bodies, engine->store.changes, array_length(from->changes)) ||
        !array_reserve(pairs, engine->step.pairs.current, array_length(from->pairs)) ||
        !slc_exclusions_reserve_copy(&engine->store.exclusions, bodies, &from->exclusions) ||
        !slc_contacts_reserve_restore(engine->contacts, from->contacts)) {
        return false;
    }
    (void)slc_version_sync(engine->writes.builder.version, store_version_heaps(&engine->store),
                           &from->version);
    slc_version_pool_publish(&engine->store.pool, engine->writes.builder.version);
    slc_slots_copy(&engine->store.slots, &from->slots);
    (void)array_copy(bodies, engine->store.changes, from->changes);
    (void)array_copy(pairs, engine->step.pairs.current, from->pairs);
    slc_exclusions_copy(&engine->store.exclusions, &from->exclusions);
    slc_contacts_restore(engine->contacts, from->contacts);
    engine->store.pending = from->pending;
    if (from->pending) {
        store_mark_all_pages(&engine->store);
    }
    memcpy(engine->origin, from->origin, sizeof engine->origin);
    slc_restore_finish(engine, from->callback_changes);
    return true;
}
