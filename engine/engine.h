/* One world: its parts, which know nothing of this struct, and the little that lies between them.
 */
#ifndef SLUICE_ENGINE_ENGINE_H
#define SLUICE_ENGINE_ENGINE_H

#include "base/platform/float_mode.h"
#include "engine/bodies/body_store.h"
#include "engine/bodies/world_handle.h"
#include "engine/contacts/contact_stage.h"
#include "engine/housekeeping.h"
#include "engine/identity.h"
#include "engine/observers.h"
#include "engine/pairs/step_state.h"
#include "engine/query/query_state.h"
#include "engine/write/write_state.h"

/* Where the running step or commit has got to. */
typedef struct slc_step_driver {
    slc_phase_id phase;
    slc_phase_plan plan;
    bool commit_only;
    /* Set while the host has tasks in hand. Whoever clears it may advance. */
    _Atomic bool handed_out;
    _Atomic uint8_t progress[SLC_MAX_TASKS]; /* TASK_* */
} slc_step_driver;

struct slc_engine {
    slc_world world;
    slc_heap heaps[HEAP_COUNT];
    slc_jobs *jobs;
    slc_narrowphase_fn *narrowphase; /* null for a host's that has a cache */

    /* Each part uses only those before it. */
    body_store store;
    write_state writes;
    slc_step_state step;
    slc_contact_stage *contacts;
    query_state queries;
    slc_observers *observers;

    /* Under the writers' lock, or the step's own while it runs. */
    slc_step_driver driver;
    uint64_t step_count;       /* good steps */
    uint64_t callback_changes; /* a restore leaves it */
    world_identity *identity;  /* null until the first snapshot */
    double origin[3];
    housekeeping housekeeping;
};

/* slc_store_lock_at_rest, but WRONG_STATE too while a chunk is open. */
slc_result slc_engine_lock_settled(slc_engine *engine);

#endif
