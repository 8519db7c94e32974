/* The unit that a step is made of: a little serial planning, then independent tasks. Both run in
 * the standard floating-point mode. Only a plan can fail, which ends the step. */
#ifndef SLUICE_ENGINE_BODIES_PHASE_H
#define SLUICE_ENGINE_BODIES_PHASE_H

#include <sluice/jobs.h>

typedef struct slc_phase_plan {
    uint32_t round;           /* in: how many times this phase was planned before in this step */
    uint32_t last_task_count; /* in: of the plan before this one, whichever phase it was in */
    uint32_t task_count;      /* out: at most SLC_MAX_TASKS; zero runs nothing */
    bool again;               /* out: plan this phase once more when its tasks are done */
} slc_phase_plan;

typedef enum slc_phase_id {
    PHASE_BOUNDS,
    PHASE_REFIT,
    PHASE_REBUILD,
    PHASE_PUBLISH,
    PHASE_SEARCH,
    PHASE_ORDER,
    PHASE_PAIRS,
    PHASE_MOTION,
    PHASE_SCREEN,
    PHASE_CONTACTS,
    PHASE_EVENTS,
    PHASE_FINISH,
    PHASE_COUNT
} slc_phase_id;

/* Static, lower case. */
const char *slc_phase_name(slc_phase_id phase);

#endif
