/* Places the neighbours of a contact in its frame. */
#include "geometry/surface/neighbours.h"

#include "geometry/surface/ghosts.h"
#include "geometry/surface/plane.h"

typedef struct placed_part {
    const neighbour_search *search;
    transform frame;
    neighbour beside;
} placed_part;

static bool fails_test(const placed_part *part) {
    return !part->search->test(&part->beside, part->search->context);
}

static bool offer_triangle(const surface_triangle *triangle, void *context) {
    placed_part *part = context;
    part->beside.body =
        convex_from_triangle(transform_to_outer(&part->frame, triangle->corners[0]),
                             transform_to_outer(&part->frame, triangle->corners[1]),
                             transform_to_outer(&part->frame, triangle->corners[2]));
    part->beside.front = basis_rotate(&part->frame.rotation, triangle_normal(triangle->corners));
    return fails_test(part);
}

static bool offer_surface(placed_part *part, const surface_shape *surface) {
    const aabb region = part->search->region;
    const slc_vec3 centre = v3_scale(v3_add(region.min, region.max), 0.5f);
    part->beside.two_sided = surface->two_sided;
    part->beside.tolerance = max_f(part->beside.tolerance, surface->weld_distance);
    const float radius = 0.5f * v3_length(bounds_size(region)) + part->beside.tolerance;
    const probe near = probe_region(bounds_pad_for_rounding(
        bounds_around(transform_to_local(&part->frame, centre), v3_splat(radius))));
    return slc_surface_walk(surface, &near, offer_triangle, part);
}

/* As one triangle, which reaches well beyond the region. */
static bool offer_plane(placed_part *part, const slc_shape_part *given) {
    const neighbour_search *search = part->search;
    const half_space plane = slc_plane_place(given->shape, &given->pose, search->origin);
    const slc_vec3 front = basis_unrotate(search->axes, plane.normal);
    const float size = 8 * (bounds_magnitude(search->region) + WIDEST_SEAM);
    const slc_vec3 middle = v3_scale(front, plane.offset);
    const slc_vec3 u = v3_scale(d3_round(d3_unit(d3_perpendicular(d3_from(front)))), size);
    const slc_vec3 v = v3_cross(front, u), behind = v3_sub(middle, u);
    part->beside.body =
        convex_from_triangle(v3_add(middle, u), v3_add(behind, v), v3_sub(behind, v));
    part->beside.front = front;
    return fails_test(part);
}

static bool offer_part(const slc_shape_part *given, void *context) {
    const neighbour_search *search = context;
    const transform in_world = transform_seen_from(&given->pose, search->origin);
    placed_part part = {
        search, .frame = transform_relative(&(transform){.rotation = *search->axes}, &in_world)};
    const float reach = min_f(given->shape->reach, search->own->reach);
    part.beside.tolerance = min_f(FLUSH_SHARE * reach, WIDEST_SEAM) +
                            position_rounding(search->origin) +
                            PROBE_ROUNDING * v3_largest(v3_abs(in_world.origin));
    if (shape_is_surface(given->shape)) {
        return offer_surface(&part, as_surface(given->shape));
    }
    if (!shape_is_convex(given->shape)) {
        return offer_plane(&part, given);
    }
    part.beside.body = convex_from_shape(given->shape, &part.frame);
    return fails_test(&part);
}

bool slc_neighbours_any(const neighbour_search *search) {
    const slc_vec3 half_size = v3_scale(bounds_size(search->region), 0.5f);
    const slc_vec3 centre = basis_rotate(search->axes, v3_add(search->region.min, half_size));
    const aabb turned = bounds_around(centre, basis_reach(search->axes, half_size));
    const slc_bounds region = bounds_in_world(
        bounds_inflate(turned, WIDEST_SEAM + position_rounding(search->origin)), search->origin);
    return !search->around->visit(&region, offer_part, (void *)search, search->around->source);
}

static convex ball_at(slc_shape_storage *storage, slc_vec3 point, float radius) {
    return (convex){.kind = CONVEX_POINT,
                    .radius = radius,
                    .shape = slc_shape_borrow_box(storage, v3_splat(0)),
                    .frame = {transform_identity().rotation, point}};
}

bool slc_convex_touches(const convex *body, slc_vec3 point, float tolerance) {
    slc_shape_storage storage;
    const convex ball = ball_at(&storage, point, tolerance);
    return slc_convex_overlap(body, &ball);
}

slc_vec3 slc_convex_face_toward(const convex *body, slc_vec3 point) {
    slc_shape_storage storage;
    const convex ball = ball_at(&storage, point, 0);
    convex_separation found;
    (void)slc_convex_separation(body, &ball, INFINITY, &found);
    convex_face face;
    slc_convex_face(body, found.normal, &face);
    return face.count > 2 ? face.normal : found.normal;
}

bool slc_neighbour_rises(const neighbour *beside, slc_vec3 point, slc_vec3 normal) {
    if (convex_height(&beside->body, normal) <= v3_dot(point, normal) + beside->tolerance) {
        return false;
    }
    const contact_plane plane = {point, normal, beside->tolerance};
    return neighbour_is_solid(beside)
               ? slc_convex_touches(&beside->body, point, beside->tolerance)
               : slc_neighbour_lie(beside->body.corners, beside->front, &plane) == NEIGHBOUR_RISES;
}
