/* The convex hull as it is stored: one block, with its corners and planes in groups for wide scans,
 * and the links between them for walks. */
#ifndef SLUICE_GEOMETRY_PRIMITIVES_HULL_H
#define SLUICE_GEOMETRY_PRIMITIVES_HULL_H

#include "base/lane_maths.h"
#include "geometry/core/face.h"
#include "geometry/core/shape.h"

/* Corners and planes are filled up to a multiple of this with copies of the last. */
#define HULL_SCAN_BLOCK (4 * MOST_LANES)
/* Above this many corners, climbing along the edges is quicker than a scan. */
#define MOST_CORNERS_TO_SCAN 128u

/* An edge as it leaves a corner. */
typedef struct hull_spoke {
    uint32_t to;   /* the corner at its other end */
    uint32_t face; /* in which it runs counter-clockwise */
    uint32_t side; /* its index in face_corners */
} hull_spoke;

typedef struct hull_shape {
    slc_shape base;
    uint32_t vertex_count, face_count;
    vector_group *vertex_groups;
    slc_vec3 *vertices;
    vector_group *normal_groups;
    float *offsets; /* face i is where dot(normal i, p) == offsets[i] */
    /* Face i has face_corners[face_starts[i]] up to the next face's, counter-clockwise. */
    uint32_t *face_starts, *face_corners;
    slc_vec3 inner_point; /* the mean of its vertices; the centre of its bounds may lie outside */
    float flatness;       /* how far a face's corners may be from its plane */
    float error;          /* the farthest that a limit on its corners left a point outside */

    /* Set by slc_hull_link. */
    float thickness;  /* it is at least this wide in every direction */
    bool has_slivers; /* some face has a corner sharper than about 3 degrees */
    /* Whether each side of a face is a side of one other. Merging nearly flat faces can leave a
     * corner in the middle of a side, and the rest of these members then mean nothing. */
    bool is_linked;
    uint32_t *neighbour_faces; /* as face_corners: across the side from that corner to the next */
    uint32_t *spoke_starts;    /* by corner, as face_starts */
    hull_spoke *spokes;
    /* A cube map of directions, in which each cell has a corner to climb from. */
    uint32_t *climb_starts;
    uint32_t climb_cells; /* along one side of the cube; zero for a hull that is scanned */
} hull_shape;

extern const shape_operations slc_hull_operations, slc_rounded_hull_operations;

static inline const hull_shape *as_hull(const slc_shape *shape) {
    return (const hull_shape *)shape;
}

static inline slc_vec3 hull_normal(const hull_shape *hull, uint32_t face) {
    return group_get(&hull->normal_groups[face / MOST_LANES], face % MOST_LANES);
}

/* How far a point is above LANES planes, from face `first`. */
SLC_INLINE fw hull_heights(const hull_shape *hull, uint32_t first, v3w point) {
    return fw_sub(v3w_dot(groups_load(hull->normal_groups, first), point),
                  fw_load(&hull->offsets[first]));
}

/* The greatest score so far, and the lowest index that has it, at any number of lanes. */
typedef struct hull_scan {
    float score;
    uint32_t index;
} hull_scan;

/* Offers the 4 * LANES scores that start at index `first`. */
SLC_INLINE void hull_scan_offer(hull_scan *scan, const fw scores[4], uint32_t first) {
    const fw largest =
        fw_largest(fw_max(fw_max(scores[0], scores[1]), fw_max(scores[2], scores[3])));
    uint32_t winners = 1u << (4 * LANES - 1);
    SLC_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        winners |= mask_bits(fw_at_most(largest, scores[i])) << i * LANES;
    }
    float score[LANES];
    fw_store(score, largest);
    scan->index = score[0] > scan->score ? first + lowest_bit(winners) : scan->index;
    scan->score = max_f(score[0], scan->score);
}

uint32_t slc_hull_climb(const hull_shape *hull, slc_vec3 direction);

/* The corner that is farthest along `direction`. */
SLC_INLINE uint32_t hull_support_corner(const hull_shape *hull, slc_vec3 direction) {
    if (hull->climb_cells) {
        return slc_hull_climb(hull, direction);
    }
    const v3w along = v3w_splat(direction);
    hull_scan scan = {-INFINITY, 0};
    for (uint32_t first = 0; first < hull->vertex_count; first += 4 * LANES) {
        fw scores[4];
        SLC_UNROLL
        for (uint32_t i = 0; i < 4; i++) {
            scores[i] = v3w_dot(groups_load(hull->vertex_groups, first + i * LANES), along);
        }
        hull_scan_offer(&scan, scores, first);
    }
    return min_u32(scan.index, hull->vertex_count - 1);
}

SLC_INLINE slc_vec3 hull_support(const hull_shape *hull, slc_vec3 direction) {
    return hull->vertices[hull_support_corner(hull, direction)];
}

/* The face whose plane `point` is highest above, or least deep below. */
SLC_INLINE uint32_t hull_nearest_plane(const hull_shape *hull, slc_vec3 point) {
    const v3w at = v3w_splat(point);
    hull_scan scan = {-INFINITY, 0};
    for (uint32_t first = 0; first < hull->face_count; first += 4 * LANES) {
        fw heights[4];
        SLC_UNROLL
        for (uint32_t i = 0; i < 4; i++) {
            heights[i] = hull_heights(hull, first + i * LANES, at);
        }
        hull_scan_offer(&scan, heights, first);
    }
    return min_u32(scan.index, hull->face_count - 1);
}

/* Of the faces around a corner of a linked hull, the one that best looks along `direction`. */
SLC_INLINE uint32_t hull_face_at_corner(const hull_shape *hull, uint32_t corner,
                                        slc_vec3 direction) {
    hull_scan best = {-INFINITY, 0};
    for (uint32_t i = hull->spoke_starts[corner]; i < hull->spoke_starts[corner + 1]; i++) {
        const float facing = v3_dot(hull_normal(hull, hull->spokes[i].face), direction);
        best.index = facing > best.score ? hull->spokes[i].face : best.index;
        best.score = max_f(facing, best.score);
    }
    return best.index;
}

/* As slc_convex_face, in the hull's own frame. */
void slc_hull_support_face(const hull_shape *hull, slc_vec3 direction, convex_face *face);

/* The same as hull_nearest_plane, out of line. */
uint32_t slc_hull_nearest_plane(const hull_shape *hull, slc_vec3 point);

/* The greatest distance from one of the points to the core; zero if it holds them all. */
float slc_hull_farthest_outside(const hull_shape *hull, const slc_vec3 *points, uint32_t count);

/* How many cells along a side the cube map of a hull with this many corners needs. */
uint32_t slc_hull_climb_cells(uint32_t vertex_count);

/* The last part of making a hull. Its arrays are zeroed and have their room. */
void slc_hull_link(hull_shape *hull);

#endif
