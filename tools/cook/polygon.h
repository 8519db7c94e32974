/* Cuts polygons into triangles. */
#ifndef SLUICE_COOK_POLYGON_H
#define SLUICE_COOK_POLYGON_H

#include "model.h"

/* Adds `count` - 2 triangles, wound as the polygon is, to the array. It has at least three corners,
 * and may be concave, or have corners in the middle of its sides. */
void polygon_cut(const vec3s *vertices, const unsigned *corners, uint32_t count,
                 triangle **triangles);

#endif
