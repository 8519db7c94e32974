/* Records a world. It notes no calls: as each step ends it writes the bodies that the step found
 * changed, as they then were. So writes cost nothing extra, and their threads' order is no matter.
 */
#include "base/buffered_writer.h"
#include "engine/contacts/contact_causes.h"
#include "engine/contacts/contact_wire.h"
#include "engine/engine.h"
#include "engine/record/capture_queries.h"
#include "engine/record/capture_rules.h"
#include "engine/record/pair_wire.h"

/* Looking for shapes that the host has let go of costs a visit to each. */
#define STEPS_BETWEEN_SWEEPS 16u

#define DEFAULT_QUERY_LIMIT 4096u

/* Any change but these is a move, and needs only the body's place. */
#define CHANGES_OF_DESC (CHANGE_REFILTER | CHANGE_SHAPE | CHANGE_EDITED | CHANGE_REPLACED)

struct slc_capture {
    buffered_writer output; /* its status is the capture's */
    slc_wire wire;          /* the record of the coming step */
    slc_object_writer objects;
    slc_rules *rules;  /* counted: the last written */
    slc_layer *layers; /* array, rising: those that custom rules were asked about */
    uint32_t highest_slot;
    uint32_t lacks;
    bool whole;

    slc_observers *observers;
    query_log *queries; /* null unless they were asked for */
    bool has_stepped;   /* before that, queries have no world to belong to */
    bool owes_queries;  /* the last record was a step's, and its queries must follow */
};

/* One step while it is being written. */
typedef struct recording {
    slc_capture *capture;
    slc_engine *engine;
    slc_view view;
    uint32_t slot;
} recording;

static uint32_t changes_of(const recording *record, uint32_t slot) {
    return record->capture->whole ? CHANGE_REPLACED : record->engine->step.results.changes[slot];
}

static bool is_occupied(const world_version *version, uint32_t slot) {
    return slot < version->slot_count && version_generations(version)[slot];
}

/* ---- Rules ---- */

/* Sets `*grew` if some changed body has a layer that is new. */
static slc_result collect_layers(const recording *record, bool *grew) {
    slc_capture *capture = record->capture;
    const world_version *version = record->view.version;
    for (uint32_t slot = 1; slot < version->slot_count; slot++) {
        if (!(*grew || changes_of(record, slot) & CHANGES_OF_DESC) || !is_occupied(version, slot)) {
            continue;
        }
        slc_layer layer = version_layers(version)[slot];
        uint32_t count = array_length(capture->layers);
        uint32_t at = layer_rank(capture->layers, count, layer);
        if (at < count && capture->layers[at] == layer) {
            continue;
        }
        if (count == SLC_MAX_TABLE_LAYERS) {
            return result_error(SLC_ERROR_LIMIT, "capture", "holds 1,024 custom layers at most");
        }
        if (!array_resize(capture->wire.heap, capture->layers, count + 1)) {
            return result_out_of_memory();
        }
        memmove(&capture->layers[at + 1], &capture->layers[at], (count - at) * sizeof layer);
        capture->layers[at] = layer;
        *grew = true;
    }
    return result_ok();
}

static slc_result put_rules(const recording *record) {
    slc_capture *capture = record->capture;
    slc_rules *rules = record->view.version->rules;
    bool changed = rules != capture->rules;
    if (changed) {
        slc_rules_retain(rules);
        slc_rules_release(capture->rules);
        capture->rules = rules;
        array_clear(capture->layers);
    }
    if (rules->route == ROUTE_CUSTOM) {
        SLC_TRY(collect_layers(record, &changed));
    }
    if (changed) {
        slc_capture_rules(&capture->wire, rules, capture->layers);
    }
    return result_ok();
}

/* ---- Bodies ---- */

static void put_slot(slc_capture *capture, capture_tag tag, uint32_t slot) {
    wire_u8(&capture->wire, tag);
    wire_u32(&capture->wire, slot);
    capture->highest_slot = max_u32(capture->highest_slot, slot);
}

static void put_place(const recording *record, slc_body_ref ref) {
    uint32_t flags = ref_flags(&record->view, ref);
    captured_place place = {0};
    if (flags & BODY_SHAPED) {
        place.kind = PLACE_POSE;
        place.pose = *ref_pose(&record->view, ref);
    } else {
        place.bounds = slc_view_get_bounds(&record->view, ref);
    }
    if (flags & BODY_STRETCHED) {
        place.kind |= PLACE_STRETCHED;
        place.displacement = slc_store_get_displacement(&record->engine->store, ref.slot);
    }
    wire_place(&record->capture->wire, &place);
}

static void put_exclusion(uint32_t partner, uint32_t count, void *context) {
    (void)count;
    const recording *record = context;
    /* Of two bodies that are both written, the later names the pair. */
    if (partner < record->slot || !(changes_of(record, partner) & CHANGES_OF_DESC)) {
        wire_u8(&record->capture->wire, TAG_EXCLUDE);
        wire_u32(&record->capture->wire, partner);
    }
}

static slc_result put_body(recording *record, slc_body_ref ref) {
    slc_capture *capture = record->capture;
    slc_wire *wire = &capture->wire;
    captured_body body = {.generation = ref_generation(&record->view, ref)};
    SLC_TRY(slc_body_get(&record->engine->world, ref_handle(&record->view, ref), &body.desc));
    body.shape = slc_capture_shape(&capture->objects, wire, body.desc.shape);
    body.group_table = slc_capture_group_table(&capture->objects, wire, body.desc.group.table);
    /* No slot is skipped, so a reader's memory stays in proportion to the bytes that it has read.
     */
    while (capture->highest_slot + 1 < ref.slot) {
        put_slot(capture, TAG_VACANT, capture->highest_slot + 1);
    }
    put_slot(capture, TAG_BODY, ref.slot);
    put_place(record, ref);
    slc_wire_body(wire, &body);
    record->slot = ref.slot;
    slc_exclusions_visit(&record->engine->store.exclusions, ref.slot, put_exclusion, record);
    return result_ok();
}

/* A body that moved and came back has changed, and one that left had user data of its own. */
static void put_history(const recording *record, uint32_t slot, uint32_t changes) {
    slc_wire *wire = &record->capture->wire;
    if (changes & CHANGE_REPLACED) {
        wire_u8(wire, TAG_HISTORY);
        wire_u8(wire, HISTORY_DEPARTED);
        wire_u64(
            wire,
            slot_page(&record->engine->store.slots, slot)->departed_user_data[page_index(slot)]);
    } else if (changes & CHANGES_OF_DESC &&
               changes & (CHANGE_MOVED | CHANGE_SHAPE | CHANGE_EDITED)) {
        wire_u8(wire, TAG_HISTORY);
        wire_u8(wire, (changes & CHANGE_MOVED ? HISTORY_MOVED : 0u) |
                          (changes & CHANGE_SHAPE ? HISTORY_RESHAPED : 0u) |
                          (changes & CHANGE_EDITED ? HISTORY_EDITED : 0u));
    }
}

static slc_result put_bodies(recording *record) {
    slc_capture *capture = record->capture;
    const world_version *version = record->view.version;
    /* A restore may have left the world with fewer slots than the capture has seen. */
    uint32_t end = max_u32(version->slot_count, capture->whole ? capture->highest_slot + 1 : 0);
    for (uint32_t slot = 1; slot < end; slot++) {
        uint32_t changes = changes_of(record, slot);
        slc_body_ref ref = {.slot = slot};
        if (!changes) {
            continue;
        }
        const bool is_known = slot <= capture->highest_slot;
        if (!is_occupied(version, slot)) {
            if (is_known) {
                put_slot(capture, TAG_VACANT, slot);
            }
        } else if (changes & CHANGES_OF_DESC) {
            SLC_TRY(put_body(record, ref));
        } else {
            put_slot(capture, TAG_MOVE, slot);
            put_place(record, ref);
        }
        if (is_known && !capture->whole) {
            put_history(record, slot, changes);
        }
    }
    return result_ok();
}

/* ---- Steps ---- */

/* For a whole step after a shift. The pairs of bodies at rest cannot be found again, so they are
 * written out, with hashes of those that can. */
static void put_kept_pairs(slc_wire *wire, const slc_engine *engine) {
    const slc_step_results *results = &engine->step.results;
    const uint32_t size = wire_u32(wire, results->version->slot_count / 8);
    uint8_t *bits = wire_take(wire, size);
    if (!bits) {
        return;
    }
    memset(bits, 0, size);
    for (uint32_t slot = 0; slot < size * 8; slot++) {
        bits[slot / 8] |= (uint8_t)((results->changes[slot] != 0) << slot % 8);
    }
    const slc_pair_list pairs = slc_pairs_get(&engine->step);
    const changed_hashes hashes = slc_capture_hash_changed(
        pairs, slc_contacts_get(engine->contacts), (changed_slots){bits, size});
    wire_u64(wire, hashes.pairs);
    wire_u64(wire, hashes.touching);
    slc_pair_list_write(wire, pairs, NULL);
}

static void put_summary(slc_capture *capture, slc_engine *engine) {
    if (slc_contacts_registered_callbacks(engine->contacts)) {
        capture->lacks |= SLC_LACKS_CALLBACKS;
    }
    if (engine->narrowphase != slc_narrowphase_collide) {
        capture->lacks |= SLC_LACKS_NARROWPHASE;
    }
    bool shifted = engine->store.was_shifted;
    slc_pair_list pairs = slc_pairs_get(&engine->step);
    captured_step step = {.number = engine->step_count - 1,
                          .flags = (capture->whole ? STEP_WHOLE | STEP_HAS_CONTACTS : 0u) |
                                   (shifted ? STEP_SHIFTED : 0u) |
                                   (engine->observers->statistics ? STEP_TIMED : 0u) |
                                   (capture->queries ? STEP_HAS_QUERIES : 0u),
                          .nanoseconds = engine->observers->timeline.step_ns,
                          .lacks = capture->lacks | capture->objects.lacks,
                          .pair_limit = engine->step.pair_limit,
                          .pair_hash = slc_capture_hash_pairs(pairs),
                          .contact_hash = slc_capture_hash_contacts(
                              slc_world_get_contacts(&engine->world), POSITIONS_ARE_DOUBLES)};
    wire_u8(&capture->wire, TAG_STEP);
    slc_wire_step(&capture->wire, &step);
    if (capture->whole && shifted) {
        put_kept_pairs(&capture->wire, engine);
    }
    if (capture->whole) {
        slc_contacts_write(engine->contacts,
                           &(wired_contacts){.wire = &capture->wire,
                                             .pairs = pairs,
                                             .version = engine->step.results.version});
    }
}

static slc_result pack_step(slc_capture *capture, slc_engine *engine) {
    recording record = {
        .capture = capture, .engine = engine, .view.version = engine->step.results.version};
    if (engine->step_count % STEPS_BETWEEN_SWEEPS == 0) {
        slc_capture_forget_unused(&capture->objects, &capture->wire);
    }
    SLC_TRY(put_rules(&record));
    if (capture->whole || !engine->step.results.idle) {
        SLC_TRY(put_bodies(&record));
    }
    put_summary(capture, engine);
    return wire_status(&capture->wire);
}

static void send_head(buffered_writer *output, uint32_t size) {
    uint8_t head[RECORD_HEAD_SIZE];
    store_le32(head, size);
    store_le32(head + 4, ~size);
    slc_buffered_writer_put(output, head, sizeof head);
}

/* Sends what is on the wire, unless packing it has failed. */
static void send_record(slc_capture *capture, slc_result packed) {
    buffered_writer *output = &capture->output;
    slc_wire *wire = &capture->wire;
    if (slc_failed(packed)) {
        output->status = packed;
        return;
    }
    uint8_t tail[RECORD_TAIL_SIZE];
    store_le64(tail, slc_capture_checksum(wire->data, wire->at));
    send_head(output, (uint32_t)wire->at);
    slc_buffered_writer_put(output, wire->data, wire->at);
    slc_buffered_writer_put(output, tail, sizeof tail);
    slc_buffered_writer_flush(output);
    wire->at = 0;
}

static void capture_step(slc_capture *capture, slc_engine *engine) {
    if (!slc_failed(capture->output.status)) {
        send_record(capture, pack_step(capture, engine));
    }
    capture->whole = false;
    capture->has_stepped = true;
    capture->owes_queries = capture->queries != NULL;
}

/* Nothing has gone on the wire since the step, because whatever would calls this first. */
static void capture_leave_step(slc_capture *capture) {
    if (capture->queries && (!capture->has_stepped || slc_failed(capture->output.status))) {
        slc_query_log_drain(capture->queries, NULL, NULL);
    } else if (capture->owes_queries) {
        slc_capture_queries(capture->queries, &capture->objects, &capture->wire);
        send_record(capture, wire_status(&capture->wire));
    }
    capture->owes_queries = false;
}

static void capture_shift(slc_capture *capture, slc_position offset) {
    capture_leave_step(capture);
    if (!capture->whole && !slc_failed(capture->output.status)) {
        wire_u8(&capture->wire, TAG_SHIFT);
        wire_position(&capture->wire, &offset);
    }
}

static void capture_start_over(slc_capture *capture) {
    capture_leave_step(capture);
    capture->wire.at = 0;
    capture->whole = true;
}

/* ---- Opening and closing ---- */

static slc_result capture_close(slc_capture *capture) {
    slc_heap *heap = capture->wire.heap;
    /* Relaxed: a query that still sees the log may go on using it. */
    atomic_store_explicit(&capture->observers->query_log, NULL, memory_order_relaxed);
    capture_leave_step(capture);
    if (capture->queries) {
        slc_query_log_drain(capture->queries, NULL, NULL);
    }
    send_head(&capture->output, 0);
    slc_result status = slc_buffered_writer_flush(&capture->output);
    slc_object_writer_free(&capture->objects, heap);
    slc_rules_release(capture->rules);
    array_free(heap, capture->layers);
    array_free(heap, capture->wire.data);
    slc_heap_release(heap, capture, sizeof *capture);
    return status;
}

static slc_result open_capture(slc_engine *engine, const slc_capture_desc *desc) {
    slc_heap *heap = &engine->heaps[HEAP_PROFILING];
    slc_observers *observers = engine->observers;
    const uint32_t query_limit = desc->query_limit ? desc->query_limit : DEFAULT_QUERY_LIMIT;
    if (desc->queries && !slc_query_log_provide(&observers->query_logs, heap, query_limit)) {
        return result_out_of_memory();
    }
    slc_capture *capture = slc_heap_allocate_zeroed(heap, sizeof *capture);
    if (!capture) {
        return result_out_of_memory();
    }
    capture->wire.heap = heap;
    capture->wire.doubles = POSITIONS_ARE_DOUBLES;
    capture->whole = true;
    capture->observers = observers;
    capture->queries = desc->queries ? observers->query_logs : NULL;
    uint8_t header[CAPTURE_HEADER_SIZE] = SLC_CAPTURE_MAGIC;
    store_le32(header + CAPTURE_MAGIC_SIZE,
               SLC_CAPTURE_VERSION | (POSITIONS_ARE_DOUBLES ? CAPTURE_HAS_DOUBLES : 0));
    store_le32(header + CAPTURE_MAGIC_SIZE + 4, float_bits(engine->store.margin));
    store_le32(header + FIRST_HEADER_SIZE,
               float_bits(slc_contacts_get_tolerance(engine->contacts)));
    store_le32(header + FIRST_HEADER_SIZE + 4, slc_contacts_get_manifold_limit(engine->contacts));
    slc_buffered_writer_open(&capture->output, &desc->writer);
    slc_buffered_writer_put(&capture->output, header, sizeof header);
    if (slc_failed(slc_buffered_writer_flush(&capture->output))) {
        return capture_close(capture);
    }
    static const capture_hooks hooks = {capture_step, capture_leave_step, capture_shift,
                                        capture_start_over, capture_close};
    observers->capture_hooks = &hooks;
    atomic_store_explicit(&observers->query_log, capture->queries, memory_order_release);
    /* Release: a step that is running may be the first to see it. */
    atomic_store_explicit(&observers->capture, capture, memory_order_release);
    return result_ok();
}

slc_result slc_world_start_capture_with(slc_world *world, const slc_capture_desc *desc) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(desc);
    SLC_TRY(slc_writer_validate(&desc->writer));
    if (desc->query_limit > SLC_MAX_CAPTURED_QUERIES) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "query_limit", "is above 1,048,576");
    }
    slc_observers *observers = world->engine->observers;
    /* Acquire and release on the claim put one capture's close before the next one's start. */
    if (atomic_exchange_explicit(&observers->capture_claimed, true, memory_order_acquire)) {
        return result_error(SLC_ERROR_WRONG_STATE, "world", "already has an open capture");
    }
    slc_result result = open_capture(world->engine, desc);
    if (slc_failed(result)) {
        atomic_store_explicit(&observers->capture_claimed, false, memory_order_release);
    }
    return result;
}

slc_result slc_world_start_capture(slc_world *world, const slc_writer *writer) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(writer);
    return slc_world_start_capture_with(world, &(slc_capture_desc){.writer = *writer});
}

static slc_result no_capture(void) {
    return result_error(SLC_ERROR_WRONG_STATE, "world", "has no open capture");
}

slc_result slc_world_get_capture_status(slc_world *world) {
    SLC_REQUIRE(world);
    SLC_TRY(slc_store_lock_at_rest(&world->engine->store));
    const slc_capture *capture = observers_capture(world->engine->observers);
    slc_result status = capture ? capture->output.status : no_capture();
    slc_store_unlock(&world->engine->store);
    return status;
}

slc_result slc_world_stop_capture(slc_world *world) {
    SLC_REQUIRE(world);
    slc_observers *observers = world->engine->observers;
    SLC_TRY(slc_store_lock_at_rest(&world->engine->store));
    slc_capture *capture = observers_capture(observers);
    slc_result status = no_capture();
    if (capture) {
        /* Relaxed: whoever reads it next takes the lock, or starts a step, after this. */
        atomic_store_explicit(&observers->capture, NULL, memory_order_relaxed);
        status = capture_close(capture);
        atomic_store_explicit(&observers->capture_claimed, false, memory_order_release);
    }
    slc_store_unlock(&world->engine->store);
    return status;
}
