/* Creates a mesh: reads the host's arrays into a draft, builds its tree, and writes its block. */
#include "base/array.h"
#include "base/key_index.h"
#include "base/validate.h"
#include "geometry/core/shares.h"
#include "geometry/triangles/mesh_block.h"
#include "geometry/triangles/mesh_draft.h"

#define MOST_VERTICES (1u << 30)
#define LEAF_GRAIN 512u

/* No array of a build takes more bytes than this for each vertex or triangle. */
#define MOST_BYTES_EACH 128u

typedef struct leaf_plan {
    uint32_t first, count; /* of the items */
    uint32_t offset;       /* in the block's leaves */
} leaf_plan;

typedef struct mesh_builder {
    mesh_draft draft;
    static_item *items; /* the triangles that have an area */
    uint32_t item_count;
    uint8_t *is_held; /* for each vertex: some leaf holds it as the host gave it */
    slc_key_index materials;
    static_tree tree;
    leaf_plan *leaves; /* array */
    uint64_t leaf_words;
    bool ran_out;
    mesh_header header;
    uint32_t *leaf_memory;
} mesh_builder;

/* ---- The host's arrays ---- */

static size_t triangle_size(const slc_mesh_desc *desc) {
    return 3 * (desc->short_indices ? sizeof(uint16_t) : sizeof(uint32_t));
}

static slc_result validate_layout(const slc_mesh_desc *desc) {
    if (desc->vertex_count == 0 || desc->triangle_count == 0) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT,
                            desc->vertex_count ? "triangle_count" : "vertex_count", "is zero");
    }
    if (!desc->vertices || !desc->triangles) {
        return result_null(desc->vertices ? "triangles" : "vertices");
    }
    if (desc->triangle_count > MOST_TRIANGLES) {
        return result_error(SLC_ERROR_LIMIT, "triangle_count", "is above 1,073,741,824");
    }
    if (desc->vertex_count >= MOST_VERTICES) {
        return result_error(SLC_ERROR_LIMIT, "vertex_count", "is above 1,073,741,823");
    }
    if (desc->vertex_stride && desc->vertex_stride < sizeof(slc_vec3)) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "vertex_stride", "is less than a vertex");
    }
    if (desc->triangle_stride && desc->triangle_stride < triangle_size(desc)) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "triangle_stride",
                            desc->short_indices ? "is less than three 16-bit indices"
                                                : "is less than three 32-bit indices");
    }
    if (desc->weld_distance != SLC_EXACTLY_ZERO) {
        SLC_TRY(slc_validate_size(desc->weld_distance, "weld_distance"));
    }
    const uint64_t most_bytes =
        ((uint64_t)desc->vertex_count + desc->triangle_count) * MOST_BYTES_EACH;
    return most_bytes > SIZE_MAX ? result_out_of_memory() : result_ok();
}

static void read_triangle(const slc_mesh_desc *desc, uint32_t triangle, uint32_t corners[3]) {
    const void *from =
        strided_at(desc->triangles, desc->triangle_stride, triangle_size(desc), triangle);
    if (!desc->short_indices) {
        memcpy(corners, from, 3 * sizeof *corners);
        return;
    }
    uint16_t halves[3];
    memcpy(halves, from, sizeof halves);
    for (uint32_t i = 0; i < 3; i++) {
        corners[i] = halves[i];
    }
}

static slc_result read_arrays(const mesh_draft *draft) {
    const slc_mesh_desc *desc = draft->desc;
    for (uint32_t i = 0; i < desc->vertex_count; i++) {
        slc_vec3 *vertex = &draft->vertices[i];
        memcpy(vertex, strided_at(desc->vertices, desc->vertex_stride, sizeof *vertex, i),
               sizeof *vertex);
        if (!vector_is_valid(*vertex)) {
            return result_at(slc_validate_vector(*vertex, "vertices"), i);
        }
    }
    for (uint32_t i = 0; i < desc->triangle_count; i++) {
        uint32_t *corners = &draft->corners[3 * i];
        read_triangle(desc, i, corners);
        if (max_u32(max_u32(corners[0], corners[1]), corners[2]) >= desc->vertex_count) {
            return result_at(result_error(SLC_ERROR_OUT_OF_RANGE, "triangles",
                                          "has an index that is not below vertex_count"),
                             i);
        }
    }
    return result_ok();
}

/* Writes them as mesh_block.h says, unless `bytes` is null. Returns how many bytes that takes. */
static uint64_t pack_indices(const slc_mesh_desc *desc, uint8_t *bytes) {
    uint32_t earlier[2][3] = {{0}};
    _Static_assert(sizeof earlier == INDEX_LAG * sizeof(uint32_t), "it holds one lag");
    uint64_t size = 0;
    for (uint32_t triangle = 0; triangle < desc->triangle_count; triangle++) {
        uint32_t corners[3];
        read_triangle(desc, triangle, corners);
        for (uint32_t i = 0; i < 3; i++) {
            const uint32_t change = corners[i] - earlier[triangle % 2][i];
            earlier[triangle % 2][i] = corners[i];
            uint32_t code = change << 1 ^ (0u - (change >> 31));
            do {
                if (bytes) {
                    bytes[size] = (uint8_t)((code & 127) | (code > 127 ? 128 : 0));
                }
                size++;
            } while (code >>= 7);
        }
    }
    return size;
}

/* ---- Leaves ---- */

/* A leaf's vertices, in the order in which its triangles first use them. */
typedef struct leaf_vertices {
    uint32_t count;
    uint32_t ids[3 * PACKET_SIZE + 1];
    uint32_t corner_bits[PACKET_SIZE];
} leaf_vertices;

static void list_vertices(const mesh_draft *draft, const static_item *items, uint32_t count,
                          leaf_vertices *leaf) {
    memset(leaf, 0, sizeof *leaf);
    memset(leaf->ids, 0xFF, sizeof leaf->ids);
    for (uint32_t i = 0; i < 3 * count; i++) {
        const uint32_t vertex = draft->corners[3 * items[i / 3].id + i % 3];
        uint32_t matches = 1u << leaf->count;
        SLC_UNROLL
        for (uint32_t first = 0; first < MOST_LEAF_VERTICES; first += 4) {
            matches |= u4_mask(u4_equal(u4_load(leaf->ids + first), u4_splat(vertex))) << first;
        }
        const uint32_t number = lowest_bit(matches);
        leaf->ids[number] = vertex;
        leaf->count += number == leaf->count;
        leaf->corner_bits[i / 3] |= number << 4 * (i % 3);
    }
}

static bool fit_one_leaf(const static_item *items, uint32_t count, const void *context) {
    if (3 * count <= MOST_LEAF_VERTICES) {
        return true;
    }
    leaf_vertices leaf;
    list_vertices(&((const mesh_builder *)context)->draft, items, count, &leaf);
    return leaf.count <= MOST_LEAF_VERTICES;
}

static uint32_t place_leaf(uint32_t first, uint32_t count, void *context) {
    mesh_builder *builder = context;
    const leaf_plan plan = {first, count, (uint32_t)builder->leaf_words};
    leaf_vertices leaf;
    list_vertices(&builder->draft, builder->items + first, count, &leaf);
    builder->leaf_words += leaf_word_count(leaf.count, count);
    builder->ran_out = builder->ran_out || !array_push(builder->draft.heap, builder->leaves, plan);
    return plan.offset;
}

static uint32_t material_number(const mesh_builder *builder, uint32_t triangle) {
    const uint32_t *materials = builder->draft.desc->materials;
    return materials && !(builder->header.flags & MESH_MATERIAL_BY_TRIANGLE)
               ? slc_key_index_find(&builder->materials, materials[triangle])
               : 0;
}

static void write_leaves(index_range share, void *context) {
    const mesh_builder *builder = context;
    const mesh_draft *draft = &builder->draft;
    for (const leaf_plan *plan = builder->leaves + share.first; plan < builder->leaves + share.end;
         plan++) {
        const static_item *items = builder->items + plan->first;
        leaf_vertices leaf;
        list_vertices(draft, items, plan->count, &leaf);
        uint32_t *next = builder->leaf_memory + plan->offset;
        *next++ = leaf_counts(leaf.count, plan->count);
        for (uint32_t axis = 0; axis < 3; axis++) {
            for (uint32_t i = 0; i < leaf.count; i++) {
                const float value = v3_axis(draft->vertices[leaf.ids[i]], axis);
                memcpy(next++, &value, sizeof value);
            }
        }
        for (uint32_t i = 0; i < plan->count; i++) {
            const uint32_t edges = draft->flags[items[i].id] & (uint32_t)ALL_EDGE_FLAGS;
            next[i] = leaf.corner_bits[i] | edges << WORD_EDGES_SHIFT |
                      material_number(builder, items[i].id) << WORD_MATERIAL_SHIFT |
                      (uint32_t)(draft->flags[items[i].id] >> TRIANGLE_BEND_SHIFT)
                          << WORD_BEND_SHIFT;
            next[plan->count + i] = items[i].id;
        }
    }
}

/* ---- The block ---- */

/* Lists the triangles that have an area, and fills the header as far as they decide it. */
static void survey_triangles(mesh_builder *builder) {
    const mesh_draft *draft = &builder->draft;
    const slc_mesh_desc *desc = draft->desc;
    aabb bounds = bounds_empty();
    uint32_t all_flags = 0;
    memset(builder->is_held, 0, desc->vertex_count);
    for (uint32_t triangle = 0; triangle < desc->triangle_count; triangle++) {
        if (draft->flags[triangle] & TRIANGLE_DEGENERATE) {
            continue;
        }
        all_flags |= draft->flags[triangle];
        slc_vec3 corners[3];
        uint32_t given[3];
        draft_triangle(draft, triangle, corners);
        read_triangle(desc, triangle, given);
        for (uint32_t i = 0; i < 3; i++) {
            builder->is_held[given[i]] =
                same_bits(&draft->vertices[given[i]], &corners[i], sizeof corners[i]);
        }
        builder->items[builder->item_count] = (static_item){triangle_bounds(corners), triangle};
        bounds = bounds_union(bounds, builder->items[builder->item_count++].bounds);
    }
    uint32_t stray_count = 0;
    for (uint32_t vertex = 0; vertex < desc->vertex_count; vertex++) {
        stray_count += !builder->is_held[vertex];
    }
    const bool is_open = (all_flags & (ALL_EDGES * EDGE_OPEN | TRIANGLE_FLIPPED)) != 0;
    builder->header = (mesh_header){
        .flags = (desc->two_sided ? MESH_TWO_SIDED : 0u) | (is_open ? 0u : MESH_CLOSED) |
                 (desc->materials ? MESH_HAS_MATERIALS : 0u),
        .material = desc->material,
        .weld_distance = draft->weld_distance,
        .vertex_count = desc->vertex_count,
        .triangle_count = desc->triangle_count,
        .stray_vertex_count = stray_count,
        .stray_triangle_count = desc->triangle_count - builder->item_count,
        .bounds = bounds};
}

static bool number_materials(mesh_builder *builder) {
    const mesh_draft *draft = &builder->draft;
    const uint32_t count = draft->desc->materials ? draft->desc->triangle_count : 1;
    for (uint32_t triangle = 0, number = 0; triangle < count; triangle++) {
        if (!slc_key_index_add(&builder->materials, draft->heap, draft_material(draft, triangle),
                               &number)) {
            return false;
        }
        if (number == MOST_NUMBERED_MATERIALS) {
            builder->header.flags |= MESH_MATERIAL_BY_TRIANGLE;
            builder->header.material_count = count;
            return true;
        }
    }
    builder->header.material_count = array_length(builder->materials.keys);
    return true;
}

static void write_strays(const mesh_builder *builder, stray_vertex *vertices,
                         stray_triangle *triangles) {
    const mesh_draft *draft = &builder->draft;
    for (uint32_t i = 0; i < draft->desc->vertex_count; i++) {
        if (!builder->is_held[i]) {
            *vertices++ = (stray_vertex){i, draft->vertices[i]};
        }
    }
    for (uint32_t i = 0; i < draft->desc->triangle_count; i++) {
        if (draft->flags[i] & TRIANGLE_DEGENERATE) {
            *triangles++ = (stray_triangle){i, draft_material(draft, i)};
        }
    }
}

static void write_block(mesh_builder *builder, uint8_t *block) {
    const slc_mesh_desc *desc = builder->draft.desc;
    const mesh_header *header = &builder->header;
    const mesh_layout layout = mesh_layout_of(header);
    memcpy(block, header, sizeof *header);
    memcpy(block + sizeof *header, builder->tree.nodes, header->node_count * sizeof(static_node));
    builder->leaf_memory = (uint32_t *)(block + layout.leaves);
    slc_run_shares(desc->jobs, array_length(builder->leaves), LEAF_GRAIN, write_leaves, builder);
    uint32_t *materials = (uint32_t *)(block + layout.materials);
    for (uint32_t i = 0; i < header->material_count; i++) {
        materials[i] = header->flags & MESH_MATERIAL_BY_TRIANGLE
                           ? desc->materials[i]
                           : (uint32_t)builder->materials.keys[i];
    }
    write_strays(builder, (stray_vertex *)(block + layout.stray_vertices),
                 (stray_triangle *)(block + layout.stray_triangles));
    (void)pack_indices(desc, block + layout.indices);
}

static slc_result build(mesh_builder *builder, slc_shape **shape) {
    mesh_draft *draft = &builder->draft;
    const slc_mesh_desc *desc = draft->desc;
    SLC_TRY(read_arrays(draft));
    if (!slc_draft_weld_equal(draft) || !slc_draft_match_edges(draft) || !slc_draft_mend(draft)) {
        return result_out_of_memory();
    }
    survey_triangles(builder);
    if (builder->item_count == 0) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "triangles",
                            "holds only triangles with no area");
    }
    const static_tree_plan plan = {builder->items, builder->item_count, PACKET_SIZE,
                                   fit_one_leaf,   place_leaf,          builder,
                                   desc->jobs};
    if (!number_materials(builder) ||
        !slc_static_tree_build_from(&builder->tree, draft->heap, &plan) || builder->ran_out) {
        return result_out_of_memory();
    }
    if (builder->leaf_words >= STATIC_LEAF) {
        return result_error(SLC_ERROR_LIMIT, "triangle_count", "makes a mesh of more than 8 GiB");
    }
    builder->header.node_count = builder->tree.node_count;
    builder->header.leaf_words = (uint32_t)builder->leaf_words;
    builder->header.index_words = (uint32_t)((pack_indices(desc, NULL) + 3) / 4);
    surface_shape *mesh;
    void *block;
    SLC_TRY(
        slc_mesh_allocate(mesh_layout_of(&builder->header).size, &desc->allocator, &mesh, &block));
    write_block(builder, block);
    slc_mesh_attach(mesh, block);
    *shape = &mesh->base;
    return result_ok();
}

static slc_result create_mesh(const slc_mesh_desc *desc, slc_shape **shape) {
    SLC_TRY(validate_layout(desc));
    slc_heap heap;
    SLC_TRY(slc_heap_init(&heap, &desc->allocator));
    const size_t vertices = desc->vertex_count, triangles = desc->triangle_count;
    const size_t size = vertices * (sizeof(slc_vec3) + 1) +
                        triangles * (sizeof(static_item) + 3 * sizeof(uint32_t) + sizeof(uint16_t));
    mesh_builder builder = {.draft = {desc, &heap,
                                      .weld_distance = value_or_default(desc->weld_distance,
                                                                        SLC_DEFAULT_WELD_DISTANCE)},
                            .items = slc_heap_allocate(&heap, size)};
    if (!builder.items) {
        return result_out_of_memory();
    }
    builder.draft.vertices = (slc_vec3 *)(builder.items + triangles);
    builder.draft.corners = (uint32_t *)(builder.draft.vertices + vertices);
    builder.draft.flags = (uint16_t *)(builder.draft.corners + 3 * triangles);
    builder.is_held = (uint8_t *)(builder.draft.flags + triangles);
    const slc_result result = build(&builder, shape);
    array_free(&heap, builder.leaves);
    slc_static_tree_destroy(&builder.tree, &heap);
    slc_key_index_free(&builder.materials, &heap);
    slc_heap_release(&heap, builder.items, size);
    return result;
}

slc_result slc_shape_create_mesh(const slc_mesh_desc *desc, slc_shape **shape) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(shape);
    RETURN_IN_STANDARD_MODE(create_mesh(desc, shape));
}
