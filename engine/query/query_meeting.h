/* A query against one body's shape, as query_body.c and query_casts.c share it. */
#ifndef SLUICE_ENGINE_QUERY_QUERY_MEETING_H
#define SLUICE_ENGINE_QUERY_QUERY_MEETING_H

#include "engine/query/query.h"
#include "engine/query/query_parts.h"

typedef struct shape_meeting {
    slc_query_run *run;
    slc_query_body *body;
    slc_part_search search;     /* for the body's children */
    slc_response named;         /* for the subtree that is being visited */
    const slc_shape_part *part; /* the leaf of the body that is being tested */
    float limit;                /* a cast's hits beyond this do not count */
    bool was_hit;               /* by a cast, within the limit */
} shape_meeting;

static inline slc_hit overlap_hit(uint32_t sub_shape, uint32_t triangle, uint32_t material) {
    return (slc_hit){.sub_shape = sub_shape, .triangle = triangle, .material = material};
}

static inline slc_hit part_hit(const slc_shape_part *part, uint32_t triangle, uint32_t material) {
    return overlap_hit(part->sub_shape, triangle, part->material ? part->material : material);
}

/* How far the geometry must look to find every hit that ties with the block, however it rounds. */
static inline float search_length(const slc_query_run *run) {
    return min_f(run->walk.length * (1 + 0x1p-12f) + SLC_DEFAULT_TOLERANCE, run->query->length);
}

/* ---- query_casts.c ---- */

/* A ray or a swept box against a body's bounds. */
void slc_query_cast_at_box(slc_query_run *run, slc_query_body *body, const slc_bounds *bounds);

/* Against the meeting's part. `mover` is null for a ray. */
void slc_query_cast_at_part(shape_meeting *meeting, const slc_posed_shape *mover);

#endif
