/* Custom cylinders and cones in aligned poses. Brute force cannot list a curved shape's features,
 * so each answer must prove itself: its points lie on the shapes, its normal parts them by its
 * distance, and no other direction that is tried parts them by more. */
#include "tests/geometry/convex/fixtures.h"

#include <sluice/query.h>

#define ROUNDS effort(4000)

TestSuite(curved, .timeout = 120);

/* A disc at y = -half_height joined to one at +half_height; or else a box. */
typedef struct lathed {
    float bottom_radius, top_radius, half_height;
    bool is_box;
    solid body;
} lathed;

static slc_vec3 farthest_of_lathed(const slc_shape_question *question, const void *data) {
    const lathed *form = data;
    slc_vec3 d = question->direction;
    float sideways = hypotf(d.x, d.z);
    bool top = 2 * form->half_height * d.y > (form->bottom_radius - form->top_radius) * sideways;
    float scale = sideways > 0 ? (top ? form->top_radius : form->bottom_radius) / sideways : 0;
    return v3(d.x * scale, top ? form->half_height : -form->half_height, d.z * scale);
}

static lathed make_lathed(float bottom_radius, float top_radius, float half_height) {
    lathed made = {bottom_radius, top_radius, half_height, .is_box = false};
    slc_custom_shape_desc desc = {
        .support = farthest_of_lathed, .data = &made, .data_size = sizeof made};
    slc_shape *shape;
    assert_ok(slc_shape_create_custom(&desc, &shape));
    made.body.shape = shape;
    return made;
}

static double reach_of(const lathed *form, slc_vec3 direction) {
    if (form->is_box) {
        return solid_reach(&form->body, d3_from(direction));
    }
    basis axes = basis_from_quat(form->body.pose.rotation);
    d3 d = d3_from(basis_unrotate(&axes, direction));
    double sideways = hypot(d.x, d.z), up = d.y * form->half_height;
    return v3_dot(form->body.pose.position, direction) +
           max_d(form->top_radius * sideways + up, form->bottom_radius * sideways - up);
}

/* Zero on the surface, and about the signed distance near it. */
static double height_above(const lathed *form, slc_position point) {
    if (form->is_box) {
        return true_distance_to_point(&form->body, point);
    }
    basis axes = basis_from_quat(form->body.pose.rotation);
    d3 p = d3_from(basis_unrotate(&axes, v3_sub(point, form->body.pose.position)));
    double slope = (form->top_radius - form->bottom_radius) / (2.0 * form->half_height);
    double radius = form->bottom_radius + slope * (p.y + form->half_height);
    return max_d((hypot(p.x, p.z) - radius) / hypot(1, slope), fabs(p.y) - form->half_height);
}

static double gap_between(const lathed *a, const lathed *b, slc_vec3 direction) {
    return -(reach_of(a, direction) + reach_of(b, v3_negate(direction)));
}

static void check_and_release(const lathed *a, const lathed *b, rng *random) {
    slc_shape_test test = {.shape_a = a->body.shape,
                           .shape_b = b->body.shape,
                           .pose_a = a->body.pose,
                           .pose_b = b->body.pose};
    slc_shape_test_result found;
    assert_ok(slc_shapes_test(&test, &found));
    /* Where many directions are about as deep, the search ends short of a curved surface. */
    double tolerance = 1e-4 + 5e-3 * max_f(-found.distance, 0);
    assert_near(height_above(a, found.on_a), 0, tolerance);
    assert_near(height_above(b, found.on_b), 0, tolerance);
    assert_same_place(v3_add_scaled(found.on_a, found.normal, found.distance), found.on_b, 1e-5);
    assert_near(gap_between(a, b, found.normal), found.distance, tolerance);
    double widest = found.distance;
    for (uint32_t k = 0; k < 200; k++) {
        slc_vec3 nearby = v3_add_scaled(random_direction(random), found.normal, (float)(k % 4 * 8));
        widest = max_d(widest, gap_between(a, b, unit_vector(nearby)));
    }
    assert_near(widest, found.distance, tolerance);
    slc_shape_release(a->body.shape);
    slc_shape_release(b->body.shape);
}

static lathed draw_lathed(rng *random, uint32_t kind, slc_quat shared_turn) {
    solid box = gridded_solid(random, SOLID_BOX);
    lathed made = {.is_box = true, .body = box};
    if (kind > 0) {
        slc_vec3 half = v3_abs(box.corners[0]);
        made = make_lathed(half.x, kind == 1 ? half.x : 0, half.y);
        slc_shape_release(box.shape);
    }
    basis axes = basis_from_quat(shared_turn);
    made.body.pose = (slc_pose){basis_rotate(&axes, box.pose.position),
                                quat_multiply(shared_turn, quat_or_identity(box.pose.rotation))};
    return made;
}

Test(curved, aligned_cylinders_cones_and_boxes) {
    for (uint32_t round = 0; round < ROUNDS; round++) {
        rng random = {round};
        slc_quat turn = rng_below(&random, 2) ? rng_rotation(&random) : (slc_quat){0, 0, 0, 1};
        lathed a = draw_lathed(&random, round % 3, turn);
        lathed b = draw_lathed(&random, 1 + round / 3 % 2, turn);
        check_and_release(&a, &b, &random);
    }
}

Test(curved, a_cylinder_lying_half_inside_a_box) {
    lathed cylinder = make_lathed(0.5f, 0.5f, 0.5f);
    cylinder.body.pose =
        (slc_pose){{0, -1, 0.5f}, {-0.49999997f, -0.49999997f, -0.49999997f, 0.49999997f}};
    lathed box = {.is_box = true, .body = make_box(v3(1, 1, 0.5f))};
    box.body.pose.rotation = (slc_quat){1, 0, 0, -4.37e-8f};
    check_and_release(&cylinder, &box, &(rng){1});
}
