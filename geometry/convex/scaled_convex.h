/* A convex shape under a linear map. These work in the scaled shape's own frame. */
#ifndef SLUICE_GEOMETRY_CONVEX_SCALED_CONVEX_H
#define SLUICE_GEOMETRY_CONVEX_SCALED_CONVEX_H

#include "geometry/convex/convex.h"

/* Completes a scaled shape whose header has its source. It has SCALED_SHAPE_ROOM bytes. */
void slc_convex_scale(slc_shape *scaled, const basis *map);

/* Of a CONVEX_SCALED core. */
slc_vec3 slc_scaled_support(const slc_shape *shape, slc_vec3 direction);
slc_vec3 slc_scaled_inner_point(const slc_shape *shape);
void slc_scaled_face(const slc_shape *shape, slc_vec3 direction, convex_face *face);

#endif
