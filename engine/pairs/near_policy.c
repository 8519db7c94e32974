/* A model of what the search costs with and without a near list. */
#include "engine/pairs/near_policy.h"

#include "engine/bodies/body_store.h"

#include <float.h>

/* Measured, in nanoseconds. Only their ratios matter. */
#define NODE_TEST_COST 8.0f
#define SORTED_PAIR_COST 13.0f
#define NEAR_PAIR_COST 7.0f
#define ANCHOR_COST 4.5f

/* A list must promise to cost no more than this share of the searches that it replaces. */
#define WORTHWHILE_SHARE 0.8f

/* A frame is as slow as its slowest step. So a margin grows only while the step that makes the list
 * costs no more than this share above a plain search. */
#define SPIKE_SHARE 0.25f

#define FEWEST_STEPS_AHEAD 2u
#define MOST_DOUBLINGS 4u
#define FEWEST_SAMPLES 8u

/* Of a body's size, so that bodies at rest can tremble. */
#define LEAST_MARGIN 0x1p-8f

/* After a refusal; and after a list that did not pay, doubled for each such list in a row. */
#define STEPS_TO_WAIT 8u
#define MOST_FAILURES 5u

/* Searching for an escaped body costs about as much as for this many in a search of them all. */
#define BODIES_PER_ESCAPE 3u

/* A list that outlives its plan so many times over is wider than it need be. */
#define LONGEST_LIFE 8u

static uint32_t steps_ahead(const near_policy *policy) {
    return FEWEST_STEPS_AHEAD << policy->doublings;
}

static float search_cost(float node_tests, float pairs) {
    return NODE_TEST_COST * node_tests + SORTED_PAIR_COST * pairs;
}

static float upkeep_cost(const near_policy *policy, float near_pairs) {
    return NEAR_PAIR_COST * near_pairs + ANCHOR_COST * (float)policy->usual.changed_bodies;
}

/* ---- The account of a list ---- */

void slc_near_policy_note_failure(near_policy *policy) {
    policy->steps_to_wait = STEPS_TO_WAIT << policy->failures;
    policy->failures = min_u32(policy->failures + 1, MOST_FAILURES);
    policy->doublings = 0;
    policy->has_account = false;
}

/* The pairs that are only near grow by more than the margin does. */
static uint64_t pairs_at_twice_the_margin(const near_policy *policy) {
    return policy->near_pairs + 2 * (policy->near_pairs - policy->usual.found);
}

void slc_near_policy_note_made(near_policy *policy, search_work work, uint64_t near_pairs,
                               uint64_t capacity) {
    SLC_ASSERT(work.found <= near_pairs);
    policy->usual = work;
    policy->near_pairs = near_pairs;
    policy->has_account = true;
    policy->age = 1;
    policy->escapes = 0;
    policy->cost_without = search_cost((float)work.node_tests, (float)work.found);
    /* A margin grows only within the list's room, since a steady step allocates nothing. */
    const uint64_t wider = pairs_at_twice_the_margin(policy);
    policy->may_grow = wider <= capacity && SORTED_PAIR_COST * (float)(wider - work.found) <=
                                                SPIKE_SHARE * policy->cost_without;
    policy->cost = search_cost((float)work.node_tests, (float)near_pairs) +
                   upkeep_cost(policy, (float)near_pairs);
}

void slc_near_policy_note_used(near_policy *policy, search_work work, uint64_t searched_pairs) {
    policy->age++;
    policy->cost += search_cost((float)work.node_tests, (float)searched_pairs) +
                    upkeep_cost(policy, (float)policy->near_pairs);
}

/* The searches for escaped bodies add up, until they have cost as much as a new list would. */
bool slc_near_policy_keeps(near_policy *policy, uint64_t changed_bodies, uint64_t escaped) {
    policy->escapes += escaped;
    return policy->escapes * BODIES_PER_ESCAPE <= policy->usual.changed_bodies &&
           changed_bodies * 2 >= policy->usual.changed_bodies &&
           policy->age < LONGEST_LIFE * steps_ahead(policy);
}

/* Twice the margin makes half as many lists, each with more pairs to test at every step. */
static void close_account(near_policy *policy) {
    if (policy->cost > policy->cost_without * (float)policy->age) {
        slc_near_policy_note_failure(policy);
        return;
    }
    const float making = policy->cost_without / (float)policy->age;
    const float only_near = NEAR_PAIR_COST * (float)(policy->near_pairs - policy->usual.found);
    if (2 * only_near < making / 2 && policy->may_grow) {
        policy->doublings = min_u32(policy->doublings + 1, MOST_DOUBLINGS);
    } else if (only_near / 2 > making && policy->doublings > 0) {
        policy->doublings--;
    }
    policy->failures = 0;
    policy->has_account = false;
}

/* ---- Choosing ---- */

typedef struct drift {
    uint32_t count;
    float fastest, speed; /* the second fastest: the few beyond it may escape */
    float inverse_sizes;  /* summed, so that small bodies count and a huge one does not */
} drift;

static drift measure_drift(const near_policy *policy, slc_box_table boxes, const uint8_t *changes,
                           uint32_t slot_count) {
    drift seen = {0};
    for (uint32_t i = 0; i < policy->sample_count; i++) {
        const uint32_t slot = policy->sampled_slots[i];
        if (slot >= slot_count || changes[slot] != CHANGE_MOVED) {
            continue;
        }
        const aabb was = policy->sampled_boxes[i], now = *box_at(boxes, slot);
        const float speed = v3_largest(v3_max(v3_sub(was.min, now.min), v3_sub(now.max, was.max)));
        const slc_vec3 size = bounds_size(now);
        seen.speed = max_f(seen.speed, min_f(speed, seen.fastest));
        seen.fastest = max_f(seen.fastest, speed);
        seen.inverse_sizes += 3 / max_f(size.x + size.y + size.z, 1e-12f);
        seen.count++;
    }
    return seen;
}

/* Takes the bodies to be spread evenly. Where they are not, the list's account corrects it. */
static bool promises_to_pay(const near_policy *policy, float margin, float size, float speed) {
    /* The least margin lasts a body at rest longer than was asked. */
    const float life = min_f(margin / speed, (float)(LONGEST_LIFE * steps_ahead(policy)));
    const float widening = min_f(1 + margin / size, 1e6f);
    const float tests = (float)policy->usual.node_tests, found = (float)policy->usual.found;
    const float near_pairs = found * widening * widening * widening;
    const float making = search_cost(tests * widening * widening, near_pairs);
    return making / (life + 1) + upkeep_cost(policy, near_pairs) <
           WORTHWHILE_SHARE * search_cost(tests, found);
}

float slc_near_policy_choose(near_policy *policy, slc_box_table boxes, const uint8_t *changes,
                             uint32_t slot_count) {
    if (policy->has_account) {
        close_account(policy);
    }
    if (policy->steps_to_wait > 0) {
        policy->steps_to_wait--;
        return 0;
    }
    const drift seen = measure_drift(policy, boxes, changes, slot_count);
    if (seen.count < FEWEST_SAMPLES) {
        return 0;
    }
    const float size = (float)seen.count / seen.inverse_sizes;
    for (;; policy->doublings--) {
        const float margin = max_f(seen.speed * (float)steps_ahead(policy), size * LEAST_MARGIN);
        if (promises_to_pay(policy, margin, size, max_f(seen.speed, FLT_MIN))) {
            return margin;
        }
        if (policy->doublings == 0) {
            policy->steps_to_wait = STEPS_TO_WAIT;
            return 0;
        }
    }
}
