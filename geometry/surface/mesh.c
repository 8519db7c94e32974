/* Triangle meshes: a static tree whose leaves hold whole triangles, beside the host's own data. */
#include "base/platform/float_mode.h"
#include "base/validate.h"
#include "geometry/core/static_tree.h"
#include "geometry/surface/mesh_adjacency.h"

#define LEAF_TRIANGLES 4u

/* Corners are numbered in 32 bits. */
#define MOST_TRIANGLES (1u << 30)

/* The arrays are in the shape's block. */
typedef struct mesh_shape {
    surface_shape surface;
    static_tree tree;
    surface_triangle *leaves; /* the triangles that are not degenerate, in the tree's order */
    mesh_topology topology;
} mesh_shape;

static const mesh_shape *as_mesh(const slc_shape *shape) {
    return (const mesh_shape *)shape;
}

/* ---- Use ---- */

typedef struct mesh_walk {
    const surface_triangle *leaves;
    const probe *search;
    triangle_fn *visit;
    void *context;
} mesh_walk;

SLC_INLINE bool visit_leaf(uint32_t first, uint32_t count, void *context) {
    const mesh_walk *walk = context;
    for (uint32_t i = first; i < first + count; i++) {
        const surface_triangle *triangle = &walk->leaves[i];
        if (walk->search->kind == PROBE_REGION &&
            !bounds_overlap(triangle_bounds(triangle->corners), walk->search->region)) {
            continue;
        }
        if (!walk->visit(triangle, walk->context)) {
            return false;
        }
    }
    return true;
}

static void walk_mesh(const slc_shape *shape, const probe *search, triangle_fn *visit,
                      void *context) {
    const mesh_shape *mesh = as_mesh(shape);
    static_tree_walk(&mesh->tree, search, visit_leaf,
                     &(mesh_walk){mesh->leaves, search, visit, context});
}

static bool mesh_wing(const slc_shape *shape, uint32_t triangle, uint32_t edge, slc_vec3 *tip) {
    const mesh_topology *topology = &as_mesh(shape)->topology;
    uint32_t corner = topology->neighbours[3 * triangle + edge];
    if (corner == SLC_NO_INDEX) {
        return false;
    }
    *tip = mesh_corner(topology, corner);
    return true;
}

static void destroy_mesh(slc_shape *shape) {
    slc_static_tree_destroy(&((mesh_shape *)shape)->tree, &shape->heap);
}

static slc_result describe_mesh(const slc_shape *shape, slc_shape_info *info) {
    const mesh_shape *mesh = as_mesh(shape);
    info->mesh = (slc_mesh_desc){.vertices = mesh->topology.vertices,
                                 .vertex_count = mesh->topology.vertex_count,
                                 .triangles = mesh->topology.corners,
                                 .triangle_count = mesh->topology.triangle_count,
                                 .materials = mesh->surface.materials,
                                 .material = shape->material,
                                 .two_sided = mesh->surface.two_sided,
                                 .allocator = shape->heap.allocator};
    return result_ok();
}

static const shape_operations mesh_operations = {.destroy = destroy_mesh,
                                                 .describe = describe_mesh,
                                                 .cast_ray = slc_surface_cast_ray,
                                                 .outline = slc_surface_outline};

static const surface_operations mesh_surface = {walk_mesh, mesh_wing};

/* ---- Creation ---- */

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
    if (desc->vertex_stride && desc->vertex_stride < sizeof(slc_vec3)) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "vertex_stride", "is less than a vertex");
    }
    if (desc->triangle_stride && desc->triangle_stride < 3 * sizeof(uint32_t)) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "triangle_stride",
                            "is less than three 32-bit indices");
    }
    return result_ok();
}

static size_t block_size(const slc_mesh_desc *desc) {
    size_t words = desc->materials ? 7 : 6;
    return sizeof(mesh_shape) + desc->vertex_count * sizeof(slc_vec3) +
           desc->triangle_count * (sizeof(surface_triangle) + words * sizeof(uint32_t));
}

static void lay_out(mesh_shape *mesh, const slc_mesh_desc *desc) {
    size_t count = desc->triangle_count;
    mesh->leaves = (surface_triangle *)(mesh + 1);
    slc_vec3 *vertices = (slc_vec3 *)(mesh->leaves + count);
    uint32_t *words = (uint32_t *)(vertices + desc->vertex_count);
    mesh->topology = (mesh_topology){vertices, words, words + 3 * count, desc->vertex_count,
                                     desc->triangle_count};
    mesh->surface.operations = &mesh_surface;
    mesh->surface.two_sided = desc->two_sided;
    if (desc->materials) {
        mesh->surface.materials = memcpy(words + 6 * count, desc->materials, count * sizeof *words);
    }
}

static slc_result copy_topology(mesh_topology *topology, const slc_mesh_desc *desc) {
    for (uint32_t i = 0; i < desc->vertex_count; i++) {
        slc_vec3 *vertex = &topology->vertices[i];
        memcpy(vertex, strided_at(desc->vertices, desc->vertex_stride, sizeof *vertex, i),
               sizeof *vertex);
        SLC_TRY(result_at(slc_validate_vector(*vertex, "vertices"), i));
    }
    for (uint32_t i = 0; i < desc->triangle_count; i++) {
        uint32_t *corners = &topology->corners[3 * i];
        size_t size = 3 * sizeof *corners;
        memcpy(corners, strided_at(desc->triangles, desc->triangle_stride, size, i), size);
        if (max_u32(max_u32(corners[0], corners[1]), corners[2]) >= desc->vertex_count) {
            return result_at(result_error(SLC_ERROR_OUT_OF_RANGE, "triangles",
                                          "has an index that is not below vertex_count"),
                             i);
        }
    }
    return result_ok();
}

static surface_triangle make_triangle(const mesh_shape *mesh, uint32_t index) {
    const mesh_topology *topology = &mesh->topology;
    surface_triangle triangle = {.index = index};
    mesh_corners(topology, index, triangle.corners);
    slc_vec3 normal = triangle_normal(triangle.corners);
    uint32_t material = surface_material(&mesh->surface, index);
    for (uint32_t edge = 0; edge < 3; edge++) {
        uint32_t tip = topology->neighbours[3 * index + edge], flags = EDGE_BORDER;
        if (tip != SLC_NO_INDEX) {
            flags = slc_edge_flags(
                slc_edge_fold(triangle.corners, normal, edge, mesh_corner(topology, tip)),
                surface_material(&mesh->surface, tip / 3) == material);
        }
        triangle.edges |= flags << edge;
    }
    return triangle;
}

/* `items` has room for every triangle. */
static slc_result build_leaves(mesh_shape *mesh, static_item *items) {
    slc_shape *shape = &mesh->surface.base;
    slc_bounds bounds = bounds_empty();
    uint32_t count = 0;
    for (uint32_t i = 0; i < mesh->topology.triangle_count; i++) {
        if (!mesh_is_degenerate(&mesh->topology, i)) {
            slc_vec3 corners[3];
            mesh_corners(&mesh->topology, i, corners);
            items[count] = (static_item){triangle_bounds(corners), i};
            bounds = bounds_union(bounds, items[count++].bounds);
        }
    }
    if (count == 0) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "triangles",
                            "holds only triangles with no area");
    }
    slc_shape_set_bounds(shape, bounds);
    if (!slc_static_tree_build(&mesh->tree, &shape->heap, items, count, LEAF_TRIANGLES)) {
        return result_out_of_memory();
    }
    for (uint32_t i = 0; i < count; i++) {
        mesh->leaves[i] = make_triangle(mesh, items[i].id);
    }
    return result_ok();
}

static slc_result build_mesh(mesh_shape *mesh, const slc_mesh_desc *desc) {
    slc_heap *heap = &mesh->surface.base.heap;
    lay_out(mesh, desc);
    SLC_TRY(copy_topology(&mesh->topology, desc));
    if (!slc_mesh_find_neighbours(&mesh->topology, desc->two_sided, heap)) {
        return result_out_of_memory();
    }
    size_t size = desc->triangle_count * sizeof(static_item);
    static_item *items = slc_heap_allocate(heap, size);
    slc_result result = items ? build_leaves(mesh, items) : result_out_of_memory();
    slc_heap_release(heap, items, size);
    return result;
}

slc_result slc_shape_create_mesh(const slc_mesh_desc *desc, slc_shape **shape) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(shape);
    SLC_TRY(validate_layout(desc));
    slc_shape *made;
    SLC_TRY(
        slc_shape_allocate(&(shape_blueprint){SLC_SHAPE_MESH, &mesh_operations, block_size(desc),
                                              desc->material, &desc->allocator},
                           &made));
    float_mode host = float_mode_enter();
    slc_result result = build_mesh((mesh_shape *)made, desc);
    float_mode_leave(host);
    if (slc_failed(result)) {
        slc_shape_release(made);
    } else {
        *shape = made;
    }
    return result;
}
