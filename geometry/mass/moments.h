/* The integrals of 1, p and p p' over a solid. Unlike inertia, they add up, and pass through any
 * linear map, by plain matrix products. */
#ifndef SLUICE_GEOMETRY_MASS_MOMENTS_H
#define SLUICE_GEOMETRY_MASS_MOMENTS_H

#include "geometry/core/linear_map.h"
#include "geometry/core/shape.h"

typedef struct moments {
    double volume;
    d3 first;
    d3 second[3]; /* the rows of a symmetric matrix */
} moments;

/* Adds weight * (a b' + b a') / 2 to the second moments. */
static inline void moments_add_product(moments *sum, d3 a, d3 b, double weight) {
    const double of_a[3] = {a.x, a.y, a.z}, of_b[3] = {b.x, b.y, b.z};
    for (uint32_t row = 0; row < 3; row++) {
        sum->second[row] = d3_add_scaled(
            sum->second[row], d3_add_scaled(d3_scale(b, of_a[row]), a, of_b[row]), weight / 2);
    }
}

static inline void moments_add_diagonal(moments *sum, d3 diagonal) {
    sum->second[0].x += diagonal.x;
    sum->second[1].y += diagonal.y;
    sum->second[2].z += diagonal.z;
}

/* Adds `part`, moved by `offset`. */
static inline void moments_add(moments *sum, const moments *part, d3 offset) {
    sum->volume += part->volume;
    sum->first = d3_add(sum->first, d3_add_scaled(part->first, offset, part->volume));
    for (uint32_t row = 0; row < 3; row++) {
        sum->second[row] = d3_add(sum->second[row], part->second[row]);
    }
    moments_add_product(sum, part->first, offset, 2);
    moments_add_product(sum, offset, offset, part->volume);
}

/* Its volume is negative unless the last three corners wind counter-clockwise, seen from the side
 * away from the first. */
static inline void moments_add_tetrahedron(moments *sum, d3 apex, d3 a, d3 b, d3 c) {
    const double volume = d3_dot(d3_sub(a, apex), d3_cross(d3_sub(b, apex), d3_sub(c, apex))) / 6;
    const d3 total = d3_add(d3_add(apex, a), d3_add(b, c));
    const d3 terms[5] = {apex, a, b, c, total};
    sum->volume += volume;
    sum->first = d3_add_scaled(sum->first, total, volume / 4);
    for (uint32_t i = 0; i < 5; i++) {
        moments_add_product(sum, terms[i], terms[i], volume / 20);
    }
}

static inline moments moments_map(const moments *solid, const basis *map) {
    const d3 columns[3] = {d3_from(map->x), d3_from(map->y), d3_from(map->z)};
    const double growth = fabs(basis_determinant(map));
    const double first[3] = {solid->first.x, solid->first.y, solid->first.z};
    moments mapped = {.volume = growth * solid->volume};
    for (uint32_t i = 0; i < 3; i++) {
        mapped.first = d3_add_scaled(mapped.first, columns[i], growth * first[i]);
        moments_add_product(&mapped, columns[i], columns[0], growth * solid->second[i].x);
        moments_add_product(&mapped, columns[i], columns[1], growth * solid->second[i].y);
        moments_add_product(&mapped, columns[i], columns[2], growth * solid->second[i].z);
    }
    return mapped;
}

/* Of a convex shape that is not scaled. False for one that has no closed form. */
bool slc_convex_moments(const slc_shape *shape, moments *solid);

#endif
