/* Keeps a body that slides over a compound from catching where two children lie flush. */
#ifndef SLUICE_NARROWPHASE_COMPOUND_SEAM_H
#define SLUICE_NARROWPHASE_COMPOUND_SEAM_H

#include "narrowphase_stub/geometry.h"

/* `manifold` is between `other` and `child`, a leaf of the compound `root`. If it lies on a face or
 * an edge that is buried against a sibling, it gets the normal and points of the surface that the
 * two children share. It is never rejected, since a filter may have refused the sibling. */
void slc_compound_mend_seam(const slc_shape_part *root, const slc_shape_part *child,
                            const slc_shape_part *other, bool child_is_a, float max_distance,
                            slc_raw_manifold *manifold);

#endif
