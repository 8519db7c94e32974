/* Stages 4 to 6 of the funnel, the narrow phase and the contact cache, as the step drives them.
 * Its input is engine->results. Until `accept`, the last good step's contacts stay as they were. */
#ifndef SLUICE_ENGINE_CONTACTS_CONTACT_STAGE_H
#define SLUICE_ENGINE_CONTACTS_CONTACT_STAGE_H

#include "base/heap.h"
#include "engine/bodies/phase.h"

typedef struct slc_contact_stage slc_contact_stage;

/* Sets engine->contacts. Destroying takes an engine for which that failed. */
slc_result slc_contacts_create(slc_engine *engine);
void slc_contacts_destroy(slc_engine *engine);

/* PHASE_CONTACTS: hook, shape filter, narrow phase, listener. */
slc_plan_fn slc_contacts_plan;
slc_task_fn slc_contacts_run;

/* PHASE_EVENTS: gathers the tasks' contacts and events. The last thing in a step that may fail. */
slc_plan_fn slc_contact_events_plan;
slc_task_fn slc_contact_events_run;

/* One of these ends every step. Discarding also empties the event lists; it may follow a failure in
 * any phase, and it follows a restore. */
void slc_contacts_accept(slc_engine *engine);
void slc_contacts_discard(slc_engine *engine);

/* Subtracts `offset` from every cached point. */
void slc_contacts_shift(slc_engine *engine, slc_vec3 offset);

/* The contact cache in a snapshot, with the host's warm-start values. Reserving can fail but
 * changes nothing that can be seen; the copy that follows it cannot fail. `*cache` starts as null.
 */
typedef struct slc_saved_contacts slc_saved_contacts;
bool slc_contacts_reserve_save(const slc_engine *engine, slc_heap *heap,
                               slc_saved_contacts **cache);
void slc_contacts_save(const slc_engine *engine, slc_saved_contacts *cache);
bool slc_contacts_reserve_restore(slc_engine *engine, const slc_saved_contacts *cache);
void slc_contacts_restore(slc_engine *engine, const slc_saved_contacts *cache);
void slc_saved_contacts_destroy(slc_saved_contacts *cache, slc_heap *heap);

#endif
