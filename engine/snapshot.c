/* Saving and restoring. Each first reserves all its memory, which changes nothing that can be seen,
 * and then copies. A snapshot holds one more version of the world, so only what differs is copied.
 */
#include "engine/snapshot.h"

#include "base/result.h"
#include "engine/engine.h"

struct world_identity {
    refcount references;
    slc_heap heap;
};

struct slc_snapshot {
    slc_heap heap;
    world_identity *identity;
    world_version version;
    slot_table slots;
    uint8_t *changes; /* array */
    uint32_t pending;
    uint64_t callback_changes;
    slc_pair *pairs; /* array */
    slc_exclusions exclusions;
    slc_saved_contacts *contacts;
    double origin[3];
};

void slc_world_identity_release(world_identity *identity) {
    if (identity && refcount_release(&identity->references)) {
        slc_heap_release(&identity->heap, identity, sizeof *identity);
    }
}

static version_heaps heaps_of(slc_snapshot *snapshot) {
    return (version_heaps){&snapshot->heap, &snapshot->heap};
}

void slc_snapshot_destroy(slc_snapshot *snapshot) {
    if (!snapshot) {
        return;
    }
    slc_heap *heap = &snapshot->heap;
    slc_version_free(&snapshot->version, heaps_of(snapshot));
    slc_slots_free(&snapshot->slots);
    slc_exclusions_free(&snapshot->exclusions, heap);
    slc_saved_contacts_destroy(snapshot->contacts, heap);
    array_free(heap, snapshot->changes);
    array_free(heap, snapshot->pairs);
    slc_world_identity_release(snapshot->identity);
    slc_heap_release(heap, snapshot, sizeof *snapshot);
}

static slc_result check_identity(const slc_engine *engine, const slc_snapshot *snapshot) {
    return snapshot->identity == engine->identity
               ? result_ok()
               : result_error(SLC_ERROR_INVALID_ARGUMENT, "snapshot", "is of another world");
}

/* ---- Saving ---- */

/* Null if memory runs out. */
static slc_snapshot *create_snapshot(slc_engine *engine) {
    slc_heap heap = {.allocator = engine->heaps[HEAP_WORLD].allocator};
    if (!engine->identity) {
        engine->identity = slc_heap_allocate(&heap, sizeof *engine->identity);
        if (!engine->identity) {
            return NULL;
        }
        *engine->identity = (world_identity){.references = 1, .heap.allocator = heap.allocator};
    }
    slc_snapshot *snapshot = slc_heap_allocate_zeroed(&heap, sizeof *snapshot);
    if (snapshot) {
        snapshot->heap.allocator = heap.allocator;
        snapshot->slots.heap = &snapshot->heap;
        snapshot->identity = engine->identity;
        refcount_retain(&engine->identity->references);
        slc_version_init(&snapshot->version);
    }
    return snapshot;
}

static bool save(slc_engine *engine, slc_snapshot *to) {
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

static slc_result save_locked(slc_engine *engine, slc_snapshot **snapshot) {
    if (*snapshot) {
        SLC_TRY(check_identity(engine, *snapshot));
        return save(engine, *snapshot) ? result_ok() : result_out_of_memory();
    }
    slc_snapshot *made = create_snapshot(engine);
    if (!made || !save(engine, made)) {
        slc_snapshot_destroy(made);
        return result_out_of_memory();
    }
    *snapshot = made;
    return result_ok();
}

slc_result slc_world_save(slc_world *world, slc_snapshot **snapshot) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(snapshot);
    SLC_TRY(slc_engine_lock_settled(world->engine));
    const float_mode host = float_mode_enter();
    const slc_result result = save_locked(world->engine, snapshot);
    float_mode_leave(host);
    slc_store_unlock(&world->engine->store);
    return result;
}

/* ---- Restoring ---- */

static bool restore(slc_engine *engine, const slc_snapshot *from) {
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
    if (engine->callback_changes != from->callback_changes) {
        slc_store_refilter_all(&engine->store);
    }
    memcpy(engine->origin, from->origin, sizeof engine->origin);

    slc_pairs_clear_events(&engine->step);
    slc_contacts_discard(engine->contacts);
    slc_observe_restore(engine);
    return true;
}

slc_result slc_world_restore(slc_world *world, const slc_snapshot *snapshot) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(snapshot);
    SLC_TRY(slc_engine_lock_settled(world->engine));
    slc_result result = check_identity(world->engine, snapshot);
    if (!slc_failed(result) && !restore(world->engine, snapshot)) {
        result = result_out_of_memory();
    }
    slc_store_unlock(&world->engine->store);
    return result;
}
