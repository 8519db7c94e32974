/* Gathers the points that many triangles give into one manifold for each normal and material. */
#ifndef SLUICE_GEOMETRY_SURFACE_MANIFOLD_SET_H
#define SLUICE_GEOMETRY_SURFACE_MANIFOLD_SET_H

#include "geometry/surface/surface.h"
#include "geometry/surface/surface_pair.h"

#define OPEN_MANIFOLDS 12u
#define OPEN_POINTS 12u

typedef struct open_manifold {
    slc_vec3 normal; /* out of the surface */
    uint32_t material;
    uint32_t count;
    slc_raw_point points[OPEN_POINTS];
    slc_raw_point spare; /* the deepest of the points that are not corners of the contact */
} open_manifold;

/* Points are in the pair's frame until they are emitted. */
typedef struct manifold_set {
    const surface_pair *pair;
    slc_manifold_fn *emit;
    void *context;
    uint32_t opened; /* in all. When there is no room for another, the oldest is emitted */
    open_manifold open[OPEN_MANIFOLDS];
} manifold_set;

/* Within 0.11 degrees. */
static inline bool normals_agree(slc_vec3 a, slc_vec3 b) {
    return v3_length_squared(v3_sub(a, b)) <= 4e-6f;
}

/* The caller must give it a point or a spare. */
open_manifold *slc_manifold_for(manifold_set *set, slc_vec3 normal, uint32_t triangle);

/* Points within `same_place` of each other count as one. */
void slc_manifold_add(open_manifold *manifold, const slc_raw_point *point, float same_place);

static inline void manifold_add_spare(open_manifold *manifold, const slc_raw_point *point) {
    if (point->distance < manifold->spare.distance) {
        manifold->spare = *point;
    }
}

void slc_manifold_set_emit(manifold_set *set);

#endif
