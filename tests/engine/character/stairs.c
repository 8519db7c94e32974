/* Steps, stairs and ledges. */
#include "tests/engine/character/fixture.h"

#include <stdio.h>

TestSuite(stairs, .timeout = 60);

#define STEP_COUNT 6u

/* They rise along +x from the origin, to a landing that ends at x = 60. */
static void build_stairs(brick *steps, float rise, float run) {
    for (uint32_t i = 0; i < STEP_COUNT; i++) {
        const float n = (float)i;
        steps[i] = brick_between(v3(n * run, n * rise, -50), v3(60, (n + 1) * rise, 50));
    }
}

/* It must keep its feet, its heading and its speed all the way. */
static void cross(walker *hero, slc_vec3 velocity, float to_x, const char *name) {
    while ((to_x - walker_feet(hero).x) * velocity.x > 0) {
        const slc_vec3 moved = walker_step(hero, velocity);
        const float x = walker_feet(hero).x;
        cr_assert(hero->last.grounded, "%s at %g", name, (double)x);
        cr_assert_float_eq(moved.x, velocity.x * FRAME_SECONDS, 1.5e-3f, "%s at %g", name,
                           (double)x);
        cr_assert_gt(moved.x * velocity.x, 0, "%s at %g", name, (double)x);
        cr_assert_float_eq(moved.z, velocity.z * FRAME_SECONDS, 1.5e-3f, "%s at %g", name,
                           (double)x);
        cr_assert_geq(moved.y * copysignf(1, velocity.x), -1e-3f, "%s at %g", name, (double)x);
    }
}

Test(stairs, up_and_down_at_any_speed_and_angle) {
    static const float sizes[][2] = {{0.18f, 0.28f}, {0.3f, 0.3f}, {0.25f, 0.15f}, {0.1f, 1}};
    static const float ways[][2] = {{0.3f, 0}, {1.5f, 30}, {6, 0}, {6, 80}, {20, 45}, {90, 10}};
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        for (uint32_t i = 0; i < SLC_COUNT_OF(sizes) * SLC_COUNT_OF(ways); i++) {
            const float *size = sizes[i % SLC_COUNT_OF(sizes)],
                        *way = ways[i / SLC_COUNT_OF(sizes)];
            char name[64];
            (void)snprintf(name, sizeof name, "figure %u, build %u, case %u", figure, build, i);
            brick steps[STEP_COUNT];
            build_stairs(steps, size[0], size[1]);
            walker hero =
                walker_create(world_of(build, steps, STEP_COUNT), figure, v3(-0.5f, 0, 0));
            walker_step(&hero, v3_splat(0));
            const slc_vec3 velocity =
                v3(way[0] * cosf(way[1] * DEGREES), 0, way[0] * sinf(way[1] * DEGREES));
            cross(&hero, velocity, STEP_COUNT * size[1], name);
            cr_assert_float_eq(walker_feet(&hero).y, STEP_COUNT * size[0], 1e-3f, "%s", name);
            cross(&hero, v3_negate(velocity), -0.5f, name);
            cr_assert_float_eq(walker_feet(&hero).y, 0, 1e-3f, "%s", name);
            walker_destroy(&hero);
        }
    }
}

Test(stairs, at_a_crawl_and_with_halts) {
    brick steps[STEP_COUNT];
    build_stairs(steps, 0.45f, 0.5f);
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        walker hero = walker_create(world_of(build, steps, STEP_COUNT), figure, v3(-0.412f, 0, 0));
        hero.desc.step_height = 0.5f;
        walker_step(&hero, v3_splat(0));
        cross(&hero, v3(0.003f, 0, 0), -0.39f, "a crawl");
        for (uint32_t halt = 0; halt < 100; halt++) {
            walker_step(&hero, v3(0.7f, 0, 0));
            cr_assert(v3_is_zero(walker_step(&hero, v3_splat(0))), "%u %u %u", figure, build, halt);
            cr_assert_float_eq(hero.last.ground_normal.y, 1, 1e-5f, "%u %u %u", figure, build,
                               halt);
        }
        cr_assert_gt(walker_feet(&hero).y, 0.9f);
        walker_destroy(&hero);
    }
}

Test(stairs, the_step_height_is_the_limit_whatever_the_foot_and_speed) {
    static const float speeds[] = {0.5f, 4, 15, 26, 100};
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        for (uint32_t i = 0; i < 2 * SLC_COUNT_OF(speeds); i++) {
            const float height = i & 1 ? 0.305f : 0.3f;
            const brick ledge = brick_between(v3(0, 0, -5), v3(60, height, 5));
            walker hero = walker_create(world_of(build, &ledge, 1), figure, v3(-0.5f, 0, 0));
            walker_step(&hero, v3_splat(0));
            walker_run(&hero, v3(speeds[i / 2], 0, 0), (uint32_t)(200 / speeds[i / 2]));
            cr_assert_float_eq(walker_feet(&hero).y, i & 1 ? 0 : height, 1e-3f, "%u %u %u", figure,
                               build, i);
            walker_destroy(&hero);
        }
    }
}

Test(stairs, beside_a_wall_that_it_leans_on) {
    brick bricks[STEP_COUNT + 1];
    build_stairs(bricks, 0.2f, 0.3f);
    bricks[STEP_COUNT] = brick_between(v3(-5, 0, 0.5f), v3(9, 6, 1));
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        walker hero = walker_create(world_of(build, bricks, STEP_COUNT + 1), figure, v3(-1, 0, 0));
        walker_run(&hero, v3(2, 0, 3), 120);
        cr_assert_lt(distance_between(walker_feet(&hero), v3(3, 1.2f, 0.1f - SKIN)), 5e-3f, "%u %u",
                     figure, build);
        walker_destroy(&hero);
    }
}

Test(stairs, a_low_ceiling_matters_only_if_there_is_no_room) {
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        for (uint32_t low = 0; low < 2; low++) {
            const float top = (figure == FIGURE_BALL ? 0.8f : 1.8f) + (low ? 0.19f : 0.23f);
            const brick bricks[2] = {brick_between(v3(0, 0, -5), v3(9, 0.2f, 5)),
                                     brick_between(v3(-9, top, -5), v3(9, 3, 5))};
            walker hero = walker_create(world_of(build, bricks, 2), figure, v3(-1, 0, 0));
            walker_run(&hero, v3(3, 0, 0), 60);
            cr_assert_eq(walker_feet(&hero).x > 1.99f, !low, "%u %u %u", figure, build, low);
            cr_assert_not(hero.last.crushed);
            walker_destroy(&hero);
        }
    }
}

Test(stairs, a_steep_kerb_a_log_and_a_thin_rail_are_steps_at_any_speed) {
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        for (uint32_t fast = 0; fast < 2; fast++) {
            const float rise = 0.25f, run = rise / tanf(60 * DEGREES);
            brick bricks[3] = {ramp_of(60 * DEGREES, rise / sinf(60 * DEGREES)),
                               brick_between(v3(run, 0, -5), v3(2, rise, 5)),
                               brick_between(v3(4, 0, -5), v3(4.002f, rise, 5))};
            slc_world *world = world_of(build, bricks, 3);
            add_shaped(world, (slc_body_desc){capsule_of(0.12f, 3), place_at(v3(6, 0.12f, 0)),
                                              .rotation = turn_about(v3(1, 0, 0), 90 * DEGREES)});
            walker hero = walker_create(world, figure, v3(-1, 0, 0));
            walker_run(&hero, v3(fast ? 9 : 0.6f, 0, 0), fast ? 60 : 900);
            cr_assert_float_eq(walker_feet(&hero).x, 8, 0.05f, "%u %u %u", figure, build, fast);
            walker_destroy(&hero);
        }
    }
}

Test(stairs, a_step_at_the_top_of_a_ramp_is_measured_from_its_foot) {
    const float angle = 30 * DEGREES, top = 2 * sinf(angle) + 0.28f;
    const brick bricks[2] = {ramp_of(angle, 2.5f),
                             brick_between(v3(2 * cosf(angle), 0, -5), v3(9, top, 5))};
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        walker hero = walker_create(world_of(build, bricks, 2), figure, v3(-1, 0, 0));
        walker_run(&hero, v3(2, 0, 0), 150);
        cr_assert_float_eq(walker_feet(&hero).y, top, 1e-3f, "%u %u", figure, build);
        walker_destroy(&hero);
    }
}

Test(stairs, it_falls_from_a_higher_ledge_and_never_hangs_there) {
    const brick ledge = brick_between(v3(-9, 0, -5), v3(0, 0.6f, 5));
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        walker hero = walker_create(world_of(build, &ledge, 1), figure, v3(-0.2f, 0.6f, 0));
        walker_step(&hero, v3_splat(0));
        for (uint32_t frame = 0; frame < 200 && hero.last.grounded; frame++) {
            cr_assert_gt(walker_feet(&hero).y, 0.6f - 0.41f * (1 - cosf(46 * DEGREES)));
            walker_step(&hero, v3(0.5f, 0, 0));
        }
        cr_assert_not(hero.last.grounded);
        walker_run(&hero, v3_splat(0), 90);
        cr_assert_float_eq(walker_feet(&hero).y, 0, 1e-3f, "%u %u", figure, build);
        walker_destroy(&hero);
    }
}
