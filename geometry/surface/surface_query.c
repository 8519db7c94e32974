/* The distance, overlap and sweep of a convex shape against a mesh or a height field. */
#include "geometry/primitives/hull.h"
#include "geometry/surface/facet_clip.h"
#include "geometry/surface/surface.h"
#include "geometry/surface/surface_pair.h"

/* A sweep runs along a plane if it sinks by no more than this for each unit of its way. */
#define ALONG_SLOPE 1e-3f

/* For a custom shape, the mean of its extremes on the diagonals of its own frame. */
static slc_vec3 inner_point(const convex *body) {
    if (body->kind == CONVEX_HULL) {
        return transform_to_outer(&body->frame, as_hull(body->shape)->inner_point);
    }
    if (body->kind != CONVEX_CUSTOM) {
        return body->frame.origin;
    }
    slc_vec3 sum = {0};
    for (uint32_t i = 0; i < 4; i++) {
        slc_vec3 diagonal = v3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i == 0 || i == 3 ? 1 : -1);
        sum = v3_add(sum, slc_convex_support(body, basis_rotate(&body->frame.rotation, diagonal)));
    }
    return v3_scale(sum, 0.25f);
}

void slc_surface_pair_init(surface_pair *pair, const slc_shape *body, const slc_pose *body_pose,
                           const slc_shape *surface, const slc_pose *surface_pose) {
    transform surface_frame = transform_from_pose(surface_pose);
    transform body_frame = transform_from_pose(body_pose);
    transform placed = transform_relative(&surface_frame, &body_frame);
    pair->surface = as_surface(surface);
    pair->offset = placed.origin;
    placed.origin = (slc_vec3){0};
    pair->body = convex_from_shape(body, &placed);
    pair->centre = inner_point(&pair->body);
    pair->region =
        bounds_pad_for_rounding(bounds_translate(slc_convex_bounds(&pair->body), pair->offset));
    pair->to_world = (transform){surface_frame.rotation, body_pose->position};
}

/* ---- Distance and overlap ---- */

typedef struct nearest_search {
    surface_pair pair;
    probe search;
    convex_separation best;
    uint32_t triangle;
} nearest_search;

/* False if the triangle's plane alone shows that it is farther than `distance`. */
static bool is_within(facet *face, const surface_pair *pair, const surface_triangle *triangle,
                      float distance) {
    facet_place(face, pair, triangle);
    facet_measure(face, pair);
    return face->gap <= distance + face->rounding;
}

static bool keep_nearest(const surface_triangle *triangle, void *context) {
    nearest_search *nearest = context;
    facet face;
    if (!is_within(&face, &nearest->pair, triangle, nearest->best.distance)) {
        return true;
    }
    convex target = facet_convex(&face);
    convex_separation found;
    if (slc_convex_separation(&nearest->pair.body, &target, nearest->best.distance, &found) &&
        (found.distance < nearest->best.distance || triangle->index < nearest->triangle)) {
        nearest->best = found;
        nearest->triangle = triangle->index;
        probe_shorten(&nearest->search, max_f(found.distance, 0));
    }
    return true;
}

static bool stop_at_overlap(const surface_triangle *triangle, void *context) {
    nearest_search *nearest = context;
    facet face;
    if (!is_within(&face, &nearest->pair, triangle, 0)) {
        return true;
    }
    convex target = facet_convex(&face);
    if (!slc_convex_overlap(&nearest->pair.body, &target)) {
        return true;
    }
    nearest->triangle = triangle->index;
    return false;
}

static bool name_triangle(const nearest_search *nearest, slc_closest_points *points) {
    if (nearest->triangle == SLC_NO_INDEX) {
        return false;
    }
    points->triangle = nearest->triangle;
    points->material_a = nearest->pair.body.shape->material;
    points->material_b = surface_material(nearest->pair.surface, nearest->triangle);
    return true;
}

bool slc_surface_closest(const slc_posed_shape *a, const slc_posed_shape *b, float max_distance,
                         slc_closest_points *closest) {
    nearest_search nearest = {.best.distance = max_distance, .triangle = SLC_NO_INDEX};
    slc_surface_pair_init(&nearest.pair, a->shape, &a->pose, b->shape, &b->pose);
    nearest.search = probe_nearest(nearest.pair.region, max_distance);
    surface_walk(nearest.pair.surface, &nearest.search, keep_nearest, &nearest);
    if (!name_triangle(&nearest, closest)) {
        return false;
    }
    const transform *to_world = &nearest.pair.to_world;
    closest->distance = nearest.best.distance;
    closest->on_a = transform_to_outer(to_world, nearest.best.on_a);
    closest->on_b = transform_to_outer(to_world, nearest.best.on_b);
    closest->normal = basis_rotate(&to_world->rotation, nearest.best.normal);
    return true;
}

bool slc_surface_overlap(const slc_posed_shape *a, const slc_posed_shape *b,
                         slc_closest_points *witness) {
    nearest_search nearest = {.triangle = SLC_NO_INDEX};
    slc_surface_pair_init(&nearest.pair, a->shape, &a->pose, b->shape, &b->pose);
    nearest.search = probe_region(nearest.pair.region);
    surface_walk(nearest.pair.surface, &nearest.search, stop_at_overlap, &nearest);
    return name_triangle(&nearest, witness);
}

/* ---- Sweeps ---- */

typedef struct sweep_search {
    surface_pair pair;
    slc_cast_path path; /* in the pair's frame */
    probe search;
    slc_cast_hit best;
    slc_cast_hit deepest; /* of the triangles that it starts in */
} sweep_search;

/* How far the body goes before it has left the triangle behind. */
static float way_past(const sweep_search *sweep, const facet *face) {
    float way = 0;
    for (uint32_t i = 0; i < 3; i++) {
        way =
            max_f(way, v3_dot(v3_sub(face->corners[i], sweep->pair.centre), sweep->path.direction));
    }
    return min_f(way + 2 * sweep->pair.body.shape->reach + sweep->path.skin, sweep->path.length);
}

/* Whether the plane alone shows that there is no hit in time. It is also what lets a body that
 * rests on a floor slide over the edges of the triangles ahead. */
static bool stays_above(const sweep_search *sweep, const facet *face, float climb) {
    const slc_cast_path *path = &sweep->path;
    float slack = path->tolerance + face->rounding;
    if (face->gap < -slack) {
        return false;
    }
    if (climb >= 0) {
        return true;
    }
    float way = way_past(sweep, face);
    if (climb >= -ALONG_SLOPE && face->gap <= path->skin + slack) {
        return face->gap + climb * way >= -slack;
    }
    return face->gap + climb * min_f(way, sweep->best.distance) > path->skin + slack;
}

/* An overlap is behind a triangle if the body's centre is. A hit on the way is if the body moves
 * with the triangle's normal, or meets it from behind where it has no rim to catch on. */
static bool is_from_behind(const facet *face, const surface_triangle *triangle, float climb,
                           const slc_cast_hit *hit) {
    if (hit->started_inside) {
        return face->is_back;
    }
    float front_climb = face->is_back ? -climb : climb;
    bool centre_behind = face->is_back == (face->clearance + climb * hit->distance > 0);
    bool has_rim = triangle->edges & ALL_EDGES * EDGE_FRONT_RIDGE;
    bool meets_back = (v3_dot(hit->normal, face->normal) > 0.99f) && face->is_back;
    return front_climb > ALONG_SLOPE || meets_back || (centre_behind && !has_rim);
}

/* The way out of level ground is along its normal, and an inner edge must be clearly deeper to
 * count for more. */
static void note_overlap(sweep_search *sweep, const facet *face, slc_cast_hit *hit) {
    prism walls;
    slc_prism_init(&walls, face);
    float lead = 4 * face->rounding;
    if (!face->ridges && prism_is_pierced(&sweep->pair, face, &walls, face->lowest, face->gap)) {
        hit->depth = -face->gap;
        hit->gap = face->gap;
        hit->position = v3_add_scaled(face->lowest, face->normal, hit->depth);
        hit->normal = face->normal;
        lead = -lead;
    }
    if (!sweep->deepest.started_inside || hit->depth > sweep->deepest.depth + lead) {
        sweep->deepest = *hit;
    }
}

static bool sweep_triangle(const surface_triangle *triangle, void *context) {
    sweep_search *sweep = context;
    facet face;
    facet_place(&face, &sweep->pair, triangle);
    facet_measure(&face, &sweep->pair);
    float climb = v3_dot(face.normal, sweep->path.direction);
    if (stays_above(sweep, &face, climb)) {
        return true;
    }
    convex target = facet_convex(&face);
    slc_cast_hit hit = {.triangle = triangle->index};
    if (!slc_convex_sweep(&target, &sweep->pair.body, &sweep->path, &hit)) {
        return true;
    }
    hit.back_face = is_from_behind(&face, triangle, climb, &hit);
    if (hit.back_face && !sweep->path.back_faces) {
        return true;
    }
    /* A body that skims the plane has met the face, even if rounding says an inner edge. */
    float gap = face.gap + climb * hit.distance;
    if (!face.ridges && gap >= -2 * (sweep->path.tolerance + face.rounding) &&
        gap >= sweep->path.skin - 2 * (sweep->path.tolerance + face.rounding)) {
        hit.normal = face.normal;
    }
    if (hit.started_inside) {
        note_overlap(sweep, &face, &hit);
    }
    if (cast_prefers(&sweep->path, &sweep->best, hit.distance, triangle->index)) {
        sweep->best = hit;
        probe_shorten(&sweep->search, hit.distance);
    }
    return true;
}

bool slc_surface_sweep(const slc_posed_shape *target, const slc_posed_shape *mover,
                       const slc_cast_path *path, slc_cast_hit *hit) {
    sweep_search sweep = {.path = *path,
                          .best = {.distance = path->length, .triangle = SLC_NO_INDEX}};
    const surface_pair *pair = &sweep.pair;
    slc_surface_pair_init(&sweep.pair, mover->shape, &mover->pose, target->shape, &target->pose);
    sweep.path.direction = basis_unrotate(&pair->to_world.rotation, path->direction);
    sweep.path.back_faces |= pair->surface->two_sided;
    sweep.search = probe_cast(bounds_inflate(pair->region, path->skin + path->tolerance),
                              sweep.path.direction, path->length, target->shape->local_bounds);
    surface_walk(pair->surface, &sweep.search, sweep_triangle, &sweep);
    if (sweep.best.triangle == SLC_NO_INDEX) {
        return false;
    }
    /* The way out of the surface is that of its deepest triangle, whichever one is named. */
    if (sweep.deepest.started_inside && !path->after) {
        sweep.best.started_inside = true;
        sweep.best.depth = sweep.deepest.depth;
        sweep.best.gap = sweep.deepest.gap;
        sweep.best.position = sweep.deepest.position;
        sweep.best.normal = sweep.deepest.normal;
    }
    *hit = sweep.best;
    hit->position = transform_to_outer(&pair->to_world, hit->position);
    hit->normal = basis_rotate(&pair->to_world.rotation, hit->normal);
    hit->material = surface_material(pair->surface, hit->triangle);
    return true;
}
