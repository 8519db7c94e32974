/* Replacing the rules, shifting the origin, and moving into less memory. */
#include "engine/write/rebuild_all.h"

#include "base/validate.h"
#include "engine/write/write_state.h"

static slc_body_entry entry_at(const write_state *writes, const world_version *version,
                               uint32_t slot, const slc_rules *rules, slc_position offset) {
    slc_body_entry entry = {.record = slc_version_get_record(version, slot), .slot = slot};
    entry.placement =
        placement_shift(slc_version_get_placement(version, slot), entry.record.shape, offset);
    entry.tree = slc_rules_tree(rules, entry.record.layer);
    slc_entry_fit_box(&entry, writes->store->margin);
    return entry;
}

/* ---- The new version ---- */

static bool add_all(write_state *writes, slc_rules *rules, slc_position offset) {
    const world_version *source = writes->builder.source;
    world_version *version = writes->builder.version;
    slc_version_set_rules(version, rules);
    slc_filter_keys_clear(&version->keys);
    if (version->slot_count) {
        memset(version_tree_tags(version), 0, version->slot_count);
        versioned_array_touch_all(&version->columns[COLUMN_TREE], version->serial);
    }
    for (uint32_t slot = 1; slot < source->slot_count; slot++) {
        if (version_generations(source)[slot]) {
            const slc_body_entry entry = entry_at(writes, source, slot, rules, offset);
            if (!slc_builder_put(writes, &entry, CHANGE_REFILTER, false)) {
                return false;
            }
        }
    }
    return true;
}

static bool build_all(write_state *writes) {
    version_builder *builder = &writes->builder;
    for (uint32_t trees = builder_trees(builder); trees; trees &= trees - 1) {
        const uint32_t index = lowest_bit(trees);
        slc_tree_edits *edits = &builder->edits[index];
        if (!slc_version_need_tree(builder->version, writes->store->tree_heap, index)) {
            return false;
        }
        const slc_tree_editor editor = slc_builder_editor(writes, index);
        slc_tree_clear(editor.tree, editor.serial);
        if (!slc_tree_add_list(&builder->workspace, &editor, &edits->arrivals)) {
            return false;
        }
        slc_body_list_free(&edits->arrivals, writes->heap);
        array_clear(edits->stale_regions);
    }
    return true;
}

/* ---- The slot table ---- */

/* The new version has no stretched boxes, so a body with a displacement is staged again. */
static void shift_slots(write_state *writes, slc_position offset) {
    body_store *store = writes->store;
    const world_version *version = store_version(store);
    for (uint32_t slot = 1; slot < version->slot_count; slot++) {
        if (version_generations(version)[slot]) {
            saved_body body = slc_saved_body_of(store, slot);
            if (body.staged) {
                body.staged_placement =
                    placement_shift(body.staged_placement, body.record.shape, offset);
            }
            slc_saved_body_settle(&body, store);
        }
    }
    for (uint32_t i = 0; i < array_length(store->slots.roster.members); i++) {
        woken_body *woken = store->slots.roster.members[i].woken;
        if (woken) {
            slc_saved_body_shift(&woken->body, offset);
        }
    }
}

bool slc_rebuild_all_trees(write_state *writes, slc_rules *rules, slc_position offset) {
    if (!slc_apply_write_log(writes) || !slc_builder_begin(writes, 0) ||
        !add_all(writes, rules, offset) || !build_all(writes)) {
        return false;
    }
    slc_builder_publish(writes);
    shift_slots(writes, offset);
    return true;
}

static bool take_blank_version(write_state *writes, uint32_t slot_count) {
    if (!slc_builder_take(writes)) {
        return false;
    }
    world_version *version = writes->builder.version;
    const uint64_t serial = version->serial;
    slc_version_free(version, store_version_heaps(writes->store));
    version->serial = serial;
    return slot_count == 0 || slc_builder_extend(writes, slot_count - 1);
}

bool slc_rebuild_from(write_state *writes, slc_rules *rules, const saved_body *bodies,
                      uint32_t slot_count, float margin) {
    if (!take_blank_version(writes, slot_count)) {
        return false;
    }
    slc_version_set_rules(writes->builder.version, rules);
    for (uint32_t i = 0; i < array_length(bodies); i++) {
        const slc_body_entry entry = slc_saved_body_entry(&bodies[i], rules, margin);
        if (!slc_builder_put(writes, &entry, CHANGE_REPLACED, false)) {
            return false;
        }
    }
    return build_all(writes);
}

bool slc_rebuild_smaller(write_state *writes, uint32_t slot_count) {
    if (!take_blank_version(writes, slot_count) ||
        !add_all(writes, writes->builder.source->rules, (slc_position){0}) || !build_all(writes)) {
        return false;
    }
    slc_builder_publish(writes);
    array_set_length(writes->store->changes, writes->builder.version->slot_count);
    shift_slots(writes, (slc_position){0});
    return true;
}

/* ---- Rules ---- */

slc_result slc_replace_rules(write_state *writes, slc_rules *rules) {
    const slc_view view = store_view(writes->store);
    for (uint32_t slot = 1, tree; slot < view_slot_count(&view); slot++) {
        const slc_body_ref ref = view_ref(&view, slot);
        if (ref_generation(&view, ref)) {
            SLC_TRY(result_at(slc_rules_get_tree(rules, ref_layer(&view, ref), &tree), slot));
        }
    }
    if (!slc_rebuild_all_trees(writes, rules, (slc_position){0})) {
        return result_out_of_memory();
    }
    slc_store_refilter_all(writes->store);
    slc_builder_sweep(writes);
    return result_ok();
}

/* ---- The origin ---- */

static slc_result check_shift(const write_state *writes, slc_position offset) {
    SLC_TRY(slc_validate_position(offset, "offset"));
    const slc_view view = store_view(writes->store);
    for (uint32_t slot = 1; slot < view_slot_count(&view); slot++) {
        const slc_body_ref ref = view_ref(&view, slot);
        if (!ref_generation(&view, ref)) {
            continue;
        }
        saved_body body = slc_saved_body_of(writes->store, slot);
        slc_saved_body_shift(&body, offset);
        if (!slc_saved_body_is_in_range(&body)) {
            return result_at(result_error(SLC_ERROR_OUT_OF_RANGE, "offset",
                                          "would take a body beyond the limit of 1e12"),
                             slot);
        }
    }
    return result_ok();
}

slc_result slc_shift_bodies(write_state *writes, slc_position offset) {
    SLC_TRY(check_shift(writes, offset));
    if (!slc_rebuild_all_trees(writes, store_version(writes->store)->rules, offset)) {
        return result_out_of_memory();
    }
    writes->store->was_shifted = true;
    return result_ok();
}
