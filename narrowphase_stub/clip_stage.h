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
    uint32_t tags[LANES][5]; /* of the corners, with the first again after the last */
    uint32_t counts[LANES];
} face_picks;

SLC_INLINE void pick_ring(face_picks *picks, uint32_t lane, const slc_shape *shape,
                          const uint32_t *corners, uint32_t count, uint32_t side) {
    static const float unscaled[4] = {1, 1, 1, 1};
    const bool is_hull = polytope_is_hull(shape);
    /* Both arrays have something after their last vector, for the load of four floats. */
    const slc_vec3 *vertices = is_hull ? as_hull(shape)->vertices : box_corner_signs();
    picks->scales[lane] = is_hull ? (const void *)unscaled : &shape->half_size;
    picks->counts[lane] = count;
    SLC_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        const uint32_t corner = corners[i < count ? i : 0];
        picks->corners[i][lane] = &vertices[corner];
        /* A segment's ends are 0 and 1 to the general search. */
        picks->tags[lane][i] = corner_tag(count == 2 ? i % 2 : corner, side);
    }
    picks->tags[lane][4] = picks->tags[lane][0];
}

SLC_INLINE void pick_face(face_picks *picks, uint32_t lane, const slc_shape *shape, uint32_t corner,
                          slc_vec3 direction, uint32_t side) {
    const uint32_t face = polytope_face_toward(shape, corner, direction);
    const face_ring ring = polytope_ring(shape, face);
    pick_ring(picks, lane, shape, ring.corners, ring.count, side);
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

typedef struct clip_lanes {
    outline a, b;
    v3w axis;
    fw slack, limit;
    fw kept, least;
    v3w ends[2];          /* of what is left of the last edge */
    lane_mask may_repeat; /* a corner of one is near a line of the other */
} clip_lanes;

/* How far each of `count` corners is to the right of an edge, times the edge's length. Returns how
 * much of that still counts as on it. */
SLC_INLINE fw measure_sides(clip_lanes *clip, const outline *face, uint32_t edge,
                            const outline *other, uint32_t count, fw sides[4]) {
    const fw x = face->x[edge], y = face->y[edge];
    const fw along_x = fw_sub(face->x[(edge + 1) % 4], x);
    const fw along_y = fw_sub(face->y[(edge + 1) % 4], y);
    fw nearest = fw_splat(INFINITY);
    SLC_UNROLL
    for (uint32_t i = 0; i < count; i++) {
        sides[i] = fw_determinant(along_y, fw_sub(other->x[i], x), along_x, fw_sub(other->y[i], y));
        nearest = fw_min(nearest, fw_abs(sides[i]));
    }
    const fw slack = fw_mul(fw_max(fw_abs(along_x), fw_abs(along_y)), clip->slack);
    clip->may_repeat = mask_or(clip->may_repeat, fw_less(nearest, slack));
    return fw_scale(slack, ON_LINE);
}

typedef struct candidates {
    solid_point points[CANDIDATES][LANES];
    float crossed[CANDIDATES][LANES]; /* the edge of a's face, plus one; zero for a corner */
    float least[LANES];               /* of the distances of those that are kept */
    float kept[LANES];                /* a bit for each candidate */
    uint32_t normal_of_b, steep, end_on, may_repeat, near_a_line; /* a bit for each lane */
} candidates;

SLC_INLINE void offer_candidate(clip_lanes *clip, candidates *found, uint32_t index,
                                lane_mask valid, v3w on_b, fw distance) {
    void *rows[LANES];
    SLC_UNROLL
    for (uint32_t lane = 0; lane < LANES; lane++) {
        rows[lane] = &found->points[index][lane];
    }
    v4w_scatter((v4w){on_b, distance}, rows, 0);
    valid = mask_and(valid, fw_at_most(distance, clip->limit));
    clip->least = fw_select(valid, fw_min(clip->least, distance), clip->least);
    clip->kept = fw_add(clip->kept, fw_or_zero(valid, fw_splat((float)(1u << index))));
}

/* Cyrus and Beck's clipping of each edge of b, which has 2 corners or 4. `slope` is a's normal,
 * scaled to measure heights along the axis. */
SLC_INLINE void clip_edges_of_b(clip_lanes *clip, uint32_t corners, v3w slope, candidates *found) {
    fw sides[4][4], heights[4];
    lane_mask outside[4][4];
    SLC_UNROLL
    for (uint32_t edge = 0; edge < 4; edge++) {
        const fw on_line = measure_sides(clip, &clip->a, edge, &clip->b, corners, sides[edge]);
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
            clip->ends[end] = v3w_add_scaled(clip->b.corners[from], along, shares[end]);
            offer_candidate(
                clip, found, end * FIRST_EXIT + from, valid[end], clip->ends[end],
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
        const fw on_line = measure_sides(clip, &clip->b, edge, &clip->a, 4, sides);
        SLC_UNROLL
        for (uint32_t i = 0; i < 4; i++) {
            least[i] = fw_min(fw_add(sides[i], on_line), least[i]);
        }
    }
    SLC_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        const fw distance = v3w_dot(v3w_sub(clip->b.corners[0], clip->a.corners[i]), slope);
        fw_store(found->crossed[FIRST_CORNER_OF_A + i], fw_zero());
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
    clip.least = fw_splat(INFINITY);
    clip.may_repeat = fw_less(fw_zero(), fw_zero());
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
    found->near_a_line = mask_bits(clip.may_repeat);
    if (corners_of_b == 2) {
        const fw along = v3w_dot(axes.y, clip.axis);
        /* A segment may be very short, or only just cross a corner. */
        const v3w cut = v3w_sub(clip.ends[0], clip.ends[1]);
        clip.may_repeat = fw_at_most(v3w_largest(v3w_abs(cut)), clip.slack);
        found->end_on =
            mask_bits(fw_less(fw_splat(1 - LEAST_FACING * LEAST_FACING), fw_mul(along, along)));
    } else {
        const v3w normal_b = basisw_rotate(&axes, groups_load(&picks[1].normals, 0));
        const fw facing_b = v3w_dot(normal_b, clip.axis);
        offer_corners_of_a(&clip, v3w_scale(normal_b, fw_div(fw_splat(1), facing_b)), found);
        found->near_a_line = mask_bits(clip.may_repeat);
        found->normal_of_b = mask_bits(fw_less(v3w_length_squared(v3w_add(normal_b, clip.axis)),
                                               v3w_length_squared(v3w_sub(normal_a, clip.axis))));
        facing = fw_min(facing, fw_negate(facing_b));
    }
    found->steep = mask_bits(fw_less(facing, fw_splat(LEAST_FACING)));
    found->may_repeat = mask_bits(clip.may_repeat);
    fw_store(found->least, clip.least);
    fw_store(found->kept, clip.kept);
}

/* ---- The points ---- */

/* As in geometry/manifold/patch.c: a corner's tag, or the sum of two edges' four. */
SLC_INLINE uint32_t feature_of(const face_picks picks[2], const candidates *found, uint32_t lane,
                               uint32_t index) {
    const uint32_t *of_a = picks[0].tags[lane], *of_b = picks[1].tags[lane], from = index % 4;
    const uint32_t crossed = (uint32_t)(int32_t)found->crossed[index][lane];
    const uint32_t choices[4] = {of_b[from], of_b[from + 1], of_a[from],
                                 of_b[from] + of_b[from + 1] + of_a[(crossed + 3) % 4] +
                                     of_a[crossed]};
    return choices[crossed ? 3 : index / FIRST_EXIT];
}

static uint32_t without_repeats(const candidates *found, uint32_t lane, uint32_t kept,
                                float slack) {
    for (uint32_t rest = kept; rest; rest = kept & ~((2u << lowest_bit(rest)) - 1)) {
        const f4 point = f4_load(&found->points[lowest_bit(rest)][lane]);
        for (uint32_t later = rest & (rest - 1); later; later &= later - 1) {
            const f4 apart =
                f4_abs(f4_sub(f4_load(&found->points[lowest_bit(later)][lane]), point));
            const uint32_t repeats = u4_mask(f4_less_equal(apart, f4_splat(slack))) == 15;
            kept &= ~(repeats << lowest_bit(later));
        }
    }
    return kept;
}

/* With the witness as a last point, if `adds_witness`. */
static void keep_many(solid_test *test, const face_picks picks[2], const candidates *found,
                      uint32_t lane, uint32_t kept, bool adds_witness) {
    solid_point points[CANDIDATES + 1];
    uint32_t features[CANDIDATES + 1], count = 0;
    for (; kept; kept &= kept - 1, count++) {
        points[count] = found->points[lowest_bit(kept)][lane];
        features[count] = feature_of(picks, found, lane, lowest_bit(kept));
    }
    points[count] = (solid_point){test->witness, test->witness_distance};
    features[count] = 0;
    slc_solid_keep_best(test, points, features, count + adds_witness);
}

/* False if the points do not confirm the gap. */
SLC_INLINE bool keep_candidates(solid_test *test, const face_picks picks[2],
                                const candidates *found, uint32_t lane, uint32_t most_points) {
    uint32_t kept = (uint32_t)(int32_t)found->kept[lane];
    kept &= ~((picks[0].counts[lane] == 3 ? 8u << FIRST_CORNER_OF_A : 0) |
              (picks[1].counts[lane] == 3 ? 8u | 8u << FIRST_EXIT : 0));
    if (has_lane(found->end_on, lane) && kept == (1u | 1u << FIRST_EXIT)) {
        kept = found->points[0][lane].distance <= found->points[FIRST_EXIT][lane].distance
                   ? 1
                   : 1u << FIRST_EXIT;
    }
    const float least = found->least[lane];
    if (!test->has_witness && least > test->gap + SLACKS_TO_CONFIRM * test->slack) {
        return false;
    }
    if (has_lane(found->may_repeat, lane)) {
        kept = without_repeats(found, lane, kept, test->slack);
    }
    const bool adds_witness = test->has_witness & (least > test->gap + test->slack);
    const uint32_t count = count_bits(kept);
    test->normal_of_b = has_lane(found->normal_of_b, lane);
    if (SLC_UNLIKELY(count > SLC_MAX_MANIFOLD_POINTS || adds_witness)) {
        keep_many(test, picks, found, lane, kept, adds_witness);
        return true;
    }
    /* Always as many, so that there is no branch to predict. Those past the count mean nothing. */
    SLC_UNROLL
    for (uint32_t i = 0; i < most_points; i++, kept &= kept - 1) {
        const uint32_t index =
            lowest_bit(kept | (most_points == 2 ? 1u << FIRST_EXIT : 1u << (CANDIDATES - 1)));
        test->points[i] = found->points[index][lane];
        test->features[i] = feature_of(picks, found, lane, index);
    }
    test->point_count = (uint8_t)count;
    return true;
}

SLC_INLINE bool has_slivers(const slc_shape *shape) {
    return polytope_is_hull(shape) && as_hull(shape)->has_slivers;
}

SLC_INLINE void clip_batch(pipeline *pipe, const lane_batch *batch, bool is_segment) {
    static const uint32_t segment[2] = {SEGMENT_TOP, SEGMENT_BOTTOM};
    face_picks picks[2];
    /* No batch is empty, but gcc at -O3 would warn that the first lane may be left unset. */
    for (uint32_t lane = 0; lane == 0 || lane < batch->count; lane++) {
        const solid_test *test = batch_test(batch, lane);
        if (pipe->has_homes) {
            solid_test_fetch_next(test, 5);
        }
        pick_face(&picks[0], lane, test->a, test->corners[0], test->axis, 0);
        if (is_segment) {
            pick_ring(&picks[1], lane, test->b, segment, 2, 1);
        } else {
            pick_face(&picks[1], lane, test->b, test->corners[1], v3_negate(test->axis_in_b), 1);
        }
    }
    fill_spare_lanes(&picks[0], batch->count);
    fill_spare_lanes(&picks[1], batch->count);
    candidates found;
    find_candidates(batch, picks, is_segment ? 2 : 4, &found);
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        solid_test *test = batch_test(batch, lane);
        /* What counts as on both lines of a very sharp corner reaches far beyond it. */
        const bool is_unsure =
            has_lane(found.near_a_line, lane) && (has_slivers(test->a) || has_slivers(test->b));
        const bool fits = !is_unsure &&
                          max_u32(picks[0].counts[lane], picks[1].counts[lane]) <= 4 &&
                          !has_lane(found.steep, lane);
        if (fits ? keep_candidates(test, picks, &found, lane, is_segment ? 2 : 4)
                 : slc_solid_clip_any_faces(test)) {
            list_add(&pipe->answered, test);
        } else if (!pipe->has_searched && test->gap > 0) {
            test->cache->normal = test->axis;
            list_add(&pipe->gjk, test);
        } else {
            list_add(&pipe->general, test);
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
