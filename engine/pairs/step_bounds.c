/* Takes the staged bodies into the builder, a page of the slot table at a time, and keeps the
 * account of which slots have changed. */
#include "base/platform/byte_mask.h"
#include "base/result.h"
#include "engine/pairs/step_state.h"
#include "engine/write/rebuild_all.h"

_Static_assert((int)STAGED_MOVED == (int)CHANGE_MOVED, "a staged byte is merged into the changes");

/* Above one staged body in this many, writing every placement costs less than syncing them first.
 */
#define BODIES_PER_STAGED_FOR_COPY 4u

#define SLOTS_PER_TASK 4096u
#define SHAPE_LOOKAHEAD 24u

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
    state->copies_boxes = many && source->columns[COLUMN_BOX].count;
    return slc_builder_begin(step->writes, (uint32_t)state->copies_placements << COLUMN_PLACEMENT |
                                               (uint32_t)state->copies_boxes << COLUMN_BOX);
}

slc_result slc_bounds_plan(slc_step_state *step, slc_phase_plan *plan) {
    slc_bounds_state *state = &step->bounds;
    slc_writer_lock_acquire(&step->store->lock);
    const bool begun = begin_builder(step);
    slc_writer_lock_release(&step->store->lock);
    if (!begun) {
        return result_out_of_memory();
    }
    world_version *version = step->writes->builder.version;
    uint32_t staged_pages = 0;
    for (uint32_t index = next_staged(step, version, 0); index < pages_of(version);
         index = next_staged(step, version, index + 1)) {
        const uint32_t staged = page_any_staged(page_at(step, index));
        if (staged & (STAGED_STRETCHED | STAGED_RELAXED) && !update_stretched_flags(step, index)) {
            return result_out_of_memory();
        }
        staged_pages += staged & STAGED_MOVED;
    }
    versioned_array *placements = &version->columns[COLUMN_PLACEMENT];
    if (staged_pages && placements->count) {
        placements->latest = version->serial;
    }
    if (staged_pages && POSITIONS_ARE_DOUBLES) {
        version->columns[COLUMN_BOX].latest = version->serial;
    }
    state->had_changes = step->store->pending != 0;
    step->store->pending |= staged_pages ? CHANGE_MOVED : 0u;
    plan->task_count = tasks_for(version->slot_count, SLOTS_PER_TASK * (placements->count ? 1 : 8),
                                 step->thread_count);
    const slc_scratch_part tallies = SCRATCH_PART(state->tallies, plan->task_count);
    if (!array_resize(step->writes->heap, state->marks, version->slot_count / SLOT_BLOCK) ||
        !slc_scratch_cut(&step->writes->scratch, &tallies, 1)) {
        return result_out_of_memory();
    }
    return result_ok();
}

/* ---- Tasks ---- */

/* A plain bounds-only body has its box already. */
static void place_block(const slc_step_state *step, slc_page *page, uint32_t first,
                        uint64_t staged) {
    const world_version *version = step->writes->builder.version;
    slc_page_extras *extras = page_extras(page);
    for (; staged; staged &= staged - 1) {
        const uint32_t slot = first + lowest_bit(staged), index = page_index(slot);
        const uint32_t flags = version_flags(version)[slot];
        if (!version_has_placement(flags)) {
            continue;
        }
        slc_placement *placement = &extras->placements[index];
        if (flags & BODY_SHAPED) {
            SLC_PREFETCH(
                version_shapes(version)[min_u32(slot + SHAPE_LOOKAHEAD, version->slot_count - 1)]);
            const float margin =
                body_margin(flags, version_traits(version, slot), step->store->margin);
            page_set_box(page, index,
                         slc_placement_box(placement, version_shapes(version)[slot], margin));
        } else if (flags & BODY_STRETCHED) {
            page_set_box(page, index, placement->bounds);
        } else {
            placement->bounds = page->boxes[index];
        }
        if (flags & BODY_STRETCHED) {
            page_set_box(page, index,
                         slc_box_stretch(page->boxes[index], extras->displacements[index]));
        }
        if (!step->bounds.copies_placements) {
            version_placements(version)[slot] = *placement;
            versioned_array_stamp(&version->columns[COLUMN_PLACEMENT], slot, version->serial);
        }
    }
}

static void copy_staged_boxes(const world_version *version, const slc_page *page, uint32_t first,
                              uint64_t staged) {
    for (; staged; staged &= staged - 1) {
        const uint32_t slot = first + lowest_bit(staged);
        version_boxes(version)[slot] = page->boxes[page_index(slot)];
        versioned_array_stamp(&version->columns[COLUMN_BOX], slot, version->serial);
    }
}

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
        if (extras) {
            place_block(step, page, first, marks.staged);
        }
        if (POSITIONS_ARE_DOUBLES && !step->bounds.copies_boxes) {
            copy_staged_boxes(version, page, first, marks.staged);
        }
        tally_block(tally, &version_tree_tags(version)[first], marks);
        step->bounds.marks[first / SLOT_BLOCK] = marks;
    }
    if (step->bounds.copies_boxes) {
        memcpy(&version_boxes(version)[slots.first], page->boxes,
               (slots.end - slots.first) * sizeof(slc_bounds));
    }
    if (extras && step->bounds.copies_placements) {
        memcpy(&version_placements(version)[slots.first], extras->placements,
               (slots.end - slots.first) * sizeof(slc_placement));
    }
}

void slc_bounds_run(slc_step_state *step, uint32_t task, uint32_t task_count) {
    const index_range pages = share_of(pages_of(step->writes->builder.version), task, task_count);
    slc_change_tally tally = {0};
    for (uint32_t page = pages.first; page < pages.end; page++) {
        take_page(step, page, &tally);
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

slc_result slc_publish_plan(slc_step_state *step, slc_phase_plan *plan) {
    (void)plan;
    slc_writer_lock_acquire(&step->store->lock);
    slc_builder_publish(step->writes);
    slc_writer_lock_release(&step->store->lock);
    const world_version *version = step->writes->builder.version;
    for (uint32_t index = next_staged(step, version, 0); index < pages_of(version);
         index = next_staged(step, version, index + 1)) {
        slc_page_note_published(page_at(step, index));
    }
    return result_ok();
}

void slc_bounds_forget_changes(slc_step_state *step) {
    if (step->store->pending && step->store->changes) {
        memset(step->store->changes, 0, array_length(step->store->changes));
    }
    step->store->pending = 0;
    const world_version *version = store_version(step->store);
    for (uint32_t index = next_staged(step, version, 0); index < pages_of(version);
         index = next_staged(step, version, index + 1)) {
        if (page_any_staged(page_at(step, index)) & STAGED_STRETCHED) {
            slc_page_relax(page_at(step, index));
        }
    }
}
