/* Reads the nodes and leaves of a mesh or a height field alike, for walk_nodes. `is_field` is
 * always a constant, so each walk is compiled once for each kind. */
#ifndef SLUICE_GEOMETRY_TRIANGLES_CURSOR_H
#define SLUICE_GEOMETRY_TRIANGLES_CURSOR_H

#include "geometry/triangles/field_pages.h"
#include "geometry/triangles/mesh_block.h"

/* A height field's places. The low six bits name a child of a page, or a group of them. */
#define PLACE_LEVEL_SHIFT 8u
#define PLACE_GROUP 0x40u /* otherwise the top node of a page at that level */
#define PLACE_START 0x80u /* the page is already in the cursor */

/* A walk is depth first, so whatever it has still to visit belongs to the latest page of its level.
 */
typedef struct cursor {
    const surface_shape *surface;
    const page_ranges *pages[PAGE_LEVELS];
    uint32_t x[PAGE_LEVELS], z[PAGE_LEVELS]; /* their first cells */
    static_node node;
} cursor;

/* Returns the place from which to walk: the page at `level` that holds a cell. */
SLC_INLINE uint32_t cursor_start_at(cursor *at, uint32_t level, uint32_t x, uint32_t z) {
    const uint32_t shift = child_shift(level + 1);
    at->pages[level] = field_page_at(&at->surface->field, level, x, z);
    at->x[level] = x >> shift << shift;
    at->z[level] = z >> shift << shift;
    return level << PLACE_LEVEL_SHIFT | PLACE_START;
}

SLC_INLINE uint32_t cursor_start(cursor *at, bool is_field) {
    return is_field ? cursor_start_at(at, at->surface->field.root_level, 0, 0) : 0;
}

/* Makes up a node of a height field, in cells on x and z. */
SLC_INLINE const static_node *field_node(cursor *at, uint32_t place) {
    static const static_node layouts[2] = {
        {.faces = {{{0, 2, 4, 6, 0, 2, 4, 6}, {0}, {0, 0, 0, 0, 4, 4, 4, 4}},
                   {{2, 4, 6, 8, 2, 4, 6, 8}, {0}, {4, 4, 4, 4, 8, 8, 8, 8}}}},
        {.faces = {{{0, 1, 0, 1, 0, 1, 0, 1}, {0}, {0, 0, 1, 1, 2, 2, 3, 3}},
                   {{1, 2, 1, 2, 1, 2, 1, 2}, {0}, {1, 1, 2, 2, 3, 3, 4, 4}}}}};
    const uint32_t level = place >> PLACE_LEVEL_SHIFT, child = place % PAGE_CHILDREN;
    const bool is_group = (place & PLACE_GROUP) != 0;
    if (!(place & (PLACE_GROUP | PLACE_START))) {
        at->pages[level] = page_child(at->pages[level + 1], child);
        at->x[level] = at->x[level + 1] + (child_x(child) << child_shift(level + 1));
        at->z[level] = at->z[level + 1] + (child_z(child) << child_shift(level + 1));
    }
    const page_ranges *page = at->pages[level];
    const uint32_t number = is_group ? child : TOP_NODE, first = is_group ? NODE_WIDTH * child : 0;
    static_node *node = &at->node;
    node->origin[0] = (float)(at->x[level] + (child_x(first) << child_shift(level)));
    node->origin[1] = page->bounds.min.y;
    node->origin[2] = (float)(at->z[level] + (child_z(first) << child_shift(level)));
    node->step_exponents[0] = node->step_exponents[2] = (uint8_t)(127 + child_shift(level));
    node->step_exponents[1] = page->step_exponent;
    node->used = page->used[number];
    memcpy(node->faces, layouts[is_group].faces, sizeof node->faces);
    memcpy(node->faces[0][1], page->faces[number][0], NODE_WIDTH);
    memcpy(node->faces[1][1], page->faces[number][1], NODE_WIDTH);
    const uint32_t below = level ? (level - 1) << PLACE_LEVEL_SHIFT : STATIC_LEAF;
    const uint32_t base = is_group ? below | first : level << PLACE_LEVEL_SHIFT | PLACE_GROUP;
    for (uint32_t lane = 0; lane < NODE_WIDTH; lane++) {
        node->children[lane] = base + lane;
    }
    return node;
}

SLC_INLINE const static_node *cursor_node(cursor *at, bool is_field, uint32_t place) {
    return is_field ? field_node(at, place) : &at->surface->mesh.nodes[place];
}

/* A mesh with fewer nodes stays in the nearer caches. */
#define FEWEST_NODES_TO_PREFETCH 512u

/* Starts all the cache misses of the children that a walk will come to. */
SLC_INLINE void prefetch_children(const mesh_view *mesh, const static_node *node, uint32_t hits) {
    if (mesh->node_count < FEWEST_NODES_TO_PREFETCH) {
        return;
    }
    static const size_t strides[2] = {sizeof *node, sizeof *mesh->leaves};
    const char *const bases[2] = {(const char *)mesh->nodes, (const char *)mesh->leaves};
    for (; hits; hits &= hits - 1) {
        const uint32_t child = node->children[lowest_bit(hits)];
        /* Which kind a child is follows no pattern, so it picks from tables and not by a branch. */
        const uint32_t is_leaf = child >> 31;
        const char *start = bases[is_leaf] + (child & ~STATIC_LEAF) * strides[is_leaf];
        SLC_PREFETCH(start);
        SLC_PREFETCH(start + SLC_CACHE_LINE);
        SLC_PREFETCH(start + is_leaf * 2 * SLC_CACHE_LINE);
    }
}

/* ---- Leaves ---- */

typedef struct open_leaf {
    uint32_t count, lanes; /* a height field's holes have no bit */
    const uint32_t *words;
    mesh_leaf mesh;
    const field_block *block;
    uint32_t x, z; /* its first cell, in the block */
} open_leaf;

SLC_INLINE const uint8_t *leaf_cells(const open_leaf *leaf) {
    return &leaf->block->cells[leaf->z * BLOCK_ROW + leaf->x];
}

/* Lane 2c + h is half h of cell c, and vertex 4z + x is the leaf's sample (x, z). */
SLC_INLINE open_leaf cursor_leaf(const cursor *at, bool is_field, uint32_t place) {
    static const uint32_t field_words[PACKET_SIZE] = {0x540, 0x150, 0x651, 0x261,
                                                      0x984, 0x594, 0xA95, 0x6A5};
    if (!is_field) {
        const mesh_leaf mesh = mesh_leaf_at(at->surface->mesh.leaves + place);
        return (open_leaf){mesh.triangle_count, (1u << mesh.triangle_count) - 1, mesh.words,
                           .mesh = mesh};
    }
    open_leaf leaf = {PACKET_SIZE, .words = field_words, .block = (const field_block *)at->pages[0],
                      .x = 2 * child_x(place), .z = 2 * child_z(place)};
    SLC_UNROLL
    for (uint32_t cell = 0; cell < 4; cell++) {
        const bool is_hole = (leaf_cells(&leaf)[cell / 2 * BLOCK_ROW + cell % 2] & CELL_HOLE) != 0;
        leaf.lanes |= (is_hole ? 0u : 3u) << 2 * cell;
    }
    return leaf;
}

/* One stored coordinate of all the leaf's vertices. */
SLC_INLINE lane_table leaf_row(const cursor *at, bool is_field, const open_leaf *leaf,
                               uint32_t axis) {
    static const float steps[4] = {0, 1, 2, 3};
    if (!is_field) {
        return lane_table_load(leaf->mesh.rows + axis * leaf->mesh.vertex_count);
    }
    if (axis == 0) {
        const f4 x = f4_add(f4_splat((float)(at->x[0] + leaf->x)), f4_load(steps));
        return lane_table_of(x, x, x, x);
    }
    if (axis == 2) {
        const float z = (float)(at->z[0] + leaf->z);
        return lane_table_of(f4_splat(z), f4_splat(z + 1), f4_splat(z + 2), f4_splat(z + 2));
    }
    const float *heights = &leaf->block->heights[leaf->z * BLOCK_ROW + leaf->x];
    const f4 last = f4_load(heights + 2 * BLOCK_ROW);
    return lane_table_of(f4_load(heights), f4_load(heights + BLOCK_ROW), last, last);
}

/* One coordinate of the three corners of LANES triangles, from triangle `first`. */
SLC_INLINE void leaf_coordinates(const cursor *at, const open_leaf *leaf, const lane_table *row,
                                 uint32_t first, float stretch, fw corners[3]) {
    const lane_words words = lane_words_load(leaf->words + first, leaf->count - first);
    const uint32_t second = at->surface->is_mirrored ? 8 : 4;
    corners[0] = fw_scale(fw_pick(row, words, 0), stretch);
    corners[1] = fw_scale(fw_pick(row, words, second), stretch);
    corners[2] = fw_scale(fw_pick(row, words, 12 - second), stretch);
}

typedef struct triangle_labels {
    uint32_t index, material, edges;
} triangle_labels;

SLC_INLINE uint32_t cell_edge(uint8_t cell, uint32_t edge) {
    return (uint32_t)cell >> edge & EDGE_BORDER;
}

SLC_INLINE triangle_labels field_labels(const cursor *at, const open_leaf *leaf, uint32_t lane) {
    const uint32_t x = leaf->x + lane / 2 % 2, z = leaf->z + lane / 4;
    const uint8_t *cell = &leaf->block->cells[z * BLOCK_ROW + x];
    const uint32_t diagonal = cell_edge(cell[0], CELL_DIAGONAL);
    const uint32_t edges =
        lane % 2
            ? diagonal | cell_edge(cell[1], CELL_LOW_X) << 1 | cell_edge(cell[0], CELL_LOW_Z) << 2
            : cell_edge(cell[0], CELL_LOW_X) | cell_edge(cell[BLOCK_ROW], CELL_LOW_Z) << 1 |
                  diagonal << 2;
    const uint32_t number = (at->z[0] + z) * at->surface->field.cells_x + at->x[0] + x;
    return (triangle_labels){2 * number + lane % 2, block_material(leaf->block, x, z), edges};
}

/* Swapping the last two corners swaps the first edge and the last. `mirrored` is EDGE_BORDER or 0.
 */
SLC_INLINE uint32_t mirror_edges(uint32_t edges, uint32_t mirrored) {
    const uint32_t differing = (edges ^ edges >> 2) & mirrored;
    return edges ^ (differing | differing << 2);
}

SLC_INLINE triangle_labels leaf_labels(const cursor *at, bool is_field, const open_leaf *leaf,
                                       uint32_t lane) {
    triangle_labels labels;
    if (is_field) {
        labels = field_labels(at, leaf, lane);
    } else {
        const uint32_t word = leaf->words[lane], index = leaf->mesh.indices[lane];
        labels = (triangle_labels){index, mesh_material(&at->surface->mesh, word, index),
                                   word >> WORD_EDGES_SHIFT & ALL_EDGE_FLAGS};
    }
    labels.edges = mirror_edges(labels.edges, at->surface->is_mirrored ? EDGE_BORDER : 0);
    return labels;
}

#endif
