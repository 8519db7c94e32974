/* The shapes of streamed bodies: one of each solid kind in turn. */
#include "cli/fail.h"
#include "stress/model.h"

#include <sluice/shape.h>

enum {
    PLAIN_KINDS = 8,
    WRAPPINGS = 3
};

static slc_result create_plain(uint32_t kind, slc_shape **shape) {
    static const slc_vec3 corners[6] = {{0.5f, 0, 0},  {-0.5f, 0, 0}, {0, 0.5f, 0},
                                        {0, -0.5f, 0}, {0, 0, 0.5f},  {0, 0, -0.5f}};
    switch (kind) {
    case 0:
        return slc_shape_create_sphere(&(slc_sphere_desc){.radius = 0.5f}, shape);
    case 1:
        return slc_shape_create_capsule(&(slc_capsule_desc){.radius = 0.3f, .half_height = 0.2f},
                                        shape);
    case 2:
        return slc_shape_create_box(
            &(slc_box_desc){.half_size = {0.4f, 0.3f, 0.2f}, .rounding = 0.1f}, shape);
    case 3:
        return slc_shape_create_cylinder(&(slc_cylinder_desc){.radius = 0.5f, .half_height = 0.4f},
                                         shape);
    case 4:
        return slc_shape_create_cone(&(slc_cone_desc){.radius = 0.5f, .half_height = 0.5f}, shape);
    case 5:
        return slc_shape_create_tapered_cylinder(&(slc_tapered_cylinder_desc){.bottom_radius = 0.5f,
                                                                              .top_radius = 0.2f,
                                                                              .half_height = 0.5f},
                                                 shape);
    case 6:
        return slc_shape_create_tapered_capsule(&(slc_tapered_capsule_desc){.bottom_radius = 0.3f,
                                                                            .top_radius = 0.2f,
                                                                            .half_height = 0.2f},
                                                shape);
    default:
        return slc_shape_create_hull(&(slc_hull_desc){.points = corners, .point_count = 6}, shape);
    }
}

slc_shape *member_shape_create(uint32_t number) {
    slc_shape *plain, *wrapped;
    require(create_plain(number % PLAIN_KINDS, &plain));
    const uint32_t wrapping = number / PLAIN_KINDS % WRAPPINGS;
    if (wrapping == 0) {
        return plain;
    }
    const slc_scaled_desc scaled = {.shape = plain, .scale = {-0.75f, 1, 0.5f}};
    const slc_compound_child children[2] = {{.shape = plain},
                                            {.shape = plain, .rotation = {1, 0, 0, 0}}};
    const slc_compound_desc compound = {.children = children, .child_count = 2};
    require(wrapping == 1 ? slc_shape_create_scaled(&scaled, &wrapped)
                          : slc_shape_create_compound(&compound, &wrapped));
    slc_shape_release(plain);
    return wrapped;
}
