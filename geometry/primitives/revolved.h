/* Shapes whose core is the hull of two discs (CONVEX_DISCS) or two balls (CONVEX_BALLS) on the y
 * axis: cylinders, cones, tapered cylinders and tapered capsules. All is in the shape's frame. */
#ifndef SLUICE_GEOMETRY_PRIMITIVES_REVOLVED_H
#define SLUICE_GEOMETRY_PRIMITIVES_REVOLVED_H

#include "geometry/core/face.h"
#include "geometry/core/precise.h"
#include "geometry/core/shape.h"

/* Of each pair, the first is the bottom end's. */
typedef struct revolved_shape {
    slc_shape base;
    float half_height;
    float radii[2];       /* of the core's discs or balls */
    float given_radii[2]; /* the lesser ball's radius became the shape's, and left the core */
    /* The side's unit normal: away from the axis, and along it. If one ball holds the other, it
     * points along the axis to the smaller. */
    double side_outward, side_upward;
} revolved_shape;

static inline const revolved_shape *as_revolved(const slc_shape *shape) {
    return (const revolved_shape *)shape;
}

static inline float revolved_end_height(const revolved_shape *shape, uint32_t end) {
    return end ? shape->half_height : -shape->half_height;
}

/* These three are about the core, as slc_convex_support and slc_convex_face are. */
slc_vec3 slc_revolved_support(const slc_shape *shape, slc_vec3 direction);
void slc_revolved_face(const slc_shape *shape, slc_vec3 direction, convex_face *face);

/* The point's signed distance, and the outward normal at the nearest point of the surface. */
float slc_revolved_distance(const slc_shape *shape, slc_vec3 point, slc_vec3 *normal);

#endif
