/* Shapes for the tests, each with a description of its own from which brute force can answer. */
#ifndef SLUICE_TESTS_GEOMETRY_CONVEX_FIXTURES_H
#define SLUICE_TESTS_GEOMETRY_CONVEX_FIXTURES_H

#include "geometry/core/precise.h"
#include "geometry/core/shape.h"
#include "tests/support/check.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"

#define MAX_CORNERS 10u

typedef enum solid_kind {
    SOLID_SPHERE,
    SOLID_CAPSULE,
    SOLID_BOX,
    SOLID_HULL,
    SOLID_CUSTOM, /* a rounded tetrahedron */
    SOLID_KINDS
} solid_kind;

/* All points within `radius` of the hull of `corners`. */
typedef struct solid {
    slc_shape *shape;
    slc_pose pose;
    float radius;
    uint32_t corner_count;
    slc_vec3 corners[MAX_CORNERS];
} solid;

solid make_sphere(float radius);
solid make_capsule(float radius, float half_height);
solid make_box(slc_vec3 half_size);
solid make_hull(const slc_vec3 *points, uint32_t count);
solid make_hull_box(slc_vec3 half_size);
solid make_custom_box(slc_vec3 half_size);

/* About a metre wide, turned at random, and within `reach` of the origin on each axis. */
solid random_solid(rng *random, solid_kind kind, float reach);

/* The same, but of round sizes, on a coarse grid and turned by right angles: full of ties. */
solid gridded_solid(rng *random, solid_kind kind);

static inline slc_posed_shape posed(const solid *body) {
    return (slc_posed_shape){body->shape, body->pose};
}

static inline slc_quat turn_about(slc_vec3 axis, float angle) {
    slc_vec3 part = v3_scale(unit_vector(axis), sinf(angle / 2));
    return (slc_quat){part.x, part.y, part.z, cosf(angle / 2)};
}

static inline slc_vec3 random_direction(rng *random) {
    return basis_from_quat(rng_rotation(random)).x;
}

/* ---- Brute force ---- */

/* How far the solid reaches along a unit direction. */
double solid_reach(const solid *body, d3 direction);

/* How far b lies beyond a along a unit direction. */
double gap_along_normal(const solid *a, const solid *b, slc_vec3 normal);

/* Signed distances, as the widest gap along every direction that corners, edges and faces make. */
double true_distance(const solid *a, const solid *b);
double true_distance_to_point(const solid *body, slc_vec3 point);

/* ---- The seam ---- */

typedef struct outcome {
    uint32_t manifold_count, refusals;
    slc_raw_manifold manifold;
} outcome;

outcome collide_pair(slc_shape_pair pair);
outcome collide(const solid *a, const solid *b, float max_distance);

#define assert_near(value, wanted, tolerance)                                                      \
    do {                                                                                           \
        double value_ = (value), wanted_ = (wanted);                                               \
        if (!(fabs(value_ - wanted_) <= (tolerance))) {                                            \
            cr_assert(false, "%s is %.9g, not %.9g", #value, value_, wanted_);                     \
        }                                                                                          \
    } while (0)

#define assert_same_place(value, wanted, tolerance)                                                \
    assert_near(v3_length(v3_sub(value, wanted)), 0, tolerance)

#endif
