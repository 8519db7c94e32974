/* Holds writes until the step ends. */
#include "engine/write/deferred.h"

#include "engine/write/write_state.h"

bool slc_deferred_make_room(write_state *writes, uint32_t write_count, write_log_size more) {
    slc_deferred *deferred = &writes->deferred;
    slc_heap *heap = writes->heap;
    const size_t count = (size_t)array_length(deferred->writes) + write_count;
    const write_log_size needed = {max_u32(deferred->needed.slots, more.slots),
                                   deferred->needed.entries + more.entries,
                                   deferred->needed.records + more.records};
    if (!array_reserve(heap, deferred->writes, count) ||
        !array_reserve(heap, deferred->ranks, count) ||
        !array_reserve(heap, deferred->keys, count) ||
        !array_reserve(heap, deferred->spare, count) ||
        (needed.entries && !slc_log_pool_reserve(writes, needed))) {
        return false;
    }
    deferred->needed = needed;
    return true;
}

void slc_deferred_put(write_state *writes, const slc_write *write, uint64_t order) {
    SLC_ASSERT(writer_lock_is_held(&writes->store->lock));
    SLC_ASSERT(writer_lock_is_stepping(&writes->store->lock));
    slc_deferred *deferred = &writes->deferred;
    /* A body that is to be removed keeps its handle and its slot until then. */
    if (write->kind == WRITE_ADD) {
        slc_slots_set_status(&writes->store->slots, write->entry.slot, SLOT_PROMISED,
                             write->entry.record.shape);
    }
    slc_record_retain(&write->entry.record);
    array_put(deferred->ranks, write->kind == WRITE_ADD ? 0 : order);
    array_put(deferred->writes, *write);
}

bool slc_deferred_reserve_exclusion(write_state *writes, uint32_t highest_slot) {
    slc_deferred *deferred = &writes->deferred;
    const body_store *store = writes->store;
    if (!deferred->has_exclusions) {
        if (!slc_exclusions_reserve_copy(&deferred->exclusions, store->heap, &store->exclusions)) {
            return false;
        }
        slc_exclusions_copy(&deferred->exclusions, &store->exclusions);
        deferred->has_exclusions = true;
        deferred->new_exclusions = 0;
    }
    return slc_exclusions_reserve(&deferred->exclusions, store->heap, ++deferred->new_exclusions,
                                  highest_slot);
}

static uint64_t join(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

int32_t slc_deferred_get_balance(const slc_deferred *deferred, uint64_t order, uint32_t a,
                                 uint32_t b) {
    const uint32_t writer = slc_key_index_find(&deferred->names, order);
    const uint32_t subject =
        slc_key_index_find(&deferred->names, join(max_u32(a, b), min_u32(a, b)));
    const uint32_t at = slc_key_index_find(&deferred->changes, join(writer, subject));
    return at == SLC_NO_INDEX ? 0 : deferred->balances[at];
}

int32_t *slc_deferred_need_balance(write_state *writes, uint64_t order, uint32_t a, uint32_t b) {
    SLC_ASSERT(a != b);
    slc_deferred *deferred = &writes->deferred;
    slc_heap *heap = writes->heap;
    const uint32_t count = array_length(deferred->balances);
    uint32_t writer, subject, at;
    if (!array_reserve(heap, deferred->balances, count + 1) ||
        !slc_key_index_add(&deferred->names, heap, order, &writer) ||
        !slc_key_index_add(&deferred->names, heap, join(max_u32(a, b), min_u32(a, b)), &subject) ||
        !slc_key_index_add(&deferred->changes, heap, join(writer, subject), &at)) {
        return NULL;
    }
    if (at == count) {
        array_put(deferred->balances, 0);
    }
    return &deferred->balances[at];
}

void slc_deferred_clear(slc_deferred *deferred) {
    for (uint32_t i = 0; i < array_length(deferred->writes); i++) {
        slc_record_release(&deferred->writes[i].entry.record);
    }
    array_clear(deferred->writes);
    array_clear(deferred->ranks);
    array_clear(deferred->balances);
    slc_key_index_clear(&deferred->names);
    slc_key_index_clear(&deferred->changes);
    deferred->needed = (write_log_size){0};
}

void slc_deferred_free(write_state *writes) {
    slc_deferred *deferred = &writes->deferred;
    slc_deferred_clear(deferred);
    array_free(writes->heap, deferred->writes);
    array_free(writes->heap, deferred->ranks);
    array_free(writes->heap, deferred->keys);
    array_free(writes->heap, deferred->spare);
    array_free(writes->heap, deferred->balances);
    slc_key_index_free(&deferred->names, writes->heap);
    slc_key_index_free(&deferred->changes, writes->heap);
    slc_exclusions_free(&deferred->exclusions, writes->store->heap);
}
