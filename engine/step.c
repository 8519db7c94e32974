/* The step: its phases in order, and the loop that drives them for the world's jobs or the host. */
#include "base/assert.h"
#include "base/result.h"
#include "engine/engine.h"

static slc_result plan_phase(slc_engine *engine, slc_phase_plan *plan) {
    switch (engine->driver.phase) {
    /* staged poses -> bounds -> refit or rebuild each tree -> publish */
    case PHASE_BOUNDS:
        return slc_bounds_plan(&engine->step, plan);
    case PHASE_REFIT:
        return slc_refit_plan(&engine->step, plan);
    case PHASE_REBUILD:
        return slc_rebuild_plan(&engine->step, plan);
    case PHASE_PUBLISH:
        return slc_publish_plan(&engine->step, plan);
    /* -> pair search: tree filter, layer filter, motion, groups and exclusions */
    case PHASE_SEARCH:
        return slc_search_plan(&engine->step, plan);
    /* -> pairs in canonical order, merged with the last step's */
    case PHASE_ORDER:
        return slc_order_plan(&engine->step, plan);
    case PHASE_PAIRS:
        return slc_pair_events_plan(&engine->step, plan);
    /* -> pair hook, shape filter, narrow phase, listener */
    case PHASE_MOTION:
        return slc_motion_plan(engine->contacts, plan);
    case PHASE_SCREEN:
        return slc_screen_plan(engine->contacts, plan);
    case PHASE_CONTACTS:
        return slc_update_plan(engine->contacts, plan);
    /* -> contacts, begin and end events */
    case PHASE_EVENTS:
        return slc_lists_plan(engine->contacts, plan);
    /* Nothing can fail any more, so the new results replace the last step's. */
    default:
        slc_pairs_accept(&engine->step);
        slc_contacts_accept(engine->contacts);
        engine->step_count++;
        return result_ok();
    }
}

static void run_phase(slc_engine *engine, uint32_t task) {
    const uint32_t count = engine->driver.plan.task_count;
    switch (engine->driver.phase) {
    case PHASE_BOUNDS:
        slc_bounds_run(&engine->step, task, count);
        break;
    case PHASE_REFIT:
        slc_refit_run(&engine->step, task, count);
        break;
    case PHASE_REBUILD:
        slc_rebuild_run(&engine->step, task, count);
        break;
    case PHASE_SEARCH:
        slc_search_run(&engine->step, task, count);
        break;
    case PHASE_ORDER:
        slc_order_run(&engine->step, task, count);
        break;
    case PHASE_PAIRS:
        slc_pair_events_run(&engine->step, task, count);
        break;
    case PHASE_MOTION:
        slc_motion_run(engine->contacts, task, count);
        break;
    case PHASE_SCREEN:
        slc_screen_run(engine->contacts, task);
        break;
    case PHASE_CONTACTS:
        slc_update_run(engine->contacts, task);
        break;
    default:
        SLC_ASSERT(engine->driver.phase == PHASE_EVENTS);
        slc_lists_run(engine->contacts, task);
        break;
    }
}

/* ---- Beginning and ending ---- */

static slc_result begin(slc_engine *engine, bool commit_only) {
    SLC_TRY(slc_store_lock_at_rest(&engine->store));
    if (!commit_only && !slc_keep_house(engine)) {
        slc_pairs_clear_events(&engine->step);
        slc_contacts_discard(engine->contacts);
        slc_store_unlock(&engine->store);
        return result_out_of_memory();
    }
    writer_lock_set_stepping(&engine->store.lock, true);
    /* Pairs that are past a lowered limit must still fail the step. */
    const bool idle = !slc_step_has_changes(&engine->step) &&
                      slc_pairs_get(&engine->step).count <= engine->step.pair_limit;
    slc_store_unlock(&engine->store);

    slc_step_driver *driver = &engine->driver;
    driver->phase = idle ? PHASE_MOTION : PHASE_BOUNDS;
    driver->plan = (slc_phase_plan){0};
    driver->commit_only = commit_only;
    slc_observe_leaving_step(engine);
    if (!commit_only) {
        slc_step_state_begin(&engine->step, idle);
        slc_observe_step_begin(engine);
    }
    return result_ok();
}

/* Once this unlocks, another thread may step or destroy the world. */
static void end(slc_engine *engine, slc_result result) {
    SLC_ASSERT(writer_lock_is_stepping(&engine->store.lock));
    const bool is_step = !engine->driver.commit_only;
    if (is_step && slc_failed(result)) {
        slc_pairs_clear_events(&engine->step);
        slc_contacts_discard(engine->contacts);
    }
    if (is_step) {
        slc_observe_step_end(engine, result);
    }
    slc_writer_lock_acquire(&engine->store.lock);
    if (is_step && !slc_failed(result)) {
        slc_bounds_forget_changes(&engine->step);
    }
    slc_writes_apply_deferred(&engine->writes);
    slc_builder_sweep(&engine->writes);
    writer_lock_set_stepping(&engine->store.lock, false);
    slc_writer_lock_release(&engine->store.lock);
}

/* ---- Tasks ---- */

enum {
    TASK_DONE,
    TASK_WAITING,
    TASK_RUNNING
};

static uint64_t zone_begin(slc_engine *engine, uint32_t task, uint32_t worker) {
    const slc_step_driver *driver = &engine->driver;
    return driver->commit_only ? 0 : slc_observe_zone_begin(engine, driver->phase, task, worker);
}

static void zone_end(slc_engine *engine, uint32_t task, uint32_t worker, uint64_t token) {
    const slc_step_driver *driver = &engine->driver;
    if (!driver->commit_only) {
        slc_observe_zone_end(engine, driver->phase, task, worker, token);
    }
}

/* A task that is run twice, or that does not exist, does nothing. */
static void run_task(uint32_t task, uint32_t worker, void *context) {
    slc_engine *engine = context;
    slc_step_driver *driver = &engine->driver;
    uint8_t waiting = TASK_WAITING;
    /* Acquire pairs with offer_tasks, so even a late duplicate sees the plan that it runs. */
    if (task >= SLC_MAX_TASKS ||
        !atomic_compare_exchange_strong_explicit(&driver->progress[task], &waiting, TASK_RUNNING,
                                                 memory_order_acquire, memory_order_relaxed)) {
        return;
    }
    const float_mode host = float_mode_enter();
    const uint64_t token = zone_begin(engine, task, worker);
    run_phase(engine, task);
    zone_end(engine, task, worker, token);
    float_mode_leave(host);
    /* Release pairs with the acquire in tasks_are_done. */
    atomic_store_explicit(&driver->progress[task], TASK_DONE, memory_order_release);
}

static bool tasks_are_done(const slc_step_driver *driver) {
    for (uint32_t task = 0; task < driver->plan.task_count; task++) {
        if (atomic_load_explicit(&driver->progress[task], memory_order_acquire) != TASK_DONE) {
            return false;
        }
    }
    return true;
}

static slc_task_set offer_tasks(slc_engine *engine) {
    SLC_ASSERT(engine->driver.plan.task_count <= SLC_MAX_TASKS);
    slc_step_driver *driver = &engine->driver;
    for (uint32_t task = 0; task < driver->plan.task_count; task++) {
        /* Release: the plan is written before a task can be claimed. */
        atomic_store_explicit(&driver->progress[task], TASK_WAITING, memory_order_release);
    }
    return (slc_task_set){run_task, engine, driver->plan.task_count, slc_phase_name(driver->phase)};
}

/* ---- Driving ---- */

static slc_result plan_until_tasks(slc_engine *engine) {
    SLC_ASSERT(tasks_are_done(&engine->driver));
    slc_step_driver *driver = &engine->driver;
    slc_phase_plan *plan = &driver->plan;
    const slc_phase_id last = driver->commit_only ? PHASE_PUBLISH : PHASE_FINISH;
    do {
        if (plan->round > 0 && !plan->again) {
            driver->phase++;
            plan->round = 0;
        }
        *plan = (slc_phase_plan){.round = plan->round, .last_task_count = plan->task_count};
        if (driver->phase > last) {
            break;
        }
        const uint64_t token = zone_begin(engine, SLC_NO_INDEX, 0);
        const slc_result result = plan_phase(engine, plan);
        zone_end(engine, SLC_NO_INDEX, 0, token);
        SLC_TRY(result);
        plan->round++;
    } while (plan->task_count == 0);
    return result_ok();
}

/* Gives the next tasks, or ends the step and gives none. */
static slc_result advance(slc_engine *engine, slc_task_set *tasks) {
    const float_mode host = float_mode_enter();
    const slc_result result = plan_until_tasks(engine);
    if (slc_failed(result) || engine->driver.plan.task_count == 0) {
        *tasks = (slc_task_set){0};
        end(engine, result);
    } else {
        *tasks = offer_tasks(engine);
    }
    float_mode_leave(host);
    return result;
}

static slc_result run_on_jobs(slc_engine *engine, bool commit_only) {
    SLC_TRY(begin(engine, commit_only));
    slc_task_set tasks;
    slc_result result = advance(engine, &tasks);
    while (tasks.count > 0) {
        (void)slc_jobs_run(engine->jobs, &tasks);
        result = advance(engine, &tasks);
    }
    return result;
}

slc_result slc_world_step(slc_world *world) {
    SLC_REQUIRE(world);
    return run_on_jobs(world->engine, false);
}

slc_result slc_world_commit(slc_world *world) {
    SLC_REQUIRE(world);
    return run_on_jobs(world->engine, true);
}

/* Release pairs with the acquire in slc_world_advance_step, which may be on another thread. */
static void hand_out(slc_engine *engine) {
    atomic_store_explicit(&engine->driver.handed_out, true, memory_order_release);
}

static slc_result advance_by_hand(slc_engine *engine, slc_task_set *tasks) {
    const slc_result result = advance(engine, tasks);
    if (tasks->count > 0) {
        hand_out(engine);
    }
    return result;
}

slc_result slc_world_begin_step(slc_world *world, slc_task_set *tasks) {
    SLC_REQUIRE(tasks);
    *tasks = (slc_task_set){0};
    SLC_REQUIRE(world);
    SLC_TRY(begin(world->engine, false));
    return advance_by_hand(world->engine, tasks);
}

slc_result slc_world_advance_step(slc_world *world, slc_task_set *tasks) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(tasks);
    slc_step_driver *driver = &world->engine->driver;
    if (!atomic_exchange_explicit(&driver->handed_out, false, memory_order_acquire)) {
        return result_error(SLC_ERROR_WRONG_STATE, "world",
                            "has no step that slc_world_begin_step began");
    }
    if (!tasks_are_done(driver)) {
        hand_out(world->engine);
        return result_error(SLC_ERROR_WRONG_STATE, "tasks", "have not all been run");
    }
    return advance_by_hand(world->engine, tasks);
}
