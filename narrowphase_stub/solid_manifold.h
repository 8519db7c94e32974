/* Makes a manifold that was computed in full into a test's cache, one test at a time, and works out
 * how long it will hold. Also the slow ways to one, for what the wide stages cannot be sure of. */
#ifndef SLUICE_NARROWPHASE_STUB_SOLID_MANIFOLD_H
#define SLUICE_NARROWPHASE_STUB_SOLID_MANIFOLD_H

#include "geometry/convex/convex.h"
#include "geometry/primitives/hull.h"
#include "narrowphase_stub/solids.h"

#define DEFAULT_TOLERANCE 8e-4f
#define TOLERANCE_PER_THICKNESS 0.01f

/* Motion can raise the reported distance and lower the true one at once, so it may use up half the
 * tolerance. The rest of a half is for the terms of second order in the turning. */
#define MOTION_PER_TOLERANCE 0.45f

/* Points that have no witness must come within this many slacks of the gap. */
#define SLACKS_TO_CONFIRM 3

SLC_INLINE float thickness_of(const slc_shape *shape) {
    if (shape->family == FAMILY_PLANE) {
        return INFINITY;
    }
    const slc_vec3 half = shape->half_size;
    const float core = shape->core == CONVEX_HULL ? as_hull(shape)->thickness
                                                  : 2 * min_f(min_f(half.x, half.y), half.z);
    return core + 2 * shape->radius;
}

/* The cache has `count` points on b's core, with their features and the cores' distances. */
SLC_INLINE void solid_keep_points(solid_test *test, uint32_t count, float tolerance) {
    solid_cache *cache = test->cache;
    const float radius = test->b->radius, radii = test->a->radius + radius;
    float least = INFINITY, greatest = -INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        solid_point *point = &cache->points[i];
        point->on_b = v3_add_scaled(point->on_b, test->axis, -radius);
        point->distance = min_f(point->distance - radii, test->max_distance);
        least = min_f(least, point->distance);
        greatest = max_f(greatest, point->distance);
    }
    if (tolerance == TOLERANCE_BY_SHAPES) {
        const float thinner = min_f(thickness_of(test->a), thickness_of(test->b));
        tolerance = min_f(DEFAULT_TOLERANCE, TOLERANCE_PER_THICKNESS * thinner);
    }
    const float missed = max_f(least - (test->gap - radii), 0) + test->slack;
    cache->turn = test->turn;
    cache->place = test->place;
    /* While every point stays within the margin, the pair is sure to touch. */
    cache->allowance =
        min_f(MOTION_PER_TOLERANCE * (tolerance - missed), test->max_distance - greatest);
    cache->normal = test->axis;
    cache->point_count = (uint8_t)count;
}

SLC_INLINE void solid_keep_witness(solid_test *test, float tolerance) {
    test->cache->points[0] = (solid_point){test->witness, test->witness_distance};
    test->cache->features[0] = 0;
    test->cache->normal_of_b = false;
    solid_keep_points(test, 1, tolerance);
}

/* The same for more than a manifold's worth of points, of which it chooses four. */
void slc_solid_keep_best(solid_test *test, const solid_point *points, const uint32_t *features,
                         uint32_t count, float tolerance);

/* Clips faces of any size along the test's axis. False if the points do not confirm the gap. */
bool slc_solid_clip_any_faces(solid_test *test, float tolerance);

/* The whole test, for any two solids. False if they are apart. */
bool slc_solid_collide_general(solid_test *test, float tolerance);

#endif
