/* Sorts every body into its tree anew, for other rules or another origin. */
#ifndef SLUICE_ENGINE_WRITE_REBUILD_ALL_H
#define SLUICE_ENGINE_WRITE_REBUILD_ALL_H

#include "engine/bodies/saved_body.h"
#include "engine/write/write_log_pool.h"

/* Under the lock. The rules have every body's layer, and every position less `offset` is within the
 * limit. False, with nothing changed, if memory runs out. */
bool slc_rebuild_all_trees(write_state *writes, slc_rules *rules, slc_position offset);

/* The same bodies in a version that is made from nothing, with columns for `slot_count` slots. The
 * published one has that many or more, no write log, and no body or change above them. */
bool slc_rebuild_smaller(write_state *writes, uint32_t slot_count);

/* Leaves the builder with a version that has only these bodies, an array, for the caller to
 * publish. The published one has no bodies and no write log. */
bool slc_rebuild_from(write_state *writes, slc_rules *rules, const saved_body *bodies,
                      uint32_t slot_count, float margin);

/* These check that first. An error has the slot of the body at fault. */
slc_result slc_replace_rules(write_state *writes, slc_rules *rules);
slc_result slc_shift_bodies(write_state *writes, slc_position offset);

#endif
