/* Names what is wrong with a number. */
#include "base/validate.h"

static slc_result not_finite(const char *name) {
    return result_error(SLC_ERROR_NOT_FINITE, name, "holds a NaN or an infinity");
}

static slc_result out_of_range(const char *name) {
    return result_error(SLC_ERROR_OUT_OF_RANGE, name, "is beyond the limit of 1e12");
}

slc_result slc_validate_scalar(float value, const char *name) {
    if (!isfinite(value)) {
        return not_finite(name);
    }
    if (fabsf(value) > SLC_MAX_COORDINATE) {
        return out_of_range(name);
    }
    return result_ok();
}

slc_result slc_validate_vector(slc_vec3 vector, const char *name) {
    if (vector_is_valid(vector)) {
        return result_ok();
    }
    SLC_TRY(slc_validate_scalar(vector.x, name));
    SLC_TRY(slc_validate_scalar(vector.y, name));
    return slc_validate_scalar(vector.z, name);
}

slc_result slc_validate_position(slc_position position, const char *name) {
    if (position_is_valid(position)) {
        return result_ok();
    }
    /* MinGW's isfinite warns about a double. */
    const bool finite =
        fabs(position.x) < HUGE_VAL && fabs(position.y) < HUGE_VAL && fabs(position.z) < HUGE_VAL;
    return finite ? out_of_range(name) : not_finite(name);
}

slc_result slc_validate_size(float size, const char *name) {
    SLC_TRY(slc_validate_scalar(size, name));
    return size < 0 ? result_error(SLC_ERROR_OUT_OF_RANGE, name, "is negative") : result_ok();
}

slc_result slc_validate_rotation(slc_quat rotation, const char *name) {
    if (rotation_is_valid(rotation)) {
        return result_ok();
    }
    if (!isfinite(rotation.x) || !isfinite(rotation.y) || !isfinite(rotation.z) ||
        !isfinite(rotation.w)) {
        return not_finite(name);
    }
    return result_error(SLC_ERROR_INVALID_ARGUMENT, name, "is not a unit quaternion");
}

slc_result slc_validate_bounds(const slc_bounds *bounds, const char *name) {
    SLC_TRY(slc_validate_position(bounds->min, name));
    SLC_TRY(slc_validate_position(bounds->max, name));
    if (bounds->min.x > bounds->max.x || bounds->min.y > bounds->max.y ||
        bounds->min.z > bounds->max.z) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, name, "has a min above its max");
    }
    return result_ok();
}

slc_result slc_validate_pose(const slc_pose *pose) {
    SLC_TRY(slc_validate_position(pose->position, "position"));
    return slc_validate_rotation(pose->rotation, "rotation");
}
