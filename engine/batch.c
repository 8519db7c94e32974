/* Batches: bodies that are checked and built into subtrees outside the lock, then grafted. */
#include "engine/batch.h"

#include "base/result.h"
#include "engine/body_desc.h"
#include "engine/engine.h"

struct slc_batch {
    slc_engine *engine;
    slc_batch *next_open, *next_deferred;
    slc_body_entry *entries;
    uint32_t capacity;
    uint32_t count; /* of the entries that count their references */
    /* Null for a tree that gets no body. Until the claim, a leaf's child is its entry's index plus
     * one. */
    slc_tree *subtrees[SLC_MAX_TREES];
};

static slc_heap *batch_heap(slc_engine *engine) {
    return &engine->heaps[HEAP_SCRATCH];
}

/* ---- Life ---- */

/* While it is open, the rules and the origin that it was built for cannot change. */
static slc_batch *open_batch(slc_engine *engine, const slc_rules **rules) {
    slc_batch *batch = slc_heap_allocate_zeroed(batch_heap(engine), sizeof *batch);
    if (batch) {
        batch->engine = engine;
        slc_gate_lock(&engine->gate);
        batch->next_open = engine->open_batches;
        engine->open_batches = batch;
        *rules = engine_frame(engine)->rules;
        slc_gate_unlock(&engine->gate);
    }
    return batch;
}

/* Under the lock. */
static void end_batch(slc_batch *batch) {
    slc_heap *heap = batch_heap(batch->engine);
    slc_batch **link = &batch->engine->open_batches;
    while (*link != batch) {
        link = &(*link)->next_open;
    }
    *link = batch->next_open;
    for (uint32_t i = 0; i < batch->count; i++) {
        slc_record_release(&batch->entries[i].record);
    }
    for (uint32_t tree = 0; tree < SLC_MAX_TREES; tree++) {
        slc_tree_destroy(batch->subtrees[tree], heap);
    }
    slc_heap_release(heap, batch->entries, batch->capacity * sizeof *batch->entries);
    slc_heap_release(heap, batch, sizeof *batch);
}

void slc_batches_free(slc_engine *engine) {
    while (engine->open_batches) {
        end_batch(engine->open_batches);
    }
}

/* ---- Preparing ---- */

/* All that a build asks of classes is whether a body can meet its own kind. The graft writes the
 * true words. */
static uint32_t build_class(const slc_body_record *record, const slc_rules *rules) {
    return motion_rule_allows(record->flags, record->flags) &&
           slc_rules_allow(rules, record->layer, record->layer);
}

static bool build_subtree(slc_batch *batch, const slc_rules *rules, uint32_t tree,
                          slc_body_list *list, slc_scratch *scratch) {
    static const uint32_t words[CLASS_COUNT] = {1, 2 | 2u << WORD_MEETS_SHIFT};
    slc_heap *heap = scratch->heap;
    slc_body_list_clear(list);
    for (uint32_t i = 0; i < batch->count; i++) {
        const slc_body_entry *entry = &batch->entries[i];
        if (entry->tree == tree && !(entry->record.flags & SLC_BODY_DISABLED) &&
            !slc_body_list_push(list, heap, i + 1, entry->box,
                                build_class(&entry->record, rules))) {
            return false;
        }
    }
    batch->subtrees[tree] = slc_tree_create(heap);
    return batch->subtrees[tree] &&
           slc_body_list_build(list, heap,
                               (slc_build_desc){.tree = batch->subtrees[tree],
                                                .heap = heap,
                                                .scratch = scratch,
                                                .kernels = batch->engine->kernels,
                                                .serial = 1,
                                                .input.words = words});
}

static bool build_subtrees(slc_batch *batch, const slc_rules *rules) {
    uint32_t trees = 0;
    for (uint32_t i = 0; i < batch->count; i++) {
        const slc_body_entry *entry = &batch->entries[i];
        trees |= entry->record.flags & SLC_BODY_DISABLED ? 0 : 1u << entry->tree;
    }
    slc_body_list list = {0};
    slc_scratch scratch = {.heap = batch_heap(batch->engine)};
    while (trees && build_subtree(batch, rules, lowest_bit(trees), &list, &scratch)) {
        trees &= trees - 1;
    }
    slc_body_list_free(&list, scratch.heap);
    array_free(scratch.heap, scratch.lines);
    return trees == 0;
}

static slc_result fill_batch(slc_batch *batch, const slc_rules *rules, const slc_body_desc *descs,
                             uint32_t count, size_t stride) {
    if (count > SLC_MAX_BODIES) {
        return result_error(SLC_ERROR_LIMIT, "count", "is above 16,777,215 bodies");
    }
    batch->capacity = max_u32(count, 1);
    batch->entries =
        slc_heap_allocate(batch_heap(batch->engine), batch->capacity * sizeof *batch->entries);
    if (!batch->entries) {
        return result_out_of_memory();
    }
    SLC_TRY(slc_descs_read(descs, count, stride, rules, batch->engine->margin, batch->entries));
    for (; batch->count < count; batch->count++) {
        slc_record_retain(&batch->entries[batch->count].record);
    }
    return build_subtrees(batch, rules) ? result_ok() : result_out_of_memory();
}

/* Under the lock. */
static slc_result claim_slots(slc_batch *batch) {
    SLC_TRY(slc_registry_claim(&batch->engine->registry, batch->entries, batch->count));
    for (uint32_t tree = 0; tree < SLC_MAX_TREES; tree++) {
        const slc_tree *subtree = batch->subtrees[tree];
        for (uint32_t place = 4; subtree && place < subtree->levels[0].nodes.count * 4; place++) {
            uint32_t *child = &tree_nodes(subtree, 0)[place >> 2].child[place & 3];
            *child = *child ? batch->entries[*child - 1].slot : 0;
        }
    }
    return result_ok();
}

/* ---- Committing: under the lock ---- */

/* A few bodies cost less in the overlay than a new frame would. */
static bool is_small(const slc_batch *batch) {
    return batch->count <= slc_log_record_limit(engine_frame(batch->engine)) / 4;
}

static bool graft(const slc_batch *batch) {
    slc_engine *engine = batch->engine;
    if (!slc_draft_begin(engine, 0)) {
        return false;
    }
    for (uint32_t i = 0; i < batch->count; i++) {
        if (!slc_draft_put(engine, &batch->entries[i], CHANGE_REPLACED, true)) {
            return false;
        }
    }
    if (!slc_draft_update_trees(engine)) {
        return false;
    }
    for (uint32_t tree = 0; tree < SLC_MAX_TREES; tree++) {
        const slc_tree_editor editor = slc_draft_editor(engine, tree);
        if (batch->subtrees[tree] &&
            !slc_tree_add_subtree(&engine->draft.workshop, &editor, batch->subtrees[tree])) {
            return false;
        }
    }
    slc_draft_publish(engine);
    for (uint32_t i = 0; i < batch->count; i++) {
        slc_write_settle_add(engine, &batch->entries[i]);
        engine_mark(engine, batch->entries[i].slot, CHANGE_REPLACED);
    }
    return true;
}

static void append(const slc_batch *batch) {
    for (uint32_t i = 0; i < batch->count; i++) {
        slc_write_apply(batch->engine, &(slc_write){WRITE_ADD, .entry = batch->entries[i]});
    }
}

static bool defer(slc_batch *batch) {
    slc_engine *engine = batch->engine;
    slc_overlay_size more = {registry_slot_count(&engine->registry), batch->count, batch->count};
    if (!slc_deferred_make_room(engine, 0, more)) {
        return false;
    }
    for (uint32_t i = 0; i < batch->count; i++) {
        const slc_body_entry *entry = &batch->entries[i];
        slc_registry_set_status(&engine->registry, entry->slot, SLOT_PROMISED, entry->record.shape);
    }
    batch->next_deferred = engine->deferred.batches;
    engine->deferred.batches = batch;
    return true;
}

/* Writes the handles too, since the batch may be gone on return. */
static bool commit(const slc_turn *turn, slc_batch *batch, slc_body *bodies) {
    bool done = false;
    if (turn->deferring) {
        done = defer(batch);
    } else if (!is_small(batch)) {
        done = graft(batch);
    } else if (slc_turn_make_room(turn, WRITE_ADD, batch->count)) {
        append(batch);
        done = true;
    }
    if (done) {
        report_handles(batch->entries, batch->count, bodies);
    }
    if (done && !turn->deferring) {
        end_batch(batch);
    }
    return done;
}

void slc_batches_graft(slc_batch **list) {
    while (*list) {
        slc_batch *batch = *list;
        if (!is_small(batch) && graft(batch)) {
            *list = batch->next_deferred;
            end_batch(batch);
        } else {
            list = &batch->next_deferred;
        }
    }
}

void slc_batches_append(slc_batch **list) {
    while (*list) {
        slc_batch *batch = *list;
        *list = batch->next_deferred;
        append(batch);
        end_batch(batch);
    }
}

/* ---- The calls ---- */

/* With `prepared` the batch stays open. Without, it is committed under the same hold of the lock as
 * its claim, so that a failure can give the very same slots back. */
static slc_result make_batch(slc_world *world, const slc_body_desc *descs, uint32_t count,
                             size_t stride, slc_body *bodies, slc_batch **prepared) {
    const slc_rules *rules = NULL;
    slc_batch *batch = open_batch(world->engine, &rules);
    if (!batch) {
        return result_out_of_memory();
    }
    float_mode host = float_mode_enter();
    slc_result result = fill_batch(batch, rules, descs, count, stride);
    float_mode_leave(host);

    slc_turn turn = slc_turn_begin(world);
    result = slc_failed(result) ? result : claim_slots(batch);
    if (slc_failed(result)) {
        end_batch(batch);
    } else if (prepared) {
        report_handles(batch->entries, count, bodies);
        *prepared = batch;
    } else if (!commit(&turn, batch, bodies)) {
        slc_registry_unclaim(&world->engine->registry, batch->entries, count);
        end_batch(batch);
        result = result_out_of_memory();
    }
    slc_result written = slc_turn_end(&turn, result);
    return prepared ? result : written;
}

slc_result slc_batch_add_now(slc_world *world, const slc_body_desc *descs, uint32_t count,
                             size_t stride, slc_body *bodies) {
    return make_batch(world, descs, count, stride, bodies, NULL);
}

slc_result slc_batch_prepare(slc_world *world, const slc_body_desc *descs, uint32_t count,
                             size_t stride, slc_body *bodies, slc_batch **batch) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(batch);
    if (count > 0) {
        SLC_REQUIRE(descs);
    }
    return make_batch(world, descs, count, stride, bodies, batch);
}

slc_result slc_batch_commit(slc_batch *batch) {
    SLC_REQUIRE(batch);
    slc_turn turn = slc_turn_begin(&batch->engine->world);
    return slc_turn_end(&turn, commit(&turn, batch, NULL) ? result_ok() : result_out_of_memory());
}

void slc_batch_abort(slc_batch *batch) {
    if (!batch) {
        return;
    }
    slc_engine *engine = batch->engine;
    slc_gate_lock(&engine->gate);
    for (uint32_t i = batch->count; i-- > 0;) {
        slc_registry_vacate(&engine->registry, batch->entries[i].slot);
    }
    end_batch(batch);
    slc_gate_unlock(&engine->gate);
}
