/* Keeps a body that slides over a compound from catching where two children lie flush. */
#ifndef SLUICE_GEOMETRY_COMPOUND_COMPOUND_SEAM_H
#define SLUICE_GEOMETRY_COMPOUND_COMPOUND_SEAM_H

#include "geometry/core/geometry.h"

/* A contact between `other` and `child`, a leaf of the compound `root`. */
typedef struct slc_seam {
    const slc_shape_part *root, *child, *other;
    bool child_is_a;
    float max_distance;
    /* Whether the filters let another leaf of `root` meet `other`. One that they refuse is not
     * there, and buries nothing. */
    bool (*takes_part)(uint32_t sub_shape, const void *context);
    const void *context;
} slc_seam;

/* If the manifold lies on a face or an edge that is buried against a sibling, it gets the normal
 * and points of the surface that the children share. It is never rejected, since the listener may
 * yet reject the sibling's. */
void slc_compound_mend_seam(const slc_seam *seam, slc_raw_manifold *manifold);

#endif
