/* The stress run's queries, each checked against the model. */
#include "cli/fail.h"
#include "stress/model.h"

#include <inttypes.h>
#include <sluice/netcode.h>
#include <string.h>

enum {
    MAX_HITS = 4096
};

typedef struct answer {
    slc_query_kind kind;
    uint32_t count;
    slc_hit hits[MAX_HITS];
} answer;

static void ask(actor *a, slc_query query, answer *out) {
    query.mode = SLC_QUERY_MODE_ALL;
    slc_query_result result = {.hits = out->hits, .capacity = MAX_HITS};
    require(slc_world_query(a->model->world, &query, &result));
    if (result.overflow) {
        fail(EXIT_RUN_FAILED, "wrong answer: a small query has over %d hits", MAX_HITS);
    }
    a->done[DID_QUERY]++;
    out->kind = query.kind;
    out->count = result.count;
}

static void ask_box(actor *a, slc_position first, slc_position last, answer *out) {
    ask(a, (slc_query){.kind = SLC_QUERY_BOUNDS_BOX, .bounds = {first, last}}, out);
}

/* A query of any kind that touches `centre`, and stays within 1 of it. */
static void ask_at(actor *a, slc_position centre, answer *out) {
    static const slc_query_kind kinds[] = {SLC_QUERY_RAY,           SLC_QUERY_POINT,
                                           SLC_QUERY_SWEEP,         SLC_QUERY_OVERLAP,
                                           SLC_QUERY_BOUNDS_RAY,    SLC_QUERY_BOUNDS_SWEPT_BOX,
                                           SLC_QUERY_BOUNDS_POINT,  SLC_QUERY_BOUNDS_BOX,
                                           SLC_QUERY_BOUNDS_SPHERE, SLC_QUERY_BOUNDS_ORIENTED_BOX};
    slc_query query = {.kind = kinds[roll(a, sizeof kinds / sizeof *kinds)],
                       .position = centre,
                       .direction = {0, -1, 0},
                       .length = 1,
                       .rotation = {0, 0.6f, 0, 0.8f},
                       .half_size = {0.125f, 0.125f, 0.125f},
                       .radius = 0.25f};
    if (query.kind == SLC_QUERY_SWEEP || query.kind == SLC_QUERY_OVERLAP) {
        query.shape = a->model->probe_shape;
    }
    bool casts = query.kind == SLC_QUERY_RAY || query.kind == SLC_QUERY_SWEEP ||
                 query.kind == SLC_QUERY_BOUNDS_RAY || query.kind == SLC_QUERY_BOUNDS_SWEPT_BOX;
    query.position.y += casts ? 0.75f : 0;
    query.bounds = bounds_around(query.position, query.half_size);
    ask(a, query, out);
}

static uint32_t count_tagged(const answer *found, uint64_t tag) {
    uint32_t count = 0;
    for (uint32_t k = 0; k < found->count; k++) {
        count += found->hits[k].user_data == tag;
    }
    return count;
}

static void expect(const answer *found, uint64_t tag, uint32_t least, uint32_t most,
                   const char *what) {
    uint32_t count = count_tagged(found, tag);
    if (count < least || count > most) {
        fail(EXIT_RUN_FAILED,
             "wrong answer: a query of kind %d found %s (%" PRIx64 ") %u times, not %u to %u",
             (int)found->kind, what, tag, count, least, most);
    }
}

static void check_fixed(actor *a, answer *found) {
    uint32_t k = roll(a, FIXED_COUNT);
    ask_at(a, fixed_centre(a->model, k), found);
    expect(found, fixed_tag(k), 1, 1, "a fixed body");
}

static slc_bounds read_bounds(actor *a, slc_body body) {
    slc_body_desc desc;
    require(slc_body_get(a->model->world, body, &desc));
    a->done[DID_READ]++;
    return desc.bounds;
}

static bool same_bounds(slc_bounds x, slc_bounds y) {
    return memcmp(&x, &y, sizeof x) == 0;
}

static void check_walker(actor *a, answer *found) {
    const model *m = a->model;
    uint32_t k = roll(a, m->walker_count), spot = roll(a, WALKER_SPOTS);
    const walker *w = &m->walkers[k];
    ask_box(a, walker_centre(m, k, 0), walker_centre(m, k, WALKER_SPOTS - 1), found);
    expect(found, walker_tag(k), 1, 1, "a moving body");

    uint32_t first = peek(&w->applied);
    slc_bounds seen = read_bounds(a, w->body);
    ask_at(a, walker_centre(m, k, spot), found);
    uint32_t last = peek(&w->issued);
    bool whole = false, may_be_there = false;
    for (uint32_t move = first; move <= last && !(whole && may_be_there); move++) {
        whole |= same_bounds(seen, walker_bounds(m, k, move));
        may_be_there |= move % WALKER_SPOTS == spot;
    }
    if (!whole) {
        fail(EXIT_RUN_FAILED, "wrong answer: a moving body's bounds fit none of moves %u to %u",
             first, last);
    }
    expect(found, walker_tag(k), may_be_there && first == last, may_be_there,
           "a moved body at one spot");
}

static void check_chunk(actor *a, answer *found) {
    const model *m = a->model;
    uint32_t k = roll(a, m->chunk_count);
    uint32_t first = peek(&m->chunks[k].phase), generation = first / CHUNK_STATES;
    generation -= generation > 0 && roll(a, 4) == 0;
    uint32_t size = roll(a, 2) ? CHUNK_SIZE : 1;
    if (size == CHUNK_SIZE) {
        ask_box(a, chunk_centre(m, k, generation, 0),
                chunk_centre(m, k, generation, CHUNK_SIZE - 1), found);
    } else {
        ask_at(a, chunk_centre(m, k, generation, roll(a, CHUNK_SIZE)), found);
    }
    uint32_t last = peek(&m->chunks[k].phase), absent = generation * CHUNK_STATES;
    bool surely = first == last && first == absent + CHUNK_PRESENT;
    bool maybe = last > absent && first < absent + CHUNK_STATES;
    uint64_t tag = chunk_tag(k, generation);
    expect(found, tag, surely ? size : 0, maybe ? size : 0, "a streamed body");
    if (method_of(generation) != CHUNK_SINGLY && count_tagged(found, tag) > 0) {
        expect(found, tag, size, size, "a body of one bulk write");
    }
}

static void check_swarm_body(actor *a) {
    const model *m = a->model;
    uint32_t i = roll(a, m->swarm_count), step = peek(&m->steps) - 1;
    slc_bounds seen = read_bounds(a, m->swarm.driver->handles[i]);
    for (uint32_t last = peek(&m->steps); step <= last; step++) {
        if (same_bounds(seen, scene_bounds_at(m->scene, i, step))) {
            return;
        }
    }
    fail(EXIT_RUN_FAILED, "wrong answer: the bounds of body %u fit no step near %u", i, step);
}

static slc_bounds box_in_swarm(actor *a) {
    return bounds_around(fixed_centre(a->model, roll(a, FIXED_COUNT)), (slc_vec3){3, 3, 3});
}

static bool hits_fit_step(const model *m, const answer *found, const slc_bounds *box,
                          uint32_t step) {
    pair_digest seen = {0}, right = {0};
    for (uint32_t k = 0; k < found->count; k++) {
        if (found->hits[k].user_data < m->swarm_count) {
            digest_add(&seen, found->hits[k].user_data);
        }
    }
    for (uint32_t i = 0; i < m->swarm_count; i++) {
        slc_bounds bounds = scene_bounds_at(m->scene, i, step);
        if (bounds_overlap(&bounds, box)) {
            digest_add(&right, i);
        }
    }
    return digests_equal(seen, right);
}

/* A query sees one version, so all its hits must fit one and the same step. */
static void check_swarm_box(actor *a, answer *found) {
    const model *m = a->model;
    const slc_bounds box = box_in_swarm(a);
    uint32_t step = peek(&m->steps) - 1;
    ask_box(a, box.min, box.max, found);
    uint32_t last = peek(&m->steps);
    for (; step <= last; step++) {
        if (hits_fit_step(m, found, &box, step)) {
            return;
        }
    }
    fail(EXIT_RUN_FAILED, "wrong answer: the hits of a box fit no step near %u", last);
}

static void check_past_box(actor *a, answer *found) {
    kept_snapshot *kept = &a->model->kept[roll(a, KEPT_SNAPSHOTS)];
    if (pthread_rwlock_tryrdlock(&kept->lock) != 0) {
        return;
    }
    const slc_query query = {.kind = SLC_QUERY_BOUNDS_BOX, .bounds = box_in_swarm(a)};
    slc_query_result result = {.hits = found->hits, .capacity = MAX_HITS};
    const bool is_saved = kept->snapshot != NULL;
    const uint32_t step = kept->step;
    if (is_saved) {
        require(slc_snapshot_query(kept->snapshot, &query, &result));
        a->done[DID_QUERY_PAST]++;
    }
    pthread_rwlock_unlock(&kept->lock);
    found->count = result.count;
    if (is_saved && !hits_fit_step(a->model, found, &query.bounds, step)) {
        fail(EXIT_RUN_FAILED,
             "wrong answer: the hits of a box in a snapshot are not those of step %u", step);
    }
}

bool act_as_reader(actor *a) {
    answer found;
    check_fixed(a, &found);
    check_walker(a, &found);
    check_chunk(a, &found);
    check_terrace(a);
    check_swarm_body(a);
    /* Its brute force costs about as much as that many of the other checks. */
    if (roll(a, a->model->swarm_count / 256 + 1) == 0) {
        (roll(a, 2) ? check_swarm_box : check_past_box)(a, &found);
    }
    return true;
}
