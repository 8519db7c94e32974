/* A world's life and its settings. */
#include "base/platform/float_mode.h"
#include "base/validate.h"
#include "engine/engine.h"
#include "engine/write/chunk.h"
#include "engine/write/rebuild_all.h"

#define DEFAULT_PAIR_LIMIT 16777216u

static slc_result create_parts(slc_engine *engine, const slc_world_desc *desc,
                               const slc_kernels *kernels) {
    slc_heap *heaps = engine->heaps;
    const uint32_t thread_count = slc_jobs_get_thread_count(desc->jobs);
    slc_writes_init(&engine->writes, &engine->store, &heaps[HEAP_SCRATCH], kernels);
    engine->step.store = &engine->store;
    engine->step.writes = &engine->writes;
    engine->step.heap = &heaps[HEAP_PAIRS];
    engine->step.thread_count = thread_count;
    engine->step.simd = desc->simd;
    engine->step.pair_limit = desc->pair_limit ? desc->pair_limit : DEFAULT_PAIR_LIMIT;
    engine->queries.jobs = desc->jobs;
    engine->queries.simd = desc->simd;
    SLC_TRY(slc_store_init(&engine->store, (version_heaps){&heaps[HEAP_BODIES], &heaps[HEAP_TREES]},
                           desc));
    engine->contacts =
        slc_contacts_create(&(contact_inputs){.heap = &heaps[HEAP_CONTACTS],
                                              .step = &engine->step,
                                              .world = &engine->world,
                                              .narrowphase = engine->narrowphase,
                                              .narrowphase_context = desc->narrowphase_context,
                                              .cached_narrowphase = desc->cached_narrowphase,
                                              .margin = desc->margin,
                                              .contact_tolerance = desc->contact_tolerance,
                                              .manifold_limit = desc->manifold_limit,
                                              .simd = desc->simd,
                                              .thread_count = thread_count});
    return engine->contacts ? slc_observers_create(engine) : result_out_of_memory();
}

static slc_result create_world(const slc_world_desc *desc, slc_world **world) {
    SLC_REQUIRE(world);
    slc_world_desc given = desc ? *desc : (slc_world_desc){0};
    SLC_TRY(slc_validate_size(given.margin, "margin"));
    SLC_TRY(slc_validate_size(value_or_default(given.contact_tolerance, 0), "contact_tolerance"));
    if (given.narrowphase && given.cached_narrowphase) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "cached_narrowphase",
                            "is given with `narrowphase`, whose place it takes");
    }
    if (!slc_simd_resolve(&given.simd)) {
        return result_error(SLC_ERROR_UNSUPPORTED, "simd", "is not a path that this machine has");
    }
    const slc_kernels *kernels = SLC_WIDEST_KERNELS_FOR(slc_kernels, given.simd);
    slc_heap heap;
    SLC_TRY(slc_heap_init(&heap, &given.allocator));
    slc_engine *engine = slc_heap_allocate_zeroed(&heap, sizeof *engine);
    if (!engine) {
        return result_out_of_memory();
    }
    engine->heaps[HEAP_WORLD] = heap;
    for (uint32_t owner = HEAP_WORLD + 1; owner < HEAP_COUNT; owner++) {
        engine->heaps[owner].allocator = heap.allocator;
    }
    engine->world = (slc_world){engine, ORDER_OUTSIDE_CALLBACKS};
    slc_jobs_retain(given.jobs);
    engine->jobs = given.jobs;
    engine->narrowphase =
        given.narrowphase || given.cached_narrowphase ? given.narrowphase : slc_narrowphase_collide;
    const slc_result result = create_parts(engine, &given, kernels);
    if (slc_failed(result)) {
        slc_world_destroy(&engine->world);
    } else {
        *world = &engine->world;
    }
    return result;
}

slc_result slc_world_create(const slc_world_desc *desc, slc_world **world) {
    RETURN_IN_STANDARD_MODE(create_world(desc, world));
}

void slc_world_destroy(slc_world *world) {
    if (!world) {
        return;
    }
    slc_engine *engine = world->engine;
    slc_observers_destroy(engine);
    slc_contacts_destroy(engine->contacts);
    slc_step_state_free(&engine->step);
    slc_writes_free(&engine->writes);
    slc_store_free(&engine->store);
    slc_world_identity_release(engine->identity);
    slc_jobs_release(engine->jobs);
    slc_heap_release(&engine->heaps[HEAP_WORLD], engine, sizeof *engine);
}

slc_simd slc_world_get_simd(const slc_world *world) {
    return world ? world->engine->queries.simd : SLC_SIMD_AUTO;
}

/* ---- At rest ---- */

slc_result slc_engine_lock_settled(slc_engine *engine) {
    SLC_TRY(slc_store_lock_at_rest(&engine->store));
    if (slc_chunks_any_held(&engine->writes)) {
        slc_writer_lock_release(&engine->store.lock);
        return result_error(SLC_ERROR_WRONG_STATE, "world", "has a chunk open");
    }
    return result_ok();
}

slc_result slc_world_set_pair_limit(slc_world *world, uint32_t pair_limit) {
    SLC_REQUIRE(world);
    slc_engine *engine = world->engine;
    SLC_TRY(slc_store_lock_at_rest(&engine->store));
    engine->step.pair_limit = pair_limit ? pair_limit : DEFAULT_PAIR_LIMIT;
    slc_store_unlock(&engine->store);
    return result_ok();
}

slc_result slc_world_get_origin(const slc_world *world, double origin[3]) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(origin);
    slc_writer_lock_acquire(&world->engine->store.lock);
    memcpy(origin, world->engine->origin, sizeof world->engine->origin);
    slc_writer_lock_release(&world->engine->store.lock);
    return result_ok();
}

slc_result slc_world_set_rules(slc_world *world, slc_rules *rules) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(rules);
    SLC_TRY(slc_engine_lock_settled(world->engine));
    const float_mode host = float_mode_enter();
    const slc_result result = slc_replace_rules(&world->engine->writes, rules);
    float_mode_leave(host);
    slc_store_unlock(&world->engine->store);
    return result;
}

static slc_result shift(slc_engine *engine, slc_position offset) {
    SLC_TRY(slc_shift_bodies(&engine->writes, offset));
    for (uint32_t axis = 0; axis < 3; axis++) {
        engine->origin[axis] += (double)position_axis(offset, axis);
    }
    slc_contacts_shift(engine->contacts, offset);
    slc_observe_shift(engine, offset);
    return result_ok();
}

slc_result slc_world_shift_origin(slc_world *world, slc_position offset) {
    SLC_REQUIRE(world);
    SLC_TRY(slc_engine_lock_settled(world->engine));
    const float_mode host = float_mode_enter();
    const slc_result result = shift(world->engine, offset);
    step_forget_shortcuts(&world->engine->step);
    float_mode_leave(host);
    slc_store_unlock(&world->engine->store);
    return result;
}
