/* Calls that land in the middle of another, or in another order, at a point that the test chooses.
 */
#include "tests/support/callbacks.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/scenes.h"

TestSuite(interleavings, .timeout = 60);

enum {
    MANY = 200
};

static slc_rules *one_layer_in(uint32_t tree) {
    slc_rules *rules;
    assert_ok(slc_rules_create_table(
        &(slc_table_rules_desc){&(slc_table_layer){.tree = tree}, .layer_count = 1}, &rules));
    return rules;
}

static slc_world *interrupted;

/* A bulk add makes its first large allocation outside the lock, where another thread could run. */
static void *allocate_and_interrupt(size_t size, size_t alignment, void *context) {
    slc_world *world = interrupted;
    if (world && size > MANY * sizeof(slc_bounds)) {
        slc_snapshot *snapshot = NULL;
        slc_rules *rules = one_layer_in(1);
        interrupted = NULL;
        assert_ok(slc_world_save(world, &snapshot));
        assert_ok(slc_world_shift_origin(world, (slc_position){1, 0, 0}));
        assert_ok(slc_world_restore(world, snapshot));
        assert_ok(slc_world_set_rules(world, rules));
        slc_snapshot_destroy(snapshot);
        slc_rules_release(rules);
    }
    return counting_allocate(size, alignment, context);
}

Test(interleavings, a_bulk_add_holds_nothing_back_and_follows_new_rules) {
    static const slc_body_desc descs[MANY];
    counting_allocator counter;
    slc_allocator allocator = counting_allocator_init(&counter);
    allocator.allocate = allocate_and_interrupt;
    slc_world *world = interrupted =
        new_world((slc_world_desc){one_layer_in(0), .allocator = allocator});
    assert_ok(slc_bodies_add(world, descs, MANY, 0, NULL));
    assert_ok(slc_world_commit(world));
    cr_assert(!interrupted);
    cr_assert(statistics_of(world).trees[1].bodies == MANY);
    slc_world_destroy(world);
    cr_assert_eq(counting_bytes(&counter), 0);
}

Test(interleavings, the_origin_is_restored_and_can_be_read_during_a_step) {
    slc_world *world = new_world((slc_world_desc){0});
    slc_snapshot *snapshot = NULL;
    slc_task_set tasks;
    double origin[3];
    assert_ok(slc_world_shift_origin(world, (slc_position){3, 0, 0}));
    assert_ok(slc_world_save(world, &snapshot));
    assert_ok(slc_world_shift_origin(world, (slc_position){4, 0, 0}));
    assert_ok(slc_world_restore(world, snapshot));
    add_cube(world, 0, 0, 0);
    assert_ok(slc_world_begin_step(world, &tasks));
    assert_ok(slc_world_get_origin(world, origin));
    cr_assert(tasks.count > 0);
    cr_assert(origin[0] == 3);
    while (tasks.count > 0) {
        assert_ok(slc_jobs_run(NULL, &tasks));
        assert_ok(slc_world_advance_step(world, &tasks));
    }
    slc_snapshot_destroy(snapshot);
    slc_world_destroy(world);
}

static slc_response give_a_shape(const slc_contact_call *call, void *context) {
    const slc_body_desc desc = {.shape = (slc_shape *)call->a->shape,
                                .position = {call->a->pose.position.x, 50, 0}};
    (void)slc_body_change(call->world, *(const slc_body *)context, SLC_FIELD_SHAPE, &desc);
    return SLC_RESPONSE_DEFAULT;
}

Test(interleavings, the_first_pair_places_a_body_that_many_give_a_shape) {
    slc_jobs *jobs;
    slc_shape *ball = new_sphere(1);
    assert_ok(
        slc_jobs_create(&(slc_jobs_desc){.thread_count = 4, .scheduler = run_in_reverse}, &jobs));
    slc_world *world = new_world((slc_world_desc){.jobs = jobs});
    for (uint32_t i = 0; i < 4000; i++) {
        add_body(world, (slc_body_desc){ball, .position.x = (float)(i & ~1u) * 5 + 7});
    }
    slc_body bare = add_cube(world, 0, -50, 0);
    slc_body_desc now;
    assert_ok(
        slc_world_set_callbacks(world, &(slc_callbacks_desc){give_a_shape, .context = &bare}));
    assert_ok(slc_world_step(world));
    assert_ok(slc_body_get(world, bare, &now));
    cr_assert(now.position.x == 7);
    cr_assert(now.position.y == 50);
    slc_world_destroy(world);
    slc_jobs_release(jobs);
    slc_shape_release(ball);
}
