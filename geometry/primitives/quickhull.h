/* The exact convex hull of points on an integer grid, as triangles. */
#ifndef SLUICE_GEOMETRY_PRIMITIVES_QUICKHULL_H
#define SLUICE_GEOMETRY_PRIMITIVES_QUICKHULL_H

#include "geometry/core/precise.h"

/* Coordinates run from 0 to 2 to this power. */
#define HULL_GRID_BITS 29

typedef struct grid_point {
    int32_t x, y, z;
    uint32_t next_outside; /* links the points that wait at one triangle */
    uint32_t fan;          /* the new triangle whose horizon edge starts here */
} grid_point;

typedef struct hull_triangle {
    uint32_t corners[3];    /* counter-clockwise from outside */
    uint32_t neighbours[3]; /* across the edge from corner i to the next */
    uint32_t first_outside;
    float height; /* of that point above it; kept only under a limit */
    bool removed;
} hull_triangle;

typedef struct quickhull {
    grid_point *points;
    uint32_t point_count;
    hull_triangle *triangles; /* room for quickhull_capacity */
    uint32_t *queue;          /* the same */
    uint32_t triangle_count;  /* removed ones included */
    uint32_t first_free;
    uint32_t max_corners; /* zero for all */
} quickhull;

/* A hull has fewer than 2n triangles, and a fan of fewer than n is built before any is reused. */
static inline size_t quickhull_capacity(uint32_t point_count) {
    return 3 * (size_t)point_count;
}

static inline d3 grid_position(const grid_point *point) {
    return (d3){point->x, point->y, point->z};
}

/* Outward, and as long as twice the area. */
d3 slc_quickhull_area(const quickhull *hull, const hull_triangle *triangle);

/* `first` are four points that are not in one plane. Under a limit, the highest point of all is
 * added each time. */
void slc_quickhull(quickhull *hull, const uint32_t first[4]);

#endif
