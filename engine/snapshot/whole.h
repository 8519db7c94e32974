/* All of a world's state, as copies of its own structures. */
#ifndef SLUICE_ENGINE_SNAPSHOT_WHOLE_H
#define SLUICE_ENGINE_SNAPSHOT_WHOLE_H

#include "engine/engine.h"

typedef struct whole_state {
    slc_heap heap;
    world_version version;
    slot_table slots;
    uint8_t *changes; /* array */
    uint32_t pending;
    uint64_t callback_changes;
    slc_pair *pairs; /* array */
    slc_exclusions exclusions;
    slc_saved_contacts *contacts;
    double origin[3];
} whole_state;

/* Null if memory runs out. Destroying ignores null. */
whole_state *slc_whole_create(slc_allocator allocator);
void slc_whole_destroy(whole_state *state);

/* At rest, with no chunk open. False, with nothing changed, if memory runs out. */
bool slc_whole_save(slc_engine *engine, whole_state *to);
bool slc_whole_restore(slc_engine *engine, const whole_state *from);

/* What ends a restore of either kind. `callback_changes` is the world's count at the save. */
void slc_restore_finish(slc_engine *engine, uint64_t callback_changes);

#endif
