/* The contact stage's life, and the serial parts of its step: cutting the pairs into tasks, finding
 * homes for their records, and accepting or discarding what they made. */
#include "base/result.h"
#include "engine/contacts/contact_state.h"

#define PAIRS_PER_TASK 512u
/* Room in the arena for a burst of new contacts. */
#define SPARE_BYTES_PER_PAIR 16u
#define CHUNK_BYTES_PER_PAIR ((size_t)512)
#define MOST_PAIRS_PER_CHUNK 16u

slc_contact_stage *slc_contacts_create(const contact_inputs *inputs) {
    slc_contact_stage *stage = slc_heap_allocate_zeroed(inputs->heap, sizeof *stage);
    if (stage) {
        stage->inputs = *inputs;
        stage->kernels = SLC_WIDEST_KERNELS_FOR(slc_solid_kernels, inputs->simd);
        stage->tolerance = resolve_tolerance(inputs->contact_tolerance);
    }
    return stage;
}

float slc_contacts_get_tolerance(const slc_contact_stage *stage) {
    return stage->inputs.contact_tolerance;
}

uint32_t slc_contacts_get_manifold_limit(const slc_contact_stage *stage) {
    return stage->inputs.manifold_limit;
}

void slc_contacts_free_scratch(slc_contact_stage *stage) {
    slc_heap *heap = stage->inputs.heap;
    for (uint32_t i = 0; i < array_length(stage->tasks); i++) {
        array_free(heap, stage->tasks[i].tests);
        array_free(heap, stage->tasks[i].caches);
        slc_window_destroy(stage->tasks[i].window, heap);
    }
    array_free(heap, stage->tasks);
    array_free(heap, stage->motion);
    array_free(heap, stage->next_states);
    array_free(heap, stage->visits);
    array_free(heap, stage->released);
    array_free(heap, stage->changed_contacts);
    array_free(heap, stage->edits);
    array_free(heap, stage->seams.heads);
    array_free(heap, stage->seams.links);
    array_free(heap, stage->seams.changes);
    array_free(heap, stage->index.starts);
    array_free(heap, stage->index.entries);
    slc_arena_free(&stage->arena, heap);
    stage->index.valid = false;
    stage->claimed_before = 0;
}

void slc_contact_results_free(contact_results *results, slc_heap *heap) {
    array_free(heap, results->states);
    array_free(heap, results->last_poses);
    array_free(heap, results->contacts);
    array_free(heap, results->changed);
}

void slc_contacts_destroy(slc_contact_stage *stage) {
    if (!stage) {
        return;
    }
    slc_heap *heap = stage->inputs.heap;
    slc_contacts_free_scratch(stage);
    slc_contact_results_free(&stage->last, heap);
    slc_pool_free(&stage->pool, heap);
    array_free(heap, stage->began);
    array_free(heap, stage->ended);
    slc_heap_release(heap, stage, sizeof *stage);
}

/* ---- The screen ---- */

/* Until a body has a shape, the pairs have no states. */
static bool give_pairs_states(slc_contact_stage *stage) {
    const uint32_t count = slc_pairs_get(stage->inputs.step).count;
    if (array_length(stage->last.states) == count) {
        return true;
    }
    SLC_ASSERT(array_length(stage->last.states) == 0);
    if (!array_resize(stage->inputs.heap, stage->last.states, count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        stage->last.states[i] = *last_state(stage, SLC_NO_INDEX);
    }
    /* They outlast a step that fails, and the next one may have no shape. */
    stage->inputs.step->has_pair_states = true;
    return true;
}

/* Once one task has needed a window they all get one, so that none allocates later. */
static bool make_tasks(slc_contact_stage *stage, uint32_t task_count) {
    slc_heap *heap = stage->inputs.heap;
    bool has_window = false;
    if (!array_reserve(heap, stage->tasks, task_count)) {
        return false;
    }
    while (array_length(stage->tasks) < task_count) {
        array_put(stage->tasks, (contact_task){0});
    }
    for (uint32_t i = 0; i < array_length(stage->tasks); i++) {
        has_window |= stage->tasks[i].window != NULL;
    }
    for (contact_task *task = stage->tasks; task < stage->tasks + task_count; task++) {
        task->window = has_window && !task->window ? slc_window_create(heap) : task->window;
        if ((has_window && !task->window) ||
            !array_reserve(heap, task->tests, stage->window_size) ||
            !array_reserve(heap, task->caches, stage->window_size)) {
            return false;
        }
    }
    return true;
}

/* One step's burst, such as the first step's, spills to the heap and is not kept. */
static bool reset_arena(slc_contact_stage *stage, uint32_t task_count, uint32_t pair_count) {
    const size_t claimed = arena_claimed(&stage->arena);
    const size_t usual = claimed < stage->claimed_before ? claimed : stage->claimed_before;
    stage->claimed_before = claimed;
    stage->arena.chunk = CHUNK_BYTES_PER_PAIR * min_u32(pair_count + 1, MOST_PAIRS_PER_CHUNK);
    return slc_arena_reset(&stage->arena, stage->inputs.heap,
                           usual + (size_t)task_count * stage->arena.chunk +
                               (size_t)pair_count * SPARE_BYTES_PER_PAIR);
}

/* Each task also takes the last step's pairs that sort among its own. */
static void share_pairs(slc_contact_stage *stage, uint32_t task_count) {
    const slc_step_results *results = stage_results(stage);
    index_range last = {0, results->last_pair_count}, lost = {0, results->ended_count};
    for (uint32_t i = 0; i < task_count; i++) {
        contact_task *task = &stage->tasks[i];
        task->pairs = share_of(results->pair_count, i, task_count);
        task->last_pairs = last;
        if (task->pairs.end < results->pair_count) {
            task->last_pairs.end = lower_bound(results->last_pairs, last, pair_key_at,
                                               pair_key_at(results->pairs, task->pairs.end));
        }
        task->lost = (index_range){
            lost.first, lower_bound(results->ended_indices, lost, u32_at, task->last_pairs.end)};
        last.first = task->last_pairs.end;
        lost.first = task->lost.end;
    }
    stage->task_count = task_count;
}

slc_result slc_screen_plan(slc_contact_stage *stage, slc_phase_plan *plan) {
    const slc_step_results *results = stage_results(stage);
    slc_heap *heap = stage->inputs.heap;
    if (!stage->is_running || results->pair_count + results->last_pair_count == 0) {
        return stage->is_running && !give_pairs_states(stage) ? result_out_of_memory()
                                                              : result_ok();
    }
    const uint32_t count = results->pair_count, all = count + results->resting_count;
    const uint32_t task_count = tasks_for(count, PAIRS_PER_TASK, stage->inputs.thread_count);
    /* A sparse step's count wanders, so its arrays are sized by all the pairs. */
    const uint32_t room = max_u32(count, all / 8);
    stage->window_size = min_u32(all + 1, MOST_SOLID_TESTS);
    if (!give_pairs_states(stage) ||
        !array_reserve(heap, stage->last.states, results->is_sparse ? all : 0) ||
        !array_reserve(heap, stage->next_states, room) ||
        !array_reserve(heap, stage->visits, room + task_count) ||
        !array_reserve(heap, stage->released, max_u32(results->last_pair_count, room)) ||
        !slc_seams_plan(stage) || !make_tasks(stage, task_count) ||
        !reset_arena(stage, task_count, all)) {
        return result_out_of_memory();
    }
    array_set_length(stage->next_states, count);
    share_pairs(stage, task_count);
    plan->task_count = task_count;
    return result_ok();
}

/* ---- The update ---- */

static uint32_t blocks_needed(const slc_contact_stage *stage, uint32_t size_class) {
    uint32_t needed = 0;
    for (uint32_t i = 0; i < stage->task_count; i++) {
        const contact_task *task = &stage->tasks[i];
        needed += size_class < task->class_count ? task->blocks_needed[size_class] : 0;
    }
    return needed;
}

slc_result slc_update_plan(slc_contact_stage *stage, slc_phase_plan *plan) {
    uint32_t class_count = 0;
    for (uint32_t i = 0; i < stage->task_count; i++) {
        SLC_TRY(stage->tasks[i].result);
        class_count = max_u32(class_count, stage->tasks[i].class_count);
    }
    for (uint32_t size_class = 0; size_class < class_count; size_class++) {
        const uint32_t count =
            pool_in_use(&stage->pool, size_class) + blocks_needed(stage, size_class);
        if (!slc_pool_hold(&stage->pool, stage->inputs.heap, size_class, count)) {
            return result_out_of_memory();
        }
    }
    if (!slc_lists_reserve(stage)) {
        return result_out_of_memory();
    }
    /* From here the step cannot fail. */
    for (uint32_t i = 0; i < stage->task_count; i++) {
        contact_task *task = &stage->tasks[i];
        for (uint32_t size_class = 0; size_class < task->class_count; size_class++) {
            if (task->blocks_needed[size_class]) {
                task->blocks[size_class] =
                    pool_take(&stage->pool, size_class, task->blocks_needed[size_class]);
            }
        }
    }
    plan->task_count = stage->task_count;
    if (stage->is_running && stage->task_count == 0) {
        slc_motion_settle(stage, 0, 1);
    }
    return result_ok();
}

/* ---- Afterwards ---- */

static void release_blocks(slc_contact_stage *stage) {
    for (const contact_task *task = stage->tasks; task && task < stage->tasks + stage->task_count;
         task++) {
        for (uint32_t i = 0; i < task->released_count; i++) {
            const pair_state *state =
                last_state(stage, stage->released[task->last_pairs.first + i]);
            pool_release(&stage->pool, state->size_class, state->record);
        }
    }
}

static void patch_states(slc_contact_stage *stage) {
    const slc_step_results *results = stage_results(stage);
    for (uint32_t i = 0; i < results->pair_count; i++) {
        if (results->previous_index[i] != SLC_NO_INDEX) {
            stage->last.states[results->last_places[results->previous_index[i]]] =
                stage->next_states[i];
        }
    }
    slc_splice(stage->last.states, sizeof(pair_state), results->edits, results->edit_count,
               stage->next_states);
}

void slc_contacts_accept(slc_contact_stage *stage) {
    const slc_step_results *results = stage_results(stage);
    if (!stage->is_running) {
        return;
    }
    if (results->is_sparse) {
        slc_lists_patch(stage);
    }
    slc_seams_end_step(stage);
    release_blocks(stage);
    if (results->is_sparse) {
        patch_states(stage);
    } else if (stage->task_count > 0) {
        pair_state *outgoing = stage->last.states;
        stage->last.states = stage->next_states;
        stage->next_states = outgoing;
    }
    if (results->version->shaped_count == 0) {
        array_clear(stage->last.states);
    }
    stage->inputs.step->has_pair_states = array_length(stage->last.states) > 0;
    stage->index.valid &= stage->task_count == 0;
    stage->task_count = 0;
    stage->is_running = false;
}

void slc_contacts_discard(slc_contact_stage *stage) {
    slc_seams_end_step(stage);
    array_clear(stage->began);
    array_clear(stage->ended);
    array_clear(stage->motion);
    stage->task_count = 0;
    stage->is_running = false;
}

/* A shift rounds the positions, which may use up any clearance. */
void slc_contacts_shift_pairs(slc_contact_stage *stage, slc_position offset) {
    const contact_results *last = &stage->last;
    for (uint32_t i = 0; i < array_length(last->contacts); i++) {
        for (uint32_t m = 0; m < last->contacts[i].manifold_count; m++) {
            const slc_manifold *manifold = &last->contacts[i].manifolds[m];
            for (uint32_t p = 0; p < manifold->point_count; p++) {
                slc_contact_point *point = &manifold->points[p];
                point->on_a = position_shift(point->on_a, offset);
                point->on_b = position_shift(point->on_b, offset);
            }
        }
    }
    for (uint32_t i = 0; i < array_length(last->states); i++) {
        if (!(last->states[i].flags & PAIR_HAS_RECORD)) {
            last->states[i].clearance = 0;
        }
    }
}

void slc_contacts_shift(slc_contact_stage *stage, slc_position offset) {
    const contact_results *last = &stage->last;
    slc_contacts_shift_pairs(stage, offset);
    for (uint32_t slot = 0; slot < array_length(last->last_poses); slot++) {
        last->last_poses[slot].position = position_shift(last->last_poses[slot].position, offset);
    }
}
