/* What a query adds to a hit once it has one. The shapes are not compounds. */
#ifndef SLUICE_GEOMETRY_HIT_DETAILS_H
#define SLUICE_GEOMETRY_HIT_DETAILS_H

#include "geometry/core/geometry.h"

/* The normal of the face at a point where a shape is touched along its outward `normal`. A
 * surface's is that of `triangle`, on the side that is touched. On a solid's edge or corner it is
 * the face that best looks along `toward`, and where the solid is curved it is `normal` itself. */
slc_vec3 slc_geometry_face_normal(const slc_posed_shape *target, slc_position point,
                                  slc_vec3 normal, slc_vec3 toward, uint32_t triangle);

/* Where a ray that has hit a shape comes out of it again, however far on. For a surface that is the
 * next triangle that it meets from behind. Only the distance and the normal are set: INFINITY and
 * zero if it never does. */
slc_cast_hit slc_geometry_find_exit(const slc_posed_shape *target, slc_position origin,
                                    slc_vec3 direction, const slc_cast_hit *entry);

/* Whether the shape is a closed mesh around the point. */
bool slc_geometry_encloses(const slc_posed_shape *target, slc_position point);

#endif
