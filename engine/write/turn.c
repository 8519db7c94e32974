#include "engine/write/turn.h"

#include "engine/write/write_state.h"

slc_turn slc_turn_begin(write_caller caller) {
    write_state *writes = caller.writes;
    slc_writer_lock_acquire(&writes->store->lock);
    return (slc_turn){writes, caller.order, writer_lock_is_stepping(&writes->store->lock),
                      float_mode_enter()};
}

int32_t slc_turn_get_balance(const slc_turn *turn, uint32_t a, uint32_t b) {
    return turn->deferring ? slc_deferred_get_balance(&turn->writes->deferred, turn->order, a, b)
                           : 0;
}

slc_result slc_turn_find(const slc_turn *turn, slc_body body, const char *argument, bool *shaped) {
    uint32_t state;
    SLC_TRY(slc_slots_find(&turn->writes->store->slots, body, argument, &state));
    *shaped = ((state & STATE_SHAPED) != 0) + slc_turn_get_balance(turn, (uint32_t)body.id, 0) > 0;
    return result_ok();
}

bool slc_turn_make_room(const slc_turn *turn, slc_write_kind kind, uint32_t count) {
    write_log_size more = {.slots = slots_count(&turn->writes->store->slots),
                           .entries = kind >= WRITE_REFILTER ? 0 : count,
                           .records = kind >= WRITE_REFILTER || kind == WRITE_MOVE ? 0 : count};
    if (turn->deferring) {
        return slc_deferred_make_room(turn->writes, count, more);
    }
    if (more.entries == 0) {
        return true;
    }
    if (slc_log_pool_is_over_limit(turn->writes, more) && !slc_apply_write_log(turn->writes)) {
        return false;
    }
    return slc_log_pool_open(turn->writes, more);
}

void slc_turn_put(const slc_turn *turn, const slc_write *write) {
    SLC_ASSERT(writer_lock_is_held(&turn->writes->store->lock));
    SLC_ASSERT(write->entry.slot != 0);
    if (turn->deferring) {
        slc_deferred_put(turn->writes, write, turn->order);
    } else {
        slc_write_apply(turn->writes, write);
    }
}

slc_result slc_turn_submit(const slc_turn *turn, const slc_write *write) {
    if (!slc_turn_make_room(turn, write->kind, 1)) {
        return result_out_of_memory();
    }
    slc_turn_put(turn, write);
    return result_ok();
}

slc_result slc_turn_submit_counted(const slc_turn *turn, const slc_write *write, int32_t change) {
    if (!turn->deferring || change == 0) {
        return slc_turn_submit(turn, write);
    }
    int32_t *balance = slc_deferred_need_balance(turn->writes, turn->order, write->entry.slot,
                                                 (uint32_t)write->partner.id);
    if (!balance) {
        return result_out_of_memory();
    }
    SLC_TRY(slc_turn_submit(turn, write));
    *balance += change;
    return result_ok();
}

slc_result slc_turn_end(const slc_turn *turn, slc_result result) {
    SLC_ASSERT(turn->deferring == writer_lock_is_stepping(&turn->writes->store->lock));
    if (!turn->deferring && store_log(turn->writes->store)) {
        slc_write_log_publish(store_log(turn->writes->store));
    }
    float_mode_leave(turn->host_mode);
    slc_writer_lock_release(&turn->writes->store->lock);
    return turn->deferring && !slc_failed(result) ? result_deferred() : result;
}

static slc_result check_and_submit(const slc_turn *turn, const slc_write *write) {
    const slot_table *slots = &turn->writes->store->slots;
    const slc_body_entry *entry = &write->entry;
    uint32_t state;
    SLC_TRY(
        slc_slots_find(slots, handle_of(entry->slot, entry->record.generation), "body", &state));
    if (version_has_placement(entry->record.flags) && !slc_slots_need_extras(slots, entry->slot)) {
        return result_out_of_memory();
    }
    return slc_turn_submit(turn, write);
}

slc_result slc_write_once(write_caller caller, slc_write write) {
    slc_turn turn = slc_turn_begin(caller);
    return slc_turn_end(&turn, check_and_submit(&turn, &write));
}
