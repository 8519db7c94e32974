/* One query as it runs. Its bodies go from the walk (query.c) through the funnel (query_funnel.c)
 * and the geometry (query_body.c) to the result (query_hits.c). */
#ifndef SLUICE_ENGINE_QUERY_QUERY_H
#define SLUICE_ENGINE_QUERY_QUERY_H

#include "broadphase/query/query.h"
#include "engine/query/query_state.h"
#include "geometry/core/geometry.h"

#include <sluice/diagnose.h>
#include <sluice/query.h>

/* What the queries of one call, or of one task of a batch, share. */
typedef struct slc_query_scope {
    query_state *state;
    const slc_view *view;
    uint32_t task;
    bool counting;
} slc_query_scope;

/* Relaxed: the switch guards only counters, which are atomic themselves. */
static inline slc_query_scope query_scope_of(query_state *state, const slc_view *view,
                                             uint32_t task) {
    return (slc_query_scope){state, view, task,
                             atomic_load_explicit(&state->counting, memory_order_relaxed)};
}

/* What a visitor is shown, and the count of unsupported shapes, cannot be taken back when a nearer
 * block turns up. A cast that needs either, or that may have met a body twice, finds its block in
 * one pass and the rest in another. */
typedef enum slc_query_pass {
    PASS_WHOLE,
    PASS_BLOCK,
    PASS_REST
} slc_query_pass;

typedef struct slc_query_run slc_query_run;
typedef struct slc_query_body slc_query_body;

/* Gets a shape that is no compound and has passed the filters, with the response that they gave it.
 * A bounds-only body comes as a box that lives for the call. Setting `ended` stops the run. */
typedef void slc_leaf_fn(slc_query_run *run, const slc_query_body *body, const slc_shape_part *leaf,
                         slc_response response);

struct slc_query_run {
    slc_walk walk; /* first, so that the walk's callback can find the run */
    const slc_query_scope *scope;
    const slc_view *view;
    const slc_query_kernels *kernels;
    const slc_query *query;
    const slc_query_filter *filter; /* may be null */
    slc_query_result *result;
    uint32_t index;
    slc_leaf_fn *take_leaf; /* stands in for the geometry and the result, unless it is null */

    slc_query_mode mode;   /* never the default */
    slc_response fallback; /* of a hit for which no filter names a response */
    slc_query_pass pass;
    bool is_cast, is_exact;
    bool is_ranged; /* a cast or a nearest query: its block shortens it, to `walk.length` */
    bool in_recent; /* the walk is in the write log's leaves */
    bool in_packet;
    bool ended;
    /* The body that blocks, as it was then. A second pass must not see it somewhere else. */
    slc_body_ref blocker;

    /* Why the body that came farthest through the funnel was stopped, for explanations. */
    slc_cause cause;
    uint32_t bodies_visited, hits_found;

    /* Of a nearest query: the bounds of its shape, and the visits after which a walk is ended. */
    slc_bounds start;
    uint32_t most_bodies;

    /* While the query runs, the result's buffer is a heap with the last in order on top. Bodies
     * wait in `slots` first, since so few are quicker to sort there. */
    float nearest_dropped;
    uint32_t slot_count;
    uint32_t slots[SORT_LIMIT + SORT_PADDING];
};

/* A body on its way through the funnel. */
struct slc_query_body {
    slc_body_ref ref;
    /* Without a filter or a visitor, only `body`, `user_data` and `shape` are filled. */
    slc_query_candidate candidate;
    slc_response named;   /* the least that a filter has named, or the default */
    slc_response ceiling; /* what the layer rules allow */
    slc_hit listed;       /* where the body is listed once: its best hit so far */
    bool has_listed;
};

static inline bool kind_is_cast(slc_query_kind kind) {
    return kind == SLC_QUERY_RAY || kind == SLC_QUERY_SWEEP || kind == SLC_QUERY_BOUNDS_RAY ||
           kind == SLC_QUERY_BOUNDS_SWEPT_BOX;
}

static inline bool kind_is_ranged(slc_query_kind kind) {
    return kind_is_cast(kind) || kind == SLC_QUERY_NEAREST;
}

static inline bool kind_has_shape(slc_query_kind kind) {
    return kind == SLC_QUERY_SWEEP || kind == SLC_QUERY_OVERLAP || kind == SLC_QUERY_COLLIDE;
}

/* The lesser, where the default names nothing. */
static inline slc_response lesser_named(slc_response a, slc_response b) {
    return a == SLC_RESPONSE_DEFAULT || (b != SLC_RESPONSE_DEFAULT && b < a) ? b : a;
}

/* The query causes are numbered in the order of the funnel. */
static inline void run_note(slc_query_run *run, slc_cause cause) {
    run->cause = cause > run->cause ? cause : run->cause;
}

typedef struct slc_query_tally {
    uint32_t nodes, bodies, hits;
} slc_query_tally;

static inline slc_query_tally run_tally(const slc_query_run *run) {
    return (slc_query_tally){run->walk.nodes_visited, run->bodies_visited, run->hits_found};
}

/* ---- query_validate.c ---- */

slc_result slc_query_validate(const slc_rules *rules, const slc_query *query);
slc_result slc_query_validate_result(const slc_query *query, const slc_query_result *result);
slc_result slc_query_validate_filter(const slc_rules *rules, const slc_query_filter *filter);
slc_result slc_query_validate_gaps(float skin, float tolerance);

/* ---- query.c: all these take valid arguments, in the standard float mode ---- */

void slc_query_begin(slc_query_run *run, const slc_query_scope *scope, const slc_query *query,
                     uint32_t index, slc_query_result *result);

/* All the rest: it walks the trees, scans the write log's bodies, and concludes. */
void slc_query_run_alone(slc_query_run *run);

/* A whole run that hands on the leaves of the bodies in a region, and tests nothing. The query, a
 * sweep, gives the filter and is what callbacks are shown. */
void slc_query_visit_leaves(slc_query_run *run, const slc_query_scope *scope,
                            const slc_query *query, uint32_t index, slc_bounds region,
                            slc_leaf_fn *take_leaf);

/* The trees, whose statistics count it if `counting`, and then the write log's bodies. */
void slc_query_walk(slc_query_run *run, bool counting);
void slc_query_scan_recent(slc_query_run *run);
void slc_query_conclude(slc_query_run *run);

/* Adds what the run has done since `before` to a tree's statistics. */
void slc_query_count_in_tree(const slc_query_run *run, uint32_t tree, slc_query_tally before);

/* Starts the cache misses of the bodies in some lanes of a tree's leaves. */
void slc_query_prefetch_bodies(const world_version *version, bool exact, const node_batch *leaves,
                               uint64_t lanes);

/* ---- query_funnel.c ---- */

/* A bit for each tree that the filter allows. */
uint32_t slc_query_allowed_trees(const slc_query_filter *filter);

/* The classes that may pass, as slc_walk takes them. */
uint32_t slc_query_allowed_classes(const slc_query_filter *filter, const world_version *version);

/* Completes a candidate that has its `body` and `user_data`. */
void slc_query_describe(const slc_query_scope *scope, const slc_query *query, uint32_t index,
                        slc_body_ref ref, slc_query_candidate *candidate);

/* Stages 1 to 3, and the pair hook, of a run that has a filter. Each gives what stops the body, if
 * any.
 */
slc_cause slc_query_screen(const slc_query_run *run, slc_query_body *body);
slc_cause slc_query_pre_filter(const slc_query_run *run, slc_query_body *body);

/* Lowers `named` by the word rule. */
slc_cause slc_query_test_words(const slc_query_filter *filter, slc_filter_words words,
                               slc_response *named);

/* ---- query_body.c ---- */

/* Takes one body whose bounds meet the probe through the rest of the query. */
void slc_query_test_body(slc_query_run *run, slc_body_ref ref, const slc_bounds *bounds);

/* ---- query_nearest.c ---- */

/* Makes the probe a sphere that holds all within a distance of the query's shape. */
void slc_query_aim_nearest(slc_query_run *run, float distance);

/* Stands in for the first walk of a nearest query in mode *closest*. */
void slc_query_find_nearest(slc_query_run *run);

/* ---- query_shapes.c ---- */

slc_result slc_shape_test_validate(const slc_shape_test *test);
void slc_shape_test_run(const slc_shape_test *test, slc_shape_test_result *result);

/* ---- query_turning.c ---- */

/* A time of impact in which a shape turns. */
void slc_shape_test_turning(const slc_shape_test *test, slc_shape_test_result *result);

/* ---- query_hits.c ---- */

/* Gives a hit of the body its response, asks the post-filter, and keeps it if it counts. `manifold`
 * may be null. */
void slc_query_offer(slc_query_run *run, slc_query_body *body, slc_response named, slc_hit *hit,
                     const slc_raw_manifold *manifold);

/* After a body's last offer. */
void slc_query_end_body(slc_query_run *run, slc_query_body *body);

/* Makes room in `slots`. */
void slc_query_flush_slots(slc_query_run *run);

/* Puts the result in order. */
void slc_query_finish(slc_query_run *run);

#endif
