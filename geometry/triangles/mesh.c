/* A mesh as a shape: its block, the host's arrays from that block, and blocks that come from files.
 */
#include "base/validate.h"
#include "geometry/triangles/mesh_block.h"
#include "geometry/triangles/surface_bytes.h"

static const void *part_at(const mesh_header *header, uint64_t offset) {
    return (const char *)header + offset;
}

/* ---- The host's arrays ---- */

typedef struct mesh_arrays {
    slc_vec3 *vertices;
    uint32_t *corners, *materials;
} mesh_arrays;

/* SIZE_MAX, which no allocator gives, if they cannot be addressed. */
static size_t arrays_size(const mesh_header *header) {
    const uint64_t words = header->flags & MESH_HAS_MATERIALS ? 4 : 3;
    const uint64_t size = (3 * (uint64_t)header->vertex_count + words * header->triangle_count) * 4;
    return size > SIZE_MAX / 2 ? SIZE_MAX / 2 : (size_t)size;
}

static mesh_arrays arrays_in(const mesh_header *header, const void *memory) {
    slc_vec3 *vertices = (slc_vec3 *)memory;
    uint32_t *corners = (uint32_t *)(vertices + header->vertex_count);
    uint32_t *materials = corners + 3 * (size_t)header->triangle_count;
    return (mesh_arrays){vertices, corners, header->flags & MESH_HAS_MATERIALS ? materials : NULL};
}

/* A file's indices are not checked when it is loaded, so this keeps within its arrays by itself. */
static void unpack_indices(const mesh_header *header, uint32_t *corners) {
    const uint8_t *next = part_at(header, mesh_layout_of(header).indices);
    const uint8_t *end = next + (size_t)header->index_words * 4;
    for (uint32_t i = 0; i < 3 * header->triangle_count; i++) {
        uint32_t code = 0;
        for (uint32_t shift = 0, more = 1; more && shift < 32 && next < end; shift += 7, next++) {
            code |= (*next & 127u) << shift;
            more = *next >> 7;
        }
        const uint32_t change = code >> 1 ^ (0u - (code & 1));
        corners[i] = min_u32((i < INDEX_LAG ? 0 : corners[i - INDEX_LAG]) + change,
                             header->vertex_count - 1);
    }
}

static void unpack_leaf(const mesh_view *mesh, const mesh_leaf *leaf, const mesh_arrays *arrays) {
    for (uint32_t i = 0; i < leaf->triangle_count; i++) {
        const uint32_t index = leaf->indices[i], row = leaf->vertex_count;
        for (uint32_t corner = 0; corner < 3; corner++) {
            const float *x = leaf->rows + word_vertex(leaf->words[i], corner);
            arrays->vertices[arrays->corners[3 * index + corner]] = v3(x[0], x[row], x[2 * row]);
        }
        if (arrays->materials) {
            arrays->materials[index] = mesh_material(mesh, leaf->words[i], index);
        }
    }
}

static void unpack_mesh(const surface_shape *surface, void *memory) {
    const mesh_header *header = surface->mesh.header;
    const mesh_layout layout = mesh_layout_of(header);
    const mesh_arrays arrays = arrays_in(header, memory);
    unpack_indices(header, arrays.corners);
    for (uint32_t at = 0; at < header->leaf_words;) {
        const mesh_leaf leaf = mesh_leaf_at(surface->mesh.leaves + at);
        unpack_leaf(&surface->mesh, &leaf, &arrays);
        at += leaf_word_count(leaf.vertex_count, leaf.triangle_count);
    }
    const stray_vertex *vertices = part_at(header, layout.stray_vertices);
    for (uint32_t i = 0; i < header->stray_vertex_count; i++) {
        arrays.vertices[vertices[i].index] = vertices[i].position;
    }
    const stray_triangle *triangles = part_at(header, layout.stray_triangles);
    for (uint32_t i = 0; arrays.materials && i < header->stray_triangle_count; i++) {
        arrays.materials[triangles[i].index] = triangles[i].material;
    }
}

static slc_result describe_mesh(const slc_shape *shape, slc_shape_info *info) {
    const surface_shape *surface = as_surface(shape);
    const mesh_header *header = surface->mesh.header;
    const void *memory = slc_surface_unpacked(surface, arrays_size(header), unpack_mesh);
    if (!memory) {
        return result_out_of_memory();
    }
    const mesh_arrays arrays = arrays_in(header, memory);
    info->mesh = (slc_mesh_desc){.vertices = arrays.vertices,
                                 .vertex_count = header->vertex_count,
                                 .triangles = arrays.corners,
                                 .triangle_count = header->triangle_count,
                                 .materials = arrays.materials,
                                 .material = shape->material,
                                 .two_sided = surface->two_sided,
                                 .allocator = shape->heap.allocator,
                                 .weld_distance = header->weld_distance > 0 ? header->weld_distance
                                                                            : SLC_EXACTLY_ZERO};
    return result_ok();
}

/* ---- The shape ---- */

static void destroy_mesh(slc_shape *shape) {
    surface_shape *surface = (surface_shape *)shape;
    /* Relaxed: dropping the last reference has ordered everything before it. */
    void *unpacked = atomic_load_explicit(&surface->unpacked, memory_order_relaxed);
    if (unpacked) {
        slc_heap_release(&shape->heap, unpacked, arrays_size(surface->mesh.header));
    }
}

static const shape_operations mesh_operations = {.destroy = destroy_mesh,
                                                 .describe = describe_mesh,
                                                 .cast_ray = slc_surface_cast_ray,
                                                 .outline = slc_surface_outline};

slc_result slc_mesh_allocate(uint64_t size, const slc_allocator *allocator, surface_shape **mesh,
                             void **block) {
    if (size > SIZE_MAX / 2) {
        return result_out_of_memory();
    }
    const shape_blueprint blueprint = {SLC_SHAPE_MESH, &mesh_operations,
                                       sizeof **mesh + (size_t)size, 0, allocator};
    SLC_TRY(slc_surface_allocate(&blueprint, mesh));
    *block = *mesh + 1;
    return result_ok();
}

void slc_mesh_attach(surface_shape *mesh, const mesh_header *header) {
    const mesh_layout layout = mesh_layout_of(header);
    mesh->mesh = (mesh_view){header,
                             part_at(header, sizeof *header),
                             part_at(header, layout.leaves),
                             part_at(header, layout.materials),
                             header->node_count,
                             header->material_count == 1,
                             (header->flags & MESH_MATERIAL_BY_TRIANGLE) != 0};
    mesh->base.material = header->material;
    mesh->weld_distance = header->weld_distance;
    mesh->two_sided = (header->flags & MESH_TWO_SIDED) != 0;
    mesh->is_closed = (header->flags & MESH_CLOSED) != 0;
    slc_shape_set_bounds(&mesh->base, header->bounds);
}

/* ---- Bytes ---- */

void slc_mesh_write(const surface_shape *mesh, surface_bytes_fn *put, void *context) {
    put(mesh->mesh.header, (size_t)mesh_layout_of(mesh->mesh.header).size, context);
}

/* The counts are tied to the size, so that a small file cannot ask for a large allocation. */
static bool header_is_sound(const mesh_header *header) {
    const aabb bounds = header->bounds;
    const uint64_t corners = 3 * (uint64_t)header->triangle_count;
    return !(header->flags & ~(uint32_t)ALL_MESH_FLAGS) && header->weld_distance >= 0 &&
           header->weld_distance <= SLC_MAX_COORDINATE && vector_is_valid(bounds.min) &&
           vector_is_valid(bounds.max) && bounds_overlap(bounds, bounds) &&
           header->node_count > 0 && header->vertex_count > 0 &&
           header->triangle_count <= MOST_TRIANGLES &&
           corners <= 4 * (uint64_t)header->index_words &&
           header->vertex_count <= corners + header->stray_vertex_count &&
           (!(header->flags & MESH_MATERIAL_BY_TRIANGLE) ||
            header->material_count == header->triangle_count);
}

/* Nodes and leaves must come in the order in which a walk of everything meets them. Then each has
 * one parent, and no walk can go round or meet anything twice. */
typedef struct tree_check {
    const mesh_view *mesh;
    uint32_t next_node, next_leaf;
} tree_check;

static bool triangles_are_sound(const mesh_view *mesh, const mesh_leaf *leaf) {
    uint32_t vertex = 0, index = 0, material = 0;
    for (uint32_t i = 0; i < leaf->triangle_count; i++) {
        for (uint32_t corner = 0; corner < 3; corner++) {
            vertex = max_u32(vertex, word_vertex(leaf->words[i], corner));
        }
        index = max_u32(index, leaf->indices[i]);
        material = max_u32(material, word_material(leaf->words[i]));
    }
    return vertex < leaf->vertex_count && index < mesh->header->triangle_count &&
           material < mesh->header->material_count;
}

static bool next_leaf_is_sound(tree_check *check) {
    const mesh_header *header = check->mesh->header;
    const uint32_t room = header->leaf_words - check->next_leaf;
    const uint32_t *start = check->mesh->leaves + check->next_leaf;
    const uint32_t vertices = *start & 0xFFFF, triangles = *start >> 16;
    if (vertices > MOST_LEAF_VERTICES || triangles - 1 >= PACKET_SIZE ||
        leaf_word_count(vertices, triangles) > room) {
        return false;
    }
    check->next_leaf += leaf_word_count(vertices, triangles);
    const mesh_leaf leaf = mesh_leaf_at(start);
    bool inside = true;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float low = v3_axis(header->bounds.min, axis);
        const float high = v3_axis(header->bounds.max, axis);
        for (uint32_t i = axis * vertices; i < (axis + 1) * vertices; i++) {
            inside &= (int)(leaf.rows[i] >= low) & (int)(leaf.rows[i] <= high);
        }
    }
    return inside && triangles_are_sound(check->mesh, &leaf);
}

static bool next_node_is_sound(tree_check *check, uint32_t depth) {
    if (depth >= STATIC_TREE_MAX_DEPTH || check->next_node == check->mesh->header->node_count) {
        return false;
    }
    const static_node *node = &check->mesh->nodes[check->next_node++];
    bool sound = vector_is_valid(v3_from_array(node->origin));
    for (uint32_t axis = 0; axis < 3; axis++) {
        sound &= step_from_exponent(node->step_exponents[axis]) <= SLC_MAX_COORDINATE;
    }
    for (uint32_t used = node->used; sound && used; used &= used - 1) {
        const uint32_t child = node->children[lowest_bit(used)];
        sound = child & STATIC_LEAF
                    ? child - STATIC_LEAF == check->next_leaf && next_leaf_is_sound(check)
                    : child == check->next_node && next_node_is_sound(check, depth + 1);
    }
    return sound;
}

static bool strays_are_sound(const mesh_header *header) {
    const mesh_layout layout = mesh_layout_of(header);
    const stray_vertex *vertices = part_at(header, layout.stray_vertices);
    const stray_triangle *triangles = part_at(header, layout.stray_triangles);
    bool sound = true;
    for (uint32_t i = 0; i < header->stray_vertex_count; i++) {
        sound &= vertices[i].index < header->vertex_count && vector_is_valid(vertices[i].position);
    }
    for (uint32_t i = 0; i < header->stray_triangle_count; i++) {
        sound &= triangles[i].index < header->triangle_count;
    }
    return sound;
}

slc_result slc_mesh_adopt(const void *bytes, size_t size, bool in_place,
                          const slc_allocator *allocator, slc_shape **shape) {
    mesh_header header;
    if (size < sizeof header ||
        mesh_layout_of(memcpy(&header, bytes, sizeof header)).size != size) {
        return surface_damaged("has a mesh whose parts do not add up to its size");
    }
    if (!header_is_sound(&header)) {
        return surface_damaged("has a mesh with impossible counts or bounds");
    }
    surface_shape *mesh;
    void *block;
    SLC_TRY(slc_mesh_allocate(in_place ? 0 : size, allocator, &mesh, &block));
    slc_mesh_attach(mesh, in_place ? bytes : memcpy(block, bytes, size));
    tree_check check = {.mesh = &mesh->mesh};
    if (!next_node_is_sound(&check, 0) || check.next_node != header.node_count ||
        check.next_leaf != header.leaf_words || !strays_are_sound(mesh->mesh.header)) {
        slc_shape_release(&mesh->base);
        return surface_damaged("has a mesh whose tree or triangles are damaged");
    }
    *shape = &mesh->base;
    return result_ok();
}
