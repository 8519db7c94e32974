/* A convex shape that the host defines. These work in the shape's own frame. */
#ifndef SLUICE_GEOMETRY_CONVEX_CUSTOM_H
#define SLUICE_GEOMETRY_CONVEX_CUSTOM_H

#include "geometry/convex/convex.h"

slc_vec3 slc_custom_support(const slc_shape *shape, slc_vec3 direction);
void slc_custom_face(const slc_shape *shape, slc_vec3 direction, convex_face *face);

#endif
