/* Sweeps one convex shape against another by conservative advancement. Their distance is a convex
 * function of the way travelled, so stepping to where its tangent reaches the skin never passes
 * the first contact, and converges as Newton's method does. */
#include "geometry/convex/minkowski.h"

#define MAX_ROUNDS 48
/* A gap that counts as closed, as a share of the coordinates at the contact. */
#define ARRIVED 4e-7f
/* The most of a shape that the tolerance may take. */
#define THIN_SHARE 0.1f
#define FAR_SIZES 1024.0f
#define FAR_CAUTION 0x1p-16

/* In doubles, so that a long way does not blur the place where it ends. */
static convex advanced(const convex *mover, slc_vec3 direction, double way) {
    convex moved = *mover;
    bool triangle = mover->kind == CONVEX_TRIANGLE;
    slc_vec3 *points = triangle ? moved.corners : &moved.frame.origin;
    for (uint32_t i = 0; i < (triangle ? 3u : 1u); i++) {
        points[i] = d3_round(d3_add_scaled(d3_from(points[i]), d3_from(direction), way));
    }
    return moved;
}

static double width_along(const convex *body, slc_vec3 axis) {
    return 2 * body->radius +
           d3_dot(d3_from(axis), d3_between(slc_convex_support(body, v3_negate(axis)),
                                            slc_convex_support(body, axis)));
}

/* Whether the mover's whole line keeps `clearance` from the target, less the tolerance, judged
 * along the part of `normal` that is at right angles to it. */
static bool clears_sideways(const convex *target, const convex *mover, slc_vec3 direction,
                            slc_vec3 normal, float clearance, float tolerance) {
    d3 forward = d3_from(direction);
    d3 side = d3_cross(forward, d3_cross(d3_from(normal), forward));
    if (d3_length_squared(side) < 0.25) {
        return false;
    }
    side = d3_unit(side);
    const double gap = -d3_dot(minkowski_support(mover, target, side).point, side);
    const double lack = clearance - (gap - (mover->radius + target->radius));
    /* Two plates that are thinner than the tolerance still meet edge to edge. */
    return lack <= 0 ||
           (lack <= tolerance && lack <= THIN_SHARE * max_d(width_along(mover, d3_round(side)),
                                                            width_along(target, d3_round(side))));
}

/* Whether a mover that has arrived would only slide along the target, as over the next tile of a
 * floor. A sharp corner arrives head on, and the way out shows only a little further in. */
static bool only_grazes(const convex *target, const convex *arrived, const slc_cast_path *path,
                        slc_vec3 normal, float start_distance) {
    /* A tolerance as large as the shapes would let them pass through each other. */
    float tolerance =
        min_f(path->tolerance, THIN_SHARE * max_f(convex_size(target), convex_size(arrived)));
    float clearance = clamp_f(start_distance, 0, path->skin);
    if (clears_sideways(target, arrived, path->direction, normal, clearance, tolerance)) {
        return true;
    }
    if (tolerance == 0 || arrived->radius + target->radius + path->skin > 4 * tolerance) {
        return false;
    }
    convex further = advanced(arrived, path->direction, 16 * tolerance);
    convex_separation inside;
    return slc_convex_separation(&further, target, INFINITY, &inside) &&
           clears_sideways(target, arrived, path->direction, inside.normal, clearance, tolerance);
}

/* Updates `contact` for the mover's new place. Where sharp shapes have just met, the direction
 * between them is lost in rounding, and the normal that led there is kept. */
static void measure(const convex *target, const convex *moved, float closed,
                    convex_separation *contact) {
    slc_vec3 normal = contact->normal;
    (void)slc_convex_separation(moved, target, INFINITY, contact);
    if (contact->distance + moved->radius + target->radius <= closed) {
        contact->normal = normal;
    }
}

bool slc_convex_sweep(const convex *target, const convex *mover, const slc_cast_path *path,
                      slc_cast_hit *hit) {
    convex_separation contact;
    if (!slc_convex_separation(mover, target, path->length + path->skin, &contact)) {
        return false;
    }
    float start_distance = contact.distance, closed = 0;
    bool started_inside = start_distance < -path->tolerance;
    convex moved = *mover;
    double way = 0;
    for (uint32_t round = 0; !started_inside && round < MAX_ROUNDS; round++) {
        float gap = contact.distance - path->skin;
        float approach = v3_dot(contact.normal, path->direction);
        if (approach <= 0) {
            return false;
        }
        if (gap <= closed) {
            break;
        }
        /* The rounding of a long way could carry the mover right through, so it stops short. */
        bool is_far = gap > FAR_SIZES * convex_size(mover);
        way += (double)gap / approach * (is_far ? 1 - FAR_CAUTION : 1);
        if (way > (double)path->length * (1 + ARRIVED) || way > 8.0 * SLC_MAX_COORDINATE) {
            return false;
        }
        moved = advanced(mover, path->direction, way);
        closed = ARRIVED * (v3_largest(v3_abs(contact.on_b)) + convex_size(mover) + path->skin);
        measure(target, &moved, closed, &contact);
    }
    if (!started_inside && only_grazes(target, &moved, path, contact.normal, start_distance)) {
        return false;
    }
    hit->distance = min_f((float)way, path->length);
    hit->depth = started_inside ? -start_distance : 0;
    hit->gap = min_f(start_distance, path->skin);
    hit->point = contact.on_b;
    hit->normal = v3_negate(contact.normal);
    hit->started_inside = started_inside;
    return true;
}
