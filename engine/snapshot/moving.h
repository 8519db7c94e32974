/* The state of a world without its scenery: the bodies of the roster, and every pair. */
#ifndef SLUICE_ENGINE_SNAPSHOT_MOVING_H
#define SLUICE_ENGINE_SNAPSHOT_MOVING_H

#include "engine/engine.h"

typedef struct saved_vacancy {
    uint32_t slot, generation;
} saved_vacancy;

/* A body of some pair that is not among the saved ones: scenery, or one that had been removed. */
typedef struct saved_partner {
    slc_body body;
    uint64_t user_data;
    slc_pose last_pose;
} saved_partner;

/* Every pointer but `contacts` is an array. */
struct moving_state {
    slc_heap heap;
    uint64_t epoch, callback_changes;
    double origin[3];

    saved_body *bodies;   /* by rising slot; `version` counts their references */
    slc_pose *last_poses; /* theirs in the last good step */
    saved_vacancy *vacancies;
    uint32_t *free_slots;
    saved_exclusion *exclusions;
    slc_pair *pairs;
    saved_partner *partners;
    slc_saved_contacts *contacts;

    /* For queries. Its slot n is bodies[n - 1], so it is as small as they are few. */
    world_version version;
    uint32_t *public_slots;
    aabb *boxes;
};

/* Null if memory runs out. Destroying ignores null. */
moving_state *slc_moving_create(slc_allocator allocator);
void slc_moving_destroy(moving_state *state);

/* Lets go of its shapes, tables and rules, and keeps its memory. */
void slc_moving_clear(moving_state *state);

/* At rest, into a state that is clear. If memory runs out, it must be cleared again. */
bool slc_moving_save(slc_engine *engine, moving_state *to);

/* At rest. */
slc_result slc_moving_restore(slc_engine *engine, const moving_state *from);

#endif
