/* Every reason why a query can miss a body is named. */
#include "tests/support/scenes.h"

TestSuite(explain_query, .timeout = 60);

static const slc_query ray = {.position = {0, 5, 0}, .direction = {0, -1, 0}, .length = 10};

static void assert_cause(const slc_world *world, slc_query query, slc_body body, slc_cause cause) {
    slc_explanation why;
    slc_hit hits[4];
    slc_query_result found = {.hits = hits, .capacity = 4};
    assert_ok(slc_world_explain_query(world, &query, body, &why));
    assert_ok(slc_world_query(world, &query, &found));
    bool hit = found.blocked && found.block.body.id == body.id;
    for (uint32_t i = 0; i < found.count; i++) {
        hit |= hits[i].body.id == body.id;
    }
    cr_assert(why.cause == cause, "wanted %d, not %d: %s", cause, why.cause, why.text);
    cr_assert(why.text[0], "wanted %d, not %d: %s", cause, why.cause, why.text);
    cr_assert(hit == (why.stage == SLC_STAGE_NONE), "%s", why.text);
    cr_assert(hit == (cause == SLC_CAUSE_NONE), "%s", why.text);
}

static bool refuse(const slc_query_candidate *candidate, void *context) {
    (void)candidate;
    (void)context;
    return false;
}

static slc_response answer(const slc_query_candidate *candidate, void *context) {
    (void)candidate;
    return context ? *(slc_response *)context : SLC_RESPONSE_IGNORE;
}

Test(explain_query, each_field_of_the_filter) {
    slc_rules *rules;
    assert_ok(slc_rules_create_mask(&(slc_mask_rules_desc){0}, &rules));
    slc_world *world = new_world((slc_world_desc){.rules = rules});
    const slc_body body =
        add_shaped(world, (slc_body_desc){new_sphere(1), .layer = slc_layer_pack(1, 1)});
    const slc_layer stranger = slc_layer_pack(2, 2);
    const uint32_t two = 2;
    const struct {
        slc_query_filter filter;
        slc_cause cause;
    } cases[] = {{{0}, SLC_CAUSE_NONE},
                 {{.trees = &two}, SLC_CAUSE_QUERY_TREES},
                 {{.layers = &stranger, .layer_count = 1}, SLC_CAUSE_QUERY_LAYERS},
                 {{.as_layer = &stranger}, SLC_CAUSE_QUERY_AS_LAYER},
                 {{.group_bits = &two}, SLC_CAUSE_QUERY_GROUP_BITS},
                 {{.skip = SLC_SKIP_MOVING}, SLC_CAUSE_QUERY_SKIP},
                 {{.ignore = &body, .ignore_count = 1}, SLC_CAUSE_QUERY_IGNORE},
                 {{.body_filter = refuse}, SLC_CAUSE_QUERY_BODY_FILTER},
                 {{.words = {{1}}}, SLC_CAUSE_QUERY_WORDS},
                 {{.word_rule = SLC_WORDS_CHANNELS}, SLC_CAUSE_QUERY_CHANNELS},
                 {{.pre_filter = answer}, SLC_CAUSE_QUERY_PRE_FILTER},
                 {{.shape_filter = answer}, SLC_CAUSE_QUERY_SHAPE_FILTER},
                 {{.post_filter = answer}, SLC_CAUSE_QUERY_POST_FILTER}};
    slc_query query = ray;
    for (uint32_t i = 0; i < 2 * SLC_COUNT_OF(cases); i++) {
        query.filter = &cases[i % SLC_COUNT_OF(cases)].filter;
        assert_cause(world, query, body, cases[i % SLC_COUNT_OF(cases)].cause);
        assert_ok(i >= SLC_COUNT_OF(cases) ? slc_world_commit(world) : (slc_result){0});
    }
    slc_response touch = SLC_RESPONSE_TOUCH;
    query.filter = &(slc_query_filter){.pre_filter = answer, .context = &touch};
    assert_cause(world, query, body, SLC_CAUSE_NONE);
    query.mode = SLC_QUERY_MODE_ANY;
    assert_cause(world, query, body, SLC_CAUSE_QUERY_NOT_LISTED);
    slc_world_destroy(world);
}

Test(explain_query, each_way_to_miss_a_solid) {
    slc_world *world = new_world((slc_world_desc){0});
    const slc_body body = add_shaped(world, (slc_body_desc){.shape = new_sphere(1)});
    slc_shape *probe = new_sphere(4), *compound;
    const slc_vec3 down = ray.direction;
    assert_cause(world, (slc_query){.position = {3, 5, 0}, .direction = down, .length = 9}, body,
                 SLC_CAUSE_BOUNDS_APART);
    assert_cause(world, (slc_query){.position = {0.9f, 5, 0.9f}, .direction = down, .length = 9},
                 body, SLC_CAUSE_SHAPES_APART);
    assert_cause(world, (slc_query){.position = {0, 5, 0}, .direction = down, .length = 3}, body,
                 SLC_CAUSE_QUERY_TOO_SHORT);
    assert_cause(world, (slc_query){.flags = SLC_QUERY_SKIP_INSIDE, .direction = down}, body,
                 SLC_CAUSE_QUERY_STARTS_INSIDE);
    assert_cause(world,
                 (slc_query){SLC_QUERY_SWEEP, .position = {0, 5, 0}, .direction = {1, 0, 0},
                             .length = 1, .shape = probe},
                 body, SLC_CAUSE_QUERY_MOVES_AWAY);

    const slc_compound_child child = {probe, .flags = SLC_CHILD_SIMULATION_ONLY};
    assert_ok(slc_shape_create_compound(&(slc_compound_desc){&child, .child_count = 1}, &compound));
    assert_cause(world, ray, add_shaped(world, (slc_body_desc){.shape = compound}),
                 SLC_CAUSE_QUERY_SIMULATION_ONLY);
    const slc_body lid = add_cube(world, 0, 3, 0);
    assert_cause(world, ray, body, SLC_CAUSE_QUERY_HIDDEN);
    assert_ok(slc_body_set_flags(world, lid, SLC_BODY_DISABLED, true));
    assert_cause(world, ray, lid, SLC_CAUSE_DISABLED);

    slc_explanation why;
    const slc_position below = {down.x, down.y, down.z};
    assert_ok(slc_bodies_stage_poses(world, &(slc_pose_batch){&body, 1, .positions = &below}));
    assert_ok(slc_world_explain_query(world, &ray, body, &why));
    cr_assert(why.pending);
    cr_assert(strstr(why.text, "staged"));
    slc_shape_release(probe);
    slc_world_destroy(world);
}

static void explain_misses_of_a_surface(slc_narrowphase_fn *narrowphase) {
    slc_world *world = new_world((slc_world_desc){.narrowphase = narrowphase});
    slc_shape *field;
    assert_ok(slc_shape_create_height_field(
        &(slc_height_field_desc){(float[4]){0}, 2, .count_z = 2}, &field));
    const slc_body body = add_shaped(world, (slc_body_desc){field, .position = {-0.3f, 0, -0.6f}});
    assert_cause(world, ray, body, SLC_CAUSE_NONE);
    assert_cause(world, (slc_query){.position.y = -1, .direction.y = 1, .length = 2}, body,
                 SLC_CAUSE_BACK_FACE);
    assert_cause(world, (slc_query){.kind = SLC_QUERY_POINT}, body, SLC_CAUSE_SHAPES_APART);
    assert_cause(world, (slc_query){SLC_QUERY_OVERLAP, .shape = field}, body,
                 SLC_CAUSE_QUERY_UNSUPPORTED);

    slc_shape *ball = new_sphere(0.2f);
    assert_cause(world, (slc_query){SLC_QUERY_COLLIDE, .position.y = -0.1f, .shape = ball}, body,
                 SLC_CAUSE_BACK_FACE);
    const slc_body sunk = add_shaped(world, (slc_body_desc){ball, .position.y = -0.1f});
    slc_explanation why;
    assert_ok(slc_world_step(world));
    assert_ok(slc_world_explain_pair(world, body, sunk, &why));
    cr_assert(why.cause == SLC_CAUSE_BACK_FACE, "%s", why.text);
    cr_assert(strstr(why.text, "winding"), "%s", why.text);
    slc_world_destroy(world);
}

Test(explain_query, each_way_to_miss_a_surface) {
    explain_misses_of_a_surface(NULL);
    explain_misses_of_a_surface(slc_narrowphase_collide);
}

Test(explain_query, a_body_with_a_listed_part_is_not_called_hidden) {
    slc_world *world = new_world((slc_world_desc){0});
    slc_shape *ball = new_sphere(0.5f), *compound;
    const slc_compound_child children[] = {{ball, .position.y = 3, .flags = SLC_CHILD_SENSOR},
                                           {ball, .position.y = -3}};
    assert_ok(
        slc_shape_create_compound(&(slc_compound_desc){children, .child_count = 2}, &compound));
    const slc_body body = add_shaped(world, (slc_body_desc){.shape = compound});
    add_shaped(world, (slc_body_desc){.shape = ball});
    slc_query query = ray;
    query.filter = &(slc_query_filter){.as_layer = &(slc_layer){0}};
    assert_cause(world, query, body, SLC_CAUSE_NONE);
    slc_world_destroy(world);
}
