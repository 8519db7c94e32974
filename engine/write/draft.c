/* Folds writes into the next frame's columns, and then into its trees. */
#include "engine/write/draft.h"

#include "broadphase/widen.h"
#include "engine/engine.h"

/* ---- Beginning ---- */

static void clear_edits(slc_draft *draft) {
    for (; draft->edited_trees; draft->edited_trees &= draft->edited_trees - 1) {
        slc_tree_edits *edits = &draft->edits[lowest_bit(draft->edited_trees)];
        array_clear(edits->widened);
        array_clear(edits->departures);
        slc_body_list_clear(&edits->arrivals);
        slc_body_list_clear(&edits->moves);
    }
}

static slc_tree_edits *edits_for(slc_draft *draft, uint32_t tree) {
    draft->edited_trees |= 1u << tree;
    return &draft->edits[tree];
}

/* Movers changed published nodes without stamping them. Until that is made good, those nodes would
 * pass for equal to their clean copies in other frames. Only a slot's first patch can widen. */
static bool stamp_widened_paths(slc_engine *engine) {
    slc_draft *draft = &engine->draft;
    const slc_overlay *overlay = engine_overlay(engine);
    const uint64_t serial = ++draft->last_serial;
    for (uint32_t index = 1; index <= overlay_patch_count(overlay); index++) {
        const slc_patch *patch = &overlay->patches[index];
        if (patch->previous == 0 && patch->lane == LANE_IN_TREE) {
            uint32_t place = frame_places(draft->source)[patch->slot];
            slc_tree_stamp_widened(draft->source->trees[patch->tree], place, serial);
            slc_tree_edits *edits = edits_for(draft, patch->tree);
            if (!array_push(&engine->heaps[HEAP_SCRATCH], edits->widened, place)) {
                return false;
            }
        }
    }
    return true;
}

bool slc_draft_take(slc_engine *engine) {
    slc_draft *draft = &engine->draft;
    clear_edits(draft);
    draft->source = engine_frame(engine);
    draft->frame = slc_ring_take(&engine->ring, &engine->heaps[HEAP_BODIES]);
    if (!draft->frame || !stamp_widened_paths(engine)) {
        return false;
    }
    slc_log_recycle(engine, draft->frame);
    draft->frame->serial = ++draft->last_serial;
    return true;
}

static bool fold_overlay(slc_engine *engine) {
    const slc_overlay *overlay = engine_overlay(engine);
    for (uint32_t index = 1; index <= overlay_patch_count(overlay); index++) {
        const slc_patch *patch = &overlay->patches[index];
        if (overlay_head(overlay, patch->slot) != patch) {
            continue;
        }
        const slc_body_entry entry = {
            .record = patch->record ? overlay->records[patch->record]
                                    : slc_frame_get_record(engine->draft.source, patch->slot),
            .placement = patch->placement,
            .box = patch->box,
            .slot = patch->slot,
            .tree = patch->tree};
        if (!slc_draft_put(engine, &entry, patch->changes, false)) {
            return false;
        }
        engine_mark(engine, patch->slot, patch->changes);
    }
    return true;
}

bool slc_draft_begin(slc_engine *engine, uint32_t skipped) {
    slc_draft *draft = &engine->draft;
    slc_heap *heap = &engine->heaps[HEAP_BODIES];
    if (!slc_draft_take(engine) ||
        !slc_frame_sync_bodies(draft->frame, heap, draft->source, skipped)) {
        return false;
    }
    for (; skipped; skipped &= skipped - 1) {
        uint32_t index = lowest_bit(skipped);
        if (!slc_mirror_replace(&draft->frame->columns[index], heap,
                                draft->source->columns[index].count, draft->frame->serial)) {
            return false;
        }
    }
    return fold_overlay(engine);
}

/* ---- One body ---- */

static bool extend(slc_engine *engine, uint32_t slot) {
    slc_frame *frame = engine->draft.frame;
    slc_heap *heap = &engine->heaps[HEAP_BODIES];
    uint32_t known = array_length(engine->changes);
    if (!slc_frame_extend(frame, heap, slot)) {
        return false;
    }
    if (known < frame->slot_count) {
        if (!array_resize(heap, engine->changes, frame->slot_count)) {
            return false;
        }
        memset(engine->changes + known, 0, frame->slot_count - known);
    }
    return true;
}

static void put_byte(slc_frame *frame, slc_column column, uint32_t slot, uint32_t value) {
    uint8_t *bytes = frame->columns[column].items;
    if (bytes[slot] != value) {
        bytes[slot] = (uint8_t)value;
        mirror_touch(&frame->columns[column], slot, frame->serial);
    }
}

bool slc_draft_put(slc_engine *engine, const slc_body_entry *entry, uint32_t changes,
                   bool grafted) {
    slc_draft *draft = &engine->draft;
    slc_frame *frame = draft->frame;
    slc_heap *heap = &engine->heaps[HEAP_BODIES], *scratch = &engine->heaps[HEAP_SCRATCH];
    const slc_body_record *record = &entry->record;
    const uint32_t slot = entry->slot;
    if (!extend(engine, slot)) {
        return false;
    }
    const uint32_t old_tag = frame_tree_tags(frame)[slot], old_class = frame_classes(frame)[slot];
    const uint32_t tag = record_is_in_a_tree(record) ? entry->tree + 1 : 0;
    uint32_t class_index = old_class;
    if (tag && (!old_tag || changes != CHANGE_MOVED) &&
        !slc_kinds_classify(&frame->kinds, heap, frame->rules, record->layer, record->flags,
                            &class_index)) {
        return false;
    }
    const bool stays = tag == old_tag && class_index == old_class && !(changes & CHANGE_REPLACED);
    if (old_tag && !stays) {
        slc_tree_edits *edits = edits_for(draft, old_tag - 1);
        if (!array_push(scratch, edits->departures, frame_places(frame)[slot])) {
            return false;
        }
    }
    if (tag) {
        slc_tree_edits *edits = edits_for(draft, entry->tree);
        if (!grafted && !slc_body_list_push(stays ? &edits->moves : &edits->arrivals, scratch, slot,
                                            entry->box, class_index)) {
            return false;
        }
    }
    put_byte(frame, COLUMN_TREE, slot, tag);
    put_byte(frame, COLUMN_CLASS, slot, class_index);
    return slc_frame_put(frame, heap, slot, record, &entry->placement);
}

/* ---- Trees ---- */

void slc_draft_derive_words(slc_draft *draft) {
    for (uint32_t index = 0; index < CLASS_COUNT; index++) {
        const uint32_t meets = draft->frame->kinds.meets[index];
        draft->words[index] = 1u << index | meets << WORD_MEETS_SHIFT;
    }
}

slc_tree_editor slc_draft_editor(slc_engine *engine, uint32_t tree) {
    slc_draft *draft = &engine->draft;
    slc_frame *frame = draft->frame;
    slc_draft_derive_words(draft);
    return (slc_tree_editor){.tree = frame->trees[tree],
                             .heap = &engine->heaps[HEAP_TREES],
                             .serial = frame->serial,
                             .places = &frame->columns[COLUMN_PLACE],
                             .classes = frame_classes(frame),
                             .words = draft->words};
}

bool slc_draft_sync_tree(slc_engine *engine, uint32_t tree) {
    slc_draft *draft = &engine->draft;
    slc_heap *heap = &engine->heaps[HEAP_TREES];
    if (!slc_frame_need_tree(draft->frame, heap, tree) ||
        !slc_frame_sync_tree(draft->frame, heap, draft->source, tree)) {
        return false;
    }
    const uint32_t *widened = draft->edits[tree].widened;
    for (uint32_t i = 0; i < array_length(widened); i++) {
        slc_tree_narrow(draft->frame->trees[tree], widened[i], draft->frame->serial);
    }
    return true;
}

/* A new kind of body can make a class that the tree holds meet one more. */
static bool words_are_stale(const slc_draft *draft, const slc_tree *tree) {
    uint32_t classes = tree->height ? node_word(tree_root(tree)) & WORD_CLASS_BITS : 0;
    for (; classes; classes &= classes - 1) {
        uint32_t index = lowest_bit(classes);
        if (draft->frame->kinds.meets[index] != draft->source->kinds.meets[index]) {
            return true;
        }
    }
    return false;
}

bool slc_draft_edit_tree(slc_engine *engine, uint32_t tree) {
    slc_draft *draft = &engine->draft;
    slc_tree_edits *edits = &draft->edits[tree];
    const slc_tree_editor editor = slc_draft_editor(engine, tree);
    for (uint32_t i = 0; i < array_length(edits->departures); i++) {
        slc_tree_remove(&editor, edits->departures[i]);
    }
    if (words_are_stale(draft, editor.tree)) {
        slc_tree_rewrite_words(&editor);
    }
    if (!slc_tree_add_list(&draft->workshop, &editor, &edits->arrivals)) {
        return false;
    }
    for (uint32_t id = 1; id <= body_list_count(&edits->moves); id++) {
        if (!slc_tree_move(&editor, edits->moves.slots[id], edits->moves.boxes[id])) {
            return false;
        }
    }
    return true;
}

bool slc_draft_renew_tree(slc_engine *engine, uint32_t tree) {
    slc_draft *draft = &engine->draft;
    slc_bounds **regions = &draft->edits[tree].stale_regions;
    if (array_length(*regions) == 0 && !slc_tree_is_worn(draft->frame->trees[tree])) {
        return true;
    }
    const slc_tree_editor editor = slc_draft_editor(engine, tree);
    engine->tree_counters[tree].partial_rebuilds++;
    return slc_tree_renew_region(&draft->workshop, &editor, regions);
}

bool slc_draft_update_trees(slc_engine *engine) {
    for (uint32_t trees = draft_trees(&engine->draft); trees; trees &= trees - 1) {
        uint32_t tree = lowest_bit(trees);
        if (!slc_draft_sync_tree(engine, tree) || !slc_draft_edit_tree(engine, tree) ||
            !slc_draft_renew_tree(engine, tree)) {
            return false;
        }
    }
    return true;
}

/* ---- Ending ---- */

void slc_draft_publish(slc_engine *engine) {
    slc_draft *draft = &engine->draft;
    slc_frame *frame = draft->frame;
    frame->filled_trees = 0;
    for (uint32_t index = 0; index < SLC_MAX_TREES; index++) {
        slc_tree *tree = frame->trees[index];
        if (tree && !(draft_trees(draft) >> index & 1)) {
            slc_tree_clear(tree, 0);
        }
        frame->filled_trees |= (uint32_t)(tree && tree->height) << index;
    }
    slc_ring_publish(&engine->ring, frame);
}

bool slc_draft_fold(slc_engine *engine) {
    if (!engine_overlay(engine)) {
        return true;
    }
    if (!slc_draft_begin(engine, 0) || !slc_draft_update_trees(engine)) {
        return false;
    }
    slc_draft_publish(engine);
    return true;
}

void slc_draft_sweep(slc_engine *engine) {
    for (slc_version *version = engine->ring.versions; version; version = version->next) {
        if (slc_ring_is_free(&engine->ring, version)) {
            slc_log_recycle(engine, &version->frame);
            slc_frame_drop_stale_references(&version->frame, &engine->heaps[HEAP_BODIES],
                                            engine_frame(engine));
            slc_ring_trim(&engine->ring, version, engine_frame_heaps(engine));
        }
    }
}

void slc_draft_free(slc_engine *engine) {
    slc_heap *heap = &engine->heaps[HEAP_SCRATCH];
    for (uint32_t tree = 0; tree < SLC_MAX_TREES; tree++) {
        slc_tree_edits *edits = &engine->draft.edits[tree];
        array_free(heap, edits->widened);
        array_free(heap, edits->departures);
        array_free(heap, edits->stale_regions);
        slc_body_list_free(&edits->arrivals, heap);
        slc_body_list_free(&edits->moves, heap);
    }
    slc_workshop_free(&engine->draft.workshop);
}
