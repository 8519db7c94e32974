/* The convex hull: what is asked of one once it is built. */
#include "geometry/primitives/hull.h"

#include "geometry/primitives/slabs.h"

/* Up to this many corners, exact bounds cost less than the false pairs that loose ones bring. */
#define MOST_CORNERS_FOR_EXACT_BOUNDS 64u

SLC_INLINE f4 plane_heights(const hull_shape *hull, uint32_t group, slc_vec3 point) {
    return f4_sub(group_dot(&hull->normal_groups[group], point),
                  f4_load(&hull->offsets[4 * group]));
}

/* How well each face looks along the direction, less a steep penalty if it misses the corner. */
SLC_INLINE f4 face_scores(const hull_shape *hull, uint32_t group, slc_vec3 direction,
                          slc_vec3 corner) {
    f4 missed = f4_add(plane_heights(hull, group, corner), f4_splat(2 * hull->flatness));
    f4 penalty = f4_mul(f4_min(missed, f4_splat(0)), f4_splat(1 / hull->flatness));
    return f4_add(group_dot(&hull->normal_groups[group], direction), penalty);
}

void slc_hull_face(const hull_shape *hull, slc_vec3 direction, convex_face *face) {
    slc_vec3 corner = hull_support(hull, direction);
    lane_contest contest = lanes_start(face_scores(hull, 0, direction, corner));
    for (uint32_t group = 1; group * 4 < hull->face_count; group++) {
        lanes_offer(&contest, face_scores(hull, group, direction, corner));
    }
    face->id = lanes_winner(&contest, hull->face_count);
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
    lane_contest contest = lanes_start(plane_heights(hull, 0, point));
    for (uint32_t group = 1; group * 4 < hull->face_count; group++) {
        lanes_offer(&contest, plane_heights(hull, group, point));
    }
    return lanes_winner(&contest, hull->face_count);
}

static void describe(const slc_shape *shape, slc_shape_info *info) {
    info->hull = (slc_hull_desc){.points = as_hull(shape)->vertices,
                                 .point_count = as_hull(shape)->vertex_count,
                                 .material = shape->material};
}

static slc_bounds bounds(const slc_shape *shape, const slc_pose *pose) {
    const hull_shape *hull = as_hull(shape);
    transform frame = transform_from_pose(pose);
    if (hull->vertex_count > MOST_CORNERS_FOR_EXACT_BOUNDS) {
        slc_bounds box = slc_shape_rotated_bounds(shape, &frame);
        slc_bounds ball =
            bounds_around(transform_to_outer(&frame, shape->centre), v3_splat(shape->reach));
        return (slc_bounds){v3_max(box.min, ball.min), v3_min(box.max, ball.max)};
    }
    const basis *r = &frame.rotation;
    const slc_vec3 rows[3] = {
        {r->x.x, r->y.x, r->z.x}, {r->x.y, r->y.y, r->z.y}, {r->x.z, r->y.z, r->z.z}};
    f4 low[4], high[4];
    for (uint32_t axis = 0; axis < 4; axis++) {
        low[axis] = f4_splat(INFINITY);
        high[axis] = f4_splat(-INFINITY);
    }
    for (uint32_t group = 0; group * 4 < hull->vertex_count; group++) {
        SLC_UNROLL
        for (uint32_t axis = 0; axis < 3; axis++) {
            f4 along = group_dot(&hull->vertex_groups[group], rows[axis]);
            low[axis] = f4_min(low[axis], along);
            high[axis] = f4_max(high[axis], along);
        }
    }
    f4_transpose(low);
    f4_transpose(high);
    float least[4], most[4];
    f4_store(least, f4_min(f4_min(low[0], low[1]), f4_min(low[2], low[3])));
    f4_store(most, f4_max(f4_max(high[0], high[1]), f4_max(high[2], high[3])));
    return bounds_translate((slc_bounds){v3_from_array(least), v3_from_array(most)},
                            pose->position);
}

static bool contains(const slc_shape *shape, slc_vec3 point) {
    const hull_shape *hull = as_hull(shape);
    for (uint32_t group = 0; group * 4 < hull->face_count; group++) {
        if (u4_mask(f4_less_equal(plane_heights(hull, group, point), f4_splat(0))) != 15) {
            return false;
        }
    }
    return true;
}

static bool cast_ray(const slc_shape *shape, slc_vec3 origin, const slc_cast_path *path,
                     slc_cast_hit *hit) {
    const hull_shape *hull = as_hull(shape);
    ray_span span = span_whole();
    for (uint32_t group = 0; group * 4 < hull->face_count && span.enter <= span.leave; group++) {
        float heights[4], rates[4];
        f4_store(heights, plane_heights(hull, group, origin));
        f4_store(rates, group_dot(&hull->normal_groups[group], path->direction));
        for (uint32_t lane = 0; lane < 4; lane++) {
            span_clip(&span, heights[lane], rates[lane], 4 * group + lane);
        }
    }
    hit->normal = hull_normal(hull, span.entry_plane);
    return span_hit(&span, origin, path, hit);
}

/* Each edge runs one way in one of its faces and the other way in the other. */
static void outline(const slc_shape *shape, const outline_pen *pen) {
    const hull_shape *hull = as_hull(shape);
    const uint32_t *corners = hull->face_corners;
    for (uint32_t face = 0; face < hull->face_count; face++) {
        uint32_t end = hull->face_starts[face + 1];
        for (uint32_t from = end - 1, to = hull->face_starts[face]; to < end; from = to++) {
            if (corners[from] < corners[to]) {
                pen_line(pen, hull->vertices[corners[from]], hull->vertices[corners[to]]);
            }
        }
    }
}

const shape_operations slc_hull_operations = {.describe = describe,
                                              .bounds = bounds,
                                              .cast_ray = cast_ray,
                                              .contains = contains,
                                              .outline = outline};
