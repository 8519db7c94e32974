/* The callbacks, the narrow phase and the contact cache, as the step drives them.
 * Its input is the pair phases' results. Until `accept`, the last good step's contacts stay as they
 * were. */
#ifndef SLUICE_ENGINE_CONTACTS_CONTACT_STAGE_H
#define SLUICE_ENGINE_CONTACTS_CONTACT_STAGE_H

#include "engine/bodies/world_handle.h"
#include "engine/pairs/step_state.h"

#include <sluice/contact.h>
#include <sluice/narrowphase.h>

typedef struct slc_contact_stage slc_contact_stage;

/* All that the stage knows of its world. */
typedef struct contact_inputs {
    slc_heap *heap;
    slc_step_state *step;   /* its results and pair events are read, and its counters added to */
    const slc_world *world; /* for callbacks */
    slc_narrowphase_fn *narrowphase; /* null only if the next is not */
    slc_cached_narrowphase_fn *cached_narrowphase;
    void *narrowphase_context;
    float margin, contact_tolerance;
    slc_simd simd;
    uint32_t thread_count, manifold_limit;
} contact_inputs;

/* Null if memory runs out. Destroying ignores null. */
slc_contact_stage *slc_contacts_create(const contact_inputs *inputs);
void slc_contacts_destroy(slc_contact_stage *stage);

/* As the world's desc gave it. */
float slc_contacts_get_tolerance(const slc_contact_stage *stage);
uint32_t slc_contacts_get_manifold_limit(const slc_contact_stage *stage);

/* At rest. The caller then has every body refiltered. */
void slc_contacts_set_callbacks(slc_contact_stage *stage, const slc_callbacks_desc *callbacks);

/* Of the last good step. Listing by body needs the writers' lock, since it builds an index. */
slc_contact_list slc_contacts_get(const slc_contact_stage *stage);
slc_index_list slc_contacts_get_changed(const slc_contact_stage *stage);
slc_events slc_contacts_get_events(const slc_contact_stage *stage);
const slc_contact *slc_contacts_find(const slc_contact_stage *stage, slc_body a, slc_body b);
slc_result slc_contacts_list_of_body(slc_contact_stage *stage, slc_body body,
                                     const slc_contact **contacts, uint32_t capacity,
                                     uint32_t *count);

/* The phases, as contact_state.h describes them. The update's plan is the last that can fail. */
slc_result slc_motion_plan(slc_contact_stage *stage, slc_phase_plan *plan);
void slc_motion_run(slc_contact_stage *stage, uint32_t task, uint32_t task_count);
slc_result slc_screen_plan(slc_contact_stage *stage, slc_phase_plan *plan);
void slc_screen_run(slc_contact_stage *stage, uint32_t task_index);
slc_result slc_update_plan(slc_contact_stage *stage, slc_phase_plan *plan);
void slc_update_run(slc_contact_stage *stage, uint32_t task_index);
slc_result slc_lists_plan(slc_contact_stage *stage, slc_phase_plan *plan);
void slc_lists_run(slc_contact_stage *stage, uint32_t task_index);

/* Between steps: frees all that only a running step needs. */
void slc_contacts_free_scratch(slc_contact_stage *stage);

/* One of these ends every step. Discarding also empties the event lists; it may follow a failure in
 * any phase, and it follows a restore. */
void slc_contacts_accept(slc_contact_stage *stage);
void slc_contacts_discard(slc_contact_stage *stage);

/* Subtracts `offset` from every cached point. */
void slc_contacts_shift(slc_contact_stage *stage, slc_position offset);

/* The contact cache in a snapshot, with the host's warm-start values. Reserving can fail but
 * changes nothing that can be seen; the copy that follows it cannot fail. `*cache` starts as null.
 */
typedef struct slc_saved_contacts slc_saved_contacts;
bool slc_contacts_reserve_save(const slc_contact_stage *stage, slc_heap *heap,
                               slc_saved_contacts **cache);
void slc_contacts_save(const slc_contact_stage *stage, slc_saved_contacts *cache);
bool slc_contacts_reserve_restore(slc_contact_stage *stage, const slc_saved_contacts *cache);
void slc_contacts_restore(slc_contact_stage *stage, const slc_saved_contacts *cache);
void slc_saved_contacts_destroy(slc_saved_contacts *cache, slc_heap *heap);

/* Reserves and saves, but without the pose that each body had in the last good step. Whoever
 * restores that sets the last poses of the bodies that it moves, and shifts only the pairs. A body
 * with no shape needs no room for one. */
bool slc_contacts_save_pairs(const slc_contact_stage *stage, slc_heap *heap,
                             slc_saved_contacts **cache);
slc_pose slc_contacts_get_last_pose(const slc_contact_stage *stage, uint32_t slot);
bool slc_contacts_reserve_last_poses(slc_contact_stage *stage, uint32_t slot_count);
void slc_contacts_set_last_pose(slc_contact_stage *stage, uint32_t slot, slc_pose pose);
void slc_contacts_shift_pairs(slc_contact_stage *stage, slc_position offset);

uint64_t slc_contacts_count_manifolds(const slc_contact_stage *stage);

/* As a step begins: frees its events and all spare capacity. No body has a higher slot. */
void slc_contacts_shrink(slc_contact_stage *stage, uint32_t slot_count);

#endif
