/* Most tests stay near the world's origin and work in floats. These cross to and from the world's
 * types, which differ only with SLUICE_DOUBLE_POSITIONS. */
#ifndef SLUICE_TESTS_SUPPORT_POSITIONS_H
#define SLUICE_TESTS_SUPPORT_POSITIONS_H

#include "base/position.h"

static inline slc_position as_position(slc_vec3 vector) {
    return (slc_position){vector.x, vector.y, vector.z};
}

static inline slc_vec3 as_vector(slc_position position) {
    return position_rounded(position);
}

#endif
