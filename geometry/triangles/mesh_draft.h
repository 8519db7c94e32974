/* A mesh while it is built: the host's triangles, welded, and how their edges lie. */
#ifndef SLUICE_GEOMETRY_TRIANGLES_MESH_DRAFT_H
#define SLUICE_GEOMETRY_TRIANGLES_MESH_DRAFT_H

#include "geometry/triangles/triangles.h"

/* Beside a triangle's EDGE_* flags. */
enum {
    EDGE_OPEN = 1 << 6, /* shifted like those: it has no neighbour */
    TRIANGLE_DEGENERATE = 1 << 9,
    TRIANGLE_FLIPPED = 1 << 10, /* a neighbour faces the other side */
    TRIANGLE_BEND_SHIFT = 11
};

/* Corner or edge i of triangle t has the number 3t + i. */
typedef struct mesh_draft {
    const slc_mesh_desc *desc;
    slc_heap *heap;
    float weld_distance;
    slc_vec3 *vertices; /* the host's */
    uint32_t *corners;  /* a vertex for each; of those that are welded together, always the same */
    uint16_t *flags;    /* for each triangle */
} mesh_draft;

static inline uint32_t following_corner(uint32_t corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static inline slc_vec3 draft_corner(const mesh_draft *draft, uint32_t corner) {
    return draft->vertices[draft->corners[corner]];
}

static inline void draft_triangle(const mesh_draft *draft, uint32_t triangle, slc_vec3 corners[3]) {
    for (uint32_t i = 0; i < 3; i++) {
        corners[i] = draft_corner(draft, 3 * triangle + i);
    }
}

static inline uint32_t draft_material(const mesh_draft *draft, uint32_t triangle) {
    return draft->desc->materials ? draft->desc->materials[triangle] : draft->desc->material;
}

/* Where a neighbour's far corner lies from an edge, in the same arbitrary unit. */
typedef struct edge_dihedral {
    float outward; /* in the triangle's plane, away from it */
    float rise;    /* along its normal */
} edge_dihedral;

/* Of `edge`, whose triangle has this normal, and the triangle of the edge `other` that lies on it.
 */
edge_dihedral slc_draft_dihedral(const mesh_draft *draft, uint32_t edge, slc_vec3 normal,
                                 uint32_t other);

/* The EDGE_* flags, not shifted, that those two make. */
uint32_t slc_draft_edge_flags(const mesh_draft *draft, uint32_t edge, uint32_t other,
                              edge_dihedral dihedral);

/* Each of these returns false if memory ran out. */

/* Makes vertices that are at one place the same. */
bool slc_draft_weld_equal(mesh_draft *draft);

/* Sets `flags`, from the triangles that share both ends of an edge, or a corner. */
bool slc_draft_match_edges(mesh_draft *draft);

/* Closes cracks: welds the ends of open edges that are near each other, and matches edges again.
 * Then mends T-junctions: an open edge that others cover gets its flags from them. */
bool slc_draft_mend(mesh_draft *draft);

#endif
