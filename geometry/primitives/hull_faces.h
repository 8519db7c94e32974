/* Merges a hull's triangles into polygons, so that a flat side gives one stable contact patch. */
#ifndef SLUICE_GEOMETRY_PRIMITIVES_HULL_FACES_H
#define SLUICE_GEOMETRY_PRIMITIVES_HULL_FACES_H

#include "geometry/primitives/quickhull.h"

/* A point in a face's plane, or a triangle with its rank in `x`. */
typedef struct sorted_item {
    double x, y;
    uint32_t index;
} sorted_item;

/* With n points: 2n of each array that is by face or triangle, 6n corners, n + 1 of the others. */
typedef struct hull_faces {
    uint32_t count;
    slc_vec3 *normals;
    uint32_t *starts;  /* face i has corners[starts[i]] up to corners[starts[i + 1]] */
    uint32_t *corners; /* counter-clockwise */

    sorted_item *by_area;
    sorted_item *flat, *ring;
    uint32_t *seen_with; /* by point: the last face's first triangle */
} hull_faces;

/* Points within `tolerance` grid steps of a plane or a line count as on it. Uses up the hull's
 * triangles. */
void slc_hull_merge_faces(quickhull *hull, double tolerance, hull_faces *faces);

/* Unmarks each corner that is within `distance` grid steps of another that stays marked. Faces
 * choose their corners one by one, and two may have taken different twins. */
void slc_hull_weld_corners(const quickhull *hull, double distance, hull_faces *faces,
                           bool *is_corner);

#endif
