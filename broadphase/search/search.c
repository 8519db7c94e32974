/* Shares a search among tasks. Each descends from the roots, and keeps to its own stretch of one
 * level of the taller tree, so no serial pass has to deal out the work. */
#include "broadphase/search/search.h"

#include "filters/filter_keys.h"

/* Enough nodes for each task that the stretches come out about even. */
#define NODES_PER_TASK 4u

/* A few bodies that are far apart make leaves that span the world, and going down beside those
 * visits most of the tree. With no more than one active body in this many, each goes alone. */
#define BODIES_PER_LONE_SEARCHER 256u

static bool goes_by_body(const slc_search_desc *desc) {
    const slc_activity *activity = desc->a.activity;
    return desc->a.tree == desc->b.tree && activity->kind == ACTIVITY_SOME &&
           activity->most_marks <= desc->a.tree->body_count / BODIES_PER_LONE_SEARCHER;
}

static bool all_classes_meet(const slc_search_desc *desc) {
    uint32_t classes_b = node_word(tree_root(desc->b.tree)) & WORD_CLASS_BITS;
    for (uint32_t rest = node_word(tree_root(desc->a.tree)) & WORD_CLASS_BITS; rest;
         rest &= rest - 1) {
        if (classes_b & ~(desc->words[lowest_bit(rest)] >> WORD_MEETS_SHIFT)) {
            return false;
        }
    }
    return true;
}

/* False if the task has no nodes. */
static bool claim_nodes(slc_search_task *search, uint32_t task, uint32_t task_count) {
    const slc_tree *tree = search->b.tree;
    uint32_t level = tree->height - 1;
    while (task_count > 1 && level > 0 &&
           tree->levels[level].nodes.count < task_count * NODES_PER_TASK) {
        level--;
    }
    search->shared_from = level;
    search->owned[level] = share_of(tree->levels[level].nodes.count, task, task_count);
    for (; level + 1 < tree->height; level++) {
        index_range above = {UINT32_MAX, 0};
        for (uint32_t index = search->owned[level].first; index < search->owned[level].end;
             index++) {
            uint32_t place = tree_parents(tree, level)[index];
            if (!(place & NO_PARENT)) {
                above = (index_range){min_u32(above.first, place >> 2),
                                      max_u32(above.end, (place >> 2) + 1)};
            }
        }
        search->owned[level + 1] = above;
    }
    return search->owned[level].first <= tree->root && tree->root < search->owned[level].end;
}

bool slc_search(const slc_search_desc *desc, slc_search_counts *counts) {
    SLC_ASSERT(desc->a.tree->height > 0);
    SLC_ASSERT(desc->b.tree->height > 0);
    bool swap = desc->a.tree->height > desc->b.tree->height;
    bool all_active =
        desc->a.activity->kind == ACTIVITY_ALL || desc->b.activity->kind == ACTIVITY_ALL;
    slc_search_task search = {.a = swap ? desc->b : desc->a,
                              .b = swap ? desc->a : desc->b,
                              .tests_activity = !all_active,
                              .tests_words = !all_classes_meet(desc),
                              .tails = desc->tails,
                              .by_body = goes_by_body(desc),
                              .sink = desc->sink,
                              .context = desc->context,
                              .reach = desc->reach};
    if (claim_nodes(&search, desc->task, desc->task_count)) {
        desc->kernels->search(&search);
    }
    counts->node_tests += search.counts.node_tests;
    counts->overlaps += search.counts.overlaps;
    counts->foreign += search.counts.foreign;
    return !search.stopped;
}
