/* The contact stage's state, shared by its files. A step has four phases here:
 *
 *     motion    how far each changed body may have moved                        contact_motion.c
 *     screen    all that can fail: filters, callbacks, and new records          contact_screen.c
 *     update    plain pairs that touch are rewritten in their records           contact_update.c
 *     lists     contacts and events                                             contact_lists.c
 *
 * Until the update nothing of the last step has been written to, so a failure has nothing to undo.
 * The screen writes its states to a second array, and its records to an arena, from which the
 * update copies them to the pool. */
#ifndef SLUICE_ENGINE_CONTACTS_CONTACT_STATE_H
#define SLUICE_ENGINE_CONTACTS_CONTACT_STATE_H

#include "base/share.h"
#include "engine/contacts/contact_arena.h"
#include "engine/contacts/contact_causes.h"
#include "engine/contacts/contact_stage.h"
#include "engine/contacts/pair_record.h"
#include "engine/contacts/record_pool.h"
#include "engine/pairs/pair_order.h"

/* Over all the pairs. A task has what it added to each, which may wrap below zero. */
typedef struct contact_totals {
    uint64_t shaped, unsupported, manifolds;
} contact_totals;

/* What a task counts. */
typedef struct contact_tally {
    filter_count hook, shape, geometry, listener;
    uint64_t rungs[SLC_RUNG_COUNT];
    contact_totals totals;
    uint32_t computed;          /* pairs with shapes that changed */
    uint32_t contacts, changed; /* among its pairs; and those of them that changed */
    uint32_t began, ended;
} contact_tally;

typedef struct window_scratch window_scratch;

/* A record in the arena. */
typedef struct staged_record {
    pair_record *home; /* the pair's last block, if that will do; otherwise null */
    uint64_t unused;
} staged_record;

typedef struct contact_task {
    index_range pairs, last_pairs; /* of the step's results */
    index_range lost;              /* of the results' ended pairs, those among its last ones */

    /* Its part of the stage's `visits` has the pairs to update at the front, and those that have a
     * staged record at the back. Its part of `released` has the last pairs whose blocks go. */
    uint32_t update_count, staged_count, released_count;
    uint32_t class_count; /* of the next two, which mean nothing beyond it */
    uint32_t blocks_needed[SIZE_CLASS_COUNT];
    void **blocks[SIZE_CLASS_COUNT]; /* the ends of the lists of those that it was given */

    solid_test *tests; /* arrays, of the stage's window size */
    shape_pair_cache *caches;
    window_scratch *window; /* null until some pair is not plain */

    slc_result result;
    contact_tally tally;
    uint32_t first_contact, first_changed, first_began, first_ended;
} contact_task;

/* The contacts in which each slot's body is `b`: entries starts[slot] up to starts[slot + 1]. */
typedef struct contact_index {
    uint32_t *starts, *entries; /* arrays */
    bool valid;
} contact_index;

/* A body and one seamless body that it has a pair with. */
typedef struct seam_link {
    uint32_t body, tile, next;
} seam_link;

/* Of the running step; see contact_seams.c. The first three are arrays. */
typedef struct seam_state {
    uint32_t *heads; /* by slot */
    seam_link *links;
    uint8_t *changes;
    const uint8_t *true_changes; /* the results' own, while `changes` stands in for them */
} seam_state;

/* All that lasts from step to step, but the records themselves. The pointers are arrays. */
typedef struct contact_results {
    pair_state *states;   /* one for each bounds pair, or none if no body has a shape */
    slc_pose *last_poses; /* by slot, of bodies with shapes */
    slc_contact *contacts;
    uint32_t *changed; /* the indices of the contacts that are not marked unchanged */
    contact_totals totals;
} contact_results;

struct slc_contact_stage {
    contact_inputs inputs;
    slc_callbacks_desc callbacks;
    uint32_t registered; /* SLC_BODY_WANTS_PAIR_HOOK and its like, for each that has a callback */
    const slc_solid_kernels *kernels;
    float tolerance; /* as the kernels take it */

    contact_results last;
    record_pool pool;
    slc_begin_event *began; /* arrays */
    slc_end_event *ended;
    contact_index index; /* under the writers' lock */

    /* Of the running step. The pointers are arrays. */
    bool is_running;
    float *motion; /* by slot; zero between steps */
    pair_state *next_states;
    uint32_t *visits, *released;
    contact_arena arena;
    size_t claimed_before; /* of the arena, by the step before the last */
    contact_task *tasks;   /* it only grows, to keep the scratch */
    uint32_t task_count, window_size;
    slc_contact *changed_contacts; /* these two in a sparse step only */
    splice_edit *edits;
    seam_state seams;
};

static inline const slc_step_results *stage_results(const slc_contact_stage *stage) {
    return &stage->inputs.step->results;
}

static inline bool stage_is_built_in(const slc_contact_stage *stage) {
    return stage->inputs.narrowphase == slc_narrowphase_collide;
}

/* It has room for one more than the task's pairs, for an append that does not count. */
static inline uint32_t *visits_of(const slc_contact_stage *stage, uint32_t task) {
    return stage->visits + stage->tasks[task].pairs.first + task;
}

/* The index of one of the results' pairs among their last pairs, or SLC_NO_INDEX. */
static inline uint32_t previous_of(const slc_step_results *results, uint32_t pair) {
    return results->previous_index ? results->previous_index[pair] : pair;
}

/* The state of one of the results' last pairs, or for SLC_NO_INDEX that of a pair that began. */
static inline const pair_state *last_state(const slc_contact_stage *stage, uint32_t previous) {
    static const pair_state none = {.causes = CAUSE_BOUNDS_ONLY};
    const uint32_t *places = stage_results(stage)->last_places;
    if (previous == SLC_NO_INDEX) {
        return &none;
    }
    return &stage->last.states[places ? places[previous] : previous];
}

/* Whether the screen leaves a pair as it was. */
static inline bool pair_is_carried(const slc_step_results *results, uint32_t pair) {
    const uint32_t a = slc_body_get_slot(results->pairs[pair].a),
                   b = slc_body_get_slot(results->pairs[pair].b);
    const world_version *version = results->version;
    return !(results->changes[a] | results->changes[b]) &&
           previous_of(results, pair) != SLC_NO_INDEX &&
           !(version->every_step_count > 0 &&
             (version_flags(version)[a] | version_flags(version)[b]) &
                 SLC_BODY_CALLBACKS_EVERY_STEP);
}

/* The sum of two bodies' margins, or zero with a sensor. */
static inline float margin_between(const slc_contact_stage *stage, uint32_t a, uint32_t b) {
    const world_version *version = stage_results(stage)->version;
    const uint32_t flags_a = version_flags(version)[a], flags_b = version_flags(version)[b];
    if (((flags_a | flags_b) & (BODY_PADDED | SLC_BODY_SENSOR)) != BODY_PADDED) {
        return 0;
    }
    return body_margin(flags_a, version_traits(version, a), stage->inputs.margin) +
           body_margin(flags_b, version_traits(version, b), stage->inputs.margin);
}

/* Sets up the test of a pair of solids. */
SLC_INLINE void ask_about_solids(const slc_contact_stage *stage, const slc_pair *bodies,
                                 const pair_state *state, solid_cache *cache, solid_test *test) {
    const world_version *version = stage_results(stage)->version;
    const uint32_t first = slc_body_get_slot(bodies->a), second = slc_body_get_slot(bodies->b);
    const uint32_t a = state->flags & PAIR_SWAPPED ? second : first, b = first ^ second ^ a;
    const float margin = SLC_LIKELY(state->flags & PAIR_WORLD_MARGIN)
                             ? stage->inputs.margin
                             : margin_between(stage, first, second);
    solid_test_ask(test, state_kernel(state), version_shapes(version)[a],
                   &version_placements(version)[a].pose, version_shapes(version)[b],
                   &version_placements(version)[b].pose, margin, cache);
}

SLC_INLINE void prefetch_body(const world_version *version, uint32_t slot) {
    SLC_PREFETCH(&version_shapes(version)[slot]);
    SLC_PREFETCH(&version_placements(version)[slot].pose.position);
    SLC_PREFETCH(&version_placements(version)[slot].pose.rotation.w);
}

#define MOST_PREFETCHED_LINES 8u

/* Small classes are a line apart. */
SLC_INLINE void prefetch_record(const pair_state *state) {
    for (uint32_t line = 0; line < min_u32(state->size_class + 1, MOST_PREFETCHED_LINES); line++) {
        SLC_PREFETCH((const char *)state->record + line * SLC_CACHE_LINE);
    }
}

/* What the funnel counts for plain pairs, which nothing but geometry can stop. */
static inline void count_plain_pairs(contact_tally *tally, uint32_t count, uint32_t touching) {
    tally->computed += count;
    tally->hook.in += count;
    tally->shape.in += count;
    tally->geometry.in += count;
    tally->geometry.rejected += count - touching;
    tally->listener.in += touching;
}

/* The pair's last record goes back to the pool when the step is accepted. */
static inline void release_record(slc_contact_stage *stage, contact_task *task, uint32_t previous) {
    stage->released[task->last_pairs.first + task->released_count++] = previous;
}

/* ---- contact_stage.c ---- */

void slc_contact_results_free(contact_results *results, slc_heap *heap);

/* ---- contact_motion.c ---- */

/* Once nothing can fail: takes a share of the changed bodies' poses as their last. */
void slc_motion_settle(slc_contact_stage *stage, uint32_t share, uint32_t share_count);

/* ---- contact_lists.c ---- */

/* Before the update, with the tasks' counts, which it can only lower. */
bool slc_lists_reserve(slc_contact_stage *stage);

/* Brings the lists up to date in a sparse step, while the last states still stand. */
void slc_lists_patch(slc_contact_stage *stage);

/* ---- contact_seams.c ---- */

/* Before the screen, and after the step however it ends. False if memory runs out. */
bool slc_seams_plan(slc_contact_stage *stage);
void slc_seams_end_step(slc_contact_stage *stage);

/* ---- contact_window.c ---- */

window_scratch *slc_window_create(slc_heap *heap);
void slc_window_destroy(window_scratch *window, slc_heap *heap);

#endif
