/* Queries against snapshots, judged by what the world itself answered at the save. */
#include "base/position.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"
#include "tests/support/skirmish.h"

TestSuite(past, .timeout = 600);

enum {
    KINDS = SLC_QUERY_BOUNDS_ORIENTED_BOX + 1,
    QUERIES = 30 * KINDS,
    MOST_HITS = 6
};

typedef struct answers {
    slc_query_result results[QUERIES];
    slc_hit hits[QUERIES][MOST_HITS];
    slc_body bodies[QUERIES][MOST_HITS];
} answers;

static bool has_odd_slot(const slc_query_candidate *candidate, void *context) {
    (void)context;
    return slc_body_get_slot(candidate->body) % 2;
}

static slc_query draw_query(rng *random, slc_query_kind kind, const slc_shape *shape) {
    const slc_vec3 place = rng_vector(random, 0, 4);
    slc_query query = {kind, .position = {place.x, place.y / 4, place.z}};
    if (kind == SLC_QUERY_RAY || kind == SLC_QUERY_SWEEP || kind == SLC_QUERY_BOUNDS_RAY ||
        kind == SLC_QUERY_BOUNDS_SWEPT_BOX) {
        query.direction = rng_vector(random, -1, 1);
        query.length = 5;
        query.mode = rng_below(random, 2) ? SLC_QUERY_MODE_ALL : SLC_QUERY_MODE_CLOSEST;
    }
    const bool has_shape =
        kind == SLC_QUERY_SWEEP || kind == SLC_QUERY_OVERLAP || kind == SLC_QUERY_COLLIDE;
    query.shape = has_shape ? shape : NULL;
    query.radius = kind == SLC_QUERY_BOUNDS_SPHERE ? 1 : 0;
    query.half_size = v3_splat(kind == SLC_QUERY_BOUNDS_ORIENTED_BOX ? 1 : 0);
    if (kind == SLC_QUERY_BOUNDS_BOX || kind == SLC_QUERY_BOUNDS_SWEPT_BOX) {
        query.bounds = bounds_in_world(bounds_around(v3_splat(0), v3_splat(1)), query.position);
        query.position = (slc_position){0};
    }
    return query;
}

static void make_room(answers *out, const slc_query *queries) {
    memset(out, 0, sizeof *out);
    for (uint32_t i = 0; i < QUERIES; i++) {
        const bool lists_bodies = queries[i].kind >= SLC_QUERY_BOUNDS_POINT && i % 2;
        out->results[i] = (slc_query_result){.hits = lists_bodies ? NULL : out->hits[i],
                                             .bodies = lists_bodies ? out->bodies[i] : NULL,
                                             .capacity = MOST_HITS};
    }
}

static void assert_same_hit(const slc_hit *a, const slc_hit *b) {
    cr_assert_eq(a->body.id, b->body.id);
    cr_assert_eq(a->user_data, b->user_data);
    cr_assert_eq(float_bits(a->distance), float_bits(b->distance));
    cr_assert(same_bits(&a->position, &b->position, sizeof a->position));
}

static uint32_t assert_same(const answers *a, const answers *b) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < QUERIES; i++) {
        cr_assert_eq(a->results[i].count, b->results[i].count);
        cr_assert_eq(a->results[i].overflow, b->results[i].overflow);
        cr_assert_eq(a->results[i].blocked, b->results[i].blocked);
        assert_same_hit(&a->results[i].block, &b->results[i].block);
        for (uint32_t k = 0; k < a->results[i].count; k++) {
            assert_same_hit(&a->hits[i][k], &b->hits[i][k]);
            cr_assert_eq(a->bodies[i][k].id, b->bodies[i][k].id);
        }
        found += a->results[i].count;
    }
    return found;
}

static void check_kind_of_snapshot(bool skip_static) {
    static answers then, now;
    static slc_query queries[QUERIES];
    const skirmish_shapes shapes = skirmish_shapes_create();
    slc_world *world = new_world((slc_world_desc){.margin = 0.02f});
    uint32_t first;
    assert_ok(slc_world_reserve_slots(world, 1000, &first));
    skirmish game = skirmish_begin(world, &shapes);
    for (uint32_t tick = 0; tick < 12; tick++) {
        (void)skirmish_tick(&game, world, 1);
    }
    add_cube(world, 2, 1, 2);
    skirmish_write(&game, world, 1);

    slc_query_filter filters[3] = {
        {0}, {.ignore = game.bodies, .ignore_count = 20}, {.body_filter = has_odd_slot}};
    rng random = {5};
    for (uint32_t i = 0; i < QUERIES; i++) {
        queries[i] = draw_query(&random, (slc_query_kind)(i % KINDS), shapes.items[3]);
        queries[i].filter = &filters[i % 3];
        filters[i % 3].skip = skip_static ? SLC_SKIP_STATIC : 0;
    }
    make_room(&then, queries);
    assert_ok(slc_world_query_batch(world, queries, QUERIES, 0, then.results));
    slc_snapshot *snapshot = NULL;
    assert_ok(slc_world_save_with(world, &(slc_save_desc){skip_static}, &snapshot));
    (void)skirmish_tick(&game, world, 2);
    slc_world_destroy(world);

    for (uint32_t i = 0; i < QUERIES; i++) {
        filters[i % 3].skip = 0;
        queries[i].filter = i % 3 ? queries[i].filter : NULL;
    }
    make_room(&now, queries);
    for (uint32_t i = 0; i < QUERIES; i++) {
        assert_ok(slc_snapshot_query(snapshot, &queries[i], &now.results[i]));
    }
    cr_assert_gt(assert_same(&then, &now), QUERIES);

    slc_jobs *jobs;
    assert_ok(slc_jobs_create(&(slc_jobs_desc){.thread_count = 3}, &jobs));
    make_room(&now, queries);
    assert_ok(slc_snapshot_query_batch(snapshot, jobs, queries, QUERIES, 0, now.results));
    (void)assert_same(&then, &now);

    assert_code(slc_snapshot_query(snapshot, &(slc_query){0}, now.results),
                SLC_ERROR_INVALID_ARGUMENT);
    assert_code(slc_snapshot_query(NULL, queries, now.results), SLC_ERROR_INVALID_ARGUMENT);
    slc_jobs_release(jobs);
    slc_snapshot_destroy(snapshot);
    skirmish_shapes_release(&shapes);
}

Test(past, a_whole_snapshot_answers_every_kind_as_its_world_did) {
    check_kind_of_snapshot(false);
}

Test(past, one_without_the_scenery_answers_as_its_world_did_of_the_rest) {
    check_kind_of_snapshot(true);
}

typedef struct crowd {
    slc_world *world;
    skirmish game;
    slc_snapshot *snapshot;
    uint64_t wanted, wrong[3];
} crowd;

static uint64_t shoot(const slc_snapshot *snapshot) {
    const slc_query ray = {.position = {-3, 0.6f, -3}, .direction = {1, 0, 1}, .length = 20};
    slc_query_result found = {0};
    return slc_failed(slc_snapshot_query(snapshot, &ray, &found)) ? 0 : found.block.body.id;
}

static void play_or_shoot(uint32_t task, uint32_t worker, void *context) {
    (void)worker;
    crowd *all = context;
    slc_snapshot *own = NULL;
    for (uint32_t round = 0; task == 0 && round < effort(100); round++) {
        const slc_pose pose = {.position = {(float)round, 5, 0}};
        all->wrong[0] += slc_failed(slc_body_set_pose(all->world, (slc_body){all->wanted}, &pose));
        all->wrong[0] += slc_failed(slc_world_step(all->world));
        all->wrong[0] += slc_failed(slc_world_save_with(all->world, &(slc_save_desc){true}, &own));
        all->wrong[0] += slc_failed(slc_world_restore(all->world, all->snapshot));
    }
    for (uint32_t round = 0; task > 0 && round < effort(10000); round++) {
        all->wrong[task] += shoot(all->snapshot) != all->wanted;
    }
    slc_snapshot_destroy(own);
}

Test(past, threads_query_a_snapshot_while_its_world_steps_saves_and_restores) {
    const skirmish_shapes shapes = skirmish_shapes_create();
    crowd all = {.world = new_world((slc_world_desc){0})};
    all.game = skirmish_begin(all.world, &shapes);
    for (uint32_t tick = 0; tick < 12; tick++) {
        (void)skirmish_tick(&all.game, all.world, 1);
    }
    assert_ok(slc_world_save_with(all.world, &(slc_save_desc){true}, &all.snapshot));
    all.wanted = shoot(all.snapshot);
    cr_assert_neq(all.wanted, 0);
    slc_jobs *jobs;
    assert_ok(slc_jobs_create(&(slc_jobs_desc){.thread_count = 3}, &jobs));
    assert_ok(slc_jobs_run(jobs, &(slc_task_set){play_or_shoot, &all, 3, "crowd"}));
    cr_assert_eq(all.wrong[0] + all.wrong[1] + all.wrong[2], 0);
    slc_jobs_release(jobs);
    slc_snapshot_destroy(all.snapshot);
    slc_world_destroy(all.world);
    skirmish_shapes_release(&shapes);
}
