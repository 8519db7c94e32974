/* Measures how far points are outside a hull. */
#include "geometry/core/precise.h"
#include "geometry/primitives/hull.h"

/* For a point that is `height` above the face's plane. */
static double squared_to_face(const hull_shape *hull, uint32_t face, slc_vec3 point,
                              double height) {
    const d3 normal = d3_from(hull_normal(hull, face));
    const uint32_t end = hull->face_starts[face + 1];
    double to_sides = INFINITY;
    for (uint32_t from = end - 1, to = hull->face_starts[face]; to < end; from = to++) {
        const slc_vec3 start = hull->vertices[hull->face_corners[from]];
        const d3 side = d3_between(start, hull->vertices[hull->face_corners[to]]);
        const d3 offset = d3_between(start, point);
        if (d3_dot(d3_cross(side, normal), offset) > 0) {
            const double along = clamp_d(d3_dot(offset, side) / d3_length_squared(side), 0, 1);
            to_sides = min_d(to_sides, d3_length_squared(d3_add_scaled(offset, side, -along)));
        }
    }
    return to_sides < INFINITY ? to_sides : height * height;
}

static double height_above(const hull_shape *hull, uint32_t face, slc_vec3 point) {
    return d3_dot(d3_from(hull_normal(hull, face)), d3_from(point)) - hull->offsets[face];
}

float slc_hull_farthest_outside(const hull_shape *hull, const slc_vec3 *points, uint32_t count) {
    double farthest = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t likeliest = slc_hull_nearest_plane(hull, points[i]);
        const double highest = height_above(hull, likeliest, points[i]);
        double nearest = highest > 0 ? squared_to_face(hull, likeliest, points[i], highest) : 0;
        /* Most points are already seen to be nearer than an earlier one. */
        for (uint32_t face = 0; face < hull->face_count && nearest > farthest; face++) {
            const double height = height_above(hull, face, points[i]);
            nearest = height > 0 ? min_d(nearest, squared_to_face(hull, face, points[i], height))
                                 : nearest;
        }
        farthest = max_d(farthest, nearest);
    }
    return (float)sqrt(farthest);
}
