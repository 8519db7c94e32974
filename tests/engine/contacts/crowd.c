/* A crowd of every kind of shape, large enough for many tasks: the same bits on any number of
 * threads and after a restore, and no work or allocation that it does not need. */
#include "fixture.h"

#include "tests/support/counting_allocator.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"

TestSuite(crowd, .timeout = 300);

enum {
    BODY_COUNT = 1500,
    PERIOD = 8
};

typedef struct crowd {
    slc_world *world;
    slc_body bodies[BODY_COUNT], marker;
    _Atomic uint32_t tests;
    counting_allocator allocator;
} crowd;

static void count_tests(const slc_narrowphase_batch *batch, void *context) {
    ((crowd *)context)->tests += batch->pair_count;
    slc_narrowphase_collide(batch, NULL);
}

static bool refuse_some(const slc_contact_call *call, void *context) {
    (void)context;
    return (call->a->user_data + call->b->user_data + call->b->sub_shape) % 11 != 0;
}

static void count_in_value(const slc_contact_call *call, void *context) {
    (void)context;
    if (++call->manifold->value % 3 == 0) {
        assert_ok(slc_manifold_drop_point(call->manifold, 0));
    }
}

/* Of the writes to one body, that of the last pair must win. */
static void move_marker(const slc_contact_call *call, void *context) {
    const crowd *people = context;
    assert_code(slc_body_set_pose(call->world, people->marker, &call->b->pose), SLC_DEFERRED);
}

static void create_crowd(crowd *people, uint32_t thread_count, slc_callbacks_desc callbacks) {
    slc_world_desc desc = {.margin = 0.05f,
                           .narrowphase = count_tests,
                           .narrowphase_context = people,
                           .allocator = counting_allocator_init(&people->allocator)};
    assert_ok(slc_jobs_create(&(slc_jobs_desc){.thread_count = thread_count}, &desc.jobs));
    assert_ok(slc_world_create(&desc, &people->world));
    slc_jobs_release(desc.jobs);
    add(people->world,
        (slc_body_desc){.shape = make_ground(SLC_SHAPE_MESH, 20, 1), .motion = SLC_MOTION_STATIC});
    static const slc_shape_type types[] = {SLC_SHAPE_SPHERE, SLC_SHAPE_CAPSULE, SLC_SHAPE_BOX,
                                           SLC_SHAPE_HULL, SLC_SHAPE_COMPOUND};
    for (uint32_t i = 0; i < BODY_COUNT; i++) {
        uint32_t flags = (i % 13 ? 0 : SLC_BODY_SENSOR) | (i % 3 ? 0 : SLC_BODY_WANTS_LISTENER);
        people->bodies[i] =
            add(people->world,
                (slc_body_desc){.shape = make_shape(types[i % 5]), .flags = flags, .user_data = i});
    }
    people->marker = add(people->world, (slc_body_desc){.shape = new_sphere(2)});
    callbacks.context = people;
    callbacks.flagged_only = SLC_BODY_WANTS_LISTENER;
    assert_ok(slc_world_set_callbacks(people->world, &callbacks));
}

/* Each body takes a new place every `1 + i % 4` steps, and all repeat after PERIOD. */
static uint64_t step_crowd(crowd *people, uint32_t step) {
    for (uint32_t i = 0; i < BODY_COUNT; i++) {
        rng random = {i};
        slc_position at = as_position(v3_mul(rng_vector(&random, 0, 1), v3(20, 5, 20)));
        slc_quat rotation = rng_rotation(&random);
        uint32_t beat = step % PERIOD / (1 + i % 4);
        at.x += 0.03f * (float)(beat * (i % 7));
        slc_pose_batch batch = {
            .bodies = &people->bodies[i], .count = 1, .positions = &at, .rotations = &rotation};
        assert_ok(slc_bodies_stage_poses(people->world, &batch));
    }
    assert_ok(slc_world_step(people->world));
    slc_contact_list contacts = slc_world_get_contacts(people->world);
    cr_assert(contacts.count > BODY_COUNT / 2);
    for (uint32_t i = 0; i < contacts.count; i++) {
        contacts.items[i].manifolds->points->warm_start[1] += 1;
    }
    return hash_contacts(people->world);
}

static const slc_callbacks_desc busy_callbacks = {
    .shape_filter = refuse_some, .added = move_marker, .persisted = count_in_value};

Test(crowd, any_number_of_threads_gives_the_same_bits) {
    static crowd crowds[3];
    static const uint32_t thread_counts[] = {1, 2, 7};
    for (uint32_t i = 0; i < 3; i++) {
        create_crowd(&crowds[i], thread_counts[i], busy_callbacks);
    }
    for (uint32_t step = 0; step < 4 + effort(20); step++) {
        uint64_t hash = step_crowd(&crowds[0], step);
        cr_assert(step_crowd(&crowds[1], step) == hash);
        cr_assert(step_crowd(&crowds[2], step) == hash);
    }
    for (uint32_t i = 0; i < 3; i++) {
        slc_world_destroy(crowds[i].world);
    }
}

Test(crowd, a_restored_world_runs_the_same_again) {
    static crowd people;
    create_crowd(&people, 2, busy_callbacks);
    slc_snapshot *snapshot = NULL;
    assert_ok(slc_world_save(people.world, &snapshot));
    for (uint32_t step = 0; step < 12; step += 4) {
        step_crowd(&people, step);
        assert_ok(slc_world_save(people.world, &snapshot));
        uint32_t saved_count = slc_world_get_contacts(people.world).count;
        uint64_t hashes[3];
        for (uint32_t i = 0; i < 3; i++) {
            hashes[i] = step_crowd(&people, step + 1 + i);
        }
        assert_ok(slc_world_restore(people.world, snapshot));
        cr_assert(slc_world_get_contacts(people.world).count == saved_count);
        cr_assert(slc_world_get_contact_events(people.world).began_count == 0);
        for (uint32_t i = 0; i < 3; i++) {
            cr_assert(step_crowd(&people, step + 1 + i) == hashes[i]);
        }
    }
    slc_world_destroy(people.world);
    slc_snapshot_destroy(snapshot);
    cr_assert(counting_bytes(&people.allocator) == 0);
}

Test(crowd, a_steady_step_allocates_nothing_and_a_still_pair_costs_no_geometry) {
    static crowd people;
    create_crowd(&people, 2, (slc_callbacks_desc){.persisted = count_in_value});
    uint64_t calls = 0;
    for (uint32_t step = 0; step < 4 * PERIOD; step++) {
        calls = step == 3 * PERIOD ? people.allocator.calls : calls;
        step_crowd(&people, step);
    }
    cr_assert(people.allocator.calls == calls);

    people.tests = 0;
    for (uint32_t i = 0; i < 3; i++) {
        assert_step(people.world, 0, 0);
    }
    cr_assert(people.tests == 0);
    assert_ok(slc_body_refilter(people.world, people.bodies[0]));
    assert_ok(slc_world_step(people.world));
    cr_assert(people.tests > 0);
    cr_assert(people.tests < 20);
    slc_world_destroy(people.world);
}
