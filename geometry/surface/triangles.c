/* Classifies the edges of a mesh or a height field, and draws them. */
#include "geometry/surface/triangles.h"

/* Neighbours are coplanar up to this slope, 0.06 degrees: above the rounding of a fine mesh. */
#define FLAT_SLOPE 1e-3f

edge_fold slc_edge_fold(const slc_vec3 corners[3], slc_vec3 normal, uint32_t edge, slc_vec3 tip) {
    slc_vec3 along = v3_sub(corners[next_corner(edge)], corners[edge]);
    slc_vec3 wing = v3_sub(tip, corners[edge]);
    return (edge_fold){v3_dot(v3_cross(along, normal), wing),
                       v3_dot(normal, wing) * v3_length(along)};
}

uint32_t slc_edge_flags(edge_fold fold, bool same_material) {
    if (fabsf(fold.rise) > FLAT_SLOPE * fabsf(fold.outward)) {
        return fold.rise < 0 ? EDGE_FRONT_RIDGE : EDGE_BACK_RIDGE;
    }
    if (fold.outward <= 0) {
        return EDGE_BORDER; /* folded back on itself */
    }
    return same_material ? EDGE_SMOOTH : 0;
}

static bool outline_triangle(const surface_triangle *triangle, void *context) {
    for (uint32_t edge = 0; edge < 3; edge++) {
        pen_line(context, triangle->corners[edge], triangle->corners[next_corner(edge)]);
    }
    return true;
}

void slc_surface_outline(const slc_shape *shape, const outline_pen *pen) {
    outline_pen context = *pen;
    probe everything = probe_region(shape->local_bounds);
    surface_walk(as_surface(shape), &everything, outline_triangle, &context);
}
