/* What other kinds of shape ask of meshes and height fields. */
#ifndef SLUICE_GEOMETRY_SURFACE_SURFACE_SHAPES_H
#define SLUICE_GEOMETRY_SURFACE_SURFACE_SHAPES_H

#include "geometry/core/shape.h"

/* Completes a scaled shape whose header has its source, scale and bounds. */
void slc_surface_scale(slc_shape *scaled);

#endif
