/* Tells a real contact from a ghost. A normal is real where nothing that touches the contact's
 * point rises above its plane. That needs no shared vertices, so it holds across T-junctions,
 * cracks, and the seams between shapes. */
#ifndef SLUICE_GEOMETRY_SURFACE_GHOSTS_H
#define SLUICE_GEOMETRY_SURFACE_GHOSTS_H

#include "geometry/surface/surface_pair.h"

/* A neighbour may rise above a real normal's plane by this slope, for the error of the normal. */
#define RISE_SLOPE 1e-3f

typedef struct contact_plane {
    slc_vec3 point, normal;
    float tolerance; /* what is this near to the point touches it */
} contact_plane;

typedef enum neighbour_lie {
    NEIGHBOUR_APART,
    NEIGHBOUR_BELOW, /* it touches the point, and is level with the plane or falls away */
    NEIGHBOUR_RISES
} neighbour_lie;

/* `front` is the triangle's own normal. */
neighbour_lie slc_neighbour_lie(const slc_vec3 corners[3], slc_vec3 front,
                                const contact_plane *plane);

/* Whether no corner of `face` rises above the plane of `other`. */
static inline bool facet_is_under(const facet *face, const facet *other, float tolerance) {
    bool under = true;
    for (uint32_t i = 0; i < 3; i++) {
        const slc_vec3 offset = v3_sub(face->corners[i], other->corners[0]);
        under &= v3_dot(offset, other->normal) <= tolerance;
    }
    return under;
}

#endif
