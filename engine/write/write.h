/* A write to one body, checked and ready to apply: at once, or when the running step ends.
 *
 * Every call that writes goes the same way: begin, check, make room, put, end. Only the first three
 * can fail, so a call that fails has changed nothing. */
#ifndef SLUICE_ENGINE_WRITE_WRITE_H
#define SLUICE_ENGINE_WRITE_WRITE_H

#include "base/platform/float_mode.h"
#include "engine/bodies/write_log.h"

typedef struct slc_engine slc_engine;

typedef enum slc_write_kind {
    WRITE_ADD,    /* `entry` is the whole body, in a slot that has been claimed */
    WRITE_REMOVE, /* the rest name a body by entry.slot and entry.record.generation */
    WRITE_CHANGE, /* `bits` are the fields to take from entry.record */
    WRITE_FLAGS,  /* `bits` are the flags to take from entry.record */
    WRITE_MOVE,
    WRITE_REFILTER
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
    slc_body_entry entry;
} slc_write;

static inline slc_write write_to(slc_body body, slc_write_kind kind) {
    return (slc_write){
        .kind = kind,
        .entry = {.slot = (uint32_t)body.id, .record.generation = handle_generation(body)}};
}

/* One call's turn with the writers' lock. */
typedef struct slc_turn {
    slc_engine *engine;
    uint64_t order;
    bool deferring;
    float_mode host_mode;
} slc_turn;

slc_turn slc_turn_begin(slc_world *world);

/* Makes room for `count` writes of one kind, to slots that have been claimed by now. */
bool slc_turn_make_room(const slc_turn *turn, slc_write_kind kind, uint32_t count);

void slc_turn_put(const slc_turn *turn, const slc_write *write);

/* The last two together, for a single write. */
slc_result slc_turn_submit(const slc_turn *turn, const slc_write *write);

/* Shows the writes to queries, all at once, and unlocks. Success becomes SLC_DEFERRED in a step. */
slc_result slc_turn_end(const slc_turn *turn, slc_result result);

/* The whole way, for a write that needs only its handle checked. */
slc_result slc_write_once(slc_world *world, slc_write write);

/* Applies a write to the write log, which has the room. One whose body has gone does nothing. */
void slc_write_apply(slc_engine *engine, const slc_write *write);

/* The slot table's part of an add and of a removal. `changes` is what the slot had pending. */
void slc_write_settle_add(slc_engine *engine, const slc_body_entry *entry);
void slc_write_settle_removal(slc_engine *engine, uint32_t slot, uint64_t user_data,
                              uint32_t changes);

/* Applies a move of the right kind for its body, beside other movers. False, with nothing changed,
 * if the write log has no room. */
bool slc_write_try_move(slc_engine *engine, uint32_t slot, const slc_placement *placement);

#endif
