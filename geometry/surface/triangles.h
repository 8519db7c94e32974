/* What meshes and height fields have in common: triangles that a probe can find, and that know how
 * their neighbours lie. Everything is in the shape's own frame. */
#ifndef SLUICE_GEOMETRY_SURFACE_TRIANGLES_H
#define SLUICE_GEOMETRY_SURFACE_TRIANGLES_H

#include "geometry/core/probe.h"
#include "geometry/core/shape.h"

/* Edge i runs from corner i to the next. Each flag is shifted left by i. */
enum {
    EDGE_FRONT_RIDGE = 1 << 0, /* from the front, the surface falls away or ends there */
    EDGE_SMOOTH = 1 << 3,      /* it goes on in the same plane, with the same material */
    EDGE_BACK_RIDGE = 1 << 6,
    EDGE_BORDER = EDGE_FRONT_RIDGE | EDGE_BACK_RIDGE,
    ALL_EDGES = 7
};

typedef struct surface_triangle {
    slc_vec3 corners[3];
    uint32_t index; /* the host's */
    uint32_t edges; /* EDGE_* */
} surface_triangle;

/* Returns false to stop the walk. */
typedef bool triangle_fn(const surface_triangle *triangle, void *context);

typedef struct surface_operations {
    /* Visits at least the triangles that the probe reaches, in an order that depends only on the
     * probe, and never a hole or a degenerate one. */
    void (*walk)(const slc_shape *shape, const probe *search, triangle_fn *visit, void *context);
    /* The far corner of the neighbour across an edge. False at a border. */
    bool (*wing)(const slc_shape *shape, uint32_t triangle, uint32_t edge, slc_vec3 *tip);
} surface_operations;

typedef struct surface_shape {
    slc_shape base;
    const surface_operations *operations;
    const uint32_t *materials; /* may be null */
    uint32_t material_shift;   /* takes a triangle's index to its material's */
    bool two_sided;
} surface_shape;

static inline const surface_shape *as_surface(const slc_shape *shape) {
    return (const surface_shape *)shape;
}

static inline uint32_t surface_material(const surface_shape *surface, uint32_t triangle) {
    return surface->materials ? surface->materials[triangle >> surface->material_shift]
                              : surface->base.material;
}

static inline void surface_walk(const surface_shape *surface, const probe *search,
                                triangle_fn *visit, void *context) {
    surface->operations->walk(&surface->base, search, visit, context);
}

static inline uint32_t next_corner(uint32_t corner) {
    return corner == 2 ? 0 : corner + 1;
}

static inline slc_bounds triangle_bounds(const slc_vec3 corners[3]) {
    return (slc_bounds){v3_min(v3_min(corners[0], corners[1]), corners[2]),
                        v3_max(v3_max(corners[0], corners[1]), corners[2])};
}

/* The normal, as long as twice the area. Doubles keep a sliver's direction, and cannot overflow or
 * underflow. */
static inline void triangle_area_vector(const slc_vec3 corners[3], double area[3]) {
    slc_vec3 a = corners[0], b = corners[1], c = corners[2];
    double ux = (double)b.x - (double)a.x, vx = (double)c.x - (double)a.x;
    double uy = (double)b.y - (double)a.y, vy = (double)c.y - (double)a.y;
    double uz = (double)b.z - (double)a.z, vz = (double)c.z - (double)a.z;
    area[0] = uy * vz - uz * vy;
    area[1] = uz * vx - ux * vz;
    area[2] = ux * vy - uy * vx;
}

/* Unit, or zero for a degenerate triangle. */
static inline slc_vec3 triangle_normal(const slc_vec3 corners[3]) {
    double area[3];
    triangle_area_vector(corners, area);
    double squared = area[0] * area[0] + area[1] * area[1] + area[2] * area[2];
    double scale = squared > 0 ? 1 / sqrt(squared) : 0;
    return v3((float)(area[0] * scale), (float)(area[1] * scale), (float)(area[2] * scale));
}

/* Where a neighbour's far corner lies from an edge, in the same arbitrary unit. */
typedef struct edge_fold {
    float outward; /* in the triangle's plane, away from it */
    float rise;    /* along its normal */
} edge_fold;

edge_fold slc_edge_fold(const slc_vec3 corners[3], slc_vec3 normal, uint32_t edge, slc_vec3 tip);

/* The EDGE_* flags of an edge that has a neighbour, not shifted. */
uint32_t slc_edge_flags(edge_fold fold, bool same_material);

/* These two serve as shape_operations. */
bool slc_surface_cast_ray(const slc_shape *shape, slc_vec3 origin, const slc_cast_path *path,
                          slc_cast_hit *hit);
void slc_surface_outline(const slc_shape *shape, const outline_pen *pen);

/* Whether a cast prefers a hit to `best`, which has no triangle until there is one. */
static inline bool cast_prefers(const slc_cast_path *path, const slc_cast_hit *best, float distance,
                                uint32_t triangle) {
    const slc_cast_hit *after = path->after;
    if (after && (distance < after->distance ||
                  (distance == after->distance && triangle <= after->triangle))) {
        return false;
    }
    return distance < best->distance || (distance == best->distance && triangle < best->triangle);
}

#endif
