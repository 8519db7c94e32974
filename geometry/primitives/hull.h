/* The convex hull as it is stored: one block, with its corners and planes in groups of four. */
#ifndef SLUICE_GEOMETRY_PRIMITIVES_HULL_H
#define SLUICE_GEOMETRY_PRIMITIVES_HULL_H

#include "base/platform/simd.h"
#include "geometry/convex/convex.h"

/* The last group of an array is filled up with copies of its last vector. */
typedef struct vector_group {
    float x[4], y[4], z[4];
} vector_group;

typedef struct hull_shape {
    slc_shape base;
    uint32_t vertex_count, face_count;
    vector_group *vertex_groups;
    slc_vec3 *vertices;
    vector_group *normal_groups;
    float *offsets; /* face i is where dot(normal i, p) == offsets[i]; filled up too */
    /* Face i has face_corners[face_starts[i]] up to the next face's, counter-clockwise. */
    uint32_t *face_starts, *face_corners;
    slc_vec3 inner_point; /* the mean of its vertices; the centre of its bounds may lie outside */
    float flatness;       /* how far a face's corners may be from its plane */
} hull_shape;

extern const shape_operations slc_hull_operations;

static inline const hull_shape *as_hull(const slc_shape *shape) {
    return (const hull_shape *)shape;
}

static inline slc_vec3 hull_normal(const hull_shape *hull, uint32_t face) {
    const vector_group *group = &hull->normal_groups[face / 4];
    return v3(group->x[face % 4], group->y[face % 4], group->z[face % 4]);
}

SLC_INLINE f4 group_dot(const vector_group *group, slc_vec3 v) {
    f4 xy =
        f4_add(f4_mul(f4_load(group->x), f4_splat(v.x)), f4_mul(f4_load(group->y), f4_splat(v.y)));
    return f4_add(xy, f4_mul(f4_load(group->z), f4_splat(v.z)));
}

/* In every lane. */
SLC_INLINE f4 largest_lane(f4 v) {
    u4 pairs = f4_bits(f4_max(v, f4_from_bits(u4_swap_neighbours(f4_bits(v)))));
    return f4_max(f4_from_bits(u4_repeat_low(pairs)), f4_from_bits(u4_repeat_high(pairs)));
}

/* The best score in each lane so far, and its group. Group numbers are kept as floats: they only
 * rise, so a masked maximum selects them. */
typedef struct lane_contest {
    f4 best, best_group, group;
} lane_contest;

SLC_INLINE lane_contest lanes_start(f4 scores) {
    return (lane_contest){scores, f4_splat(0), f4_splat(0)};
}

SLC_INLINE void lanes_offer(lane_contest *contest, f4 scores) {
    contest->group = f4_add(contest->group, f4_splat(1));
    u4 winners = u4_and(f4_less_equal(contest->best, scores), f4_bits(contest->group));
    contest->best_group = f4_max(contest->best_group, f4_from_bits(winners));
    contest->best = f4_max(contest->best, scores);
}

/* The index of the best of `count` scores. */
SLC_INLINE uint32_t lanes_winner(const lane_contest *contest, uint32_t count) {
    uint32_t groups[4];
    u4_store(groups, f4_truncate(contest->best_group));
    uint32_t lane =
        lowest_bit(u4_mask(f4_less_equal(largest_lane(contest->best), contest->best)) | 8u);
    return min_u32(groups[lane] * 4 + lane, count - 1);
}

SLC_INLINE slc_vec3 hull_support(const hull_shape *hull, slc_vec3 direction) {
    lane_contest contest = lanes_start(group_dot(hull->vertex_groups, direction));
    for (uint32_t group = 1; group * 4 < hull->vertex_count; group++) {
        lanes_offer(&contest, group_dot(&hull->vertex_groups[group], direction));
    }
    return hull->vertices[lanes_winner(&contest, hull->vertex_count)];
}

/* As slc_convex_face, in the hull's own frame. */
void slc_hull_face(const hull_shape *hull, slc_vec3 direction, convex_face *face);

/* The face whose plane `point` is highest above, or least deep below. */
uint32_t slc_hull_nearest_plane(const hull_shape *hull, slc_vec3 point);

#endif
