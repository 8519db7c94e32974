/* sluice-bench simulate: Jolt's solver moves the bodies, and Sluice is given the same poses before
 * each of its updates. The two take turns, so that both meet the same noise and cold caches. */
#include "cli/fail.h"
#include "cli/output.h"
#include "commands/commands.h"
#include "harness/meter.h"
#include "harness/statistics.h"
#include "harness/tally.h"
#include "peers/solver.h"
#include "profile/profile.h"

#include <sluice/contact.h>
#include <stdlib.h>

#ifdef BENCH_HAS_JOLT

/* Jolt's default speculative contact distance. */
#define MARGIN 0.02f

/* Pairs of bodies that touch, of which one is awake. */
typedef struct touch_counts {
    uint64_t sluice, jolt, both;
} touch_counts;

typedef struct follower {
    const options *options;
    memory_meter meter;
    simulation *simulation;
    solver *solver;
    driver *driver;
    tally tally;
    statistics *statistics;
    profile *profile;

    /* From the last step of the warm-up on, which counts as the first. */
    timing sluice_ms, stage_ms, jolt_ms, update_ms, ratios;

    /* Summed over the timed steps. */
    touch_counts touching;
    uint64_t staged, pairs, contacts, rungs[SLC_RUNG_COUNT];
} follower;

static int compare_keys(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static void count_touching(touch_counts *counts, slc_contact_list contacts, solver_update update) {
    key_list *jolt = update.touching;
    if (jolt->count > 0) {
        qsort(jolt->keys, jolt->count, sizeof *jolt->keys, compare_keys);
    }
    for (size_t k = 0; k < jolt->count; k++) {
        counts->jolt += k == 0 || jolt->keys[k] != jolt->keys[k - 1];
    }
    for (const slc_contact *c = contacts.items; c < contacts.items + contacts.count; c++) {
        uint64_t key = pair_key((uint32_t)c->user_data_a, (uint32_t)c->user_data_b);
        counts->sluice += update.tested[c->user_data_a] || update.tested[c->user_data_b];
        counts->both +=
            jolt->count > 0 && bsearch(&key, jolt->keys, jolt->count, sizeof key, compare_keys);
    }
}

static void follow_step(follower *f) {
    const frame *now = &f->simulation->frame;
    slc_world *world = f->driver->world;
    uint32_t step = now->step, staged = now->moved_count;
    uint32_t warm_up = f->simulation->kind->warm_up_steps;
    if (step + 1 == warm_up) {
        f->statistics = f->options->statistics ? statistics_create(world, true) : NULL;
        f->profile = profile_start(f->options, world);
    }
    double ms = driver_step(f->driver, now);
    solver_update update = solver_advance(f->solver);
    uint64_t pairs = tally_step(&f->tally, world).count;
    if (step + 1 >= warm_up) {
        timing_add(&f->sluice_ms, ms);
        timing_add(&f->stage_ms, f->driver->write_ms);
        timing_add(&f->jolt_ms, update.collision_ms);
        timing_add(&f->update_ms, update.whole_ms);
        timing_add(&f->ratios, update.collision_ms / ms);
        profile_add_step(f->profile, ms);
    }
    if (f->statistics) {
        statistics_add_step(f->statistics);
    }
    if (step >= warm_up) {
        slc_contact_list contacts = slc_world_get_contacts(world);
        count_touching(&f->touching, contacts, update);
        f->staged += staged;
        f->pairs += pairs;
        f->contacts += contacts.count;
        statistics_add_rungs(world, f->rungs);
    }
    output_progress(f->options, "step", step + 1, warm_up + f->options->steps);
}

static timing_summary take_summary(timing *times) {
    timing_summary summary = timing_summarise(times, times->count);
    timing_free(times);
    return summary;
}

static void output_mean(const follower *f, cJSON *object, const char *key, uint64_t sum) {
    output_count(object, key, (sum + f->options->steps / 2) / f->options->steps);
}

static cJSON *gather_results(follower *f) {
    cJSON *results = output_create();
    cJSON_AddStringToObject(results, "simulation", f->simulation->kind->name);
    output_count(results, "bodies", f->simulation->dynamic_count);
    output_count(results, "seed", f->simulation->seed);
    output_machine(results, f->driver->world, f->driver->jobs);
    output_count(results, "warm_up_steps", f->simulation->kind->warm_up_steps);
    output_count(results, "steps", f->options->steps);
    output_mean(f, results, "staged_per_step", f->staged);
    output_mean(f, results, "pairs_per_step", f->pairs);
    output_mean(f, results, "contacts_per_step", f->contacts);
    output_hash(results, "order_hash", f->tally.order_hash);
    size_t peak = atomic_load(&f->meter.peak_bytes);
    output_count(results, "peak_bytes", peak);
    output_measure(results, "peak_bytes_per_contact",
                   (double)peak * f->options->steps / (double)f->contacts);

    timing_summary sluice = take_summary(&f->sluice_ms), jolt = take_summary(&f->jolt_ms);
    output_measure(results, "times_jolt", jolt.mean / sluice.mean);
    output_measure(results, "times_jolt_p50", take_summary(&f->ratios).p50);
    output_measure(results, "stage_ms", take_summary(&f->stage_ms).mean);
    output_measure(results, "jolt_update_ms", take_summary(&f->update_ms).mean);
    output_times(results, "step_ms", sluice);
    output_times(results, "jolt_collision_ms", jolt);

    cJSON *touching = cJSON_AddObjectToObject(results, "touching");
    output_mean(f, touching, "sluice", f->touching.sluice);
    output_mean(f, touching, "jolt", f->touching.jolt);
    output_mean(f, touching, "both", f->touching.both);
    cJSON *rungs = cJSON_AddObjectToObject(results, "rungs");
    for (uint32_t rung = 0; rung < SLC_RUNG_COUNT; rung++) {
        output_mean(f, rungs, rung_names[rung], f->rungs[rung]);
    }
    if (f->statistics) {
        statistics_finish(f->statistics, results);
    }
    profile_finish(f->profile, results);
    cJSON_AddStringToObject(results, "note",
                            "Jolt's collision jobs run on one thread. They include setting up "
                            "constraints, and leave out computing bounds.");
    return results;
}

/* Jolt rounds corners off and keeps old manifolds, so a few pairs may differ. */
static void require_agreement(touch_counts counts, uint32_t steps) {
    uint64_t most = counts.sluice > counts.jolt ? counts.sluice : counts.jolt;
    if (most - counts.both > most / 10 + steps) {
        fail(EXIT_RUN_FAILED, "Sluice and Jolt differ on more than a tenth of the touching pairs");
    }
}

static void simulate(const options *o, const simulation_kind *kind) {
    follower f = {.options = o};
    slc_allocator allocator = memory_allocator(&f.meter);
    driver_desc desc = o->driver;
    desc.route = ROUTE_NONE;
    desc.margin = MARGIN;
    f.simulation = simulation_create(kind, o->scene.bodies, o->scene.seed, allocator);
    f.solver = solver_create(f.simulation);
    f.driver = driver_create(&desc, &f.simulation->frame, allocator);
    while (f.simulation->frame.step < kind->warm_up_steps + o->steps) {
        follow_step(&f);
    }
    output_finish(gather_results(&f), o);
    tally_free(&f.tally);
    driver_destroy(f.driver);
    solver_destroy(f.solver);
    simulation_destroy(f.simulation);
    require_agreement(f.touching, o->steps);
}

#endif

void command_simulate(const options *o) {
    const simulation_kind *kind = simulation_find(o->operand);
    if (!kind) {
        fail(EXIT_BAD_INPUT, "unknown simulation '%s'; see --help", o->operand);
    }
#ifdef BENCH_HAS_JOLT
    simulate(o, kind);
#else
    fail(EXIT_BAD_INPUT, "simulate needs Jolt, and this build has none: run ./dev peers, then "
                         "./dev build");
#endif
}
