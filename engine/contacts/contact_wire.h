/* The contact stage's state as bytes, for captures and written worlds. docs/capture-format.md has
 * the layout. */
#ifndef SLUICE_ENGINE_CONTACTS_CONTACT_WIRE_H
#define SLUICE_ENGINE_CONTACTS_CONTACT_WIRE_H

#include "base/wire.h"
#include "engine/contacts/contact_stage.h"

/* The world that the state belongs to. */
typedef struct wired_contacts {
    slc_wire *wire;
    slc_pair_list pairs;          /* whose slots the version has */
    const world_version *version; /* with no write log */
    const uint8_t *changes;       /* by slot, since the last good step; null for none */
    bool has_warm_starts;
    /* Reading, to borrow from only: a pair that had other shapes is no fault of the bytes. */
    bool tolerates_other_shapes;
} wired_contacts;

typedef enum narrowphase_kind {
    NARROWPHASE_BUILT_IN,
    NARROWPHASE_OF_HOST,
    NARROWPHASE_OF_HOST_CACHED
} narrowphase_kind;

/* What the stage's state is only good under. */
typedef struct contact_settings {
    float margin, tolerance; /* as a world's desc gives them */
    uint32_t manifold_limit;
    uint32_t narrowphase;  /* a narrowphase_kind */
    uint32_t callbacks;    /* SLC_BODY_WANTS_* for each that is registered, */
    uint32_t flagged_only; /* and for those of them that see only flagged bodies */
} contact_settings;

contact_settings slc_contacts_get_settings(const slc_contact_stage *stage);

/* Takes the numbers among them, just before a restore of state that was made with those. */
void slc_contacts_take_settings(slc_contact_stage *stage, const contact_settings *settings);

void slc_contacts_write(const slc_contact_stage *stage, const wired_contacts *to);

/* From bytes that are not trusted, for slc_contacts_restore. `*out` starts as null, and must be
 * destroyed after a failure too. */
slc_result slc_contacts_read(const wired_contacts *from, slc_heap *heap, slc_saved_contacts **out);

/* Whether the same bodies touch in both. */
bool slc_contacts_touch_alike(const slc_contact_stage *stage, const slc_saved_contacts *saved);

/* For a stage with the same pairs but other callbacks or shapes: takes the caches and the points of
 * the pairs that both made the same of, and leaves the rest. */
void slc_contacts_borrow(slc_contact_stage *stage, const slc_saved_contacts *saved);

#endif
