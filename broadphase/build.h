/* Builds a tree from nothing, in rounds of independent tasks.
 *
 *   encode   a key for each body
 *   scatter  the bodies into buckets, by the top of the key
 *   order    each bucket, and cut its lowest levels into nodes
 *   write    those nodes, with their boxes
 *
 * The few nodes above the buckets are made last, by the planner. */
#ifndef SLUICE_BROADPHASE_BUILD_H
#define SLUICE_BROADPHASE_BUILD_H

#include "base/scratch.h"
#include "broadphase/kernels.h"
#include "broadphase/keys.h"

#define BUILD_MOST_BUCKETS 256u
#define BUILD_BUCKET_LEVELS 4u
#define BUILD_ROUTE_BITS 13u

typedef struct slc_build_desc {
    slc_tree *tree;
    slc_heap *heap;
    slc_scratch *scratch; /* the build's own until it ends */
    const slc_kernels *kernels;
    uint64_t serial;
    uint32_t thread_count;
    bool by_medians; /* a better tree, from one task at several times the cost */
    slc_build_input input;
    const uint32_t *slots;   /* by id; null if the ids are the slots */
    versioned_array *places; /* by slot; may be null */
} slc_build_desc;

typedef struct slc_build_bucket {
    uint32_t first, count;
    uint8_t gap_after;
    uint32_t node_counts[BUILD_BUCKET_LEVELS];
    uint32_t first_nodes[BUILD_BUCKET_LEVELS];
} slc_build_bucket;

typedef enum slc_build_round {
    BUILD_START,
    BUILD_ENCODE,
    BUILD_SCATTER,
    BUILD_ORDER,
    BUILD_WRITE
} slc_build_round;

typedef struct slc_build {
    slc_build_desc desc;
    slc_build_round round;
    uint32_t task_count, bucket_count, bucket_levels;
    uint32_t route_shift;
    uint64_t *items, *spare;
    uint8_t *gaps, *sizes, *top_gaps, *top_sizes;
    uint32_t *cursors; /* [task][bucket] */
    uint8_t *routes;   /* the bucket for each top of a key */
    slc_build_bucket *buckets;
    slc_key_coder *coder;
} slc_build;

static inline slc_build build_of(slc_build_desc desc) {
    return (slc_build){.desc = desc};
}

/* Gives the number of tasks to run before planning again; zero when the tree is done. If memory
 * runs out it returns false, and the tree is fit only to be synced or built. */
bool slc_build_plan(slc_build *build, uint32_t *task_count);
void slc_build_run(slc_build *build, uint32_t task);

/* The whole build, on this thread. */
bool slc_build_now(slc_build_desc desc);

/* Grows the scratch for a build of `count` bodies. Its contents are lost. */
bool slc_build_reserve(slc_scratch *scratch, uint32_t count, uint32_t thread_count);

#endif
