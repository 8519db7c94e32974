/* Finds the triangles of a mesh or a height field that a probe reaches. */
#include "geometry/triangles/walk_kernels.h"

#include "base/share.h"
#include "geometry/triangles/ray_kernel.h"

/* A cache's region is larger than the one that filled it by this share of its size on each side. */
#define CACHE_SLACK 0.2f

typedef struct packet_walk {
    const probe *search;
    packet_fn *visit;
    void *context;
    surface_cache *cache;
    cursor at;
} packet_walk;

SLC_INLINE void store_corners(const fw from[3], uint32_t axis, uint32_t first,
                              triangle_packet *packet, fw *min, fw *max) {
    SLC_UNROLL
    for (uint32_t i = 0; i < 3; i++) {
        vector_group *group = &packet->corners[i];
        fw_store((axis == 0 ? group->x : axis == 1 ? group->y : group->z) + first, from[i]);
    }
    *min = fw_min(fw_min(from[0], from[1]), from[2]);
    *max = fw_max(fw_max(from[0], from[1]), from[2]);
}

/* All eight at once, though those past the leaf's end are whatever follows it. */
SLC_INLINE void label_mesh_packet(const surface_shape *surface, const open_leaf *leaf,
                                  triangle_packet *packet) {
    memcpy(packet->indices, leaf->mesh.indices, sizeof packet->indices);
    memcpy(packet->edges, leaf->words, sizeof packet->edges);
    const uint32_t material = surface->mesh.materials[0];
    const uint32_t mirrored = surface->is_mirrored ? EDGE_BORDER : 0;
    for (uint32_t lane = 0; lane < PACKET_SIZE; lane++) {
        packet->edges[lane] =
            mirror_edges(packet->edges[lane] >> WORD_EDGES_SHIFT & ALL_EDGE_FLAGS, mirrored);
        packet->materials[lane] = material;
    }
    for (uint32_t lanes = surface->mesh.has_one_material ? 0 : packet->lanes; lanes;
         lanes &= lanes - 1) {
        const uint32_t lane = lowest_bit(lanes);
        packet->materials[lane] =
            mesh_material(&surface->mesh, leaf->words[lane], packet->indices[lane]);
    }
}

SLC_INLINE void label_field_packet(const cursor *at, const open_leaf *leaf,
                                   triangle_packet *packet) {
    for (uint32_t lanes = packet->lanes; lanes; lanes &= lanes - 1) {
        const uint32_t lane = lowest_bit(lanes);
        const triangle_labels labels = leaf_labels(at, true, leaf, lane);
        packet->indices[lane] = labels.index;
        packet->materials[lane] = labels.material;
        packet->edges[lane] = labels.edges;
    }
}

/* An uneven scale widens a bend by no more than the ratio of its factors. A field has none stored.
 */
SLC_INLINE void set_bends(const surface_shape *surface, bool is_field, const open_leaf *leaf,
                          triangle_packet *packet) {
    const lane_table table = lane_table_load(bend_table());
    for (uint32_t first = 0; first < PACKET_SIZE; first += LANES) {
        const lane_words words = lane_words_load(leaf->words + first, LANES);
        const fw bends = fw_scale(fw_pick(&table, words, WORD_BEND_SHIFT), surface->unevenness);
        fw_store(packet->bends + first, is_field ? fw_splat(1) : fw_min(bends, fw_splat(1)));
    }
}

SLC_INLINE bool visit_leaf(const packet_walk *walk, bool is_field, uint32_t place) {
    const cursor *at = &walk->at;
    const slc_vec3 stretch = at->surface->stretch;
    const open_leaf leaf = cursor_leaf(at, is_field, place);
    const lane_table rows[3] = {leaf_row(at, is_field, &leaf, 0), leaf_row(at, is_field, &leaf, 1),
                                leaf_row(at, is_field, &leaf, 2)};
    triangle_packet packet;
    uint32_t lanes = 0;
    for (uint32_t first = 0; first < PACKET_SIZE && first < leaf.count; first += LANES) {
        box_lanes boxes;
        fw corners[3];
        float keys[LANES];
        leaf_coordinates(at, &leaf, &rows[0], first, stretch.x, corners);
        store_corners(corners, 0, first, &packet, &boxes.min.x, &boxes.max.x);
        leaf_coordinates(at, &leaf, &rows[1], first, stretch.y, corners);
        store_corners(corners, 1, first, &packet, &boxes.min.y, &boxes.max.y);
        leaf_coordinates(at, &leaf, &rows[2], first, stretch.z, corners);
        store_corners(corners, 2, first, &packet, &boxes.min.z, &boxes.max.z);
        lanes |= probe_test(walk->search, &boxes, keys) << first;
    }
    packet.lanes = lanes & leaf.lanes;
    if (!packet.lanes) {
        return true;
    }
    if (is_field) {
        label_field_packet(at, &leaf, &packet);
    } else {
        label_mesh_packet(at->surface, &leaf, &packet);
    }
    set_bends(at->surface, is_field, &leaf, &packet);
    return walk->visit(&packet, walk->context);
}

SLC_INLINE uint32_t open_mesh_node(uint32_t place, const uint32_t **children,
                                   float keys[NODE_WIDTH], void *context) {
    packet_walk *walk = context;
    const static_node *node = cursor_node(&walk->at, false, place);
    *children = node->children;
    const uint32_t hits = node_test(node, walk->at.surface->stretch, walk->search, keys);
    prefetch_children(&walk->at.surface->mesh, node, hits);
    return hits;
}

SLC_INLINE uint32_t open_field_node(uint32_t place, const uint32_t **children,
                                    float keys[NODE_WIDTH], void *context) {
    packet_walk *walk = context;
    *children = walk->at.node.children;
    return node_test(cursor_node(&walk->at, true, place), walk->at.surface->stretch, walk->search,
                     keys);
}

static bool visit_mesh_leaf(uint32_t leaf, void *context) {
    return visit_leaf(context, false, leaf);
}

static bool visit_field_leaf(uint32_t leaf, void *context) {
    return visit_leaf(context, true, leaf);
}

/* ---- Shortcuts for a region ---- */

/* The cells on one axis that an interval may meet, with room for rounding. */
static index_range cells_between(float low, float high, float stretch, uint32_t count) {
    const float a = low / stretch, b = high / stretch, last = (float)(count - 1);
    return (index_range){(uint32_t)clamp_f(min_f(a, b) * (1 - PROBE_ROUNDING), 0, last),
                         (uint32_t)clamp_f(max_f(a, b) * (1 + PROBE_ROUNDING), 0, last) + 1};
}

/* Up to this many leaves cost less to test than the nodes above them. */
#define MOST_LEAVES_BY_GRID 4u

/* The grid tells a small region's leaves, and the smallest page that holds all of a large one. */
static bool walk_field_region(packet_walk *walk) {
    cursor *at = &walk->at;
    const aabb region = walk->search->region;
    const field_view *field = &at->surface->field;
    const slc_vec3 stretch = at->surface->stretch;
    const index_range x = cells_between(region.min.x, region.max.x, stretch.x, field->cells_x);
    const index_range z = cells_between(region.min.z, region.max.z, stretch.z, field->cells_z);
    const uint32_t differing = bit_width((x.first ^ (x.end - 1)) | (z.first ^ (z.end - 1)));
    const uint32_t level = (max_u32(differing, 2) - 2) / 3;
    const uint32_t start = cursor_start_at(at, level, x.first, z.first);
    const index_range across = {x.first / 2, (x.end + 1) / 2},
                      along = {z.first / 2, (z.end + 1) / 2};
    if (level > 0 ||
        (across.end - across.first) * (along.end - along.first) > MOST_LEAVES_BY_GRID) {
        return walk_nodes(start, &walk->search->limit, open_field_node, visit_field_leaf, walk);
    }
    for (uint32_t row = along.first; row < along.end; row++) {
        for (uint32_t column = across.first; column < across.end; column++) {
            if (!visit_field_leaf(child_holding(0, 2 * column, 2 * row), walk)) {
                return false;
            }
        }
    }
    return true;
}

/* Names each leaf by its node and lane. */
SLC_INLINE uint32_t open_for_cache(uint32_t place, const uint32_t **children,
                                   float keys[NODE_WIDTH], void *context) {
    uint32_t *names = ((packet_walk *)context)->at.node.children;
    const uint32_t hits = open_mesh_node(place, children, keys, context);
    for (uint32_t lane = 0; lane < NODE_WIDTH; lane++) {
        const uint32_t child = (*children)[lane];
        names[lane] = child & STATIC_LEAF ? STATIC_LEAF | (place * NODE_WIDTH + lane) : child;
    }
    *children = names;
    return hits;
}

SLC_INLINE bool keep_leaf(uint32_t name, void *context) {
    surface_cache *cache = ((packet_walk *)context)->cache;
    const uint32_t node = name / NODE_WIDTH;
    if (cache->count == 1 || cache->runs[cache->count - 2] >> NODE_WIDTH != node) {
        if (++cache->count > CACHED_RUNS + 1) {
            return false;
        }
        cache->runs[cache->count - 2] = node << NODE_WIDTH;
    }
    cache->runs[cache->count - 2] |= 1u << name % NODE_WIDTH;
    return true;
}

/* Returns whether the cache holds the walk's leaves. */
static bool refresh_cache(const packet_walk *walk, surface_cache *cache) {
    const aabb region = walk->search->region, both = bounds_union(region, cache->region);
    if (cache->count == 0 || !same_bits(&both, &cache->region, sizeof both)) {
        cache->region = bounds_inflate(region, CACHE_SLACK * v3_largest(bounds_size(region)));
        cache->count = 1;
        const probe wider = probe_region(cache->region);
        packet_walk filling;
        filling.search = &wider;
        filling.cache = cache;
        filling.at.surface = walk->at.surface;
        (void)walk_nodes(0, &wider.limit, open_for_cache, keep_leaf, &filling);
    }
    return cache->count <= CACHED_RUNS + 1;
}

/* A walk of a region takes each node's children from the last to the first, so the leaves of a
 * smaller region come in the same order from the cache as from the tree. */
static bool walk_cache(packet_walk *walk, const surface_cache *cache) {
    const mesh_view *mesh = &walk->at.surface->mesh;
    for (uint32_t i = 0; i + 1 < cache->count; i++) {
        const uint32_t node = min_u32(cache->runs[i] >> NODE_WIDTH, mesh->node_count - 1),
                       *children;
        float keys[NODE_WIDTH];
        for (uint32_t hits = open_mesh_node(node, &children, keys, walk) & cache->runs[i]; hits;) {
            const uint32_t lane = bit_width(hits) - 1;
            hits ^= 1u << lane;
            if (children[lane] & STATIC_LEAF &&
                !visit_mesh_leaf(children[lane] - STATIC_LEAF, walk)) {
                return false;
            }
        }
    }
    return true;
}

static bool walk_surface(const surface_shape *surface, const probe *search, surface_cache *cache,
                         packet_fn *visit, void *context) {
    /* Field by field, since the cursor needs no value. */
    packet_walk walk;
    walk.search = search;
    walk.visit = visit;
    walk.context = context;
    walk.at.surface = surface;
    const bool is_region = search->kind == PROBE_REGION;
    if (surface->is_field) {
        return is_region ? walk_field_region(&walk)
                         : walk_nodes(cursor_start(&walk.at, true), &search->limit, open_field_node,
                                      visit_field_leaf, &walk);
    }
    if (cache && is_region && surface->mesh.node_count <= UINT32_MAX >> NODE_WIDTH &&
        refresh_cache(&walk, cache)) {
        return walk_cache(&walk, cache);
    }
    return walk_nodes(0, &search->limit, open_mesh_node, visit_mesh_leaf, &walk);
}

SLC_DEFINE_KERNELS(slc_walk_kernels) = {walk_surface, cast_ray};
