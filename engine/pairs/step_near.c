/* The parts of the search phase that make and keep the near list. */
#include "base/platform/byte_mask.h"
#include "engine/pairs/step_state.h"

_Static_assert(SLOT_BLOCK == 64, "a near block is a block of slots");

/* With fewer, the list's passes over the blocks cost more than a search. */
#define FEWEST_NEAR_BODIES 256u
#define MOST_SLOTS_PER_NEAR_BODY 512u

/* A small list has this much more room, so that its margin can grow. */
#define SPARE_NEAR_PAIRS 4096u

static slc_box_table boxes_of(const slc_step_state *step) {
    return slots_boxes(&step->store->slots);
}

static bool has_enough_changes(const slc_step_state *step) {
    const uint64_t changed = step->counters.changed_bodies;
    return changed >= FEWEST_NEAR_BODIES &&
           changed * MOST_SLOTS_PER_NEAR_BODY >= step->results.version->slot_count;
}

/* ---- Keeping a list ---- */

bool slc_near_may_keep(slc_step_state *step) {
    near_list *list = &step->near;
    list->is_valid = list->is_valid && list->slot_count == step->results.version->slot_count &&
                     has_enough_changes(step);
    return list->is_valid;
}

void slc_near_check_bodies(slc_step_state *step, uint32_t task, uint32_t task_count) {
    const index_range share = share_of(changed_block_count(&step->bounds), task, task_count);
    for (uint32_t k = share.first; k < share.end; k++) {
        const uint32_t block = changed_block(&step->bounds, k);
        const uint64_t changed = step->bounds.marks[block].changed;
        if (changed) {
            const uint8_t *changes = &step->store->changes[(size_t)block * SLOT_BLOCK];
            slc_near_list_note_escapes(&step->near, block, boxes_of(step), changed,
                                       step->store->pending == CHANGE_MOVED
                                           ? 0
                                           : bytes_with_any(changes, 0xFFu ^ CHANGE_MOVED));
        }
    }
}

bool slc_near_keep(slc_step_state *step, uint32_t *escaped) {
    near_list *list = &step->near;
    *escaped = 0;
    for (uint32_t block = 0; block < array_length(list->blocks); block++) {
        *escaped += list->blocks[block].escaped ? count_bits_64(list->blocks[block].escaped) : 0;
    }
    list->tests_escapes = *escaped > 0;
    list->tests_changes = list->is_whole || *escaped > 0 ||
                          step->counters.changed_bodies < array_length(list->anchors);
    list->is_valid =
        slc_near_policy_keeps(&step->near_policy, step->counters.changed_bodies, *escaped);
    return list->is_valid;
}

/* ---- Making one ---- */

float slc_near_choose_margin(slc_step_state *step) {
    return has_enough_changes(step)
               ? slc_near_policy_choose(&step->near_policy, boxes_of(step), step->store->changes,
                                        step->results.version->slot_count)
               : 0;
}

bool slc_near_begin_list(slc_step_state *step, float margin) {
    near_list *list = &step->near;
    const world_version *version = step->results.version;
    const uint32_t block_count = version->slot_count / SLOT_BLOCK;
    if (!array_resize(step->heap, list->blocks, block_count) ||
        !array_resize(step->heap, list->anchors, step->counters.changed_bodies)) {
        return false;
    }
    memset(list->blocks, 0, block_count * sizeof *list->blocks);
    uint32_t anchors = 0;
    for (uint32_t k = 0; k < changed_block_count(&step->bounds); k++) {
        const uint32_t block = changed_block(&step->bounds, k);
        const uint64_t changed = step->bounds.marks[block].changed;
        if (changed) {
            const uint8_t *tags = &version_tree_tags(version)[(size_t)block * SLOT_BLOCK];
            list->blocks[block] =
                (near_block){changed & ~bytes_equal_to(tags, 0), .first_anchor = anchors};
            anchors += count_bits_64(list->blocks[block].anchored);
        }
    }
    SLC_ASSERT(anchors == array_length(list->anchors));
    list->margin = margin;
    list->slot_count = version->slot_count;
    list->tests_escapes = list->tests_changes = false;
    return true;
}

bool slc_near_plan_fill(slc_step_state *step) {
    near_list *list = &step->near;
    const slc_pair_buffer *buffer = &step->search.buffer;
    uint32_t counts[PAIR_MOST_RANGES], total = 0;
    slc_pair_buffer_count_ranges(buffer, counts);
    for (uint32_t index = 0; index < buffer->range_count; index++) {
        step->pairs.ranges[index].near = (index_range){total, total + counts[index]};
        total += counts[index];
    }
    /* The spare room is not asked for again once it is in use. */
    const uint32_t spare = min_u32(array_length(list->anchors), SPARE_NEAR_PAIRS);
    array_clear(list->keys);
    if (total >= array_capacity(list->keys) &&
        !array_reserve(step->heap, list->keys, (uint64_t)total + spare)) {
        return false;
    }
    array_set_length(list->keys, total);
    list->slot_bits = buffer->slot_bits;
    return true;
}

void slc_near_fill(slc_step_state *step, uint32_t task, uint32_t task_count, uint64_t *spare) {
    const index_range blocks = share_of(changed_block_count(&step->bounds), task, task_count);
    for (uint32_t k = blocks.first; k < blocks.end; k++) {
        const uint32_t block = changed_block(&step->bounds, k);
        if (step->bounds.marks[block].changed) {
            slc_near_list_drop_anchors(&step->near, block, boxes_of(step));
        }
    }
    const index_range ranges = share_of(step->search.buffer.range_count, task, task_count);
    for (uint32_t index = ranges.first; index < ranges.end; index++) {
        const index_range near = step->pairs.ranges[index].near;
        uint64_t *keys = step->near.keys + near.first;
        /* Most sorts end in their second area. One place does for all of this task's ranges. */
        uint64_t *area = spare + step->pairs.ranges[ranges.first].near.first;
        if (slc_pair_buffer_sort_range(&step->search.buffer, index, area, keys) != keys) {
            memcpy(keys, area, (near.end - near.first) * sizeof *keys);
        }
    }
}

/* ---- For the next step ---- */

void slc_near_sample_bodies(slc_step_state *step) {
    near_policy *policy = &step->near_policy;
    policy->sample_count = 0;
    if (!has_enough_changes(step) || policy->steps_to_wait > 0) {
        return;
    }
    /* A block that has few changes gives one as often as a full one does, which is fair enough. */
    for (uint32_t i = 0; i < 4 * DRIFT_SAMPLES && policy->sample_count < DRIFT_SAMPLES; i++) {
        const uint32_t pick = sample_index(i, changed_block_count(&step->bounds) * SLOT_BLOCK);
        const uint32_t block = changed_block(&step->bounds, pick / SLOT_BLOCK);
        const uint64_t changed = step->bounds.marks[block].changed;
        const uint64_t later = changed & UINT64_MAX << pick % SLOT_BLOCK;
        if (changed) {
            const uint32_t slot = block * SLOT_BLOCK + lowest_bit(later ? later : changed);
            policy->sampled_slots[policy->sample_count] = slot;
            policy->sampled_boxes[policy->sample_count++] = *box_at(boxes_of(step), slot);
        }
    }
}
