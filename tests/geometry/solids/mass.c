/* Mass properties against closed forms, and against counting cells. */
#include "tests/geometry/solids/forms.h"

#define PI 3.14159265358979

TestSuite(mass, .timeout = 120);

/* Releases the shape. */
static slc_mass mass_of(slc_shape *shape) {
    slc_mass mass;
    assert_ok(slc_shape_get_mass(shape, &mass));
    slc_shape_release(shape);
    return mass;
}

static void assert_same_mass(slc_mass found, slc_mass wanted, double share) {
    assert_close(found.volume, wanted.volume, share * wanted.volume);
    assert_close(distance_between(found.centre, wanted.centre), 0,
                 share * (1 + v3_length(wanted.centre)));
    for (uint32_t i = 0; i < 9; i++) {
        assert_close(found.inertia[i], wanted.inertia[i],
                     share * (wanted.inertia[0] + wanted.inertia[4]));
    }
}

/* The inertia is given for a unit of mass. */
static slc_mass textbook(double volume, slc_vec3 centre, d3 inertia) {
    const slc_vec3 diagonal = d3_round(d3_scale(inertia, volume));
    return (slc_mass){
        (float)volume, centre, {diagonal.x, 0, 0, 0, diagonal.y, 0, 0, 0, diagonal.z}};
}

static slc_mass of_block(d3 size, slc_vec3 centre) {
    const d3 s = {size.x * size.x / 12, size.y * size.y / 12, size.z * size.z / 12};
    return textbook(size.x * size.y * size.z, centre, (d3){s.y + s.z, s.x + s.z, s.x + s.y});
}

Test(mass, primitives_match_the_textbook) {
    const slc_vec3 zero = {0, 0, 0};
    assert_same_mass(mass_of(zoo_shape(ZOO_SPHERE)), textbook(PI / 6, zero, (d3){0.1, 0.1, 0.1}),
                     1e-6);
    assert_same_mass(mass_of(zoo_shape(ZOO_BOX)), of_block((d3){1, 0.6, 0.8}, zero), 1e-6);
    const double across = (3 * 0.16 + 1) / 12;
    assert_same_mass(mass_of(zoo_shape(ZOO_CYLINDER)),
                     textbook(PI * 0.16, zero, (d3){across, 0.08, across}), 1e-6);
    const double cone = 3 * 0.25 / 20 + 3 * 1.44 / 80;
    assert_same_mass(mass_of(zoo_shape(ZOO_CONE)),
                     textbook(PI * 0.25 * 1.2 / 3, v3(0, -0.3f, 0), (d3){cone, 0.3 * 0.25, cone}),
                     1e-6);
    assert_same_mass(
        mass_of(zoo_shape(ZOO_ELLIPSOID)),
        textbook(4 * PI / 3 * 0.7 * 0.3 * 0.5, zero, (d3){0.34 / 5, 0.74 / 5, 0.58 / 5}), 1e-6);
    const double r = 0.3, h = 0.8, tube = PI * r * r * h, caps = 4 * PI / 3 * r * r * r,
                 all = tube + caps;
    const double side =
        tube * (h * h / 12 + r * r / 4) + caps * (0.4 * r * r + h * h / 4 + 3 * h * r / 8);
    const slc_mass capsule =
        textbook(all, zero, (d3){side / all, (tube / 2 + 0.4 * caps) * r * r / all, side / all});
    assert_same_mass(mass_of(zoo_shape(ZOO_CAPSULE)), capsule, 1e-6);
    slc_shape *shape = NULL;
    assert_ok(slc_shape_create_tapered_capsule(
        &(slc_tapered_capsule_desc){0.3f, 0.3f, .half_height = 0.4f}, &shape));
    assert_same_mass(mass_of(shape), capsule, 1e-6);
    assert_ok(slc_shape_create_tapered_capsule(
        &(slc_tapered_capsule_desc){0.1f, 0.5f, .half_height = 0.1f}, &shape));
    assert_same_mass(mass_of(shape), textbook(PI / 6, v3(0, 0.1f, 0), (d3){0.1, 0.1, 0.1}), 1e-6);
    assert_close(mass_of(zoo_shape(ZOO_TAPERED_CYLINDER)).volume,
                 PI * 0.8 * (0.04 + 0.1 + 0.25) / 3, 1e-6);
}

Test(mass, a_rounded_hull_of_a_turned_box_is_that_rounded_box) {
    const slc_pose pose = {{30, -2, 5}, rng_rotation(&(rng){4})};
    slc_vec3 corners[8];
    for (uint32_t i = 0; i < 8; i++) {
        corners[i] =
            pose_within(&pose, box_corner(v3(0.5f, 0.3f, 0.4f), i), pose.rotation).position;
    }
    slc_shape *hull = NULL;
    assert_ok(slc_shape_create_hull(&(slc_hull_desc){corners, 8, .rounding = 0.1f}, &hull));
    const slc_compound_child box = {zoo_shape(ZOO_ROUNDED_BOX), pose.position,
                                    .rotation = pose.rotation};
    const slc_mass wanted = mass_of(new_compound(&box, 1));
    assert_close(wanted.volume,
                 0.48 + 0.2 * (0.6 + 0.8 + 0.48) + PI * 0.01 * 2.4 + 4 * PI / 3 * 1e-3, 1e-6);
    assert_same_mass(mass_of(hull), wanted, 2e-5);
}

/* Sums columns along y, whose ends two rays find. */
static slc_mass count_columns(const slc_shape *shape) {
    enum {
        STEPS = 100
    };
    const slc_posed_shape target = {.shape = shape};
    const aabb box = shape->local_bounds;
    const slc_vec3 cell = v3_scale(bounds_size(box), 1.0f / STEPS);
    double volume = 0, first[3] = {0}, second[3][3] = {{0}};
    for (uint32_t i = 0; i < STEPS * STEPS; i++) {
        /* Staggered, so that no straight side runs along a row of columns. */
        const uint32_t row = i / STEPS, column = i % STEPS;
        const float x = box.min.x + cell.x * ((float)column + (float)(row * 37 % STEPS) / STEPS);
        const float z = box.min.z + cell.z * ((float)row + (float)(column * 61 % STEPS) / STEPS);
        slc_cast_hit top, bottom;
        if (slc_geometry_cast_ray(&target, v3(x, 5, z), &(slc_cast_path){{0, -1, 0}, .length = 10},
                                  &top) &&
            slc_geometry_cast_ray(&target, v3(x, -5, z), &(slc_cast_path){{0, 1, 0}, .length = 10},
                                  &bottom)) {
            const double height = top.position.y - bottom.position.y,
                         part = height * cell.x * cell.z;
            const double at[3] = {x, (top.position.y + bottom.position.y) / 2, z};
            volume += part;
            second[1][1] += part * height * height / 12;
            for (uint32_t j = 0; j < 9; j++) {
                first[j / 3] += part * at[j / 3] / 3;
                second[j / 3][j % 3] += part * at[j / 3] * at[j % 3];
            }
        }
    }
    slc_mass mass = {(float)volume,
                     .centre = d3_round(d3_scale((d3){first[0], first[1], first[2]}, 1 / volume))};
    for (uint32_t j = 0; j < 9; j++) {
        const float product = (float)(second[j / 3][j % 3] - first[j / 3] * first[j % 3] / volume);
        mass.inertia[j] -= product;
        for (uint32_t axis = 0; j % 4 == 0 && axis < 3; axis++) {
            mass.inertia[4 * axis] += product;
        }
    }
    return mass;
}

Test(mass, every_convex_shape_matches_its_columns) {
    for (uint32_t round = 0; round < effort(32) + 2; round++) {
        slc_shape *shape = round == 0 ? zoo_shape(ZOO_ROUNDED_HULL)
                                      : random_form(&(rng){round}, round % FORM_KINDS, false).shape;
        const slc_mass counted = count_columns(shape);
        assert_same_mass(mass_of(shape), counted, 3e-3);
    }
}

static slc_vec3 farthest_of_disc(const slc_shape_question *question, const void *data) {
    (void)data;
    const slc_vec3 flat = v3(question->direction.x, 0, question->direction.z);
    return v3_add(v3_is_zero(flat) ? flat : v3_scale(unit(flat), 0.4f),
                  v3(0, copysignf(0.5f, question->direction.y), 0));
}

Test(mass, a_custom_shape_is_sampled) {
    slc_shape *custom = NULL;
    assert_ok(slc_shape_create_custom(&(slc_custom_shape_desc){farthest_of_disc, .radius = 0.05f},
                                      &custom));
    assert_same_mass(mass_of(custom), mass_of(zoo_shape(ZOO_ROUNDED_CYLINDER)), 3e-3);
}

Test(mass, compounds_and_closed_meshes_add_up) {
    const slc_mass block = of_block((d3){4, 1, 2}, v3(1002, 0.5f, 1));
    assert_same_mass(mass_of(new_box_mesh(v3(1000, 0, 0), v3(1004, 1, 2), 12)), block, 1e-6);
    assert_same_mass(
        mass_of(new_scaled(new_box_mesh(v3(-502, 0, 0), v3(-500, 2, 2), 12), v3(-2, 0.5f, 1))),
        block, 1e-6);
    const slc_compound_child halves[] = {
        {new_box(1, 0.5f, 0.5f),
         {1000.5f, 0.5f, 1},
         .rotation = turn_about(v3(0, 1, 0), 1.57079633f)},
        {new_box_mesh(v3(1, 0, 0), v3(4, 1, 2), 12), .position = {1000, 0, 0}},
        {new_sphere(9), .flags = SLC_CHILD_SENSOR},
        {new_sphere(9), .flags = SLC_CHILD_DISABLED}};
    assert_same_mass(mass_of(new_compound(halves, 4)), block, 1e-5);
}

static void assert_no_volume(slc_shape *shape, const char *words) {
    slc_mass mass = {.volume = 7};
    const slc_result result = slc_shape_get_mass(shape, &mass);
    assert_refused(result, SLC_ERROR_UNSUPPORTED, "shape");
    cr_assert_not_null(strstr(result.reason, words), "%s", result.reason);
    cr_assert_eq(mass.volume, 7);
    slc_shape_release(shape);
}

Test(mass, a_shape_with_no_volume_says_why) {
    assert_no_volume(zoo_shape(ZOO_SCALED_PLANE), "plane");
    assert_no_volume(zoo_shape(ZOO_HEIGHT_FIELD), "height field");
    assert_no_volume(zoo_shape(ZOO_MESH), "hole");
    for (uint32_t triangles = 1; triangles < 12; triangles++) {
        assert_no_volume(new_box_mesh(v3(-1, -1, -1), v3(1, 1, 1), triangles), "hole");
    }
    assert_no_volume(new_box_mesh(v3(1, 0, 0), v3(0, 1, 1), 12), "inward");
    assert_no_volume(
        new_compound(&(slc_compound_child){new_sphere(1), .flags = SLC_CHILD_SENSOR}, 1),
        "sensors");
    slc_shape *huge = new_sphere(1e10f);
    assert_refused(slc_shape_get_mass(huge, &(slc_mass){0}), SLC_ERROR_OUT_OF_RANGE, "shape");
    slc_shape_release(huge);
}
