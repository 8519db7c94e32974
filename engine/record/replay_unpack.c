/* Unpacks a record's entries. It checks their order and their references; the world's own calls
 * check the values when they are applied. */
#include "engine/bodies/body_record.h"
#include "engine/record/replay_state.h"

#define PUSH(replay, array, value)                                                                 \
    (array_push(&(replay)->heap, array, value) ? result_ok() : result_out_of_memory())

typedef struct unpacker {
    slc_replay *replay;
    slc_wire *wire;
    uint32_t slot; /* of the last entry that had one */
} unpacker;

/* Slots rise within a record, so no body is written twice in one step. */
static slc_result read_slot(unpacker *in) {
    slc_replay *replay = in->replay;
    uint32_t slot = wire_u32(in->wire, 0);
    SLC_TRY(wire_status(in->wire));
    if (slot <= in->slot || slot > array_length(replay->bodies) || slot > SLC_MAX_BODIES) {
        return result_bad_capture("has a slot that is out of order");
    }
    in->slot = slot;
    return slot < array_length(replay->bodies) ? result_ok()
                                               : PUSH(replay, replay->bodies, (slc_body){0});
}

static slc_result read_place(unpacker *in, captured_place *place) {
    *place = (captured_place){0};
    wire_place(in->wire, place);
    return place->kind < PLACE_KINDS ? result_ok()
                                     : result_bad_capture("has a place of an unknown kind");
}

static slc_result vacate(slc_replay *replay, uint32_t slot) {
    slc_body old = replay->bodies[slot];
    replay->bodies[slot].id = 0;
    return old.id ? PUSH(replay, replay->writes.removals, old) : result_ok();
}

static slc_result read_move(unpacker *in) {
    SLC_TRY(read_slot(in));
    replayed_move move = {.body = in->replay->bodies[in->slot]};
    SLC_TRY(read_place(in, &move.place));
    const replayed_history history = {.slot = in->slot, .happened = HISTORY_MOVED};
    SLC_TRY(PUSH(in->replay, in->replay->writes.histories, history));
    return PUSH(in->replay, in->replay->writes.moves[move.place.kind], move);
}

static slc_result read_desc(unpacker *in, const captured_place *place, replayed_body *body) {
    captured_body captured = {0};
    slc_wire_body(in->wire, &captured);
    SLC_TRY(wire_status(in->wire));
    slc_body_desc *desc = &captured.desc;
    desc->shape = replay_find_object(in->replay->objects, captured.shape).shape;
    desc->group.table = replay_find_object(in->replay->objects, captured.group_table).table;
    if (!desc->shape != !captured.shape || !desc->group.table != !captured.group_table) {
        return result_bad_capture("has a body whose shape or group table is not in it");
    }
    if (captured.generation == 0 || !desc->shape != !(place->kind & PLACE_POSE)) {
        return result_bad_capture("has a body with no generation, or the wrong kind of place");
    }
    if (desc->shape) {
        desc->position = place->pose.position;
        desc->rotation = place->pose.rotation;
    } else {
        desc->bounds = place->bounds;
    }
    desc->slot = in->slot;
    *body = (replayed_body){handle_of(in->slot, captured.generation), *desc};
    return result_ok();
}

static slc_result read_body(unpacker *in) {
    slc_replay *replay = in->replay;
    replayed_writes *writes = &replay->writes;
    replayed_move move;
    replayed_body body;
    SLC_TRY(read_slot(in));
    SLC_TRY(read_place(in, &move.place));
    SLC_TRY(read_desc(in, &move.place, &body));
    move.body = body.body;
    bool is_new = body.body.id != replay->bodies[in->slot].id;
    if (is_new) {
        SLC_TRY(vacate(replay, in->slot));
        SLC_TRY(PUSH(replay, writes->adds, body));
        replay->bodies[in->slot] = body.body;
    } else {
        SLC_TRY(PUSH(replay, writes->changes, body));
    }
    bool is_placed = is_new && !(move.place.kind & PLACE_STRETCHED);
    return is_placed ? result_ok() : PUSH(replay, writes->moves[move.place.kind], move);
}

static slc_result read_exclusion(unpacker *in) {
    slot_pair slots = {in->slot, wire_u32(in->wire, 0)};
    if (slots.a == 0 || slots.b >= array_length(in->replay->bodies)) {
        return result_bad_capture("has an exclusion of a body that is not in it");
    }
    return PUSH(in->replay, in->replay->writes.exclusions, slots);
}

static slc_result read_history(unpacker *in) {
    replayed_history history = {.slot = in->slot, .happened = wire_u8(in->wire, 0)};
    if (history.slot == 0 || history.happened >= HISTORY_KINDS) {
        return result_bad_capture("has a history of no slot, or of an unknown kind");
    }
    history.departed_user_data = history.happened & HISTORY_DEPARTED ? wire_u64(in->wire, 0) : 0;
    return PUSH(in->replay, in->replay->writes.histories, history);
}

static slc_result read_forget(unpacker *in) {
    uint32_t index = wire_u32(in->wire, 0) - 1;
    /* An unpacked desc only borrows its objects. */
    if (in->slot != 0 || index >= array_length(in->replay->objects)) {
        return result_bad_capture("forgets an object that it does not have, or too late");
    }
    captured_object_release(&in->replay->objects[index]);
    return result_ok();
}

static slc_result read_shift(unpacker *in) {
    slc_position offset = {0};
    wire_position(in->wire, &offset);
    return PUSH(in->replay, in->replay->writes.shifts, offset);
}

static slc_result read_rules(unpacker *in) {
    slc_replay *replay = in->replay;
    if (replay->writes.rules) {
        return result_bad_capture("has two sets of rules in one step");
    }
    return slc_replay_read_rules(in->wire, &replay->answers, &replay->writes.rules);
}

static slc_result read_entry(unpacker *in, uint32_t tag) {
    switch (tag) {
    case TAG_SHIFT:
        return read_shift(in);
    case TAG_RULES:
        return read_rules(in);
    case TAG_SHAPE:
    case TAG_SHAPE_DESC:
        return slc_replay_read_shape(&in->replay->objects, in->wire, tag);
    case TAG_GROUP_TABLE:
        return slc_replay_read_group_table(&in->replay->objects, in->wire);
    case TAG_FORGET:
        return read_forget(in);
    case TAG_VACANT:
        SLC_TRY(read_slot(in));
        return vacate(in->replay, in->slot);
    case TAG_BODY:
        return read_body(in);
    case TAG_MOVE:
        return read_move(in);
    case TAG_EXCLUDE:
        return read_exclusion(in);
    case TAG_HISTORY:
        return read_history(in);
    default:
        return result_bad_capture("has an entry of an unknown kind");
    }
}

slc_result slc_replay_unpack(slc_replay *replay, captured_step *step) {
    slc_wire *wire = &replay->wire;
    unpacker in = {.replay = replay, .wire = wire};
    for (uint32_t tag = wire_u8(wire, 0); tag != TAG_STEP; tag = wire_u8(wire, 0)) {
        slc_result result = read_entry(&in, tag);
        SLC_TRY(wire_status(wire));
        SLC_TRY(result);
    }
    slc_wire_step(wire, step);
    SLC_TRY(wire_status(wire));
    return step->flags & STEP_HAS_CONTACTS || wire->at == array_length(wire->data)
               ? result_ok()
               : result_bad_capture("has bytes after a step's last entry");
}
