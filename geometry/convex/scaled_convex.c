/* The support of M S along d is M times the support of S along the transpose of M times d.
 *
 * An uneven map turns the source's radius into an ellipsoid. A ball that is no larger than the
 * ellipsoid's tightest curve rolls freely inside it (Blaschke), so the ellipsoid is that ball
 * around a smaller convex core. The shape keeps the ball as its radius, and shallow contacts are
 * then distances between cores, as they are for a sphere. */
#include "geometry/convex/scaled_convex.h"

#include "geometry/convex/solid.h"
#include "geometry/core/linear_map.h"

/* Of the largest such ball. All of it would leave the core with sharp rims. */
#define BALL_SHARE 0.9

typedef struct scaled_convex {
    slc_shape base;
    linear_map map;
    bool has_ellipsoid;
} scaled_convex;

_Static_assert(sizeof(scaled_convex) <= SCALED_SHAPE_ROOM, "a scaled shape is small");

static const scaled_convex *as_scaled(const slc_shape *shape) {
    return (const scaled_convex *)shape;
}

static slc_vec3 source_direction(const scaled_convex *scaled, slc_vec3 direction) {
    return unit_vector(basis_unrotate(&scaled->map.forward, direction));
}

/* The support of what is left of the ellipsoid without the ball. */
static slc_vec3 bulge(const scaled_convex *scaled, slc_vec3 direction, slc_vec3 in_source) {
    if (!scaled->has_ellipsoid) {
        return v3_splat(0);
    }
    const slc_vec3 on_ball = v3_scale(in_source, scaled->base.source->radius);
    return v3_add_scaled(basis_rotate(&scaled->map.forward, on_ball), unit_vector(direction),
                         -scaled->base.radius);
}

slc_vec3 slc_scaled_support(const slc_shape *shape, slc_vec3 direction) {
    const scaled_convex *scaled = as_scaled(shape);
    const convex source = convex_unmoved(shape->source);
    const slc_vec3 in_source = source_direction(scaled, direction);
    return v3_add(basis_rotate(&scaled->map.forward, slc_convex_support(&source, in_source)),
                  bulge(scaled, direction, in_source));
}

slc_vec3 slc_scaled_inner_point(const slc_shape *shape) {
    return basis_rotate(&as_scaled(shape)->map.forward, slc_shape_inner_point(shape->source));
}

void slc_scaled_face(const slc_shape *shape, slc_vec3 direction, convex_face *face) {
    const scaled_convex *scaled = as_scaled(shape);
    const basis *forward = &scaled->map.forward;
    const convex source = convex_unmoved(shape->source);
    const slc_vec3 in_source = source_direction(scaled, direction);
    const slc_vec3 offset = bulge(scaled, direction, in_source);
    slc_convex_face(&source, in_source, face);
    for (uint32_t i = 0; i < face->count; i++) {
        face->vertices[i] = v3_add(basis_rotate(forward, face->vertices[i]), offset);
    }
    face->normal = map_normal(&scaled->map, face->normal);
    face->bend *= v3_length(basis_rotate(forward, in_source));
    if (face->count > 2 && basis_determinant(forward) < 0) {
        face_reverse(face);
    }
}

static bool contains(const slc_shape *shape, slc_vec3 point) {
    return shape_contains(shape->source, basis_rotate(&as_scaled(shape)->map.inverse, point));
}

static bool cast_ray(const slc_shape *shape, slc_vec3 origin, const slc_cast_path *path,
                     slc_cast_hit *hit) {
    const linear_map *map = &as_scaled(shape)->map;
    const d3 way = d3_from(basis_rotate(&map->inverse, path->direction));
    const double pace = sqrt(d3_length_squared(way));
    /* The length is judged after the way back, where it has not been rounded. */
    const slc_cast_path in_source = {.direction = d3_round(d3_scale(way, 1 / pace)),
                                     .length = INFINITY};
    if (!shape_cast_ray(shape->source, basis_rotate(&map->inverse, origin), &in_source, hit)) {
        return false;
    }
    hit->distance = (float)(hit->distance / pace);
    hit->point = basis_rotate(&map->forward, hit->point);
    hit->normal = map_normal(map, hit->normal);
    return hit->distance <= path->length;
}

static const shape_operations operations = {
    .bounds = slc_convex_world_bounds, .cast_ray = cast_ray, .contains = contains};

void slc_convex_scale(slc_shape *scaled, const basis *map) {
    const slc_shape *source = scaled->source;
    const slc_vec3 sizes = v3_abs(basis_diagonal(map));
    const bool is_plain = basis_shear(map) == 0;
    const bool is_even = basis_is_even_scale(map);
    /* Spheres, capsules and boxes that stay what they were keep their own routines and kernels. */
    if (shape_is_rounded_box(source) && (is_even || (is_plain && source->radius == 0))) {
        scaled->core = source->core;
        scaled->operations = source->operations;
        scaled->block_size = sizeof *scaled;
        slc_shape_set_rounded_box(scaled, v3_mul(source->half_size, sizes),
                                  source->radius * sizes.x);
        return;
    }
    scaled_convex *general = (scaled_convex *)scaled;
    general->map = linear_map_of(map);
    general->has_ellipsoid = !is_even && source->radius > 0;
    const double most = most_stretch(map), least = 1 / most_stretch(&general->map.inverse);
    const double stretch = is_even ? most : BALL_SHARE * least * least / most;
    const float radius = (float)(source->radius * stretch);
    scaled->core = CONVEX_SCALED;
    scaled->operations = &operations;
    scaled->block_size = sizeof *general;
    slc_shape_set_bounds(scaled, bounds_inflate(map_bounds(map, source->local_bounds), -radius));
    slc_shape_add_radius(scaled, radius);
}
