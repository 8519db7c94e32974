/* Turns any shape into triangles, family by family. */
#include "geometry/tessellate/tessellate.h"

#include "base/platform/float_mode.h"
#include "base/validate.h"
#include "geometry/compound/compound.h"
#include "geometry/surface/plane.h"
#include "geometry/triangles/triangles.h"

#define DEFAULT_SEGMENTS 24u
#define FEWEST_SEGMENTS 8u
#define MOST_SEGMENTS 256u
#define DEFAULT_PLANE_HALF_SIZE 100.0f

static bool give_surface_triangle(const surface_triangle *triangle, void *context) {
    const slc_vec3 *corners = triangle->corners, normal = triangle_normal(corners);
    sink_triangle(context,
                  (slc_triangle){.corners = {corners[0], corners[1], corners[2]},
                                 .normals = {normal, normal, normal},
                                 .active_edges = triangle->edges / EDGE_FRONT_RIDGE & ALL_EDGES,
                                 .index = triangle->index,
                                 .material = triangle->material});
    return true;
}

static void tessellate_surface(const slc_shape *shape, const triangle_sink *sink) {
    triangle_sink own = *sink;
    const probe everything = probe_region(bounds_pad_for_rounding(shape->local_bounds));
    (void)slc_surface_walk(as_surface(shape), &everything, give_surface_triangle, &own);
}

static void tessellate_plane(const slc_shape *shape, const triangle_sink *sink) {
    const half_space plane = slc_plane_place(shape, &(slc_pose){0}, (slc_position){0});
    const slc_vec3 normal = plane.normal, centre = v3_scale(normal, plane.offset);
    const slc_vec3 u =
        v3_scale(d3_round(d3_perpendicular(d3_from(normal))), sink->desc->plane_half_size);
    const slc_vec3 v = v3_cross(normal, u);
    for (int side = -1; side <= 1; side += 2) {
        const float sign = (float)side;
        sink_triangle(sink, (slc_triangle){.corners = {v3_add_scaled(centre, v3_sub(u, v), sign),
                                                       v3_add_scaled(centre, v3_add(u, v), sign),
                                                       v3_add_scaled(centre, v3_sub(v, u), sign)},
                                           .normals = {normal, normal, normal},
                                           .index = SLC_NO_INDEX,
                                           .material = shape->material});
    }
}

static slc_result tessellate(const slc_shape *shape, const triangle_sink *sink);

static slc_result tessellate_compound(const slc_shape *shape, const triangle_sink *sink) {
    const compound_shape *compound = as_compound(shape);
    for (uint32_t i = 0; i < compound->child_count; i++) {
        const slc_compound_child *given = &compound->children[i];
        if (!child_is_enabled(given)) {
            continue;
        }
        slc_shape_storage storage;
        const placed_child child = compound_child(shape, i, &storage);
        const transform placed = {basis_from_quat(child.rotation), child.position};
        const triangle_sink inner = {sink->desc, transform_compose(&sink->frame, &placed),
                                     sink->sub_shape + compound->placements[i].sub_shape,
                                     given->material ? given->material : sink->material};
        SLC_TRY(tessellate(child.shape, &inner));
    }
    return result_ok();
}

static slc_result tessellate(const slc_shape *shape, const triangle_sink *sink) {
    switch (shape->family) {
    case FAMILY_COMPOUND:
        return tessellate_compound(shape, sink);
    case FAMILY_SURFACE:
        tessellate_surface(shape, sink);
        return result_ok();
    case FAMILY_PLANE:
        tessellate_plane(shape, sink);
        return result_ok();
    default:
        return slc_tessellate_convex(shape, sink);
    }
}

static slc_result check_and_tessellate(const slc_shape *shape, const slc_tessellation_desc *desc) {
    SLC_REQUIRE(shape);
    SLC_REQUIRE(desc);
    if (!desc->triangle) {
        return result_null("triangle");
    }
    SLC_TRY(slc_validate_size(desc->plane_half_size, "plane_half_size"));
    slc_tessellation_desc filled = *desc;
    filled.segments = desc->segments ? desc->segments : DEFAULT_SEGMENTS;
    filled.plane_half_size =
        desc->plane_half_size > 0 ? desc->plane_half_size : DEFAULT_PLANE_HALF_SIZE;
    if (filled.segments < FEWEST_SEGMENTS || filled.segments > MOST_SEGMENTS ||
        filled.segments % 4) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "segments",
                            "is not a multiple of 4 from 8 to 256");
    }
    return tessellate(shape, &(triangle_sink){.desc = &filled, .frame = transform_identity()});
}

slc_result slc_shape_tessellate(const slc_shape *shape, const slc_tessellation_desc *desc) {
    RETURN_IN_STANDARD_MODE(check_and_tessellate(shape, desc));
}
