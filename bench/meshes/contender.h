/* What `meshes` needs of Sluice and of each peer. Those in C++ include it inside extern "C". */
#ifndef BENCH_MESHES_CONTENDER_H
#define BENCH_MESHES_CONTENDER_H

#include "harness/timing.h"
#include "meshes/mesh_world.h"

#include <sluice/world.h>

/* Of a world's meshes, each once, and on one thread. */
typedef struct build_cost {
    double ms;
    size_t bytes;
} build_cost;

typedef struct mesh_contender {
    const char *name;
    uint32_t kind_count; /* it answers the first so many kinds of query */
    void *(*create)(const mesh_world *world, slc_simd simd, build_cost *cost);
    void (*destroy)(void *self);
    /* Answers all the world's queries of a kind, one call each, with the distance of the nearest
     * hit or contact, or INFINITY. Rays hit both sides of a triangle, and capsules only its front.
     */
    void (*answer)(void *self, mesh_query_kind kind, float *distances);
} mesh_contender;

extern const mesh_contender sluice_meshes, jolt_meshes, embree_meshes;

/* The same as sluice_meshes.answer, in batches. */
void sluice_meshes_answer_in_batches(void *self, mesh_query_kind kind, float *distances);

/* Whether the capsule meets either side of a triangle there. */
bool sluice_meshes_overlap(void *self, slc_vec3 at);

#endif
