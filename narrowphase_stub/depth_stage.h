/* The depth of two cores that overlap: the separating axis test, with nearly every axis ruled out
 * before it is measured.
 *
 * Take any point of the other shape, a *probe*. The gap along a face's normal is at most the
 * probe's height above that face. The gap across an edge is at most the greater of its heights
 * above the edge's two faces, while those are negative. So one wide scan of the planes with the
 * deepest point leaves only the few faces around it, and their edges. If it leaves none, the probe
 * is the centre of a ball inside the shape, no shorter move can take it out, and the search is
 * over. */
#ifndef SLUICE_NARROWPHASE_STUB_DEPTH_STAGE_H
#define SLUICE_NARROWPHASE_STUB_DEPTH_STAGE_H

#include "narrowphase_stub/polytope.h"
#include "narrowphase_stub/stages.h"

/* A deeper overlap of finer hulls than these allow is quicker by EPA. */
#define MOST_RIVAL_FACES 256u
#define MOST_RIVAL_EDGES 64u
#define FEW_RIVAL_FACES 32u
#define MOST_BETTER_PROBES 4u
#define LEAST_EDGE_SINE 1e-5f

/* What is known of one shape, in its own frame. */
typedef struct depth_side {
    const slc_shape *shape;
    transform other;    /* where the other shape is */
    slc_vec3 probes[3]; /* the first is the one that the scan used */
    uint32_t face_count;
    uint32_t faces[MOST_RIVAL_FACES]; /* those that it left */
} depth_side;

typedef struct depth_search {
    solid_test *test;
    depth_side sides[2];
    float limit; /* the cores touch at this gap */
    float bar;   /* another axis must have a wider gap than this to matter */
} depth_search;

SLC_INLINE void take_axis(depth_search *search, search_hint hint, slc_vec3 axis, float gap) {
    solid_test *test = search->test;
    test->cache->hint = (uint8_t)hint;
    test->axis = axis;
    test->gap = gap;
    /* The slack keeps the features steady, but must not hide that the shapes are apart. */
    search->bar = min_f(gap + test->slack, max_f(gap, search->limit) + test->slack / 32);
}

/* Measures a face. Returns the other shape's lowest corner, which becomes a probe. */
static slc_vec3 offer_face(depth_search *search, uint32_t index, uint32_t face) {
    depth_side *side = &search->sides[index];
    const slc_shape *other = search->sides[!index].shape;
    const face_plane plane = polytope_plane(side->shape, face);
    const slc_vec3 down = v3_negate(basis_unrotate(&side->other.rotation, plane.normal));
    const uint32_t corner = polytope_support(other, down);
    const slc_vec3 lowest = transform_to_outer(&side->other, polytope_corner(other, corner));
    const float gap = plane_height(plane, lowest);
    if (gap > search->bar) {
        solid_test *test = search->test;
        take_axis(search, index ? HINT_FACE_B : HINT_FACE_A, index ? down : plane.normal, gap);
        test->cache->hinted[index][0] = (uint16_t)face;
        test->corners[index] = (uint16_t)polytope_ring(side->shape, face).corners[0];
        test->corners[!index] = (uint16_t)corner;
    }
    side->probes[2] = side->probes[1];
    side->probes[1] = lowest;
    return lowest;
}

/* Two edges in a's frame, and where their lines are nearest, kept within their ends. */
typedef struct edge_pair {
    slc_vec3 ends[2][2], nearest[2], across;
} edge_pair;

SLC_INLINE edge_pair place_edges(const depth_search *search, const uint32_t corners[2][2]) {
    edge_pair pair;
    for (uint32_t end = 0; end < 2; end++) {
        pair.ends[0][end] = polytope_corner(search->sides[0].shape, corners[0][end]);
        pair.ends[1][end] = transform_to_outer(
            &search->sides[0].other, polytope_corner(search->sides[1].shape, corners[1][end]));
    }
    const slc_vec3 u = v3_sub(pair.ends[0][1], pair.ends[0][0]);
    const slc_vec3 v = v3_sub(pair.ends[1][1], pair.ends[1][0]);
    pair.across = v3_cross(u, v);
    const slc_vec3 lever = v3_cross(pair.across, v3_sub(pair.ends[1][0], pair.ends[0][0]));
    const float inverse = 1 / v3_length_squared(pair.across);
    pair.nearest[0] = v3_add_scaled(pair.ends[0][0], u, clamp_f(v3_dot(lever, v) * inverse, 0, 1));
    pair.nearest[1] = v3_add_scaled(pair.ends[1][0], v, clamp_f(v3_dot(lever, u) * inverse, 0, 1));
    return pair;
}

/* Measures the axis across two edges, pointed along `outward`, by both shapes' supports. Returns
 * its gap, which is NaN for parallel edges. */
static float offer_edges(depth_search *search, const uint32_t corners[2][2], const edge_pair *pair,
                         slc_vec3 outward) {
    solid_test *test = search->test;
    const transform *b = &search->sides[0].other;
    const slc_vec3 axis = v3_scale(
        pair->across, copysignf(1 / v3_length(pair->across), v3_dot(pair->across, outward)));
    const uint32_t of_a = polytope_support(test->a, axis);
    const uint32_t of_b = polytope_support(test->b, v3_negate(basis_unrotate(&b->rotation, axis)));
    const float gap = v3_dot(axis, v3_sub(transform_to_outer(b, polytope_corner(test->b, of_b)),
                                          polytope_corner(test->a, of_a)));
    if (!(gap > search->bar)) {
        return gap;
    }
    take_axis(search, HINT_EDGES, axis, gap);
    for (uint32_t i = 0; i < 4; i++) {
        test->cache->hinted[i / 2][i % 2] = (uint16_t)corners[i / 2][i % 2];
    }
    test->corners[0] = (uint16_t)of_a;
    test->corners[1] = (uint16_t)of_b;
    const slc_vec3 miss = v3_sub(v3_add_scaled(pair->nearest[0], axis, gap), pair->nearest[1]);
    test->has_witness = v3_length_squared(miss) <= test->slack * test->slack;
    test->witness = v3_sub(pair->nearest[1], b->origin);
    return gap;
}

/* ---- Faces ---- */

/* Lists the faces that the first probe is higher above than the bar. False if they are more than
 * `most`. */
static bool scan_faces(depth_side *side, float bar, uint32_t most) {
    const slc_vec3 probe = side->probes[0];
    uint32_t count = 0;
    if (polytope_is_hull(side->shape)) {
        const hull_shape *hull = as_hull(side->shape);
        for (uint32_t first = 0; first < hull->face_count; first += HULL_SCAN_BLOCK) {
            uint32_t above = 0;
            SLC_UNROLL
            for (uint32_t i = 0; i < HULL_SCAN_BLOCK; i += LANES) {
                const fw heights = hull_heights(hull, first + i, v3w_splat(probe));
                above |= mask_bits(fw_less(fw_splat(bar), heights)) << i;
            }
            for (; above && first + lowest_bit(above) < hull->face_count; above &= above - 1) {
                if (count == most) {
                    return false;
                }
                side->faces[count++] = first + lowest_bit(above);
            }
        }
    } else if (polytope_has_faces(side->shape)) {
        SLC_UNROLL
        for (uint32_t face = 0; face < 6; face++) {
            const float along = v3_axis(probe, face / 2);
            side->faces[count] = face;
            count += (face % 2 ? -along : along) - v3_axis(side->shape->half_size, face / 2) > bar;
        }
    }
    side->face_count = count;
    return true;
}

/* A poor probe or axis leaves many faces of a fine hull. Its nearest face then gives better ones.
 */
static bool narrow_down_faces(depth_search *search, uint32_t index) {
    depth_side *side = &search->sides[index];
    for (uint32_t tries = 0; tries < MOST_BETTER_PROBES; tries++) {
        if (scan_faces(side, search->bar, FEW_RIVAL_FACES)) {
            return true;
        }
        const slc_vec3 probe = side->probes[0];
        side->probes[0] = offer_face(search, index, polytope_nearest_plane(side->shape, probe));
        side->probes[1] = probe;
        if (same_bits(&probe, &side->probes[0], sizeof probe)) {
            break;
        }
    }
    return scan_faces(side, search->bar, MOST_RIVAL_FACES);
}

/* A side's probes, one to a lane. */
typedef struct probe_lanes {
    f4 rows[4];
} probe_lanes;

/* Each load takes a float of what follows, which the last row collects. */
SLC_INLINE probe_lanes load_probes(const depth_side *side) {
    probe_lanes probes = {{f4_load(&side->probes[0]), f4_load(&side->probes[1]),
                           f4_load(&side->probes[2]), f4_splat(0)}};
    f4_transpose(probes.rows);
    return probes;
}

/* A bit for each probe that is higher above the plane than the bar. */
SLC_INLINE uint32_t probes_above(const probe_lanes *probes, face_plane plane, float bar) {
    const f4 along = f4_add(f4_add(f4_mul(f4_splat(plane.normal.x), probes->rows[0]),
                                   f4_mul(f4_splat(plane.normal.y), probes->rows[1])),
                            f4_mul(f4_splat(plane.normal.z), probes->rows[2]));
    return u4_mask(f4_less(f4_splat(bar), f4_sub(along, f4_splat(plane.offset)))) & 7;
}

#define ALL_PROBES 7u

SLC_INLINE void offer_rival_faces(depth_search *search, uint32_t index) {
    const depth_side *side = &search->sides[index];
    probe_lanes probes = load_probes(side);
    for (uint32_t i = 0; i < side->face_count; i++) {
        const face_plane plane = polytope_plane(side->shape, side->faces[i]);
        if (probes_above(&probes, plane, search->bar) == ALL_PROBES) {
            offer_face(search, index, side->faces[i]);
            probes = load_probes(side);
        }
    }
}

/* A point of the shape that is near `point`, which only the faces that were left can be below. */
SLC_INLINE slc_vec3 pull_inside(const depth_side *side, slc_vec3 point) {
    const slc_vec3 inner = polytope_inner_point(side->shape);
    float share = 1;
    for (uint32_t i = 0; i < side->face_count; i++) {
        const face_plane plane = polytope_plane(side->shape, side->faces[i]);
        const float depth = -plane_height(plane, inner), height = plane_height(plane, point);
        share = min_f(depth / (depth + max_f(height, 0)), share);
    }
    return v3_add_scaled(inner, v3_sub(point, inner), share);
}

/* ---- Edges ---- */

typedef struct rival_edge {
    uint32_t corners[2];
    uint32_t left, right; /* its faces; it runs counter-clockwise in the first */
} rival_edge;

typedef struct rival_edges {
    uint32_t count;
    rival_edge items[MOST_RIVAL_EDGES + 1];
} rival_edges;

/* The edges that no probe rules out, each once. False if they are too many. */
static bool list_edges(const depth_side *side, float bar, rival_edges *edges) {
    const probe_lanes probes = load_probes(side);
    uint32_t count = !polytope_has_faces(side->shape);
    edges->items[0] = (rival_edge){.corners = {SEGMENT_TOP, SEGMENT_BOTTOM}};
    for (uint32_t i = 0; i < side->face_count; i++) {
        const uint32_t face = side->faces[i];
        const uint32_t above = probes_above(&probes, polytope_plane(side->shape, face), bar);
        const face_ring ring = polytope_ring(side->shape, face);
        for (uint32_t from = ring.count - 1, to = 0; to < ring.count; from = to++) {
            const uint32_t beside = ring.neighbours[from];
            const uint32_t above_beside =
                probes_above(&probes, polytope_plane(side->shape, beside), bar);
            const uint32_t listed_there = above_beside & (beside < face);
            edges->items[count] =
                (rival_edge){{ring.corners[from], ring.corners[to]}, face, beside};
            count += above & ((above | above_beside) == ALL_PROBES) & ~listed_there;
            if (count > MOST_RIVAL_EDGES) {
                return false;
            }
        }
    }
    edges->count = count;
    return true;
}

/* Up to LANES of b's edges, in a's frame. A lane that is not used has an edge of no length. */
typedef struct edge_lanes {
    v3w from, along, left, right;
} edge_lanes;

SLC_INLINE edge_lanes load_edges(const depth_search *search, const rival_edges *edges,
                                 uint32_t first) {
    const slc_shape *shape = search->sides[1].shape;
    const transform *b = &search->sides[0].other;
    vector_group parts[4] = {0};
    for (uint32_t lane = 0; lane < LANES && first + lane < edges->count; lane++) {
        const rival_edge *edge = &edges->items[first + lane];
        group_set(&parts[0], lane, polytope_corner(shape, edge->corners[0]));
        group_set(&parts[1], lane, polytope_corner(shape, edge->corners[1]));
        group_set(&parts[2], lane, polytope_plane(shape, edge->left).normal);
        group_set(&parts[3], lane, polytope_plane(shape, edge->right).normal);
    }
    const basis_lanes axes = {v3w_splat(b->rotation.x), v3w_splat(b->rotation.y),
                              v3w_splat(b->rotation.z)};
    const v3w start = groups_load(&parts[0], 0);
    return (edge_lanes){v3w_add(basisw_rotate(&axes, start), v3w_splat(b->origin)),
                        basisw_rotate(&axes, v3w_sub(groups_load(&parts[1], 0), start)),
                        basisw_rotate(&axes, groups_load(&parts[2], 0)),
                        basisw_rotate(&axes, groups_load(&parts[3], 0))};
}

typedef struct edge_choice {
    float gap;
    uint32_t of_a, of_b;
} edge_choice;

/* Two edges make a face of the difference if each one's faces look to either side of the other, and
 * they face each other. Of equal gaps the lowest indices win, at any number of lanes. */
static edge_choice best_edge_pair(const depth_search *search, const rival_edges edges[2]) {
    const slc_shape *a = search->sides[0].shape;
    const lane_mask is_segment =
        fw_less(fw_zero(), fw_splat(!polytope_has_faces(search->sides[1].shape)));
    edge_choice best = {search->bar, SLC_NO_INDEX, 0};
    for (uint32_t first = 0; first < edges[1].count; first += LANES) {
        const edge_lanes of_b = load_edges(search, &edges[1], first);
        const v3w from = of_b.from, along = of_b.along, left = of_b.left, right = of_b.right;
        const fw least = fw_scale(v3w_length_squared(along), LEAST_EDGE_SINE * LEAST_EDGE_SINE);
        for (uint32_t i = 0; i < edges[0].count; i++) {
            const rival_edge *of_a = &edges[0].items[i];
            const slc_vec3 corner = polytope_corner(a, of_a->corners[0]);
            const slc_vec3 edge = v3_sub(polytope_corner(a, of_a->corners[1]), corner);
            const v3w u = v3w_splat(edge);
            /* The edge lies along left x right, so the sign of `rise` turns u x along out of a. */
            const fw rise = v3w_dot(v3w_splat(polytope_plane(a, of_a->left).normal), along);
            const fw fall = v3w_dot(v3w_splat(polytope_plane(a, of_a->right).normal), along);
            const fw rise_b = v3w_dot(left, u), fall_b = v3w_dot(right, u);
            const lane_mask facing = mask_and(fw_less(fw_mul(rise_b, fall_b), fw_zero()),
                                              fw_less(fw_zero(), fw_mul(rise, rise_b)));
            const lane_mask meet =
                mask_and(fw_less(fw_mul(rise, fall), fw_zero()), mask_or(facing, is_segment));
            if (!mask_bits(meet)) {
                continue;
            }
            const v3w across = v3w_times_sign(v3w_cross(u, along), rise);
            const fw squared = v3w_length_squared(across);
            const fw gap =
                fw_div(v3w_dot(across, v3w_sub(from, v3w_splat(corner))), fw_sqrt(squared));
            const lane_mask skew = fw_less(fw_scale(least, v3_length_squared(edge)), squared);
            float gaps[LANES];
            fw_store(gaps, gap);
            uint32_t lanes =
                mask_bits(mask_and(mask_and(meet, skew), fw_at_most(fw_splat(best.gap), gap)));
            for (; lanes; lanes &= lanes - 1) {
                const edge_choice other = {gaps[lowest_bit(lanes)], i, first + lowest_bit(lanes)};
                if (other.gap > best.gap || (other.gap == best.gap && other.of_b < best.of_b)) {
                    best = other;
                }
            }
        }
    }
    return best;
}

/* As a rule the probes leave nothing but the two edges that the search already has. */
SLC_INLINE bool has_only_its_own(const solid_cache *cache, const rival_edges edges[2]) {
    bool own = cache->hint == HINT_EDGES;
    for (uint32_t side = 0; side < 2; side++) {
        const uint32_t *ends = edges[side].items[0].corners;
        const uint16_t *hinted = cache->hinted[side];
        const bool same_low = min_u32(ends[0], ends[1]) == min_u32(hinted[0], hinted[1]);
        const bool same_high = max_u32(ends[0], ends[1]) == max_u32(hinted[0], hinted[1]);
        own &= (edges[side].count == 1) & same_low & same_high;
    }
    return own;
}

/* False if the answer cannot be trusted. */
static bool offer_rival_edges(depth_search *search) {
    rival_edges edges[2];
    if (!list_edges(&search->sides[0], search->bar, &edges[0])) {
        return false;
    }
    if (edges[0].count == 0) {
        return true;
    }
    if (!list_edges(&search->sides[1], search->bar, &edges[1])) {
        return false;
    }
    if (has_only_its_own(search->test->cache, edges)) {
        return true;
    }
    const edge_choice best = best_edge_pair(search, edges);
    if (best.of_a == SLC_NO_INDEX) {
        return true;
    }
    const rival_edge *of_a = &edges[0].items[best.of_a], *of_b = &edges[1].items[best.of_b];
    const uint32_t corners[2][2] = {{of_a->corners[0], of_a->corners[1]},
                                    {of_b->corners[0], of_b->corners[1]}};
    const edge_pair pair = place_edges(search, corners);
    const slc_vec3 outward = v3_add(polytope_plane(search->test->a, of_a->left).normal,
                                    polytope_plane(search->test->a, of_a->right).normal);
    return offer_edges(search, corners, &pair, outward) >= best.gap - search->test->slack;
}

/* ---- The search ---- */

SLC_INLINE void set_probes(depth_side *side, slc_vec3 scanned, slc_vec3 second, slc_vec3 third) {
    side->probes[0] = scanned;
    side->probes[1] = second;
    side->probes[2] = third;
}

SLC_INLINE void start_at_edges(depth_search *search) {
    const solid_cache *cache = search->test->cache;
    const uint32_t corners[2][2] = {{cache->hinted[0][0], cache->hinted[0][1]},
                                    {cache->hinted[1][0], cache->hinted[1][1]}};
    const edge_pair pair = place_edges(search, corners);
    const transform *a = &search->sides[1].other;
    offer_edges(search, corners, &pair, cache->normal);
    set_probes(&search->sides[0], pair.nearest[1], pair.ends[1][0], pair.ends[1][1]);
    set_probes(&search->sides[1], transform_to_outer(a, pair.nearest[0]),
               transform_to_outer(a, pair.ends[0][0]), transform_to_outer(a, pair.ends[0][1]));
}

/* GJK has left a point of each shape near the overlap. The faces that they are nearest to start. */
SLC_INLINE void start_at_points(depth_search *search) {
    const solid_test *test = search->test;
    const slc_vec3 points[2] = {v3_add(test->witness, test->place),
                                basis_unrotate(&search->sides[0].other.rotation, test->normal)};
    for (uint32_t index = 0; index < 2; index++) {
        depth_side *side = &search->sides[index];
        set_probes(side, points[index], points[index], points[index]);
        if (polytope_has_faces(side->shape)) {
            offer_face(search, index, polytope_nearest_plane(side->shape, points[index]));
        }
    }
}

/* Finishes a search that has one axis and the probes of side `first`. A search that started at a
 * face gets the other side's probes from that. False if the answer cannot be trusted. */
static bool search_rivals(depth_search *search, uint32_t first, bool started_at_face) {
    depth_side *side = &search->sides[first], *other = &search->sides[!first];
    if (!narrow_down_faces(search, first)) {
        return false;
    }
    if (side->face_count == 0) {
        return true;
    }
    if (started_at_face) {
        const solid_test *test = search->test;
        const slc_vec3 normal = polytope_plane(side->shape, test->cache->hinted[first][0]).normal;
        const slc_vec3 foot = pull_inside(side, v3_add_scaled(side->probes[0], normal, -test->gap));
        const slc_vec3 probe = transform_to_outer(&other->other, foot);
        set_probes(other, probe, probe, probe);
    }
    if (!narrow_down_faces(search, !first)) {
        return false;
    }
    if (other->face_count == 0 && polytope_has_faces(other->shape)) {
        return true;
    }
    offer_rival_faces(search, first);
    offer_rival_faces(search, !first);
    return search->test->b->core == CONVEX_POINT || offer_rival_edges(search);
}

SLC_INLINE void begin_depth_search(depth_search *search, solid_test *test) {
    const transform b = {basis_from_quat(test->turn), test->place};
    const basis *r = &b.rotation;
    search->test = test;
    search->limit = test->max_distance + (test->a->radius + test->b->radius);
    search->bar = test->gap = -INFINITY;
    search->sides[0].shape = test->a;
    search->sides[0].other = b;
    search->sides[1].shape = test->b;
    search->sides[1].other =
        (transform){{{r->x.x, r->y.x, r->z.x}, {r->x.y, r->y.y, r->z.y}, {r->x.z, r->y.z, r->z.z}},
                    v3_negate(basis_unrotate(r, b.origin))};
    test->has_witness = false;
}

/* From the cache's face or edges if it has them, and otherwise from where GJK found an overlap. */
static void separate_by_depth(pipeline *pipe, solid_test *test) {
    solid_cache *cache = test->cache;
    const uint32_t hint = cache->hint, first = hint == HINT_FACE_B;
    const bool at_face = hint == HINT_FACE_A || hint == HINT_FACE_B;
    const bool resumed = at_face || hint == HINT_EDGES;
    depth_search search;
    begin_depth_search(&search, test);
    if (at_face) {
        search.sides[first].probes[1] = v3_splat(0);
        const slc_vec3 lowest = offer_face(&search, first, cache->hinted[first][0]);
        set_probes(&search.sides[first], lowest, lowest, lowest);
    } else if (resumed) {
        start_at_edges(&search);
    } else {
        start_at_points(&search);
    }
    const bool has_axis = test->gap > -INFINITY;
    const bool sure =
        has_axis && ((resumed && test->gap > 0) || search_rivals(&search, first, at_face));
    test->distance = test->gap - (test->a->radius + test->b->radius);
    const bool apart = test->distance > test->max_distance;
    cache->normal = has_axis ? test->axis : cache->normal;
    test->rung = resumed ? SLC_RUNG_RESUMED : test->rung;
    /* Cores that do not overlap may be nearest at a corner, which no axis here measures. */
    if (resumed && !apart && (!has_axis || test->gap > 0)) {
        cache->hint = HINT_AXIS;
        list_add(&pipe->gjk, test);
    } else if (!apart && (!sure || (test->b->core == CONVEX_POINT && test->gap > 0))) {
        list_add(&pipe->general, test);
    } else {
        if (test->b->core == CONVEX_POINT) {
            test->witness = v3_splat(0);
        }
        test->has_witness &= cache->hint == HINT_EDGES;
        test->witness_distance = test->gap;
        test->axis_in_b = basis_unrotate(&search.sides[0].other.rotation, test->axis);
        hand_on(pipe, test, apart);
    }
}

#endif
