/* Keeps a calculation that goes through a place in the world from depending on where that is. */
#ifndef SLUICE_GEOMETRY_CORE_POSITION_GRID_H
#define SLUICE_GEOMETRY_CORE_POSITION_GRID_H

#include "base/position.h"

/* A thing that reaches less far than this would feel the grid. */
#define LEAST_REACH_ON_GRID 0.001f

/* As position_add, for placing something of that reach. Doubles step by 2^-23 m at 1e9 m, and with
 * them the offset is first rounded to that grid. The sum then loses no more there than at the
 * origin, so an iteration that starts from it takes the same way and stops at the same point. */
static inline slc_position position_add_on_grid(slc_position from, slc_vec3 offset, float reach) {
    if (!POSITIONS_ARE_DOUBLES || reach < LEAST_REACH_ON_GRID) {
        return position_add(from, offset);
    }
    const slc_coordinate far_out = 0x1.8p29f;
    return (slc_position){from.x + (offset.x + far_out - far_out),
                          from.y + (offset.y + far_out - far_out),
                          from.z + (offset.z + far_out - far_out)};
}

#endif
