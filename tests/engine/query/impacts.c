/* Times of impact and distances that are hard: thin, huge, turning and many. */
#include "base/position.h"
#include "tests/support/composite_fixtures.h"
#include "tests/support/scenes.h"

#include <stdlib.h>

TestSuite(impacts, .timeout = 60);

static slc_shape_test_result run(slc_shape_test test) {
    slc_shape_test_result result;
    assert_ok(slc_shapes_test(&test, &result));
    return result;
}

Test(impacts, plates_thinner_than_the_tolerance_meet_edge_to_edge) {
    static const float halves[] = {0.0004f, 0.00005f, 0.002f};
    for (uint32_t i = 0; i < 3 * SLC_COUNT_OF(halves); i++) {
        const float half = halves[i / 3];
        slc_shape *plate = box_of(1, 1, half);
        /* In line, half overlapping, and just flush. */
        const slc_shape_test_result impact = run((slc_shape_test){
            SLC_TEST_TIME_OF_IMPACT, plate, plate, .pose_b.position = {3, 0, (float)(i % 3) * half},
            .displacement_b = {-6, 0, 0}});
        cr_assert_eq(impact.found, i % 3 < 2, "%u", i);
        cr_assert_float_eq(impact.time, impact.found ? 1.0f / 6 : 0, 1e-5f);
        slc_shape_release(plate);
    }
}

/* A ball, by its support function, that counts how often it is asked. */
static slc_vec3 counted_support(const slc_shape_question *question, const void *data) {
    (*(uint32_t *)data)++;
    return v3_scale(question->direction, 0.25f);
}

Test(impacts, the_distance_to_a_compound_costs_the_same_at_ten_times_the_children) {
    uint32_t calls = 0, costs[2];
    slc_shape *ball = NULL, *child = sphere_of(0.25f);
    assert_ok(
        slc_shape_create_custom(&(slc_custom_shape_desc){counted_support, .data = &calls}, &ball));
    for (uint32_t large = 0; large < 2; large++) {
        const uint32_t count = large ? 10000 : 1000;
        slc_compound_child *children = calloc(count, sizeof *children);
        cr_assert_not_null(children);
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t row = i / 10 % 10, layer = i / 100;
            children[i] = (slc_compound_child){
                child, .position = {(float)(i % 10), (float)row, -(float)layer}};
        }
        slc_shape *compound = NULL;
        assert_ok(slc_shape_create_compound(&(slc_compound_desc){children, .child_count = count},
                                            &compound));
        calls = 0;
        const slc_pose pose = {.position = {4, 5, 3}};
        const float there =
            run((slc_shape_test){SLC_TEST_DISTANCE, ball, compound, .pose_a = pose}).distance;
        const float back =
            run((slc_shape_test){SLC_TEST_DISTANCE, compound, ball, .pose_b = pose}).distance;
        cr_assert_float_eq(there, 2.5f, 1e-4f);
        cr_assert_float_eq(back, 2.5f, 1e-4f);
        costs[large] = calls;
        slc_shape_release(compound);
        free(children);
    }
    cr_assert_lt(costs[1], 2 * costs[0]);
    cr_assert_lt(costs[1], 1000);
    slc_shape_release(ball);
    slc_shape_release(child);
}

/* ---- Turning ---- */

Test(impacts, a_swung_bat_meets_a_ball_that_neither_end_of_the_swing_touches) {
    slc_shape *bat = box_of(2, 0.05f, 0.05f), *ball = sphere_of(0.1f);
    for (uint32_t turns = 0; turns < 2; turns++) {
        const float angle = turns ? 100.0f : 3.0f;
        const slc_shape_test_result impact =
            run((slc_shape_test){SLC_TEST_TIME_OF_IMPACT, bat, ball,
                                 .pose_b.position = {0, 1.5f, 0}, .turn_a = {0, 0, angle}});
        cr_assert(impact.found);
        cr_assert_float_eq(impact.time * angle, acosf(0.15f / 1.5f), 1e-4f);
        cr_assert_float_eq(impact.distance, 0, 1e-5f);
        cr_assert_float_eq(impact.normal.y, 0.1f, 1e-3f);
    }
    slc_shape_release(bat);
    slc_shape_release(ball);
}

Test(impacts, what_rolls_or_spins_on_a_floor_passes_and_what_tips_does_not) {
    slc_shape *ball = sphere_of(0.5f), *box = box_of(0.5f, 0.5f, 0.5f), *plane = NULL;
    assert_ok(slc_shape_create_plane(&(slc_plane_desc){0}, &plane));
    terrain flat = flat_terrain(9, 2);
    const slc_shape *floors[] = {plane, flat.forms[0], flat.forms[1]};
    for (uint32_t i = 0; i < SLC_COUNT_OF(floors); i++) {
        slc_shape_test test = {SLC_TEST_TIME_OF_IMPACT,
                               ball,
                               floors[i],
                               .pose_a.position = {5, 0.5f, 5},
                               .displacement_a = {0.5f, 0, 0},
                               .turn_a = {0, 0, -1}};
        cr_assert_not(run(test).found);
        test.shape_a = box;
        cr_assert(run(test).found);
        cr_assert_lt(run(test).time, 1e-5f);
        test.turn_a = v3(0, 1, 0);
        cr_assert_not(run(test).found);
    }
    terrain_free(&flat);
    slc_shape_release(plane);
    slc_shape_release(ball);
    slc_shape_release(box);
}

static slc_pose moved(slc_pose pose, slc_vec3 way, slc_vec3 turn, float time) {
    return (slc_pose){position_along(pose.position, way, time),
                      quat_multiply(turn_about(unit(turn), v3_length(turn) * time), pose.rotation)};
}

static float distance_at(const slc_shape_test *test, float time) {
    return run((slc_shape_test){SLC_TEST_DISTANCE, test->shape_a, test->shape_b,
                                moved(test->pose_a, test->displacement_a, test->turn_a, time),
                                .pose_b =
                                    moved(test->pose_b, test->displacement_b, test->turn_b, time)})
        .distance;
}

Test(impacts, random_turns_agree_with_close_sampling) {
    rng random = {17};
    terrain ground = rough_terrain(&random);
    uint32_t hits = 0;
    const uint32_t rounds = effort(300);
    for (uint32_t round = 0; round < rounds; round++) {
        const slc_compound_child arm = {convex_of(round % CONVEX_KINDS, 0.5f, &random),
                                        .position.x = 1};
        slc_shape_retain(arm.shape);
        slc_shape *compound = new_compound(&arm, 1), *other = box_of(2, 0.02f, 0.3f);
        slc_shape_test test = {SLC_TEST_TIME_OF_IMPACT, round % 3 ? arm.shape : compound,
                               round % 7 ? other : ground.forms[0], .pose_a.position.y = 2.8f,
                               .skin = round % 5 ? 0 : 0.05f};
        test.pose_a.rotation = rng_rotation(&random);
        test.displacement_a = v3_add(rng_vector(&random, -2, 2), v3(0, -3, 0));
        test.displacement_b = rng_vector(&random, -0.5f, 0.5f);
        test.turn_a = rng_vector(&random, -4, 4);
        test.turn_b = rng_vector(&random, -1, 1);
        const slc_shape_test_result impact = run(test);
        const float end = impact.found ? impact.time : 1;
        for (uint32_t sample = 0; sample < 40 && end > 0; sample++) {
            cr_assert_gt(distance_at(&test, end * (float)sample / 39), test.skin - 2e-3f, "%u",
                         round);
        }
        if (impact.found && end > 0) {
            cr_assert_float_eq(distance_at(&test, end), test.skin, 1e-4f, "%u", round);
            hits++;
        }
        slc_shape_release(arm.shape);
        slc_shape_release(compound);
        slc_shape_release(other);
    }
    cr_assert_gt(hits, rounds / 4);
    cr_assert_lt(hits, rounds * 9 / 10);
    terrain_free(&ground);
}
