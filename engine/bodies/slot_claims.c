#include "engine/bodies/slot_claims.h"

#include "base/result.h"
#include "engine/bodies/world_version.h"

/* A world is sparse with this many vacant slots, and so many more for each that is taken. */
#define FEWEST_SPARSE_SLOTS 4096u
#define SPARSE_SLOTS_PER_TAKEN 3u

/* Slots that were never used do not count, since a rollback leaves some that a world which never
 * ran ahead does not have. */
static bool is_sparse(const slot_table *slots) {
    return slots->used_count - slots->taken_count >=
           FEWEST_SPARSE_SLOTS + SPARSE_SLOTS_PER_TAKEN * slots->taken_count;
}

/* `member` is the slot's, or null. */
static void free_slot(slot_table *slots, uint32_t slot, uint32_t state, roster_member *member,
                      bool may_loosen) {
    slc_slots_set_state(slots, slot, state);
    if (member) {
        member->holds_scenery = false;
    }
    if (state_is_taken(state)) {
        return;
    }
    if (may_loosen && is_sparse(slots)) {
        slots_note_loose(slots, slot);
    } else if (member) {
        roster_push_free(&slots->roster, member);
    } else {
        array_put(slots->free_slots, slot);
    }
}

void slc_slots_vacate(slot_table *slots, uint32_t slot) {
    const uint32_t state = slots_state(slots, slot);
    uint32_t generation = state_generation(state);
    roster_member *member = roster_find(&slots->roster, slot);
    if (member) {
        /* No restore undoes what happens to scenery or to an open chunk. */
        if (member->holds_scenery || (state & STATE_STATUS) == SLOT_CLAIMED) {
            member->floor = generation;
            slc_member_free_woken(member, slots->heap);
        }
        member->touched = slots->roster.epoch;
        generation = max_u32(generation, member->floor);
    }
    free_slot(slots, slot, generation << STATE_GENERATION_SHIFT | (state & STATE_RESERVED), member,
              true);
}

/* ---- Claims ---- */

static slc_result check_named_slot(const slot_table *slots, uint32_t slot) {
    uint32_t state = slot < slots_count(slots) ? slots_state(slots, slot) : 0;
    if (!(state & STATE_RESERVED)) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "slot", "was not reserved; zero takes any");
    }
    if ((state & STATE_STATUS) != SLOT_VACANT) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "slot",
                            "already has a body, or one whose removal is deferred");
    }
    if (state >> STATE_GENERATION_SHIFT == LAST_GENERATION) {
        return result_error(SLC_ERROR_LIMIT, "slot", "has had all the bodies that it can number");
    }
    return result_ok();
}

/* Both stacks that the claim may use are empty. */
static slc_result take_loose_slot(slot_table *slots, bool may_be_member, uint32_t *slot) {
    for (uint32_t *lowest = &slots->lowest_loose[may_be_member]; *lowest < slots_issued(slots);
         ++*lowest) {
        if (!slc_slots_unshelve(slots, *lowest + 1)) {
            return result_out_of_memory();
        }
        if (!state_is_taken(slots_state(slots, *lowest)) &&
            (may_be_member || !roster_find(&slots->roster, *lowest))) {
            *slot = *lowest;
            return result_ok();
        }
    }
    return slc_slots_add(slots, 1, slot);
}

static slc_result claim_one(slot_table *slots, slc_body_entry *entry, bool held) {
    slot_roster *roster = &slots->roster;
    const bool joins = roster->is_active && flags_motion(entry->record.flags) != SLC_MOTION_STATIC;
    bool was_stacked = false;
    if (joins && !slc_roster_reserve(roster, slots->heap, 1)) {
        return result_out_of_memory();
    }
    if (entry->slot) {
        SLC_TRY(check_named_slot(slots, entry->slot));
    } else if (joins && !held && array_length(roster->free_slots)) {
        entry->slot = array_pop(roster->free_slots);
    } else if (array_length(slots->free_slots)) {
        entry->slot = array_pop(slots->free_slots);
        was_stacked = true;
    } else {
        SLC_TRY(take_loose_slot(slots, !roster->is_active || (joins && !held), &entry->slot));
    }
    const uint32_t state = slots_state(slots, entry->slot);
    if (joins || roster_find(roster, entry->slot)) {
        roster_member *member =
            slc_roster_join(roster, entry->slot, state_generation(state), was_stacked);
        member->holds_scenery = !joins;
        member->is_stacked = false;
    }
    slc_slots_set_state(slots, entry->slot,
                        (state + (1u << STATE_GENERATION_SHIFT)) | SLOT_CLAIMED);
    entry->record.generation = state_generation(state) + 1;
    if (version_has_placement(entry->record.flags) && !slc_slots_need_extras(slots, entry->slot)) {
        slc_slots_unclaim(slots, entry, 1);
        return result_out_of_memory();
    }
    return result_ok();
}

slc_result slc_slots_claim(slot_table *slots, slc_body_entry *entries, uint32_t count, bool held) {
    for (uint32_t index = 0; index < count; index++) {
        slc_result result = claim_one(slots, &entries[index], held);
        if (slc_failed(result)) {
            slc_slots_unclaim(slots, entries, index);
            return result_at(result, index);
        }
    }
    return result_ok();
}

void slc_slots_unclaim(slot_table *slots, const slc_body_entry *entries, uint32_t count) {
    while (count-- > 0) {
        const uint32_t slot = entries[count].slot;
        const uint32_t state =
            (slots_state(slots, slot) - (1u << STATE_GENERATION_SHIFT)) & ~STATE_STATUS;
        roster_member *member = roster_find(&slots->roster, slot);
        if (state == 0 && !member && slot + 1 == slots_issued(slots)) {
            slc_slots_set_state(slots, slot, 0);
            slc_slots_drop_highest(slots);
            slots_note_loose(slots, slot);
        } else {
            free_slot(slots, slot, state, member, false);
        }
    }
}

slc_result slc_slots_reserve(slot_table *slots, uint32_t count, uint32_t *first) {
    uint32_t start;
    SLC_TRY(slc_slots_add(slots, count, &start));
    for (uint32_t slot = start; slot < start + count; slot++) {
        slc_slots_set_state(slots, slot, STATE_RESERVED);
    }
    *first = start;
    return result_ok();
}

slc_result slc_slots_prepare_handle(slot_table *slots, slc_body body) {
    uint32_t slot = (uint32_t)body.id, generation = handle_generation(body);
    if (slot == 0 || slot > SLC_MAX_BODIES || generation == 0 || generation > LAST_GENERATION) {
        return slc_bad_handle(body, "body");
    }
    uint32_t count = slots_issued(slots), first;
    if (slot >= count) {
        SLC_TRY(slc_slots_reserve(slots, slot + 1 - count, &first));
    }
    const uint32_t state = slot < slots_count(slots) ? slots_state(slots, slot) : 0;
    if ((state & (STATE_RESERVED | STATE_STATUS)) != STATE_RESERVED) {
        return check_named_slot(slots, slot);
    }
    slc_slots_set_state(slots, slot, (generation - 1) << STATE_GENERATION_SHIFT | STATE_RESERVED);
    return result_ok();
}

/* ---- From one kind of vacancy to another ---- */

bool slc_slots_loosen_if_sparse(slot_table *slots) {
    slot_roster *roster = &slots->roster;
    if (!is_sparse(slots)) {
        return true;
    }
    if (roster->is_active &&
        !slc_roster_reserve(roster, slots->heap, array_length(slots->free_slots))) {
        return false;
    }
    while (array_length(roster->free_slots)) {
        const uint32_t slot = array_pop(roster->free_slots);
        slc_roster_join(roster, slot, 0, true)->is_stacked = false;
        slots_note_loose(slots, slot);
    }
    while (array_length(slots->free_slots)) {
        const uint32_t slot = array_pop(slots->free_slots);
        if (roster->is_active) { /* so that a restore can stack it again */
            (void)slc_roster_join(roster, slot, state_generation(slots_state(slots, slot)), true);
        }
        slots_note_loose(slots, slot);
    }
    return true;
}

/* The bottom of the roster's stack becomes the top of the other, so moving bodies get the slots in
 * the same order as before. */
static void hand_over_free_slots(slot_table *slots, uint64_t epoch) {
    slot_roster *roster = &slots->roster;
    const uint32_t count = array_length(roster->free_slots);
    uint32_t handed = 0;
    for (; handed < count; handed++) {
        roster_member *member = roster_find(roster, roster->free_slots[handed]);
        if (member->touched >= epoch) {
            break;
        }
        member->is_stacked = false;
        array_put(slots->free_slots, member->slot);
    }
    if (handed) {
        memmove(roster->free_slots, roster->free_slots + handed,
                (count - handed) * sizeof *roster->free_slots);
        array_set_length(roster->free_slots, count - handed);
    }
}

void slc_slots_prune_roster(slot_table *slots, uint64_t epoch) {
    slot_roster *roster = &slots->roster;
    hand_over_free_slots(slots, epoch);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < array_length(roster->members); i++) {
        roster_member *member = &roster->members[i];
        const bool is_old = member->touched < epoch;
        const bool is_vacant = (slots_state(slots, member->slot) & STATE_STATUS) == SLOT_VACANT;
        if (is_old) {
            slc_member_free_woken(member, slots->heap);
        }
        if (is_old && (member->holds_scenery || (is_vacant && !member->is_stacked))) {
            slots->lowest_loose[false] = min_u32(slots->lowest_loose[false], member->slot);
        } else {
            roster->members[kept++] = *member;
        }
    }
    if (kept < array_length(roster->members)) {
        array_set_length(roster->members, kept);
        slc_roster_renumber(roster);
    }
    slc_roster_forget_changes_before(roster, epoch);
}

void slc_slots_dissolve_roster(slot_table *slots) {
    slc_slots_prune_roster(slots, UINT64_MAX);
    slc_roster_free(&slots->roster, slots->heap);
}
