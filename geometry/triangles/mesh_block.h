/* A mesh is one block of 32-bit words with no pointers, which is saved and loaded as it is:
 *
 *   header, nodes, leaves, materials, strays, indices, and LEAF_OVERREAD bytes of zeros.
 *
 * A leaf holds up to eight triangles with their own vertices, so that a test reads one short run of
 * memory:
 *
 *   counts, each vertex's x, each y, each z, each triangle's word, each triangle's index.
 *
 * The strays and indices serve only to give the host its arrays back. */
#ifndef SLUICE_GEOMETRY_TRIANGLES_MESH_BLOCK_H
#define SLUICE_GEOMETRY_TRIANGLES_MESH_BLOCK_H

#include "geometry/triangles/triangles.h"

#define MOST_TRIANGLES (1u << 30)
#define MOST_LEAF_VERTICES LANE_TABLE_SIZE
/* A leaf's rows are read at their greatest length. */
#define LEAF_OVERREAD (MOST_LEAF_VERTICES * sizeof(float))

/* A triangle's word: four bits for each corner's vertex, its EDGE_* flags, its material's number,
 * and its bend. */
#define WORD_EDGES_SHIFT 12u
#define WORD_MATERIAL_SHIFT 18u
#define WORD_BEND_SHIFT 29u
#define MOST_NUMBERED_MATERIALS (1u << (WORD_BEND_SHIFT - WORD_MATERIAL_SHIFT))

enum {
    MESH_TWO_SIDED = 1 << 0,
    MESH_CLOSED = 1 << 1,
    MESH_HAS_MATERIALS = 1 << 2,        /* its desc had an array of them */
    MESH_MATERIAL_BY_TRIANGLE = 1 << 3, /* there are too many to number */
    ALL_MESH_FLAGS = 15
};

typedef struct mesh_header {
    uint32_t flags;
    uint32_t material;
    float weld_distance;
    uint32_t vertex_count, triangle_count; /* the host's */
    uint32_t node_count, leaf_words, material_count;
    uint32_t stray_vertex_count, stray_triangle_count;
    uint32_t index_words;
    aabb bounds;
    uint32_t unused[7]; /* zero; the nodes start on a multiple of 32 bytes */
} mesh_header;

_Static_assert(sizeof(mesh_header) == 96, "cooked meshes hold it as it is");

/* A vertex of the host's that no leaf holds as it was given: it is unused, or welding moved it. */
typedef struct stray_vertex {
    uint32_t index;
    slc_vec3 position;
} stray_vertex;

/* A triangle that is in no leaf, since it has no area. */
typedef struct stray_triangle {
    uint32_t index, material;
} stray_triangle;

/* Where each part starts, in bytes. */
typedef struct mesh_layout {
    uint64_t leaves, materials, stray_vertices, stray_triangles, indices, size;
} mesh_layout;

static inline mesh_layout mesh_layout_of(const mesh_header *header) {
    mesh_layout at;
    at.leaves = sizeof *header + (uint64_t)header->node_count * sizeof(static_node);
    at.materials = at.leaves + (uint64_t)header->leaf_words * 4;
    at.stray_vertices = at.materials + (uint64_t)header->material_count * 4;
    at.stray_triangles =
        at.stray_vertices + (uint64_t)header->stray_vertex_count * sizeof(stray_vertex);
    at.indices =
        at.stray_triangles + (uint64_t)header->stray_triangle_count * sizeof(stray_triangle);
    at.size = at.indices + (uint64_t)header->index_words * 4 + LEAF_OVERREAD;
    return at;
}

typedef struct mesh_leaf {
    uint32_t vertex_count, triangle_count;
    const float *rows; /* axis i starts at i * vertex_count */
    const uint32_t *words, *indices;
} mesh_leaf;

static inline uint32_t leaf_counts(uint32_t vertex_count, uint32_t triangle_count) {
    return vertex_count | triangle_count << 16;
}

static inline uint32_t leaf_word_count(uint32_t vertex_count, uint32_t triangle_count) {
    return 1 + 3 * vertex_count + 2 * triangle_count;
}

static inline mesh_leaf mesh_leaf_at(const uint32_t *start) {
    const uint32_t vertices = *start & 0xFFFF, triangles = *start >> 16;
    const uint32_t *words = start + 1 + 3 * vertices;
    return (mesh_leaf){vertices, triangles, (const float *)(start + 1), words, words + triangles};
}

static inline uint32_t word_vertex(uint32_t word, uint32_t corner) {
    return word >> 4 * corner & 15;
}

static inline uint32_t word_material(uint32_t word) {
    return word >> WORD_MATERIAL_SHIFT & (MOST_NUMBERED_MATERIALS - 1);
}

static inline uint32_t mesh_material(const mesh_view *mesh, uint32_t word, uint32_t index) {
    return mesh->materials[mesh->material_by_triangle ? index : word_material(word)];
}

/* The host's vertex indices are kept in the host's order, each as its difference from the one that
 * is this far before it, which in a grid or a strip is the same corner of the last quad. The sign
 * is the lowest bit, and each byte holds seven bits, lowest first, and a flag for more. */
#define INDEX_LAG 6u

/* A mesh with room for `size` bytes of block after it, which `*block` gets. */
slc_result slc_mesh_allocate(uint64_t size, const slc_allocator *allocator, surface_shape **mesh,
                             void **block);

/* Completes the shape from a sound block, its own or the host's. */
void slc_mesh_attach(surface_shape *mesh, const mesh_header *header);

#endif
