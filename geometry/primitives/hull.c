/* The convex hull: what is asked of one once it is built. */
#include "geometry/primitives/hull.h"

#include "geometry/primitives/hull_bounds.h"

#include "geometry/primitives/slabs.h"

/* With no links, every face is scored by how well it looks along the direction, less a steep
 * penalty if it misses the corner. */
static uint32_t scan_for_face(const hull_shape *hull, uint32_t corner, slc_vec3 direction) {
    const v3w at = v3w_splat(hull->vertices[corner]), along = v3w_splat(direction);
    hull_scan scan = {-INFINITY, 0};
    for (uint32_t first = 0; first < hull->face_count; first += 4 * LANES) {
        fw scores[4];
        for (uint32_t i = 0; i < 4; i++) {
            const uint32_t face = first + i * LANES;
            const fw missed = fw_add(hull_heights(hull, face, at), fw_splat(2 * hull->flatness));
            scores[i] = fw_add(v3w_dot(groups_load(hull->normal_groups, face), along),
                               fw_scale(fw_min(missed, fw_zero()), 1 / hull->flatness));
        }
        hull_scan_offer(&scan, scores, first);
    }
    return min_u32(scan.index, hull->face_count - 1);
}

void slc_hull_support_face(const hull_shape *hull, slc_vec3 direction, convex_face *face) {
    const uint32_t corner = hull_support_corner(hull, direction);
    face->id = hull->is_linked ? hull_face_at_corner(hull, corner, direction)
                               : scan_for_face(hull, corner, direction);
    face->normal = hull_normal(hull, face->id);
    const uint32_t *corners = hull->face_corners + hull->face_starts[face->id];
    uint32_t count = hull->face_starts[face->id + 1] - hull->face_starts[face->id];
    face->count = min_u32(count, CONVEX_FACE_CAPACITY);
    for (uint32_t i = 0; i < face->count; i++) {
        /* A face with too many corners is thinned evenly. */
        uint32_t pick = count > CONVEX_FACE_CAPACITY ? i * count / CONVEX_FACE_CAPACITY : i;
        face->vertex_ids[i] = corners[pick];
        face->vertices[i] = hull->vertices[corners[pick]];
    }
}

uint32_t slc_hull_nearest_plane(const hull_shape *hull, slc_vec3 point) {
    return hull_nearest_plane(hull, point);
}

static slc_result describe(const slc_shape *shape, slc_shape_info *info) {
    info->hull = (slc_hull_desc){.points = as_hull(shape)->vertices,
                                 .point_count = as_hull(shape)->vertex_count,
                                 .material = shape->material,
                                 .rounding = shape->radius};
    info->hull_face_count = as_hull(shape)->face_count;
    info->hull_error = as_hull(shape)->error;
    return result_ok();
}

slc_result slc_shape_get_hull_face(const slc_shape *shape, uint32_t index, slc_hull_face *face) {
    SLC_REQUIRE(shape);
    SLC_REQUIRE(face);
    if (shape->type != SLC_SHAPE_HULL) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "shape", "is not a hull");
    }
    const hull_shape *hull = as_hull(shape);
    if (index >= hull->face_count) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "index", "is not below hull_face_count");
    }
    *face = (slc_hull_face){hull_normal(hull, index), hull->offsets[index],
                            hull->face_corners + hull->face_starts[index],
                            hull->face_starts[index + 1] - hull->face_starts[index]};
    return result_ok();
}

static slc_bounds bounds(const slc_shape *shape, const slc_pose *pose) {
    const hull_shape *hull = as_hull(shape);
    const transform frame = transform_of_rotation(pose->rotation);
    if (!hull_has_exact_bounds(hull)) {
        const aabb box = slc_shape_rotated_bounds(shape, &frame);
        const aabb ball =
            bounds_around(transform_to_outer(&frame, shape->centre), v3_splat(shape->reach));
        return bounds_in_world((aabb){v3_max(box.min, ball.min), v3_min(box.max, ball.max)},
                               pose->position);
    }
    const basis *r = &frame.rotation;
    const basis_lanes turn = {v3w_splat(r->x), v3w_splat(r->y), v3w_splat(r->z)};
    float below[4], above[4];
    hull_scan_reach(hull, &turn, below, above);
    return bounds_in_world((aabb){v3_negate(v3_from_array(below)), v3_from_array(above)},
                           pose->position);
}

static bool contains(const slc_shape *shape, slc_vec3 point) {
    const hull_shape *hull = as_hull(shape);
    for (uint32_t first = 0; first < hull->face_count; first += LANES) {
        if (mask_bits(fw_less(fw_zero(), hull_heights(hull, first, v3w_splat(point))))) {
            return false;
        }
    }
    return true;
}

static bool cast_ray(const slc_shape *shape, slc_vec3 origin, const slc_cast_path *path,
                     slc_cast_hit *hit) {
    const hull_shape *hull = as_hull(shape);
    const v3w start = v3w_splat(origin), direction = v3w_splat(path->direction);
    ray_span span = span_whole();
    for (uint32_t first = 0; first < hull->face_count && span.enter <= span.leave; first += LANES) {
        float heights[LANES], rates[LANES];
        fw_store(heights, hull_heights(hull, first, start));
        fw_store(rates, v3w_dot(groups_load(hull->normal_groups, first), direction));
        for (uint32_t lane = 0; lane < LANES; lane++) {
            span_clip(&span, heights[lane], rates[lane], first + lane);
        }
    }
    hit->normal = hull_normal(hull, span.entry_plane);
    return span_hit(&span, origin, path, hit);
}

/* Each edge runs one way in one of its faces and the other way in the other. Rounding parts
 * the two. */
static void outline(const slc_shape *shape, const outline_pen *pen) {
    const hull_shape *hull = as_hull(shape);
    const uint32_t *corners = hull->face_corners;
    for (uint32_t face = 0; face < hull->face_count; face++) {
        uint32_t end = hull->face_starts[face + 1];
        const slc_vec3 lift = v3_scale(hull_normal(hull, face), shape->radius);
        for (uint32_t from = end - 1, to = hull->face_starts[face]; to < end; from = to++) {
            if (corners[from] < corners[to] || shape->radius > 0) {
                pen_line(pen, v3_add(hull->vertices[corners[from]], lift),
                         v3_add(hull->vertices[corners[to]], lift));
            }
        }
    }
}

const shape_operations slc_hull_operations = {.describe = describe,
                                              .bounds = bounds,
                                              .cast_ray = cast_ray,
                                              .contains = contains,
                                              .outline = outline};
const shape_operations slc_rounded_hull_operations = {
    .describe = describe, .bounds = bounds, .outline = outline};
