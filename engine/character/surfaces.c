/* Makes obstacles of the triangles of a mesh or a height field. */
#include "engine/character/obstacle.h"
#include "geometry/triangles/triangles.h"

typedef struct triangle_search {
    basis rotation;
    slc_vec3 origin; /* the character's frame's, in the surface's */
    obstacle_fn *take;
    void *context;
} triangle_search;

static bool take_triangle(const surface_triangle *triangle, void *context) {
    const triangle_search *search = context;
    obstacle thing;
    thing.kind = OBSTACLE_TRIANGLE;
    thing.piece.kind = CONVEX_TRIANGLE;
    thing.piece.radius = 0;
    thing.piece.shape = NULL;
    for (uint32_t i = 0; i < 3; i++) {
        thing.piece.corners[i] =
            basis_rotate(&search->rotation, v3_sub(triangle->corners[i], search->origin));
    }
    const slc_vec3 normal = basis_rotate(&search->rotation, triangle_normal(triangle->corners));
    thing.face = (half_space){normal, v3_dot(normal, thing.piece.corners[0])};
    thing.triangle = triangle->index;
    thing.material = triangle->material;
    return search->take(&thing, search->context);
}

bool slc_obstacles_have_two_sides(const slc_shape *surface) {
    return as_surface(surface)->two_sided;
}

void slc_obstacles_of_surface(const slc_shape *surface, const transform *frame, aabb region,
                              obstacle_fn *take, void *context) {
    const basis *axes = &frame->rotation;
    const basis magnitudes = {v3_abs(axes->x), v3_abs(axes->y), v3_abs(axes->z)};
    const aabb local =
        bounds_around(transform_to_local(frame, bounds_centre(region)),
                      basis_unrotate(&magnitudes, v3_scale(bounds_size(region), 0.5f)));
    triangle_search search = {.rotation = *axes,
                              .origin = transform_to_local(frame, v3_splat(0)),
                              .take = take,
                              .context = context};
    const probe near = probe_region(bounds_pad_for_rounding(local));
    (void)slc_surface_walk(as_surface(surface), &near, take_triangle, &search);
}
