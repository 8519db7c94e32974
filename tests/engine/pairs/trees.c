/* Trees stay right and stay good, whatever the order of adds and removes. */
#include "base/platform/platform.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"

#include <stdlib.h>

TestSuite(trees, .timeout = 300);

static uint64_t nodes_of_a_ray(slc_world *world) {
    assert_ok(slc_world_set_statistics(world, true));
    slc_query ray = {SLC_QUERY_BOUNDS_RAY, SLC_QUERY_MODE_ALL, .position = {-40, 0.1f, 0.2f},
                     .direction = {1, 0, 0}, .length = 80};
    assert_ok(slc_world_query(world, &ray, &(slc_query_result){0}));
    return statistics_of(world).queries[SLC_COUNTED_BOUNDS_CAST].nodes_visited;
}

Test(trees, t1_rounds_of_single_adds_and_removes_without_a_step) {
    static slc_body bodies[1500];
    counting_allocator counter;
    slc_world *world = new_world((slc_world_desc){.allocator = counting_allocator_init(&counter)});
    uint64_t first_nodes = 0, nodes = 0;
    size_t early_bytes = 0;
    const uint32_t rounds = effort(200);
    for (uint32_t round = 0; round < rounds; round++) {
        rng random = {round};
        for (uint32_t i = 0; i < SLC_COUNT_OF(bodies); i++) {
            bodies[i] = add_body(world, (slc_body_desc){.bounds = rng_bounds(&random, 30, 1)});
        }
        nodes = nodes_of_a_ray(world);
        first_nodes = round ? first_nodes : nodes;
        for (uint32_t i = 1; i < SLC_COUNT_OF(bodies); i++) {
            assert_ok(slc_body_remove(world, bodies[i]));
        }
        early_bytes = round == 3 ? counting_bytes(&counter) : early_bytes;
    }
    cr_assert_eq(slc_world_get_bodies(world, NULL, 0), rounds);
    cr_assert(nodes > 0, "%u, then %u", (unsigned)first_nodes, (unsigned)nodes);
    cr_assert(nodes <= 2 * first_nodes, "%u, then %u", (unsigned)first_nodes, (unsigned)nodes);
    cr_assert_leq(counting_bytes(&counter), early_bytes * 3 / 2);
    slc_world_destroy(world);
}

enum {
    LINE_LENGTH = 20000
};

typedef struct line_outcome {
    uint32_t ray_hits, overlaps, height;
} line_outcome;

static void walk_the_line(void *context) {
    static slc_body bodies[LINE_LENGTH], found[LINE_LENGTH];
    line_outcome *outcome = context;
    slc_world *world = NULL;
    (void)slc_world_create(NULL, &world);
    for (uint32_t i = 0; i < LINE_LENGTH; i++) {
        (void)slc_body_add(world, &(slc_body_desc){.bounds = cube_at(2 * (float)i, 0, 0)},
                           &bodies[i]);
    }
    slc_query all = {SLC_QUERY_BOUNDS_BOX, .bounds = {{-1, -1, -1}, {2 * LINE_LENGTH, 1, 1}}};
    (void)slc_world_query(world, &all,
                          &(slc_query_result){.bodies = found, .capacity = LINE_LENGTH});
    for (uint32_t i = 0; i < LINE_LENGTH; i++) {
        outcome->ray_hits += bodies[i].id && hit_from_above(world, 2 * (float)i, 0) == bodies[i].id;
        outcome->overlaps += bodies[i].id && found[i].id == bodies[i].id;
    }
    slc_statistics statistics;
    if (!slc_failed(slc_world_step(world)) &&
        !slc_failed(slc_world_get_statistics(world, &statistics))) {
        outcome->height = statistics.trees[0].height;
    }
    slc_world_destroy(world);
}

Test(trees, t2_a_line_of_single_adds_on_a_small_stack) {
    line_outcome outcome = {0};
    slc_thread thread = {walk_the_line, &outcome, 0};
    cr_assert(slc_thread_start(&thread, 128 * 1024));
    slc_thread_join(&thread);
    cr_assert(outcome.ray_hits == LINE_LENGTH);
    cr_assert(outcome.overlaps == LINE_LENGTH);
    cr_assert(outcome.height >= 8, "%u", outcome.height);
    cr_assert(outcome.height <= 15, "%u", outcome.height);
}

static void assert_hits(const slc_world *world, const slc_body *bodies, uint32_t present) {
    for (uint32_t i = 0; i < 6; i++) {
        if (hit_from_above(world, 2 * (float)i, 0) != (present >> i & 1 ? bodies[i].id : 0)) {
            cr_assert(false, "body %u of %#x", i, present);
        }
    }
}

Test(trees, t3_six_bodies_removed_in_every_order) {
    slc_world *world = new_world((slc_world_desc){0});
    for (uint32_t order = 0; order < 2 * 720; order++) {
        slc_body bodies[6];
        uint32_t left[6] = {0, 1, 2, 3, 4, 5}, present = 0x3F, digits = order / 2;
        for (uint32_t i = 0; i < 6; i++) {
            bodies[i] = add_cube(world, 2 * (float)i, 0, 0);
        }
        for (uint32_t count = 6; count > 0; digits /= count--) {
            /* With commits the bodies are in the tree, and without them in the overlay. */
            assert_ok(order % 2 ? slc_world_commit(world) : (slc_result){0});
            const uint32_t gone = left[digits % count];
            left[digits % count] = left[count - 1];
            assert_ok(slc_body_remove(world, bodies[gone]));
            present &= ~(1u << gone);
            assert_hits(world, bodies, present);
        }
    }
    slc_world_destroy(world);
}

Test(trees, t3_chunks_of_every_small_size) {
    slc_world *world = new_world((slc_world_desc){0});
    slc_body_desc descs[6];
    for (uint32_t count = 0; count < 6; count++) {
        slc_body bodies[6];
        slc_chunk *chunk;
        descs[count] = (slc_body_desc){.bounds = cube_at(2 * (float)count, 0, 0)};
        assert_ok(slc_chunk_prepare(world, descs, count, 0, bodies, &chunk));
        assert_hits(world, bodies, 0);
        assert_ok(slc_chunk_commit(chunk));
        assert_hits(world, bodies, (1u << count) - 1);
        assert_ok(slc_bodies_remove(world, bodies, count, 0));
        assert_hits(world, bodies, 0);
    }
    slc_world_destroy(world);
}

typedef struct crowd {
    slc_world *world;
    uint32_t count;
    slc_body *bodies;
    slc_bounds *bounds;
} crowd;

static crowd new_crowd(uint32_t count, slc_motion motion) {
    crowd made = {new_world((slc_world_desc){0}), count, calloc(count, sizeof(slc_body)),
                  calloc(count, sizeof(slc_bounds))};
    slc_body_desc *descs = calloc(count, sizeof *descs);
    cr_assert(made.bodies);
    cr_assert(made.bounds);
    cr_assert(descs);
    rng random = {1};
    for (uint32_t i = 0; i < count; i++) {
        made.bounds[i] = rng_bounds(&random, 0.8f * cbrtf((float)count), 0.75f);
        descs[i] = (slc_body_desc){.bounds = made.bounds[i], .motion = motion};
    }
    assert_ok(slc_bodies_add(made.world, descs, count, 0, made.bodies));
    free(descs);
    return made;
}

static void free_crowd(crowd *people) {
    slc_world_destroy(people->world);
    free(people->bodies);
    free(people->bounds);
}

/* Returns the node tests of the last step. */
static uint64_t tremble(crowd *people, uint32_t steps) {
    for (uint32_t step = 0; step < steps; step++) {
        for (uint32_t i = 0; i < people->count; i++) {
            people->bounds[i].max.x += step % 2 ? -0.001f : 0.001f;
        }
        assert_ok(slc_bodies_stage_bounds(
            people->world,
            &(slc_bounds_batch){people->bodies, people->count, .bounds = people->bounds}));
        assert_ok(slc_world_step(people->world));
    }
    return statistics_of(people->world).node_tests;
}

static uint32_t overlaps_of(const crowd *people, uint32_t body) {
    uint32_t count = 0;
    for (uint32_t i = 2; i < people->count; i++) {
        count += world_bounds_overlap(people->bounds[i], people->bounds[body]);
    }
    return count;
}

Test(trees, t5_a_far_body_and_a_vast_one_cost_only_their_pairs) {
    crowd people = new_crowd(effort(60000), SLC_MOTION_DYNAMIC);
    const uint64_t usual_tests = tremble(&people, 2);
    const uint32_t others =
        slc_world_get_pairs(people.world).count - overlaps_of(&people, 0) - overlaps_of(&people, 1);
    people.bounds[0] = cube_at(0, -1e9f, 0);
    people.bounds[1] = (slc_bounds){{-5e5f, -1, -5e5f}, {5e5f, 1, 5e5f}};
    for (uint32_t round = 0; round < 3; round++) {
        const uint64_t tests = tremble(&people, 2);
        cr_assert_eq(slc_world_get_pairs(people.world).count, others + overlaps_of(&people, 1));
        cr_assert_lt(tests, usual_tests * 3 / 2);
        assert_ok(slc_world_shift_origin(people.world, as_position(v3_splat(0))));
    }
    free_crowd(&people);
}

Test(trees, a_few_adds_do_not_rebuild_a_large_static_tree_and_many_renew_it_by_parts) {
    crowd people = new_crowd(40000, SLC_MOTION_STATIC);
    rng random = {2};
    assert_ok(slc_world_step(people.world));
    const uint64_t rebuilds = statistics_of(people.world).trees[0].rebuilds;
    for (uint32_t step = 0; step < 150; step++) {
        for (uint32_t i = 0; i < 100; i++) {
            add_body(people.world, (slc_body_desc){.bounds = rng_bounds(&random, 27, 0.75f),
                                                   .motion = SLC_MOTION_STATIC});
        }
        assert_ok(slc_world_step(people.world));
        const slc_tree_statistics tree = statistics_of(people.world).trees[0];
        cr_assert(tree.rebuilds == rebuilds);
        cr_assert((step > 10 || tree.partial_rebuilds == 0));
    }
    cr_assert_gt(statistics_of(people.world).trees[0].partial_rebuilds, 1);
    free_crowd(&people);
}

Test(trees, t8_each_write_is_seen_at_once) {
    for (uint32_t neighbours = 0; neighbours <= 100; neighbours += 100) {
        slc_world *world = new_world((slc_world_desc){0});
        for (uint32_t i = 0; i < neighbours; i++) {
            add_cube(world, (float)i, 0, 5);
        }
        const slc_body body = add_cube(world, 0, 0, 0);
        cr_assert(hit_from_above(world, 0, 0) == body.id);
        cr_assert(!hit_from_above(world, 50, 0));
        assert_ok(neighbours ? slc_world_commit(world) : (slc_result){0});
        const slc_bounds away = cube_at(50, 0, 0);
        assert_ok(slc_body_set_bounds(world, body, &away));
        cr_assert(!hit_from_above(world, 0, 0));
        cr_assert(hit_from_above(world, 50, 0) == body.id);
        assert_ok(slc_body_remove(world, body));
        cr_assert(!hit_from_above(world, 0, 0));
        cr_assert(!hit_from_above(world, 50, 0));
        slc_world_destroy(world);
    }
}

Test(trees, a_grafted_chunk_outlasts_the_bodies_that_were_there) {
    enum {
        COUNT = 600
    };
    static slc_body_desc descs[COUNT];
    static slc_body first[COUNT], second[COUNT];
    slc_world *world = new_world((slc_world_desc){0});
    for (uint32_t round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < COUNT; i++) {
            descs[i] = (slc_body_desc){.bounds = cube_at(2 * (float)i, 0, 2 * (float)round)};
        }
        slc_chunk *chunk;
        assert_ok(slc_chunk_prepare(world, descs, round ? COUNT / 2 : COUNT, 0,
                                    round ? second : first, &chunk));
        assert_ok(slc_chunk_commit(chunk));
    }
    cr_assert_eq(statistics_of(world).trees->bodies, COUNT + COUNT / 2);
    assert_ok(slc_bodies_remove(world, first, COUNT, 0));
    assert_step(world, 0, 0, 0);
    cr_assert_eq(hit_from_above(world, 2, 2), second[1].id);
    slc_world_destroy(world);
}
