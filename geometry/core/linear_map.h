/* Linear maps that may stretch, mirror and shear: what a scale becomes for the children of a
 * compound. The basis_* functions apply them, and "unrotate" is then the transpose. */
#ifndef SLUICE_GEOMETRY_CORE_LINEAR_MAP_H
#define SLUICE_GEOMETRY_CORE_LINEAR_MAP_H

#include "geometry/core/precise.h"

typedef struct linear_map {
    basis forward, inverse;
} linear_map;

static inline basis basis_from_scale(slc_vec3 scale) {
    return (basis){{scale.x, 0, 0}, {0, scale.y, 0}, {0, 0, scale.z}};
}

static inline slc_vec3 basis_diagonal(const basis *map) {
    return v3(map->x.x, map->y.y, map->z.z);
}

/* The largest entry off the diagonal. */
static inline float basis_shear(const basis *map) {
    return v3_largest(
        v3_max(v3_abs(v3(map->x.y, map->y.z, map->z.x)), v3_abs(v3(map->x.z, map->y.x, map->z.y))));
}

static inline basis basis_multiply(const basis *outer, const basis *inner) {
    return (basis){basis_rotate(outer, inner->x), basis_rotate(outer, inner->y),
                   basis_rotate(outer, inner->z)};
}

static inline basis basis_transpose(const basis *map) {
    return (basis){{map->x.x, map->y.x, map->z.x},
                   {map->x.y, map->y.y, map->z.y},
                   {map->x.z, map->y.z, map->z.z}};
}

static inline double basis_determinant(const basis *map) {
    return d3_dot(d3_from(map->x), d3_cross(d3_from(map->y), d3_from(map->z)));
}

/* The rows of the inverse are the cross products of the columns, over the determinant. */
static inline linear_map linear_map_of(const basis *forward) {
    const d3 x = d3_from(forward->x), y = d3_from(forward->y), z = d3_from(forward->z);
    const double scale = 1 / basis_determinant(forward);
    const basis rows = {d3_round(d3_scale(d3_cross(y, z), scale)),
                        d3_round(d3_scale(d3_cross(z, x), scale)),
                        d3_round(d3_scale(d3_cross(x, y), scale))};
    return (linear_map){*forward, basis_transpose(&rows)};
}

/* No less than the most that the map stretches anything, and exactly that for a plain scale. */
static inline double most_stretch(const basis *map) {
    if (basis_shear(map) == 0) {
        return v3_largest(v3_abs(basis_diagonal(map)));
    }
    return sqrt(d3_length_squared(d3_from(map->x)) + d3_length_squared(d3_from(map->y)) +
                d3_length_squared(d3_from(map->z)));
}

/* It scales by one size along every axis, and may mirror. */
static inline bool basis_is_even_scale(const basis *map) {
    const slc_vec3 sizes = v3_abs(basis_diagonal(map));
    return basis_shear(map) == 0 && sizes.x == sizes.y && sizes.y == sizes.z;
}

/* Normals go by the inverse's transpose, so they still point outward after a mirror. */
static inline slc_vec3 map_normal(const linear_map *map, slc_vec3 normal) {
    return unit_vector(basis_unrotate(&map->inverse, normal));
}

/* The box around a mapped box. Under a plain scale each face is rounded once, as its corners are.
 */
static inline aabb map_bounds(const basis *map, aabb box) {
    const slc_vec3 columns[3] = {map->x, map->y, map->z};
    aabb mapped = {{0, 0, 0}, {0, 0, 0}};
    for (uint32_t axis = 0; axis < 3; axis++) {
        const slc_vec3 low = v3_scale(columns[axis], v3_axis(box.min, axis));
        const slc_vec3 high = v3_scale(columns[axis], v3_axis(box.max, axis));
        mapped =
            (aabb){v3_add(mapped.min, v3_min(low, high)), v3_add(mapped.max, v3_max(low, high))};
    }
    return mapped;
}

#endif
