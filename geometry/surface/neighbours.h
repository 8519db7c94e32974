/* The other shapes that form one surface with the shape of a contact: the siblings of a compound's
 * child, and the seamless bodies beside a seamless one. */
#ifndef SLUICE_GEOMETRY_SURFACE_NEIGHBOURS_H
#define SLUICE_GEOMETRY_SURFACE_NEIGHBOURS_H

#include "geometry/convex/convex.h"
#include "geometry/core/geometry.h"

/* Two shapes are flush if they are within this share of the smaller one's reach, and this length.
 */
#define FLUSH_SHARE 2e-4f
#define WIDEST_SEAM 1e-3f

struct neighbourhood {
    /* Visits at least those whose bounds overlap the region, and no compound. False if stopped. */
    bool (*visit)(const slc_bounds *region, slc_part_fn *visit, void *context, const void *source);
    const void *source;
};

/* A convex neighbour, or one triangle of any other. */
typedef struct neighbour {
    convex body;
    slc_vec3 front; /* of a triangle */
    bool two_sided;
    float tolerance; /* what is this near to it is flush with it */
} neighbour;

static inline bool neighbour_is_solid(const neighbour *beside) {
    return beside->body.kind != CONVEX_TRIANGLE;
}

typedef bool neighbour_test_fn(const neighbour *beside, void *context);

/* The region, and the neighbours, are in the frame that has this origin and these axes. */
typedef struct neighbour_search {
    const neighbourhood *around;
    const slc_shape *own; /* whose neighbours they are */
    slc_position origin;
    const basis *axes;
    aabb region;
    neighbour_test_fn *test;
    void *context;
} neighbour_search;

/* Whether one that is near the region passes the test. */
bool slc_neighbours_any(const neighbour_search *search);

static inline float convex_height(const convex *body, slc_vec3 direction) {
    return v3_dot(slc_convex_support(body, direction), direction) + body->radius;
}

bool slc_convex_touches(const convex *body, slc_vec3 point, float tolerance);

/* The normal of the face that looks towards a point, or of the surface where that is curved. */
slc_vec3 slc_convex_face_toward(const convex *body, slc_vec3 point);

/* Whether it touches the point, and there rises above the plane that has this normal. */
bool slc_neighbour_rises(const neighbour *beside, slc_vec3 point, slc_vec3 normal);

#endif
