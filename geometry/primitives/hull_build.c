/* Builds a hull shape from a point cloud. */
#include "geometry/primitives/hull_build.h"

#include "base/validate.h"
#include "geometry/primitives/hull.h"
#include "geometry/primitives/hull_faces.h"

#include <float.h>

#define MAX_POINTS (1u << 24)
#define MOST_BYTES_PER_POINT 512u /* while it is built */
/* A bump of this share of the cloud's size counts as flat. */
#define FLAT_SHARE 4e-6
/* A thin cloud is judged by this share of its thickness instead, or its edges would move. */
#define FLAT_SHARE_OF_THICKNESS 1e-3
/* What rounding to floats can do to a point, as a share of its coordinates. */
#define INPUT_ROUNDING 2.5e-7
/* In tolerances: corners this close are one, and a slab is at least this thick. */
#define WELD_TOLERANCES 2.5
#define SLAB_TOLERANCES 8
/* One is enough for what this release saved. The rest allow for the tolerances of others. */
#define MOST_ROUNDS_TO_RESTORE 4u

typedef struct builder {
    slc_vec3 *points;
    bool *is_corner;
    quickhull hull;
    hull_faces faces;
    double steps_per_metre, tolerance; /* the tolerance is in steps */
    double rounding;                   /* what floats cannot tell apart, likewise */
    float flat_thickness;              /* still to be given to a flat cloud, which then doubles */
    uint32_t rounds_left;
} builder;

/* Hands out the parts of one block. With no block, it only measures. */
typedef struct carver {
    char *block;
    size_t size;
} carver;

static void *carve(carver *from, size_t count, size_t size) {
    void *part = from->block ? from->block + from->size : NULL;
    from->size += (count * size + 15) / 16 * 16;
    return part;
}

static size_t lay_out_builder(builder *state, void *block, uint32_t point_count) {
    carver from = {block, 0};
    size_t n = point_count;
    state->points = carve(&from, n, sizeof(slc_vec3));
    state->is_corner = carve(&from, n, sizeof(bool));
    state->hull.points = carve(&from, n, sizeof(grid_point));
    state->hull.triangles = carve(&from, quickhull_capacity(point_count), sizeof(hull_triangle));
    state->hull.queue = carve(&from, quickhull_capacity(point_count), sizeof(uint32_t));
    state->faces.normals = carve(&from, 2 * n, sizeof(slc_vec3));
    state->faces.starts = carve(&from, 2 * n, sizeof(uint32_t));
    state->faces.corners = carve(&from, 6 * n, sizeof(uint32_t));
    state->faces.by_area = carve(&from, 2 * n, sizeof(sorted_item));
    state->faces.flat = carve(&from, n + 1, sizeof(sorted_item));
    state->faces.ring = carve(&from, n + 1, sizeof(sorted_item));
    state->faces.seen_with = carve(&from, n + 1, sizeof(uint32_t));
    return from.size;
}

static aabb bounds_of_points(const slc_vec3 *points, uint32_t count) {
    aabb bounds = bounds_empty();
    for (uint32_t i = 0; i < count; i++) {
        bounds = bounds_include(bounds, points[i]);
    }
    return bounds;
}

/* The grid is finer than floats are, and scaled by a power of two, so most points do not move.
 * Returns the length, in steps, that is too small to tell from rounding or from flatness. */
static double snap_to_grid(builder *state) {
    aabb bounds = bounds_of_points(state->points, state->hull.point_count);
    d3 extent = d3_between(bounds.min, bounds.max);
    double size = max_d(max_d(extent.x, extent.y), extent.z);
    int exponent;
    (void)frexp(size, &exponent);
    state->steps_per_metre = ldexp(1, HULL_GRID_BITS - exponent);
    for (uint32_t i = 0; i < state->hull.point_count; i++) {
        d3 steps = d3_scale(d3_between(bounds.min, state->points[i]), state->steps_per_metre);
        state->hull.points[i] =
            (grid_point){.x = (int32_t)steps.x, .y = (int32_t)steps.y, .z = (int32_t)steps.z};
    }
    double magnitude = v3_largest(v3_max(v3_abs(bounds.min), v3_abs(bounds.max)));
    state->rounding = INPUT_ROUNDING * magnitude * state->steps_per_metre;
    return FLAT_SHARE * size * state->steps_per_metre + state->rounding;
}

/* The point that is farthest from what `axes` span through `anchor`, and its offset from that. */
static uint32_t farthest_from_span(const quickhull *hull, uint32_t anchor, const d3 *axes,
                                   uint32_t axis_count, d3 *offset) {
    uint32_t farthest = anchor;
    *offset = (d3){0, 0, 0};
    for (uint32_t i = 0; i < hull->point_count; i++) {
        d3 rest = d3_sub(grid_position(&hull->points[i]), grid_position(&hull->points[anchor]));
        for (uint32_t axis = 0; axis < axis_count; axis++) {
            rest = d3_add_scaled(rest, axes[axis], -d3_dot(rest, axes[axis]));
        }
        if (d3_length_squared(rest) > d3_length_squared(*offset)) {
            farthest = i;
            *offset = rest;
        }
    }
    return farthest;
}

static void thicken(builder *state, uint32_t anchor, d3 normal, double negligible) {
    const double half =
        max_d(state->flat_thickness, SLAB_TOLERANCES * negligible / state->steps_per_metre) / 2;
    const double level = d3_dot(d3_from(state->points[anchor]), normal);
    const uint32_t count = state->hull.point_count;
    for (uint32_t i = 0; i < count; i++) {
        const d3 given = d3_from(state->points[i]);
        const d3 middle = d3_add_scaled(given, normal, level - d3_dot(given, normal));
        state->points[i] = d3_round(d3_add_scaled(middle, normal, half));
        state->points[count + i] = d3_round(d3_add_scaled(middle, normal, -half));
    }
    state->hull.point_count = 2 * count;
    state->flat_thickness = 0;
}

static slc_result find_faces(builder *state) {
    static const char *const too_flat[3] = {
        "holds only one place, and a hull needs a volume",
        "lies on one line, and a hull needs a volume",
        "lies in one plane, and a hull needs a volume or a flat_thickness"};
    double negligible = snap_to_grid(state), thickness = 0;
    d3 axes[3], offset;
    uint32_t first[4] = {farthest_from_span(&state->hull, 0, NULL, 0, &offset)};
    for (uint32_t i = 0; i < 3; i++) {
        first[i + 1] = farthest_from_span(&state->hull, first[0], axes, i, &offset);
        thickness = sqrt(d3_length_squared(offset));
        if (thickness <= negligible && i == 2 && state->flat_thickness > 0) {
            thicken(state, first[0], d3_cross(axes[0], axes[1]), negligible);
            return find_faces(state);
        }
        if (thickness <= negligible) {
            return result_error(SLC_ERROR_INVALID_ARGUMENT, "points", too_flat[i]);
        }
        axes[i] = d3_unit(offset);
    }
    /* However thin it is, rounding alone does not split a face. */
    state->tolerance = clamp_d(FLAT_SHARE_OF_THICKNESS * thickness,
                               min_d(2 * state->rounding, thickness / SLAB_TOLERANCES), negligible);
    slc_quickhull(&state->hull, first);
    slc_hull_merge_faces(&state->hull, state->tolerance, &state->faces);
    return result_ok();
}

/* Moves the corners to the front, in order. Returns whether every point was one. */
static bool keep_corners(builder *state) {
    uint32_t before = state->hull.point_count;
    memset(state->is_corner, 0, before * sizeof *state->is_corner);
    for (uint32_t i = 0; i < state->faces.starts[state->faces.count]; i++) {
        state->is_corner[state->faces.corners[i]] = true;
    }
    slc_hull_weld_corners(&state->hull, WELD_TOLERANCES * state->tolerance, &state->faces,
                          state->is_corner);
    state->hull.point_count = 0;
    for (uint32_t i = 0; i < before; i++) {
        if (state->is_corner[i]) {
            const slc_vec3 corner = state->points[i];
            state->points[i] = state->points[state->hull.point_count];
            state->points[state->hull.point_count++] = corner;
        }
    }
    return state->hull.point_count == before;
}

/* The last round starts from the corners alone, so they make the same hull again. */
static slc_result find_corners(builder *state, uint32_t max_corners) {
    state->hull.max_corners = max_corners;
    do {
        if (state->rounds_left-- == 0) {
            return result_error(SLC_ERROR_INVALID_ARGUMENT, "points", "are not a hull's corners");
        }
        SLC_TRY(find_faces(state));
        state->hull.max_corners = 0;
    } while (!keep_corners(state));
    return result_ok();
}

/* ---- The finished shape ---- */

static uint32_t filled_up(uint32_t count) {
    return divide_up(count, HULL_SCAN_BLOCK) * HULL_SCAN_BLOCK;
}

static size_t lay_out_hull(hull_shape *hull, void *block, const builder *state) {
    carver from = {block, sizeof(hull_shape)};
    hull->vertex_count = state->hull.point_count;
    hull->face_count = state->faces.count;
    const uint32_t corners = filled_up(hull->vertex_count), faces = filled_up(hull->face_count);
    const uint32_t sides = state->faces.starts[hull->face_count];
    const uint32_t cells = slc_hull_climb_cells(hull->vertex_count);
    hull->vertex_groups = carve(&from, corners / MOST_LANES, sizeof(vector_group));
    hull->normal_groups = carve(&from, faces / MOST_LANES, sizeof(vector_group));
    hull->offsets = carve(&from, faces, sizeof(float));
    hull->vertices = carve(&from, hull->vertex_count, sizeof(slc_vec3));
    hull->face_starts = carve(&from, hull->face_count + 1, sizeof(uint32_t));
    hull->face_corners = carve(&from, sides, sizeof(uint32_t));
    hull->neighbour_faces = carve(&from, sides, sizeof(uint32_t));
    hull->spoke_starts = carve(&from, hull->vertex_count + 1, sizeof(uint32_t));
    hull->spokes = carve(&from, sides, sizeof(hull_spoke));
    hull->climb_starts = carve(&from, 6 * cells * cells, sizeof(uint32_t));
    return from.size;
}

static void fill_groups(vector_group *groups, const slc_vec3 *vectors, uint32_t count) {
    for (uint32_t i = 0; i < filled_up(count); i++) {
        group_set(&groups[i / MOST_LANES], i % MOST_LANES, vectors[min_u32(i, count - 1)]);
    }
}

static void fill_hull(hull_shape *hull, const builder *state) {
    const hull_faces *faces = &state->faces;
    hull->flatness = max_f((float)(state->tolerance / state->steps_per_metre), FLT_MIN);
    memcpy(hull->vertices, state->points, hull->vertex_count * sizeof(slc_vec3));
    memcpy(hull->face_starts, faces->starts, (faces->count + 1) * sizeof(uint32_t));
    memcpy(hull->face_corners, faces->corners, faces->starts[faces->count] * sizeof(uint32_t));
    fill_groups(hull->vertex_groups, hull->vertices, hull->vertex_count);
    fill_groups(hull->normal_groups, faces->normals, faces->count);
    for (uint32_t i = 0; i < filled_up(faces->count); i++) {
        uint32_t face = min_u32(i, faces->count - 1);
        hull->offsets[i] = -INFINITY;
        for (uint32_t corner = faces->starts[face]; corner < faces->starts[face + 1]; corner++) {
            float along = v3_dot(faces->normals[face], hull->vertices[faces->corners[corner]]);
            hull->offsets[i] = max_f(along, hull->offsets[i]);
        }
    }
    slc_shape *base = &hull->base;
    slc_shape_set_bounds(base, bounds_of_points(hull->vertices, hull->vertex_count));
    float farthest = 0;
    hull->inner_point = v3_splat(0);
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        hull->inner_point =
            v3_add_scaled(hull->inner_point, hull->vertices[i], 1 / (float)hull->vertex_count);
        farthest = max_f(v3_length(v3_sub(hull->vertices[i], base->centre)), farthest);
    }
    base->reach = farthest * (1 + 4 * FLT_EPSILON);
    slc_hull_link(hull);
}

static slc_result build(builder *state, const slc_hull_desc *desc, slc_shape **shape) {
    for (uint32_t i = 0; i < desc->point_count; i++) {
        memcpy(&state->points[i], strided_at(desc->points, desc->point_stride, sizeof(slc_vec3), i),
               sizeof(slc_vec3));
        SLC_TRY(result_at(slc_validate_vector(state->points[i], "points"), i));
    }
    state->hull.point_count = desc->point_count;
    state->flat_thickness = desc->flat_thickness;
    SLC_TRY(find_corners(state, 0));
    const uint32_t all_corners = state->hull.point_count;
    if (desc->max_corners && all_corners > desc->max_corners) {
        state->flat_thickness = 0;
        SLC_TRY(find_corners(state, desc->max_corners));
    }

    hull_shape measured;
    shape_blueprint blueprint = {
        SLC_SHAPE_HULL, desc->rounding > 0 ? &slc_rounded_hull_operations : &slc_hull_operations,
        lay_out_hull(&measured, NULL, state), desc->material, &desc->allocator};
    SLC_TRY(slc_shape_allocate(&blueprint, shape));
    hull_shape *hull = (hull_shape *)*shape;
    lay_out_hull(hull, hull, state);
    fill_hull(hull, state);
    slc_shape_add_radius(*shape, desc->rounding);
    hull->error = slc_hull_farthest_outside(hull, state->points + hull->vertex_count,
                                            all_corners - hull->vertex_count);
    return result_ok();
}

static slc_result create_hull(const slc_hull_desc *desc, uint32_t most_rounds, slc_shape **shape) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(shape);
    SLC_TRY(slc_validate_size(desc->rounding, "rounding"));
    SLC_TRY(slc_validate_size(desc->flat_thickness, "flat_thickness"));
    if (desc->max_corners > 0 && desc->max_corners < 4) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "max_corners",
                            "is below 4, and a hull needs a volume");
    }
    if (desc->point_count < (desc->flat_thickness > 0 ? 3u : 4u)) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "point_count",
                            "is below 4, and a hull needs a volume");
    }
    if (desc->point_count > MAX_POINTS) {
        return result_error(SLC_ERROR_LIMIT, "point_count", "is above the limit of 16,777,216");
    }
    if (!desc->points) {
        return result_null("points");
    }
    if (desc->point_stride != 0 && desc->point_stride < sizeof(slc_vec3)) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "point_stride", "is less than one point");
    }
    slc_heap heap;
    SLC_TRY(slc_heap_init(&heap, &desc->allocator));
    builder state = {.rounds_left = most_rounds};
    const uint32_t room = desc->flat_thickness > 0 ? 2 * desc->point_count : desc->point_count;
    if ((uint64_t)room * MOST_BYTES_PER_POINT > PTRDIFF_MAX) {
        return result_out_of_memory();
    }
    size_t size = lay_out_builder(&state, NULL, room);
    void *scratch = slc_heap_allocate(&heap, size);
    if (!scratch) {
        return result_out_of_memory();
    }
    lay_out_builder(&state, scratch, room);
    slc_result result = build(&state, desc, shape);
    slc_heap_release(&heap, scratch, size);
    return result;
}

slc_result slc_shape_create_hull(const slc_hull_desc *desc, slc_shape **shape) {
    RETURN_IN_STANDARD_MODE(create_hull(desc, UINT32_MAX, shape));
}

slc_result slc_hull_restore(const slc_hull_desc *desc, float error, slc_shape **shape) {
    SLC_TRY(slc_validate_size(error, "hull_error"));
    SLC_TRY(create_hull(desc, MOST_ROUNDS_TO_RESTORE, shape));
    ((hull_shape *)*shape)->error = error;
    return result_ok();
}
