/* Cooked files: a header, a table of shape records of which the last is the shape, and a checksum.
 */
#include "base/buffered_writer.h"
#include "base/hash.h"
#include "geometry/compound/compound.h"
#include "geometry/cooked/shape_record.h"

enum {
    MAGIC_SIZE = 8,
    VERSION_AT = 8,
    COUNT_AT = 12,
    SIZE_AT = 16,
    HEADER_SIZE = 24,
    CHECKSUM_SIZE = 8
};

/* Eight chains, so that the products overlap and it keeps up with memory. */
uint64_t slc_cooked_checksum(const uint8_t *bytes, size_t size) {
    uint64_t chains[8] = {0}, hash = size;
    size_t at = 0;
    for (; size - at >= sizeof chains; at += sizeof chains) {
        SLC_UNROLL
        for (uint32_t i = 0; i < 8; i++) {
            chains[i] = hash_combine(chains[i], load_le64(bytes + at + 8 * i));
        }
    }
    for (uint32_t i = 0; i < 8; i++) {
        hash = hash_combine(hash, chains[i]);
    }
    for (; at < size; at++) {
        hash = hash_combine(hash, bytes[at]);
    }
    return hash;
}

/* ---- Tables ---- */

static uint32_t number_in(const slc_shape *shape, const void *written) {
    return slc_key_index_find(written, (uintptr_t)shape) + 1;
}

slc_result slc_shape_table_write(slc_key_index *written, slc_wire *wire, const slc_shape *shape,
                                 uint32_t *number) {
    *number = number_in(shape, written);
    if (*number) {
        return result_ok();
    }
    if (shape->type == SLC_SHAPE_CUSTOM) {
        return result_error(SLC_ERROR_UNSUPPORTED, "shape",
                            "is or holds a custom shape, whose callbacks cannot be saved");
    }
    for (uint32_t i = 0; slc_shape_held(shape, i); i++) {
        SLC_TRY(slc_shape_table_write(written, wire, slc_shape_held(shape, i), number));
    }
    slc_shape_write_record(wire, shape, number_in, written);
    if (wire->failed || !slc_key_index_add(written, wire->heap, (uintptr_t)shape, number)) {
        return result_out_of_memory();
    }
    ++*number;
    return result_ok();
}

static slc_shape *find_in(uint32_t number, const void *context) {
    slc_shape *const *table = context;
    return number - 1 < array_length(table) ? table[number - 1] : NULL;
}

slc_result slc_shape_table_read(slc_shape ***table, slc_wire *wire, uint32_t count, bool in_place) {
    for (uint32_t i = 0; i < count; i++) {
        if (!array_reserve(wire->heap, *table, (size_t)i + 1)) {
            return result_out_of_memory();
        }
        slc_shape *shape;
        SLC_TRY(slc_shape_read_record(&(record_source){wire, find_in, *table, in_place}, &shape));
        array_put(*table, shape);
    }
    return result_ok();
}

slc_result slc_shape_table_check_parts(slc_shape *const *table, const slc_load_desc *desc) {
    const size_t listed = desc->size / CHILD_RECORD_SIZE;
    const size_t usual = listed > SLC_DEFAULT_MAX_PARTS ? listed : SLC_DEFAULT_MAX_PARTS;
    for (uint32_t i = 0; i < array_length(table); i++) {
        if (shape_part_count(table[i]) > (desc->max_parts ? desc->max_parts : usual)) {
            return result_error(
                SLC_ERROR_LIMIT, "max_parts",
                "is below the parts of a compound; raise it if the data is trusted");
        }
    }
    return result_ok();
}

void slc_shape_table_free(slc_shape ***table, slc_heap *heap) {
    for (uint32_t i = 0; i < array_length(*table); i++) {
        slc_shape_release((*table)[i]);
    }
    array_free(heap, *table);
}

/* ---- Saving ---- */

static slc_result write_file(slc_wire *wire, slc_key_index *written, const slc_shape *shape,
                             const slc_writer *writer) {
    uint32_t count;
    (void)wire_take(wire, HEADER_SIZE);
    SLC_TRY(slc_shape_table_write(written, wire, shape, &count));
    uint8_t *checksum = wire_take(wire, CHECKSUM_SIZE);
    if (!checksum) {
        return result_out_of_memory();
    }
    memcpy(wire->data, SLC_COOKED_MAGIC, MAGIC_SIZE);
    store_le32(wire->data + VERSION_AT, SLC_COOKED_VERSION);
    store_le32(wire->data + COUNT_AT, count);
    store_le64(wire->data + SIZE_AT, wire->at);
    store_le64(checksum, slc_cooked_checksum(wire->data, wire->at - CHECKSUM_SIZE));
    buffered_writer output;
    slc_buffered_writer_open(&output, writer);
    slc_buffered_writer_put(&output, wire->data, wire->at);
    return slc_buffered_writer_flush(&output);
}

static slc_result save(const slc_shape *shape, const slc_writer *writer) {
    SLC_REQUIRE(shape);
    SLC_TRY(slc_writer_validate(writer));
    slc_heap heap;
    SLC_TRY(slc_heap_init(&heap, &shape->heap.allocator));
    slc_wire wire = {.heap = &heap};
    slc_key_index written = {0};
    const slc_result result = write_file(&wire, &written, shape, writer);
    slc_key_index_free(&written, &heap);
    array_free(&heap, wire.data);
    return result;
}

slc_result slc_shape_save(const slc_shape *shape, const slc_writer *writer) {
    RETURN_IN_STANDARD_MODE(save(shape, writer));
}

/* ---- Loading ---- */

static slc_result check_file(const uint8_t *bytes, size_t size) {
    if (size > 0 && memcmp(bytes, SLC_COOKED_MAGIC, size < MAGIC_SIZE ? size : MAGIC_SIZE) != 0) {
        return result_bad_shape_bytes("is not a cooked shape");
    }
    if (size >= COUNT_AT && load_le32(bytes + VERSION_AT) > SLC_COOKED_VERSION) {
        return result_at(
            result_error(SLC_ERROR_NEWER_FORMAT, "data", "was cooked by a newer release of Sluice"),
            load_le32(bytes + VERSION_AT));
    }
    if (size < HEADER_SIZE + CHECKSUM_SIZE || load_le64(bytes + SIZE_AT) > size) {
        return result_bad_shape_bytes("is cut short");
    }
    if (load_le64(bytes + SIZE_AT) < size) {
        return result_bad_shape_bytes("is longer than its header says");
    }
    if (load_le64(bytes + size - CHECKSUM_SIZE) !=
        slc_cooked_checksum(bytes, size - CHECKSUM_SIZE)) {
        return result_bad_shape_bytes("is damaged: its checksum is wrong");
    }
    if (load_le32(bytes + VERSION_AT) == 0 || load_le32(bytes + COUNT_AT) == 0) {
        return result_bad_shape_bytes("has a header with no version or no shapes");
    }
    return result_ok();
}

slc_result slc_load_desc_check_data(const slc_load_desc *desc) {
    if (!desc->data && desc->size > 0) {
        return result_null("data");
    }
    if (desc->in_place && (uintptr_t)desc->data % SLC_IN_PLACE_ALIGNMENT != 0) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "data",
                            "is not aligned to 64 bytes, as in_place needs");
    }
    return result_ok();
}

static slc_result load(const slc_load_desc *desc, slc_shape **shape) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(shape);
    SLC_TRY(slc_load_desc_check_data(desc));
    slc_heap heap;
    SLC_TRY(slc_heap_init(&heap, &desc->allocator));
    const uint8_t *bytes = desc->data;
    SLC_TRY(check_file(bytes, desc->size));
    const uint32_t count = load_le32(bytes + COUNT_AT);
    slc_wire wire = wire_borrowing(&heap, bytes, desc->size - CHECKSUM_SIZE);
    wire.at = HEADER_SIZE;
    slc_shape **table = NULL;
    slc_result result = slc_shape_table_read(&table, &wire, count, desc->in_place);
    if (!slc_failed(result) && wire_left(&wire) > 0) {
        result = result_bad_shape_bytes("has bytes after its last shape");
    }
    if (!slc_failed(result)) {
        result = slc_shape_table_check_parts(table, desc);
    }
    if (!slc_failed(result)) {
        *shape = array_pop(table);
    }
    slc_shape_table_free(&table, &heap);
    return result;
}

slc_result slc_shape_load(const slc_load_desc *desc, slc_shape **shape) {
    RETURN_IN_STANDARD_MODE(load(desc, shape));
}
