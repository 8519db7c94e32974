/* A write log's memory, and appending to it. */
#include "engine/bodies/write_log.h"

write_log *slc_write_log_create(slc_heap *heap, write_log_size capacity) {
    const size_t header = (sizeof(write_log) / sizeof(slc_node) + 1) * sizeof(slc_node);
    const size_t records_at = header + (capacity.records / 4 + 1) * sizeof(slc_node);
    const size_t entries_at = records_at + ((size_t)capacity.records + 1) * sizeof(slc_body_record);
    const size_t heads_at = entries_at + ((size_t)capacity.entries + 1) * sizeof(write_entry);
    const size_t bytes = heads_at + capacity.slots * sizeof(uint32_t);
    char *block = slc_heap_allocate(heap, bytes);
    if (!block) {
        return NULL;
    }
    write_log *log = (void *)block;
    *log = (write_log){.slot_capacity = capacity.slots,
                       .entry_capacity = capacity.entries,
                       .record_capacity = capacity.records,
                       .recent = (void *)(block + header),
                       .records = (void *)(block + records_at),
                       .entries = (void *)(block + entries_at),
                       .heads = (void *)(block + heads_at),
                       .bytes = bytes};
    memset(block + heads_at, 0, bytes - heads_at);
    for (uint32_t node = 0; node <= capacity.records / 4; node++) {
        node_clear(&log->recent[node]);
    }
    return log;
}

/* No reader holds it, so relaxed order is enough. The references of those that it outgrew passed to
 * it with their records. */
void slc_write_log_reset(write_log *log, slc_heap *heap) {
    for (uint32_t index = log_entry_count(log); index > 0; index--) {
        atomic_store_explicit(&log->heads[log->entries[index].slot], 0, memory_order_relaxed);
    }
    for (; log->record_count > 0; log->record_count--) {
        slc_record_release(&log->records[log->record_count]);
    }
    atomic_store_explicit(&log->far_moves, 0, memory_order_relaxed);
    atomic_store_explicit(&log->entry_count, 0, memory_order_relaxed);
    atomic_store_explicit(&log->visible_count, 0, memory_order_relaxed);
    while (log->outgrown) {
        write_log *old = log->outgrown;
        log->outgrown = old->outgrown;
        slc_heap_release(heap, old, old->bytes);
    }
}

void slc_write_log_destroy(write_log *log, slc_heap *heap) {
    if (log) {
        slc_write_log_reset(log, heap);
        slc_heap_release(heap, log, log->bytes);
    }
}

/* Relaxed: no reader can see `log` until the version's pointer is stored, with release. */
void slc_write_log_take_over(write_log *log, write_log *outgrown) {
    SLC_ASSERT(log->record_count == 0);
    SLC_ASSERT(log->slot_capacity >= outgrown->slot_capacity);
    SLC_ASSERT(log->entry_capacity >= log_entry_count(outgrown));
    SLC_ASSERT(log->record_capacity >= outgrown->record_count);
    const uint32_t entries = log_entry_count(outgrown), records = outgrown->record_count;
    memcpy(log->entries + 1, outgrown->entries + 1, entries * sizeof(write_entry));
    memcpy(log->records + 1, outgrown->records + 1, records * sizeof(slc_body_record));
    memcpy(log->recent, outgrown->recent, (records / 4 + 1) * sizeof(slc_node));
    for (uint32_t index = 1; index <= entries; index++) {
        atomic_store_explicit(&log->heads[log->entries[index].slot], index, memory_order_relaxed);
    }
    log->record_count = records;
    atomic_store_explicit(&log->far_moves,
                          atomic_load_explicit(&outgrown->far_moves, memory_order_relaxed),
                          memory_order_relaxed);
    atomic_store_explicit(&log->entry_count, entries, memory_order_relaxed);
    atomic_store_explicit(&log->visible_count, records, memory_order_relaxed);
    log->outgrown = outgrown;
}

/* Relaxed: it only shares out space. The link publishes the entry. */
write_entry *slc_write_log_take_entry(write_log *log) {
    uint32_t count = log_entry_count(log);
    while (count < log->entry_capacity) {
        if (atomic_compare_exchange_weak_explicit(&log->entry_count, &count, count + 1,
                                                  memory_order_relaxed, memory_order_relaxed)) {
            return &log->entries[count + 1];
        }
    }
    return NULL;
}

void slc_write_log_link(write_log *log, write_entry *logged) {
    SLC_ASSERT(logged->slot < log->slot_capacity);
    const write_entry *previous = log_head(log, logged->slot);
    logged->visible_count = log->record_count;
    if (previous) {
        logged->previous = (uint32_t)(previous - log->entries);
        logged->changes |= previous->changes;
    }
    /* Release pairs with the acquire in view_ref. */
    atomic_store_explicit(&log->heads[logged->slot], (uint32_t)(logged - log->entries),
                          memory_order_release);
}

/* Readers load the whole node while this lane is written, and mask it off. Relaxed: the visible
 * count's release publishes it. */
static void store_shared(void *word, uint32_t value) {
    atomic_store_explicit(as_atomic_word(word), value, memory_order_relaxed);
}

static void write_lane(slc_node *node, uint32_t lane, uint32_t slot, aabb box) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        store_shared(&node->min[axis][lane], float_bits(v3_axis(box.min, axis)));
        store_shared(&node->max[axis][lane], float_bits(v3_axis(box.max, axis)));
    }
    store_shared(&node->child[lane], slot);
}

void slc_write_log_append(write_log *log, const slc_body_entry *entry, uint32_t changes) {
    SLC_ASSERT(log->record_count < log->record_capacity);
    const uint32_t index = ++log->record_count;
    const bool seen = record_is_in_a_tree(&entry->record);
    log->records[index] = entry->record;
    slc_record_retain(&entry->record);
    write_lane(&log->recent[index >> 2], index & 3, seen ? entry->slot : 0,
               seen ? bounds_rounded(entry->box) : bounds_empty());
    write_entry *logged = slc_write_log_take_entry(log);
    SLC_ASSERT(logged);
    *logged = (write_entry){.slot = entry->slot,
                            .record = index,
                            .lane = seen ? index : LANE_NOWHERE,
                            .tree = (uint16_t)entry->tree,
                            .changes = (uint16_t)changes,
                            .box = entry->box,
                            .placement = entry->placement};
    slc_write_log_link(log, logged);
}

/* Release pairs with the acquire in slc_view_open. */
void slc_write_log_publish(write_log *log) {
    atomic_store_explicit(&log->visible_count, log->record_count, memory_order_release);
}
