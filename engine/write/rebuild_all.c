/* Replacing the rules and shifting the origin. */
#include "engine/write/rebuild_all.h"

#include "base/validate.h"
#include "engine/engine.h"

static slc_placement shifted(slc_placement placement, bool shaped, slc_vec3 offset) {
    if (shaped) {
        placement.pose.position = v3_sub(placement.pose.position, offset);
    } else {
        placement.bounds = (slc_bounds){v3_sub(placement.bounds.min, offset),
                                        v3_sub(placement.bounds.max, offset)};
    }
    return placement;
}

static slc_body_entry entry_at(const slc_engine *engine, const world_version *version,
                               uint32_t slot, const slc_rules *rules, slc_vec3 offset) {
    slc_body_entry entry = {.record = slc_version_get_record(version, slot), .slot = slot};
    entry.placement = shifted(slc_version_get_placement(version, slot), entry.record.shape, offset);
    entry.tree = slc_rules_tree(rules, entry.record.layer);
    slc_entry_fit_box(&entry, engine->margin);
    return entry;
}

/* ---- The new version ---- */

static bool add_all(slc_engine *engine, slc_rules *rules, slc_vec3 offset) {
    const world_version *source = engine->builder.source;
    world_version *version = engine->builder.version;
    slc_version_set_rules(version, rules);
    slc_filter_keys_clear(&version->keys);
    if (version->slot_count) {
        memset(version_tree_tags(version), 0, version->slot_count);
        versioned_array_touch_all(&version->columns[COLUMN_TREE], version->serial);
    }
    for (uint32_t slot = 1; slot < source->slot_count; slot++) {
        if (version_generations(source)[slot]) {
            const slc_body_entry entry = entry_at(engine, source, slot, rules, offset);
            if (!slc_builder_put(engine, &entry, CHANGE_REFILTER, false)) {
                return false;
            }
        }
    }
    return true;
}

static bool build_all(slc_engine *engine) {
    version_builder *builder = &engine->builder;
    for (uint32_t trees = builder_trees(builder); trees; trees &= trees - 1) {
        const uint32_t index = lowest_bit(trees);
        slc_tree_edits *edits = &builder->edits[index];
        if (!slc_version_need_tree(builder->version, &engine->heaps[HEAP_TREES], index)) {
            return false;
        }
        const slc_tree_editor editor = slc_builder_editor(engine, index);
        slc_tree_clear(editor.tree, editor.serial);
        if (!slc_tree_add_list(&builder->workspace, &editor, &edits->arrivals)) {
            return false;
        }
        slc_body_list_free(&edits->arrivals, engine->scratch.heap);
        array_clear(edits->stale_regions);
    }
    return true;
}

/* ---- The slot table ---- */

/* What the host last staged for a slot. */
static slc_placement staged_placement(const slc_page *page, uint32_t index) {
    if (page_state(page, index) & STATE_SHAPED || page->staged[index] & STAGED_STRETCHED) {
        return page_extras(page)->placements[index];
    }
    return (slc_placement){.bounds = page->boxes[index]};
}

/* The new version has no stretched boxes, so a body with a displacement is staged again. */
static void shift_slots(slc_engine *engine, slc_vec3 offset) {
    const world_version *version = engine_version(engine);
    for (uint32_t slot = 1; slot < version->slot_count; slot++) {
        if (!version_generations(version)[slot]) {
            continue;
        }
        slc_page *page = slot_page(&engine->slots, slot);
        const uint32_t index = page_index(slot), staged = page->staged[index];
        slc_body_entry entry = {.record = slc_version_get_record(version, slot)};
        entry.placement = shifted(staged_placement(page, index), entry.record.shape, offset);
        entry.record.flags |= staged & STAGED_STRETCHED ? BODY_STRETCHED : 0;
        slc_entry_fit_box(&entry, engine->margin);
        slc_slots_place(&engine->slots, slot, entry.record.flags, &entry.placement, entry.box);
        page->staged[index] = (uint8_t)(staged ? staged | STAGED_MOVED : 0);
        page_note_staged(page, page->staged[index]);
    }
}

bool slc_rebuild_all_trees(slc_engine *engine, slc_rules *rules, slc_vec3 offset) {
    if (!slc_apply_write_log(engine) || !slc_builder_begin(engine, 0) ||
        !add_all(engine, rules, offset) || !build_all(engine)) {
        return false;
    }
    slc_builder_publish(engine);
    shift_slots(engine, offset);
    return true;
}

/* ---- Rules ---- */

static slc_result replace_rules(slc_engine *engine, slc_rules *rules) {
    const slc_view view = engine_view(engine);
    for (uint32_t slot = 1, tree; slot < view_slot_count(&view); slot++) {
        const slc_body_ref ref = view_ref(&view, slot);
        if (ref_generation(&view, ref)) {
            SLC_TRY(result_at(slc_rules_get_tree(rules, ref_layer(&view, ref), &tree), slot));
        }
    }
    if (!slc_rebuild_all_trees(engine, rules, v3_splat(0))) {
        return result_out_of_memory();
    }
    slc_engine_refilter_all(engine);
    slc_builder_sweep(engine);
    return result_ok();
}

slc_result slc_world_set_rules(slc_world *world, slc_rules *rules) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(rules);
    SLC_TRY(slc_engine_lock_settled(world->engine));
    const float_mode host = float_mode_enter();
    const slc_result result = replace_rules(world->engine, rules);
    float_mode_leave(host);
    slc_engine_unlock(world->engine);
    return result;
}

/* ---- The origin ---- */

static bool stays_in_range(slc_placement placement, bool shaped, slc_vec3 offset) {
    placement = shifted(placement, shaped, offset);
    return shaped ? vector_is_valid(placement.pose.position)
                  : vector_is_valid(placement.bounds.min) && vector_is_valid(placement.bounds.max);
}

static slc_result check_shift(const slc_engine *engine, slc_vec3 offset) {
    SLC_TRY(slc_validate_vector(offset, "offset"));
    const slc_view view = engine_view(engine);
    for (uint32_t slot = 1; slot < view_slot_count(&view); slot++) {
        const slc_body_ref ref = view_ref(&view, slot);
        if (!ref_generation(&view, ref)) {
            continue;
        }
        const slc_page *page = slot_page(&engine->slots, slot);
        const bool shaped = ref_shape(&view, ref);
        if (!stays_in_range(slc_view_get_placement(&view, ref), shaped, offset) ||
            !stays_in_range(staged_placement(page, page_index(slot)), shaped, offset)) {
            return result_at(result_error(SLC_ERROR_OUT_OF_RANGE, "offset",
                                          "would take a body beyond the limit of 1e12"),
                             slot);
        }
    }
    return result_ok();
}

static slc_result shift(slc_engine *engine, slc_vec3 offset) {
    SLC_TRY(check_shift(engine, offset));
    if (!slc_rebuild_all_trees(engine, engine_version(engine)->rules, offset)) {
        return result_out_of_memory();
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        engine->origin[axis] += (double)v3_axis(offset, axis);
    }
    engine->was_shifted = true;
    slc_contacts_shift(engine, offset);
    slc_observe_shift(engine, offset);
    return result_ok();
}

slc_result slc_world_shift_origin(slc_world *world, slc_position offset) {
    SLC_REQUIRE(world);
    SLC_TRY(slc_engine_lock_settled(world->engine));
    const float_mode host = float_mode_enter();
    const slc_result result = shift(world->engine, offset);
    float_mode_leave(host);
    slc_engine_unlock(world->engine);
    return result;
}
