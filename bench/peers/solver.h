/* A whole physics engine, which moves a simulation's bodies and times its own collision work. */
#ifndef BENCH_PEERS_SOLVER_H
#define BENCH_PEERS_SOLVER_H

#include "peers/peer.h"
#include "scenes/simulation.h"

typedef struct solver solver;

/* What one update did, at the poses that it started from. Valid until the next. */
typedef struct solver_update {
    double collision_ms, whole_ms;
    key_list *touching;    /* a key for each manifold; the caller may reorder them */
    const uint8_t *tested; /* by scene index: was it awake? Pairs of other bodies are not listed. */
} solver_update;

solver *solver_create(simulation *s);
void solver_destroy(solver *engine);

/* Advances the simulation's frame by a step. Its `moved` lists the bodies that were awake. */
solver_update solver_advance(solver *engine);

#endif
