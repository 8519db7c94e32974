/* Saves the bodies of the roster, and builds small trees over them for queries. */
#include "base/radix_sort.h"
#include "engine/snapshot/moving.h"
#include "engine/write/chunk.h"

static version_heaps heaps_of(moving_state *state) {
    return (version_heaps){&state->heap, &state->heap};
}

moving_state *slc_moving_create(slc_allocator allocator) {
    slc_heap heap = {.allocator = allocator};
    moving_state *state = slc_heap_allocate_zeroed(&heap, sizeof *state);
    if (state) {
        state->heap.allocator = allocator;
        slc_version_init(&state->version);
    }
    return state;
}

void slc_moving_destroy(moving_state *state) {
    if (!state) {
        return;
    }
    slc_heap *heap = &state->heap;
    slc_version_free(&state->version, heaps_of(state));
    slc_saved_contacts_destroy(state->contacts, heap);
    array_free(heap, state->bodies);
    array_free(heap, state->last_poses);
    array_free(heap, state->vacancies);
    array_free(heap, state->free_slots);
    array_free(heap, state->exclusions);
    array_free(heap, state->pairs);
    array_free(heap, state->partners);
    array_free(heap, state->public_slots);
    array_free(heap, state->boxes);
    slc_heap_release(heap, state, sizeof *state);
}

void slc_moving_clear(moving_state *state) {
    slc_version_clear(&state->version);
    array_clear(state->bodies);
    array_clear(state->last_poses);
    array_clear(state->vacancies);
    array_clear(state->exclusions);
    array_clear(state->partners);
}

/* ---- Bodies ---- */

static bool save_member(const slc_engine *engine, uint32_t slot, moving_state *to) {
    const body_store *store = &engine->store;
    const uint32_t state = slots_state(&store->slots, slot), status = state & STATE_STATUS;
    if (status != SLOT_LIVE) {
        const saved_vacancy vacancy = {slot, state_generation(state) - (status == SLOT_CLAIMED)};
        return array_push(&to->heap, to->vacancies, vacancy);
    }
    return array_push(&to->heap, to->bodies, slc_saved_body_of(store, slot)) &&
           array_push(&to->heap, to->last_poses,
                      slc_contacts_get_last_pose(engine->contacts, slot)) &&
           slc_store_list_exclusions(store, slot, true, &to->heap, &to->exclusions);
}

static bool save_members(slc_engine *engine, moving_state *to) {
    const slot_roster *roster = &engine->store.slots.roster;
    uint64_t *slots, *spare;
    const slc_scratch_part parts[] = {SCRATCH_PART(slots, array_length(roster->members)),
                                      SCRATCH_PART(spare, array_length(roster->members))};
    if (!slc_scratch_cut(&engine->writes.scratch, parts, SLC_COUNT_OF(parts))) {
        return false;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < array_length(roster->members); i++) {
        slots[count] = roster->members[i].slot;
        count += !roster->members[i].holds_scenery;
    }
    slots = slc_radix_sort(slots, spare, count, 0, bit_width(slots_count(&engine->store.slots)));
    for (uint32_t i = 0; i < count; i++) {
        if (!save_member(engine, (uint32_t)slots[i], to)) {
            return false;
        }
    }
    return array_copy(&to->heap, to->free_slots, roster->free_slots);
}

/* ---- Pairs ---- */

static bool save_partner(const slc_engine *engine, slc_body body, moving_state *to) {
    const body_store *store = &engine->store;
    const slc_view view = store_view(store);
    const slc_body_ref ref = view_ref(&view, slc_body_get_slot(body));
    const bool is_there = ref_generation(&view, ref) == handle_generation(body);
    const uint32_t count = array_length(to->partners);
    if ((count && to->partners[count - 1].body.id == body.id) ||
        (is_there && roster_rolls_back(&store->slots.roster, ref.slot))) {
        return true;
    }
    const slc_page *page = slot_page(&store->slots, ref.slot);
    const saved_partner partner = {
        body, is_there ? ref_user_data(&view, ref) : page->departed_user_data[page_index(ref.slot)],
        slc_contacts_get_last_pose(engine->contacts, ref.slot)};
    return array_push(&to->heap, to->partners, partner);
}

static bool save_pairs(const slc_engine *engine, moving_state *to) {
    const slc_pair *pairs = engine->step.pairs.current;
    for (uint32_t i = 0; i < array_length(pairs); i++) {
        const bool is_new_run = i == 0 || pairs[i].a.id != pairs[i - 1].a.id;
        if ((is_new_run && !save_partner(engine, pairs[i].a, to)) ||
            !save_partner(engine, pairs[i].b, to)) {
            return false;
        }
    }
    return array_copy(&to->heap, to->pairs, pairs) &&
           slc_contacts_save_pairs(engine->contacts, &to->heap, &to->contacts);
}

/* ---- The version for queries ---- */

static bool fill_columns(const body_store *store, moving_state *to) {
    world_version *version = &to->version;
    const uint32_t count = array_length(to->bodies);
    slc_version_set_rules(version, store_version(store)->rules);
    if (!array_resize(&to->heap, to->public_slots, count + 1) ||
        !array_resize(&to->heap, to->boxes, count + 1) ||
        !slc_version_extend(version, &to->heap, count)) {
        return false;
    }
    version->public_slots = to->public_slots;
    to->public_slots[0] = 0;
    for (uint32_t slot = 1; slot <= count; slot++) {
        slc_body_entry entry =
            slc_saved_body_entry(&to->bodies[slot - 1], version->rules, store->margin);
        to->public_slots[slot] = entry.slot;
        entry.slot = slot;
        to->boxes[slot] = bounds_rounded(entry.box);
        uint32_t class_index = 0;
        if (!slc_version_put(version, &to->heap, &entry) ||
            !slc_filter_keys_classify(&version->keys, &to->heap, version->rules, entry.record.layer,
                                      entry.record.flags, &class_index)) {
            return false;
        }
        version_classes(version)[slot] = (uint8_t)class_index;
        if (record_is_in_a_tree(&entry.record)) {
            version_tree_tags(version)[slot] = (uint8_t)(entry.tree + 1);
            version->filled_trees |= 1u << entry.tree;
        }
    }
    return true;
}

static bool build_tree(write_state *writes, moving_state *to, uint32_t index) {
    world_version *version = &to->version;
    slc_body_list *list = &writes->builder.workspace.list;
    slc_body_list_clear(list);
    for (uint32_t slot = 1; slot <= array_length(to->bodies); slot++) {
        if (version_tree_tags(version)[slot] == index + 1 &&
            !slc_body_list_push(list, writes->heap, slot, to->boxes[slot],
                                version_classes(version)[slot])) {
            return false;
        }
    }
    /* No search will pair its bodies, so a word need only say which classes are below. */
    uint32_t words[CLASS_COUNT];
    for (uint32_t class_index = 0; class_index < CLASS_COUNT; class_index++) {
        words[class_index] = 1u << class_index;
    }
    const slc_build_desc desc = {.tree = slc_version_need_tree(version, &to->heap, index),
                                 .heap = &to->heap,
                                 .scratch = &writes->scratch,
                                 .kernels = writes->kernels,
                                 .input.words = words,
                                 .places = &version->columns[COLUMN_LEAF_LANE]};
    /* A tree's levels vary with where its bodies are, and a steady save must not allocate. */
    return desc.tree && slc_tree_reserve_for(desc.tree, &to->heap, body_list_count(list)) &&
           slc_body_list_build_quickly(list, writes->heap, desc) &&
           slc_tree_reserve_like(desc.tree, &to->heap, desc.tree);
}

static bool make_version(slc_engine *engine, moving_state *to) {
    if (!fill_columns(&engine->store, to)) {
        return false;
    }
    for (uint32_t trees = to->version.filled_trees; trees; trees &= trees - 1) {
        if (!build_tree(&engine->writes, to, lowest_bit(trees))) {
            return false;
        }
    }
    return true;
}

bool slc_moving_save(slc_engine *engine, moving_state *to) {
    slot_roster *roster = &engine->store.slots.roster;
    if (!roster->is_active &&
        !(slc_store_open_roster(&engine->store) && slc_chunks_join_roster(&engine->writes))) {
        slc_roster_free(roster, engine->store.heap);
        return false;
    }
    if (!save_members(engine, to) || !save_pairs(engine, to) || !make_version(engine, to)) {
        return false;
    }
    to->epoch = ++roster->epoch;
    to->callback_changes = engine->callback_changes;
    memcpy(to->origin, engine->origin, sizeof to->origin);
    return true;
}
