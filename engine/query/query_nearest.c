/* Finds the nearest body with walks of a sphere, which grows until it holds a hit. So the cost
 * follows what is near the answer, and not how far the query may look. */
#include "base/position.h"
#include "engine/query/query.h"
#include "geometry/core/shape.h"

/* Any size will do to start with: one that is too large is halved as one too small is doubled. */
#define FIRST_DISTANCE 1.0f
#define FIRST_ALLOWANCE 64u

void slc_query_aim_nearest(slc_query_run *run, float distance) {
    const slc_query *query = run->query;
    slc_probe *probe = &run->walk.probe;
    run->start = (slc_bounds){query->position, query->position};
    if (query->shape) {
        run->start =
            slc_shape_bounds_at(query->shape, &(slc_pose){query->position, query->rotation});
    }
    probe->kind = PROBE_SPHERE;
    probe->centre = world_bounds_centre(run->start);
    probe->radius =
        (v3_length(world_bounds_size(run->start)) / 2 + max_f(distance, 0)) * (1 + 0x1p-16f) +
        position_rounding(probe->centre);
    probe->bounds = world_bounds_inflate((slc_bounds){probe->centre, probe->centre}, probe->radius);
}

void slc_query_find_nearest(slc_query_run *run) {
    slc_query_result *result = run->result;
    run->pass = PASS_BLOCK;
    float clear = 0; /* no body that blocks is nearer */
    float distance = FIRST_DISTANCE, crowded = INFINITY;
    for (uint32_t allowance = FIRST_ALLOWANCE;;) {
        distance = min_f(distance, max_f(run->walk.length, 0));
        slc_query_aim_nearest(run, distance);
        run->ended = false;
        run->most_bodies = run->bodies_visited + allowance;
        slc_query_walk(run, run->scope->counting);
        if (run->ended) {
            /* It took in a crowd at once. More is allowed each time, so in the end it gets through.
             */
            crowded = distance;
            allowance += min_u32(allowance / 2, SLC_MAX_BODIES);
        } else if (distance >= run->walk.length) {
            break;
        } else {
            clear = distance;
        }
        crowded = crowded - clear > crowded / 1024 ? crowded : INFINITY;
        distance = crowded < INFINITY ? (clear + crowded) / 2 : 2 * max_f(clear, distance);
    }
    run->most_bodies = UINT32_MAX;
    slc_query_aim_nearest(run, run->walk.length);
    /* Only a filter or an unsupported shape leaves anything for a last walk. */
    run->pass = run->filter || result->unsupported_count ? PASS_BLOCK : PASS_WHOLE;
}
