/* Brings each of the builder's trees up to date in whichever of three ways costs least:
 *
 *   edit     a few bodies moved: change their leaves and the nodes above them
 *   refit    many moved: sweep every level once
 *   rebuild  the tree has decayed, or most of its bodies are new */
#include "base/platform/byte_mask.h"
#include "base/result.h"
#include "broadphase/wear.h"
#include "engine/pairs/step_state.h"

/* Editing one body costs about as much as refitting this many. */
#define REFITS_PER_EDIT 12u
#define NODES_PER_TASK 1024u

static const slc_tree *source_tree(const slc_step_state *step, uint32_t index) {
    static const slc_tree empty;
    const world_version *source = step->writes->builder.source;
    return source->filled_trees >> index & 1 ? source->trees[index] : &empty;
}

/* The slots of one block that are in a tree. */
static uint64_t members_of(const world_version *version, uint32_t block, uint32_t tree) {
    SLC_ASSERT(tree < SLC_MAX_TREES);
    return bytes_equal_to(&version_tree_tags(version)[(size_t)block * SLOT_BLOCK], tree + 1);
}

/* ---- Choosing ---- */

static void choose_ways(slc_step_state *step) {
    slc_trees_state *state = &step->trees;
    uint32_t due = 0;
    state->refitting = state->rebuilding = 0;
    for (uint32_t trees = builder_trees(&step->writes->builder); trees; trees &= trees - 1) {
        const uint32_t index = lowest_bit(trees), bit = 1u << index;
        const slc_tree *tree = source_tree(step, index);
        const slc_tree_edits *edits = &step->writes->builder.edits[index];
        const uint64_t moved =
            step->bounds.tally.staged[index + 1] + body_list_count(&edits->moves);
        const bool many_moved = moved * REFITS_PER_EDIT > tree->body_count;
        if (arrivals_call_for_rebuild(tree, body_list_count(&edits->arrivals)) ||
            (many_moved && slc_wear_foresees_ruin(tree, slots_boxes(&step->store->slots)))) {
            state->rebuilding |= bit;
        } else if (many_moved) {
            state->refitting |= bit;
            due |= slc_wear_has_paid_for_rebuild(tree) || slc_tree_is_worn(tree) ? bit : 0;
        }
    }
    /* One of those that can wait, the deepest in debt, so that two never make one spike. */
    uint32_t chosen = due ? lowest_bit(due) : 0;
    for (uint32_t rest = due; rest; rest &= rest - 1) {
        if (source_tree(step, lowest_bit(rest))->wear.debt > source_tree(step, chosen)->wear.debt) {
            chosen = lowest_bit(rest);
        }
    }
    state->rebuilding |= due & 1u << chosen;
    state->refitting &= ~state->rebuilding;
}

/* ---- Editing ---- */

/* A body may have been staged since it was added. */
static void refresh_arrivals(slc_step_state *step, uint32_t tree) {
    const slc_body_list *arrivals = &step->writes->builder.edits[tree].arrivals;
    for (uint32_t id = 1; id <= body_list_count(arrivals); id++) {
        arrivals->boxes[id] = *box_at(slots_boxes(&step->store->slots), arrivals->slots[id]);
    }
}

static bool move_staged(slc_step_state *step, uint32_t tree) {
    const slc_tree_editor editor = slc_builder_editor(step->writes, tree);
    const slc_block_marks *marks = step->bounds.marks;
    for (uint32_t k = 0; k < changed_block_count(&step->bounds); k++) {
        const uint32_t block = changed_block(&step->bounds, k);
        uint64_t staged = marks[block].staged;
        for (staged &= staged ? members_of(step->writes->builder.version, block, tree) : 0; staged;
             staged &= staged - 1) {
            const uint32_t slot = block * SLOT_BLOCK + lowest_bit(staged);
            if (!slc_tree_move(&editor, slot, *box_at(slots_boxes(&step->store->slots), slot))) {
                return false;
            }
        }
    }
    return true;
}

static bool edit_tree(slc_step_state *step, uint32_t tree) {
    refresh_arrivals(step, tree);
    return slc_builder_sync_tree(step->writes, tree) && slc_builder_edit_tree(step->writes, tree) &&
           (step->bounds.tally.staged[tree + 1] == 0 || move_staged(step, tree)) &&
           slc_builder_renew_tree(step->writes, tree);
}

/* ---- Refitting ---- */

/* A tree that is refitted will be rebuilt some day, and that step must not have to allocate. */
static bool reserve_for_rebuild(slc_step_state *step, uint32_t index) {
    const world_version *version = step->writes->builder.version;
    const uint32_t count = source_tree(step, index)->body_count;
    return slc_tree_reserve_for(version->trees[index], step->store->tree_heap, count) &&
           array_reserve(step->writes->heap, step->trees.ids, version->body_count) &&
           slc_build_reserve(&step->writes->scratch, count, step->thread_count);
}

static bool outline_tree(slc_step_state *step, uint32_t index) {
    world_version *version = step->writes->builder.version;
    slc_heap *heap = step->store->tree_heap;
    return slc_version_need_tree(version, heap, index) && reserve_for_rebuild(step, index) &&
           slc_tree_sync_outline(version->trees[index], heap, source_tree(step, index),
                                 version->serial);
}

static bool start_trees(slc_step_state *step) {
    const slc_trees_state *state = &step->trees;
    choose_ways(step);
    for (uint32_t trees = builder_trees(&step->writes->builder) & ~state->rebuilding; trees;
         trees &= trees - 1) {
        const uint32_t index = lowest_bit(trees);
        if (!(state->refitting >> index & 1 ? outline_tree : edit_tree)(step, index)) {
            return false;
        }
    }
    return true;
}

static uint32_t nodes_at(const slc_tree *tree, uint32_t level) {
    return level < tree->height ? tree->levels[level].nodes.count : 0;
}

static void refit_share(const slc_step_state *step, uint32_t task, uint32_t task_count) {
    const slc_trees_state *state = &step->trees;
    for (uint32_t trees = state->refitting; trees; trees &= trees - 1) {
        const slc_tree *tree = step->writes->builder.version->trees[lowest_bit(trees)];
        const index_range nodes = share_of(nodes_at(tree, state->level), task, task_count);
        /* An old version with the same layout has the children already, which spares a read. */
        const slc_tree *source = source_tree(step, lowest_bit(trees));
        if (nodes.first < nodes.end) {
            step->writes->kernels->refit(tree, tree->layout == source->layout ? tree : source,
                                         state->level, nodes, slots_boxes(&step->store->slots));
        }
    }
}

void slc_refit_run(slc_step_state *step, uint32_t task, uint32_t task_count) {
    refit_share(step, task, task_count);
}

/* The refit has taken every move, and left the bodies that came and went. */
static bool finish_refit(slc_step_state *step, uint32_t index) {
    SLC_ASSERT(step->trees.refitting >> index & 1);
    slc_tree *tree = step->writes->builder.version->trees[index];
    tree->layout = source_tree(step, index)->layout;
    step->writes->tree_counters[index].refits++;
    slc_body_list_clear(&step->writes->builder.edits[index].moves);
    refresh_arrivals(step, index);
    if (!slc_builder_edit_tree(step->writes, index)) {
        return false;
    }
    /* Only now: until the edits, a reused slot's old leaf held its new body's box. */
    slc_wear_measure(tree);
    step->trees.rebuilding |= (uint32_t)slc_wear_is_ruinous(tree) << index;
    return true;
}

/* One round for each level that is worth sharing. The few nodes above are done here. */
slc_result slc_refit_plan(slc_step_state *step, slc_phase_plan *plan) {
    slc_trees_state *state = &step->trees;
    if (plan->round == 0) {
        slc_bounds_gather(step, plan->last_task_count);
        if (!start_trees(step)) {
            return result_out_of_memory();
        }
    }
    for (state->level = plan->round; state->level < TREE_MAX_LEVELS; state->level++) {
        uint64_t nodes = 0;
        for (uint32_t trees = state->refitting; trees; trees &= trees - 1) {
            nodes += nodes_at(source_tree(step, lowest_bit(trees)), state->level);
        }
        if (nodes == 0) {
            break;
        }
        if (nodes >= NODES_PER_TASK && state->level == plan->round) {
            plan->task_count = tasks_for(nodes, NODES_PER_TASK / 2, step->thread_count);
            plan->again = true;
            return result_ok();
        }
        refit_share(step, 0, 1);
    }
    for (uint32_t trees = state->refitting; trees; trees &= trees - 1) {
        if (!finish_refit(step, lowest_bit(trees))) {
            return result_out_of_memory();
        }
    }
    return result_ok();
}

/* ---- Rebuilding ---- */

static uint32_t list_members(const world_version *version, uint32_t tree, uint32_t *ids) {
    uint32_t count = 0;
    for (uint32_t block = 0; block < version->slot_count / SLOT_BLOCK; block++) {
        uint64_t members = members_of(version, block, tree);
        if (members == UINT64_MAX) {
            for (uint32_t i = 0; i < SLOT_BLOCK; i++) {
                ids[(size_t)count + i] = block * SLOT_BLOCK + i;
            }
            count += SLOT_BLOCK;
            continue;
        }
        for (; members; members &= members - 1) {
            ids[count++] = block * SLOT_BLOCK + lowest_bit(members);
        }
    }
    return count;
}

static bool start_build(slc_step_state *step, uint32_t index) {
    slc_trees_state *state = &step->trees;
    world_version *version = step->writes->builder.version;
    if (!slc_version_need_tree(version, step->store->tree_heap, index) ||
        !array_reserve(step->writes->heap, state->ids, version->body_count)) {
        return false;
    }
    const slc_tree_editor editor = slc_builder_editor(step->writes, index);
    state->build =
        build_of((slc_build_desc){.tree = editor.tree,
                                  .heap = editor.heap,
                                  .scratch = &step->writes->scratch,
                                  .kernels = step->writes->kernels,
                                  .serial = editor.serial,
                                  .thread_count = step->thread_count,
                                  .input = {.ids = state->ids,
                                            .count = list_members(version, index, state->ids),
                                            .boxes = slots_boxes(&step->store->slots),
                                            .classes = editor.classes,
                                            .words = editor.words},
                                  .places = editor.places});
    array_clear(step->writes->builder.edits[index].stale_regions);
    step->writes->tree_counters[index].rebuilds++;
    return true;
}

/* One tree after another, since they share the scratch. */
slc_result slc_rebuild_plan(slc_step_state *step, slc_phase_plan *plan) {
    slc_trees_state *state = &step->trees;
    for (bool started = plan->round > 0; state->rebuilding; started = false) {
        if ((!started && !start_build(step, lowest_bit(state->rebuilding))) ||
            !slc_build_plan(&state->build, &plan->task_count)) {
            return result_out_of_memory();
        }
        if (plan->task_count > 0) {
            plan->again = true;
            break;
        }
        state->rebuilding &= state->rebuilding - 1;
    }
    return result_ok();
}

void slc_rebuild_run(slc_step_state *step, uint32_t task, uint32_t task_count) {
    (void)task_count;
    slc_build_run(&step->trees.build, task);
}
