/* Reads the last good step's contacts: whole, by pair and by body. */
#include "base/result.h"
#include "engine/contacts/contact_state.h"

_Static_assert(offsetof(slc_contact, b) == offsetof(slc_pair, b), "a contact starts as a pair");

slc_contact_list slc_contacts_get(const slc_contact_stage *stage) {
    return (slc_contact_list){stage->last.contacts, array_length(stage->last.contacts)};
}

slc_index_list slc_contacts_get_changed(const slc_contact_stage *stage) {
    return (slc_index_list){stage->last.changed, array_length(stage->last.changed)};
}

slc_events slc_contacts_get_events(const slc_contact_stage *stage) {
    return (slc_events){stage->ended, array_length(stage->ended), stage->began,
                        array_length(stage->began)};
}

/* The index of two bodies, named in either order, in an ordered list; or SLC_NO_INDEX. */
SLC_INLINE uint32_t find_pair(const void *list, size_t stride, sort_key_fn *key_at, uint32_t count,
                              slc_body a, slc_body b) {
    slc_pair pair =
        slc_body_get_slot(a) < slc_body_get_slot(b) ? (slc_pair){a, b} : (slc_pair){b, a};
    uint32_t index = lower_bound(list, (index_range){0, count}, key_at, slot_key(pair.a, pair.b));
    bool found =
        index < count && memcmp((const char *)list + index * stride, &pair, sizeof pair) == 0;
    return found ? index : SLC_NO_INDEX;
}

const slc_contact *slc_contacts_find(const slc_contact_stage *stage, slc_body a, slc_body b) {
    slc_contact_list list = slc_contacts_get(stage);
    uint32_t index = find_pair(list.items, sizeof *list.items, contact_key_at, list.count, a, b);
    return index == SLC_NO_INDEX ? NULL : &list.items[index];
}

/* A counting sort of the contacts by b's slot. */
static bool build_index(contact_index *index, slc_heap *heap, slc_contact_list list) {
    uint32_t slot_count = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        slot_count = max_u32(slot_count, slc_body_get_slot(list.items[i].b) + 1);
    }
    if (!array_resize(heap, index->starts, slot_count + 1) ||
        !array_resize(heap, index->entries, list.count)) {
        return false;
    }
    memset(index->starts, 0, (slot_count + 1) * sizeof *index->starts);
    for (uint32_t i = 0; i < list.count; i++) {
        index->starts[slc_body_get_slot(list.items[i].b)]++;
    }
    for (uint32_t slot = 1; slot <= slot_count; slot++) {
        index->starts[slot] += index->starts[slot - 1];
    }
    for (uint32_t i = list.count; i-- > 0;) {
        index->entries[--index->starts[slc_body_get_slot(list.items[i].b)]] = i;
    }
    return true;
}

static uint32_t offer(const slc_contact *contact, slc_body body, const slc_contact **contacts,
                      uint32_t capacity, uint32_t count) {
    if (contact->a.id != body.id && contact->b.id != body.id) { /* the slot's last owner */
        return count;
    }
    if (count < capacity) {
        contacts[count] = contact;
    }
    return count + 1;
}

slc_result slc_contacts_list_of_body(slc_contact_stage *stage, slc_body body,
                                     const slc_contact **contacts, uint32_t capacity,
                                     uint32_t *count) {
    contact_index *index = &stage->index;
    slc_contact_list list = slc_contacts_get(stage);
    if (!index->valid && !build_index(index, stage->inputs.heap, list)) {
        return result_out_of_memory();
    }
    index->valid = true;
    uint32_t slot = slc_body_get_slot(body), found = 0;
    if (slot + 1 < array_length(index->starts)) {
        for (uint32_t i = index->starts[slot]; i < index->starts[slot + 1]; i++) {
            found = offer(&list.items[index->entries[i]], body, contacts, capacity, found);
        }
    }
    for (uint32_t i = lower_bound(list.items, (index_range){0, list.count}, contact_key_at,
                                  slot_key(body, (slc_body){0}));
         i < list.count && slc_body_get_slot(list.items[i].a) == slot; i++) {
        found = offer(&list.items[i], body, contacts, capacity, found);
    }
    *count = found;
    return result_ok();
}

contact_causes slc_contacts_get_causes_at(const slc_contact_stage *stage, uint32_t index) {
    if (index >= array_length(stage->last.states)) {
        return (contact_causes){SLC_RESPONSE_IGNORE, CAUSE_BOUNDS_ONLY};
    }
    const pair_state *state = &stage->last.states[index];
    const slc_response touching =
        state->flags & PAIR_BLOCKS ? SLC_RESPONSE_BLOCK : SLC_RESPONSE_TOUCH;
    return (contact_causes){state->flags & PAIR_TOUCHING ? touching : SLC_RESPONSE_IGNORE,
                            state->causes};
}

bool slc_contacts_get_causes(const slc_contact_stage *stage, slc_body a, slc_body b,
                             contact_causes *verdict) {
    slc_pair_list pairs = slc_pairs_get(stage->inputs.step);
    uint32_t index = find_pair(pairs.items, sizeof *pairs.items, pair_key_at, pairs.count, a, b);
    if (index == SLC_NO_INDEX) {
        return false;
    }
    *verdict = slc_contacts_get_causes_at(stage, index);
    return true;
}
