/* A height field is a tree of pages, each of eight by eight children. An edit copies only the pages
 * on the way to what it changes, and shares the rest.
 *
 * A page at level 0 is a *block* of 16 by 16 cells, whose children are leaves of two by two. Each
 * page is walked as nine nodes: its top one has four by two groups of children, and each group two
 * by four. Only their heights are stored, since the grid gives the rest. */
#ifndef SLUICE_GEOMETRY_TRIANGLES_FIELD_PAGES_H
#define SLUICE_GEOMETRY_TRIANGLES_FIELD_PAGES_H

#include "geometry/triangles/triangles.h"

#define PAGE_CHILDREN 64u
#define TOP_NODE NODE_WIDTH
#define BLOCK_CELLS 16u
#define BLOCK_ROW (BLOCK_CELLS + 1)
/* Enough for the most samples on one axis. So many keep their positions distinct as floats. */
#define PAGE_LEVELS 7u
#define MOST_SAMPLES (1u << 22)

/* The base-2 logarithm of the cells along a side of one child of a page. */
static inline uint32_t child_shift(uint32_t level) {
    return 1 + 3 * level;
}

/* Where a child is in its page. Its number is 8 * group + lane. */
static inline uint32_t child_x(uint32_t child) {
    return (child >> 2 & 6) | (child & 1);
}

static inline uint32_t child_z(uint32_t child) {
    return (child >> 3 & 4) | (child >> 1 & 3);
}

static inline uint32_t child_holding(uint32_t level, uint32_t cell_x, uint32_t cell_z) {
    const uint32_t x = cell_x >> child_shift(level), z = cell_z >> child_shift(level);
    return (z & 4) << 3 | (x & 6) << 2 | (z & 3) << 1 | (x & 1);
}

/* What every page starts with. */
typedef struct page_ranges {
    aabb bounds; /* of its cells that are not holes, with x and z counted in cells */
    uint8_t step_exponent;
    uint8_t used[NODE_WIDTH + 1];
    uint8_t unused[2];
    uint8_t faces[NODE_WIDTH + 1][2][NODE_WIDTH]; /* on a grid from bounds.min.y */
} page_ranges;

/* A cell's byte holds the EDGE_* flags of three edges: its low side in x, its low side in z and its
 * diagonal. Its high sides are its neighbours' low ones. */
enum {
    CELL_LOW_X,
    CELL_LOW_Z,
    CELL_DIAGONAL,
    CELL_HOLE = 1 << 6 /* as is every cell outside the field */
};

/* It has no pointers, and is saved as it is. Its last row and column repeat its neighbours'. */
typedef struct field_block {
    page_ranges ranges;
    uint32_t material_count;
    float heights[BLOCK_ROW * BLOCK_ROW];
    uint8_t cells[BLOCK_ROW * BLOCK_ROW + 3];
    /* If there are several, a byte for each cell follows, which picks one. */
    uint32_t materials[];
} field_block;

_Static_assert(sizeof(field_block) == 1632, "cooked height fields hold it as it is");

static inline size_t block_size(uint32_t material_count) {
    return sizeof(field_block) + material_count * sizeof(uint32_t) +
           (material_count > 1 ? BLOCK_CELLS * BLOCK_CELLS : 0);
}

static inline const uint8_t *block_material_picks(const field_block *block) {
    return (const uint8_t *)(block->materials + block->material_count);
}

static inline uint32_t block_material(const field_block *block, uint32_t x, uint32_t z) {
    return block
        ->materials[block->material_count > 1 ? block_material_picks(block)[z * BLOCK_CELLS + x]
                                              : 0];
}

typedef struct field_page {
    page_ranges ranges;
    bool owns[PAGE_CHILDREN]; /* it holds a reference; the others are in the host's bytes */
    const page_ranges *children[PAGE_CHILDREN]; /* null outside the field */
} field_page;

static inline const page_ranges *page_child(const page_ranges *page, uint32_t child) {
    return ((const field_page *)page)->children[child];
}

/* The page at `level` that holds a cell of the field. */
static inline const page_ranges *field_page_at(const field_view *field, uint32_t level, uint32_t x,
                                               uint32_t z) {
    const page_ranges *page = &field->root->ranges;
    for (uint32_t above = field->root_level; above > level; above--) {
        page = page_child(page, child_holding(above, x, z));
    }
    return page;
}

/* ---- Making blocks ---- */

/* From x to end_x - 1, and likewise in z. */
typedef struct grid_rectangle {
    uint32_t x, z, end_x, end_z;
} grid_rectangle;

/* A rectangle of samples, and the cells between them, as a host gives them. Any may be null. */
typedef struct field_patch {
    grid_rectangle samples;
    const float *heights;
    const uint8_t *holes;
    const uint32_t *materials;
} field_patch;

/* What a field's blocks are made from: the patch, and elsewhere the older field or `material`. */
typedef struct block_recipe {
    const field_view *field; /* only its sizes are read */
    const field_view *older; /* may be null */
    field_patch patch;
    uint32_t material;
} block_recipe;

/* Room for the largest block. */
typedef struct block_room {
    uint32_t words[(sizeof(field_block) + 5 * BLOCK_CELLS * BLOCK_CELLS) / sizeof(uint32_t)];
} block_room;

/* Makes the block whose first cell is (x, z). */
const field_block *slc_block_make(const block_recipe *recipe, uint32_t x, uint32_t z,
                                  block_room *room);

/* Whether a block from a file, whose size has been checked, is safe to walk. */
bool slc_block_is_sound(const field_block *block, const field_view *field, uint32_t x, uint32_t z);

/* Fills a page's ranges from the bounds of its children, which are empty where it has none. */
void slc_page_set_ranges(page_ranges *ranges, const aabb children[PAGE_CHILDREN]);

/* ---- Making and dropping pages ---- */

/* Gives the block whose first cell is (x, z). Unless it sets `is_lasting`, the block is copied. */
typedef slc_result block_source_fn(uint32_t x, uint32_t z, const field_block **block,
                                   bool *is_lasting, void *context);

/* Sets the root of a field whose sizes are set. Blocks are asked for in the order in which
 * slc_field_visit_blocks gives them: all, or those that meet the `changed` cells of `older`. */
slc_result slc_field_build_pages(field_view *field, const field_view *older, grid_rectangle changed,
                                 slc_heap *heap, block_source_fn *source, void *context);
void slc_field_release_pages(const field_view *field, slc_heap *heap);

typedef void block_fn(const field_block *block, uint32_t x, uint32_t z, void *context);

/* Leaves out those that it shares with `older`, which is null or has the same sizes. */
void slc_field_visit_blocks(const field_view *field, const field_view *older, block_fn *visit,
                            void *context);

#endif
