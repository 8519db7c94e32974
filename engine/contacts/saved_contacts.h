/* The contact stage as a snapshot holds it, and as a file's bytes are read into. */
#ifndef SLUICE_ENGINE_CONTACTS_SAVED_CONTACTS_H
#define SLUICE_ENGINE_CONTACTS_SAVED_CONTACTS_H

#include "engine/contacts/contact_state.h"

struct slc_saved_contacts {
    contact_results results;
    uint64_t *words;                   /* array: the records */
    uint32_t blocks[SIZE_CLASS_COUNT]; /* how many of each class they take in a pool */
    bool lacks_poses;                  /* the stage keeps its own last poses */
};

#endif
