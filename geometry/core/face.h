/* The flat part of a convex core that meets another shape. */
#ifndef SLUICE_GEOMETRY_CORE_FACE_H
#define SLUICE_GEOMETRY_CORE_FACE_H

#include <sluice/types.h>

#define CONVEX_FACE_CAPACITY 32u

/* A vertex, an edge, or a polygon that winds counter-clockwise about `normal`. */
typedef struct convex_face {
    uint32_t count;
    uint32_t id;     /* tells the faces of one shape apart */
    slc_vec3 normal; /* unit and outward; set for a polygon only */
    float bend;      /* of a line along a curved side: the radius of the core across it */
    slc_vec3 vertices[CONVEX_FACE_CAPACITY];
    uint32_t vertex_ids[CONVEX_FACE_CAPACITY]; /* tell the corners of one shape apart */
} convex_face;

static inline void face_append(convex_face *face, slc_vec3 vertex, uint32_t id) {
    face->vertices[face->count] = vertex;
    face->vertex_ids[face->count++] = id;
}

static inline void face_reverse(convex_face *face) {
    for (uint32_t low = 0, high = face->count - 1; low < high; low++, high--) {
        const slc_vec3 vertex = face->vertices[low];
        const uint32_t id = face->vertex_ids[low];
        face->vertices[low] = face->vertices[high];
        face->vertex_ids[low] = face->vertex_ids[high];
        face->vertices[high] = vertex;
        face->vertex_ids[high] = id;
    }
}

#endif
