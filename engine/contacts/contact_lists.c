/* Writes the lists that the host reads. The tasks of the phases before counted their entries, so
 * each writes straight to its place. A sparse step writes only the contacts that changed, apart,
 * and then patches them into the list. */
#include "base/result.h"
#include "engine/contacts/contact_state.h"

#define LOOKAHEAD 32u

/* ---- Planning ---- */

static void add_filter_count(filter_count *sum, filter_count part) {
    sum->in += part.in;
    sum->rejected += part.rejected;
}

/* Also gives each task its places in the lists. */
static contact_tally sum_tallies(slc_contact_stage *stage) {
    contact_tally sum = {.totals = stage->last.totals};
    for (uint32_t i = 0; i < stage->task_count; i++) {
        contact_task *task = &stage->tasks[i];
        const contact_tally *part = &task->tally;
        task->first_contact = sum.contacts;
        task->first_changed = sum.changed;
        task->first_began = sum.began;
        task->first_ended = sum.ended;
        add_filter_count(&sum.hook, part->hook);
        add_filter_count(&sum.shape, part->shape);
        add_filter_count(&sum.geometry, part->geometry);
        add_filter_count(&sum.listener, part->listener);
        for (uint32_t rung = 0; rung < SLC_RUNG_COUNT; rung++) {
            sum.rungs[rung] += part->rungs[rung];
        }
        sum.totals.shaped += part->totals.shaped;
        sum.totals.unsupported += part->totals.unsupported;
        sum.totals.manifolds += part->totals.manifolds;
        sum.computed += part->computed;
        sum.contacts += part->contacts;
        sum.changed += part->changed;
        sum.began += part->began;
        sum.ended += part->ended;
    }
    return sum;
}

/* Events come in bursts, so their lists grow with the contacts and not with each record burst. */
bool slc_lists_reserve(slc_contact_stage *stage) {
    const slc_step_results *results = stage_results(stage);
    slc_heap *heap = stage->inputs.heap;
    const contact_tally sum = sum_tallies(stage);
    const uint32_t contacts =
        sum.contacts + (results->is_sparse ? array_length(stage->last.contacts) : 0);
    const uint32_t usual = results->is_sparse ? contacts / 8 : contacts / 4;
    const uint32_t changed = results->is_sparse ? max_u32(sum.contacts, usual) : 0;
    return array_reserve(heap, stage->last.contacts, contacts) &&
           array_reserve(heap, stage->last.changed, contacts) &&
           array_reserve(heap, stage->began, max_u32(sum.began, usual)) &&
           array_reserve(heap, stage->ended, max_u32(sum.ended + sum.changed, usual)) &&
           array_reserve(heap, stage->changed_contacts, changed) &&
           array_reserve(heap, stage->edits,
                         results->is_sparse ? changed + max_u32(results->last_pair_count, usual)
                                            : 0);
}

/* If the same plain pairs touch in the same records, and all moved in both steps, the lists stand.
 */
static bool lists_stand(const slc_contact_stage *stage, const contact_tally *sum) {
    const slc_step_results *results = stage_results(stage);
    bool stand = !results->is_sparse && results->ended_count == 0 &&
                 results->pair_count == results->last_pair_count && sum->changed == sum->contacts &&
                 array_length(stage->last.changed) == sum->contacts &&
                 array_length(stage->last.contacts) == sum->contacts;
    for (uint32_t i = 0; stand && i < stage->task_count; i++) {
        stand = stage->tasks[i].staged_count + stage->tasks[i].released_count == 0;
    }
    return stand;
}

slc_result slc_lists_plan(slc_contact_stage *stage, slc_phase_plan *plan) {
    const contact_tally sum = sum_tallies(stage);
    slc_step_counters *counters = &stage->inputs.step->counters;
    plan->task_count = lists_stand(stage, &sum) ? 0 : stage->task_count;
    array_set_length(stage->began, sum.began);
    array_set_length(stage->ended, sum.ended);
    if (stage_results(stage)->is_sparse) {
        array_set_length(stage->changed_contacts, sum.contacts);
    } else {
        array_set_length(stage->last.contacts, sum.contacts);
        array_set_length(stage->last.changed, sum.changed);
    }
    stage->last.totals = sum.totals;
    counters->hook = sum.hook;
    counters->shape = sum.shape;
    counters->geometry = sum.geometry;
    counters->listener = sum.listener;
    memcpy(counters->rungs, sum.rungs, sizeof sum.rungs);
    counters->unsupported_pairs = sum.totals.unsupported;
    counters->manifolds = sum.totals.manifolds;
    counters->cached_pairs = sum.totals.shaped - sum.computed;
    counters->contacts = array_length(stage->last.contacts);
    return result_ok();
}

/* ---- Events ---- */

/* The lost pairs' end events are the pair phase's own. Those of contacts are merged in by order. */
typedef struct event_writer {
    const slc_contact_stage *stage;
    index_range lost;
    uint32_t began, ended;
} event_writer;

static void end_lost_pairs(event_writer *events, uint32_t before) {
    const slc_contact_stage *stage = events->stage;
    const uint32_t *lost = stage_results(stage)->ended_indices;
    for (; events->lost.first < events->lost.end && lost[events->lost.first] < before;
         events->lost.first++) {
        if (last_state(stage, lost[events->lost.first])->flags & PAIR_REPORTED) {
            stage->ended[events->ended++] = stage->inputs.step->pairs.ended[events->lost.first];
        }
    }
}

static SLC_NOINLINE void write_event(event_writer *events, uint32_t index) {
    const slc_contact_stage *stage = events->stage;
    const slc_step_results *results = stage_results(stage);
    const uint64_t *user_data = version_user_data(results->version);
    const slc_body a = results->pairs[index].a, b = results->pairs[index].b;
    const uint64_t data_a = user_data[slc_body_get_slot(a)],
                   data_b = user_data[slc_body_get_slot(b)];
    const uint32_t flags = stage->next_states[index].flags;
    if (flags & PAIR_REPORTED) {
        stage->began[events->began++] = (slc_begin_event){a, b, data_a, data_b};
        return;
    }
    end_lost_pairs(events, previous_of(results, index));
    stage->ended[events->ended++] = (slc_end_event){
        a, b, data_a, data_b, flags & PAIR_FILTERED ? SLC_END_FILTERED : SLC_END_SEPARATED};
}

static void write_events(const slc_contact_stage *stage, const contact_task *task) {
    event_writer events = {stage, task->lost, task->first_began, task->first_ended};
    for (uint32_t i = task->pairs.first; i < task->pairs.end; i++) {
        const pair_state *last = last_state(stage, previous_of(stage_results(stage), i));
        if ((stage->next_states[i].flags ^ last->flags) & PAIR_REPORTED) {
            write_event(&events, i);
        }
    }
    end_lost_pairs(&events, UINT32_MAX);
    SLC_ASSERT(events.began == task->first_began + task->tally.began);
    SLC_ASSERT(events.ended == task->first_ended + task->tally.ended);
}

/* ---- Contacts ---- */

/* Lists the task's pairs that touch, with no branch, where its visits were. */
static const uint32_t *list_touching(const slc_contact_stage *stage, uint32_t task_index) {
    const contact_task *task = &stage->tasks[task_index];
    uint32_t *touching = visits_of(stage, task_index), count = 0;
    for (uint32_t i = task->pairs.first; i < task->pairs.end; i++) {
        touching[count] = i;
        count += (stage->next_states[i].flags & PAIR_TOUCHING) != 0;
    }
    SLC_ASSERT(count == task->tally.contacts);
    return touching;
}

void slc_lists_run(slc_contact_stage *stage, uint32_t task_index) {
    const contact_task *task = &stage->tasks[task_index];
    const slc_step_results *results = stage_results(stage);
    const uint64_t *user_data = version_user_data(results->version);
    const uint32_t *touching = list_touching(stage, task_index), count = task->tally.contacts;
    const bool all_changed = task->tally.changed == count;
    slc_contact *contacts = results->is_sparse ? stage->changed_contacts : stage->last.contacts;
    uint32_t changed = task->first_changed;
    if (task->tally.began + task->tally.ended > 0) {
        write_events(stage, task);
    }
    for (uint32_t i = 0; i < count; i++) {
        const slc_pair *pair = &results->pairs[touching[i]];
        pair_state *state = &stage->next_states[touching[i]];
        slc_contact *contact = &contacts[task->first_contact + i];
        const uint32_t ahead = touching[min_u32(i + LOOKAHEAD, count - 1)];
        const pair_state *later = &stage->next_states[ahead];
        SLC_PREFETCH(&user_data[slc_body_get_slot(results->pairs[ahead].b)]);
        SLC_PREFETCH(later->flags & PAIR_PLAIN ? (const void *)later : later->record);
        const bool is_plain = state->flags & PAIR_PLAIN;
        *contact = (slc_contact){pair->a,
                                 pair->b,
                                 user_data[slc_body_get_slot(pair->a)],
                                 user_data[slc_body_get_slot(pair->b)],
                                 is_plain ? plain_manifold(state) : record_manifolds(state->record),
                                 is_plain ? 1 : state->record->manifold_count,
                                 state->flags & PAIR_BLOCKS};
        if (all_changed || !pair_is_carried(results, touching[i])) {
            if (!results->is_sparse) {
                stage->last.changed[changed++] = task->first_contact + i;
            }
            continue;
        }
        contact->flags |= SLC_CONTACT_UNCHANGED;
        if (state->flags & PAIR_COMPUTED) {
            slc_manifolds_age(contact->manifolds, contact->manifold_count);
            state->flags ^= PAIR_COMPUTED;
        }
    }
}

/* ---- A sparse step ---- */

/* Those that changed again are about to be replaced, and their records may be gone. */
static void mark_unchanged(slc_contact_stage *stage) {
    const uint8_t *changes = stage_results(stage)->changes;
    for (uint32_t i = 0; i < array_length(stage->last.changed); i++) {
        slc_contact *contact = &stage->last.contacts[stage->last.changed[i]];
        if (!(changes[slc_body_get_slot(contact->a)] | changes[slc_body_get_slot(contact->b)])) {
            contact->flags |= SLC_CONTACT_UNCHANGED;
            slc_manifolds_age(contact->manifolds, contact->manifold_count);
        }
    }
    array_clear(stage->last.changed);
}

/* Merges the contacts that the changed bodies had with those that they have. */
void slc_lists_patch(slc_contact_stage *stage) {
    const slc_step_results *results = stage_results(stage);
    slc_contact *contacts = stage->last.contacts;
    const slc_contact *changed = stage->changed_contacts;
    index_range rest = {0, array_length(contacts)};
    uint32_t last = 0, next = 0, edit_count = 0, shift = 0;
    mark_unchanged(stage);
    while (true) {
        while (last < results->last_pair_count &&
               !(last_state(stage, last)->flags & PAIR_TOUCHING)) {
            last++;
        }
        const uint64_t had =
            last < results->last_pair_count ? pair_key_at(results->last_pairs, last) : UINT64_MAX;
        const uint64_t has =
            next < array_length(changed) ? contact_key_at(changed, next) : UINT64_MAX;
        const uint64_t key = had < has ? had : has;
        if (key == UINT64_MAX) {
            break;
        }
        const uint32_t at = seek_forward(contacts, rest, contact_key_at, key);
        if (has == key) {
            array_put(stage->last.changed, at + shift);
        }
        if (had == has) {
            contacts[at] = changed[next];
        } else {
            stage->edits[edit_count++] = (splice_edit){at, has == key ? next : SPLICE_REMOVE};
            shift += has == key ? 1 : UINT32_MAX;
        }
        rest.first = at + (had == key);
        last += had == key;
        next += has == key;
    }
    slc_splice(contacts, sizeof *contacts, stage->edits, edit_count, changed);
    stage->inputs.step->counters.contacts = array_length(contacts);
}
