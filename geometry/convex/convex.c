/* The support points, bounds and faces of placed convex shapes. */
#include "geometry/convex/support.h"
#include "geometry/core/precise.h"

slc_vec3 slc_convex_support(const convex *body, slc_vec3 direction) {
    return convex_support(body, direction);
}

aabb slc_convex_bounds(const convex *body) {
    if (body->shape) {
        return slc_shape_rotated_bounds(body->shape, &body->frame);
    }
    const bool is_triangle = body->kind == CONVEX_TRIANGLE;
    aabb bounds = bounds_empty();
    for (uint32_t i = 0; i < (is_triangle ? 3 : body->point_count); i++) {
        bounds = bounds_include(bounds, (is_triangle ? body->corners : body->points)[i]);
    }
    return bounds;
}

aabb slc_convex_core_bounds(const slc_shape *shape, const basis *rotation) {
    const convex body = convex_unmoved(shape);
    float low[3], high[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        slc_vec3 direction = basis_unrotate(rotation, along_axis(axis, 1));
        low[axis] = v3_dot(direction, local_support(&body, v3_negate(direction)));
        high[axis] = v3_dot(direction, local_support(&body, direction));
    }
    return (aabb){v3_from_array(low), v3_from_array(high)};
}

slc_bounds slc_convex_world_bounds(const slc_shape *shape, const slc_pose *pose) {
    const basis rotation = basis_from_quat(pose->rotation);
    return bounds_in_world(bounds_inflate(slc_convex_core_bounds(shape, &rotation), shape->radius),
                           pose->position);
}

/* Both ends, unless the segment points along the direction. */
static void segment_face(const convex *body, slc_vec3 direction, convex_face *face) {
    float half = body->shape->half_size.y, along = v3_dot(body->frame.rotation.y, direction);
    bool end_on = half == 0 || along * along > 1 - LEAST_FACING * LEAST_FACING;
    for (uint32_t end = 0; end < 2; end++) {
        if (!end_on || end == (along < 0)) {
            face_append(
                face, v3_add_scaled(body->frame.origin, body->frame.rotation.y, end ? -half : half),
                end);
        }
    }
}

static void box_face(slc_vec3 half_size, slc_vec3 direction, convex_face *face) {
    face->id = box_face_toward(direction);
    face->normal = box_face_normal(face->id);
    const uint32_t *corners = box_face_corners(face->id);
    for (uint32_t i = 0; i < 4; i++) {
        face_append(face, box_corner(half_size, corners[i]), corners[i]);
    }
}

static void triangle_face(const slc_vec3 corners[3], slc_vec3 direction, convex_face *face) {
    slc_vec3 normal = d3_round(
        d3_unit(d3_cross(d3_between(corners[0], corners[1]), d3_between(corners[0], corners[2]))));
    bool behind = v3_dot(normal, direction) < 0;
    face->id = behind;
    face->normal = behind ? v3_negate(normal) : normal;
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t corner = behind ? 2 - i : i;
        face_append(face, corners[corner], corner);
    }
}

static void solid_face(const convex *body, slc_vec3 direction, convex_face *face) {
    slc_vec3 local = basis_unrotate(&body->frame.rotation, direction);
    if (body->kind == CONVEX_BOX) {
        box_face(body->shape->half_size, local, face);
    } else if (body->kind == CONVEX_HULL) {
        slc_hull_support_face(as_hull(body->shape), local, face);
    } else if (body->kind == CONVEX_CUSTOM) {
        slc_custom_face(body->shape, local, face);
    } else if (body->kind == CONVEX_SCALED) {
        slc_scaled_face(body->shape, local, face);
    } else {
        slc_revolved_face(body->shape, local, face);
    }
    face->normal = basis_rotate(&body->frame.rotation, face->normal);
    for (uint32_t i = 0; i < face->count; i++) {
        face->vertices[i] = transform_to_outer(&body->frame, face->vertices[i]);
    }
}

static void keep_leading_edge(slc_vec3 direction, convex_face *face) {
    uint32_t best = 0;
    float best_along = -INFINITY;
    for (uint32_t i = 0; i < face->count; i++) {
        slc_vec3 next = face->vertices[(i + 1) % face->count];
        float along = v3_dot(v3_add(face->vertices[i], next), direction);
        best = along > best_along ? i : best;
        best_along = max_f(along, best_along);
    }
    uint32_t next = (best + 1) % face->count;
    slc_vec3 end = face->vertices[next];
    uint32_t end_id = face->vertex_ids[next];
    face->count = 0;
    face_append(face, face->vertices[best], face->vertex_ids[best]);
    face_append(face, end, end_id);
}

void slc_convex_face(const convex *body, slc_vec3 direction, convex_face *face) {
    face->count = 0;
    face->id = 0;
    face->bend = 0;
    face->normal = direction;
    switch (body->kind) {
    case CONVEX_POINT:
        face_append(face, body->frame.origin, 0);
        break;
    case CONVEX_SEGMENT:
        segment_face(body, direction, face);
        break;
    case CONVEX_TRIANGLE:
        triangle_face(body->corners, direction, face);
        break;
    default:
        solid_face(body, direction, face);
    }
    if (face->count > 2 && v3_dot(face->normal, direction) < LEAST_FACING) {
        keep_leading_edge(direction, face);
    }
}

/* A hull or a custom shape may not hold its own origin, nor the centre of its bounds. */
slc_vec3 slc_shape_inner_point(const slc_shape *shape) {
    if (shape->core == CONVEX_HULL) {
        return as_hull(shape)->inner_point;
    }
    if (shape->core == CONVEX_SCALED) {
        return slc_scaled_inner_point(shape);
    }
    const convex body = convex_unmoved(shape);
    slc_vec3 sum = {0};
    for (uint32_t i = 0; i < 4 && shape->core == CONVEX_CUSTOM; i++) {
        const slc_vec3 diagonal = v3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i == 0 || i == 3 ? 1 : -1);
        sum = v3_add(sum, slc_convex_support(&body, diagonal));
    }
    return v3_scale(sum, 0.25f);
}
