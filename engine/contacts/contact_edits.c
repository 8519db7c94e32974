/* The edits that a listener can ask for by name: dropping a point, and one-way platforms. */
#include "base/platform/float_mode.h"
#include "base/validate.h"
#include "engine/bodies/body_record.h"

#include <sluice/contact.h>

#include <string.h>

#define COSINE_OF_45_DEGREES 0.70710678f

slc_result slc_manifold_drop_point(slc_manifold *manifold, uint32_t index) {
    SLC_REQUIRE(manifold);
    if (index >= manifold->point_count) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "index", "is not below the point count");
    }
    manifold->point_count--;
    memmove(&manifold->points[index], &manifold->points[index + 1],
            (manifold->point_count - index) * sizeof *manifold->points);
    return result_ok();
}

static slc_result validate_one_way(const slc_contact_call *call, const slc_one_way_desc *desc) {
    SLC_REQUIRE(call);
    SLC_REQUIRE(desc);
    if (!call->manifold) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "call", "has no manifold");
    }
    if (desc->platform.id != call->a->body.id && desc->platform.id != call->b->body.id) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "platform", "is not in this pair");
    }
    SLC_TRY(slc_validate_vector(desc->direction, "direction"));
    SLC_TRY(slc_validate_scalar(desc->min_cosine, "min_cosine"));
    if (fabsf(desc->min_cosine) > 1) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "min_cosine", "is not within -1 to 1");
    }
    return result_ok();
}

static bool meets_solid_side(const slc_contact_call *call, const slc_one_way_desc *desc) {
    bool is_a = desc->platform.id == call->a->body.id;
    basis rotation = basis_from_quat((is_a ? call->a : call->b)->pose.rotation);
    slc_vec3 direction = v3_is_zero(desc->direction) ? v3(0, 1, 0) : desc->direction;
    float along = v3_dot(call->manifold->normal, basis_rotate(&rotation, direction));
    float min_cosine = value_or_default(desc->min_cosine, COSINE_OF_45_DEGREES);
    return (is_a ? along : -along) >= min_cosine * v3_length(direction);
}

static bool overlaps(const slc_manifold *manifold) {
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        if (manifold->points[i].distance < 0) {
            return true;
        }
    }
    return false;
}

static slc_result apply_one_way(const slc_contact_call *call, const slc_one_way_desc *desc) {
    SLC_TRY(validate_one_way(call, desc));
    slc_manifold *manifold = call->manifold;
    if (manifold->value == SLC_ONE_WAY_ALLOWED) {
        return result_ok();
    }
    bool passing_through = manifold->value == SLC_ONE_WAY_FORBIDDEN && overlaps(manifold);
    if (!passing_through && meets_solid_side(call, desc)) {
        manifold->value = SLC_ONE_WAY_ALLOWED;
    } else {
        manifold->value = SLC_ONE_WAY_FORBIDDEN;
        manifold->point_count = 0;
    }
    return result_ok();
}

slc_result slc_contact_apply_one_way(const slc_contact_call *call, const slc_one_way_desc *desc) {
    RETURN_IN_STANDARD_MODE(apply_one_way(call, desc));
}
