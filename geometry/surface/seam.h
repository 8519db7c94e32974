/* Keeps a body that slides over several shapes from catching where two of them lie flush. */
#ifndef SLUICE_GEOMETRY_SURFACE_SEAM_H
#define SLUICE_GEOMETRY_SURFACE_SEAM_H

#include "geometry/surface/neighbours.h"

typedef void slc_manifold_fn(const slc_raw_manifold *manifold, void *context);

/* A contact between `other` and `own`, which has the neighbours. Neither is a compound. */
typedef struct slc_seam {
    slc_posed_shape own, other;
    bool own_is_a;
    float max_distance;
    const neighbourhood *around;
} slc_seam;

/* If `own` is convex, and the manifold lies on a face or an edge that is buried against a
 * neighbour, it gets the normal and points of the surface that the two share. It is never rejected,
 * since a listener may yet reject the neighbour's. Returns whether it changed. */
bool slc_seam_mend(const slc_seam *seam, slc_raw_manifold *manifold);

/* The same for the hit of a sweep, which `other` is posed at. */
void slc_seam_mend_hit(const slc_seam *seam, slc_cast_hit *hit);

/* The manifolds of a mesh or a height field cannot be mended one by one, so these take their place.
 */
static inline bool seam_is_of_surface(const slc_seam *seam) {
    return shape_is_surface(seam->own.shape) && shape_is_convex(seam->other.shape);
}

void slc_seam_collide(const slc_seam *seam, slc_manifold_fn *emit, void *context);

#endif
