/* A point is a sphere of no size, and a ray is its sweep. */
#include "geometry/convex/solid.h"

#include "geometry/convex/convex.h"

static convex point_at(slc_vec3 point) {
    static const slc_shape no_extent = {.type = SLC_SHAPE_SPHERE, .family = FAMILY_CONVEX};
    transform frame = {transform_identity().rotation, point};
    return convex_from_shape(&no_extent, &frame);
}

bool slc_convex_contains(const slc_shape *shape, slc_vec3 point) {
    convex body = convex_unmoved(shape), probe = point_at(point);
    return slc_convex_overlap(&probe, &body);
}

bool slc_convex_cast_ray(const slc_shape *shape, slc_vec3 origin, const slc_cast_path *path,
                         slc_cast_hit *hit) {
    convex body = convex_unmoved(shape), tip = point_at(origin);
    slc_cast_path bare = {.direction = path->direction, .length = path->length};
    return slc_convex_sweep(&body, &tip, &bare, hit);
}
