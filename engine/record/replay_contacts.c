/* Gives a replay the contact cache that the captured world had at a whole step. The step itself has
 * worked its contacts out afresh, but the captured ones were reused from earlier poses, and every
 * later step's bits follow from that. */
#include "engine/contacts/contact_causes.h"
#include "engine/contacts/contact_wire.h"
#include "engine/engine.h"
#include "engine/record/replay_state.h"

/* With these, the replay's pairs are not settled as the captured ones were. */
#define OTHER_CONTACTS (SLC_LACKS_CALLBACKS | SLC_LACKS_CUSTOM_SHAPES | SLC_LACKS_NARROWPHASE)

static slc_result take(slc_replay *replay, uint32_t lacks, slc_saved_contacts **saved,
                       bool *alike) {
    slc_engine *engine = replay->world->engine;
    const bool is_exact =
        !(lacks & OTHER_CONTACTS) && !slc_contacts_registered_callbacks(engine->contacts);
    const wired_contacts from = {.wire = &replay->wire,
                                 .pairs = slc_pairs_get(&engine->step),
                                 .version = store_version(&engine->store),
                                 .tolerates_other_shapes = !is_exact};
    SLC_TRY(slc_contacts_read(&from, &replay->heap, saved));
    if (replay->wire.at != array_length(replay->wire.data)) {
        return result_bad_capture("has bytes after a step's contacts");
    }
    *alike = slc_contacts_touch_alike(engine->contacts, *saved);
    if (!is_exact) {
        if (!(lacks & SLC_LACKS_NARROWPHASE)) {
            slc_contacts_borrow(engine->contacts, *saved);
        }
        return result_ok();
    }
    if (!slc_contacts_reserve_restore(engine->contacts, *saved)) {
        return result_out_of_memory();
    }
    slc_contacts_restore(engine->contacts, *saved);
    return result_ok();
}

slc_result slc_replay_take_contacts(slc_replay *replay, uint32_t lacks, bool *alike) {
    slc_saved_contacts *saved = NULL;
    const slc_result result = take(replay, lacks, &saved, alike);
    slc_saved_contacts_destroy(saved, &replay->heap);
    return result;
}
