/* The world: its life, its step, the pairs and events that a step leaves, and rollback. */
#ifndef SLUICE_WORLD_H
#define SLUICE_WORLD_H

#include "filter.h"
#include "jobs.h"
#include "narrowphase.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Every path gives the same results. Choosing one is for tests and benchmarks. */
typedef enum slc_simd {
    SLC_SIMD_AUTO = 0,
    SLC_SIMD_SCALAR = 1,
    SLC_SIMD_SSE2 = 2,
    SLC_SIMD_AVX2 = 3,
    SLC_SIMD_NEON = 4,
    SLC_SIMD_WASM = 5,  /* WebAssembly's 128-bit SIMD */
    SLC_SIMD_AVX512 = 6 /* as Ice Lake, Zen 4 and later processors have it */
} slc_simd;

typedef struct slc_world_desc {
    slc_rules *rules;    /* null: one layer, 0, which meets itself */
    slc_jobs *jobs;      /* null: everything runs on the calling thread */
    float margin;        /* shapes this far apart touch, unless their bodies say otherwise */
    uint32_t pair_limit; /* bounds pairs in one step; zero is 16,777,216 */
    slc_narrowphase_fn *narrowphase; /* null: the built-in one */
    void *narrowphase_context;       /* must outlive the world */
    slc_simd simd;
    slc_allocator allocator;
    /* Points are reused for as long as they stay this true. Zero is 0.0008, or a hundredth of the
     * thinner shape's thickness if that is less. SLC_EXACTLY_ZERO, of body.h, reuses none. */
    float contact_tolerance;
    /* In place of `narrowphase`, for one that wants a cache for each pair. */
    slc_cached_narrowphase_fn *cached_narrowphase;
    /* The most manifolds that a pair of bodies has, besides those of sensor children. The deepest
     * and the best spread are kept, before the listener sees any. Zero is no limit. */
    uint32_t manifold_limit;
} slc_world_desc;

/* A null desc is a zeroed one. Errors: a bad margin, UNSUPPORTED for a SIMD path that this machine
 * lacks. Any thread. */
SLC_API slc_result slc_world_create(const slc_world_desc *desc, slc_world **world);

/* Also ends any open chunks. No other call on the world may be running. Null is ignored. */
SLC_API void slc_world_destroy(slc_world *world);

/* The path in use. Any thread. */
SLC_API slc_simd slc_world_get_simd(const slc_world *world);

/* The sum of all the offsets given to slc_world_shift_origin. Any thread, during a step too. */
SLC_API slc_result slc_world_get_origin(const slc_world *world, double origin[3]);

/* ---- Between steps ----
 * Any thread may call these. Each gives WRONG_STATE during a step or a commit. */

/* Replaces the rules; the next step ends and begins pairs to match. Errors: OUT_OF_RANGE, with the
 * slot as its index, for a body whose layer the new rules lack; WRONG_STATE while a chunk is open.
 */
SLC_API slc_result slc_world_set_rules(slc_world *world, slc_rules *rules);

/* Zero is the default. */
SLC_API slc_result slc_world_set_pair_limit(slc_world *world, uint32_t pair_limit);

/* Subtracts `offset` from every position, staged ones and contacts too. Pairs and contacts are
 * kept, and no event is raised. Errors: OUT_OF_RANGE, with the slot as its index, for a body that
 * would pass the coordinate limit; WRONG_STATE while a chunk is open. */
SLC_API slc_result slc_world_shift_origin(slc_world *world, slc_position offset);

/* Shows the staged bodies to queries, without finding pairs. */
SLC_API slc_result slc_world_commit(slc_world *world);

/* ---- The step ---- */

/* Publishes the staged bodies, then finds pairs, contacts and events, on the world's jobs.
 * Errors: LIMIT beyond the pair limit, WRONG_STATE inside another step. A step that fails may have
 * published the poses, but pairs and contacts stay as they were, its event lists are empty, and
 * what was pending carries to the next good step. Any thread, one step at a time. */
SLC_API slc_result slc_world_step(slc_world *world);

/* The same step, driven by the host, as suits fibers and frame graphs:
 *
 *     slc_result result = slc_world_begin_step(world, &tasks);
 *     while (tasks.count > 0) {
 *         ... call tasks.run once for each task, anywhere, and wait for them all ...
 *         result = slc_world_advance_step(world, &tasks);
 *     }
 *
 * The step is over when a call gives no tasks, and that call has its result. Each call may come
 * from a different thread. Advancing gives WRONG_STATE if no step is open, or if some of the tasks
 * have not run; that leaves `tasks` and the step as they were. */
SLC_API slc_result slc_world_begin_step(slc_world *world, slc_task_set *tasks);
SLC_API slc_result slc_world_advance_step(slc_world *world, slc_task_set *tasks);

/* ---- Results ----
 * Any thread may read them between steps. The arrays live until the next step or restore begins.
 * In every pair `a` has the lower slot, and every list is ordered by a's slot, then b's. */

typedef struct slc_pair {
    slc_body a, b;
} slc_pair;

typedef struct slc_pair_list {
    const slc_pair *items;
    uint32_t count;
} slc_pair_list;

typedef struct slc_begin_event {
    slc_body a, b;
    uint64_t user_data_a, user_data_b;
} slc_begin_event;

typedef enum slc_end_reason {
    SLC_END_SEPARATED = 0,
    SLC_END_FILTERED = 1,
    SLC_END_REMOVED = 2
} slc_end_reason;

/* A removed body appears with the handle and the user data that it had. */
typedef struct slc_end_event {
    slc_body a, b;
    uint64_t user_data_a, user_data_b;
    slc_end_reason reason;
} slc_end_event;

/* A pair's events strictly alternate. Read `ended` first: a slot's old body ends before its new one
 * begins. */
typedef struct slc_events {
    const slc_end_event *ended;
    uint32_t ended_count;
    const slc_begin_event *began;
    uint32_t began_count;
} slc_events;

/* The bodies whose bounds overlap and that pass the tree, layer and instance filters. For shapes
 * that touch, see contact.h. */
SLC_API slc_pair_list slc_world_get_pairs(const slc_world *world);

/* How that list differs from the step before's. */
SLC_API slc_events slc_world_get_pair_events(const slc_world *world);

/* ---- Rollback ---- */

/* A world's bodies, handles, pairs, contacts, exclusions, rules, origin and pending changes. It
 * counts references to shapes, rules and group tables. Callbacks and settings are not in it. */
typedef struct slc_snapshot slc_snapshot;

/* Saves into `*snapshot`, which is null for a new one, or an earlier one whose memory is reused.
 * If that fails, an earlier one is left as it was.
 * Errors: WRONG_STATE during a step or while a chunk is open. Any thread. */
SLC_API slc_result slc_world_save(slc_world *world, slc_snapshot **snapshot);

/* Afterwards the same calls give the same handles, contacts and events as after the save. Discard
 * the handles issued since, for they will be issued again. The event lists are empty. If the
 * callbacks have been replaced since, the next step puts every pair through them. Errors: as for
 * saving, and INVALID_ARGUMENT for another world's snapshot. Any thread. */
SLC_API slc_result slc_world_restore(slc_world *world, const slc_snapshot *snapshot);

/* Before or after its world. Null is ignored. Any thread. */
SLC_API void slc_snapshot_destroy(slc_snapshot *snapshot);

#ifdef __cplusplus
}
#endif

#endif
