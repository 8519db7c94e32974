/* A mesh or a height field seen through a scale. A mirror swaps each triangle's last two corners,
 * which turns edge i into edge 2 - i. */
#include "geometry/core/linear_map.h"
#include "geometry/surface/surface_shapes.h"
#include "geometry/surface/triangles.h"

typedef struct scaled_walk {
    const slc_shape *shape;
    triangle_fn *visit;
    void *context;
} scaled_walk;

static bool is_mirrored(const slc_shape *shape) {
    return (shape->scale.x < 0) ^ (shape->scale.y < 0) ^ (shape->scale.z < 0);
}

static bool visit_scaled(const surface_triangle *source, void *context) {
    const scaled_walk *walk = context;
    const bool mirrored = is_mirrored(walk->shape);
    const uint32_t first_edges = EDGE_BORDER | EDGE_SMOOTH;
    surface_triangle triangle = {.index = source->index};
    for (uint32_t i = 0; i < 3; i++) {
        triangle.corners[i] =
            v3_mul(source->corners[mirrored ? (3 - i) % 3 : i], walk->shape->scale);
        triangle.edges |= (source->edges >> (mirrored ? 2 - i : i) & first_edges) << i;
    }
    return walk->visit(&triangle, walk->context);
}

static void walk_scaled(const slc_shape *shape, const probe *search, triangle_fn *visit,
                        void *context) {
    const basis scale = basis_from_scale(shape->scale);
    const linear_map map = linear_map_of(&scale);
    const float stretch = (float)most_stretch(&map.inverse);
    probe inner = *search;
    inner.region = bounds_pad_for_rounding(map_bounds(&map.inverse, search->region));
    inner.inverse_direction = v3_mul(search->inverse_direction, shape->scale);
    inner.padding *= stretch;
    inner.limit = min_f(search->limit * (search->kind == PROBE_NEAREST ? stretch : 1), FLT_MAX);
    surface_walk(as_surface(shape->source), &inner, visit_scaled,
                 &(scaled_walk){shape, visit, context});
}

static bool scaled_wing(const slc_shape *shape, uint32_t triangle, uint32_t edge, slc_vec3 *tip) {
    if (!as_surface(shape->source)
             ->operations->wing(shape->source, triangle, is_mirrored(shape) ? 2 - edge : edge,
                                tip)) {
        return false;
    }
    *tip = v3_mul(*tip, shape->scale);
    return true;
}

void slc_surface_scale(slc_shape *scaled) {
    static const shape_operations operations = {.cast_ray = slc_surface_cast_ray};
    static const surface_operations triangles = {walk_scaled, scaled_wing};
    surface_shape *surface = (surface_shape *)scaled;
    const surface_shape *source = as_surface(scaled->source);
    scaled->operations = &operations;
    scaled->block_size = sizeof *surface;
    surface->operations = &triangles;
    surface->materials = source->materials;
    surface->material_shift = source->material_shift;
    surface->two_sided = source->two_sided;
}
