/* An overlay's memory, and appending to it. */
#include "engine/bodies/overlay.h"

slc_overlay *slc_overlay_create(slc_heap *heap, slc_overlay_size capacity) {
    const size_t header = (sizeof(slc_overlay) / sizeof(slc_node) + 1) * sizeof(slc_node);
    const size_t records_at = header + (capacity.records / 4 + 1) * sizeof(slc_node);
    const size_t patches_at = records_at + ((size_t)capacity.records + 1) * sizeof(slc_body_record);
    const size_t heads_at = patches_at + ((size_t)capacity.patches + 1) * sizeof(slc_patch);
    const size_t bytes = heads_at + capacity.slots * sizeof(uint32_t);
    char *block = slc_heap_allocate(heap, bytes);
    if (!block) {
        return NULL;
    }
    slc_overlay *overlay = (void *)block;
    *overlay = (slc_overlay){.slot_capacity = capacity.slots,
                             .patch_capacity = capacity.patches,
                             .record_capacity = capacity.records,
                             .recent = (void *)(block + header),
                             .records = (void *)(block + records_at),
                             .patches = (void *)(block + patches_at),
                             .heads = (void *)(block + heads_at),
                             .bytes = bytes};
    memset(block + heads_at, 0, bytes - heads_at);
    for (uint32_t node = 0; node <= capacity.records / 4; node++) {
        node_clear(&overlay->recent[node]);
    }
    return overlay;
}

/* No reader holds it, so relaxed order is enough. The references of those that it outgrew passed to
 * it with their records. */
void slc_overlay_reset(slc_overlay *overlay, slc_heap *heap) {
    for (uint32_t index = overlay_patch_count(overlay); index > 0; index--) {
        atomic_store_explicit(&overlay->heads[overlay->patches[index].slot], 0,
                              memory_order_relaxed);
    }
    for (; overlay->record_count > 0; overlay->record_count--) {
        slc_record_release(&overlay->records[overlay->record_count]);
    }
    atomic_store_explicit(&overlay->patch_count, 0, memory_order_relaxed);
    atomic_store_explicit(&overlay->edition, 0, memory_order_relaxed);
    while (overlay->outgrown) {
        slc_overlay *old = overlay->outgrown;
        overlay->outgrown = old->outgrown;
        slc_heap_release(heap, old, old->bytes);
    }
}

void slc_overlay_destroy(slc_overlay *overlay, slc_heap *heap) {
    if (overlay) {
        slc_overlay_reset(overlay, heap);
        slc_heap_release(heap, overlay, overlay->bytes);
    }
}

/* Relaxed: no reader can see `overlay` until the frame's pointer is stored, with release. */
void slc_overlay_take_over(slc_overlay *overlay, slc_overlay *outgrown) {
    const uint32_t patches = overlay_patch_count(outgrown), records = outgrown->record_count;
    memcpy(overlay->patches + 1, outgrown->patches + 1, patches * sizeof(slc_patch));
    memcpy(overlay->records + 1, outgrown->records + 1, records * sizeof(slc_body_record));
    memcpy(overlay->recent, outgrown->recent, (records / 4 + 1) * sizeof(slc_node));
    for (uint32_t index = 1; index <= patches; index++) {
        atomic_store_explicit(&overlay->heads[overlay->patches[index].slot], index,
                              memory_order_relaxed);
    }
    overlay->record_count = records;
    atomic_store_explicit(&overlay->patch_count, patches, memory_order_relaxed);
    atomic_store_explicit(&overlay->edition, records, memory_order_relaxed);
    overlay->outgrown = outgrown;
}

/* Relaxed: it only shares out space. The link publishes the patch. */
slc_patch *slc_overlay_take_patch(slc_overlay *overlay) {
    uint32_t count = overlay_patch_count(overlay);
    while (count < overlay->patch_capacity) {
        if (atomic_compare_exchange_weak_explicit(&overlay->patch_count, &count, count + 1,
                                                  memory_order_relaxed, memory_order_relaxed)) {
            return &overlay->patches[count + 1];
        }
    }
    return NULL;
}

void slc_overlay_link(slc_overlay *overlay, slc_patch *patch) {
    const slc_patch *previous = overlay_head(overlay, patch->slot);
    patch->edition = overlay->record_count;
    if (previous) {
        patch->previous = (uint32_t)(previous - overlay->patches);
        patch->changes |= previous->changes;
    }
    /* Release pairs with the acquire in view_ref. */
    atomic_store_explicit(&overlay->heads[patch->slot], (uint32_t)(patch - overlay->patches),
                          memory_order_release);
}

/* Readers load the whole node while this lane is written, and mask it off. Relaxed: the edition's
 * release publishes it. */
static void store_shared(void *word, uint32_t value) {
    atomic_store_explicit((_Atomic uint32_t *)word, value, memory_order_relaxed);
}

static void write_lane(slc_node *node, uint32_t lane, uint32_t slot, slc_bounds box) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        store_shared(&node->min[axis][lane], float_bits(v3_axis(box.min, axis)));
        store_shared(&node->max[axis][lane], float_bits(v3_axis(box.max, axis)));
    }
    store_shared(&node->child[lane], slot);
}

void slc_overlay_append(slc_overlay *overlay, const slc_body_entry *entry, uint32_t changes) {
    const uint32_t index = ++overlay->record_count;
    const bool seen = record_is_in_a_tree(&entry->record);
    overlay->records[index] = entry->record;
    slc_record_retain(&entry->record);
    write_lane(&overlay->recent[index >> 2], index & 3, seen ? entry->slot : 0,
               seen ? entry->box : bounds_empty());
    slc_patch *patch = slc_overlay_take_patch(overlay);
    *patch = (slc_patch){.slot = entry->slot,
                         .record = index,
                         .lane = seen ? index : LANE_NOWHERE,
                         .tree = (uint16_t)entry->tree,
                         .changes = (uint16_t)changes,
                         .box = entry->box,
                         .placement = entry->placement};
    slc_overlay_link(overlay, patch);
}

/* Release pairs with the acquire in slc_view_open. */
void slc_overlay_publish(slc_overlay *overlay) {
    atomic_store_explicit(&overlay->edition, overlay->record_count, memory_order_release);
}
