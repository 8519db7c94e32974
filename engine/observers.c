/* Passes what the engine does to whoever is watching. Unwatched, a zone costs two branches. */
#include "engine/observers.h"

#include "base/array.h"
#include "base/platform/compiler.h"
#include "base/platform/platform.h"
#include "base/result.h"
#include "engine/engine.h"

slc_result slc_observers_create(slc_engine *engine) {
    engine->observers =
        slc_heap_allocate_zeroed(&engine->heaps[HEAP_PROFILING], sizeof *engine->observers);
    return engine->observers ? result_ok() : result_out_of_memory();
}

void slc_observers_destroy(slc_engine *engine) {
    slc_observers *observers = engine->observers;
    slc_heap *heap = &engine->heaps[HEAP_PROFILING];
    if (!observers) {
        return;
    }
    if (observers->trace) {
        observers->trace_hooks->close(observers->trace, heap);
    }
    if (observers_capture(observers)) {
        observers->capture_hooks->close(observers_capture(observers));
    }
    slc_query_logs_destroy(observers->query_logs, heap);
    array_free(heap, observers->timeline.spans);
    slc_heap_release(heap, observers->store, sizeof *observers->store);
    slc_heap_release(heap, observers, sizeof *observers);
    engine->observers = NULL;
}

static bool is_timed(const slc_observers *observers) {
    return observers->statistics || observers->trace;
}

void slc_observe_leaving_step(slc_engine *engine) {
    slc_capture *capture = observers_capture(engine->observers);
    if (capture) {
        engine->observers->capture_hooks->leave_step(capture);
    }
}

void slc_observe_step_begin(slc_engine *engine) {
    if (is_timed(engine->observers)) {
        slc_timeline_begin(&engine->observers->timeline);
    }
}

void slc_observe_step_end(slc_engine *engine, slc_result result) {
    slc_observers *observers = engine->observers;
    if (is_timed(observers)) {
        slc_timeline_end(&observers->timeline);
    }
    if (observers->trace) {
        observers->trace_hooks->step(observers->trace, engine, &observers->timeline, result);
    }
    slc_capture *capture = observers_capture(observers);
    if (capture && !slc_failed(result)) {
        observers->capture_hooks->step(capture, engine);
    }
}

uint64_t slc_observe_zone_begin(slc_engine *engine, slc_phase_id phase, uint32_t task,
                                uint32_t worker) {
    slc_observers *observers = engine->observers;
    if (observers->zones.begin) {
        slc_zone zone = {.name = slc_phase_name(phase), .task = task, .worker = worker};
        observers->zone_tokens[min_u32(task, SLC_MAX_TASKS)] =
            observers->zones.begin(&zone, observers->zones.context);
    }
    if (!is_timed(observers)) {
        return 0;
    }
    if (task == SLC_NO_INDEX) {
        slc_timeline_make_room(&observers->timeline, &engine->heaps[HEAP_PROFILING]);
    }
    return slc_clock_ns();
}

void slc_observe_zone_end(slc_engine *engine, slc_phase_id phase, uint32_t task, uint32_t worker,
                          uint64_t token) {
    slc_observers *observers = engine->observers;
    if (is_timed(observers)) {
        slc_timeline_add(&observers->timeline, phase, task, worker, token);
    }
    if (observers->zones.end) {
        slc_zone zone = {.name = slc_phase_name(phase),
                         .task = task,
                         .worker = worker,
                         .token = observers->zone_tokens[min_u32(task, SLC_MAX_TASKS)]};
        observers->zones.end(&zone, observers->zones.context);
    }
}

void slc_observe_shift(slc_engine *engine, slc_position offset) {
    slc_capture *capture = observers_capture(engine->observers);
    if (capture) {
        engine->observers->capture_hooks->shift(capture, offset);
    }
}

void slc_observe_restore(slc_engine *engine) {
    slc_capture *capture = observers_capture(engine->observers);
    if (capture) {
        engine->observers->capture_hooks->start_over(capture);
    }
}

slc_result slc_world_set_zones(slc_world *world, const slc_zone_desc *desc) {
    SLC_REQUIRE(world);
    if (desc && !desc->begin != !desc->end) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "desc",
                            "has only one of its two callbacks");
    }
    SLC_TRY(slc_store_lock_at_rest(&world->engine->store));
    world->engine->observers->zones = desc ? *desc : (slc_zone_desc){0};
    slc_store_unlock(&world->engine->store);
    return result_ok();
}
