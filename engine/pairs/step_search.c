/* Finds the pairs that have a changed body. The tree, layer and motion filters are bit tests inside
 * the traversal, and groups and exclusions are tested as it hands its pairs over, so a pair that
 * they reject is never stored. */
#include "base/platform/byte_mask.h"
#include "base/result.h"
#include "engine/pairs/step_state.h"
#include "filters/groups.h"

/* Above one changed body in this many, marking their paths prunes too little to pay. */
#define BODIES_PER_CHANGE_FOR_MARKS 3u
#define CHANGES_PER_TASK 768u
#define MOST_PAIRS_GUESSED 65536u

/* ---- Planning ---- */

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

/* Also gives the trees that hold an unchanged body. */
static bool plan_activity(slc_step_state *step, uint32_t *with_unchanged) {
    slc_search_state *state = &step->search;
    const world_version *version = step->results.version;
    uint32_t sparse_trees = 0;
    state->has_unchanged = false;
    for (uint32_t trees = version->filled_trees; trees; trees &= trees - 1) {
        const uint32_t index = lowest_bit(trees);
        const uint32_t changed = step->bounds.tally.changed[index + 1];
        const uint32_t count = version->trees[index]->body_count;
        slc_activity *activity = &state->activities[index];
        if (changed == 0 || changed > count / BODIES_PER_CHANGE_FOR_MARKS) {
            activity->kind = changed ? ACTIVITY_ALL : ACTIVITY_NONE;
            state->has_unchanged |= changed && changed < count;
        } else if (slc_activity_begin(activity, step->writes->heap, version->trees[index],
                                      changed)) {
            sparse_trees |= 1u << index;
        } else {
            return false;
        }
        *with_unchanged |= (uint32_t)(changed < count) << index;
        step->counters.changed_bodies += changed;
    }
    mark_changed(step, sparse_trees);
    return true;
}

/* Stage 1. Returns whether the search will find every pair, changed or not. */
static bool plan_partners(slc_step_state *step, uint32_t with_unchanged) {
    slc_search_state *state = &step->search;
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
    const slc_scratch_part tallies = SCRATCH_PART(state->tallies, plan->task_count);
    if (!slc_scratch_cut(&step->writes->scratch, &tallies, 1) ||
        !slc_pair_buffer_begin(&state->buffer, step->heap, step->results.version->slot_count,
                               expected, plan->task_count, step->pair_limit) ||
        !array_reserve(step->heap, step->pairs.ranges, state->buffer.most_ranges)) {
        return result_out_of_memory();
    }
    slc_pairs_divide_last(step);
    return result_ok();
}

/* A search that finds more pairs than there is room for counts them all, and is run again. */
slc_result slc_search_plan(slc_step_state *step, slc_phase_plan *plan) {
    slc_search_state *state = &step->search;
    if (plan->round > 0) {
        const uint64_t found = pair_buffer_count(&state->buffer);
        if (found <= step->pair_limit && slc_pair_buffer_overflowed(&state->buffer)) {
            return start_search(step, plan, (uint32_t)found);
        }
        gather_tallies(step, plan->last_task_count);
        return result_ok();
    }
    step->results.version = step->writes->builder.version;
    step->results.changes = step->store->changes;
    uint32_t with_unchanged = 0;
    if (!plan_activity(step, &with_unchanged) || !slc_sparse_begin(step)) {
        return result_out_of_memory();
    }
    slc_builder_derive_words(&step->writes->builder);
    state->has_instance_filters = has_instance_filters(step);
    /* Finding an unchanged pair again gives what carrying it would, and costs less than telling it
     * from the others. But a shift rounds boxes, and a group's callback may have changed its mind.
     */
    if (plan_partners(step, with_unchanged) && !state->has_instance_filters &&
        !step->store->was_shifted && !step->results.is_sparse) {
        state->has_unchanged = step->pairs.can_carry = false;
    }
    step->pairs.can_carry &= !step->results.is_sparse;
    const uint32_t guess = min_u32((uint32_t)step->counters.changed_bodies, MOST_PAIRS_GUESSED);
    return start_search(step, plan, max_u32(step->results.last_pair_count, guess));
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
    const bool going = slc_search(desc, &tally->search);
    tally->tree_node_tests[a] += tally->search.node_tests - tests_before;
    tally->tree_node_tests[b] += a == b ? 0 : tally->search.node_tests - tests_before;
    return going;
}

void slc_search_run(slc_step_state *step, uint32_t task_index, uint32_t task_count) {
    slc_search_state *state = &step->search;
    searcher task;
    task.step = step;
    task.tally = (slc_search_tally){0};
    task.writer.buffer = &state->buffer;
    task.writer.count = 0;
    slc_search_desc desc = {.kernels = SLC_WIDEST_KERNELS_FOR(slc_search_kernels, step->simd),
                            .words = step->writes->builder.words,
                            .tails = version_tails(step->results.version),
                            .task = task_index,
                            .task_count = task_count,
                            .sink = take_pairs,
                            .context = &task};
    bool going = pair_buffer_count(&state->buffer) <= step->pair_limit;
    for (uint32_t trees = step->results.version->filled_trees; trees; trees &= trees - 1) {
        const uint32_t a = lowest_bit(trees);
        for (uint32_t others = state->partners[a]; going && others; others &= others - 1) {
            going = search_tree_pair(&task, &desc, a, lowest_bit(others));
        }
    }
    (void)slc_pair_writer_flush(&task.writer);
    state->tallies[task_index] = task.tally;
    slc_pairs_count_carried(step, share_of(state->buffer.range_count, task_index, desc.task_count));
}
