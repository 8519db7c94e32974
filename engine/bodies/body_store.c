#include "engine/bodies/body_store.h"

slc_result slc_store_init(body_store *store, version_heaps heaps, const slc_world_desc *desc) {
    store->heap = heaps.bodies;
    store->tree_heap = heaps.trees;
    store->margin = desc->margin;
    if (!slc_slots_init(&store->slots, store->heap)) {
        return result_out_of_memory();
    }
    world_version *version = slc_version_pool_take(&store->pool, store->heap);
    if (!version) {
        return result_out_of_memory();
    }
    if (desc->rules) {
        slc_version_set_rules(version, desc->rules);
    } else {
        SLC_TRY(slc_rules_create_default(&desc->allocator, &version->rules));
    }
    slc_version_pool_publish(&store->pool, version);
    return result_ok();
}

void slc_store_free(body_store *store) {
    slc_version_pool_free(&store->pool, store_version_heaps(store));
    slc_slots_free(&store->slots);
    slc_exclusions_free(&store->exclusions, store->heap);
    array_free(store->heap, store->changes);
}

slc_result slc_store_lock_at_rest(body_store *store) {
    slc_writer_lock_acquire(&store->lock);
    if (writer_lock_is_stepping(&store->lock)) {
        slc_writer_lock_release(&store->lock);
        return result_during_step();
    }
    return result_ok();
}

void slc_store_unlock(body_store *store) {
    slc_writer_lock_release(&store->lock);
}

uint32_t slc_store_get_pending_changes(const body_store *store, uint32_t slot) {
    const write_entry *logged = log_head(store_log(store), slot);
    return (slot < array_length(store->changes) ? store->changes[slot] : 0u) |
           (logged ? logged->changes : 0u) |
           (slot_page(&store->slots, slot)->staged[page_index(slot)] & STAGED_MOVED);
}

void slc_store_refilter_all(body_store *store) {
    const world_version *version = store_version(store);
    for (uint32_t slot = 1; slot < version->slot_count; slot++) {
        store_mark(store, slot, version_generations(version)[slot] ? CHANGE_REFILTER : 0);
    }
}

slc_vec3 slc_store_get_displacement(const body_store *store, uint32_t slot) {
    return page_extras(slot_page(&store->slots, slot))->displacements[page_index(slot)];
}

/* ---- The roster ---- */

bool slc_store_open_roster(body_store *store) {
    slot_roster *roster = &store->slots.roster;
    const slc_view view = store_view(store);
    roster->is_active = true;
    roster->opened_in = roster->epoch;
    for (uint32_t slot = 1; slot < view_slot_count(&view); slot++) {
        const slc_body_ref ref = view_ref(&view, slot);
        const uint32_t generation = ref_generation(&view, ref);
        if (!generation || flags_motion(ref_flags(&view, ref)) == SLC_MOTION_STATIC) {
            continue;
        }
        if (!slc_roster_reserve(roster, store->heap, 1)) {
            return false;
        }
        (void)slc_roster_join(roster, slot, generation - 1, true);
    }
    return true;
}

bool slc_store_prepare_to_wake(body_store *store, uint32_t slot) {
    slot_roster *roster = &store->slots.roster;
    if (!roster->is_active || roster_rolls_back(roster, slot)) {
        return true;
    }
    if (!slc_roster_reserve(roster, store->heap, 1)) {
        return false;
    }
    roster_member *member = slc_roster_join(roster, slot, 0, true);
    member->holds_scenery = true;
    if (!member->woken) {
        member->woken = slc_heap_allocate_zeroed(store->heap, sizeof *member->woken);
    }
    if (!member->woken) {
        return false;
    }
    array_clear(member->woken->exclusions);
    return slc_store_list_exclusions(store, slot, false, store->heap, &member->woken->exclusions);
}

void slc_store_note_waking(body_store *store, uint32_t slot) {
    roster_member *member = roster_find(&store->slots.roster, slot);
    if (member && member->holds_scenery) {
        const saved_body body = slc_saved_body_of(store, slot);
        slc_record_retain(&body.record);
        slc_record_release(&member->woken->body.record);
        member->woken->body = body;
        member->floor = body.record.generation;
        member->holds_scenery = false;
    }
}
