/* The points at which a convex shape meets a triangle's face, measured along its normal. */
#ifndef SLUICE_GEOMETRY_SURFACE_FACET_CLIP_H
#define SLUICE_GEOMETRY_SURFACE_FACET_CLIP_H

#include "geometry/surface/surface_pair.h"

/* Each of a triangle's edges adds at most one point to a convex polygon. */
#define FOOTPRINT_CAPACITY (CONVEX_FACE_CAPACITY + 3)

/* The triangle's edges, as planes that stand on it. */
typedef struct prism {
    slc_vec3 inward[3]; /* unit */
    float offset[3];
} prism;

void slc_prism_init(prism *walls, const facet *face);

static inline float prism_wall_distance(const prism *walls, uint32_t edge, slc_vec3 point) {
    return v3_dot(walls->inward[edge], point) - walls->offset[edge];
}

/* How far inside the nearest wall the point is. */
static inline float prism_inset(const prism *walls, slc_vec3 point) {
    return min_f(min_f(prism_wall_distance(walls, 0, point), prism_wall_distance(walls, 1, point)),
                 prism_wall_distance(walls, 2, point));
}

/* Where the line from a point of the body to its centre meets the plane, or the point itself if it
 * is above the plane, by `distance`. */
static inline slc_vec3 prism_crossing(const surface_pair *pair, const facet *face, slc_vec3 point,
                                      float distance) {
    return distance < 0 ? v3_add_scaled(point, v3_sub(pair->centre, point),
                                        distance / (distance - face->clearance))
                        : point;
}

/* Whether that is within the walls, which proves that the two are in contact. */
static inline bool prism_is_pierced(const surface_pair *pair, const facet *face, const prism *walls,
                                    slc_vec3 point, float distance) {
    return prism_inset(walls, prism_crossing(pair, face, point, distance)) >= 0;
}

typedef struct footprint_point {
    slc_vec3 position; /* on the body */
    float distance;
    uint32_t feature;
    uint32_t edges; /* a bit for each of the triangle's edges that it is over */
} footprint_point;

typedef struct footprint {
    uint32_t count;
    footprint_point points[FOOTPRINT_CAPACITY];
} footprint;

/* The corners of that part of the body's lowest face which is over the triangle, if they are no
 * farther than `max_distance` above it. A vertex of the body has the same feature over any
 * triangle. */
void slc_facet_clip(const surface_pair *pair, const facet *face, const prism *walls,
                    float max_distance, footprint *print);

#endif
