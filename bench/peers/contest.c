/* The sides take turns, so that a machine whose speed drifts favours none of them. */
#include "peers/contest.h"

#include "harness/tally.h"
#include "peers/rival.h"

#include <math.h>

enum {
    QUERIES_A_TURN = 20000,
    DEFAULT_SECONDS = 20
};

typedef struct contest {
    const options *options;
    play sluice;
    timing times;
    tally tally;
    pair_digest digests[STEPS_A_TURN];
    rival *rivals[MAX_RIVALS];
    uint32_t rival_count;
    const char *dissenter;
} contest;

static void step_sluice(contest *c) {
    uint32_t step = c->sluice.steps;
    timing_add(&c->times, play_step(&c->sluice));
    c->digests[step % STEPS_A_TURN] = tally_step(&c->tally, c->sluice.driver->world);
}

/* A rival that has used up its time stops, and is compared over the steps that it made. */
static void take_turns(contest *c, uint32_t end) {
    const options *o = c->options;
    while (c->sluice.steps < end) {
        step_sluice(c);
    }
    double allowed_ms = 1000 * (o->seconds > 0 ? o->seconds : DEFAULT_SECONDS);
    for (uint32_t k = 0; k < c->rival_count; k++) {
        rival *r = c->rivals[k];
        if (r->total_ms > allowed_ms) {
            continue;
        }
        while (r->times.count < end) {
            rival_step(r, c->digests[r->times.count % STEPS_A_TURN]);
            output_progress(o, o->scene.kind->name, r->times.count, o->steps);
        }
        if (r->kind->work == FINDS_CONTACTS) {
            rival_check_contacts(r, &c->sluice);
        }
    }
}

static void add_verdict(contest *c, cJSON *row, const rival *r, bool agrees) {
    cJSON_AddBoolToObject(row, "agrees", agrees);
    c->dissenter = agrees ? c->dissenter : r->kind->name;
}

static cJSON *add_competitor(cJSON *rows, const char *name, peer_work work, uint32_t threads,
                             const timing *times, uint64_t found) {
    static const char *const finds[] = {"pairs", "fat pairs", "contacts"};
    cJSON *row = output_row(rows);
    cJSON_AddStringToObject(row, "name", name);
    output_count(row, "threads", threads);
    output_count(row, "steps", times->count);
    output_count(row, "found", found);
    cJSON_AddStringToObject(row, "finds", finds[work]);
    output_times(row, "step_ms", timing_summarise(times, times->count));
    return row;
}

static void add_steps(contest *c, cJSON *rows) {
    bool shaped = c->sluice.frame->has_shapes;
    uint32_t threads = slc_jobs_get_thread_count(c->sluice.driver->jobs);
    add_competitor(rows, "sluice", shaped ? FINDS_CONTACTS : FINDS_PAIRS, threads, &c->times,
                   shaped ? c->tally.contacts : c->tally.pairs.count);
    for (uint32_t k = 0; k < c->rival_count; k++) {
        const rival *r = c->rivals[k];
        cJSON *row = add_competitor(rows, r->kind->name, r->kind->work,
                                    r->kind->serial ? 1 : threads, &r->times, r->total_found);
        add_verdict(c, row, r, r->disagreements == 0);
        if (shaped == (r->kind->work == FINDS_CONTACTS)) {
            output_measure(row, "times_slower",
                           timing_summarise(&r->times, r->times.count).mean /
                               timing_summarise(&c->times, r->times.count).mean);
        }
    }
}

/* A ray that grazes a body may go either way, so one in a thousand may differ. A turned shape's
 * bounds are each library's own choice, so then only the totals of the boxes' hits are compared. */
static bool answers_agree(const contest *c, const query_set *set, const query_answers *ours,
                          const query_answers *theirs) {
    uint32_t other_rays = 0, other_boxes = 0;
    double our_hits = 0, their_hits = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        float tolerance = 0.001f + set->probes[i].length * 1e-5f;
        other_rays += !(fabsf(ours->distances[i] - theirs->distances[i]) <= tolerance);
        other_boxes += ours->box_hits[i] != theirs->box_hits[i];
        our_hits += ours->box_hits[i];
        their_hits += theirs->box_hits[i];
    }
    bool boxes_agree =
        c->sluice.frame->spins ? fabs(our_hits - their_hits) <= our_hits / 4 + 8 : other_boxes == 0;
    return boxes_agree && other_rays <= (set->count + 999) / 1000;
}

static cJSON *add_answers(cJSON *rows, const char *name, const query_answers *answers,
                          uint32_t count) {
    cJSON *row = output_row(rows);
    cJSON_AddStringToObject(row, "name", name);
    output_answers(row, answers, count);
    return row;
}

static void compare_queries(contest *c, const rival *r, cJSON *rows) {
    const options *o = c->options;
    const slc_world *world = c->sluice.driver->world;
    query_set set = query_set_create(world, o->query_count, o->scene.seed);
    query_answers ours = query_answers_create(&set), theirs = query_answers_create(&set);
    r->kind->before_queries(r->peer);
    for (uint32_t first = 0; first < set.count; first += QUERIES_A_TURN) {
        uint32_t end = set.count - first > QUERIES_A_TURN ? first + QUERIES_A_TURN : set.count;
        query_set_ask_singly(&set, world, first, end, &ours);
        rival_ask_singly(r, &set, first, end, &theirs);
        output_progress(o, "queries", end, set.count);
    }
    query_set_ask_in_batches(&set, world, &ours);
    rival_ask_in_parallel(r, &set, &theirs);
    add_answers(rows, "sluice", &ours, set.count);
    cJSON *row = add_answers(rows, r->kind->name, &theirs, set.count);
    add_verdict(c, row, r, answers_agree(c, &set, &ours, &theirs));
    query_answers_free(&theirs);
    query_answers_free(&ours);
    query_set_free(&set);
}

/* The first that has queries, and has reached the last step. */
static const rival *query_rival(const contest *c) {
    for (uint32_t k = 0; k < c->rival_count; k++) {
        if (c->rivals[k]->kind->cast_rays && c->rivals[k]->times.count == c->options->steps) {
            return c->rivals[k];
        }
    }
    return NULL;
}

const char *contest_hold(const options *o, cJSON *object) {
    contest c = {.options = o, .sluice = play_start(&o->scene, &o->driver, (slc_allocator){0})};
    const peer_kind *kinds[MAX_RIVALS];
    c.rival_count = rival_choose(o->peers, c.sluice.frame, kinds);
    step_sluice(&c);
    for (uint32_t k = 0; k < c.rival_count; k++) {
        c.rivals[k] = rival_create(kinds[k], &o->scene, o->driver.shared_trees, &c.sluice);
    }
    for (uint32_t first = 0; first < o->steps; first += STEPS_A_TURN) {
        take_turns(&c, o->steps - first > STEPS_A_TURN ? first + STEPS_A_TURN : o->steps);
    }
    output_scene(object, &o->scene);
    output_machine(object, c.sluice.driver->world, c.sluice.driver->jobs);
    add_steps(&c, cJSON_AddArrayToObject(object, "competitors"));
    if (o->query_count > 0 && query_rival(&c)) {
        compare_queries(&c, query_rival(&c), cJSON_AddArrayToObject(object, "queries"));
    }
    for (uint32_t k = 0; k < c.rival_count; k++) {
        rival_destroy(c.rivals[k]);
    }
    tally_free(&c.tally);
    timing_free(&c.times);
    play_end(&c.sluice);
    return c.dissenter;
}
