/* Sweeps, rays and the deepest overlap, among a character's obstacles.
 *
 * A sweep is conservative advancement over all the obstacles at once: each bound says how far the
 * character can safely go, and only the obstacle whose bound gives out first is measured. That also
 * makes the result independent of the obstacles' order. */
#include "engine/character/mover.h"

/* A motion that nears a plane by less than this, for each unit of its way, runs along it. */
#define ALONG 1e-4f
#define MAX_ROUNDS 24u

SLC_INLINE float gap_at(const mover *m, obstacle *thing, slc_vec3 at) {
    return obstacle_measure(thing, &m->figure, at) - m->skin;
}

/* ---- Bounds, a lane for each obstacle ---- */

typedef struct bound_lanes {
    v4w last, face;
    fw centre_offset;
    uint32_t present; /* a bit for each lane that has an obstacle */
} bound_lanes;

SLC_INLINE bound_lanes load_bounds(const obstacle *things, uint32_t count) {
    const void *items[LANES];
    float centre_offsets[LANES];
    SLC_UNROLL
    for (uint32_t lane = 0; lane < LANES; lane++) {
        const obstacle *thing = &things[min_u32(lane, count - 1)];
        items[lane] = thing;
        centre_offsets[lane] = thing->centre_offset;
    }
    return (bound_lanes){v4w_gather(items, offsetof(obstacle, bound)),
                         v4w_gather(items, offsetof(obstacle, face_bound)), fw_load(centre_offsets),
                         (1u << min_u32(count, LANES)) - 1};
}

/* Of the first LANES obstacles, those that face a place and may be nearer to it than `distance`. */
SLC_INLINE uint32_t lanes_within(const obstacle *things, uint32_t count, slc_vec3 place,
                                 float distance) {
    const bound_lanes bounds = load_bounds(things, count);
    const v3w at = v3w_splat(place);
    const fw over_face = v3w_dot(bounds.face.v, at);
    const fw least =
        fw_max(fw_add(v3w_dot(bounds.last.v, at), bounds.last.w), fw_add(over_face, bounds.face.w));
    return bounds.present &
           mask_bits(mask_without(fw_less(least, fw_splat(distance)),
                                  fw_less(fw_add(over_face, bounds.centre_offset), fw_zero())));
}

/* ---- Contacts ---- */

SLC_INLINE void name_contact(contact *met, const obstacle *thing) {
    met->ref = thing->source->ref;
    met->sub_shape = thing->source->sub_shape;
    met->triangle = thing->triangle;
    met->material = thing->material;
}

/* Of two contacts that are otherwise equal, any fixed choice will do. */
static bool wins_tie(const obstacle *thing, uint32_t slot, uint32_t sub_shape, uint32_t triangle) {
    const obstacle_source *source = thing->source;
    if (source->ref.slot != slot) {
        return source->ref.slot < slot;
    }
    return source->sub_shape != sub_shape ? source->sub_shape < sub_shape
                                          : thing->triangle < triangle;
}

static bool is_named_by(const obstacle *thing, const contact *met) {
    return thing->triangle == met->triangle && thing->source->ref.slot == met->ref.slot &&
           thing->source->sub_shape == met->sub_shape;
}

static bool beats(const obstacle *thing, float value, const contact *best, float best_value) {
    return value < best_value || (value == best_value &&
                                  wins_tie(thing, best->ref.slot, best->sub_shape, best->triangle));
}

SLC_INLINE bool is_admitted(const mover *m, const obstacle *thing, const contact *met) {
    const obstacle_source *source = thing->source;
    if (source->is_one_way && (v3_dot(met->normal, source->solid_side) < source->min_cosine ||
                               met->gap < -m->one_way_depth)) {
        return false;
    }
    const slc_query_filter *filter = m->desc->filter;
    return !filter || !filter->post_filter || slc_mover_post_filter(m, source, met);
}

/* Makes a contact of an obstacle that has been measured at `at`. False if it does not count. */
SLC_INLINE bool take_contact(const mover *m, const obstacle *thing, slc_vec3 at, contact *met) {
    if (obstacle_faces_away(thing, at)) {
        return false;
    }
    name_contact(met, thing);
    met->way = 0;
    met->gap = bound_at(&thing->bound, at) - m->skin;
    met->point = thing->point;
    met->normal = thing->bound.normal;
    met->face = thing->is_on_face ? thing->bound.normal : slc_obstacle_edge_face(thing, m->up);
    met->is_on_face = thing->is_on_face;
    return is_admitted(m, thing, met);
}

/* ---- Sweeps ---- */

typedef struct sweep {
    slc_vec3 direction;
    float length;
    float touching; /* the gap that counts as touching where it starts */
    bool found;
    contact *hit; /* the caller's, which means nothing unless it is `found` */
    float doubt;  /* how low another obstacle's gap must be to take the hit's place */
} sweep;

static slc_vec3 place_on(const mover *m, const sweep *path, float way) {
    return v3_add_scaled(m->at, path->direction, way);
}

/* How far a bound that is exact at `way` lets the character go for certain. */
static float safe_way(const sweep *path, const obstacle *thing, float way, float gap) {
    const float approach = -v3_dot(thing->bound.normal, path->direction);
    return approach <= ALONG ? INFINITY : way + gap / approach;
}

/* The same from the start, for bounds whose normals have the product `over` with that place. */
SLC_INLINE fw first_safe_ways(const mover *m, const sweep *path, fw offsets, fw over, fw climb) {
    const fw gap = fw_sub(fw_add(over, offsets), fw_splat(m->skin)), approach = fw_negate(climb);
    const fw if_along = fw_or_zero(fw_at_most(fw_splat(-2 * m->slop), gap), fw_splat(INFINITY));
    const fw if_toward = fw_or_zero(fw_less(fw_splat(path->touching), gap), fw_div(gap, approach));
    return fw_select(fw_at_most(approach, fw_splat(ALONG)), if_along, if_toward);
}

/* Whether the character's whole line stays within the slop of the skin, as it does at the seam
 * between two flush tiles. The skin's surface bends no more sharply than its own radius, so only a
 * shallow approach leaves any doubt. */
static bool only_grazes(const mover *m, const sweep *path, const obstacle *touched, float way,
                        float gap) {
    float approach = -v3_dot(touched->bound.normal, path->direction);
    const float floor = min_f(gap + m->slop, 0) - 2 * m->slop;
    const float bend = m->skin + m->figure.body.radius;
    if (approach * approach * bend > 2 * (gap - floor)) {
        return false;
    }
    obstacle thing = *touched;
    for (uint32_t round = 0; round < MAX_ROUNDS && gap - floor > m->slop / 2; round++) {
        way += (gap - floor) / approach;
        gap = gap_at(m, &thing, place_on(m, path, way));
        approach = -v3_dot(thing.bound.normal, path->direction);
        if (approach <= ALONG) {
            return true;
        }
    }
    return false;
}

/* For an obstacle that has been measured at `way`, which is `at`, and is touched there. */
SLC_INLINE bool blocks(const mover *m, const sweep *path, const obstacle *thing, float way,
                       slc_vec3 at, contact *hit) {
    if (-v3_dot(thing->bound.normal, path->direction) <= ALONG ||
        !take_contact(m, thing, at, hit)) {
        return false;
    }
    hit->way = way;
    return thing->is_on_face || !only_grazes(m, path, thing, way, hit->gap);
}

typedef struct candidate {
    obstacle *thing;
    float way; /* it is not met before this */
    uint32_t rounds;
} candidate;

static uint32_t list_candidates(const mover *m, const sweep *path, obstacle *things, uint32_t count,
                                candidate *candidates) {
    const v3w at = v3w_splat(m->at), direction = v3w_splat(path->direction);
    uint32_t listed = 0;
    for (uint32_t first = 0; first < count; first += LANES) {
        const bound_lanes bounds = load_bounds(things + first, count - first);
        const fw over_face = v3w_dot(bounds.face.v, at), climb = v3w_dot(bounds.face.v, direction);
        const fw way = fw_max(first_safe_ways(m, path, bounds.face.w, over_face, climb),
                              first_safe_ways(m, path, bounds.last.w, v3w_dot(bounds.last.v, at),
                                              v3w_dot(bounds.last.v, direction)));
        const fw highest_centre = fw_add(fw_add(over_face, bounds.centre_offset),
                                         fw_max(fw_scale(climb, path->length), fw_zero()));
        uint32_t lanes =
            bounds.present & mask_bits(mask_without(fw_at_most(way, fw_splat(path->length)),
                                                    fw_less(highest_centre, fw_zero())));
        float ways[LANES];
        fw_store(ways, way);
        for (; lanes; lanes &= lanes - 1) {
            const uint32_t lane = lowest_bit(lanes);
            candidates[listed++] = (candidate){things + first + lane, ways[lane], 0};
        }
    }
    return listed;
}

static candidate *soonest_of(candidate *candidates, uint32_t count) {
    candidate *soonest = candidates;
    for (candidate *next = candidates + 1; next < candidates + count; next++) {
        const obstacle *best = soonest->thing;
        if (next->way < soonest->way ||
            (next->way == soonest->way && wins_tie(next->thing, best->source->ref.slot,
                                                   best->source->sub_shape, best->triangle))) {
            soonest = next;
        }
    }
    return soonest;
}

static void find_first_block(mover *m, obstacle *things, uint32_t count, void *context) {
    sweep *path = context;
    candidate candidates[OBSTACLE_CAPACITY];
    contact rival, *met = path->found ? &rival : path->hit;
    uint32_t left = list_candidates(m, path, things, count, candidates);
    while (left > 0) {
        candidate *next = soonest_of(candidates, left);
        if (path->found && !beats(next->thing, next->way, path->hit, path->hit->way)) {
            return;
        }
        const slc_vec3 at = place_on(m, path, next->way);
        const float gap = gap_at(m, next->thing, at);
        if (gap > (next->way == 0 ? path->touching : m->slop / 4) && ++next->rounds < MAX_ROUNDS) {
            next->way = safe_way(path, next->thing, next->way, gap);
        } else if (blocks(m, path, next->thing, next->way, at, met)) {
            if (path->found) {
                *path->hit = *met;
            }
            path->found = true;
            return;
        } else {
            next->way = INFINITY;
        }
        if (next->way > path->length) {
            *next = candidates[--left];
        }
    }
}

/* A face counts as a little nearer than it is, so that rounding never prefers an edge in it. */
static float rank_of(const mover *m, const contact *hit) {
    return hit->gap - (hit->is_on_face ? m->slop / 8 : 0);
}

/* Beside a seam, the edge of the next tile is touched too, and has a normal that leans. The tile
 * that the character is really against is the nearer. */
static void find_nearest_block(mover *m, obstacle *things, uint32_t count, void *context) {
    sweep *path = context;
    const float way = path->hit->way;
    const slc_vec3 at = place_on(m, path, way);
    for (uint32_t first = 0; first < count; first += LANES) {
        uint32_t lanes = lanes_within(things + first, count - first, at, path->doubt + m->skin);
        for (; lanes; lanes &= lanes - 1) {
            obstacle *thing = things + first + lowest_bit(lanes);
            contact hit;
            if (!is_named_by(thing, path->hit) && gap_at(m, thing, at) < path->doubt &&
                blocks(m, path, thing, way, at, &hit) &&
                beats(thing, rank_of(m, &hit), path->hit, rank_of(m, path->hit))) {
                *path->hit = hit;
            }
        }
    }
}

bool slc_mover_sweep(mover *m, slc_vec3 direction, float length, contact *hit) {
    sweep path;
    path.direction = direction;
    path.length = length;
    /* Less once it has moved, so that it still touches when its position has been rounded. */
    path.touching = v3_is_zero(m->at) ? m->slop : m->slop / 2;
    path.found = false;
    path.hit = hit;
    /* A long sweep for the ground seldom needs more than has been gathered. */
    if (m->near.is_complete) {
        find_first_block(m, m->near.obstacles, m->near.count, &path);
    }
    slc_vec3 stop = place_on(m, &path, path.found ? hit->way : length);
    if (!mover_has_gathered(m, stop)) {
        const slc_vec3 end = place_on(m, &path, length);
        path.found = false;
        slc_mover_visit_touchable(m, &m->at, &end, find_first_block, &path);
        stop = place_on(m, &path, path.found ? hit->way : length);
    }
    if (path.found && !hit->is_on_face) {
        path.doubt = hit->gap + m->slop / 8;
        slc_mover_visit_touchable(m, &stop, &stop, find_nearest_block, &path);
    }
    m->at = stop;
    return path.found;
}

/* ---- Overlaps ---- */

typedef struct depth_search {
    float limit;
    bool found;
    contact *deepest;
} depth_search;

static void keep_deepest(mover *m, obstacle *things, uint32_t count, void *context) {
    depth_search *search = context;
    for (uint32_t first = 0; first < count; first += LANES) {
        uint32_t lanes =
            lanes_within(things + first, count - first, m->at, search->limit + m->skin);
        for (; lanes; lanes &= lanes - 1) {
            obstacle *thing = things + first + lowest_bit(lanes);
            contact met;
            if (gap_at(m, thing, m->at) < search->limit && take_contact(m, thing, m->at, &met) &&
                (!search->found ||
                 beats(thing, rank_of(m, &met), search->deepest, rank_of(m, search->deepest)))) {
                search->found = true;
                *search->deepest = met;
            }
        }
    }
}

bool slc_mover_find_deepest(mover *m, float limit, contact *deepest) {
    depth_search search = {.limit = limit, .deepest = deepest};
    if (mover_has_gathered(m, m->at)) {
        keep_deepest(m, m->near.obstacles, m->near.count, &search);
    } else {
        slc_mover_visit_touchable(m, &m->at, &m->at, keep_deepest, &search);
    }
    return search.found;
}

/* ---- Rays ---- */

typedef struct ray_search {
    probe_ray ray;
    bool found;
    contact *hit;
} ray_search;

static void keep_nearest_on_ray(mover *m, obstacle *things, uint32_t count, void *context) {
    ray_search *search = context;
    for (const obstacle *thing = things; thing < things + count; thing++) {
        float way;
        slc_vec3 normal;
        if (!slc_obstacle_cast_ray(thing, &search->ray, &way, &normal) ||
            (search->found && !beats(thing, way, search->hit, search->hit->way))) {
            continue;
        }
        contact met = {.way = way};
        name_contact(&met, thing);
        met.point = v3_add_scaled(search->ray.origin, search->ray.direction, way);
        met.normal = met.face = normal;
        met.is_on_face = way > 0;
        if (is_admitted(m, thing, &met)) {
            search->found = true;
            *search->hit = met;
        }
    }
}

bool slc_mover_cast_ray(mover *m, slc_vec3 origin, slc_vec3 direction, float length, contact *hit) {
    ray_search search = {.ray = {origin, direction, length, m->slop / 4}, .hit = hit};
    const aabb box =
        bounds_include((aabb){origin, origin}, v3_add_scaled(origin, direction, length));
    slc_mover_visit_in(m, bounds_inflate(box, m->slop), keep_nearest_on_ray, &search);
    return search.found;
}

/* ---- The host's list ---- */

void slc_mover_report(mover *m, const contact *hit, slc_vec3 rest) {
    if (!m->desc->hits) {
        return;
    }
    slc_hit shown = slc_mover_describe(m, hit);
    shown.depth = max_f(-v3_dot(rest, hit->normal), 0);
    /* One wall is met again in each stride, and in a corner more than once in the same one. */
    for (slc_hit *earlier = m->desc->hits; earlier < m->desc->hits + m->result->hit_count;
         earlier++) {
        if (earlier->body.id == shown.body.id && earlier->sub_shape == shown.sub_shape &&
            v3_dot(earlier->normal, shown.normal) > 0.99f) {
            earlier->depth = max_f(earlier->depth, shown.depth);
            return;
        }
    }
    if (m->result->hit_count < m->desc->hit_capacity) {
        m->desc->hits[m->result->hit_count++] = shown;
    } else {
        m->result->overflow = true;
    }
}
