/* What the contact stage made of a bounds pair, for explaining and checking. */
#ifndef SLUICE_ENGINE_CONTACTS_CONTACT_CAUSES_H
#define SLUICE_ENGINE_CONTACTS_CONTACT_CAUSES_H

#include <sluice/contact.h>

typedef struct slc_contact_stage slc_contact_stage;

/* In the funnel's order. A pair with a compound can have several, from different children. */
enum {
    /* These stopped the pair, or some of its shapes. */
    CAUSE_BOUNDS_ONLY = 1 << 0,
    CAUSE_HOOK = 1 << 1,
    CAUSE_CHILD_QUERY_ONLY = 1 << 2,
    CAUSE_CHILD_BITS = 1 << 3,
    CAUSE_SHAPE_FILTER = 1 << 4,
    CAUSE_UNSUPPORTED = 1 << 5,
    CAUSE_APART = 1 << 6, /* also when no child's bounds overlap the other shape's */
    CAUSE_VALIDATE = 1 << 7,
    CAUSE_LISTENER = 1 << 8, /* it dropped every point, or answered ignore */

    /* These lowered block to touch. */
    CAUSE_TOUCH_LAYER = 1 << 9,
    CAUSE_TOUCH_SENSOR = 1 << 10,
    CAUSE_TOUCH_SOLVER_BITS = 1 << 11,
    CAUSE_TOUCH_HOOK = 1 << 12,
    CAUSE_TOUCH_CHILD_SENSOR = 1 << 13,
    CAUSE_TOUCH_LISTENER = 1 << 14
};

typedef struct contact_causes {
    slc_response response; /* ignore without a contact, or else its strongest manifold's */
    uint32_t causes;       /* CAUSE_* */
} contact_causes;

/* False if the two, in either order, were not a bounds pair of the last good step. At rest. */
bool slc_contacts_get_causes(const slc_contact_stage *stage, slc_body a, slc_body b,
                             contact_causes *verdict);

/* The same for element `index` of slc_pairs_get. */
contact_causes slc_contacts_get_causes_at(const slc_contact_stage *stage, uint32_t index);

/* Which of SLC_BODY_WANTS_PAIR_HOOK, SLC_BODY_WANTS_SHAPE_FILTER and SLC_BODY_WANTS_LISTENER have a
 * callback. */
uint32_t slc_contacts_registered_callbacks(const slc_contact_stage *stage);

#endif
