/* The distance from a hull to another core: Gilbert, Johnson and Keerthi's algorithm in floats, one
 * pair to a lane, from the last triangle or axis. Only the scans for support go a pair at a time.
 *
 * The simplex is always three vertices of the difference a - b, some of which may be the same. Its
 * nearest point bounds the distance from above, and the gap along that direction from below. A
 * lane whose bounds do not meet is left to the search in doubles. */
#ifndef SLUICE_NARROWPHASE_STUB_GJK_STAGE_H
#define SLUICE_NARROWPHASE_STUB_GJK_STAGE_H

#include "narrowphase_stub/polytope.h"
#include "narrowphase_stub/stages.h"

#define MOST_GJK_ROUNDS 24u
/* The bounds must meet to within rounding. After this many rounds, the slack will do. */
#define STRICT_GJK_ROUNDS 10u
/* A triangle whose sine has a smaller square than this has no normal worth the name. */
#define SLIVER 1e-9f
/* Of equal distances, the one inside a feature wins, since its direction is the better. */
#define INSIDE_BIAS 0.999999f

typedef struct gjk_vertex {
    v3w point; /* of the difference */
    v3w on_b;
    fw corner_a, corner_b;
} gjk_vertex;

typedef struct gjk_nearest {
    v3w point;
    fw weights[3];
} gjk_nearest;

typedef struct gjk_lanes {
    basis_lanes axes; /* b's */
    v3w place;
    fw slack, limit;
    gjk_vertex vertices[3];
    gjk_nearest nearest;
    v3w axis;
    fw gap, distance;
    lane_mask active, apart, settled, overlapping;
} gjk_lanes;

/* A corner of each shape for each lane, in their own frames. */
typedef struct corner_picks {
    vector_group of_a, of_b;
    float ids[2][LANES];
} corner_picks;

SLC_INLINE void pick_corners(corner_picks *picks, uint32_t lane, const solid_test *test, uint32_t a,
                             uint32_t b) {
    group_set(&picks->of_a, lane, polytope_corner(test->a, a));
    group_set(&picks->of_b, lane, polytope_corner(test->b, b));
    picks->ids[0][lane] = (float)(int32_t)a;
    picks->ids[1][lane] = (float)(int32_t)b;
}

static void pick_supports(corner_picks *picks, const lane_batch *batch, const gjk_lanes *gjk,
                          uint32_t lanes) {
    vector_group in_a, in_b;
    group_store(&in_a, gjk->axis);
    group_store(&in_b, v3w_negate(basisw_unrotate(&gjk->axes, gjk->axis)));
    for (; lanes; lanes &= lanes - 1) {
        const uint32_t lane = lowest_bit(lanes);
        const solid_test *test = batch_test(batch, lane);
        pick_corners(picks, lane, test, polytope_support(test->a, group_get(&in_a, lane)),
                     polytope_support(test->b, group_get(&in_b, lane)));
    }
}

SLC_INLINE gjk_vertex vertex_of(const gjk_lanes *gjk, const corner_picks *picks) {
    const v3w on_b = basisw_rotate(&gjk->axes, groups_load(&picks->of_b, 0));
    return (gjk_vertex){v3w_sub(v3w_sub(groups_load(&picks->of_a, 0), gjk->place), on_b), on_b,
                        fw_load(picks->ids[0]), fw_load(picks->ids[1])};
}

SLC_INLINE void replace_vertex(gjk_vertex *vertex, lane_mask lanes, const gjk_vertex *with) {
    *vertex = (gjk_vertex){v3w_select(lanes, with->point, vertex->point),
                           v3w_select(lanes, with->on_b, vertex->on_b),
                           fw_select(lanes, with->corner_a, vertex->corner_a),
                           fw_select(lanes, with->corner_b, vertex->corner_b)};
}

/* ---- Nearest points ---- */

typedef struct on_edge {
    v3w point, inside; /* the edge, or zero if the point is an end */
    fw share, score;
} on_edge;

SLC_INLINE on_edge nearest_on_edge(v3w from, v3w edge) {
    const fw along = fw_div(fw_negate(v3w_dot(from, edge)), v3w_length_squared(edge));
    const lane_mask inside = mask_and(fw_less(fw_zero(), along), fw_less(along, fw_splat(1)));
    const fw share = fw_clamp(along, fw_zero(), fw_splat(1));
    const v3w point = v3w_add_scaled(from, edge, share);
    const fw bias = fw_select(inside, fw_splat(INSIDE_BIAS), fw_splat(1));
    return (on_edge){
        point,
        {fw_or_zero(inside, edge.x), fw_or_zero(inside, edge.y), fw_or_zero(inside, edge.z)},
        share,
        fw_mul(v3w_length_squared(point), bias)};
}

typedef struct on_face {
    v3w normal;
    fw inverse, level; /* one over the normal's square; its product with the corners */
    fw first, second;  /* the weights of the two edges' ends */
    lane_mask inside;
} on_face;

SLC_INLINE on_face nearest_on_face(v3w corner, v3w first, v3w second) {
    const v3w normal = v3w_cross(first, second), across = v3w_cross(normal, corner);
    const fw squared = v3w_length_squared(normal), inverse = fw_div(fw_splat(1), squared);
    const fw of_first = fw_mul(fw_negate(v3w_dot(across, second)), inverse);
    const fw of_second = fw_mul(v3w_dot(across, first), inverse);
    const fw least =
        fw_scale(fw_mul(v3w_length_squared(first), v3w_length_squared(second)), SLIVER);
    const lane_mask within = mask_and(fw_less(fw_zero(), fw_min(of_first, of_second)),
                                      fw_less(fw_add(of_first, of_second), fw_splat(1)));
    return (on_face){normal,   inverse,   v3w_dot(normal, corner),
                     of_first, of_second, mask_and(within, fw_less(least, squared))};
}

SLC_INLINE gjk_nearest nearest_on_simplex(const gjk_vertex v[3]) {
    const fw one = fw_splat(1);
    const v3w edges[3] = {v3w_sub(v[1].point, v[0].point), v3w_sub(v[2].point, v[1].point),
                          v3w_sub(v[0].point, v[2].point)};
    on_edge best = nearest_on_edge(v[0].point, edges[0]);
    fw weights[3] = {fw_sub(one, best.share), best.share, fw_zero()};
    SLC_UNROLL
    for (uint32_t i = 1; i < 3; i++) {
        const on_edge other = nearest_on_edge(v[i].point, edges[i]);
        const lane_mask wins = fw_less(other.score, best.score);
        best.point = v3w_select(wins, other.point, best.point);
        best.inside = v3w_select(wins, other.inside, best.inside);
        best.score = fw_min(other.score, best.score);
        weights[i] = fw_select(wins, fw_sub(one, other.share), weights[i]);
        weights[(i + 1) % 3] = fw_select(wins, other.share, weights[(i + 1) % 3]);
        weights[i - 1] = fw_select(wins, fw_zero(), weights[i - 1]);
    }
    /* Rounding along a long edge would tilt a short vector, so that is taken out again. */
    const fw lean = fw_div(v3w_dot(best.point, best.inside),
                           fw_max(v3w_length_squared(best.inside), fw_splat(1e-30f)));
    const v3w upright = v3w_sub(best.point, v3w_scale(best.inside, lean));

    const on_face face = nearest_on_face(v[0].point, edges[0], v3w_negate(edges[2]));
    const v3w foot = v3w_scale(face.normal, fw_mul(face.level, face.inverse));
    return (gjk_nearest){
        v3w_select(face.inside, foot, upright),
        {fw_select(face.inside, fw_sub(one, fw_add(face.first, face.second)), weights[0]),
         fw_select(face.inside, face.first, weights[1]),
         fw_select(face.inside, face.second, weights[2])}};
}

/* Puts the new vertex in the place of the one that the tetrahedron's nearest point does not need.
 * A lane whose tetrahedron holds the origin stops. */
SLC_INLINE void grow_simplex(gjk_lanes *gjk, const gjk_vertex *newest) {
    gjk_vertex *v = gjk->vertices;
    const v3w edges[3] = {v3w_sub(v[0].point, newest->point), v3w_sub(v[1].point, newest->point),
                          v3w_sub(v[2].point, newest->point)};
    fw scores[3], levels[3], to_edges[3];
    SLC_UNROLL
    for (uint32_t i = 0; i < 3; i++) {
        to_edges[i] = nearest_on_edge(newest->point, edges[i]).score;
    }
    SLC_UNROLL
    for (uint32_t dropped = 0; dropped < 3; dropped++) {
        const uint32_t i = (dropped + 1) % 3, j = (dropped + 2) % 3;
        const on_face face = nearest_on_face(newest->point, edges[i], edges[j]);
        const fw to_face = fw_mul(fw_mul(face.level, face.inverse), face.level);
        scores[dropped] =
            fw_select(face.inside, fw_scale(to_face, INSIDE_BIAS * INSIDE_BIAS), to_edges[i]);
        levels[dropped] = face.level;
    }
    /* Each level is the volume between the origin and one face. Inside, all four have one sign. */
    const fw base = fw_negate(v3w_dot(
        v[0].point, v3w_cross(v3w_sub(v[1].point, v[0].point), v3w_sub(v[2].point, v[0].point))));
    const v3w signs = v3w_times_sign((v3w){levels[0], levels[1], levels[2]}, base);
    const lane_mask holds =
        mask_and(gjk->active, fw_less(fw_zero(), fw_min(v3w_smallest(signs), fw_abs(base))));
    gjk->overlapping = mask_or(gjk->overlapping, holds);
    gjk->active = mask_without(gjk->active, holds);

    const lane_mask first = fw_at_most(scores[0], fw_min(scores[1], scores[2]));
    const lane_mask second = fw_at_most(scores[1], scores[2]);
    const lane_mask later = mask_without(gjk->active, first);
    replace_vertex(&v[0], mask_and(gjk->active, first), newest);
    replace_vertex(&v[1], mask_and(later, second), newest);
    replace_vertex(&v[2], mask_without(later, second), newest);
}

/* ---- The search ---- */

SLC_INLINE slc_vec3 first_axis(const solid_test *test) {
    if (!v3_is_zero(test->cache->normal)) {
        return test->cache->normal;
    }
    const slc_vec3 between = v3_sub(test->place, test->a->centre);
    return v3_length_squared(between) > test->slack * test->slack ? between : v3(0, 1, 0);
}

/* A lane with no triangle starts from its axis, which may be enough to part the shapes. */
SLC_INLINE void start_gjk(gjk_lanes *gjk, const lane_batch *batch, corner_picks picks[3]) {
    vector_group axes = {0};
    float has_triangle[LANES] = {0}, used[LANES] = {0};
    uint32_t with_axis = 0;
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        const solid_test *test = batch_test(batch, lane);
        const solid_cache *cache = test->cache;
        used[lane] = 1;
        group_set(&axes, lane, first_axis(test));
        if (cache->hint != HINT_TRIANGLE) {
            with_axis |= 1u << lane;
            continue;
        }
        has_triangle[lane] = 1;
        for (uint32_t i = 0; i < 3; i++) {
            pick_corners(&picks[i], lane, test, cache->hinted[0][i], cache->hinted[1][i]);
        }
    }
    const v3w axis = groups_load(&axes, 0);
    gjk->axis = v3w_scale(axis, fw_div(fw_splat(1), v3w_length(axis)));
    pick_supports(&picks[0], batch, gjk, with_axis);
    const lane_mask resumed = fw_less(fw_zero(), fw_load(has_triangle));
    gjk->vertices[0] = gjk->vertices[1] = gjk->vertices[2] = vertex_of(gjk, &picks[0]);
    for (uint32_t i = 1; i < 3 && mask_bits(resumed); i++) {
        const gjk_vertex vertex = vertex_of(gjk, &picks[i]);
        replace_vertex(&gjk->vertices[i], resumed, &vertex);
    }
    gjk->gap = fw_negate(v3w_dot(gjk->vertices[0].point, gjk->axis));
    gjk->apart = mask_without(fw_less(gjk->limit, gjk->gap), resumed);
    gjk->active = mask_without(fw_less(fw_zero(), fw_load(used)), gjk->apart);
    gjk->settled = gjk->overlapping = fw_less(fw_zero(), fw_zero());
    gjk->nearest = (gjk_nearest){axis, {fw_splat(1), fw_zero(), fw_zero()}};
    gjk->distance = gjk->gap;
}

SLC_INLINE fw simplex_rounding(const gjk_vertex v[3]) {
    const fw size =
        fw_max(fw_max(v3w_largest(v3w_abs(v[0].point)), v3w_largest(v3w_abs(v[1].point))),
               v3w_largest(v3w_abs(v[2].point)));
    return fw_scale(size, 2 * ROUNDING);
}

/* A lane that has stopped keeps its simplex, and so its nearest point. */
SLC_INLINE void run_gjk(gjk_lanes *gjk, const lane_batch *batch, corner_picks *picks) {
    for (uint32_t round = 0; mask_bits(gjk->active); round++) {
        gjk->nearest = nearest_on_simplex(gjk->vertices);
        if (round == MOST_GJK_ROUNDS) {
            break;
        }
        const fw distance = gjk->distance = v3w_length(gjk->nearest.point);
        const lane_mask meets = mask_and(gjk->active, fw_at_most(distance, gjk->slack));
        gjk->overlapping = mask_or(gjk->overlapping, meets);
        gjk->active = mask_without(gjk->active, meets);
        const fw back = fw_negate(distance);
        const v3w to = gjk->nearest.point;
        const v3w axis = {fw_div(to.x, back), fw_div(to.y, back), fw_div(to.z, back)};
        gjk->axis = v3w_select(gjk->active, axis, gjk->axis);

        pick_supports(picks, batch, gjk, mask_bits(gjk->active));
        const gjk_vertex newest = vertex_of(gjk, picks);
        const fw gap = fw_negate(v3w_dot(newest.point, gjk->axis)), doubt = fw_sub(distance, gap);
        gjk->gap = fw_select(gjk->active, gap, gjk->gap);
        const fw enough = round < STRICT_GJK_ROUNDS
                              ? fw_min(simplex_rounding(gjk->vertices), gjk->slack)
                              : gjk->slack;
        /* A pair that is apart goes on until it knows most of its lead, which then lasts longer. */
        const lane_mask exact = fw_at_most(doubt, enough), beyond = fw_less(gjk->limit, gap);
        const lane_mask clear = fw_less(doubt, fw_sub(gap, gjk->limit));
        const lane_mask stops = mask_and(gjk->active, mask_or(exact, mask_and(beyond, clear)));
        gjk->apart = mask_or(gjk->apart, mask_and(stops, beyond));
        gjk->settled = mask_or(gjk->settled, mask_without(stops, beyond));
        gjk->active = mask_without(gjk->active, stops);
        if (mask_bits(gjk->active)) {
            grow_simplex(gjk, &newest);
        }
    }
}

/* Returns the lanes in which the weights really give the nearest point. */
SLC_INLINE uint32_t write_gjk(const gjk_lanes *gjk, const lane_batch *searched) {
    /* The lanes that were left over did not search, so they must not write. */
    solid_test nowhere;
    void *targets[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++) {
        targets[lane] = lane < searched->count ? searched->tests[lane] : &nowhere;
    }
    const lane_batch *batch = &(lane_batch){targets, searched->count};
    const gjk_vertex *v = gjk->vertices;
    const fw *weights = gjk->nearest.weights;
    v3w on_b = v[0].on_b, point = v[0].point;
    SLC_UNROLL
    for (uint32_t i = 1; i < 3; i++) {
        on_b = v3w_add_scaled(on_b, v3w_sub(v[i].on_b, v[0].on_b), weights[i]);
        point = v3w_add_scaled(point, v3w_sub(v[i].point, v[0].point), weights[i]);
    }
    /* In an overlap the depth search needs a point of each shape, and takes a's from `normal`. */
    SCATTER(batch, normal, v3w_add(on_b, point), fw_zero());
    SCATTER(batch, witness, on_b, gjk->gap);
    SCATTER(batch, axis, gjk->axis, gjk->gap);
    SCATTER(batch, axis_in_b, basisw_unrotate(&gjk->axes, gjk->axis), fw_zero());
    const fw error = v3w_largest(v3w_abs(v3w_sub(point, gjk->nearest.point)));
    return mask_bits(fw_at_most(error, fw_add(gjk->slack, simplex_rounding(v))));
}

static void separate_by_gjk(pipeline *pipe, const lane_batch *batch) {
    const v4w place = GATHER(batch, place);
    const fw radii = fw_add(GATHER_SIZE(batch, a).w, GATHER_SIZE(batch, b).w);
    gjk_lanes gjk;
    gjk.axes = basisw_from_quat(GATHER(batch, turn));
    gjk.place = place.v;
    gjk.slack = place.w;
    gjk.limit = fw_add(GATHER(batch, offset).w, radii);
    corner_picks picks[3] = {0};
    start_gjk(&gjk, batch, picks);
    run_gjk(&gjk, batch, picks);

    const uint32_t settled = mask_bits(gjk.settled) & write_gjk(&gjk, batch);
    const uint32_t apart = mask_bits(gjk.apart), overlapping = mask_bits(gjk.overlapping);
    float distances[LANES], ids[2][4][LANES];
    fw_store(distances, fw_sub(gjk.gap, radii));
    fw heaviest[2] = {fw_zero(), fw_zero()}, most = fw_splat(-1);
    SLC_UNROLL
    for (uint32_t i = 0; i < 3; i++) {
        const lane_mask heavier = fw_less(most, gjk.nearest.weights[i]);
        most = fw_max(gjk.nearest.weights[i], most);
        heaviest[0] = fw_select(heavier, gjk.vertices[i].corner_a, heaviest[0]);
        heaviest[1] = fw_select(heavier, gjk.vertices[i].corner_b, heaviest[1]);
        fw_store(ids[0][i], gjk.vertices[i].corner_a);
        fw_store(ids[1][i], gjk.vertices[i].corner_b);
    }
    fw_store(ids[0][3], heaviest[0]);
    fw_store(ids[1][3], heaviest[1]);
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        solid_test *test = batch_test(batch, lane);
        solid_cache *cache = test->cache;
        test->rung = v3_is_zero(cache->normal) ? SLC_RUNG_SEARCHED : SLC_RUNG_RESUMED;
        test->distance = distances[lane];
        test->has_witness = true;
        cache->normal = test->axis;
        cache->hint = has_lane(settled, lane) ? HINT_TRIANGLE : HINT_AXIS;
        if (!has_lane(settled | apart, lane)) {
            list_add(has_lane(overlapping, lane) ? &pipe->depth : &pipe->general, test);
            continue;
        }
        for (uint32_t side = 0; side < 2 && has_lane(settled, lane); side++) {
            for (uint32_t i = 0; i < 3; i++) {
                cache->hinted[side][i] = (uint16_t)ids[side][i][lane];
            }
            test->corners[side] = (uint16_t)ids[side][3][lane];
        }
        hand_on(pipe, test, has_lane(apart, lane));
    }
}

#endif
