/* Numbers shapes and group tables, and writes them down. */
#include "engine/record/capture_objects.h"

#include "filters/groups.h"
#include "geometry/cooked/shape_record.h"

/* ---- The table ---- */

static uint64_t key_of(const captured_object *object) {
    return object->shape ? (uintptr_t)object->shape : (uintptr_t)object->table;
}

uint32_t slc_object_number(const slc_object_writer *objects, const void *address) {
    const uint32_t at = slc_key_index_find(&objects->addresses, (uintptr_t)address);
    return at == SLC_NO_INDEX ? 0 : objects->places[at].number;
}

uint32_t slc_object_remember(slc_object_writer *objects, slc_wire *wire, captured_object object) {
    const uint32_t count = array_length(objects->places);
    uint32_t at;
    if (!array_reserve(wire->heap, objects->places, count + 1) ||
        !slc_key_index_add(&objects->addresses, wire->heap, key_of(&object), &at)) {
        captured_object_release(&object);
        wire->failed = true;
        return 0;
    }
    object.number = ++objects->last_number;
    array_set_length(objects->places, max_u32(count, at + 1));
    objects->places[at] = object;
    return object.number;
}

void slc_capture_forget_unused(slc_object_writer *objects, slc_wire *wire) {
    for (uint32_t i = 0; i < array_length(objects->places); i++) {
        captured_object *object = &objects->places[i];
        if (!object->number) {
            continue;
        }
        /* Relaxed: at one, no other thread can reach it; the release that frees it orders the rest.
         */
        refcount *count = object->shape ? &object->shape->references : &object->table->references;
        if (atomic_load_explicit(count, memory_order_relaxed) == 1) {
            wire_u8(wire, TAG_FORGET);
            wire_u32(wire, object->number);
            slc_key_index_remove(&objects->addresses, key_of(object));
            captured_object_release(object);
        }
    }
}

void slc_object_writer_free(slc_object_writer *objects, slc_heap *heap) {
    for (uint32_t i = 0; i < array_length(objects->places); i++) {
        captured_object_release(&objects->places[i]);
    }
    array_free(heap, objects->places);
    slc_key_index_free(&objects->addresses, heap);
}

/* ---- Shapes ---- */

static uint32_t shape_number(const slc_shape *shape, const void *objects) {
    return slc_object_number(objects, shape);
}

/* A terrain that is dug every frame would otherwise be written whole every frame. */
static captured_object latest_forerunner(const slc_object_writer *objects, const slc_shape *shape) {
    captured_object latest = {0};
    const bool is_dug = shape->is_edited && shape->type == SLC_SHAPE_HEIGHT_FIELD;
    for (uint32_t i = 0; is_dug && i < array_length(objects->places); i++) {
        const captured_object *known = &objects->places[i];
        if (known->number > latest.number && slc_shape_follows_from(shape, known->shape)) {
            latest = *known;
        }
    }
    return latest;
}

uint32_t slc_capture_shape(slc_object_writer *objects, slc_wire *wire, slc_shape *shape) {
    const uint32_t number = shape ? slc_object_number(objects, shape) : 0;
    if (number || wire->failed || !shape) {
        return number;
    }
    for (uint32_t i = 0; slc_shape_held(shape, i); i++) {
        slc_capture_shape(objects, wire, slc_shape_held(shape, i));
    }
    if (shape->type == SLC_SHAPE_CUSTOM) {
        objects->lacks |= SLC_LACKS_CUSTOM_SHAPES;
    }
    wire_u8(wire, TAG_SHAPE);
    const captured_object older = latest_forerunner(objects, shape);
    if (older.shape) {
        slc_shape_write_changes(wire, shape, older.shape, older.number);
    } else {
        slc_shape_write_record(wire, shape, shape_number, objects);
    }
    slc_shape_retain(shape);
    return slc_object_remember(objects, wire, (captured_object){.shape = shape});
}

/* ---- Group tables ---- */

uint32_t slc_capture_group_table(slc_object_writer *objects, slc_wire *wire,
                                 slc_group_table *table) {
    uint32_t number = table ? slc_object_number(objects, table) : 0;
    if (number || !table) {
        return number;
    }
    wire_u8(wire, TAG_GROUP_TABLE);
    wire_u32(wire, table->subgroup_count);
    wire_u8(wire, !table->collide);
    if (table->collide) {
        objects->lacks |= SLC_LACKS_GROUP_CALLBACKS;
    }
    for (uint64_t i = 0; !table->collide && i < group_table_words(table->subgroup_count); i++) {
        wire_u64(wire, table->disabled[i]);
    }
    slc_group_table_retain(table);
    return slc_object_remember(objects, wire, (captured_object){.table = table});
}
