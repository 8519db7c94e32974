/* The built-in narrow phase as a world calls it: on pairs of any types, with their caches. */
#ifndef SLUICE_NARROWPHASE_STUB_COLLIDE_H
#define SLUICE_NARROWPHASE_STUB_COLLIDE_H

#include "geometry/surface/surface.h"
#include "narrowphase_stub/solids.h"

/* What two shapes keep from step to step. Their route says which member. Zeroed, it is empty. */
typedef union shape_pair_cache {
    slc_narrowphase_cache of_host;
    solid_cache solid;
    surface_cache surface;
} shape_pair_cache;

_Static_assert(sizeof(shape_pair_cache) == sizeof(slc_narrowphase_cache),
               "a host can hand its caches to the built-in narrow phase");

typedef struct collide_outcome {
    /* These two are inputs, unless the job is for the host. */
    clearance_plan plan;
    bool needs_fresh_points;

    bool keeps_cache; /* it will be of use in the next step */
    float clearance;  /* of solids that are apart */
} collide_outcome;

typedef struct collide_job {
    const slc_narrowphase_batch *batch; /* its two types are not read */
    shape_pair_cache *caches;           /* one for each of its pairs */
    bool is_for_host; /* whose bytes may be anything, so a surface's cache is not used */
    float tolerance;
    const slc_solid_kernels *kernels;
    solid_test *tests; /* working memory */
    uint32_t test_capacity;
    collide_outcome *outcomes; /* one for each pair */
    uint64_t *rungs;           /* counts to add to */
} collide_job;

void slc_collide_pairs(const collide_job *job);

/* From the value in a world's desc to the one that the kernels take. */
static inline float resolve_tolerance(float contact_tolerance) {
    return contact_tolerance == 0 ? TOLERANCE_BY_SHAPES : max_f(contact_tolerance, 0);
}

#endif
