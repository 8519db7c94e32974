/* The convex hull: what is asked of one once it is built. */
#include "narrowphase_stub/hull.h"

#include "narrowphase_stub/slabs.h"

/* Up to this many corners, exact bounds cost less than the false pairs that loose ones bring. */
#define MOST_CORNERS_FOR_EXACT_BOUNDS 64u

void slc_hull_face(const hull_shape *hull, slc_vec3 direction, convex_face *face) {
    uint32_t corner = hull_farthest(hull, direction), best = 0;
    float best_facing = -INFINITY;
    const index_lists *around = &hull->vertex_faces;
    for (uint32_t i = around->starts[corner]; i < around->starts[corner + 1]; i++) {
        float facing = v3_dot(hull_normal(hull, around->items[i]), direction);
        best = facing > best_facing ? around->items[i] : best;
        best_facing = max_f(facing, best_facing);
    }
    const uint32_t *corners = hull->face_vertices.items + hull->face_vertices.starts[best];
    uint32_t count = hull->face_vertices.starts[best + 1] - hull->face_vertices.starts[best];
    face->id = best;
    face->normal = hull_normal(hull, best);
    face->count = min_u32(count, CONVEX_FACE_CAPACITY);
    for (uint32_t i = 0; i < face->count; i++) {
        /* A face with too many corners is thinned evenly. */
        uint32_t pick = count > CONVEX_FACE_CAPACITY ? i * count / CONVEX_FACE_CAPACITY : i;
        face->vertex_ids[i] = corners[pick];
        face->vertices[i] = hull->vertices[corners[pick]];
    }
}

SLC_INLINE f4 plane_heights(const hull_shape *hull, uint32_t group, slc_vec3 point) {
    return f4_sub(group_dot(&hull->normal_groups[group], point),
                  f4_load(&hull->offsets[4 * group]));
}

uint32_t slc_hull_nearest_plane(const hull_shape *hull, slc_vec3 point, float *height) {
    uint32_t best = 0;
    *height = -INFINITY;
    for (uint32_t group = 0; group * 4 < hull->face_count; group++) {
        float heights[4];
        f4_store(heights, plane_heights(hull, group, point));
        for (uint32_t lane = 0; lane < 4; lane++) {
            best = heights[lane] > *height ? 4 * group + lane : best;
            *height = max_f(heights[lane], *height);
        }
    }
    return best;
}

static void describe(const slc_shape *shape, slc_shape_info *info) {
    info->hull = (slc_hull_desc){.points = as_hull(shape)->vertices,
                                 .point_count = as_hull(shape)->vertex_count,
                                 .material = shape->material};
}

static slc_bounds bounds(const slc_shape *shape, const slc_pose *pose) {
    const hull_shape *hull = as_hull(shape);
    rigid_frame frame = frame_from_pose(pose);
    if (hull->vertex_count > MOST_CORNERS_FOR_EXACT_BOUNDS) {
        slc_bounds box = slc_shape_rotated_bounds(shape, &frame);
        slc_bounds ball =
            bounds_around(frame_to_outer(&frame, shape->centre), v3_splat(shape->reach));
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
    const index_lists *faces = &hull->face_vertices;
    for (uint32_t face = 0; face < hull->face_count; face++) {
        uint32_t end = faces->starts[face + 1];
        for (uint32_t from = end - 1, to = faces->starts[face]; to < end; from = to++) {
            if (faces->items[from] < faces->items[to]) {
                pen_line(pen, hull->vertices[faces->items[from]], hull->vertices[faces->items[to]]);
            }
        }
    }
}

const shape_operations slc_hull_operations = {.describe = describe,
                                              .bounds = bounds,
                                              .cast_ray = cast_ray,
                                              .contains = contains,
                                              .outline = outline};
