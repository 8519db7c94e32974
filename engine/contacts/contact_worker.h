/* One task of the contact phase. It takes its pairs a window at a time, small enough to stay in the
 * nearest cache, through three passes:
 *
 *     filter    pair hook, compounds, shape filter      pairs -> tests      contact_pairs.c
 *     collide   the narrow phase, by pair of types      tests -> hits       contact_window.c
 *     record    warm starts, listener                   hits -> manifolds   contact_manifolds.c */
#ifndef SLUICE_ENGINE_CONTACTS_CONTACT_WORKER_H
#define SLUICE_ENGINE_CONTACTS_CONTACT_WORKER_H

#include "base/result.h"
#include "engine/contacts/contact_state.h"
#include "filters/group_mask.h"
#include "geometry/core/shape.h"

/* A window closes at this many pairs or tests. One pair of compounds can take it past that. */
#define WINDOW_SIZE 64u

/* A pair that changed, on its way through a window. */
typedef struct open_pair {
    slc_pair bodies;
    pair_cache *record;
    const pair_cache *last; /* never null; empty if it began */
    index_range tests;
    uint32_t flags_a, flags_b;
    uint32_t callbacks; /* SLC_BODY_WANTS_PAIR_HOOK and its like: those that apply */
    slc_response response;
    float margin;
    bool reshaped; /* nothing of `last` carries over */
} open_pair;

typedef struct part_pair {
    slc_shape_part a, b;
} part_pair;

/* Two shapes that are not compounds. */
typedef struct shape_test {
    uint32_t parts; /* index into the scratch's, or SLC_NO_INDEX for the two roots */
    uint32_t first_hit, last_hit;
    uint8_t type_a, type_b;
    bool refused;
} shape_test;

typedef struct shape_hit {
    slc_raw_manifold raw;
    uint32_t next; /* of the same test, or SLC_NO_INDEX */
} shape_hit;

/* All the pointers are arrays. Their lengths are kept in the worker. */
struct contact_scratch {
    open_pair pairs[WINDOW_SIZE];
    shape_test *tests;
    slc_shape_pair *shapes;  /* one for each test */
    slc_shape_pair *grouped; /* the same, in order of their types */
    uint32_t *group_tests;   /* the test of each of those */
    part_pair *parts;
    shape_hit *hits;
};

typedef struct contact_worker {
    slc_contact_stage *stage;
    const world_version *version;
    contact_scratch *scratch;
    uint32_t task;
    uint32_t pair_count, test_count, part_count, hit_count;
    uint32_t test_capacity, hit_capacity;
    arena_cursor cursor;
    contact_tally tally;
    slc_result result; /* after a failure the task stops at the end of its window */
} contact_worker;

static inline slc_response lower_response(slc_response response, slc_response answer) {
    return answer >= SLC_RESPONSE_IGNORE && answer < response ? answer : response;
}

static inline bool has_sensor_child(const part_pair *parts) {
    return (parts->a.flags | parts->b.flags) & SLC_CHILD_SENSOR;
}

/* Null after a failure. */
static inline void *worker_take(contact_worker *worker, size_t bytes) {
    void *block =
        arena_take(&worker->stage->next->arena, worker->stage->inputs.heap, &worker->cursor, bytes);
    if (!block) {
        worker->result = result_out_of_memory();
    }
    return block;
}

/* ---- contact_window.c ---- */

bool slc_window_grow_tests(contact_worker *worker);

/* Runs the narrow phase on the window's tests. */
void slc_window_collide(contact_worker *worker);

/* Adds a test. The caller fills in the poses and the rest. Null after a failure. */
static inline slc_shape_pair *window_add_test(contact_worker *worker, const slc_shape *a,
                                              const slc_shape *b, uint32_t parts) {
    if (worker->test_count == worker->test_capacity && !slc_window_grow_tests(worker)) {
        return NULL;
    }
    uint32_t test = worker->test_count++;
    worker->scratch->tests[test] =
        (shape_test){parts, SLC_NO_INDEX, SLC_NO_INDEX, (uint8_t)a->type, (uint8_t)b->type, false};
    slc_shape_pair *shapes = &worker->scratch->shapes[test];
    shapes->shape_a = a;
    shapes->shape_b = b;
    return shapes;
}

/* One point answers for a sensor, unless `validate` may turn that one down. */
static inline bool one_point_will_do(const contact_worker *worker, const open_pair *pair,
                                     bool sensor) {
    return sensor &&
           !(pair->callbacks & SLC_BODY_WANTS_LISTENER && worker->stage->callbacks.validate);
}

/* ---- contact_parts.c ---- */

part_pair slc_pair_roots(const contact_worker *worker, const open_pair *pair);

/* the shape filter: adds a test for each two leaves that may touch and pass the filters. */
void slc_pair_add_parts(contact_worker *worker, open_pair *pair);

/* Removes the ghost normals where a compound's children lie flush. It may add points. */
void slc_pair_mend_seams(const contact_worker *worker, const open_pair *pair,
                         const part_pair *roots, const shape_test *test, slc_raw_manifold *raw);

/* ---- contact_manifolds.c ---- */

/* Fills the record's block from the hits of the pair's tests. */
void slc_pair_record_hits(contact_worker *worker, const open_pair *pair);

/* ---- contact_callbacks.c ---- */

/* All that one call points to. */
typedef struct callback_args {
    slc_contact_call call;
    slc_world world;
    slc_contact_side a, b;
} callback_args;

void slc_callback_prepare(callback_args *args, const contact_worker *worker, const open_pair *pair,
                          const part_pair *parts);

/* The listener's progress through one pair. */
typedef struct pair_listener {
    callback_args args;
    slc_validation standing; /* once it is one of the two that end in ALL, it stays */
    listener_state link;     /* of the sub-shapes at hand */
    bool accepted;           /* one of their manifolds has been, in this step */
} pair_listener;

/* the listener, for one manifold of the sub-shapes that its arguments were prepared for. False
 * drops it. */
bool slc_callback_listen(const contact_worker *worker, const open_pair *pair,
                         pair_listener *listener, slc_manifold *manifold);

/* Calls `removed` if the link, of a pair of the last step, is owed it. */
void slc_callback_removed(const contact_worker *worker, slc_pair bodies,
                          const listener_state *link);

#endif
