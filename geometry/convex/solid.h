/* Points and rays against one shape, in its own frame: by its own routine if it has one, and
 * otherwise through its support function. */
#ifndef SLUICE_GEOMETRY_CONVEX_SOLID_H
#define SLUICE_GEOMETRY_CONVEX_SOLID_H

#include "geometry/core/shape.h"

bool slc_convex_contains(const slc_shape *shape, slc_vec3 point);
bool slc_convex_cast_ray(const slc_shape *shape, slc_vec3 origin, const slc_cast_path *path,
                         slc_cast_hit *hit);

static inline bool shape_contains(const slc_shape *shape, slc_vec3 point) {
    return shape->operations->contains
               ? shape->operations->contains(shape, point)
               : shape_is_convex(shape) && slc_convex_contains(shape, point);
}

/* As shape_operations has it. Not for a compound. */
static inline bool shape_cast_ray(const slc_shape *shape, slc_vec3 origin,
                                  const slc_cast_path *path, slc_cast_hit *hit) {
    return shape->operations->cast_ray ? shape->operations->cast_ray(shape, origin, path, hit)
                                       : slc_convex_cast_ray(shape, origin, path, hit);
}

#endif
