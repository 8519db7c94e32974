#include "engine/bodies/roster.h"

/* ---- Members ---- */

bool slc_roster_reserve(slot_roster *roster, slc_heap *heap, uint32_t extra) {
    const uint64_t count = (uint64_t)array_length(roster->members) + extra;
    return array_reserve(heap, roster->members, count) &&
           array_reserve(heap, roster->free_slots, count) &&
           slc_key_index_reserve(&roster->by_slot, heap, count);
}

roster_member *slc_roster_join(slot_roster *roster, uint32_t slot, uint32_t floor,
                               bool was_stacked) {
    roster_member *member = roster_find(roster, slot);
    if (!member) {
        member = &roster->members[slc_key_index_put(&roster->by_slot, slot)];
        array_put(roster->members,
                  ((roster_member){.slot = slot, .floor = floor, .was_stacked = was_stacked}));
    }
    member->touched = roster->epoch;
    return member;
}

void slc_member_free_woken(roster_member *member, slc_heap *heap) {
    if (member->woken) {
        slc_record_release(&member->woken->body.record);
        array_free(heap, member->woken->exclusions);
        slc_heap_release(heap, member->woken, sizeof *member->woken);
        member->woken = NULL;
    }
}

void slc_roster_renumber(slot_roster *roster) {
    slc_key_index_start_over(&roster->by_slot, array_length(roster->members));
    for (uint32_t i = 0; i < array_length(roster->members); i++) {
        (void)slc_key_index_put(&roster->by_slot, roster->members[i].slot);
    }
}

/* ---- The journal ---- */

/* A change that is repeated keeps one entry, so an old snapshot cannot make the journal grow. */
static uint64_t key_of(scenery_change change) {
    return (uint64_t)change.changes << 32 | change.slot;
}

bool slc_roster_note_change(slot_roster *roster, slc_heap *heap, uint32_t slot, uint32_t changes) {
    const scenery_change change = {slot, changes, roster->epoch};
    uint32_t number;
    if (!array_reserve(heap, roster->journal, array_length(roster->journal) + 1) ||
        !slc_key_index_add(&roster->by_change, heap, key_of(change), &number)) {
        return false;
    }
    array_set_length(roster->journal, roster->by_change.count);
    roster->journal[number] = change;
    return true;
}

void slc_roster_forget_changes_before(slot_roster *roster, uint64_t epoch) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < array_length(roster->journal); i++) {
        if (roster->journal[i].epoch >= epoch) {
            roster->journal[kept++] = roster->journal[i];
        }
    }
    if (kept == array_length(roster->journal)) {
        return;
    }
    array_set_length(roster->journal, kept);
    slc_key_index_start_over(&roster->by_change, kept);
    for (uint32_t i = 0; i < kept; i++) {
        (void)slc_key_index_put(&roster->by_change, key_of(roster->journal[i]));
    }
}

/* ---- Memory ---- */

void slc_roster_shrink(slot_roster *roster, slc_heap *heap) {
    array_shrink(heap, roster->members, 0);
    array_shrink(heap, roster->free_slots, array_length(roster->members));
    array_shrink(heap, roster->journal, 0);
    slc_key_index_shrink(&roster->by_slot, heap);
    slc_key_index_shrink(&roster->by_change, heap);
}

void slc_roster_free(slot_roster *roster, slc_heap *heap) {
    for (uint32_t i = 0; i < array_length(roster->members); i++) {
        slc_member_free_woken(&roster->members[i], heap);
    }
    array_free(heap, roster->members);
    array_free(heap, roster->free_slots);
    array_free(heap, roster->journal);
    slc_key_index_free(&roster->by_slot, heap);
    slc_key_index_free(&roster->by_change, heap);
    *roster = (slot_roster){.epoch = roster->epoch};
}
