/* What the stress run's threads know of the world, apart from the library.
 *
 * Each thing that changes has one writer, and counters that it advances before a write and once
 * the write is sure to have applied. A reader loads the second before its query and the first
 * after, and the answer must fit some state between the two. The stores are releases and the loads
 * acquires: enough for that, and no more, so that they hide as few races as can be. */
#ifndef BENCH_STRESS_MODEL_H
#define BENCH_STRESS_MODEL_H

#include "harness/hash.h"
#include "harness/play.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    FIXED_COUNT = 100,
    WALKERS_A_THREAD = 128,
    WALKER_SPOTS = 4,
    CHUNKS_A_THREAD = 8,
    CHUNK_SIZE = 32,
    TERRACES_A_THREAD = 3,
    KEPT_SNAPSHOTS = 3
};

/* A body that is moved singly, from spot to spot. Its moves are numbered from 1. */
typedef struct walker {
    slc_body body;
    atomic_uint issued, applied;
    uint32_t wait_for; /* the writer's: the count of steps at which its last write has applied */
} walker;

typedef enum chunk_state {
    CHUNK_ABSENT,
    CHUNK_ARRIVING,
    CHUNK_PRESENT,
    CHUNK_LEAVING,
    CHUNK_STATES
} chunk_state;

typedef enum chunk_method {
    CHUNK_SINGLY,
    CHUNK_IN_BULK,
    CHUNK_PREPARED,
    CHUNK_METHODS
} chunk_method;

/* Bodies with shapes that come and go together, somewhere else in each generation. */
typedef struct chunk {
    atomic_uint phase; /* generation * CHUNK_STATES + state */
    uint32_t wait_for;
    slc_body bodies[CHUNK_SIZE];
} chunk;

/* Ground that is edited, and a body that rests on it. Its edits are numbered from 1. */
typedef struct terrace {
    slc_body ground, load;
    atomic_uint issued, applied;
    slc_shape *shape; /* the writer's, as is `wait_for` */
    uint32_t wait_for;
    uint32_t applied_before_step; /* the main thread's */
} terrace;

/* The moving bodies as they were after a step. The lock keeps queries and saves apart. */
typedef struct kept_snapshot {
    pthread_rwlock_t lock;
    slc_snapshot *snapshot; /* null until the first save */
    uint32_t step;
} kept_snapshot;

typedef struct model {
    play swarm; /* the scene's crowd: staged and stepped by the main thread */
    const scene *scene;
    slc_world *world;
    uint32_t swarm_count; /* less any floor, which only the check of the pairs looks at */
    uint64_t seed;
    atomic_uint steps; /* that have returned */
    atomic_bool stop;
    walker *walkers;
    chunk *chunks;
    terrace *terraces;
    uint32_t walker_count, chunk_count, terrace_count;
    slc_shape *character_shape, *probe_shape;
    kept_snapshot kept[KEPT_SNAPSHOTS];
} model;

typedef enum operation {
    DID_QUERY,
    DID_READ,
    DID_MOVE,
    DID_CHANGE,
    DID_ADD,
    DID_REMOVE,
    DID_COMMIT,
    DID_ABORT,
    DID_DEFER,
    DID_EDIT,
    DID_WALK,
    DID_QUERY_PAST,
    OPERATION_COUNT
} operation;

/* One thread beside the step. */
typedef struct actor {
    model *model;
    uint32_t number; /* among those of its kind */
    uint64_t random;
    uint64_t done[OPERATION_COUNT];
} actor;

static inline uint32_t roll(actor *a, uint32_t sides) {
    return (uint32_t)(mix(a->random++) % sides);
}

static inline uint32_t peek(const atomic_uint *counter) {
    return atomic_load_explicit(counter, memory_order_acquire);
}

static inline void post(atomic_uint *counter, uint32_t value) {
    atomic_store_explicit(counter, value, memory_order_release);
}

/* User data. A body of the swarm has its scene index, which is below them all. */
static inline uint64_t fixed_tag(uint32_t k) {
    return 1ull << 60 | k;
}

static inline uint64_t walker_tag(uint32_t k) {
    return 2ull << 60 | k;
}

static inline uint64_t chunk_tag(uint32_t k, uint32_t generation) {
    return 3ull << 60 | (uint64_t)k << 32 | generation;
}

static inline uint64_t terrace_tag(uint32_t k) {
    return 4ull << 60 | k;
}

static inline bool has_applied(const model *m, uint32_t wait_for) {
    return peek(&m->steps) >= wait_for;
}

static inline chunk_method method_of(uint32_t generation) {
    return (chunk_method)(generation % CHUNK_METHODS);
}

/* Every body of the model holds its centre, and lies within a cube of half size 0.5 about it.
 * A walker's spots, and a chunk's members, are at least 2 apart. */
slc_position fixed_centre(const model *m, uint32_t k);
slc_position walker_centre(const model *m, uint32_t k, uint32_t move);
slc_position chunk_centre(const model *m, uint32_t k, uint32_t generation, uint32_t member);
slc_bounds walker_bounds(const model *m, uint32_t k, uint32_t move);

slc_shape *member_shape_create(uint32_t number);

/* Steps the swarm once, and adds the other bodies, for `writers` threads of each kind. */
void model_create(model *m, const scene_desc *what, const driver_desc *how, uint32_t writers);
void model_destroy(model *m);

/* Each does a little work, and exits on a wrong answer. False if there was nothing to do yet. */
bool act_as_reader(actor *a);
bool act_as_mover(actor *a);
bool act_as_streamer(actor *a);
bool act_as_editor(actor *a);

/* Counts a write. If it was deferred, sets the count of steps at which it has applied. */
void note_write(actor *a, slc_result result, operation what, uint32_t bodies, uint32_t *wait_for);

void terraces_create(model *m);
void terraces_destroy(model *m);
void check_terrace(actor *a);

/* For the main thread, on either side of a step. */
void terraces_before_step(model *m);
void check_terrace_contacts(const model *m);

#endif
