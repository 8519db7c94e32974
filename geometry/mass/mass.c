/* Mass properties: gathers the moments of a shape's parts, and turns them into inertia. */
#include <sluice/draw.h>

#include "geometry/compound/compound.h"
#include "geometry/mass/moments.h"
#include "geometry/triangles/triangles.h"

/* Around a curved custom shape. A ball's volume then comes out about 0.1% short. */
#define SAMPLED_SEGMENTS 128u
/* Holes of less than this share of the square of a mesh's size are taken for cracks. */
#define CRACK_SHARE 1e-5
#define LEAST_VOLUME_SHARE 1e-9

#define NO_MATTER (SLC_CHILD_SENSOR | SLC_CHILD_QUERY_ONLY | SLC_CHILD_DISABLED)

static slc_result no_volume(const char *reason) {
    return result_error(SLC_ERROR_UNSUPPORTED, "shape", reason);
}

/* ---- Whatever is known by its triangles ---- */

typedef struct triangle_sum {
    slc_vec3 centre;
    double inverse_size;
    moments solid; /* about `centre` */
    double circulation[3];
} triangle_sum;

/* Around the triangles of a closed surface, the line integrals of any field cancel, whether or not
 * they share their vertices and even across T-junctions. Those of u^5 dv, along skewed axes, leave
 * the rims of holes and flipped faces, however symmetric these are. */
static void add_circulation(triangle_sum *sum, d3 from, d3 to) {
    static const d3 axes[3] = {{0.31, 0.12, -0.07}, {-0.11, 0.29, 0.17}, {0.05, -0.19, 0.27}};
    for (uint32_t i = 0; i < 3; i++) {
        const double start = 1 + d3_dot(from, axes[i]) * sum->inverse_size;
        const double end = 1 + d3_dot(to, axes[i]) * sum->inverse_size;
        const double mean = (start + end) * (start * start + start * end + end * end) *
                            (start * start - start * end + end * end) / 6;
        sum->circulation[i] +=
            mean * d3_dot(d3_sub(to, from), axes[(i + 1) % 3]) * sum->inverse_size;
    }
}

static void add_triangle(const slc_triangle *triangle, void *context) {
    triangle_sum *sum = context;
    d3 corners[3];
    for (uint32_t i = 0; i < 3; i++) {
        corners[i] = d3_between(sum->centre, triangle->corners[i]);
    }
    moments_add_tetrahedron(&sum->solid, (d3){0, 0, 0}, corners[0], corners[1], corners[2]);
    for (uint32_t from = 2, to = 0; to < 3; from = to++) {
        add_circulation(sum, corners[from], corners[to]);
    }
}

static slc_result from_triangles(const slc_shape *shape, moments *solid) {
    const double size = shape->reach;
    triangle_sum sum = {.centre = shape->centre, .inverse_size = 1 / size};
    SLC_TRY(slc_shape_tessellate(shape, &(slc_tessellation_desc){.triangle = add_triangle,
                                                                 .context = &sum,
                                                                 .segments = SAMPLED_SEGMENTS}));
    const double leak =
        fabs(sum.circulation[0]) + fabs(sum.circulation[1]) + fabs(sum.circulation[2]);
    if (shape_is_surface(shape) && leak > CRACK_SHARE) {
        return no_volume("has a mesh with a hole or a flipped face, which encloses no volume");
    }
    if (fabs(sum.solid.volume) <= LEAST_VOLUME_SHARE * size * size * size) {
        return no_volume("is flat, or has a part that is, and so has no volume");
    }
    if (sum.solid.volume < 0) {
        if (!shape_is_surface(shape) || !as_surface(shape)->two_sided) {
            return no_volume("has a mesh whose faces look inward, so its volume is endless");
        }
        const moments inside_out = sum.solid;
        sum.solid =
            (moments){-inside_out.volume,
                      d3_scale(inside_out.first, -1),
                      {d3_scale(inside_out.second[0], -1), d3_scale(inside_out.second[1], -1),
                       d3_scale(inside_out.second[2], -1)}};
    }
    *solid = (moments){0};
    moments_add(solid, &sum.solid, d3_from(sum.centre));
    return result_ok();
}

/* ---- Any shape ---- */

static slc_result moments_of(const slc_shape *shape, moments *solid);

static slc_result of_compound(const compound_shape *compound, moments *solid) {
    *solid = (moments){0};
    const slc_shape *measured = NULL;
    moments part = {0};
    for (uint32_t i = 0; i < compound->child_count; i++) {
        const slc_compound_child *child = &compound->children[i];
        if (child->flags & NO_MATTER) {
            continue;
        }
        if (child->shape != measured) {
            SLC_TRY(result_at(moments_of(child->shape, &part), i));
            measured = child->shape;
        }
        const basis rotation = basis_from_quat(compound->placements[i].rotation);
        const moments turned = moments_map(&part, &rotation);
        moments_add(solid, &turned, d3_from(child->position));
    }
    return result_ok();
}

static slc_result moments_of(const slc_shape *shape, moments *solid) {
    if (shape->source) {
        SLC_TRY(moments_of(shape->source, solid));
        const basis scale = basis_from_scale(shape->scale);
        *solid = moments_map(solid, &scale);
        return result_ok();
    }
    switch (shape->type) {
    case SLC_SHAPE_COMPOUND:
        return of_compound(as_compound(shape), solid);
    case SLC_SHAPE_PLANE:
        return no_volume("is or holds a plane, whose volume is endless");
    case SLC_SHAPE_HEIGHT_FIELD:
        return no_volume("is or holds a height field, which is a surface and has no volume");
    default:
        return shape_is_convex(shape) && slc_convex_moments(shape, solid)
                   ? result_ok()
                   : from_triangles(shape, solid);
    }
}

static slc_result get_mass(const slc_shape *shape, slc_mass *mass) {
    SLC_REQUIRE(shape);
    SLC_REQUIRE(mass);
    moments solid, centred = {0};
    SLC_TRY(moments_of(shape, &solid));
    if (solid.volume == 0) {
        return no_volume(
            "has no child but sensors, query-only and disabled ones, and so no volume");
    }
    const d3 centre = d3_scale(solid.first, 1 / solid.volume);
    moments_add(&centred, &solid, d3_scale(centre, -1));
    const d3 *rows = centred.second;
    const double trace = rows[0].x + rows[1].y + rows[2].z;
    if (max_d(trace, solid.volume) > FLT_MAX || min_d(trace, solid.volume) < FLT_MIN) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "shape",
                            "is so large or so small that a float cannot hold its inertia");
    }
    const float xy = (float)(0 - rows[0].y), xz = (float)(0 - rows[0].z),
                yz = (float)(0 - rows[1].z);
    *mass = (slc_mass){.volume = (float)solid.volume,
                       .centre = d3_round(centre),
                       .inertia = {(float)(rows[1].y + rows[2].z), xy, xz, xy,
                                   (float)(rows[0].x + rows[2].z), yz, xz, yz,
                                   (float)(rows[0].x + rows[1].y)}};
    return result_ok();
}

slc_result slc_shape_get_mass(const slc_shape *shape, slc_mass *mass) {
    RETURN_IN_STANDARD_MODE(get_mass(shape, mass));
}
