/* sluice-bench characters: the same walkers, with the same inputs, in Sluice and in Jolt. The two
 * take turns, so that both meet the same noise and cold caches. */
#include "cli/fail.h"
#include "cli/output.h"
#include "commands/commands.h"
#include "harness/hash.h"
#include "peers/walkers.h"

#include <math.h>
#include <sluice/character.h>
#include <stdlib.h>
#include <string.h>

/* Long enough for all to land. */
#define WARM_UP_STEPS 90u

/* What one library's walkers did in the timed steps. Their paths part, but not these totals. */
typedef struct walk_totals {
    timing ms;
    double metres;
    uint64_t grounded;
    slc_position *last;
} walk_totals;

typedef struct stroll {
    uint32_t count;
    town place;
    slc_world *world;
    town_input *inputs;
    float *rises;
    slc_character_desc *descs;
    slc_character_result *results, *batch_results;
    walk_totals sluice, jolt;
    timing batch_ms;
    uint64_t at_walls, hash;
} stroll;

static void note_walker(walk_totals *totals, uint32_t walker, slc_position at, bool grounded,
                        bool is_timed) {
    if (is_timed) {
        totals->metres +=
            hypot((double)(at.x - totals->last[walker].x), (double)(at.z - totals->last[walker].z));
        totals->grounded += grounded;
    }
    totals->last[walker] = at;
}

static void step_sluice(stroll *s, bool is_timed) {
    for (uint32_t i = 0; i < s->count; i++) {
        const town_input input = s->inputs[i];
        s->rises[i] = town_next_rise(s->results[i].hit_ceiling ? 0 : s->rises[i],
                                     s->results[i].grounded, input);
        s->descs[i].displacement =
            (slc_vec3){input.velocity_x * TOWN_FRAME_SECONDS, s->rises[i] * TOWN_FRAME_SECONDS,
                       input.velocity_z * TOWN_FRAME_SECONDS};
    }
    const double start = clock_ms();
    for (uint32_t i = 0; i < s->count; i++) {
        require(slc_character_move(s->world, &s->descs[i], &s->results[i]));
    }
    if (is_timed) {
        timing_add(&s->sluice.ms, clock_ms() - start);
    }
}

/* The same moves again, as one batch, and then the frame's end. */
static void finish_step(stroll *s, bool is_timed) {
    const double start = clock_ms();
    require(slc_character_move_batch(s->world, s->descs, s->count, 0, s->batch_results));
    if (is_timed) {
        timing_add(&s->batch_ms, clock_ms() - start);
    }
    for (uint32_t i = 0; i < s->count; i++) {
        const slc_character_result *moved = &s->results[i];
        if (memcmp(&moved->position, &s->batch_results[i].position, sizeof moved->position) != 0) {
            fail(EXIT_RUN_FAILED, "the batch and a single call differ for walker %u", i);
        }
        uint64_t bits;
        memcpy(&bits, &moved->position, sizeof bits);
        s->hash = mix(s->hash ^ bits);
        s->at_walls += is_timed && moved->hit_wall;
        note_walker(&s->sluice, i, moved->position, moved->grounded, is_timed);
        slc_character_continue(&s->descs[i], moved);
    }
}

static void walk(stroll *s, const options *o) {
#ifdef BENCH_HAS_JOLT
    jolt_walkers *jolt = jolt_walkers_create(&s->place, s->count);
#endif
    for (uint32_t step = 0; step <= WARM_UP_STEPS + o->steps; step++) {
        /* A summary leaves out the first time that it is given. */
        const bool is_timed = step >= WARM_UP_STEPS;
        for (uint32_t i = 0; i < s->count; i++) {
            s->inputs[i] = town_get_input(&s->place, i, step);
        }
        step_sluice(s, is_timed);
#ifdef BENCH_HAS_JOLT
        const double ms = jolt_walkers_step(jolt, s->inputs);
        if (is_timed) {
            timing_add(&s->jolt.ms, ms);
        }
        for (uint32_t i = 0; i < s->count; i++) {
            slc_position at;
            const bool grounded = jolt_walkers_get(jolt, i, &at);
            note_walker(&s->jolt, i, at, grounded, is_timed);
        }
#endif
        finish_step(s, is_timed);
        output_progress(o, "step", step, WARM_UP_STEPS + o->steps);
    }
#ifdef BENCH_HAS_JOLT
    jolt_walkers_destroy(jolt);
#endif
}

/* Returns the mean time of a step. */
static double output_totals(cJSON *results, const char *key, const stroll *s,
                            const walk_totals *totals) {
    cJSON *object = cJSON_AddObjectToObject(results, key);
    const timing_summary times = timing_summarise(&totals->ms, totals->ms.count);
    const double moves = (double)s->count * totals->ms.count;
    output_measure(object, "move_us", times.mean * 1000 / s->count);
    output_measure(object, "step_p99_ms", times.p99);
    output_measure(object, "metres_per_s", totals->metres / moves / TOWN_FRAME_SECONDS);
    output_measure(object, "grounded_share", (double)totals->grounded / moves);
    return times.mean;
}

static cJSON *gather_results(const stroll *s, const options *o, const slc_jobs *jobs) {
    cJSON *results = output_create();
    output_count(results, "characters", s->count);
    output_count(results, "town_bodies", s->place.body_count);
    output_count(results, "seed", s->place.seed);
    output_count(results, "steps", o->steps);
    output_machine(results, s->world, jobs);
    output_hash(results, "order_hash", s->hash);
    output_measure(results, "at_walls_share", (double)s->at_walls / s->count / s->batch_ms.count);
    output_measure(results, "batch_move_us",
                   timing_summarise(&s->batch_ms, s->batch_ms.count).mean * 1000 / s->count);
    const double sluice_ms = output_totals(results, "sluice", s, &s->sluice);
    if (s->jolt.ms.count) {
        output_measure(results, "times_jolt",
                       output_totals(results, "jolt", s, &s->jolt) / sluice_ms);
    }
    return results;
}

void command_characters(const options *o) {
    const uint32_t count = o->scene.bodies;
    stroll s = {.count = count,
                .place = town_create(count, o->scene.seed),
                .inputs = allocate(count, sizeof *s.inputs),
                .rises = allocate(count, sizeof *s.rises),
                .descs = allocate(count, sizeof *s.descs),
                .results = allocate(count, sizeof *s.results),
                .batch_results = allocate(count, sizeof *s.results),
                .sluice.last = allocate(count, sizeof(slc_position)),
                .jolt.last = allocate(count, sizeof(slc_position))};
    slc_jobs *jobs;
    require(slc_jobs_create(&(slc_jobs_desc){.thread_count = o->driver.threads}, &jobs));
    require(slc_world_create(&(slc_world_desc){.jobs = jobs, .simd = o->driver.simd}, &s.world));
    require(slc_bodies_add(s.world, s.place.bodies, s.place.body_count, 0, NULL));
    require(slc_world_step(s.world));
    for (uint32_t i = 0; i < count; i++) {
        s.descs[i] =
            (slc_character_desc){s.place.capsule, town_get_start(&s.place, i),
                                 .step_height = TOWN_STEP_HEIGHT, .max_slope = TOWN_MAX_SLOPE};
    }
    walk(&s, o);
    output_finish(gather_results(&s, o, jobs), o);

    slc_world_destroy(s.world);
    slc_jobs_release(jobs);
    town_destroy(&s.place);
    timing_free(&s.sluice.ms);
    timing_free(&s.jolt.ms);
    timing_free(&s.batch_ms);
    void *blocks[] = {s.inputs,        s.rises,       s.descs,    s.results,
                      s.batch_results, s.sluice.last, s.jolt.last};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        free(blocks[i]);
    }
}
