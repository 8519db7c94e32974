/* Batches against the same queries made one by one, in a world large enough for casts to go in
 * several legs, to be given up, and to overflow the packet's lists. */
#include "tests/support/effort.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"

TestSuite(batches, .timeout = 300);

enum {
    BODY_COUNT = 4000,
    QUERY_COUNT = 1500,
    ROOM = 6
};

static slc_query queries[QUERY_COUNT];
static slc_query_result results[QUERY_COUNT];

/* Two trees. Some bodies have been moved singly, and some added, since they were published. */
static slc_world *new_crowd(rng *random, slc_simd simd) {
    const slc_table_layer layers[] = {{.tree = 0}, {.tree = 1}, {.tree = 1}};
    slc_rules *rules;
    assert_ok(slc_rules_create_table(&(slc_table_rules_desc){layers, .layer_count = 3}, &rules));
    slc_world *world = new_world((slc_world_desc){.rules = rules, .simd = simd});
    slc_shape *shapes[] = {new_sphere(0.4f), new_box(0.2f, 0.3f, 3)};
    static slc_body bodies[BODY_COUNT];
    for (uint32_t i = 0; i < BODY_COUNT; i++) {
        slc_body_desc desc = {.shape = shapes[i % 2], .layer = i % 3, .user_data = i};
        desc.position = as_position(rng_vector(random, -20, 20));
        desc.rotation = rng_rotation(random);
        bodies[i] = add_body(world, desc);
        assert_ok(i == BODY_COUNT - 20 ? slc_world_commit(world) : (slc_result){0});
    }
    for (uint32_t i = 0; i < BODY_COUNT; i += 200) {
        assert_ok(slc_body_set_pose(
            world, bodies[i], &(slc_pose){.position = as_position(rng_vector(random, -20, 20))}));
    }
    slc_shape_release(shapes[0]);
    slc_shape_release(shapes[1]);
    return world;
}

static slc_response most_are_glass(const slc_query_candidate *candidate, void *context) {
    (void)context;
    return candidate->user_data % 4 ? SLC_RESPONSE_TOUCH : SLC_RESPONSE_BLOCK;
}

static void draw_queries(rng *random, const slc_query_kind *kinds, uint32_t kind_count) {
    static const uint32_t tree = 1;
    static const slc_layer layer = 2;
    static const slc_query_filter filters[] = {{.pre_filter = most_are_glass},
                                               {.trees = &tree, .tree_count = 1},
                                               {.layers = &layer, .layer_count = 1}};
    for (uint32_t i = 0; i < QUERY_COUNT; i++) {
        const uint32_t filter = rng_below(random, 6);
        queries[i] = (slc_query){.kind = kinds[rng_below(random, kind_count)],
                                 .filter = filter < 3 ? &filters[filter] : NULL};
        queries[i].mode = rng_below(random, 8) ? SLC_QUERY_MODE_DEFAULT : SLC_QUERY_MODE_ANY;
        queries[i].position = as_position(rng_vector(random, -20, 20));
        queries[i].direction = rng_vector(random, -1, 1);
        queries[i].length = i % 5 ? rng_float(random, 0, 60) : INFINITY;
        queries[i].bounds = rng_bounds(random, 20, i % 50 ? 2 : 12);
    }
}

static bool same_hit(const slc_hit *a, const slc_hit *b) {
    return a->body.id == b->body.id && a->distance == b->distance && a->response == b->response;
}

/* Returns how many were blocked. */
static uint32_t compare_with_singles(const slc_world *world) {
    static slc_hit hits[QUERY_COUNT][ROOM];
    for (uint32_t i = 0; i < QUERY_COUNT; i++) {
        results[i] = (slc_query_result){.hits = hits[i], .capacity = ROOM};
    }
    assert_ok(slc_world_query_batch(world, queries, QUERY_COUNT, 0, results));
    uint32_t blocked = 0;
    for (uint32_t i = 0; i < QUERY_COUNT; i++) {
        slc_hit own[ROOM];
        slc_query_result single = {.hits = own, .capacity = ROOM};
        bool same =
            !slc_failed(slc_world_query(world, &queries[i], &single)) &&
            results[i].blocked == single.blocked && results[i].count == single.count &&
            results[i].overflow == single.overflow &&
            (queries[i].mode == SLC_QUERY_MODE_ANY || same_hit(&results[i].block, &single.block));
        for (uint32_t k = 0; same && k < single.count; k++) {
            same = same_hit(&hits[i][k], &own[k]);
        }
        if (!same) {
            cr_assert(false, "query %u, of kind %d", i, queries[i].kind);
        }
        blocked += single.blocked;
    }
    return blocked;
}

Test(batches, mixed_and_filtered_queries_get_their_own_answers) {
    static const slc_query_kind kinds[] = {SLC_QUERY_RAY, SLC_QUERY_BOUNDS_RAY,
                                           SLC_QUERY_BOUNDS_BOX, SLC_QUERY_BOUNDS_SWEPT_BOX,
                                           SLC_QUERY_POINT};
    for (uint32_t seed = 0; seed < 2 + effort(4); seed++) {
        rng random = {seed};
        slc_world *world = new_crowd(&random, seed % 3 == 1 ? SLC_SIMD_SCALAR : SLC_SIMD_AUTO);
        assert_ok(slc_world_set_statistics(world, seed % 2));
        for (uint32_t count = 1; count <= SLC_COUNT_OF(kinds); count += 2) {
            draw_queries(&random, kinds, count);
            cr_assert_gt(compare_with_singles(world), QUERY_COUNT / 4);
        }
        slc_world_destroy(world);
    }
}

/* Those before them went far and met nothing, so these start with a leg through the whole crowd. */
Test(batches, casts_that_a_packet_gives_up_are_still_answered) {
    rng random = {7};
    slc_world *world = new_crowd(&random, SLC_SIMD_AUTO);
    draw_queries(&random, &(slc_query_kind){SLC_QUERY_BOUNDS_SWEPT_BOX}, 1);
    for (uint32_t i = 0; i < QUERY_COUNT; i++) {
        queries[i].bounds =
            bounds_widened(bounds_around(v3(-40, i % 300 < 280 ? 99.0f : 0.0f, 0), v3_splat(15)));
        queries[i].direction = v3(1, rng_float(&random, -0.1f, 0.1f), 0);
        queries[i].length = 100;
    }
    cr_assert_eq(compare_with_singles(world), QUERY_COUNT / 15);
    slc_world_destroy(world);
}

Test(batches, statistics_count_each_overlap_as_if_it_were_alone) {
    rng random = {8};
    slc_world *world = new_crowd(&random, SLC_SIMD_AUTO);
    draw_queries(&random, &(slc_query_kind){SLC_QUERY_BOUNDS_BOX}, 1);
    slc_query_statistics counts[2][3];
    for (uint32_t alone = 0; alone < 2; alone++) {
        assert_ok(slc_world_set_statistics(world, true));
        memset(results, 0, sizeof results);
        for (uint32_t i = 0; alone && i < QUERY_COUNT; i++) {
            (void)slc_world_query(world, &queries[i], &results[i]);
        }
        assert_ok(slc_world_query_batch(world, queries, alone ? 0 : QUERY_COUNT, 0, results));
        const slc_statistics all = statistics_of(world);
        counts[alone][0] = all.trees[0].queries;
        counts[alone][1] = all.trees[1].queries;
        counts[alone][2] = all.queries[SLC_COUNTED_BOUNDS_OVERLAP];
    }
    cr_assert(counts[0][2].queries == QUERY_COUNT);
    cr_assert(same_bits(counts[0], counts[1], sizeof counts[0]));
    slc_world_destroy(world);
}

static slc_response count_hit(const slc_query_candidate *candidate, void *context) {
    (void)candidate;
    ++*(uint32_t *)context;
    return SLC_RESPONSE_DEFAULT;
}

Test(batches, a_collide_is_walked_once_and_a_cast_counted_once) {
    slc_world *world = new_world((slc_world_desc){0});
    slc_shape *ball = new_sphere(0.5f);
    uint32_t hits = 0;
    for (uint32_t i = 0; i < 40; i++) {
        add_body(world, (slc_body_desc){ball, .position.x = 3.0f * (float)i, .user_data = i < 39});
    }
    assert_ok(slc_world_commit(world));
    assert_ok(slc_world_set_statistics(world, true));
    const slc_query_filter counted = {.post_filter = count_hit, .context = &hits},
                           glass = {.pre_filter = most_are_glass};
    for (uint32_t i = 0; i < QUERY_COUNT; i++) {
        const slc_query collide = {SLC_QUERY_COLLIDE, SLC_QUERY_MODE_CLOSEST,
                                   &counted,          .position.y = 1.1f,
                                   .shape = ball,     .max_distance = 0.2f};
        const slc_query ray = {.filter = &glass, .direction.x = 1, .length = (float)(i % 200)};
        queries[i] = i < QUERY_COUNT / 2 ? collide : ray;
    }
    compare_with_singles(world);
    cr_assert(hits == QUERY_COUNT);
    cr_assert(statistics_of(world).trees[0].queries.queries == 2 * (uint64_t)QUERY_COUNT);
    slc_shape_release(ball);
    slc_world_destroy(world);
}
