/* The difference a - b of two convex cores, which holds the origin exactly when they overlap, and
 * the two searches on it. Support points are floats, and all that is derived from them is double:
 * the searches then see one fixed polytope, whatever the ratio of the shapes' sizes. */
#ifndef SLUICE_GEOMETRY_CONVEX_MINKOWSKI_H
#define SLUICE_GEOMETRY_CONVEX_MINKOWSKI_H

#include "geometry/convex/support.h"
#include "geometry/core/precise.h"

/* A length that counts as zero, as a share of the size of the difference. */
#define MINKOWSKI_ZERO 1e-10

typedef struct minkowski_vertex {
    d3 point; /* on_a - on_b */
    slc_vec3 on_a, on_b;
} minkowski_vertex;

SLC_INLINE minkowski_vertex minkowski_support(const convex *a, const convex *b, d3 direction) {
    slc_vec3 rounded = d3_round(direction);
    slc_vec3 on_a = convex_support(a, rounded), on_b = convex_support(b, v3_negate(rounded));
    return (minkowski_vertex){d3_between(on_b, on_a), on_a, on_b};
}

typedef struct simplex {
    minkowski_vertex vertices[4];
    uint32_t count;
    d3 nearest;          /* its point that is nearest to the origin */
    double size_squared; /* of the farthest vertex that the search met */
} simplex;

typedef enum gjk_outcome {
    GJK_BEYOND, /* farther apart than the limit; the simplex means nothing */
    GJK_APART,
    GJK_OVERLAP /* or touch */
} gjk_outcome;

/* Finds the simplex of the difference that is nearest to the origin. */
gjk_outcome slc_gjk(const convex *a, const convex *b, float limit, simplex *result);

/* The mix of the simplex's vertices that gives the origin's projection onto its span, or a point
 * of the simplex near that if it falls outside. It sets all but on_b. */
minkowski_vertex slc_simplex_blend(const simplex *shape);

/* The separation of cores that overlap, from the simplex that slc_gjk left. It sets all but on_b.
 */
void slc_epa(const convex *a, const convex *b, const simplex *start, convex_separation *cores);

#endif
