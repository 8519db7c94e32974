/* What the two halves of a drawn scene share. */
#ifndef INSPECTOR_SCENE_H
#define INSPECTOR_SCENE_H

#include "session.h"

bool is_layer_shown(slc_layer layer);

/* The shapes of the shown bodies and of the probe, as instances of models. */
void reply_solids(void);

#endif
