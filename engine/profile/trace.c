/* Writes steps as trace events. Viewers accept an array that is never closed, so a trace survives a
 * crash. No text of the host's appears in it, and no float, whose form would follow the locale. */
#include "base/array.h"
#include "base/buffered_writer.h"
#include "base/platform/compiler.h"
#include "base/platform/platform.h"
#include "base/result.h"
#include "engine/engine.h"

#include <inttypes.h>
#include <stdio.h>

/* Track 0 holds the steps, and track w + 1 the spans of worker w. A scheduler may give several
 * threads one number, but the format wants the spans of a track to nest. So a span that would
 * overlap another goes to a spare track, and no phase has more tasks than there are of those. */
#define STEP_TRACK 0u
#define FIRST_SPARE_TRACK (1 + SLC_MAX_TASKS)
#define TRACK_COUNT (FIRST_SPARE_TRACK + SLC_MAX_TASKS)

struct slc_trace {
    buffered_writer output;
    uint64_t begin_ns;
    uint64_t busy_until_ns[TRACK_COUNT]; /* the end of each track's last span */
    bool named[TRACK_COUNT];
    bool lost_spans;
};

static void put_text(slc_trace *trace, const char *text) {
    slc_buffered_writer_put(&trace->output, text, strlen(text));
}

/* `key` has its punctuation. */
static void put_number(slc_trace *trace, const char *key, uint64_t value) {
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, value);
    put_text(trace, key);
    put_text(trace, text);
}

static void put_microseconds(slc_trace *trace, const char *key, uint64_t ns) {
    char fraction[8];
    snprintf(fraction, sizeof fraction, ".%03u", (unsigned)(ns % 1000));
    put_number(trace, key, ns / 1000);
    put_text(trace, fraction);
}

static void open_event(slc_trace *trace, const char *type, const char *name, uint32_t track) {
    put_text(trace, ",\n{\"ph\":\"");
    put_text(trace, type);
    put_text(trace, "\",\"name\":\"");
    put_text(trace, name);
    put_number(trace, "\",\"pid\":1,\"tid\":", track);
}

static void name_track(slc_trace *trace, uint32_t track) {
    if (trace->named[track]) {
        return;
    }
    trace->named[track] = true;
    open_event(trace, "M", "thread_name", track);
    if (track < FIRST_SPARE_TRACK) {
        put_number(trace, ",\"args\":{\"name\":\"worker ", track - 1);
    } else {
        put_number(trace, ",\"args\":{\"name\":\"other thread ", track - FIRST_SPARE_TRACK);
    }
    put_text(trace, "\"}}");
}

static uint32_t claim_track(slc_trace *trace, const slc_span *span, uint64_t step_begin) {
    const uint64_t begin = step_begin + span->begin_ns;
    uint32_t track = span->worker + 1;
    for (uint32_t spare = FIRST_SPARE_TRACK;
         trace->busy_until_ns[track] > begin && spare < TRACK_COUNT; spare++) {
        track = spare;
    }
    trace->busy_until_ns[track] = step_begin + span->end_ns;
    return track;
}

static void put_span(slc_trace *trace, const slc_span *span, uint64_t step_begin) {
    const uint32_t track = claim_track(trace, span, step_begin);
    name_track(trace, track);
    open_event(trace, "X", slc_phase_name((slc_phase_id)span->phase), track);
    put_microseconds(trace, ",\"ts\":", step_begin + span->begin_ns);
    put_microseconds(trace, ",\"dur\":", span->end_ns - span->begin_ns);
    if (span->task == SLC_NO_INDEX) {
        put_text(trace, ",\"cat\":\"serial\"}");
    } else {
        put_number(trace, ",\"cat\":\"task\",\"args\":{\"task\":", span->task);
        put_text(trace, "}}");
    }
}

static void put_counter(slc_trace *trace, const char *name, uint64_t value, uint64_t at) {
    open_event(trace, "C", name, STEP_TRACK);
    put_microseconds(trace, ",\"ts\":", at);
    put_number(trace, ",\"args\":{\"count\":", value);
    put_text(trace, "}}");
}

static void trace_step(slc_trace *trace, const slc_engine *engine, const slc_timeline *timeline,
                       slc_result result) {
    uint64_t begin = timeline->begin_ns - trace->begin_ns;
    open_event(trace, "X", slc_failed(result) ? "failed step" : "step", STEP_TRACK);
    put_microseconds(trace, ",\"ts\":", begin);
    put_microseconds(trace, ",\"dur\":", timeline->step_ns);
    put_text(trace, ",\"cat\":\"step\"}");
    for (uint32_t i = 0; i < array_length(timeline->spans); i++) {
        put_span(trace, &timeline->spans[i], begin);
    }
    put_counter(trace, "changed bodies", engine->step.counters.changed_bodies, begin);
    put_counter(trace, "node tests", engine->step.counters.node_tests, begin);
    put_counter(trace, "pairs", engine->step.counters.pairs, begin);
    put_counter(trace, "contacts", engine->step.counters.contacts, begin);
    trace->lost_spans |= timeline->lost > 0;
    slc_buffered_writer_flush(&trace->output);
}

static slc_result trace_close(slc_trace *trace, slc_heap *heap) {
    put_text(trace, "\n]\n");
    slc_result status = slc_buffered_writer_flush(&trace->output);
    bool lost_spans = trace->lost_spans;
    slc_heap_release(heap, trace, sizeof *trace);
    return lost_spans && !slc_failed(status) ? result_out_of_memory() : status;
}

static slc_result open_trace(slc_engine *engine, const slc_writer *writer) {
    slc_heap *heap = &engine->heaps[HEAP_PROFILING];
    if (engine->observers->trace) {
        return result_error(SLC_ERROR_WRONG_STATE, "world", "already has an open trace");
    }
    slc_trace *trace = slc_heap_allocate_zeroed(heap, sizeof *trace);
    if (!trace) {
        return result_out_of_memory();
    }
    slc_buffered_writer_open(&trace->output, writer);
    trace->begin_ns = slc_clock_ns();
    put_text(trace, "[\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,"
                    "\"args\":{\"name\":\"Sluice\"}}");
    open_event(trace, "M", "thread_name", STEP_TRACK);
    put_text(trace, ",\"args\":{\"name\":\"steps\"}}");
    if (slc_failed(slc_buffered_writer_flush(&trace->output))) {
        return trace_close(trace, heap);
    }
    static const trace_hooks hooks = {trace_step, trace_close};
    engine->observers->trace_hooks = &hooks;
    engine->observers->trace = trace;
    return result_ok();
}

slc_result slc_world_start_trace(slc_world *world, const slc_writer *writer) {
    SLC_REQUIRE(world);
    SLC_TRY(slc_writer_validate(writer));
    SLC_TRY(slc_store_lock_at_rest(&world->engine->store));
    slc_result result = open_trace(world->engine, writer);
    slc_store_unlock(&world->engine->store);
    return result;
}

slc_result slc_world_stop_trace(slc_world *world) {
    SLC_REQUIRE(world);
    slc_engine *engine = world->engine;
    SLC_TRY(slc_store_lock_at_rest(&engine->store));
    slc_trace *trace = engine->observers->trace;
    engine->observers->trace = NULL;
    slc_result result = trace ? trace_close(trace, &engine->heaps[HEAP_PROFILING])
                              : result_error(SLC_ERROR_WRONG_STATE, "world", "has no open trace");
    slc_store_unlock(&engine->store);
    return result;
}
