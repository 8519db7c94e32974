/* A height field as a shape: creating and editing it, the host's arrays, and its bytes. */
#include "base/hash.h"
#include "base/validate.h"
#include "geometry/triangles/field_pages.h"
#include "geometry/triangles/surface_bytes.h"

#define MOST_CELLS (1u << 30)
#define LEAST_SPACING 1e-12f

/* ---- The host's arrays ---- */

typedef struct field_arrays {
    const field_view *field;
    float *heights;
    uint32_t *materials;
    uint8_t *holes;
} field_arrays;

static size_t arrays_size(const field_view *field) {
    const uint64_t cells = (uint64_t)field->cells_x * field->cells_z;
    const uint64_t size = ((uint64_t)field->cells_x + 1) * (field->cells_z + 1) * sizeof(float) +
                          cells * ((field->has_materials ? 4u : 0u) + field->has_holes);
    return size > SIZE_MAX / 2 ? SIZE_MAX / 2 : (size_t)size;
}

static field_arrays arrays_in(const field_view *field, const void *memory) {
    float *heights = (float *)memory;
    uint32_t *materials =
        (uint32_t *)(heights + ((size_t)field->cells_x + 1) * (field->cells_z + 1));
    uint32_t *end =
        materials + (field->has_materials ? (size_t)field->cells_x * field->cells_z : 0);
    return (field_arrays){field, heights, field->has_materials ? materials : NULL,
                          field->has_holes ? (uint8_t *)end : NULL};
}

static void unpack_block(const field_block *block, uint32_t first_x, uint32_t first_z,
                         void *context) {
    const field_arrays *arrays = context;
    const uint32_t cells_x = arrays->field->cells_x;
    const uint32_t width = min_u32(cells_x - first_x, BLOCK_CELLS);
    const uint32_t depth = min_u32(arrays->field->cells_z - first_z, BLOCK_CELLS);
    for (uint32_t z = 0; z <= depth; z++) {
        memcpy(&arrays->heights[(size_t)(first_z + z) * (cells_x + 1) + first_x],
               &block->heights[z * BLOCK_ROW], (width + 1) * sizeof(float));
        for (uint32_t x = 0; z < depth && x < width; x++) {
            const uint32_t cell = (first_z + z) * cells_x + first_x + x;
            if (arrays->materials) {
                arrays->materials[cell] = block_material(block, x, z);
            }
            if (arrays->holes) {
                arrays->holes[cell] = (block->cells[z * BLOCK_ROW + x] & CELL_HOLE) != 0;
            }
        }
    }
}

static void unpack_field(const surface_shape *surface, void *memory) {
    field_arrays arrays = arrays_in(&surface->field, memory);
    slc_field_visit_blocks(&surface->field, NULL, unpack_block, &arrays);
}

static slc_result describe_field(const slc_shape *shape, slc_shape_info *info) {
    const field_view *field = &as_surface(shape)->field;
    const void *memory = slc_surface_unpacked(as_surface(shape), arrays_size(field), unpack_field);
    if (!memory) {
        return result_out_of_memory();
    }
    const field_arrays arrays = arrays_in(field, memory);
    info->height_field = (slc_height_field_desc){.heights = arrays.heights,
                                                 .count_x = field->cells_x + 1,
                                                 .count_z = field->cells_z + 1,
                                                 .spacing_x = field->spacing_x,
                                                 .spacing_z = field->spacing_z,
                                                 .holes = arrays.holes,
                                                 .materials = arrays.materials,
                                                 .material = shape->material,
                                                 .allocator = shape->heap.allocator};
    return result_ok();
}

/* ---- The shape ---- */

static void destroy_field(slc_shape *shape) {
    surface_shape *surface = (surface_shape *)shape;
    slc_field_release_pages(&surface->field, &shape->heap);
    /* Relaxed: dropping the last reference has ordered everything before it. */
    slc_heap_release(&shape->heap, atomic_load_explicit(&surface->unpacked, memory_order_relaxed),
                     arrays_size(&surface->field));
}

static const shape_operations field_operations = {.destroy = destroy_field,
                                                  .describe = describe_field,
                                                  .cast_ray = slc_surface_cast_ray,
                                                  .outline = slc_surface_outline};

/* All that makes a field but its blocks. */
typedef struct field_plan {
    field_view sizes;
    uint32_t material;
    const slc_allocator *allocator;
    const field_view *older;
    grid_rectangle changed;
} field_plan;

static slc_result assemble(const field_plan *plan, block_source_fn *source, void *context,
                           slc_shape **shape) {
    surface_shape *surface;
    SLC_TRY(
        slc_surface_allocate(&(shape_blueprint){SLC_SHAPE_HEIGHT_FIELD, &field_operations,
                                                sizeof *surface, plan->material, plan->allocator},
                             &surface));
    surface->is_field = true;
    surface->stretch = v3(plan->sizes.spacing_x, 1, plan->sizes.spacing_z);
    surface->field = plan->sizes;
    const slc_result result = slc_field_build_pages(&surface->field, plan->older, plan->changed,
                                                    &surface->base.heap, source, context);
    if (slc_failed(result)) {
        slc_shape_release(&surface->base);
        return result;
    }
    /* A field that is all holes has the bounds of its origin. */
    const aabb cells = surface->field.root->ranges.bounds;
    slc_shape_set_bounds(&surface->base, cells.min.y == INFINITY
                                             ? (aabb){{0, 0, 0}, {0, 0, 0}}
                                             : (aabb){v3_mul(cells.min, surface->stretch),
                                                      v3_mul(cells.max, surface->stretch)});
    *shape = &surface->base;
    return result;
}

/* ---- Creating and editing ---- */

typedef struct block_maker {
    block_recipe recipe;
    block_room room;
} block_maker;

static slc_result make_block(uint32_t x, uint32_t z, const field_block **block, bool *is_lasting,
                             void *context) {
    block_maker *maker = context;
    *block = slc_block_make(&maker->recipe, x, z, &maker->room);
    *is_lasting = false;
    return result_ok();
}

static slc_result validate_axis(uint32_t count, float spacing, const char *count_name,
                                const char *spacing_name) {
    if (count < 2) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, count_name, "is less than 2");
    }
    if (count > MOST_SAMPLES) {
        return result_error(SLC_ERROR_LIMIT, count_name, "is above 4,194,304");
    }
    SLC_TRY(slc_validate_size(spacing, spacing_name));
    if (spacing > 0 && spacing < LEAST_SPACING) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, spacing_name, "is below 1e-12");
    }
    if (spacing * (float)(count - 1) > SLC_MAX_COORDINATE) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, spacing_name,
                            "puts samples beyond the limit of 1e12");
    }
    return result_ok();
}

static slc_result validate_sizes(const slc_height_field_desc *desc) {
    SLC_TRY(validate_axis(desc->count_x, desc->spacing_x, "count_x", "spacing_x"));
    SLC_TRY(validate_axis(desc->count_z, desc->spacing_z, "count_z", "spacing_z"));
    if ((uint64_t)(desc->count_x - 1) * (desc->count_z - 1) > MOST_CELLS) {
        return result_error(SLC_ERROR_LIMIT, "count_z", "makes more than 1,073,741,824 cells");
    }
    return result_ok();
}

static field_view sizes_of(const slc_height_field_desc *desc) {
    return (field_view){.cells_x = desc->count_x - 1,
                        .cells_z = desc->count_z - 1,
                        .spacing_x = desc->spacing_x == 0 ? 1 : desc->spacing_x,
                        .spacing_z = desc->spacing_z == 0 ? 1 : desc->spacing_z,
                        .has_holes = desc->holes != NULL,
                        .has_materials = desc->materials != NULL};
}

static slc_result validate_heights(const float *heights, uint32_t count) {
    for (uint32_t i = 0; heights && i < count; i++) {
        if (!(fabsf(heights[i]) <= SLC_MAX_COORDINATE)) {
            return result_at(slc_validate_scalar(heights[i], "heights"), i);
        }
    }
    return result_ok();
}

static uint64_t lineage_of(const slc_height_field_desc *desc) {
    uint64_t hash =
        hash_combine(SLC_SHAPE_HEIGHT_FIELD, (uint64_t)desc->count_x << 32 | desc->count_z);
    hash = hash_combine_vector(hash, v3(desc->spacing_x, 0, desc->spacing_z));
    for (uint32_t i = 0; i < desc->count_x * desc->count_z; i++) {
        hash = hash_combine(hash, float_bits(desc->heights[i]));
    }
    return hash;
}

static slc_result create_field(const slc_height_field_desc *desc, slc_shape **shape) {
    SLC_TRY(validate_sizes(desc));
    if (!desc->heights) {
        return result_null("heights");
    }
    SLC_TRY(validate_heights(desc->heights, desc->count_x * desc->count_z));
    const field_plan plan = {sizes_of(desc), desc->material, .allocator = &desc->allocator};
    const field_patch all = {
        {0, 0, desc->count_x, desc->count_z}, desc->heights, desc->holes, desc->materials};
    SLC_TRY(assemble(&plan, make_block,
                     &(block_maker){.recipe = {&plan.sizes, NULL, all, desc->material}}, shape));
    (*shape)->lineage = lineage_of(desc);
    return result_ok();
}

static slc_result validate_span(uint32_t first, uint32_t count, uint32_t cells,
                                const char *first_name, const char *count_name) {
    if (count == 0) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, count_name, "is zero");
    }
    if (first > cells) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, first_name, "is outside the height field");
    }
    return count > cells + 1 - first ? result_error(SLC_ERROR_OUT_OF_RANGE, count_name,
                                                    "reaches outside the height field")
                                     : result_ok();
}

static slc_result validate_edit(const slc_height_edit_desc *desc) {
    if (!desc->shape) {
        return result_null("shape");
    }
    if (desc->shape->type != SLC_SHAPE_HEIGHT_FIELD) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "shape", "is not a height field");
    }
    const field_view *field = &as_surface(desc->shape)->field;
    SLC_TRY(validate_span(desc->x, desc->count_x, field->cells_x, "x", "count_x"));
    SLC_TRY(validate_span(desc->z, desc->count_z, field->cells_z, "z", "count_z"));
    if (!desc->heights && !desc->holes && !desc->materials) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "heights",
                            "is null, and so are holes and materials");
    }
    if ((desc->holes || desc->materials) && min_u32(desc->count_x, desc->count_z) == 1) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, desc->count_x == 1 ? "count_x" : "count_z",
                            "is 1, which leaves no cell between the samples");
    }
    return validate_heights(desc->heights, desc->count_x * desc->count_z);
}

static slc_result edit_field(const slc_height_edit_desc *desc, slc_shape **edited) {
    SLC_TRY(validate_edit(desc));
    const slc_shape *shape = desc->shape;
    const field_view *older = &as_surface(shape)->field;
    const grid_rectangle samples = {desc->x, desc->z, desc->x + desc->count_x,
                                    desc->z + desc->count_z};
    /* A sample is a corner of the cells on both its sides, and bends the edges of the next ones. */
    const grid_rectangle changed = {max_u32(samples.x, 2) - 2, max_u32(samples.z, 2) - 2,
                                    samples.end_x + 1, samples.end_z + 1};
    field_plan plan = {*older, shape->material, &shape->heap.allocator, older, changed};
    plan.sizes.has_holes |= desc->holes != NULL;
    plan.sizes.has_materials |= desc->materials != NULL;
    const field_patch patch = {samples, desc->heights, desc->holes, desc->materials};
    SLC_TRY(assemble(&plan, make_block,
                     &(block_maker){.recipe = {older, older, patch, shape->material}}, edited));
    shape_inherit(*edited, shape);
    return result_ok();
}

slc_result slc_shape_create_height_field(const slc_height_field_desc *desc, slc_shape **shape) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(shape);
    RETURN_IN_STANDARD_MODE(create_field(desc, shape));
}

slc_result slc_shape_edit_height_field(const slc_height_edit_desc *desc, slc_shape **edited) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(edited);
    RETURN_IN_STANDARD_MODE(edit_field(desc, edited));
}

/* ---- Bytes: this header, then the blocks ---- */

enum {
    FIELD_HAS_HOLES = 1 << 0,
    FIELD_HAS_MATERIALS = 1 << 1,
    ALL_FIELD_FLAGS = 3
};

typedef struct field_header {
    uint32_t flags, material;
    uint32_t count_x, count_z;
    float spacing_x, spacing_z;
} field_header;

static uint32_t flags_of(const field_view *field) {
    return (field->has_holes ? FIELD_HAS_HOLES : 0u) |
           (field->has_materials ? FIELD_HAS_MATERIALS : 0u);
}

static void set_flags(field_view *field, uint32_t flags) {
    field->has_holes = (flags & FIELD_HAS_HOLES) != 0;
    field->has_materials = (flags & FIELD_HAS_MATERIALS) != 0;
}

typedef struct block_writer {
    surface_bytes_fn *put;
    void *context;
} block_writer;

static void write_block(const field_block *block, uint32_t x, uint32_t z, void *context) {
    (void)x;
    (void)z;
    const block_writer *writer = context;
    writer->put(block, block_size(block->material_count), writer->context);
}

void slc_field_write(const surface_shape *field, surface_bytes_fn *put, void *context) {
    const field_view *view = &field->field;
    const field_header header = {flags_of(view),    field->base.material, view->cells_x + 1,
                                 view->cells_z + 1, view->spacing_x,      view->spacing_z};
    put(&header, sizeof header, context);
    slc_field_visit_blocks(view, NULL, write_block, &(block_writer){put, context});
}

typedef struct block_reader {
    const field_view *field;
    const char *next;
    size_t left;
    bool in_place;
    block_room room;
} block_reader;

static slc_result read_block(uint32_t x, uint32_t z, const field_block **block, bool *is_lasting,
                             void *context) {
    block_reader *reader = context;
    uint32_t count = 0;
    if (reader->left >= sizeof **block) {
        memcpy(&count, reader->next + offsetof(field_block, material_count), sizeof count);
    }
    if (count - 1 >= BLOCK_CELLS * BLOCK_CELLS || block_size(count) > reader->left) {
        return surface_damaged("has a height field with a block that does not fit");
    }
    *is_lasting = reader->in_place;
    *block = reader->in_place ? (const void *)reader->next
                              : memcpy(&reader->room, reader->next, block_size(count));
    reader->next += block_size(count);
    reader->left -= block_size(count);
    return slc_block_is_sound(*block, reader->field, x, z)
               ? result_ok()
               : surface_damaged("has a height field with a damaged block");
}

slc_result slc_field_adopt(const void *bytes, size_t size, bool in_place,
                           const slc_allocator *allocator, slc_shape **shape) {
    field_header header = {0};
    if (size >= sizeof header) {
        memcpy(&header, bytes, sizeof header);
    }
    const slc_height_field_desc desc = {NULL, header.count_x, header.count_z, header.spacing_x,
                                        .spacing_z = header.spacing_z};
    if (header.flags > ALL_FIELD_FLAGS || slc_failed(validate_sizes(&desc))) {
        return surface_damaged("has a height field with impossible sizes");
    }
    field_plan plan = {sizes_of(&desc), header.material, .allocator = allocator};
    set_flags(&plan.sizes, header.flags);
    block_reader reader = {&plan.sizes, (const char *)bytes + sizeof header, size - sizeof header,
                           .in_place = in_place};
    slc_shape *made;
    SLC_TRY(assemble(&plan, read_block, &reader, &made));
    if (reader.left > 0) {
        slc_shape_release(made);
        return surface_damaged("has bytes after a height field's last block");
    }
    *shape = made;
    return result_ok();
}

/* ---- Changes: the flags, then each block after its first cell ---- */

static void write_placed_block(const field_block *block, uint32_t x, uint32_t z, void *context) {
    const block_writer *writer = context;
    writer->put((uint32_t[]){x, z}, 2 * sizeof x, writer->context);
    write_block(block, x, z, context);
}

void slc_field_write_changes(const surface_shape *field, const surface_shape *older,
                             surface_bytes_fn *put, void *context) {
    put(&(uint32_t){flags_of(&field->field)}, sizeof(uint32_t), context);
    slc_field_visit_blocks(&field->field, &older->field, write_placed_block,
                           &(block_writer){put, context});
}

static bool read_words(block_reader *reader, uint32_t *words, size_t count) {
    if (reader->left < count * sizeof *words) {
        return false;
    }
    memcpy(words, reader->next, count * sizeof *words);
    reader->next += count * sizeof *words;
    reader->left -= count * sizeof *words;
    return true;
}

static slc_result change_next_block(field_plan plan, const slc_shape *older, block_reader *reader,
                                    slc_shape **shape) {
    uint32_t at[2];
    if (!read_words(reader, at, 2) || at[0] >= plan.sizes.cells_x || at[1] >= plan.sizes.cells_z) {
        return surface_damaged("has a change outside its height field");
    }
    plan.older = &as_surface(older)->field;
    plan.changed = (grid_rectangle){at[0], at[1], at[0] + 1, at[1] + 1};
    return assemble(&plan, read_block, reader, shape);
}

slc_result slc_field_adopt_changes(const surface_shape *older, const void *bytes, size_t size,
                                   bool in_place, slc_shape **shape) {
    field_plan plan = {older->field, older->base.material, &older->base.heap.allocator,
                       .older = &older->field};
    block_reader reader = {&older->field, bytes, size, .in_place = in_place};
    uint32_t flags;
    if (!read_words(&reader, &flags, 1) || flags > ALL_FIELD_FLAGS) {
        return surface_damaged("has changes to a height field with unknown flags");
    }
    set_flags(&plan.sizes, flags);
    slc_shape *made;
    SLC_TRY(assemble(&plan, read_block, &reader, &made));
    while (reader.left > 0) {
        slc_shape *before = made;
        const slc_result result = change_next_block(plan, before, &reader, &made);
        slc_shape_release(before);
        SLC_TRY(result);
    }
    *shape = made;
    return result_ok();
}
