/* The exact bounds of a turned hull, inline so that a kernel scans its corners at its own width. */
#ifndef SLUICE_GEOMETRY_PRIMITIVES_HULL_BOUNDS_H
#define SLUICE_GEOMETRY_PRIMITIVES_HULL_BOUNDS_H

#include "geometry/primitives/hull.h"

/* Up to this many corners, exact bounds cost less than the false pairs that loose ones bring. */
#define MOST_CORNERS_FOR_EXACT_BOUNDS 64u

static inline bool hull_has_exact_bounds(const hull_shape *hull) {
    return hull->vertex_count <= MOST_CORNERS_FOR_EXACT_BOUNDS;
}

/* How far the hull reaches either way along the three axes. `turn` is the same in every lane. */
SLC_INLINE void hull_scan_reach(const hull_shape *hull, const basis_lanes *turn, float below[4],
                                float above[4]) {
    v3w low = basisw_rotate(turn, groups_load(hull->vertex_groups, 0)), high = low;
    for (uint32_t first = LANES; first < hull->vertex_count; first += LANES) {
        const v3w at = basisw_rotate(turn, groups_load(hull->vertex_groups, first));
        low = (v3w){fw_min(low.x, at.x), fw_min(low.y, at.y), fw_min(low.z, at.z)};
        high = (v3w){fw_max(high.x, at.x), fw_max(high.y, at.y), fw_max(high.z, at.z)};
    }
    low = v3w_negate(low);
    /* Adding the radius also makes a zero positive, whichever lane it came from. */
    const f4 radius = f4_splat(hull->base.radius);
    f4_store(below, f4_add(fw_largest_of_each((fw[4]){low.x, low.y, low.z, low.z}), radius));
    f4_store(above, f4_add(fw_largest_of_each((fw[4]){high.x, high.y, high.z, high.z}), radius));
}

#endif
