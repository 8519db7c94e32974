/* A convex shape beside a surface, and one triangle as that shape sees it.
 *
 * Both are placed in the pair's frame, which has the surface's axes and the convex shape's position
 * as its origin. Coordinates there stay small however large the surface is. */
#ifndef SLUICE_GEOMETRY_SURFACE_SURFACE_PAIR_H
#define SLUICE_GEOMETRY_SURFACE_SURFACE_PAIR_H

#include "geometry/convex/convex.h"
#include "geometry/surface/triangles.h"

typedef struct surface_pair {
    const surface_shape *surface;
    convex body;
    slc_vec3 centre;    /* a point inside the body */
    slc_vec3 offset;    /* the origin, in the surface's frame */
    slc_bounds region;  /* around the body, in the surface's frame */
    transform to_world; /* from the pair's frame */
} surface_pair;

void slc_surface_pair_init(surface_pair *pair, const slc_shape *body, const slc_pose *body_pose,
                           const slc_shape *surface, const slc_pose *surface_pose);

/* A triangle, seen from the side that the body's centre is on. */
typedef struct facet {
    slc_vec3 corners[3];
    slc_vec3 unplaced[3]; /* the same in the surface's frame, as its neighbours have them */
    slc_vec3 normal;      /* towards the body */
    slc_vec3 lowest;      /* the body's point that is farthest against the normal */
    float gap;            /* from the plane up to `lowest` */
    float clearance;      /* from the plane up to the body's centre */
    float rounding;       /* bounds the error of a length */
    uint32_t index;
    uint32_t ridges, smooth; /* a bit for each edge */
    bool is_back;
} facet;

/* Sets all but `lowest` and `gap`. */
static inline void facet_place(facet *face, const surface_pair *pair,
                               const surface_triangle *triangle) {
    for (uint32_t i = 0; i < 3; i++) {
        face->unplaced[i] = triangle->corners[i];
        face->corners[i] = v3_sub(triangle->corners[i], pair->offset);
    }
    slc_vec3 normal = triangle_normal(triangle->corners);
    float clearance = v3_dot(normal, v3_sub(pair->centre, face->corners[0]));
    face->is_back = clearance < 0;
    face->normal = face->is_back ? v3_negate(normal) : normal;
    face->clearance = fabsf(clearance);
    face->rounding = PROBE_ROUNDING *
                     (bounds_magnitude(triangle_bounds(face->corners)) + pair->body.shape->reach);
    face->index = triangle->index;
    face->ridges =
        triangle->edges / (face->is_back ? EDGE_BACK_RIDGE : EDGE_FRONT_RIDGE) & ALL_EDGES;
    face->smooth = triangle->edges / EDGE_SMOOTH & ALL_EDGES;
}

static inline void facet_measure(facet *face, const surface_pair *pair) {
    slc_vec3 down = v3_negate(face->normal);
    face->lowest = v3_add_scaled(slc_convex_support(&pair->body, down), down, pair->body.radius);
    face->gap = v3_dot(face->normal, v3_sub(face->lowest, face->corners[0]));
}

static inline convex facet_convex(const facet *face) {
    return convex_from_triangle(face->corners[0], face->corners[1], face->corners[2]);
}

#endif
