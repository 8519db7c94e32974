/* sluice-bench rollback: saves before each step, then restores and makes the step again. */
#include "cli/fail.h"
#include "cli/output.h"
#include "commands/commands.h"
#include "harness/play.h"
#include "harness/tally.h"

#include <stdlib.h>
#include <string.h>

typedef struct rollback {
    play play;
    tally tally;
    slc_snapshot *snapshot;
    slc_body *saved_handles;
    timing steps, saves, restores, repeats;
} rollback;

static uint64_t hash_of_step(rollback *r) {
    r->tally.order_hash = 0;
    tally_step(&r->tally, r->play.driver->world);
    return r->tally.order_hash;
}

static void step_twice(rollback *r) {
    driver *d = r->play.driver;
    size_t handles_size = r->play.frame->body_count * sizeof *d->handles;
    memcpy(r->saved_handles, d->handles, handles_size);
    double start = clock_ms();
    require(slc_world_save(d->world, &r->snapshot));
    timing_add(&r->saves, clock_ms() - start);
    timing_add(&r->steps, play_step(&r->play));
    uint64_t first_hash = hash_of_step(r);

    start = clock_ms();
    require(slc_world_restore(d->world, r->snapshot));
    timing_add(&r->restores, clock_ms() - start);
    memcpy(d->handles, r->saved_handles, handles_size);
    timing_add(&r->repeats, driver_step(d, r->play.frame));
    if (hash_of_step(r) != first_hash) {
        fail(EXIT_RUN_FAILED, "step %u gave other results after a restore", r->play.frame->step);
    }
}

static double add_times(cJSON *results, const char *key, timing *times) {
    timing_summary summary = timing_summarise(times, times->count);
    output_times(results, key, summary);
    timing_free(times);
    return summary.mean;
}

void command_rollback(const options *o) {
    scene_desc what = o->scene;
    what.kind = what.kind ? what.kind : scene_find("swarm");
    rollback r = {.play = play_start(&what, &o->driver, (slc_allocator){0})};
    r.saved_handles = allocate(r.play.frame->body_count, sizeof *r.saved_handles);
    while (r.play.steps < o->steps) {
        step_twice(&r);
        output_progress(o, "step", r.play.steps, o->steps);
    }
    cJSON *results = output_create();
    output_scene(results, &what);
    output_machine(results, r.play.driver->world, r.play.driver->jobs);
    output_count(results, "steps", o->steps);
    double step = add_times(results, "step_ms", &r.steps);
    double save = add_times(results, "save_ms", &r.saves);
    double restore = add_times(results, "restore_ms", &r.restores);
    add_times(results, "step_after_restore_ms", &r.repeats);
    output_measure(results, "save_in_steps", save / step);
    output_measure(results, "restore_in_steps", restore / step);
    output_finish(results, o);
    slc_snapshot_destroy(r.snapshot);
    free(r.saved_handles);
    tally_free(&r.tally);
    play_end(&r.play);
}
