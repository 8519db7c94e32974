/* Takes the roster's slots back to a snapshot, and leaves the scenery. It checks, builds the next
 * version and reserves memory, and only then changes anything. */
#include "engine/snapshot/moving.h"
#include "engine/snapshot/whole.h"

typedef enum slot_fate {
    FATE_KEPT, /* it has scenery, or an open chunk's claim */
    FATE_VACANT,
    FATE_SAVED_BODY,
    FATE_SCENERY_AGAIN
} slot_fate;

typedef struct restorer {
    slc_engine *engine;
    body_store *store;
    slot_roster *roster;
    const moving_state *from;
    slc_position offset; /* of the origin, since the save */
} restorer;

/* ---- What each slot is to hold ---- */

/* Sets each member's `listed`: bodies are numbered from 1, and vacancies follow them. */
static void match_members(const restorer *work) {
    const moving_state *from = work->from;
    for (uint32_t i = 0; i < array_length(work->roster->members); i++) {
        work->roster->members[i].listed = 0;
    }
    const uint32_t body_count = array_length(from->bodies);
    for (uint32_t i = 0; i < body_count; i++) {
        /* A slot stays on the roster while any snapshot has a body in it. */
        roster_find(work->roster, from->bodies[i].slot)->listed = i + 1;
    }
    for (uint32_t i = 0; i < array_length(from->vacancies); i++) {
        roster_member *member = roster_find(work->roster, from->vacancies[i].slot);
        if (member) {
            member->listed = body_count + i + 1;
        }
    }
}

static uint32_t listed_generation(const restorer *work, const roster_member *member) {
    const uint32_t body_count = array_length(work->from->bodies);
    if (member->listed > body_count) {
        return work->from->vacancies[member->listed - body_count - 1].generation;
    }
    return member->listed ? work->from->bodies[member->listed - 1].record.generation : 0;
}

static uint32_t state_of(const restorer *work, const roster_member *member) {
    return slots_state(&work->store->slots, member->slot);
}

static bool has_newer_scenery(const restorer *work, const roster_member *member) {
    return member->woken && member->woken->body.record.generation == member->floor &&
           member->floor > listed_generation(work, member);
}

static slot_fate fate_of(const restorer *work, const roster_member *member) {
    if (member->listed - 1 < array_length(work->from->bodies)) {
        return FATE_SAVED_BODY;
    }
    if (member->holds_scenery || (state_of(work, member) & STATE_STATUS) == SLOT_CLAIMED) {
        return FATE_KEPT;
    }
    return has_newer_scenery(work, member) ? FATE_SCENERY_AGAIN : FATE_VACANT;
}

/* For a fate that is not FATE_KEPT. A vacancy has no generation. */
static saved_body body_for(const restorer *work, const roster_member *member, slot_fate fate) {
    if (fate != FATE_SAVED_BODY) {
        return fate == FATE_VACANT ? (saved_body){.slot = member->slot} : member->woken->body;
    }
    saved_body body = work->from->bodies[member->listed - 1];
    slc_saved_body_shift(&body, work->offset);
    return body;
}

/* ---- Checking and reserving ---- */

static slc_result check_slot_is_free(const restorer *work, const roster_member *member) {
    const uint32_t state = state_of(work, member);
    const bool is_newer = state_generation(state) > listed_generation(work, member);
    if ((state & STATE_STATUS) == SLOT_CLAIMED || (member->holds_scenery && is_newer) ||
        has_newer_scenery(work, member)) {
        return result_error(SLC_ERROR_WRONG_STATE, "snapshot",
                            "has a body whose reserved slot now has scenery, or is in a chunk");
    }
    return result_ok();
}

static slc_result check_body(const saved_body *body, const slc_rules *rules) {
    uint32_t tree;
    SLC_TRY(slc_rules_get_tree(rules, body->record.layer, &tree));
    return slc_saved_body_is_in_range(body)
               ? result_ok()
               : result_error(SLC_ERROR_OUT_OF_RANGE, "snapshot",
                              "has a body that shifts of the origin have put beyond 1e12");
}

/* Gives the version's slot this body or none, unless it has just that. */
static bool put_if_changed(write_state *writes, const saved_body *body) {
    const world_version *now = writes->builder.source;
    const bool is_new = body->record.generation !=
                        (body->slot < now->slot_count ? version_generations(now)[body->slot] : 0);
    if (!body->record.generation) {
        return !is_new || slc_builder_put(writes, &(slc_body_entry){.slot = body->slot},
                                          CHANGE_REPLACED, false);
    }
    uint32_t changes = CHANGE_REPLACED;
    if (!is_new) {
        const slc_body_record record = slc_version_get_record(now, body->slot);
        const slc_placement placement = slc_version_get_placement(now, body->slot);
        changes = same_bits(&record, &body->record, sizeof record) ? CHANGE_MOVED : CHANGE_REFILTER;
        if (changes == CHANGE_MOVED && !(version_flags(now)[body->slot] & BODY_STRETCHED) &&
            same_bits(&placement, &body->placement, placement_size(record.shape))) {
            return true;
        }
    }
    const slc_body_entry entry = slc_saved_body_entry(body, now->rules, writes->store->margin);
    return slc_builder_put(writes, &entry, changes, false);
}

static slc_result prepare_member(const restorer *work, const roster_member *member) {
    const slot_fate fate = fate_of(work, member);
    if (fate == FATE_KEPT) {
        return result_ok();
    }
    const saved_body body = body_for(work, member, fate);
    if (fate == FATE_SAVED_BODY) {
        SLC_TRY(result_at(check_slot_is_free(work, member), member->slot));
    }
    if (fate != FATE_VACANT) {
        SLC_TRY(result_at(check_body(&body, store_version(work->store)->rules), member->slot));
    }
    /* Going forward to a snapshot in which scenery had been set moving does that again. */
    const bool prepared =
        (!member->holds_scenery || slc_store_prepare_to_wake(work->store, body.slot)) &&
        slc_saved_body_reserve(&body, work->store) && put_if_changed(&work->engine->writes, &body);
    return prepared ? result_ok() : result_out_of_memory();
}

/* The next step looks up a pair's slots though its bodies are gone, and they may have been shelved.
 */
static bool reserve_partners(const restorer *work) {
    uint32_t highest = 0;
    for (uint32_t i = 0; i < array_length(work->from->partners); i++) {
        highest = max_u32(highest, slc_body_get_slot(work->from->partners[i].body));
    }
    return slc_slots_unshelve(&work->store->slots, highest + 1) &&
           slc_builder_extend(&work->engine->writes, highest);
}

static bool reserve_exclusions(const restorer *work) {
    uint32_t count = array_length(work->from->exclusions);
    for (uint32_t i = 0; i < array_length(work->roster->members); i++) {
        const woken_body *woken = work->roster->members[i].woken;
        count += woken ? array_length(woken->exclusions) : 0;
    }
    return count == 0 || slc_exclusions_reserve(&work->store->exclusions, work->store->heap, count,
                                                slots_count(&work->store->slots));
}

static slc_result prepare(const restorer *work) {
    slc_engine *engine = work->engine;
    /* The log is applied first because a builder takes each slot only once. Reserving may move the
     * members, so what preparing to wake needs is reserved before they are walked. */
    if (!slc_apply_write_log(&engine->writes) || !slc_builder_begin(&engine->writes, 0) ||
        !slc_roster_reserve(work->roster, work->store->heap, 1)) {
        return result_out_of_memory();
    }
    for (uint32_t i = 0; i < array_length(work->roster->members); i++) {
        SLC_TRY(prepare_member(work, &work->roster->members[i]));
    }
    const world_version *version = engine->writes.builder.version;
    const bool prepared = reserve_partners(work) && slc_builder_update_trees(&engine->writes) &&
                          reserve_exclusions(work) &&
                          slc_contacts_reserve_last_poses(
                              engine->contacts, version->shaped_count ? version->slot_count : 0) &&
                          array_reserve(engine->step.heap, engine->step.pairs.current,
                                        array_length(work->from->pairs)) &&
                          slc_contacts_reserve_restore(engine->contacts, work->from->contacts);
    return prepared ? result_ok() : result_out_of_memory();
}

/* ---- Changing ---- */

static void set_last_pose(const restorer *work, uint32_t slot, slc_pose saved) {
    saved.position = position_shift(saved.position, work->offset);
    slc_contacts_set_last_pose(work->engine->contacts, slot, saved);
}

static void settle_member(const restorer *work, roster_member *member) {
    const slot_fate fate = fate_of(work, member);
    if (fate == FATE_KEPT) {
        return;
    }
    slot_table *slots = &work->store->slots;
    const saved_body body = body_for(work, member, fate);
    const uint32_t old_state = state_of(work, member);
    uint32_t state = old_state & STATE_RESERVED;
    if (fate == FATE_VACANT) {
        state |= max_u32(listed_generation(work, member), member->floor) << STATE_GENERATION_SHIFT;
        slot_page(slots, member->slot)->staged[page_index(member->slot)] = 0;
        if (member->slot < array_length(work->store->changes)) {
            work->store->changes[member->slot] = 0;
        }
    } else {
        state |= body.record.generation << STATE_GENERATION_SHIFT | SLOT_LIVE |
                 (body.record.shape ? STATE_SHAPED : 0);
        slc_saved_body_settle(&body, work->store);
    }
    if (fate == FATE_SAVED_BODY) {
        set_last_pose(work, member->slot, work->from->last_poses[member->listed - 1]);
    } else if (body.record.shape) {
        slc_contacts_set_last_pose(work->engine->contacts, member->slot, body.placement.pose);
    }
    if (state != old_state || fate == FATE_SCENERY_AGAIN) {
        member->touched = work->roster->epoch;
    }
    slc_slots_set_state(slots, member->slot, state);
    slc_exclusions_drop_slot(&work->store->exclusions, member->slot);
    member->is_stacked = false;
}

static void exclude_again(body_store *store, const saved_exclusion *exclusions) {
    for (uint32_t i = 0; i < array_length(exclusions); i++) {
        const saved_exclusion *saved = &exclusions[i];
        const uint32_t a = slc_body_get_slot(saved->a), b = slc_body_get_slot(saved->b);
        uint32_t state;
        if (!slc_failed(slc_slots_find(&store->slots, saved->b, "b", &state))) {
            slc_exclusions_put(&store->exclusions, a, b, saved->count);
        }
    }
}

static void settle_members(const restorer *work) {
    roster_member *members = work->roster->members;
    for (uint32_t i = 0; i < array_length(members); i++) {
        settle_member(work, &members[i]);
    }
    for (uint32_t i = 0; i < array_length(members); i++) {
        if (fate_of(work, &members[i]) == FATE_SCENERY_AGAIN) {
            exclude_again(work->store, members[i].woken->exclusions);
            members[i].holds_scenery = true;
        }
    }
    exclude_again(work->store, work->from->exclusions);
}

/* Slots that joined since the save go beneath the saved stack, the earliest on top. So the same
 * adds take the same slots again. */
static void stack_free_slots(const restorer *work) {
    slot_roster *roster = work->roster;
    array_clear(roster->free_slots);
    for (uint32_t i = array_length(roster->members); i-- > 0;) {
        roster_member *member = &roster->members[i];
        if (state_is_taken(state_of(work, member))) {
            continue;
        }
        if (!member->listed && member->was_stacked) {
            roster_push_free(roster, member);
        } else {
            slots_note_loose(&work->store->slots, member->slot);
        }
    }
    for (uint32_t i = 0; i < array_length(work->from->free_slots); i++) {
        roster_member *member = roster_find(roster, work->from->free_slots[i]);
        if (member && !state_is_taken(state_of(work, member))) {
            roster_push_free(roster, member);
        }
    }
}

/* The saved pairs know nothing of what the scenery has done since. */
static void mark_scenery(const restorer *work) {
    body_store *store = work->store;
    const world_version *version = store_version(store);
    for (uint32_t i = 0; i < array_length(work->roster->journal); i++) {
        const scenery_change change = work->roster->journal[i];
        if (change.epoch >= work->from->epoch && change.slot < version->slot_count &&
            version_generations(version)[change.slot] &&
            !roster_rolls_back(work->roster, change.slot)) {
            store_mark(store, change.slot, change.changes);
        }
    }
    for (uint32_t i = 0; i < array_length(work->from->partners); i++) {
        const saved_partner *partner = &work->from->partners[i];
        const uint32_t slot = slc_body_get_slot(partner->body);
        if (version_generations(version)[slot] == handle_generation(partner->body)) {
            store->changes[slot] &= (uint8_t)~CHANGE_REPLACED; /* its add is in the saved pairs */
            set_last_pose(work, slot, partner->last_pose);
        } else {
            store_mark(store, slot, CHANGE_REPLACED);
            slot_page(&store->slots, slot)->departed_user_data[page_index(slot)] =
                partner->user_data;
        }
    }
}

/* While the published version still has that scenery. */
static void wake_again(const restorer *work) {
    for (uint32_t i = 0; i < array_length(work->roster->members); i++) {
        const roster_member *member = &work->roster->members[i];
        if (fate_of(work, member) == FATE_SAVED_BODY) {
            slc_store_note_waking(work->store, member->slot);
        }
    }
}

slc_result slc_moving_restore(slc_engine *engine, const moving_state *from) {
    const restorer work = {.engine = engine,
                           .store = &engine->store,
                           .roster = &engine->store.slots.roster,
                           .from = from,
                           .offset = {(slc_coordinate)(engine->origin[0] - from->origin[0]),
                                      (slc_coordinate)(engine->origin[1] - from->origin[1]),
                                      (slc_coordinate)(engine->origin[2] - from->origin[2])}};
    if (!roster_remembers(work.roster, from->epoch)) {
        return result_error(SLC_ERROR_WRONG_STATE, "snapshot",
                            "has no static bodies, and a whole one has been restored since");
    }
    match_members(&work);
    SLC_TRY(prepare(&work));

    wake_again(&work);
    slc_builder_publish(&engine->writes);
    settle_members(&work);
    stack_free_slots(&work);
    mark_scenery(&work);
    (void)array_copy(engine->step.heap, engine->step.pairs.current, from->pairs);
    slc_contacts_restore(engine->contacts, from->contacts);
    if (work.offset.x != 0 || work.offset.y != 0 || work.offset.z != 0) {
        slc_contacts_shift_pairs(engine->contacts, work.offset);
    }
    if (store_version(work.store)->rules != from->version.rules) {
        slc_store_refilter_all(work.store);
    }
    slc_restore_finish(engine, from->callback_changes);
    return result_ok();
}
