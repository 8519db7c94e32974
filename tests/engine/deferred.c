/* Writes from two pairs' callbacks give the same results and the same world whichever pair runs
 * first: the world that the accepted writes make in pair order. */
#include "tests/support/callbacks.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/scenes.h"

TestSuite(deferred, .timeout = 60);

typedef enum action {
    SET_POSE,
    SET_BOUNDS,
    TAKE_SHAPE,
    GIVE_SHAPE,
    EXCLUDE,
    LIFT_EXCLUSION,
    REMOVE,
    ACTION_COUNT
} action;

enum {
    PAIRS = 1024, /* enough for the first and the last to be in different tasks */
    WRITERS = 2,
    MOST_ACTIONS = 2
};

typedef struct script {
    action actions[WRITERS][MOST_ACTIONS];
    uint32_t action_count; /* of each writer */
    slc_shape *ball;
    slc_body target, partner;
    slc_code codes[WRITERS][MOST_ACTIONS];
    uint32_t last_writer;
} script;

/* Each write has a height of its own, which shows the one that placed the body. */
static slc_code act(slc_world *world, const script *plan, uint32_t writer, uint32_t index) {
    const float y = (float)(10 * (1 + writer * MOST_ACTIONS + index));
    slc_body_desc desc = {.position = {0, y, 0}, .bounds = cube_at(0, y, 0)};
    switch (plan->actions[writer][index]) {
    case SET_POSE:
        return slc_body_set_pose(world, plan->target, &(slc_pose){.position = desc.position}).code;
    case SET_BOUNDS:
        return slc_body_set_bounds(world, plan->target, &desc.bounds).code;
    case GIVE_SHAPE:
        desc.shape = plan->ball;
        return slc_body_change(world, plan->target, SLC_FIELD_SHAPE, &desc).code;
    case TAKE_SHAPE:
        return slc_body_change(world, plan->target, SLC_FIELD_SHAPE, &desc).code;
    case EXCLUDE:
        return slc_exclusion_add(world, plan->target, plan->partner).code;
    case LIFT_EXCLUSION:
        return slc_exclusion_remove(world, plan->partner, plan->target).code;
    default:
        return slc_body_remove(world, plan->target).code;
    }
}

static slc_response write_from_pair(const slc_contact_call *call, void *context) {
    script *plan = context;
    const uint32_t writer = (uint32_t)call->a->user_data - 1;
    for (uint32_t i = 0; writer < WRITERS && i < plan->action_count; i++) {
        plan->codes[writer][i] = act(call->world, plan, writer, i);
        plan->last_writer = writer;
    }
    return SLC_RESPONSE_IGNORE;
}

static slc_world *world_of_pairs(slc_jobs *jobs, slc_shape *ball) {
    slc_world *world = new_world((slc_world_desc){.jobs = jobs});
    for (uint32_t i = 0; i < 2 * PAIRS; i++) {
        const uint32_t pair = i / 2, writer = pair == 0 ? 1 : 2 * (pair == PAIRS - 1);
        add_body(world,
                 (slc_body_desc){ball, .position = {(float)pair * 5, -50, 0}, .user_data = writer});
    }
    return world;
}

static void add_target(slc_world *world, script *plan, bool shaped) {
    plan->target =
        add_body(world, (slc_body_desc){shaped ? plan->ball : NULL, .bounds = cube_at(0, 0, 0)});
    plan->partner = add_cube(world, 0, 0, 100);
}

typedef struct outcome {
    bool alive, shaped;
    slc_bounds bounds;
    uint32_t exclusions;
} outcome;

/* Also removes the two bodies. */
static outcome take_outcome(slc_world *world, const script *plan) {
    slc_body_desc desc = {0};
    outcome found = {.alive = !slc_failed(slc_body_get(world, plan->target, &desc))};
    found.shaped = desc.shape;
    found.bounds = desc.bounds;
    while (!slc_failed(slc_exclusion_remove(world, plan->target, plan->partner))) {
        found.exclusions++;
    }
    (void)slc_body_remove(world, plan->target);
    assert_ok(slc_body_remove(world, plan->partner));
    return found;
}

static script run_in_step(slc_world *world, script plan, bool shaped, outcome *found) {
    add_target(world, &plan, shaped);
    assert_ok(
        slc_world_set_callbacks(world, &(slc_callbacks_desc){write_from_pair, .context = &plan}));
    assert_ok(slc_world_step(world));
    assert_ok(slc_world_set_callbacks(world, NULL));
    *found = take_outcome(world, &plan);
    return plan;
}

/* The writes that the step accepted, made at rest. */
static outcome run_at_rest(slc_world *world, script plan, bool shaped) {
    add_target(world, &plan, shaped);
    for (uint32_t writer = 0; writer < WRITERS; writer++) {
        for (uint32_t i = 0; i < plan.action_count; i++) {
            if (plan.codes[writer][i] == SLC_DEFERRED) {
                (void)act(world, &plan, writer, i);
            }
        }
    }
    return take_outcome(world, &plan);
}

/* A pair's writes are checked as they would be at rest, but that a removed body is still there. */
static void check_codes(slc_world *world, script plan, bool shaped) {
    for (uint32_t writer = 0; writer < WRITERS; writer++) {
        add_target(world, &plan, shaped);
        for (uint32_t i = 0; i < plan.action_count; i++) {
            const slc_code alone =
                plan.actions[writer][i] == REMOVE ? SLC_OK : act(world, &plan, writer, i);
            cr_assert_eq(plan.codes[writer][i], alone == SLC_OK ? SLC_DEFERRED : alone);
        }
        (void)take_outcome(world, &plan);
    }
}

static void check_script(slc_world *const worlds[3], script plan, bool shaped) {
    for (uint32_t reversed = 0; reversed < 2; reversed++) {
        outcome found;
        const script ran = run_in_step(worlds[reversed], plan, shaped, &found);
        cr_assert_eq(ran.last_writer, 1 - reversed);
        check_codes(worlds[2], ran, shaped);
        const outcome wanted = run_at_rest(worlds[2], ran, shaped);
        cr_assert_eq(found.alive, wanted.alive);
        cr_assert_eq(found.shaped, wanted.shaped);
        cr_assert_eq(found.exclusions, wanted.exclusions);
        cr_assert(same_bits(&found.bounds, &wanted.bounds, sizeof found.bounds));
    }
}

Test(deferred, writes_of_two_pairs_apply_in_pair_order_whichever_runs_first) {
    slc_jobs *jobs;
    assert_ok(
        slc_jobs_create(&(slc_jobs_desc){.thread_count = 4, .scheduler = run_in_reverse}, &jobs));
    slc_shape *ball = new_sphere(1);
    slc_world *const worlds[3] = {world_of_pairs(NULL, ball), world_of_pairs(jobs, ball),
                                  new_world((slc_world_desc){0})};
    for (uint32_t i = 0; i < 2 * ACTION_COUNT * ACTION_COUNT; i++) {
        const action first = (action)(i % ACTION_COUNT),
                     second = (action)(i / ACTION_COUNT % ACTION_COUNT);
        const bool shaped = i < ACTION_COUNT * ACTION_COUNT;
        check_script(worlds, (script){{{first}, {second}}, 1, .ball = ball}, shaped);
        check_script(worlds, (script){{{first, second}, {second, first}}, 2, .ball = ball}, shaped);
    }
    for (uint32_t i = 0; i < 3; i++) {
        slc_world_destroy(worlds[i]);
    }
    slc_jobs_release(jobs);
    slc_shape_release(ball);
}

/* An add that is applied at once borrows its caller's references, but this one outlives them. */
Test(deferred, a_bulk_add_keeps_its_shapes_until_it_applies) {
    enum {
        COUNT = 100
    };
    counting_allocator counter;
    const slc_sphere_desc ball = {.radius = 1, .allocator = counting_allocator_init(&counter)};
    slc_shape *shape;
    assert_ok(slc_shape_create_sphere(&ball, &shape));
    slc_body_desc descs[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        descs[i] = (slc_body_desc){shape, .position = {(float)i * 3, 0, 0}};
    }
    slc_world *world = new_world((slc_world_desc){0});
    add_body(world, (slc_body_desc){.bounds = cube_at(0, 50, 0)});
    slc_task_set tasks;
    assert_ok(slc_world_begin_step(world, &tasks));
    assert_code(slc_bodies_add(world, descs, COUNT, 0, NULL), SLC_DEFERRED);
    slc_shape_release(shape);
    cr_assert(counting_bytes(&counter) > 0);
    while (tasks.count > 0) {
        for (uint32_t task = 0; task < tasks.count; task++) {
            tasks.run(task, 0, tasks.context);
        }
        assert_ok(slc_world_advance_step(world, &tasks));
    }
    cr_assert(slc_world_get_bodies(world, NULL, 0) == COUNT + 1);
    slc_world_destroy(world);
    cr_assert(counting_bytes(&counter) == 0);
}
