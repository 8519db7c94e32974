/* The contact stage's life, and the serial parts of its step: cutting the pairs into tasks, and
 * accepting or discarding what they made. */
#include "base/maths.h"
#include "base/result.h"
#include "base/search.h"
#include "engine/contacts/contact_state.h"

#define PAIRS_PER_TASK 256u

slc_contact_stage *slc_contacts_create(const contact_inputs *inputs) {
    slc_contact_stage *stage = slc_heap_allocate_zeroed(inputs->heap, sizeof *stage);
    if (stage) {
        stage->inputs = *inputs;
        stage->current = &stage->generations[0];
        stage->next = &stage->generations[1];
    }
    return stage;
}

void slc_contacts_destroy(slc_contact_stage *stage) {
    if (!stage) {
        return;
    }
    slc_heap *heap = stage->inputs.heap;
    for (size_t i = 0; i < SLC_COUNT_OF(stage->generations); i++) {
        array_free(heap, stage->generations[i].records);
        slc_arena_free(&stage->generations[i].arena, heap);
    }
    for (uint32_t i = 0; i < array_length(stage->tasks); i++) {
        slc_contact_scratch_destroy(stage->tasks[i].scratch, heap);
    }
    slc_arena_free(&stage->long_lived, heap);
    array_free(heap, stage->tasks);
    array_free(heap, stage->contacts);
    array_free(heap, stage->began);
    array_free(heap, stage->ended);
    array_free(heap, stage->index.starts);
    array_free(heap, stage->index.entries);
    slc_heap_release(heap, stage, sizeof *stage);
}

/* The first idle step still has work: it marks every contact unchanged. */
static bool has_work(const slc_contact_stage *stage, uint32_t pair_count) {
    const contact_generation *current = stage->current;
    if (pair_count == 0) {
        return array_length(current->records) > 0;
    }
    return !stage->inputs.step->results.idle || current->tally.computed > 0 ||
           stage->inputs.step->results.version->every_step_count > 0;
}

static bool make_tasks(slc_contact_stage *stage, slc_heap *heap, uint32_t task_count) {
    if (!array_reserve(heap, stage->tasks, task_count)) {
        return false;
    }
    while (array_length(stage->tasks) < task_count) {
        contact_task task = {.scratch = slc_contact_scratch_create(heap)};
        if (!task.scratch) {
            return false;
        }
        array_put(stage->tasks, task);
    }
    return true;
}

static bool make_room(slc_contact_stage *stage, slc_heap *heap, uint32_t pair_count,
                      uint32_t task_count) {
    const contact_tally *last = &stage->current->tally;
    stage->evicting = last->long_lived > 0 && last->long_lived_full;
    /* With nobody resting, the last step copied every unchanged pair. Twice that leaves as much
     * again to fill before the next eviction. */
    if (last->long_lived == 0 &&
        !slc_arena_reset(&stage->long_lived, heap, 2 * last->copied_bytes)) {
        return false;
    }
    size_t bytes = arena_claimed(&stage->current->arena) + (size_t)task_count * ARENA_CHUNK;
    array_clear(stage->next->records);
    return slc_arena_reset(&stage->next->arena, heap, bytes) &&
           array_resize(heap, stage->next->records, pair_count) &&
           make_tasks(stage, heap, task_count);
}

static uint32_t ended_before(const slc_step_results *results, uint32_t last_pair) {
    return lower_bound(results->ended_indices, (index_range){0, results->ended_count}, u32_at,
                       last_pair);
}

/* Each task also takes the last step's pairs that sort among its own. */
static void share_pairs(slc_contact_stage *stage, uint32_t pair_count, uint32_t task_count) {
    const slc_step_results *results = &stage->inputs.step->results;
    uint32_t last_count = array_length(stage->current->records);
    uint32_t first = 0, ended_indices = 0;
    for (uint32_t i = 0; i < task_count; i++) {
        contact_task *task = &stage->tasks[i];
        task->pairs = share_of(pair_count, i, task_count);
        task->previous_index = results->previous_index;
        task->last_pairs = (index_range){first, last_count};
        if (task->pairs.end < pair_count) {
            slc_pair next = results->pairs[task->pairs.end];
            task->last_pairs.end = slc_contacts_lower_bound(results->last_pairs, sizeof next,
                                                            last_count, slot_key(next.a, next.b));
        }
        first = task->last_pairs.end;
        task->ended_indices = (index_range){ended_indices, ended_before(results, first)};
        ended_indices = task->ended_indices.end;
    }
    stage->task_count = task_count;
}

slc_result slc_contacts_plan(slc_contact_stage *stage, slc_phase_plan *plan) {
    const slc_step_results *results = &stage->inputs.step->results;
    uint32_t pair_count = results->version->shaped_count ? results->pair_count : 0;
    stage->task_count = plan->task_count = 0;
    if (!has_work(stage, pair_count)) {
        return result_ok();
    }
    uint32_t task_count = tasks_for(pair_count, PAIRS_PER_TASK, stage->inputs.thread_count);
    if (!make_room(stage, stage->inputs.heap, pair_count, task_count)) {
        return result_out_of_memory();
    }
    share_pairs(stage, pair_count, task_count);
    plan->task_count = task_count;
    return result_ok();
}

void slc_contacts_swap(slc_contact_stage *stage) {
    contact_generation *outgoing = stage->current;
    stage->current = stage->next;
    stage->next = outgoing;
    stage->index.valid = false;
}

void slc_contacts_accept(slc_contact_stage *stage) {
    if (stage->task_count > 0) {
        slc_contacts_swap(stage);
    }
    stage->task_count = 0;
}

void slc_contacts_discard(slc_contact_stage *stage) {
    array_clear(stage->began);
    array_clear(stage->ended);
    stage->task_count = 0;
}

void slc_contacts_shift(slc_contact_stage *stage, slc_position offset) {
    const slc_contact *contacts = stage->contacts;
    for (uint32_t i = 0; i < array_length(contacts); i++) {
        for (uint32_t m = 0; m < contacts[i].manifold_count; m++) {
            const slc_manifold *manifold = &contacts[i].manifolds[m];
            for (uint32_t p = 0; p < manifold->point_count; p++) {
                slc_contact_point *point = &manifold->points[p];
                point->on_a = position_shift(point->on_a, offset);
                point->on_b = position_shift(point->on_b, offset);
            }
        }
    }
}
