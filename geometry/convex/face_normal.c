/* Finds the face under a point of contact. */
#include "geometry/convex/face_normal.h"

#include "geometry/primitives/hull.h"

/* How far from its plane a point of a face may be, as a share of the coordinates. */
#define FACE_ROUNDING 2e-5f

/* In the shape's frame. */
typedef struct face_search {
    slc_vec3 point, normal;
    slc_vec3 wanted;    /* the face that looks most along this wins */
    float least_height; /* of the point over a face's plane */
} face_search;

/* Each of these two returns false if the point is on no face. */

static bool find_box_face(slc_vec3 half_size, const face_search *search, slc_vec3 *found) {
    const slc_vec3 p = search->point;
    const slc_vec3 sides = v3(copysignf(1, p.x), copysignf(1, p.y), copysignf(1, p.z));
    const slc_vec3 heights = v3_sub(v3_abs(p), half_size);
    const slc_vec3 facings = v3_mul(sides, search->normal), scores = v3_mul(sides, search->wanted);
    float best = -INFINITY;
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (v3_axis(heights, axis) >= search->least_height &&
            v3_axis(facings, axis) > -FACE_ROUNDING && v3_axis(scores, axis) > best) {
            best = v3_axis(scores, axis);
            *found = along_axis(axis, v3_axis(sides, axis));
        }
    }
    return best > -INFINITY;
}

static bool find_hull_face(const hull_shape *hull, const face_search *search, slc_vec3 *found) {
    const v3w point = v3w_splat(search->point);
    const fw least_height = fw_splat(search->least_height - hull->flatness);
    float best = -INFINITY;
    for (uint32_t first = 0; first < hull->face_count; first += LANES) {
        uint32_t through = mask_bits(fw_at_most(least_height, hull_heights(hull, first, point)));
        for (; through; through &= through - 1) {
            const slc_vec3 normal = hull_normal(hull, first + lowest_bit(through));
            const float score = v3_dot(normal, search->wanted);
            if (v3_dot(normal, search->normal) > -FACE_ROUNDING && score > best) {
                best = score;
                *found = normal;
            }
        }
    }
    return best > -INFINITY;
}

/* Any other shape shows only the face that supports it along a direction. */
static slc_vec3 find_support_face(const convex *body, slc_vec3 point, slc_vec3 normal,
                                  slc_vec3 toward, float least_height) {
    const slc_vec3 directions[2] = {toward, normal};
    for (uint32_t i = 0; i < 2; i++) {
        convex_face face;
        slc_convex_face(body, directions[i], &face);
        if (face.count > 2 && v3_dot(face.normal, normal) > -FACE_ROUNDING &&
            v3_dot(face.normal, v3_sub(point, face.vertices[0])) >= least_height) {
            return face.normal;
        }
    }
    return normal;
}

slc_vec3 slc_convex_face_normal(const convex *body, slc_vec3 point, slc_vec3 normal,
                                slc_vec3 toward) {
    if (body->kind <= CONVEX_SEGMENT) {
        return normal;
    }
    const float least_height =
        body->radius - FACE_ROUNDING * (convex_size(body) + v3_largest(v3_abs(point)));
    if (body->kind != CONVEX_BOX && body->kind != CONVEX_HULL) {
        return find_support_face(body, point, normal, toward, least_height);
    }
    /* The normal settles a tie, as between the two sides of an upright edge. */
    const basis *rotation = &body->frame.rotation;
    const face_search search = {
        transform_to_local(&body->frame, point), basis_unrotate(rotation, normal),
        basis_unrotate(rotation, v3_add_scaled(toward, normal, 1e-3f)), least_height};
    slc_vec3 found = {0};
    return (body->kind == CONVEX_BOX ? find_box_face(body->shape->half_size, &search, &found)
                                     : find_hull_face(as_hull(body->shape), &search, &found))
               ? basis_rotate(rotation, found)
               : normal;
}
