/* Holds writes until the step ends. */
#include "engine/write/deferred.h"

#include "base/radix_sort.h"
#include "engine/engine.h"
#include "engine/write/chunk.h"

static slc_heap *deferred_heap(slc_engine *engine) {
    return &engine->heaps[HEAP_SCRATCH];
}

bool slc_deferred_make_room(slc_engine *engine, uint32_t write_count, write_log_size more) {
    slc_deferred *deferred = &engine->deferred;
    slc_heap *heap = deferred_heap(engine);
    const size_t count = (size_t)array_length(deferred->writes) + write_count;
    const write_log_size needed = {max_u32(deferred->needed.slots, more.slots),
                                   deferred->needed.entries + more.entries,
                                   deferred->needed.records + more.records};
    if (!array_reserve(heap, deferred->writes, count) ||
        !array_reserve(heap, deferred->ranks, count) ||
        !array_reserve(heap, deferred->keys, count) ||
        !array_reserve(heap, deferred->spare, count) ||
        (needed.entries && !slc_log_pool_reserve(engine, needed))) {
        return false;
    }
    deferred->needed = needed;
    return true;
}

void slc_deferred_put(slc_engine *engine, const slc_write *write, uint64_t order) {
    slc_deferred *deferred = &engine->deferred;
    /* Later calls in this step are checked against the shape that it will have. A body that is to
     * be removed keeps its handle and its slot until then. */
    if (write->kind == WRITE_ADD) {
        slc_slots_set_status(&engine->slots, write->entry.slot, SLOT_PROMISED,
                             write->entry.record.shape);
    } else if (write->kind == WRITE_CHANGE && write->bits & SLC_FIELD_SHAPE) {
        uint32_t status = slots_state(&engine->slots, write->entry.slot) & STATE_STATUS;
        slc_slots_set_status(&engine->slots, write->entry.slot, status, write->entry.record.shape);
    }
    slc_record_retain(&write->entry.record);
    array_put(deferred->ranks, write->kind == WRITE_ADD ? 0 : order);
    array_put(deferred->writes, *write);
}

slc_exclusions *slc_deferred_exclusions(slc_engine *engine) {
    slc_deferred *deferred = &engine->deferred;
    if (!deferred->has_exclusions) {
        if (!slc_exclusions_reserve_copy(&deferred->exclusions, &engine->heaps[HEAP_BODIES],
                                         &engine->exclusions)) {
            return NULL;
        }
        slc_exclusions_copy(&deferred->exclusions, &engine->exclusions);
        deferred->has_exclusions = true;
    }
    return &deferred->exclusions;
}

static void take_exclusions(slc_engine *engine) {
    slc_deferred *deferred = &engine->deferred;
    if (deferred->has_exclusions) {
        slc_exclusions old = engine->exclusions;
        engine->exclusions = deferred->exclusions;
        deferred->exclusions = old;
        deferred->has_exclusions = false;
    }
}

static void forget_writes(slc_deferred *deferred) {
    for (uint32_t i = 0; i < array_length(deferred->writes); i++) {
        slc_record_release(&deferred->writes[i].entry.record);
    }
    array_clear(deferred->writes);
    array_clear(deferred->ranks);
    deferred->needed = (write_log_size){0};
}

/* A stable sort by each half of the rank. The low half of each key is the index of a write. */
static const uint64_t *sort_writes(const slc_deferred *deferred) {
    const uint32_t count = array_length(deferred->writes);
    uint64_t *keys = deferred->keys;
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = deferred->ranks[i] << 32 | i;
    }
    const uint64_t *half_sorted = slc_radix_sort(keys, deferred->spare, count, 32, 32);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = (uint32_t)half_sorted[i];
        keys[i] = deferred->ranks[index] >> 32 << 32 | index;
    }
    return slc_radix_sort(keys, deferred->spare, count, 32, 32);
}

void slc_deferred_apply(slc_engine *engine) {
    slc_deferred *deferred = &engine->deferred;
    const uint32_t count = array_length(deferred->writes);
    take_exclusions(engine);
    if (count == 0 && !deferred->chunks) {
        return;
    }
    /* Grafting publishes versions, so it comes before the write log that was set aside is opened.
     */
    slc_chunks_graft(&deferred->chunks);
    if (deferred->needed.entries) {
        (void)slc_log_pool_open(engine, deferred->needed);
    }
    slc_chunks_append(&deferred->chunks);
    const uint64_t *keys = sort_writes(deferred);
    for (uint32_t i = 0; i < count; i++) {
        slc_write_apply(engine, &deferred->writes[(uint32_t)keys[i]]);
    }
    if (engine_log(engine)) {
        slc_write_log_publish(engine_log(engine));
    }
    forget_writes(deferred);
    slc_log_pool_tidy(engine);
}

void slc_deferred_free(slc_engine *engine) {
    slc_deferred *deferred = &engine->deferred;
    forget_writes(deferred);
    array_free(deferred_heap(engine), deferred->writes);
    array_free(deferred_heap(engine), deferred->ranks);
    array_free(deferred_heap(engine), deferred->keys);
    array_free(deferred_heap(engine), deferred->spare);
    slc_exclusions_free(&deferred->exclusions, &engine->heaps[HEAP_BODIES]);
}
