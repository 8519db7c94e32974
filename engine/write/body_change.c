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
    bool shaped;
    SLC_TRY(slc_turn_find(turn, body, "body", &shaped));
    SLC_TRY(slc_desc_read_fields(desc, fields, store_version(writes->store)->rules,
                                 &write.entry.record));
    write.entry.record.generation = handle_generation(body);
    write.bits = fields;
    const int32_t shapes_gained = fields & SLC_FIELD_SHAPE ? (desc->shape != NULL) - shaped : 0;
    /* Kept though the body may not need it now: deferred writes apply in another order. */
    if (fields & SLC_FIELD_SHAPE) {
        const slc_result read = slc_desc_read_placement(desc, &write.entry.placement);
        if (!slc_failed(read)) {
            write.placed = desc->shape ? PLACEMENT_POSE : PLACEMENT_BOUNDS;
        } else if (shapes_gained) {
            return read;
        }
    }
    if (write.entry.record.shape &&
        !slc_slots_need_extras(&writes->store->slots, write.entry.slot)) {
        return result_out_of_memory();
    }
    if (fields & SLC_FIELD_MOTION && desc->motion != SLC_MOTION_STATIC &&
        !slc_store_prepare_to_wake(writes->store, write.entry.slot)) {
        return result_out_of_memory();
    }
    return slc_turn_submit_counted(turn, &write, shapes_gained);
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
    body_store *store = turn->writes->store;
    const uint32_t slot_a = (uint32_t)a.id, slot_b = (uint32_t)b.id;
    uint32_t state;
    SLC_TRY(slc_slots_find(&store->slots, a, "a", &state));
    SLC_TRY(slc_slots_find(&store->slots, b, "b", &state));
    if (slot_a == slot_b) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "b", "is the same body as a");
    }
    const int64_t count = slc_exclusions_count(&store->exclusions, slot_a, slot_b);
    if (!adding && count + slc_turn_get_balance(turn, slot_a, slot_b) == 0) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "b", "is not excluded from a");
    }
    const uint32_t highest = max_u32(slot_a, slot_b);
    if (adding &&
        !(turn->deferring ? slc_deferred_reserve_exclusion(turn->writes, highest)
                          : slc_exclusions_reserve(&store->exclusions, store->heap, 1, highest))) {
        return result_out_of_memory();
    }
    slc_write write = write_to(a, adding ? WRITE_EXCLUDE : WRITE_LIFT_EXCLUSION);
    write.partner = b;
    return slc_turn_submit_counted(turn, &write, adding ? 1 : -1);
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

static slc_result move_in_turn(const slc_turn *turn, slc_body body, const slc_write *write) {
    bool shaped;
    SLC_TRY(slc_turn_find(turn, body, "body", &shaped));
    SLC_TRY(slc_check_placed(shaped, write->placed == PLACEMENT_POSE, "body"));
    return slc_turn_submit(turn, write);
}

/* Without the lock, if nobody holds it and no new version is due. */
static slc_result move(write_caller caller, slc_body body, const slc_write *write) {
    write_state *writes = caller.writes;
    if (writer_lock_try_share(&writes->store->lock)) {
        slc_result result = slc_slots_find_placed(&writes->store->slots, body, "body",
                                                  write->placed == PLACEMENT_POSE);
        bool done = slc_failed(result) ||
                    (!log_has_spoilt_trees(store_log(writes->store)) &&
                     slc_write_try_move(writes, write->entry.slot, &write->entry.placement));
        writer_lock_unshare(&writes->store->lock);
        if (done) {
            return result;
        }
    }
    slc_turn turn = slc_turn_begin(caller);
    return slc_turn_end(&turn, move_in_turn(&turn, body, write));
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
