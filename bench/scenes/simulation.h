/* The simulations: where their bodies start, and what stirs them. A solver does the rest. */
#ifndef BENCH_SCENES_SIMULATION_H
#define BENCH_SCENES_SIMULATION_H

#include "harness/frame.h"

#define SIMULATION_STEP_SECONDS (1.0f / 60)

typedef struct simulation simulation;

typedef struct simulation_kind {
    const char *name, *summary;
    uint32_t warm_up_steps;
    void (*arrange)(simulation *s);
    bool kicks, tilts;
    uint32_t sleep_period; /* one heap in this many stays awake; zero keeps all awake */
} simulation_kind;

struct simulation {
    const simulation_kind *kind;
    uint64_t seed;
    uint32_t dynamic_count; /* they come first in the frame, and the static bodies follow */
    frame frame;            /* at step 0; the solver advances it */
    slc_allocator allocator;
    struct palette *palette;
};

/* The list ends with a null name. */
extern const simulation_kind simulation_kinds[];

/* Null if there is none. */
const simulation_kind *simulation_find(const char *name);

/* Shapes come from `allocator`. */
simulation *simulation_create(const simulation_kind *kind, uint32_t bodies, uint64_t seed,
                              slc_allocator allocator);
void simulation_destroy(simulation *s);

/* At the frame's step. */
slc_vec3 simulation_gravity(const simulation *s);

/* Is dynamic body `i` kicked at the frame's step? If so, by what change of velocity? */
bool simulation_kicks(const simulation *s, uint32_t i, slc_vec3 *kick);

bool simulation_lets_sleep(const simulation *s, uint32_t i);

#endif
