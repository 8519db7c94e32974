/* Reads a capture record by record, and steps a world to match. */
#include "base/platform/float_mode.h"
#include "base/platform/platform.h"
#include "base/validate.h"
#include "engine/record/replay_state.h"

/* A record's buffer grows by no more than this and what has been read so far, whatever size its
 * head claims. */
#define FIRST_READ_SIZE 65536u

/* Sets `*got` to less than `size` only at the end of the capture. */
static slc_result read_bytes(slc_replay *replay, uint8_t *bytes, size_t size, size_t *got) {
    for (*got = 0; *got < size;) {
        size_t part = replay->read(&(slc_buffer){bytes + *got, size - *got}, replay->context);
        if (part > size - *got) {
            return result_error(SLC_ERROR_SYSTEM, "read", "failed");
        }
        if (part == 0) {
            break;
        }
        *got += part;
        replay->offset += part;
    }
    return result_ok();
}

/* Reads all of them, or else ends the replay as cut short. */
static slc_result read_or_end(slc_replay *replay, uint8_t *bytes, size_t size) {
    size_t got = 0;
    if (replay->state == SLC_REPLAY_STEPPED) {
        SLC_TRY(read_bytes(replay, bytes, size, &got));
    }
    if (got < size) {
        replay->state = SLC_REPLAY_CUT_SHORT;
    }
    return result_ok();
}

/* Puts the next record on the wire, unless it changes `state`. */
static slc_result read_record(slc_replay *replay) {
    slc_wire *wire = &replay->wire;
    uint8_t head[RECORD_HEAD_SIZE], tail[RECORD_TAIL_SIZE];
    SLC_TRY(read_or_end(replay, head, sizeof head));
    if (replay->state != SLC_REPLAY_STEPPED) {
        return result_ok();
    }
    uint32_t size = load_le32(head);
    if (load_le32(head + 4) != ~size) {
        return result_bad_capture("has a step whose size is damaged");
    }
    if (size == 0) {
        replay->state = SLC_REPLAY_ENDED;
        return result_ok();
    }
    for (uint32_t have = 0; have < size && replay->state == SLC_REPLAY_STEPPED;) {
        uint32_t part = min_u32(size - have, max_u32(have, FIRST_READ_SIZE));
        if (!array_resize(&replay->heap, wire->data, have + part)) {
            return result_out_of_memory();
        }
        SLC_TRY(read_or_end(replay, wire->data + have, part));
        have += part;
    }
    SLC_TRY(read_or_end(replay, tail, sizeof tail));
    wire->at = 0;
    if (replay->state == SLC_REPLAY_STEPPED &&
        load_le64(tail) != slc_capture_checksum(wire->data, size)) {
        return result_bad_capture("has a step whose checksum is wrong");
    }
    return result_ok();
}

/* A value that the world refuses can only have come from the file. The cause is kept. */
static slc_result blame_file(slc_result result) {
    if (slc_failed(result) && result.code != SLC_ERROR_OUT_OF_MEMORY) {
        result.code = SLC_ERROR_BAD_FORMAT;
    }
    return result;
}

static slc_result read_queries(slc_replay *replay) {
    SLC_TRY(read_record(replay));
    return replay->state == SLC_REPLAY_STEPPED
               ? blame_file(
                     slc_replay_read_queries(&replay->queries, &replay->objects, &replay->wire))
               : result_ok();
}

static slc_result run_record(slc_replay *replay, slc_replayed_step *step, bool *has_queries) {
    captured_step captured = {0};
    SLC_TRY(blame_file(slc_replay_unpack(replay, &captured)));
    *has_queries = captured.flags & STEP_HAS_QUERIES;
    SLC_TRY(blame_file(slc_world_set_pair_limit(replay->world, captured.pair_limit)));
    uint64_t began = slc_clock_ns();
    SLC_TRY(blame_file(slc_replay_apply(replay, &captured)));
    uint64_t written = slc_clock_ns();
    SLC_TRY(slc_world_step(replay->world));
    uint64_t stepped = slc_clock_ns();

    bool touch_alike = true;
    if (captured.flags & STEP_HAS_CONTACTS) {
        SLC_TRY(slc_replay_take_results(replay, &captured, &touch_alike));
    }
    if (captured.flags & STEP_SHIFTED && !slc_replay_can_take_results(replay, captured.lacks)) {
        captured.lacks |= SLC_LACKS_UNSHIFTED_RESULTS;
    }
    uint64_t pair_hash = slc_capture_hash_pairs(slc_world_get_pairs(replay->world));
    /* The first release's contacts have other bits, and its hash is of nothing else. */
    const bool is_earlier = replay->version < 2;
    uint64_t contact_hash =
        slc_capture_hash_contacts(slc_world_get_contacts(replay->world), replay->wire.doubles);
    *step = (slc_replayed_step){
        .number = captured.number,
        .whole = captured.flags & STEP_WHOLE,
        .pairs_match = pair_hash == captured.pair_hash,
        .contacts_match = is_earlier || (touch_alike && contact_hash == captured.contact_hash),
        .contacts_from_earlier_release = is_earlier,
        .lacks = captured.lacks |
                 (replay->wire.doubles != POSITIONS_ARE_DOUBLES ? SLC_LACKS_SAME_PRECISION : 0u),
        .write_ns = written - began,
        .step_ns = stepped - written,
        .captured_ns = captured.nanoseconds};
    return result_ok();
}

static slc_result replay_step(slc_replay *replay, slc_replayed_step *step) {
    SLC_REQUIRE(replay);
    SLC_REQUIRE(step);
    slc_replayed_queries_clear(&replay->queries);
    if (!slc_failed(replay->status) && replay->state == SLC_REPLAY_STEPPED) {
        replay->status = read_record(replay);
    }
    SLC_TRY(replay->status);
    if (replay->state != SLC_REPLAY_STEPPED) {
        *step = (slc_replayed_step){.state = replay->state};
        return result_ok();
    }
    bool has_queries = false;
    replay->status = run_record(replay, step, &has_queries);
    SLC_TRY(replay->status);
    /* The step is good whatever becomes of its queries. The next call tells of a cut or a fault. */
    if (has_queries) {
        replay->status = read_queries(replay);
    }
    return result_ok();
}

slc_result slc_replay_step(slc_replay *replay, slc_replayed_step *step) {
    RETURN_IN_STANDARD_MODE(replay_step(replay, step));
}

slc_captured_queries slc_replay_get_queries(const slc_replay *replay) {
    if (!replay) {
        return (slc_captured_queries){0};
    }
    const replayed_queries *queries = &replay->queries;
    return (slc_captured_queries){queries->items, array_length(queries->items), queries->lost};
}

static slc_result read_header(slc_replay *replay, slc_world_desc *world) {
    uint8_t header[FIRST_HEADER_SIZE];
    size_t got;
    SLC_TRY(read_bytes(replay, header, sizeof header, &got));
    if (got < CAPTURE_MAGIC_SIZE || memcmp(header, SLC_CAPTURE_MAGIC, CAPTURE_MAGIC_SIZE) != 0) {
        return result_bad_capture("does not start as a Sluice capture does");
    }
    if (got < sizeof header) {
        return result_bad_capture("ends inside its header");
    }
    uint32_t version = load_le32(header + CAPTURE_MAGIC_SIZE);
    /* The first version had no doubles. */
    const uint32_t unmarked = version ^ CAPTURE_HAS_DOUBLES;
    replay->wire.doubles = unmarked >= 2 && unmarked <= SLC_CAPTURE_VERSION;
    if (version > SLC_CAPTURE_VERSION && !replay->wire.doubles) {
        const char *reason = "is in a later version of the format than this release reads";
        return result_at(result_error(SLC_ERROR_NEWER_FORMAT, "capture", reason),
                         version & ~CAPTURE_HAS_DOUBLES);
    }
    if (version == 0) {
        return result_bad_capture("has version 0, which never existed");
    }
    replay->version = version & ~CAPTURE_HAS_DOUBLES;
    world->margin = float_from_bits(load_le32(header + CAPTURE_MAGIC_SIZE + 4));
    if (replay->version >= 2) {
        SLC_TRY(read_bytes(replay, header, CAPTURE_HEADER_SIZE - FIRST_HEADER_SIZE, &got));
        if (got < CAPTURE_HEADER_SIZE - FIRST_HEADER_SIZE) {
            return result_bad_capture("ends inside its header");
        }
        world->contact_tolerance = float_from_bits(load_le32(header));
        world->manifold_limit = load_le32(header + 4);
    }
    SLC_TRY(blame_file(slc_validate_size(world->margin, "margin")));
    const float tolerance = world->contact_tolerance;
    return blame_file(
        slc_validate_size(tolerance == SLC_EXACTLY_ZERO ? 0 : tolerance, "contact_tolerance"));
}

static slc_result set_up(slc_replay *replay, const slc_replay_desc *desc) {
    if (!array_push(&replay->heap, replay->bodies, (slc_body){0})) {
        return result_out_of_memory();
    }
    for (uint32_t i = 0; i < desc->map_count; i++) {
        if (desc->map[i].tree >= SLC_MAX_TREES) {
            const char *reason = "has a tree beyond SLC_MAX_TREES";
            return result_at(result_error(SLC_ERROR_OUT_OF_RANGE, "map", reason), i);
        }
        if (!array_push(&replay->heap, replay->map, desc->map[i])) {
            return result_out_of_memory();
        }
    }
    slc_world_desc world = {.jobs = desc->jobs, .simd = desc->simd, .allocator = desc->allocator};
    SLC_TRY(read_header(replay, &world));
    return slc_world_create(&world, &replay->world);
}

static slc_result open_replay(const slc_replay_desc *desc, slc_replay **replay) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(replay);
    if (!desc->read || (desc->map_count && !desc->map)) {
        return result_null(desc->read ? "map" : "read");
    }
    slc_heap heap;
    SLC_TRY(slc_heap_init(&heap, &desc->allocator));
    slc_replay *made = slc_heap_allocate(&heap, sizeof *made);
    if (!made) {
        return result_out_of_memory();
    }
    *made = (slc_replay){.read = desc->read,
                         .context = desc->context,
                         .status = result_ok(),
                         .wire = {.heap = &made->heap, .reading = true}};
    made->heap = heap;
    slc_result result = set_up(made, desc);
    if (slc_failed(result)) {
        slc_replay_close(made);
        return result;
    }
    *replay = made;
    return result_ok();
}

slc_result slc_replay_open(const slc_replay_desc *desc, slc_replay **replay) {
    RETURN_IN_STANDARD_MODE(open_replay(desc, replay));
}

slc_world *slc_replay_get_world(const slc_replay *replay) {
    return replay ? replay->world : NULL;
}

static void free_writes(replayed_writes *writes, slc_heap *heap) {
    array_free(heap, writes->removals);
    array_free(heap, writes->shifts);
    slc_rules_release(writes->rules);
    array_free(heap, writes->changes);
    array_free(heap, writes->adds);
    array_free(heap, writes->exclusions);
    array_free(heap, writes->histories);
    for (uint32_t kind = 0; kind < PLACE_KINDS; kind++) {
        array_free(heap, writes->moves[kind]);
    }
}

void slc_replay_close(slc_replay *replay) {
    if (!replay) {
        return;
    }
    slc_heap *heap = &replay->heap;
    slc_world_destroy(replay->world);
    free_writes(&replay->writes, heap);
    slc_replayed_queries_free(&replay->queries, heap);
    replay_release_objects(replay->objects);
    slc_answers_free(replay->answers, heap);
    array_free(heap, replay->objects);
    array_free(heap, replay->bodies);
    array_free(heap, replay->map);
    array_free(heap, replay->wire.data);
    slc_heap_release(heap, replay, sizeof *replay);
}
