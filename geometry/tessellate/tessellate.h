/* Where the triangles of one shape go, on their way to the host. */
#ifndef SLUICE_GEOMETRY_TESSELLATE_TESSELLATE_H
#define SLUICE_GEOMETRY_TESSELLATE_TESSELLATE_H

#include "geometry/core/shape.h"

#include <sluice/draw.h>

typedef struct triangle_sink {
    const slc_tessellation_desc *desc; /* with its defaults filled in */
    transform frame;                   /* from the shape's frame to the root's */
    uint32_t sub_shape;
    uint32_t material; /* of a compound's child; zero leaves the triangle's own */
} triangle_sink;

/* `triangle` is in the shape's own frame. */
static inline void sink_triangle(const triangle_sink *sink, slc_triangle triangle) {
    for (uint32_t i = 0; i < 3; i++) {
        triangle.corners[i] = transform_to_outer(&sink->frame, triangle.corners[i]);
        triangle.normals[i] = basis_rotate(&sink->frame.rotation, triangle.normals[i]);
    }
    triangle.sub_shape = sink->sub_shape;
    triangle.material = sink->material ? sink->material : triangle.material;
    sink->desc->triangle(&triangle, sink->desc->context);
}

slc_result slc_tessellate_convex(const slc_shape *shape, const triangle_sink *sink);

#endif
