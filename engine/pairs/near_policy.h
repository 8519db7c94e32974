/* Decides when a near list pays, how wide it should be, and when it is spent. It goes by counts,
 * never by a clock, and only speed depends on it. */
#ifndef SLUICE_ENGINE_PAIRS_NEAR_POLICY_H
#define SLUICE_ENGINE_PAIRS_NEAR_POLICY_H

#include "broadphase/box_table.h"

#define DRIFT_SAMPLES 32u

/* What a step's search came to. */
typedef struct search_work {
    uint64_t node_tests, changed_bodies, found;
} search_work;

/* Zeroed, it is ready. */
typedef struct near_policy {
    /* Some bodies that changed in the last step, as they were then. */
    uint32_t sample_count, sampled_slots[DRIFT_SAMPLES];
    aabb sampled_boxes[DRIFT_SAMPLES];

    search_work usual;  /* of the last search of every changed body */
    uint32_t doublings; /* of the steps that a margin is meant to last */
    uint32_t steps_to_wait, failures;

    /* The account of the last list, which is open until the next choice. Costs are in about ns. */
    bool has_account, may_grow;
    uint32_t age;
    uint64_t near_pairs, escapes;
    float cost, cost_without;
} near_policy;

/* The margin for a new list, or zero for a plain search. The slots below `slot_count` have boxes
 * and `changes`. */
float slc_near_policy_choose(near_policy *policy, slc_box_table boxes, const uint8_t *changes,
                             uint32_t slot_count);

/* A search that finds more near pairs than this is given up. */
static inline uint64_t near_policy_most_pairs(const near_policy *policy) {
    return 3 * policy->usual.found + policy->usual.changed_bodies;
}

void slc_near_policy_note_failure(near_policy *policy);

/* After the step that made a list, which has room for `capacity` pairs; and after each that used
 * it. */
void slc_near_policy_note_made(near_policy *policy, search_work work, uint64_t near_pairs,
                               uint64_t capacity);
void slc_near_policy_note_used(near_policy *policy, search_work work, uint64_t searched_pairs);

/* Whether to use the list once more, with so many bodies changed and so many escaped by now. */
bool slc_near_policy_keeps(near_policy *policy, uint64_t changed_bodies, uint64_t escaped);

#endif
