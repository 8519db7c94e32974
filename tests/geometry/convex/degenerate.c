/* Aligned pairs through every public way to test two shapes, against brute force in doubles. */
#include "tests/geometry/convex/aligned.h"

#include <sluice/sluice.h>

#define ROUNDS effort(1470)

TestSuite(degenerate, .timeout = 120);

typedef void pair_check(const aligned_pair *pair, rng *random);

static void check_all_pairs(pair_check *check) {
    for (proportions sizes = 0; sizes < PROPORTION_COUNT; sizes++) {
        for (uint32_t round = 0; round < ROUNDS; round++) {
            aligned_pair pair = make_aligned_pair(round, sizes);
            check(&pair, &(rng){~round});
            release_aligned_pair(&pair);
        }
    }
}

static slc_shape_test_result test_solids(const solid *a, const solid *b, slc_shape_test test) {
    test.shape_a = a->shape;
    test.shape_b = b->shape;
    test.pose_a = a->pose;
    test.pose_b = b->pose;
    slc_shape_test_result result;
    assert_ok(slc_shapes_test(&test, &result));
    return result;
}

/* ---- Distance and overlap ---- */

static void check_separation(const aligned_pair *pair, const slc_shape_test_result *found) {
    assert_near(found->distance, pair->distance, pair->rounding);
    assert_near(v3_length(found->normal), 1, 1e-6);
    assert_near(gap_along_normal(&pair->a, &pair->b, found->normal), pair->distance,
                pair->rounding);
    assert_near(true_distance_to_point(&pair->a, found->on_a), 0, pair->rounding);
    assert_near(true_distance_to_point(&pair->b, found->on_b), 0, pair->rounding);
    assert_same_place(v3_add_scaled(found->on_a, found->normal, found->distance), found->on_b,
                      pair->rounding);
}

static void check_distance(const aligned_pair *pair, rng *random) {
    (void)random;
    slc_shape_test_result nearest =
        test_solids(&pair->a, &pair->b, (slc_shape_test){.kind = SLC_TEST_DISTANCE});
    assert_near(nearest.found, true, 0);
    check_separation(pair, &nearest);
    slc_shape_test_result deepest =
        test_solids(&pair->a, &pair->b, (slc_shape_test){.kind = SLC_TEST_PENETRATION});
    if (fabs(pair->distance) > pair->rounding) {
        assert_near(deepest.found, pair->distance < 0, 0);
    }
    if (deepest.found) {
        check_separation(pair, &deepest);
    }
}

Test(degenerate, distances_and_depths) {
    check_all_pairs(check_distance);
}

static slc_body add_solid(slc_world *world, const solid *body) {
    slc_body_desc desc = {.shape = body->shape,
                          .motion = SLC_MOTION_DYNAMIC,
                          .position = body->pose.position,
                          .rotation = body->pose.rotation};
    slc_body added;
    assert_ok(slc_body_add(world, &desc, &added));
    return added;
}

static void check_overlap(const aligned_pair *pair, rng *random) {
    (void)random;
    slc_world *world;
    assert_ok(slc_world_create(NULL, &world));
    add_solid(world, &pair->a);
    slc_query query = {.kind = SLC_QUERY_OVERLAP,
                       .mode = SLC_QUERY_MODE_ANY,
                       .shape = pair->b.shape,
                       .position = pair->b.pose.position,
                       .rotation = pair->b.pose.rotation};
    slc_query_result result = {0};
    assert_ok(slc_world_query(world, &query, &result));
    if (fabs(pair->distance) > pair->rounding) {
        assert_near(result.blocked, pair->distance < 0, 0);
    }
    slc_world_destroy(world);
}

Test(degenerate, overlap_queries) {
    check_all_pairs(check_overlap);
}

/* ---- Sweeps ---- */

static solid moved_by(solid body, slc_vec3 displacement, float time) {
    body.pose.position = v3_add_scaled(body.pose.position, displacement, time);
    return body;
}

static double distance_at(const aligned_pair *pair, slc_vec3 displacement, float time) {
    solid moved = moved_by(pair->a, displacement, time);
    return true_distance(&moved, &pair->b);
}

/* The distance is convex in time, so these few samples pin a first contact down. */
static void check_impact(const aligned_pair *pair, slc_vec3 displacement, float tolerance,
                         const slc_shape_test_result *hit) {
    double rounding = 2 * pair->rounding, start = min_d(pair->distance, 0);
    solid arrived = moved_by(pair->a, displacement, hit->time);
    assert_near(true_distance(&arrived, &pair->b), start, rounding);
    assert_near(min_d(distance_at(pair, displacement, hit->time / 2), start), start, rounding);
    assert_near(hit->distance, start, rounding);
    assert_near(gap_along_normal(&arrived, &pair->b, hit->normal), start, rounding);
    assert_near(true_distance_to_point(&arrived, hit->on_a), 0, rounding);
    assert_near(true_distance_to_point(&pair->b, hit->on_b), 0, rounding);
    if (start > rounding - tolerance) {
        assert_near(min_f(v3_dot(hit->normal, displacement), 0), 0, 0);
    }
}

static void check_sweep(const aligned_pair *given, rng *random) {
    slc_vec3 direction = along_axis(rng_below(random, 3), rng_below(random, 2) ? 1 : -1);
    direction =
        rng_below(random, 4) ? basis_rotate(&given->axes, direction) : random_direction(random);
    slc_vec3 displacement = v3_scale(direction, 8 * given->thickness);
    aligned_pair pair = *given;
    if (rng_below(random, 2)) {
        pair.a = moved_by(pair.a, displacement, -0.5f);
        pair.distance = true_distance(&pair.a, &pair.b);
    }
    float tolerance = 0.004f * pair.thickness;
    slc_shape_test_result hit = test_solids(&pair.a, &pair.b,
                                            (slc_shape_test){.kind = SLC_TEST_TIME_OF_IMPACT,
                                                             .displacement_a = displacement,
                                                             .tolerance = tolerance});
    if (hit.found) {
        check_impact(&pair, displacement, tolerance, &hit);
        return;
    }
    for (uint32_t quarter = 0; quarter <= 4; quarter++) {
        double depth = -distance_at(&pair, displacement, 0.25f * (float)quarter);
        assert_near(max_d(depth, 0), 0, tolerance + 2 * pair.rounding);
    }
}

Test(degenerate, sweeps) {
    check_all_pairs(check_sweep);
}

/* ---- Manifolds ---- */

/* A manifold may prefer a face to an edge, or keep old features, if they are this nearly as deep.
 */
static double contact_tolerance(const aligned_pair *pair) {
    return min_d(0.8e-3, 0.02 * pair->thickness) + pair->rounding;
}

static void check_on_surface(const aligned_pair *pair, const solid *body, slc_position point) {
    /* The far end of a tilted capsule is measured along the normal, a little inside it. */
    assert_near(true_distance_to_point(body, point), -body->radius / 2,
                body->radius / 2 + contact_tolerance(pair));
}

static void check_manifold(const aligned_pair *pair, float margin, const slc_raw_manifold *found) {
    if (fabs(pair->distance - margin) > pair->rounding) {
        assert_near(found->point_count > 0, pair->distance < margin, 0);
    }
    if (found->point_count == 0) {
        return;
    }
    assert_near(v3_length(found->normal), 1, 1e-5);
    assert_near(gap_along_normal(&pair->a, &pair->b, found->normal), pair->distance,
                contact_tolerance(pair));
    double least = INFINITY;
    for (const slc_raw_point *p = found->points; p < found->points + found->point_count; p++) {
        least = min_d(least, p->distance);
        check_on_surface(pair, &pair->a, p->on_a);
        check_on_surface(pair, &pair->b, p->on_b);
        assert_same_place(v3_add_scaled(p->on_a, found->normal, p->distance), p->on_b,
                          contact_tolerance(pair));
    }
    assert_near(least, pair->distance, contact_tolerance(pair));
}

static float draw_margin(const aligned_pair *pair, rng *random) {
    return rng_below(random, 3) ? 0.08f * pair->thickness : 0;
}

static void check_narrow_phase(const aligned_pair *pair, rng *random) {
    float margin = draw_margin(pair, random);
    outcome found = collide(&pair->a, &pair->b, margin);
    check_manifold(pair, margin, &found.manifold);
}

Test(degenerate, manifolds_of_the_narrow_phase) {
    check_all_pairs(check_narrow_phase);
}

/* With no points if there is no contact. */
static slc_raw_manifold only_manifold(const slc_world *world) {
    slc_contact_list contacts = slc_world_get_contacts(world);
    if (contacts.count == 0) {
        return (slc_raw_manifold){0};
    }
    assert_near(contacts.items->manifold_count, 1, 0);
    const slc_manifold *manifold = contacts.items->manifolds;
    slc_raw_manifold raw = {.normal = manifold->normal, .point_count = manifold->point_count};
    for (uint32_t i = 0; i < raw.point_count; i++) {
        const slc_contact_point *p = &manifold->points[i];
        raw.points[i] = (slc_raw_point){.on_a = p->on_a, .on_b = p->on_b, .distance = p->distance};
    }
    return raw;
}

/* The pair comes to its pose from nearby, so that whatever a world keeps of a pair is used. */
static void check_step(const aligned_pair *pair, rng *random) {
    float margin = draw_margin(pair, random);
    slc_world *world;
    assert_ok(slc_world_create(&(slc_world_desc){.margin = margin}, &world));
    float way = pair->thickness * powf(10, rng_float(random, -5, 0));
    solid before = moved_by(pair->b, random_direction(random), way);
    add_solid(world, &pair->a);
    slc_body b = add_solid(world, &before);
    if (rng_below(random, 2)) {
        assert_ok(slc_world_step(world));
    }
    slc_pose_batch batch = {.bodies = &b, .count = 1, .positions = &pair->b.pose.position};
    assert_ok(slc_bodies_stage_poses(world, &batch));
    assert_ok(slc_world_step(world));
    slc_raw_manifold found = only_manifold(world);
    check_manifold(pair, margin, &found);
    slc_world_destroy(world);
}

Test(degenerate, contacts_of_a_step) {
    check_all_pairs(check_step);
}

/* Rounds, of some hundred thousand, whose difference has slivers or a corner at the origin. */
Test(degenerate, the_hardest_pairs_found) {
    const struct {
        proportions sizes;
        uint32_t round;
    } hardest[] = {{ORDINARY, 13033}, {ORDINARY, 38730}, {ORDINARY, 143029}, {TINY, 2130},
                   {TINY, 8372},      {TINY, 13779},     {TINY, 145057},     {LONG, 6031},
                   {LONG, 10527},     {LONG, 13736},     {LONG, 80384},      {LONG, 91230},
                   {LONG, 146823},    {LONG, 10161},     {LONG, 15492}};
    for (size_t k = 0; k < sizeof hardest / sizeof *hardest; k++) {
        aligned_pair pair = make_aligned_pair(hardest[k].round, hardest[k].sizes);
        check_distance(&pair, &(rng){k});
        check_narrow_phase(&pair, &(rng){k});
        release_aligned_pair(&pair);
    }
}

/* ---- Poses from real levels ---- */

Test(degenerate, equally_turned_hull_cubes_that_touch_have_no_depth) {
    solid a = make_hull_box(v3_splat(0.5f));
    a.pose.rotation = (slc_quat){0, 0.207911685f, 0, 0.978147626f};
    solid b = moved_by(a, v3(0.913545489f, 0, -0.406736612f), 1);
    assert_near(test_solids(&a, &b, (slc_shape_test){.kind = SLC_TEST_DISTANCE}).distance, 0, 1e-6);
    slc_shape_release(a.shape);
}

Test(degenerate, a_box_is_swept_away_from_one_that_it_touches) {
    solid still = make_box(v3_splat(0.5f));
    still.pose.rotation = (slc_quat){0, 0.0200699382f, 0, 0.999798596f};
    slc_vec3 away = v3(0.999194384f, 0, -0.0401317924f);
    solid mover = moved_by(still, away, 1);
    slc_shape_test sweep = {.kind = SLC_TEST_TIME_OF_IMPACT, .displacement_a = away};
    cr_assert(!test_solids(&mover, &still, sweep).found);
    slc_shape_release(still.shape);
}
