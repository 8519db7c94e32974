/* The narrow-phase seam. A host can replace contact generation, or add a shape type of its own,
 * and keep the filters, the contact cache and the events. The built-in narrow phase is called
 * through this same seam. */
#ifndef SLUICE_NARROWPHASE_H
#define SLUICE_NARROWPHASE_H

#include "shape.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SLC_MAX_MANIFOLD_POINTS 4u

/* One point of contact, as geometry alone. */
typedef struct slc_raw_point {
    slc_position on_a, on_b;
    float distance;    /* along the normal; negative when the shapes overlap */
    uint32_t feature;  /* the same from step to step while the same features touch */
    uint32_t triangle; /* of the mesh or height field in the pair, or SLC_NO_INDEX */
} slc_raw_point;

typedef struct slc_raw_manifold {
    slc_vec3 normal; /* unit, from a to b */
    uint32_t material_a, material_b;
    uint32_t point_count; /* 1 to SLC_MAX_MANIFOLD_POINTS */
    slc_raw_point points[SLC_MAX_MANIFOLD_POINTS];
} slc_raw_manifold;

/* Two posed shapes, neither a compound. */
typedef struct slc_shape_pair {
    const slc_shape *shape_a, *shape_b;
    slc_pose pose_a, pose_b;
    float max_distance; /* they touch at this signed distance or less */
    bool first_only;    /* a sensor: one manifold of one point is enough */
} slc_shape_pair;

typedef struct slc_narrowphase_batch slc_narrowphase_batch;

/* Pairs whose shapes all have the same two types. It lives for one call. */
struct slc_narrowphase_batch {
    slc_shape_type type_a, type_b;
    const slc_shape_pair *pairs;
    uint32_t pair_count;
    uint32_t task;
    /* Call it for each manifold of pairs[pair], in an order that depends only on that pair. */
    void (*emit)(const slc_narrowphase_batch *batch, uint32_t pair,
                 const slc_raw_manifold *manifold);
    /* Call it for a pair that cannot be tested, so that it is counted and explained. */
    void (*refuse)(const slc_narrowphase_batch *batch, uint32_t pair);
    void *sink; /* belongs to `emit` and `refuse` */
};

/* Runs on the workers, several at once. */
typedef void slc_narrowphase_fn(const slc_narrowphase_batch *batch, void *context);

/* The built-in narrow phase. A replacement can hand it the batches that it does not want.
 * `context` is unused. Any thread. */
SLC_API void slc_narrowphase_collide(const slc_narrowphase_batch *batch, void *context);

/* ---- With a cache ---- */

/* What two shapes keep from step to step. It is zero when their bodies' bounds first meet, and
 * after a change of shape. Snapshots and written worlds copy it, so it must hold no pointer. */
typedef struct slc_narrowphase_cache {
    uint32_t words[36];
} slc_narrowphase_cache;

/* It lives for one call. */
typedef struct slc_cached_batch {
    const slc_narrowphase_batch *batch;
    slc_narrowphase_cache *caches; /* one for each of the batch's pairs, to read and to write */
    float contact_tolerance;       /* as in the world's desc */
} slc_cached_batch;

typedef void slc_cached_narrowphase_fn(const slc_cached_batch *cached, void *context);

/* The built-in narrow phase, reusing what it can. `context` is unused. Any thread. */
SLC_API void slc_narrowphase_collide_cached(const slc_cached_batch *cached, void *context);

#ifdef __cplusplus
}
#endif

#endif
