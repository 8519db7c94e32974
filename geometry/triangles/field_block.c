/* Makes one block of a height field, and checks one that comes from a file. */
#include "geometry/triangles/field_pages.h"

/* A block's edges depend on one more sample and cell on each side. */
#define WINDOW_ROW (BLOCK_ROW + 2)

/* The field around a block, whose first sample is at [1][1]. Outside the field all is holes. */
typedef struct block_window {
    float heights[WINDOW_ROW][WINDOW_ROW];
    uint32_t materials[WINDOW_ROW][WINDOW_ROW];
    bool holes[WINDOW_ROW][WINDOW_ROW];
} block_window;

static void read_older(const field_view *older, uint32_t x, uint32_t z, block_window *window,
                       uint32_t column, uint32_t row) {
    /* The last samples belong to the cells before them. */
    const uint32_t cell_x = min_u32(x, older->cells_x - 1), cell_z = min_u32(z, older->cells_z - 1);
    const field_block *block = (const field_block *)field_page_at(older, 0, cell_x, cell_z);
    const uint32_t at_x = cell_x % BLOCK_CELLS, at_z = cell_z % BLOCK_CELLS;
    window->heights[row][column] =
        block->heights[(at_z + z - cell_z) * BLOCK_ROW + at_x + x - cell_x];
    window->holes[row][column] = (block->cells[at_z * BLOCK_ROW + at_x] & CELL_HOLE) != 0;
    window->materials[row][column] = block_material(block, at_x, at_z);
}

static void read_patch(const field_patch *patch, uint32_t x, uint32_t z, block_window *window,
                       uint32_t column, uint32_t row) {
    const grid_rectangle *samples = &patch->samples;
    const uint32_t width = samples->end_x - samples->x, depth = samples->end_z - samples->z;
    const uint32_t at_x = x - samples->x, at_z = z - samples->z;
    if (patch->heights && at_x < width && at_z < depth) {
        window->heights[row][column] = patch->heights[at_z * width + at_x];
    }
    if (at_x >= width - 1 || at_z >= depth - 1) {
        return;
    }
    if (patch->holes) {
        window->holes[row][column] = patch->holes[at_z * (width - 1) + at_x] != 0;
    }
    if (patch->materials) {
        window->materials[row][column] = patch->materials[at_z * (width - 1) + at_x];
    }
}

/* A step off the low side wraps around, and so is outside too. */
static void fill_window(const block_recipe *recipe, uint32_t first_x, uint32_t first_z,
                        block_window *window) {
    const field_view *field = recipe->field;
    for (uint32_t row = 0; row < WINDOW_ROW; row++) {
        for (uint32_t column = 0; column < WINDOW_ROW; column++) {
            const uint32_t x = first_x + column - 1, z = first_z + row - 1;
            window->heights[row][column] = 0;
            window->holes[row][column] = false;
            window->materials[row][column] = recipe->material;
            if (recipe->older && x <= field->cells_x && z <= field->cells_z) {
                read_older(recipe->older, x, z, window, column, row);
            }
            read_patch(&recipe->patch, x, z, window, column, row);
            if (x >= field->cells_x || z >= field->cells_z) {
                window->holes[row][column] = true;
                window->materials[row][column] = recipe->material;
            }
        }
    }
}

/* `bend` is how much the slope grows across the edge, times `run`. */
static uint32_t flags_of_bend(float bend, float run, bool same_material) {
    const bool is_ridge = bend < -FLAT_SLOPE * run;
    const bool is_smooth = bend <= FLAT_SLOPE * run && same_material;
    return is_ridge ? EDGE_FRONT_RIDGE : is_smooth ? 0 : EDGE_BACK_RIDGE;
}

/* Each cell's diagonal runs from its first sample to its last, so the triangle on its low side in x
 * takes its slope from the far row, and the one on its low side in z from the far column. */
static uint8_t classify_cell(const block_window *window, const field_view *field,
                             float diagonal_run, uint32_t x, uint32_t z) {
    const float(*h)[WINDOW_ROW] = window->heights;
    const uint32_t(*materials)[WINDOW_ROW] = window->materials;
    if (window->holes[z][x]) {
        return CELL_HOLE | ALL_EDGE_FLAGS;
    }
    const float across_x = (h[z + 1][x + 1] - h[z + 1][x]) - (h[z][x] - h[z][x - 1]);
    const float across_z = (h[z + 1][x + 1] - h[z][x + 1]) - (h[z][x] - h[z - 1][x]);
    const float across_diagonal = (h[z][x + 1] - h[z][x]) - (h[z + 1][x + 1] - h[z + 1][x]);
    const uint32_t low_x =
        window->holes[z][x - 1]
            ? EDGE_BORDER
            : flags_of_bend(across_x, field->spacing_x, materials[z][x] == materials[z][x - 1]);
    const uint32_t low_z =
        window->holes[z - 1][x]
            ? EDGE_BORDER
            : flags_of_bend(across_z, field->spacing_z, materials[z][x] == materials[z - 1][x]);
    return (uint8_t)(low_x << CELL_LOW_X | low_z << CELL_LOW_Z |
                     flags_of_bend(across_diagonal, diagonal_run, true) << CELL_DIAGONAL);
}

static void number_materials(const block_window *window, field_block *block) {
    uint8_t picks[BLOCK_CELLS * BLOCK_CELLS];
    uint32_t count = 0, pick = 0;
    for (uint32_t cell = 0; cell < SLC_COUNT_OF(picks); cell++) {
        const uint32_t material = window->materials[cell / BLOCK_CELLS + 1][cell % BLOCK_CELLS + 1];
        if (count == 0 || block->materials[pick] != material) {
            for (pick = 0; pick < count && block->materials[pick] != material;) {
                pick++;
            }
            block->materials[pick] = material;
            count += pick == count;
        }
        picks[cell] = (uint8_t)pick;
    }
    block->material_count = count;
    if (count > 1) {
        memcpy(block->materials + count, picks, sizeof picks);
    }
}

static void find_ranges(const field_block *block, uint32_t first_x, uint32_t first_z,
                        page_ranges *ranges) {
    aabb leaves[PAGE_CHILDREN];
    for (uint32_t leaf = 0; leaf < PAGE_CHILDREN; leaf++) {
        aabb bounds = bounds_empty();
        for (uint32_t cell = 0; cell < 4; cell++) {
            const uint32_t x = 2 * child_x(leaf) + cell % 2, z = 2 * child_z(leaf) + cell / 2;
            const float *near = &block->heights[z * BLOCK_ROW + x], *far = near + BLOCK_ROW;
            const float low = min_f(min_f(near[0], near[1]), min_f(far[0], far[1]));
            const float high = max_f(max_f(near[0], near[1]), max_f(far[0], far[1]));
            const float at_x = (float)(first_x + x), at_z = (float)(first_z + z);
            if (!(block->cells[z * BLOCK_ROW + x] & CELL_HOLE)) {
                bounds =
                    bounds_union(bounds, (aabb){{at_x, low, at_z}, {at_x + 1, high, at_z + 1}});
            }
        }
        leaves[leaf] = bounds;
    }
    slc_page_set_ranges(ranges, leaves);
}

const field_block *slc_block_make(const block_recipe *recipe, uint32_t x, uint32_t z,
                                  block_room *room) {
    const field_view *field = recipe->field;
    const float diagonal_run =
        field->spacing_x * field->spacing_z / v3_length(v3(field->spacing_x, 0, field->spacing_z));
    block_window window;
    fill_window(recipe, x, z, &window);
    field_block *block = memset(room, 0, sizeof *block);
    for (uint32_t row = 0; row < BLOCK_ROW; row++) {
        for (uint32_t column = 0; column < BLOCK_ROW; column++) {
            block->heights[row * BLOCK_ROW + column] = window.heights[row + 1][column + 1];
            block->cells[row * BLOCK_ROW + column] =
                classify_cell(&window, field, diagonal_run, column + 1, row + 1);
        }
    }
    number_materials(&window, block);
    find_ranges(block, x, z, &block->ranges);
    return block;
}

bool slc_block_is_sound(const field_block *block, const field_view *field, uint32_t x, uint32_t z) {
    bool sound = true;
    for (uint32_t i = 0; i < BLOCK_ROW * BLOCK_ROW; i++) {
        sound &= fabsf(block->heights[i]) <= SLC_MAX_COORDINATE;
    }
    for (uint32_t i = 0; block->material_count > 1 && i < BLOCK_CELLS * BLOCK_CELLS; i++) {
        sound &= block_material_picks(block)[i] < block->material_count;
    }
    if (!sound) {
        return false;
    }
    page_ranges ranges;
    find_ranges(block, x, z, &ranges);
    return same_bits(&ranges, &block->ranges, sizeof ranges) &&
           ranges.bounds.max.x <= (float)field->cells_x &&
           ranges.bounds.max.z <= (float)field->cells_z;
}
