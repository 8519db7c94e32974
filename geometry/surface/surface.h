/* A convex shape against a mesh or a height field. Poses and results are in the world. */
#ifndef SLUICE_GEOMETRY_SURFACE_SURFACE_H
#define SLUICE_GEOMETRY_SURFACE_SURFACE_H

#include "geometry/surface/seam.h"
#include "geometry/triangles/triangles.h"

/* When to spend a walk on the *clearance*: how far every point of the convex shape may move with no
 * manifold appearing. */
typedef enum clearance_plan {
    CLEARANCE_NONE,
    CLEARANCE_IF_FAR,
    CLEARANCE_FIRST /* it was clear before, so this walk will most likely be the only one */
} clearance_plan;

/* Either may be the surface, and `cache` may be null. Returns the clearance, or zero. */
float slc_surface_collide(const slc_shape_pair *pair, surface_cache *cache, clearance_plan plan,
                          slc_manifold_fn *emit, void *context);

/* In these two, a is the convex shape and b the surface; the caller handles the other order. */
bool slc_surface_closest(const slc_posed_shape *a, const slc_posed_shape *b, float max_distance,
                         slc_closest_points *closest);
bool slc_surface_overlap(const slc_posed_shape *a, const slc_posed_shape *b,
                         slc_closest_points *witness);

/* The target is the surface. The caller turns a moving surface into the opposite sweep. */
bool slc_surface_sweep(const slc_posed_shape *target, const slc_posed_shape *mover,
                       const slc_cast_path *path, slc_cast_hit *hit);

#endif
