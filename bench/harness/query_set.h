/* The query benchmark's rays and boxes, and Sluice's answers to them. */
#ifndef BENCH_HARNESS_QUERY_SET_H
#define BENCH_HARNESS_QUERY_SET_H

#include "harness/frame.h"

/* The ray goes from `from` along `path`. The box is around `from`. */
typedef struct probe {
    slc_position from;
    slc_vec3 path;
    float length;
} probe;

static inline slc_bounds probe_box(const probe *p) {
    slc_vec3 half = {2, 2, 2};
    return bounds_around(p->from, half);
}

typedef struct query_set {
    probe *probes;
    uint32_t count;
    uint32_t body_count; /* no box can hit more */
} query_set;

#define RAY_MISSED (-1.0f)

typedef struct query_answers {
    float *distances;
    uint32_t *box_hits;
    double rays_ms, boxes_ms, batch_rays_ms, batch_boxes_ms;
} query_answers;

query_set query_set_create(const slc_world *world, uint32_t count, uint64_t seed);
void query_set_free(query_set *set);

query_answers query_answers_create(const query_set *set);
void query_answers_free(query_answers *answers);

/* One call for each of the probes from `first` up to `end`. It adds to the answers' times. */
void query_set_ask_singly(const query_set *set, const slc_world *world, uint32_t first,
                          uint32_t end, query_answers *answers);

/* One batch of all the rays, and one of all the boxes. It exits unless they agree with `answers`.
 */
void query_set_ask_in_batches(const query_set *set, const slc_world *world, query_answers *answers);

#endif
