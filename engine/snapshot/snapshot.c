/* The public calls on snapshots, which hold a state of one kind or the other. */
#include "engine/snapshot/moving.h"
#include "engine/snapshot/whole.h"

#include <sluice/netcode.h>

struct slc_snapshot {
    slc_heap heap;
    world_identity *identity;
    whole_state *whole;
    moving_state *moving;
    epoch_link link; /* in the identity's list while it has `moving` */
    query_state queries;
};

/* Puts `moving`, or none, in the place of the snapshot's own, which becomes the spare. */
static void replace_moving(slc_snapshot *snapshot, moving_state *moving) {
    world_identity *identity = snapshot->identity;
    moving_state *old = snapshot->moving, *unwanted = NULL;
    if (old) {
        slc_moving_clear(old);
    }
    snapshot->moving = moving;
    slc_writer_lock_acquire(&identity->lock);
    if (moving && !old) {
        snapshot->link.next = identity->epochs;
        identity->epochs = &snapshot->link;
    } else if (old && !moving) {
        epoch_link **link = &identity->epochs;
        while (*link != &snapshot->link) {
            link = &(*link)->next;
        }
        *link = snapshot->link.next;
    }
    snapshot->link.epoch = moving ? moving->epoch : 0;
    if (!identity->epochs) {
        unwanted = identity->spare;
        identity->spare = NULL;
    } else if (!identity->spare) {
        identity->spare = old;
        old = NULL;
    }
    slc_writer_lock_release(&identity->lock);
    slc_moving_destroy(unwanted);
    slc_moving_destroy(old);
}

void slc_snapshot_destroy(slc_snapshot *snapshot) {
    if (snapshot) {
        replace_moving(snapshot, NULL);
        slc_whole_destroy(snapshot->whole);
        slc_world_identity_release(snapshot->identity);
        slc_heap_release(&snapshot->heap, snapshot, sizeof *snapshot);
    }
}

static slc_result check_identity(const slc_engine *engine, const slc_snapshot *snapshot) {
    return snapshot->identity == engine->identity
               ? result_ok()
               : result_error(SLC_ERROR_INVALID_ARGUMENT, "snapshot", "is of another world");
}

/* ---- Saving ---- */

/* Null if memory runs out. */
static slc_snapshot *create_snapshot(slc_engine *engine) {
    slc_heap heap = {.allocator = engine->heaps[HEAP_WORLD].allocator};
    if (!engine->identity) {
        engine->identity = slc_world_identity_create(heap.allocator);
    }
    slc_snapshot *snapshot =
        engine->identity ? slc_heap_allocate_zeroed(&heap, sizeof *snapshot) : NULL;
    if (snapshot) {
        snapshot->heap.allocator = heap.allocator;
        snapshot->queries.simd = engine->queries.simd;
        snapshot->identity = engine->identity;
        refcount_retain(&engine->identity->references);
    }
    return snapshot;
}

static bool save_whole(slc_engine *engine, slc_snapshot *to) {
    whole_state *whole = to->whole ? to->whole : slc_whole_create(to->heap.allocator);
    if (!whole || !slc_whole_save(engine, whole)) {
        slc_whole_destroy(to->whole ? NULL : whole);
        return false;
    }
    to->whole = whole;
    replace_moving(to, NULL);
    return true;
}

/* Building trees cannot be reserved for, so it fills the spare, and a failure costs nothing. */
static bool save_moving(slc_engine *engine, slc_snapshot *to) {
    world_identity *identity = to->identity;
    slc_writer_lock_acquire(&identity->lock);
    moving_state *moving = identity->spare;
    identity->spare = NULL;
    slc_writer_lock_release(&identity->lock);

    moving = moving ? moving : slc_moving_create(to->heap.allocator);
    if (!moving || !slc_moving_save(engine, moving)) {
        slc_moving_destroy(moving);
        return false;
    }
    replace_moving(to, moving);
    slc_whole_destroy(to->whole);
    to->whole = NULL;
    slot_table *slots = &engine->store.slots;
    slc_slots_prune_roster(slots, slc_world_identity_oldest_epoch(identity, &slots->roster));
    return true;
}

static slc_result save_locked(slc_engine *engine, bool skip_static, slc_snapshot **snapshot) {
    if (*snapshot) {
        SLC_TRY(check_identity(engine, *snapshot));
    }
    slc_snapshot *to = *snapshot ? *snapshot : create_snapshot(engine);
    if (!to || !(skip_static ? save_moving : save_whole)(engine, to)) {
        slc_snapshot_destroy(*snapshot ? NULL : to);
        return result_out_of_memory();
    }
    *snapshot = to;
    return result_ok();
}

/* Only a whole world needs its chunks closed. */
static slc_result lock_for(slc_engine *engine, bool skip_static) {
    return skip_static ? slc_store_lock_at_rest(&engine->store) : slc_engine_lock_settled(engine);
}

slc_result slc_world_save_with(slc_world *world, const slc_save_desc *desc,
                               slc_snapshot **snapshot) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(snapshot);
    const bool skip_static = desc && desc->skip_static;
    SLC_TRY(lock_for(world->engine, skip_static));
    const float_mode host = float_mode_enter();
    const slc_result result = save_locked(world->engine, skip_static, snapshot);
    float_mode_leave(host);
    slc_store_unlock(&world->engine->store);
    return result;
}

slc_result slc_world_save(slc_world *world, slc_snapshot **snapshot) {
    return slc_world_save_with(world, NULL, snapshot);
}

/* ---- Restoring ---- */

static slc_result restore_locked(slc_engine *engine, const slc_snapshot *snapshot) {
    SLC_TRY(check_identity(engine, snapshot));
    if (snapshot->moving) {
        return slc_moving_restore(engine, snapshot->moving);
    }
    return slc_whole_restore(engine, snapshot->whole) ? result_ok() : result_out_of_memory();
}

slc_result slc_world_restore(slc_world *world, const slc_snapshot *snapshot) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(snapshot);
    SLC_TRY(lock_for(world->engine, snapshot->moving));
    const float_mode host = float_mode_enter();
    const slc_result result = restore_locked(world->engine, snapshot);
    float_mode_leave(host);
    slc_store_unlock(&world->engine->store);
    return result;
}

/* ---- Queries ---- */

static slc_view view_of(const slc_snapshot *snapshot) {
    return (slc_view){.version = snapshot->moving ? &snapshot->moving->version
                                                  : &snapshot->whole->version};
}

slc_result slc_snapshot_query(const slc_snapshot *snapshot, const slc_query *query,
                              slc_query_result *result) {
    SLC_REQUIRE(snapshot);
    const slc_view view = view_of(snapshot);
    /* Only counting writes to the state, and a snapshot never counts. */
    return slc_query_one((query_state *)&snapshot->queries, &view, query, result);
}

slc_result slc_snapshot_query_batch(const slc_snapshot *snapshot, slc_jobs *jobs,
                                    const slc_query *queries, uint32_t count, size_t stride,
                                    slc_query_result *results) {
    SLC_REQUIRE(snapshot);
    const slc_view view = view_of(snapshot);
    query_state state = {.jobs = jobs, .simd = snapshot->queries.simd};
    return slc_query_many(&state, &view, queries, count, stride, results);
}
