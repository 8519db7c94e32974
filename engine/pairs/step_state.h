/* What the phases of a step hand to each other, and the phases themselves. */
#ifndef SLUICE_ENGINE_PAIRS_STEP_STATE_H
#define SLUICE_ENGINE_PAIRS_STEP_STATE_H

#include "broadphase/build.h"
#include "broadphase/search/pair_buffer.h"
#include "engine/bodies/counters.h"
#include "engine/bodies/phase.h"
#include "engine/pairs/near_list.h"
#include "engine/pairs/near_policy.h"
#include "engine/pairs/step_results.h"
#include "engine/write/write_state.h"

/* ---- Bodies and trees ---- */

/* A bit for each slot of one block. */
typedef struct slc_block_marks {
    uint64_t staged, changed;
} slc_block_marks;

/* By tag: a tree's index plus one. */
typedef struct slc_change_tally {
    uint32_t staged[SLC_MAX_TREES + 1], changed[SLC_MAX_TREES + 1];
} slc_change_tally;

typedef struct slc_bounds_state {
    /* Arrays. The marks are by block, and zero but in those pages of slots, which rise. */
    slc_block_marks *marks;
    uint32_t *changed_pages;
    slc_change_tally *tallies; /* scratch: by task */
    slc_change_tally tally;
    uint32_t staged_count;
    bool had_changes;                     /* besides what is staged */
    bool copies_placements, copies_tails; /* the tasks write that whole column, not synced */
} slc_bounds_state;

#define BLOCKS_PER_PAGE (BOX_PAGE_SIZE / SLOT_BLOCK)

/* The blocks that may have marks are changed_block(state, k), for k below this count. They rise. */
static inline uint32_t changed_block_count(const slc_bounds_state *state) {
    return array_length(state->changed_pages) * BLOCKS_PER_PAGE;
}

static inline uint32_t changed_block(const slc_bounds_state *state, uint32_t k) {
    return state->changed_pages[k / BLOCKS_PER_PAGE] * BLOCKS_PER_PAGE + k % BLOCKS_PER_PAGE;
}

/* Each has a bit for each tree. */
typedef struct slc_trees_state {
    uint32_t refitting, rebuilding;
    uint32_t level; /* being refitted */
    uint32_t *ids;  /* array: the slots of the tree that is being built */
    slc_build build;
} slc_trees_state;

/* ---- Pairs ---- */

typedef struct slc_search_tally {
    slc_search_counts search;
    filter_count instance;
    uint64_t tree_node_tests[SLC_MAX_TREES];
} slc_search_tally;

/* What the search's tasks do; see near_list.h. */
typedef enum search_round {
    SEARCH_CHANGED, /* find the pairs of the changed bodies */
    /* Or else, to make a near list: */
    SEARCH_NEAR,
    FILL_NEAR_LIST,
    /* Or, to use one: */
    CHECK_ANCHORS,
    SEARCH_ESCAPED
} search_round;

typedef struct slc_search_state {
    search_round round;
    uint32_t with_unchanged; /* a bit for each tree that holds an unchanged body */
    slc_activity activities[SLC_MAX_TREES];
    uint32_t
        partners[SLC_MAX_TREES]; /* the trees, from its own up, that each is searched against */
    bool has_unchanged;          /* an unchanged body is in a tree that is searched whole */
    bool has_instance_filters;
    slc_search_tally *tallies; /* scratch: by task */
    uint64_t *sort_area;       /* scratch: as long as the near list */
    slc_pair_buffer buffer;
} slc_search_state;

/* The pairs whose lower slot falls in one range of the buffer. */
typedef struct slc_pair_range {
    index_range last;             /* among the last step's pairs */
    uint32_t carried;             /* of those, the pairs of two unchanged bodies */
    index_range near;             /* among the near list's keys */
    uint32_t near_found;          /* of those */
    uint32_t found_before, found; /* by the search and in the near list */
    uint32_t pairs_before;
    uint32_t began_before, began;
    uint32_t ended_before, ended;
} slc_pair_range;

typedef struct slc_pairs_state {
    slc_pair *current, *next;                 /* arrays; a good step swaps them */
    uint32_t *previous_index, *ended_indices; /* arrays */
    slc_begin_event *began;                   /* arrays */
    slc_end_event *ended;

    bool were_steady;                           /* few began or ended in the last step */
    bool can_carry;                             /* false if no two unchanged bodies can be a pair */
    slc_pair_range *ranges;                     /* array */
    uint32_t sort_starts[PAIR_MOST_RANGES + 1]; /* by task */
    /* Scratch. A range's events are listed, by index, where its found and its last pairs start. */
    uint64_t *sort_area;
    uint32_t *began_pairs, *ended_pairs;
} slc_pairs_state;

typedef struct partner_link {
    uint32_t slot, next;
} partner_link;

/* See step_sparse.c. The pointers are arrays. */
typedef struct slc_sparse_state {
    bool has_chains; /* whatever replaces the pairs in another way clears it */
    uint32_t *heads; /* by slot */
    partner_link *partners;
    uint32_t first_free;
    uint64_t *taken; /* a bit for each pair */
    slc_pair *last_pairs;
    uint32_t *last_places;
    splice_edit *edits;
} slc_sparse_state;

struct slc_step_state {
    /* Fixed at creation. */
    body_store *store;
    write_state *writes;
    slc_heap *heap; /* for the pairs and their events */
    uint32_t thread_count;
    slc_simd simd; /* never auto */

    uint32_t pair_limit;
    slc_step_results results;
    slc_step_counters counters; /* of the running step, or else of the last */

    slc_bounds_state bounds;
    slc_trees_state trees;
    slc_search_state search;
    near_list near;
    near_policy near_policy;
    slc_pairs_state pairs;
    slc_sparse_state sparse;
    bool has_pair_states; /* the contact stage has something for each of the last pairs */
};

void slc_step_state_free(slc_step_state *step);

/* As a step begins: frees all but the last step's pairs. */
void slc_step_state_shrink(slc_step_state *step);

/* Resets the results, the counters and the events. An idle step skips the phases below. */
void slc_step_state_begin(slc_step_state *step, bool idle);

/* After bodies or pairs were moved or replaced with no changes marked, as by a restore. */
static inline void step_forget_shortcuts(slc_step_state *step) {
    step->sparse.has_chains = step->near.is_valid = false;
}

/* ---- The phases, in order ---- */

/* Whether there is anything for them to do. */
bool slc_step_has_changes(const slc_step_state *step);

/* Begins the builder, gives the staged bodies their boxes, and counts what changed in each tree. */
slc_result slc_bounds_plan(slc_step_state *step, slc_phase_plan *plan);
void slc_bounds_run(slc_step_state *step, uint32_t task, uint32_t task_count);
void slc_bounds_gather(slc_step_state *step, uint32_t task_count);

/* Refits the trees in which many bodies moved, and edits the others. */
slc_result slc_refit_plan(slc_step_state *step, slc_phase_plan *plan);
void slc_refit_run(slc_step_state *step, uint32_t task, uint32_t task_count);

slc_result slc_rebuild_plan(slc_step_state *step, slc_phase_plan *plan);
void slc_rebuild_run(slc_step_state *step, uint32_t task, uint32_t task_count);

slc_result slc_publish_plan(slc_step_state *step, slc_phase_plan *plan);

/* Finds the pairs that have a changed body, and that pass the filters which need no shapes. */
slc_result slc_search_plan(slc_step_state *step, slc_phase_plan *plan);
void slc_search_run(slc_step_state *step, uint32_t task, uint32_t task_count);

/* Whether there is a near list that may serve. If so the tasks check its bodies, and then it is
 * kept or not, by how many have escaped. */
bool slc_near_may_keep(slc_step_state *step);
void slc_near_check_bodies(slc_step_state *step, uint32_t task, uint32_t task_count);
bool slc_near_keep(slc_step_state *step, uint32_t *escaped);

/* Unless the margin is zero, a new list is begun, and filled from what the search finds. False if
 * memory runs out. */
float slc_near_choose_margin(slc_step_state *step);
bool slc_near_begin_list(slc_step_state *step, float margin);
bool slc_near_plan_fill(slc_step_state *step);
void slc_near_fill(slc_step_state *step, uint32_t task, uint32_t task_count, uint64_t *spare);

/* For the next step's choice. */
void slc_near_sample_bodies(slc_step_state *step);

/* The search's tasks also count the last step's pairs that will be carried over. */
void slc_pairs_divide_last(slc_step_state *step);
void slc_pairs_count_carried(slc_step_state *step, index_range ranges);

/* Sorts what was found, and merges it with the last step's pairs. */
slc_result slc_order_plan(slc_step_state *step, slc_phase_plan *plan);
void slc_order_run(slc_step_state *step, uint32_t task, uint32_t task_count);

slc_result slc_pair_events_plan(slc_step_state *step, slc_phase_plan *plan);
void slc_pair_events_run(slc_step_state *step, uint32_t task, uint32_t task_count);

/* Makes the step a sparse one, if few enough bodies changed. False if memory runs out. */
bool slc_sparse_begin(slc_step_state *step);
bool slc_sparse_plan_edits(slc_step_state *step, uint32_t began, uint32_t ended);
void slc_sparse_accept(slc_step_state *step);
void slc_sparse_free(slc_sparse_state *sparse, slc_heap *heap);

/* After a good step. */
void slc_pairs_accept(slc_step_state *step);
void slc_bounds_forget_changes(slc_step_state *step);

void slc_pairs_clear_events(slc_step_state *step);

/* Of the last good step. */
slc_pair_list slc_pairs_get(const slc_step_state *step);
slc_events slc_pairs_get_events(const slc_step_state *step);

#endif
