/* Finds which triangles of a mesh share an edge. */
#ifndef SLUICE_GEOMETRY_SURFACE_MESH_ADJACENCY_H
#define SLUICE_GEOMETRY_SURFACE_MESH_ADJACENCY_H

#include "geometry/surface/triangles.h"

/* Corner or edge i of triangle t has the number 3t + i. */
typedef struct mesh_topology {
    slc_vec3 *vertices;
    uint32_t *corners;    /* a vertex for each corner */
    uint32_t *neighbours; /* for each edge, the neighbour's far corner, or SLC_NO_INDEX */
    uint32_t vertex_count, triangle_count;
} mesh_topology;

static inline void mesh_corners(const mesh_topology *mesh, uint32_t triangle, slc_vec3 corners[3]) {
    for (uint32_t i = 0; i < 3; i++) {
        corners[i] = mesh->vertices[mesh->corners[3 * triangle + i]];
    }
}

static inline slc_vec3 mesh_corner(const mesh_topology *mesh, uint32_t corner) {
    return mesh->vertices[mesh->corners[corner]];
}

static inline bool mesh_is_degenerate(const mesh_topology *mesh, uint32_t triangle) {
    slc_vec3 corners[3];
    double area[3];
    mesh_corners(mesh, triangle, corners);
    triangle_area_vector(corners, area);
    return area[0] == 0 && area[1] == 0 && area[2] == 0;
}

/* Fills `neighbours`. Vertices at one place count as one. Unless `any_winding`, neighbours must
 * face the same side. False if memory ran out. */
bool slc_mesh_find_neighbours(mesh_topology *mesh, bool any_winding, slc_heap *heap);

#endif
