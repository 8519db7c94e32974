/* One shape as a record on a wire, and tables of them. Cooked files and captures share these.
 * Records go by number, from 1, and one refers only to earlier ones, so there are no cycles. */
#ifndef SLUICE_GEOMETRY_COOKED_SHAPE_RECORD_H
#define SLUICE_GEOMETRY_COOKED_SHAPE_RECORD_H

#include "base/key_index.h"
#include "base/wire.h"
#include "geometry/core/shape.h"

#include <sluice/cooked.h>

#define CHILD_RECORD_SIZE 76u

static inline slc_result result_bad_shape_bytes(const char *reason) {
    return result_error(SLC_ERROR_BAD_FORMAT, "data", reason);
}

/* The shapes that a shape holds, which must have records before its own. Null after the last. */
slc_shape *slc_shape_held(const slc_shape *shape, uint32_t index);

typedef uint32_t shape_number_fn(const slc_shape *held, const void *context);

/* A custom shape is written as a box around it. A surface's bytes are aligned from the start of the
 * wire. */
void slc_shape_write_record(slc_wire *wire, const slc_shape *shape, shape_number_fn *number_of,
                            const void *context);

/* Whether `shape` is an edited height field that can be written as its changes from `older`. */
bool slc_shape_follows_from(const slc_shape *shape, const slc_shape *older);

/* Then this takes the place of its record, with only the blocks that the two do not share. */
void slc_shape_write_changes(slc_wire *wire, const slc_shape *shape, const slc_shape *older,
                             uint32_t older_number);

typedef struct record_source {
    slc_wire *wire; /* its heap's allocator is the new shape's */
    slc_shape *(*find)(uint32_t number, const void *context); /* null if there is none */
    const void *context;
    bool in_place;
} record_source;

/* Whatever is wrong with the bytes is BAD_FORMAT. */
slc_result slc_shape_read_record(const record_source *source, slc_shape **shape);

/* The fields that a child had in the first release, but for its shape. */
static inline void wire_child(slc_wire *wire, slc_compound_child *child) {
    wire_field(wire, child->position);
    wire_field(wire, child->rotation);
    wire_field(wire, child->flags);
    wire_field(wire, child->bits);
    wire_field(wire, child->words);
    wire_field(wire, child->material);
}

/* ---- Tables ---- */

/* Writes the records that `shape` still needs, and gives its number. `written` starts zeroed, holds
 * the addresses of the shapes so far, and is on the wire's heap; its count is that of the records.
 */
slc_result slc_shape_table_write(slc_key_index *written, slc_wire *wire, const slc_shape *shape,
                                 uint32_t *number);

/* Reads `count` records into an array that starts null, where number n has index n - 1. Free it
 * whatever the result. */
slc_result slc_shape_table_read(slc_shape ***table, slc_wire *wire, uint32_t count, bool in_place);
slc_result slc_shape_table_check_parts(slc_shape *const *table, const slc_load_desc *desc);
void slc_shape_table_free(slc_shape ***table, slc_heap *heap);

/* Refuses null bytes, and bytes that cannot be used in place as the desc asks. */
slc_result slc_load_desc_check_data(const slc_load_desc *desc);

/* The checksum of a cooked file. */
uint64_t slc_cooked_checksum(const uint8_t *bytes, size_t size);

#endif
