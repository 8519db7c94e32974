/* Takes the staged bodies into the builder, a page of the slot table at a time, and keeps the
 * account of which slots have changed. */
#include "base/platform/byte_mask.h"
#include "base/result.h"
#include "engine/pairs/step_state.h"
#include "engine/write/rebuild_all.h"
#include "geometry/primitives/bounds_kernels.h"

_Static_assert((int)STAGED_MOVED == (int)CHANGE_MOVED, "a staged byte is merged into the changes");
_Static_assert(SLOT_BLOCK <= BOUNDS_JOB_SIZE, "a block is bounded in one job");

/* Above one staged body in this many, writing every placement costs less than syncing them first.
 */
#define BODIES_PER_STAGED_FOR_COPY 4u

#define PAGE_LOOKAHEAD 4u
#define PLACEMENTS_PER_TASK 1024u
#define PLAIN_SLOTS_PER_TASK 32768u

static uint32_t pages_of(const world_version *version) {
    return divide_up(version->slot_count, BOX_PAGE_SIZE);
}

static slc_page *page_at(const slc_step_state *step, uint32_t index) {
    return slot_page(&step->store->slots, index * BOX_PAGE_SIZE);
}

static index_range slots_of_page(const world_version *version, uint32_t index) {
    return (index_range){index * BOX_PAGE_SIZE,
                         min_u32((index + 1) * BOX_PAGE_SIZE, version->slot_count)};
}

/* Ends at pages_of. */
static uint32_t next_staged(const slc_step_state *step, const world_version *version,
                            uint32_t from) {
    return slots_next_staged_page(&step->store->slots, from, pages_of(version));
}

bool slc_step_has_changes(const slc_step_state *step) {
    const world_version *version = store_version(step->store);
    return step->store->pending || store_log(step->store) ||
           next_staged(step, version, 0) < pages_of(version);
}

/* ---- Planning ---- */

static bool update_stretched_flags(slc_step_state *step, uint32_t page_number) {
    const slc_page *page = page_at(step, page_number);
    world_version *version = step->writes->builder.version;
    const index_range slots = slots_of_page(version, page_number);
    for (uint32_t slot = slots.first; slot < slots.end; slot++) {
        if (!slc_version_set_stretched(version, step->store->heap, slot,
                                       page->staged[page_index(slot)] & STAGED_STRETCHED)) {
            return false;
        }
    }
    return true;
}

/* A long history of layers fills the table of keys. Starting again drops those that are gone. */
static bool keys_are_stale(const world_version *version) {
    return version->keys.overflow_count / 2 > version->body_count;
}

static bool begin_builder(slc_step_state *step) {
    slc_bounds_state *state = &step->bounds;
    if (keys_are_stale(store_version(step->store)) &&
        !slc_rebuild_all_trees(step->writes, store_version(step->store)->rules,
                               (slc_position){0})) {
        return false;
    }
    const world_version *source = store_version(step->store);
    const bool many = state->staged_count > source->slot_count / BODIES_PER_STAGED_FOR_COPY;
    state->copies_placements = many && source->shaped_count;
    state->copies_tails = many && source->columns[COLUMN_TAILS].count;
    return slc_builder_begin(step->writes, (uint32_t)state->copies_placements << COLUMN_PLACEMENT |
                                               (uint32_t)state->copies_tails << COLUMN_TAILS);
}

/* Tells the version and the store of each page that has staged bodies. */
static bool announce_staged(slc_step_state *step) {
    world_version *version = step->writes->builder.version;
    for (uint32_t index = next_staged(step, version, 0); index < pages_of(version);
         index = next_staged(step, version, index + 1)) {
        const uint32_t staged = page_any_staged(page_at(step, index)), slot = index * BOX_PAGE_SIZE;
        if (staged & (STAGED_STRETCHED | STAGED_RELAXED) && !update_stretched_flags(step, index)) {
            return false;
        }
        if (!(staged & STAGED_MOVED)) {
            continue;
        }
        store_mark_page(step->store, index);
        step->store->pending |= CHANGE_MOVED;
        /* A page lies within one band of either column. */
        if (version->columns[COLUMN_PLACEMENT].count) {
            versioned_array_announce(&version->columns[COLUMN_PLACEMENT], slot, version->serial);
        }
        if (POSITIONS_ARE_DOUBLES) {
            versioned_array_announce(&version->columns[COLUMN_TAILS], slot, version->serial);
        }
    }
    return true;
}

/* The first page from `from` on that may have changes, or one that is not below `end`. */
static uint32_t next_changed(const body_store *store, uint32_t from, uint32_t end) {
    for (; from < end; from = (from | 63) + 1) {
        const uint64_t bits = store->changed_pages[from / 64 % CHANGED_PAGE_WORDS] >> from % 64;
        if (bits) {
            return from + lowest_bit(bits);
        }
    }
    return end;
}

/* The tasks visit only these, so the bodies that stay still cost nothing. */
static bool list_changed_pages(slc_step_state *step) {
    slc_bounds_state *state = &step->bounds;
    slc_heap *heap = step->writes->heap;
    for (uint32_t k = 0; k < changed_block_count(state); k++) {
        state->marks[changed_block(state, k)] = (slc_block_marks){0};
    }
    array_clear(state->changed_pages);
    const uint32_t pages = pages_of(step->writes->builder.version);
    const uint32_t blocks = pages * BLOCKS_PER_PAGE, clear = array_length(state->marks);
    if (!array_reserve(heap, state->changed_pages, pages) ||
        !array_resize(heap, state->marks, blocks)) {
        return false;
    }
    if (clear < blocks) {
        memset(state->marks + clear, 0, (blocks - clear) * sizeof *state->marks);
    }
    if (state->copies_placements || state->copies_tails) {
        store_mark_all_pages(step->store);
    }
    for (uint32_t page = next_changed(step->store, 0, pages); page < pages;
         page = next_changed(step->store, page + 1, pages)) {
        array_put(state->changed_pages, page);
    }
    return true;
}

slc_result slc_bounds_plan(slc_step_state *step, slc_phase_plan *plan) {
    slc_bounds_state *state = &step->bounds;
    slc_writer_lock_acquire(&step->store->lock);
    const bool begun = begin_builder(step);
    slc_writer_lock_release(&step->store->lock);
    state->had_changes = step->store->pending != 0;
    if (!begun || !announce_staged(step) || !list_changed_pages(step)) {
        return result_out_of_memory();
    }
    const bool has_placements = step->writes->builder.version->columns[COLUMN_PLACEMENT].count;
    plan->task_count =
        tasks_for((uint64_t)array_length(state->changed_pages) * BOX_PAGE_SIZE,
                  has_placements ? PLACEMENTS_PER_TASK : PLAIN_SLOTS_PER_TASK, step->thread_count);
    const slc_scratch_part tallies = SCRATCH_PART(state->tallies, plan->task_count);
    return slc_scratch_cut(&step->writes->scratch, &tallies, 1) ? result_ok()
                                                                : result_out_of_memory();
}

/* ---- Tasks ---- */

/* Returns the staged bodies that need more than that. */
static uint64_t bound_shapes(const slc_step_state *step, slc_page *page, uint32_t first,
                             uint64_t staged) {
    const world_version *version = step->writes->builder.version;
    const uint32_t *flags = version_flags(version) + first;
    const slc_placement *placements = page_extras(page)->placements + page_index(first);
    const float usual_margin = step->store->margin / 2;
    bounds_job job;
#if POSITIONS_ARE_DOUBLES
    slc_bounds boxes[SLOT_BLOCK];
#else
    slc_bounds *boxes = &page->boxes[page_index(first)];
#endif
    uint32_t count = 0, all_flags = 0;
    for (uint64_t rest = staged; rest; rest &= rest - 1) {
        const uint32_t i = lowest_bit(rest);
        all_flags |= flags[i];
        if (flags[i] & BODY_SHAPED) {
            SLC_PREFETCH(job.shapes[count] = version_shapes(version)[first + i]);
            job.poses[count] = &placements[i].pose;
            job.results[count] = &boxes[i];
            job.margins[count++] =
                SLC_LIKELY((flags[i] & (BODY_PADDED | BODY_HAS_TRAITS)) == BODY_PADDED)
                    ? usual_margin
                    : body_margin(flags[i], version_traits(version, first + i),
                                  step->store->margin);
        }
    }
    job.count = count;
    if (count) {
        SLC_KERNELS_FOR(slc_bounds_kernels, step->simd)->bound(&job);
    }
    for (uint32_t k = 0; POSITIONS_ARE_DOUBLES && k < count; k++) {
        page_set_box(page, page_index(first) + (size_t)(job.results[k] - boxes), *job.results[k]);
    }
    const bool is_done =
        step->bounds.copies_placements && !(all_flags & (BODY_STRETCHED | SLC_BODY_DISABLED));
    return is_done ? 0 : staged;
}

/* A plain bounds-only body has its box already. */
static void place_block(const slc_step_state *step, slc_page *page, uint32_t first,
                        uint64_t staged) {
    const world_version *version = step->writes->builder.version;
    slc_page_extras *extras = page_extras(page);
    for (staged = bound_shapes(step, page, first, staged); staged; staged &= staged - 1) {
        const uint32_t slot = first + lowest_bit(staged), index = page_index(slot);
        const uint32_t flags = version_flags(version)[slot];
        if (!version_has_placement(flags)) {
            continue;
        }
        slc_placement *placement = &extras->placements[index];
        if (!(flags & (BODY_SHAPED | BODY_STRETCHED))) {
            placement->bounds = page_box(page, index);
        }
        if (flags & BODY_STRETCHED) {
            const slc_bounds box = flags & BODY_SHAPED ? page_box(page, index) : placement->bounds;
            page_set_box(page, index, slc_box_stretch(box, extras->displacements[index]));
        }
        if (!step->bounds.copies_placements) {
            version_placements(version)[slot] = *placement;
            versioned_array_stamp(&version->columns[COLUMN_PLACEMENT], slot, version->serial);
        }
    }
}

#if POSITIONS_ARE_DOUBLES
static void copy_tails(const slc_step_state *step, const slc_page *page, uint32_t first,
                       uint64_t staged) {
    const world_version *version = step->writes->builder.version;
    box_tails *to = &version_tails(version)[first];
    const box_tails *from = &page->tails[page_index(first)];
    if (step->bounds.copies_tails) {
        memcpy(to, from, SLOT_BLOCK * sizeof *to);
        return;
    }
    for (; staged; staged &= staged - 1) {
        const uint32_t i = lowest_bit(staged);
        to[i] = from[i];
        versioned_array_stamp(&version->columns[COLUMN_TAILS], first + i, version->serial);
    }
}
#endif

static void merge_staged(uint8_t *restrict changes, const uint8_t *restrict staged) {
    for (uint32_t i = 0; i < SLOT_BLOCK; i++) {
        changes[i] |= staged[i] & STAGED_MOVED;
    }
}

static void tally_block(slc_change_tally *tally, const uint8_t *tags, slc_block_marks marks) {
    for (uint64_t rest = marks.changed; rest;) {
        const uint32_t tag = tags[lowest_bit(rest)];
        const uint64_t members = bytes_equal_to(tags, tag);
        tally->changed[tag] += count_bits_64(members & marks.changed);
        tally->staged[tag] += count_bits_64(members & marks.staged);
        rest &= ~members;
    }
}

static void prefetch_page(const slc_step_state *step, uint32_t page_number) {
    const world_version *version = step->writes->builder.version;
    const slc_page *page = page_at(step, page_number);
    const index_range slots = slots_of_page(version, page_number);
    SLC_PREFETCH((const void *)&page->extras);
    for (uint32_t slot = slots.first; slot < slots.end; slot += SLC_CACHE_LINE) {
        SLC_PREFETCH(&page->staged[page_index(slot)]);
        SLC_PREFETCH(&step->store->changes[slot]);
        SLC_PREFETCH(&version_tree_tags(version)[slot]);
    }
}

static void take_page(const slc_step_state *step, uint32_t page_number, slc_change_tally *tally) {
    const world_version *version = step->writes->builder.version;
    slc_page *page = page_at(step, page_number);
    const slc_page_extras *extras = page_extras(page);
    const bool any_staged = page_any_staged(page) & STAGED_MOVED;
    const bool had_changes = step->bounds.had_changes;
    const index_range slots = slots_of_page(version, page_number);
    for (uint32_t first = slots.first; first < slots.end; first += SLOT_BLOCK) {
        const uint8_t *staged = &page->staged[page_index(first)];
        slc_block_marks marks = {.staged = any_staged ? bytes_with_any(staged, STAGED_MOVED) : 0};
        marks.changed =
            marks.staged | (had_changes ? bytes_with_any(&step->store->changes[first], 0xFF) : 0);
        if (marks.staged) {
            merge_staged(&step->store->changes[first], staged);
        }
        if (extras && marks.staged) {
            place_block(step, page, first, marks.staged);
        }
#if POSITIONS_ARE_DOUBLES
        copy_tails(step, page, first, marks.staged);
#endif
        tally_block(tally, &version_tree_tags(version)[first], marks);
        step->bounds.marks[first / SLOT_BLOCK] = marks;
    }
    if (extras && step->bounds.copies_placements) {
        memcpy(&version_placements(version)[slots.first], extras->placements,
               (slots.end - slots.first) * sizeof(slc_placement));
    }
}

void slc_bounds_run(slc_step_state *step, uint32_t task, uint32_t task_count) {
    const uint32_t *pages = step->bounds.changed_pages;
    const index_range share = share_of(array_length(pages), task, task_count);
    slc_change_tally tally = {0};
    for (uint32_t k = share.first; k < share.end; k++) {
        prefetch_page(step, pages[min_u32(k + PAGE_LOOKAHEAD, share.end - 1)]);
        take_page(step, pages[k], &tally);
    }
    step->bounds.tallies[task] = tally;
}

void slc_bounds_gather(slc_step_state *step, uint32_t task_count) {
    slc_bounds_state *state = &step->bounds;
    state->tally = (slc_change_tally){0};
    state->staged_count = 0;
    for (uint32_t task = 0; task < task_count; task++) {
        for (uint32_t tag = 1; tag <= SLC_MAX_TREES; tag++) {
            state->tally.staged[tag] += state->tallies[task].staged[tag];
            state->tally.changed[tag] += state->tallies[task].changed[tag];
            state->staged_count += state->tallies[task].staged[tag];
        }
    }
}

/* ---- Afterwards ---- */

/* Under the lock. A restore that leaves the scenery alone must know what it has done. */
static bool journal_scenery(const slc_step_state *step) {
    const slc_bounds_state *state = &step->bounds;
    body_store *store = step->store;
    slot_roster *roster = &store->slots.roster;
    const uint32_t *flags = version_flags(step->writes->builder.version);
    for (uint32_t k = 0; roster->is_active && k < changed_block_count(state); k++) {
        const uint32_t block = changed_block(state, k);
        for (uint64_t rest = state->marks[block].changed; rest; rest &= rest - 1) {
            const uint32_t slot = block * SLOT_BLOCK + lowest_bit(rest);
            if (flags_motion(flags[slot]) == SLC_MOTION_STATIC &&
                !roster_rolls_back(roster, slot) &&
                !slc_roster_note_change(roster, store->heap, slot, store->changes[slot])) {
                return false;
            }
        }
    }
    return true;
}

slc_result slc_publish_plan(slc_step_state *step, slc_phase_plan *plan) {
    (void)plan;
    slc_writer_lock_acquire(&step->store->lock);
    const world_version *version = step->writes->builder.version;
    const bool journaled = journal_scenery(step);
    if (journaled) {
        slc_builder_publish(step->writes);
    }
    slc_writer_lock_release(&step->store->lock);
    if (!journaled) {
        return result_out_of_memory();
    }
    for (uint32_t index = next_staged(step, version, 0); index < pages_of(version);
         index = next_staged(step, version, index + 1)) {
        slc_page_note_published(page_at(step, index));
    }
    return result_ok();
}

void slc_bounds_forget_changes(slc_step_state *step) {
    body_store *store = step->store;
    const uint32_t slots = array_length(store->changes), pages = divide_up(slots, BOX_PAGE_SIZE);
    for (uint32_t page = next_changed(store, 0, pages); page < pages;
         page = next_changed(store, page + 1, pages)) {
        const uint32_t first = page * BOX_PAGE_SIZE;
        memset(store->changes + first, 0, min_u32(slots - first, BOX_PAGE_SIZE));
    }
    memset(store->changed_pages, 0, sizeof store->changed_pages);
    store->pending = 0;
    const world_version *version = store_version(step->store);
    for (uint32_t index = next_staged(step, version, 0); index < pages_of(version);
         index = next_staged(step, version, index + 1)) {
        if (page_any_staged(page_at(step, index)) & STAGED_STRETCHED) {
            slc_page_relax(page_at(step, index));
        }
    }
}
