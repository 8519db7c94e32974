/* Creates shapes and group tables again from their entries. The shapes' own constructors check the
 * numbers; this file checks only that the bytes are there, and does so before it allocates. */
#include "engine/record/capture_objects.h"

#include "filters/groups.h"
#include "geometry/cooked/shape_record.h"

/* ---- Shapes as the first release wrote them ---- */

enum {
    SHAPE_HAS_MATERIALS = 1 << 0,
    SHAPE_HAS_HOLES = 1 << 1,
    SHAPE_TWO_SIDED = 1 << 2
};

typedef struct shape_reader {
    slc_wire *wire;
    const captured_object *objects;
    uint32_t material;
    uint32_t *words; /* array: the entry's long lists, unpacked */
    slc_compound_child *children;
} shape_reader;

static slc_result read_lists(shape_reader *reader, uint64_t word_count) {
    if (!wire_holds(reader->wire, word_count, 4)) {
        return wire_status(reader->wire);
    }
    if (!array_resize(reader->wire->heap, reader->words, (size_t)word_count + 1)) {
        return result_out_of_memory();
    }
    wire_words(reader->wire, reader->words, (size_t)word_count);
    return result_ok();
}

static slc_result read_hull(shape_reader *reader, slc_shape **shape) {
    slc_hull_desc desc = {.material = reader->material, .allocator = reader->wire->heap->allocator};
    wire_field(reader->wire, desc.point_count);
    SLC_TRY(read_lists(reader, 3 * (uint64_t)desc.point_count));
    desc.points = reader->words;
    return slc_shape_create_hull(&desc, shape);
}

static slc_result read_mesh(shape_reader *reader, slc_shape **shape) {
    slc_mesh_desc desc = {.material = reader->material, .allocator = reader->wire->heap->allocator};
    uint32_t flags = wire_u8(reader->wire, 0);
    wire_field(reader->wire, desc.vertex_count);
    wire_field(reader->wire, desc.triangle_count);
    uint64_t vertex_words = 3 * (uint64_t)desc.vertex_count;
    uint64_t mesh_words = vertex_words + 3 * (uint64_t)desc.triangle_count;
    bool has_materials = flags & SHAPE_HAS_MATERIALS;
    SLC_TRY(read_lists(reader, mesh_words + (has_materials ? desc.triangle_count : 0)));
    desc.vertices = reader->words;
    desc.triangles = reader->words + vertex_words;
    desc.materials = has_materials ? reader->words + mesh_words : NULL;
    desc.two_sided = flags & SHAPE_TWO_SIDED;
    return slc_shape_create_mesh(&desc, shape);
}

static slc_result read_height_field(shape_reader *reader, slc_shape **shape) {
    slc_wire *wire = reader->wire;
    slc_height_field_desc desc = {.material = reader->material, .allocator = wire->heap->allocator};
    uint32_t flags = wire_u8(wire, 0);
    wire_field(wire, desc.count_x);
    wire_field(wire, desc.count_z);
    wire_field(wire, desc.spacing_x);
    wire_field(wire, desc.spacing_z);
    uint64_t samples = (uint64_t)desc.count_x * desc.count_z;
    if (samples == 0 || !wire_holds(wire, samples, 4)) {
        return result_bad_capture("has a height field without its samples");
    }
    uint32_t cells = (desc.count_x - 1) * (desc.count_z - 1);
    bool has_materials = flags & SHAPE_HAS_MATERIALS;
    SLC_TRY(read_lists(reader, samples + (has_materials ? cells : 0)));
    desc.heights = (const void *)reader->words;
    desc.materials = has_materials ? reader->words + samples : NULL;
    desc.holes = flags & SHAPE_HAS_HOLES ? wire_take(wire, cells) : NULL;
    SLC_TRY(wire_status(wire));
    return slc_shape_create_height_field(&desc, shape);
}

static slc_result read_compound(shape_reader *reader, slc_shape **shape) {
    slc_wire *wire = reader->wire;
    slc_compound_desc desc = {.child_count = wire_u32(wire, 0), .allocator = wire->heap->allocator};
    for (uint32_t i = 0; i < desc.child_count; i++) {
        slc_compound_child child = {
            .shape = replay_find_object(reader->objects, wire_u32(wire, 0)).shape};
        wire_child(wire, &child);
        SLC_TRY(wire_status(wire));
        if (!array_push(wire->heap, reader->children, child)) {
            return result_out_of_memory();
        }
    }
    desc.children = reader->children;
    return slc_shape_create_compound(&desc, shape);
}

static slc_result read_shape(shape_reader *reader, slc_shape **shape) {
    slc_wire *wire = reader->wire;
    slc_allocator allocator = wire->heap->allocator;
    uint32_t type = wire_u8(wire, 0);
    reader->material = wire_u32(wire, 0);
    switch (type) {
    case SLC_SHAPE_SPHERE: {
        slc_sphere_desc desc = {.material = reader->material, .allocator = allocator};
        wire_field(wire, desc.radius);
        return slc_shape_create_sphere(&desc, shape);
    }
    case SLC_SHAPE_CAPSULE: {
        slc_capsule_desc desc = {.material = reader->material, .allocator = allocator};
        wire_field(wire, desc.radius);
        wire_field(wire, desc.half_height);
        return slc_shape_create_capsule(&desc, shape);
    }
    case SLC_SHAPE_BOX: {
        slc_box_desc desc = {.material = reader->material, .allocator = allocator};
        wire_field(wire, desc.half_size);
        return slc_shape_create_box(&desc, shape);
    }
    case SLC_SHAPE_PLANE: {
        slc_plane_desc desc = {.material = reader->material, .allocator = allocator};
        wire_field(wire, desc.normal);
        wire_field(wire, desc.offset);
        return slc_shape_create_plane(&desc, shape);
    }
    case SLC_SHAPE_HULL:
        return read_hull(reader, shape);
    case SLC_SHAPE_MESH:
        return read_mesh(reader, shape);
    case SLC_SHAPE_HEIGHT_FIELD:
        return read_height_field(reader, shape);
    case SLC_SHAPE_COMPOUND:
        return read_compound(reader, shape);
    default:
        return result_bad_capture("has a shape of an unknown type");
    }
}

/* ---- Objects ---- */

static slc_result keep(captured_object **objects, slc_heap *heap, captured_object object) {
    if (!array_push(heap, *objects, object)) {
        captured_object_release(&object);
        return result_out_of_memory();
    }
    return result_ok();
}

static slc_shape *find_shape(uint32_t number, const void *objects) {
    return replay_find_object(objects, number).shape;
}

slc_result slc_replay_read_shape(captured_object **objects, slc_wire *wire, uint32_t tag) {
    shape_reader reader = {.wire = wire, .objects = *objects};
    captured_object made = {0};
    const record_source source = {wire, find_shape, .context = *objects};
    const slc_result result = tag == TAG_SHAPE ? slc_shape_read_record(&source, &made.shape)
                                               : read_shape(&reader, &made.shape);
    array_free(wire->heap, reader.words);
    array_free(wire->heap, reader.children);
    return slc_failed(result) ? result : keep(objects, wire->heap, made);
}

static bool always_collide(const slc_group_question *question, void *context) {
    (void)question;
    (void)context;
    return true;
}

slc_result slc_replay_read_group_table(captured_object **objects, slc_wire *wire) {
    slc_group_table_desc desc = {.subgroup_count = wire_u32(wire, 0),
                                 .allocator = wire->heap->allocator};
    bool has_bits = wire_u8(wire, 0);
    uint64_t words = has_bits ? group_table_words(desc.subgroup_count) : 0;
    if (!wire_holds(wire, words, 8)) {
        return wire_status(wire);
    }
    desc.collide = has_bits ? NULL : always_collide;
    captured_object made = {0};
    SLC_TRY(slc_group_table_create(&desc, &made.table));
    for (uint64_t i = 0; i < words; i++) {
        made.table->disabled[i] = wire_u64(wire, 0);
    }
    return keep(objects, wire->heap, made);
}
