/* Unpacks a written world. Every value passes the check that a host's would, and every count is
 * compared with the bytes that are left before anything is allocated for it. */
#include "engine/transfer/world_draft.h"

#include "engine/bodies/body_desc.h"
#include "engine/record/capture_rules.h"
#include "engine/record/pair_wire.h"
#include "filters/groups.h"
#include "geometry/cooked/shape_record.h"

#define EXCLUSION_BYTES 12u

/* Whatever a part's reader refuses can only have come from the bytes. The cause is kept. */
static slc_result blame_bytes(const world_draft *draft, slc_result result) {
    if (result.code == SLC_ERROR_OUT_OF_MEMORY) {
        return result;
    }
    if (draft->wire.failed) {
        return result_bad_world("has a part that runs past its end");
    }
    if (slc_failed(result)) {
        result.code = SLC_ERROR_BAD_FORMAT;
        const bool is_of_capture = result.argument && strcmp(result.argument, "capture") == 0;
        result.argument = is_of_capture ? "data" : result.argument;
    }
    return result;
}

/* ---- Settings and rules ---- */

static slc_result read_settings(world_draft *draft) {
    wire_settings(&draft->wire, &draft->settings, draft->origin);
    draft->store.margin = draft->settings.margin;
    SLC_TRY(slc_validate_size(draft->settings.margin, "margin"));
    SLC_TRY(slc_validate_size(value_or_default(draft->settings.tolerance, 0), "contact_tolerance"));
    if (draft->settings.narrowphase > NARROWPHASE_OF_HOST_CACHED) {
        return result_bad_world("has a narrow phase of an unknown kind");
    }
    /* MinGW's isfinite warns about a double. */
    return fabs(draft->origin[0]) < HUGE_VAL && fabs(draft->origin[1]) < HUGE_VAL &&
                   fabs(draft->origin[2]) < HUGE_VAL
               ? result_ok()
               : result_bad_world("has an origin that is not finite");
}

static slc_result match_custom_rules(world_draft *draft, slc_rules *own) {
    slc_layer layers[MOST_SAMPLED_LAYERS];
    const uint32_t count = wire_u8(&draft->wire, 0);
    if (count > MOST_SAMPLED_LAYERS) {
        return result_bad_world("samples too many layers of its rules");
    }
    bool is_alike = own->route == ROUTE_CUSTOM;
    for (uint32_t i = 0, tree; i < count; i++) {
        layers[i] = wire_u64(&draft->wire, 0);
        is_alike = is_alike && !slc_failed(slc_rules_get_tree(own, layers[i], &tree));
    }
    const uint64_t answers = wire_u64(&draft->wire, 0);
    SLC_TRY(blame_bytes(draft, result_ok()));
    if (!is_alike || hash_answers(own, layers, count) != answers) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "world",
                            "lacks the writer's custom rules, which must be set before reading");
    }
    slc_rules_retain(own);
    draft->rules = own;
    return result_ok();
}

static slc_result read_rules(world_draft *draft, slc_rules *own) {
    slc_wire *wire = &draft->wire;
    const uint32_t tag = wire_u8(wire, 0);
    if (tag == TAG_CUSTOM_RULES) {
        return match_custom_rules(draft, own);
    }
    if (tag != TAG_RULES || !wire_holds(wire, 1, 1) || wire->data[wire->at] == ROUTE_CUSTOM) {
        return result_bad_world("has rules of an unknown kind");
    }
    return blame_bytes(draft, slc_replay_read_rules(wire, NULL, &draft->rules));
}

/* ---- Shapes and group tables ---- */

static slc_result refuse_asset(uint64_t name, const char *reason) {
    return result_at(result_error(SLC_ERROR_INVALID_ARGUMENT, "assets", reason), (uint32_t)name);
}

static slc_result read_name(world_draft *draft, bool is_shape, captured_object *object) {
    const uint64_t name = wire_u64(&draft->wire, 0), written = wire_u64(&draft->wire, 0);
    SLC_TRY(blame_bytes(draft, result_ok()));
    const slc_asset *asset = slc_assets_find_name(&draft->assets, name);
    if (!asset) {
        return refuse_asset(name, "lacks one that the writer named");
    }
    uint64_t own;
    SLC_TRY(slc_assets_hash(&draft->assets, asset, &own));
    if (own != written || is_shape != (asset->shape != NULL)) {
        return refuse_asset(name, "has one that is not what the writer had under that name");
    }
    *object = (captured_object){asset->shape, .table = asset->group_table};
    slc_shape_retain(object->shape);
    slc_group_table_retain(object->table);
    return result_ok();
}

static slc_shape *find_shape(uint32_t number, const void *objects) {
    return replay_find_object(objects, number).shape;
}

static slc_result read_group_table(world_draft *draft) {
    SLC_TRY(slc_replay_read_group_table(&draft->objects, &draft->wire));
    return draft->objects[array_length(draft->objects) - 1].table->collide
               ? result_bad_world("has a group table without its bits")
               : result_ok();
}

static slc_result read_object(world_draft *draft, uint32_t tag) {
    if (tag == TAG_GROUP_TABLE) {
        return blame_bytes(draft, read_group_table(draft));
    }
    if (!array_push(&draft->heap, draft->objects, (captured_object){0})) {
        return result_out_of_memory();
    }
    captured_object *object = &draft->objects[array_length(draft->objects) - 1];
    if (tag == TAG_NAMED_SHAPE || tag == TAG_NAMED_GROUP_TABLE) {
        return read_name(draft, tag == TAG_NAMED_SHAPE, object);
    }
    if (tag != TAG_SHAPE) {
        return result_bad_world("has an object of an unknown kind");
    }
    const record_source source = {&draft->wire, find_shape, draft->objects, draft->desc->in_place};
    slc_shape *shape = NULL;
    const slc_result result = slc_shape_read_record(&source, &shape);
    object->shape = slc_failed(result) ? NULL : shape;
    SLC_TRY(blame_bytes(draft, result));
    return array_push(&draft->heap, draft->unpacked_shapes, shape) ? result_ok()
                                                                   : result_out_of_memory();
}

/* ---- Slots ---- */

/* `allowed` has the bits of its kind that may be set or clear, and `shaped` decides the other. */
static slc_result check_place(const captured_place *place, bool shaped, uint32_t allowed,
                              slc_placement *placement) {
    if ((place->kind & ~allowed) != (shaped ? PLACE_POSE : 0u)) {
        return result_bad_world("has a body with the wrong kind of place");
    }
    SLC_TRY(slc_validate_vector(place->displacement, "displacement"));
    memset(placement, 0, sizeof *placement);
    if (shaped) {
        placement->pose = place->pose;
        return slc_validate_pose(&place->pose);
    }
    placement->bounds = place->bounds;
    return slc_validate_bounds(&place->bounds, "bounds");
}

static slc_result read_record(world_draft *draft, slc_body_record *record) {
    captured_body body = {0};
    slc_wire_body(&draft->wire, &body);
    body.desc.shape = replay_find_object(draft->objects, body.shape).shape;
    body.desc.group.table = replay_find_object(draft->objects, body.group_table).table;
    if (!body.desc.shape != !body.shape || !body.desc.group.table != !body.group_table) {
        return result_bad_world("has a body whose shape or group table is not in it");
    }
    if (body.generation == 0 || body.generation > LAST_GENERATION) {
        return result_bad_world("has a body whose generation no handle can have");
    }
    SLC_TRY(slc_validate_flags(body.desc.flags));
    SLC_TRY(slc_desc_read_fields(&body.desc, FIELDS_ALL, draft->rules, record));
    record->generation = body.generation;
    record->flags |= body.desc.flags;
    slc_record_derive_flags(record, draft->store.margin);
    return result_ok();
}

static slc_result read_body(world_draft *draft, uint32_t bits, saved_body *body) {
    captured_place seen = {0}, staged = {0};
    wire_place(&draft->wire, &seen);
    SLC_TRY(read_record(draft, &body->record));
    SLC_TRY(check_place(&seen, body->record.shape, 0, &body->placement));
    body->staged_placement = body->placement;
    if (bits & ENTRY_STAGED) {
        wire_place(&draft->wire, &staged);
        SLC_TRY(check_place(&staged, body->record.shape, PLACE_STRETCHED, &body->staged_placement));
        body->staged = STAGED_MOVED | (staged.kind & PLACE_STRETCHED ? STAGED_STRETCHED : 0);
        body->displacement = staged.displacement;
    }
    if (!slc_saved_body_reserve(body, &draft->store) ||
        !array_push(&draft->heap, draft->bodies, *body)) {
        return result_out_of_memory();
    }
    slc_saved_body_settle(body, &draft->store);
    return result_ok();
}

static slc_result read_slot(world_draft *draft, uint32_t slot, uint32_t *vacant_generation) {
    const uint32_t bits = wire_u8(&draft->wire, 0);
    const uint32_t misfit = bits & ENTRY_HAS_BODY ? ENTRY_HAS_GENERATION : ENTRY_STAGED;
    if (bits >= ENTRY_KINDS || bits & misfit) {
        return result_bad_world("has a slot of an unknown kind");
    }
    const uint8_t changes = bits & ENTRY_HAS_CHANGES ? wire_u8(&draft->wire, 0) : 0;
    uint32_t state = bits & ENTRY_RESERVED ? STATE_RESERVED : 0;
    if (bits & ENTRY_HAS_BODY) {
        saved_body body = {.slot = slot, .changes = changes};
        SLC_TRY(read_body(draft, bits, &body));
        state |= body.record.generation << STATE_GENERATION_SHIFT | SLOT_LIVE |
                 (body.record.shape ? STATE_SHAPED : 0);
    } else {
        if (bits & ENTRY_HAS_GENERATION) {
            *vacant_generation = wire_u32(&draft->wire, 0);
        }
        if (*vacant_generation > LAST_GENERATION) {
            return result_bad_world("has a slot whose generation no handle can have");
        }
        state |= *vacant_generation << STATE_GENERATION_SHIFT;
        store_mark(&draft->store, slot, changes);
    }
    slc_slots_set_state(&draft->store.slots, slot, state);
    draft->used_slots = bits & ENTRY_HAS_BODY || changes ? slot + 1 : draft->used_slots;
    return result_ok();
}

static slc_result read_slots(world_draft *draft) {
    body_store *store = &draft->store;
    uint32_t count = wire_u32(&draft->wire, 0), first, vacant_generation = 0;
    if (!wire_holds(&draft->wire, count, 1)) {
        return wire_status(&draft->wire);
    }
    if (!slc_slots_init(&store->slots, store->heap)) {
        return result_out_of_memory();
    }
    SLC_TRY(slc_slots_add(&store->slots, count, &first));
    const uint32_t with_columns = (count / SLOT_BLOCK + 1) * SLOT_BLOCK;
    if (!array_resize(store->heap, store->changes, with_columns)) {
        return result_out_of_memory();
    }
    memset(store->changes, 0, with_columns);
    for (uint32_t slot = first; slot < first + count; slot++) {
        SLC_TRY(result_at(read_slot(draft, slot, &vacant_generation), slot));
    }
    return result_ok();
}

/* A draft's pages are never a world's, so their `named` bits are free to mark the slots seen. */
static slc_result read_free_slots(world_draft *draft) {
    slot_table *slots = &draft->store.slots;
    for (uint32_t count = wire_u32(&draft->wire, 0); count > 0; count--) {
        const uint32_t slot = wire_u32(&draft->wire, 0);
        if (slot == 0 || slot >= slots_count(slots) || state_is_taken(slots_state(slots, slot))) {
            return result_bad_world("lists a slot as free that is not");
        }
        uint64_t *seen = &slot_page(slots, slot)->named[page_index(slot) / 64];
        if (*seen >> slot % 64 & 1) {
            return result_bad_world("lists a free slot twice");
        }
        *seen |= (uint64_t)1 << slot % 64;
        array_put(slots->free_slots, slot);
    }
    return result_ok();
}

/* ---- The rest ---- */

static bool is_live(const slot_table *slots, uint32_t slot) {
    return slot < slots_count(slots) && (slots_state(slots, slot) & STATE_STATUS) == SLOT_LIVE;
}

static slc_result read_exclusions(world_draft *draft) {
    body_store *store = &draft->store;
    slc_wire *wire = &draft->wire;
    const uint32_t count = wire_u32(wire, 0);
    if (count == 0 || !wire_holds(wire, count, EXCLUSION_BYTES)) {
        return wire_status(wire);
    }
    if (!slc_exclusions_reserve(&store->exclusions, store->heap, count, draft->used_slots)) {
        return result_out_of_memory();
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t a = wire_u32(wire, 0), b = wire_u32(wire, 0), times = wire_u32(wire, 0);
        if (a >= b || !is_live(&store->slots, a) || !is_live(&store->slots, b) || times == 0 ||
            slc_exclusions_count(&store->exclusions, a, b)) {
            return result_bad_world("has an exclusion twice, or one that is not of two bodies");
        }
        slc_exclusions_put(&store->exclusions, a, b, times);
    }
    return result_ok();
}

slc_result slc_draft_unpack_bodies(world_draft *draft, slc_rules *own_rules) {
    SLC_TRY(blame_bytes(draft, read_settings(draft)));
    SLC_TRY(read_rules(draft, own_rules));
    for (uint32_t tag; (tag = wire_u8(&draft->wire, 0)) != TAG_OBJECTS_END;) {
        SLC_TRY(read_object(draft, tag));
    }
    SLC_TRY(slc_shape_table_check_parts(draft->unpacked_shapes, draft->desc));
    SLC_TRY(blame_bytes(draft, read_slots(draft)));
    SLC_TRY(blame_bytes(draft, read_free_slots(draft)));
    return blame_bytes(draft, read_exclusions(draft));
}

slc_result slc_draft_unpack_results(world_draft *draft, const world_version *version) {
    slc_wire *wire = &draft->wire;
    SLC_TRY(blame_bytes(draft, slc_pair_list_read(wire, version, &draft->store, &draft->pairs)));
    const wired_contacts from = {.wire = wire,
                                 .pairs = {draft->pairs, array_length(draft->pairs)},
                                 .version = version,
                                 .changes = draft->store.changes,
                                 .has_warm_starts = true};
    SLC_TRY(blame_bytes(draft, slc_contacts_read(&from, &draft->heap, &draft->contacts)));
    return wire_left(wire) ? result_bad_world("has bytes after its contacts") : result_ok();
}
