/* Debug drawing, for the host's own renderer: a world as lines, and a shape as triangles. */
#ifndef SLUICE_DRAW_H
#define SLUICE_DRAW_H

#include "filter.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SLC_DRAW_BOUNDS = 1 << 0,  /* each body's own box: twelve lines in a row */
    SLC_DRAW_SHAPES = 1 << 1,  /* outlines; a bounds-only body is its box */
    SLC_DRAW_NODES = 1 << 2,   /* the trees as last published: twelve lines in a row a node */
    SLC_DRAW_CONTACTS = 1 << 3 /* from each contact point on the first body, along the normal */
};

/* With enough to choose a colour by. */
typedef struct slc_line {
    slc_position from, to;
    uint32_t part;   /* one of SLC_DRAW_* */
    slc_body body;   /* null for a node; the first body of a contact */
    slc_layer layer; /* of that body */
    uint32_t tree;
    uint32_t depth; /* of a node; the root has 0 */
} slc_line;

typedef struct slc_draw_desc {
    /* It may query the world, and must not change it. */
    void (*line)(const slc_line *line, void *context);
    void *context;
    uint32_t parts;           /* SLC_DRAW_*; zero is shapes */
    uint32_t trees;           /* a bit for each tree to draw; zero is all */
    uint32_t depths;          /* a bit for each depth of node to draw; zero is all */
    const slc_bounds *region; /* only what overlaps it; null is everywhere */
    float normal_length;      /* zero is 0.25 */
} slc_draw_desc;

/* Disabled bodies are left out. It allocates nothing. Errors: unknown parts, a bad region or
 * length. Lock-free, from any thread at any time; but draw contacts only between steps. */
SLC_API slc_result slc_world_draw(const slc_world *world, const slc_draw_desc *desc);

/* ---- Solid shapes ---- */

/* In the frame of the shape that was asked about. */
typedef struct slc_triangle {
    slc_vec3 corners[3]; /* counter-clockwise from outside */
    slc_vec3 normals[3]; /* unit, for shading: smooth where the shape is curved */
    /* Bit i is the edge from corner i to the next. On a solid it is set at a real edge. On a mesh
     * or a height field it is set where the surface ends or, seen from the front, falls away: only
     * such an edge can give a contact a normal of its own. */
    uint32_t active_edges;
    uint32_t sub_shape;
    uint32_t index; /* the host's, in a mesh or a height field; otherwise SLC_NO_INDEX */
    uint32_t material;
} slc_triangle;

typedef struct slc_tessellation_desc {
    void (*triangle)(const slc_triangle *triangle, void *context);
    void *context;
    uint32_t segments;     /* around a circle: a multiple of 4 from 8 to 256; zero is 24 */
    float plane_half_size; /* a plane gives a square; zero is 100 */
} slc_tessellation_desc;

/* Gives the surface of any shape. Every corner lies on it, and flat faces are exact. Holes and
 * degenerate triangles are left out. It takes scratch memory from the shape's allocator, and if
 * that fails in a compound, some children may have been given. Tessellate a shape once, and keep
 * the result. Errors: OUT_OF_RANGE for `segments`, a bad `plane_half_size`. Any thread. */
SLC_API slc_result slc_shape_tessellate(const slc_shape *shape, const slc_tessellation_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
