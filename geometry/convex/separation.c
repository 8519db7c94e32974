/* The signed distance between two convex shapes: by a closed form where the cores are simple, and
 * otherwise by GJK and EPA. The functions on cores set everything but `on_b`. */
#include "geometry/convex/minkowski.h"

static convex_separation cores_apart(slc_vec3 on_a, d3 to_b) {
    double distance = sqrt(d3_length_squared(to_b));
    return (convex_separation){.distance = (float)distance,
                               .normal = distance > 0 ? d3_round(d3_scale(to_b, 1 / distance))
                                                      : v3(0, 1, 0),
                               .on_a = on_a};
}

/* Either may be a point, which is a segment of no length. */
static convex_separation segment_segment(const convex *a, const convex *b) {
    d3 u = d3_from(a->frame.rotation.y), v = d3_from(b->frame.rotation.y);
    d3 offset = d3_between(a->frame.origin, b->frame.origin), across = d3_cross(u, v);
    double half_a = a->shape->half_size.y, half_b = b->shape->half_size.y;
    double sine_squared = d3_length_squared(across), cosine = d3_dot(u, v);
    bool skew = sine_squared > 1e-16;
    double s = skew ? d3_dot(d3_cross(offset, v), across) / sine_squared : 0;
    s = clamp_d(s, -half_a, half_a);
    double t = clamp_d((s * cosine - d3_dot(offset, v)) / d3_length_squared(v), -half_b, half_b);
    s = clamp_d((t * cosine + d3_dot(offset, u)) / d3_length_squared(u), -half_a, half_a);
    d3 to_b = d3_add_scaled(d3_add_scaled(offset, v, t), u, -s);
    convex_separation cores =
        cores_apart(d3_round(d3_add_scaled(d3_from(a->frame.origin), u, s)), to_b);
    if (cores.distance <= MINKOWSKI_ZERO * (half_a + half_b)) {
        cores.normal = d3_round(skew ? d3_unit(across) : d3_perpendicular(u));
    }
    return cores;
}

static convex_separation point_box(slc_vec3 point, const convex *box) {
    slc_vec3 local = transform_to_local(&box->frame, point), half = box->shape->half_size;
    slc_vec3 to_box = v3_sub(v3_min(v3_max(local, v3_negate(half)), half), local);
    convex_separation cores = cores_apart(point, d3_from(to_box));
    if (cores.distance == 0) {
        slc_vec3 heights = v3_sub(v3_abs(local), half);
        uint32_t axis = v3_largest_axis(heights);
        cores.distance = v3_axis(heights, axis);
        cores.normal = along_axis(axis, -copysignf(1, v3_axis(local, axis)));
    }
    cores.normal = basis_rotate(&box->frame.rotation, cores.normal);
    return cores;
}

static convex_separation point_revolved(slc_vec3 point, const convex *solid) {
    slc_vec3 outward;
    float distance =
        slc_revolved_distance(solid->shape, transform_to_local(&solid->frame, point), &outward);
    return (convex_separation){.distance = distance,
                               .normal = basis_rotate(&solid->frame.rotation, v3_negate(outward)),
                               .on_a = point};
}

static bool search_cores(const convex *a, const convex *b, float limit, convex_separation *cores) {
    simplex nearest;
    gjk_outcome outcome = slc_gjk(a, b, max_f(limit, 0), &nearest);
    if (outcome == GJK_APART) {
        *cores = cores_apart(slc_simplex_blend(&nearest).on_a, d3_scale(nearest.nearest, -1));
    } else if (outcome == GJK_OVERLAP) {
        slc_epa(a, b, &nearest, cores);
    }
    return outcome != GJK_BEYOND;
}

/* The nearest plane answers for a point that is inside, or clearly out of reach. */
static bool point_hull(const convex *a, const convex *b, float limit, convex_separation *cores) {
    const hull_shape *hull = as_hull(b->shape);
    slc_vec3 local = transform_to_local(&b->frame, a->frame.origin);
    uint32_t face = slc_hull_nearest_plane(hull, local);
    slc_vec3 normal = hull_normal(hull, face);
    float height = v3_dot(normal, local) - hull->offsets[face];
    if (height > -4 * hull->flatness) {
        return height <= limit + 4 * hull->flatness && search_cores(a, b, limit, cores);
    }
    *cores = (convex_separation){.distance = height,
                                 .normal = basis_rotate(&b->frame.rotation, v3_negate(normal)),
                                 .on_a = a->frame.origin};
    return true;
}

static bool has_closed_form(const convex *a, const convex *b) {
    return b->kind <= CONVEX_SEGMENT ||
           (a->kind == CONVEX_POINT &&
            (b->kind == CONVEX_BOX || b->kind == CONVEX_DISCS || b->kind == CONVEX_BALLS));
}

/* a's kind is not after b's. */
static bool separate_cores(const convex *a, const convex *b, float limit,
                           convex_separation *cores) {
    if (a->kind == CONVEX_POINT && b->kind == CONVEX_HULL) {
        return point_hull(a, b, limit, cores);
    }
    if (!has_closed_form(a, b)) {
        return search_cores(a, b, limit, cores);
    }
    if (b->kind == CONVEX_POINT) {
        *cores = cores_apart(a->frame.origin, d3_between(a->frame.origin, b->frame.origin));
    } else if (b->kind == CONVEX_SEGMENT) {
        *cores = segment_segment(a, b);
    } else {
        *cores = (b->kind == CONVEX_BOX ? point_box : point_revolved)(a->frame.origin, b);
    }
    return true;
}

bool slc_convex_separation(const convex *a, const convex *b, float max_distance,
                           convex_separation *separation) {
    bool swapped = a->kind > b->kind;
    const convex *first = swapped ? b : a, *second = swapped ? a : b;
    float radii = a->radius + b->radius;
    convex_separation cores;
    if (!separate_cores(first, second, max_distance + radii, &cores) ||
        cores.distance - radii > max_distance) {
        return false;
    }
    float distance = cores.distance - radii;
    slc_vec3 on_first = v3_add_scaled(cores.on_a, cores.normal, first->radius);
    slc_vec3 on_second = v3_add_scaled(on_first, cores.normal, distance);
    *separation = swapped
                      ? (convex_separation){distance, v3_negate(cores.normal), on_second, on_first}
                      : (convex_separation){distance, cores.normal, on_first, on_second};
    return true;
}

bool slc_convex_overlap(const convex *a, const convex *b) {
    const convex *first = a->kind > b->kind ? b : a, *second = a->kind > b->kind ? a : b;
    if (has_closed_form(first, second)) {
        convex_separation separation;
        return slc_convex_separation(first, second, 0, &separation);
    }
    float radii = a->radius + b->radius;
    simplex nearest;
    gjk_outcome outcome = slc_gjk(first, second, radii, &nearest);
    return outcome == GJK_OVERLAP ||
           (outcome == GJK_APART && (float)sqrt(d3_length_squared(nearest.nearest)) <= radii);
}
