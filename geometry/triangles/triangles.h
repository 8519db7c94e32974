/* What meshes and height fields have in common: triangles that a probe can find, eight at a time,
 * and that know how their neighbours lie. Everything is in the shape's own frame, scale included.
 */
#ifndef SLUICE_GEOMETRY_TRIANGLES_TRIANGLES_H
#define SLUICE_GEOMETRY_TRIANGLES_TRIANGLES_H

#include "geometry/core/precise.h"
#include "geometry/core/shape.h"
#include "geometry/core/static_tree.h"

#include <sluice/world.h>

/* ---- Triangles ---- */

/* Edge i runs from corner i to the next. Each flag is shifted left by i. An edge with neither is
 * *smooth*: the surface goes on in the same plane, with the same material. A change of material
 * alone counts as a ridge from behind. */
enum {
    EDGE_FRONT_RIDGE = 1 << 0, /* from the front, the surface falls away or ends there */
    EDGE_BACK_RIDGE = 1 << 3,
    EDGE_BORDER = EDGE_FRONT_RIDGE | EDGE_BACK_RIDGE,
    ALL_EDGES = 7,
    ALL_EDGE_FLAGS = ALL_EDGES * EDGE_BORDER
};

/* Neighbours are coplanar up to this slope, 0.06 degrees: above the rounding of a fine mesh. */
#define FLAT_SLOPE 1e-3f

/* A triangle's *bend* bounds the angle from its normal to that of any triangle at its corners, and
 * so to any normal that the surface has along its edges. It is the tangent of half that angle, and
 * is stored as an index into this table. A bend of 1, as at a border, says nothing. */
#define BEND_COUNT 8u

static inline const float *bend_table(void) {
    static const float bends[LANE_TABLE_SIZE] = {1, 0.03f, 0.06f, 0.1f, 0.15f, 0.22f, 0.32f, 0.5f};
    return bends;
}

typedef struct surface_triangle {
    slc_vec3 corners[3];
    uint32_t index; /* the host's */
    uint32_t material;
    uint32_t edges; /* EDGE_* */
} surface_triangle;

#define PACKET_SIZE MOST_LANES

/* The triangles of one leaf. */
typedef struct triangle_packet {
    vector_group corners[3];
    uint32_t lanes; /* a bit for each triangle that the probe reached; only those have the rest */
    uint32_t indices[PACKET_SIZE], materials[PACKET_SIZE], edges[PACKET_SIZE];
    float bends[PACKET_SIZE];
} triangle_packet;

static inline surface_triangle packet_triangle(const triangle_packet *packet, uint32_t lane) {
    return (surface_triangle){{group_get(&packet->corners[0], lane),
                               group_get(&packet->corners[1], lane),
                               group_get(&packet->corners[2], lane)},
                              packet->indices[lane],
                              packet->materials[lane],
                              packet->edges[lane]};
}

static inline uint32_t next_corner(uint32_t corner) {
    return corner == 2 ? 0 : corner + 1;
}

static inline aabb triangle_bounds(const slc_vec3 corners[3]) {
    return (aabb){v3_min(v3_min(corners[0], corners[1]), corners[2]),
                  v3_max(v3_max(corners[0], corners[1]), corners[2])};
}

/* The normal, as long as twice the area. Doubles keep a sliver's direction, and cannot overflow or
 * underflow. */
static inline d3 triangle_area_vector(const slc_vec3 corners[3]) {
    return d3_cross(d3_between(corners[0], corners[1]), d3_between(corners[0], corners[2]));
}

static inline slc_vec3 triangle_normal(const slc_vec3 corners[3]) {
    return d3_round(d3_unit(triangle_area_vector(corners)));
}

/* ---- Shapes ---- */

/* Where the parts of a mesh's block are; see mesh_block.h. */
typedef struct mesh_view {
    const struct mesh_header *header;
    const static_node *nodes;
    const uint32_t *leaves, *materials;
    uint32_t node_count;
    bool has_one_material;
    bool material_by_triangle; /* or else by the number in each triangle's word */
} mesh_view;

/* See field_pages.h. */
typedef struct field_view {
    struct field_page *root;
    uint32_t root_level;
    uint32_t cells_x, cells_z;
    float spacing_x, spacing_z;
    bool has_holes, has_materials; /* its desc has those arrays */
} field_view;

typedef struct surface_shape {
    slc_shape base;
    slc_simd simd;       /* the best of this machine: a shape serves any number of worlds */
    slc_vec3 stretch;    /* takes stored coordinates to the shape's: its scale and its spacing */
    float unevenness;    /* the ratio of the largest factor of its scale to the smallest */
    float weld_distance; /* triangles that are this near each other are joined */
    bool is_field, two_sided;
    bool is_mirrored; /* so its corners are read in the other order */
    bool is_closed;   /* every edge has a neighbour that faces the same side */
    union {
        mesh_view mesh;
        field_view field;
    };
    /* The host's arrays, once slc_shape_get_info has asked for them. */
    _Atomic(void *) unpacked;
} surface_shape;

static inline const surface_shape *as_surface(const slc_shape *shape) {
    return (const surface_shape *)shape;
}

/* ---- Walks ---- */

#define CACHED_RUNS 9u

/* The leaves of a mesh around a body, kept from one walk to the next. Zeroed, it is empty, and it
 * must be zeroed before it serves another shape. It changes nothing that a walk visits, and no
 * bytes in it can make a walk unsafe. */
typedef struct surface_cache {
    aabb region;
    uint32_t count;             /* plus one; or one more if the region holds too many */
    uint32_t runs[CACHED_RUNS]; /* a node's index, then a byte with a bit for each of its leaves */
} surface_cache;

_Static_assert(sizeof(surface_cache) == SLC_CACHE_LINE, "each pair with a mesh holds one");

/* Each returns false to stop the walk. */
typedef bool packet_fn(const triangle_packet *packet, void *context);
typedef bool triangle_fn(const surface_triangle *triangle, void *context);

/* Visits the triangles whose boxes the probe reaches, in an order that depends only on the probe,
 * and never a hole or a degenerate one. Returns false if stopped. `cache` may be null, and serves
 * only a region. */
bool slc_surface_walk_packets(const surface_shape *surface, const probe *search,
                              surface_cache *cache, packet_fn *visit, void *context);

/* The same, one triangle at a time. */
bool slc_surface_walk(const surface_shape *surface, const probe *search, triangle_fn *visit,
                      void *context);

/* Whether a closed mesh winds around the point. False for any other surface. */
bool slc_surface_encloses(const slc_shape *shape, slc_vec3 point);

/* Whether a cast prefers a hit to `best`, which has no triangle until there is one. */
static inline bool cast_prefers(const slc_cast_hit *best, float distance, uint32_t triangle) {
    return distance < best->distance || (distance == best->distance && triangle < best->triangle);
}

/* ---- For the two kinds of surface ---- */

/* These two serve as shape_operations. */
bool slc_surface_cast_ray(const slc_shape *shape, slc_vec3 origin, const slc_cast_path *path,
                          slc_cast_hit *hit);
void slc_surface_outline(const slc_shape *shape, const outline_pen *pen);

/* A surface_shape with its SIMD path and a stretch of 1. Otherwise as slc_shape_allocate. */
slc_result slc_surface_allocate(const shape_blueprint *blueprint, surface_shape **surface);

/* The shape's `unpacked` arrays, which the first call has `unpack` write into `size` zeroed bytes.
 * Null if memory ran out. Any thread. */
const void *slc_surface_unpacked(const surface_shape *surface, size_t size,
                                 void (*unpack)(const surface_shape *surface, void *arrays));

#endif
