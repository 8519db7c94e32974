/* The neighbours of a shape that a query meets: its siblings in a compound, and if its body is
 * seamless the others that are. Only what passes the query's filter counts. */
#ifndef SLUICE_ENGINE_QUERY_QUERY_SEAMS_H
#define SLUICE_ENGINE_QUERY_QUERY_SEAMS_H

#include "engine/query/query.h"
#include "geometry/surface/seam.h"

typedef struct query_seams {
    neighbourhood around;
    const slc_query_run *run;
    uint32_t slot, sub_shape;
    bool is_seamless;
} query_seams;

/* Null if it can have none. Otherwise the result lives in `seams`. */
const neighbourhood *slc_query_neighbours(const slc_query_run *run, const slc_query_body *body,
                                          const slc_shape_part *part, query_seams *seams);

#endif
