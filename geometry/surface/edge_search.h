/* A quick way to the separation of a box or a hull from a triangle, where that is across one of the
 * triangle's edges, as it is for most that are beside the one under the body. */
#ifndef SLUICE_GEOMETRY_SURFACE_EDGE_SEARCH_H
#define SLUICE_GEOMETRY_SURFACE_EDGE_SEARCH_H

#include "geometry/surface/facet_clip.h"

typedef struct edge_search {
    const surface_pair *pair;
    const facet *face; /* measured */
    const prism *walls;
    float max_distance;
    bool is_gentle; /* the way out that is nearest to the face's normal is then the right one */
} edge_search;

enum {
    EDGE_APART = 3,
    EDGE_NOT_REAL, /* on gentle ground: the way out is along the face, or too steep to be real */
    EDGE_UNDECIDED
};

/* Returns the edge, and sets `found`; or one of those above. */
uint32_t slc_search_edge(const edge_search *search, convex_separation *found);

#endif
