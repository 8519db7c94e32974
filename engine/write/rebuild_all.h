/* Sorts every body into its tree anew, for other rules or another origin. */
#ifndef SLUICE_ENGINE_WRITE_REBUILD_ALL_H
#define SLUICE_ENGINE_WRITE_REBUILD_ALL_H

#include "engine/bodies/view.h"

/* Under the lock. The rules have every body's layer, and every position less `offset` is within the
 * limit. False, with nothing changed, if memory runs out. */
bool slc_rebuild_all_trees(slc_engine *engine, slc_rules *rules, slc_vec3 offset);

#endif
