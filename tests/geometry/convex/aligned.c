/* Draws the aligned pairs. */
#include "tests/geometry/convex/aligned.h"

#include <float.h>

typedef enum form {
    FORM_SPHERE,
    FORM_CAPSULE,
    FORM_BOX,
    FORM_HULL_BOX,
    FORM_WEDGE,
    FORM_OCTAHEDRON,
    FORM_CUSTOM_BOX,
    FORM_COUNT
} form;

static solid make_form(form which, slc_vec3 *half) {
    float x = half->x, y = half->y, z = half->z, radius = min_f(x, min_f(y, z));
    const slc_vec3 wedge[] = {{-x, -y, -z}, {x, -y, -z}, {-x, y, -z},
                              {-x, -y, z},  {x, -y, z},  {-x, y, z}};
    const slc_vec3 octahedron[] = {{x, 0, 0},  {-x, 0, 0}, {0, y, 0},
                                   {0, -y, 0}, {0, 0, z},  {0, 0, -z}};
    switch (which) {
    case FORM_SPHERE:
        *half = v3_splat(radius);
        return make_sphere(radius);
    case FORM_CAPSULE:
        *half = v3(radius, y + radius, radius);
        return make_capsule(radius, y);
    case FORM_BOX:
        return make_box(*half);
    case FORM_HULL_BOX:
        return make_hull_box(*half);
    case FORM_WEDGE:
        return make_hull(wedge, 6);
    case FORM_OCTAHEDRON:
        return make_hull(octahedron, 6);
    default:
        return make_custom_box(*half);
    }
}

static slc_vec3 draw_half_size(rng *random, proportions sizes) {
    float half[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        half[axis] = 0.25f * (float)(1 + rng_below(random, 3));
        if (sizes == TINY) {
            half[axis] *= 0.004f;
        } else if (sizes == LONG && rng_below(random, 3) == 0) {
            half[axis] = rng_below(random, 2) ? 10 : 100;
        }
    }
    return v3_from_array(half);
}

static slc_vec3 draw_axis(rng *random) {
    return along_axis(rng_below(random, 3), rng_below(random, 2) ? 1 : -1);
}

static slc_quat draw_turn_about_an_axis(rng *random, float angle) {
    return turn_about(draw_axis(random), angle);
}

static slc_quat draw_shared_turn(rng *random) {
    switch (rng_below(random, 4)) {
    case 0:
        return draw_turn_about_an_axis(random, 1.57079633f * (float)rng_below(random, 3));
    case 1:
        return rng_rotation(random);
    default:
        return draw_turn_about_an_axis(random, rng_float(random, 0, 3.2f));
    }
}

static float draw_hair(rng *random) {
    float size = powf(10, rng_float(random, -8, -3));
    return rng_below(random, 2) ? size : -size;
}

/* All but the last leave some edges parallel. */
static slc_quat draw_relative_turn(rng *random) {
    switch (rng_below(random, 8)) {
    case 0:
        return draw_turn_about_an_axis(random, 1.57079633f);
    case 1:
        return draw_turn_about_an_axis(random, 0.78539816f * (float)rng_below(random, 8));
    case 2:
        return draw_turn_about_an_axis(random, rng_float(random, 0, 3.2f));
    case 3: {
        float hair = draw_hair(random);
        return turn_about(random_direction(random), hair);
    }
    default:
        return (slc_quat){0, 0, 0, 1};
    }
}

/* Of b's centre from a's on one axis, where their half sizes are `a` and `b`. */
static float draw_offset(rng *random, float a, float b) {
    const float choices[] = {0, 0, a - b, a + b, a + b, a, b, rng_float(random, 0, a + b)};
    float offset = choices[rng_below(random, 8)];
    offset += rng_below(random, 6) == 0 ? draw_hair(random) * min_f(a, b) : 0;
    return rng_below(random, 2) ? offset : -offset;
}

aligned_pair make_aligned_pair(uint32_t round, proportions sizes) {
    rng random = {(uint64_t)sizes << 32 | round};
    slc_vec3 half_a = draw_half_size(&random, sizes);
    slc_vec3 half_b = rng_below(&random, 2) ? half_a : draw_half_size(&random, sizes);
    aligned_pair pair = {0};
    pair.a = make_form((form)(round % FORM_COUNT), &half_a);
    pair.b = make_form((form)(round / FORM_COUNT % FORM_COUNT), &half_b);
    pair.b.pose.rotation = draw_relative_turn(&random);
    float offset[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        float reach_b = (float)solid_reach(&pair.b, d3_from(along_axis(axis, 1)));
        offset[axis] = draw_offset(&random, v3_axis(half_a, axis), reach_b);
    }
    pair.a.pose.rotation = draw_shared_turn(&random);
    pair.axes = basis_from_quat(pair.a.pose.rotation);
    pair.b.pose.rotation = quat_multiply(pair.a.pose.rotation, pair.b.pose.rotation);
    pair.b.pose.position = basis_rotate(&pair.axes, v3_from_array(offset));
    pair.distance = true_distance(&pair.a, &pair.b);
    pair.rounding = 16 * FLT_EPSILON * (v3_length(half_a) + v3_length(half_b));
    pair.thickness = -v3_largest(v3_negate(v3_min(half_a, half_b)));
    return pair;
}

void release_aligned_pair(const aligned_pair *pair) {
    slc_shape_release(pair->a.shape);
    slc_shape_release(pair->b.shape);
}
