/* The pair hook, the shape filter, children's own filters, and the listener. */
#include "fixture.h"

#include "engine/contacts/contact_causes.h"
#include "engine/engine.h"

#include <sluice/query.h>

#include <stdio.h>

TestSuite(callbacks, .timeout = 120);

/* Callbacks that write down each call, as a letter and the two sub-shapes, and answer as told. */
typedef struct script {
    char log[256];
    slc_response hook_answer;
    uint32_t refused_sub_shape; /* of b; zero for none */
    slc_validation validation;
    void (*edit)(slc_manifold *manifold);
} script;

static script *note(char letter, const slc_contact_call *call, void *context) {
    script *played = context;
    size_t length = strlen(played->log);
    (void)snprintf(played->log + length, sizeof played->log - length, "%c%u%u ", letter,
                   call->a->sub_shape, call->b->sub_shape);
    return played;
}

static slc_response hook(const slc_contact_call *call, void *context) {
    return note('h', call, context)->hook_answer;
}

static bool filter(const slc_contact_call *call, void *context) {
    uint32_t refused = note('f', call, context)->refused_sub_shape;
    return refused == 0 || call->b->sub_shape != refused;
}

static slc_validation validate(const slc_contact_call *call, void *context) {
    return note('v', call, context)->validation;
}

static void edit(const script *played, const slc_contact_call *call) {
    call->manifold->value++;
    if (played->edit) {
        played->edit(call->manifold);
    }
}

static void added(const slc_contact_call *call, void *context) {
    edit(note('a', call, context), call);
}

static void persisted(const slc_contact_call *call, void *context) {
    edit(note('p', call, context), call);
}

static void removed(const slc_contact_call *call, void *context) {
    note('r', call, context);
}

static void assert_log(script *played, const char *wanted) {
    cr_assert(strcmp(played->log, wanted) == 0, "\"%s\", not \"%s\"", played->log, wanted);
    played->log[0] = 0;
}

static uint32_t causes_of(const slc_world *world, slc_body a, slc_body b) {
    contact_causes verdict;
    cr_assert(slc_contacts_get_causes(world->engine->contacts, b, a, &verdict));
    return verdict.causes;
}

/* A floor whose top is at y = 0, and a body sunk a little into it. */
typedef struct scene {
    slc_world *world;
    slc_body floor, body;
} scene;

static scene make_scene(slc_shape *shape, slc_callbacks_desc callbacks) {
    scene made = {.world = make_world(0)};
    made.floor = add(made.world, (slc_body_desc){.shape = new_box(9, 1, 9), .position.y = -1});
    made.body = add(made.world, (slc_body_desc){.shape = shape, .position.y = 0.49f});
    assert_ok(slc_world_set_callbacks(made.world, &callbacks));
    return made;
}

static slc_callbacks_desc listener(script *played) {
    return (slc_callbacks_desc){.validate = validate,
                                .added = added,
                                .persisted = persisted,
                                .removed = removed,
                                .context = played};
}

static slc_shape *make_dumbbell(void) {
    return new_compound((slc_compound_child[]){{.shape = new_sphere(0.5f), .position.x = -1},
                                               {.shape = new_sphere(0.5f), .position.x = 1}},
                        2);
}

static void refilter(scene on) {
    assert_ok(slc_body_refilter(on.world, on.body));
}

Test(callbacks, they_run_in_the_funnels_order_and_only_for_pairs_that_changed) {
    script played = {0};
    slc_callbacks_desc all = listener(&played);
    all.pair_hook = hook;
    all.shape_filter = filter;
    scene on = make_scene(new_sphere(0.5f), all);
    assert_step(on.world, 1, 0);
    assert_log(&played, "h00 f00 v00 a00 ");
    assert_step(on.world, 0, 0);
    assert_log(&played, "");
    assert_ok(slc_body_set_flags(on.world, on.body, SLC_BODY_CALLBACKS_EVERY_STEP, true));
    for (uint32_t i = 0; i < 3; i++) {
        assert_step(on.world, 0, 0);
        assert_log(&played, "h00 f00 v00 p00 ");
    }
    cr_assert(only_manifold(on.world)->value == 4);

    played.hook_answer = SLC_RESPONSE_IGNORE;
    assert_step(on.world, 0, 1);
    assert_log(&played, "h00 r00 ");
    cr_assert(first_end_reason(on.world) == SLC_END_FILTERED);
    cr_assert(causes_of(on.world, on.floor, on.body) == CAUSE_HOOK);

    played.hook_answer = SLC_RESPONSE_TOUCH;
    assert_step(on.world, 1, 0);
    cr_assert(only_manifold(on.world)->response == SLC_RESPONSE_TOUCH);
    cr_assert(causes_of(on.world, on.floor, on.body) == CAUSE_TOUCH_HOOK);

    played = (script){.hook_answer = SLC_RESPONSE_BLOCK};
    assert_ok(slc_body_set_flags(on.world, on.body, SLC_BODY_SENSOR, true));
    assert_step(on.world, 0, 0);
    assert_log(&played, "h00 f00 v00 p00 ");
    cr_assert(only_manifold(on.world)->response == SLC_RESPONSE_TOUCH);

    assert_ok(slc_body_remove(on.world, on.body));
    assert_step(on.world, 0, 1);
    assert_log(&played, "r00 ");
    slc_world_destroy(on.world);
}

Test(callbacks, a_flagged_only_callback_waits_for_its_flag) {
    script played = {0};
    slc_callbacks_desc all = listener(&played);
    all.pair_hook = hook;
    all.shape_filter = filter;
    all.flagged_only = SLC_BODY_WANTS_PAIR_HOOK | SLC_BODY_WANTS_LISTENER;
    scene on = make_scene(new_sphere(0.5f), all);
    assert_step(on.world, 1, 0);
    assert_log(&played, "f00 ");
    assert_ok(slc_body_set_flags(on.world, on.floor, SLC_BODY_WANTS_LISTENER, true));
    assert_step(on.world, 0, 0);
    assert_log(&played, "f00 v00 a00 ");
    assert_ok(slc_body_set_flags(on.world, on.floor, SLC_BODY_WANTS_LISTENER, false));
    assert_ok(slc_body_set_flags(on.world, on.body, SLC_BODY_WANTS_PAIR_HOOK, true));
    assert_step(on.world, 0, 0);
    assert_log(&played, "h00 f00 r00 ");
    slc_world_destroy(on.world);
}

Test(callbacks, the_shape_filter_prunes_a_subtree_and_skips_children_that_are_far) {
    script played = {.refused_sub_shape = 1};
    slc_shape *shape =
        new_compound((slc_compound_child[]){{.shape = make_dumbbell()},
                                            {.shape = new_sphere(0.5f), .position.y = 3}},
                     2);
    scene on = make_scene(shape, (slc_callbacks_desc){.shape_filter = filter, .context = &played});
    assert_step(on.world, 0, 0);
    assert_log(&played, "f00 f01 ");
    cr_assert(causes_of(on.world, on.floor, on.body) == CAUSE_SHAPE_FILTER);
    played.refused_sub_shape = 2;
    refilter(on);
    assert_step(on.world, 1, 0);
    cr_assert(only_manifold(on.world)->sub_shape_b == 3);
    slc_world_destroy(on.world);
}

static bool refuse_second_child(const slc_contact_call *call, void *context) {
    return !*(const bool *)context || call->b->sub_shape != 2;
}

Test(callbacks, c4_a_refilter_reaches_still_compounds) {
    enum {
        COUNT = 500
    };
    bool refusing = false;
    slc_world *world = make_world(0);
    add(world, (slc_body_desc){.shape = make_shape(SLC_SHAPE_PLANE), .motion = SLC_MOTION_STATIC});
    slc_body bodies[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        bodies[i] = add(
            world, (slc_body_desc){.shape = make_dumbbell(), .position = {0, 0.99f, 2 * (float)i}});
    }
    slc_callbacks_desc callbacks = {.shape_filter = refuse_second_child, .context = &refusing};
    assert_ok(slc_world_set_callbacks(world, &callbacks));
    assert_step(world, COUNT, 0);
    refusing = true;
    for (uint32_t wanted = 2; wanted >= 1; wanted--) {
        assert_step(world, 0, 0);
        slc_contact_list contacts = slc_world_get_contacts(world);
        cr_assert(contacts.count == COUNT);
        for (uint32_t i = 0; i < COUNT; i++) {
            cr_assert(contacts.items[i].manifold_count == wanted);
            cr_assert(contacts.items[i].manifolds[0].sub_shape_b == 1);
            assert_ok(slc_body_refilter(world, bodies[i]));
        }
    }
    slc_world_destroy(world);
}

Test(callbacks, children_have_flags_and_bits_of_their_own) {
    slc_rules *rules;
    assert_ok(slc_rules_create_mask(&(slc_mask_rules_desc){0}, &rules));
    slc_world *world;
    assert_ok(slc_world_create(&(slc_world_desc){.rules = rules, .margin = 0.2f}, &world));
    slc_compound_child children[] = {{.flags = SLC_CHILD_QUERY_ONLY},
                                     {.bits = {2, 4}},
                                     {.bits = {2, 1}, .flags = SLC_CHILD_SIMULATION_ONLY},
                                     {.flags = SLC_CHILD_SENSOR}};
    for (uint32_t i = 0; i < 4; i++) {
        children[i].shape = new_sphere(0.5f);
        children[i].position = v3(2 * (float)i, i < 2 ? -1 : 0, 0);
    }
    slc_body floor = add(world, (slc_body_desc){.shape = make_shape(SLC_SHAPE_PLANE),
                                                .layer = slc_layer_pack(1, 2)});
    slc_body body =
        add(world, (slc_body_desc){.shape = new_compound(children, 4), .position.y = 0.99f});
    assert_step(world, 1, 0);
    const slc_contact *contact = contact_of(world, floor, body);
    cr_assert(contact->manifold_count == 2);
    cr_assert(contact->flags == SLC_CONTACT_BLOCKS);
    cr_assert(contact->manifolds[0].sub_shape_b == 3);
    cr_assert(contact->manifolds[1].sub_shape_b == 4);
    cr_assert(contact->manifolds[1].response == SLC_RESPONSE_TOUCH);
    cr_assert(causes_of(world, floor, body) ==
              (CAUSE_CHILD_QUERY_ONLY | CAUSE_CHILD_BITS | CAUSE_TOUCH_CHILD_SENSOR));

    move(world, body, 0, 1.1f, 0);
    assert_step(world, 0, 0);
    cr_assert(only_manifold(world)->sub_shape_b == 3);

    /* The two that are still in the floor never touched it, so no filter ended this. */
    move(world, body, 0, 1.5f, 0);
    assert_step(world, 0, 1);
    cr_assert(first_end_reason(world) == SLC_END_SEPARATED);
    slc_rules_release(rules);
    slc_world_destroy(world);
}

Test(callbacks, validate_has_four_answers) {
    script played = {.validation = SLC_VALIDATE_ACCEPT_ALL};
    scene on = make_scene(make_dumbbell(), listener(&played));
    assert_step(on.world, 1, 0);
    assert_log(&played, "v01 a01 a02 ");
    played.validation = SLC_VALIDATE_REJECT_ALL;
    refilter(on);
    assert_step(on.world, 0, 1);
    assert_log(&played, "v01 r01 r02 ");
    cr_assert(first_end_reason(on.world) == SLC_END_FILTERED);
    played.validation = SLC_VALIDATE_REJECT;
    refilter(on);
    assert_step(on.world, 0, 0);
    assert_log(&played, "v01 v02 ");
    cr_assert(causes_of(on.world, on.floor, on.body) == CAUSE_VALIDATE);
    played.validation = SLC_VALIDATE_ACCEPT;
    refilter(on);
    assert_step(on.world, 1, 0);
    assert_log(&played, "v01 a01 v02 a02 ");
    cr_assert(contact_of(on.world, on.floor, on.body)->manifolds[1].value == 2);

    slc_body_desc desc = {.shape = make_dumbbell()};
    assert_ok(slc_body_change(on.world, on.body, SLC_FIELD_SHAPE, &desc));
    assert_step(on.world, 0, 0);
    assert_log(&played, "r01 r02 v01 a01 v02 a02 ");
    cr_assert(contact_of(on.world, on.floor, on.body)->manifolds[1].value == 1);

    assert_ok(slc_body_set_flags(on.world, on.body, SLC_BODY_SENSOR, true));
    for (uint32_t i = 0; i < 3; i++) {
        assert_step(on.world, 0, 0);
    }
    assert_log(&played, "v01 p01 r02 ");
    refilter(on);
    assert_step(on.world, 0, 0);
    cr_assert(only_manifold(on.world)->value == 3);
    slc_shape_release(desc.shape);
    slc_world_destroy(on.world);
}

static void make_conveyor(slc_manifold *manifold) {
    assert_code(slc_manifold_drop_point(manifold, 4), SLC_ERROR_OUT_OF_RANGE);
    uint32_t second = manifold->points[1].feature;
    assert_ok(slc_manifold_drop_point(manifold, 0));
    cr_assert(manifold->points[0].feature == second);
    manifold->normal = v3(0.6f, 0.8f, 0);
    manifold->friction = 2;
    manifold->restitution = 0.25f;
    manifold->surface_velocity.z = 3;
    manifold->response = SLC_RESPONSE_TOUCH;
}

static void drop_all(slc_manifold *manifold) {
    manifold->point_count = 0;
}

static void overstep(slc_manifold *manifold) {
    manifold->point_count = 9;
    manifold->points = NULL;
    manifold->sub_shape_a = 5;
}

Test(callbacks, the_listener_edits_a_manifold_and_its_value_outlasts_the_points) {
    script played = {.edit = make_conveyor};
    scene on = make_scene(make_shape(SLC_SHAPE_BOX), listener(&played));
    assert_step(on.world, 1, 0);
    const slc_manifold *manifold = only_manifold(on.world);
    cr_assert(manifold->point_count == 3);
    cr_assert(manifold->normal.x == 0.6f);
    cr_assert(manifold->friction == 2);
    cr_assert(manifold->restitution == 0.25f);
    cr_assert(manifold->surface_velocity.z == 3);
    cr_assert(manifold->response == SLC_RESPONSE_TOUCH);
    cr_assert(contact_of(on.world, on.floor, on.body)->flags == 0);

    played = (script){.edit = drop_all};
    refilter(on);
    assert_step(on.world, 0, 1);
    cr_assert(first_end_reason(on.world) == SLC_END_FILTERED);
    for (uint32_t i = 0; i < 3; i++) {
        assert_step(on.world, 0, 0);
    }
    played.edit = overstep;
    refilter(on);
    assert_step(on.world, 1, 0);
    assert_log(&played, "v00 p00 v00 p00 ");
    manifold = only_manifold(on.world);
    cr_assert(manifold->value == 3);
    cr_assert(manifold->point_count == 4);
    cr_assert(manifold->sub_shape_a == 0);

    move(on.world, on.body, 0, 2, 0);
    assert_step(on.world, 0, 1);
    move(on.world, on.body, 0, 0.49f, 0);
    assert_step(on.world, 1, 0);
    cr_assert(only_manifold(on.world)->value == 1);
    slc_world_destroy(on.world);
}

Test(callbacks, an_unsupported_pair_is_counted) {
    scene on = make_scene(make_shape(SLC_SHAPE_PLANE), (slc_callbacks_desc){0});
    slc_body mesh = add(on.world, (slc_body_desc){.shape = make_shape(SLC_SHAPE_MESH)});
    for (uint32_t i = 0; i < 3; i++) {
        assert_ok(slc_world_step(on.world));
        cr_assert(on.world->engine->step.counters.unsupported_pairs == 1);
        cr_assert(causes_of(on.world, on.body, mesh) == CAUSE_UNSUPPORTED);
    }
    move(on.world, mesh, 0.25f, 0, 0);
    assert_ok(slc_world_step(on.world));
    cr_assert(on.world->engine->step.counters.unsupported_pairs == 1);
    assert_ok(slc_body_remove(on.world, mesh));
    assert_ok(slc_world_step(on.world));
    cr_assert(on.world->engine->step.counters.unsupported_pairs == 0);
    slc_world_destroy(on.world);
}

static void ask_to_block(slc_manifold *manifold) {
    manifold->response = SLC_RESPONSE_BLOCK;
}

Test(callbacks, the_listener_cannot_raise_a_response) {
    script played = {.hook_answer = SLC_RESPONSE_TOUCH, .edit = ask_to_block};
    slc_callbacks_desc callbacks = listener(&played);
    callbacks.pair_hook = hook;
    scene on = make_scene(new_sphere(0.5f), callbacks);
    assert_step(on.world, 1, 0);
    cr_assert(only_manifold(on.world)->response == SLC_RESPONSE_TOUCH);
    cr_assert(contact_of(on.world, on.floor, on.body)->flags == 0);
    slc_world_destroy(on.world);
}

/* ---- One-way platforms ---- */

static void one_way(const slc_contact_call *call, void *context) {
    const slc_body *platform = context;
    assert_ok(slc_contact_apply_one_way(call, &(slc_one_way_desc){.platform = *platform}));
    assert_code(slc_contact_apply_one_way(call, &(slc_one_way_desc){0}),
                SLC_ERROR_INVALID_ARGUMENT);
    slc_one_way_desc too_wide = {.platform = *platform, .min_cosine = -2};
    assert_code(slc_contact_apply_one_way(call, &too_wide), SLC_ERROR_OUT_OF_RANGE);
}

Test(callbacks, a_one_way_cosine_of_exactly_zero_is_a_right_angle) {
    const slc_contact_side platform = {.body.id = 1, .pose.rotation.w = 1}, ball = {.body.id = 2};
    const slc_one_way_desc desc = {platform.body, .min_cosine = SLC_EXACTLY_ZERO};
    for (uint32_t above = 0; above < 2; above++) {
        slc_manifold manifold = {.normal = {0.96f, above ? 0.28f : -0.28f, 0}, .point_count = 1};
        const slc_contact_call call = {.a = &platform, .b = &ball, .manifold = &manifold};
        assert_ok(slc_contact_apply_one_way(&call, &desc));
        cr_assert_eq(manifold.point_count, above);
    }
}

typedef struct waypoint {
    float x, y;
    bool solid; /* wherever the ball touches the platform on the way there */
} waypoint;

Test(callbacks, c5_a_one_way_platform_is_solid_only_from_above) {
    /* The ball touches the top at y = 0.6. It rises through and lands; leaves, enters from the side
     * and rises to just inside the top; then comes from below and turns back halfway. */
    static const waypoint route[] = {
        {0, -2, false},   {0, 2, false},  {0, 0.55f, true}, {1, 0.55f, true},  {1, 2, true},
        {4, 2, false},    {4, 0, false},  {0, 0, false},    {0, 0.55f, false}, {0, -2, false},
        {0, 0.3f, false}, {0, -2, false}, {0, 2, false},    {0, 0.58f, true}};
    for (uint32_t variant = 0; variant < 4; variant++) {
        slc_world *world = make_world(0);
        slc_body_desc descs[] = {{.shape = new_box(2, 0.1f, 2), .motion = SLC_MOTION_KINEMATIC},
                                 {.shape = new_sphere(0.5f)}};
        bool swapped = variant & 1;
        slc_body first = add(world, descs[swapped]), second = add(world, descs[!swapped]);
        slc_body platform = swapped ? second : first, ball = swapped ? first : second;
        slc_callbacks_desc callbacks = {
            .added = one_way, .persisted = one_way, .context = &platform};
        assert_ok(slc_world_set_callbacks(world, &callbacks));
        float drift = 0;
        for (size_t leg = 1; leg < SLC_COUNT_OF(route); leg++) {
            for (uint32_t i = 1; i <= 37; i++) {
                float t = (float)i / 37;
                float x = route[leg - 1].x + t * (route[leg].x - route[leg - 1].x);
                float y = route[leg - 1].y + t * (route[leg].y - route[leg - 1].y);
                drift += variant & 2 ? 0.01f : 0;
                move(world, platform, drift, drift, 0);
                move(world, ball, x + drift, y + drift, 0);
                assert_ok(slc_world_step(world));
                cr_assert((contact_of(world, ball, platform) != NULL) ==
                              (route[leg].solid && y < 0.6f),
                          "variant %u, leg %u, y %g", variant, (unsigned)leg, (double)y);
            }
        }
        slc_world_destroy(world);
    }
}

Test(callbacks, a_one_way_platform_turns_solid_once_a_body_is_clear_above_it) {
    slc_world *world = make_world(0.2f);
    slc_body platform = add(world, (slc_body_desc){.shape = new_box(2, 0.1f, 2), .rotation.z = 1});
    slc_body ball = add(world, (slc_body_desc){.shape = new_sphere(0.5f)});
    slc_callbacks_desc callbacks = {.added = one_way, .persisted = one_way, .context = &platform};
    assert_ok(slc_world_set_callbacks(world, &callbacks));
    static const float heights[] = {0.7f, 0.3f, -0.55f, -0.65f, -0.55f}; /* it is upside down */
    for (uint32_t i = 0; i < SLC_COUNT_OF(heights); i++) {
        move(world, ball, 0, heights[i], 0);
        assert_step(world, i == 3 ? 1 : 0, 0);
    }
    slc_world_destroy(world);
}

/* ---- Calling the library from a callback ---- */

typedef struct meddler {
    slc_body mover, victims[3], newcomers[3];
    bool done[3];
} meddler;

static void meddle(const slc_contact_call *call, meddler *state, uint32_t stage) {
    if (state->done[stage]) {
        return;
    }
    state->done[stage] = true;
    slc_body_desc desc;
    assert_ok(slc_body_get(call->world, call->b->body, &desc));
    cr_assert(desc.position.y == call->b->pose.position.y);
    cr_assert(desc.shape == call->b->shape);
    slc_query ray = {.position.y = 5, .direction.y = -1, .length = 10};
    slc_query_result found = {0};
    assert_ok(slc_world_query(call->world, &ray, &found));
    cr_assert(found.blocked);
    cr_assert(found.block.body.id == call->b->body.id);

    slc_pose pose = {.position = {50, (float)stage, 0}};
    assert_code(slc_body_set_pose(call->world, state->mover, &pose), SLC_DEFERRED);
    desc.position.x = 100 + 10 * (float)stage;
    assert_code(slc_body_add(call->world,
                             &(slc_body_desc){.shape = desc.shape, .position = desc.position},
                             &state->newcomers[stage]),
                SLC_DEFERRED);
    assert_code(slc_body_remove(call->world, state->victims[stage]), SLC_DEFERRED);
    cr_assert(slc_body_is_valid(call->world, state->victims[stage]));

    uint32_t count;
    assert_code(slc_world_step(call->world), SLC_ERROR_WRONG_STATE);
    assert_code(slc_world_set_callbacks(call->world, NULL), SLC_ERROR_WRONG_STATE);
    assert_code(slc_body_get_contacts(call->world, call->a->body, NULL, 0, &count),
                SLC_ERROR_WRONG_STATE);
}

static slc_response meddling_hook(const slc_contact_call *call, void *context) {
    meddle(call, context, 0);
    return SLC_RESPONSE_DEFAULT;
}

static bool meddling_filter(const slc_contact_call *call, void *context) {
    meddle(call, context, 1);
    return true;
}

static void meddling_listener(const slc_contact_call *call, void *context) {
    meddle(call, context, 2);
}

Test(callbacks, j1_reads_work_writes_are_deferred_and_a_nested_step_is_refused) {
    meddler state = {0};
    scene on = make_scene(new_sphere(0.5f), (slc_callbacks_desc){.pair_hook = meddling_hook,
                                                                 .shape_filter = meddling_filter,
                                                                 .added = meddling_listener,
                                                                 .context = &state});
    state.mover = on.body;
    for (uint32_t i = 0; i < 3; i++) {
        state.victims[i] =
            add(on.world, (slc_body_desc){.shape = new_sphere(1), .position.z = 20 + 5 * (float)i});
    }
    assert_step(on.world, 1, 0);
    for (uint32_t i = 0; i < 3; i++) {
        cr_assert(!slc_body_is_valid(on.world, state.victims[i]));
        cr_assert(slc_body_is_valid(on.world, state.newcomers[i]));
    }
    slc_body_desc desc;
    assert_ok(slc_body_get(on.world, on.body, &desc));
    cr_assert(desc.position.x == 50);
    cr_assert(desc.position.y == 2);
    assert_step(on.world, 0, 1);
    slc_world_destroy(on.world);
}
