/* Which slot the next body gets. That depends only on the calls so far.
 *
 * A vacant slot is on a stack, or else *loose*. A claim takes the top of a stack, then the lowest
 * loose slot, then a new one. Only moving bodies take the roster's slots. All of it is under the
 * writers' lock. */
#ifndef SLUICE_ENGINE_BODIES_SLOT_CLAIMS_H
#define SLUICE_ENGINE_BODIES_SLOT_CLAIMS_H

#include "engine/bodies/slot_table.h"

/* Gives each entry a generation and, unless it names one, a slot. All or nothing; an error has the
 * entry's index. Claims that are `held` by a chunk outlast a restore, so they keep off the roster's
 * slots, which it may fill. */
slc_result slc_slots_claim(slot_table *slots, slc_body_entry *entries, uint32_t count, bool held);

/* Undoes the last claim exactly, so that the same handles will be issued again. */
void slc_slots_unclaim(slot_table *slots, const slc_body_entry *entries, uint32_t count);

/* Makes the slot's handle stale. */
void slc_slots_vacate(slot_table *slots, uint32_t slot);

slc_result slc_slots_reserve(slot_table *slots, uint32_t count, uint32_t *first);

/* Reserves a vacant slot, however high, whose next body will have this handle. */
slc_result slc_slots_prepare_handle(slot_table *slots, slc_body body);

/* Where most slots are vacant, as after a spike, makes them all loose. New bodies then take low
 * slots, and leave the high ones to be shelved. */
bool slc_slots_loosen_if_sparse(slot_table *slots);

/* Takes the slots off the roster that have been idle since before `epoch`. */
void slc_slots_prune_roster(slot_table *slots, uint64_t epoch);

/* Makes the roster inactive, and frees its slots in the order that it had. */
void slc_slots_dissolve_roster(slot_table *slots);

#endif
