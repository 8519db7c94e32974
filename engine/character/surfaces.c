/* Makes obstacles of the triangles of a mesh or a height field. */
#include "engine/character/obstacle.h"
#include "geometry/triangles/triangles.h"

typedef struct triangle_search {
    const basis *rotation; /* null if there is none, as in most levels */
    slc_vec3 origin;       /* the character's frame's, in the surface's */
    obstacle *next;
    obstacle_fn *take;
    void *context;
} triangle_search;

static bool take_triangles(const triangle_packet *packet, void *context) {
    triangle_search *search = context;
    for (uint32_t lanes = packet->lanes; lanes && search->next; lanes &= lanes - 1) {
        const surface_triangle triangle = packet_triangle(packet, lowest_bit(lanes));
        obstacle *thing = search->next;
        slc_vec3 normal = triangle_normal(triangle.corners);
        if (search->rotation) {
            normal = basis_rotate(search->rotation, normal);
        }
        SLC_UNROLL
        for (uint32_t i = 0; i < 3; i++) {
            const slc_vec3 corner = v3_sub(triangle.corners[i], search->origin);
            thing->piece.corners[i] =
                search->rotation ? basis_rotate(search->rotation, corner) : corner;
        }
        thing->kind = OBSTACLE_TRIANGLE;
        thing->piece.kind = CONVEX_TRIANGLE;
        thing->piece.radius = 0;
        thing->piece.shape = NULL;
        thing->face = (half_space){normal, v3_dot(normal, thing->piece.corners[0])};
        thing->triangle = triangle.index;
        thing->material = triangle.material;
        search->next = search->take(thing, search->context);
    }
    return search->next;
}

bool slc_obstacles_have_two_sides(const slc_shape *surface) {
    return as_surface(surface)->two_sided;
}

void slc_obstacles_of_surface(const slc_shape *surface, const slc_pose *pose, slc_position origin,
                              const aabb *region, const obstacle_sink *sink) {
    triangle_search search = {NULL, position_offset(pose->position, origin), sink->first,
                              sink->take, sink->context};
    aabb local = bounds_translate(*region, search.origin);
    basis axes;
    if (!pose_is_unrotated(pose)) {
        axes = basis_from_quat(pose->rotation);
        const basis magnitudes = {v3_abs(axes.x), v3_abs(axes.y), v3_abs(axes.z)};
        local = bounds_around(basis_unrotate(&axes, bounds_centre(local)),
                              basis_unrotate(&magnitudes, v3_scale(bounds_size(*region), 0.5f)));
        search.rotation = &axes;
        search.origin = basis_unrotate(&axes, search.origin);
    }
    const probe near = probe_region(bounds_pad_for_rounding(local));
    (void)slc_surface_walk_packets(as_surface(surface), &near, NULL, take_triangles, &search);
}
