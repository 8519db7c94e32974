/* Numbers shapes and group tables, and writes them down. */
#include "engine/record/capture_objects.h"

#include "base/validate.h"
#include "filters/groups.h"
#include "geometry/core/shape.h"

#define THINNEST_STAND_IN 1e-6f

/* ---- The table ---- */

static uint64_t key_of(const captured_object *object) {
    return object->shape ? (uintptr_t)object->shape : (uintptr_t)object->table;
}

static uint32_t known_number(const slc_object_writer *objects, const void *address) {
    const uint32_t at = slc_key_index_find(&objects->addresses, (uintptr_t)address);
    return at == SLC_NO_INDEX ? 0 : objects->places[at].number;
}

/* Takes over the caller's reference. */
static uint32_t remember(slc_object_writer *objects, slc_wire *wire, captured_object object) {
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

/* `count` elements of `words` words each. */
static void put_array(slc_wire *wire, const void *first, size_t stride, size_t words,
                      size_t count) {
    for (size_t i = 0; first && i < count; i++) {
        wire_words(wire, (void *)strided_at(first, stride, words * 4, i), words);
    }
}

static void put_mesh(slc_wire *wire, const slc_mesh_desc *mesh) {
    wire_u8(wire, (mesh->materials ? SHAPE_HAS_MATERIALS : 0u) |
                      (mesh->two_sided ? SHAPE_TWO_SIDED : 0u));
    wire_u32(wire, mesh->vertex_count);
    wire_u32(wire, mesh->triangle_count);
    put_array(wire, mesh->vertices, mesh->vertex_stride, 3, mesh->vertex_count);
    put_array(wire, mesh->triangles, mesh->triangle_stride, 3, mesh->triangle_count);
    put_array(wire, mesh->materials, 0, 1, mesh->triangle_count);
}

static void put_height_field(slc_wire *wire, slc_height_field_desc *field) {
    size_t cells = (size_t)(field->count_x - 1) * (field->count_z - 1);
    wire_u8(wire,
            (field->materials ? SHAPE_HAS_MATERIALS : 0u) | (field->holes ? SHAPE_HAS_HOLES : 0u));
    wire_field(wire, field->count_x);
    wire_field(wire, field->count_z);
    wire_field(wire, field->spacing_x);
    wire_field(wire, field->spacing_z);
    put_array(wire, field->heights, 0, 1, (size_t)field->count_x * field->count_z);
    put_array(wire, field->materials, 0, 1, cells);
    for (size_t i = 0; field->holes && i < cells; i++) {
        wire_u8(wire, field->holes[i]);
    }
}

static void put_compound(const slc_object_writer *objects, slc_wire *wire,
                         const slc_compound_desc *compound) {
    wire_u32(wire, compound->child_count);
    for (uint32_t i = 0; i < compound->child_count; i++) {
        slc_compound_child child = compound->children[i];
        wire_u32(wire, known_number(objects, child.shape));
        wire_child(wire, &child);
    }
}

static void put_shape(const slc_object_writer *objects, slc_wire *wire, slc_shape_info *info) {
    switch (info->type) {
    case SLC_SHAPE_SPHERE:
        wire_field(wire, info->sphere.radius);
        break;
    case SLC_SHAPE_CAPSULE:
        wire_field(wire, info->capsule.radius);
        wire_field(wire, info->capsule.half_height);
        break;
    case SLC_SHAPE_BOX:
    case SLC_SHAPE_CUSTOM:
        wire_field(wire, info->box.half_size);
        break;
    case SLC_SHAPE_HULL:
        wire_u32(wire, info->hull.point_count);
        put_array(wire, info->hull.points, info->hull.point_stride, 3, info->hull.point_count);
        break;
    case SLC_SHAPE_PLANE:
        wire_field(wire, info->plane.normal);
        wire_field(wire, info->plane.offset);
        break;
    case SLC_SHAPE_MESH:
        put_mesh(wire, &info->mesh);
        break;
    case SLC_SHAPE_HEIGHT_FIELD:
        put_height_field(wire, &info->height_field);
        break;
    case SLC_SHAPE_COMPOUND:
        put_compound(objects, wire, &info->compound);
        break;
    default:
        break;
    }
}

uint32_t slc_capture_shape(slc_object_writer *objects, slc_wire *wire, slc_shape *shape) {
    uint32_t number = shape ? known_number(objects, shape) : 0;
    slc_shape_info info;
    if (number || wire->failed || !shape || slc_failed(slc_shape_get_info(shape, &info))) {
        return number;
    }
    for (uint32_t i = 0; info.type == SLC_SHAPE_COMPOUND && i < info.compound.child_count; i++) {
        slc_capture_shape(objects, wire, info.compound.children[i].shape);
    }
    if (info.type == SLC_SHAPE_CUSTOM) {
        objects->lacks |= SLC_LACKS_CUSTOM_SHAPES;
        info.type = SLC_SHAPE_BOX;
        /* A custom shape may be flat, and a box may not. */
        info.box.half_size = v3_max(v3_max(v3_abs(position_rounded(info.local_bounds.min)),
                                           v3_abs(position_rounded(info.local_bounds.max))),
                                    v3_splat(THINNEST_STAND_IN));
    }
    wire_u8(wire, TAG_SHAPE);
    wire_u8(wire, info.type);
    wire_u32(wire, shape->material);
    put_shape(objects, wire, &info);
    slc_shape_retain(shape);
    return remember(objects, wire, (captured_object){.shape = shape});
}

/* ---- Group tables ---- */

uint32_t slc_capture_group_table(slc_object_writer *objects, slc_wire *wire,
                                 slc_group_table *table) {
    uint32_t number = table ? known_number(objects, table) : 0;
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
    return remember(objects, wire, (captured_object){.table = table});
}
