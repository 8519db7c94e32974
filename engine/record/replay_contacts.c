/* Gives a replay the results that the captured world had at a whole step. The step itself has
 * worked them out afresh, but the captured ones were kept from earlier poses, and every later
 * step's bits follow from that. */
#include "engine/contacts/contact_causes.h"
#include "engine/contacts/contact_wire.h"
#include "engine/engine.h"
#include "engine/record/pair_wire.h"
#include "engine/record/replay_state.h"

/* With these, the replay's pairs are not settled as the captured ones were. */
#define OTHER_CONTACTS (SLC_LACKS_CALLBACKS | SLC_LACKS_CUSTOM_SHAPES | SLC_LACKS_NARROWPHASE)

typedef struct taker {
    slc_replay *replay;
    slc_engine *engine;
    const captured_step *step;
    slc_pair *pairs; /* array: the captured ones, after a shift */
    slc_saved_contacts *contacts;
    bool touch_alike;
} taker;

bool slc_replay_can_take_results(const slc_replay *replay, uint32_t lacks) {
    return !(lacks & OTHER_CONTACTS) &&
           !slc_contacts_registered_callbacks(replay->world->engine->contacts);
}

/* Only the captured step's changed bodies had their results worked out from the present, rounded
 * positions, so only those can be compared. Returns whether their pairs are alike. */
static bool compare_changed(taker *work) {
    slc_wire *wire = &work->replay->wire;
    changed_slots changed = {.size = wire_u32(wire, 0)};
    changed.bits = wire_take(wire, changed.size);
    const uint64_t pairs = wire_u64(wire, 0), touching = wire_u64(wire, 0);
    if (wire->failed) {
        return false;
    }
    const changed_hashes own = slc_capture_hash_changed(
        slc_pairs_get(&work->engine->step), slc_contacts_get(work->engine->contacts), changed);
    work->touch_alike = own.touching == touching;
    return own.pairs == pairs;
}

static slc_result replace_results(const taker *work) {
    slc_step_state *step = &work->engine->step;
    if (!array_reserve(step->heap, step->pairs.current, array_length(work->pairs)) ||
        !slc_contacts_reserve_restore(work->engine->contacts, work->contacts)) {
        return result_out_of_memory();
    }
    if (work->step->flags & STEP_SHIFTED) {
        (void)array_copy(step->heap, step->pairs.current, work->pairs);
    }
    slc_contacts_restore(work->engine->contacts, work->contacts);
    return result_ok();
}

static slc_result take(taker *work) {
    slc_engine *engine = work->engine;
    const bool is_exact = slc_replay_can_take_results(work->replay, work->step->lacks);
    const bool is_shifted = work->step->flags & STEP_SHIFTED;
    wired_contacts from = {.wire = &work->replay->wire,
                           .pairs = slc_pairs_get(&engine->step),
                           .version = store_version(&engine->store),
                           .tolerates_other_shapes = !is_exact};
    const bool has_same_pairs = slc_capture_hash_pairs(from.pairs) == work->step->pair_hash;
    const bool takes_pairs = is_shifted && compare_changed(work) && is_exact;
    if (!has_same_pairs && !takes_pairs) {
        return wire_status(from.wire);
    }
    if (is_shifted) {
        SLC_TRY(slc_pair_list_read(from.wire, from.version, NULL, &work->pairs));
        from.pairs = (slc_pair_list){work->pairs, array_length(work->pairs)};
    }
    SLC_TRY(slc_contacts_read(&from, &work->replay->heap, &work->contacts));
    if (wire_left(from.wire)) {
        return result_bad_capture("has bytes after a step's contacts");
    }
    if (!is_shifted) {
        work->touch_alike = slc_contacts_touch_alike(engine->contacts, work->contacts);
    }
    if (is_exact) {
        return replace_results(work);
    }
    if (!(work->step->lacks & SLC_LACKS_NARROWPHASE)) {
        slc_contacts_borrow(engine->contacts, work->contacts);
    }
    return result_ok();
}

slc_result slc_replay_take_results(slc_replay *replay, const captured_step *step,
                                   bool *touch_alike) {
    taker work = {replay, replay->world->engine, step, .touch_alike = true};
    const slc_result result = take(&work);
    slc_saved_contacts_destroy(work.contacts, &replay->heap);
    array_free(&replay->heap, work.pairs);
    *touch_alike = work.touch_alike;
    return result;
}
