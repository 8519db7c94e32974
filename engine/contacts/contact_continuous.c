/* The contacts that a continuous body will make along its displacement.
 *
 * Two shapes are swept, and the narrow phase runs where they meet. Its points then go back with
 * their bodies to the present poses. So a body that is only passed gets no contact, and one that is
 * hit gets the normal of the impact, and not that of the nearest points now. */
#include "engine/contacts/contact_worker.h"

#include <sluice/query.h>

#include <float.h>

/* A surface may turn a shape aside and into another part of itself, as in a corner. */
#define MOST_BOUNCES 3u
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

/* The manifolds with shape a moved by `gone`. */
typedef struct meeting {
    slc_vec3 gone;
    uint32_t count;
    slc_raw_manifold manifolds[MOST_MANIFOLDS];
} meeting;

static float least_distance(const slc_raw_manifold *manifold) {
    float least = INFINITY;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        least = min_f(least, manifold->points[i].distance);
    }
    return least;
}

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
        farthest = least_distance(next) > least_distance(farthest) ? next : farthest;
    }
    if (least_distance(manifold) < least_distance(farthest)) {
        *farthest = *manifold;
    }
}

static void meet_at(const contact_worker *worker, slc_shape_pair shapes, slc_vec3 gone,
                    meeting *met) {
    met->gone = gone;
    met->count = 0;
    shapes.pose_a.position = position_add(shapes.pose_a.position, gone);
    slc_window_collide_alone(worker, &shapes, keep_manifold, met);
}

/* ---- One test ---- */

typedef struct look {
    contact_worker *worker;
    shape_test *test;
    slc_shape_pair shapes; /* its `max_distance` allows for the rounding of a sweep */
    float thickness;       /* of the smaller shape */
    float sunk;            /* how deep they overlap now */
} look;

/* A body that slides on one tile has sunk a little, and its displacement has gravity in it, so it
 * meets the side of the next. A little farther on, the way out of that tile is up, and shallow. */
static bool only_skims(const look *ahead, const meeting *first, slc_vec3 direction, slc_vec3 normal,
                       meeting *later) {
    const slc_vec3 past = v3_scale(direction, LOOK_PAST * ahead->thickness);
    meet_at(ahead->worker, ahead->shapes, v3_add(first->gone, past), later);
    if (later->count != 1) {
        return false;
    }
    const float depth = -least_distance(later->manifolds);
    return depth < 0.75f * v3_dot(past, normal) &&
           depth - v3_dot(past, later->manifolds->normal) <= DEEPEST_SKIM * ahead->thickness;
}

static bool has_normal(const look *ahead, slc_vec3 normal) {
    const shape_hit *hits = ahead->worker->window->hits;
    for (uint32_t hit = ahead->test->first_hit; hit != SLC_NO_INDEX; hit = hits[hit].next) {
        if (v3_dot(hits[hit].raw.normal, normal) >= SAME_NORMAL) {
            return true;
        }
    }
    return false;
}

/* The shapes do not touch there yet, so no distance may have the solver push them apart. */
static void add_ahead(const look *ahead, const meeting *met, slc_raw_manifold manifold) {
    for (slc_raw_point *point = manifold.points; point < manifold.points + manifold.point_count;
         point++) {
        point->on_a = position_add(point->on_a, v3_negate(met->gone));
        point->distance = max_f(point->distance + v3_dot(met->gone, manifold.normal), FLT_MIN);
    }
    (void)slc_window_add_hit(ahead->worker, ahead->test, &manifold);
}

/* Takes shape a on from `gone` along `way`, and leaves in those two what a solver would. False if
 * it meets nothing. */
static bool go_to_next_impact(const look *ahead, bool is_sensor, slc_vec3 *gone, slc_vec3 *way) {
    const slc_shape_pair *shapes = &ahead->shapes;
    const float length = v3_length(*way);
    const slc_posed_shape target = {shapes->shape_b, shapes->pose_b};
    const slc_posed_shape moving = {
        shapes->shape_a, {position_add(shapes->pose_a.position, *gone), shapes->pose_a.rotation}};
    const slc_cast_path path = {.direction = v3_scale(*way, 1 / length),
                                .length = length,
                                .tolerance = SLC_DEFAULT_TOLERANCE + ahead->sunk};
    slc_cast_hit impact;
    if (!(length > 0) || !slc_geometry_sweep(&target, &moving, &path, &impact)) {
        return false;
    }
    const slc_vec3 normal = v3_negate(impact.normal);
    meeting first, later;
    *gone = v3_add_scaled(*gone, path.direction, impact.distance);
    meet_at(ahead->worker, *shapes, *gone, &first);
    const bool skims = !is_sensor && only_skims(ahead, &first, path.direction, normal, &later);
    const meeting *met = skims ? &later : &first;
    for (const slc_raw_manifold *next = met->manifolds; next < met->manifolds + met->count;
         next++) {
        if ((is_sensor || v3_dot(next->normal, path.direction) > 0) &&
            !has_normal(ahead, next->normal)) {
            add_ahead(ahead, met, *next);
        }
    }
    const slc_vec3 rest = v3_scale(path.direction, length - impact.distance);
    *way = v3_add_scaled(rest, normal, -max_f(v3_dot(rest, normal), 0));
    return true;
}

static void look_ahead(contact_worker *worker, const open_pair *pair, uint32_t index) {
    const window_scratch *window = worker->window;
    look ahead = {worker, &window->tests[index], .shapes = window->shapes[index]};
    const slc_shape *a = ahead.shapes.shape_a, *b = ahead.shapes.shape_b;
    const bool is_sensor =
        pair->causes & CAUSE_TOUCH_SENSOR ||
        (ahead.test->parts != SLC_NO_INDEX && has_sensor_child(&window->parts[ahead.test->parts]));
    /* Two convex shapes that have a contact cannot cross its plane. */
    const bool meets_once = is_sensor || !(shape_is_surface(a) || shape_is_surface(b));
    if (ahead.test->refused || !slc_shapes_supported(a, b) ||
        (meets_once && ahead.test->first_hit != SLC_NO_INDEX)) {
        return;
    }
    for (uint32_t hit = ahead.test->first_hit; hit != SLC_NO_INDEX; hit = window->hits[hit].next) {
        ahead.sunk = max_f(ahead.sunk, -least_distance(&window->hits[hit].raw));
    }
    const slc_shape *smaller =
        !shape_is_convex(b) || (shape_is_convex(a) && a->reach <= b->reach) ? a : b;
    ahead.thickness = -v3_largest(v3_negate(bounds_size(smaller->local_bounds)));
    ahead.shapes.max_distance += SLC_DEFAULT_TOLERANCE +
                                 position_rounding(ahead.shapes.pose_a.position) +
                                 1e-6f * v3_length(pair->way);
    slc_vec3 gone = {0}, way = pair->way;
    for (uint32_t left = meets_once ? 1 : MOST_BOUNCES + 1; left > 0; left--) {
        if (!go_to_next_impact(&ahead, is_sensor, &gone, &way)) {
            return;
        }
    }
}

void slc_pair_look_ahead(contact_worker *worker, const open_pair *pair) {
    for (uint32_t test = pair->tests.first; test < pair->tests.end; test++) {
        look_ahead(worker, pair, test);
    }
}
