/* Records the spans of a step, and sums them by phase and by worker. */
#include "engine/timeline.h"

#include "base/array.h"
#include "base/platform/compiler.h"
#include "base/platform/platform.h"

void slc_timeline_begin(slc_timeline *timeline) {
    array_clear(timeline->spans);
    atomic_store_explicit(&timeline->claimed, 0, memory_order_relaxed);
    timeline->lost = 0;
    timeline->step_ns = 0;
    timeline->begin_ns = slc_clock_ns();
}

/* Takes in the spans that found a place, and gives up the claims of those that did not. */
static uint32_t settle(slc_timeline *timeline) {
    uint32_t claimed = atomic_load_explicit(&timeline->claimed, memory_order_relaxed);
    uint32_t kept = min_u32(claimed, (uint32_t)array_capacity(timeline->spans));
    timeline->lost += claimed - kept;
    atomic_store_explicit(&timeline->claimed, kept, memory_order_relaxed);
    array_set_length(timeline->spans, kept);
    return kept;
}

void slc_timeline_end(slc_timeline *timeline) {
    settle(timeline);
    timeline->step_ns = slc_clock_ns() - timeline->begin_ns;
}

void slc_timeline_make_room(slc_timeline *timeline, slc_heap *heap) {
    uint32_t wanted = settle(timeline) + 1 + SLC_MAX_TASKS;
    (void)array_reserve(heap, timeline->spans, wanted);
}

void slc_timeline_add(slc_timeline *timeline, slc_phase_id phase, uint32_t task, uint32_t worker,
                      uint64_t began) {
    uint64_t now = slc_clock_ns();
    uint32_t place = atomic_fetch_add_explicit(&timeline->claimed, 1, memory_order_relaxed);
    if (place < array_capacity(timeline->spans)) {
        timeline->spans[place] = (slc_span){.phase = phase,
                                            .task = task,
                                            .worker = worker % SLC_MAX_TASKS,
                                            .begin_ns = began - timeline->begin_ns,
                                            .end_ns = now - timeline->begin_ns};
    }
}

void slc_timeline_sum(const slc_timeline *timeline, slc_timeline_sums *sums) {
    *sums = (slc_timeline_sums){0};
    for (uint32_t phase = 0; phase < PHASE_COUNT; phase++) {
        sums->phases[phase].name = slc_phase_name((slc_phase_id)phase);
    }
    uint64_t reached = 0;
    for (uint32_t i = 0; i < array_length(timeline->spans); i++) {
        const slc_span *span = &timeline->spans[i];
        slc_phase_statistics *phase = &sums->phases[span->phase];
        slc_worker_statistics *worker = &sums->workers[span->worker];
        uint64_t length = span->end_ns - span->begin_ns;
        phase->work_ns += length;
        worker->work_ns += length;
        if (span->task == SLC_NO_INDEX) {
            phase->serial_ns += length;
        } else {
            phase->tasks++;
            worker->tasks++;
        }
        /* Each moment goes to the phase of the next span to end, so waiting is counted too. */
        if (span->end_ns > reached) {
            phase->wall_ns += span->end_ns - reached;
            reached = span->end_ns;
        }
        sums->worker_count = max_u32(sums->worker_count, span->worker + 1);
    }
}
