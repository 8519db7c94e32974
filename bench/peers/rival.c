/* Times a competitor, and checks what it finds. */
#include "peers/rival.h"

#include <math.h>
#include <sluice/contact.h>
#include <sluice/query.h>
#include <stdlib.h>
#include <string.h>

/* Jolt reuses the contacts of bodies that moved less than 1 mm and turned less than 2 degrees. */
#define CONTACT_BAND 0.002f
#define CONTACT_BAND_A_METRE 0.035f

static const peer_kind *const built_in[] = {
#ifdef BENCH_HAS_JOLT
    &peer_jolt_pairs,      &peer_jolt_contacts,    &peer_jolt_rounded_contacts,
#endif
#ifdef BENCH_HAS_BULLET
    &peer_bullet,
#endif
    &peer_sweep_and_prune, &peer_multi_box_pruning};

#define BUILT_IN_COUNT (sizeof built_in / sizeof *built_in)
_Static_assert(BUILT_IN_COUNT <= MAX_RIVALS, "MAX_RIVALS must cover every peer");

/* A bit for each peer of that name. */
static uint32_t peers_named(const char *name, size_t length) {
    uint32_t set = 0;
    for (uint32_t k = 0; k < BUILT_IN_COUNT; k++) {
        const char *known = built_in[k]->name;
        set |= (uint32_t)(strlen(known) == length && strncmp(known, name, length) == 0) << k;
    }
    if (!set) {
        fail(EXIT_BAD_INPUT,
             "--peers: '%.*s' is not built in; there are sap and mbp, and after "
             "./dev peers, jolt, jolt-rounded and bullet",
             (int)length, name);
    }
    return set;
}

uint32_t rival_choose(const char *names, const frame *first, const peer_kind *chosen[MAX_RIVALS]) {
    uint32_t wanted = names ? 0 : UINT32_MAX, count = 0;
    while (names) {
        size_t length = strcspn(names, ",");
        wanted |= peers_named(names, length);
        names = names[length] ? names + length + 1 : NULL;
    }
    for (uint32_t k = 0; k < BUILT_IN_COUNT; k++) {
        if ((wanted >> k & 1) && (!built_in[k]->suits || built_in[k]->suits(first))) {
            chosen[count++] = built_in[k];
        }
    }
    return count;
}

const peer_kind *rival_jolt(void) {
#ifdef BENCH_HAS_JOLT
    return &peer_jolt_pairs;
#else
    return NULL;
#endif
}

static void next_frame(rival *r) {
    r->frame = scene_frame(r->scene, r->times.count);
    if (r->kind->work != FINDS_CONTACTS) {
        scene_bound_shapes(r->scene);
    }
}

rival *rival_create(const peer_kind *kind, const scene_desc *what, bool shared_trees,
                    const play *sluice) {
    rival *r = allocate(1, sizeof *r);
    r->kind = kind;
    r->scene = scene_create(what, (slc_allocator){0});
    r->jobs = sluice->driver->jobs;
    next_frame(r);
    r->peer =
        kind->create(&(peer_desc){.frame = r->frame,
                                  .jobs = r->jobs,
                                  .found = r->found,
                                  .pair_count = slc_world_get_pairs(sluice->driver->world).count,
                                  .shared_trees = shared_trees});
    return r;
}

void rival_destroy(rival *r) {
    r->kind->destroy(r->peer);
    for (uint32_t task = 0; task < PEER_TASKS; task++) {
        free(r->found[task].keys);
    }
    timing_free(&r->times);
    scene_destroy(r->scene);
    free(r);
}

/* No peer is told of groups, so their pairs are dropped here, as are those that are only near. */
static void check_pairs(rival *r, pair_digest expected) {
    const frame *f = r->frame;
    pair_digest digest = {0};
    for (const key_list *list = r->found; list < r->found + PEER_TASKS; list++) {
        r->total_found += list->count;
        for (size_t k = 0; k < list->count; k++) {
            uint32_t a = (uint32_t)(list->keys[k] >> 32), b = (uint32_t)list->keys[k];
            bool only_near =
                r->kind->work == FINDS_FAT_PAIRS && !bounds_overlap(&f->bounds[a], &f->bounds[b]);
            if (!only_near && !scene_joins(f, a, b)) {
                digest_add(&digest, list->keys[k]);
            }
        }
    }
    r->disagreements += !digests_equal(digest, expected);
}

static int ascending(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

/* Two compounds may have several manifolds. */
static void sort_and_merge(key_list *list) {
    if (list->count == 0) {
        return;
    }
    qsort(list->keys, list->count, sizeof *list->keys, ascending);
    size_t kept = 1;
    for (size_t k = 1; k < list->count; k++) {
        list->keys[kept] = list->keys[k];
        kept += list->keys[k] != list->keys[kept - 1];
    }
    list->count = kept;
}

void rival_step(rival *r, pair_digest expected) {
    next_frame(r);
    for (uint32_t task = 0; task < PEER_TASKS; task++) {
        r->found[task].count = 0;
    }
    if (r->kind->before_step) {
        r->kind->before_step(r->peer);
    }
    double start = clock_ms();
    r->kind->step(r->peer);
    double ms = clock_ms() - start;
    timing_add(&r->times, ms);
    r->total_ms += ms;
    if (r->kind->after_step) {
        r->kind->after_step(r->peer);
    }
    if (r->kind->work == FINDS_CONTACTS) {
        sort_and_merge(r->found);
        r->total_found += r->found->count;
    } else {
        check_pairs(r, expected);
    }
}

static float reach_of(const frame *f, uint32_t i) {
    slc_vec3 half = f->bodies[i].half_size;
    return sqrtf(half.x * half.x + half.y * half.y + half.z * half.z);
}

static bool barely_touch(const rival *r, uint64_t key) {
    const frame *f = r->frame;
    uint32_t a = (uint32_t)(key >> 32), b = (uint32_t)key;
    slc_shape_test test = {.shape_a = f->bodies[a].shape,
                           .shape_b = f->bodies[b].shape,
                           .pose_a = f->poses[a],
                           .pose_b = f->poses[b]};
    slc_shape_test_result result;
    require(slc_shapes_test(&test, &result));
    float band = CONTACT_BAND;
    if (f->spins) {
        band += CONTACT_BAND_A_METRE * fmaxf(reach_of(f, a), reach_of(f, b));
    }
    return result.found && result.distance <= band && result.distance >= -band - r->kind->rounding;
}

void rival_check_contacts(rival *r, const play *sluice) {
    slc_contact_list contacts = slc_world_get_contacts(sluice->driver->world);
    key_list ours = {0};
    for (uint32_t k = 0; k < contacts.count; k++) {
        const slc_contact *contact = &contacts.items[k];
        key_list_add(&ours,
                     pair_key((uint32_t)contact->user_data_a, (uint32_t)contact->user_data_b));
    }
    sort_and_merge(&ours);
    const key_list *theirs = r->found;
    for (size_t i = 0, j = 0; i < ours.count || j < theirs->count;) {
        uint64_t our = i < ours.count ? ours.keys[i] : UINT64_MAX;
        uint64_t their = j < theirs->count ? theirs->keys[j] : UINT64_MAX;
        r->disagreements += our != their && !barely_touch(r, our < their ? our : their);
        i += our <= their;
        j += their <= our;
    }
    free(ours.keys);
}

void rival_ask_singly(const rival *r, const query_set *set, uint32_t first, uint32_t end,
                      query_answers *answers) {
    double start = clock_ms();
    r->kind->cast_rays(r->peer, set->probes + first, end - first, answers->distances + first);
    double middle = clock_ms();
    r->kind->overlap_boxes(r->peer, set->probes + first, end - first, answers->box_hits + first);
    answers->boxes_ms += clock_ms() - middle;
    answers->rays_ms += middle - start;
}

typedef struct parallel_queries {
    const rival *rival;
    const query_set *set;
    query_answers *answers;
    bool rays;
} parallel_queries;

static void query_task(uint32_t task, uint32_t worker, void *context) {
    (void)worker;
    const parallel_queries *q = context;
    const rival *r = q->rival;
    uint32_t first = q->set->count * task / PEER_TASKS;
    uint32_t count = q->set->count * (task + 1) / PEER_TASKS - first;
    if (q->rays) {
        r->kind->cast_rays(r->peer, q->set->probes + first, count, q->answers->distances + first);
    } else {
        r->kind->overlap_boxes(r->peer, q->set->probes + first, count,
                               q->answers->box_hits + first);
    }
}

static double time_in_parallel(parallel_queries q) {
    double start = clock_ms();
    require(slc_jobs_run(q.rival->jobs, &(slc_task_set){query_task, &q, PEER_TASKS, "queries"}));
    return clock_ms() - start;
}

void rival_ask_in_parallel(const rival *r, const query_set *set, query_answers *answers) {
    answers->batch_rays_ms = time_in_parallel((parallel_queries){r, set, answers, true});
    answers->batch_boxes_ms = time_in_parallel((parallel_queries){r, set, answers, false});
}
