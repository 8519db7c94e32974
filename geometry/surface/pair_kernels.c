/* Measures and sweeps a convex shape against the triangles of a packet. */
#include "geometry/surface/pair_kernels.h"

/* A normal is trusted if the sine between the two edges that give it is at least this. */
#define LEAST_SINE 0.05f
/* And the direction to a core, if that is this share of the triangle's coordinates away. */
#define LEAST_CLEARANCE 1e-3f
/* A gap that counts as closed, as a share of those coordinates. */
#define ARRIVED 4e-7f
#define MOST_ROUNDS 16u
#define ALL_LANES ((1u << LANES) - 1)

typedef struct triangle_lanes {
    v3w corners[3], edges[3];
    fw lengths_squared[3];
    v3w normal;
    lane_mask has_normal;
    fw magnitude; /* of the coordinates */
} triangle_lanes;

/* Edges come from the stored corners, so a normal does not depend on where the body is. The longest
 * edge is left out of it, since the other two then make the widest angle. */
SLC_INLINE void load_triangles(const surface_pair *pair, const triangle_packet *packet,
                               uint32_t first, triangle_lanes *t) {
    t->magnitude = fw_splat(pair->body.shape->reach);
    SLC_UNROLL
    for (uint32_t i = 0; i < 3; i++) {
        const v3w corner = groups_load(&packet->corners[i], first);
        t->corners[i] = v3w_sub(corner, v3w_splat(pair->offset));
        t->edges[i] = v3w_sub(groups_load(&packet->corners[next_corner(i)], first), corner);
        t->lengths_squared[i] = v3w_length_squared(t->edges[i]);
        t->magnitude = fw_max(v3w_largest(v3w_abs(t->corners[i])), t->magnitude);
    }
    const fw *squares = t->lengths_squared;
    /* The edges sum to zero, so the reversed third can stand in for either of the others. */
    const v3w third = v3w_negate(t->edges[2]);
    const lane_mask first_is_longest = fw_less(fw_max(squares[1], squares[2]), squares[0]);
    const lane_mask second_is_longest = fw_less(fw_max(squares[0], squares[2]), squares[1]);
    const v3w area = v3w_cross(v3w_select(first_is_longest, third, t->edges[0]),
                               v3w_select(second_is_longest, third, t->edges[1]));
    const v3w three = {squares[0], squares[1], squares[2]};
    const fw middle = fw_max(fw_min(three.x, three.y), fw_min(fw_max(three.x, three.y), three.z));
    const fw least_area = fw_scale(fw_mul(v3w_smallest(three), middle), LEAST_SINE * LEAST_SINE);
    const fw squared = v3w_length_squared(area), length = fw_sqrt(squared);
    t->has_normal = mask_and(fw_less(fw_max(least_area, fw_splat(1e-30f)), squared),
                             fw_less(squared, fw_splat(1e30f)));
    /* Divided, so that a level triangle's normal is exactly 1 long. */
    t->normal = (v3w){fw_div(area.x, length), fw_div(area.y, length), fw_div(area.z, length)};
}

/* ---- Spheres and capsules ---- */

/* A segment about the origin, and what does not change while it moves. A sphere's has no length. */
typedef struct segment_lanes {
    bool is_point;
    v3w axis;
    fw half;
    fw rise;       /* of the axis along the normal */
    v3w inward[3]; /* as long as their edges */
    fw along[3];   /* each edge along the axis */
    v3w across[3]; /* the rest of each edge, over its squared length */
    fw inverse_squares[3];
} segment_lanes;

SLC_INLINE void prepare_segment(const surface_pair *pair, bool is_point, const triangle_lanes *t,
                                segment_lanes *s) {
    s->is_point = is_point;
    s->axis = v3w_splat(pair->body.frame.rotation.y);
    s->half = fw_splat(is_point ? 0 : pair->body.shape->half_size.y);
    s->rise = v3w_dot(s->axis, t->normal);
    SLC_UNROLL
    for (uint32_t i = 0; i < 3; i++) {
        s->inward[i] = v3w_cross(t->normal, t->edges[i]);
        s->inverse_squares[i] = fw_div(fw_splat(1), t->lengths_squared[i]);
        s->along[i] = v3w_dot(t->edges[i], s->axis);
        const v3w across = v3w_sub(t->edges[i], v3w_scale(s->axis, s->along[i]));
        const fw squared = fw_max(v3w_length_squared(across), fw_splat(1e-30f));
        s->across[i] = v3w_scale(across, fw_div(fw_splat(1), squared));
    }
}

typedef struct nearest_lanes {
    v3w to_core; /* from the triangle's nearest point */
    fw on_axis;  /* where on the segment that ends */
    fw squared;
    fw share; /* of the way along its edge */
    lane_mask on_face, on_second, on_third;
} nearest_lanes;

/* The nearest points of two lines, clamped in turn to each segment. */
SLC_INLINE nearest_lanes nearest_on_edge(const triangle_lanes *t, const segment_lanes *s,
                                         uint32_t i, v3w from_corner) {
    const fw zero = fw_zero(), one = fw_splat(1), ahead = v3w_dot(from_corner, t->edges[i]);
    nearest_lanes found = {.on_axis = zero};
    if (s->is_point) {
        found.share = fw_clamp(fw_mul(ahead, s->inverse_squares[i]), zero, one);
    } else {
        const fw level = v3w_dot(from_corner, s->axis);
        const v3w beside = v3w_sub(from_corner, v3w_scale(s->axis, level));
        fw share = fw_clamp(v3w_dot(beside, s->across[i]), zero, one);
        const fw on_axis = fw_limit(fw_sub(fw_mul(share, s->along[i]), level), s->half);
        share = fw_mul(fw_add_product(ahead, on_axis, s->along[i]), s->inverse_squares[i]);
        found.share = fw_clamp(share, zero, one);
        found.on_axis = fw_limit(fw_sub(fw_mul(found.share, s->along[i]), level), s->half);
        from_corner = v3w_add_scaled(from_corner, s->axis, found.on_axis);
    }
    found.to_core = v3w_sub(from_corner, v3w_scale(t->edges[i], found.share));
    found.squared = v3w_length_squared(found.to_core);
    return found;
}

SLC_INLINE void keep_where(lane_mask mask, const nearest_lanes *other, nearest_lanes *best) {
    best->to_core = v3w_select(mask, other->to_core, best->to_core);
    best->on_axis = fw_select(mask, other->on_axis, best->on_axis);
    best->squared = fw_select(mask, other->squared, best->squared);
    best->share = fw_select(mask, other->share, best->share);
}

/* The face is nearest if it lies under the segment's point that is nearest to its plane. From any
 * other point over the face, the segment comes nearer until it crosses an edge. */
SLC_INLINE nearest_lanes find_nearest(const triangle_lanes *t, const segment_lanes *s, v3w centre) {
    const v3w from[3] = {v3w_sub(centre, t->corners[0]), v3w_sub(centre, t->corners[1]),
                         v3w_sub(centre, t->corners[2])};
    nearest_lanes best = nearest_on_edge(t, s, 0, from[0]);
    const nearest_lanes second = nearest_on_edge(t, s, 1, from[1]);
    const nearest_lanes third = nearest_on_edge(t, s, 2, from[2]);
    best.on_second = fw_less(second.squared, best.squared);
    keep_where(best.on_second, &second, &best);
    best.on_third = fw_less(third.squared, best.squared);
    keep_where(best.on_third, &third, &best);

    fw height = v3w_dot(from[0], t->normal), inset = fw_splat(INFINITY);
    nearest_lanes face = {.on_axis = fw_zero(), .share = fw_zero()};
    if (!s->is_point) {
        face.on_axis = fw_limit(fw_div(fw_negate(height), s->rise), s->half);
        height = fw_add_product(height, face.on_axis, s->rise);
    }
    SLC_UNROLL
    for (uint32_t i = 0; i < 3; i++) {
        const v3w point = s->is_point ? from[i] : v3w_add_scaled(from[i], s->axis, face.on_axis);
        inset = fw_min(inset, v3w_dot(point, s->inward[i]));
    }
    face.to_core = v3w_scale(t->normal, height);
    face.squared = fw_mul(height, height);
    best.on_face = fw_at_most(fw_zero(), inset);
    keep_where(best.on_face, &face, &best);
    return best;
}

SLC_INLINE lane_mask is_trusted(const triangle_lanes *t, fw core_distance) {
    return mask_and(t->has_normal, fw_less(fw_scale(t->magnitude, LEAST_CLEARANCE), core_distance));
}

SLC_INLINE v3w unit_to_core(const triangle_lanes *t, const nearest_lanes *nearest, fw length) {
    return v3w_select(nearest->on_face,
                      v3w_times_sign(t->normal, v3w_dot(nearest->to_core, t->normal)),
                      v3w_scale(nearest->to_core, fw_div(fw_splat(1), length)));
}

/* Where a surface bends gently, a core that crosses a triangle at a slant is nearer to the next
 * one, so only its ends matter. */
SLC_INLINE uint32_t lanes_under_core(const triangle_lanes *t, const segment_lanes *s, fw bends) {
    const fw least = fw_scale(fw_mul(t->magnitude, t->magnitude), -16 * PROBE_ROUNDING);
    fw ends[2] = {fw_splat(INFINITY), fw_splat(INFINITY)}, any = ends[0];
    SLC_UNROLL
    for (uint32_t i = 0; i < 3; i++) {
        const fw reach = fw_mul(v3w_dot(s->axis, s->inward[i]), s->half);
        const fw level = v3w_dot(t->corners[i], s->inward[i]);
        const fw first = fw_sub(reach, level), second = fw_sub(fw_negate(reach), level);
        ends[0] = fw_min(ends[0], first);
        ends[1] = fw_min(ends[1], second);
        any = fw_min(any, fw_max(first, second));
    }
    const lane_mask slants =
        mask_and(fw_less(bends, fw_splat(1)), fw_less(fw_splat(PARALLEL_SINE), fw_abs(s->rise)));
    return mask_bits(fw_at_most(least, fw_select(slants, fw_max(ends[0], ends[1]), any)));
}

SLC_INLINE uint32_t lanes_beyond_bend(const triangle_lanes *t, v3w normals, fw bends) {
    const fw one = fw_splat(1), squared = fw_mul(bends, bends);
    return mask_bits(fw_less(fw_mul(fw_abs(v3w_dot(normals, t->normal)), fw_add(one, squared)),
                             fw_sub(one, squared)));
}

SLC_INLINE void store_vectors(vector_group *group, uint32_t first, v3w v) {
    fw_store(group->x + first, v.x);
    fw_store(group->y + first, v.y);
    fw_store(group->z + first, v.z);
}

SLC_INLINE void note_features(const nearest_lanes *nearest, uint32_t first, packet_measures *to) {
    const uint32_t face = mask_bits(nearest->on_face), third = mask_bits(nearest->on_third);
    const uint32_t second = mask_bits(nearest->on_second) & ~third;
    const uint32_t edges[3] = {ALL_LANES & ~(second | third), second, third};
    const uint32_t at_start = mask_bits(fw_at_most(nearest->share, fw_zero()));
    const uint32_t at_end = mask_bits(fw_at_most(fw_splat(1), nearest->share));
    to->on_face |= face << first;
    SLC_UNROLL
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t after = next_corner(i), before = next_corner(after);
        to->on_edge[i] |=
            ((edges[i] | (edges[after] & at_start) | (edges[before] & at_end)) & ~face) << first;
    }
}

SLC_INLINE uint32_t measure_round(const surface_pair *pair, bool is_point, const triangle_lanes *t,
                                  fw bends, uint32_t first, float max_distance,
                                  packet_measures *to) {
    segment_lanes s;
    prepare_segment(pair, is_point, t, &s);
    const nearest_lanes nearest = find_nearest(t, &s, v3w_splat(v3_splat(0)));
    const fw length = fw_sqrt(nearest.squared);
    const fw distance = fw_sub(length, fw_splat(pair->body.radius));
    const fw allowed = fw_add(fw_splat(max_distance), fw_scale(t->magnitude, 4 * PROBE_ROUNDING));
    const uint32_t near =
        ALL_LANES & ~mask_bits(mask_and(t->has_normal, fw_less(allowed, distance)));
    if (near) {
        to->exact |= mask_bits(is_trusted(t, length)) << first;
        const v3w normals = unit_to_core(t, &nearest, length);
        to->over |= lanes_under_core(t, &s, bends) << first;
        to->leaning |= lanes_beyond_bend(t, normals, bends) << first;
        note_features(&nearest, first, to);
        fw_store(to->distances + first, distance);
        store_vectors(&to->normals, first, normals);
        store_vectors(&to->points, first,
                      v3w_sub(v3w_scale(s.axis, nearest.on_axis), nearest.to_core));
    }
    return near;
}

/* The lanes whose plane a sweep may reach in time, and the way that it must go first. `reach` is
 * how far the body extends along each normal. A body that rests on a plane slides over it. */
SLC_INLINE uint32_t approach_planes(const packet_sweep *sweep, const triangle_lanes *t, fw reach,
                                    fw *way) {
    const slc_cast_path *path = &sweep->path;
    const fw height = fw_negate(v3w_dot(t->corners[0], t->normal));
    const fw front_climb = v3w_dot(v3w_splat(path->direction), t->normal);
    const fw gap = fw_sub(fw_abs(height), reach), climb = fw_times_sign(front_climb, height);
    const fw rounding = fw_scale(t->magnitude, PROBE_ROUNDING);
    const fw to_go = fw_sub(fw_sub(gap, fw_splat(path->skin)), rounding);
    *way = fw_or_zero(mask_and(t->has_normal, fw_less(climb, fw_zero())),
                      fw_max(fw_div(to_go, fw_negate(climb)), fw_zero()));
    const fw sink = fw_min(fw_scale(climb, min_f(path->length, FLT_MAX)), fw_zero());
    lane_mask passes = mask_and(fw_at_most(fw_splat(-path->tolerance), fw_add(gap, sink)),
                                fw_at_most(fw_splat(-ALONG_SLOPE), climb));
    passes = mask_and(passes, mask_or(fw_at_most(fw_zero(), climb), fw_less(to_go, fw_zero())));
    if (!path->back_faces) {
        /* What moves with a triangle's normal can only start in it, and then only from the front.
         */
        passes = mask_or(passes, mask_and(fw_less(fw_splat(2 * ALONG_SLOPE), front_climb),
                                          fw_less(height, fw_negate(rounding))));
    }
    return mask_bits(
        mask_without(fw_at_most(*way, fw_splat(*sweep->limit)), mask_and(passes, t->has_normal)));
}

static void arrive_in_order(const packet_sweep *sweep, const triangle_packet *packet,
                            uint32_t first, uint32_t lanes, const float ways[LANES]) {
    while (lanes) {
        uint32_t nearest = lowest_bit(lanes);
        for (uint32_t rest = lanes & (lanes - 1); rest; rest &= rest - 1) {
            nearest = ways[lowest_bit(rest)] < ways[nearest] ? lowest_bit(rest) : nearest;
        }
        if (ways[nearest] > *sweep->limit) {
            return;
        }
        sweep->arrive(packet, &(lane_arrival){.lane = first + nearest, .way = ways[nearest]},
                      sweep->context);
        lanes ^= 1u << nearest;
    }
}

typedef struct arrival_lanes {
    float ways[LANES], start_distances[LANES];
    vector_group points, normals;
} arrival_lanes;

static void arrive_exactly(const packet_sweep *sweep, const triangle_packet *packet, uint32_t first,
                           uint32_t lanes, const arrival_lanes *from) {
    for (; lanes; lanes &= lanes - 1) {
        const uint32_t lane = lowest_bit(lanes);
        if (from->ways[lane] <= *sweep->limit) {
            const lane_arrival arrival = {first + lane,
                                          true,
                                          from->ways[lane],
                                          from->start_distances[lane],
                                          group_get(&from->points, lane),
                                          group_get(&from->normals, lane)};
            sweep->arrive(packet, &arrival, sweep->context);
        }
    }
}

/* Conservative advancement, as in slc_convex_sweep, with each lane on a way of its own. */
SLC_INLINE void sweep_round(const packet_sweep *sweep, bool is_point, const triangle_packet *packet,
                            uint32_t first, const triangle_lanes *t) {
    const surface_pair *pair = sweep->pair;
    const fw radius = fw_splat(pair->body.radius), skin = fw_splat(sweep->path.skin);
    const fw rise = fw_abs(v3w_dot(v3w_splat(pair->body.frame.rotation.y), t->normal));
    const float half = is_point ? 0 : pair->body.shape->half_size.y;
    fw way;
    uint32_t going = packet->lanes >> first &
                     approach_planes(sweep, t, fw_add(radius, fw_scale(rise, half)), &way);
    if (!going) {
        return;
    }
    segment_lanes s;
    prepare_segment(pair, is_point, t, &s);
    const v3w direction = v3w_splat(sweep->path.direction);
    const fw closed = fw_scale(fw_add(t->magnitude, skin), ARRIVED);
    arrival_lanes arrivals;
    float least_ways[LANES];
    fw_store(least_ways, way);
    uint32_t doubted = 0;
    for (uint32_t round = 0; going && round < MOST_ROUNDS; round++) {
        const v3w centre = v3w_scale(direction, way);
        const nearest_lanes nearest = find_nearest(t, &s, centre);
        const fw length = fw_sqrt(nearest.squared), distance = fw_sub(length, radius);
        const v3w normal = unit_to_core(t, &nearest, length);
        const fw gap = fw_sub(distance, skin), approach = fw_negate(v3w_dot(normal, direction));
        if (round == 0) {
            fw_store(arrivals.start_distances, fw_select(fw_less(fw_zero(), way), skin, distance));
        }
        doubted |= going & ~mask_bits(is_trusted(t, length));
        const uint32_t arrived = going & ~doubted & mask_bits(fw_at_most(gap, closed));
        if (arrived) {
            fw_store(arrivals.ways, way);
            group_store(&arrivals.normals, normal);
            group_store(&arrivals.points,
                        v3w_sub(v3w_add_scaled(centre, s.axis, nearest.on_axis), nearest.to_core));
            arrive_exactly(sweep, packet, first, arrived, &arrivals);
        }
        way = fw_add(way, fw_div(gap, approach));
        going &=
            ~(arrived | doubted) & mask_bits(mask_and(fw_less(fw_zero(), approach),
                                                      fw_at_most(way, fw_splat(*sweep->limit))));
    }
    arrive_in_order(sweep, packet, first, doubted | going, least_ways);
}

/* ---- Boxes: the thirteen separating axes ---- */

typedef struct box_frame_lanes {
    v3w half, direction;
    fw margin;
    bool moves;
} box_frame_lanes;

/* `low` and `high` bound the triangle on an axis along which the box moves at `rate`. */
SLC_INLINE span_lanes narrow_on_axis(const box_frame_lanes *box, span_lanes span, fw low, fw high,
                                     fw reach, fw rate) {
    low = fw_sub(low, reach);
    high = fw_add(high, reach);
    if (!box->moves) {
        return (span_lanes){fw_max(offsets_gap(low, high), span.enter), span.leave};
    }
    /* An edge along an axis of the box gives an axis of next to no length, which must part nothing.
     */
    const fw inverse = fw_limit(fw_div(fw_splat(1), rate), fw_splat(FLT_MAX));
    return span_narrow(span, low, high, inverse);
}

/* The axis is across one of the box's and an edge, in the plane of the box's other two: u and v. */
SLC_INLINE span_lanes narrow_across(const box_frame_lanes *box, span_lanes span, const fw u[5],
                                    const fw v[5]) {
    enum {
        EDGE,
        START,
        TIP,
        HALF,
        DIRECTION
    };
    /* A bound on the axis's length, which only widens the margin. */
    const fw length = fw_add(fw_add(fw_abs(u[EDGE]), fw_abs(v[EDGE])), fw_splat(1e-18f));
    const fw start = fw_determinant(u[EDGE], v[START], v[EDGE], u[START]);
    const fw tip = fw_determinant(u[EDGE], v[TIP], v[EDGE], u[TIP]);
    const fw reach = fw_add_product(fw_mul(fw_abs(u[EDGE]), v[HALF]), fw_abs(v[EDGE]), u[HALF]);
    return narrow_on_axis(box, span, fw_min(start, tip), fw_max(start, tip),
                          fw_add_product(reach, length, box->margin),
                          fw_determinant(u[EDGE], v[DIRECTION], v[EDGE], u[DIRECTION]));
}

SLC_INLINE span_lanes narrow_on_face(const box_frame_lanes *box, span_lanes span, v3w heights,
                                     fw half, fw rate) {
    return narrow_on_axis(box, span, v3w_smallest(heights), v3w_largest(heights),
                          fw_add(half, box->margin), rate);
}

/* When the body's box, grown by `margin`, overlaps each triangle. `direction` is null if it stands
 * still. Each axis is tested on all three corners, so an inexact one is only less telling. */
SLC_INLINE span_lanes box_overlap_span(const surface_pair *pair, const triangle_lanes *t,
                                       float margin, const slc_vec3 *direction, float limit) {
    const basis *axes = &pair->body.frame.rotation;
    const slc_shape *shape = pair->body.shape;
    const basis_lanes turn = {v3w_splat(axes->x), v3w_splat(axes->y), v3w_splat(axes->z)};
    const box_frame_lanes box = {
        v3w_splat(shape->half_size),
        v3w_splat(direction ? basis_unrotate(axes, *direction) : v3_splat(0)),
        fw_add(fw_splat(margin + shape->radius), fw_scale(t->magnitude, 4 * PROBE_ROUNDING)),
        direction != NULL};
    v3w c[3];
    SLC_UNROLL
    for (uint32_t i = 0; i < 3; i++) {
        c[i] = v3w_sub(basisw_unrotate(&turn, t->corners[i]), v3w_splat(shape->centre));
    }
    const v3w h = box.half, d = box.direction;
    span_lanes span = {fw_zero(), fw_splat(limit)};
    span = narrow_on_face(&box, span, (v3w){c[0].x, c[1].x, c[2].x}, h.x, d.x);
    span = narrow_on_face(&box, span, (v3w){c[0].y, c[1].y, c[2].y}, h.y, d.y);
    span = narrow_on_face(&box, span, (v3w){c[0].z, c[1].z, c[2].z}, h.z, d.z);
    const v3w n = basisw_unrotate(&turn, v3w_select(t->has_normal, t->normal, turn.x));
    span = narrow_on_face(&box, span, (v3w){v3w_dot(n, c[0]), v3w_dot(n, c[1]), v3w_dot(n, c[2])},
                          v3w_dot(v3w_abs(n), h), v3w_dot(n, d));
    for (uint32_t i = 0; i < 3; i++) {
        const v3w start = c[i], e = v3w_sub(c[next_corner(i)], start);
        const v3w tip = c[next_corner(next_corner(i))];
        const fw x[5] = {e.x, start.x, tip.x, h.x, d.x}, y[5] = {e.y, start.y, tip.y, h.y, d.y};
        const fw z[5] = {e.z, start.z, tip.z, h.z, d.z};
        span = narrow_across(&box, span, x, y);
        span = narrow_across(&box, span, y, z);
        span = narrow_across(&box, span, z, x);
    }
    return span;
}

/* ---- Packets ---- */

static uint32_t measure_packet(const surface_pair *pair, const triangle_packet *packet,
                               float max_distance, packet_measures *to) {
    uint32_t near = 0;
    to->thin = to->behind = to->leaning = to->exact = to->on_face = to->over = 0;
    to->on_edge[0] = to->on_edge[1] = to->on_edge[2] = 0;
    for (uint32_t first = 0; first < PACKET_SIZE; first += LANES) {
        if (!(packet->lanes >> first & ALL_LANES)) {
            continue;
        }
        triangle_lanes t;
        load_triangles(pair, packet, first, &t);
        store_vectors(&to->face_normals, first, t.normal);
        to->thin |= (ALL_LANES ^ mask_bits(t.has_normal)) << first;
        const fw clearance = v3w_dot(t.normal, v3w_sub(v3w_splat(pair->centre), t.corners[0]));
        to->behind |= mask_bits(mask_and(t.has_normal, fw_less(clearance, fw_zero()))) << first;
        const fw bends = fw_load(packet->bends + first);
        if (pair->body.kind == CONVEX_POINT) {
            near |= measure_round(pair, true, &t, bends, first, max_distance, to) << first;
        } else if (pair->body.kind == CONVEX_SEGMENT) {
            near |= measure_round(pair, false, &t, bends, first, max_distance, to) << first;
        } else {
            const span_lanes span =
                box_overlap_span(pair, &t, clamp_f(max_distance, 0, 1e13f), NULL, 0);
            near |= mask_bits(fw_at_most(span.enter, span.leave)) << first;
        }
    }
    return near & packet->lanes;
}

static void sweep_packet(const packet_sweep *sweep, const triangle_packet *packet) {
    const surface_pair *pair = sweep->pair;
    for (uint32_t first = 0; first < PACKET_SIZE; first += LANES) {
        const uint32_t lanes = packet->lanes >> first & ALL_LANES;
        if (!lanes) {
            continue;
        }
        triangle_lanes t;
        load_triangles(pair, packet, first, &t);
        if (pair->body.kind == CONVEX_POINT) {
            sweep_round(sweep, true, packet, first, &t);
        } else if (pair->body.kind == CONVEX_SEGMENT) {
            sweep_round(sweep, false, packet, first, &t);
        } else {
            const span_lanes span =
                box_overlap_span(pair, &t, sweep->path.skin, &sweep->path.direction, *sweep->limit);
            float ways[LANES];
            fw_store(ways, span.enter);
            arrive_in_order(sweep, packet, first,
                            lanes & mask_bits(fw_at_most(span.enter, span.leave)), ways);
        }
    }
}

static uint32_t sift_packet(const surface_pair *pair, const triangle_packet *packet,
                            const triangle_sieve *sieve) {
    uint32_t kept = 0;
    for (uint32_t first = 0; first < PACKET_SIZE; first += LANES) {
        if (!(packet->lanes >> first & ALL_LANES)) {
            continue;
        }
        v3w c[3];
        SLC_UNROLL
        for (uint32_t i = 0; i < 3; i++) {
            c[i] = v3w_sub(groups_load(&packet->corners[i], first), v3w_splat(pair->offset));
        }
        const v3w xs = {c[0].x, c[1].x, c[2].x}, ys = {c[0].y, c[1].y, c[2].y},
                  zs = {c[0].z, c[1].z, c[2].z};
        const v3w low = v3w_sub((v3w){v3w_smallest(xs), v3w_smallest(ys), v3w_smallest(zs)},
                                v3w_splat(sieve->region.max));
        const v3w high = v3w_sub(v3w_splat(sieve->region.min),
                                 (v3w){v3w_largest(xs), v3w_largest(ys), v3w_largest(zs)});
        const v3w up = v3w_splat(sieve->direction);
        const fw height =
            v3w_largest((v3w){v3w_dot(c[0], up), v3w_dot(c[1], up), v3w_dot(c[2], up)});
        kept |=
            mask_bits(mask_and(fw_at_most(fw_max(v3w_largest(low), v3w_largest(high)), fw_zero()),
                               fw_less(fw_splat(sieve->height), height)))
            << first;
    }
    return kept & packet->lanes;
}

SLC_DEFINE_KERNELS(slc_pair_kernels) = {sift_packet, measure_packet, sweep_packet};
