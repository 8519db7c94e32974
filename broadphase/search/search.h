/* The pair search: tree against tree, with the tree, layer and motion filters inside it. */
#ifndef SLUICE_BROADPHASE_SEARCH_SEARCH_H
#define SLUICE_BROADPHASE_SEARCH_SEARCH_H

#include "base/platform/paths.h"
#include "base/share.h"
#include "broadphase/box_tails.h"
#include "broadphase/search/activity.h"

/* Takes pairs of slots, in no order, and may overwrite them. False stops the search. */
typedef bool slc_pair_sink_fn(uint32_t *a, uint32_t *b, uint32_t count, void *context);

typedef struct slc_searched_tree {
    const slc_tree *tree;
    const slc_activity *activity;
} slc_searched_tree;

typedef struct slc_search_counts {
    uint64_t node_tests, overlaps, foreign; /* `foreign` overlaps failed the word test */
} slc_search_counts;

/* One task's share of the search of two trees, or of one tree against itself. */
typedef struct slc_search_task {
    slc_searched_tree a, b;           /* `a` is not the taller */
    bool tests_activity, tests_words; /* false if every pair of lanes would pass */
    bool by_body; /* the trees are one, and each active body goes down it alone */
    /* From this level of `b` upwards, only the nodes in `owned` are this task's. */
    uint32_t shared_from;
    index_range owned[TREE_MAX_LEVELS];
    const box_tails *tails;
    slc_pair_sink_fn *sink;
    void *context;
    float reach;
    bool stopped;
    slc_search_counts counts;
} slc_search_task;

typedef struct slc_search_kernels {
    void (*search)(slc_search_task *task);
} slc_search_kernels;

SLC_DECLARE_KERNELS(slc_search_kernels);

/* The tree filter, derived from what the two trees hold. Neither is empty. */
static inline bool trees_meet(const slc_tree *a, const slc_tree *b) {
    return words_meet(node_word(tree_root(a)), node_word(tree_root(b)));
}

typedef struct slc_search_desc {
    const slc_search_kernels *kernels;
    slc_searched_tree a, b;
    const uint32_t *words;  /* by class */
    const box_tails *tails; /* by slot; null if the leaves' boxes are exact */
    uint32_t task, task_count;
    slc_pair_sink_fn *sink;
    void *context;
    float reach; /* boxes count as overlapping unless a gap between them is wider */
} slc_search_desc;

/* The tasks together give each overlapping pair that has an active body once. Adds to `counts`, and
 * returns false if the sink stopped it. */
bool slc_search(const slc_search_desc *desc, slc_search_counts *counts);

#endif
