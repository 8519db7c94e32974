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
    slc_deferred *deferred = &writes->deferred;
    /* Later calls in this step are checked against the shape that it will have. A body that is to
     * be removed keeps its handle and its slot until then. */
    if (write->kind == WRITE_ADD) {
        slc_slots_set_status(&writes->store->slots, write->entry.slot, SLOT_PROMISED,
                             write->entry.record.shape);
    } else if (write->kind == WRITE_CHANGE && write->bits & SLC_FIELD_SHAPE) {
        uint32_t status = slots_state(&writes->store->slots, write->entry.slot) & STATE_STATUS;
        slc_slots_set_status(&writes->store->slots, write->entry.slot, status,
                             write->entry.record.shape);
    }
    slc_record_retain(&write->entry.record);
    array_put(deferred->ranks, write->kind == WRITE_ADD ? 0 : order);
    array_put(deferred->writes, *write);
}

slc_exclusions *slc_deferred_exclusions(write_state *writes) {
    slc_deferred *deferred = &writes->deferred;
    if (!deferred->has_exclusions) {
        if (!slc_exclusions_reserve_copy(&deferred->exclusions, writes->store->heap,
                                         &writes->store->exclusions)) {
            return NULL;
        }
        slc_exclusions_copy(&deferred->exclusions, &writes->store->exclusions);
        deferred->has_exclusions = true;
    }
    return &deferred->exclusions;
}

void slc_deferred_clear(slc_deferred *deferred) {
    for (uint32_t i = 0; i < array_length(deferred->writes); i++) {
        slc_record_release(&deferred->writes[i].entry.record);
    }
    array_clear(deferred->writes);
    array_clear(deferred->ranks);
    deferred->needed = (write_log_size){0};
}

void slc_deferred_free(write_state *writes) {
    slc_deferred *deferred = &writes->deferred;
    slc_deferred_clear(deferred);
    array_free(writes->heap, deferred->writes);
    array_free(writes->heap, deferred->ranks);
    array_free(writes->heap, deferred->keys);
    array_free(writes->heap, deferred->spare);
    slc_exclusions_free(&deferred->exclusions, writes->store->heap);
}
