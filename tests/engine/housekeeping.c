/* Worlds that live for days: memory comes back after a spike, and no result shows it. */
#include "engine/engine.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/effort.h"
#include "tests/support/skirmish.h"

#include <stdlib.h>

TestSuite(housekeeping, .timeout = 600);

#define SPIKE 6000u
#define STEPS_TO_SETTLE 600u

typedef struct counted_world {
    counting_allocator counter;
    slc_world *world;
    slc_shape *box;
    slc_body bodies[SPIKE];
} counted_world;

static slc_position place_of_box(uint32_t index) {
    const uint32_t row = index / 100;
    return (slc_position){(float)(index % 100) * 0.99f, 20, (float)row * 2};
}

static counted_world *open_world(void) {
    counted_world *made = calloc(1, sizeof *made);
    cr_assert(made);
    made->world = new_world((slc_world_desc){.allocator = counting_allocator_init(&made->counter)});
    made->box = new_box(0.5f, 0.5f, 0.5f);
    return made;
}

static void close_world(counted_world *held) {
    slc_world_destroy(held->world);
    slc_shape_release(held->box);
    cr_assert_eq(counting_bytes(&held->counter), 0);
    free(held);
}

static void add_boxes(counted_world *to, uint32_t count) {
    static slc_body_desc descs[SPIKE];
    for (uint32_t i = 0; i < count; i++) {
        descs[i] = (slc_body_desc){.shape = to->box, .position = place_of_box(i)};
    }
    assert_ok(slc_bodies_add(to->world, descs, count, 0, to->bodies));
}

/* The first boxes tremble, and a bullet comes and goes. Returns the later steps' allocations. */
static uint64_t live_on(counted_world *in, uint32_t steps) {
    uint64_t calls = 0;
    for (uint32_t step = 0; step < steps; step++) {
        calls = step == steps - 50 ? in->counter.calls : calls;
        slc_position places[20];
        for (uint32_t i = 0; i < 20; i++) {
            places[i] = place_of_box(i);
            places[i].y += (float)(step % 2) * 0.002f;
        }
        assert_ok(slc_bodies_stage_poses(in->world,
                                         &(slc_pose_batch){in->bodies, 20, .positions = places}));
        const slc_body bullet = add_cube(in->world, 0, -9, 0);
        assert_ok(slc_world_step(in->world));
        assert_ok(slc_body_remove(in->world, bullet));
    }
    return in->counter.calls - calls;
}

static size_t bytes_of_a_fresh_world(void) {
    counted_world *fresh = open_world();
    add_boxes(fresh, 20);
    (void)live_on(fresh, 60);
    const size_t bytes = counting_bytes(&fresh->counter);
    close_world(fresh);
    return bytes;
}

Test(housekeeping, memory_returns_after_a_spike_of_bodies_whether_or_not_a_step_saw_it) {
    for (uint32_t steps_in_spike = 0; steps_in_spike < 2; steps_in_spike++) {
        counted_world *spiked = open_world();
        add_boxes(spiked, SPIKE);
        if (steps_in_spike) {
            assert_step(spiked->world, SPIKE / 100 * 99, SPIKE / 100 * 99, 0);
        }
        assert_ok(slc_bodies_remove(spiked->world, spiked->bodies + 20, SPIKE - 20, 0));
        cr_assert_eq(live_on(spiked, STEPS_TO_SETTLE), 0);
        cr_assert_lt(counting_bytes(&spiked->counter), bytes_of_a_fresh_world() * 5 / 4);
        cr_assert_eq(slc_world_get_contacts(spiked->world).count, 19);

        /* The slots that were put away still know their old handles. */
        const slc_body old = spiked->bodies[SPIKE - 1];
        cr_assert(!slc_body_is_valid(spiked->world, old));
        add_boxes(spiked, SPIKE);
        cr_assert_eq(spiked->bodies[SPIKE - 21].id, old.id + ((uint64_t)1 << 32));
        close_world(spiked);
    }
}

Test(housekeeping, a_world_of_two_touching_balls_is_small) {
    counting_allocator counter;
    slc_world *world = new_world((slc_world_desc){.allocator = counting_allocator_init(&counter)});
    add_shaped(world, (slc_body_desc){.shape = new_sphere(0.5f)});
    const slc_body ball = add_shaped(world, (slc_body_desc){.shape = new_sphere(0.5f)});
    for (uint32_t step = 0; step < 10; step++) {
        const slc_position place = {0.9f + 0.002f * (float)step, 0, 0};
        assert_ok(slc_bodies_stage_poses(world, &(slc_pose_batch){&ball, 1, .positions = &place}));
        assert_ok(slc_world_step(world));
    }
    cr_assert_eq(slc_world_get_contacts(world).count, 1);
    cr_assert_lt(counting_bytes(&counter), POSITIONS_ARE_DOUBLES ? 130000 : 100000, "%zu bytes",
                 counting_bytes(&counter));
    slc_world_destroy(world);
}

Test(housekeeping, memory_returns_after_a_spike_of_pairs) {
    counted_world *heaped = open_world();
    add_boxes(heaped, 200);
    (void)live_on(heaped, 60);
    const size_t calm = counting_bytes(&heaped->counter);
    for (uint32_t round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < 200; i++) {
            const slc_pose pose = {.position = place_of_box(round ? i : 0)};
            assert_ok(slc_body_set_pose(heaped->world, heaped->bodies[i], &pose));
        }
        assert_ok(slc_world_step(heaped->world));
    }
    cr_assert_gt(counting_bytes(&heaped->counter), calm * 10);
    cr_assert_eq(live_on(heaped, STEPS_TO_SETTLE), 0);
    cr_assert_lt(counting_bytes(&heaped->counter), calm * 5 / 4);
    close_world(heaped);
}

Test(housekeeping, a_load_that_keeps_coming_back_keeps_its_memory) {
    counted_world *busy = open_world();
    uint64_t calls = 0;
    for (uint32_t wave = 0; wave < 8; wave++) {
        add_boxes(busy, 2000);
        assert_ok(slc_world_step(busy->world));
        assert_ok(slc_bodies_remove(busy->world, busy->bodies, 2000, 0));
        calls = busy->counter.calls;
        for (uint32_t step = 0; step < 200; step++) {
            assert_ok(slc_world_step(busy->world));
        }
        cr_assert(wave < 2 || busy->counter.calls == calls);
        cr_assert_gt(counting_bytes(&busy->counter), 1000000);
    }
    close_world(busy);
}

static void spike(counted_world *in) {
    add_boxes(in, SPIKE);
    assert_ok(slc_world_step(in->world));
    assert_ok(slc_bodies_remove(in->world, in->bodies, SPIKE, 0));
}

/* One world gives its memory back a hundred steps before the other, and rolls back as well. */
Test(housekeeping, when_memory_is_given_back_changes_no_result_and_no_handle) {
    const skirmish_shapes shapes = skirmish_shapes_create();
    counted_world *early = open_world(), *late = open_world();
    for (uint32_t step = 0; step < 100; step++) {
        assert_ok(slc_world_step(early->world));
    }
    skirmish a = skirmish_begin(early->world, &shapes), b = skirmish_begin(late->world, &shapes);
    slc_snapshot *whole = NULL, *moving = NULL;
    for (uint32_t tick = 0; tick < STEPS_TO_SETTLE; tick++) {
        if (tick == 10) {
            spike(early);
            spike(late);
        }
        if (tick < 14 || tick % 16 == 0) {
            skirmish guess = a;
            assert_ok(slc_world_save_with(early->world, &(slc_save_desc){true}, &moving));
            (void)skirmish_tick(&guess, early->world, 9);
            assert_ok(slc_world_restore(early->world, moving));
        }
        if (tick == 12) {
            assert_ok(slc_world_save(late->world, &whole));
        }
        cr_assert_eq(skirmish_tick(&a, early->world, 1), skirmish_tick(&b, late->world, 1), "%u",
                     tick);
    }
    cr_assert_lt(slots_count(&early->world->engine->store.slots), 200);
    assert_ok(slc_world_restore(late->world, whole));
    assert_ok(slc_world_step(late->world));
    slc_snapshot_destroy(whole);
    slc_snapshot_destroy(moving);
    close_world(early);
    close_world(late);
    skirmish_shapes_release(&shapes);
}

Test(housekeeping, giving_back_survives_the_failure_of_each_allocation) {
    uint64_t allocations = 1;
    for (uint64_t fail = 0; fail < allocations; fail += 1 + 60 / effort(10)) {
        counted_world *spiked = open_world();
        add_boxes(spiked, 1500);
        assert_ok(slc_exclusion_add(spiked->world, spiked->bodies[0], spiked->bodies[1]));
        assert_ok(slc_world_step(spiked->world));
        assert_ok(slc_bodies_remove(spiked->world, spiked->bodies + 20, 1480, 0));
        for (uint32_t step = 1; step < 511; step++) {
            assert_ok(slc_world_step(spiked->world));
        }
        const uint64_t hash = hash_of(spiked->world, false), calls = spiked->counter.calls;
        spiked->counter.fail_at = fail ? calls + fail : 0;
        const slc_result result = slc_world_step(spiked->world);
        allocations = fail ? allocations : spiked->counter.calls - calls;
        cr_assert(result.code == SLC_OK || result.code == SLC_ERROR_OUT_OF_MEMORY);
        spiked->counter.fail_at = 0;
        cr_assert_eq(hash_of(spiked->world, false), hash);
        (void)live_on(spiked, 50);
        cr_assert_eq(slc_world_get_contacts(spiked->world).count, 18);
        close_world(spiked);
    }
    cr_assert_gt(allocations, 20);
}
