/* Callbacks, schedulers, and threads beside the step. Only the test's own thread asserts. */
#include "base/platform/platform.h"
#include "tests/support/callbacks.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"

TestSuite(threads, .timeout = 300);

static void wait_for(const _Atomic bool *flag) {
    while (!*flag) {
        slc_thread_yield();
    }
}

static slc_jobs *new_jobs(slc_jobs_desc desc) {
    slc_jobs *jobs = NULL;
    assert_ok(slc_jobs_create(&desc, &jobs));
    return jobs;
}

/* ---- Calls from callbacks ---- */

typedef struct meddler {
    slc_body mover, doomed, other, added[3];
    uint32_t calls, faults;
} meddler;

static void meddle(const slc_contact_call *call, void *context) {
    meddler *state = context;
    slc_world *world = call->world;
    slc_body *added = &state->added[state->calls++];
    const slc_bounds away = cube_at(30, 0, (float)state->calls), beside = cube_at(40, 0, 0);
    slc_body_desc desc;
    const slc_code outcomes[][2] = {
        {slc_body_get(world, call->a->body, &desc).code, SLC_OK},
        {slc_body_set_bounds(world, state->mover, &away).code, SLC_DEFERRED},
        {slc_body_add(world, &(slc_body_desc){0}, added).code, SLC_DEFERRED},
        {slc_body_set_bounds(world, *added, &beside).code, SLC_DEFERRED},
        {slc_exclusion_add(world, *added, state->other).code, SLC_DEFERRED},
        {slc_body_remove(world, state->doomed).code, SLC_DEFERRED},
        {slc_body_refilter(world, (slc_body){0}).code, SLC_ERROR_BAD_HANDLE},
        {slc_bodies_stage_bounds(world, &(slc_bounds_batch){0}).code, SLC_ERROR_WRONG_STATE},
        {slc_world_step(world).code, SLC_ERROR_WRONG_STATE},
        {slc_world_advance_step(world, &(slc_task_set){0}).code, SLC_ERROR_WRONG_STATE}};
    for (uint32_t i = 0; i < SLC_COUNT_OF(outcomes); i++) {
        state->faults += outcomes[i][0] != outcomes[i][1];
    }
    state->faults += hit_from_above(world, 10, 0) != state->mover.id;
    state->faults += hit_from_above(world, 20, 0) != state->doomed.id;
}

static slc_response meddle_in_hook(const slc_contact_call *call, void *context) {
    meddle(call, context);
    return SLC_RESPONSE_DEFAULT;
}

static bool meddle_in_filter(const slc_contact_call *call, void *context) {
    meddle(call, context);
    return true;
}

Test(threads, j1_callbacks_read_at_once_and_write_when_the_step_ends) {
    slc_world *world = new_world((slc_world_desc){0});
    const slc_body ball = add_shaped(world, (slc_body_desc){.shape = new_sphere(1)});
    add_shaped(world, (slc_body_desc){.shape = new_sphere(1), .position.x = 1});
    meddler state = {.mover = add_cube(world, 10, 0, 0)};
    state.doomed = add_cube(world, 20, 0, 0);
    state.other = add_cube(world, 40, 0, 0);
    assert_ok(
        slc_world_set_callbacks(world, &(slc_callbacks_desc){meddle_in_hook, meddle_in_filter,
                                                             .added = meddle, .context = &state}));
    assert_step(world, 1, 1, 0);
    cr_assert(state.calls == 3, "%u faults", state.faults);
    cr_assert(state.faults == 0, "%u faults", state.faults);
    cr_assert(hit_from_above(world, 30, 3) == state.mover.id);
    cr_assert(!hit_from_above(world, 20, 0));
    /* The three new bodies meet each other, and not the one that they are excluded from. */
    assert_ok(slc_body_remove(world, ball));
    assert_step(world, 3, 3, 1);
    slc_world_destroy(world);
}

static slc_result run_by_hand(slc_world *world, slc_task_set *tasks, slc_result result) {
    while (tasks->count > 0) {
        for (uint32_t task = tasks->count; task-- > 0;) {
            tasks->run(task, 0, tasks->context);
        }
        result = slc_world_advance_step(world, tasks);
    }
    return result;
}

/* Returns how many allocations it made. */
static uint64_t defer_with_failure(uint64_t fail_at) {
    static slc_body_desc descs[200];
    slc_body bodies[200];
    counting_allocator counter;
    slc_world *world = new_world((slc_world_desc){.allocator = counting_allocator_init(&counter)});
    const slc_body old = add_cube(world, 5, 0, 0), other = add_cube(world, 5, 0, 0);
    slc_task_set tasks;
    const slc_result begun = slc_world_begin_step(world, &tasks);
    assert_code(slc_world_advance_step(world, &tasks), SLC_ERROR_WRONG_STATE);
    const uint64_t before = counter.calls;
    counter.fail_at = fail_at ? before + fail_at : 0;
    const bool added = slc_bodies_add(world, descs, 200, 0, bodies).code == SLC_DEFERRED;
    const bool excluded = slc_exclusion_add(world, old, other).code == SLC_DEFERRED;
    const bool removed = added && slc_bodies_remove(world, bodies, 198, 0).code == SLC_DEFERRED;
    cr_assert(slc_world_get_bodies(world, NULL, 0) <= 2);
    const bool stepped = !slc_failed(run_by_hand(world, &tasks, begun));
    const uint64_t calls = counter.calls - before;
    cr_assert(fail_at || (added && excluded && removed && stepped));
    counter.fail_at = 0;
    const uint32_t left = added ? (removed ? 2 : 200) : 0;
    cr_assert_eq(slc_world_get_bodies(world, NULL, 0), 2 + left);
    assert_ok(slc_world_step(world));
    cr_assert_eq(slc_world_get_pairs(world).count, left * (left - 1) / 2 + !excluded);
    slc_world_destroy(world);
    cr_assert_eq(counting_bytes(&counter), 0);
    return calls;
}

Test(threads, a_deferred_write_applies_whatever_allocation_fails_after_it) {
    for (uint64_t fail_at = defer_with_failure(0); fail_at > 0; fail_at--) {
        defer_with_failure(fail_at);
    }
}

/* ---- Schedulers ---- */

enum {
    SWARM_SIZE = 5000
};

/* An order-sensitive hash of a few steps' pairs and contacts. */
static uint64_t hash_swarm(slc_jobs *jobs, uint32_t count, bool by_hand) {
    static slc_body bodies[SWARM_SIZE];
    static slc_position positions[SWARM_SIZE];
    slc_world *world = new_world((slc_world_desc){.jobs = jobs});
    slc_shape *ball = new_sphere(0.5f);
    rng random = {count}, hash = {0};
    for (uint32_t i = 0; i < count; i++) {
        bodies[i] = add_body(world, (slc_body_desc){.shape = ball});
    }
    for (uint32_t step = 0; step < 3; step++) {
        for (uint32_t i = 0; i < count; i++) {
            positions[i] = as_position(rng_vector(&random, 0, count < 100 ? 3.0f : 20.0f));
        }
        assert_ok(slc_bodies_stage_poses(world,
                                         &(slc_pose_batch){bodies, count, .positions = positions}));
        slc_task_set tasks;
        assert_ok(by_hand ? run_by_hand(world, &tasks, slc_world_begin_step(world, &tasks))
                          : slc_world_step(world));
        const slc_contact_list contacts = slc_world_get_contacts(world);
        cr_assert(contacts.count > 0);
        cr_assert(contacts.count < slc_world_get_pairs(world).count);
        for (const slc_contact *at = contacts.items; at < contacts.items + contacts.count; at++) {
            hash.state =
                rng_next(&hash) + at->a.id * 3 + at->b.id + float_bits(at->manifolds->normal.x);
        }
    }
    slc_shape_release(ball);
    slc_world_destroy(world);
    return hash.state;
}

typedef struct blockade {
    slc_jobs *jobs;
    _Atomic uint32_t blocked;
    _Atomic bool all_blocked, lifted;
} blockade;

static void block_worker(uint32_t task, uint32_t worker, void *context) {
    (void)task;
    (void)worker;
    blockade *block = context;
    if (++block->blocked == slc_jobs_get_thread_count(block->jobs)) {
        block->all_blocked = true;
    }
    wait_for(&block->lifted);
}

static void block_pool(void *context) {
    blockade *block = context;
    (void)slc_jobs_run(block->jobs, &(slc_task_set){block_worker, block,
                                                    slc_jobs_get_thread_count(block->jobs), NULL});
}

Test(threads, j2_every_way_of_running_the_tasks_gives_the_same_results) {
    const uint64_t small = hash_swarm(NULL, 40, false), large = hash_swarm(NULL, SWARM_SIZE, false);
    blockade block = {.jobs = new_jobs((slc_jobs_desc){.thread_count = 4})};
    slc_world *idle[64];
    for (uint32_t i = 0; i < 64; i++) {
        idle[i] = new_world((slc_world_desc){.jobs = block.jobs});
        cr_assert_eq(hash_swarm(block.jobs, 40, false), small);
    }
    cr_assert_eq(hash_swarm(block.jobs, SWARM_SIZE, false), large);

    slc_thread blocker = {block_pool, &block, 0};
    cr_assert(slc_thread_start(&blocker, 0));
    wait_for(&block.all_blocked);
    const uint64_t alone = hash_swarm(block.jobs, SWARM_SIZE, false);
    block.lifted = true;
    slc_thread_join(&blocker);
    cr_assert_eq(alone, large);

    slc_jobs *reversed = new_jobs((slc_jobs_desc){.thread_count = 8, .scheduler = run_in_reverse});
    cr_assert_eq(hash_swarm(reversed, SWARM_SIZE, false), large);
    cr_assert_eq(hash_swarm(reversed, SWARM_SIZE, true), large);
    slc_jobs_release(reversed);
    slc_jobs_release(block.jobs);
    for (uint32_t i = 0; i < 64; i++) {
        assert_step(idle[i], 0, 0, 0);
        slc_world_destroy(idle[i]);
    }
}

Test(threads, j3_worlds_and_pools_come_and_go) {
    for (uint32_t round = 0; round < effort(2000); round++) {
        slc_jobs *jobs = new_jobs((slc_jobs_desc){.thread_count = 17});
        slc_world *world = new_world((slc_world_desc){.jobs = jobs});
        slc_jobs_release(jobs);
        for (uint32_t i = 0; i < 35; i++) {
            add_cube(world, 0, 0, 0);
        }
        assert_step(world, 595, 595, 0);
        slc_world_destroy(world);
    }
}

/* ---- Threads beside the step ---- */

typedef struct live_world {
    slc_world *world;
    slc_body fixed[100];
    _Atomic bool done;
    _Atomic uint32_t faults, queries, writes, lanes;
} live_world;

static void find_fixed(void *context) {
    live_world *live = context;
    const slc_query row = {SLC_QUERY_BOUNDS_BOX, .bounds = {{-1, -1, -1}, {201, 1, 1}}};
    while (!live->done) {
        slc_body found[128];
        slc_query_result result = {.bodies = found, .capacity = 128};
        live->faults += slc_failed(slc_world_query(live->world, &row, &result)) ||
                        result.count != 100 || !same_bits(found, live->fixed, sizeof live->fixed);
        live->queries++;
        slc_thread_yield();
    }
}

static void await_write(live_world *live, slc_result result, slc_body body, bool valid) {
    while (result.code == SLC_DEFERRED && slc_body_is_valid(live->world, body) != valid) {
        slc_thread_yield();
    }
    live->faults += slc_failed(result);
}

static void add_and_remove(void *context) {
    live_world *live = context;
    const float z = 10 * (float)++live->lanes;
    for (uint32_t round = 0; !live->done; round++) {
        const float x = 300 + 3 * (float)round;
        slc_body body = {0};
        const slc_result added =
            slc_body_add(live->world, &(slc_body_desc){.bounds = cube_at(x, 0, z)}, &body);
        await_write(live, added, body, true);
        live->faults += hit_from_above(live->world, x, z) != body.id;
        const slc_bounds moved = cube_at(x, 0, -z);
        if (slc_body_set_bounds(live->world, body, &moved).code == SLC_OK) {
            live->faults += hit_from_above(live->world, x, -z) != body.id;
        }
        await_write(live, slc_body_remove(live->world, body), body, false);
        live->faults += hit_from_above(live->world, x, z) || hit_from_above(live->world, x, -z);
        live->writes++;
    }
}

Test(threads, j4_queries_and_writes_beside_the_step) {
    static live_world live;
    live.world = new_world((slc_world_desc){0});
    for (uint32_t i = 0; i < 100; i++) {
        live.fixed[i] = add_cube(live.world, 2 * (float)i, 0, 0);
    }
    slc_thread threads[4];
    for (uint32_t i = 0; i < 4; i++) {
        threads[i] = (slc_thread){i < 2 ? find_fixed : add_and_remove, &live, 0};
        cr_assert(slc_thread_start(&threads[i], 0));
    }
    const uint32_t enough = effort(3000);
    for (uint32_t step = 0; step < enough || live.writes < enough || live.queries < enough;
         step++) {
        const slc_bounds bounds = cube_at(2 * (float)(step % 100), 0.001f * (float)(step % 7), 0);
        live.faults += slc_failed(slc_body_set_bounds(live.world, live.fixed[step % 100], &bounds));
        live.faults += slc_failed(slc_world_step(live.world));
        slc_thread_yield();
    }
    live.done = true;
    for (uint32_t i = 0; i < 4; i++) {
        slc_thread_join(&threads[i]);
    }
    cr_assert_eq(live.faults, 0);
    slc_world_destroy(live.world);
}

typedef struct parking {
    slc_world *world;
    _Atomic bool parked, released;
    slc_result result;
    uint32_t seen;
} parking;

static void park(parking *lot) {
    lot->parked = true;
    wait_for(&lot->released);
}

static void park_in_listener(const slc_contact_call *call, void *context) {
    (void)call;
    park(context);
}

static void step_and_park(void *context) {
    parking *lot = context;
    lot->result = slc_world_step(lot->world);
}

Test(threads, queries_finish_while_a_step_is_parked) {
    parking lot = {.world = new_world((slc_world_desc){0})};
    const slc_body top =
        add_shaped(lot.world, (slc_body_desc){.shape = new_sphere(1), .position.y = 1});
    add_shaped(lot.world, (slc_body_desc){.shape = new_sphere(1)});
    assert_ok(slc_world_set_callbacks(
        lot.world, &(slc_callbacks_desc){.added = park_in_listener, .context = &lot}));
    slc_thread stepper = {step_and_park, &lot, 0};
    cr_assert(slc_thread_start(&stepper, 0));
    wait_for(&lot.parked);
    const uint64_t hit = hit_from_above(lot.world, 0, 0);
    const slc_result removed = slc_body_remove(lot.world, top);
    lot.released = true;
    slc_thread_join(&stepper);
    assert_ok(lot.result);
    cr_assert(hit == top.id);
    cr_assert(removed.code == SLC_DEFERRED);
    cr_assert(!slc_body_is_valid(lot.world, top));
    slc_world_destroy(lot.world);
}

static bool park_in_visitor(const slc_query_candidate *candidate, void *context) {
    parking *lot = context;
    park(lot);
    slc_shape_info info;
    lot->seen +=
        !slc_failed(slc_shape_get_info(candidate->shape, &info)) && info.sphere.radius == 0.5f;
    return true;
}

static void query_and_park(void *context) {
    parking *lot = context;
    const slc_query all = {SLC_QUERY_BOUNDS_SPHERE, .radius = 1000};
    lot->result = slc_world_query(lot->world, &all,
                                  &(slc_query_result){.visit = park_in_visitor, .context = lot});
}

Test(threads, steps_finish_in_bounded_memory_while_a_query_is_parked) {
    counting_allocator counter;
    parking lot = {.world =
                       new_world((slc_world_desc){.allocator = counting_allocator_init(&counter)})};
    slc_body bodies[200];
    for (uint32_t i = 0; i < 200; i++) {
        bodies[i] = add_shaped(
            lot.world, (slc_body_desc){.shape = new_sphere(0.5f), .position.x = 2 * (float)i});
    }
    assert_ok(slc_world_step(lot.world));
    slc_thread reader = {query_and_park, &lot, 0};
    cr_assert(slc_thread_start(&reader, 0));
    wait_for(&lot.parked);
    size_t early_bytes = 0;
    for (uint32_t step = 0; step < 1000; step++) {
        assert_ok(slc_body_remove(lot.world, bodies[step % 200]));
        bodies[step % 200] = add_shaped(
            lot.world, (slc_body_desc){.shape = new_sphere(0.25f), .position.z = (float)step});
        assert_ok(slc_world_step(lot.world));
        early_bytes = step == 50 ? counting_bytes(&counter) : early_bytes;
    }
    const size_t late_bytes = counting_bytes(&counter);
    lot.released = true;
    slc_thread_join(&reader);
    assert_ok(lot.result);
    cr_assert_eq(lot.seen, 200, "the query still sees the old world, whose shapes are all gone");
    cr_assert_leq(late_bytes, early_bytes * 5 / 4);
    slc_world_destroy(lot.world);
}
