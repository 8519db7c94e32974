/* The layout of a body and of a step's summary, and the format's hashes. */
#include "engine/record/capture_format.h"

#include "base/hash.h"

static bool has_extras(const captured_body *body) {
    static const slc_body_desc none;
    const slc_body_desc *desc = &body->desc;
    return desc->group.id || desc->group.subgroup || body->group_table || desc->solver_bits.group ||
           desc->solver_bits.mask || memcmp(&desc->words, &none.words, sizeof none.words) != 0 ||
           memcmp(&desc->surface, &none.surface, sizeof none.surface) != 0 || desc->margin != 0 ||
           desc->dominance;
}

void slc_wire_body(slc_wire *wire, captured_body *body) {
    slc_body_desc *desc = &body->desc;
    wire_field(wire, body->generation);
    wire_field(wire, body->shape);
    desc->layer = wire_u64(wire, desc->layer);
    desc->user_data = wire_u64(wire, desc->user_data);
    wire_field(wire, desc->flags);
    desc->motion = (slc_motion)wire_u8(wire, desc->motion);
    if (!wire_u8(wire, has_extras(body))) {
        return;
    }
    wire_field(wire, desc->group.id);
    wire_field(wire, desc->group.subgroup);
    wire_field(wire, body->group_table);
    wire_field(wire, desc->solver_bits);
    wire_field(wire, desc->words);
    wire_field(wire, desc->surface.friction);
    wire_field(wire, desc->surface.restitution);
    desc->surface.friction_combine = (slc_combine)wire_u8(wire, desc->surface.friction_combine);
    desc->surface.restitution_combine =
        (slc_combine)wire_u8(wire, desc->surface.restitution_combine);
    wire_field(wire, desc->margin);
    wire_field(wire, desc->dominance);
}

void slc_wire_step(slc_wire *wire, captured_step *step) {
    step->number = wire_u64(wire, step->number);
    wire_field(wire, step->flags);
    wire_field(wire, step->lacks);
    wire_field(wire, step->pair_limit);
    step->pair_hash = wire_u64(wire, step->pair_hash);
    step->contact_hash = wire_u64(wire, step->contact_hash);
    if (step->flags & STEP_TIMED) {
        step->nanoseconds = wire_u64(wire, step->nanoseconds);
    }
}

static uint64_t hash_combine_halves(uint64_t hash, uint32_t low, uint32_t high) {
    return hash_combine(hash, low | (uint64_t)high << 32);
}

static uint64_t hash_vector(uint64_t hash, slc_vec3 v, uint32_t extra) {
    hash = hash_combine_halves(hash, float_bits(v.x), float_bits(v.y));
    return hash_combine_halves(hash, float_bits(v.z), extra);
}

uint64_t slc_capture_checksum(const uint8_t *bytes, size_t size) {
    uint64_t hash = size;
    size_t at = 0;
    for (; at + 8 <= size; at += 8) {
        hash = hash_combine(hash, load_le64(bytes + at));
    }
    for (; at < size; at++) {
        hash = hash_combine(hash, bytes[at]);
    }
    return hash;
}

uint64_t slc_capture_hash_pairs(slc_pair_list pairs) {
    uint64_t hash = pairs.count;
    for (uint32_t i = 0; i < pairs.count; i++) {
        hash = hash_combine(hash_combine(hash, pairs.items[i].a.id), pairs.items[i].b.id);
    }
    return hash;
}

static uint64_t hash_position(uint64_t hash, slc_position place, uint32_t extra, bool doubles) {
    for (uint32_t axis = 0; doubles && axis < 3; axis++) {
        hash = hash_combine(hash, double_bits(position_axis(place, axis)));
    }
    return hash_vector(hash, position_rounded(place), extra);
}

/* Leaves out what depends on earlier steps or on the host: flags, values and warm starts. */
static uint64_t hash_manifold(uint64_t hash, const slc_manifold *manifold, bool doubles) {
    hash = hash_combine_halves(hash, manifold->sub_shape_a, manifold->sub_shape_b);
    hash = hash_combine_halves(hash, manifold->material_a, manifold->material_b);
    hash = hash_combine_halves(hash, float_bits(manifold->friction),
                               float_bits(manifold->restitution));
    hash = hash_vector(hash, manifold->normal, manifold->response);
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        const slc_contact_point *point = &manifold->points[i];
        hash = hash_position(hash, point->on_a, float_bits(point->distance), doubles);
        hash = hash_position(hash, point->on_b, point->triangle, doubles);
    }
    return hash;
}

uint64_t slc_capture_hash_contacts(slc_contact_list contacts, bool doubles) {
    uint64_t hash = contacts.count;
    for (uint32_t i = 0; i < contacts.count; i++) {
        const slc_contact *contact = &contacts.items[i];
        hash = hash_combine(hash_combine(hash, contact->a.id), contact->b.id);
        for (uint32_t m = 0; m < contact->manifold_count; m++) {
            hash = hash_manifold(hash, &contact->manifolds[m], doubles);
        }
    }
    return hash;
}

static bool has_changed(changed_slots changed, slc_body body) {
    const uint32_t slot = slc_body_get_slot(body);
    return slot / 8 < changed.size && changed.bits[slot / 8] >> slot % 8 & 1;
}

static uint64_t hash_if_changed(uint64_t hash, changed_slots changed, slc_body a, slc_body b) {
    return has_changed(changed, a) || has_changed(changed, b)
               ? hash_combine(hash_combine(hash, a.id), b.id)
               : hash;
}

changed_hashes slc_capture_hash_changed(slc_pair_list pairs, slc_contact_list contacts,
                                        changed_slots changed) {
    changed_hashes hashes = {0};
    for (uint32_t i = 0; i < pairs.count; i++) {
        hashes.pairs = hash_if_changed(hashes.pairs, changed, pairs.items[i].a, pairs.items[i].b);
    }
    for (uint32_t i = 0; i < contacts.count; i++) {
        const slc_contact *contact = &contacts.items[i];
        hashes.touching = hash_if_changed(hashes.touching, changed, contact->a, contact->b);
    }
    return hashes;
}
