/* Every reason why a pair is stopped or only touches is named, and the step agrees. */
#include "tests/support/callbacks.h"
#include "tests/support/scenes.h"

#include <string.h>

TestSuite(explain_pair, .timeout = 60);

typedef struct verdict {
    slc_stage stage;
    slc_cause cause;
    const char *word;      /* that the text must have */
    slc_response response; /* the default is ignore */
} verdict;

typedef struct couple {
    slc_world *world;
    slc_body a, b;
} couple;

static const verdict blocks = {SLC_STAGE_NONE, SLC_CAUSE_NONE, "block", SLC_RESPONSE_BLOCK};

/* Two bodies that overlap. One with no shape is given a sphere. */
static couple new_couple(slc_rules *rules, slc_body_desc a, slc_body_desc b) {
    couple pair = {.world = new_world((slc_world_desc){.rules = rules})};
    a.shape = a.shape ? a.shape : new_sphere(1);
    b.shape = b.shape ? b.shape : new_sphere(1);
    b.position.x = 1.5f;
    pair.a = add_shaped(pair.world, a);
    pair.b = add_shaped(pair.world, b);
    return pair;
}

static slc_response stepped_response(couple pair) {
    const slc_contact *contact = NULL;
    assert_ok(slc_world_find_contact(pair.world, pair.a, pair.b, &contact));
    if (!contact) {
        return SLC_RESPONSE_IGNORE;
    }
    return contact->flags & SLC_CONTACT_BLOCKS ? SLC_RESPONSE_BLOCK : SLC_RESPONSE_TOUCH;
}

static bool is_bounds_pair(couple pair) {
    const slc_pair_list pairs = slc_world_get_pairs(pair.world);
    return pairs.count == 1 && pairs.items[0].a.id == pair.a.id && pairs.items[0].b.id == pair.b.id;
}

/* Asks in both orders, and compares with what the last step left. */
static void expect_explained(couple pair, verdict wanted, bool pending) {
    const slc_response response = wanted.response ? wanted.response : SLC_RESPONSE_IGNORE;
    const slc_body bodies[] = {pair.a, pair.b};
    for (uint32_t i = 0; i < 2; i++) {
        slc_explanation why;
        assert_ok(slc_world_explain_pair(pair.world, bodies[i], bodies[1 - i], &why));
        cr_expect(why.stage == wanted.stage,
                  "wanted \"%s\", not stage %d, cause %d, response %d: %s", wanted.word, why.stage,
                  why.cause, why.response, why.text);
        cr_expect(why.cause == wanted.cause,
                  "wanted \"%s\", not stage %d, cause %d, response %d: %s", wanted.word, why.stage,
                  why.cause, why.response, why.text);
        cr_expect(why.response == response,
                  "wanted \"%s\", not stage %d, cause %d, response %d: %s", wanted.word, why.stage,
                  why.cause, why.response, why.text);
        cr_expect(why.pending == pending, "wanted \"%s\", not stage %d, cause %d, response %d: %s",
                  wanted.word, why.stage, why.cause, why.response, why.text);
        cr_expect(strstr(why.text, wanted.word),
                  "wanted \"%s\", not stage %d, cause %d, response %d: %s", wanted.word, why.stage,
                  why.cause, why.response, why.text);
        const bool warns = strstr(why.text, "has changed") != NULL;
        cr_expect_eq(warns, pending && wanted.cause != SLC_CAUSE_NOT_STEPPED, "%s", why.text);
    }
    if (!pending) {
        const bool paired = wanted.stage == SLC_STAGE_NONE || wanted.stage > SLC_STAGE_BOUNDS;
        const bool shapeless = wanted.cause == SLC_CAUSE_BOUNDS_ONLY;
        cr_expect_eq(is_bounds_pair(pair), paired, "%s", wanted.word);
        cr_expect_eq(stepped_response(pair), shapeless ? SLC_RESPONSE_IGNORE : response, "%s",
                     wanted.word);
    }
}

static void expect_after_step(couple pair, verdict wanted) {
    assert_ok(slc_world_step(pair.world));
    expect_explained(pair, wanted, false);
    /* A pair that did not change is not tested again, and has to keep its reason. */
    assert_ok(slc_world_step(pair.world));
    expect_explained(pair, wanted, false);
}

static void expect_and_destroy(couple pair, verdict wanted) {
    expect_after_step(pair, wanted);
    slc_world_destroy(pair.world);
}

/* ---- Before the bounds ---- */

Test(explain_pair, a_body_never_meets_itself) {
    couple pair = new_couple(NULL, (slc_body_desc){0}, (slc_body_desc){0});
    pair.b = pair.a;
    expect_and_destroy(pair, (verdict){SLC_STAGE_BODY, SLC_CAUSE_SAME_BODY, .word = "same body"});
}

Test(explain_pair, flags_motion_and_solver_bits) {
    const slc_body_desc fixed = {.motion = SLC_MOTION_STATIC};
    const slc_body_desc driven = {.motion = SLC_MOTION_KINEMATIC};
    const struct {
        slc_body_desc a, b;
        verdict wanted;
    } cases[] = {
        {{0}, {0}, blocks},
        {{.flags = SLC_BODY_DISABLED},
         {0},
         {SLC_STAGE_BODY, SLC_CAUSE_DISABLED, .word = "disabled"}},
        {{.flags = SLC_BODY_QUERY_ONLY},
         {0},
         {SLC_STAGE_BODY, SLC_CAUSE_QUERY_ONLY, .word = "query-only"}},
        {fixed, fixed, {SLC_STAGE_INSTANCE, SLC_CAUSE_MOTION, .word = "MEETS_STATIC"}},
        {driven, driven, {SLC_STAGE_INSTANCE, SLC_CAUSE_MOTION, .word = "MEETS_KINEMATIC"}},
        {driven, fixed, {SLC_STAGE_INSTANCE, SLC_CAUSE_MOTION, .word = "is kinematic"}},
        {{.motion = SLC_MOTION_KINEMATIC, .flags = SLC_BODY_MEETS_STATIC}, fixed, blocks},
        {{.flags = SLC_BODY_SENSOR},
         {0},
         {SLC_STAGE_NONE, SLC_CAUSE_SENSOR, "body is a sensor", SLC_RESPONSE_TOUCH}},
        {{.solver_bits = {1, 2}},
         {.solver_bits = {2, 2}},
         {SLC_STAGE_NONE, SLC_CAUSE_SOLVER_BITS, "solver bits", SLC_RESPONSE_TOUCH}}};
    for (uint32_t i = 0; i < SLC_COUNT_OF(cases); i++) {
        expect_and_destroy(new_couple(NULL, cases[i].a, cases[i].b), cases[i].wanted);
        expect_and_destroy(new_couple(NULL, cases[i].b, cases[i].a), cases[i].wanted);
    }
}

static slc_response rule_answer(const slc_rule_question *question, void *context) {
    (void)question;
    return *(const slc_response *)context;
}

static uint32_t own_tree(const slc_rule_question *question, void *context) {
    (void)context;
    return (uint32_t)question->layer;
}

static bool hide_tree_1_from_layer_0(const slc_rule_question *question, void *context) {
    (void)context;
    return question->layer != 0 || question->tree != 1;
}

Test(explain_pair, a_tree_filter_that_refuses_one_way) {
    struct {
        slc_response response;
        const char *word;
    } cases[] = {{SLC_RESPONSE_BLOCK, "would let them meet"},
                 {SLC_RESPONSE_IGNORE, "ignores them too"}};
    for (uint32_t i = 0; i < SLC_COUNT_OF(cases); i++) {
        const slc_custom_rules_desc desc = {.response = rule_answer,
                                            .tree = own_tree,
                                            .tree_filter = hide_tree_1_from_layer_0,
                                            .context = &cases[i].response,
                                            .tree_count = 2};
        slc_rules *rules = NULL;
        assert_ok(slc_rules_create_custom(&desc, &rules));
        expect_and_destroy(new_couple(rules, (slc_body_desc){0}, (slc_body_desc){.layer = 1}),
                           (verdict){SLC_STAGE_TREE, SLC_CAUSE_TREE_FILTER, .word = cases[i].word});
    }
}

Test(explain_pair, each_way_in_which_a_group_refuses) {
    const slc_group_table_desc desc = {
        .subgroup_count = 3, .disabled = &(slc_subgroup_pair){0, 1}, .disabled_count = 1};
    slc_group_table *table = NULL, *other = NULL;
    assert_ok(slc_group_table_create(&desc, &table));
    assert_ok(slc_group_table_create(&desc, &other));
    const struct {
        slc_group a, b;
        const char *word; /* null if they meet */
    } cases[] = {{{7, 0, NULL}, {7, 2, NULL}, "no group table"},
                 {{7, 0, table}, {7, 2, other}, "tables differ"},
                 {{7, 2, table}, {7, 2, table}, "equal subgroups"},
                 {{7, 0, table}, {7, 1, table}, "keeps those two apart"},
                 {{7, 0, table}, {7, 2, table}, NULL}};
    for (uint32_t i = 0; i < SLC_COUNT_OF(cases); i++) {
        const verdict refused = {SLC_STAGE_INSTANCE, SLC_CAUSE_GROUP, .word = cases[i].word};
        const slc_body_desc a = {.group = cases[i].a}, b = {.group = cases[i].b};
        expect_and_destroy(new_couple(NULL, a, b), refused.word ? refused : blocks);
    }
    slc_group_table_release(table);
    slc_group_table_release(other);
}

Test(explain_pair, an_exclusion_with_its_count) {
    const couple pair = new_couple(NULL, (slc_body_desc){0}, (slc_body_desc){0});
    assert_ok(slc_exclusion_add(pair.world, pair.a, pair.b));
    assert_ok(slc_exclusion_add(pair.world, pair.b, pair.a));
    const char *const words[] = {"count of 2", "count of 1"};
    for (uint32_t i = 0; i < SLC_COUNT_OF(words); i++) {
        expect_after_step(pair,
                          (verdict){SLC_STAGE_INSTANCE, SLC_CAUSE_EXCLUSION, .word = words[i]});
        assert_ok(slc_exclusion_remove(pair.world, pair.a, pair.b));
    }
    expect_and_destroy(pair, blocks);
}

/* ---- From the bounds on ---- */

Test(explain_pair, a_pair_that_no_step_has_seen) {
    const couple pair = new_couple(NULL, (slc_body_desc){0}, (slc_body_desc){0});
    expect_explained(pair, (verdict){SLC_STAGE_BOUNDS, SLC_CAUSE_NOT_STEPPED, .word = "no step"},
                     true);
    cr_expect(!is_bounds_pair(pair));
    cr_expect(stepped_response(pair) == SLC_RESPONSE_IGNORE);
    expect_after_step(pair, blocks);

    /* The early stages judge the bodies as they are now, ahead of the step. */
    const verdict unseen = {SLC_STAGE_BODY, SLC_CAUSE_QUERY_ONLY, .word = "query-only"};
    assert_ok(slc_body_set_flags(pair.world, pair.b, SLC_BODY_QUERY_ONLY, true));
    expect_explained(pair, unseen, true);
    cr_expect_eq(stepped_response(pair), SLC_RESPONSE_BLOCK);
    expect_and_destroy(pair, unseen);
}

Test(explain_pair, a_body_with_no_shape) {
    const struct {
        slc_body_desc desc;
        slc_response response;
    } cases[] = {{{0}, SLC_RESPONSE_BLOCK},
                 {{.flags = SLC_BODY_SENSOR}, SLC_RESPONSE_TOUCH},
                 {{.solver_bits = {1, 0}}, SLC_RESPONSE_TOUCH}};
    for (uint32_t i = 0; i < SLC_COUNT_OF(cases); i++) {
        slc_body_desc desc = cases[i].desc;
        desc.shape = new_sphere(1);
        couple pair = {.world = new_world((slc_world_desc){0})};
        pair.a = add_shaped(pair.world, desc);
        pair.b = add_cube(pair.world, 1, 0, 0);
        expect_and_destroy(pair, (verdict){SLC_STAGE_NONE, SLC_CAUSE_BOUNDS_ONLY, "has no shape",
                                           cases[i].response});
    }
}

static slc_response hook_touches(const slc_contact_call *call, void *context) {
    (void)call;
    (void)context;
    return SLC_RESPONSE_TOUCH;
}

static bool refuse_shapes(const slc_contact_call *call, void *context) {
    (void)call;
    (void)context;
    return false;
}

static slc_validation reject(const slc_contact_call *call, void *context) {
    (void)call;
    (void)context;
    return SLC_VALIDATE_REJECT;
}

static void set_ignore(const slc_contact_call *call, void *context) {
    (void)context;
    call->manifold->response = SLC_RESPONSE_IGNORE;
}

static void set_touch(const slc_contact_call *call, void *context) {
    (void)context;
    call->manifold->response = SLC_RESPONSE_TOUCH;
}

static void drop_points(const slc_contact_call *call, void *context) {
    (void)context;
    call->manifold->point_count = 0;
}

Test(explain_pair, each_answer_of_a_callback) {
    const struct {
        slc_callbacks_desc callbacks;
        verdict wanted;
    } cases[] = {
        {{.pair_hook = hook_ignores},
         {SLC_STAGE_HOOK, SLC_CAUSE_PAIR_HOOK, .word = "hook answered ignore"}},
        {{.pair_hook = hook_touches},
         {SLC_STAGE_NONE, SLC_CAUSE_PAIR_HOOK, "hook answered touch", SLC_RESPONSE_TOUCH}},
        {{.shape_filter = refuse_shapes},
         {SLC_STAGE_SHAPE, SLC_CAUSE_SHAPE_FILTER, .word = "shape filter"}},
        {{.validate = reject}, {SLC_STAGE_RESULT, SLC_CAUSE_LISTENER, .word = "validate"}},
        {{.added = set_ignore}, {SLC_STAGE_RESULT, SLC_CAUSE_LISTENER, .word = "answered ignore"}},
        {{.added = drop_points}, {SLC_STAGE_RESULT, SLC_CAUSE_LISTENER, .word = "dropped"}},
        {{.added = set_touch},
         {SLC_STAGE_NONE, SLC_CAUSE_LISTENER, "listener answered touch", SLC_RESPONSE_TOUCH}}};
    for (uint32_t i = 0; i < SLC_COUNT_OF(cases); i++) {
        const couple pair = new_couple(NULL, (slc_body_desc){0}, (slc_body_desc){0});
        assert_ok(slc_world_set_callbacks(pair.world, &cases[i].callbacks));
        expect_after_step(pair, cases[i].wanted);
        assert_ok(slc_world_set_callbacks(pair.world, NULL));
        expect_and_destroy(pair, blocks);
    }
}

/* The child is made a sphere at the origin. */
static slc_shape *new_wrapped(slc_compound_child child) {
    child.shape = new_sphere(1);
    return new_compound(&child, 1);
}

Test(explain_pair, the_bits_and_flags_of_a_child) {
    const slc_compound_child other = {.bits = {2, 2}};
    const struct {
        slc_compound_child child;
        verdict wanted;
    } cases[] = {
        {{.bits = {2, 2}}, blocks},
        {{.bits = {1, 2}}, {SLC_STAGE_SHAPE, SLC_CAUSE_CHILD_BITS, .word = "group and mask"}},
        {{.flags = SLC_CHILD_QUERY_ONLY},
         {SLC_STAGE_SHAPE, SLC_CAUSE_CHILD_BITS, .word = "query-only"}},
        {{.flags = SLC_CHILD_SENSOR},
         {SLC_STAGE_NONE, SLC_CAUSE_SENSOR, "child is a sensor", SLC_RESPONSE_TOUCH}}};
    for (uint32_t i = 0; i < 2 * SLC_COUNT_OF(cases); i++) {
        const slc_body_desc descs[] = {{.shape = new_wrapped(cases[i / 2].child)},
                                       {.shape = new_wrapped(other)}};
        expect_and_destroy(new_couple(NULL, descs[i % 2], descs[1 - i % 2]), cases[i / 2].wanted);
    }
}

Test(explain_pair, shapes_that_are_apart_or_cannot_be_tested) {
    /* The centres are 2.12 apart, but only 1.5 on each axis. */
    expect_and_destroy(
        new_couple(NULL, (slc_body_desc){.position.y = 1.5f}, (slc_body_desc){0}),
        (verdict){SLC_STAGE_GEOMETRY, SLC_CAUSE_SHAPES_APART, .word = "do not touch"});

    slc_body_desc a = {0}, b = {0};
    assert_ok(slc_shape_create_plane(&(slc_plane_desc){0}, &a.shape));
    assert_ok(slc_shape_create_plane(&(slc_plane_desc){.normal = {1, 0, 0}}, &b.shape));
    expect_and_destroy(new_couple(NULL, a, b),
                       (verdict){SLC_STAGE_GEOMETRY, SLC_CAUSE_UNSUPPORTED, .word = "cannot test"});
}
