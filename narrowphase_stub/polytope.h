/* A box, a linked hull or the core of a sphere or capsule, as numbered corners and faces. The last
 * two are boxes with no size, and have corners but no faces. */
#ifndef SLUICE_NARROWPHASE_STUB_POLYTOPE_H
#define SLUICE_NARROWPHASE_STUB_POLYTOPE_H

#include "geometry/primitives/hull.h"

/* The corners of a capsule's core, at +y and at -y. */
#define SEGMENT_TOP 0u
#define SEGMENT_BOTTOM 2u

typedef struct face_plane {
    slc_vec3 normal;
    float offset;
} face_plane;

/* A face's corners, counter-clockwise, and the face across the side that leaves each. */
typedef struct face_ring {
    const uint32_t *corners, *neighbours;
    uint32_t count;
} face_ring;

SLC_INLINE bool polytope_is_hull(const slc_shape *shape) {
    return shape->core == CONVEX_HULL;
}

SLC_INLINE bool polytope_has_faces(const slc_shape *shape) {
    return shape->core >= CONVEX_BOX;
}

SLC_INLINE uint32_t polytope_corner_count(const slc_shape *shape) {
    return polytope_is_hull(shape) ? as_hull(shape)->vertex_count : 8;
}

SLC_INLINE uint32_t polytope_face_count(const slc_shape *shape) {
    if (polytope_is_hull(shape)) {
        return as_hull(shape)->face_count;
    }
    return polytope_has_faces(shape) ? 6 : 0;
}

SLC_INLINE slc_vec3 polytope_corner(const slc_shape *shape, uint32_t corner) {
    return polytope_is_hull(shape) ? as_hull(shape)->vertices[corner]
                                   : box_corner(shape->half_size, corner);
}

SLC_INLINE slc_vec3 polytope_inner_point(const slc_shape *shape) {
    return polytope_is_hull(shape) ? as_hull(shape)->inner_point : v3_splat(0);
}

SLC_INLINE uint32_t polytope_support(const slc_shape *shape, slc_vec3 direction) {
    if (polytope_is_hull(shape)) {
        return hull_support_corner(as_hull(shape), direction);
    }
    return float_bits(direction.x) >> 31 | float_bits(direction.y) >> 31 << 1 |
           float_bits(direction.z) >> 31 << 2;
}

SLC_INLINE face_plane polytope_plane(const slc_shape *shape, uint32_t face) {
    if (polytope_is_hull(shape)) {
        return (face_plane){hull_normal(as_hull(shape), face), as_hull(shape)->offsets[face]};
    }
    const slc_vec3 normal = box_face_normal(face);
    return (face_plane){normal, v3_dot(v3_abs(normal), shape->half_size)};
}

SLC_INLINE float plane_height(face_plane plane, slc_vec3 point) {
    return v3_dot(plane.normal, point) - plane.offset;
}

SLC_INLINE face_ring polytope_ring(const slc_shape *shape, uint32_t face) {
    static const uint32_t box_neighbours[6][4] = {{4, 3, 5, 2}, {2, 5, 3, 4}, {0, 5, 1, 4},
                                                  {4, 1, 5, 0}, {2, 1, 3, 0}, {0, 3, 1, 2}};
    if (!polytope_is_hull(shape)) {
        return (face_ring){box_face_corners(face), box_neighbours[face], 4};
    }
    const hull_shape *hull = as_hull(shape);
    const uint32_t first = hull->face_starts[face];
    return (face_ring){hull->face_corners + first, hull->neighbour_faces + first,
                       hull->face_starts[face + 1] - first};
}

/* The face that best looks along `direction`, of those at the corner that supports it. */
SLC_INLINE uint32_t polytope_face_toward(const slc_shape *shape, uint32_t corner,
                                         slc_vec3 direction) {
    return polytope_is_hull(shape) ? hull_face_at_corner(as_hull(shape), corner, direction)
                                   : box_face_toward(direction);
}

/* The face whose plane `point` is highest above. */
SLC_INLINE uint32_t polytope_nearest_plane(const slc_shape *shape, slc_vec3 point) {
    if (polytope_is_hull(shape)) {
        return hull_nearest_plane(as_hull(shape), point);
    }
    const uint32_t axis = v3_largest_axis(v3_sub(v3_abs(point), shape->half_size));
    return 2 * axis + (v3_axis(point, axis) < 0);
}

#endif
