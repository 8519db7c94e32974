/* Scaled shapes. One is a header, its source, and what the source's family needs to see it through
 * a linear map. A scaled compound holds nothing for its children: a walk scales each on its stack
 * as it comes to it. */
#include "base/hash.h"
#include "base/validate.h"
#include "geometry/compound/compound.h"
#include "geometry/convex/scaled_convex.h"
#include "geometry/surface/plane.h"
#include "geometry/triangles/surface_bytes.h"

#define LEAST_SCALE 1e-12f

/* Shares of a rotation or a scale that are only the rounding of a quaternion. */
#define ROTATION_ROUNDING 1e-5f
#define SHEAR_ROUNDING 1e-6f

_Static_assert(sizeof(scaled_compound) <= SCALED_SHAPE_ROOM, "a scaled shape is small");

/* ---- Making one in place ---- */

/* Only a plane's bounds, alone or in a compound, can be beyond the limit. */
static aabb within_limit(aabb bounds) {
    const slc_vec3 high = v3_splat(SLC_MAX_COORDINATE), low = v3_negate(high);
    return (aabb){v3_min(v3_max(bounds.min, low), high), v3_min(v3_max(bounds.max, low), high)};
}

static slc_shape *scale_in_place(slc_shape_storage *storage, slc_shape *shape, const basis *outer) {
    const basis inner = basis_from_scale(shape->source ? shape->scale : v3_splat(1));
    const basis map = basis_multiply(outer, &inner);
    slc_shape *source = shape->source ? shape->source : shape, *scaled = shape_in_storage(storage);
    *scaled = (slc_shape){.type = SLC_SHAPE_SCALED,
                          .material = source->material,
                          .sub_shape_count = source->sub_shape_count,
                          .depth = source->depth,
                          .family = source->family,
                          .is_temporary = true,
                          .heap = {.allocator = source->heap.allocator},
                          .source = source,
                          .scale = basis_diagonal(&map)};
    if (source->family == FAMILY_CONVEX) {
        slc_convex_scale(scaled, &map);
    } else if (source->family == FAMILY_PLANE) {
        slc_plane_scale(scaled, &map);
    } else if (source->family == FAMILY_SURFACE) {
        /* Creation refused any shear but rounding. */
        const basis plain = basis_from_scale(scaled->scale);
        slc_shape_set_bounds(scaled, map_bounds(&plain, source->local_bounds));
        slc_surface_scale(scaled);
    } else {
        slc_shape_set_bounds(scaled, within_limit(map_bounds(&map, source->local_bounds)));
        ((scaled_compound *)scaled)->map = linear_map_of(&map);
        scaled->operations = &slc_compound_operations;
        scaled->block_size = sizeof(scaled_compound);
    }
    scaled->has_own_bounds = scaled->operations->bounds != NULL;
    return scaled;
}

/* For a map M and a child's rotation R, M R = Q (Q' M R) with any rotation Q. Taking for Q the
 * image of R in M's mirrors leaves the child a plain scale wherever there is one. */
placed_child slc_scaled_child(const slc_shape *compound, uint32_t index,
                              slc_shape_storage *storage) {
    const slc_compound_child *child = &as_compound(compound)->children[index];
    const slc_quat given = as_compound(compound)->placements[index].rotation;
    const basis *outer = &compound_map(compound)->forward;
    const float x = copysignf(1, outer->x.x), y = copysignf(1, outer->y.y);
    const float z = copysignf(1, outer->z.z);
    const slc_quat mirrored = {given.x * y * z, given.y * x * z, given.z * x * y, given.w};
    basis map = *outer;
    if (!basis_is_even_scale(outer)) {
        const basis before = basis_from_quat(given), after = basis_from_quat(mirrored);
        const basis turned = basis_multiply(outer, &before), back = basis_transpose(&after);
        map = basis_multiply(&back, &turned);
        const slc_vec3 scale = basis_diagonal(&map);
        if (basis_shear(&map) <= SHEAR_ROUNDING * v3_largest(v3_abs(scale))) {
            map = basis_from_scale(scale);
        }
    }
    return (placed_child){scale_in_place(storage, child->shape, &map),
                          basis_rotate(outer, child->position), mirrored};
}

/* ---- What a scale must respect ---- */

static float v3_least(slc_vec3 v) {
    return -v3_largest(v3_negate(v));
}

static scale_limits limits_of(const slc_shape *shape) {
    scale_limits limits = shape->family == FAMILY_COMPOUND
                              ? as_compound(shape)->limits
                              : (scale_limits){0, shape_is_surface(shape), 1, 1};
    if (shape->source) {
        limits.least *= v3_least(v3_abs(shape->scale));
        limits.most *= v3_largest(v3_abs(shape->scale));
    }
    return limits;
}

/* Ties every two of the axes that a direction has a part along. */
static uint32_t ties_along(slc_vec3 sizes) {
    const bool x = sizes.x > ROTATION_ROUNDING, y = sizes.y > ROTATION_ROUNDING;
    const bool z = sizes.z > ROTATION_ROUNDING;
    return (y && z ? 1u : 0u) | (z && x ? 2u : 0u) | (x && y ? 4u : 0u);
}

scale_limits slc_compound_scale_limits(const compound_shape *compound) {
    scale_limits all = {0, false, 1, 1};
    for (uint32_t i = 0; i < compound->child_count; i++) {
        const scale_limits child = limits_of(compound->children[i].shape);
        all.has_surface |= child.has_surface;
        all.least = min_f(all.least, child.least);
        all.most = max_f(all.most, child.most);
        if (!child.has_surface) {
            continue;
        }
        const basis turn = basis_from_quat(compound->placements[i].rotation);
        const slc_vec3 axes[3] = {v3_abs(turn.x), v3_abs(turn.y), v3_abs(turn.z)};
        for (uint32_t axis = 0; axis < 3; axis++) {
            all.tied_axes |= ties_along(axes[axis]);
            if (child.tied_axes >> axis & 1) {
                all.tied_axes |= ties_along(v3_max(axes[(axis + 1) % 3], axes[(axis + 2) % 3]));
            }
        }
    }
    return all;
}

static slc_result validate_scale(const slc_shape *shape, slc_vec3 scale) {
    SLC_TRY(slc_validate_vector(scale, "scale"));
    const slc_vec3 sizes = v3_abs(scale);
    if (v3_least(sizes) == 0) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "scale", "is zero along an axis");
    }
    const slc_vec3 total = shape->source ? v3_mul(sizes, v3_abs(shape->scale)) : sizes;
    const scale_limits limits = limits_of(shape_unscaled(shape));
    if (v3_least(total) * limits.least < LEAST_SCALE ||
        v3_largest(total) * limits.most > SLC_MAX_COORDINATE) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "scale",
                            "is below 1e-12 or above 1e12, with the scales that the shape has");
    }
    const basis map = basis_from_scale(scale);
    if (bounds_magnitude(shape->local_bounds) < SLC_MAX_COORDINATE &&
        bounds_magnitude(map_bounds(&map, shape->local_bounds)) > SLC_MAX_COORDINATE) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "scale",
                            "takes the shape beyond the limit of 1e12");
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float first = v3_axis(total, (axis + 1) % 3), second = v3_axis(total, (axis + 2) % 3);
        if (limits.tied_axes >> axis & 1 && fabsf(first - second) > SHEAR_ROUNDING * first) {
            return result_error(SLC_ERROR_UNSUPPORTED, "scale",
                                "is uneven across a turned mesh or height field in the compound, "
                                "and would shear it");
        }
    }
    return result_ok();
}

/* ---- Creation ---- */

static slc_result create_scaled(const slc_scaled_desc *desc, slc_shape **shape) {
    SLC_TRY(validate_scale(desc->shape, desc->scale));
    slc_shape_storage storage;
    const basis map = basis_from_scale(desc->scale);
    slc_shape *scaled = scale_in_place(&storage, desc->shape, &map);
    scaled->is_temporary = false;
    scaled->is_edited = scaled->source->is_edited;
    scaled->lineage = hash_combine_vector(scaled->source->lineage, scaled->scale);
    SLC_TRY(slc_shape_move_to_heap(scaled, &desc->allocator, shape));
    slc_shape_retain(scaled->source);
    return result_ok();
}

slc_result slc_shape_create_scaled(const slc_scaled_desc *desc, slc_shape **shape) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(shape);
    if (!desc->shape) {
        return result_null("desc.shape");
    }
    RETURN_IN_STANDARD_MODE(create_scaled(desc, shape));
}

slc_result slc_shape_scale_like(const slc_shape *model, slc_shape *made, slc_shape **shape) {
    if (!model->source) {
        *shape = made;
        return result_ok();
    }
    const slc_result result = slc_shape_create_scaled(
        &(slc_scaled_desc){made, model->scale, model->heap.allocator}, shape);
    slc_shape_release(made);
    return result;
}
