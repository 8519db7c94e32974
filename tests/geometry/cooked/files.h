/* Cooked files in memory, aligned so that they can be used in place. */
#ifndef SLUICE_TESTS_GEOMETRY_COOKED_FILES_H
#define SLUICE_TESTS_GEOMETRY_COOKED_FILES_H

#include "geometry/cooked/shape_record.h"
#include "tests/support/shape_zoo.h"
#include "tests/support/tape.h"

/* The block is exactly as long as the file, so that a sanitizer sees any read past it. */
typedef struct cooked_file {
    uint8_t *bytes;
    size_t size;
    slc_heap heap;
} cooked_file;

static inline cooked_file cooked_file_of(const void *bytes, size_t size) {
    cooked_file file = {.size = size};
    assert_ok(slc_heap_init(&file.heap, &(slc_allocator){0}));
    file.bytes = slc_heap_allocate(&file.heap, size);
    cr_assert(file.bytes != NULL);
    memcpy(file.bytes, bytes, size);
    return file;
}

static inline void cooked_file_free(cooked_file *file) {
    slc_heap_release(&file->heap, file->bytes, file->size);
}

static inline cooked_file cook(const slc_shape *shape) {
    tape written = {0};
    assert_ok(slc_shape_save(shape, &(slc_writer){tape_write, &written}));
    const cooked_file file = cooked_file_of(written.bytes, written.size);
    free(written.bytes);
    return file;
}

static inline slc_shape *load_file(const cooked_file *file, bool in_place) {
    slc_shape *shape = NULL;
    assert_ok(
        slc_shape_load(&(slc_load_desc){file->bytes, file->size, .in_place = in_place}, &shape));
    return shape;
}

/* A compound of every kind. */
static inline slc_shape *zoo_in_one(void) {
    slc_compound_child children[ZOO_KINDS];
    for (zoo_kind kind = 0; kind < ZOO_KINDS; kind++) {
        children[kind] = (slc_compound_child){zoo_shape(kind), .position = {(float)kind, 0, 0}};
    }
    return new_compound(children, ZOO_KINDS);
}

#endif
