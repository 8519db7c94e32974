/* What a world shares with its snapshots. They all count it, so that it outlives any of them, and a
 * later world at the same address is not taken for theirs. */
#ifndef SLUICE_ENGINE_IDENTITY_H
#define SLUICE_ENGINE_IDENTITY_H

#include "base/heap.h"
#include "base/refcount.h"
#include "engine/bodies/roster.h"
#include "engine/bodies/writer_lock.h"

typedef struct moving_state moving_state;

/* One snapshot without static bodies, and the epoch of the roster that its save began. */
typedef struct epoch_link {
    struct epoch_link *next;
    uint64_t epoch;
} epoch_link;

typedef struct world_identity {
    writer_lock lock; /* over the next two, since any thread may destroy a snapshot */
    epoch_link *epochs;
    moving_state *spare; /* for the next save to fill; null while `epochs` is */
    refcount references;
    slc_heap heap;
} world_identity;

/* Null if memory runs out. */
world_identity *slc_world_identity_create(slc_allocator allocator);

/* Null is ignored. */
void slc_world_identity_release(world_identity *identity);

/* Of the snapshots that the roster can still restore. UINT64_MAX if there is none. */
uint64_t slc_world_identity_oldest_epoch(world_identity *identity, const slot_roster *roster);

#endif
