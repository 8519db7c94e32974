/* A trace in the JSON array format of Chrome and Perfetto. */
#ifndef SLUICE_ENGINE_PROFILE_TRACE_H
#define SLUICE_ENGINE_PROFILE_TRACE_H

#include "engine/profile/timeline.h"

typedef struct slc_trace slc_trace;

void slc_trace_step(slc_trace *trace, const slc_engine *engine, const slc_timeline *timeline,
                    slc_result result);

/* Ends the file, frees the trace and returns its status. */
slc_result slc_trace_close(slc_trace *trace, slc_heap *heap);

#endif
