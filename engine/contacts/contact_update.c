/* The update's task, which cannot fail: moves the staged records to their homes, and rewrites the
 * record of each plain pair that touched, where it lies. */
#include "engine/contacts/contact_state.h"
#include "engine/contacts/point_matching.h"

#define HOMES_AHEAD 4u
#define RESTING_WINDOW 48u

static void house_staged_records(slc_contact_stage *stage, contact_task *task,
                                 const uint32_t *visits) {
    const uint32_t *last_visit = visits + (task->pairs.end - task->pairs.first);
    for (uint32_t i = 0; i < task->staged_count; i++) {
        if (i + HOMES_AHEAD < task->staged_count) {
            pair_state ahead = stage->next_states[*(last_visit - i - HOMES_AHEAD)];
            ahead.record = ((const staged_record *)ahead.record - 1)->home;
            if (ahead.record) {
                prefetch_record(&ahead);
            }
        }
        pair_state *state = &stage->next_states[*(last_visit - i)];
        pair_record *home = ((const staged_record *)state->record - 1)->home;
        home = home ? home : *--task->blocks[state->size_class];
        slc_record_copy(home, state->record);
        state->record = home;
    }
}

SLC_INLINE bool has_same_features(const slc_manifold *manifold, const solid_test *test) {
    if (kernel_has_cache(test->kernel)) {
        return test->has_same_features;
    }
    if (test->kernel != KERNEL_SEGMENTS) {
        return true; /* a sphere's one point */
    }
    const slc_contact_point *points = (const void *)(manifold + 1);
    bool same = manifold->point_count == test->point_count;
    for (uint32_t i = 0; same && i < test->point_count; i++) {
        same = points[i].feature == test->features[i];
    }
    return same;
}

static SLC_NOINLINE void rewrite_and_match(slc_manifold *manifold, const solid_test *test,
                                           bool swapped) {
    slc_contact_point old_points[SLC_MAX_MANIFOLD_POINTS];
    slc_manifold old = *manifold;
    for (uint32_t i = 0; i < old.point_count; i++) {
        old_points[i] = old.points[i];
    }
    old.points = old_points;
    write_solid_manifold(manifold, test, swapped, 0);
    slc_match_points(manifold, &(last_points){.manifolds = &old, .manifold_count = 1});
}

static SLC_NOINLINE void part_pair(slc_contact_stage *stage, contact_task *task, uint32_t index,
                                   const solid_test *test) {
    pair_state *state = &stage->next_states[index];
    contact_tally *tally = &task->tally;
    release_record(stage, task, previous_of(stage_results(stage), index));
    tally->contacts--;
    tally->changed--;
    tally->totals.manifolds--;
    tally->ended += (state->flags & PAIR_REPORTED) != 0;
    *state =
        (pair_state){.causes = state->causes | CAUSE_APART, .flags = state->flags & PAIR_OF_BODIES};
    state_set_apart(state, solid_test_axis(test), solid_test_clearance(test));
}

/* The next window's records and bodies are fetched while this one's are written. Returns how many
 * pairs were reused. */
static uint32_t update_window(slc_contact_stage *stage, contact_task *task, const uint32_t *indices,
                              uint32_t count, uint32_t left) {
    const slc_pair *pairs = stage_results(stage)->pairs;
    const world_version *version = stage_results(stage)->version;
    pair_state *states = stage->next_states;
    solid_test *tests = task->tests;
    for (uint32_t i = 0; i < count; i++) {
        pair_state *state = &states[indices[i]];
        const uint32_t next = indices[min_u32(count + i, left - 1)];
        const bool has_cache = kernel_has_cache(state_kernel(state));
        shape_pair_cache *cache = has_cache ? record_caches(state->record) : &task->caches[i];
        ask_about_solids(stage, &pairs[indices[i]], state, &cache->solid, &tests[i]);
        tests[i].home = plain_manifold(state);
        tests[i].next_record = states[next].record;
        tests[i].home_sign = state->flags & PAIR_SWAPPED ? -1.0f : 1.0f;
        state->flags |= PAIR_COMPUTED;
        prefetch_body(version, slc_body_get_slot(pairs[next].b));
    }
    stage->kernels->collide(tests, count, stage->tolerance, true);
    uint32_t touching = count, reused = 0;
    for (uint32_t i = 0; i < count; i++) {
        const solid_test *test = &tests[i];
        if (test->rung == SLC_RUNG_REUSED) {
            reused++;
            continue;
        }
        solid_test_fetch_next(test, 3);
        task->tally.rungs[test->rung]++;
        const bool swapped = test->home_sign < 0;
        if (SLC_UNLIKELY(test->point_count == 0)) {
            part_pair(stage, task, indices[i], test);
            touching--;
        } else if (has_same_features(test->home, test)) {
            write_solid_manifold(test->home, test, swapped, 0);
        } else {
            rewrite_and_match(test->home, test, swapped);
        }
    }
    task->tally.rungs[SLC_RUNG_REUSED] += reused;
    count_plain_pairs(&task->tally, count, touching);
    return reused;
}

/* Pairs that search fill their lanes only in a large window. Those at rest need no more than a
 * small one, whose tests stay in the nearest cache. */
void slc_update_run(slc_contact_stage *stage, uint32_t task_index) {
    contact_task *task = &stage->tasks[task_index];
    const uint32_t *visits = visits_of(stage, task_index);
    slc_motion_settle(stage, task_index, stage->task_count);
    house_staged_records(stage, task, visits);
    for (uint32_t first = 0, size = stage->window_size; first < task->update_count;) {
        const uint32_t left = task->update_count - first, count = min_u32(left, size);
        const uint32_t reused = update_window(stage, task, visits + first, count, left);
        size = reused + count / 8 >= count ? min_u32(RESTING_WINDOW, size) : stage->window_size;
        first += count;
    }
}
