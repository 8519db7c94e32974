/* What the engine tells its profiler and its capture. */
#ifndef SLUICE_ENGINE_OBSERVERS_H
#define SLUICE_ENGINE_OBSERVERS_H

#include "engine/bodies/phase.h"

typedef struct slc_observers slc_observers;

/* Sets engine->observers. Destroying takes an engine for which that failed. */
slc_result slc_observers_create(slc_engine *engine);
void slc_observers_destroy(slc_engine *engine);

/* Around a step, but not a commit. The end comes once the results and counters are final, while
 * engine->results still holds and writes are still deferred. */
void slc_observe_step_begin(slc_engine *engine);
void slc_observe_step_end(slc_engine *engine, slc_result result);

/* Around each task of a step, and around each serial part with `task` SLC_NO_INDEX and `worker` 0.
 * A serial part comes before every set of tasks. The begin returns a token for the end. */
uint64_t slc_observe_zone_begin(slc_engine *engine, slc_phase_id phase, uint32_t task,
                                uint32_t worker);
void slc_observe_zone_end(slc_engine *engine, slc_phase_id phase, uint32_t task, uint32_t worker,
                          uint64_t token);

/* Between steps, under the writers' lock, once the change has been made. */
void slc_observe_shift(slc_engine *engine, slc_vec3 offset);
void slc_observe_restore(slc_engine *engine);

#endif
