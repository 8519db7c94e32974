/* The contacts that a continuous body will make along its displacement.
 *
 * Two shapes are swept, and the narrow phase runs where they meet. Its points then go back with
 * their bodies to the present poses. So a body that is only passed gets no contact, and one that is
 * hit gets the normal of the impact, and not that of the nearest points now.
 *
 * The straight way goes on through what it hits, and would meet the buried sides of a floor's other
 * tiles and miss the wall beyond them. So the body is followed as it will slide, on its *course*,
 * among all the pair's triangles or children, and the tiles beside them. */
#include "engine/contacts/contact_worker.h"

#include <sluice/query.h>

#include <float.h>

/* Enough for a seam, the three sides of a corner, and one to spare. */
#define MOST_IMPACTS 5u
/* As shares of the smaller shape's thickness: how much farther a shape is taken to see whether it
 * only skims, and how deep a skim may be. */
#define LOOK_PAST 0.25f
#define DEEPEST_SKIM 0.05f
#define SAME_NORMAL 0.999f
#define MOST_MANIFOLDS 8u

static slc_vec3 displacement_of(const contact_worker *worker, uint32_t slot) {
    return version_flags(worker->version)[slot] & BODY_STRETCHED
               ? slc_store_get_displacement(worker->stage->inputs.step->store, slot)
               : v3_splat(0);
}

slc_vec3 slc_pair_way_ahead(const contact_worker *worker, slc_pair bodies) {
    const uint32_t a = slc_body_get_slot(bodies.a), b = slc_body_get_slot(bodies.b);
    return v3_sub(displacement_of(worker, a), displacement_of(worker, b));
}

/* ---- The narrow phase, somewhere ahead ---- */

/* The manifolds once shape a has `gone` this far, as seen from b. The scenery stays in its place.
 */
typedef struct meeting {
    slc_vec3 gone;
    uint32_t count;
    slc_raw_manifold manifolds[MOST_MANIFOLDS];
} meeting;

/* When there are too many, the farthest goes. */
static void keep_manifold(const slc_narrowphase_batch *batch, uint32_t pair,
                          const slc_raw_manifold *manifold) {
    meeting *met = batch->sink;
    if (pair != 0 || !manifold || manifold->point_count - 1 >= SLC_MAX_MANIFOLD_POINTS) {
        return;
    }
    if (met->count < MOST_MANIFOLDS) {
        met->manifolds[met->count++] = *manifold;
        return;
    }
    slc_raw_manifold *farthest = met->manifolds;
    for (slc_raw_manifold *next = farthest + 1; next < met->manifolds + met->count; next++) {
        farthest = raw_least_distance(next) > raw_least_distance(farthest) ? next : farthest;
    }
    if (raw_least_distance(manifold) < raw_least_distance(farthest)) {
        *farthest = *manifold;
    }
}

/* ---- One impact ---- */

/* A straight part of shape a's way. */
typedef struct leg {
    slc_vec3 start, direction;
    float length;
} leg;

/* Where the course was turned. The point is on the scenery, as that stands now. */
typedef struct turning {
    slc_vec3 normal;
    slc_position point;
} turning;

typedef struct look {
    contact_worker *worker;
    const open_pair *pair;
    float tolerance;   /* of its sweeps, which pass what the bodies are sunk in already */
    bool scenery_is_a; /* which of the two has the seams */
    uint32_t turning_count;
    turning turnings[MOST_IMPACTS];
} look;

typedef struct impact {
    bool found;
    shape_test *test; /* null for a tile of another pair */
    slc_shape_pair shapes;
    slc_cast_hit hit;
} impact;

static leg leg_along(slc_vec3 start, slc_vec3 way) {
    const float length = v3_length(way);
    return (leg){start, length > 0 ? v3_scale(way, 1 / length) : way, length};
}

/* Whether the shapes meet, and sooner than `first`, whose place they then take. */
static bool sweep_shapes(const look *ahead, const leg *along, const slc_shape_pair *shapes,
                         shape_test *test, impact *first) {
    const slc_posed_shape target = {shapes->shape_b, shapes->pose_b};
    const slc_posed_shape moving = {
        shapes->shape_a,
        {position_add(shapes->pose_a.position, along->start), shapes->pose_a.rotation}};
    const slc_cast_path path = {.direction = along->direction,
                                .length = first->found ? first->hit.distance : along->length,
                                .tolerance = ahead->tolerance};
    slc_cast_hit hit = {0};
    if (!slc_shapes_supported(shapes->shape_a, shapes->shape_b) ||
        !slc_geometry_sweep(&target, &moving, &path, &hit) ||
        (first->found && hit.distance >= first->hit.distance)) {
        return false;
    }
    *first = (impact){true, test, *shapes, hit};
    return true;
}

static float thickness_of_smaller(const slc_shape_pair *shapes) {
    const slc_shape *a = shapes->shape_a, *b = shapes->shape_b;
    const bool is_a = !shape_is_convex(b) || (shape_is_convex(a) && a->reach <= b->reach);
    return v3_smallest(bounds_size((is_a ? a : b)->local_bounds));
}

static void meet_at(const look *ahead, const impact *at, slc_vec3 gone, meeting *met) {
    slc_shape_pair shapes = at->shapes;
    /* This allows for the rounding of a sweep. */
    shapes.max_distance += SLC_DEFAULT_TOLERANCE + position_rounding(shapes.pose_a.position) +
                           1e-6f * v3_length(ahead->pair->way);
    slc_position *mover = ahead->scenery_is_a ? &shapes.pose_b.position : &shapes.pose_a.position;
    *mover = position_add(*mover, ahead->scenery_is_a ? v3_negate(gone) : gone);
    met->gone = gone;
    met->count = 0;
    slc_window_collide_alone(ahead->worker, &shapes, keep_manifold, met);
    for (uint32_t i = 0; i < met->count && at->test; i++) {
        slc_pair_mend_ahead(ahead->worker, ahead->pair, at->test, ahead->scenery_is_a, &shapes,
                            &met->manifolds[i]);
    }
}

/* The manifolds at an impact. Returns how deep shape a is there if it only skims, or else zero.
 *
 * A body that slides on one tile has sunk a little, and its displacement has gravity in it, so it
 * meets the side of the next. A little farther on, the way out of that tile is up, and shallow. */
static float meet(const look *ahead, const leg *along, const impact *at, bool may_skim,
                  meeting *met) {
    const slc_vec3 gone = v3_add_scaled(along->start, along->direction, at->hit.distance);
    if (may_skim) {
        const float thickness = thickness_of_smaller(&at->shapes);
        const slc_vec3 past = v3_scale(along->direction, LOOK_PAST * thickness);
        meet_at(ahead, at, v3_add(gone, past), met);
        const float depth = met->count == 1 ? -raw_least_distance(met->manifolds) : INFINITY;
        if (depth < -0.75f * v3_dot(past, at->hit.normal)) {
            const float sunk = depth - v3_dot(past, met->manifolds->normal);
            if (sunk <= DEEPEST_SKIM * thickness) {
                return max_f(sunk, FLT_MIN);
            }
        }
    }
    meet_at(ahead, at, gone, met);
    return 0;
}

static bool has_normal(const contact_worker *worker, const shape_test *test, slc_vec3 normal) {
    const shape_hit *hits = worker->window->hits;
    for (uint32_t hit = test->first_hit; hit != SLC_NO_INDEX; hit = hits[hit].next) {
        if (v3_dot(hits[hit].raw.normal, normal) >= SAME_NORMAL) {
            return true;
        }
    }
    return false;
}

/* The shapes do not touch there yet, so no distance may have the solver push them apart. */
static void add_ahead(const look *ahead, shape_test *test, slc_vec3 gone,
                      slc_raw_manifold manifold) {
    if (has_normal(ahead->worker, test, manifold.normal)) {
        return;
    }
    for (slc_raw_point *point = manifold.points; point < manifold.points + manifold.point_count;
         point++) {
        slc_position *moved = ahead->scenery_is_a ? &point->on_b : &point->on_a;
        *moved = position_add(*moved, ahead->scenery_is_a ? gone : v3_negate(gone));
        point->distance = max_f(point->distance + v3_dot(gone, manifold.normal), FLT_MIN);
    }
    (void)slc_window_add_hit(ahead->worker, test, &manifold);
}

/* ---- The course ---- */

static bool passes_through(const look *ahead, uint32_t index) {
    const window_scratch *window = ahead->worker->window;
    const uint32_t parts = window->tests[index].parts;
    return ahead->pair->response != SLC_RESPONSE_BLOCK ||
           (parts != SLC_NO_INDEX && has_sensor_child(&window->parts[parts]));
}

/* Two convex shapes that have a contact cannot cross its plane, and need no other. */
static bool wants_more(const shape_test *test, const slc_shape_pair *shapes) {
    return test->first_hit == SLC_NO_INDEX || shape_is_surface(shapes->shape_a) ||
           shape_is_surface(shapes->shape_b);
}

typedef struct tile_sweep {
    const look *ahead;
    const leg *along;
    slc_shape_pair shapes;
    bool tile_is_a;
    impact *first;
} tile_sweep;

static bool sweep_tile(const slc_shape_part *tile, void *context) {
    tile_sweep *sweep = context;
    *(sweep->tile_is_a ? &sweep->shapes.shape_a : &sweep->shapes.shape_b) = tile->shape;
    *(sweep->tile_is_a ? &sweep->shapes.pose_a : &sweep->shapes.pose_b) = tile->pose;
    impact *first = sweep->first, sooner = *first;
    /* A tie goes to the pair's own shape, and a temporary one would not outlive this call. */
    sooner.hit.distance -= first->test ? sweep->ahead->tolerance : 0;
    if (sooner.hit.distance >= 0 && !tile->shape->is_temporary &&
        sweep_shapes(sweep->ahead, sweep->along, &sweep->shapes, NULL, &sooner)) {
        *first = sooner;
    }
    return true;
}

/* If one of the pair is a tile, the others around it may turn the body first. */
static void sweep_tiles(const look *ahead, const leg *along, uint32_t index, impact *first) {
    tile_sweep sweep = {ahead, along, ahead->worker->window->shapes[index], .first = first};
    if (!slc_pair_has_tiles(ahead->worker, ahead->pair, &sweep.tile_is_a)) {
        return;
    }
    const float sign = sweep.tile_is_a ? -1 : 1;
    slc_pose pose = sweep.tile_is_a ? sweep.shapes.pose_b : sweep.shapes.pose_a;
    pose.position = position_add(pose.position, v3_scale(along->start, sign));
    const slc_bounds region = slc_box_stretch(
        slc_shape_bounds_at(sweep.tile_is_a ? sweep.shapes.shape_b : sweep.shapes.shape_a, &pose),
        v3_scale(along->direction, sign * (first->found ? first->hit.distance : along->length)));
    slc_pair_visit_tiles(ahead->worker, ahead->pair, index, &region, sweep_tile, &sweep);
}

/* Tiles are looked at only once the pair's own shapes are known to be in the way. */
static impact first_impact(const look *ahead, const leg *along, bool has_met) {
    window_scratch *window = ahead->worker->window;
    const index_range tests = ahead->pair->tests;
    impact first = {0};
    for (uint32_t i = tests.first; i < tests.end; i++) {
        if (!window->tests[i].refused && !passes_through(ahead, i)) {
            (void)sweep_shapes(ahead, along, &window->shapes[i], &window->tests[i], &first);
        }
    }
    if (first.found || has_met) {
        sweep_tiles(ahead, along, first.test ? (uint32_t)(first.test - window->tests) : tests.first,
                    &first);
    }
    return first;
}

static slc_position on_scenery(const look *ahead, const slc_raw_point *point) {
    return ahead->scenery_is_a ? point->on_a : point->on_b;
}

/* Whether a manifold that the straight way meets leaves the course alone: it holds back no part of
 * that, and is no edge in a surface that the course slides over. */
static bool is_harmless(const look *ahead, const meeting *met, const slc_raw_manifold *manifold,
                        slc_vec3 end) {
    const slc_position point = on_scenery(ahead, manifold->points);
    const float slack = ahead->tolerance + position_rounding(point);
    for (const turning *at = ahead->turnings; at < ahead->turnings + ahead->turning_count; at++) {
        if (v3_dot(at->normal, manifold->normal) < 1 - 1e-5f &&
            fabsf(v3_dot(at->normal, position_offset(at->point, point))) <= 2 * slack) {
            return false;
        }
    }
    return v3_dot(manifold->normal, v3_sub(end, met->gone)) <= raw_least_distance(manifold) + slack;
}

/* Gives each test that has no contact yet the one that it meets on a leg. With the course's `end`
 * it takes the tests that block, and without it the others. */
static void meet_on_leg(const look *ahead, const leg *along, const slc_vec3 *end) {
    window_scratch *window = ahead->worker->window;
    for (uint32_t i = ahead->pair->tests.first; i < ahead->pair->tests.end; i++) {
        shape_test *test = &window->tests[i];
        impact at = {0};
        if (test->first_hit == SLC_NO_INDEX && !test->refused && passes_through(ahead, i) == !end) {
            (void)sweep_shapes(ahead, along, &window->shapes[i], test, &at);
        }
        meeting met;
        met.count = 0;
        if (at.found) {
            (void)meet(ahead, along, &at, end, &met);
        }
        for (const slc_raw_manifold *next = met.manifolds; next < met.manifolds + met.count;
             next++) {
            if (!end || (v3_dot(next->normal, along->direction) > 0 &&
                         is_harmless(ahead, &met, next, *end))) {
                add_ahead(ahead, test, met.gone, *next);
            }
        }
    }
}

/* What is left of a way along a plane, and along its crease with the last if it leads into that. */
static slc_vec3 slide_along(slc_vec3 way, slc_vec3 normal, slc_vec3 last_normal) {
    const slc_vec3 slid = v3_add_scaled(way, normal, -max_f(v3_dot(way, normal), 0));
    const slc_vec3 crease = v3_cross(normal, last_normal);
    const float squared = v3_length_squared(crease);
    return v3_dot(slid, last_normal) > 0 && squared > 1e-6f
               ? v3_scale(crease, v3_dot(way, crease) / squared)
               : slid;
}

/* Adds an impact's manifolds, and turns the leg as the solver will. False if the narrow phase sees
 * nothing there. */
static bool take_impact(look *ahead, leg *along, const impact *at) {
    meeting met;
    const float skim = meet(ahead, along, at, !at->hit.started_inside, &met);
    const bool adds = at->test && wants_more(at->test, &at->shapes);
    for (uint32_t i = 0; i < met.count && adds; i++) {
        if (v3_dot(met.manifolds[i].normal, along->direction) > 0) {
            add_ahead(ahead, at->test, met.gone, met.manifolds[i]);
        }
    }
    along->start = v3_add_scaled(along->start, along->direction, at->hit.distance);
    if (met.count == 0) {
        return false;
    }
    /* A lone manifold's normal is truer than that of a sweep, which ends with no gap to go by. */
    const slc_vec3 normal = met.count == 1 ? met.manifolds->normal : v3_negate(at->hit.normal);
    const slc_vec3 last_normal =
        ahead->turning_count ? ahead->turnings[ahead->turning_count - 1].normal : v3_splat(0);
    ahead->turnings[ahead->turning_count++] =
        (turning){normal, on_scenery(ahead, met.manifolds->points)};
    /* Lifted out of one tile, it passes over the rest. */
    const float depth = (at->hit.started_inside ? at->hit.depth : skim) + SLC_DEFAULT_TOLERANCE / 2;
    const slc_vec3 rest = v3_scale(along->direction, along->length - at->hit.distance);
    *along = leg_along(v3_add_scaled(along->start, normal, -depth),
                       slide_along(rest, normal, last_normal));
    return true;
}

/* Follows shape a as a solver would slide it, and returns where it ends. */
static slc_vec3 follow_course(look *ahead, bool *has_met) {
    leg along = leg_along(v3_splat(0), ahead->pair->way);
    while (ahead->turning_count < MOST_IMPACTS && along.length > 0) {
        const impact at = first_impact(ahead, &along, *has_met);
        meet_on_leg(ahead,
                    &(leg){along.start, along.direction, at.found ? at.hit.distance : along.length},
                    NULL);
        if (!at.found) {
            return v3_add_scaled(along.start, along.direction, along.length);
        }
        *has_met = true;
        if (!take_impact(ahead, &along, &at)) {
            break;
        }
    }
    return along.start;
}

static bool has_scenery_first(const contact_worker *worker, const open_pair *pair) {
    bool is_a;
    if (slc_pair_has_tiles(worker, pair, &is_a)) {
        return is_a;
    }
    const world_version *version = worker->version;
    return version_shapes(version)[slc_body_get_slot(pair->bodies.a)]->reach >
           version_shapes(version)[slc_body_get_slot(pair->bodies.b)]->reach;
}

void slc_pair_look_ahead(contact_worker *worker, const open_pair *pair) {
    const window_scratch *window = worker->window;
    const uint32_t first = pair->tests.first, count = pair->tests.end - first;
    if (count == 0 || (count == 1 && !wants_more(&window->tests[first], &window->shapes[first]))) {
        return;
    }
    look ahead = {worker, pair, SLC_DEFAULT_TOLERANCE,
                  .scenery_is_a = has_scenery_first(worker, pair)};
    for (uint32_t i = first; i < pair->tests.end; i++) {
        for (uint32_t hit = window->tests[i].first_hit;
             hit != SLC_NO_INDEX && !passes_through(&ahead, i); hit = window->hits[hit].next) {
            ahead.tolerance =
                max_f(ahead.tolerance,
                      SLC_DEFAULT_TOLERANCE - raw_least_distance(&window->hits[hit].raw));
        }
    }
    bool has_met = false;
    const slc_vec3 end = follow_course(&ahead, &has_met);
    /* The course cannot know that a listener will drop a contact, or that the body will turn about
     * one. So the rest of what lies straight ahead is kept too, where it leaves the course alone.
     */
    if (has_met) {
        const leg straight = leg_along(v3_splat(0), pair->way);
        meet_on_leg(&ahead, &straight, &end);
    }
}
