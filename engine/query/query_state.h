/* Queries on any view, and what a world keeps for them. */
#ifndef SLUICE_ENGINE_QUERY_QUERY_STATE_H
#define SLUICE_ENGINE_QUERY_QUERY_STATE_H

#include "engine/bodies/view.h"

#include <sluice/query.h>
#include <sluice/world.h>

typedef enum slc_query_counter_kind {
    QUERY_BOUNDS_OVERLAP,
    QUERY_BOUNDS_CAST,
    QUERY_RAY,
    QUERY_POINT,
    QUERY_OVERLAP,
    QUERY_SWEEP,
    QUERY_COLLIDE,
    QUERY_KIND_COUNT
} slc_query_counter_kind;

/* Relaxed: statistics, which order nothing. */
typedef struct slc_query_counters {
    _Atomic uint64_t queries, nodes_visited, bodies_visited, hits;
} slc_query_counters;

typedef struct query_state {
    slc_jobs *jobs; /* for batches */
    slc_simd simd;  /* never auto */

    /* Queries count only while this is set. Relaxed: it guards no data. */
    _Atomic bool counting;
    slc_query_counters by_kind[QUERY_KIND_COUNT], by_tree[SLC_MAX_TREES];
} query_state;

/* slc_world_query and slc_world_query_batch, on a view. They check their other arguments. */
slc_result slc_query_one(query_state *state, const slc_view *view, const slc_query *query,
                         slc_query_result *result);
slc_result slc_query_many(query_state *state, const slc_view *view, const slc_query *queries,
                          uint32_t count, size_t stride, slc_query_result *results);

#endif
