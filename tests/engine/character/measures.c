/* The closed forms that measure a round character, against the general distance. */
#include "engine/character/obstacle.h"
#include "geometry/triangles/triangles.h"
#include "tests/engine/character/fixture.h"

TestSuite(measures, .timeout = 60);

/* In half the rounds all is on a grid, so that much is parallel, level or exactly touching. */
static slc_vec3 some_vector(rng *random, bool is_aligned, float low, float high) {
    const slc_vec3 v = rng_vector(random, 4 * low, 4 * high);
    return v3_scale(is_aligned ? v3(ceilf(v.x), ceilf(v.y), ceilf(v.z)) : v, 0.25f);
}

static slc_quat some_rotation(rng *random, bool is_aligned) {
    static const float angles[] = {0, 0, 1.5707964f, 1e-6f, 1e-4f, 1e-3f};
    return is_aligned ? turn_about(along_axis(rng_below(random, 3), 1),
                                   angles[rng_below(random, SLC_COUNT_OF(angles))])
                      : rng_rotation(random);
}

static bool make_triangle(obstacle *thing, rng *random, bool is_aligned) {
    slc_vec3 corners[3];
    for (uint32_t i = 0; i < 3; i++) {
        corners[i] = some_vector(random, is_aligned, -1, 1);
    }
    if (d3_length_squared(triangle_area_vector(corners)) == 0) {
        return false;
    }
    const slc_vec3 normal = triangle_normal(corners);
    thing->kind = OBSTACLE_TRIANGLE;
    thing->piece = convex_from_triangle(corners[0], corners[1], corners[2]);
    thing->face = (half_space){normal, v3_dot(normal, corners[0])};
    return true;
}

static slc_shape *make_solid(rng *random, bool is_aligned, bool is_hull) {
    const slc_vec3 half = some_vector(random, is_aligned, 0.01f, 1);
    slc_vec3 points[12];
    for (uint32_t i = 0; i < 12; i++) {
        points[i] = i < 6 ? box_corner(half, i) : some_vector(random, is_aligned, -1, 1);
    }
    slc_shape *shape = NULL;
    assert_ok(is_hull ? slc_shape_create_hull(&(slc_hull_desc){points, .point_count = 12}, &shape)
                      : slc_shape_create_box(&(slc_box_desc){.half_size = half}, &shape));
    return shape;
}

static convex_separation separation_at(const obstacle *thing, const figure_shape *figure,
                                       slc_vec3 at) {
    convex moved = figure->body;
    moved.frame.origin = at;
    convex_separation apart;
    cr_assert(slc_convex_separation(&thing->piece, &moved, INFINITY, &apart));
    return apart;
}

static void check_measure(obstacle *thing, const figure_shape *figure, slc_vec3 at,
                          slc_vec3 elsewhere, uint32_t round) {
    const convex_separation apart = separation_at(thing, figure, at);
    if (apart.distance < -0.9f * figure->body.radius) {
        return;
    }
    cr_assert_float_eq(obstacle_measure(thing, figure, at), apart.distance, 2e-5f, "%u", round);
    cr_assert_lt(distance_between(thing->bound.normal, apart.normal), 2e-3f, "%u", round);
    cr_assert_leq(bound_at(&thing->bound, elsewhere),
                  separation_at(thing, figure, elsewhere).distance + 1e-4f, "%u", round);
    slc_shape_storage storage;
    const transform on_it = {basis_from_quat((slc_quat){0}), thing->point};
    const convex point = convex_from_shape(slc_shape_borrow_box(&storage, v3_splat(0)), &on_it);
    convex_separation off;
    cr_assert(slc_convex_separation(&thing->piece, &point, INFINITY, &off));
    cr_assert_float_eq(off.distance, 0, 5e-5f, "%u", round);
}

Test(measures, a_capsule_or_a_ball_beside_a_box_a_hull_or_a_triangle) {
    slc_shape *figures[2] = {capsule_of(0.25f, 0.5f), sphere_of(0.25f)};
    rng *random = &(rng){17};
    for (uint32_t round = 0; round < effort(9000); round++) {
        const bool is_aligned = round % 2;
        const slc_shape *shape = figures[round % 5 == 0];
        const transform turn = transform_of_rotation(some_rotation(random, is_aligned));
        const figure_shape figure = {convex_from_shape(shape, &turn), .is_round = true,
                                     .half_axis = v3_scale(turn.rotation.y, shape->half_size.y)};
        const obstacle_source source = {.is_two_sided = rng_below(random, 2)};
        obstacle thing = {.source = &source};
        slc_shape *solid = round % 3 ? make_solid(random, is_aligned, round % 3 == 2) : NULL;
        const slc_vec3 first = some_vector(random, is_aligned, -1.5f, 1.5f);
        if (solid) {
            const transform frame = transform_of_rotation(some_rotation(random, is_aligned));
            thing.piece = convex_from_shape(solid, &frame);
            slc_obstacle_begin_solid(&thing, &figure, first);
        } else if (make_triangle(&thing, random, is_aligned)) {
            obstacle_begin_flat(&thing, &figure);
        } else {
            continue;
        }
        for (uint32_t i = 0; i < 4; i++) {
            const slc_vec3 at = i ? some_vector(random, is_aligned, -1.5f, 1.5f) : first;
            check_measure(&thing, &figure, at, v3_add(at, rng_vector(random, -0.5f, 0.5f)), round);
        }
        slc_shape_release(solid);
    }
    slc_shape_release(figures[0]);
    slc_shape_release(figures[1]);
}
