/* Each allocation fails in turn, in the calls that the random worlds do not make. */
#include "broadphase/box_table.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/scenes.h"

TestSuite(allocations, .timeout = 120);

/* One run of a scenario. */
typedef struct trial {
    counting_allocator counter;
    slc_allocator allocator;
    uint64_t fail_at; /* counted from the call to `arm` */
    uint64_t set_up;  /* allocations before that */
    uint32_t refusals;
    uint64_t digest; /* of all that the scenario saw */
} trial;

static void arm(trial *run) {
    run->set_up = run->counter.calls;
    run->counter.fail_at = run->fail_at ? run->set_up + run->fail_at : 0;
}

static void note(trial *run, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++) {
        run->digest = (run->digest ^ ((const unsigned char *)data)[i]) * 0x100000001B3u + 1;
    }
}

static bool refused(trial *run, slc_result result, slc_code wanted) {
    if (result.code != SLC_ERROR_OUT_OF_MEMORY) {
        assert_code(result, wanted);
        return false;
    }
    run->refusals++;
    cr_assert(run->fail_at, "out of memory with no failed allocation");
    cr_assert(run->refusals == 1, "out of memory with no failed allocation");
    return true;
}

#define RETRY(run, call, wanted)                                                                   \
    while (refused(run, call, wanted)) {                                                           \
    }

static void play(trial *run, void (*scenario)(trial *)) {
    run->allocator = counting_allocator_init(&run->counter);
    scenario(run);
    cr_assert_eq(counting_bytes(&run->counter), 0, "failure %u leaks", (unsigned)run->fail_at);
}

/* Returns how many of the failures no call reported. */
static uint32_t fail_each_allocation(void (*scenario)(trial *)) {
    trial clean = {0};
    play(&clean, scenario);
    const uint64_t allocations = clean.counter.calls - clean.set_up;
    cr_assert_gt(allocations, 0);
    uint32_t unreported = 0;
    for (uint32_t fail_at = 1; fail_at <= allocations; fail_at++) {
        trial run = {.fail_at = fail_at};
        play(&run, scenario);
        unreported += run.refusals == 0;
        cr_expect_eq(run.digest, clean.digest, "failure %u changes the results", fail_at);
    }
    return unreported;
}

/* ---- Shapes and rules ---- */

static void create_shapes(trial *run) {
    const slc_sphere_desc sphere = {.radius = 2, .allocator = run->allocator};
    const slc_capsule_desc capsule = {.radius = 1, .half_height = 3, .allocator = run->allocator};
    const slc_plane_desc plane = {.offset = 5, .allocator = run->allocator};
    slc_shape *shapes[3] = {0};
    arm(run);
    while (refused(run, slc_shape_create_sphere(&sphere, &shapes[0]), SLC_OK)) {
        cr_assert_null(shapes[0]);
    }
    while (refused(run, slc_shape_create_capsule(&capsule, &shapes[1]), SLC_OK)) {
        cr_assert_null(shapes[1]);
    }
    while (refused(run, slc_shape_create_plane(&plane, &shapes[2]), SLC_OK)) {
        cr_assert_null(shapes[2]);
    }
    const float tops[] = {2, 4, 5};
    for (uint32_t i = 0; i < SLC_COUNT_OF(shapes); i++) {
        slc_shape_info info;
        assert_ok(slc_shape_get_info(shapes[i], &info));
        cr_expect_float_eq(info.local_bounds.max.y, tops[i], 1e-3f);
        note(run, &info.local_bounds, sizeof info.local_bounds);
        slc_shape_release(shapes[i]);
    }
}

Test(allocations, spheres_capsules_and_planes) {
    cr_expect_eq(fail_each_allocation(create_shapes), 0);
}

static void create_mask_rules(trial *run) {
    const slc_mask_tree trees[] = {{"STATIC", 1, 0}, {"MOVING", 2, 0}};
    const char *const names[] = {"ground", "crates"};
    const slc_mask_rules_desc desc = {.trees = trees,
                                      .tree_count = 2,
                                      .group_names = names,
                                      .group_name_count = 2,
                                      .allocator = run->allocator};
    slc_rules *rules = NULL;
    arm(run);
    while (refused(run, slc_rules_create_mask(&desc, &rules), SLC_OK)) {
        cr_assert(!rules);
        cr_assert(counting_bytes(&run->counter) == 0);
    }
    const slc_layer layers[] = {slc_layer_pack(1, 2), slc_layer_pack(2, 3)};
    for (uint32_t i = 0; i < SLC_COUNT_OF(layers); i++) {
        uint32_t tree;
        slc_response response;
        assert_ok(slc_rules_get_tree(rules, layers[i], &tree));
        assert_ok(slc_rules_get_response(rules, layers[0], layers[i], &response));
        cr_expect(tree == i);
        cr_expect(response == (i ? SLC_RESPONSE_BLOCK : SLC_RESPONSE_IGNORE));
    }
    slc_rules_release(rules);
}

Test(allocations, mask_rules) {
    cr_expect_eq(fail_each_allocation(create_mask_rules), 0);
}

/* ---- Slots ---- */

static void reserve_pages(trial *run) {
    /* More than one new page, so that a failure can come when some have been added. */
    const uint32_t count = 2 * BOX_PAGE_SIZE + 1;
    slc_world *world = new_world((slc_world_desc){.allocator = run->allocator});
    add_cube(world, 0, 0, 0);
    uint32_t first = 0;
    arm(run);
    while (refused(run, slc_world_reserve_slots(world, count, &first), SLC_OK)) {
        cr_assert_eq(first, 0);
    }
    const uint64_t calls = run->counter.calls;
    cr_assert_eq(first, 2);

    add_body(world, (slc_body_desc){.bounds = cube_at(0, 0, 0), .slot = first});
    add_body(world, (slc_body_desc){.bounds = cube_at(0, 0, 0), .slot = first + count - 1});
    cr_expect_eq(slc_body_get_slot(add_cube(world, 9, 0, 0)), first + count);
    assert_step(world, 3, 3, 0);
    note(run, slc_world_get_pairs(world).items, 3 * sizeof(slc_pair));
    slc_world_destroy(world);
    run->set_up += run->counter.calls - calls; /* only the reservation's are to fail */
}

Test(allocations, reserving_slots_on_new_pages) {
    cr_expect_eq(fail_each_allocation(reserve_pages), 0);
}

/* ---- A step whose callbacks write ---- */

enum {
    MAX_CRATES = 24
};
typedef enum callback {
    HOOK,
    FILTER,
    VALIDATE,
    ADDED,
    PERSISTED,
    REMOVED,
    CALLBACKS
} callback;

/* Crates on a floor. The callbacks write to markers, which touch nothing: the writes of a failed
 * step apply too, and must not alter what its retry finds. */
typedef struct yard {
    trial *run;
    slc_shape *shape;
    slc_body crates[MAX_CRATES], markers[MAX_CRATES];
    uint32_t count, first_reserved;
    bool written[MAX_CRATES][CALLBACKS]; /* since a retry repeats the calls */
} yard;

static slc_result write_for(callback kind, slc_world *world, const yard *scene, uint32_t crate) {
    const slc_body marker = scene->markers[crate];
    const float x = 3 * (float)crate;
    switch (kind) {
    case HOOK:
        return slc_body_set_pose(world, marker, &(slc_pose){.position = {x, 20, 0}});
    case FILTER:
        return slc_body_change(world, marker, SLC_FIELD_USER_DATA | SLC_FIELD_WORDS,
                               &(slc_body_desc){.user_data = 100 + crate, .words = {{crate + 1}}});
    case VALIDATE:
        return slc_exclusion_add(world, marker, scene->crates[crate]);
    case ADDED:
        return slc_body_add(world,
                            &(slc_body_desc){scene->shape, .position = {x, 30, 0},
                                             .slot = scene->first_reserved + crate},
                            NULL);
    case PERSISTED:
        return slc_body_set_flags(world, marker, SLC_BODY_SENSOR, true);
    default:
        return slc_body_remove(world, marker);
    }
}

static void write_once(callback kind, const slc_contact_call *call, yard *scene) {
    const uint32_t crate = (uint32_t)call->b->user_data;
    if (!scene->written[crate][kind]) {
        scene->written[crate][kind] = true;
        RETRY(scene->run, write_for(kind, call->world, scene, crate), SLC_DEFERRED)
    }
}

static slc_response on_pair(const slc_contact_call *call, void *context) {
    write_once(HOOK, call, context);
    return call->b->user_data % 4 ? SLC_RESPONSE_DEFAULT : SLC_RESPONSE_TOUCH;
}

static bool on_shapes(const slc_contact_call *call, void *context) {
    write_once(FILTER, call, context);
    return true;
}

static slc_validation on_validate(const slc_contact_call *call, void *context) {
    write_once(VALIDATE, call, context);
    return SLC_VALIDATE_ACCEPT;
}

/* The value counts the calls, so it shows whether a failed step's edits were kept. */
static void on_added(const slc_contact_call *call, void *context) {
    write_once(ADDED, call, context);
    call->manifold->value += 100;
}

static void on_persisted(const slc_contact_call *call, void *context) {
    write_once(PERSISTED, call, context);
    call->manifold->value++;
}

static void on_removed(const slc_contact_call *call, void *context) {
    write_once(REMOVED, call, context);
}

static void note_contacts(trial *run, const slc_world *world) {
    const slc_contact_list contacts = slc_world_get_contacts(world);
    for (const slc_contact *at = contacts.items; at && at < contacts.items + contacts.count; at++) {
        const uint64_t fields[] = {at->a.id, at->b.id, at->manifold_count, at->flags};
        note(run, fields, sizeof fields);
        for (uint32_t i = 0; i < at->manifold_count; i++) {
            slc_manifold manifold = at->manifolds[i];
            note(run, manifold.points, manifold.point_count * sizeof *manifold.points);
            manifold.points = NULL;
            note(run, &manifold, sizeof manifold);
        }
    }
}

static void note_events(trial *run, slc_events events) {
    note(run, events.began, events.began_count * sizeof *events.began);
    for (uint32_t i = 0; i < events.ended_count; i++) {
        const slc_end_event *end = &events.ended[i];
        const uint64_t fields[] = {end->a.id, end->b.id, end->reason};
        note(run, fields, sizeof fields);
    }
}

static void note_bodies(trial *run, const slc_world *world, uint32_t count) {
    slc_body bodies[1 + 3 * MAX_CRATES];
    cr_assert_eq(slc_world_get_bodies(world, bodies, SLC_COUNT_OF(bodies)), count);
    for (uint32_t i = 0; i < count; i++) {
        slc_body_desc desc;
        assert_ok(slc_body_get(world, bodies[i], &desc));
        const uint64_t fields[] = {bodies[i].id, desc.user_data, desc.flags, desc.words.word[0]};
        note(run, fields, sizeof fields);
        note(run, &desc.bounds, sizeof desc.bounds);
    }
}

/* The counts are what the good step must leave. */
static void step(trial *run, slc_world *world, uint32_t contacts, uint32_t bodies) {
    trial before = {0};
    note_contacts(&before, world);
    while (refused(run, slc_world_step(world), SLC_OK)) {
        trial after = {0};
        note_contacts(&after, world);
        const slc_events events = slc_world_get_contact_events(world);
        cr_expect(after.digest == before.digest, "failure %u changes the contacts",
                  (unsigned)run->fail_at);
        cr_expect(!events.began_count, "failure %u changes the contacts", (unsigned)run->fail_at);
        cr_expect(!events.ended_count, "failure %u changes the contacts", (unsigned)run->fail_at);
    }
    cr_assert_eq(slc_world_get_contacts(world).count, contacts);
    note_contacts(run, world);
    note_events(run, slc_world_get_pair_events(world));
    note_events(run, slc_world_get_contact_events(world));
    note_bodies(run, world, bodies);
}

static void lift_crates(const yard *scene, slc_world *world, float y) {
    for (uint32_t i = 0; i < scene->count; i++) {
        const slc_pose pose = {.position = {3 * (float)i, y, 0}};
        RETRY(scene->run, slc_body_set_pose(world, scene->crates[i], &pose), SLC_OK)
    }
}

static void step_yard(trial *run, uint32_t count) {
    slc_world *world = new_world((slc_world_desc){.allocator = run->allocator});
    yard scene = {.run = run, .count = count};
    /* From the counted allocator, so that a reference kept by a failed write shows as a leak. */
    const slc_box_desc box = {.half_size = {1, 1, 1}, .allocator = run->allocator};
    assert_ok(slc_shape_create_box(&box, &scene.shape));
    add_shaped(world, (slc_body_desc){new_box(100, 1, 100), .motion = SLC_MOTION_STATIC});
    for (uint32_t i = 0; i < count; i++) {
        const float x = 3 * (float)i;
        scene.crates[i] = add_body(
            world, (slc_body_desc){scene.shape, .position = {x, 1.75f, 0}, .user_data = i});
        scene.markers[i] = add_body(world, (slc_body_desc){scene.shape, .position = {x, 10, 0}});
    }
    assert_ok(slc_world_reserve_slots(world, count, &scene.first_reserved));
    const slc_callbacks_desc callbacks = {on_pair,      on_shapes,  on_validate,      on_added,
                                          on_persisted, on_removed, .context = &scene};

    arm(run);
    RETRY(run, slc_world_set_callbacks(world, &callbacks), SLC_OK)
    step(run, world, count, 1 + 3 * count);
    lift_crates(&scene, world, 1.875f);
    step(run, world, count, 1 + 3 * count);
    for (uint32_t i = 0; i < count; i++) {
        /* Each exclusion was counted exactly once. */
        RETRY(run, slc_exclusion_remove(world, scene.markers[i], scene.crates[i]), SLC_OK)
        RETRY(run, slc_exclusion_remove(world, scene.markers[i], scene.crates[i]),
              SLC_ERROR_INVALID_ARGUMENT)
    }
    lift_crates(&scene, world, 5);
    step(run, world, 0, 1 + 2 * count);
    for (uint32_t i = 0; i < count * CALLBACKS; i++) {
        cr_assert(scene.written[i / CALLBACKS][i % CALLBACKS]);
    }
    slc_shape_release(scene.shape);
    slc_world_destroy(world);
}

static void step_small_yard(trial *run) {
    step_yard(run, 4);
}

static void step_full_yard(trial *run) {
    step_yard(run, MAX_CRATES);
}

Test(allocations, a_step_whose_callbacks_write) {
    cr_expect_eq(fail_each_allocation(step_small_yard), 0);
}

/* So many writes are folded into the trees as the step ends. That only saves later work, so its
 * failure is no error. */
Test(allocations, a_step_that_cannot_fold_its_writes_still_succeeds) {
    cr_expect_gt(fail_each_allocation(step_full_yard), 0);
}
