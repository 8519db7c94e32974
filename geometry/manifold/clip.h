/* Sutherland and Hodgman's polygon clipping, which also names each vertex by where it came from. */
#ifndef SLUICE_GEOMETRY_MANIFOLD_CLIP_H
#define SLUICE_GEOMETRY_MANIFOLD_CLIP_H

#include "base/maths.h"
#include "base/platform/compiler.h"

/* Where an edge crosses a plane, the new vertex's feature is the sum of their two. */
typedef struct clip_vertex {
    slc_vec3 point;
    uint32_t feature;
    uint32_t edge_feature; /* of the edge that leaves it */
} clip_vertex;

static inline slc_vec3 crossing_point(slc_vec3 from, slc_vec3 to, float from_height,
                                      float to_height) {
    return v3_add_scaled(from, v3_sub(to, from), from_height / (from_height - to_height));
}

/* Keeps the part of a convex polygon where `heights` are not positive, and returns its size. `kept`
 * needs room for count + 1: only rounding could make more, and those are dropped. */
SLC_INLINE uint32_t clip_polygon(const clip_vertex *polygon, const float *heights, uint32_t count,
                                 uint32_t plane_feature, clip_vertex *kept) {
    uint32_t size = 0;
    for (uint32_t from = count - 1, to = 0; to < count && size <= count; from = to++) {
        bool leaves = heights[to] > 0;
        if (heights[from] <= 0) {
            kept[size] = polygon[from];
            if (leaves && heights[from] == 0) {
                kept[size].edge_feature = plane_feature;
            }
            size++;
        }
        if ((leaves ? heights[from] < 0 : heights[from] > 0 && heights[to] < 0) && size <= count) {
            uint32_t edge = polygon[from].edge_feature;
            kept[size++] = (clip_vertex){
                crossing_point(polygon[from].point, polygon[to].point, heights[from], heights[to]),
                edge + plane_feature, leaves ? plane_feature : edge};
        }
    }
    return size;
}

#endif
