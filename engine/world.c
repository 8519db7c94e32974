/* A world's life and its settings. */
#include "base/validate.h"
#include "engine/engine.h"
#include "engine/write/chunk.h"

#define DEFAULT_PAIR_LIMIT 16777216u

static slc_result publish_first_version(slc_engine *engine, const slc_world_desc *desc) {
    world_version *version = slc_version_pool_take(&engine->pool, &engine->heaps[HEAP_BODIES]);
    if (!version) {
        return result_out_of_memory();
    }
    if (desc->rules) {
        slc_version_set_rules(version, desc->rules);
    } else {
        SLC_TRY(slc_rules_create_default(&desc->allocator, &version->rules));
    }
    slc_version_pool_publish(&engine->pool, version);
    return result_ok();
}

static slc_result start(slc_engine *engine, const slc_world_desc *desc) {
    engine->world = (slc_world){engine, ORDER_OUTSIDE_CALLBACKS};
    slc_jobs_retain(desc->jobs);
    engine->jobs = desc->jobs;
    engine->thread_count = slc_jobs_get_thread_count(desc->jobs);
    engine->margin = desc->margin;
    engine->narrowphase = desc->narrowphase ? desc->narrowphase : slc_narrowphase_collide;
    engine->narrowphase_context = desc->narrowphase_context;
    engine->pair_limit = desc->pair_limit ? desc->pair_limit : DEFAULT_PAIR_LIMIT;
    engine->scratch.heap = &engine->heaps[HEAP_SCRATCH];
    engine->builder.workspace =
        (build_scratch){.scratch = &engine->scratch, .kernels = engine->kernels};
    if (!slc_slots_init(&engine->slots, &engine->heaps[HEAP_BODIES])) {
        return result_out_of_memory();
    }
    SLC_TRY(publish_first_version(engine, desc));
    SLC_TRY(slc_contacts_create(engine));
    return slc_observers_create(engine);
}

slc_result slc_world_create(const slc_world_desc *desc, slc_world **world) {
    SLC_REQUIRE(world);
    const slc_world_desc given = desc ? *desc : (slc_world_desc){0};
    SLC_TRY(slc_validate_size(given.margin, "margin"));
    slc_simd simd = given.simd;
    if (!slc_simd_resolve(&simd)) {
        return result_error(SLC_ERROR_UNSUPPORTED, "simd", "is not a path that this machine has");
    }
    const slc_kernels *kernels = SLC_KERNELS_FOR(slc_kernels, simd);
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
    engine->simd = simd;
    engine->kernels = kernels;
    const slc_result result = start(engine, &given);
    if (slc_failed(result)) {
        slc_world_destroy(&engine->world);
    } else {
        *world = &engine->world;
    }
    return result;
}

static void free_step_state(slc_engine *engine) {
    slc_step_state *step = &engine->step;
    slc_heap *scratch = &engine->heaps[HEAP_SCRATCH], *pairs = &engine->heaps[HEAP_PAIRS];
    array_free(scratch, step->bounds.marks);
    array_free(scratch, step->trees.ids);
    for (uint32_t tree = 0; tree < SLC_MAX_TREES; tree++) {
        array_free(scratch, step->search.activities[tree].lanes);
    }
    slc_pair_buffer_free(&step->search.buffer, pairs);
    array_free(pairs, step->pairs.current);
    array_free(pairs, step->pairs.next);
    array_free(pairs, step->pairs.previous_index);
    array_free(pairs, step->pairs.ended_indices);
    array_free(pairs, step->pairs.began);
    array_free(pairs, step->pairs.ended);
}

void slc_world_destroy(slc_world *world) {
    if (!world) {
        return;
    }
    slc_engine *engine = world->engine;
    slc_observers_destroy(engine);
    slc_contacts_destroy(engine);
    slc_chunks_free(engine);
    slc_deferred_free(engine);
    free_step_state(engine);
    slc_builder_free(engine);
    slc_log_pool_free(engine);
    slc_version_pool_free(&engine->pool, engine_version_heaps(engine));
    slc_slots_free(&engine->slots);
    slc_exclusions_free(&engine->exclusions, &engine->heaps[HEAP_BODIES]);
    array_free(&engine->heaps[HEAP_BODIES], engine->changes);
    array_free(engine->scratch.heap, engine->scratch.lines);
    slc_world_identity_release(engine->identity);
    slc_jobs_release(engine->jobs);
    slc_heap_release(&engine->heaps[HEAP_WORLD], engine, sizeof *engine);
}

slc_simd slc_world_get_simd(const slc_world *world) {
    return world ? world->engine->simd : SLC_SIMD_AUTO;
}

/* ---- At rest ---- */

slc_result slc_engine_lock_at_rest(slc_engine *engine) {
    slc_writer_lock_acquire(&engine->lock);
    if (writer_lock_is_stepping(&engine->lock)) {
        slc_writer_lock_release(&engine->lock);
        return result_during_step();
    }
    return result_ok();
}

slc_result slc_engine_lock_settled(slc_engine *engine) {
    SLC_TRY(slc_engine_lock_at_rest(engine));
    if (slc_chunks_any_held(engine)) {
        slc_writer_lock_release(&engine->lock);
        return result_error(SLC_ERROR_WRONG_STATE, "world", "has a chunk open");
    }
    return result_ok();
}

void slc_engine_unlock(slc_engine *engine) {
    slc_writer_lock_release(&engine->lock);
}

void slc_engine_refilter_all(slc_engine *engine) {
    const world_version *version = engine_version(engine);
    for (uint32_t slot = 1; slot < version->slot_count; slot++) {
        engine_mark(engine, slot, version_generations(version)[slot] ? CHANGE_REFILTER : 0);
    }
}

slc_result slc_world_set_pair_limit(slc_world *world, uint32_t pair_limit) {
    SLC_REQUIRE(world);
    slc_engine *engine = world->engine;
    SLC_TRY(slc_engine_lock_at_rest(engine));
    engine->pair_limit = pair_limit ? pair_limit : DEFAULT_PAIR_LIMIT;
    slc_engine_unlock(engine);
    return result_ok();
}

slc_result slc_world_get_origin(const slc_world *world, double origin[3]) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(origin);
    slc_writer_lock_acquire(&world->engine->lock);
    memcpy(origin, world->engine->origin, sizeof world->engine->origin);
    slc_writer_lock_release(&world->engine->lock);
    return result_ok();
}
