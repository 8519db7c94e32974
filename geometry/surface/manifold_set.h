/* Gathers the points that many triangles give into one manifold for each normal and material. */
#ifndef SLUICE_GEOMETRY_SURFACE_MANIFOLD_SET_H
#define SLUICE_GEOMETRY_SURFACE_MANIFOLD_SET_H

#include "geometry/surface/surface_pair.h"

#define OPEN_MANIFOLDS 32u
#define OPEN_POINTS 8u

typedef struct manifold_key {
    slc_vec3 normal; /* out of the surface */
    uint32_t material;
} manifold_key;

typedef struct open_manifold {
    uint32_t count;
    bool may_grow; /* a triangle has joined it since room was last sought */
    patch_point points[OPEN_POINTS];
    patch_point deepest; /* which may be none of those: it need not be a corner of the contact */
} open_manifold;

/* When there is no room for another, one that has stopped growing is emitted. */
typedef struct manifold_set {
    const surface_pair *pair;
    const contact_request *request;
    uint32_t count, next_to_close;
    manifold_key keys[OPEN_MANIFOLDS];
    open_manifold open[OPEN_MANIFOLDS];
} manifold_set;

/* The caller must give it a point, if only as the deepest. */
open_manifold *slc_manifold_for(manifold_set *set, slc_vec3 normal, uint32_t material);

/* Points within `same_place` of each other count as one. */
void slc_manifold_add(const manifold_set *set, open_manifold *manifold, const patch_point *point,
                      float same_place);

static inline void manifold_note_depth(open_manifold *manifold, const patch_point *point) {
    if (point->distance < manifold->deepest.distance) {
        manifold->deepest = *point;
    }
}

void slc_manifold_set_emit(manifold_set *set);

#endif
