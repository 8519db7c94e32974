/* A convex shape against a plane. The plane is given in the frame that the convex is placed in. */
#ifndef SLUICE_GEOMETRY_SURFACE_PLANE_H
#define SLUICE_GEOMETRY_SURFACE_PLANE_H

#include "geometry/convex/convex.h"

/* The points with dot(normal, p) <= offset. */
typedef struct half_space {
    slc_vec3 normal; /* unit */
    float offset;
} half_space;

/* With the world's axes, and coordinates measured from `origin`. */
half_space slc_plane_place(const slc_shape *plane, const slc_pose *pose, slc_position origin);

/* Completes a scaled shape whose header has its source, a plane. */
void slc_plane_scale(slc_shape *scaled, const basis *map);

/* The convex is a, and the plane b. */
convex_separation slc_plane_separation(const convex *body, half_space plane);
void slc_plane_patch(const convex *body, half_space plane, const convex_separation *separation,
                     float max_distance, contact_patch *patch);

/* For a ray that starts above the plane. */
bool slc_plane_cast_ray(half_space plane, slc_vec3 origin, const slc_cast_path *path,
                        slc_cast_hit *hit);

/* As slc_convex_sweep. */
bool slc_plane_sweep(half_space plane, const convex *mover, const slc_cast_path *path,
                     slc_cast_hit *hit);

#endif
