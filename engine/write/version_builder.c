/* Applies writes to the next version's columns, and then to its trees. */
#include "engine/write/version_builder.h"

#include "broadphase/widen.h"
#include "engine/write/write_state.h"

/* ---- Beginning ---- */

static void clear_edits(version_builder *builder) {
    for (; builder->edited_trees; builder->edited_trees &= builder->edited_trees - 1) {
        slc_tree_edits *edits = &builder->edits[lowest_bit(builder->edited_trees)];
        array_clear(edits->widened);
        array_clear(edits->departures);
        slc_body_list_clear(&edits->arrivals);
        slc_body_list_clear(&edits->moves);
    }
}

static slc_tree_edits *edits_for(version_builder *builder, uint32_t tree) {
    builder->edited_trees |= 1u << tree;
    return &builder->edits[tree];
}

/* Movers changed published nodes without stamping them. Until that is made good, those nodes would
 * pass for equal to their clean copies in other versions. Only a slot's first entry can widen. */
static bool stamp_widened_paths(write_state *writes) {
    version_builder *builder = &writes->builder;
    const write_log *log = store_log(writes->store);
    const uint64_t serial = ++builder->last_serial;
    for (uint32_t index = 1; index <= log_entry_count(log); index++) {
        const write_entry *logged = &log->entries[index];
        if (logged->previous == 0 && logged->lane == LANE_IN_TREE) {
            uint32_t place = version_leaf_lanes(builder->source)[logged->slot];
            slc_tree_stamp_widened(builder->source->trees[logged->tree], place, serial);
            slc_tree_edits *edits = edits_for(builder, logged->tree);
            if (!array_push(writes->heap, edits->widened, place)) {
                return false;
            }
        }
    }
    return true;
}

bool slc_builder_take(write_state *writes) {
    version_builder *builder = &writes->builder;
    clear_edits(builder);
    builder->source = store_version(writes->store);
    builder->version = slc_version_pool_take(&writes->store->pool, writes->store->heap);
    if (!builder->version || !stamp_widened_paths(writes)) {
        return false;
    }
    slc_log_pool_recycle(writes, builder->version);
    builder->version->serial = ++builder->last_serial;
    return true;
}

static bool apply_log_entries(write_state *writes) {
    const write_log *log = store_log(writes->store);
    for (uint32_t index = 1; index <= log_entry_count(log); index++) {
        const write_entry *logged = &log->entries[index];
        if (log_head(log, logged->slot) != logged) {
            continue;
        }
        const slc_body_entry entry = {
            .record = logged->record ? log->records[logged->record]
                                     : slc_version_get_record(writes->builder.source, logged->slot),
            .placement = logged->placement,
            .box = logged->box,
            .slot = logged->slot,
            .tree = logged->tree};
        if (!slc_builder_put(writes, &entry, logged->changes, false)) {
            return false;
        }
        store_mark(writes->store, logged->slot, logged->changes);
    }
    return true;
}

bool slc_builder_begin(write_state *writes, uint32_t skipped) {
    version_builder *builder = &writes->builder;
    slc_heap *heap = writes->store->heap;
    if (!slc_builder_take(writes) ||
        !slc_version_sync_bodies(builder->version, heap, builder->source, skipped)) {
        return false;
    }
    for (; skipped; skipped &= skipped - 1) {
        uint32_t index = lowest_bit(skipped);
        if (!slc_versioned_array_replace(&builder->version->columns[index], heap,
                                         builder->source->columns[index].count,
                                         builder->version->serial)) {
            return false;
        }
    }
    return apply_log_entries(writes);
}

/* ---- One body ---- */

bool slc_builder_extend(write_state *writes, uint32_t slot) {
    world_version *version = writes->builder.version;
    slc_heap *heap = writes->store->heap;
    uint32_t known = array_length(writes->store->changes);
    if (!slc_version_extend(version, heap, slot)) {
        return false;
    }
    if (known < version->slot_count) {
        if (!array_resize(heap, writes->store->changes, version->slot_count)) {
            return false;
        }
        memset(writes->store->changes + known, 0, version->slot_count - known);
    }
    return true;
}

static void put_byte(world_version *version, slc_column column, uint32_t slot, uint32_t value) {
    uint8_t *bytes = version->columns[column].items;
    if (bytes[slot] != value) {
        bytes[slot] = (uint8_t)value;
        versioned_array_touch(&version->columns[column], slot, version->serial);
    }
}

bool slc_builder_put(write_state *writes, const slc_body_entry *entry, uint32_t changes,
                     bool grafted) {
    version_builder *builder = &writes->builder;
    world_version *version = builder->version;
    slc_heap *heap = writes->store->heap, *scratch = writes->heap;
    const slc_body_record *record = &entry->record;
    const uint32_t slot = entry->slot;
    if (!slc_builder_extend(writes, slot)) {
        return false;
    }
    const uint32_t old_tag = version_tree_tags(version)[slot],
                   old_class = version_classes(version)[slot];
    const uint32_t tag = record_is_in_a_tree(record) ? entry->tree + 1 : 0;
    uint32_t class_index = old_class;
    if (tag && (!old_tag || changes != CHANGE_MOVED) &&
        !slc_filter_keys_classify(&version->keys, heap, version->rules, record->layer,
                                  record->flags, &class_index)) {
        return false;
    }
    const bool stays = tag == old_tag && class_index == old_class && !(changes & CHANGE_REPLACED);
    if (old_tag && !stays) {
        slc_tree_edits *edits = edits_for(builder, old_tag - 1);
        if (!array_push(scratch, edits->departures, version_leaf_lanes(version)[slot])) {
            return false;
        }
    }
    if (tag) {
        slc_tree_edits *edits = edits_for(builder, entry->tree);
        if (!grafted && !slc_body_list_push(stays ? &edits->moves : &edits->arrivals, scratch, slot,
                                            bounds_rounded(entry->box), class_index)) {
            return false;
        }
    }
    put_byte(version, COLUMN_TREE, slot, tag);
    put_byte(version, COLUMN_CLASS, slot, class_index);
    return slc_version_put(version, heap, entry);
}

/* ---- Trees ---- */

void slc_builder_derive_words(version_builder *builder) {
    for (uint32_t index = 0; index < CLASS_COUNT; index++) {
        const uint32_t meets = builder->version->keys.meets[index];
        builder->words[index] = 1u << index | meets << WORD_MEETS_SHIFT;
    }
}

slc_tree_editor slc_builder_editor(write_state *writes, uint32_t tree) {
    version_builder *builder = &writes->builder;
    world_version *version = builder->version;
    slc_builder_derive_words(builder);
    return (slc_tree_editor){.tree = version->trees[tree],
                             .heap = writes->store->tree_heap,
                             .serial = version->serial,
                             .places = &version->columns[COLUMN_LEAF_LANE],
                             .classes = version_classes(version),
                             .words = builder->words};
}

bool slc_builder_sync_tree(write_state *writes, uint32_t tree) {
    version_builder *builder = &writes->builder;
    slc_heap *heap = writes->store->tree_heap;
    if (!slc_version_need_tree(builder->version, heap, tree) ||
        !slc_version_sync_tree(builder->version, heap, builder->source, tree)) {
        return false;
    }
    const uint32_t *widened = builder->edits[tree].widened;
    for (uint32_t i = 0; i < array_length(widened); i++) {
        slc_tree_narrow(builder->version->trees[tree], widened[i], builder->version->serial);
    }
    return true;
}

/* A new filter key can make a class that the tree holds meet one more. */
static bool words_are_stale(const version_builder *builder, const slc_tree *tree) {
    uint32_t classes = tree->height ? node_word(tree_root(tree)) & WORD_CLASS_BITS : 0;
    for (; classes; classes &= classes - 1) {
        uint32_t index = lowest_bit(classes);
        if (builder->version->keys.meets[index] != builder->source->keys.meets[index]) {
            return true;
        }
    }
    return false;
}

bool slc_builder_edit_tree(write_state *writes, uint32_t tree) {
    version_builder *builder = &writes->builder;
    slc_tree_edits *edits = &builder->edits[tree];
    const slc_tree_editor editor = slc_builder_editor(writes, tree);
    for (uint32_t i = 0; i < array_length(edits->departures); i++) {
        slc_tree_remove(&editor, edits->departures[i]);
    }
    if (words_are_stale(builder, editor.tree)) {
        slc_tree_rewrite_words(&editor);
    }
    if (!slc_tree_add_list(&builder->workspace, &editor, &edits->arrivals)) {
        return false;
    }
    for (uint32_t id = 1; id <= body_list_count(&edits->moves); id++) {
        if (!slc_tree_move(&editor, edits->moves.slots[id], edits->moves.boxes[id])) {
            return false;
        }
    }
    return true;
}

bool slc_builder_renew_tree(write_state *writes, uint32_t tree) {
    version_builder *builder = &writes->builder;
    aabb **regions = &builder->edits[tree].stale_regions;
    if (array_length(*regions) == 0 && !slc_tree_is_worn(builder->version->trees[tree])) {
        return true;
    }
    const slc_tree_editor editor = slc_builder_editor(writes, tree);
    writes->tree_counters[tree].partial_rebuilds++;
    return slc_tree_renew_region(&builder->workspace, &editor, regions);
}

bool slc_builder_update_trees(write_state *writes) {
    for (uint32_t trees = builder_trees(&writes->builder); trees; trees &= trees - 1) {
        uint32_t tree = lowest_bit(trees);
        if (!slc_builder_sync_tree(writes, tree) || !slc_builder_edit_tree(writes, tree) ||
            !slc_builder_renew_tree(writes, tree)) {
            return false;
        }
    }
    return true;
}

/* ---- Ending ---- */

void slc_builder_publish(write_state *writes) {
    version_builder *builder = &writes->builder;
    world_version *version = builder->version;
    version->filled_trees = 0;
    for (uint32_t index = 0; index < SLC_MAX_TREES; index++) {
        slc_tree *tree = version->trees[index];
        if (tree && !(builder_trees(builder) >> index & 1)) {
            slc_tree_clear(tree, 0);
        }
        version->filled_trees |= (uint32_t)(tree && tree->height) << index;
    }
    slc_version_pool_publish(&writes->store->pool, version);
}

bool slc_apply_write_log(write_state *writes) {
    if (!store_log(writes->store)) {
        return true;
    }
    if (!slc_builder_begin(writes, 0) || !slc_builder_update_trees(writes)) {
        return false;
    }
    slc_builder_publish(writes);
    return true;
}

void slc_builder_sweep(write_state *writes) {
    for (pooled_version *pooled = writes->store->pool.versions; pooled; pooled = pooled->next) {
        if (slc_version_pool_is_free(&writes->store->pool, pooled)) {
            slc_log_pool_recycle(writes, &pooled->version);
            slc_version_drop_stale_references(&pooled->version, writes->store->heap,
                                              store_version(writes->store));
            slc_version_pool_trim(&writes->store->pool, pooled, store_version_heaps(writes->store));
        }
    }
}

void slc_builder_free(write_state *writes) {
    slc_heap *heap = writes->heap;
    for (uint32_t tree = 0; tree < SLC_MAX_TREES; tree++) {
        slc_tree_edits *edits = &writes->builder.edits[tree];
        array_free(heap, edits->widened);
        array_free(heap, edits->departures);
        array_free(heap, edits->stale_regions);
        slc_body_list_free(&edits->arrivals, heap);
        slc_body_list_free(&edits->moves, heap);
    }
    slc_build_scratch_free(&writes->builder.workspace);
}
