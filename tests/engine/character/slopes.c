/* Level ground, walls and slopes. */
#include "tests/engine/character/fixture.h"

TestSuite(slopes, .timeout = 60);

Test(slopes, it_lands_and_then_never_moves) {
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        walker hero = walker_create(world_of(build, NULL, 0), figure, v3(1, 2, 1));
        walker_run(&hero, v3_splat(0), 60);
        cr_assert(hero.last.grounded);
        cr_assert_float_eq(walker_feet(&hero).y, 0, 4e-4f);
        cr_assert_float_eq(hero.last.ground_normal.y, 1, 1e-6f);
        cr_assert(v3_is_zero(walker_step(&hero, v3_splat(0))));
        walker_destroy(&hero);
    }
}

Test(slopes, it_stands_still_up_to_the_limit_and_keeps_its_speed_and_heading) {
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        for (uint32_t degrees = 15; degrees <= 45; degrees += 15) {
            const float angle = (float)degrees * DEGREES;
            const brick ramp = ramp_of(angle, 30);
            walker hero =
                walker_create(world_of(build, &ramp, 1), figure, v3(8, 8 * tanf(angle) + 1, 0));
            walker_run(&hero, v3_splat(0), 60);
            cr_assert_float_eq(walker_feet(&hero).x, 8, 1e-5f);
            cr_assert(v3_is_zero(walker_step(&hero, v3_splat(0))));
            cr_assert_float_eq(hero.last.ground_normal.x, -sinf(angle), 1e-3f);
            for (uint32_t frame = 0; frame < 120; frame++) {
                const float heading = (float)frame * 3 * DEGREES;
                const slc_vec3 velocity = v3(6 * cosf(heading), 0, 6 * sinf(heading));
                const slc_vec3 moved = walker_step(&hero, velocity);
                cr_assert(hero.last.grounded);
                cr_assert_float_eq(moved.x, velocity.x * FRAME_SECONDS, 1e-5f);
                cr_assert_float_eq(moved.z, velocity.z * FRAME_SECONDS, 1e-5f);
            }
            walker_destroy(&hero);
        }
    }
}

Test(slopes, a_steep_one_is_a_wall_at_any_speed) {
    static const float speeds[] = {0.01f, 1, 8, 90}, angles[] = {47, 60, 85};
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        for (uint32_t i = 0; i < 12; i++) {
            const brick ramp = ramp_of(angles[i / 4] * DEGREES, 10);
            walker hero = walker_create(world_of(build, &ramp, 1), figure, v3(-1, 0, 0));
            walker_run(&hero, v3(3, 0, 0), 30);
            for (uint32_t frame = 0; frame < 20; frame++) {
                const float speed = speeds[i % 4];
                const slc_vec3 moved = walker_step(&hero, v3(speed, 0, speed / 2));
                cr_assert_float_eq(walker_feet(&hero).y, 0, 1e-3f, "%u %u %u", figure, build, i);
                cr_assert_float_eq(moved.x, 0, 1e-4f, "%u %u %u", figure, build, i);
                cr_assert_float_eq(moved.z, speed / 2 * FRAME_SECONDS, 1e-4f);
                cr_assert(hero.last.grounded);
            }
            walker_destroy(&hero);
        }
    }
}

Test(slopes, it_slides_down_a_steep_one_though_it_pushes_and_jumps) {
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        const brick ramp = ramp_of(55 * DEGREES, 20);
        walker hero = walker_create(world_of(build, &ramp, 1), figure, v3(3, 5.5f, 0));
        bool slid = false;
        for (uint32_t frame = 0; frame < 240 && !hero.last.grounded; frame++) {
            cr_assert_leq(walker_step(&hero, v3(5, 0, 0)).y, 0);
            slid |= hero.last.sliding;
        }
        cr_assert(slid);
        cr_assert_float_eq(walker_feet(&hero).y, 0, 1e-3f);
        for (uint32_t frame = 0; frame < 300; frame++) {
            hero.rise = hero.last.grounded ? 4 : hero.rise;
            walker_step(&hero, v3(5, 0, 0));
            cr_assert_lt(walker_feet(&hero).y, 4 * 4 / (2 * GRAVITY));
        }
        walker_destroy(&hero);
    }
}

Test(slopes, a_gully_between_steep_ones_holds_it_and_can_be_walked) {
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        const brick sides[2] = {ramp_of(60 * DEGREES, 6), ramp_of(60 * DEGREES, 6)};
        slc_world *world = new_world((slc_world_desc){0});
        const slc_quat climb = turn_about(v3(1, 0, 0), -10 * DEGREES);
        add_bricks(world, build, &sides[0], 1, (slc_pose){.rotation = climb});
        add_bricks(world, build, &sides[1], 1,
                   (slc_pose){.rotation = quat_multiply(climb, (slc_quat){0, 1, 0, 0})});
        walker hero = walker_create(world, figure, v3(0.5f, 3, 0));
        walker_run(&hero, v3_splat(0), 120);
        cr_assert(hero.last.grounded);
        cr_assert(v3_is_zero(walker_step(&hero, v3_splat(0))));
        const slc_vec3 start = walker_feet(&hero);
        for (uint32_t frame = 0; frame < 60; frame++) {
            walker_step(&hero, v3(1, 0, 3));
            cr_assert(hero.last.grounded);
            cr_assert_float_eq(walker_feet(&hero).x, 0, 2e-3f);
        }
        cr_assert_gt(walker_feet(&hero).z - start.z, 2.5f);
        walker_destroy(&hero);
    }
}

/* ---- Walls ---- */

Test(slopes, it_slides_along_tiled_walls_and_floors_without_a_catch) {
    brick tiles[40];
    for (uint32_t i = 0; i < 20; i++) {
        const float z = (float)i * 0.5f;
        tiles[i] = brick_between(v3(1, 0, z), v3(2, 3, z + 0.5f));
        tiles[20 + i] = brick_between(v3(-2, 0, z), v3(1, 0.5f, z + 0.5f));
    }
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        for (uint32_t push = 0; push < 3; push++) {
            walker hero = walker_create(world_of(build, tiles, 40), figure, v3(0.5f, 0.5f, 0.7f));
            walker_run(&hero, v3(3, 0, 0), 5);
            for (uint32_t frame = 0; frame < 250; frame++) {
                const slc_vec3 moved = walker_step(&hero, v3((float)(push * push), 0, 1.9f));
                cr_assert_float_eq(moved.x, 0, 2e-5f, "%u %u %u", figure, build, frame);
                cr_assert_float_eq(moved.y, 0, 2e-5f, "%u %u %u", figure, build, frame);
                cr_assert_float_eq(moved.z, 1.9f * FRAME_SECONDS, 1e-4f, "%u %u", figure, build);
            }
            walker_destroy(&hero);
        }
    }
}

Test(slopes, it_comes_to_rest_in_any_corner_and_leaves_it) {
    static const float half_angles[] = {5, 20, 45, 70, 85};
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        for (uint32_t i = 0; i < SLC_COUNT_OF(half_angles); i++) {
            brick walls[2];
            for (uint32_t side = 0; side < 2; side++) {
                const float sign = side ? 1 : -1;
                const slc_quat turn = turn_about(v3(0, 1, 0), sign * half_angles[i] * DEGREES);
                walls[side] = (brick){rotated(turn, v3(0, 1.5f, sign * 0.5f)), {20, 2, 0.5f}, turn};
            }
            walker hero = walker_create(world_of(build, walls, 2), figure, v3(-8, 0, 0.1f));
            walker_run(&hero, v3(8, 0, 0.2f), 120);
            for (uint32_t frame = 0; frame < 10; frame++) {
                cr_assert(v3_is_zero(walker_step(&hero, v3(8, 0, 0.2f))), "%u %u %u", figure, build,
                          i);
                cr_assert(hero.last.hit_wall);
            }
            cr_assert_float_eq(walker_step(&hero, v3(-3, 0, 0)).x, -3 * FRAME_SECONDS, 1e-5f);
            walker_destroy(&hero);
        }
    }
}

Test(slopes, nothing_is_too_fast_for_a_thin_wall_or_floor) {
    const brick wall = brick_between(v3(50, 0, -5), v3(50.002f, 5, 5));
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        walker hero = walker_create(world_of(build, &wall, 1), figure, v3(0, 300, 0));
        hero.rise = -60000;
        walker_step(&hero, v3_splat(0));
        cr_assert_float_eq(walker_feet(&hero).y, 0, 4e-4f);
        walker_step(&hero, v3(60000, 0, 0));
        cr_assert_float_eq(walker_feet(&hero).x, 49.6f - SKIN, 4e-4f);
        walker_destroy(&hero);
    }
}

Test(slopes, a_ceiling_ends_a_jump) {
    const brick ceiling = brick_between(v3(-5, 2, -5), v3(5, 2.1f, 5));
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        walker hero = walker_create(world_of(build, &ceiling, 1), figure, v3(0, 0, 0));
        walker_step(&hero, v3_splat(0));
        hero.rise = 8;
        for (uint32_t frame = 0; frame < 30 && !hero.last.hit_ceiling; frame++) {
            cr_assert_float_eq(walker_step(&hero, v3(3, 0, 0)).x, 3 * FRAME_SECONDS, 1e-5f);
            cr_assert_not(hero.last.grounded);
        }
        cr_assert_float_eq(walker_feet(&hero).y, 2 - 2 * (hero.half_height + SKIN), 4e-4f);
        walker_destroy(&hero);
    }
}

/* ---- Overlaps ---- */

Test(slopes, it_rises_straight_out_of_a_tiled_floor) {
    brick tiles[4];
    for (uint32_t i = 0; i < 4; i++) {
        const slc_vec3 low = v3(i & 1 ? -2 : 0, 0, i & 2 ? -2 : 0);
        tiles[i] = brick_between(low, v3_add(low, v3(2, 2, 2)));
    }
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        for (uint32_t i = 0; i < 4; i++) {
            const slc_vec3 sunk = v3(i & 1 ? 0.3f : 0, i & 2 ? 1.65f : 1.99f, 0.1f);
            walker hero = walker_create(world_of(build, tiles, 4), figure, sunk);
            walker_step(&hero, v3_splat(0));
            cr_assert_lt(distance_between(walker_feet(&hero), v3(sunk.x, 2, sunk.z)), 1e-3f,
                         "%u %u %u", figure, build, i);
            cr_assert(hero.last.grounded);
            walker_destroy(&hero);
        }
    }
}

Test(slopes, buried_across_a_seam_it_climbs_out) {
    const brick tiles[2] = {brick_between(v3(-5, 0, -5), v3(0, 5, 5)),
                            brick_between(v3(0, 0, -5), v3(5, 5, 5))};
    walker hero = walker_create(world_of(BUILD_BOXES, tiles, 2), FIGURE_BOX, v3(0, 4.2f, 0));
    walker_step(&hero, v3_splat(0));
    cr_assert_lt(distance_between(walker_feet(&hero), v3(0, 5, 0)), 1e-3f);
    cr_assert_not(hero.last.crushed);
    walker_destroy(&hero);
}

Test(slopes, it_walks_out_of_a_passage_too_narrow_for_its_skin_or_itself) {
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        for (uint32_t tight = 0; tight < 2; tight++) {
            const float half = tight ? 0.38f : 0.405f;
            const brick walls[2] = {brick_between(v3(half, 0, -1), v3(2, 3, 1)),
                                    brick_between(v3(-2, 0, -1), v3(-half, 3, 1))};
            walker hero = walker_create(world_of(build, walls, 2), figure, v3(0, 0, 0));
            cr_assert(v3_is_zero(walker_step(&hero, v3_splat(0))), "%u %u", figure, build);
            cr_assert_eq(hero.last.crushed, tight == 1);
            walker_run(&hero, v3(0, 0, 2), 60);
            cr_assert_gt(walker_feet(&hero).z, 1.9f, "%u %u %u", figure, build, tight);
            walker_destroy(&hero);
        }
    }
}

Test(slopes, a_jump_along_a_wall_of_blocks_is_as_one_in_the_open) {
    brick blocks[12];
    for (uint32_t i = 0; i < 12; i++) {
        const slc_vec3 low = v3(0.41f, 0.5f * (float)(i % 6), i < 6 ? -2 : 1);
        blocks[i] = brick_between(low, v3_add(low, v3(1, 0.5f, 3)));
    }
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        walker hero = walker_create(world_of(build, blocks, 12), figure, v3(0, 0, 0));
        walker_step(&hero, v3_splat(0));
        float rise = hero.rise = 5, height = 0;
        /* Nothing holds it up, and nothing pulls it down the last step's height. */
        for (uint32_t frame = 0; frame < 70; frame++) {
            walker_step(&hero, v3(3, 0, 2));
            rise -= GRAVITY * FRAME_SECONDS;
            height = max_f(height + rise * FRAME_SECONDS, 0);
            cr_assert_float_eq(walker_feet(&hero).y, height, 2e-3f, "%u %u", figure, build);
            cr_assert_eq(hero.last.grounded, height == 0, "%u %u %u", figure, build, frame);
        }
        walker_destroy(&hero);
    }
}

Test(slopes, it_keeps_to_the_ground_with_no_gravity_in_its_displacement) {
    const brick ramp = ramp_of(30 * DEGREES, 6);
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        walker hero = walker_create(world_of(build, &ramp, 1), figure, v3(-1, 0, 0));
        for (uint32_t frame = 0; frame < 100; frame++) {
            hero.rise = GRAVITY * FRAME_SECONDS;
            walker_step(&hero, v3(frame < 50 ? 5 : -5, 0, 0));
            cr_assert(hero.last.grounded, "%u %u %u", figure, build, frame);
        }
        cr_assert_lt(distance_between(walker_feet(&hero), v3(-1, 0, 0)), 5e-3f);
        walker_destroy(&hero);
    }
}
