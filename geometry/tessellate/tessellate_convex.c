/* Triangles for any convex shape, from its support function alone: the hull of the points that are
 * farthest along a grid of directions, refined wherever the shape still stands out of it. */
#include "base/array.h"
#include "base/result.h"
#include "geometry/convex/convex.h"
#include "geometry/core/precise.h"
#include "geometry/primitives/hull.h"
#include "geometry/tessellate/tessellate.h"

#define FULL_TURN 6.283185307179586
/* The grid stays this far off the planes of the axes, so that both sides of a flat face are found.
 */
#define OFF_AXIS 1e-6f
#define TWIN_DISTANCE 5e-5f /* as a share of the size */
/* Faces whose normals differ by fewer steps of the grid than this are parts of one curved face. */
#define CREASE_STEPS 1.6
/* What a polytope may stand out by, as a share of its reach. */
#define POLYTOPE_TOLERANCE 1e-4f
/* Each can double the corners. A host's support function need not converge. */
#define MOST_REFINEMENTS 12u

/* By its series, so that the bits do not depend on the C library. For angles up to a right angle.
 */
static float cosine_of(double angle) {
    double sum = 1;
    for (int power = 16; power > 0; power -= 2) {
        sum = 1 - sum * angle * angle / (power * (power - 1));
    }
    return (float)sum;
}

/* ---- Sampling ---- */

typedef struct sampler {
    convex body;
    slc_heap heap;
    slc_vec3 *points; /* array */
    bool is_curved;
} sampler;

static slc_vec3 farthest_point(const convex *body, slc_vec3 direction) {
    return v3_add_scaled(slc_convex_support(body, direction), direction, body->radius);
}

/* A slight turn of the direction moves the farthest point of a curved shape for a good share of all
 * directions, and that of a polytope for hardly any. */
static bool is_curved(const convex *body) {
    uint32_t moved = 0;
    for (uint32_t octant = 0; octant < 8; octant++) {
        const slc_vec3 direction = box_corner(v3(0.67f, 0.31f, 0.59f), octant);
        const slc_vec3 turned = v3_add(direction, v3(1e-4f, 2e-4f, -3e-4f));
        moved += !v3_is_zero(v3_sub(farthest_point(body, unit_vector(direction)),
                                    farthest_point(body, unit_vector(turned))));
    }
    return moved >= 3;
}

/* Where the shape is smooth, the directions on either side of an axis plane find nearly one point.
 * Faces that met at different twins would not be seen to be neighbours. */
static bool add_unless_twin(sampler *from, slc_vec3 point) {
    const slc_vec3 near = v3_scale(bounds_size(from->body.shape->local_bounds), TWIN_DISTANCE);
    const uint32_t count = array_length(from->points);
    for (uint32_t i = count - min_u32(count, 8); i < count; i++) {
        if (v3_largest(v3_sub(v3_abs(v3_sub(from->points[i], point)), near)) <= 0) {
            return true;
        }
    }
    return array_push(&from->heap, from->points, point);
}

/* Rings about y, the axis of every round shape, mirrored into the eight octants. */
static bool sample_grid(sampler *from, uint32_t segments) {
    const uint32_t steps = segments / 4;
    const double step = FULL_TURN / segments;
    for (uint32_t ring = 0; ring <= steps; ring++) {
        const float across = max_f(cosine_of(ring * step), OFF_AXIS);
        const float up = max_f(cosine_of((steps - ring) * step), OFF_AXIS);
        for (uint32_t i = 0; i <= steps; i++) {
            const slc_vec3 direction = v3(across * max_f(cosine_of(i * step), OFF_AXIS), up,
                                          across * max_f(cosine_of((steps - i) * step), OFF_AXIS));
            for (uint32_t octant = 0; octant < 8; octant++) {
                const slc_vec3 point = farthest_point(&from->body, box_corner(direction, octant));
                if (!add_unless_twin(from, point)) {
                    return false;
                }
            }
        }
    }
    return true;
}

/* The flat faces of a rounded hull, which the grid would only come near. */
static bool sample_faces(sampler *from, const hull_shape *hull) {
    for (uint32_t face = 0; face < hull->face_count; face++) {
        for (uint32_t at = hull->face_starts[face]; at < hull->face_starts[face + 1]; at++) {
            const slc_vec3 point = v3_add_scaled(hull->vertices[hull->face_corners[at]],
                                                 hull_normal(hull, face), from->body.radius);
            if (!array_push(&from->heap, from->points, point)) {
                return false;
            }
        }
    }
    return true;
}

static bool sample_beyond(sampler *from, const hull_shape *hull, float tolerance) {
    for (uint32_t face = 0; face < hull->face_count; face++) {
        const slc_vec3 normal = hull_normal(hull, face);
        const slc_vec3 point = farthest_point(&from->body, normal);
        if (v3_dot(normal, point) > hull->offsets[face] + tolerance &&
            !array_push(&from->heap, from->points, point)) {
            return false;
        }
    }
    return true;
}

/* The caller releases `*hull`, whatever the result. */
static slc_result build_hull(sampler *from, uint32_t segments, slc_shape **hull) {
    const slc_shape *shape = from->body.shape;
    if (!sample_grid(from, segments) ||
        (from->body.kind == CONVEX_HULL && !sample_faces(from, as_hull(shape)))) {
        return result_out_of_memory();
    }
    /* A sphere stands out of its grid by half of 1 - cos(step). */
    const float share =
        from->is_curved ? 0.6f * (1 - cosine_of(FULL_TURN / segments)) : POLYTOPE_TOLERANCE;
    /* A tiny shape's reach underflows, and with no tolerance every round would double it. */
    const float reach = max_f(shape->reach, v3_largest(bounds_size(shape->local_bounds)) / 2);
    for (uint32_t round = 0, used = 0;
         round <= MOST_REFINEMENTS && used < array_length(from->points); round++) {
        used = array_length(from->points);
        slc_shape_release(*hull);
        *hull = NULL;
        SLC_TRY(slc_shape_create_hull(&(slc_hull_desc){.points = from->points,
                                                       .point_count = used,
                                                       .allocator = from->heap.allocator,
                                                       .flat_thickness = OFF_AXIS * shape->reach},
                                      hull));
        if (!sample_beyond(from, as_hull(*hull), max_f(share * reach, FLT_MIN))) {
            return result_out_of_memory();
        }
    }
    return result_ok();
}

/* ---- From a hull's faces to triangles ---- */

/* One corner of one face, linked to the other faces' corners at its vertex. */
typedef struct face_corner {
    uint32_t face, next_at_vertex;
    uint32_t previous_vertex;
    double face_area;
} face_corner;

typedef struct shading {
    const hull_shape *hull;
    float crease_cosine;
    uint32_t *first_at_vertex; /* array */
    face_corner *corners;      /* array, beside the hull's face_corners */
} shading;

static void link_corners(shading *mesh) {
    const hull_shape *hull = mesh->hull;
    memset(mesh->first_at_vertex, 0xFF, hull->vertex_count * sizeof *mesh->first_at_vertex);
    for (uint32_t face = 0; face < hull->face_count; face++) {
        const uint32_t first = hull->face_starts[face], end = hull->face_starts[face + 1];
        const slc_vec3 apex = hull->vertices[hull->face_corners[first]];
        double area = 0;
        for (uint32_t at = first + 2; at < end; at++) {
            area += sqrt(d3_length_squared(
                d3_cross(d3_between(apex, hull->vertices[hull->face_corners[at - 1]]),
                         d3_between(apex, hull->vertices[hull->face_corners[at]]))));
        }
        for (uint32_t at = first, previous = end - 1; at < end; previous = at++) {
            uint32_t *head = &mesh->first_at_vertex[hull->face_corners[at]];
            mesh->corners[at] = (face_corner){face, *head, hull->face_corners[previous], area};
            *head = at;
        }
    }
}

typedef struct shaded_corner {
    slc_vec3 place, normal;
    bool starts_crease; /* the edge to the face's next corner is a real one */
} shaded_corner;

/* Large faces outweigh small ones, so the flat sides of a rounded shape look flat. */
static shaded_corner shade_corner(const shading *mesh, uint32_t face, uint32_t at) {
    const hull_shape *hull = mesh->hull;
    const uint32_t vertex = hull->face_corners[at];
    const uint32_t next = at + 1 < hull->face_starts[face + 1] ? at + 1 : hull->face_starts[face];
    const slc_vec3 own = hull_normal(hull, face);
    d3 sum = {0, 0, 0};
    bool starts_crease = true;
    for (uint32_t i = mesh->first_at_vertex[vertex]; i != SLC_NO_INDEX;
         i = mesh->corners[i].next_at_vertex) {
        const face_corner *other = &mesh->corners[i];
        const slc_vec3 normal = hull_normal(hull, other->face);
        if (other->face == face || v3_dot(normal, own) > mesh->crease_cosine) {
            sum = d3_add_scaled(sum, d3_from(normal), other->face_area);
            starts_crease &= other->previous_vertex != hull->face_corners[next];
        }
    }
    return (shaded_corner){hull->vertices[vertex], d3_round(d3_unit(sum)), starts_crease};
}

static void give_face(const shading *mesh, uint32_t face, uint32_t material,
                      const triangle_sink *sink) {
    const uint32_t first = mesh->hull->face_starts[face], end = mesh->hull->face_starts[face + 1];
    const shaded_corner a = shade_corner(mesh, face, first);
    shaded_corner b = shade_corner(mesh, face, first + 1);
    for (uint32_t at = first + 2; at < end; at++) {
        const shaded_corner c = shade_corner(mesh, face, at);
        const uint32_t edges = (at == first + 2 && a.starts_crease ? 1u : 0u) |
                               (b.starts_crease ? 2u : 0u) |
                               (at + 1 == end && c.starts_crease ? 4u : 0u);
        sink_triangle(sink, (slc_triangle){.corners = {a.place, b.place, c.place},
                                           .normals = {a.normal, b.normal, c.normal},
                                           .active_edges = edges,
                                           .index = SLC_NO_INDEX,
                                           .material = material});
        b = c;
    }
}

static slc_result give_hull(sampler *from, const hull_shape *hull, const triangle_sink *sink) {
    const double crease = CREASE_STEPS * FULL_TURN / sink->desc->segments;
    shading mesh = {.hull = hull, .crease_cosine = from->is_curved ? cosine_of(crease) : INFINITY};
    const bool has_room =
        array_resize(&from->heap, mesh.first_at_vertex, hull->vertex_count) &&
        array_resize(&from->heap, mesh.corners, hull->face_starts[hull->face_count]);
    if (has_room) {
        link_corners(&mesh);
        for (uint32_t face = 0; face < hull->face_count; face++) {
            give_face(&mesh, face, from->body.shape->material, sink);
        }
    }
    array_free(&from->heap, mesh.first_at_vertex);
    array_free(&from->heap, mesh.corners);
    return has_room ? result_ok() : result_out_of_memory();
}

slc_result slc_tessellate_convex(const slc_shape *shape, const triangle_sink *sink) {
    const transform own_frame = transform_identity();
    sampler from = {.body = convex_from_shape(shape, &own_frame),
                    .heap.allocator = shape->heap.allocator};
    if (from.body.kind == CONVEX_HULL && from.body.radius == 0) {
        return give_hull(&from, as_hull(shape), sink);
    }
    from.is_curved = is_curved(&from.body);
    slc_shape *hull = NULL;
    slc_result result = build_hull(&from, sink->desc->segments, &hull);
    if (!slc_failed(result)) {
        result = give_hull(&from, as_hull(hull), sink);
    } else if (result.code == SLC_ERROR_INVALID_ARGUMENT) {
        result = result_ok(); /* it is a point or a line, and has no surface */
    }
    slc_shape_release(hull);
    array_free(&from.heap, from.points);
    return result;
}
