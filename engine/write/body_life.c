/* Adding and removing bodies. */
#include "base/validate.h"
#include "engine/bodies/body_desc.h"
#include "engine/write/chunk.h"
#include "engine/write/host_writes.h"
#include "engine/write/write_state.h"

/* A longer bulk add is prepared outside the lock, as a chunk. */
#define MOST_ADDS_UNDER_LOCK 32u

/* ---- Adding ---- */

static slc_result add_few(const slc_turn *turn, const slc_body_desc *descs, uint32_t count,
                          size_t stride, slc_body *bodies) {
    write_state *writes = turn->writes;
    slc_body_entry entries[MOST_ADDS_UNDER_LOCK];
    SLC_TRY(slc_descs_read(descs, count, stride, store_version(writes->store)->rules,
                           writes->store->margin, entries));
    SLC_TRY(slc_slots_claim(&writes->store->slots, entries, count, false));
    if (!slc_turn_make_room(turn, WRITE_ADD, count)) {
        slc_slots_unclaim(&writes->store->slots, entries, count);
        return result_out_of_memory();
    }
    for (uint32_t i = 0; i < count; i++) {
        slc_turn_put(turn, &(slc_write){WRITE_ADD, .entry = entries[i]});
    }
    report_handles(entries, count, bodies);
    return result_ok();
}

slc_result slc_write_add(write_caller caller, const slc_body_desc *descs, uint32_t count,
                         size_t stride, slc_body *bodies) {
    if (count > 0) {
        SLC_REQUIRE(descs);
    }
    if (count > MOST_ADDS_UNDER_LOCK) {
        return slc_chunk_add_now(caller, descs, count, stride, bodies);
    }
    slc_turn turn = slc_turn_begin(caller);
    return slc_turn_end(&turn, add_few(&turn, descs, count, stride, bodies));
}

/* ---- Removing ---- */

typedef struct handle_list {
    const slc_body *first;
    uint32_t count;
    size_t stride;
} handle_list;

static slc_body handle_at(handle_list list, uint32_t index) {
    slc_body body;
    memcpy(&body, strided_at(list.first, list.stride, sizeof body, index), sizeof body);
    return body;
}

/* Marks a body as named. The error says if it was already. */
static slc_result name_once(slot_table *slots, slc_body body) {
    uint32_t state, slot = (uint32_t)body.id;
    SLC_TRY(slc_slots_find(slots, body, "bodies", &state));
    uint64_t *word = &slot_page(slots, slot)->named[page_index(slot) / 64];
    if (*word >> slot % 64 & 1) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "bodies", "names a body for a second time");
    }
    *word |= (uint64_t)1 << slot % 64;
    return result_ok();
}

static slc_result check_removals(slot_table *slots, handle_list list) {
    slc_result result = result_ok();
    uint32_t named = 0;
    while (named < list.count && !slc_failed(result)) {
        result = result_at(name_once(slots, handle_at(list, named)), named);
        named += !slc_failed(result);
    }
    while (named-- > 0) {
        uint32_t slot = (uint32_t)handle_at(list, named).id;
        slot_page(slots, slot)->named[page_index(slot) / 64] = 0;
    }
    return result;
}

/* The log is applied first because a builder takes each slot only once. */
static bool remove_through_builder(write_state *writes, handle_list list) {
    if (!slc_apply_write_log(writes) || !slc_builder_begin(writes, 0)) {
        return false;
    }
    for (uint32_t i = 0; i < list.count; i++) {
        const slc_body_entry nobody = {.slot = (uint32_t)handle_at(list, i).id};
        if (!slc_builder_put(writes, &nobody, CHANGE_REPLACED, false)) {
            return false;
        }
    }
    if (!slc_builder_update_trees(writes)) {
        return false;
    }
    slc_builder_publish(writes);
    const uint64_t *user_data = version_user_data(writes->builder.source);
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t slot = (uint32_t)handle_at(list, i).id;
        slc_write_settle_removal(writes, slot, user_data[slot], writes->store->changes[slot]);
        store_mark(writes->store, slot, CHANGE_REPLACED);
    }
    return true;
}

static slc_result remove_bodies(const slc_turn *turn, handle_list list) {
    write_state *writes = turn->writes;
    SLC_TRY(check_removals(&writes->store->slots, list));
    if (!turn->deferring &&
        list.count > slc_log_pool_record_limit(store_version(writes->store)) / 2) {
        return remove_through_builder(writes, list) ? result_ok() : result_out_of_memory();
    }
    if (!slc_turn_make_room(turn, WRITE_REMOVE, list.count)) {
        return result_out_of_memory();
    }
    for (uint32_t i = 0; i < list.count; i++) {
        const slc_write write = write_to(handle_at(list, i), WRITE_REMOVE);
        slc_turn_put(turn, &write);
    }
    return result_ok();
}

slc_result slc_write_remove_many(write_caller caller, const slc_body *bodies, uint32_t count,
                                 size_t stride) {
    if (count > 0) {
        SLC_REQUIRE(bodies);
    }
    slc_turn turn = slc_turn_begin(caller);
    return slc_turn_end(&turn, remove_bodies(&turn, (handle_list){bodies, count, stride}));
}

slc_result slc_write_remove(write_caller caller, slc_body body) {
    return slc_write_once(caller, write_to(body, WRITE_REMOVE));
}
