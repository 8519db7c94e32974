/* A convex shape beside a surface, and one triangle as that shape sees it.
 *
 * Both are placed in the pair's frame, which has the surface's axes and the convex shape's position
 * as its origin. Coordinates there stay small however large the surface is. */
#ifndef SLUICE_GEOMETRY_SURFACE_SURFACE_PAIR_H
#define SLUICE_GEOMETRY_SURFACE_SURFACE_PAIR_H

#include "geometry/convex/convex.h"
#include "geometry/core/geometry.h"
#include "geometry/triangles/triangles.h"

typedef struct surface_pair {
    const surface_shape *surface;
    const struct slc_pair_kernels *kernels;
    convex body;
    bool two_sided;
    slc_vec3 centre; /* a point inside the body */
    slc_vec3 offset; /* the origin, in the surface's frame */
    basis rotation;  /* of the surface */
    slc_position origin;
    const neighbourhood *around; /* the surface's; may be null */
} surface_pair;

void slc_surface_pair_init(surface_pair *pair, const slc_posed_shape *body,
                           const slc_posed_shape *surface);

/* Around the body and all within `margin` of it, in the surface's frame. */
aabb slc_surface_pair_region(const surface_pair *pair, float margin, oriented_box *box);

/* Has a region or a cast cull by the body's own form, which `box` and `round` hold for it. `box` is
 * from slc_surface_pair_region, with the same margin. */
void slc_surface_pair_tighten(const surface_pair *pair, float margin, const oriented_box *box,
                              round_body *round, probe *search);

static inline bool pair_is_round(const surface_pair *pair) {
    return pair->body.kind <= CONVEX_SEGMENT;
}

static inline slc_position pair_to_world(const surface_pair *pair, slc_vec3 point) {
    return position_add(pair->origin, basis_rotate(&pair->rotation, point));
}

/* The body's point that is farthest against a unit normal. */
static inline slc_vec3 pair_lowest_point(const surface_pair *pair, slc_vec3 normal) {
    const slc_vec3 down = v3_negate(normal);
    return v3_add_scaled(slc_convex_support(&pair->body, down), down, pair->body.radius);
}

/* A triangle, seen from the side that the body's centre is on. */
typedef struct facet {
    slc_vec3 corners[3];
    slc_vec3 normal; /* towards the body */
    float clearance; /* from the plane up to the body's centre */
    float rounding;  /* bounds the error of a length */
    uint32_t index, material;
    uint8_t ridges, smooth; /* a bit for each edge */
    bool is_back;
    bool is_sharp; /* it has no bend; set only by facet_from_lane */

    /* Set by facet_measure. */
    slc_vec3 lowest; /* the body's point that is farthest against the normal */
    float gap;       /* from the plane up to `lowest` */
} facet;

/* Its corners are set, and `normal` is the triangle's own. */
SLC_INLINE void facet_turn_to_body(facet *face, const surface_pair *pair, slc_vec3 normal) {
    const float clearance = v3_dot(normal, v3_sub(pair->centre, face->corners[0]));
    face->is_back = clearance < 0;
    face->normal = face->is_back ? v3_negate(normal) : normal;
    face->clearance = fabsf(clearance);
    face->rounding = PROBE_ROUNDING *
                     (bounds_magnitude(triangle_bounds(face->corners)) + pair->body.shape->reach);
}

SLC_INLINE void facet_place(facet *face, const surface_pair *pair, const surface_triangle *triangle,
                            slc_vec3 normal) {
    for (uint32_t i = 0; i < 3; i++) {
        face->corners[i] = v3_sub(triangle->corners[i], pair->offset);
    }
    facet_turn_to_body(face, pair, normal);
    face->index = triangle->index;
    face->material = triangle->material;
    const uint32_t front = triangle->edges / EDGE_FRONT_RIDGE,
                   back = triangle->edges / EDGE_BACK_RIDGE;
    face->ridges = (uint8_t)((face->is_back ? back : front) & ALL_EDGES);
    face->smooth = (uint8_t)(~(front | back) & ALL_EDGES);
}

static inline void facet_measure(facet *face, const surface_pair *pair) {
    face->lowest = pair_lowest_point(pair, face->normal);
    face->gap = v3_dot(face->normal, v3_sub(face->lowest, face->corners[0]));
}

static inline slc_vec3 facet_front(const facet *face) {
    return face->is_back ? v3_negate(face->normal) : face->normal;
}

/* How far its highest corner is along a direction. */
static inline float facet_height(const facet *face, slc_vec3 direction) {
    return max_f(max_f(v3_dot(face->corners[0], direction), v3_dot(face->corners[1], direction)),
                 v3_dot(face->corners[2], direction));
}

static inline convex facet_convex(const facet *face) {
    return convex_from_triangle(face->corners[0], face->corners[1], face->corners[2]);
}

/* Within 0.11 degrees. */
static inline bool normals_agree(slc_vec3 a, slc_vec3 b) {
    return v3_length_squared(v3_sub(a, b)) <= 4e-6f;
}

/* A manifold in the pair's frame. */
typedef struct surface_manifold {
    slc_vec3 normal; /* out of the surface */
    uint32_t material;
    uint32_t count;
    const patch_point *points;  /* a is the body */
    const patch_point *deepest; /* of all that were found, which those may just miss */
} surface_manifold;

typedef void surface_manifold_fn(const surface_manifold *manifold, void *context);

typedef struct contact_request {
    float max_distance;
    bool first_only;
    surface_cache *cache; /* may be null */
    surface_manifold_fn *emit;
    void *context;
} contact_request;

/* Returns whether any triangle may be within the distance, from either side. */
bool slc_surface_find_contacts(const surface_pair *pair, const contact_request *request);

typedef struct surface_depth {
    patch_point point;
    slc_vec3 normal; /* out of the surface */
    uint32_t material;
} surface_depth;

/* The deepest point of all the contacts, so the way out that has no ghosts. False if none overlaps.
 */
bool slc_surface_find_depth(const surface_pair *pair, surface_depth *depth);

#endif
