#include "engine/identity.h"

world_identity *slc_world_identity_create(slc_allocator allocator) {
    slc_heap heap = {.allocator = allocator};
    world_identity *identity = slc_heap_allocate_zeroed(&heap, sizeof *identity);
    if (identity) {
        identity->heap.allocator = allocator;
        atomic_init(&identity->references, 1);
    }
    return identity;
}

void slc_world_identity_release(world_identity *identity) {
    if (identity && refcount_release(&identity->references)) {
        slc_heap_release(&identity->heap, identity, sizeof *identity);
    }
}

uint64_t slc_world_identity_oldest_epoch(world_identity *identity, const slot_roster *roster) {
    uint64_t oldest = UINT64_MAX;
    slc_writer_lock_acquire(&identity->lock);
    for (const epoch_link *link = identity->epochs; link; link = link->next) {
        if (roster_remembers(roster, link->epoch) && link->epoch < oldest) {
            oldest = link->epoch;
        }
    }
    slc_writer_lock_release(&identity->lock);
    return oldest;
}
