#include "tests/geometry/solids/forms.h"

static float draw_size(rng *random, bool aligned) {
    return aligned ? 0.25f * (float)(1 + rng_below(random, 3)) : rng_float(random, 0.1f, 0.8f);
}

static slc_result create_revolved(form *made, form_kind kind, slc_vec3 size, float rounding) {
    const float bottom = size.x, half = kind == FORM_SPHERE ? 0 : size.y;
    const bool is_tapered = kind == FORM_TAPERED_CYLINDER || kind == FORM_TAPERED_CAPSULE;
    const float top = is_tapered ? size.z : kind == FORM_CONE ? 0 : bottom;
    const bool has_discs = kind <= FORM_TAPERED_CYLINDER;
    made->count = 2;
    for (uint32_t end = 0; end < 2; end++) {
        made->centres[end] = v3(0, end ? half : -half, 0);
        made->balls[end] = rounding;
        (has_discs ? made->discs : made->balls)[end] = end ? top : bottom;
    }
    switch (kind) {
    case FORM_CYLINDER:
        return slc_shape_create_cylinder(&(slc_cylinder_desc){bottom, half, .rounding = rounding},
                                         &made->shape);
    case FORM_CONE:
        return slc_shape_create_cone(&(slc_cone_desc){bottom, half, .rounding = rounding},
                                     &made->shape);
    case FORM_TAPERED_CYLINDER:
        return slc_shape_create_tapered_cylinder(
            &(slc_tapered_cylinder_desc){bottom, top, half, .rounding = rounding}, &made->shape);
    case FORM_TAPERED_CAPSULE:
        return slc_shape_create_tapered_capsule(
            &(slc_tapered_capsule_desc){bottom, top, .half_height = half}, &made->shape);
    case FORM_SPHERE:
        return slc_shape_create_sphere(&(slc_sphere_desc){.radius = bottom}, &made->shape);
    default:
        return slc_shape_create_capsule(&(slc_capsule_desc){bottom, .half_height = half},
                                        &made->shape);
    }
}

static slc_result create_polytope(form *made, form_kind kind, slc_vec3 size, float rounding) {
    made->count = 8;
    for (uint32_t i = 0; i < 8; i++) {
        made->centres[i] = box_corner(size, i);
        made->centres[i].x *= kind == FORM_HULL && i & 2 ? 0.5f : 1;
        made->balls[i] = rounding;
    }
    return kind == FORM_BOX
               ? slc_shape_create_box(&(slc_box_desc){size, .rounding = rounding}, &made->shape)
               : slc_shape_create_hull(&(slc_hull_desc){made->centres, 8, .rounding = rounding},
                                       &made->shape);
}

static slc_vec3 draw_sizes(rng *random, bool aligned) {
    const float x = draw_size(random, aligned), y = draw_size(random, aligned);
    return v3(x, y, draw_size(random, aligned));
}

form random_form(rng *random, form_kind kind, bool aligned) {
    form made = {.scale = {1, 1, 1}};
    const slc_vec3 size = draw_sizes(random, aligned);
    const float rounding = rng_below(random, 3) == 0 ? 0.125f : 0;
    assert_ok((kind >= FORM_BOX ? create_polytope : create_revolved)(&made, kind, size, rounding));
    const uint32_t scaling = rng_below(random, 4);
    if (scaling < 2) {
        const slc_vec3 sizes = v3_scale(draw_sizes(random, aligned), 2);
        made.scale = box_corner(scaling ? sizes : v3_splat(sizes.x), rng_below(random, 8));
        made.shape = new_scaled(made.shape, made.scale);
    }
    made.pose.position = v3_scale(v3_sub(draw_sizes(random, aligned), v3_splat(0.5f)), 2);
    made.pose.rotation = rng_rotation(random);
    if (aligned) {
        const slc_vec3 axis = along_axis(rng_below(random, 3), 1);
        made.pose.rotation = turn_about(axis, 1.57079633f * (float)rng_below(random, 4));
    }
    return made;
}

double form_reach(const form *body, d3 direction) {
    const basis axes = basis_from_quat(body->pose.rotation);
    const d3 local = {d3_dot(d3_from(axes.x), direction) * body->scale.x,
                      d3_dot(d3_from(axes.y), direction) * body->scale.y,
                      d3_dot(d3_from(axes.z), direction) * body->scale.z};
    const double sideways = sqrt(local.x * local.x + local.z * local.z);
    const double length = sqrt(d3_length_squared(local));
    double reach = -INFINITY;
    for (uint32_t i = 0; i < body->count; i++) {
        reach = max_d(reach, d3_dot(d3_from(body->centres[i]), local) + body->discs[i] * sideways +
                                 body->balls[i] * length);
    }
    return reach + d3_dot(d3_from(body->pose.position), direction);
}

double widest_gap(const form *a, const form *b, d3 hint, rng *random) {
    double widest = -INFINITY, step = 4;
    for (uint32_t round = 0; round < 200; round++) {
        const d3 tried =
            d3_unit(d3_add_scaled(hint, d3_from(rng_vector(random, -1, 1)), round ? step : 0));
        const double gap = -form_reach(a, tried) - form_reach(b, d3_scale(tried, -1));
        hint = gap > widest ? tried : hint;
        widest = max_d(gap, widest);
        step *= 0.96;
    }
    return widest;
}
