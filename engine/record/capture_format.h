/* What the writer and the reader of captures share. docs/capture-format.md is the specification. */
#ifndef SLUICE_ENGINE_RECORD_CAPTURE_FORMAT_H
#define SLUICE_ENGINE_RECORD_CAPTURE_FORMAT_H

#include "base/wire.h"

#include <sluice/capture.h>
#include <sluice/contact.h>

enum {
    CAPTURE_MAGIC_SIZE = 8,
    FIRST_HEADER_SIZE = 16,   /* the magic, the version and the world's margin */
    CAPTURE_HEADER_SIZE = 24, /* from version 2, also its contact tolerance and manifold limit */
    RECORD_HEAD_SIZE = 8,     /* the size and its complement */
    RECORD_TAIL_SIZE = 8      /* the checksum */
};

/* Set in the header's version. */
#define CAPTURE_HAS_DOUBLES 0x80000000u

/* A record is one step, or its queries: entries, each of which starts with one of these bytes. */
typedef enum capture_tag {
    TAG_SHIFT = 1,
    TAG_RULES = 2,
    TAG_SHAPE_DESC = 3, /* as the first release wrote a shape */
    TAG_GROUP_TABLE = 4,
    TAG_FORGET = 5,
    TAG_VACANT = 6,
    TAG_BODY = 7,
    TAG_MOVE = 8,
    TAG_EXCLUDE = 9,
    TAG_STEP = 10,
    TAG_HISTORY = 11,
    /* These two, and shapes, make up a record of queries. */
    TAG_QUERY = 12,
    TAG_QUERIES_END = 13,
    TAG_SHAPE = 14
} capture_tag;

/* What happened to a slot that its state at the step may not show. */
enum {
    HISTORY_MOVED = 1 << 0,
    HISTORY_RESHAPED = 1 << 1,
    HISTORY_DEPARTED = 1 << 2,
    HISTORY_EDITED = 1 << 3,
    HISTORY_KINDS = 16
};

enum {
    PLACE_POSE = 1 << 0,
    PLACE_STRETCHED = 1 << 1,
    PLACE_KINDS = 4
};

/* Where a body is for one step. */
typedef struct captured_place {
    uint32_t kind; /* PLACE_* */
    union {
        slc_pose pose;
        slc_bounds bounds;
    };
    slc_vec3 displacement;
} captured_place;

/* The rest of a body. The desc's pointers and place are not on the wire. */
typedef struct captured_body {
    uint32_t generation;
    uint32_t shape, group_table; /* object numbers, or zero */
    slc_body_desc desc;
} captured_body;

enum {
    STEP_WHOLE = 1 << 0,
    /* The origin has been shifted, which rounded the positions and kept the results. So those of
     * bodies at rest may not be what their positions give. */
    STEP_SHIFTED = 1 << 1,
    STEP_HAS_CONTACTS = 1 << 4, /* the contact stage's state follows the step's entry */
    STEP_TIMED = 1 << 2,
    STEP_HAS_QUERIES = 1 << 3 /* the next record holds them */
};

typedef struct captured_step {
    uint64_t number;
    uint32_t flags; /* STEP_* */
    uint32_t lacks;
    uint32_t pair_limit;
    uint64_t pair_hash, contact_hash;
    uint64_t nanoseconds; /* with STEP_TIMED */
} captured_step;

static inline void wire_place(slc_wire *wire, captured_place *place) {
    place->kind = wire_u8(wire, place->kind);
    if (place->kind & PLACE_POSE) {
        wire_pose(wire, &place->pose);
    } else {
        wire_bounds(wire, &place->bounds);
    }
    if (place->kind & PLACE_STRETCHED) {
        wire_field(wire, place->displacement);
    }
}

/* To unpack, pass a zeroed one. */
void slc_wire_body(slc_wire *wire, captured_body *body);
void slc_wire_step(slc_wire *wire, captured_step *step);

uint64_t slc_capture_checksum(const uint8_t *bytes, size_t size);
uint64_t slc_capture_hash_pairs(slc_pair_list pairs);

/* Unless `doubles`, it covers the points as rounded to floats. */
uint64_t slc_capture_hash_contacts(slc_contact_list contacts, bool doubles);

/* A bit for each slot, from the lowest of the first byte. */
typedef struct changed_slots {
    const uint8_t *bits;
    uint32_t size; /* in bytes */
} changed_slots;

typedef struct changed_hashes {
    uint64_t pairs, touching;
} changed_hashes;

/* Of the handles in those pairs and contacts that have a changed body. */
changed_hashes slc_capture_hash_changed(slc_pair_list pairs, slc_contact_list contacts,
                                        changed_slots changed);

#endif
