/* A write to one body, checked and ready to apply: at once, or when the running step ends. */
#ifndef SLUICE_ENGINE_WRITE_WRITE_H
#define SLUICE_ENGINE_WRITE_WRITE_H

#include "engine/write/write_log_pool.h"

typedef enum slc_write_kind {
    WRITE_ADD,    /* `entry` is the whole body, in a slot that has been claimed */
    WRITE_REMOVE, /* the rest name a body by entry.slot and entry.record.generation */
    WRITE_CHANGE, /* `bits` are the fields to take from entry.record */
    WRITE_FLAGS,  /* `bits` are the flags to take from entry.record */
    WRITE_MOVE,
    WRITE_REFILTER, /* this and the rest leave nothing in the write log */
    WRITE_EXCLUDE,
    WRITE_LIFT_EXCLUSION
} slc_write_kind;

typedef enum slc_placement_kind {
    PLACEMENT_NONE,
    PLACEMENT_POSE,
    PLACEMENT_BOUNDS
} slc_placement_kind;

typedef struct slc_write {
    slc_write_kind kind;
    uint32_t bits;
    slc_placement_kind placed; /* what entry.placement holds, in a change or a move */
    slc_body partner;          /* of an exclusion */
    slc_body_entry entry;
} slc_write;

static inline slc_write write_to(slc_body body, slc_write_kind kind) {
    return (slc_write){
        .kind = kind,
        .entry = {.slot = (uint32_t)body.id, .record.generation = handle_generation(body)}};
}

/* Applies a write to the write log, which has the room. One whose body has gone does nothing. */
void slc_write_apply(write_state *writes, const slc_write *write);

/* The slot table's part of an add and of a removal. `changes` is what the slot had pending. */
void slc_write_settle_add(write_state *writes, const slc_body_entry *entry);
void slc_write_settle_removal(write_state *writes, uint32_t slot, uint64_t user_data,
                              uint32_t changes);

/* Applies a move of the right kind for its body, beside other movers. False, with nothing changed,
 * if the write log has no room. */
bool slc_write_try_move(write_state *writes, uint32_t slot, const slc_placement *placement);

#endif
