/* The shapes and group tables of a capture. Each is written once, before its first use, and from
 * then on goes by its number. They are numbered together, from 1. */
#ifndef SLUICE_ENGINE_RECORD_CAPTURE_OBJECTS_H
#define SLUICE_ENGINE_RECORD_CAPTURE_OBJECTS_H

#include "base/key_index.h"
#include "engine/record/capture_format.h"

/* A counted reference to one of the two, or to neither. */
typedef struct captured_object {
    slc_shape *shape;
    slc_group_table *table;
    uint32_t number;
} captured_object;

static inline void captured_object_release(captured_object *object) {
    slc_shape_release(object->shape);
    slc_group_table_release(object->table);
    *object = (captured_object){0};
}

/* ---- Writing ---- */

/* Holds a reference to each object, so that no other can take its address. Zeroed, it is empty. */
typedef struct slc_object_writer {
    slc_key_index addresses;
    captured_object *places; /* array: by `addresses` */
    uint32_t last_number;
    uint32_t lacks;
} slc_object_writer;

/* These write the object if it is new, and return its number. Null has zero. */
uint32_t slc_capture_shape(slc_object_writer *objects, slc_wire *wire, slc_shape *shape);
uint32_t slc_capture_group_table(slc_object_writer *objects, slc_wire *wire,
                                 slc_group_table *table);

/* Zero for a shape or a table that has not been written. */
uint32_t slc_object_number(const slc_object_writer *objects, const void *address);

/* Numbers an object that the caller has written in its own way, and takes over a reference. */
uint32_t slc_object_remember(slc_object_writer *objects, slc_wire *wire, captured_object object);

/* Lets go of the objects that nothing else holds, and writes that down. */
void slc_capture_forget_unused(slc_object_writer *objects, slc_wire *wire);

void slc_object_writer_free(slc_object_writer *objects, slc_heap *heap);

/* ---- Reading: `objects` is an array in which number n has index n - 1 ---- */

/* `tag` is TAG_SHAPE or TAG_SHAPE_DESC. */
slc_result slc_replay_read_shape(captured_object **objects, slc_wire *wire, uint32_t tag);
slc_result slc_replay_read_group_table(captured_object **objects, slc_wire *wire);

/* Gives neither object for zero, or for a number that is unknown or forgotten. */
static inline captured_object replay_find_object(const captured_object *objects, uint32_t number) {
    return number - 1 < array_length(objects) ? objects[number - 1] : (captured_object){0};
}

/* The 64-bit words of a table's triangle of bits. */
static inline uint64_t group_table_words(uint64_t subgroup_count) {
    return (subgroup_count * (subgroup_count - 1) / 2 + 63) / 64;
}

#endif
