/* Finds the pairs that have a changed body. The tree, layer and motion filters are bit tests inside
 * the traversal, and groups and exclusions are tested as it hands its pairs over, so a pair that
 * they reject is never stored. A near list (near_list.h) may stand in for most of the search. */
#include "base/platform/byte_mask.h"
#include "base/result.h"
#include "engine/pairs/step_state.h"
#include "filters/groups.h"

/* Above one changed body in this many, marking their paths prunes too little to pay. */
#define BODIES_PER_CHANGE_FOR_MARKS 3u
#define CHANGES_PER_TASK 768u
#define ANCHORS_PER_TASK 4096u
#define MOST_PAIRS_GUESSED 65536u

/* ---- Planning ---- */

static void count_changes(slc_step_state *step) {
    const world_version *version = step->results.version;
    step->search.with_unchanged = 0;
    for (uint32_t trees = version->filled_trees; trees; trees &= trees - 1) {
        const uint32_t index = lowest_bit(trees);
        const uint32_t changed = step->bounds.tally.changed[index + 1];
        step->search.with_unchanged |= (uint32_t)(changed < version->trees[index]->body_count)
                                       << index;
        step->counters.changed_bodies += changed;
    }
}

static void mark_changed(slc_step_state *step, uint32_t sparse_trees) {
    const world_version *version = step->results.version;
    const slc_block_marks *marks = step->bounds.marks;
    for (uint32_t k = 0; sparse_trees && k < changed_block_count(&step->bounds); k++) {
        const uint32_t block = changed_block(&step->bounds, k);
        for (uint64_t changed = marks[block].changed; changed; changed &= changed - 1) {
            const uint32_t slot = block * SLOT_BLOCK + lowest_bit(changed);
            const uint32_t tag = version_tree_tags(version)[slot];
            if ((uint64_t)sparse_trees << 1 >> tag & 1) {
                slc_activity_mark(&step->search.activities[tag - 1], version->trees[tag - 1],
                                  version_leaf_lanes(version)[slot]);
            }
        }
    }
}

static bool activate_changed(slc_step_state *step) {
    slc_search_state *state = &step->search;
    const world_version *version = step->results.version;
    uint32_t sparse_trees = 0;
    state->has_unchanged = false;
    for (uint32_t trees = version->filled_trees; trees; trees &= trees - 1) {
        const uint32_t index = lowest_bit(trees);
        const uint32_t changed = step->bounds.tally.changed[index + 1];
        const uint32_t count = version->trees[index]->body_count;
        const bool is_sparse = changed && changed <= count / BODIES_PER_CHANGE_FOR_MARKS;
        slc_activity *activity = &state->activities[index];
        /* A body that escapes from a near list must find the room for its marks ready. */
        if ((is_sparse || (changed && state->round == SEARCH_NEAR)) &&
            !slc_activity_begin(activity, step->writes->heap, version->trees[index], changed)) {
            return false;
        }
        activity->kind = is_sparse ? ACTIVITY_SOME : changed ? ACTIVITY_ALL : ACTIVITY_NONE;
        state->has_unchanged |= activity->kind == ACTIVITY_ALL && changed < count;
        sparse_trees |= (uint32_t)is_sparse << index;
    }
    mark_changed(step, sparse_trees);
    return true;
}

/* Those that have not changed too, since the list no longer holds their pairs with those that have.
 */
static bool activate_escaped(slc_step_state *step, uint32_t count) {
    slc_search_state *state = &step->search;
    const world_version *version = step->results.version;
    state->has_unchanged = true;
    for (uint32_t trees = version->filled_trees; trees; trees &= trees - 1) {
        state->activities[lowest_bit(trees)].kind = ACTIVITY_NONE;
    }
    for (uint32_t block = 0; count && block < array_length(step->near.blocks); block++) {
        for (uint64_t rest = step->near.blocks[block].escaped; rest; rest &= rest - 1) {
            const uint32_t slot = block * SLOT_BLOCK + lowest_bit(rest);
            const uint32_t tag = version_tree_tags(version)[slot];
            if (tag == 0) {
                continue;
            }
            slc_activity *activity = &state->activities[tag - 1];
            if (activity->kind == ACTIVITY_NONE &&
                !slc_activity_begin(activity, step->writes->heap, version->trees[tag - 1], count)) {
                return false;
            }
            slc_activity_mark(activity, version->trees[tag - 1], version_leaf_lanes(version)[slot]);
        }
    }
    return true;
}

/* Stage 1. Returns whether the search will find every pair, changed or not. */
static bool plan_partners(slc_step_state *step) {
    slc_search_state *state = &step->search;
    const uint32_t with_unchanged = state->with_unchanged;
    const world_version *version = step->results.version;
    bool finds_all = true;
    step->pairs.can_carry = false;
    for (uint32_t trees = version->filled_trees; trees; trees &= trees - 1) {
        const uint32_t a = lowest_bit(trees);
        state->partners[a] = 0;
        for (uint32_t others = trees; others; others &= others - 1) {
            const uint32_t b = lowest_bit(others);
            const bool meet = trees_meet(version->trees[a], version->trees[b]);
            const uint32_t activity = max_u32(state->activities[a].kind, state->activities[b].kind);
            state->partners[a] |= (uint32_t)(meet && activity != ACTIVITY_NONE) << b;
            finds_all &= !meet || activity == ACTIVITY_ALL;
            step->pairs.can_carry |= meet && with_unchanged >> a & with_unchanged >> b & 1;
            step->counters.tree.in++;
            step->counters.tree.rejected += !meet;
        }
    }
    return finds_all;
}

static bool has_instance_filters(const slc_step_state *step) {
    const world_version *version = step->results.version;
    bool any = version->grouped_count || step->store->exclusions.pairs.count;
    for (uint32_t index = 0; index < CLASS_COUNT; index++) {
        any |= version->keys.doubtful[index] != 0;
    }
    return any;
}

static void gather_tallies(slc_step_state *step, uint32_t task_count) {
    slc_step_counters *counters = &step->counters;
    for (uint32_t task = 0; task < task_count; task++) {
        const slc_search_tally *tally = &step->search.tallies[task];
        counters->node_tests += tally->search.node_tests;
        counters->layer.in += tally->search.overlaps;
        counters->layer.rejected += tally->search.foreign;
        counters->instance.in += tally->instance.in;
        counters->instance.rejected += tally->instance.rejected;
        for (uint32_t trees = step->results.version->filled_trees; trees; trees &= trees - 1) {
            counters->tree_node_tests[lowest_bit(trees)] +=
                tally->tree_node_tests[lowest_bit(trees)];
        }
    }
}

static slc_result start_search(slc_step_state *step, slc_phase_plan *plan, uint32_t expected) {
    slc_search_state *state = &step->search;
    const uint64_t work = step->counters.changed_bodies + step->results.last_pair_count / 16;
    plan->task_count = tasks_for(work, CHANGES_PER_TASK, step->thread_count);
    plan->again = true;
    const uint64_t most_near = near_policy_most_pairs(&step->near_policy);
    const uint64_t limit =
        state->round == SEARCH_NEAR && most_near < step->pair_limit ? most_near : step->pair_limit;
    const slc_scratch_part tallies = SCRATCH_PART(state->tallies, plan->task_count);
    if (!slc_scratch_cut(&step->writes->scratch, &tallies, 1) ||
        !slc_pair_buffer_begin(&state->buffer, step->heap, step->results.version->slot_count,
                               expected, plan->task_count, limit) ||
        !array_reserve(step->heap, step->pairs.ranges, state->buffer.most_ranges)) {
        return result_out_of_memory();
    }
    slc_pairs_divide_last(step);
    for (uint32_t index = 0, first = 0;
         state->round == SEARCH_ESCAPED && index < state->buffer.range_count; index++) {
        const uint32_t end =
            slc_near_list_seek(&step->near, (index + 1) << state->buffer.range_shift);
        step->pairs.ranges[index].near = (index_range){first, end};
        first = end;
    }
    return result_ok();
}

static uint32_t expected_pairs(const slc_step_state *step) {
    const uint32_t guess = min_u32((uint32_t)step->counters.changed_bodies, MOST_PAIRS_GUESSED);
    return max_u32(step->results.last_pair_count, guess);
}

static slc_result choose_search(slc_step_state *step, slc_phase_plan *plan) {
    slc_search_state *state = &step->search;
    uint32_t escaped = 0;
    if (step->near.is_valid && slc_near_keep(step, &escaped)) {
        state->round = SEARCH_ESCAPED;
        if (!activate_escaped(step, escaped)) {
            return result_out_of_memory();
        }
    } else {
        const float margin = slc_near_choose_margin(step);
        state->round = margin > 0 ? SEARCH_NEAR : SEARCH_CHANGED;
        if (!activate_changed(step) || (margin > 0 && !slc_near_begin_list(step, margin))) {
            return result_out_of_memory();
        }
    }
    bool finds_all = plan_partners(step);
    finds_all = state->round == SEARCH_ESCAPED ? step->near.is_whole : finds_all;
    /* Finding an unchanged pair again gives what carrying it would, and costs less than telling it
     * from the others. But a shift rounds boxes, and a group's callback may have changed its mind.
     */
    const bool carries_none = finds_all && !state->has_instance_filters &&
                              !step->store->was_shifted && !step->results.is_sparse;
    if (carries_none) {
        state->has_unchanged = step->pairs.can_carry = step->near.tests_changes = false;
    }
    if (state->round == SEARCH_NEAR) {
        step->near.is_whole = carries_none;
    }
    step->pairs.can_carry &= !step->results.is_sparse;
    return start_search(step, plan, expected_pairs(step));
}

static slc_result begin_phase(slc_step_state *step, slc_phase_plan *plan) {
    step->results.version = step->writes->builder.version;
    step->results.changes = step->store->changes;
    count_changes(step);
    if (!slc_sparse_begin(step)) {
        return result_out_of_memory();
    }
    slc_builder_derive_words(&step->writes->builder);
    step->search.has_instance_filters = has_instance_filters(step);
    if (!slc_near_may_keep(step)) {
        return choose_search(step, plan);
    }
    step->search.round = CHECK_ANCHORS;
    plan->task_count =
        tasks_for(step->counters.changed_bodies, ANCHORS_PER_TASK, step->thread_count);
    plan->again = true;
    return result_ok();
}

static slc_result start_fill(slc_step_state *step, slc_phase_plan *plan) {
    slc_search_state *state = &step->search;
    state->round = FILL_NEAR_LIST;
    plan->task_count = plan->last_task_count;
    plan->again = true;
    if (!slc_near_plan_fill(step)) {
        return result_out_of_memory();
    }
    const slc_scratch_part parts[] = {
        SCRATCH_PART(state->tallies, plan->task_count),
        SCRATCH_PART(state->sort_area, array_capacity(step->near.keys))};
    return slc_scratch_cut(&step->writes->scratch, parts, SLC_COUNT_OF(parts))
               ? result_ok()
               : result_out_of_memory();
}

static void end_phase(slc_step_state *step) {
    slc_search_state *state = &step->search;
    if (state->round == FILL_NEAR_LIST) {
        pair_buffer_clear(&state->buffer);
    }
    const uint64_t searched = pair_buffer_count(&state->buffer);
    search_work work = {step->counters.node_tests, step->counters.changed_bodies, searched};
    for (uint32_t index = 0; index < state->buffer.range_count; index++) {
        work.found += step->pairs.ranges[index].near_found;
    }
    if (state->round == FILL_NEAR_LIST) {
        step->near.is_valid = true;
        slc_near_policy_note_made(&step->near_policy, work, array_length(step->near.keys),
                                  array_capacity(step->near.keys));
    } else if (state->round == SEARCH_ESCAPED) {
        slc_near_policy_note_used(&step->near_policy, work, searched);
    } else {
        step->near_policy.usual = work;
    }
    slc_near_sample_bodies(step);
}

slc_result slc_search_plan(slc_step_state *step, slc_phase_plan *plan) {
    slc_search_state *state = &step->search;
    if (plan->round == 0) {
        return begin_phase(step, plan);
    }
    if (state->round == CHECK_ANCHORS) {
        return choose_search(step, plan);
    }
    const uint64_t found = pair_buffer_count(&state->buffer);
    /* A search that finds more pairs than there is room for counts them all, and is run again. */
    if (found <= state->buffer.limit && slc_pair_buffer_overflowed(&state->buffer)) {
        return start_search(step, plan, (uint32_t)found);
    }
    if (state->round == SEARCH_NEAR && found > state->buffer.limit) {
        slc_near_policy_note_failure(&step->near_policy);
        state->round = SEARCH_CHANGED;
        return start_search(step, plan, expected_pairs(step));
    }
    gather_tallies(step, plan->last_task_count);
    if (state->round == SEARCH_NEAR) {
        return start_fill(step, plan);
    }
    end_phase(step);
    return result_ok();
}

/* ---- Tasks ---- */

typedef struct searcher {
    const slc_step_state *step;
    slc_search_tally tally;
    slc_pair_writer writer;
} searcher;

/* The others are carried over from the last step. */
static uint32_t keep_changed(const uint8_t *changes, uint32_t *a, uint32_t *b, uint32_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t slot_a = a[i], slot_b = b[i];
        a[kept] = slot_a;
        b[kept] = slot_b;
        kept += (changes[slot_a] | changes[slot_b]) != 0;
    }
    return (uint32_t)kept;
}

/* Stage 2, where the two classes hold some keys that meet and some that do not. */
static bool keys_meet(const world_version *version, uint32_t a, uint32_t b) {
    return !(version->keys.doubtful[version_classes(version)[a]] >> version_classes(version)[b] &
             1) ||
           (motion_rule_allows(version_flags(version)[a], version_flags(version)[b]) &&
            slc_rules_allow(version->rules, version_layers(version)[a],
                            version_layers(version)[b]));
}

/* Stage 3. */
static bool instances_meet(const slc_step_state *step, uint32_t a, uint32_t b) {
    const world_version *version = step->results.version;
    if (version_flags(version)[a] & version_flags(version)[b] & BODY_GROUPED) {
        const slc_group group_a = slc_version_get_group(version, a);
        const slc_group group_b = slc_version_get_group(version, b);
        if (!slc_groups_allow(&group_a, &group_b)) {
            return false;
        }
    }
    return slc_exclusions_count(&step->store->exclusions, a, b) == 0;
}

static uint32_t keep_allowed(searcher *task, uint32_t *a, uint32_t *b, uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t lower = min_u32(a[i], b[i]), higher = max_u32(a[i], b[i]);
        if (!keys_meet(task->step->results.version, lower, higher)) {
            task->tally.search.foreign++;
        } else if (instances_meet(task->step, lower, higher)) {
            a[kept] = lower;
            b[kept++] = higher;
        } else {
            task->tally.instance.in++;
            task->tally.instance.rejected++;
        }
    }
    return kept;
}

/* What may change its answer with no body changed is left until a pair overlaps. */
static bool take_near_pairs(uint32_t *a, uint32_t *b, uint32_t count, void *context) {
    searcher *task = context;
    const slc_search_state *state = &task->step->search;
    if (state->has_unchanged) {
        count = keep_changed(task->step->store->changes, a, b, count);
    }
    uint32_t kept = state->has_instance_filters ? 0 : count;
    for (uint32_t i = kept; i < count; i++) {
        const uint32_t lower = min_u32(a[i], b[i]), higher = max_u32(a[i], b[i]);
        a[kept] = lower;
        b[kept] = higher;
        kept += keys_meet(task->step->results.version, lower, higher);
    }
    task->tally.search.foreign += count - kept;
    return slc_pair_writer_add(&task->writer, a, b, kept);
}

/* Tests one range of the near list, and returns how many of its pairs are this step's. */
static uint32_t test_near_pairs(const slc_step_state *step, index_range range,
                                slc_search_tally *tally) {
    const near_list *list = &step->near;
    const slot_table *slots = &step->store->slots;
    uint32_t found = slc_near_list_test(list, range, slots_boxes(slots),
                                        version_tails(step->results.version), step->store->changes);
    const bool has_filters = step->search.has_instance_filters;
    uint32_t rejected = 0;
    for (uint32_t i = range.first; has_filters && i < range.end; i++) {
        if (!(list->keys[i] & NEAR_FOUND)) {
            continue;
        }
        const uint64_t key = list->keys[i] ^ NEAR_FOUND;
        const uint32_t a = (uint32_t)(key >> list->slot_bits);
        const uint32_t b = (uint32_t)key & ((1u << list->slot_bits) - 1);
        if (!instances_meet(step, a, b)) {
            list->keys[i] = key;
            rejected++;
            found--;
        }
    }
    tally->search.overlaps += step->search.round == SEARCH_ESCAPED ? found + rejected : 0;
    tally->instance.in += found + rejected;
    tally->instance.rejected += rejected;
    return found;
}

static bool take_pairs(uint32_t *a, uint32_t *b, uint32_t count, void *context) {
    searcher *task = context;
    const slc_search_state *state = &task->step->search;
    if (state->has_unchanged) {
        count = keep_changed(task->step->store->changes, a, b, count);
    }
    if (state->has_instance_filters) {
        count = keep_allowed(task, a, b, count);
    }
    task->tally.instance.in += count;
    return slc_pair_writer_add(&task->writer, a, b, count);
}

static bool search_tree_pair(searcher *task, slc_search_desc *desc, uint32_t a, uint32_t b) {
    const slc_step_state *step = task->step;
    slc_search_tally *tally = &task->tally;
    const uint64_t tests_before = tally->search.node_tests;
    desc->a = (slc_searched_tree){step->results.version->trees[a], &step->search.activities[a]};
    desc->b = (slc_searched_tree){step->results.version->trees[b], &step->search.activities[b]};
    if (step->search.round == SEARCH_NEAR) {
        desc->reach =
            near_list_reach(&step->near, (uint32_t)(desc->a.activity->kind != ACTIVITY_NONE) +
                                             (desc->b.activity->kind != ACTIVITY_NONE));
    }
    const bool going = slc_search(desc, &tally->search);
    tally->tree_node_tests[a] += tally->search.node_tests - tests_before;
    tally->tree_node_tests[b] += a == b ? 0 : tally->search.node_tests - tests_before;
    return going;
}

static void search_trees(slc_step_state *step, uint32_t task_index, uint32_t task_count) {
    slc_search_state *state = &step->search;
    searcher task;
    task.step = step;
    task.tally = (slc_search_tally){0};
    task.writer.buffer = &state->buffer;
    task.writer.count = 0;
    slc_search_desc desc = {
        .kernels = SLC_WIDEST_KERNELS_FOR(slc_search_kernels, step->simd),
        .words = step->writes->builder.words,
        .tails = state->round == SEARCH_NEAR ? NULL : version_tails(step->results.version),
        .task = task_index,
        .task_count = task_count,
        .sink = state->round == SEARCH_NEAR ? take_near_pairs : take_pairs,
        .context = &task};
    bool going = pair_buffer_count(&state->buffer) <= state->buffer.limit;
    for (uint32_t trees = step->results.version->filled_trees; trees; trees &= trees - 1) {
        const uint32_t a = lowest_bit(trees);
        for (uint32_t others = state->partners[a]; going && others; others &= others - 1) {
            going = search_tree_pair(&task, &desc, a, lowest_bit(others));
        }
    }
    (void)slc_pair_writer_flush(&task.writer);
    state->tallies[task_index] = task.tally;
}

void slc_search_run(slc_step_state *step, uint32_t task, uint32_t task_count) {
    slc_search_state *state = &step->search;
    if (state->round == CHECK_ANCHORS) {
        slc_near_check_bodies(step, task, task_count);
        return;
    }
    const index_range ranges = share_of(state->buffer.range_count, task, task_count);
    if (state->round == FILL_NEAR_LIST) {
        state->tallies[task] = (slc_search_tally){0};
        slc_near_fill(step, task, task_count, state->sort_area);
    } else {
        search_trees(step, task, task_count);
        slc_pairs_count_carried(step, ranges);
    }
    if (state->round == FILL_NEAR_LIST || state->round == SEARCH_ESCAPED) {
        for (uint32_t index = ranges.first; index < ranges.end; index++) {
            slc_pair_range *range = &step->pairs.ranges[index];
            range->near_found = test_near_pairs(step, range->near, &state->tallies[task]);
        }
    }
}
