/* sluice-bench stress: the main thread stages and steps the swarm, and checks its pairs, while
 * other threads query, move and stream. */
#include "cli/output.h"
#include "commands/commands.h"
#include "peers/rival.h"
#include "stress/model.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    DEFAULT_SECONDS = 10,
    LEAST_STEPS = 16,
    THREADS_A_ROLE = 2,
    ROLE_COUNT = 3,
    ACTS_BETWEEN_NAPS = 64
};

typedef struct side_thread {
    pthread_t thread;
    bool (*act)(actor *a);
    actor actor;
} side_thread;

static const char *const operation_names[OPERATION_COUNT] = {
    "queries",          "reads",          "moves",          "layer_changes", "adds", "removes",
    "chunks_committed", "chunks_aborted", "deferred_writes"};

/* Waking from a nap preempts another thread, which mixes them well even on few cores. */
static void *keep_acting(void *context) {
    side_thread *t = context;
    /* Relaxed: the join orders everything else. */
    while (!atomic_load_explicit(&t->actor.model->stop, memory_order_relaxed)) {
        if (!t->act(&t->actor) || roll(&t->actor, ACTS_BETWEEN_NAPS) == 0) {
            nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
        }
    }
    return NULL;
}

static void start_threads(model *m, side_thread *threads) {
    static bool (*const roles[ROLE_COUNT])(actor *) = {act_as_reader, act_as_mover,
                                                       act_as_streamer};
    for (uint32_t k = 0; k < ROLE_COUNT * THREADS_A_ROLE; k++) {
        threads[k] = (side_thread){.act = roles[k % ROLE_COUNT],
                                   .actor = {m, k / ROLE_COUNT, mix(mix(m->seed) + k), {0}}};
        int error = pthread_create(&threads[k].thread, NULL, keep_acting, &threads[k]);
        if (error) {
            fail(EXIT_RUN_FAILED, "cannot start a thread: %s", strerror(error));
        }
    }
}

/* The swarm's own pairs are checked against a baseline, and all pairs against the events. */
typedef struct referee {
    rival *baseline;
    uint32_t first_slot; /* of the swarm, which was added in order to an empty world */
    uint64_t standing;   /* the sum of a hash of each pair that has begun and not ended */
} referee;

static uint64_t hash_of_pair(slc_body a, slc_body b) {
    return mix(mix(a.id) + b.id);
}

static void check_step(const model *m, referee *r) {
    slc_events events = slc_world_get_pair_events(m->world);
    for (uint32_t k = 0; k < events.ended_count; k++) {
        r->standing -= hash_of_pair(events.ended[k].a, events.ended[k].b);
    }
    for (uint32_t k = 0; k < events.began_count; k++) {
        r->standing += hash_of_pair(events.began[k].a, events.began[k].b);
    }
    slc_pair_list pairs = slc_world_get_pairs(m->world);
    uint64_t listed = 0;
    pair_digest of_swarm = {0};
    for (uint32_t k = 0; k < pairs.count; k++) {
        slc_pair pair = pairs.items[k];
        listed += hash_of_pair(pair.a, pair.b);
        uint32_t a = slc_body_get_slot(pair.a) - r->first_slot;
        uint32_t b = slc_body_get_slot(pair.b) - r->first_slot;
        if (a < m->swarm_count && b < m->swarm_count) {
            digest_add(&of_swarm, pair_key(a, b));
        }
    }
    rival_step(r->baseline, of_swarm);
    if (listed != r->standing || r->baseline->disagreements > 0) {
        fail(EXIT_RUN_FAILED, "wrong answer: the pairs of step %u are not those of %s",
             m->swarm.steps - 1, listed != r->standing ? "the events" : "the baseline");
    }
}

void command_stress(const options *o) {
    scene_desc what = o->scene;
    what.kind = scene_find("swarm");
    model m;
    model_create(&m, &what, &o->driver, THREADS_A_ROLE);
    referee r = {.baseline = rival_create(&peer_multi_box_pruning, &what, false, &m.swarm),
                 .first_slot = slc_body_get_slot(m.swarm.driver->handles[0])};
    check_step(&m, &r);
    side_thread threads[ROLE_COUNT * THREADS_A_ROLE];
    start_threads(&m, threads);

    double start = clock_ms(), length = 1000 * (o->seconds > 0 ? o->seconds : DEFAULT_SECONDS);
    while (m.swarm.steps < SCENE_MAX_STEPS &&
           (m.swarm.steps < LEAST_STEPS || clock_ms() - start < length)) {
        play_step(&m.swarm);
        post(&m.steps, m.swarm.steps);
        check_step(&m, &r);
        output_progress(o, "second", (uint32_t)((clock_ms() - start) / 1000),
                        (uint32_t)(length / 1000));
    }
    atomic_store_explicit(&m.stop, true, memory_order_relaxed);
    uint64_t done[OPERATION_COUNT] = {0};
    for (uint32_t k = 0; k < ROLE_COUNT * THREADS_A_ROLE; k++) {
        pthread_join(threads[k].thread, NULL);
        for (uint32_t what_done = 0; what_done < OPERATION_COUNT; what_done++) {
            done[what_done] += threads[k].actor.done[what_done];
        }
    }

    cJSON *results = output_create();
    output_scene(results, &what);
    output_machine(results, m.world, m.swarm.driver->jobs);
    output_measure(results, "seconds", (clock_ms() - start) / 1000);
    output_count(results, "steps", m.swarm.steps);
    for (uint32_t k = 0; k < OPERATION_COUNT; k++) {
        output_count(results, operation_names[k], done[k]);
    }
    output_finish(results, o);
    rival_destroy(r.baseline);
    model_destroy(&m);
}
