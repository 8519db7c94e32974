/* An open capture. */
#ifndef SLUICE_ENGINE_RECORD_CAPTURE_H
#define SLUICE_ENGINE_RECORD_CAPTURE_H

#include "engine/bodies/phase.h"

typedef struct slc_capture slc_capture;

/* At the end of a good step. */
void slc_capture_step(slc_capture *capture, slc_engine *engine);

void slc_capture_shift(slc_capture *capture, slc_vec3 offset);

/* Makes the next step write the whole world. */
void slc_capture_start_over(slc_capture *capture);

/* Ends the file, frees the capture and returns its status. */
slc_result slc_capture_close(slc_capture *capture);

#endif
