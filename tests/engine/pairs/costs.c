/* Worlds whose cost must follow what moves, judged by counting work. */
#include "engine/engine.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"
#include "tests/support/shapes.h"

#include <sluice/sluice.h>
#include <stdlib.h>

#define CROWD effort(20000)

TestSuite(costs, .timeout = 120);

static slc_position random_place(rng *random) {
    const slc_vec3 at = rng_vector(random, -100, 100);
    return (slc_position){at.x, at.y, at.z};
}

/* Small balls that hardly ever touch. The caller frees `*bodies`. */
static slc_world *new_scattered_world(rng *random, slc_body **bodies) {
    slc_world *world;
    assert_ok(slc_world_create(NULL, &world));
    slc_shape *ball = new_sphere(0.1f);
    slc_body_desc *descs = calloc(CROWD, sizeof *descs);
    *bodies = calloc(CROWD, sizeof **bodies);
    for (uint32_t i = 0; i < CROWD; i++) {
        descs[i] = (slc_body_desc){
            .shape = ball, .motion = SLC_MOTION_DYNAMIC, .position = random_place(random)};
    }
    assert_ok(slc_bodies_add(world, descs, CROWD, 0, *bodies));
    assert_ok(slc_world_step(world));
    free(descs);
    slc_shape_release(ball);
    return world;
}

static uint64_t nodes_visited_by_rays(slc_world *world) {
    rng random = {7};
    assert_ok(slc_world_set_statistics(world, true));
    for (uint32_t k = 0; k < 100; k++) {
        slc_query ray = {.position = random_place(&random), .length = 100};
        ray.direction = rng_vector(&random, -1, 1);
        assert_ok(slc_world_query(world, &ray, &(slc_query_result){0}));
    }
    return statistics_of(world).queries[SLC_COUNTED_RAY].nodes_visited;
}

static void stage_and_step(slc_world *world, slc_body body, slc_position place) {
    assert_ok(slc_bodies_stage_poses(
        world, &(slc_pose_batch){.bodies = &body, .count = 1, .positions = &place}));
    assert_ok(slc_world_step(world));
}

Test(costs, rays_stay_cheap_while_bodies_are_moved_far_singly) {
    rng random = {1};
    slc_body *bodies;
    slc_world *world = new_scattered_world(&random, &bodies);
    const uint64_t usual = nodes_visited_by_rays(world);
    for (uint32_t i = 1; i <= CROWD / 8; i++) {
        assert_ok(
            slc_body_set_pose(world, bodies[i], &(slc_pose){.position = random_place(&random)}));
        if (i % 97 == 0) {
            cr_assert_lt(nodes_visited_by_rays(world), 5 * usual, "after %u moves", i);
        }
    }
    slc_world_destroy(world);
    free(bodies);
}

Test(costs, a_step_with_one_mover_visits_one_page_of_bodies) {
    rng random = {2};
    slc_body *bodies;
    slc_world *world = new_scattered_world(&random, &bodies);
    for (uint32_t i = 0; i < CROWD; i += CROWD / 7) {
        stage_and_step(world, bodies[i], random_place(&random));
        cr_assert_eq(array_length(world->engine->step.bounds.changed_pages), 1);
        cr_assert_lt(statistics_of(world).node_tests, 100);
    }
    slc_world_destroy(world);
    free(bodies);
}

Test(costs, coincident_static_bodies_cost_a_distant_mover_nothing) {
    slc_shape *ball = new_sphere(1);
    const uint32_t mover_turns[] = {0, 1, 500, 4000};
    for (size_t k = 0; k < sizeof mover_turns / sizeof *mover_turns; k++) {
        slc_world *world;
        assert_ok(slc_world_create(NULL, &world));
        slc_body mover = {0}, fixture;
        for (uint32_t i = 0; i <= 4000; i++) {
            slc_body_desc desc = {.shape = ball, .motion = SLC_MOTION_STATIC};
            if (i == mover_turns[k]) {
                desc = (slc_body_desc){
                    .shape = ball, .motion = SLC_MOTION_DYNAMIC, .position = {100, 0, 0}};
            }
            assert_ok(slc_body_add(world, &desc, i == mover_turns[k] ? &mover : &fixture));
        }
        assert_ok(slc_world_step(world));
        stage_and_step(world, mover, (slc_position){101, 0, 0});
        cr_assert_leq(statistics_of(world).node_tests, 16, "added at %u", mover_turns[k]);
        slc_world_destroy(world);
    }
    slc_shape_release(ball);
}

static uint64_t node_tests_after_restaging(slc_world *world, slc_body body) {
    slc_body_desc now;
    assert_ok(slc_body_get(world, body, &now));
    now.position.x += 1e-3f;
    assert_ok(
        slc_bodies_stage_poses(world, &(slc_pose_batch){&body, 1, .positions = &now.position}));
    assert_ok(slc_world_step(world));
    return statistics_of(world).node_tests;
}

Test(costs, the_search_forgets_the_paths_to_bodies_that_moved_earlier) {
    rng random = {4};
    slc_body *bodies;
    slc_world *world = new_scattered_world(&random, &bodies);
    const uint64_t at_first = node_tests_after_restaging(world, bodies[0]);
    for (uint32_t i = 1; i < 100; i++) {
        (void)node_tests_after_restaging(world, bodies[i]);
    }
    cr_assert_lt(node_tests_after_restaging(world, bodies[0]), 2 * at_first);
    free(bodies);
    slc_world_destroy(world);
}

/* The movers' own nodes span the floor. They come in touching twos, each of which is one pair. */
Test(costs, scattered_movers_do_not_search_the_whole_floor) {
    enum {
        SIDE = 200,
        TILES = SIDE * SIDE,
        MOVERS = 16
    };
    static slc_body_desc tiles[TILES];
    for (uint32_t i = 0; i < TILES; i++) {
        const uint32_t row = i / SIDE;
        tiles[i] = (slc_body_desc){.bounds = cube_at((float)(i % SIDE), 0, (float)row),
                                   .motion = SLC_MOTION_STATIC};
    }
    slc_world *world = new_world((slc_world_desc){0});
    assert_ok(slc_bodies_add(world, tiles, TILES, 0, NULL));
    slc_body movers[MOVERS];
    slc_bounds boxes[MOVERS];
    for (uint32_t i = 0; i < MOVERS; i++) {
        const uint32_t spot = i / 2;
        const float x = (float)(spot * 77 % 190) + 0.25f, z = (float)(spot * 25) + 0.25f;
        movers[i] = add_cube(world, x, 0.75f, z);
        boxes[i] = cube_at(x + 0.25f, 0.75f, z);
    }
    assert_ok(slc_world_step(world));
    assert_ok(slc_bodies_stage_bounds(world, &(slc_bounds_batch){movers, MOVERS, .bounds = boxes}));
    assert_ok(slc_world_step(world));
    cr_assert(slc_world_get_pairs(world).count == 4 * MOVERS + MOVERS / 2);
    const uint64_t tests = statistics_of(world).node_tests;
    cr_assert(tests < 30 * (uint64_t)MOVERS, "%u", (unsigned)tests);
    slc_world_destroy(world);
}
