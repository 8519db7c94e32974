/* Little-endian values, packed into a growing buffer or unpacked from bytes that are not trusted.
 *
 * The wire_* calls work in both directions, so one function describes a structure for the writer
 * and the reader alike. The first failure sticks; after it nothing is packed, and reads give zeros.
 */
#ifndef SLUICE_BASE_WIRE_H
#define SLUICE_BASE_WIRE_H

#include "base/array.h"
#include "base/platform/compiler.h"
#include "base/position.h"
#include "base/result.h"

typedef struct slc_wire {
    slc_heap *heap;
    bool reading;
    bool doubles;  /* positions are doubles on the wire, whatever they are in this build */
    bool failed;   /* packing: memory ran out; unpacking: the bytes did */
    uint8_t *data; /* array, unless it is borrowed */
    size_t at;     /* where the next value goes or comes from */
    size_t borrowed_size;
} slc_wire;

/* Unpacks a host's bytes where they are. There is at least one, and nothing to free. */
static inline slc_wire wire_borrowing(slc_heap *heap, const uint8_t *bytes, size_t size) {
    return (slc_wire){heap, .reading = true, .data = (uint8_t *)bytes, .borrowed_size = size};
}

/* Unpacking: how many bytes are still to come. */
static inline size_t wire_left(const slc_wire *wire) {
    return (wire->borrowed_size ? wire->borrowed_size : array_length(wire->data)) - wire->at;
}

/* The bytes are spelt out, and compilers join them into one load or store. */
static inline uint32_t load_le32(const uint8_t *from) {
    return from[0] | (uint32_t)from[1] << 8 | (uint32_t)from[2] << 16 | (uint32_t)from[3] << 24;
}

static inline uint64_t load_le64(const uint8_t *from) {
    return load_le32(from) | (uint64_t)load_le32(from + 4) << 32;
}

static inline void store_le32(uint8_t *to, uint32_t value) {
    to[0] = (uint8_t)value;
    to[1] = (uint8_t)(value >> 8);
    to[2] = (uint8_t)(value >> 16);
    to[3] = (uint8_t)(value >> 24);
}

static inline void store_le64(uint8_t *to, uint64_t value) {
    store_le32(to, (uint32_t)value);
    store_le32(to + 4, (uint32_t)(value >> 32));
}

static inline slc_result result_bad_capture(const char *reason) {
    return result_error(SLC_ERROR_BAD_FORMAT, "capture", reason);
}

static inline slc_result wire_status(const slc_wire *wire) {
    if (!wire->failed) {
        return result_ok();
    }
    return wire->reading ? result_bad_capture("has a step that ends in the middle of an entry")
                         : result_out_of_memory();
}

/* Unpacking: whether `count` items of `size` bytes are still to come. Ask before allocating for
 * them. If they are not, the wire fails. */
static inline bool wire_holds(slc_wire *wire, uint64_t count, size_t size) {
    wire->failed |= count > wire_left(wire) / size;
    return !wire->failed;
}

/* Moves past `size` bytes and returns them, to fill or to read, until the next call. Null after a
 * failure. */
static inline uint8_t *wire_take(slc_wire *wire, size_t size) {
    if (wire->reading) {
        wire_holds(wire, size, 1);
    } else {
        wire->failed = wire->failed || !array_resize(wire->heap, wire->data, wire->at + size);
    }
    if (wire->failed || !wire->data) {
        return NULL;
    }
    wire->at += size;
    return wire->data + (wire->at - size);
}

/* `count` values of 32 bits, floats or integers. */
static inline void wire_words(slc_wire *wire, void *values, size_t count) {
    uint8_t *bytes = wire_take(wire, count * 4);
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        if (wire->reading) {
            word = bytes ? load_le32(bytes + i * 4) : 0;
            memcpy((char *)values + i * 4, &word, 4);
        } else if (bytes) {
            memcpy(&word, (char *)values + i * 4, 4);
            store_le32(bytes + i * 4, word);
        }
    }
}

/* A value or a struct that is made of such words alone. */
#define wire_field(wire, field) wire_words(wire, &(field), sizeof(field) / 4)

/* These pack `value`, or ignore it and unpack one. Either way they return what is on the wire. */
static inline uint8_t wire_u8(slc_wire *wire, uint32_t value) {
    uint8_t *byte = wire_take(wire, 1);
    if (!wire->reading && byte) {
        *byte = (uint8_t)value;
    }
    return byte ? *byte : 0;
}

static inline uint32_t wire_u32(slc_wire *wire, uint32_t value) {
    wire_field(wire, value);
    return value;
}

static inline uint64_t wire_u64(slc_wire *wire, uint64_t value) {
    uint32_t low = wire_u32(wire, (uint32_t)value);
    return low | (uint64_t)wire_u32(wire, (uint32_t)(value >> 32)) << 32;
}

static inline slc_coordinate wire_coordinate(slc_wire *wire, slc_coordinate value) {
    if (!wire->doubles) {
        return float_from_bits(wire_u32(wire, float_bits((float)value)));
    }
    return (slc_coordinate)double_from_bits(wire_u64(wire, double_bits(value)));
}

/* Use these for the world's types, and never wire_field. To unpack, pass a zeroed one. */
static inline void wire_position(slc_wire *wire, slc_position *position) {
    if (!wire->doubles && !POSITIONS_ARE_DOUBLES) {
        wire_field(wire, *position);
        return;
    }
    position->x = wire_coordinate(wire, position->x);
    position->y = wire_coordinate(wire, position->y);
    position->z = wire_coordinate(wire, position->z);
}

static inline void wire_pose(slc_wire *wire, slc_pose *pose) {
    wire_position(wire, &pose->position);
    wire_field(wire, pose->rotation);
}

static inline void wire_bounds(slc_wire *wire, slc_bounds *bounds) {
    wire_position(wire, &bounds->min);
    wire_position(wire, &bounds->max);
}

/* A string or null. One that is unpacked points into the wire's bytes. */
static inline const char *wire_text(slc_wire *wire, const char *text) {
    uint32_t size = wire_u32(wire, !wire->reading && text ? (uint32_t)strlen(text) + 1 : 0);
    uint8_t *bytes = size ? wire_take(wire, size) : NULL;
    if (!wire->reading) {
        return bytes && text ? memcpy(bytes, text, size) : NULL;
    }
    wire->failed |= bytes && bytes[size - 1] != 0;
    return wire->failed ? NULL : (const char *)bytes;
}

#endif
