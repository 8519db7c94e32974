/* The walks of meshes and height fields, which are compiled for each SIMD path. */
#ifndef SLUICE_GEOMETRY_TRIANGLES_WALK_KERNELS_H
#define SLUICE_GEOMETRY_TRIANGLES_WALK_KERNELS_H

#include "base/platform/paths.h"
#include "geometry/triangles/triangles.h"

typedef struct slc_walk_kernels {
    /* As slc_surface_walk_packets and slc_surface_cast_ray. */
    bool (*walk)(const surface_shape *surface, const probe *search, surface_cache *cache,
                 packet_fn *visit, void *context);
    bool (*cast_ray)(const surface_shape *surface, slc_vec3 origin, const slc_cast_path *path,
                     slc_cast_hit *hit);
} slc_walk_kernels;

SLC_DECLARE_KERNELS(slc_walk_kernels);

#endif
