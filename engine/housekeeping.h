/* Gives memory back once a spike has passed. Storage only grows while a world is busy, so that a
 * steady step allocates nothing; this notices when the world has long been far below its peak. */
#ifndef SLUICE_ENGINE_HOUSEKEEPING_H
#define SLUICE_ENGINE_HOUSEKEEPING_H

#include "engine/bodies/world_handle.h"

/* A *load* counts a step's bodies, pairs, manifolds and exclusions together. No result depends on
 * any of this, so snapshots leave it alone. */
typedef struct housekeeping {
    uint32_t steps;       /* of this round */
    uint64_t round_load;  /* the greatest in it */
    uint64_t peak_load;   /* the greatest since memory was last given back */
    uint64_t round_epoch; /* the roster's, when the round began */
} housekeeping;

/* Under the writers' lock, before a step begins. False if memory runs out for what must be done. */
bool slc_keep_house(slc_engine *engine);

#endif
