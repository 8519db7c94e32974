/* What a step counts as it goes. These cost next to nothing, so they are always on. */
#ifndef SLUICE_ENGINE_BODIES_COUNTERS_H
#define SLUICE_ENGINE_BODIES_COUNTERS_H

#include <sluice/profile.h>

typedef struct filter_count {
    uint64_t in, rejected;
} filter_count;

typedef struct slc_step_counters {
    /* Pairs of trees that hold bodies, a tree with itself included. */
    filter_count tree;
    /* Overlapping boxes, of bodies or of whole subtrees. The motion rule shares this bit test. */
    filter_count layer;
    /* Body pairs; groups and exclusions reject them. Carried-over pairs are not counted. */
    filter_count instance;
    /* The contact stage fills these. `geometry` is shape pairs tested and found apart. */
    filter_count hook, shape, geometry, listener;
    uint64_t unsupported_pairs, contacts, manifolds, cached_pairs;
    uint64_t rungs[SLC_RUNG_COUNT];

    uint64_t changed_bodies, pairs, node_tests;
    uint64_t tree_node_tests[SLC_MAX_TREES]; /* a test between two trees counts for both */
} slc_step_counters;

/* Since the world was created. */
typedef struct slc_tree_counters {
    uint64_t rebuilds, partial_rebuilds, refits;
} slc_tree_counters;

/* Memory is counted by what it is for. */
typedef enum slc_heap_owner {
    HEAP_WORLD,
    HEAP_BODIES,
    HEAP_TREES,
    HEAP_PAIRS,
    HEAP_CONTACTS,
    HEAP_SCRATCH,
    HEAP_PROFILING,
    HEAP_COUNT
} slc_heap_owner;

#endif
