/* What the writer and the reader of worlds share. docs/world-format.md is the specification. */
#ifndef SLUICE_ENGINE_TRANSFER_WORLD_FORMAT_H
#define SLUICE_ENGINE_TRANSFER_WORLD_FORMAT_H

#include "engine/contacts/contact_wire.h"
#include "engine/record/capture_format.h"
#include "engine/transfer/hashes.h"
#include "filters/rules.h"

#include <sluice/netcode.h>

_Static_assert(SLC_COOKED_VERSION == 1 && SLC_CAPTURE_VERSION == 2,
               "a written world shares their encodings, so its version must follow theirs");

enum {
    WORLD_MAGIC_SIZE = 8,
    WORLD_VERSION_AT = 8,
    WORLD_FLAGS_AT = 12,
    WORLD_SIZE_AT = 16,
    WORLD_HEADER_SIZE = 24,
    WORLD_CHECKSUM_SIZE = 8
};

enum {
    WORLD_HAS_DOUBLES = 1 << 0,
    WORLD_WAS_SHIFTED = 1 << 1,
    WORLD_FLAG_KINDS = 4
};

/* Beside the capture's tags for rules, shapes and group tables. */
enum {
    TAG_OBJECTS_END = 0,
    TAG_CUSTOM_RULES = 64,
    TAG_NAMED_SHAPE = 65,
    TAG_NAMED_GROUP_TABLE = 66
};

/* The first byte of each slot. */
enum {
    ENTRY_HAS_BODY = 1 << 0,
    ENTRY_RESERVED = 1 << 1,
    ENTRY_HAS_CHANGES = 1 << 2,
    ENTRY_STAGED = 1 << 3,         /* only with a body */
    ENTRY_HAS_GENERATION = 1 << 4, /* only without: it is not that of the last vacant slot */
    ENTRY_KINDS = 32
};

/* Custom rules are the reader's own, and are compared by their answers about this many layers. */
#define MOST_SAMPLED_LAYERS 64u

static inline uint64_t hash_answers(const slc_rules *rules, const slc_layer *layers,
                                    uint32_t count) {
    uint64_t hash = count;
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = a; b < count; b++) {
            hash = hash_two(hash, slc_rules_allow(rules, layers[a], layers[b]),
                            slc_rules_response(rules, layers[a], layers[b]));
        }
    }
    return hash;
}

static inline void wire_settings(slc_wire *wire, contact_settings *settings, double origin[3]) {
    wire_field(wire, *settings);
    for (uint32_t axis = 0; axis < 3; axis++) {
        origin[axis] = double_from_bits(wire_u64(wire, double_bits(origin[axis])));
    }
}

_Static_assert(sizeof(contact_settings) == 24, "as the format says");

static inline slc_result result_bad_world(const char *reason) {
    return result_error(SLC_ERROR_BAD_FORMAT, "data", reason);
}

#endif
