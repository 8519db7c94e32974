/* sluice-bench stress: the main thread stages and steps the swarm, checks its pairs, saves and
 * rolls back, while other threads query, walk characters, move, stream and edit shapes. */
#include "cli/output.h"
#include "commands/commands.h"
#include "peers/rival.h"
#include "stress/model.h"

#include <pthread.h>
#include <sluice/netcode.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    DEFAULT_SECONDS = 10,
    LEAST_STEPS = 16,
    THREADS_A_ROLE = 2,
    ROLE_COUNT = 4,
    STEPS_A_ROLLBACK = 7,
    ACTS_BETWEEN_NAPS = 64
};

typedef struct side_thread {
    pthread_t thread;
    bool (*act)(actor *a);
    actor actor;
    pthread_mutex_t turn; /* held while it acts, or to keep it from acting */
} side_thread;

static const char *const operation_names[OPERATION_COUNT] = {"queries",
                                                             "reads",
                                                             "moves",
                                                             "layer_changes",
                                                             "adds",
                                                             "removes",
                                                             "chunks_committed",
                                                             "chunks_aborted",
                                                             "deferred_writes",
                                                             "shape_edits",
                                                             "character_moves",
                                                             "snapshot_queries"};

/* Waking from a nap preempts another thread, which mixes them well even on few cores. */
static void *keep_acting(void *context) {
    side_thread *t = context;
    /* Relaxed: the join orders everything else. */
    while (!atomic_load_explicit(&t->actor.model->stop, memory_order_relaxed)) {
        pthread_mutex_lock(&t->turn);
        const bool acted = t->act(&t->actor);
        pthread_mutex_unlock(&t->turn);
        if (!acted || roll(&t->actor, ACTS_BETWEEN_NAPS) == 0) {
            nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
        }
    }
    return NULL;
}

static void start_threads(model *m, side_thread *threads) {
    static bool (*const roles[ROLE_COUNT])(actor *) = {act_as_reader, act_as_mover, act_as_streamer,
                                                       act_as_editor};
    for (uint32_t k = 0; k < ROLE_COUNT * THREADS_A_ROLE; k++) {
        threads[k] = (side_thread){.act = roles[k % ROLE_COUNT],
                                   .actor = {m, k / ROLE_COUNT, mix(mix(m->seed) + k), {0}}};
        pthread_mutex_init(&threads[k].turn, NULL);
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
        if (a < m->swarm.frame->body_count && b < m->swarm.frame->body_count) {
            digest_add(&of_swarm, pair_key(a, b));
        }
    }
    rival_step(r->baseline, of_swarm);
    if (listed != r->standing || r->baseline->disagreements > 0) {
        fail(EXIT_RUN_FAILED, "wrong answer: the pairs of step %u are not those of %s",
             m->swarm.steps - 1, listed != r->standing ? "the events" : "the baseline");
    }
}

/* ---- Snapshots ---- */

static void keep_snapshot(model *m) {
    kept_snapshot *kept = &m->kept[m->swarm.steps % KEPT_SNAPSHOTS];
    if (pthread_rwlock_trywrlock(&kept->lock) == 0) {
        require(
            slc_world_save_with(m->world, &(slc_save_desc){.skip_static = true}, &kept->snapshot));
        kept->step = m->swarm.steps - 1;
        pthread_rwlock_unlock(&kept->lock);
    }
}

static void hold_writers(side_thread *threads, int (*lock_or_unlock)(pthread_mutex_t *)) {
    for (uint32_t k = 0; k < ROLE_COUNT * THREADS_A_ROLE; k++) {
        if (threads[k].act != act_as_reader) {
            lock_or_unlock(&threads[k].turn);
        }
    }
}

static uint64_t hash_of_world(const model *m) {
    uint64_t hash;
    require(slc_world_get_hash(m->world, NULL, &hash));
    return hash;
}

/* Makes the next step twice. A restore would undo the writers' work, so they wait; but the readers
 * go on, since either side of it is a step that they allow for. The two kinds of snapshot take
 * turns. */
static void step_with_rollback(model *m, side_thread *threads, slc_snapshot **snapshot) {
    hold_writers(threads, pthread_mutex_lock);
    require(slc_world_save_with(m->world, &(slc_save_desc){.skip_static = m->swarm.steps % 2},
                                snapshot));
    play_step(&m->swarm);
    const uint64_t first = hash_of_world(m);
    require(slc_world_restore(m->world, *snapshot));
    driver_step(m->swarm.driver, m->swarm.frame);
    if (hash_of_world(m) != first) {
        fail(EXIT_RUN_FAILED, "wrong answer: step %u differs after a rollback", m->swarm.steps - 1);
    }
    hold_writers(threads, pthread_mutex_unlock);
}

void command_stress(const options *o) {
    scene_desc what = o->scene;
    what.kind = what.kind ? what.kind : scene_find("swarm");
    /* The one is searched at every step, and the other is slow enough to keep its near pairs. */
    if (what.kind != scene_find("swarm") && what.kind != scene_find("pile")) {
        fail(EXIT_BAD_INPUT, "stress takes the scene swarm or pile, not %s", what.kind->name);
    }
    model m;
    model_create(&m, &what, &o->driver, THREADS_A_ROLE);
    referee r = {.baseline = rival_create(&peer_multi_box_pruning, &what, false, &m.swarm),
                 .first_slot = slc_body_get_slot(m.swarm.driver->handles[0])};
    check_step(&m, &r);
    side_thread threads[ROLE_COUNT * THREADS_A_ROLE];
    start_threads(&m, threads);

    slc_snapshot *rolled_back = NULL;
    uint64_t rollbacks = 0;
    double start = clock_ms(), length = 1000 * (o->seconds > 0 ? o->seconds : DEFAULT_SECONDS);
    while (m.swarm.steps < SCENE_MAX_STEPS &&
           (m.swarm.steps < LEAST_STEPS || clock_ms() - start < length)) {
        terraces_before_step(&m);
        if (m.swarm.steps % STEPS_A_ROLLBACK == 0) {
            step_with_rollback(&m, threads, &rolled_back);
            rollbacks++;
        } else {
            play_step(&m.swarm);
        }
        post(&m.steps, m.swarm.steps);
        check_step(&m, &r);
        check_terrace_contacts(&m);
        keep_snapshot(&m);
        output_progress(o, "second", (uint32_t)((clock_ms() - start) / 1000),
                        (uint32_t)(length / 1000));
    }
    atomic_store_explicit(&m.stop, true, memory_order_relaxed);
    uint64_t done[OPERATION_COUNT] = {0};
    for (uint32_t k = 0; k < ROLE_COUNT * THREADS_A_ROLE; k++) {
        pthread_join(threads[k].thread, NULL);
        pthread_mutex_destroy(&threads[k].turn);
        for (uint32_t what_done = 0; what_done < OPERATION_COUNT; what_done++) {
            done[what_done] += threads[k].actor.done[what_done];
        }
    }

    cJSON *results = output_create();
    output_scene(results, &what);
    output_machine(results, m.world, m.swarm.driver->jobs);
    output_measure(results, "seconds", (clock_ms() - start) / 1000);
    output_count(results, "steps", m.swarm.steps);
    output_count(results, "rollbacks", rollbacks);
    for (uint32_t k = 0; k < OPERATION_COUNT; k++) {
        output_count(results, operation_names[k], done[k]);
    }
    output_finish(results, o);
    slc_snapshot_destroy(rolled_back);
    rival_destroy(r.baseline);
    model_destroy(&m);
}
