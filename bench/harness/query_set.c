/* Draws the queries, and times Sluice on them. */
#include "harness/query_set.h"

#include "cli/fail.h"
#include "harness/timing.h"
#include "scenes/track.h"

#include <math.h>
#include <sluice/query.h>
#include <stdlib.h>
#include <string.h>

/* The bounds of all bodies, in the scenes' units. */
typedef struct extent {
    int64_t min[3], max[3];
} extent;

static extent world_extent(const slc_world *world, uint32_t count) {
    slc_body *bodies = allocate(count, sizeof *bodies);
    slc_world_get_bodies(world, bodies, count);
    extent all = {{INT64_MAX, INT64_MAX, INT64_MAX}, {INT64_MIN, INT64_MIN, INT64_MIN}};
    for (uint32_t k = 0; k < count; k++) {
        slc_body_desc body;
        require(slc_body_get(world, bodies[k], &body));
        for (uint32_t a = 0; a < 3; a++) {
            int64_t min = llround(component(body.bounds.min, a) * METRE);
            int64_t max = llround(component(body.bounds.max, a) * METRE);
            all.min[a] = min < all.min[a] ? min : all.min[a];
            all.max[a] = max > all.max[a] ? max : all.max[a];
        }
    }
    free(bodies);
    return all;
}

static slc_position point_in(const extent *all, uint64_t seed, uint32_t i, uint32_t k) {
    float point[3];
    for (uint32_t a = 0; a < 3; a++) {
        int64_t size = all->max[a] - all->min[a];
        point[a] = to_metres(all->min[a] + size * draw_seeded(seed, i, k + a, 0, 9999) / 9999);
    }
    return (slc_position){point[0], point[1], point[2]};
}

query_set query_set_create(const slc_world *world, uint32_t count, uint64_t seed) {
    query_set set = {allocate(count, sizeof(probe)), count, slc_world_get_bodies(world, NULL, 0)};
    extent all = world_extent(world, set.body_count);
    for (uint32_t i = 0; i < count; i++) {
        slc_position from = point_in(&all, seed, i, 900), to = point_in(&all, seed, i, 910);
        slc_vec3 path = {(float)(to.x - from.x), (float)(to.y - from.y), (float)(to.z - from.z)};
        float length = sqrtf(path.x * path.x + path.y * path.y + path.z * path.z);
        set.probes[i] = (probe){from, path, length};
    }
    return set;
}

void query_set_free(query_set *set) {
    free(set->probes);
}

/* Written once, so that no page fault is timed. */
static void *allocate_warm(size_t count, size_t size) {
    return memset(allocate(count, size), 0xFF, count * size);
}

query_answers query_answers_create(const query_set *set) {
    return (query_answers){.distances = allocate_warm(set->count, sizeof(float)),
                           .box_hits = allocate_warm(set->count, sizeof(uint32_t))};
}

void query_answers_free(query_answers *answers) {
    free(answers->box_hits);
    free(answers->distances);
}

static void aim_ray(slc_query *query, const probe *p) {
    query->position = p->from;
    query->direction = p->length > 0 ? p->path : (slc_vec3){1, 0, 0};
    query->length = p->length;
}

static float distance_of(const slc_query_result *result) {
    return result->blocked ? result->block.distance : RAY_MISSED;
}

void query_set_ask_singly(const query_set *set, const slc_world *world, uint32_t first,
                          uint32_t end, query_answers *answers) {
    slc_body *bodies = allocate_warm(set->body_count, sizeof *bodies);
    slc_query ray = {.kind = SLC_QUERY_RAY}, box = {.kind = SLC_QUERY_BOUNDS_BOX};
    slc_query_result closest = {0}, all = {.bodies = bodies, .capacity = set->body_count};
    double start = clock_ms();
    for (uint32_t i = first; i < end; i++) {
        aim_ray(&ray, &set->probes[i]);
        require(slc_world_query(world, &ray, &closest));
        answers->distances[i] = distance_of(&closest);
    }
    double middle = clock_ms();
    for (uint32_t i = first; i < end; i++) {
        box.bounds = probe_box(&set->probes[i]);
        require(slc_world_query(world, &box, &all));
        answers->box_hits[i] = all.count;
    }
    answers->boxes_ms += clock_ms() - middle;
    answers->rays_ms += middle - start;
    free(bodies);
}

static double time_batch(const slc_world *world, const slc_query *queries, uint32_t count,
                         slc_query_result *results) {
    double start = clock_ms();
    require(slc_world_query_batch(world, queries, count, 0, results));
    return clock_ms() - start;
}

void query_set_ask_in_batches(const query_set *set, const slc_world *world,
                              query_answers *answers) {
    slc_query *queries = allocate(set->count, sizeof *queries);
    slc_query_result *results = allocate(set->count, sizeof *results);
    size_t total_hits = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        aim_ray(&queries[i], &set->probes[i]);
        results[i] = (slc_query_result){0};
        total_hits += answers->box_hits[i];
    }
    answers->batch_rays_ms = time_batch(world, queries, set->count, results);

    slc_body *bodies = allocate_warm(total_hits, sizeof *bodies), *next = bodies;
    for (uint32_t i = 0; i < set->count; next += answers->box_hits[i++]) {
        if (distance_of(&results[i]) != answers->distances[i]) {
            fail(EXIT_RUN_FAILED, "ray %u has another answer in a batch than alone", i);
        }
        queries[i] =
            (slc_query){.kind = SLC_QUERY_BOUNDS_BOX, .bounds = probe_box(&set->probes[i])};
        results[i] = (slc_query_result){.bodies = next, .capacity = answers->box_hits[i]};
    }
    answers->batch_boxes_ms = time_batch(world, queries, set->count, results);
    for (uint32_t i = 0; i < set->count; i++) {
        if (results[i].count != answers->box_hits[i] || results[i].overflow) {
            fail(EXIT_RUN_FAILED, "box %u has another answer in a batch than alone", i);
        }
    }
    free(bodies);
    free(results);
    free(queries);
}
