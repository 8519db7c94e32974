/* Steps through compounds, for world queries and for tests of two shapes. */
#ifndef SLUICE_ENGINE_QUERY_QUERY_PARTS_H
#define SLUICE_ENGINE_QUERY_QUERY_PARTS_H

#include "base/maths.h"
#include "base/platform/compiler.h"
#include "geometry/core/shape.h"

/* Where children are looked for: in a box, near one, or along a box's path. */
typedef struct slc_part_search {
    bool is_cast;
    slc_bounds region;
    const float *within; /* null, or a distance from the region, which a visitor may lower */
    slc_part_cast cast;
} slc_part_search;

slc_part_search slc_part_search_in(slc_bounds region);
slc_part_search slc_part_search_near(slc_bounds region, const float *within);
slc_part_search slc_part_search_along(slc_bounds start, slc_vec3 direction, float length);

/* Visits a compound's direct children. These two return false if `visit` stopped them. */
bool slc_parts_visit_children(const slc_shape_part *compound, const slc_part_search *search,
                              slc_part_fn *visit, void *context);

/* Visits the shapes in `root` that are not compounds nor simulation-only; `root` itself if it is no
 * compound. */
bool slc_parts_visit_leaves(const slc_shape_part *root, const slc_part_search *search,
                            slc_part_fn *visit, void *context);

/* The part's world bounds, and `margin` around them. */
slc_bounds slc_part_get_bounds(const slc_shape_part *part, float margin);

static inline bool shape_is_compound(const slc_shape *shape) {
    return shape && shape->family == FAMILY_COMPOUND;
}

static inline slc_posed_shape part_posed(const slc_shape_part *part) {
    return (slc_posed_shape){part->shape, part->pose};
}

/* The unit vector along one of any finite length but zero. A part too small to move anything over
 * the longest cast becomes zero, so that a ray in a face's plane stays in it. */
static inline slc_vec3 cast_direction(slc_vec3 direction, float *length) {
    double x = direction.x, y = direction.y, z = direction.z;
    double size = sqrt(x * x + y * y + z * z), scale = 1 / size;
    const double parts[3] = {x * scale, y * scale, z * scale};
    float unit[3];
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        unit[axis] = fabs(parts[axis]) < 0x1p-80 ? 0 : (float)parts[axis];
    }
    *length = (float)size;
    return v3_from_array(unit);
}

#endif
