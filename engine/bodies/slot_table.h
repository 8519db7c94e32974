/* The writers' own table of slots: which are taken, and the latest place of each body.
 *
 * It is kept in pages that never move, so that staging can write to it with plain stores while
 * another thread adds bodies. Queries never read it. */
#ifndef SLUICE_ENGINE_BODIES_SLOT_TABLE_H
#define SLUICE_ENGINE_BODIES_SLOT_TABLE_H

#include "base/heap.h"
#include "base/platform/compiler.h"
#include "broadphase/box_table.h"
#include "broadphase/box_tails.h"
#include "engine/bodies/roster.h"

#define PAGE_COUNT ((SLC_MAX_BODIES >> BOX_PAGE_SHIFT) + 1)

/* Each directory of pages is four times as long as the one before, and the last holds them all. */
#define DIRECTORY_COUNT 7u

/* A slot's state is the generation of its latest body, above these bits. */
#define STATE_GENERATION_SHIFT 4u
#define STATE_RESERVED 8u
#define STATE_SHAPED 4u
#define STATE_STATUS 3u
enum {
    SLOT_VACANT,
    SLOT_CLAIMED,  /* by an add that is under way, or by an open chunk */
    SLOT_PROMISED, /* by a deferred add */
    SLOT_LIVE
};

/* A slot whose generation comes to this is not used again, so no handle is ever issued twice. */
#define LAST_GENERATION (UINT32_MAX >> STATE_GENERATION_SHIFT)

enum {
    STAGED_MOVED = 1 << 0,     /* it has not been published yet */
    STAGED_STRETCHED = 1 << 1, /* it has a displacement, until the end of the next good step */
    STAGED_RELAXED = 1 << 2    /* of a page only: some of its bodies had one in the last step */
};

/* What a page of plain bounds-only bodies does without. */
typedef struct slc_page_extras {
    slc_placement placements[BOX_PAGE_SIZE]; /* of the shaped, the stretched and the disabled */
    slc_vec3 displacements[BOX_PAGE_SIZE];
} slc_page_extras;

typedef struct slc_page {
    /* With margins. For a staged body with a shape or a displacement, the step fills them in.
     * They are as leaves hold them, and first, so that the table of pages is a box table. */
    aabb boxes[BOX_PAGE_SIZE];
#if POSITIONS_ARE_DOUBLES
    box_tails tails[BOX_PAGE_SIZE];
#endif
    /* Of the body that the last good step knew, once that has been removed. */
    uint64_t departed_user_data[BOX_PAGE_SIZE];
    /* Relaxed throughout. Writers hold the lock, and a stager that was given a handle has already
     * been ordered after its add by the host. */
    _Atomic uint32_t states[BOX_PAGE_SIZE];
    uint8_t staged[BOX_PAGE_SIZE];
    uint64_t named[BOX_PAGE_SIZE / 64]; /* zero, but while a bulk removal is being checked */
    _Atomic uint32_t any_staged; /* their union. Relaxed: the host orders staging before a step. */
    /* The first of every 64 pages has a bit for each of them whose `any_staged` is not zero.
     * Relaxed, as that is. */
    _Atomic uint64_t staged_pages;
    _Atomic uint64_t *staged_word; /* where this page has its bit */
    uint64_t staged_bit;
    _Atomic(slc_page_extras *) extras;
} slc_page;

/* Consecutive slots that are in one state. */
typedef struct state_run {
    uint32_t state, count;
} state_run;

typedef struct slot_table {
    slc_heap *heap;
    /* Pages exist for the slots below this. Release and acquire publish them to stagers. */
    _Atomic uint32_t slot_count;
    uint32_t page_count;
    uint32_t *free_slots; /* array: a stack, with room for every slot */
    slot_roster roster;
    /* No loose slot is below these; see slot_claims.h. The first leaves out the roster's. */
    uint32_t lowest_loose[2];
    uint32_t taken_count, used_count; /* slots that are not free to claim; that ever were not */
    /* The slots above `slot_count` whose pages were freed: an array of runs, the highest first. */
    state_run *shelf;
    uint32_t shelved_count;
    /* The last of `directories`. A stager may still be reading an earlier one, so all are kept.
     * Release and acquire publish the pointers that were copied into it. */
    _Atomic(aabb **) pages;
    aabb **directories[DIRECTORY_COUNT];
} slot_table;

static inline uint32_t page_index(uint32_t slot) {
    return slot & (BOX_PAGE_SIZE - 1);
}

static inline aabb **slots_directory(const slot_table *slots) {
    return atomic_load_explicit(&slots->pages, memory_order_acquire);
}

static inline slc_page *slot_page(const slot_table *slots, uint32_t slot) {
    return (slc_page *)(void *)slots_directory(slots)[slot >> BOX_PAGE_SHIFT];
}

static inline slc_box_table slots_boxes(const slot_table *slots) {
    return (slc_box_table){(const aabb *const *)slots_directory(slots)};
}

static inline slc_bounds page_box(const slc_page *page, size_t index) {
#if POSITIONS_ARE_DOUBLES
    return box_with_tails(page->boxes[index], &page->tails[index]);
#else
    return page->boxes[index];
#endif
}

static inline void page_set_box(slc_page *page, size_t index, slc_bounds box) {
    page->boxes[index] = bounds_rounded(box);
#if POSITIONS_ARE_DOUBLES
    page->tails[index] = tails_of(box);
#endif
}

static inline slc_bounds slot_box(const slot_table *slots, uint32_t slot) {
    return page_box(slot_page(slots, slot), page_index(slot));
}

static inline uint32_t slots_count(const slot_table *slots) {
    return atomic_load_explicit(&slots->slot_count, memory_order_acquire);
}

static inline uint32_t slots_issued(const slot_table *slots) {
    return slots_count(slots) + slots->shelved_count;
}

/* Whether an add that names no slot must keep off it. */
static inline bool state_is_taken(uint32_t state) {
    return state & (STATE_STATUS | STATE_RESERVED) ||
           state >> STATE_GENERATION_SHIFT == LAST_GENERATION;
}

static inline void slots_note_loose(slot_table *slots, uint32_t slot) {
    slots->lowest_loose[0] = min_u32(slots->lowest_loose[0], slot);
    slots->lowest_loose[1] = min_u32(slots->lowest_loose[1], slot);
}

static inline uint32_t page_state(const slc_page *page, uint32_t index) {
    return atomic_load_explicit(&page->states[index], memory_order_relaxed);
}

static inline uint32_t slots_state(const slot_table *slots, uint32_t slot) {
    return page_state(slot_page(slots, slot), page_index(slot));
}

static inline uint32_t state_generation(uint32_t state) {
    return state >> STATE_GENERATION_SHIFT;
}

/* Of the slot's latest body. */
static inline slc_body slots_handle(const slot_table *slots, uint32_t slot) {
    return handle_of(slot, state_generation(slots_state(slots, slot)));
}

/* Null until a body of the page needs them. Acquire pairs with the release that set them. */
static inline slc_page_extras *page_extras(const slc_page *page) {
    return atomic_load_explicit(&page->extras, memory_order_acquire);
}

/* What the host last gave a body, published or not. */
static inline slc_placement page_staged_placement(const slc_page *page, uint32_t index) {
    if (page_state(page, index) & STATE_SHAPED || page->staged[index] & STAGED_STRETCHED) {
        return page_extras(page)->placements[index];
    }
    return (slc_placement){.bounds = page_box(page, index)};
}

static inline uint32_t page_any_staged(const slc_page *page) {
    return atomic_load_explicit(&page->any_staged, memory_order_relaxed);
}

static inline void page_set_any_staged(slc_page *page, uint32_t staged) {
    atomic_store_explicit(&page->any_staged, staged, memory_order_relaxed);
    if (staged) {
        atomic_fetch_or_explicit(page->staged_word, page->staged_bit, memory_order_relaxed);
    } else {
        atomic_fetch_and_explicit(page->staged_word, ~page->staged_bit, memory_order_relaxed);
    }
}

static inline void page_note_staged(slc_page *page, uint32_t staged) {
    if (staged & ~page_any_staged(page)) {
        atomic_fetch_or_explicit(&page->any_staged, staged, memory_order_relaxed);
        atomic_fetch_or_explicit(page->staged_word, page->staged_bit, memory_order_relaxed);
    }
}

/* The first page from number `from` on that has anything staged, or else `end`. */
static inline uint32_t slots_next_staged_page(const slot_table *slots, uint32_t from,
                                              uint32_t end) {
    for (; from < end; from = (from | 63) + 1) {
        const slc_page *first = slot_page(slots, from / 64 * 64 * BOX_PAGE_SIZE);
        const uint64_t bits =
            atomic_load_explicit(&first->staged_pages, memory_order_relaxed) >> from % 64;
        if (bits) {
            return min_u32(from + lowest_bit(bits), end);
        }
    }
    return end;
}

/* The error for a handle that names no body. */
slc_result slc_bad_handle(slc_body body, const char *argument);

/* The error, if any, for a body that is given a pose or else bounds. */
slc_result slc_check_placed(bool has_shape, bool given_pose, const char *argument);

/* ---- From any thread ---- */

/* Succeeds for a live or a promised body, and gives its state. */
slc_result slc_slots_find(const slot_table *slots, slc_body body, const char *argument,
                          uint32_t *state);

/* The same, for a body that must have a shape, or must not. */
slc_result slc_slots_find_placed(const slot_table *slots, slc_body body, const char *argument,
                                 bool shaped);

bool slc_slots_need_extras(const slot_table *slots, uint32_t slot);

/* Records a move, which replaces whatever was staged. Not for one slot from two threads. */
void slc_slots_place(const slot_table *slots, uint32_t slot, uint32_t flags,
                     const slc_placement *placement, slc_bounds box);

/* ---- Under the writers' lock ---- */

bool slc_slots_init(slot_table *slots, slc_heap *heap);
void slc_slots_free(slot_table *slots);

void slc_slots_set_state(slot_table *slots, uint32_t slot, uint32_t state);

/* For a slot that is not vacant, and stays so. */
void slc_slots_set_status(const slot_table *slots, uint32_t slot, uint32_t status, bool shaped);

/* Issues new slots, which are loose. The second takes back one that was never used. */
slc_result slc_slots_add(slot_table *slots, uint32_t count, uint32_t *first);
void slc_slots_drop_highest(slot_table *slots);

/* Gives pages again to the shelved slots below `end`. */
bool slc_slots_unshelve(slot_table *slots, uint32_t end);

/* Every slot from this one up is loose and off the roster, and so can be shelved. */
uint32_t slc_slots_count_needed(const slot_table *slots);

/* Shelves the slots from `count` up, and frees what is spare. No stager may be running. */
void slc_slots_shrink(slot_table *slots, uint32_t count);

/* Copying is in two steps, of which only the first can fail; it changes nothing that can be seen.
 * The copy has no roster. */
bool slc_slots_reserve_like(slot_table *to, const slot_table *from);
void slc_slots_copy(slot_table *to, const slot_table *from);

/* Once a version with the page's staged bodies has been published. */
void slc_page_note_published(slc_page *page);

/* After a good step: takes the displacements away, which moves those bodies once more. */
void slc_page_relax(slc_page *page);

#endif
