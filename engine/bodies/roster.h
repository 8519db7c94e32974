/* What a world keeps once it has snapshots without static bodies: the slots that they roll back,
 * and what has happened to the other bodies, the *scenery*.
 *
 * A slot joins the roster when it gets a body that is not static. When that body goes, only another
 * moving body may take the slot, so a restore never finds scenery in its way. The slot leaves once
 * it has been idle since before the oldest snapshot, so the roster follows the moving bodies.
 *
 * Time is counted in *epochs*: each such save begins one. All of it is under the writers' lock. */
#ifndef SLUICE_ENGINE_BODIES_ROSTER_H
#define SLUICE_ENGINE_BODIES_ROSTER_H

#include "base/array.h"
#include "base/key_index.h"
#include "engine/bodies/saved_body.h"

/* Scenery that was set moving, as it last was while static. */
typedef struct woken_body {
    saved_body body;             /* its record is counted; without a generation, there is none */
    saved_exclusion *exclusions; /* array: with other scenery */
} woken_body;

typedef struct roster_member {
    uint32_t slot;
    /* A restore never takes the slot's generation below this: the handles up to it belong to
     * scenery, or are older than the snapshots. */
    uint32_t floor;
    uint64_t touched;   /* the epoch in which a body last came or went */
    bool holds_scenery; /* which a restore leaves alone */
    bool was_stacked;   /* it joined from the stack of free slots, and goes back to one */
    bool is_stacked;
    uint32_t listed;   /* a restore's scratch */
    woken_body *woken; /* null if there was no need */
} roster_member;

/* A body of the scenery had these changes in a step of this epoch, and in no later one. */
typedef struct scenery_change {
    uint32_t slot, changes;
    uint64_t epoch;
} scenery_change;

/* Zeroed, it is inactive. */
typedef struct slot_roster {
    bool is_active;
    uint64_t epoch;
    uint64_t opened_in;     /* the epoch in which it became active */
    roster_member *members; /* array, in the order of joining */
    slc_key_index by_slot;
    uint32_t *free_slots; /* array: a stack, with room for every member */

    scenery_change *journal; /* array */
    slc_key_index by_change;
} slot_roster;

/* Whether it has been active since the save that began `epoch`. */
static inline bool roster_remembers(const slot_roster *roster, uint64_t epoch) {
    return roster->is_active && epoch > roster->opened_in;
}

/* Null if the slot is not on it. */
static inline roster_member *roster_find(const slot_roster *roster, uint32_t slot) {
    const uint32_t number =
        roster->is_active ? slc_key_index_find(&roster->by_slot, slot) : SLC_NO_INDEX;
    return number == SLC_NO_INDEX ? NULL : &roster->members[number];
}

/* Whether a restore decides what the slot holds. */
static inline bool roster_rolls_back(const slot_roster *roster, uint32_t slot) {
    const roster_member *member = roster_find(roster, slot);
    return member && !member->holds_scenery;
}

/* Afterwards `extra` slots can join. It may move the members. */
bool slc_roster_reserve(slot_roster *roster, slc_heap *heap, uint32_t extra);

/* Finds the member, or makes one with this floor. Either way it is touched. */
roster_member *slc_roster_join(slot_roster *roster, uint32_t slot, uint32_t floor,
                               bool was_stacked);

static inline void roster_push_free(slot_roster *roster, roster_member *member) {
    member->is_stacked = true;
    array_put(roster->free_slots, member->slot);
}

void slc_member_free_woken(roster_member *member, slc_heap *heap);

/* After members were taken out of the array. */
void slc_roster_renumber(slot_roster *roster);

bool slc_roster_note_change(slot_roster *roster, slc_heap *heap, uint32_t slot, uint32_t changes);
void slc_roster_forget_changes_before(slot_roster *roster, uint64_t epoch);

/* Gives back spare capacity. */
void slc_roster_shrink(slot_roster *roster, slc_heap *heap);

/* Leaves it inactive, in the same epoch. */
void slc_roster_free(slot_roster *roster, slc_heap *heap);

#endif
