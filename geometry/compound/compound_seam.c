/* Mends contacts at the seams between a compound's children.
 *
 * A normal is a ghost if a sibling touches the contact and rises above the contact's plane: the
 * union of the two has no such normal there. Its replacement is a direction in which the sibling
 * reaches as far as the child. In an inside corner there is none, and the contact stands. */
#include "geometry/compound/compound_seam.h"

#include "geometry/convex/convex.h"
#include "geometry/core/probe.h"

/* Faces are flush if they are within this share of the smaller child's reach. */
#define FLUSH_SHARE 2e-4f
/* Points are equally high if they are within this share of their child's. */
#define TOP_SHARE 1e-6f

/* Where several children meet, a sibling's normal may be a ghost too. */
#define MOST_MENDINGS 4u

/* Everything is placed with the world's axes, and with the middle of the contact as the origin. */
typedef struct seam_search {
    const slc_seam *seam;
    slc_position origin;
    slc_bounds region; /* the origin and its tolerance, in the world */
    float rounding;
    convex child, other;
    slc_vec3 normal; /* out of the child */
    float depth;
    convex_separation mended; /* from the child to the other shape */
    bool along_face;          /* `mended` is to a face's plane, and may lie beyond its edges */
} seam_search;

static bool has_flat_faces(const slc_shape *shape) {
    return shape_is_convex(shape) && shape->radius == 0 &&
           (shape_unscaled(shape)->core == CONVEX_BOX ||
            shape_unscaled(shape)->core == CONVEX_HULL);
}

static convex place(const slc_shape_part *part, slc_position origin) {
    transform frame = transform_seen_from(&part->pose, origin);
    return convex_from_shape(part->shape, &frame);
}

static float height_along(const convex *body, slc_vec3 direction) {
    return v3_dot(slc_convex_support(body, direction), direction) + body->radius;
}

static convex_separation separation_along(const seam_search *search, slc_vec3 normal) {
    slc_vec3 lowest = v3_add_scaled(slc_convex_support(&search->other, v3_negate(normal)), normal,
                                    -search->other.radius);
    float distance = v3_dot(lowest, normal) - height_along(&search->child, normal);
    return (convex_separation){distance, normal, v3_add_scaled(lowest, normal, -distance), lowest};
}

/* Of the child's faces that are flush with the sibling, takes the one that is least sunk into. It
 * serves a corner that is wedged in the seam, where both children give ghosts. */
static bool find_shared_face(seam_search *search, const convex *sibling, float tolerance,
                             float deepest) {
    const basis *axes = &search->child.frame.rotation;
    slc_vec3 directions[] = {search->normal,     axes->x, v3_negate(axes->x), axes->y,
                             v3_negate(axes->y), axes->z, v3_negate(axes->z)};
    bool found = false;
    for (uint32_t i = 0; i < SLC_COUNT_OF(directions); i++) {
        convex_face face;
        slc_convex_face(&search->child, directions[i], &face);
        float height = height_along(&search->child, face.normal);
        if (fabsf(height_along(sibling, face.normal) - height) > tolerance) {
            continue;
        }
        convex_separation separation = separation_along(search, face.normal);
        if (-separation.distance <= deepest) {
            deepest = -separation.distance;
            search->mended = separation;
            found = search->along_face = true;
        }
    }
    return found;
}

static bool find_replacement(seam_search *search, const convex *sibling, float tolerance) {
    convex_separation beside;
    slc_convex_separation(sibling, &search->other, INFINITY, &beside);
    /* A wedged corner is at most this much deeper under the shared face than in the two sides. */
    float deepest = 2 * (fabsf(search->depth) + fabsf(beside.distance)) + tolerance;
    float rise = height_along(&search->child, beside.normal) - height_along(sibling, beside.normal);
    if (fabsf(rise) <= tolerance) {
        search->mended = beside;
        return true;
    }
    return find_shared_face(search, sibling, tolerance, deepest);
}

static bool touches_origin(const convex *body, float tolerance) {
    convex point = {.kind = CONVEX_POINT,
                    .radius = tolerance,
                    .shape = body->shape,
                    .frame = transform_identity()};
    return slc_convex_overlap(body, &point);
}

/* Stops the walk once it has a replacement. */
static bool try_sibling(const slc_shape_part *part, void *context) {
    seam_search *search = context;
    if (part->sub_shape == search->seam->child->sub_shape ||
        part->flags & (SLC_CHILD_SENSOR | SLC_CHILD_QUERY_ONLY)) {
        return true;
    }
    if (part->shape->family == FAMILY_COMPOUND) {
        return slc_compound_visit_overlapping(part, &search->region, try_sibling, search);
    }
    if (!has_flat_faces(part->shape) ||
        !search->seam->takes_part(part->sub_shape, search->seam->context)) {
        return true;
    }
    convex sibling = place(part, search->origin);
    float tolerance =
        FLUSH_SHARE * min_f(part->shape->reach, search->child.shape->reach) + search->rounding;
    bool is_ghost =
        height_along(&sibling, search->normal) > tolerance && touches_origin(&sibling, tolerance);
    return !(is_ghost && find_replacement(search, &sibling, tolerance));
}

/* The other shape's deepest point in the manifold, measured along the shared face. */
static convex_separation remeasure(const seam_search *search, const slc_raw_manifold *manifold) {
    const slc_vec3 normal = search->mended.normal;
    convex_separation best = {.distance = INFINITY};
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        const slc_raw_point *point = &manifold->points[i];
        slc_vec3 at =
            position_offset(search->origin, search->seam->child_is_a ? point->on_b : point->on_a);
        float distance = v3_dot(v3_sub(at, search->mended.on_a), normal);
        if (distance < best.distance) {
            best = (convex_separation){distance, normal, v3_add_scaled(at, normal, -distance), at};
        }
    }
    return best;
}

static convex_separation from_a_to_b(const seam_search *search, convex_separation from_child) {
    return search->seam->child_is_a
               ? from_child
               : (convex_separation){from_child.distance, v3_negate(from_child.normal),
                                     from_child.on_b, from_child.on_a};
}

static void rewrite_manifold(const seam_search *search, slc_raw_manifold *manifold) {
    const bool child_is_a = search->seam->child_is_a;
    /* The lowest point of a long shape may hang far beyond the face. */
    const bool may_overhang = search->along_face && search->other.kind != CONVEX_POINT;
    const convex_separation mended =
        from_a_to_b(search, may_overhang ? remeasure(search, manifold) : search->mended);
    contact_patch patch;
    slc_convex_patch(child_is_a ? &search->child : &search->other,
                     child_is_a ? &search->other : &search->child, &mended,
                     search->seam->max_distance, &patch);
    manifold->normal = mended.normal;
    manifold->point_count = slc_reduce_points(patch.points, patch.count, mended.normal);
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        const patch_point *point = &patch.points[i];
        manifold->points[i] = (slc_raw_point){position_add(search->origin, point->on_a),
                                              position_add(search->origin, point->on_b),
                                              point->distance, point->feature, point->triangle};
    }
}

/* The middle of the child's points that are farthest along its normal: they give it that normal. */
static slc_position top_of_contact(const slc_raw_manifold *manifold, bool child_is_a,
                                   slc_vec3 normal, float reach) {
    slc_position points[SLC_MAX_MANIFOLD_POINTS] = {0};
    float heights[SLC_MAX_MANIFOLD_POINTS], top = 0, count = 0;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        points[i] = child_is_a ? manifold->points[i].on_a : manifold->points[i].on_b;
        heights[i] = v3_dot(position_offset(points[0], points[i]), normal);
        top = max_f(top, heights[i]);
    }
    slc_vec3 sum = {0};
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        if (heights[i] >= top - TOP_SHARE * reach) {
            sum = v3_add(sum, position_offset(points[0], points[i]));
            count++;
        }
    }
    return position_along(points[0], sum, 1 / count);
}

static bool mend_once(const slc_seam *seam, slc_raw_manifold *manifold) {
    const slc_shape_part *child = seam->child;
    const bool child_is_a = seam->child_is_a;
    const slc_vec3 normal = child_is_a ? manifold->normal : v3_negate(manifold->normal);
    const slc_position middle = top_of_contact(manifold, child_is_a, normal, child->shape->reach);
    float distance = INFINITY;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        distance = min_f(distance, manifold->points[i].distance);
    }
    const slc_vec3 in_floats = position_offset(origin_near(seam->root->pose.position), middle);
    const float rounding = PROBE_ROUNDING * v3_largest(v3_abs(in_floats)) +
                           (POSITIONS_ARE_DOUBLES ? position_rounding(middle) : 0);
    seam_search search = {.seam = seam,
                          .origin = middle,
                          .region =
                              world_bounds_inflate((slc_bounds){middle, middle},
                                                   FLUSH_SHARE * child->shape->reach + rounding),
                          .rounding = rounding,
                          .child = place(child, middle),
                          .other = place(seam->other, middle),
                          .normal = normal,
                          .depth = -distance};
    if (slc_compound_visit_overlapping(seam->root, &search.region, try_sibling, &search)) {
        return false;
    }
    rewrite_manifold(&search, manifold);
    return true;
}

void slc_compound_mend_seam(const slc_seam *seam, slc_raw_manifold *manifold) {
    bool going = has_flat_faces(seam->child->shape) && shape_is_convex(seam->other->shape);
    for (uint32_t round = 0; going && round < MOST_MENDINGS; round++) {
        going = mend_once(seam, manifold);
    }
}
