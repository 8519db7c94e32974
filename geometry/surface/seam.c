/* Mends the contacts of a convex shape at its seams with its neighbours.
 *
 * A normal is a ghost if a neighbour touches the contact and rises above the contact's plane: the
 * union of the two has no such normal there. Its replacement is a direction in which the two reach
 * equally far, or a face that ends at the seam. In an inside corner there is neither, and the
 * contact stands. */
#include "geometry/surface/seam.h"

#include "geometry/core/position_grid.h"
/* Points are equally high if they are within this share of their shape's reach. */
#define TOP_SHARE 1e-6f
/* A contact may lie under a neighbour's triangles by this share of the other shape's reach. */
#define SUNK_SHARE 0.1f
/* Two faces that meet at a seam go on from each other, if this is the least cosine between them. */
#define GENTLE_CREASE 0.7f

/* Where several shapes meet, a neighbour's normal may be a ghost too. */
#define MOST_MENDINGS 4u
#define SAME_GHOST 0.99999f
#define STEEP_RISE 0.1f /* a sine */

/* The normals that the earlier rounds replaced, out of the shape that has the seams. */
typedef struct ghost_list {
    uint32_t count;
    slc_vec3 normals[MOST_MENDINGS];
    const slc_vec3 *offered_again; /* by a neighbour that rises steeply, in the last round */
} ghost_list;

/* Everything is placed with the world's axes, and with the middle of the contact as the origin. */
typedef struct seam_search {
    const slc_seam *seam;
    ghost_list *ghosts;
    slc_position origin;
    convex own, other;
    slc_vec3 normal; /* out of `own` */
    float depth;
    convex_separation mended; /* from `own` to the other shape */
    bool along_face;          /* `mended` is to a face's plane, and may lie beyond its edges */
} seam_search;

static convex place(const slc_posed_shape *posed, slc_position origin) {
    const transform frame = transform_seen_from(&posed->pose, origin);
    return convex_from_shape(posed->shape, &frame);
}

static convex_separation separation_along(const seam_search *search, slc_vec3 normal) {
    slc_vec3 lowest = v3_add_scaled(slc_convex_support(&search->other, v3_negate(normal)), normal,
                                    -search->other.radius);
    float distance = v3_dot(lowest, normal) - convex_height(&search->own, normal);
    return (convex_separation){distance, normal, v3_add_scaled(lowest, normal, -distance), lowest};
}

static bool is_flush(const seam_search *search, const neighbour *beside, slc_vec3 direction) {
    return fabsf(convex_height(&search->own, direction) -
                 convex_height(&beside->body, direction)) <= beside->tolerance;
}

/* Whether the face ends on the neighbour, straight above the contact. */
static bool goes_on_from(const seam_search *search, const neighbour *beside, slc_vec3 facing,
                         slc_vec3 face_normal) {
    if (v3_dot(face_normal, facing) < GENTLE_CREASE ||
        v3_dot(face_normal, search->normal) > v3_dot(facing, facing) - 1e-6f) {
        return false;
    }
    const slc_vec3 rim = v3_scale(face_normal, convex_height(&search->own, face_normal));
    return slc_convex_touches(&beside->body, rim, beside->tolerance);
}

/* Of the faces that are flush with the neighbour or go on from it, takes the one that is least sunk
 * into. The neighbour faces the other shape along `facing`, at `distance`. */
static bool find_shared_face(seam_search *search, const neighbour *beside, slc_vec3 facing,
                             float distance) {
    /* A wedged corner is at most this much deeper under the shared face than in the two sides. */
    float deepest = 2 * (fabsf(search->depth) + fabsf(distance)) + beside->tolerance;
    const basis *axes = &search->own.frame.rotation;
    const slc_vec3 directions[] = {search->normal,
                                   facing,
                                   axes->x,
                                   v3_negate(axes->x),
                                   axes->y,
                                   axes->z,
                                   v3_negate(axes->y),
                                   v3_negate(axes->z)};
    bool found = false;
    for (uint32_t i = 0; i < SLC_COUNT_OF(directions); i++) {
        convex_face face;
        slc_convex_face(&search->own, directions[i], &face);
        const convex_separation separation = separation_along(search, face.normal);
        if (-separation.distance <= deepest &&
            ((neighbour_is_solid(beside) && is_flush(search, beside, face.normal)) ||
             goes_on_from(search, beside, facing, face.normal))) {
            deepest = -separation.distance;
            search->mended = separation;
            found = search->along_face = true;
        }
    }
    return found;
}

static bool try_solid(seam_search *search, const neighbour *beside) {
    if (!slc_neighbour_rises(beside, v3_splat(0), search->normal)) {
        return false;
    }
    convex_separation found;
    slc_convex_separation(&beside->body, &search->other, INFINITY, &found);
    if (is_flush(search, beside, found.normal)) {
        search->mended = found;
        return true;
    }
    return find_shared_face(search, beside, found.normal, found.distance);
}

/* Triangles have no inside, so a contact that is under one is first lifted to it, along its own
 * plane. */
static bool try_triangle(seam_search *search, const neighbour *beside) {
    const slc_vec3 corner = beside->body.corners[0];
    const bool is_behind = v3_dot(v3_sub(search->other.frame.origin, corner), beside->front) < 0;
    const slc_vec3 front =
        is_behind && beside->two_sided ? v3_negate(beside->front) : beside->front;
    const float level = v3_dot(corner, front);
    const float distance = -convex_height(&search->other, v3_negate(front)) - level;
    const slc_vec3 upward = v3_add_scaled(front, search->normal, -v3_dot(front, search->normal));
    const float rate = v3_dot(upward, front);
    const bool is_under =
        level > beside->tolerance && level <= beside->tolerance - distance && rate > 0.25f;
    if (!slc_neighbour_rises(beside, v3_scale(upward, is_under ? level / rate : 0),
                             search->normal)) {
        return false;
    }
    if (distance >= -2 * SUNK_SHARE * search->other.shape->reach &&
        fabsf(convex_height(&search->own, front) - level) <= beside->tolerance) {
        search->mended = separation_along(search, front);
        search->along_face = true;
        return true;
    }
    return find_shared_face(search, beside, front, distance);
}

static const slc_vec3 *find_ghost(const ghost_list *ghosts, slc_vec3 normal) {
    for (uint32_t i = 0; i < ghosts->count; i++) {
        if (v3_dot(ghosts->normals[i], normal) >= SAME_GHOST) {
            return &ghosts->normals[i];
        }
    }
    return NULL;
}

/* A flush neighbour rises a little above any plane that is tilted. */
static bool rises_steeply(const neighbour *beside, slc_vec3 normal) {
    const slc_vec3 top = slc_convex_support(&beside->body, normal);
    return v3_dot(top, normal) > STEEP_RISE * v3_length(top);
}

static bool gives_replacement(const neighbour *beside, void *context) {
    seam_search *search = context;
    search->along_face = false;
    if (!(neighbour_is_solid(beside) ? try_solid : try_triangle)(search, beside)) {
        return false;
    }
    const slc_vec3 *ghost = find_ghost(search->ghosts, search->mended.normal);
    if (ghost && rises_steeply(beside, search->normal)) {
        search->ghosts->offered_again = ghost;
    }
    return !ghost;
}

/* Where four shapes meet, a corner that has sunk into one is offered each of its two buried sides
 * in place of the other. The shape across the corner, which the contact need not touch, has the way
 * out. An inside corner has no such shape. */
static bool fills_corner(const neighbour *beside, void *context) {
    seam_search *search = context;
    const slc_vec3 sides[2] = {search->normal, *search->ghosts->offered_again};
    for (uint32_t i = 0; i < 2; i++) {
        if (convex_height(&beside->body, sides[i]) <=
            convex_height(&search->own, sides[i]) + beside->tolerance) {
            return false;
        }
    }
    convex_separation found = {.normal = beside->front};
    if (neighbour_is_solid(beside)) {
        slc_convex_separation(&beside->body, &search->other, INFINITY, &found);
    }
    convex_face face;
    slc_convex_face(&search->own, found.normal, &face);
    search->mended = separation_along(search, face.normal);
    search->along_face = true;
    return is_flush(search, beside, search->mended.normal) &&
           search->mended.distance >= -2 * SUNK_SHARE * search->other.shape->reach;
}

/* The other shape's deepest point in the manifold, measured along the shared face. */
static convex_separation remeasure(const seam_search *search, const slc_raw_manifold *manifold) {
    const slc_vec3 normal = search->mended.normal;
    convex_separation best = {.distance = INFINITY};
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        const slc_raw_point *point = &manifold->points[i];
        slc_vec3 at =
            position_offset(search->origin, search->seam->own_is_a ? point->on_b : point->on_a);
        float distance = v3_dot(v3_sub(at, search->mended.on_a), normal);
        if (distance < best.distance) {
            best = (convex_separation){distance, normal, v3_add_scaled(at, normal, -distance), at};
        }
    }
    return best;
}

static convex_separation from_a_to_b(const seam_search *search, convex_separation from_own) {
    return search->seam->own_is_a
               ? from_own
               : (convex_separation){from_own.distance, v3_negate(from_own.normal), from_own.on_b,
                                     from_own.on_a};
}

static void rewrite_manifold(const seam_search *search, slc_raw_manifold *manifold) {
    const bool own_is_a = search->seam->own_is_a;
    /* The lowest point of a long shape may hang far beyond the face. */
    const bool may_overhang = search->along_face && search->other.kind != CONVEX_POINT;
    const convex_separation mended =
        from_a_to_b(search, may_overhang ? remeasure(search, manifold) : search->mended);
    contact_patch patch;
    slc_convex_patch(own_is_a ? &search->own : &search->other,
                     own_is_a ? &search->other : &search->own, &mended, search->seam->max_distance,
                     &patch);
    manifold->normal = mended.normal;
    manifold->point_count = slc_reduce_points(patch.points, patch.count, mended.normal);
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        const patch_point *point = &patch.points[i];
        manifold->points[i] = (slc_raw_point){position_add(search->origin, point->on_a),
                                              position_add(search->origin, point->on_b),
                                              point->distance, point->feature, point->triangle};
    }
}

static slc_position own_point(const slc_seam *seam, const slc_raw_point *point) {
    return position_on_grid(seam->own.pose.position, seam->own_is_a ? point->on_a : point->on_b,
                            seam->own.shape->reach);
}

/* The middle of own's points that are farthest along its normal: they give it that normal. */
static slc_position top_of_contact(const slc_seam *seam, const slc_raw_manifold *manifold,
                                   slc_vec3 normal) {
    const float reach = seam->own.shape->reach;
    const slc_position first = own_point(seam, manifold->points);
    slc_vec3 offsets[SLC_MAX_MANIFOLD_POINTS], sum = {0};
    float top = 0, count = 0;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        offsets[i] = position_offset(first, own_point(seam, &manifold->points[i]));
        top = max_f(top, v3_dot(offsets[i], normal));
    }
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        if (v3_dot(offsets[i], normal) >= top - TOP_SHARE * reach) {
            sum = v3_add(sum, offsets[i]);
            count++;
        }
    }
    return position_add_on_grid(first, v3_scale(sum, 1 / count), reach);
}

static bool mend_once(const slc_seam *seam, ghost_list *ghosts, slc_raw_manifold *manifold) {
    const slc_vec3 normal = seam->own_is_a ? manifold->normal : v3_negate(manifold->normal);
    const slc_position middle = top_of_contact(seam, manifold, normal);
    seam_search search = {.seam = seam,
                          .ghosts = ghosts,
                          .origin = middle,
                          .own = place(&seam->own, middle),
                          .other = place(&seam->other, middle),
                          .normal = normal,
                          .depth = -raw_least_distance(manifold)};
    const float reach = SUNK_SHARE * min_f(seam->other.shape->reach, seam->own.shape->reach);
    const basis axes = transform_identity().rotation;
    neighbour_search around = {seam->around,
                               seam->own.shape,
                               middle,
                               &axes,
                               bounds_around(v3_splat(0), v3_splat(reach)),
                               gives_replacement,
                               &search};
    ghosts->offered_again = NULL;
    if (!slc_neighbours_any(&around)) {
        around.test = fills_corner;
        if (!ghosts->offered_again || v3_dot(*ghosts->offered_again, normal) > GENTLE_CREASE ||
            !slc_neighbours_any(&around)) {
            return false;
        }
    }
    ghosts->offered_again = NULL;
    ghosts->normals[ghosts->count++] = normal;
    rewrite_manifold(&search, manifold);
    return true;
}

bool slc_seam_mend(const slc_seam *seam, slc_raw_manifold *manifold) {
    /* A sphere is flush with nothing. */
    if (!shape_is_convex(seam->own.shape) || shape_is_sphere(seam->own.shape) ||
        !shape_is_convex(seam->other.shape)) {
        return false;
    }
    const slc_raw_manifold original = *manifold;
    ghost_list ghosts = {0};
    while (ghosts.count < MOST_MENDINGS && mend_once(seam, &ghosts, manifold)) {
    }
    /* It has led back to where it began, as in an inside corner. */
    if (ghosts.offered_again == ghosts.normals) {
        *manifold = original;
        return false;
    }
    return ghosts.count > 0;
}

void slc_seam_mend_hit(const slc_seam *seam, slc_cast_hit *hit) {
    const convex own = place(&seam->own, hit->position), other = place(&seam->other, hit->position);
    const convex_separation touch = {hit->gap, hit->normal, v3_splat(0),
                                     v3_scale(hit->normal, hit->gap)};
    contact_patch patch;
    slc_convex_patch(&own, &other, &touch, seam->max_distance, &patch);
    slc_raw_manifold manifold = {.normal = hit->normal};
    manifold.point_count = slc_reduce_points(patch.points, patch.count, hit->normal);
    for (uint32_t i = 0; i < manifold.point_count; i++) {
        manifold.points[i] = (slc_raw_point){position_add(hit->position, patch.points[i].on_a),
                                             position_add(hit->position, patch.points[i].on_b),
                                             .distance = patch.points[i].distance};
    }
    if (!slc_seam_mend(seam, &manifold)) {
        return;
    }
    hit->normal = manifold.normal;
    if (hit->started_inside) {
        hit->gap = min_f(raw_least_distance(&manifold), 0);
        hit->depth = -hit->gap;
    }
}
