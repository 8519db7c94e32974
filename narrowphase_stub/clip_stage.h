/* Contact points from an axis: the overlap, seen along it, of a's face and of b's face or segment,
 * one pair to a lane. Faces have at most four corners here, and a triangle repeats its first.
 *
 * The overlap's corners are among twelve candidates: where each of b's edges enters a's face, where
 * it leaves, and a's corners that lie in b's face. Every test errs towards keeping a candidate, so
 * rounding can repeat a point, which is then dropped, but never lose one. */
#ifndef SLUICE_NARROWPHASE_STUB_CLIP_STAGE_H
#define SLUICE_NARROWPHASE_STUB_CLIP_STAGE_H

#include "narrowphase_stub/polytope.h"
#include "narrowphase_stub/stages.h"

#define CANDIDATES 12u
#define FIRST_EXIT 4u
#define FIRST_CORNER_OF_A 8u
/* A point is on a line within this share of the slack. */
#define ON_LINE 0.125f

/* ---- The faces ---- */

/* One shape's face in each lane, in its own frame. Corners are multiplied by `scales`. */
typedef struct face_picks {
    const void *corners[4][LANES], *scales[LANES];
    vector_group normals;
    uint32_t ids[LANES][5]; /* with the first again after the last */
    uint32_t counts[LANES];
} face_picks;

SLC_INLINE void pick_ring(face_picks *picks, uint32_t lane, const slc_shape *shape,
                          const uint32_t *corners, uint32_t count) {
    static const float unscaled[4] = {1, 1, 1, 1};
    const bool is_hull = polytope_is_hull(shape);
    /* Both arrays have something after their last vector, for the load of four floats. */
    const slc_vec3 *vertices = is_hull ? as_hull(shape)->vertices : box_corner_signs();
    picks->scales[lane] = is_hull ? (const void *)unscaled : &shape->half_size;
    picks->counts[lane] = count;
    SLC_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        const uint32_t corner = picks->ids[lane][i] = corners[i < count ? i : 0];
        picks->corners[i][lane] = &vertices[corner];
    }
    picks->ids[lane][4] = corners[0];
}

SLC_INLINE void pick_face(face_picks *picks, uint32_t lane, const slc_shape *shape, uint32_t corner,
                          slc_vec3 direction) {
    const uint32_t face = polytope_face_toward(shape, corner, direction);
    const face_ring ring = polytope_ring(shape, face);
    pick_ring(picks, lane, shape, ring.corners, ring.count);
    group_set(&picks->normals, lane, polytope_plane(shape, face).normal);
}

SLC_INLINE void fill_spare_lanes(face_picks *picks, uint32_t count) {
    for (uint32_t lane = count; lane < LANES; lane++) {
        for (uint32_t i = 0; i < 4; i++) {
            picks->corners[i][lane] = picks->corners[i][0];
        }
        picks->scales[lane] = picks->scales[0];
        group_set(&picks->normals, lane, v3_splat(0));
    }
}

SLC_INLINE v3w picked_corner(const face_picks *picks, uint32_t index, v3w scale) {
    const v3w corner = v4w_gather(picks->corners[index], 0).v;
    return (v3w){fw_mul(corner.x, scale.x), fw_mul(corner.y, scale.y), fw_mul(corner.z, scale.z)};
}

/* ---- The candidates ---- */

/* Corners in a's axes and from b's position, and as they are seen along the axis. */
typedef struct outline {
    v3w corners[4];
    fw x[4], y[4];
} outline;

/* Two unit vectors whose cross product is the axis (Duff and others, 2017). */
SLC_INLINE void span_across(v3w n, v3w across[2]) {
    const fw one = fw_splat(1), sign = fw_times_sign(one, n.z);
    const fw scale = fw_div(fw_splat(-1), fw_add(sign, n.z)), xy = fw_mul(fw_mul(n.x, n.y), scale);
    across[0] = (v3w){fw_add_product(one, fw_mul(sign, n.x), fw_mul(n.x, scale)), fw_mul(sign, xy),
                      fw_negate(fw_mul(sign, n.x))};
    across[1] = (v3w){xy, fw_add_product(sign, n.y, fw_mul(n.y, scale)), fw_negate(n.y)};
}

SLC_INLINE void set_corner(outline *face, uint32_t index, v3w corner, const v3w across[2]) {
    face->corners[index] = corner;
    face->x[index] = v3w_dot(corner, across[0]);
    face->y[index] = v3w_dot(corner, across[1]);
}

/* How far each of `count` corners is to the right of an edge, times the edge's length. Returns how
 * much of that still counts as on it. */
SLC_INLINE fw measure_sides(const outline *face, uint32_t edge, const outline *other,
                            uint32_t count, fw slack, fw sides[4]) {
    const fw x = face->x[edge], y = face->y[edge];
    const fw along_x = fw_sub(face->x[(edge + 1) % 4], x);
    const fw along_y = fw_sub(face->y[(edge + 1) % 4], y);
    SLC_UNROLL
    for (uint32_t i = 0; i < count; i++) {
        sides[i] = fw_determinant(along_y, fw_sub(other->x[i], x), along_x, fw_sub(other->y[i], y));
    }
    return fw_mul(fw_max(fw_abs(along_x), fw_abs(along_y)), fw_scale(slack, ON_LINE));
}

typedef struct candidates {
    vector_group on_b[CANDIDATES];
    float distances[CANDIDATES][LANES];
    float crossed[FIRST_CORNER_OF_A][LANES]; /* the edge of a's face, plus one; zero for a corner */
    float kept[LANES];                       /* a bit for each candidate */
    uint32_t normal_of_b, steep, end_on;     /* a bit for each lane */
} candidates;

typedef struct clip_lanes {
    outline a, b;
    v3w axis;
    fw slack, limit;
    fw kept;
} clip_lanes;

SLC_INLINE void offer_candidate(clip_lanes *clip, candidates *found, uint32_t index,
                                lane_mask valid, v3w on_b, fw distance) {
    group_store(&found->on_b[index], on_b);
    fw_store(found->distances[index], distance);
    valid = mask_and(valid, fw_at_most(distance, clip->limit));
    clip->kept = fw_add(clip->kept, fw_or_zero(valid, fw_splat((float)(1u << index))));
}

/* Cyrus and Beck's clipping of each edge of b, which has 2 corners or 4. `slope` is a's normal,
 * scaled to measure heights along the axis. */
SLC_INLINE void clip_edges_of_b(clip_lanes *clip, uint32_t corners, v3w slope, candidates *found) {
    fw sides[4][4], heights[4];
    lane_mask outside[4][4];
    SLC_UNROLL
    for (uint32_t edge = 0; edge < 4; edge++) {
        const fw on_line =
            measure_sides(&clip->a, edge, &clip->b, corners, clip->slack, sides[edge]);
        SLC_UNROLL
        for (uint32_t i = 0; i < corners; i++) {
            outside[edge][i] = fw_less(on_line, sides[edge][i]);
        }
    }
    SLC_UNROLL
    for (uint32_t i = 0; i < corners; i++) {
        heights[i] = v3w_dot(v3w_sub(clip->b.corners[i], clip->a.corners[0]), slope);
    }
    for (uint32_t from = 0; from < (corners == 2 ? 1 : 4); from++) {
        const uint32_t to = (from + 1) % 4;
        fw shares[2] = {fw_zero(), fw_splat(1)}, crossed[2] = {fw_zero(), fw_zero()};
        lane_mask lost = fw_less(fw_zero(), fw_zero());
        SLC_UNROLL
        for (uint32_t edge = 0; edge < 4; edge++) {
            const fw here = sides[edge][from], name = fw_splat((float)(edge + 1));
            const fw share =
                fw_clamp(fw_div(here, fw_sub(here, sides[edge][to])), fw_zero(), fw_splat(1));
            const lane_mask enters = mask_and(outside[edge][from], fw_less(shares[0], share));
            const lane_mask leaves = mask_and(outside[edge][to], fw_less(share, shares[1]));
            lost = mask_or(lost, mask_and(outside[edge][from], outside[edge][to]));
            shares[0] = fw_select(enters, share, shares[0]);
            shares[1] = fw_select(leaves, share, shares[1]);
            crossed[0] = fw_select(enters, name, crossed[0]);
            crossed[1] = fw_select(leaves, name, crossed[1]);
        }
        const lane_mask inside = mask_without(fw_at_most(shares[0], shares[1]), lost);
        /* A polygon's edge that ends inside ends where the next one starts. */
        const lane_mask valid[2] = {
            inside, corners == 2 ? inside : mask_and(inside, fw_less(shares[1], fw_splat(1)))};
        const v3w along = v3w_sub(clip->b.corners[to], clip->b.corners[from]);
        SLC_UNROLL
        for (uint32_t end = 0; end < 2; end++) {
            fw_store(found->crossed[end * FIRST_EXIT + from], crossed[end]);
            offer_candidate(
                clip, found, end * FIRST_EXIT + from, valid[end],
                v3w_add_scaled(clip->b.corners[from], along, shares[end]),
                fw_add_product(heights[from], fw_sub(heights[to], heights[from]), shares[end]));
        }
    }
}

/* b's face looks back along the axis, so it is seen clockwise, and its inside is to the right. */
SLC_INLINE void offer_corners_of_a(clip_lanes *clip, v3w slope, candidates *found) {
    fw least[4] = {fw_zero(), fw_zero(), fw_zero(), fw_zero()};
    SLC_UNROLL
    for (uint32_t edge = 0; edge < 4; edge++) {
        fw sides[4];
        const fw on_line = measure_sides(&clip->b, edge, &clip->a, 4, clip->slack, sides);
        SLC_UNROLL
        for (uint32_t i = 0; i < 4; i++) {
            least[i] = fw_min(fw_add(sides[i], on_line), least[i]);
        }
    }
    SLC_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        const fw distance = v3w_dot(v3w_sub(clip->b.corners[0], clip->a.corners[i]), slope);
        offer_candidate(clip, found, FIRST_CORNER_OF_A + i, fw_at_most(fw_zero(), least[i]),
                        v3w_add_scaled(clip->a.corners[i], clip->axis, distance), distance);
    }
}

SLC_INLINE void find_candidates(const lane_batch *batch, const face_picks picks[2],
                                uint32_t corners_of_b, candidates *found) {
    const v4w place = GATHER(batch, place);
    const basis_lanes axes = basisw_from_quat(GATHER(batch, turn));
    const fw radii = fw_add(GATHER_SIZE(batch, a).w, GATHER_SIZE(batch, b).w);
    clip_lanes clip;
    clip.axis = GATHER(batch, axis).v;
    clip.slack = place.w;
    clip.limit = fw_add(fw_add(GATHER(batch, offset).w, radii), fw_scale(place.w, ON_LINE / 4));
    clip.kept = fw_zero();
    v3w across[2];
    span_across(clip.axis, across);
    const v3w scale_a = v4w_gather(picks[0].scales, 0).v,
              scale_b = v4w_gather(picks[1].scales, 0).v;
    for (uint32_t i = 0; i < 4; i++) {
        set_corner(&clip.a, i, v3w_sub(picked_corner(&picks[0], i, scale_a), place.v), across);
    }
    for (uint32_t i = 0; i < corners_of_b; i++) {
        set_corner(&clip.b, i, basisw_rotate(&axes, picked_corner(&picks[1], i, scale_b)), across);
    }
    const v3w normal_a = groups_load(&picks[0].normals, 0);
    fw facing = v3w_dot(normal_a, clip.axis);
    clip_edges_of_b(&clip, corners_of_b, v3w_scale(normal_a, fw_div(fw_splat(1), facing)), found);
    found->normal_of_b = found->end_on = 0;
    if (corners_of_b == 2) {
        const fw along = v3w_dot(axes.y, clip.axis);
        found->end_on =
            mask_bits(fw_less(fw_splat(1 - LEAST_FACING * LEAST_FACING), fw_mul(along, along)));
    } else {
        const v3w normal_b = basisw_rotate(&axes, groups_load(&picks[1].normals, 0));
        const fw facing_b = v3w_dot(normal_b, clip.axis);
        offer_corners_of_a(&clip, v3w_scale(normal_b, fw_div(fw_splat(1), facing_b)), found);
        found->normal_of_b = mask_bits(fw_less(v3w_length_squared(v3w_add(normal_b, clip.axis)),
                                               v3w_length_squared(v3w_sub(normal_a, clip.axis))));
        facing = fw_min(facing, fw_negate(facing_b));
    }
    found->steep = mask_bits(fw_less(facing, fw_splat(LEAST_FACING)));
    fw_store(found->kept, clip.kept);
}

/* ---- The points ---- */

/* As in geometry/manifold/patch.c: a corner's tag, or the sum of two edges' four. */
SLC_INLINE uint32_t feature_of(const face_picks picks[2], const candidates *found, uint32_t lane,
                               uint32_t index, bool is_segment) {
    const uint32_t *of_a = picks[0].ids[lane], *of_b = picks[1].ids[lane];
    const uint32_t from = index % 4, shift = is_segment; /* a segment's ends are 0 and 1 there */
    if (index >= FIRST_CORNER_OF_A) {
        return corner_tag(of_a[from], 0);
    }
    const uint32_t crossed = (uint32_t)(int32_t)found->crossed[index][lane];
    const uint32_t ends[2] = {corner_tag(of_b[from] >> shift, 1),
                              corner_tag(of_b[from + 1] >> shift, 1)};
    const uint32_t crossing =
        ends[0] + ends[1] + corner_tag(of_a[(crossed + 3) % 4], 0) + corner_tag(of_a[crossed], 0);
    return crossed ? crossing : ends[index / FIRST_EXIT];
}

SLC_INLINE bool repeats_a_point(const solid_point *points, uint32_t count, float slack) {
    bool repeats = false;
    for (uint32_t i = 0; i < count; i++) {
        repeats |= v3_largest(v3_abs(v3_sub(points[i].on_b, points[count].on_b))) <= slack;
    }
    return repeats;
}

/* False if the points do not confirm the gap. */
SLC_INLINE bool keep_candidates(const pipeline *pipe, solid_test *test, const face_picks picks[2],
                                const candidates *found, uint32_t lane, bool is_segment) {
    solid_point points[CANDIDATES + 1];
    uint32_t features[CANDIDATES + 1], count = 0;
    uint32_t kept = (uint32_t)(int32_t)found->kept[lane];
    kept &= ~((picks[0].counts[lane] == 3 ? 8u << FIRST_CORNER_OF_A : 0) |
              (picks[1].counts[lane] == 3 ? 8u | 8u << FIRST_EXIT : 0));
    if (has_lane(found->end_on, lane) && kept == (1u | 1u << FIRST_EXIT)) {
        kept =
            found->distances[0][lane] <= found->distances[FIRST_EXIT][lane] ? 1 : 1u << FIRST_EXIT;
    }
    float least = INFINITY;
    for (; kept; kept &= kept - 1) {
        const uint32_t index = lowest_bit(kept);
        points[count] =
            (solid_point){group_get(&found->on_b[index], lane), found->distances[index][lane]};
        features[count] = feature_of(picks, found, lane, index, is_segment);
        least = min_f(least, points[count].distance);
        count += !repeats_a_point(points, count, test->slack);
    }
    if (!test->has_witness && least > test->gap + SLACKS_TO_CONFIRM * test->slack) {
        return false;
    }
    points[count] = (solid_point){test->witness, test->witness_distance};
    features[count] = 0;
    count += test->has_witness & (least > test->gap + test->slack);

    solid_cache *cache = test->cache;
    cache->normal_of_b = has_lane(found->normal_of_b, lane);
    if (count > SLC_MAX_MANIFOLD_POINTS) {
        slc_solid_keep_best(test, points, features, count, pipe->tolerance);
        return true;
    }
    for (uint32_t i = 0; i < count; i++) {
        cache->points[i] = points[i];
        cache->features[i] = features[i];
    }
    solid_keep_points(test, count, pipe->tolerance);
    return true;
}

SLC_INLINE void clip_batch(pipeline *pipe, const lane_batch *batch, bool is_segment) {
    static const uint32_t segment[2] = {SEGMENT_TOP, SEGMENT_BOTTOM};
    face_picks picks[2];
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        const solid_test *test = batch_test(batch, lane);
        pick_face(&picks[0], lane, test->a, test->corners[0], test->axis);
        if (is_segment) {
            pick_ring(&picks[1], lane, test->b, segment, 2);
        } else {
            pick_face(&picks[1], lane, test->b, test->corners[1], v3_negate(test->axis_in_b));
        }
    }
    fill_spare_lanes(&picks[0], batch->count);
    fill_spare_lanes(&picks[1], batch->count);
    candidates found;
    find_candidates(batch, picks, is_segment ? 2 : 4, &found);
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        solid_test *test = batch_test(batch, lane);
        const bool fits = max_u32(picks[0].counts[lane], picks[1].counts[lane]) <= 4 &&
                          !has_lane(found.steep, lane);
        if (fits ? keep_candidates(pipe, test, picks, &found, lane, is_segment)
                 : slc_solid_clip_any_faces(test, pipe->tolerance)) {
            list_add(&pipe->fresh, pipe, test);
        } else if (!pipe->has_searched && test->gap > 0) {
            test->cache->normal = test->axis;
            list_add(&pipe->gjk, pipe, test);
        } else {
            list_add(&pipe->general, pipe, test);
        }
    }
}

static void clip_polygons(pipeline *pipe, const lane_batch *batch) {
    clip_batch(pipe, batch, false);
}

static void clip_segments(pipeline *pipe, const lane_batch *batch) {
    clip_batch(pipe, batch, true);
}

#endif
