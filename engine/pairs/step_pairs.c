/* Puts the pairs in canonical order, and merges them with the last step's. One linear pass over a
 * range of slots carries the unchanged pairs over and finds those that began and ended. */
#include "base/result.h"
#include "base/search.h"
#include "engine/pairs/step_state.h"

#define PAIRS_PER_TASK 2048u
#define EVENTS_PER_TASK 1024u
#define EVENT_LOOKAHEAD 16u
/* With more events than this, the branch that ends each run costs more than the runs save. */
#define PAIRS_PER_EVENT_FOR_RUNS 4u

/* Events come in bursts, so their lists grow with the pairs and not with each record burst. */
#define PAIRS_PER_USUAL_EVENT 8u
#define FEWEST_USUAL_EVENTS 256u

static uint32_t range_count(const slc_step_state *step) {
    return step->search.buffer.range_count;
}

static index_range ranges_of_task(const slc_step_state *step, uint32_t task, uint32_t task_count) {
    return share_of(range_count(step), task, task_count);
}

SLC_INLINE uint32_t changes_of(const uint8_t *changes, const slc_pair *pair) {
    return changes[(uint32_t)pair->a.id] | changes[(uint32_t)pair->b.id];
}

/* ---- The last step's pairs ---- */

static uint64_t first_slot_at(const void *pairs, uint32_t index) {
    return slc_body_get_slot(((const slc_pair *)pairs)[index].a);
}

void slc_pairs_divide_last(slc_step_state *step) {
    const uint32_t shift = step->search.buffer.range_shift;
    index_range rest = {0, step->results.last_pair_count};
    for (uint32_t index = 0; index < range_count(step); index++) {
        const uint32_t end = lower_bound(step->results.last_pairs, rest, first_slot_at,
                                         (uint64_t)(index + 1) << shift);
        step->pairs.ranges[index] = (slc_pair_range){.last = {rest.first, end}};
        rest.first = end;
    }
}

void slc_pairs_count_carried(slc_step_state *step, index_range ranges) {
    for (uint32_t index = ranges.first; step->pairs.can_carry && index < ranges.end; index++) {
        slc_pair_range *range = &step->pairs.ranges[index];
        uint32_t carried = 0;
        for (uint32_t i = range->last.first; i < range->last.end; i++) {
            carried += changes_of(step->store->changes, &step->results.last_pairs[i]) == 0;
        }
        range->carried = carried;
    }
}

/* ---- Ordering ---- */

static uint64_t count_pairs(const slc_step_state *step) {
    uint64_t count = pair_buffer_count(&step->search.buffer);
    for (uint32_t index = 0; index < range_count(step); index++) {
        count += step->pairs.ranges[index].carried + step->pairs.ranges[index].near_found;
    }
    return count;
}

static void place_ranges(slc_step_state *step) {
    uint32_t counts[PAIR_MOST_RANGES], found = 0, pairs = 0;
    slc_pair_buffer_count_ranges(&step->search.buffer, counts);
    for (uint32_t index = 0; index < range_count(step); index++) {
        slc_pair_range *range = &step->pairs.ranges[index];
        range->found = counts[index] + range->near_found;
        range->found_before = found;
        range->pairs_before = pairs;
        found += range->found;
        pairs += range->found + range->carried;
    }
}

/* A task sorts its ranges in turn in one area, which so stays in its cache. */
static bool cut_scratch(slc_step_state *step, uint32_t task_count) {
    slc_pairs_state *state = &step->pairs;
    const slc_pair_range *last = &state->ranges[range_count(step) - 1];
    for (uint32_t task = 0; task < task_count; task++) {
        const index_range ranges = ranges_of_task(step, task, task_count);
        uint32_t largest = 0;
        for (uint32_t index = ranges.first; index < ranges.end; index++) {
            largest = max_u32(largest, state->ranges[index].found);
        }
        state->sort_starts[task + 1] = state->sort_starts[task] + largest + 1;
    }
    const slc_scratch_part parts[] = {
        SCRATCH_PART(state->sort_area, 2 * (size_t)state->sort_starts[task_count]),
        SCRATCH_PART(state->began_pairs, last->found_before + last->found),
        SCRATCH_PART(state->ended_pairs, step->results.last_pair_count)};
    return slc_scratch_cut(&step->writes->scratch, parts, SLC_COUNT_OF(parts));
}

slc_result slc_order_plan(slc_step_state *step, slc_phase_plan *plan) {
    slc_pairs_state *state = &step->pairs;
    slc_step_results *results = &step->results;
    slc_heap *heap = step->heap;
    const uint64_t count = count_pairs(step);
    if (count + results->resting_count > step->pair_limit) {
        return result_error(SLC_ERROR_LIMIT, "pair_limit", "is below the number of pairs");
    }
    place_ranges(step);
    plan->task_count = min_u32(
        tasks_for((count + results->last_pair_count) / 2, PAIRS_PER_TASK, step->thread_count),
        range_count(step));
    const bool needs_previous =
        results->version->shaped_count > 0 || step->has_pair_states || results->is_sparse;
    /* A sparse step's count wanders, so its arrays are sized by all the pairs. */
    const uint64_t room = max_u32((uint32_t)count, results->resting_count / 8) + 1;
    array_clear(state->next);
    if (!array_reserve(heap, state->next, room) ||
        !array_reserve(heap, state->previous_index, needs_previous ? room : 0) ||
        !cut_scratch(step, plan->task_count)) {
        return result_out_of_memory();
    }
    array_set_length(state->next, count);
    results->pairs = state->next;
    results->pair_count = (uint32_t)count;
    results->previous_index = needs_previous ? state->previous_index : NULL;
    step->counters.pairs = count + results->resting_count;
    return result_ok();
}

/* One range's merge. Indices are into the whole lists. */
typedef struct merger {
    const slc_pair *last_pairs;
    const uint8_t *changes;
    slc_pair *pairs;
    uint32_t *previous_index; /* may be null */
    uint64_t *keys;           /* those that began are gathered at the front */
    uint32_t *began, *ended;
    uint32_t slot_bits;
    bool expects_runs;
    size_t next_key, key_count, last, last_end, count, began_count, ended_count;
} merger;

SLC_INLINE uint64_t key_of_last(const merger *merge, const slc_pair *pair) {
    return (uint64_t)(uint32_t)pair->a.id << merge->slot_bits | (uint32_t)pair->b.id;
}

/* Most pairs persist, and a run of those needs only copying. */
SLC_INLINE void copy_persisting(merger *merge, bool any_replaced) {
    const slc_pair *last = &merge->last_pairs[merge->last];
    const uint64_t *keys = &merge->keys[merge->next_key];
    const size_t keys_left = merge->key_count - merge->next_key,
                 last_left = merge->last_end - merge->last;
    const size_t most = keys_left < last_left ? keys_left : last_left;
    size_t run = 0;
    for (; run < most && key_of_last(merge, &last[run]) == keys[run] &&
           !(any_replaced && changes_of(merge->changes, &last[run]) & CHANGE_REPLACED);
         run++) {
        merge->pairs[merge->count + run] = last[run];
        if (merge->previous_index) {
            merge->previous_index[merge->count + run] = (uint32_t)(merge->last + run);
        }
    }
    merge->count += run;
    merge->next_key += run;
    merge->last += run;
}

/* Takes the lesser of the next key and the next last pair, or both if they are one pair. It has no
 * branch, since nothing predicts which pairs end: it writes every output, and moves past those that
 * count. A pair that began gets its handles afterwards. */
SLC_INLINE void merge_one(merger *merge, bool can_carry, bool any_replaced) {
    const slc_pair *pair = &merge->last_pairs[merge->last];
    const uint64_t last_key = key_of_last(merge, pair);
    const uint64_t key = merge->keys[merge->next_key];
    const uint32_t changes = can_carry || any_replaced ? changes_of(merge->changes, pair) : 0;
    const size_t takes_last = last_key <= key;
    const size_t takes_key =
        key + (any_replaced ? (changes & CHANGE_REPLACED) != 0 : 0) <= last_key;
    const size_t carries = can_carry ? takes_last & (changes == 0) : 0;
    merge->pairs[merge->count] = *pair;
    if (merge->previous_index) {
        merge->previous_index[merge->count] = (uint32_t)merge->last;
    }
    merge->keys[merge->began_count] = key;
    merge->began[merge->began_count] = (uint32_t)merge->count;
    merge->ended[merge->ended_count] = (uint32_t)merge->last;
    merge->began_count += 1 - takes_last;
    merge->ended_count += 1 - (takes_key | carries);
    merge->count += takes_key | carries;
    merge->next_key += takes_key;
    merge->last += takes_last;
}

SLC_INLINE void merge_all(merger *merge, bool can_carry, bool any_replaced) {
    while (merge->next_key < merge->key_count && merge->last < merge->last_end) {
        merge_one(merge, can_carry, any_replaced);
        if (merge->expects_runs) {
            copy_persisting(merge, any_replaced);
        }
    }
    for (; merge->next_key < merge->key_count; merge->next_key++) {
        merge->keys[merge->began_count] = merge->keys[merge->next_key];
        merge->began[merge->began_count++] = (uint32_t)merge->count++;
    }
    for (; merge->last < merge->last_end; merge->last++) {
        const slc_pair *pair = &merge->last_pairs[merge->last];
        if (!can_carry || changes_of(merge->changes, pair)) {
            merge->ended[merge->ended_count++] = (uint32_t)merge->last;
            continue;
        }
        if (merge->previous_index) {
            merge->previous_index[merge->count] = (uint32_t)merge->last;
        }
        merge->pairs[merge->count++] = *pair;
    }
}

static void name_new_pairs(const merger *merge, const uint32_t *generations) {
    const uint32_t slot_bits = merge->slot_bits, slot_mask = (1u << slot_bits) - 1;
    slc_pair *pairs = merge->pairs;
    for (size_t i = 0, count = merge->began_count; i < count; i++) {
        const uint32_t a = (uint32_t)(merge->keys[i] >> slot_bits),
                       b = (uint32_t)merge->keys[i] & slot_mask;
        pairs[merge->began[i]] =
            (slc_pair){handle_of(a, generations[a]), handle_of(b, generations[b])};
    }
    for (size_t i = 0; merge->previous_index && i < merge->began_count; i++) {
        merge->previous_index[merge->began[i]] = SLC_NO_INDEX;
    }
}

static void merge_range(const slc_step_state *step, slc_pair_range *range, uint64_t *keys) {
    const slc_pairs_state *state = &step->pairs;
    merger merge = {.last_pairs = step->results.last_pairs,
                    .changes = step->store->changes,
                    .pairs = state->next,
                    .previous_index = step->results.previous_index ? state->previous_index : NULL,
                    .keys = keys,
                    .began = state->began_pairs + range->found_before,
                    .ended = state->ended_pairs + range->last.first,
                    .slot_bits = step->search.buffer.slot_bits,
                    .expects_runs = state->were_steady && range->carried < range->found / 8 + 1,
                    .key_count = range->found,
                    .last = range->last.first,
                    .last_end = range->last.end,
                    .count = range->pairs_before};
    if (range->carried) {
        merge_all(&merge, true, true);
    } else if (step->store->pending & CHANGE_REPLACED) {
        merge_all(&merge, false, true);
    } else {
        merge_all(&merge, false, false);
    }
    const merger merged = merge;
    name_new_pairs(&merged, version_generations(step->results.version));
    range->began = (uint32_t)merge.began_count;
    range->ended = (uint32_t)merge.ended_count;
}

void slc_order_run(slc_step_state *step, uint32_t task, uint32_t task_count) {
    slc_pairs_state *state = &step->pairs;
    const index_range ranges = ranges_of_task(step, task, task_count);
    uint64_t *area = state->sort_area + 2 * (size_t)state->sort_starts[task];
    uint64_t *spare = area + (state->sort_starts[task + 1] - state->sort_starts[task]);
    for (uint32_t index = ranges.first; index < ranges.end; index++) {
        slc_pair_range *range = &state->ranges[index];
        uint64_t *keys = slc_pair_buffer_sort_range(&step->search.buffer, index, area, spare);
        if (range->near_found) {
            uint64_t *merged = keys == area ? spare : area;
            slc_near_list_merge(&step->near, range->near, keys, range->found - range->near_found,
                                merged);
            keys = merged;
        }
        merge_range(step, range, keys);
    }
}

/* ---- Events ---- */

slc_result slc_pair_events_plan(slc_step_state *step, slc_phase_plan *plan) {
    slc_pairs_state *state = &step->pairs;
    slc_heap *heap = step->heap;
    uint32_t began = 0, ended = 0;
    for (uint32_t index = 0; index < range_count(step); index++) {
        slc_pair_range *range = &state->ranges[index];
        range->began_before = began;
        range->ended_before = ended;
        began += range->began;
        ended += range->ended;
    }
    state->were_steady =
        (uint64_t)(began + ended) * PAIRS_PER_EVENT_FOR_RUNS <= step->results.pair_count;
    const uint32_t bodies = min_u32(step->results.version->body_count, FEWEST_USUAL_EVENTS);
    const uint32_t usual = step->results.pair_count / PAIRS_PER_USUAL_EVENT +
                           min_u32(bodies * bodies / 2, FEWEST_USUAL_EVENTS);
    if (!array_reserve(heap, state->began, max_u32(began, usual)) ||
        !array_reserve(heap, state->ended, max_u32(ended, usual)) ||
        !array_reserve(heap, state->ended_indices, max_u32(ended, usual)) ||
        (step->results.is_sparse && !slc_sparse_plan_edits(step, began, ended))) {
        return result_out_of_memory();
    }
    step->results.ended_indices = state->ended_indices;
    step->results.ended_count = ended;
    array_set_length(state->began, began);
    array_set_length(state->ended, ended);
    if (began || ended) {
        const uint32_t tasks =
            tasks_for((uint64_t)began + ended, EVENTS_PER_TASK, step->thread_count);
        plan->task_count = min_u32(tasks, range_count(step));
    }
    return result_ok();
}

static uint64_t last_user_data(const slc_step_state *step, uint32_t slot) {
    return step->store->changes[slot] & CHANGE_REPLACED
               ? slot_page(&step->store->slots, slot)->departed_user_data[page_index(slot)]
               : version_user_data(step->results.version)[slot];
}

/* Only a refilter can end a pair whose boxes still overlap. */
slc_end_event slc_step_describe_end(const slc_step_state *step, slc_pair last_pair) {
    const uint32_t a = (uint32_t)last_pair.a.id, b = (uint32_t)last_pair.b.id;
    const uint32_t changes = changes_of(step->store->changes, &last_pair);
    const slot_table *slots = &step->store->slots;
    slc_end_reason reason = SLC_END_SEPARATED;
    if (changes & CHANGE_REPLACED) {
        reason = SLC_END_REMOVED;
    } else if (changes & CHANGE_REFILTER &&
               world_bounds_overlap(slot_box(slots, a), slot_box(slots, b))) {
        reason = SLC_END_FILTERED;
    }
    return (slc_end_event){last_pair.a, last_pair.b, last_user_data(step, a),
                           last_user_data(step, b), reason};
}

/* A list of events to write: the indices of their pairs. */
typedef struct event_source {
    const slc_pair *pairs;
    const uint32_t *indices;
    uint32_t count;
    const uint64_t *user_data;
} event_source;

static void prefetch_first_events(event_source from) {
    for (size_t i = 0; i < min_u32(from.count, 2 * EVENT_LOOKAHEAD); i++) {
        SLC_PREFETCH(&from.pairs[from.indices[i]]);
    }
}

/* Also fetches the pairs and the user data of the events ahead. */
SLC_INLINE slc_begin_event read_event(event_source from, size_t i) {
    if (i + 2 * EVENT_LOOKAHEAD < from.count) {
        SLC_PREFETCH(&from.pairs[from.indices[i + 2 * EVENT_LOOKAHEAD]]);
    }
    if (i + EVENT_LOOKAHEAD < from.count) {
        const slc_pair *ahead = &from.pairs[from.indices[i + EVENT_LOOKAHEAD]];
        SLC_PREFETCH(&from.user_data[(uint32_t)ahead->a.id]);
        SLC_PREFETCH(&from.user_data[(uint32_t)ahead->b.id]);
    }
    const slc_pair pair = from.pairs[from.indices[i]];
    return (slc_begin_event){pair.a, pair.b, from.user_data[(uint32_t)pair.a.id],
                             from.user_data[(uint32_t)pair.b.id]};
}

static void write_events(const slc_step_state *step, const slc_pair_range *range) {
    const slc_pairs_state *state = &step->pairs;
    const uint64_t *user_data = version_user_data(step->results.version);
    const event_source begins = {state->next, state->began_pairs + range->found_before,
                                 range->began, user_data};
    const event_source ends = {step->results.last_pairs, state->ended_pairs + range->last.first,
                               range->ended, user_data};
    prefetch_first_events(begins);
    prefetch_first_events(ends);
    slc_begin_event *began = state->began + range->began_before;
    slc_end_event *ended = state->ended + range->ended_before;
    for (size_t i = 0; i < begins.count; i++) {
        SLC_PREFETCH(&began[min_u32((uint32_t)i + EVENT_LOOKAHEAD, begins.count)]);
        began[i] = read_event(begins, i);
    }
    memcpy(state->ended_indices + range->ended_before, ends.indices,
           ends.count * sizeof *ends.indices);
    const bool only_moves = step->store->pending == CHANGE_MOVED;
    for (size_t i = 0; i < ends.count; i++) {
        SLC_PREFETCH(&ended[min_u32((uint32_t)i + EVENT_LOOKAHEAD, ends.count)]);
        const slc_begin_event event = read_event(ends, i);
        const slc_pair pair = {event.a, event.b};
        ended[i] = only_moves || changes_of(step->store->changes, &pair) == CHANGE_MOVED
                       ? (slc_end_event){pair.a, pair.b, event.user_data_a, event.user_data_b,
                                         SLC_END_SEPARATED}
                       : slc_step_describe_end(step, pair);
    }
}

void slc_pair_events_run(slc_step_state *step, uint32_t task, uint32_t task_count) {
    const index_range ranges = ranges_of_task(step, task, task_count);
    for (uint32_t index = ranges.first; index < ranges.end; index++) {
        write_events(step, &step->pairs.ranges[index]);
    }
}

/* ---- Results ---- */

void slc_pairs_accept(slc_step_state *step) {
    slc_pairs_state *state = &step->pairs;
    if (step->results.idle) {
        return;
    }
    if (step->results.is_sparse) {
        slc_sparse_accept(step);
    } else {
        step->sparse.has_chains = false;
        slc_pair *outgoing = state->current;
        state->current = state->next;
        state->next = outgoing;
    }
}

void slc_pairs_clear_events(slc_step_state *step) {
    array_clear(step->pairs.began);
    array_clear(step->pairs.ended);
}

slc_pair_list slc_pairs_get(const slc_step_state *step) {
    return (slc_pair_list){step->pairs.current, array_length(step->pairs.current)};
}

slc_events slc_pairs_get_events(const slc_step_state *step) {
    const slc_pairs_state *state = &step->pairs;
    return (slc_events){state->ended, array_length(state->ended), state->began,
                        array_length(state->began)};
}
