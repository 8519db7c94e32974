/* Welds vertices through a hash table, then sorts the edges so that shared ones lie together. */
#include "geometry/surface/mesh_adjacency.h"

#include "base/radix_sort.h"

/* Where more triangles than this share an edge, each looks for its neighbour among so many only. */
#define MOST_CANDIDATES 8u

typedef struct edge_matcher {
    mesh_topology *mesh;
    const uint32_t *welded; /* for each vertex, the first at the same place */
    bool any_winding;
} edge_matcher;

static uint64_t hash_position(slc_vec3 position) {
    uint64_t hash = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        /* Adding zero turns -0 into +0. */
        hash = (hash ^ float_bits(v3_axis(position, axis) + 0.0f)) * 0x9E3779B97F4A7C15u;
        hash ^= hash >> 32;
    }
    return hash;
}

static bool weld_vertices(const mesh_topology *mesh, slc_heap *heap, uint32_t *welded) {
    size_t size = (size_t)2 << bit_width(mesh->vertex_count);
    uint32_t *table = slc_heap_allocate(heap, size * sizeof *table);
    if (!table) {
        return false;
    }
    memset(table, 0xFF, size * sizeof *table);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        slc_vec3 position = mesh->vertices[vertex];
        size_t at = hash_position(position) & (size - 1);
        while (table[at] != SLC_NO_INDEX &&
               !v3_is_zero(v3_sub(mesh->vertices[table[at]], position))) {
            at = (at + 1) & (size - 1);
        }
        welded[vertex] = table[at] = min_u32(table[at], vertex);
    }
    slc_heap_release(heap, table, size * sizeof *table);
    return true;
}

static uint32_t following(uint32_t corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static uint32_t start_of(const edge_matcher *matcher, uint32_t edge) {
    return matcher->welded[matcher->mesh->corners[edge]];
}

static uint32_t lower_end(const edge_matcher *matcher, uint32_t edge) {
    return min_u32(start_of(matcher, edge), start_of(matcher, following(edge)));
}

static uint32_t higher_end(const edge_matcher *matcher, uint32_t edge) {
    return max_u32(start_of(matcher, edge), start_of(matcher, following(edge)));
}

/* Grows from -1, folded back, to 1, flat. */
static float flatness(const mesh_topology *mesh, uint32_t edge, uint32_t tip) {
    slc_vec3 corners[3];
    mesh_corners(mesh, edge / 3, corners);
    edge_fold fold =
        slc_edge_fold(corners, triangle_normal(corners), edge % 3, mesh_corner(mesh, tip));
    return fold.outward / (fabsf(fold.outward) + fabsf(fold.rise) + FLT_MIN);
}

/* Of several neighbours the flattest is taken: a floor goes on under a wall that stands on it. */
static void match_edge(const edge_matcher *matcher, uint32_t edge, const uint64_t *sharing,
                       uint32_t count) {
    const mesh_topology *mesh = matcher->mesh;
    uint32_t best = SLC_NO_INDEX;
    for (uint32_t i = 0; i < min_u32(count, MOST_CANDIDATES); i++) {
        uint32_t other = (uint32_t)sharing[i], tip = following(following(other));
        bool opposed = start_of(matcher, other) != start_of(matcher, edge);
        if (other != edge && (opposed || matcher->any_winding) &&
            (best == SLC_NO_INDEX || flatness(mesh, edge, tip) > flatness(mesh, edge, best))) {
            best = tip;
        }
    }
    mesh->neighbours[edge] = best;
}

/* An item holds an edge's number in its low half, and one of its ends in the high half. */
static void match_edges(const edge_matcher *matcher, uint64_t *items, uint64_t *spare) {
    const mesh_topology *mesh = matcher->mesh;
    uint32_t count = 0, vertex_bits = bit_width(mesh->vertex_count);
    for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        if (mesh_is_degenerate(mesh, triangle)) {
            continue;
        }
        for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
            items[count++] = (uint64_t)higher_end(matcher, edge) << 32 | edge;
        }
    }
    uint64_t *sorted = slc_radix_sort(items, spare, count, 32, vertex_bits);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t edge = (uint32_t)sorted[i];
        items[i] = (uint64_t)lower_end(matcher, edge) << 32 | edge;
    }
    sorted = slc_radix_sort(items, spare, count, 32, vertex_bits);
    for (uint32_t first = 0, end; first < count; first = end) {
        uint32_t higher = higher_end(matcher, (uint32_t)sorted[first]);
        end = first + 1;
        while (end < count && sorted[end] >> 32 == sorted[first] >> 32 &&
               higher_end(matcher, (uint32_t)sorted[end]) == higher) {
            end++;
        }
        for (uint32_t i = first; i < end; i++) {
            match_edge(matcher, (uint32_t)sorted[i], sorted + first, end - first);
        }
    }
}

bool slc_mesh_find_neighbours(mesh_topology *mesh, bool any_winding, slc_heap *heap) {
    size_t edge_count = (size_t)3 * mesh->triangle_count;
    size_t size = 2 * edge_count * sizeof(uint64_t) + mesh->vertex_count * sizeof(uint32_t);
    uint64_t *items = slc_heap_allocate(heap, size);
    if (!items) {
        return false;
    }
    uint32_t *welded = (uint32_t *)(items + 2 * edge_count);
    bool is_welded = weld_vertices(mesh, heap, welded);
    if (is_welded) {
        memset(mesh->neighbours, 0xFF, edge_count * sizeof *mesh->neighbours);
        match_edges(&(edge_matcher){mesh, welded, any_winding}, items, items + edge_count);
    }
    slc_heap_release(heap, items, size);
    return is_welded;
}
