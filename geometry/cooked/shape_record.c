/* Writes and reads shape records. Meshes and height fields are stored as they lie in memory. Every
 * other shape is stored as its desc and created again, so its own constructor checks the numbers.
 */
#include "geometry/cooked/shape_record.h"

#include "geometry/compound/compound.h"
#include "geometry/primitives/hull_build.h"
#include "geometry/triangles/surface_bytes.h"

#define THINNEST_STAND_IN 1e-6f

enum {
    RECORD_EDITED = 1 << 0,
    RECORD_CHANGES = 1 << 1, /* of a height field, from an earlier one */
    ALL_RECORD_FLAGS = 3
};

/* ---- Both ways ---- */

/* The kinds that a few numbers describe. */
static void wire_numbers(slc_wire *wire, slc_shape_info *info) {
    float *const fields[SHAPE_KIND_COUNT][4] = {
        [SLC_SHAPE_SPHERE] = {&info->sphere.radius},
        [SLC_SHAPE_CAPSULE] = {&info->capsule.radius, &info->capsule.half_height},
        [SLC_SHAPE_BOX] = {&info->box.half_size.x, &info->box.half_size.y, &info->box.half_size.z,
                           &info->box.rounding},
        [SLC_SHAPE_HULL] = {&info->hull.rounding, &info->hull_error},
        [SLC_SHAPE_PLANE] = {&info->plane.normal.x, &info->plane.normal.y, &info->plane.normal.z,
                             &info->plane.offset},
        [SLC_SHAPE_CYLINDER] = {&info->cylinder.radius, &info->cylinder.half_height,
                                &info->cylinder.rounding},
        [SLC_SHAPE_CONE] = {&info->cone.radius, &info->cone.half_height, &info->cone.rounding},
        [SLC_SHAPE_TAPERED_CYLINDER] = {&info->tapered_cylinder.bottom_radius,
                                        &info->tapered_cylinder.top_radius,
                                        &info->tapered_cylinder.half_height,
                                        &info->tapered_cylinder.rounding},
        [SLC_SHAPE_TAPERED_CAPSULE] = {&info->tapered_capsule.bottom_radius,
                                       &info->tapered_capsule.top_radius,
                                       &info->tapered_capsule.half_height},
        [SLC_SHAPE_SCALED] = {&info->scaled.scale.x, &info->scaled.scale.y, &info->scaled.scale.z}};
    for (uint32_t i = 0; i < 4 && fields[info->type][i]; i++) {
        wire_words(wire, fields[info->type][i], 1);
    }
}

/* All of a child but its shape. */
static void wire_whole_child(slc_wire *wire, slc_compound_child *child) {
    wire_child(wire, child);
    wire_field(wire, child->skipped_ids);
    child->user_data = wire_u64(wire, child->user_data);
}

static size_t padding_at(const slc_wire *wire) {
    return (0 - wire->at) % SLC_IN_PLACE_ALIGNMENT;
}

/* ---- Writing ---- */

slc_shape *slc_shape_held(const slc_shape *shape, uint32_t index) {
    if (shape->source) {
        return index == 0 ? shape->source : NULL;
    }
    return shape->family == FAMILY_COMPOUND && index < as_compound(shape)->child_count
               ? as_compound(shape)->children[index].shape
               : NULL;
}

static void put_bytes(const void *bytes, size_t size, void *context) {
    uint8_t *room = size ? wire_take(context, size) : NULL;
    if (room) {
        memcpy(room, bytes, size);
    }
}

static void put_head(slc_wire *wire, const slc_shape *shape, uint32_t flags) {
    wire_u32(wire, shape->type == SLC_SHAPE_CUSTOM ? SLC_SHAPE_BOX : shape->type);
    wire_u32(wire, shape->material);
    wire_u32(wire, flags | (shape->is_edited ? RECORD_EDITED : 0u));
    wire_u64(wire, shape->lineage);
}

/* Their size, padding, and then the bytes: all of them, or with `older` only the changes. */
static void put_surface(slc_wire *wire, const slc_shape *shape, const slc_shape *older) {
    static const uint8_t zeros[SLC_IN_PLACE_ALIGNMENT] = {0};
    const size_t size_at = wire->at;
    wire_u64(wire, 0);
    put_bytes(zeros, padding_at(wire), wire);
    const size_t start = wire->at;
    if (older) {
        slc_field_write_changes(as_surface(shape), as_surface(older), put_bytes, wire);
    } else {
        slc_surface_write(shape, put_bytes, wire);
    }
    if (!wire->failed) {
        store_le64(wire->data + size_at, wire->at - start);
    }
}

bool slc_shape_follows_from(const slc_shape *shape, const slc_shape *older) {
    if (!shapes_are_related(shape, older) || shape->type != SLC_SHAPE_HEIGHT_FIELD ||
        older->type != SLC_SHAPE_HEIGHT_FIELD) {
        return false;
    }
    /* A file can claim any lineage. */
    const field_view *a = &as_surface(shape)->field, *b = &as_surface(older)->field;
    return a->cells_x == b->cells_x && a->cells_z == b->cells_z && a->spacing_x == b->spacing_x &&
           a->spacing_z == b->spacing_z;
}

void slc_shape_write_changes(slc_wire *wire, const slc_shape *shape, const slc_shape *older,
                             uint32_t older_number) {
    put_head(wire, shape, RECORD_CHANGES);
    wire_u32(wire, older_number);
    put_surface(wire, shape, older);
}

void slc_shape_write_record(slc_wire *wire, const slc_shape *shape, shape_number_fn *number_of,
                            const void *context) {
    put_head(wire, shape, 0);
    if (shape_is_surface(shape) && !shape->source) {
        put_surface(wire, shape, NULL);
        return;
    }
    slc_shape_info info;
    (void)slc_shape_get_info(shape, &info); /* only a surface's can fail */
    if (info.type == SLC_SHAPE_CUSTOM) {
        info.type = SLC_SHAPE_BOX;
        /* A custom shape may be flat, and a box may not. */
        info.box.half_size =
            v3_max(v3_max(v3_abs(shape->local_bounds.min), v3_abs(shape->local_bounds.max)),
                   v3_splat(THINNEST_STAND_IN));
    }
    wire_numbers(wire, &info);
    if (info.type == SLC_SHAPE_SCALED) {
        wire_u32(wire, number_of(info.scaled.shape, context));
    } else if (info.type == SLC_SHAPE_HULL) {
        wire_u32(wire, info.hull.point_count);
        wire_words(wire, (void *)info.hull.points, 3 * (size_t)info.hull.point_count);
    } else if (info.type == SLC_SHAPE_COMPOUND) {
        wire_u32(wire, info.compound.child_count);
        wire_u32(wire, info.compound.skipped_ids);
        for (uint32_t i = 0; i < info.compound.child_count; i++) {
            slc_compound_child child = info.compound.children[i];
            wire_u32(wire, number_of(child.shape, context));
            wire_whole_child(wire, &child);
        }
    }
}

/* ---- Reading ---- */

static slc_result ends_early(void) {
    return result_bad_shape_bytes("has a shape that runs past its end");
}

static slc_result read_held(const record_source *source, slc_shape **held) {
    *held = source->find(wire_u32(source->wire, 0), source->context);
    return *held ? result_ok()
                 : result_bad_shape_bytes("refers to a shape that has not come before");
}

/* `older` is null, or the height field whose changes these are. */
static slc_result read_surface(const record_source *source, slc_shape_type type,
                               const slc_shape *older, slc_shape **shape) {
    slc_wire *wire = source->wire;
    const uint64_t size = wire_u64(wire, 0);
    (void)wire_take(wire, padding_at(wire));
    if (!wire_holds(wire, size, 1)) {
        return ends_early();
    }
    const uint8_t *bytes = wire_take(wire, (size_t)size);
    return older ? slc_field_adopt_changes(as_surface(older), bytes, (size_t)size, source->in_place,
                                           shape)
                 : slc_surface_adopt(type, bytes, (size_t)size, source->in_place,
                                     &wire->heap->allocator, shape);
}

static slc_result read_changes(const record_source *source, uint32_t type, slc_shape **shape) {
    slc_shape *older;
    SLC_TRY(read_held(source, &older));
    if (type != SLC_SHAPE_HEIGHT_FIELD || older->type != SLC_SHAPE_HEIGHT_FIELD) {
        return result_bad_shape_bytes("has changes to a shape that is no height field");
    }
    return read_surface(source, SLC_SHAPE_HEIGHT_FIELD, older, shape);
}

static slc_result read_hull(slc_wire *wire, slc_shape_info *info, slc_shape **shape) {
    const uint32_t count = wire_u32(wire, 0);
    slc_vec3 *points = NULL;
    if (!wire_holds(wire, count, sizeof *points)) {
        return ends_early();
    }
    if (!array_resize(wire->heap, points, count)) {
        return result_out_of_memory();
    }
    wire_words(wire, points, 3 * (size_t)count);
    info->hull.points = points;
    info->hull.point_count = count;
    const slc_result result = slc_hull_restore(&info->hull, info->hull_error, shape);
    array_free(wire->heap, points);
    return result;
}

static slc_result read_compound(const record_source *source, slc_shape **shape) {
    slc_wire *wire = source->wire;
    slc_compound_desc desc = {.child_count = wire_u32(wire, 0), .allocator = wire->heap->allocator};
    wire_field(wire, desc.skipped_ids);
    slc_compound_child *children = NULL;
    if (!wire_holds(wire, desc.child_count, CHILD_RECORD_SIZE)) {
        return ends_early();
    }
    if (!array_resize(wire->heap, children, desc.child_count)) {
        return result_out_of_memory();
    }
    slc_result result = result_ok();
    for (uint32_t i = 0; i < desc.child_count && !slc_failed(result); i++) {
        children[i] = (slc_compound_child){0};
        result = read_held(source, &children[i].shape);
        wire_whole_child(wire, &children[i]);
    }
    desc.children = children;
    result = slc_failed(result) ? result : slc_shape_create_compound(&desc, shape);
    array_free(wire->heap, children);
    return result;
}

static slc_result create(const record_source *source, slc_shape_type type, slc_shape **shape) {
    const slc_allocator allocator = source->wire->heap->allocator;
    slc_shape_info info = {.type = type,
                           .sphere = {.allocator = allocator},
                           .capsule = {.allocator = allocator},
                           .box = {.allocator = allocator},
                           .hull = {.allocator = allocator},
                           .plane = {.allocator = allocator},
                           .cylinder = {.allocator = allocator},
                           .cone = {.allocator = allocator},
                           .tapered_cylinder = {.allocator = allocator},
                           .tapered_capsule = {.allocator = allocator},
                           .scaled = {.allocator = allocator}};
    wire_numbers(source->wire, &info);
    if (source->wire->failed) {
        return ends_early();
    }
    switch (type) {
    case SLC_SHAPE_SPHERE:
        return slc_shape_create_sphere(&info.sphere, shape);
    case SLC_SHAPE_CAPSULE:
        return slc_shape_create_capsule(&info.capsule, shape);
    case SLC_SHAPE_BOX:
        return slc_shape_create_box(&info.box, shape);
    case SLC_SHAPE_HULL:
        return read_hull(source->wire, &info, shape);
    case SLC_SHAPE_PLANE:
        return slc_shape_create_plane(&info.plane, shape);
    case SLC_SHAPE_CYLINDER:
        return slc_shape_create_cylinder(&info.cylinder, shape);
    case SLC_SHAPE_CONE:
        return slc_shape_create_cone(&info.cone, shape);
    case SLC_SHAPE_TAPERED_CYLINDER:
        return slc_shape_create_tapered_cylinder(&info.tapered_cylinder, shape);
    case SLC_SHAPE_TAPERED_CAPSULE:
        return slc_shape_create_tapered_capsule(&info.tapered_capsule, shape);
    case SLC_SHAPE_SCALED:
        SLC_TRY(read_held(source, &info.scaled.shape));
        return slc_shape_create_scaled(&info.scaled, shape);
    case SLC_SHAPE_COMPOUND:
        return read_compound(source, shape);
    default:
        return read_surface(source, type, NULL, shape);
    }
}

slc_result slc_shape_read_record(const record_source *source, slc_shape **shape) {
    slc_wire *wire = source->wire;
    const uint32_t type = wire_u32(wire, 0), material = wire_u32(wire, 0);
    const uint32_t flags = wire_u32(wire, 0);
    const uint64_t lineage = wire_u64(wire, 0);
    if (wire->failed) {
        return ends_early();
    }
    if (type >= SHAPE_KIND_COUNT || type == SLC_SHAPE_CUSTOM) {
        return result_bad_shape_bytes("has a shape of an unknown type");
    }
    if (flags > ALL_RECORD_FLAGS) {
        return result_bad_shape_bytes("has a shape with unknown flags");
    }
    slc_result result = flags & RECORD_CHANGES ? read_changes(source, type, shape)
                                               : create(source, (slc_shape_type)type, shape);
    if (slc_failed(result)) {
        result.code = result.code == SLC_ERROR_OUT_OF_MEMORY ? result.code : SLC_ERROR_BAD_FORMAT;
        return result;
    }
    if (type == SLC_SHAPE_COMPOUND || type == SLC_SHAPE_HEIGHT_FIELD) {
        (*shape)->is_edited = (flags & RECORD_EDITED) != 0;
        (*shape)->lineage = lineage;
    }
    if (type != SLC_SHAPE_SCALED) {
        (*shape)->material = material;
    }
    return result_ok();
}
