/* Sweeps, rays and the deepest overlap, among a character's obstacles.
 *
 * A sweep is conservative advancement over all the obstacles at once: each bound says how far the
 * character can safely go, and only the obstacle whose bound gives out first is measured. That also
 * makes the result independent of the obstacles' order. */
#include "engine/character/mover.h"

/* A motion that nears a plane by less than this, for each unit of its way, runs along it. */
#define ALONG 1e-4f
#define MAX_ROUNDS 24u

static float gap_at(const mover *m, obstacle *thing, slc_vec3 at) {
    return slc_obstacle_measure(thing, &m->figure, m->centre, at) - m->skin;
}

SLC_INLINE bool is_behind(const mover *m, const obstacle *thing, slc_vec3 at) {
    return thing->kind == OBSTACLE_TRIANGLE && !thing->source->is_two_sided &&
           height_over(thing->face, v3_add(at, m->centre)) < 0;
}

static contact contact_with(const obstacle *thing) {
    return (contact){.ref = thing->source->ref,
                     .sub_shape = thing->source->sub_shape,
                     .triangle = thing->triangle,
                     .material = thing->material};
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

static bool beats(const obstacle *thing, float value, const contact *best, float best_value) {
    return value < best_value || (value == best_value &&
                                  wins_tie(thing, best->ref.slot, best->sub_shape, best->triangle));
}

static bool is_admitted(const mover *m, const obstacle *thing, const contact *met) {
    const obstacle_source *source = thing->source;
    if (source->is_one_way && (v3_dot(met->normal, source->solid_side) < source->min_cosine ||
                               met->gap < -m->one_way_depth)) {
        return false;
    }
    const slc_query_filter *filter = m->desc->filter;
    return !filter || !filter->post_filter || slc_mover_post_filter(m, source, met);
}

/* Makes a contact of an obstacle that has been measured at `at`. False if it does not count. */
static bool take_contact(const mover *m, const obstacle *thing, slc_vec3 at, contact *met) {
    if (is_behind(m, thing, at)) {
        return false;
    }
    *met = contact_with(thing);
    met->gap = bound_at(&thing->bound, at) - m->skin;
    met->point = thing->point;
    met->normal = thing->bound.normal;
    met->face = slc_obstacle_face_normal(thing, m->up);
    met->is_on_face = thing->is_on_face;
    return is_admitted(m, thing, met);
}

/* ---- Sweeps ---- */

typedef struct sweep {
    slc_vec3 direction;
    float length;
    bool found;
    contact hit;
    float doubt; /* how low another obstacle's gap must be to take the hit's place */
} sweep;

static slc_vec3 place_on(const mover *m, const sweep *path, float way) {
    return v3_add_scaled(m->at, path->direction, way);
}

/* Less once the character has moved, so that it still touches when its position has been rounded.
 */
static float touching_gap(const mover *m) {
    return v3_is_zero(m->at) ? m->slop : m->slop / 2;
}

/* How far a bound lets the character go for certain, given that it can go `way`. */
SLC_INLINE float safe_way(const mover *m, const sweep *path, const distance_bound *bound,
                          float way) {
    const float gap = bound_at(bound, place_on(m, path, way)) - m->skin;
    const float approach = -v3_dot(bound->normal, path->direction);
    if (approach <= ALONG) {
        return gap >= -2 * m->slop ? INFINITY : way;
    }
    return gap <= (way == 0 ? touching_gap(m) : 0) ? way : way + gap / approach;
}

/* Whether the character's whole line stays within the slop of the skin, as it does at the seam
 * between two flush tiles. The skin's surface bends no more sharply than its own radius, so only a
 * shallow approach leaves any doubt. */
static bool only_grazes(const mover *m, const sweep *path, const obstacle *touched, float way,
                        float gap) {
    float approach = -v3_dot(touched->bound.normal, path->direction);
    const float floor = min_f(gap + m->slop, 0) - 2 * m->slop;
    const float bend = m->skin + m->figure.radius;
    if (touched->is_on_face || approach * approach * bend > 2 * (gap - floor)) {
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

/* For an obstacle that has been measured at `way`, and is touched there. */
static bool blocks(const mover *m, const sweep *path, const obstacle *thing, float way,
                   contact *hit) {
    if (-v3_dot(thing->bound.normal, path->direction) <= ALONG ||
        !take_contact(m, thing, place_on(m, path, way), hit)) {
        return false;
    }
    hit->way = way;
    return !only_grazes(m, path, thing, way, hit->gap);
}

typedef struct candidate {
    obstacle *thing;
    float way; /* it is not met before this */
    uint32_t rounds;
} candidate;

static uint32_t list_candidates(const mover *m, const sweep *path, obstacle *things, uint32_t count,
                                candidate *candidates) {
    const slc_vec3 end = place_on(m, path, path->length);
    uint32_t listed = 0;
    for (obstacle *thing = things; thing < things + count; thing++) {
        float way = safe_way(m, path, &thing->bound, 0);
        if (way > path->length || (is_behind(m, thing, m->at) && is_behind(m, thing, end))) {
            continue;
        }
        way = max_f(way, safe_way(m, path, &thing->face_bound, 0));
        if (way <= path->length) {
            candidates[listed++] = (candidate){thing, way, 0};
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
    uint32_t left = list_candidates(m, path, things, count, candidates);
    while (left > 0) {
        candidate *next = soonest_of(candidates, left);
        if (path->found && !beats(next->thing, next->way, &path->hit, path->hit.way)) {
            return;
        }
        const float gap = gap_at(m, next->thing, place_on(m, path, next->way));
        contact hit;
        if (gap > (next->way == 0 ? touching_gap(m) : m->slop / 4) && ++next->rounds < MAX_ROUNDS) {
            next->way = safe_way(m, path, &next->thing->bound, next->way);
        } else if (blocks(m, path, next->thing, next->way, &hit)) {
            path->found = true;
            path->hit = hit;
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
    const float way = path->hit.way;
    const slc_vec3 at = place_on(m, path, way);
    for (obstacle *thing = things; thing < things + count; thing++) {
        const float least = max_f(bound_at(&thing->bound, at), bound_at(&thing->face_bound, at));
        contact hit;
        if (least - m->skin < path->doubt && !is_behind(m, thing, at) &&
            gap_at(m, thing, at) < path->doubt && blocks(m, path, thing, way, &hit) &&
            beats(thing, rank_of(m, &hit), &path->hit, rank_of(m, &path->hit))) {
            path->hit = hit;
        }
    }
}

/* How far it can go without leaving the range of its surroundings. */
static float way_in_range(const mover *m, slc_vec3 direction) {
    float way = INFINITY;
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float rate = v3_axis(direction, axis);
        const float limit = v3_axis(rate > 0 ? m->near.range.max : m->near.range.min, axis);
        way = rate == 0 ? way : min_f(way, (limit - v3_axis(m->at, axis)) / rate);
    }
    return way;
}

static void sweep_for(mover *m, sweep *path, float length) {
    path->length = length;
    const slc_vec3 end = place_on(m, path, length);
    slc_mover_visit_touchable(m, &m->at, &end, find_first_block, path);
}

bool slc_mover_sweep(mover *m, slc_vec3 direction, float length, contact *hit) {
    sweep path;
    path.direction = direction;
    path.found = false;
    /* A long sweep for the ground seldom needs more than has been gathered. */
    if (!box_holds(&m->near.range, place_on(m, &path, length))) {
        sweep_for(m, &path, clamp_f(0.99f * way_in_range(m, direction), 0, length));
    }
    if (!path.found) {
        sweep_for(m, &path, length);
    }
    const slc_vec3 stop = place_on(m, &path, path.found ? path.hit.way : length);
    if (path.found && !path.hit.is_on_face) {
        path.doubt = path.hit.gap + m->slop / 8;
        slc_mover_visit_touchable(m, &stop, &stop, find_nearest_block, &path);
    }
    m->at = stop;
    if (path.found) {
        *hit = path.hit;
    }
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
    for (obstacle *thing = things; thing < things + count; thing++) {
        contact met;
        if (bound_at(&thing->bound, m->at) - m->skin < search->limit &&
            !is_behind(m, thing, m->at) && gap_at(m, thing, m->at) < search->limit &&
            take_contact(m, thing, m->at, &met) &&
            (!search->found ||
             beats(thing, rank_of(m, &met), search->deepest, rank_of(m, search->deepest)))) {
            search->found = true;
            *search->deepest = met;
        }
    }
}

bool slc_mover_find_deepest(mover *m, float limit, contact *deepest) {
    depth_search search = {.limit = limit, .deepest = deepest};
    slc_mover_visit_touchable(m, &m->at, &m->at, keep_deepest, &search);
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
        contact met = contact_with(thing);
        met.way = way;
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
