/* The pages of slots, and the shelf that stands in for the highest of them. */
#include "engine/bodies/slot_table.h"

#include "base/array.h"
#include "base/maths.h"
#include "base/result.h"
#include "engine/bodies/world_version.h"

slc_result slc_bad_handle(slc_body body, const char *argument) {
    return result_error(SLC_ERROR_BAD_HANDLE, argument,
                        body.id ? "is stale, or was never issued by this world"
                                : "is the null handle");
}

static void store_state(const slot_table *slots, uint32_t slot, uint32_t state) {
    atomic_store_explicit(&slot_page(slots, slot)->states[page_index(slot)], state,
                          memory_order_relaxed);
}

void slc_slots_set_state(slot_table *slots, uint32_t slot, uint32_t state) {
    const uint32_t old = slots_state(slots, slot);
    slots->taken_count += (uint32_t)state_is_taken(state) - state_is_taken(old);
    slots->used_count += (uint32_t)(state != 0) - (old != 0);
    store_state(slots, slot, state);
}

static void set_slot_count(slot_table *slots, uint32_t count) {
    atomic_store_explicit(&slots->slot_count, count, memory_order_release);
}

/* ---- Pages ---- */

static size_t directory_length(uint32_t index) {
    return PAGE_COUNT >> 2 * (DIRECTORY_COUNT - 1 - index);
}

static bool make_room_for_page(slot_table *slots) {
    uint32_t index = 0;
    while (index < DIRECTORY_COUNT && slots->directories[index]) {
        index++;
    }
    if (index > 0 && slots->page_count < directory_length(index - 1)) {
        return true;
    }
    aabb **longer = slc_heap_allocate(slots->heap, directory_length(index) * sizeof *longer);
    if (!longer) {
        return false;
    }
    for (uint32_t page = 0; page < slots->page_count; page++) {
        longer[page] = slots_directory(slots)[page];
    }
    slots->directories[index] = longer;
    atomic_store_explicit(&slots->pages, longer, memory_order_release);
    return true;
}

static bool add_page(slot_table *slots) {
    slc_page *page =
        make_room_for_page(slots) ? slc_heap_allocate_zeroed(slots->heap, sizeof *page) : NULL;
    if (page) {
        const uint32_t number = slots->page_count++;
        slots_directory(slots)[number] = page->boxes;
        page->staged_word = &slot_page(slots, number / 64 * 64 * BOX_PAGE_SIZE)->staged_pages;
        page->staged_bit = (uint64_t)1 << number % 64;
    }
    return page != NULL;
}

static uint32_t pages_in_use(const slot_table *slots) {
    return divide_up(slots_count(slots), BOX_PAGE_SIZE);
}

/* Relaxed: no stager runs beside whoever frees memory. */
static void free_extras(const slot_table *slots, slc_page *page) {
    slc_heap_release(slots->heap, page_extras(page), sizeof(slc_page_extras));
    atomic_store_explicit(&page->extras, NULL, memory_order_relaxed);
}

static void free_pages_from(slot_table *slots, uint32_t first) {
    while (slots->page_count > first) {
        slc_page *page = slot_page(slots, --slots->page_count * BOX_PAGE_SIZE);
        page_set_any_staged(page, 0);
        free_extras(slots, page);
        slc_heap_release(slots->heap, page, sizeof *page);
    }
}

static bool make_room_for_slots(slot_table *slots, uint32_t count) {
    while (slots->page_count * BOX_PAGE_SIZE < count) {
        if (!add_page(slots)) {
            return false;
        }
    }
    return array_reserve(slots->heap, slots->free_slots, count);
}

slc_result slc_slots_add(slot_table *slots, uint32_t count, uint32_t *first) {
    *first = slots_issued(slots);
    if (count > SLC_MAX_BODIES + 1 - *first) {
        return result_error(SLC_ERROR_LIMIT, "world", "has no room beyond 16,777,215 bodies");
    }
    if (!slc_slots_unshelve(slots, *first) || !make_room_for_slots(slots, *first + count)) {
        return result_out_of_memory();
    }
    set_slot_count(slots, *first + count);
    return result_ok();
}

void slc_slots_drop_highest(slot_table *slots) {
    set_slot_count(slots, slots_count(slots) - 1);
}

bool slc_slots_init(slot_table *slots, slc_heap *heap) {
    slots->heap = heap;
    uint32_t null_slot;
    if (slc_failed(slc_slots_add(slots, 1, &null_slot))) {
        return false;
    }
    slots->lowest_loose[0] = slots->lowest_loose[1] = 1;
    slot_page(slots, null_slot)->boxes[0] = bounds_empty();
    return true;
}

void slc_slots_free(slot_table *slots) {
    free_pages_from(slots, 0);
    for (uint32_t index = 0; index < DIRECTORY_COUNT; index++) {
        slc_heap_release(slots->heap, slots->directories[index],
                         directory_length(index) * sizeof(aabb *));
    }
    array_free(slots->heap, slots->free_slots);
    array_free(slots->heap, slots->shelf);
    slc_roster_free(&slots->roster, slots->heap);
}

bool slc_slots_need_extras(const slot_table *slots, uint32_t slot) {
    slc_page *page = slot_page(slots, slot);
    if (page_extras(page)) {
        return true;
    }
    slc_page_extras *none = NULL, *made = slc_heap_allocate_zeroed(slots->heap, sizeof *made);
    /* Stagers can race to here. Release publishes the zeros, and page_extras acquires them. */
    if (made && !atomic_compare_exchange_strong_explicit(
                    &page->extras, &none, made, memory_order_release, memory_order_relaxed)) {
        slc_heap_release(slots->heap, made, sizeof *made);
    }
    return made != NULL;
}

void slc_page_note_published(slc_page *page) {
    for (uint32_t index = 0; index < BOX_PAGE_SIZE; index++) {
        page->staged[index] &= STAGED_STRETCHED;
    }
    page_set_any_staged(page, page_any_staged(page) & STAGED_STRETCHED);
}

void slc_page_relax(slc_page *page) {
    for (uint32_t index = 0; index < BOX_PAGE_SIZE; index++) {
        if (!page->staged[index]) {
            continue;
        }
        page->staged[index] = STAGED_MOVED;
        if (!(page_state(page, index) & STATE_SHAPED)) {
            page_set_box(page, index, page_extras(page)->placements[index].bounds);
        }
    }
    page_set_any_staged(page, STAGED_MOVED | STAGED_RELAXED);
}

/* ---- Bodies ---- */

slc_result slc_slots_find(const slot_table *slots, slc_body body, const char *argument,
                          uint32_t *state) {
    uint32_t slot = (uint32_t)body.id;
    *state = slot < slots_count(slots) ? slots_state(slots, slot) : 0;
    if (*state >> STATE_GENERATION_SHIFT != handle_generation(body) ||
        (*state & STATE_STATUS) == SLOT_VACANT) {
        return slc_bad_handle(body, argument);
    }
    if ((*state & STATE_STATUS) == SLOT_CLAIMED) {
        return result_error(SLC_ERROR_BAD_HANDLE, argument, "is in a chunk that is not committed");
    }
    return result_ok();
}

slc_result slc_check_placed(bool has_shape, bool given_pose, const char *argument) {
    if (has_shape == given_pose) {
        return result_ok();
    }
    return result_error(SLC_ERROR_INVALID_ARGUMENT, argument,
                        given_pose ? "has no shape, so it takes bounds and not a pose"
                                   : "has a shape, so it takes a pose and not bounds");
}

slc_result slc_slots_find_placed(const slot_table *slots, slc_body body, const char *argument,
                                 bool shaped) {
    uint32_t state;
    SLC_TRY(slc_slots_find(slots, body, argument, &state));
    return slc_check_placed(state & STATE_SHAPED, shaped, argument);
}

void slc_slots_place(const slot_table *slots, uint32_t slot, uint32_t flags,
                     const slc_placement *placement, slc_bounds box) {
    slc_page *page = slot_page(slots, slot);
    page_set_box(page, page_index(slot), box);
    page->staged[page_index(slot)] = 0;
    if (version_has_placement(flags)) {
        page_extras(page)->placements[page_index(slot)] = *placement;
    }
}

void slc_slots_set_status(const slot_table *slots, uint32_t slot, uint32_t status, bool shaped) {
    uint32_t kept = slots_state(slots, slot) & ~(STATE_STATUS | STATE_SHAPED);
    store_state(slots, slot, kept | status | (shaped ? STATE_SHAPED : 0));
}

/* ---- The shelf ---- */

bool slc_slots_unshelve(slot_table *slots, uint32_t end) {
    end = min_u32(end, slots_issued(slots));
    uint32_t slot = slots_count(slots);
    if (slot >= end) {
        return true;
    }
    if (!make_room_for_slots(slots, end)) {
        return false;
    }
    slots->shelved_count -= end - slot;
    for (; slot < end; slot++) {
        state_run *lowest = &slots->shelf[array_length(slots->shelf) - 1];
        store_state(slots, slot, lowest->state);
        if (--lowest->count == 0) {
            (void)array_pop(slots->shelf);
        }
    }
    set_slot_count(slots, end);
    return true;
}

uint32_t slc_slots_count_needed(const slot_table *slots) {
    uint32_t needed = slots_count(slots);
    while (needed > 1 && !(slots_state(slots, needed - 1) & (STATE_STATUS | STATE_RESERVED))) {
        needed--;
    }
    for (uint32_t i = 0; i < array_length(slots->free_slots); i++) {
        needed = max_u32(needed, slots->free_slots[i] + 1);
    }
    for (uint32_t i = 0; i < array_length(slots->roster.members); i++) {
        needed = max_u32(needed, slots->roster.members[i].slot + 1);
    }
    return needed;
}

static bool shelve_highest(slot_table *slots) {
    const uint32_t slot = slots_count(slots) - 1, state = slots_state(slots, slot);
    const uint32_t runs = array_length(slots->shelf);
    if (runs && slots->shelf[runs - 1].state == state) {
        slots->shelf[runs - 1].count++;
    } else if (!array_push(slots->heap, slots->shelf, ((state_run){state, 1}))) {
        return false;
    }
    store_state(slots, slot, 0);
    slots->shelved_count++;
    set_slot_count(slots, slot);
    return true;
}

static bool page_is_vacant(const slc_page *page) {
    uint32_t states = 0;
    for (uint32_t index = 0; index < BOX_PAGE_SIZE; index++) {
        states |= page_state(page, index);
    }
    return !(states & STATE_STATUS);
}

void slc_slots_shrink(slot_table *slots, uint32_t count) {
    while (slots_count(slots) > count && shelve_highest(slots)) {
    }
    free_pages_from(slots, pages_in_use(slots));
    for (uint32_t number = 0; number < slots->page_count; number++) {
        slc_page *page = slot_page(slots, number * BOX_PAGE_SIZE);
        if (page_is_vacant(page)) {
            free_extras(slots, page);
        }
    }
    array_shrink(slots->heap, slots->free_slots, slots_count(slots));
    array_shrink(slots->heap, slots->shelf, 0);
    slc_roster_shrink(&slots->roster, slots->heap);
}

/* ---- Copies ---- */

bool slc_slots_reserve_like(slot_table *to, const slot_table *from) {
    for (uint32_t index = 0; index < pages_in_use(from); index++) {
        const uint32_t slot = index * BOX_PAGE_SIZE;
        if ((index == to->page_count && !add_page(to)) ||
            (page_extras(slot_page(from, slot)) && !slc_slots_need_extras(to, slot))) {
            return false;
        }
    }
    return array_reserve(to->heap, to->free_slots, slots_count(from)) &&
           array_reserve(to->heap, to->shelf, array_length(from->shelf));
}

/* Plain copies of the atomics will do, since no stager may run beside a save or a restore. */
static void copy_page(slc_page *to, const slc_page *from, size_t count) {
    memcpy(to->boxes, from->boxes, count * sizeof *to->boxes);
#if POSITIONS_ARE_DOUBLES
    memcpy(to->tails, from->tails, count * sizeof *to->tails);
#endif
    memcpy(to->departed_user_data, from->departed_user_data, count * sizeof(uint64_t));
    memcpy(to->states, from->states, sizeof to->states);
    memcpy(to->staged, from->staged, sizeof to->staged);
    page_set_any_staged(to, page_any_staged(from));
    const slc_page_extras *extras = page_extras(from);
    if (extras) {
        memcpy(page_extras(to)->placements, extras->placements, count * sizeof(slc_placement));
    }
    if (extras && page_any_staged(from) & STAGED_STRETCHED) {
        memcpy(page_extras(to)->displacements, extras->displacements, count * sizeof(slc_vec3));
    }
}

void slc_slots_copy(slot_table *to, const slot_table *from) {
    const uint32_t count = slots_count(from);
    for (uint32_t first = 0; first < max_u32(count, slots_count(to)); first += BOX_PAGE_SIZE) {
        slc_page *page = slot_page(to, first);
        if (first < count) {
            copy_page(page, slot_page(from, first), min_u32(count - first, BOX_PAGE_SIZE));
        } else {
            memset(page->states, 0, sizeof page->states);
            memset(page->staged, 0, sizeof page->staged);
            page_set_any_staged(page, 0);
        }
    }
    (void)array_copy(to->heap, to->free_slots, from->free_slots);
    for (uint32_t i = 0; i < array_length(from->roster.free_slots); i++) {
        array_put(to->free_slots, from->roster.free_slots[i]);
    }
    slc_roster_free(&to->roster, to->heap);
    (void)array_copy(to->heap, to->shelf, from->shelf);
    to->shelved_count = from->shelved_count;
    to->taken_count = from->taken_count;
    to->used_count = from->used_count;
    to->lowest_loose[0] = to->lowest_loose[1] = from->lowest_loose[true];
    set_slot_count(to, count);
}
