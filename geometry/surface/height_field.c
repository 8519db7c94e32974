/* Height fields. A small region reads its cells directly; anything else descends a pyramid of
 * height ranges, whose boxes get their other two axes from the grid. */
#include "base/platform/float_mode.h"
#include "base/validate.h"
#include "geometry/surface/triangles.h"

/* Samples on one axis. So many keep their positions distinct as floats. */
#define MOST_LEVELS 22u
#define MOST_SAMPLES (1u << MOST_LEVELS)
#define MOST_CELLS (1u << 30)
#define LEAST_SPACING 1e-12f

/* A region of up to this many cells skips the pyramid. */
#define DIRECT_CELLS 64u

/* The heights in two by two blocks; lane 1 is next in x, lane 2 in z. A block is one cell at level
 * 0, and a node of the level below above that. */
typedef struct range_node {
    float low[4], high[4];
} range_node;

typedef struct pyramid_level {
    uint32_t first, count_x, count_z;
} pyramid_level;

/* The arrays are in the shape's block. */
typedef struct height_field {
    surface_shape surface;
    uint32_t cells_x, cells_z;
    float spacing_x, spacing_z;
    float *heights;
    uint8_t *edges;       /* of each triangle. It has no back, so EDGE_BACK_RIDGE is cut off */
    const uint8_t *holes; /* may be null */
    range_node *nodes;
    uint32_t level_count;
    pyramid_level levels[MOST_LEVELS];
} height_field;

typedef struct grid_step {
    int32_t x, z;
} grid_step;

/* For each half of a cell, as steps from its first sample: the corners, and across each edge the
 * neighbour's cell and far corner. */
static const grid_step corner_steps[2][3] = {{{0, 0}, {0, 1}, {1, 1}}, {{0, 0}, {1, 1}, {1, 0}}};
static const grid_step neighbour_steps[2][3] = {{{-1, 0}, {0, 1}, {0, 0}},
                                                {{0, 0}, {1, 0}, {0, -1}}};
static const grid_step tip_steps[2][3] = {{{-1, 0}, {1, 2}, {1, 0}}, {{0, 1}, {2, 1}, {0, -1}}};

static const height_field *as_field(const slc_shape *shape) {
    return (const height_field *)shape;
}

static inline slc_vec3 sample_at(const height_field *field, uint32_t x, uint32_t z,
                                 grid_step step) {
    x += (uint32_t)step.x;
    z += (uint32_t)step.z;
    return v3((float)x * field->spacing_x, field->heights[z * (field->cells_x + 1) + x],
              (float)z * field->spacing_z);
}

/* A step off the low side wraps around, and so is outside too. */
static bool is_solid(const height_field *field, uint32_t x, uint32_t z) {
    return x < field->cells_x && z < field->cells_z &&
           !(field->holes && field->holes[z * field->cells_x + x]);
}

SLC_INLINE surface_triangle triangle_at(const height_field *field, uint32_t x, uint32_t z,
                                        uint32_t half) {
    const grid_step *steps = corner_steps[half];
    uint32_t index = 2 * (z * field->cells_x + x) + half;
    return (surface_triangle){{sample_at(field, x, z, steps[0]), sample_at(field, x, z, steps[1]),
                               sample_at(field, x, z, steps[2])},
                              index,
                              field->edges[index]};
}

/* Returns a triangle of the neighbour's cell, or SLC_NO_INDEX. */
static uint32_t find_neighbour(const height_field *field, uint32_t triangle, uint32_t edge,
                               slc_vec3 *tip) {
    uint32_t x = triangle / 2 % field->cells_x, z = triangle / 2 / field->cells_x;
    grid_step step = neighbour_steps[triangle % 2][edge];
    uint32_t next_x = x + (uint32_t)step.x, next_z = z + (uint32_t)step.z;
    if (!is_solid(field, next_x, next_z)) {
        return SLC_NO_INDEX;
    }
    *tip = sample_at(field, x, z, tip_steps[triangle % 2][edge]);
    return 2 * (next_z * field->cells_x + next_x);
}

static bool field_wing(const slc_shape *shape, uint32_t triangle, uint32_t edge, slc_vec3 *tip) {
    return find_neighbour(as_field(shape), triangle, edge, tip) != SLC_NO_INDEX;
}

/* ---- Walks ---- */

typedef struct field_walk {
    const height_field *field;
    const probe *search;
    triangle_fn *visit;
    void *context;
} field_walk;

static bool visit_cell(const field_walk *walk, uint32_t x, uint32_t z) {
    SLC_UNROLL
    for (uint32_t half = 0; half < 2; half++) {
        surface_triangle triangle = triangle_at(walk->field, x, z, half);
        if (walk->search->kind == PROBE_REGION &&
            !bounds_overlap(triangle_bounds(triangle.corners), walk->search->region)) {
            continue;
        }
        if (!walk->visit(&triangle, walk->context)) {
            return false;
        }
    }
    return true;
}

/* `nudge` outweighs the rounding of the division and of the samples' positions. */
static uint32_t cell_near(float position, float spacing, float nudge, uint32_t count) {
    return (uint32_t)clamp_f(position / spacing * nudge, 0, (float)(count - 1));
}

/* False if the region is too large for it. */
static bool walk_cells(const field_walk *walk) {
    const height_field *field = walk->field;
    const slc_bounds *region = &walk->search->region;
    const float down = 1 - PROBE_ROUNDING, up = 1 + PROBE_ROUNDING;
    uint32_t first_x = cell_near(region->min.x, field->spacing_x, down, field->cells_x);
    uint32_t first_z = cell_near(region->min.z, field->spacing_z, down, field->cells_z);
    uint32_t last_x = cell_near(region->max.x, field->spacing_x, up, field->cells_x);
    uint32_t last_z = cell_near(region->max.z, field->spacing_z, up, field->cells_z);
    if ((last_x - first_x + 1) * (last_z - first_z + 1) > DIRECT_CELLS) {
        return false;
    }
    for (uint32_t z = first_z; z <= last_z; z++) {
        for (uint32_t x = first_x; x <= last_x; x++) {
            if (is_solid(field, x, z) && !visit_cell(walk, x, z)) {
                return true;
            }
        }
    }
    return true;
}

static range_node *node_at(const height_field *field, uint32_t level, uint32_t x, uint32_t z) {
    return &field->nodes[field->levels[level].first + z * field->levels[level].count_x + x];
}

static inline box_lanes node_boxes(const height_field *field, uint32_t level, uint32_t x,
                                   uint32_t z) {
    const range_node *node = node_at(field, level, x, z);
    static const float in_x[4] = {0, 1, 0, 1}, in_z[4] = {0, 0, 1, 1};
    f4 block_x = f4_add(f4_splat((float)(2 * x)), f4_load(in_x));
    f4 block_z = f4_add(f4_splat((float)(2 * z)), f4_load(in_z));
    f4 size_x = f4_splat(field->spacing_x * (float)(1u << level));
    f4 size_z = f4_splat(field->spacing_z * (float)(1u << level));
    box_lanes boxes;
    f4_store(boxes.min[0], f4_mul(block_x, size_x));
    f4_store(boxes.min[1], f4_load(node->low));
    f4_store(boxes.min[2], f4_mul(block_z, size_z));
    f4_store(boxes.max[0], f4_mul(f4_add(block_x, f4_splat(1)), size_x));
    f4_store(boxes.max[1], f4_load(node->high));
    f4_store(boxes.max[2], f4_mul(f4_add(block_z, f4_splat(1)), size_z));
    return boxes;
}

/* A pending block has x as its place. Its size holds z, and above that the levels left to descend.
 */
static void walk_pyramid(const field_walk *walk) {
    pending_subtree stack[3 * MOST_LEVELS + 1];
    stack[0] = (pending_subtree){0, walk->field->level_count << MOST_LEVELS, 0};
    for (uint32_t top = 1; top > 0;) {
        pending_subtree next = stack[--top];
        uint32_t x = next.place, z = next.size % MOST_SAMPLES, levels = next.size >> MOST_LEVELS;
        if (next.key > walk->search->limit) {
            continue;
        }
        if (levels == 0) {
            if (!visit_cell(walk, x, z)) {
                return;
            }
            continue;
        }
        box_lanes boxes = node_boxes(walk->field, levels - 1, x, z);
        float keys[4];
        uint32_t first = top;
        for (uint32_t hits = probe_test(walk->search, &boxes, keys); hits; hits &= hits - 1) {
            uint32_t lane = lowest_bit(hits);
            pending_subtree child = {2 * x + lane % 2,
                                     (levels - 1) << MOST_LEVELS | (2 * z + lane / 2), keys[lane]};
            push_nearest_last(stack, first, &top, child);
        }
    }
}

static void walk_field(const slc_shape *shape, const probe *search, triangle_fn *visit,
                       void *context) {
    field_walk walk = {as_field(shape), search, visit, context};
    if (search->kind != PROBE_REGION || !walk_cells(&walk)) {
        walk_pyramid(&walk);
    }
}

static slc_result describe_field(const slc_shape *shape, slc_shape_info *info) {
    const height_field *field = as_field(shape);
    info->height_field = (slc_height_field_desc){.heights = field->heights,
                                                 .count_x = field->cells_x + 1,
                                                 .count_z = field->cells_z + 1,
                                                 .spacing_x = field->spacing_x,
                                                 .spacing_z = field->spacing_z,
                                                 .holes = field->holes,
                                                 .materials = field->surface.materials,
                                                 .material = shape->material,
                                                 .allocator = shape->heap.allocator};
    return result_ok();
}

static const shape_operations field_operations = {
    .describe = describe_field, .cast_ray = slc_surface_cast_ray, .outline = slc_surface_outline};

static const surface_operations field_surface = {walk_field, field_wing};

/* ---- Creation ---- */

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

static slc_result validate_field(const slc_height_field_desc *desc) {
    SLC_TRY(validate_axis(desc->count_x, desc->spacing_x, "count_x", "spacing_x"));
    SLC_TRY(validate_axis(desc->count_z, desc->spacing_z, "count_z", "spacing_z"));
    uint64_t cells = (uint64_t)(desc->count_x - 1) * (desc->count_z - 1);
    if (cells > MOST_CELLS) {
        return result_error(SLC_ERROR_LIMIT, "count_z", "makes more than 1,073,741,824 cells");
    }
    if (!desc->heights) {
        return result_null("heights");
    }
    for (uint32_t i = 0; i < desc->count_x * desc->count_z; i++) {
        SLC_TRY(result_at(slc_validate_scalar(desc->heights[i], "heights"), i));
    }
    if (desc->holes && !memchr(desc->holes, 0, cells)) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "holes", "leaves no cell");
    }
    return result_ok();
}

/* Returns the number of levels. The last has one node. */
static uint32_t plan_levels(uint32_t cells_x, uint32_t cells_z, pyramid_level *levels) {
    pyramid_level level = {0, divide_up(cells_x, 2), divide_up(cells_z, 2)};
    uint32_t count = 0;
    for (; level.count_x * level.count_z > 1; count++) {
        levels[count] = level;
        level = (pyramid_level){level.first + level.count_x * level.count_z,
                                divide_up(level.count_x, 2), divide_up(level.count_z, 2)};
    }
    levels[count] = level;
    return count + 1;
}

static size_t block_size(const slc_height_field_desc *desc) {
    pyramid_level levels[MOST_LEVELS];
    uint32_t top = plan_levels(desc->count_x - 1, desc->count_z - 1, levels) - 1;
    size_t cell_size = (desc->holes ? 3u : 2u) + (desc->materials ? sizeof(uint32_t) : 0);
    return sizeof(height_field) + (levels[top].first + 1) * sizeof(range_node) +
           (size_t)desc->count_x * desc->count_z * sizeof(float) +
           (size_t)(desc->count_x - 1) * (desc->count_z - 1) * cell_size;
}

static void copy_desc(height_field *field, const slc_height_field_desc *desc) {
    field->surface.operations = &field_surface;
    field->surface.material_shift = 1;
    field->cells_x = desc->count_x - 1;
    field->cells_z = desc->count_z - 1;
    field->spacing_x = desc->spacing_x == 0 ? 1 : desc->spacing_x;
    field->spacing_z = desc->spacing_z == 0 ? 1 : desc->spacing_z;
    field->level_count = plan_levels(field->cells_x, field->cells_z, field->levels);
    size_t samples = (size_t)desc->count_x * desc->count_z;
    size_t cells = (size_t)field->cells_x * field->cells_z;
    field->nodes = (range_node *)(field + 1);
    field->heights = memcpy(node_at(field, field->level_count - 1, 0, 0) + 1, desc->heights,
                            samples * sizeof(float));
    uint32_t *words = (uint32_t *)(field->heights + samples);
    if (desc->materials) {
        field->surface.materials = memcpy(words, desc->materials, cells * sizeof *words);
        words += cells;
    }
    field->edges = (uint8_t *)words;
    if (desc->holes) {
        field->holes = memcpy(field->edges + 2 * cells, desc->holes, cells);
    }
}

static uint8_t classify_edges(const height_field *field, const surface_triangle *triangle) {
    slc_vec3 normal = triangle_normal(triangle->corners);
    uint32_t material = surface_material(&field->surface, triangle->index), edges = 0;
    for (uint32_t edge = 0; edge < 3; edge++) {
        slc_vec3 tip;
        uint32_t neighbour = find_neighbour(field, triangle->index, edge, &tip);
        uint32_t flags = EDGE_BORDER;
        if (neighbour != SLC_NO_INDEX) {
            flags = slc_edge_flags(slc_edge_fold(triangle->corners, normal, edge, tip),
                                   surface_material(&field->surface, neighbour) == material);
        }
        edges |= flags << edge;
    }
    return (uint8_t)(edges % EDGE_BACK_RIDGE);
}

static slc_bounds build_cell(height_field *field, uint32_t x, uint32_t z) {
    slc_bounds bounds = bounds_empty();
    for (uint32_t half = 0; half < 2 && is_solid(field, x, z); half++) {
        surface_triangle triangle = triangle_at(field, x, z, half);
        field->edges[triangle.index] = classify_edges(field, &triangle);
        bounds = bounds_union(bounds, triangle_bounds(triangle.corners));
    }
    return bounds;
}

/* Fills a node and all below it, and returns the bounds of its solid cells. */
static slc_bounds build_node(height_field *field, uint32_t level, uint32_t x, uint32_t z) {
    slc_bounds all = bounds_empty();
    if (x >= field->levels[level].count_x || z >= field->levels[level].count_z) {
        return all;
    }
    range_node *node = node_at(field, level, x, z);
    for (uint32_t lane = 0; lane < 4; lane++) {
        uint32_t block_x = 2 * x + lane % 2, block_z = 2 * z + lane / 2;
        slc_bounds block = level == 0 ? build_cell(field, block_x, block_z)
                                      : build_node(field, level - 1, block_x, block_z);
        node->low[lane] = block.min.y;
        node->high[lane] = block.max.y;
        all = bounds_union(all, block);
    }
    return all;
}

static slc_result create_field(const slc_height_field_desc *desc, slc_shape **shape) {
    SLC_TRY(validate_field(desc));
    SLC_TRY(
        slc_shape_allocate(&(shape_blueprint){SLC_SHAPE_HEIGHT_FIELD, &field_operations,
                                              block_size(desc), desc->material, &desc->allocator},
                           shape));
    height_field *field = (height_field *)*shape;
    copy_desc(field, desc);
    slc_shape_set_bounds(*shape, build_node(field, field->level_count - 1, 0, 0));
    return result_ok();
}

slc_result slc_shape_create_height_field(const slc_height_field_desc *desc, slc_shape **shape) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(shape);
    float_mode host = float_mode_enter();
    slc_result result = create_field(desc, shape);
    float_mode_leave(host);
    return result;
}
