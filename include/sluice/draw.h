/* Debug drawing: a world as lines, for the host's own renderer. */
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

#ifdef __cplusplus
}
#endif

#endif
