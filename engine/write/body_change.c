/* Changing bodies: their fields, their flags, their exclusions, and one at a time their places. */
#include "base/validate.h"
#include "engine/bodies/body_desc.h"
#include "engine/write/host_writes.h"
#include "engine/write/write_state.h"

/* ---- Fields and flags ---- */

static slc_result change(const slc_turn *turn, slc_body body, uint32_t fields,
                         const slc_body_desc *desc) {
    write_state *writes = turn->writes;
    slc_write write = write_to(body, WRITE_CHANGE);
    uint32_t state;
    SLC_TRY(slc_slots_find(&writes->store->slots, body, "body", &state));
    SLC_TRY(slc_desc_read_fields(desc, fields, store_version(writes->store)->rules,
                                 &write.entry.record));
    write.entry.record.generation = handle_generation(body);
    write.bits = fields;
    /* Kept though the body may not need it now: deferred writes apply in another order. */
    if (fields & SLC_FIELD_SHAPE) {
        const slc_result read = slc_desc_read_placement(desc, &write.entry.placement);
        if (!slc_failed(read)) {
            write.placed = desc->shape ? PLACEMENT_POSE : PLACEMENT_BOUNDS;
        } else if (!desc->shape != !(state & STATE_SHAPED)) {
            return read;
        }
    }
    if (write.entry.record.shape &&
        !slc_slots_need_extras(&writes->store->slots, write.entry.slot)) {
        return result_out_of_memory();
    }
    return slc_turn_submit(turn, &write);
}

slc_result slc_write_change(write_caller caller, slc_body body, uint32_t fields,
                            const slc_body_desc *desc) {
    SLC_REQUIRE(desc);
    if (fields & ~FIELDS_ALL) {
        return result_error(
            SLC_ERROR_INVALID_ARGUMENT, "fields",
            "has a bit that is no SLC_FIELD_; flags change with slc_body_set_flags");
    }
    slc_turn turn = slc_turn_begin(caller);
    return slc_turn_end(&turn, change(&turn, body, fields, desc));
}

slc_result slc_write_flags(write_caller caller, slc_body body, uint32_t flags, bool on) {
    SLC_TRY(slc_validate_flags(flags));
    slc_write write = write_to(body, WRITE_FLAGS);
    write.bits = flags;
    write.entry.record.flags = on ? flags : 0;
    return slc_write_once(caller, write);
}

slc_result slc_write_refilter(write_caller caller, slc_body body) {
    return slc_write_once(caller, write_to(body, WRITE_REFILTER));
}

/* ---- Exclusions ---- */

static slc_result count_exclusion(const slc_turn *turn, slc_body a, slc_body b, bool adding) {
    write_state *writes = turn->writes;
    const slc_write refilters[2] = {write_to(a, WRITE_REFILTER), write_to(b, WRITE_REFILTER)};
    const uint32_t slot_a = refilters[0].entry.slot, slot_b = refilters[1].entry.slot;
    uint32_t state;
    SLC_TRY(slc_slots_find(&writes->store->slots, a, "a", &state));
    SLC_TRY(slc_slots_find(&writes->store->slots, b, "b", &state));
    if (slot_a == slot_b) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "b", "is the same body as a");
    }
    slc_exclusions *set =
        turn->deferring ? slc_deferred_exclusions(writes) : &writes->store->exclusions;
    if (set && !adding && slc_exclusions_count(set, slot_a, slot_b) == 0) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "b", "is not excluded from a");
    }
    if (!set || !slc_turn_make_room(turn, WRITE_REFILTER, 2) ||
        (adding && !slc_exclusions_reserve(set, writes->store->heap, 1, max_u32(slot_a, slot_b)))) {
        return result_out_of_memory();
    }
    (adding ? slc_exclusions_add : slc_exclusions_remove)(set, slot_a, slot_b);
    slc_turn_put(turn, &refilters[0]);
    slc_turn_put(turn, &refilters[1]);
    return result_ok();
}

slc_result slc_write_add_exclusion(write_caller caller, slc_body a, slc_body b) {
    slc_turn turn = slc_turn_begin(caller);
    return slc_turn_end(&turn, count_exclusion(&turn, a, b, true));
}

slc_result slc_write_remove_exclusion(write_caller caller, slc_body a, slc_body b) {
    slc_turn turn = slc_turn_begin(caller);
    return slc_turn_end(&turn, count_exclusion(&turn, a, b, false));
}

/* ---- Single moves ---- */

static slc_result check_mover(const write_state *writes, slc_body body, const slc_write *write) {
    return slc_slots_find_placed(&writes->store->slots, body, "body",
                                 write->placed == PLACEMENT_POSE);
}

/* Without the lock, if nobody holds it and the write log has room. */
static slc_result move(write_caller caller, slc_body body, const slc_write *write) {
    write_state *writes = caller.writes;
    if (writer_lock_try_share(&writes->store->lock)) {
        slc_result result = check_mover(writes, body, write);
        bool done = slc_failed(result) ||
                    slc_write_try_move(writes, write->entry.slot, &write->entry.placement);
        writer_lock_unshare(&writes->store->lock);
        if (done) {
            return result;
        }
    }
    slc_turn turn = slc_turn_begin(caller);
    slc_result result = check_mover(writes, body, write);
    return slc_turn_end(&turn, slc_failed(result) ? result : slc_turn_submit(&turn, write));
}

slc_result slc_write_pose(write_caller caller, slc_body body, const slc_pose *pose) {
    SLC_REQUIRE(pose);
    float_mode host = float_mode_enter();
    slc_write write = write_to(body, WRITE_MOVE);
    write.placed = PLACEMENT_POSE;
    write.entry.placement.pose = (slc_pose){pose->position, quat_or_identity(pose->rotation)};
    slc_result result = slc_validate_pose(pose);
    result = slc_failed(result) ? result : move(caller, body, &write);
    float_mode_leave(host);
    return result;
}

slc_result slc_write_bounds(write_caller caller, slc_body body, const slc_bounds *bounds) {
    SLC_REQUIRE(bounds);
    float_mode host = float_mode_enter();
    slc_write write = write_to(body, WRITE_MOVE);
    write.placed = PLACEMENT_BOUNDS;
    write.entry.placement.bounds = *bounds;
    slc_result result = slc_validate_bounds(bounds, "bounds");
    result = slc_failed(result) ? result : move(caller, body, &write);
    float_mode_leave(host);
    return result;
}
