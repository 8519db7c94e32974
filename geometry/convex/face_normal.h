/* Which face of a convex shape a point of contact lies on. */
#ifndef SLUICE_GEOMETRY_CONVEX_FACE_NORMAL_H
#define SLUICE_GEOMETRY_CONVEX_FACE_NORMAL_H

#include "geometry/convex/convex.h"

/* The normal of a flat face through `point`, where the shape is touched along its outward `normal`.
 * On an edge or a corner it prefers the face that looks along `toward`. Where the shape is curved
 * it is `normal` itself. Both directions are unit. */
slc_vec3 slc_convex_face_normal(const convex *body, slc_vec3 point, slc_vec3 normal,
                                slc_vec3 toward);

#endif
