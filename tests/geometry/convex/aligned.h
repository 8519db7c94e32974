/* Pairs of solids in the poses that levels are built from and that random tests never find: equally
 * turned, flush, nested, exactly touching or with parallel edges, and a hair away from each. */
#ifndef SLUICE_TESTS_GEOMETRY_CONVEX_ALIGNED_H
#define SLUICE_TESTS_GEOMETRY_CONVEX_ALIGNED_H

#include "tests/geometry/convex/fixtures.h"

typedef enum proportions {
    ORDINARY, /* about a metre */
    TINY,     /* millimetres */
    LONG,     /* poles and slabs of up to 200 m, beside each other and beside ordinary solids */
    PROPORTION_COUNT
} proportions;

typedef struct aligned_pair {
    solid a, b;
    basis axes;      /* a's, along which b is placed */
    double distance; /* by brute force */
    double rounding; /* the error that floats excuse at these sizes */
    float thickness; /* the least half size of either */
} aligned_pair;

/* Successive rounds go through every ordered pair of forms. */
aligned_pair make_aligned_pair(uint32_t round, proportions sizes);
void release_aligned_pair(const aligned_pair *pair);

#endif
