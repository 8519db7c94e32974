/* Every call that writes goes the same way: begin, check, make room, put, end. Only the first three
 * can fail, so a call that fails has changed nothing. */
#ifndef SLUICE_ENGINE_WRITE_TURN_H
#define SLUICE_ENGINE_WRITE_TURN_H

#include "base/platform/float_mode.h"
#include "engine/write/write.h"

/* Who is writing. `order` ranks the writes that are deferred, as in slc_world. */
typedef struct write_caller {
    write_state *writes;
    uint64_t order;
} write_caller;

/* One call's turn with the writers' lock. */
typedef struct slc_turn {
    write_state *writes;
    uint64_t order;
    bool deferring;
    float_mode host_mode;
} slc_turn;

slc_turn slc_turn_begin(write_caller caller);

/* What the caller's own deferred writes add to a count: see slc_deferred_get_balance. */
int32_t slc_turn_get_balance(const slc_turn *turn, uint32_t a, uint32_t b);

/* Checks a handle, and says whether the body has a shape once those writes have applied. */
slc_result slc_turn_find(const slc_turn *turn, slc_body body, const char *argument, bool *shaped);

/* Makes room for `count` writes of one kind, to slots that have been claimed by now. */
bool slc_turn_make_room(const slc_turn *turn, slc_write_kind kind, uint32_t count);

void slc_turn_put(const slc_turn *turn, const slc_write *write);

/* The last two together, for a single write. */
slc_result slc_turn_submit(const slc_turn *turn, const slc_write *write);

/* The same for one that adds `change` to the balance of its body and its partner. */
slc_result slc_turn_submit_counted(const slc_turn *turn, const slc_write *write, int32_t change);

/* Shows the writes to queries, all at once, and unlocks. Success becomes SLC_DEFERRED in a step. */
slc_result slc_turn_end(const slc_turn *turn, slc_result result);

/* The whole way, for a write that needs only its handle checked. */
slc_result slc_write_once(write_caller caller, slc_write write);

#endif
