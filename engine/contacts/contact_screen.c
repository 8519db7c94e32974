/* The screen's task: carries over the pairs that did not change, and sorts the rest. A plain pair
 * that touches waits for the update. One that is apart is tested here, once its clearance is used
 * up, since it may need a record. Any other goes through a window, unless its clearance spares it.
 */
#include "engine/contacts/contact_worker.h"

/* ---- Settling a pair ---- */

pair_record *slc_stage_record(contact_worker *worker, pair_record counts, size_t manifold_bytes) {
    slc_contact_stage *stage = worker->stage;
    const size_t head =
        size_before_manifolds(counts.cache_count, counts.has_keys, counts.listener_count);
    staged_record *staged = head + manifold_bytes <= LARGEST_RECORD
                                ? arena_take(&stage->arena, stage->inputs.heap, &worker->cursor,
                                             sizeof *staged + head + manifold_bytes)
                                : NULL;
    if (!staged) {
        worker->result = result_out_of_memory();
        return NULL;
    }
    pair_record *record = (pair_record *)(staged + 1);
    *record = counts;
    record->manifolds_at = (uint32_t)head;
    return record;
}

/* A block is kept while it is less than about three times too large. */
#define MOST_SPARE_CLASSES 6u

static void find_home(contact_worker *worker, uint32_t index, pair_state *state,
                      const pair_state *last, pair_record *record) {
    contact_task *task = worker->task;
    const uint32_t needed = size_class_of(state_record_size(state, record));
    const bool stays =
        last->flags & PAIR_HAS_RECORD && last->size_class - needed <= MOST_SPARE_CLASSES;
    ((staged_record *)record - 1)->home = stays ? last->record : NULL;
    state->record = record;
    state->size_class = stays ? last->size_class : needed;
    state->flags |= PAIR_HAS_RECORD;
    for (; task->class_count <= needed; task->class_count++) {
        task->blocks_needed[task->class_count] = 0;
    }
    task->blocks_needed[needed] += !stays;
    visits_of(worker->stage,
              worker->task_index)[task->pairs.end - task->pairs.first - task->staged_count++] =
        index;
}

static void subtract_from_totals(contact_totals *totals, const pair_state *state) {
    totals->shaped -= !(state->causes & CAUSE_BOUNDS_ONLY);
    totals->unsupported -= (state->causes & CAUSE_UNSUPPORTED) != 0;
    totals->manifolds -= state_manifold_count(state);
}

void slc_settle_pair(contact_worker *worker, uint32_t index, pair_state state,
                     pair_record *record) {
    slc_contact_stage *stage = worker->stage;
    contact_tally *tally = &worker->tally;
    const uint32_t previous = previous_of(stage_results(stage), index);
    const pair_state *last = last_state(stage, previous);
    const uint32_t manifolds = record ? record->manifold_count : 0;
    if (manifolds > 0) {
        state.flags |= PAIR_TOUCHING | PAIR_COMPUTED |
                       (state.flags & PAIR_SILENT ? PAIR_FILTERED : PAIR_REPORTED);
    }
    if (record) {
        find_home(worker, index, &state, last, record);
    }
    if (last->flags & PAIR_HAS_RECORD && !(record && ((staged_record *)record - 1)->home)) {
        release_record(stage, worker->task, previous);
    }
    subtract_from_totals(&tally->totals, last);
    tally->totals.shaped += !(state.causes & CAUSE_BOUNDS_ONLY);
    tally->totals.unsupported += (state.causes & CAUSE_UNSUPPORTED) != 0;
    tally->totals.manifolds += manifolds;
    tally->changed += manifolds > 0;
    tally->began += (state.flags & ~last->flags & PAIR_REPORTED) != 0;
    tally->ended += (last->flags & ~state.flags & PAIR_REPORTED) != 0;
    stage->next_states[index] = state;
}

/* Before any other callback, so that a slot's old body is removed before its new one is added. */
static void drop_lost_pairs(contact_worker *worker) {
    const slc_step_results *results = stage_results(worker->stage);
    for (uint32_t i = worker->task->lost.first; i < worker->task->lost.end; i++) {
        const uint32_t previous = results->ended_indices[i];
        const pair_state *last = last_state(worker->stage, previous);
        subtract_from_totals(&worker->tally.totals, last);
        worker->tally.ended += (last->flags & PAIR_REPORTED) != 0;
        if (last->flags & PAIR_HAS_RECORD) {
            release_record(worker->stage, worker->task, previous);
        }
        if (!(last->flags & PAIR_PLAIN)) {
            slc_pair_remove_listeners(worker, results->last_pairs[previous], state_record(last));
        }
    }
}

/* ---- Plain pairs that are apart ---- */

#define APART_AHEAD 8u

static void test_apart_pairs(contact_worker *worker, const uint32_t *indices, uint32_t count) {
    slc_contact_stage *stage = worker->stage;
    const slc_pair *pairs = stage_results(stage)->pairs;
    const contact_task *task = worker->task;
    for (uint32_t i = 0; i < count; i++) {
        const pair_state *state = &stage->next_states[indices[i]];
        solid_cache_start(&task->caches[i].solid, state_axis(state));
        ask_about_solids(stage, &pairs[indices[i]], state, &task->caches[i].solid, &task->tests[i]);
        prefetch_body(stage_results(stage)->version,
                      slc_body_get_slot(pairs[indices[min_u32(i + APART_AHEAD, count - 1)]].b));
    }
    stage->kernels->collide(task->tests, count, stage->tolerance, false);
    uint32_t touching = 0;
    for (uint32_t i = 0; i < count && !slc_failed(worker->result); i++) {
        const solid_test *test = &task->tests[i];
        pair_state *state = &stage->next_states[indices[i]];
        worker->tally.rungs[test->rung]++;
        if (test->point_count == 0) {
            state_set_apart(state, solid_test_axis(test), solid_test_clearance(test));
            continue;
        }
        pair_state begun = {.causes = state->causes & CAUSES_OF_BODIES,
                            .flags = state->flags & PAIR_OF_BODIES};
        begun.flags |= begun.causes ? 0 : PAIR_BLOCKS;
        /* It was counted when it was found, if it is new, and settling counts it again. */
        worker->tally.totals.shaped -=
            last_state(stage, previous_of(stage_results(stage), indices[i]))->causes &
            CAUSE_BOUNDS_ONLY;
        slc_settle_pair(worker, indices[i], begun,
                        slc_record_plain_pair(worker, pairs[indices[i]], &begun, test));
        touching++;
    }
    count_plain_pairs(&worker->tally, count, touching);
}

/* ---- The task ---- */

#define OTHERS_AHEAD 6u

/* Pairs that wait for a closer look. It has room for an append that does not count. */
typedef struct pair_queue {
    uint32_t count, items[MOST_SOLID_TESTS + 1];
} pair_queue;

static void flush_apart(contact_worker *worker, pair_queue *apart) {
    test_apart_pairs(worker, apart->items, apart->count);
    apart->count = 0;
}

/* Returns whether it is plain, has just been found, and is to be tested. */
static bool screen_other_pair(contact_worker *worker, uint32_t index) {
    slc_contact_stage *stage = worker->stage;
    const slc_step_results *results = stage_results(stage);
    const slc_pair bodies = results->pairs[index];
    const uint32_t changes = results->changes[slc_body_get_slot(bodies.a)] |
                             results->changes[slc_body_get_slot(bodies.b)];
    const pair_state *last = last_state(stage, previous_of(results, index));
    if (changes == 0 && pair_is_carried(results, index)) {
        stage->next_states[index] = *last;
        worker->tally.contacts += (last->flags & PAIR_TOUCHING) != 0;
        return false;
    }
    const bool only_moved = changes <= CHANGE_MOVED && !(last->causes & CAUSE_BOUNDS_ONLY);
    pair_state state = only_moved ? (pair_state){.causes = last->causes & CAUSES_OF_BODIES,
                                                 .flags = last->flags & PAIR_OF_BODIES}
                                  : slc_classify_pair(worker, bodies);
    if (state.causes & CAUSE_BOUNDS_ONLY) {
        slc_pair_remove_listeners(worker, bodies, state_record(last));
        slc_settle_pair(worker, index, state, NULL);
        return false;
    }
    if (state.flags & PAIR_PLAIN && last->causes & CAUSE_BOUNDS_ONLY) {
        state.causes |= CAUSE_APART;
        stage->next_states[index] = state;
        worker->tally.totals.shaped++;
        return true;
    }
    slc_pair_open(worker, index, state);
    return false;
}

/* The screen has left a copy of the pair's last state in its next one. */
SLC_INLINE void prefetch_other_pair(const contact_worker *worker, uint32_t index) {
    const world_version *version = worker->version;
    const pair_state *last = &worker->stage->next_states[index];
    const slc_pair bodies = stage_results(worker->stage)->pairs[index];
    const uint32_t a = slc_body_get_slot(bodies.a), b = slc_body_get_slot(bodies.b);
    prefetch_body(version, a);
    prefetch_body(version, b);
    SLC_PREFETCH(&version_flags(version)[b]);
    if (worker->stage->registered) {
        SLC_PREFETCH(&version_layers(version)[b]);
        SLC_PREFETCH(&version_user_data(version)[b]);
    }
    if (last->flags & PAIR_HAS_RECORD) {
        prefetch_record(last);
    }
}

static SLC_NOINLINE void flush_others(contact_worker *worker, pair_queue *others,
                                      pair_queue *apart) {
    for (uint32_t i = 0; i < others->count + OTHERS_AHEAD && !slc_failed(worker->result); i++) {
        if (i < others->count) {
            prefetch_other_pair(worker, others->items[i]);
        }
        if (i < OTHERS_AHEAD) {
            continue;
        }
        if (apart->count == worker->stage->window_size) {
            flush_apart(worker, apart);
        }
        const uint32_t index = apart->items[apart->count] = others->items[i - OTHERS_AHEAD];
        apart->count += screen_other_pair(worker, index);
    }
    others->count = 0;
}

/* It has no branch on whether a pair touches or is still clear, which follow no pattern. */
static void screen_pairs(contact_worker *worker) {
    slc_contact_stage *stage = worker->stage;
    contact_task *task = worker->task;
    const slc_step_results results = *stage_results(stage);
    const float *motion = stage->motion;
    const uint32_t most = stage->window_size, may_carry = results.version->every_step_count == 0;
    pair_state *next = stage->next_states;
    pair_queue apart, others;
    uint32_t *updates = visits_of(stage, worker->task_index);
    uint32_t update_count = 0, apart_count = 0, other_count = 0, spared = 0, resting = 0;
    for (uint32_t i = task->pairs.first; i < task->pairs.end; i++) {
        const uint32_t a = slc_body_get_slot(results.pairs[i].a),
                       b = slc_body_get_slot(results.pairs[i].b);
        const uint32_t changes = results.changes[a] | results.changes[b];
        const uint32_t previous = previous_of(&results, i);
        const pair_state *last = last_state(stage, previous);
        const uint32_t flags = last->flags, bits = last->size_class;
        next[i] = *last;
        if (SLC_LIKELY(changes == CHANGE_MOVED && flags & PAIR_PLAIN)) {
            const uint32_t touches = (flags & PAIR_HAS_RECORD) != 0, keep = 0 - touches;
            const float clearance =
                clearance_after(float_from_bits(bits & ~keep), motion[a] + motion[b]);
            const uint32_t is_clear = clearance > 0;
            next[i].size_class = (bits & keep) | (float_bits(clearance) & ~keep);
            updates[update_count] = apart.items[apart_count] = i;
            update_count += touches;
            apart_count += 1 - (touches | is_clear);
            spared += is_clear;
        } else if (changes == 0 && previous != SLC_NO_INDEX && may_carry) {
            resting += (flags & PAIR_TOUCHING) != 0;
        } else {
            const uint32_t lasts = 0u - ((changes == CHANGE_MOVED) & !!(flags & PAIR_UNWATCHED));
            const float clearance =
                clearance_after(float_from_bits(bits & lasts), motion[a] + motion[b]);
            const uint32_t is_clear = clearance > 0;
            next[i].size_class = (bits & ~lasts) | (float_bits(clearance) & lasts);
            others.items[other_count] = i;
            other_count += 1 - is_clear;
            spared += is_clear;
        }
        if (SLC_UNLIKELY((apart_count == most) | (other_count == most))) {
            apart.count = apart_count;
            others.count = other_count;
            flush_others(worker, &others, &apart);
            if (apart.count == most) {
                flush_apart(worker, &apart);
            }
            if (slc_failed(worker->result)) {
                return;
            }
            apart_count = apart.count;
            other_count = 0;
        }
    }
    apart.count = apart_count;
    others.count = other_count;
    flush_others(worker, &others, &apart);
    flush_apart(worker, &apart);
    slc_window_close(worker);
    task->update_count = update_count;
    count_plain_pairs(&worker->tally, spared, 0);
    worker->tally.rungs[SLC_RUNG_STILL_APART] += spared;
    worker->tally.changed += update_count;
    worker->tally.contacts += worker->tally.changed + resting;
}

void slc_screen_run(slc_contact_stage *stage, uint32_t task_index) {
    contact_task *task = &stage->tasks[task_index];
    contact_worker worker = {.stage = stage,
                             .version = stage_results(stage)->version,
                             .task = task,
                             .window = task->window,
                             .task_index = task_index,
                             .result = result_ok()};
    task->update_count = task->staged_count = task->released_count = task->class_count = 0;
    drop_lost_pairs(&worker);
    screen_pairs(&worker);
    task->tally = worker.tally;
    task->result = worker.result;
}
