/* Sends writes to the write log or to the deferred list, and applies them. */
#include "engine/write/write.h"

#include "base/result.h"
#include "broadphase/widen.h"
#include "engine/bodies/body_desc.h"
#include "engine/engine.h"

/* ---- A writer's turn ---- */

slc_turn slc_turn_begin(slc_world *world) {
    slc_engine *engine = world->engine;
    slc_writer_lock_acquire(&engine->lock);
    return (slc_turn){engine, world->order, writer_lock_is_stepping(&engine->lock),
                      float_mode_enter()};
}

bool slc_turn_make_room(const slc_turn *turn, slc_write_kind kind, uint32_t count) {
    write_log_size more = {.slots = slots_count(&turn->engine->slots),
                           .entries = kind == WRITE_REFILTER ? 0 : count,
                           .records = kind == WRITE_REFILTER || kind == WRITE_MOVE ? 0 : count};
    if (turn->deferring) {
        return slc_deferred_make_room(turn->engine, count, more);
    }
    return more.entries == 0 || slc_log_pool_make_room(turn->engine, more);
}

void slc_turn_put(const slc_turn *turn, const slc_write *write) {
    if (turn->deferring) {
        slc_deferred_put(turn->engine, write, turn->order);
    } else {
        slc_write_apply(turn->engine, write);
    }
}

slc_result slc_turn_submit(const slc_turn *turn, const slc_write *write) {
    if (!slc_turn_make_room(turn, write->kind, 1)) {
        return result_out_of_memory();
    }
    slc_turn_put(turn, write);
    return result_ok();
}

slc_result slc_turn_end(const slc_turn *turn, slc_result result) {
    if (!turn->deferring && engine_log(turn->engine)) {
        slc_write_log_publish(engine_log(turn->engine));
    }
    float_mode_leave(turn->host_mode);
    slc_writer_lock_release(&turn->engine->lock);
    return turn->deferring && !slc_failed(result) ? result_deferred() : result;
}

static slc_result check_and_submit(const slc_turn *turn, const slc_write *write) {
    const slot_table *slots = &turn->engine->slots;
    const slc_body_entry *entry = &write->entry;
    uint32_t state;
    SLC_TRY(
        slc_slots_find(slots, handle_of(entry->slot, entry->record.generation), "body", &state));
    if (version_has_placement(entry->record.flags) && !slc_slots_need_extras(slots, entry->slot)) {
        return result_out_of_memory();
    }
    return slc_turn_submit(turn, write);
}

slc_result slc_write_once(slc_world *world, slc_write write) {
    slc_turn turn = slc_turn_begin(world);
    return slc_turn_end(&turn, check_and_submit(&turn, &write));
}

/* ---- Adding and removing ---- */

void slc_write_settle_add(slc_engine *engine, const slc_body_entry *entry) {
    const uint32_t flags = entry->record.flags;
    slc_slots_place(&engine->slots, entry->slot, flags, &entry->placement, entry->box);
    slc_slots_set_status(&engine->slots, entry->slot, SLOT_LIVE, flags & BODY_SHAPED);
}

void slc_write_settle_removal(slc_engine *engine, uint32_t slot, uint64_t user_data,
                              uint32_t changes) {
    slc_page *page = slot_page(&engine->slots, slot);
    if (!(changes & CHANGE_REPLACED)) {
        page->departed_user_data[page_index(slot)] = user_data;
    }
    page->staged[page_index(slot)] = 0;
    slc_exclusions_drop_slot(&engine->exclusions, slot);
    slc_slots_vacate(&engine->slots, slot);
}

static void remove_body(slc_engine *engine, const slc_view *view, slc_body_ref ref) {
    slc_write_settle_removal(engine, ref.slot, ref_user_data(view, ref),
                             slc_engine_get_pending_changes(engine, ref.slot));
    slc_write_log_append(engine_log(engine), &(slc_body_entry){.slot = ref.slot}, CHANGE_REPLACED);
}

/* ---- Changing ---- */

/* Deferred writes apply in pair order, not in the order that they were checked in. So a body may
 * have gained or lost its shape since, and a placement of the other kind must do. */
static slc_placement as_kind(slc_placement placement, bool is_pose, bool wants_pose,
                             slc_bounds bounds) {
    if (is_pose == wants_pose) {
        return placement;
    }
    if (wants_pose) {
        return (slc_placement){.pose = {bounds_centre(placement.bounds), {0, 0, 0, 1}}};
    }
    slc_vec3 half_size = v3_scale(bounds_size(bounds), 0.5f);
    return (slc_placement){.bounds = bounds_around(placement.pose.position, half_size)};
}

/* What was staged stays staged, unless the body has a new kind of placement. */
static void settle_change(slc_engine *engine, const slc_body_entry *entry, bool placed_anew) {
    slc_page *page = slot_page(&engine->slots, entry->slot);
    uint8_t *staged = &page->staged[page_index(entry->slot)];
    if (*staged && !placed_anew) {
        *staged |= STAGED_MOVED;
        page_note_staged(page, STAGED_MOVED);
    } else {
        slc_write_settle_add(engine, entry);
    }
}

static void change_body(slc_engine *engine, const slc_view *view, slc_body_ref ref,
                        const slc_write *write) {
    slc_body_entry entry = {.record = slc_view_get_record(view, ref),
                            .placement = slc_view_get_placement(view, ref),
                            .slot = ref.slot};
    const slc_shape *old_shape = entry.record.shape;
    if (write->kind == WRITE_FLAGS) {
        entry.record.flags ^= (entry.record.flags ^ write->entry.record.flags) & write->bits;
    } else {
        slc_record_take_fields(&entry.record, &write->entry.record, write->bits);
    }
    const bool placed_anew = !old_shape != !entry.record.shape;
    if (placed_anew) {
        entry.placement = write->placed ? write->entry.placement
                                        : as_kind(entry.placement, old_shape, entry.record.shape,
                                                  slc_view_get_bounds(view, ref));
    }
    entry.tree = slc_rules_tree(view->version->rules, entry.record.layer);
    slc_record_derive_flags(&entry.record, engine->margin);
    slc_entry_fit_box(&entry, engine->margin);
    settle_change(engine, &entry, placed_anew);
    slc_write_log_append(engine_log(engine), &entry,
                         CHANGE_REFILTER | (old_shape != entry.record.shape ? CHANGE_SHAPE : 0u));
}

/* ---- Moving ---- */

static bool is_already_there(const slc_engine *engine, const slc_view *view, slc_body_ref ref,
                             const slc_placement *placement) {
    const slc_page *page = slot_page(&engine->slots, ref.slot);
    const uint32_t index = page_index(ref.slot);
    if (page->staged[index]) {
        return false;
    }
    return ref_flags(view, ref) & BODY_SHAPED
               ? same_bits(&page_extras(page)->placements[index], placement, sizeof(slc_pose))
               : same_bits(&page->boxes[index], placement, sizeof(slc_bounds));
}

/* The way to the body is opened before the entry is linked, so whoever sees the entry finds it. */
bool slc_write_try_move(slc_engine *engine, uint32_t slot, const slc_placement *placement) {
    const slc_view view = engine_view(engine);
    const slc_body_ref ref = view_ref(&view, slot);
    if (is_already_there(engine, &view, ref, placement)) {
        return true;
    }
    write_log *log = engine_log(engine);
    write_entry *logged = log && slot < log->slot_capacity ? slc_write_log_take_entry(log) : NULL;
    if (!logged) {
        return false;
    }
    const uint32_t flags = ref_flags(&view, ref);
    const bool disabled = flags & SLC_BODY_DISABLED;
    const uint32_t first_lane = disabled ? LANE_NOWHERE : LANE_IN_TREE;
    *logged = (write_entry){
        .slot = slot,
        .record = ref.logged ? ref.logged->record : 0,
        .lane = ref.logged ? ref.logged->lane : first_lane,
        .tree = disabled ? 0 : (uint16_t)ref_tree(&view, ref),
        .changes = CHANGE_MOVED,
        .box = slc_placement_box(placement, ref_shape(&view, ref),
                                 body_margin(flags, ref_traits(&view, ref), engine->margin)),
        .placement = *placement};
    if (logged->lane == LANE_IN_TREE) {
        slc_tree_widen(view.version->trees[logged->tree], version_leaf_lanes(view.version)[slot],
                       logged->box);
    } else if (!disabled) {
        slc_leaf_mark_moved(&log->recent[logged->lane >> 2], logged->lane & 3);
    }
    slc_slots_place(&engine->slots, slot, flags, placement, logged->box);
    slc_write_log_link(log, logged);
    return true;
}

static void move_body(slc_engine *engine, const slc_view *view, slc_body_ref ref,
                      const slc_write *write) {
    slc_placement placement = as_kind(write->entry.placement, write->placed == PLACEMENT_POSE,
                                      ref_shape(view, ref), slc_view_get_bounds(view, ref));
    (void)slc_write_try_move(engine, ref.slot, &placement);
}

void slc_write_apply(slc_engine *engine, const slc_write *write) {
    if (write->kind == WRITE_ADD) {
        slc_write_settle_add(engine, &write->entry);
        slc_write_log_append(engine_log(engine), &write->entry, CHANGE_REPLACED);
        return;
    }
    const slc_view view = engine_view(engine);
    const slc_body_ref ref = view_ref(&view, write->entry.slot);
    if (ref_generation(&view, ref) != write->entry.record.generation) {
        return;
    }
    switch (write->kind) {
    case WRITE_REMOVE:
        remove_body(engine, &view, ref);
        break;
    case WRITE_MOVE:
        move_body(engine, &view, ref, write);
        break;
    case WRITE_REFILTER:
        engine_mark(engine, ref.slot, CHANGE_REFILTER);
        break;
    default:
        change_body(engine, &view, ref, write);
        break;
    }
}
