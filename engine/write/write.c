/* Applies a checked write to the write log and the slot table. */
#include "engine/write/write.h"

#include "base/result.h"
#include "broadphase/widen.h"
#include "engine/bodies/body_desc.h"
#include "engine/write/write_state.h"
#include "geometry/core/shape.h"

/* ---- Adding and removing ---- */

void slc_write_settle_add(write_state *writes, const slc_body_entry *entry) {
    const uint32_t flags = entry->record.flags;
    slc_slots_place(&writes->store->slots, entry->slot, flags, &entry->placement, entry->box);
    slc_slots_set_status(&writes->store->slots, entry->slot, SLOT_LIVE, flags & BODY_SHAPED);
}

void slc_write_settle_removal(write_state *writes, uint32_t slot, uint64_t user_data,
                              uint32_t changes) {
    slc_page *page = slot_page(&writes->store->slots, slot);
    if (!(changes & CHANGE_REPLACED)) {
        page->departed_user_data[page_index(slot)] = user_data;
    }
    page->staged[page_index(slot)] = 0;
    slc_exclusions_drop_slot(&writes->store->exclusions, slot);
    slc_slots_vacate(&writes->store->slots, slot);
}

static void remove_body(write_state *writes, const slc_view *view, slc_body_ref ref) {
    slc_write_settle_removal(writes, ref.slot, ref_user_data(view, ref),
                             slc_store_get_pending_changes(writes->store, ref.slot));
    slc_write_log_append(store_log(writes->store), &(slc_body_entry){.slot = ref.slot},
                         CHANGE_REPLACED);
}

/* ---- Changing ---- */

/* For a change that gives or takes a shape but names no place. Its check would have asked for one,
 * had an earlier pair's deferred write not done the opposite since. */
static slc_placement of_other_kind(slc_placement placement, bool is_pose, slc_bounds bounds) {
    if (!is_pose) {
        return (slc_placement){.pose = {world_bounds_centre(placement.bounds), {0, 0, 0, 1}}};
    }
    slc_vec3 half_size = v3_scale(world_bounds_size(bounds), 0.5f);
    return (slc_placement){.bounds = bounds_in_world((aabb){v3_negate(half_size), half_size},
                                                     placement.pose.position)};
}

/* What was staged stays staged, unless the body has a new kind of placement. */
static void settle_change(write_state *writes, const slc_body_entry *entry, bool placed_anew) {
    slc_page *page = slot_page(&writes->store->slots, entry->slot);
    uint8_t *staged = &page->staged[page_index(entry->slot)];
    if (*staged && !placed_anew) {
        *staged |= STAGED_MOVED;
        page_note_staged(page, STAGED_MOVED);
    } else {
        slc_write_settle_add(writes, entry);
    }
}

static void change_body(write_state *writes, const slc_view *view, slc_body_ref ref,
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
    if (flags_motion(entry.record.flags) != SLC_MOTION_STATIC) {
        slc_store_note_waking(writes->store, ref.slot);
    }
    const bool placed_anew = !old_shape != !entry.record.shape;
    if (placed_anew) {
        entry.placement = write->placed ? write->entry.placement
                                        : of_other_kind(entry.placement, old_shape,
                                                        slc_view_get_bounds(view, ref));
    }
    entry.tree = slc_rules_tree(view->version->rules, entry.record.layer);
    slc_record_derive_flags(&entry.record, writes->store->margin);
    slc_entry_fit_box(&entry, writes->store->margin);
    settle_change(writes, &entry, placed_anew);
    const uint32_t swap =
        shapes_are_related(old_shape, entry.record.shape) ? CHANGE_EDITED : CHANGE_SHAPE;
    slc_write_log_append(store_log(writes->store), &entry,
                         CHANGE_REFILTER | (old_shape != entry.record.shape ? swap : 0u));
}

/* ---- Moving ---- */

static bool is_already_there(const write_state *writes, const slc_view *view, slc_body_ref ref,
                             const slc_placement *placement) {
    const slc_page *page = slot_page(&writes->store->slots, ref.slot);
    const uint32_t index = page_index(ref.slot);
    if (page->staged[index]) {
        return false;
    }
    if (ref_flags(view, ref) & BODY_SHAPED) {
        return same_bits(&page_extras(page)->placements[index], placement, sizeof(slc_pose));
    }
    const slc_bounds box = page_box(page, index);
    return same_bits(&box, placement, sizeof box);
}

/* The way to the body is opened before the entry is linked, so whoever sees the entry finds it. */
bool slc_write_try_move(write_state *writes, uint32_t slot, const slc_placement *placement) {
    const slc_view view = store_view(writes->store);
    const slc_body_ref ref = view_ref(&view, slot);
    if (is_already_there(writes, &view, ref, placement)) {
        return true;
    }
    write_log *log = store_log(writes->store);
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
                                 body_margin(flags, ref_traits(&view, ref), writes->store->margin)),
        .placement = *placement};
    if (logged->lane == LANE_IN_TREE) {
        if (slc_tree_widen(view.version->trees[logged->tree],
                           version_leaf_lanes(view.version)[slot], bounds_rounded(logged->box))) {
            atomic_fetch_add_explicit(&log->far_moves, 1, memory_order_relaxed);
        }
    } else if (!disabled) {
        slc_leaf_mark_moved(&log->recent[logged->lane >> 2], logged->lane & 3);
    }
    slc_slots_place(&writes->store->slots, slot, flags, placement, logged->box);
    slc_write_log_link(log, logged);
    return true;
}

/* If an earlier pair has given or taken the shape, the move is of the wrong kind and does nothing.
 */
static void move_body(write_state *writes, const slc_view *view, slc_body_ref ref,
                      const slc_write *write) {
    if ((write->placed == PLACEMENT_POSE) == (ref_shape(view, ref) != NULL)) {
        const bool had_room = slc_write_try_move(writes, ref.slot, &write->entry.placement);
        SLC_ASSERT(had_room);
    }
}

/* ---- Any write ---- */

/* Of two bodies, the one with the greater of these is likely to have more pairs. */
static float bulk_of(const slc_view *view, uint32_t slot) {
    const slc_body_ref ref = view_ref(view, slot);
    return flags_motion(ref_flags(view, ref)) == SLC_MOTION_STATIC
               ? v3_largest(world_bounds_size(slc_view_get_bounds(view, ref)))
               : -1;
}

static void change_exclusion(body_store *store, const slc_view *view, const slc_write *write) {
    const uint32_t a = write->entry.slot, b = (uint32_t)write->partner.id;
    if (ref_generation(view, view_ref(view, b)) == handle_generation(write->partner)) {
        (write->kind == WRITE_EXCLUDE ? slc_exclusions_add
                                      : slc_exclusions_remove)(&store->exclusions, a, b);
        /* One mark finds the pair again, so the scenery's other contacts are left undisturbed. */
        const float bulk_a = bulk_of(view, a), bulk_b = bulk_of(view, b);
        store_mark(store, a, bulk_a <= bulk_b ? CHANGE_REFILTER : 0);
        store_mark(store, b, bulk_b <= bulk_a ? CHANGE_REFILTER : 0);
    }
}

void slc_write_apply(write_state *writes, const slc_write *write) {
    if (write->kind == WRITE_ADD) {
        slc_write_settle_add(writes, &write->entry);
        slc_write_log_append(store_log(writes->store), &write->entry, CHANGE_REPLACED);
        return;
    }
    const slc_view view = store_view(writes->store);
    const slc_body_ref ref = view_ref(&view, write->entry.slot);
    if (ref_generation(&view, ref) != write->entry.record.generation) {
        return;
    }
    switch (write->kind) {
    case WRITE_REMOVE:
        remove_body(writes, &view, ref);
        break;
    case WRITE_MOVE:
        move_body(writes, &view, ref, write);
        break;
    case WRITE_REFILTER:
        store_mark(writes->store, ref.slot, CHANGE_REFILTER);
        break;
    case WRITE_EXCLUDE:
    case WRITE_LIFT_EXCLUSION:
        change_exclusion(writes->store, &view, write);
        break;
    default:
        change_body(writes, &view, ref, write);
        break;
    }
}
