/* The world bounds of many posed shapes at once. */
#ifndef SLUICE_GEOMETRY_PRIMITIVES_BOUNDS_KERNELS_H
#define SLUICE_GEOMETRY_PRIMITIVES_BOUNDS_KERNELS_H

#include "base/platform/lanes.h"
#include "base/platform/paths.h"

#include <sluice/shape.h>

#define BOUNDS_JOB_SIZE 64u

/* The kernel may write over the unused shapes and poses. No rotation may be zero. */
typedef struct bounds_job {
    uint32_t count; /* at least 1 */
    const void *shapes[BOUNDS_JOB_SIZE], *poses[BOUNDS_JOB_SIZE];
    float margins[BOUNDS_JOB_SIZE];
    slc_bounds *results[BOUNDS_JOB_SIZE];
} bounds_job;

typedef struct slc_bounds_kernels {
    /* Gives what slc_shape_bounds_at does, inflated by the margins. */
    void (*bound)(bounds_job *job);
} slc_bounds_kernels;

SLC_DECLARE_KERNELS(slc_bounds_kernels);

#endif
