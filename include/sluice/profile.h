/* Profiling: statistics, zones for the host's profiler, and a trace file.
 *
 * Any thread may call these between steps. Each gives WRONG_STATE during a step or a commit. */
#ifndef SLUICE_PROFILE_H
#define SLUICE_PROFILE_H

#include "filter.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Statistics ---- */

typedef enum slc_counted_query {
    SLC_COUNTED_BOUNDS_OVERLAP = 0, /* box, sphere, point and oriented box */
    SLC_COUNTED_BOUNDS_CAST = 1,    /* ray and swept box */
    SLC_COUNTED_RAY = 2,
    SLC_COUNTED_POINT = 3,
    SLC_COUNTED_OVERLAP = 4,
    SLC_COUNTED_SWEEP = 5,
    SLC_COUNTED_COLLIDE = 6
} slc_counted_query;

#define SLC_COUNTED_QUERY_COUNT 7u

/* Names are cut to this many bytes, with the terminator. */
#define SLC_NAME_SIZE 64u

/* What is counted: pairs of trees at TREE; overlapping boxes, of bodies or whole subtrees, at
 * LAYER; pairs of bodies at INSTANCE and HOOK; pairs of shapes at SHAPE and GEOMETRY; manifolds at
 * RESULT. The other stages count nothing. */
typedef struct slc_stage_statistics {
    uint64_t in, rejected;
} slc_stage_statistics;

/* How much work settled two shapes whose bodies changed, cheapest first. */
typedef enum slc_rung {
    SLC_RUNG_STILL_APART = 0, /* they have not moved far enough to touch */
    SLC_RUNG_REUSED = 1,      /* the last features, measured again */
    SLC_RUNG_CLOSED_FORM = 2, /* spheres, capsules and boxes, with no search */
    SLC_RUNG_RESUMED = 3,     /* a hull's search, from the last simplex or axis */
    SLC_RUNG_SEARCHED = 4,    /* a hull's search, from nothing */
    SLC_RUNG_GENERAL = 5,     /* in double precision: other solids, and what floats left unsure */
    SLC_RUNG_SURFACE = 6,     /* against a mesh or a height field */
    SLC_RUNG_HOST = 7         /* by the host's narrow phase */
} slc_rung;

#define SLC_RUNG_COUNT 8u

/* Since statistics were last switched on. */
typedef struct slc_query_statistics {
    uint64_t queries, nodes_visited, bodies_visited, hits;
} slc_query_statistics;

typedef struct slc_tree_statistics {
    char name[SLC_NAME_SIZE];
    uint32_t bodies, height;
    float quality;       /* 1 when just built; it falls towards 0 as the nodes grow */
    uint64_t node_tests; /* in the last step; a test between two trees counts for both */
    uint64_t rebuilds, partial_rebuilds, refits; /* since the world was created */
    slc_query_statistics queries;
} slc_tree_statistics;

/* The phases and their static names may differ from one release to the next. */
typedef struct slc_phase_statistics {
    const char *name;
    uint32_t tasks;
    uint64_t wall_ns;
    uint64_t work_ns;   /* summed over the workers, with the serial part */
    uint64_t serial_ns; /* the part that only one thread can do */
} slc_phase_statistics;

typedef struct slc_worker_statistics {
    uint32_t tasks;
    uint64_t work_ns;
} slc_worker_statistics;

/* One task, or one serial part. The tasks between two serial parts may all run at once. */
typedef struct slc_span {
    uint32_t phase;            /* an index into `phases` */
    uint32_t task;             /* SLC_NO_INDEX for a serial part */
    uint32_t worker;           /* an index into `workers` */
    uint64_t begin_ns, end_ns; /* from the start of the step */
} slc_span;

/* The owners and their static names may differ too. */
typedef struct slc_memory_statistics {
    const char *owner;
    size_t bytes;
} slc_memory_statistics;

/* The arrays belong to the world, and live until its next step or the next call in this header. */
typedef struct slc_statistics {
    uint64_t steps; /* good ones, since the world was created */
    uint32_t bodies;

    /* The last step. Pairs of bodies that did not change are carried over, and skip the funnel. */
    const slc_stage_statistics *stages; /* by slc_stage */
    uint64_t changed_bodies, node_tests, pairs, contacts, manifolds;
    uint64_t cached_pairs;      /* their manifolds were kept, with no geometry */
    uint64_t unsupported_pairs; /* their shapes cannot be tested against each other */

    const slc_tree_statistics *trees; /* every tree of the rules, as last published */
    uint32_t tree_count;
    const slc_memory_statistics *memory;
    uint32_t memory_count;

    /* The rest is zero or empty unless statistics are on. */
    const slc_query_statistics *queries; /* by slc_counted_query */
    uint64_t step_ns;
    const slc_phase_statistics *phases;
    uint32_t phase_count;
    const slc_worker_statistics *workers;
    uint32_t worker_count;
    const slc_span *spans;
    uint32_t span_count;
    uint32_t lost_spans; /* left out of all the times, since memory ran out */

    /* By slc_rung: the pairs of shapes that took each in the last step. Always counted. */
    const uint64_t *rungs;
} slc_statistics;

/* Switches the timing of steps and the counting of queries. They start off. Switching on clears the
 * query counts, even if they were on. */
SLC_API slc_result slc_world_set_statistics(slc_world *world, bool on);

/* Cheap enough to call after every step. One thread at a time. */
SLC_API slc_result slc_world_get_statistics(slc_world *world, slc_statistics *statistics);

typedef struct slc_layer_statistics {
    slc_layer layer;
    char name[SLC_NAME_SIZE];
    uint32_t tree;
    uint32_t bodies, static_bodies;
} slc_layer_statistics;

/* The layers that hold a body, lowest first. Writes up to `capacity` of them, and sets `*count` to
 * how many there are. It visits every body. */
SLC_API slc_result slc_world_get_layer_statistics(slc_world *world, slc_layer_statistics *layers,
                                                  uint32_t capacity, uint32_t *count);

/* ---- Zones ---- */

typedef struct slc_zone {
    const char *name; /* the phase's; static */
    uint32_t task;    /* SLC_NO_INDEX for a serial part */
    uint32_t worker;
    uint64_t token; /* at the end, what `begin` returned */
} slc_zone;

/* Called around every task and serial part of a step, on the thread that runs it. They must not
 * call the library. */
typedef struct slc_zone_desc {
    uint64_t (*begin)(const slc_zone *zone, void *context);
    void (*end)(const slc_zone *zone, void *context);
    void *context; /* must live until the zones are replaced or the world is destroyed */
} slc_zone_desc;

/* Null removes them. Errors: INVALID_ARGUMENT for only one of the two callbacks. */
SLC_API slc_result slc_world_set_zones(slc_world *world, const slc_zone_desc *desc);

/* ---- Traces ---- */

typedef struct slc_bytes {
    const void *data;
    size_t size;
} slc_bytes;

/* Where a trace or a capture goes. `write` returns false if it could not take all the bytes, and
 * is then not called again. It runs on one thread at a time, and must not call the library. */
typedef struct slc_writer {
    bool (*write)(const slc_bytes *bytes, void *context);
    void *context; /* must live until the trace or capture is stopped */
} slc_writer;

/* Writes every later step's spans and counts as it ends, in the JSON trace format that Perfetto and
 * Chrome open. Errors: WRONG_STATE if a trace is open, SYSTEM if the writer refuses. */
SLC_API slc_result slc_world_start_trace(slc_world *world, const slc_writer *writer);

/* Closes the trace, as destroying the world also does. Errors: WRONG_STATE if none is open; SYSTEM
 * if the writer refused at any time, or OUT_OF_MEMORY if spans were lost, and then too it is
 * closed. */
SLC_API slc_result slc_world_stop_trace(slc_world *world);

#ifdef __cplusplus
}
#endif

#endif
