#include "engine/record/pair_wire.h"

#define LEAST_PAIR_BYTES 8u

static bool has_left(const body_store *pending, uint32_t slot) {
    return pending && pending->changes[slot] & CHANGE_REPLACED;
}

static uint64_t *departed_user_data(const body_store *store, uint32_t slot) {
    return &slot_page(&store->slots, slot)->departed_user_data[page_index(slot)];
}

static void write_body(slc_wire *wire, slc_body body, const body_store *pending) {
    const uint32_t slot = slc_body_get_slot(body);
    wire_u32(wire, slot);
    if (has_left(pending, slot)) {
        wire_u32(wire, handle_generation(body));
        wire_u64(wire, *departed_user_data(pending, slot));
    }
}

void slc_pair_list_write(slc_wire *wire, slc_pair_list pairs, const body_store *pending) {
    wire_u32(wire, pairs.count);
    for (uint32_t i = 0; i < pairs.count; i++) {
        write_body(wire, pairs.items[i].a, pending);
        write_body(wire, pairs.items[i].b, pending);
    }
}

/* Null if there is no such body. */
static slc_body read_body(slc_wire *wire, const world_version *version, const body_store *pending) {
    const uint32_t slot = wire_u32(wire, 0);
    if (slot == 0 || slot >= version->slot_count) {
        return (slc_body){0};
    }
    uint32_t generation = version_generations(version)[slot];
    if (has_left(pending, slot)) {
        generation = wire_u32(wire, 0);
        *departed_user_data(pending, slot) = wire_u64(wire, 0);
    }
    return generation ? handle_of(slot, generation) : (slc_body){0};
}

slc_result slc_pair_list_read(slc_wire *wire, const world_version *version,
                              const body_store *pending, slc_pair **pairs) {
    const uint32_t count = wire_u32(wire, 0);
    if (!wire_holds(wire, count, LEAST_PAIR_BYTES)) {
        return wire_status(wire);
    }
    if (!array_reserve(wire->heap, *pairs, count)) {
        return result_out_of_memory();
    }
    uint64_t last_key = 0;
    for (uint32_t i = 0; i < count; i++) {
        slc_pair pair = {.a = read_body(wire, version, pending)};
        pair.b = read_body(wire, version, pending);
        const uint32_t a = slc_body_get_slot(pair.a), b = slc_body_get_slot(pair.b);
        const uint64_t key = (uint64_t)a << 32 | b;
        if (a == 0 || a >= b || key <= last_key) {
            return result_bad_capture("has a pair that is out of order, or is not of two bodies");
        }
        last_key = key;
        array_put(*pairs, pair);
    }
    return wire_status(wire);
}
