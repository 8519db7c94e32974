/* A written world, unpacked and checked, but not yet part of any. */
#ifndef SLUICE_ENGINE_TRANSFER_WORLD_DRAFT_H
#define SLUICE_ENGINE_TRANSFER_WORLD_DRAFT_H

#include "engine/record/capture_objects.h"
#include "engine/transfer/assets.h"
#include "engine/transfer/world_format.h"

typedef struct world_draft {
    /* Only its margin, slots, changes and exclusions, which are on the reading world's heap. */
    body_store store;

    slc_heap heap; /* the wire's, with the allocator of the new shapes, tables and rules */
    slc_wire wire;
    const slc_load_desc *desc;
    asset_table assets;

    contact_settings settings;
    double origin[3];
    slc_rules *rules;            /* counted */
    captured_object *objects;    /* array */
    slc_shape **unpacked_shapes; /* array: those of them that are not named */
    saved_body *bodies;          /* array; `objects` counts their references */
    uint32_t used_slots;         /* none from here up has a body or a change */

    slc_pair *pairs; /* array */
    slc_saved_contacts *contacts;
} world_draft;

/* From the settings to the exclusions. `own_rules` are the reading world's. */
slc_result slc_draft_unpack_bodies(world_draft *draft, slc_rules *own_rules);

/* The pairs and the contacts, which are checked against a version that has those bodies. */
slc_result slc_draft_unpack_results(world_draft *draft, const world_version *version);

#endif
