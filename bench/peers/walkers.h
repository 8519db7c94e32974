/* Jolt's CharacterVirtual, walking the town. */
#ifndef BENCH_PEERS_WALKERS_H
#define BENCH_PEERS_WALKERS_H

#include "scenes/town.h"

typedef struct jolt_walkers jolt_walkers;

jolt_walkers *jolt_walkers_create(const town *place, uint32_t count);
void jolt_walkers_destroy(jolt_walkers *walkers);

/* Moves each by its input, and returns the milliseconds in ExtendedUpdate. */
double jolt_walkers_step(jolt_walkers *walkers, const town_input *inputs);

/* Returns whether it is on the ground. */
bool jolt_walkers_get(const jolt_walkers *walkers, uint32_t walker, slc_position *position);

#endif
