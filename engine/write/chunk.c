/* Chunks: bodies that are checked and built into subtrees outside the lock, then grafted. */
#include "engine/write/chunk.h"

#include "base/result.h"
#include "engine/bodies/body_desc.h"
#include "engine/bodies/world_handle.h"
#include "engine/write/host_writes.h"
#include "engine/write/write_state.h"

struct slc_chunk {
    write_state *writes;
    slc_chunk *next_open, *next_deferred;
    slc_rules *rules; /* counted: those that it is built for */
    bool is_held;     /* by the host, unlike that of a bulk add */
    bool is_claimed;  /* until then its maker is writing the rest, without the lock */
    slc_body_entry *entries;
    uint32_t capacity;
    uint32_t count;        /* of the entries that have been read */
    bool holds_references; /* those of its entries; not while its caller's will do */
    uint32_t highest_slot;
    /* Null for a tree that gets no body. Until the claim, a leaf's child is its entry's index plus
     * one. */
    slc_tree *subtrees[SLC_MAX_TREES];
};

/* The entries are followed by their slots again, which the claim looks up in no order. */
#define BYTES_PER_ENTRY (sizeof(slc_body_entry) + sizeof(uint32_t))

/* ---- Life ---- */

static slc_chunk *open_chunk(write_state *writes, bool is_held) {
    slc_chunk *chunk = slc_heap_allocate_zeroed(writes->heap, sizeof *chunk);
    if (chunk) {
        chunk->writes = writes;
        chunk->is_held = is_held;
        slc_writer_lock_acquire(&writes->store->lock);
        chunk->next_open = writes->open_chunks;
        writes->open_chunks = chunk;
        chunk->rules = store_version(writes->store)->rules;
        slc_rules_retain(chunk->rules);
        slc_writer_lock_release(&writes->store->lock);
    }
    return chunk;
}

/* For a chunk that will outlive the call that makes it. */
static void hold_references(slc_chunk *chunk) {
    for (uint32_t i = 0; !chunk->holds_references && i < chunk->count; i++) {
        slc_record_retain(&chunk->entries[i].record);
    }
    chunk->holds_references = true;
}

/* Under the lock. */
static void end_chunk(slc_chunk *chunk) {
    slc_heap *heap = chunk->writes->heap;
    slc_chunk **link = &chunk->writes->open_chunks;
    while (*link != chunk) {
        link = &(*link)->next_open;
    }
    *link = chunk->next_open;
    slc_rules_release(chunk->rules);
    for (uint32_t i = 0; chunk->holds_references && i < chunk->count; i++) {
        slc_record_release(&chunk->entries[i].record);
    }
    for (uint32_t tree = 0; tree < SLC_MAX_TREES; tree++) {
        slc_tree_destroy(chunk->subtrees[tree], heap);
    }
    slc_heap_release(heap, chunk->entries, chunk->capacity * BYTES_PER_ENTRY);
    slc_heap_release(heap, chunk, sizeof *chunk);
}

bool slc_chunks_any_held(const write_state *writes) {
    const slc_chunk *chunk = writes->open_chunks;
    while (chunk && !chunk->is_held) {
        chunk = chunk->next_open;
    }
    return chunk != NULL;
}

bool slc_chunks_join_roster(write_state *writes) {
    slot_table *slots = &writes->store->slots;
    for (const slc_chunk *chunk = writes->open_chunks; chunk; chunk = chunk->next_open) {
        if (!chunk->is_claimed) {
            continue;
        }
        if (!slc_roster_reserve(&slots->roster, slots->heap, chunk->count)) {
            return false;
        }
        for (const slc_body_entry *entry = chunk->entries; entry < chunk->entries + chunk->count;
             entry++) {
            if (flags_motion(entry->record.flags) != SLC_MOTION_STATIC) {
                (void)slc_roster_join(&slots->roster, entry->slot, entry->record.generation - 1,
                                      true);
            }
        }
    }
    return true;
}

void slc_chunks_free(write_state *writes) {
    while (writes->open_chunks) {
        end_chunk(writes->open_chunks);
    }
}

/* ---- Preparing ---- */

/* All that a build asks of classes is whether a body can meet its own kind. The graft writes the
 * true words. */
static uint32_t build_class(const slc_body_record *record, const slc_rules *rules) {
    return motion_rule_allows(record->flags, record->flags) &&
           slc_rules_allow(rules, record->layer, record->layer);
}

static bool build_subtree(slc_chunk *chunk, uint32_t tree, slc_body_list *list,
                          slc_scratch *scratch) {
    static const uint32_t words[CLASS_COUNT] = {1, 2 | 2u << WORD_MEETS_SHIFT};
    slc_heap *heap = scratch->heap;
    slc_body_list_clear(list);
    for (uint32_t i = 0; i < chunk->count; i++) {
        const slc_body_entry *entry = &chunk->entries[i];
        if (entry->tree == tree && !(entry->record.flags & SLC_BODY_DISABLED) &&
            !slc_body_list_push(list, heap, i + 1, bounds_rounded(entry->box),
                                build_class(&entry->record, chunk->rules))) {
            return false;
        }
    }
    chunk->subtrees[tree] = slc_tree_create(heap);
    return chunk->subtrees[tree] &&
           slc_body_list_build(list, heap,
                               (slc_build_desc){.tree = chunk->subtrees[tree],
                                                .heap = heap,
                                                .scratch = scratch,
                                                .kernels = chunk->writes->kernels,
                                                .serial = 1,
                                                .input.words = words});
}

static bool build_subtrees(slc_chunk *chunk) {
    uint32_t trees = 0, counts[SLC_MAX_TREES] = {0}, largest = 0;
    for (uint32_t i = 0; i < chunk->count; i++) {
        const slc_body_entry *entry = &chunk->entries[i];
        trees |= entry->record.flags & SLC_BODY_DISABLED ? 0 : 1u << entry->tree;
        largest = max_u32(largest, ++counts[entry->tree]);
    }
    slc_body_list list = {0};
    slc_scratch scratch = {.heap = chunk->writes->heap};
    const bool has_room = slc_body_list_reserve(&list, scratch.heap, largest);
    while (has_room && trees && build_subtree(chunk, lowest_bit(trees), &list, &scratch)) {
        trees &= trees - 1;
    }
    slc_body_list_free(&list, scratch.heap);
    array_free(scratch.heap, scratch.lines);
    return trees == 0;
}

static slc_result fill_chunk(slc_chunk *chunk, const slc_body_desc *descs, uint32_t count,
                             size_t stride) {
    if (count > SLC_MAX_BODIES) {
        return result_error(SLC_ERROR_LIMIT, "count", "is above 16,777,215 bodies");
    }
    chunk->capacity = max_u32(count, 1);
    chunk->entries = slc_heap_allocate(chunk->writes->heap, chunk->capacity * BYTES_PER_ENTRY);
    if (!chunk->entries) {
        return result_out_of_memory();
    }
    SLC_TRY(slc_descs_read(descs, count, stride, chunk->rules, chunk->writes->store->margin,
                           chunk->entries));
    chunk->count = count;
    if (chunk->is_held) {
        hold_references(chunk);
    }
    return build_subtrees(chunk) ? result_ok() : result_out_of_memory();
}

/* Under the lock. */
static slc_result claim_slots(slc_chunk *chunk) {
    SLC_TRY(slc_slots_claim(&chunk->writes->store->slots, chunk->entries, chunk->count,
                            chunk->is_held));
    chunk->is_claimed = true;
    uint32_t *slots = (uint32_t *)(chunk->entries + chunk->capacity);
    for (uint32_t i = 0; i < chunk->count; i++) {
        slots[i] = chunk->entries[i].slot;
        chunk->highest_slot = max_u32(chunk->highest_slot, slots[i]);
    }
    for (uint32_t tree = 0; tree < SLC_MAX_TREES; tree++) {
        const slc_tree *subtree = chunk->subtrees[tree];
        for (uint32_t place = 4; subtree && place < subtree->levels[0].nodes.count * 4; place++) {
            uint32_t *child = &tree_nodes(subtree, 0)[place >> 2].child[place & 3];
            *child = *child ? slots[*child - 1] : 0;
        }
    }
    return result_ok();
}

/* ---- Committing: under the lock ---- */

/* A few bodies cost less in the write log than a new version would. */
static bool is_small(const slc_chunk *chunk) {
    return chunk->count <= slc_log_pool_record_limit(store_version(chunk->writes->store)) / 4;
}

static bool graft(const slc_chunk *chunk) {
    write_state *writes = chunk->writes;
    /* The columns grow once, and not again and again as the slots rise. */
    if (!slc_builder_begin(writes, 0) || !slc_builder_extend(writes, chunk->highest_slot)) {
        return false;
    }
    for (uint32_t i = 0; i < chunk->count; i++) {
        if (!slc_builder_put(writes, &chunk->entries[i], CHANGE_REPLACED, true)) {
            return false;
        }
    }
    if (!slc_builder_update_trees(writes)) {
        return false;
    }
    for (uint32_t tree = 0; tree < SLC_MAX_TREES; tree++) {
        const slc_tree_editor editor = slc_builder_editor(writes, tree);
        if (chunk->subtrees[tree] &&
            !slc_tree_add_subtree(&writes->builder.workspace, &editor, chunk->subtrees[tree])) {
            return false;
        }
    }
    slc_builder_publish(writes);
    for (uint32_t i = 0; i < chunk->count; i++) {
        slc_write_settle_add(writes, &chunk->entries[i]);
        store_mark(writes->store, chunk->entries[i].slot, CHANGE_REPLACED);
    }
    return true;
}

static void append(const slc_chunk *chunk) {
    for (uint32_t i = 0; i < chunk->count; i++) {
        slc_write_apply(chunk->writes, &(slc_write){WRITE_ADD, .entry = chunk->entries[i]});
    }
}

static bool defer(slc_chunk *chunk) {
    write_state *writes = chunk->writes;
    write_log_size more = {slots_count(&writes->store->slots), chunk->count, chunk->count};
    if (!slc_deferred_make_room(writes, 0, more)) {
        return false;
    }
    for (uint32_t i = 0; i < chunk->count; i++) {
        const slc_body_entry *entry = &chunk->entries[i];
        slc_slots_set_status(&writes->store->slots, entry->slot, SLOT_PROMISED,
                             entry->record.shape);
    }
    hold_references(chunk);
    chunk->next_deferred = writes->deferred.chunks;
    writes->deferred.chunks = chunk;
    return true;
}

/* Writes the handles too, since the chunk may be gone on return. */
static bool commit(const slc_turn *turn, slc_chunk *chunk, slc_body *bodies) {
    bool done = false;
    if (turn->deferring) {
        done = defer(chunk);
    } else if (!is_small(chunk)) {
        done = graft(chunk);
    } else if (slc_turn_make_room(turn, WRITE_ADD, chunk->count)) {
        append(chunk);
        done = true;
    }
    if (done) {
        report_handles(chunk->entries, chunk->count, bodies);
    }
    if (done && !turn->deferring) {
        end_chunk(chunk);
    }
    return done;
}

void slc_chunks_graft(slc_chunk **list) {
    while (*list) {
        slc_chunk *chunk = *list;
        if (!is_small(chunk) && graft(chunk)) {
            *list = chunk->next_deferred;
            end_chunk(chunk);
        } else {
            list = &chunk->next_deferred;
        }
    }
}

void slc_chunks_append(slc_chunk **list) {
    while (*list) {
        slc_chunk *chunk = *list;
        *list = chunk->next_deferred;
        append(chunk);
        end_chunk(chunk);
    }
}

/* ---- The calls ---- */

/* With `prepared` the chunk stays open. Without, it is committed under the same hold of the lock as
 * its claim, so that a failure can give the very same slots back. */
static slc_result make_chunk(write_caller caller, const slc_body_desc *descs, uint32_t count,
                             size_t stride, slc_body *bodies, slc_chunk **prepared) {
    slc_chunk *chunk;
    slc_result result;
    slc_turn turn;
    /* A bulk add holds nothing back, so it starts again if the rules were replaced meanwhile. */
    for (;;) {
        chunk = open_chunk(caller.writes, prepared != NULL);
        if (!chunk) {
            return result_out_of_memory();
        }
        float_mode host = float_mode_enter();
        result = fill_chunk(chunk, descs, count, stride);
        float_mode_leave(host);
        turn = slc_turn_begin(caller);
        if (chunk->rules == store_version(caller.writes->store)->rules) {
            break;
        }
        end_chunk(chunk);
        (void)slc_turn_end(&turn, result);
    }
    result = slc_failed(result) ? result : claim_slots(chunk);
    if (slc_failed(result)) {
        end_chunk(chunk);
    } else if (prepared) {
        report_handles(chunk->entries, count, bodies);
        *prepared = chunk;
    } else if (!commit(&turn, chunk, bodies)) {
        slc_slots_unclaim(&caller.writes->store->slots, chunk->entries, count);
        end_chunk(chunk);
        result = result_out_of_memory();
    }
    slc_result written = slc_turn_end(&turn, result);
    return prepared ? result : written;
}

slc_result slc_chunk_add_now(write_caller caller, const slc_body_desc *descs, uint32_t count,
                             size_t stride, slc_body *bodies) {
    return make_chunk(caller, descs, count, stride, bodies, NULL);
}

slc_result slc_write_prepare_chunk(write_caller caller, const slc_body_desc *descs, uint32_t count,
                                   size_t stride, slc_body *bodies, slc_chunk **chunk) {
    SLC_REQUIRE(chunk);
    if (count > 0) {
        SLC_REQUIRE(descs);
    }
    return make_chunk(caller, descs, count, stride, bodies, chunk);
}

slc_result slc_chunk_commit(slc_chunk *chunk) {
    SLC_REQUIRE(chunk);
    slc_turn turn = slc_turn_begin((write_caller){chunk->writes, ORDER_OUTSIDE_CALLBACKS});
    return slc_turn_end(&turn, commit(&turn, chunk, NULL) ? result_ok() : result_out_of_memory());
}

void slc_chunk_abort(slc_chunk *chunk) {
    if (!chunk) {
        return;
    }
    write_state *writes = chunk->writes;
    slc_writer_lock_acquire(&writes->store->lock);
    for (uint32_t i = chunk->count; i-- > 0;) {
        slc_slots_vacate(&writes->store->slots, chunk->entries[i].slot);
    }
    end_chunk(chunk);
    slc_writer_lock_release(&writes->store->lock);
}
