/* Making a hull again from the corners that a file holds. */
#ifndef SLUICE_GEOMETRY_PRIMITIVES_HULL_BUILD_H
#define SLUICE_GEOMETRY_PRIMITIVES_HULL_BUILD_H

#include <sluice/shape.h>

/* As slc_shape_create_hull, with that `hull_error`. It refuses points that would take many rounds
 * to settle, since the corners of a hull take one. The caller has set the floating-point mode. */
slc_result slc_hull_restore(const slc_hull_desc *desc, float error, slc_shape **shape);

#endif
