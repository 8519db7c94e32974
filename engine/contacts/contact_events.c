/* Turns the new generation's records into the lists that the host reads. The tasks of the phase
 * before counted their entries, so each writes straight to its place. */
#include "base/result.h"
#include "engine/contacts/contact_state.h"

#define LOOKAHEAD 32u

static void add_lock(filter_count *sum, filter_count part) {
    sum->in += part.in;
    sum->rejected += part.rejected;
}

static void add_tally(contact_tally *sum, const contact_tally *part) {
    add_lock(&sum->hook, part->hook);
    add_lock(&sum->shape, part->shape);
    add_lock(&sum->geometry, part->geometry);
    add_lock(&sum->listener, part->listener);
    sum->unsupported += part->unsupported;
    sum->manifolds += part->manifolds;
    sum->contacts += part->contacts;
    sum->began += part->began;
    sum->ended += part->ended;
    sum->computed += part->computed;
    sum->cached += part->cached;
    sum->long_lived += part->long_lived;
    sum->copied_bytes += part->copied_bytes;
    sum->long_lived_full |= part->long_lived_full;
}

static void report(slc_step_counters *counters, const contact_tally *tally) {
    counters->hook = tally->hook;
    counters->shape = tally->shape;
    counters->geometry = tally->geometry;
    counters->listener = tally->listener;
    counters->unsupported_pairs = tally->unsupported;
    counters->contacts = tally->contacts;
    counters->manifolds = tally->manifolds;
    counters->cached_pairs = tally->cached;
}

static bool size_lists(slc_contact_stage *stage, slc_heap *heap, const contact_tally *sum) {
    /* Events come in bursts, so their lists grow with the contacts and not with each record burst.
     * The contacts come last: a failure must leave their length alone. */
    uint32_t usual = sum->contacts / 2;
    return array_reserve(heap, stage->began, usual) && array_reserve(heap, stage->ended, usual) &&
           array_resize(heap, stage->began, sum->began) &&
           array_resize(heap, stage->ended, sum->ended) &&
           array_resize(heap, stage->contacts, sum->contacts);
}

slc_result slc_contact_events_plan(slc_contact_stage *stage, slc_phase_plan *plan) {
    array_clear(stage->began);
    array_clear(stage->ended);
    plan->task_count = stage->task_count;
    if (stage->task_count == 0) {
        report(&stage->inputs.step->counters, &stage->current->tally);
        return result_ok();
    }
    contact_tally sum = {0};
    for (uint32_t i = 0; i < stage->task_count; i++) {
        contact_task *task = &stage->tasks[i];
        SLC_TRY(task->result);
        task->first_contact = sum.contacts;
        task->first_began = sum.began;
        task->first_ended = sum.ended;
        add_tally(&sum, &task->tally);
    }
    if (!size_lists(stage, stage->inputs.heap, &sum)) {
        return result_out_of_memory();
    }
    stage->next->tally = sum;
    report(&stage->inputs.step->counters, &sum);
    return result_ok();
}

/* The lost pairs' end events are the pair phase's own. Those of contacts are merged in by order. */
typedef struct end_writer {
    const slc_contact_stage *stage;
    index_range ended_indices;
    slc_end_event *next;
} end_writer;

static void end_lost_pairs(end_writer *ends, uint32_t before) {
    const slc_contact_stage *stage = ends->stage;
    const uint32_t *ended_indices = stage->inputs.step->results.ended_indices;
    for (; ends->ended_indices.first < ends->ended_indices.end &&
           ended_indices[ends->ended_indices.first] < before;
         ends->ended_indices.first++) {
        if (stage->current->records[ended_indices[ends->ended_indices.first]].flags &
            RECORD_REPORTED) {
            *ends->next++ = stage->inputs.step->pairs.ended[ends->ended_indices.first];
        }
    }
}

void slc_contact_events_run(slc_contact_stage *stage, uint32_t task_index) {
    const contact_task *task = &stage->tasks[task_index];
    const pair_cache *records = stage->next->records, *last_records = stage->current->records;
    const uint64_t *user_data = version_user_data(stage->inputs.step->results.version);
    const slc_pair *pairs = stage->inputs.step->results.pairs;
    uint32_t contacts = task->first_contact, began = task->first_began;
    end_writer ends = {stage, task->ended_indices,
                       task->tally.ended ? stage->ended + task->first_ended : NULL};

    for (uint32_t i = task->pairs.first; i < task->pairs.end; i++) {
        const pair_cache *record = &records[i];
        const uint32_t origin = origin_of(task, i);
        const uint32_t last_flags = origin == SLC_NO_INDEX ? 0 : last_records[origin].flags;
        SLC_PREFETCH(
            &user_data[slc_body_get_slot(pairs[min_u32(i + LOOKAHEAD, task->pairs.end - 1)].b)]);
        if (record->manifold_count == 0 && !(last_flags & RECORD_REPORTED)) {
            continue;
        }
        slc_body a = pairs[i].a, b = pairs[i].b;
        uint64_t data_a = user_data[slc_body_get_slot(a)], data_b = user_data[slc_body_get_slot(b)];
        if (record->manifold_count > 0) {
            stage->contacts[contacts++] = (slc_contact){a,
                                                        b,
                                                        data_a,
                                                        data_b,
                                                        record->manifolds,
                                                        record->manifold_count,
                                                        record->flags & RECORD_PUBLIC_FLAGS};
        }
        if (record->flags & ~last_flags & RECORD_REPORTED) {
            stage->began[began++] = (slc_begin_event){a, b, data_a, data_b};
        } else if (last_flags & ~record->flags & RECORD_REPORTED) {
            bool filtered = record->flags & RECORD_FILTERED;
            end_lost_pairs(&ends, origin);
            *ends.next++ = (slc_end_event){a, b, data_a, data_b,
                                           filtered ? SLC_END_FILTERED : SLC_END_SEPARATED};
        }
    }
    end_lost_pairs(&ends, UINT32_MAX);
}
