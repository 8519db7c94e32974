/* One task of the screen. Plain pairs go straight to the kernels (contact_screen.c). The others go
 * a window at a time, small enough to stay in the nearest cache, through three passes:
 *
 *     filter    pair hook, compounds, shape filter      pairs -> tests      contact_pairs.c
 *     collide   the narrow phase                        tests -> hits       contact_window.c
 *     record    warm starts, listener                   hits -> manifolds   contact_manifolds.c */
#ifndef SLUICE_ENGINE_CONTACTS_CONTACT_WORKER_H
#define SLUICE_ENGINE_CONTACTS_CONTACT_WORKER_H

#include "base/result.h"
#include "engine/contacts/contact_state.h"
#include "filters/group_mask.h"

/* A window closes at this many pairs or tests. One pair of compounds can take it past that. */
#define WINDOW_SIZE 64u

#define CAUSES_OF_BODIES (CAUSE_TOUCH_LAYER | CAUSE_TOUCH_SENSOR | CAUSE_TOUCH_SOLVER_BITS)

/* A pair that changed, on its way through a window. */
typedef struct open_pair {
    slc_pair bodies;
    uint32_t index;          /* among the step's pairs */
    const pair_record *last; /* never null */
    pair_record *record;     /* in the arena, once it has anything to keep */
    uint32_t causes, flags;  /* CAUSE_* and PAIR_*, so far */
    index_range tests;
    uint32_t callbacks; /* SLC_BODY_WANTS_PAIR_HOOK and its like: those that apply */
    slc_response response;
    float margin;
    slc_vec3 way;    /* of a relative to b in the coming step, if one of them is continuous */
    float clearance; /* if it spared the pair its test; otherwise zero */
    bool is_continuous;
    /* Its margin may have grown; or it has a tile, whose seams can turn on the least motion. */
    bool needs_fresh_points;
    bool reshaped; /* nothing of `last` carries over */
    bool edited;   /* its points and listener states do, but not its caches */
} open_pair;

typedef struct part_pair {
    slc_shape_part a, b;
} part_pair;

/* Two shapes that are not compounds. */
typedef struct shape_test {
    uint32_t parts; /* index into the window's, or SLC_NO_INDEX for the two roots */
    uint32_t first_hit, last_hit;
    bool refused;
    bool is_mended; /* at a seam, so its hits are the built-in narrow phase's */
} shape_test;

typedef struct shape_hit {
    slc_raw_manifold raw;
    uint32_t next; /* of the same test, or SLC_NO_INDEX */
    float novelty; /* for contact_limit.c */
} shape_hit;

/* All the pointers are arrays. Their lengths are kept in the worker. */
struct window_scratch {
    open_pair pairs[WINDOW_SIZE];
    shape_test *tests;
    slc_shape_pair *shapes; /* these three have one for each test */
    shape_pair_cache *caches;
    collide_outcome *outcomes;
    /* For a host's narrow phase: the shapes and caches in order of their types, and their tests. */
    slc_shape_pair *grouped;
    slc_narrowphase_cache *grouped_caches;
    uint32_t *group_tests;
    part_pair *parts;
    slc_shape_storage **temporaries; /* for the parts' shapes; each its own block, so none moves */
    shape_hit *hits;
    uint64_t *point_keys; /* see point_matching.h */
};

typedef struct contact_worker {
    slc_contact_stage *stage;
    const world_version *version;
    contact_task *task;
    window_scratch *window;
    uint32_t task_index;
    uint32_t pair_count, test_count, part_count, temporary_count, hit_count;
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

static inline uint64_t key_of_parts(const part_pair *parts) {
    return sub_shape_key(parts->a.sub_shape, parts->b.sub_shape);
}

static inline uint64_t key_of_test(const contact_worker *worker, const shape_test *test) {
    return test->parts == SLC_NO_INDEX ? 0 : key_of_parts(&worker->window->parts[test->parts]);
}

static inline uint32_t callbacks_between(const contact_worker *worker, slc_pair bodies) {
    const uint32_t *flags = version_flags(worker->version);
    return worker->stage->registered &
           (flags[slc_body_get_slot(bodies.a)] | flags[slc_body_get_slot(bodies.b)] |
            ~worker->stage->callbacks.flagged_only);
}

/* ---- contact_screen.c ---- */

/* Room in the arena for a record, with its counts set. Null after a failure. */
pair_record *slc_stage_record(contact_worker *worker, pair_record counts, size_t manifold_bytes);

/* The last thing that the screen does to a pair that changed. `state` has its causes and flags, and
 * either its clearance or, if `record` is not null, nothing else yet. */
void slc_settle_pair(contact_worker *worker, uint32_t index, pair_state state, pair_record *record);

/* ---- contact_pairs.c ---- */

/* What lowers block to touch between the bodies in two slots. */
uint32_t slc_causes_of_bodies(const world_version *version, uint32_t a, uint32_t b);

/* The causes and flags that a pair's bodies decide, and that no move changes. */
pair_state slc_classify_pair(const contact_worker *worker, slc_pair bodies);

/* Takes a pair into the window, which it closes when full. `of_bodies` is as above. */
void slc_pair_open(contact_worker *worker, uint32_t index, pair_state of_bodies);
void slc_window_close(contact_worker *worker);

/* Calls `removed` for all that a pair of the last step is owed. */
void slc_pair_remove_listeners(const contact_worker *worker, slc_pair bodies,
                               const pair_record *last);

/* ---- contact_window.c ---- */

/* Adds a test, with the cache that the pair kept for it. The caller fills in the poses and the
 * rest. Null after a failure. */
slc_shape_pair *slc_window_add_test(contact_worker *worker, const open_pair *pair,
                                    const slc_shape *a, const slc_shape *b, uint32_t parts);

/* Appends a manifold to a test's. Null after a failure. */
shape_hit *slc_window_add_hit(contact_worker *worker, shape_test *test,
                              const slc_raw_manifold *raw);

/* Runs the world's narrow phase on two shapes that are no test of the window's, with no cache. */
typedef void manifold_sink_fn(const slc_narrowphase_batch *batch, uint32_t pair,
                              const slc_raw_manifold *manifold);
void slc_window_collide_alone(const contact_worker *worker, const slc_shape_pair *shapes,
                              manifold_sink_fn *take, void *sink);

/* Runs the narrow phase on the window's tests. */
void slc_window_collide(contact_worker *worker);

/* Whether the built-in narrow phase is the world's, or would have given this manifold too. */
bool slc_window_is_built_in(const contact_worker *worker, const shape_test *test,
                            const slc_raw_manifold *raw);

/* One point answers for a sensor, unless `validate` may turn that one down. */
static inline bool one_point_will_do(const contact_worker *worker, const open_pair *pair,
                                     bool sensor) {
    return sensor &&
           !(pair->callbacks & SLC_BODY_WANTS_LISTENER && worker->stage->callbacks.validate);
}

/* ---- contact_parts.c ---- */

void slc_pair_roots(const contact_worker *worker, const open_pair *pair, part_pair *roots);

/* Adds a test for each two leaves that may touch and that pass the filters. */
void slc_pair_add_parts(contact_worker *worker, open_pair *pair);

/* Whether two leaves of these bodies, which have these bits, may meet. */
bool slc_part_bits_pass(const world_version *version, slc_pair bodies, slc_group_mask a,
                        slc_group_mask b);

/* ---- contact_seams.c and contact_limit.c: after the narrow phase ---- */

/* Removes the ghost normals where a compound's children, or seamless bodies, lie flush. */
void slc_pair_mend_seams(contact_worker *worker, const open_pair *pair);

/* The same for one manifold of a test, whose shape a or b is where `shapes` has it. The other,
 * which `is_a` names, has the seams and has not moved. */
void slc_pair_mend_ahead(const contact_worker *worker, const open_pair *pair,
                         const shape_test *test, bool is_a, const slc_shape_pair *shapes,
                         slc_raw_manifold *manifold);

/* Whether one of the pair is a tile, and the other body has more. `is_a` says which. */
bool slc_pair_has_tiles(const contact_worker *worker, const open_pair *pair, bool *is_a);

/* For such a pair: the leaves, in a region, of those other tiles that block a test's shape. */
void slc_pair_visit_tiles(const contact_worker *worker, const open_pair *pair, uint32_t test,
                          const slc_bounds *region, slc_part_fn *visit, void *context);

void slc_pair_limit_manifolds(const contact_worker *worker, const open_pair *pair);

/* ---- contact_continuous.c ---- */

/* An open pair's `way`. */
slc_vec3 slc_pair_way_ahead(const contact_worker *worker, slc_pair bodies);

/* After the narrow phase: adds the hits that the pair's tests will have along its way. */
void slc_pair_look_ahead(contact_worker *worker, const open_pair *pair);

/* ---- contact_manifolds.c ---- */

/* Makes the pair's record from the hits and caches of its tests. */
void slc_pair_record_hits(contact_worker *worker, open_pair *pair);

/* The record of a plain pair that has begun to touch. Null after a failure. */
pair_record *slc_record_plain_pair(contact_worker *worker, slc_pair bodies, const pair_state *state,
                                   const solid_test *test);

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

/* Shows the listener one manifold of the sub-shapes that its arguments were prepared for. False
 * drops it. */
bool slc_callback_listen(const contact_worker *worker, open_pair *pair, pair_listener *listener,
                         slc_manifold *manifold);

/* Calls `removed` if two sub-shapes of a pair of the last step are owed it. */
void slc_callback_removed(const contact_worker *worker, slc_pair bodies,
                          const listener_state *link);

#endif
