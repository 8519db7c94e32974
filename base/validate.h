/* Checks the numbers that a host passes in. `name` is the static name to report. */
#ifndef SLUICE_BASE_VALIDATE_H
#define SLUICE_BASE_VALIDATE_H

#include "base/position.h"
#include "base/result.h"

#include <sluice/body.h>

/* Finite, and within the coordinate limit. */
slc_result slc_validate_scalar(float value, const char *name);
slc_result slc_validate_vector(slc_vec3 vector, const char *name);
slc_result slc_validate_position(slc_position position, const char *name);

/* The same, and not negative. */
slc_result slc_validate_size(float size, const char *name);

slc_result slc_validate_rotation(slc_quat rotation, const char *name);
slc_result slc_validate_bounds(const slc_bounds *bounds, const char *name);

/* Reports "position" or "rotation". */
slc_result slc_validate_pose(const slc_pose *pose);

/* Branch-free forms of the checks, for bulk calls. A NaN fails every comparison. */
static inline bool vector_is_valid(slc_vec3 v) {
    return (int)(fabsf(v.x) <= SLC_MAX_COORDINATE) & (int)(fabsf(v.y) <= SLC_MAX_COORDINATE) &
           (int)(fabsf(v.z) <= SLC_MAX_COORDINATE);
}

static inline bool position_is_valid(slc_position place) {
    if (!POSITIONS_ARE_DOUBLES) {
        return vector_is_valid(position_rounded(place));
    }
    const slc_coordinate limit = SLC_MAX_COORDINATE;
    return (int)(-limit <= place.x) & (int)(place.x <= limit) & (int)(-limit <= place.y) &
           (int)(place.y <= limit) & (int)(-limit <= place.z) & (int)(place.z <= limit);
}

static inline bool rotation_is_valid(slc_quat q) {
    float length_squared = quat_length_squared(q);
    return ((int)(length_squared >= 0.98f) & (int)(length_squared <= 1.0202f)) |
           (int)(length_squared == 0);
}

/* Resolves a friction or a margin, in which zero means `fallback`. */
static inline float value_or_default(float value, float fallback) {
    if (value == SLC_EXACTLY_ZERO) {
        return 0;
    }
    return value == 0 ? fallback : value;
}

/* Element `index` of a host's strided array, which need not be aligned. */
static inline const void *strided_at(const void *first, size_t stride, size_t size, size_t index) {
    return (const char *)first + index * (stride ? stride : size);
}

#endif
