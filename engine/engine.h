/* The state of one world. */
#ifndef SLUICE_ENGINE_ENGINE_H
#define SLUICE_ENGINE_ENGINE_H

#include "base/result.h"
#include "engine/bodies/counters.h"
#include "engine/bodies/slot_table.h"
#include "engine/bodies/version_pool.h"
#include "engine/bodies/view.h"
#include "engine/bodies/writer_lock.h"
#include "engine/contacts/contact_stage.h"
#include "engine/observers.h"
#include "engine/pairs/step_results.h"
#include "engine/pairs/step_state.h"
#include "engine/snapshot.h"
#include "engine/write/deferred.h"
#include "engine/write/rebuild_all.h"
#include "engine/write/version_builder.h"
#include "engine/write/write_log_pool.h"
#include "filters/exclusions.h"

/* What the host holds. A callback gets one of its own, on its task's stack, so that the writes that
 * it defers apply in pair order with no thread-local state. */
struct slc_world {
    slc_engine *engine;
    uint64_t order; /* rises with the pair; ORDER_OUTSIDE_CALLBACKS in the world's own */
};

#define ORDER_OUTSIDE_CALLBACKS UINT64_MAX

typedef enum slc_heap_owner {
    HEAP_WORLD,
    HEAP_BODIES,
    HEAP_TREES,
    HEAP_PAIRS,
    HEAP_CONTACTS,
    HEAP_SCRATCH,
    HEAP_PROFILING,
    HEAP_COUNT
} slc_heap_owner;

typedef enum slc_query_counter_kind {
    QUERY_BOUNDS_OVERLAP,
    QUERY_BOUNDS_CAST,
    QUERY_RAY,
    QUERY_POINT,
    QUERY_OVERLAP,
    QUERY_SWEEP,
    QUERY_COLLIDE,
    QUERY_KIND_COUNT
} slc_query_counter_kind;

/* Relaxed: statistics, which order nothing. */
typedef struct slc_query_counters {
    _Atomic uint64_t queries, nodes_visited, bodies_visited, hits;
} slc_query_counters;

struct slc_engine {
    slc_world world;
    slc_heap heaps[HEAP_COUNT];

    /* Fixed at creation. */
    slc_jobs *jobs;
    uint32_t thread_count;
    slc_simd simd; /* never auto */
    const slc_kernels *kernels;
    float margin;
    slc_narrowphase_fn *narrowphase; /* never null */
    void *narrowphase_context;

    writer_lock lock;
    version_pool pool;

    /* Under the writers' lock, during a step too. */
    slot_table slots;
    write_log_pool log_pool;
    slc_deferred deferred;
    slc_chunk *open_chunks;   /* a list */
    world_identity *identity; /* null until the first snapshot */

    /* Under the writers' lock, or the step's own while it runs. */
    version_builder builder;
    slc_step_state step;
    slc_scratch scratch;
    uint8_t *changes; /* array: CHANGE_* by slot, for every slot of the published version */
    uint32_t pending; /* their union */
    uint32_t pair_limit;
    double origin[3];
    bool was_shifted;          /* ever; a restore leaves it */
    uint64_t callback_changes; /* a restore leaves this too */
    slc_exclusions exclusions; /* a change marks both bodies CHANGE_REFILTER */
    uint64_t step_count;       /* good steps */
    slc_step_results results;
    slc_step_counters counters; /* of the running step, or else of the last */
    slc_tree_counters tree_counters[SLC_MAX_TREES];
    slc_contact_stage *contacts;
    slc_observers *observers;

    /* Queries count only while this is set. Relaxed: it guards no data. */
    _Atomic bool counting;
    slc_query_counters query_counters[QUERY_KIND_COUNT];
    slc_query_counters tree_query_counters[SLC_MAX_TREES];
};

static inline version_heaps engine_version_heaps(slc_engine *engine) {
    return (version_heaps){&engine->heaps[HEAP_BODIES], &engine->heaps[HEAP_TREES]};
}

/* The published version, for a caller whom the writers' lock has let in, or for the running step.
 */
static inline world_version *engine_version(const slc_engine *engine) {
    return pool_current(&engine->pool);
}

/* Its write log. Relaxed: the writers' lock orders it. */
static inline write_log *engine_log(const slc_engine *engine) {
    return atomic_load_explicit(&engine_version(engine)->log, memory_order_relaxed);
}

/* The same as a view, which has every write so far, published or not, and needs no closing. */
static inline slc_view engine_view(const slc_engine *engine) {
    return (slc_view){engine_version(engine), engine_log(engine), UINT32_MAX, NULL};
}

/* Notes what has happened to a slot. One that no version has yet is new, and its add will say so.
 */
static inline void engine_mark(slc_engine *engine, uint32_t slot, uint32_t changes) {
    if (slot < array_length(engine->changes)) {
        engine->changes[slot] |= (uint8_t)changes;
    }
    engine->pending |= changes;
}

static inline slc_result result_during_step(void) {
    return result_error(SLC_ERROR_WRONG_STATE, "world", "is in a step or a commit");
}

/* Takes the writers' lock for a call that needs the world at rest. It fails with WRONG_STATE, and
 * does not hold the lock, during a step or a commit. Writes must not be called while it is held. */
slc_result slc_engine_lock_at_rest(slc_engine *engine);
void slc_engine_unlock(slc_engine *engine);

/* The same, and WRONG_STATE too while a chunk is open. */
slc_result slc_engine_lock_settled(slc_engine *engine);

/* The last good step's pairs. */
slc_pair_list slc_engine_get_pairs(const slc_engine *engine);

/* What has happened to a slot since the last good step, as CHANGE_* bits; staging counts. At rest.
 */
uint32_t slc_engine_get_pending_changes(const slc_engine *engine, uint32_t slot);

/* Makes the next step treat every body as refiltered. At rest. */
void slc_engine_refilter_all(slc_engine *engine);

/* For captures, at the end of a step: how that step stretched a body with BODY_STRETCHED. */
slc_vec3 slc_engine_get_displacement(const slc_engine *engine, uint32_t slot);

/* For replays, with no other call running: reserves a vacant slot, however high, so that the next
 * add that names it gets exactly this handle. */
slc_result slc_engine_prepare_handle(slc_engine *engine, slc_body body);

#endif
