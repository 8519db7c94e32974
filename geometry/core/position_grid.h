/* Keeps a calculation that goes through a place in the world from depending on where that is. */
#ifndef SLUICE_GEOMETRY_CORE_POSITION_GRID_H
#define SLUICE_GEOMETRY_CORE_POSITION_GRID_H

#include "base/position.h"

/* A thing that reaches less far than this would feel the grid. */
#define LEAST_REACH_ON_GRID 0.001f

/* With doubles, moves `place` to the nearest point of a grid around `from`, for something of that
 * reach. The grid is as coarse as doubles are at 1e9 m: 2^-23 m. So the place loses no more out
 * there than at the origin, and an iteration that starts from it stops at the same point. */
static inline slc_position position_on_grid(slc_position from, slc_position place, float reach) {
    if (!POSITIONS_ARE_DOUBLES || reach < LEAST_REACH_ON_GRID) {
        return place;
    }
    const slc_coordinate far_out = 0x1.8p29f;
    return (slc_position){from.x + (place.x - from.x + far_out - far_out),
                          from.y + (place.y - from.y + far_out - far_out),
                          from.z + (place.z - from.z + far_out - far_out)};
}

/* The offset is put on the grid first, so that it is rounded only once. */
static inline slc_position position_add_on_grid(slc_position from, slc_vec3 offset, float reach) {
    const slc_position zero = {0, 0, 0};
    const slc_position step =
        position_on_grid(zero, (slc_position){offset.x, offset.y, offset.z}, reach);
    return (slc_position){from.x + step.x, from.y + step.y, from.z + step.z};
}

#endif
