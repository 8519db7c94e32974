/* A capture gives the host's queries back with the step that they saw, and they answer as they did.
 */
#include "base/platform/platform.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"
#include "tests/support/shapes.h"
#include "tests/support/tape.h"

#include <sluice/sluice.h>

TestSuite(captured_queries, .timeout = 120);

#define BODIES 40u
#define QUERIES 60u
#define MOST_IGNORED 100u

typedef struct game {
    counting_allocator counter;
    slc_world *world;
    slc_body bodies[BODIES];
    tape file;
    slc_replay *replay;
    rng random;
} game;

static slc_position random_position(rng *random) {
    const slc_vec3 at = rng_vector(random, -4, 4);
    return (slc_position){at.x, at.y, at.z};
}

static void start_game(game *g, uint32_t query_limit) {
    const slc_mask_tree trees[] = {{.include = 1}, {.include = 6}};
    slc_world_desc desc = {.allocator = counting_allocator_init(&g->counter)};
    assert_ok(slc_rules_create_mask(&(slc_mask_rules_desc){trees, .tree_count = 2}, &desc.rules));
    assert_ok(slc_world_create(&desc, &g->world));
    slc_rules_release(desc.rules);
    slc_shape *box = new_box(0.7f, 0.7f, 0.7f);
    for (uint32_t i = 0; i < BODIES; i++) {
        const slc_body_desc body = {box, random_position(&g->random),
                                    .layer = slc_layer_pack(1u << i % 3, 3),
                                    .motion = (slc_motion)(i / 3 % 3), .words.word[1] = i};
        assert_ok(slc_body_add(g->world, &body, &g->bodies[i]));
    }
    slc_shape_release(box);
    assert_ok(slc_world_start_capture_with(
        g->world, &(slc_capture_desc){{tape_write, &g->file}, true, query_limit}));
}

static void start_replay(game *g) {
    slc_world_destroy(g->world);
    cr_assert_eq(counting_bytes(&g->counter), 0);
    assert_ok(slc_replay_open(&(slc_replay_desc){tape_read, .context = &g->file}, &g->replay));
}

static slc_captured_queries next_queries(game *g) {
    slc_replayed_step step;
    assert_ok(slc_replay_step(g->replay, &step));
    cr_assert_eq(step.state, SLC_REPLAY_STEPPED);
    return slc_replay_get_queries(g->replay);
}

static void end_game(game *g) {
    slc_replay_close(g->replay);
    free(g->file.bytes);
}

static void cast_ray(const slc_world *world, uint32_t tag) {
    const slc_query ray = {.direction.x = 1, .length = 9, .tag = tag};
    assert_ok(slc_world_query(world, &ray, &(slc_query_result){0}));
}

/* ---- Every kind and every filter ---- */

typedef struct answer {
    slc_query_result result;
    slc_hit hits[3];
} answer;

static answer *ready_answer(answer *into) {
    *into = (answer){.result = {.hits = into->hits, .capacity = 3}};
    return into;
}

/* The filter and the shape are gone before the capture has written the query. */
static void ask_at_random(game *g, uint32_t tag, answer *into) {
    rng *random = &g->random;
    const uint32_t tree = rng_below(random, 2), group_bits = 1 + rng_below(random, 7);
    const slc_layer layers[] = {slc_layer_pack(2, 3), slc_layer_pack(1, 3)};
    slc_body ignored[MOST_IGNORED] = {0};
    slc_query_filter filter = {.skip = rng_below(random, 3), .words.word[1] = rng_below(random, 3)};
    const uint32_t allowed = rng_below(random, 32);
    const uint32_t given = allowed & rng_below(random, 32);
    filter.trees = given & 1 ? &tree : NULL;
    filter.tree_count = given & 1;
    filter.layers = given & 2 ? layers : NULL;
    filter.layer_count = given & 2 ? rng_below(random, 3) : 0;
    filter.as_layer = given & 4 ? &layers[tree] : NULL;
    filter.group_bits = given & 8 ? &group_bits : NULL;
    filter.ignore = given & 16 ? ignored : NULL;
    filter.ignore_count = given & 16 ? MOST_IGNORED : 0;
    for (uint32_t i = 0; i < BODIES / 2; i++) {
        ignored[rng_below(random, MOST_IGNORED)] = g->bodies[rng_below(random, BODIES)];
    }
    slc_shape *shape = new_box(rng_float(random, 0.1f, 2), 0.2f, 0.5f);
    slc_query query = {.kind = (slc_query_kind)(tag % 12),
                       .filter = tag % 5 ? &filter : NULL,
                       .shape = tag % 12 ? shape : NULL,
                       .length = 7,
                       .radius = 2,
                       .skin = 0.1f,
                       .max_distance = 0.5f,
                       .half_size = {2, 1, 0.5f},
                       .tag = tag};
    query.mode = rng_below(random, 2) ? SLC_QUERY_MODE_CLOSEST : SLC_QUERY_MODE_ALL;
    query.position = random_position(random);
    query.direction = rng_vector(random, -1, 1);
    query.rotation = rng_rotation(random);
    query.bounds = rng_bounds(random, 4, 2);
    slc_query_result *result = &ready_answer(into)->result;
    const uint64_t allocations = g->counter.calls;
    assert_ok(tag / 12 % 2 ? slc_world_query(g->world, &query, result)
                           : slc_world_query_batch(g->world, &query, 1, 0, result));
    cr_assert_eq(g->counter.calls, allocations);
    slc_shape_release(shape);
}

static void check_answer(const game *g, const slc_captured_query *captured, const answer *given) {
    answer again;
    assert_ok(slc_world_query(slc_replay_get_world(g->replay), &captured->query,
                              &ready_answer(&again)->result));
    cr_assert_eq(captured->count, given->result.count);
    cr_assert_eq(captured->overflow, given->result.overflow);
    cr_assert_eq(captured->blocked, given->result.blocked);
    cr_assert_eq(captured->body.id, given->result.block.body.id);
    cr_assert_eq(captured->distance, given->result.block.distance);
    cr_assert_eq(again.result.count, given->result.count);
    cr_assert_eq(again.result.block.body.id, given->result.block.body.id);
    cr_assert_eq(again.result.block.distance, given->result.block.distance);
    for (uint32_t i = 0; i < again.result.count; i++) {
        cr_assert_eq(again.hits[i].body.id, given->hits[i].body.id);
        cr_assert_eq(again.hits[i].distance, given->hits[i].distance);
    }
}

Test(captured_queries, each_kind_and_filter_answers_as_it_did) {
    enum {
        STEPS = 20
    };
    static answer answers[STEPS][QUERIES];
    game g = {0};
    start_game(&g, 256);
    for (uint32_t step = 0; step < STEPS; step++) {
        const slc_pose pose = {.position = random_position(&g.random)};
        assert_ok(slc_body_set_pose(g.world, g.bodies[step], &pose));
        assert_ok(slc_world_step(g.world));
        for (uint32_t i = 0; i < QUERIES; i++) {
            ask_at_random(&g, step * QUERIES + i, &answers[step][i]);
        }
    }
    start_replay(&g);
    uint32_t blocked = 0;
    for (uint32_t step = 0; step < STEPS; step++) {
        const slc_captured_queries queries = next_queries(&g);
        cr_assert_eq(queries.count, QUERIES);
        for (uint32_t i = 0; i < QUERIES; i++) {
            cr_assert_eq(queries.items[i].query.tag, step * QUERIES + i);
            check_answer(&g, &queries.items[i], &answers[step][i]);
            blocked += queries.items[i].blocked;
        }
    }
    cr_assert_gt(blocked, 100);
    end_game(&g);
}

/* ---- Which step a query belongs to ---- */

static void check_tags(game *g, uint32_t first, uint32_t count) {
    const slc_captured_queries queries = next_queries(g);
    cr_assert_eq(queries.count, count);
    for (uint32_t i = 0; i < count; i++) {
        cr_assert_eq(queries.items[i].query.tag, first + i);
    }
}

Test(captured_queries, a_commit_a_shift_or_a_restore_hands_later_queries_to_the_next_step) {
    game g = {0};
    slc_snapshot *snapshot = NULL;
    start_game(&g, 0);
    cast_ray(g.world, 0);
    for (uint32_t step = 0; step < 3; step++) {
        assert_ok(slc_world_step(g.world));
        assert_ok(slc_world_save(g.world, &snapshot));
        cast_ray(g.world, 2 * step + 1);
        assert_ok(step == 0   ? slc_world_commit(g.world)
                  : step == 1 ? slc_world_shift_origin(g.world, (slc_position){1, 0, 0})
                              : slc_world_restore(g.world, snapshot));
        cast_ray(g.world, 2 * step + 2);
    }
    assert_ok(slc_world_step(g.world));
    slc_snapshot_destroy(snapshot);
    start_replay(&g);
    check_tags(&g, 1, 1);
    check_tags(&g, 2, 2);
    check_tags(&g, 4, 2);
    check_tags(&g, 6, 1);
    end_game(&g);
}

static bool refuse(const slc_query_candidate *candidate, void *context) {
    (void)candidate;
    (void)context;
    return false;
}

Test(captured_queries, what_could_not_be_held_is_told) {
    game g = {0};
    start_game(&g, 4);
    assert_ok(slc_world_step(g.world));
    const slc_query picky = {.kind = SLC_QUERY_POINT,
                             .filter = &(slc_query_filter){.body_filter = refuse}};
    assert_ok(slc_world_query(g.world, &picky, &(slc_query_result){0}));
    assert_code(slc_world_query(g.world, &(slc_query){0}, &(slc_query_result){0}),
                SLC_ERROR_INVALID_ARGUMENT);
    for (uint32_t i = 0; i < 10; i++) {
        cast_ray(g.world, i);
    }
    assert_ok(slc_world_step(g.world));
    cast_ray(g.world, 77);
    assert_ok(slc_world_stop_capture(g.world));
    const slc_capture_desc greedy = {{tape_write, &g.file}, true, SLC_MAX_CAPTURED_QUERIES + 1};
    assert_code(slc_world_start_capture_with(g.world, &greedy), SLC_ERROR_OUT_OF_RANGE);
    start_replay(&g);
    const slc_captured_queries full = next_queries(&g);
    cr_assert_eq(full.count, 4);
    cr_assert_eq(full.lost, 7);
    cr_assert(full.items[0].had_callbacks);
    cr_assert_not(full.items[1].had_callbacks);
    check_tags(&g, 77, 1);
    cr_assert_eq(slc_replay_get_queries(g.replay).lost, 0);
    end_game(&g);
}

Test(captured_queries, a_step_is_good_though_its_queries_are_cut_or_damaged) {
    for (uint32_t is_cut = 0; is_cut < 2; is_cut++) {
        game g = {0};
        start_game(&g, 0);
        assert_ok(slc_world_step(g.world));
        const size_t step_end = g.file.size;
        cast_ray(g.world, 1);
        start_replay(&g);
        g.file.bytes[step_end + 12] ^= 1;
        g.file.size = is_cut ? step_end + 12 : g.file.size;
        check_tags(&g, 0, 0);
        slc_replayed_step step = {.state = SLC_REPLAY_CUT_SHORT};
        assert_code(slc_replay_step(g.replay, &step), is_cut ? SLC_OK : SLC_ERROR_BAD_FORMAT);
        cr_assert_eq(step.state, SLC_REPLAY_CUT_SHORT);
        end_game(&g);
    }
}

Test(captured_queries, a_step_is_timed_only_while_statistics_are_on) {
    game g = {0};
    slc_statistics statistics;
    slc_replayed_step step;
    start_game(&g, 0);
    assert_ok(slc_world_set_statistics(g.world, true));
    assert_ok(slc_world_step(g.world));
    assert_ok(slc_world_get_statistics(g.world, &statistics));
    assert_ok(slc_world_set_statistics(g.world, false));
    assert_ok(slc_world_step(g.world));
    start_replay(&g);
    assert_ok(slc_replay_step(g.replay, &step));
    cr_assert_eq(step.captured_ns, statistics.step_ns);
    assert_ok(slc_replay_step(g.replay, &step));
    cr_assert_eq(step.captured_ns, 0);
    end_game(&g);
}

static void ask_with_both_shapes(const slc_contact_call *call, void *context) {
    (void)context;
    const slc_contact_side *sides[] = {call->a, call->b};
    for (uint32_t i = 0; i < 2; i++) {
        const slc_query query = {.kind = SLC_QUERY_OVERLAP, .shape = sides[i]->shape, .tag = i};
        assert_ok(slc_world_query(call->world, &query, &(slc_query_result){0}));
    }
}

Test(captured_queries, one_with_a_shape_that_lives_for_a_callback_is_counted_as_lost) {
    game g = {0};
    start_game(&g, 0);
    assert_ok(slc_bodies_remove(g.world, g.bodies, BODIES, 0));
    assert_ok(
        slc_world_set_callbacks(g.world, &(slc_callbacks_desc){.added = ask_with_both_shapes}));
    slc_shape *compound = new_compound(&(slc_compound_child){.shape = new_box(1, 1, 1)}, 1);
    slc_shape *shapes[2] = {new_sphere(1)};
    assert_ok(
        slc_shape_create_scaled(&(slc_scaled_desc){compound, .scale = {1, 2, 3}}, &shapes[1]));
    slc_shape_release(compound);
    assert_ok(slc_world_step(g.world));
    for (uint32_t i = 0; i < 2; i++) {
        assert_ok(slc_body_add(g.world, &(slc_body_desc){.shape = shapes[i]}, &g.bodies[i]));
        slc_shape_release(shapes[i]);
    }
    assert_ok(slc_world_step(g.world));
    start_replay(&g);
    (void)next_queries(&g);
    const slc_captured_queries queries = next_queries(&g);
    cr_assert_eq(queries.count, 1);
    cr_assert_eq(queries.lost, 1);
    end_game(&g);
}

/* ---- Threads ---- */

#define ASKERS 3u

typedef struct asker {
    const slc_world *world;
    uint32_t index;
    _Atomic uint32_t asked;
} asker;

static void ask_many(void *context) {
    asker *own = context;
    for (; own->asked < 500 * effort(20); own->asked++) {
        const slc_query ray = {
            .direction.x = 1, .length = (float)own->asked, .tag = own->asked * ASKERS + own->index};
        (void)slc_world_query(own->world, &ray, &(slc_query_result){0});
    }
}

Test(captured_queries, each_query_of_racing_threads_is_held_whole_and_once_or_counted) {
    game g = {0};
    asker askers[ASKERS];
    slc_thread threads[ASKERS];
    start_game(&g, 1024);
    assert_ok(slc_world_step(g.world));
    for (uint32_t i = 0; i < ASKERS; i++) {
        askers[i] = (asker){.world = g.world, .index = i};
        threads[i] = (slc_thread){.run = ask_many, .context = &askers[i]};
        if (!slc_thread_start(&threads[i], 0)) {
            ask_many(&askers[i]);
            threads[i].run = NULL;
        }
    }
    uint32_t steps = 1, total = 0, next[ASKERS] = {0};
    for (uint32_t i = 0; i < ASKERS; i++) {
        for (; askers[i].asked < 500 * effort(20); steps++) {
            assert_ok(slc_world_step(g.world));
            slc_thread_yield();
        }
        if (threads[i].run) {
            slc_thread_join(&threads[i]);
        }
    }
    start_replay(&g);
    while (steps--) {
        const slc_captured_queries queries = next_queries(&g);
        total += queries.count + queries.lost;
        for (uint32_t i = 0; i < queries.count; i++) {
            const slc_query *ray = &queries.items[i].query;
            const uint32_t serial = ray->tag / ASKERS;
            cr_assert_eq(ray->length, (float)serial);
            cr_assert_geq(serial, next[ray->tag % ASKERS]);
            next[ray->tag % ASKERS] = serial + 1;
        }
    }
    cr_assert_eq(total, ASKERS * 500 * effort(20));
    end_game(&g);
}
