/* Each finding of slc_world_check: a world that provokes it, and a sound twin that is left alone.
 */
#include "tests/support/scenes.h"

TestSuite(findings, .timeout = 120);

typedef slc_world *scene_fn(bool faulty);

/* Both layers meet themselves, and each other unless `apart`. */
static slc_world *two_layers(uint32_t second_tree, bool apart) {
    const slc_table_layer layers[] = {{"FIRST", 0}, {"SECOND", second_tree}};
    const slc_table_cell cells[] = {{.a = 0, .b = 0}, {.a = 1, .b = 1}, {.a = 0, .b = 1}};
    slc_rules *rules;
    assert_ok(slc_rules_create_table(
        &(slc_table_rules_desc){layers, 2, .cells = cells, .cell_count = apart ? 2 : 3}, &rules));
    return new_world((slc_world_desc){.rules = rules});
}

/* Spheres two metres apart, in a row. */
static void add_row(slc_world *world, uint32_t count, slc_body_desc desc) {
    desc.shape = new_sphere(0.5f);
    for (uint32_t i = 0; i < count; i++) {
        add_body(world, desc);
        desc.position.x += 2;
    }
    slc_shape_release(desc.shape);
}

static slc_world *with_one_of_each(slc_rules *rules, slc_layer first, slc_layer second) {
    slc_world *world = new_world((slc_world_desc){.rules = rules});
    add_row(world, 2, (slc_body_desc){.layer = first});
    add_row(world, 2, (slc_body_desc){.layer = second});
    return world;
}

static slc_response always(const slc_rule_question *question, void *context) {
    (void)question;
    (void)context;
    return SLC_RESPONSE_BLOCK;
}

static slc_response only_upwards(const slc_rule_question *question, void *context) {
    (void)context;
    return question->layer <= question->other_layer ? SLC_RESPONSE_BLOCK : SLC_RESPONSE_IGNORE;
}

static uint32_t own_tree(const slc_rule_question *question, void *context) {
    (void)context;
    return (uint32_t)question->layer;
}

static bool only_own_tree(const slc_rule_question *question, void *context) {
    (void)context;
    return question->tree == question->layer;
}

static slc_world *custom(slc_custom_rules_desc desc) {
    slc_rules *rules;
    assert_ok(slc_rules_create_custom(&desc, &rules));
    return with_one_of_each(rules, 0, 1);
}

static slc_world *masks(uint32_t included, uint32_t second_mask) {
    slc_rules *rules;
    assert_ok(slc_rules_create_mask(
        &(slc_mask_rules_desc){&(slc_mask_tree){.include = included}, .tree_count = 1}, &rules));
    return with_one_of_each(rules, slc_layer_pack(1, 3), slc_layer_pack(2, second_mask));
}

static slc_world *asymmetric_rule(bool faulty) {
    return custom((slc_custom_rules_desc){.response = faulty ? only_upwards : always});
}

static slc_world *static_with_moving(bool faulty) {
    slc_world *world = two_layers(!faulty, false);
    add_row(world, 600, (slc_body_desc){.motion = SLC_MOTION_STATIC});
    add_row(world, 600, (slc_body_desc){.layer = 1, .position.y = 9});
    return world;
}

static slc_world *intermingled_layers(bool faulty) {
    slc_world *world = two_layers(!faulty, true);
    add_row(world, 600, (slc_body_desc){0});
    add_row(world, 600, (slc_body_desc){.layer = 1, .position.x = 1});
    return world;
}

static slc_world *nearly_empty_tree(bool faulty) {
    slc_world *world = two_layers(faulty, false);
    add_row(world, 600, (slc_body_desc){0});
    add_row(world, 2, (slc_body_desc){.layer = 1});
    return world;
}

static slc_world *tree_filter_hides_pair(bool faulty) {
    return custom(
        (slc_custom_rules_desc){always, own_tree, faulty ? only_own_tree : NULL, .tree_count = 2});
}

static slc_world *one_sided_mask(bool faulty) {
    return masks(3, faulty ? 2 : 3);
}

static slc_world *zero_mask(bool faulty) {
    return masks(3, faulty ? 0 : 3);
}

static slc_world *layer_meets_nothing(bool faulty) {
    const slc_table_cell cells[] = {{.a = 0, .b = 0}, {.a = 0, .b = 1}};
    slc_rules *rules;
    assert_ok(
        slc_rules_create_table(&(slc_table_rules_desc){(slc_table_layer[2]){{0}}, 2, .cells = cells,
                                                       .cell_count = faulty ? 1 : 2},
                               &rules));
    return with_one_of_each(rules, 0, 1);
}

static slc_world *no_tree_includes(bool faulty) {
    return masks(faulty ? 1 : 3, 3);
}

static slc_validation reject_most(const slc_contact_call *call, void *context) {
    (void)context;
    return call->a->pose.position.x < 0 ? SLC_VALIDATE_ACCEPT : SLC_VALIDATE_REJECT;
}

static slc_world *late_rejection(bool faulty) {
    slc_world *world = two_layers(0, false);
    add_row(world, 100, (slc_body_desc){.position.x = faulty ? 0 : -180});
    add_row(world, 100, (slc_body_desc){.layer = 1, .position.x = faulty ? 0 : -180});
    assert_ok(slc_world_set_callbacks(world, &(slc_callbacks_desc){.validate = reject_most}));
    return world;
}

static slc_world *sensor_never_fires(bool faulty) {
    slc_world *world = two_layers(0, faulty);
    add_row(world, 2, (slc_body_desc){0});
    add_row(world, 2,
            (slc_body_desc){.layer = 1, .motion = SLC_MOTION_STATIC, .flags = SLC_BODY_SENSOR});
    return world;
}

static slc_world *sensors_meet_sensors(bool faulty) {
    slc_world *world = two_layers(0, false);
    add_row(world, 100, (slc_body_desc){.flags = SLC_BODY_SENSOR});
    add_row(world, 100, (slc_body_desc){.flags = faulty ? SLC_BODY_SENSOR : 0});
    return world;
}

static slc_world *group_tables_differ(bool faulty) {
    slc_world *world = two_layers(0, false);
    slc_group_table *tables[2];
    for (uint32_t i = 0; i < 2; i++) {
        assert_ok(slc_group_table_create(&(slc_group_table_desc){.subgroup_count = 2}, &tables[i]));
        add_row(world, 1, (slc_body_desc){.group = {1, i, tables[faulty ? i : 0]}});
        slc_group_table_release(tables[i]);
    }
    return world;
}

static slc_world *callback_not_registered(bool faulty) {
    slc_world *world = two_layers(0, false);
    add_row(world, 2,
            (slc_body_desc){.flags = faulty ? SLC_BODY_WANTS_PAIR_HOOK : SLC_BODY_WANTS_LISTENER});
    assert_ok(slc_world_set_callbacks(world, &(slc_callbacks_desc){.validate = reject_most}));
    return world;
}

/* The twin has a body whose position is in its bounds, and one that has since been placed. */
static slc_world *position_without_shape(bool faulty) {
    slc_world *world = two_layers(0, false);
    add_body(world, (slc_body_desc){.position = {0.25f, 0, 0}, .bounds = cube_at(0, 0, 0)});
    const slc_body body = add_body(world, (slc_body_desc){.position = {5, 0, 0}});
    if (!faulty) {
        const slc_bounds bounds = cube_at(5, 0, 0);
        assert_ok(slc_body_set_bounds(world, body, &bounds));
    }
    return world;
}

static scene_fn *const scenes[] = {[SLC_FINDING_ASYMMETRIC_RULE] = asymmetric_rule,
                                   [SLC_FINDING_STATIC_WITH_MOVING] = static_with_moving,
                                   [SLC_FINDING_INTERMINGLED_LAYERS] = intermingled_layers,
                                   [SLC_FINDING_NEARLY_EMPTY_TREE] = nearly_empty_tree,
                                   [SLC_FINDING_TREE_FILTER_HIDES_PAIR] = tree_filter_hides_pair,
                                   [SLC_FINDING_ONE_SIDED_MASK] = one_sided_mask,
                                   [SLC_FINDING_ZERO_MASK] = zero_mask,
                                   [SLC_FINDING_LAYER_MEETS_NOTHING] = layer_meets_nothing,
                                   [SLC_FINDING_NO_TREE_INCLUDES] = no_tree_includes,
                                   [SLC_FINDING_LATE_REJECTION] = late_rejection,
                                   [SLC_FINDING_SENSOR_NEVER_FIRES] = sensor_never_fires,
                                   [SLC_FINDING_SENSORS_MEET_SENSORS] = sensors_meet_sensors,
                                   [SLC_FINDING_GROUP_TABLES_DIFFER] = group_tables_differ,
                                   [SLC_FINDING_CALLBACK_NOT_REGISTERED] = callback_not_registered,
                                   [SLC_FINDING_POSITION_WITHOUT_SHAPE] = position_without_shape};

Test(findings, each_fault_is_found_with_its_cost_and_remedy) {
    for (uint32_t code = 1; code < SLC_COUNT_OF(scenes); code++) {
        slc_world *world = scenes[code](true);
        slc_finding found[4];
        uint32_t count;
        assert_ok(slc_world_step(world));
        assert_ok(slc_world_check(world, found, 4, &count));
        cr_assert(count > 0, "finding %u: %u", code, count);
        cr_assert(count <= 4, "finding %u: %u", code, count);
        for (uint32_t i = 0; i < count; i++) {
            cr_assert_eq(found[i].code, code, "finding %u: %s", code, found[i].text);
            cr_assert(found[i].text[0]);
            cr_assert(found[i].cost[0]);
            cr_assert(found[i].remedy[0]);
            cr_assert(slc_body_is_valid(world, found[i].body));
        }
        slc_world_destroy(world);
    }
}

Test(findings, each_sound_twin_is_left_alone) {
    for (uint32_t code = 1; code < SLC_COUNT_OF(scenes); code++) {
        slc_world *world = scenes[code](false);
        slc_finding found = {0};
        uint32_t count;
        assert_ok(slc_world_step(world));
        assert_ok(slc_world_check(world, &found, 1, &count));
        cr_assert_eq(count, 0, "finding %u: %s", code, found.text);
        slc_world_destroy(world);
    }
}

Test(findings, the_advisor_parts_static_from_moving_and_moves_a_filter_earlier) {
    const struct {
        scene_fn *scene;
        slc_advice_code code;
    } cases[] = {{static_with_moving, SLC_ADVICE_MOVE_LAYER},
                 {intermingled_layers, SLC_ADVICE_MOVE_LAYER},
                 {late_rejection, SLC_ADVICE_FILTER_EARLIER}};
    for (uint32_t i = 0; i < 2 * SLC_COUNT_OF(cases); i++) {
        slc_world *world = cases[i / 2].scene(i % 2);
        slc_advice advice = {0};
        uint32_t count;
        assert_ok(slc_world_step(world));
        assert_ok(slc_world_advise(world, &advice, 1, &count));
        cr_assert(count == i % 2, "case %u: %s", i, advice.text);
        cr_assert((!count || advice.code == cases[i / 2].code), "case %u: %s", i, advice.text);
        slc_world_destroy(world);
    }
}
