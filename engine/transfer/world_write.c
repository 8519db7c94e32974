/* Packs a world under the writers' lock, and hands the bytes to the host after letting go of it. */
#include "base/buffered_writer.h"
#include "base/radix_sort.h"
#include "engine/bodies/body_desc.h"
#include "engine/engine.h"
#include "engine/record/capture_objects.h"
#include "engine/record/capture_rules.h"
#include "engine/record/pair_wire.h"
#include "engine/transfer/assets.h"
#include "engine/transfer/world_format.h"
#include "filters/groups.h"
#include "geometry/cooked/shape_record.h"

#define SLOT_BITS 24u

typedef struct world_writer {
    slc_engine *engine;
    const body_store *store;
    const world_version *version;
    slc_wire wire;
    asset_table assets;
    slc_object_writer objects;
    uint32_t vacant_generation; /* of the last vacant slot */
} world_writer;

static bool has_body(const world_version *version, uint32_t slot) {
    return slot < version->slot_count && version_generations(version)[slot];
}

/* ---- Rules ---- */

static void put_rules(world_writer *out) {
    const world_version *version = out->version;
    if (version->rules->route != ROUTE_CUSTOM) {
        slc_capture_rules(&out->wire, version->rules, NULL);
        return;
    }
    slc_layer layers[MOST_SAMPLED_LAYERS];
    uint32_t count = 0;
    for (uint32_t slot = 1; slot < version->slot_count && count < MOST_SAMPLED_LAYERS; slot++) {
        bool is_new = has_body(version, slot);
        for (uint32_t i = 0; is_new && i < count; i++) {
            is_new = layers[i] != version_layers(version)[slot];
        }
        if (is_new) {
            layers[count++] = version_layers(version)[slot];
        }
    }
    wire_u8(&out->wire, TAG_CUSTOM_RULES);
    wire_u8(&out->wire, count);
    for (uint32_t i = 0; i < count; i++) {
        wire_u64(&out->wire, layers[i]);
    }
    wire_u64(&out->wire, hash_answers(version->rules, layers, count));
}

/* ---- Shapes and group tables ---- */

static slc_result put_name(world_writer *out, const slc_asset *asset) {
    uint64_t hash;
    SLC_TRY(slc_assets_hash(&out->assets, asset, &hash));
    wire_u8(&out->wire, asset->shape ? TAG_NAMED_SHAPE : TAG_NAMED_GROUP_TABLE);
    wire_u64(&out->wire, asset->name);
    wire_u64(&out->wire, hash);
    slc_shape_retain(asset->shape);
    slc_group_table_retain(asset->group_table);
    slc_object_remember(&out->objects, &out->wire,
                        (captured_object){asset->shape, .table = asset->group_table});
    return wire_status(&out->wire);
}

static slc_result put_shape(world_writer *out, slc_shape *shape) {
    if (!shape || slc_object_number(&out->objects, shape)) {
        return result_ok();
    }
    const slc_asset *asset = slc_assets_find_address(&out->assets, shape);
    if (asset) {
        return put_name(out, asset);
    }
    if (shape->type == SLC_SHAPE_CUSTOM) {
        return result_error(SLC_ERROR_UNSUPPORTED, "world",
                            "has a custom shape, which can be sent only as a named asset");
    }
    for (uint32_t i = 0; slc_shape_held(shape, i); i++) {
        SLC_TRY(put_shape(out, slc_shape_held(shape, i)));
    }
    slc_capture_shape(&out->objects, &out->wire, shape);
    return wire_status(&out->wire);
}

static slc_result put_group_table(world_writer *out, slc_group_table *table) {
    if (!table || slc_object_number(&out->objects, table)) {
        return result_ok();
    }
    const slc_asset *asset = slc_assets_find_address(&out->assets, table);
    if (asset) {
        return put_name(out, asset);
    }
    if (table->collide) {
        return result_error(
            SLC_ERROR_UNSUPPORTED, "world",
            "has a group table with a callback, which can be sent only as a named asset");
    }
    slc_capture_group_table(&out->objects, &out->wire, table);
    return wire_status(&out->wire);
}

static slc_result put_objects(world_writer *out) {
    for (uint32_t slot = 1; slot < out->version->slot_count; slot++) {
        if (has_body(out->version, slot)) {
            const slc_body_record record = slc_version_get_record(out->version, slot);
            SLC_TRY(result_at(put_shape(out, record.shape), slot));
            SLC_TRY(result_at(put_group_table(out, record.group_table), slot));
        }
    }
    wire_u8(&out->wire, TAG_OBJECTS_END);
    return result_ok();
}

/* ---- Slots ---- */

static void put_head(world_writer *out, uint32_t bits, uint32_t state, uint32_t changes) {
    wire_u8(&out->wire, bits | (state & STATE_RESERVED ? ENTRY_RESERVED : 0u) |
                            (changes ? ENTRY_HAS_CHANGES : 0u));
    if (changes) {
        wire_u8(&out->wire, changes);
    }
}

static void put_place(slc_wire *wire, const slc_placement *placement, bool shaped,
                      const slc_vec3 *displacement) {
    captured_place place = {.kind = shaped ? PLACE_POSE : 0u};
    if (shaped) {
        place.pose = placement->pose;
    } else {
        place.bounds = placement->bounds;
    }
    if (displacement) {
        place.kind |= PLACE_STRETCHED;
        place.displacement = *displacement;
    }
    wire_place(wire, &place);
}

static void put_body(world_writer *out, uint32_t slot, uint32_t state) {
    const saved_body saved = slc_saved_body_of(out->store, slot);
    const slc_body_record *record = &saved.record;
    captured_body body = {.generation = record->generation,
                          .shape = slc_object_number(&out->objects, record->shape),
                          .group_table = slc_object_number(&out->objects, record->group_table),
                          .desc = slc_record_describe(record)};
    put_head(out, ENTRY_HAS_BODY | (saved.staged ? ENTRY_STAGED : 0u), state,
             saved.changes | (saved.staged ? CHANGE_MOVED : 0u));
    put_place(&out->wire, &saved.placement, record->shape, NULL);
    slc_wire_body(&out->wire, &body);
    if (saved.staged) {
        put_place(&out->wire, &saved.staged_placement, record->shape,
                  saved.staged & STAGED_STRETCHED ? &saved.displacement : NULL);
    }
}

/* A slot that a chunk has claimed goes back to the generation before that. */
static void put_vacancy(world_writer *out, uint32_t state, uint32_t changes) {
    const uint32_t generation = state_generation(state) - ((state & STATE_STATUS) == SLOT_CLAIMED);
    const bool is_new = generation != out->vacant_generation;
    put_head(out, is_new ? ENTRY_HAS_GENERATION : 0u, state, changes);
    if (is_new) {
        out->vacant_generation = wire_u32(&out->wire, generation);
    }
}

static slc_result put_slots(world_writer *out) {
    const slot_table *slots = &out->store->slots;
    wire_u32(&out->wire, slots_issued(slots) - 1);
    for (uint32_t slot = 1; slot < slots_count(slots); slot++) {
        const uint32_t state = slots_state(slots, slot);
        /* The reader would give that slot to the next body, and so issue other handles. */
        if ((state & (STATE_STATUS | STATE_RESERVED)) == SLOT_CLAIMED) {
            return result_at(result_error(SLC_ERROR_WRONG_STATE, "world",
                                          "has a chunk open whose slots were not reserved"),
                             slot);
        }
        if (has_body(out->version, slot)) {
            put_body(out, slot, state);
        } else {
            put_vacancy(out, state,
                        slot < out->version->slot_count ? out->store->changes[slot] : 0);
        }
    }
    for (uint32_t run = array_length(slots->shelf); run-- > 0;) {
        for (uint32_t i = 0; i < slots->shelf[run].count; i++) {
            put_vacancy(out, slots->shelf[run].state, 0);
        }
    }
    return result_ok();
}

/* The roster's go on top, since a moving body would take those first. */
static void put_free_slots(world_writer *out) {
    const slot_table *slots = &out->store->slots;
    uint32_t *plain = slots->free_slots, *of_roster = slots->roster.free_slots;
    wire_u32(&out->wire, array_length(plain) + array_length(of_roster));
    wire_words(&out->wire, plain, array_length(plain));
    wire_words(&out->wire, of_roster, array_length(of_roster));
}

/* ---- The rest ---- */

/* In order, so that the bytes do not depend on the order in which they were added. */
static slc_result put_exclusions(world_writer *out) {
    const slc_exclusions *set = &out->store->exclusions;
    uint64_t *keys, *spare;
    const slc_scratch_part parts[] = {SCRATCH_PART(keys, set->pairs.count),
                                      SCRATCH_PART(spare, set->pairs.count)};
    if (!slc_scratch_cut(&out->engine->writes.scratch, parts, SLC_COUNT_OF(parts))) {
        return result_out_of_memory();
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < array_length(set->entries); i++) {
        if (set->entries[i].count) {
            keys[count++] =
                (uint64_t)set->entries[i].slot[0] << SLOT_BITS | set->entries[i].slot[1];
        }
    }
    keys = slc_radix_sort(keys, spare, count, 0, 2 * SLOT_BITS);
    wire_u32(&out->wire, count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t a = (uint32_t)(keys[i] >> SLOT_BITS), b = keys[i] & SLC_MAX_BODIES;
        wire_u32(&out->wire, a);
        wire_u32(&out->wire, b);
        wire_u32(&out->wire, slc_exclusions_count(set, a, b));
    }
    return result_ok();
}

static void put_results(world_writer *out) {
    const slc_pair_list pairs = slc_pairs_get(&out->engine->step);
    slc_pair_list_write(&out->wire, pairs, out->store);
    slc_contacts_write(out->engine->contacts, &(wired_contacts){.wire = &out->wire,
                                                                .pairs = pairs,
                                                                .version = out->version,
                                                                .changes = out->store->changes,
                                                                .has_warm_starts = true});
}

static slc_result pack(world_writer *out) {
    slc_engine *engine = out->engine;
    slc_wire *wire = &out->wire;
    uint8_t *header = wire_take(wire, WORLD_HEADER_SIZE);
    if (!header || !slc_apply_write_log(&engine->writes)) {
        return result_out_of_memory();
    }
    out->version = store_version(out->store);
    memcpy(header, SLC_WORLD_MAGIC, WORLD_MAGIC_SIZE); /* NOLINT(bugprone-not-null-*) */
    store_le32(header + WORLD_VERSION_AT, SLC_WORLD_VERSION);
    store_le32(header + WORLD_FLAGS_AT, (POSITIONS_ARE_DOUBLES ? WORLD_HAS_DOUBLES : 0u) |
                                            (out->store->was_shifted ? WORLD_WAS_SHIFTED : 0u));
    contact_settings settings = slc_contacts_get_settings(engine->contacts);
    wire_settings(wire, &settings, engine->origin);
    put_rules(out);
    SLC_TRY(put_objects(out));
    SLC_TRY(put_slots(out));
    put_free_slots(out);
    SLC_TRY(put_exclusions(out));
    put_results(out);
    return wire_status(wire);
}

static slc_result hand_over(slc_wire *wire, const slc_writer *writer) {
    uint8_t *checksum = wire_take(wire, WORLD_CHECKSUM_SIZE);
    if (!checksum) {
        return result_out_of_memory();
    }
    store_le64(wire->data + WORLD_SIZE_AT, wire->at);
    store_le64(checksum, slc_cooked_checksum(wire->data, wire->at - WORLD_CHECKSUM_SIZE));
    buffered_writer output;
    slc_buffered_writer_open(&output, writer);
    slc_buffered_writer_put(&output, wire->data, wire->at);
    return slc_buffered_writer_flush(&output);
}

static slc_result pack_and_send(world_writer *out, const slc_transfer_desc *transfer,
                                const slc_writer *writer) {
    SLC_TRY(slc_assets_open(&out->assets, out->wire.heap, transfer));
    SLC_TRY(slc_store_lock_at_rest(&out->engine->store));
    const slc_result packed = pack(out);
    slc_store_unlock(&out->engine->store);
    return slc_failed(packed) ? packed : hand_over(&out->wire, writer);
}

static slc_result write_world(slc_world *world, const slc_transfer_desc *transfer,
                              const slc_writer *writer) {
    SLC_REQUIRE(world);
    SLC_TRY(slc_writer_validate(writer));
    slc_heap *heap = &world->engine->heaps[HEAP_SCRATCH];
    world_writer out = {.engine = world->engine,
                        .store = &world->engine->store,
                        .wire = {.heap = heap, .doubles = POSITIONS_ARE_DOUBLES}};
    const slc_result result = pack_and_send(&out, transfer, writer);
    slc_object_writer_free(&out.objects, heap);
    slc_assets_free(&out.assets);
    array_free(heap, out.wire.data);
    return result;
}

slc_result slc_world_write_with(slc_world *world, const slc_transfer_desc *transfer,
                                const slc_writer *writer) {
    RETURN_IN_STANDARD_MODE(write_world(world, transfer, writer));
}

slc_result slc_world_write(slc_world *world, const slc_writer *writer) {
    return slc_world_write_with(world, NULL, writer);
}
