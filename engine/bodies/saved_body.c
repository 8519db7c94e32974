#include "engine/bodies/saved_body.h"

#include "base/validate.h"
#include "engine/bodies/body_store.h"

saved_body slc_saved_body_of(const body_store *store, uint32_t slot) {
    const slc_view view = store_view(store);
    const slc_body_ref ref = view_ref(&view, slot);
    const slc_page *page = slot_page(&store->slots, slot);
    const uint32_t index = page_index(slot), staged = page->staged[index];
    saved_body body = {.record = slc_view_get_record(&view, ref),
                       .placement = slc_view_get_placement(&view, ref),
                       .slot = slot,
                       /* Its box goes back unstretched, so a displacement is staged again. */
                       .staged = (uint8_t)(staged ? staged | STAGED_MOVED : 0),
                       .changes = (uint8_t)slc_store_get_pending_changes(store, slot)};
    body.staged_placement = staged ? page_staged_placement(page, index) : body.placement;
    if (staged & STAGED_STRETCHED) {
        body.displacement = page_extras(page)->displacements[index];
    }
    return body;
}

typedef struct exclusion_lister {
    const slot_table *slots;
    uint32_t slot;
    bool all, failed;
    slc_heap *heap;
    saved_exclusion *list;
} exclusion_lister;

static void list_exclusion(uint32_t partner, uint32_t count, void *context) {
    exclusion_lister *lister = context;
    const slot_table *slots = lister->slots;
    if (!roster_rolls_back(&slots->roster, partner) || (lister->all && partner > lister->slot)) {
        const saved_exclusion exclusion = {slots_handle(slots, lister->slot),
                                           slots_handle(slots, partner), count};
        lister->failed |= !array_push(lister->heap, lister->list, exclusion);
    }
}

bool slc_store_list_exclusions(const body_store *store, uint32_t slot, bool all, slc_heap *heap,
                               saved_exclusion **list) {
    exclusion_lister lister = {&store->slots, slot, all, false, heap, *list};
    slc_exclusions_visit(&store->exclusions, slot, list_exclusion, &lister);
    *list = lister.list;
    return !lister.failed;
}

slc_body_entry slc_saved_body_entry(const saved_body *body, const slc_rules *rules,
                                    float world_margin) {
    slc_body_entry entry = {.record = body->record,
                            .placement = body->placement,
                            .slot = body->slot,
                            .tree = slc_rules_tree(rules, body->record.layer)};
    slc_entry_fit_box(&entry, world_margin);
    return entry;
}

void slc_saved_body_shift(saved_body *body, slc_position offset) {
    body->placement = placement_shift(body->placement, body->record.shape, offset);
    body->staged_placement = placement_shift(body->staged_placement, body->record.shape, offset);
}

static bool is_in_range(const slc_placement *placement, bool shaped) {
    return shaped ? position_is_valid(placement->pose.position)
                  : position_is_valid(placement->bounds.min) &&
                        position_is_valid(placement->bounds.max);
}

bool slc_saved_body_is_in_range(const saved_body *body) {
    return is_in_range(&body->placement, body->record.shape) &&
           is_in_range(&body->staged_placement, body->record.shape);
}

static uint32_t staged_flags(const saved_body *body) {
    return body->record.flags | (body->staged & STAGED_STRETCHED ? BODY_STRETCHED : 0);
}

bool slc_saved_body_reserve(const saved_body *body, const body_store *store) {
    return !version_has_placement(staged_flags(body)) ||
           slc_slots_need_extras(&store->slots, body->slot);
}

void slc_saved_body_settle(const saved_body *body, body_store *store) {
    slc_body_entry entry = {.record = body->record, .placement = body->staged_placement};
    slc_entry_fit_box(&entry, store->margin);
    slc_slots_place(&store->slots, body->slot, staged_flags(body), &entry.placement, entry.box);
    slc_page *page = slot_page(&store->slots, body->slot);
    page->staged[page_index(body->slot)] = body->staged;
    page_note_staged(page, body->staged);
    if (body->staged & STAGED_STRETCHED) {
        page_extras(page)->displacements[page_index(body->slot)] = body->displacement;
    }
    store->changes[body->slot] = 0;
    if (body->changes) {
        store_mark(store, body->slot, body->changes);
    }
}
