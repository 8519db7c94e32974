/* What a manifold holds, for every pair of shapes, and what it keeps from step to step. */
#include "fixture.h"

TestSuite(manifolds, .timeout = 120);

static bool is_ground(slc_shape_type type) {
    return type == SLC_SHAPE_PLANE || type == SLC_SHAPE_MESH || type == SLC_SHAPE_HEIGHT_FIELD;
}

static void check_resting_pair(slc_shape_type below, slc_shape_type above, bool below_first) {
    slc_world *world = make_world(0);
    slc_body_desc descs[] = {
        {.shape = make_shape(below),
         .position = as_position(is_ground(below) ? v3(-3.3f, 0, -4.4f) : v3(0, 0, 0))},
        {.shape = make_shape(above), .position.y = 0.98f}};
    slc_body first = add(world, descs[!below_first]), second = add(world, descs[below_first]);
    assert_step(world, 1, 0);
    const slc_manifold *manifold = only_manifold(world);
    float up = below_first ? 1 : -1;
    cr_assert(manifold->normal.y * up > 0.9999f, "types %d and %d", below, above);
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        const slc_contact_point *point = &manifold->points[i];
        assert_near(point->distance, -0.02f, 1e-4f);
        assert_near(point->on_a.y, 0.49f + 0.01f * up, 1e-4f);
        assert_near(point->on_b.y, 0.49f - 0.01f * up, 1e-4f);
        cr_assert((point->triangle != SLC_NO_INDEX) ==
                  (is_ground(below) && below != SLC_SHAPE_PLANE));
    }
    move(world, below_first ? second : first, 0, 1.002f, 0);
    assert_step(world, 0, 1);
    slc_world_destroy(world);
}

Test(manifolds, every_supported_pair_rests_in_both_orders) {
    for (slc_shape_type below = SLC_SHAPE_SPHERE; below <= SLC_SHAPE_COMPOUND; below++) {
        for (slc_shape_type above = SLC_SHAPE_SPHERE; above <= SLC_SHAPE_COMPOUND; above++) {
            if (!is_ground(above)) {
                check_resting_pair(below, above, true);
                check_resting_pair(below, above, false);
            }
        }
    }
}

static slc_shape *make_flush_boxes(void) {
    return new_compound(
        (slc_compound_child[]){{.shape = new_box(1, 0.5f, 2), .position = {1, -0.5f, 2}},
                               {.shape = new_box(1, 0.5f, 2), .position = {3, -0.5f, 2}}},
        2);
}

static float least_upward_normal(const slc_world *world) {
    slc_contact_list contacts = slc_world_get_contacts(world);
    cr_assert(contacts.count == 1);
    float least = 1;
    for (uint32_t m = 0; m < contacts.items->manifold_count; m++) {
        least = min_f(least, contacts.items->manifolds[m].normal.y);
    }
    return least;
}

Test(manifolds, c3_inner_edges_give_no_ghost_normals_and_a_ledge_gives_real_ones) {
    const float cosine_of_a_tenth_degree = 0.99999847f;
    slc_shape *floors[] = {make_ground(SLC_SHAPE_MESH, 4, 1),
                           make_ground(SLC_SHAPE_MESH, 80, 0.05f),
                           make_ground(SLC_SHAPE_HEIGHT_FIELD, 4, 1), make_flush_boxes()};
    for (uint32_t floor = 0; floor < SLC_COUNT_OF(floors); floor++) {
        for (uint32_t variant = 0; variant < 6; variant++) {
            slc_world *world = make_world(0);
            slc_shape_type type = (slc_shape_type)(variant / 2);
            slc_body_desc descs[] = {{.shape = floors[floor]}, {.shape = make_shape(type)}};
            slc_shape_retain(floors[floor]);
            bool floor_first = variant & 1;
            slc_body first = add(world, descs[!floor_first]);
            slc_body second = add(world, descs[floor_first]);
            slc_body slider = floor_first ? second : first;
            for (uint32_t i = 0; i <= 400; i++) {
                move(world, slider, 1 + 0.005f * (float)i, 0.49f, 1.5f + 0.002f * (float)i);
                assert_ok(slc_world_step(world));
                const slc_contact *contact = contact_of(world, first, second);
                cr_assert(contact);
                for (uint32_t m = 0; m < contact->manifold_count; m++) {
                    float up = contact->manifolds[m].normal.y * (floor_first ? 1.0f : -1.0f);
                    cr_assert(up >= cosine_of_a_tenth_degree, "floor %u, variant %u, step %u: %g",
                              floor, variant, i, (double)up);
                }
            }
            if (type == SLC_SHAPE_SPHERE && floor_first) {
                move(world, slider, 4.27f, 0.36f, 2.2f);
                assert_ok(slc_world_step(world));
                assert_near(least_upward_normal(world), 0.8f, 1e-3f);
            }
            slc_world_destroy(world);
        }
        slc_shape_release(floors[floor]);
    }
}

Test(manifolds, the_later_combine_rule_wins) {
    static const float frictions[] = {0.5f, 0.2f, 0.16f, 0.8f, 0.4f};
    static const float restitutions[] = {0.5f, 0.1f, 0.09f, 0.9f, 0.3f};
    for (slc_combine a = SLC_COMBINE_AVERAGE; a <= SLC_COMBINE_GEOMETRIC_MEAN; a++) {
        for (slc_combine b = SLC_COMBINE_AVERAGE; b <= SLC_COMBINE_GEOMETRIC_MEAN; b++) {
            slc_world *world = make_world(0);
            add(world, (slc_body_desc){.shape = new_sphere(1), .surface = {0.2f, 0.9f, a, a}});
            add(world, (slc_body_desc){.shape = new_sphere(1), .surface = {0.8f, 0.1f, b, 0}});
            assert_step(world, 1, 0);
            assert_near(only_manifold(world)->friction, frictions[a > b ? a : b], 1e-6f);
            assert_near(only_manifold(world)->restitution, restitutions[a], 1e-6f);
            slc_world_destroy(world);
        }
    }
}

Test(manifolds, friction_dominance_and_solver_bits_follow_the_bodies) {
    slc_world *world = make_world(0);
    slc_body a = add(world, (slc_body_desc){.shape = new_sphere(1)});
    slc_body b = add(world, (slc_body_desc){.shape = new_sphere(1), .motion = SLC_MOTION_STATIC});
    assert_step(world, 1, 0);
    cr_assert(only_manifold(world)->friction == 0.5f);
    cr_assert(only_manifold(world)->dominance == -128);

    slc_body_desc desc = {
        .surface.friction = SLC_EXACTLY_ZERO, .dominance = -128, .solver_bits = {1, 2}};
    uint32_t fields = SLC_FIELD_SURFACE | SLC_FIELD_DOMINANCE | SLC_FIELD_SOLVER_BITS;
    assert_ok(slc_body_change(world, a, fields, &desc));
    assert_step(world, 0, 0);
    cr_assert(only_manifold(world)->friction == 0.25f);
    cr_assert(only_manifold(world)->dominance == -256);
    cr_assert(only_manifold(world)->response == SLC_RESPONSE_BLOCK);

    assert_ok(slc_body_change(world, b, fields | SLC_FIELD_MOTION, &desc));
    for (uint32_t i = 0; i < 2; i++) {
        move(world, a, 0.1f * (float)i, 0, 0);
        assert_step(world, 0, 0);
        cr_assert(only_manifold(world)->friction == 0);
        cr_assert(only_manifold(world)->dominance == 0);
        cr_assert(only_manifold(world)->response == SLC_RESPONSE_TOUCH);
    }
    slc_world_destroy(world);
}

Test(manifolds, a_layer_cell_of_touch_is_not_for_the_solver) {
    slc_rules *rules;
    slc_table_rules_desc table = {.layers = (slc_table_layer[2]){{0}},
                                  .layer_count = 2,
                                  .cells = &(slc_table_cell){0, 1, SLC_RESPONSE_TOUCH},
                                  .cell_count = 1};
    assert_ok(slc_rules_create_table(&table, &rules));
    slc_world *world;
    assert_ok(slc_world_create(&(slc_world_desc){.rules = rules}, &world));
    add(world, (slc_body_desc){.shape = new_sphere(1)});
    add(world, (slc_body_desc){.shape = new_sphere(1), .layer = 1});
    assert_step(world, 1, 0);
    cr_assert(only_manifold(world)->response == SLC_RESPONSE_TOUCH);
    slc_rules_release(rules);
    slc_world_destroy(world);
}

static void mark_points(const slc_manifold *manifold, slc_position centre) {
    cr_assert(manifold->point_count == 4);
    for (uint32_t i = 0; i < 4; i++) {
        slc_contact_point *point = &manifold->points[i];
        cr_assert(point->flags == SLC_POINT_NEW);
        cr_assert(point->warm_start[3] == 0);
        point->warm_start[0] = position_offset(centre, point->on_b).x;
        point->warm_start[3] = position_offset(centre, point->on_b).z;
    }
}

static void check_marks(const slc_manifold *manifold, slc_position centre) {
    cr_assert(manifold->point_count == 4);
    for (uint32_t i = 0; i < 4; i++) {
        const slc_contact_point *point = &manifold->points[i];
        cr_assert(point->flags == 0);
        assert_near(point->warm_start[0], point->on_b.x - centre.x, 1e-3f);
        assert_near(point->warm_start[3], point->on_b.z - centre.z, 1e-3f);
    }
}

Test(manifolds, warm_starts_follow_their_corners_until_the_shape_changes) {
    slc_world *world = make_world(0);
    add(world, (slc_body_desc){.shape = new_box(10, 0.5f, 10)});
    slc_position at = {0, 0.99f, 0};
    slc_body crate =
        add(world, (slc_body_desc){.shape = make_shape(SLC_SHAPE_BOX), .position = at});
    assert_step(world, 1, 0);
    mark_points(only_manifold(world), at);
    for (uint32_t i = 0; i < 20; i++) {
        bool moves = i % 5 < 2;
        at.x += moves ? 0.3f : 0;
        move(world, crate, at.x, at.y, at.z);
        assert_step(world, 0, 0);
        check_marks(only_manifold(world), at);
        cr_assert(!(slc_world_get_contacts(world).items->flags & SLC_CONTACT_UNCHANGED) == moves);
    }

    assert_ok(slc_world_shift_origin(world, (slc_position){64, 0, -32}));
    at = position_add(at, v3(-64, 0, 32));
    check_marks(only_manifold(world), at);
    assert_step(world, 0, 0);
    check_marks(only_manifold(world), at);

    slc_body_desc desc = {.shape = make_shape(SLC_SHAPE_BOX)};
    assert_ok(slc_body_change(world, crate, SLC_FIELD_SHAPE, &desc));
    assert_step(world, 0, 0);
    mark_points(only_manifold(world), at);
    slc_shape_release(desc.shape);
    slc_world_destroy(world);
}

/* A narrow phase of the host's own, which emits whatever it is handed. */
static void emit_script(const slc_narrowphase_batch *batch, void *context) {
    const slc_raw_manifold *script = context;
    batch->emit(batch, script->material_a, script);
}

Test(manifolds, points_are_matched_by_feature_then_by_place_and_each_only_once) {
    slc_raw_manifold script = {.normal.y = 1, .point_count = 3};
    slc_world *world;
    slc_world_desc desc = {.narrowphase = emit_script, .narrowphase_context = &script};
    assert_ok(slc_world_create(&desc, &world));
    add(world, (slc_body_desc){.shape = new_sphere(1)});
    add(world, (slc_body_desc){.shape = new_sphere(1), .flags = SLC_BODY_CALLBACKS_EVERY_STEP});
    for (uint32_t i = 0; i < 3; i++) {
        script.points[i] = (slc_raw_point){.on_a.x = (float)i, .feature = i};
    }
    assert_step(world, 1, 0);
    for (uint32_t i = 0; i < 3; i++) {
        only_manifold(world)->points[i].warm_start[1] = 10 + (float)i;
    }
    script.point_count = 4;
    script.points[0] = (slc_raw_point){.on_a.x = 2, .feature = 7};
    script.points[1] = (slc_raw_point){.on_a.x = 9, .feature = 2};
    script.points[2] = (slc_raw_point){.on_a.x = 1.015f, .feature = 8};
    script.points[3] = (slc_raw_point){.on_a.x = 0.03f, .feature = 0, .triangle = 1};
    assert_step(world, 0, 0);
    static const float wanted[] = {0, 12, 11, 0};
    for (uint32_t i = 0; i < 4; i++) {
        const slc_contact_point *point = &only_manifold(world)->points[i];
        cr_assert(point->warm_start[1] == wanted[i]);
        cr_assert((point->flags != 0) == (wanted[i] == 0));
    }

    script.point_count = 5;
    assert_code(slc_world_step(world), SLC_ERROR_OUT_OF_RANGE);
    script = (slc_raw_manifold){.point_count = 1, .material_a = 1};
    assert_code(slc_world_step(world), SLC_ERROR_OUT_OF_RANGE);
    cr_assert(only_manifold(world)->points[1].warm_start[1] == 12);
    slc_world_destroy(world);
}

Test(manifolds, a_huge_compound_has_a_manifold_for_each_child_in_order) {
    enum {
        COUNT = 900
    };
    static slc_compound_child children[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t place = i * 7 % COUNT, row = place / 30;
        children[i] = (slc_compound_child){.shape = new_sphere(0.2f),
                                           .position = {(float)(place % 30), 0, (float)row},
                                           .material = i + 1};
    }
    slc_world *world = make_world(0);
    add(world, (slc_body_desc){.shape = make_shape(SLC_SHAPE_PLANE)});
    slc_body raft = add(world, (slc_body_desc){.shape = new_compound(children, COUNT)});
    for (uint32_t step = 0; step < 6; step++) {
        move(world, raft, (float)min_u32(step, 2), 0.6f, 0);
        assert_step(world, step == 0 ? 1 : 0, 0);
        const slc_contact *contact = slc_world_get_contacts(world).items;
        cr_assert(contact->manifold_count == COUNT);
        for (uint32_t i = 0; i < COUNT; i++) {
            const slc_manifold *manifold = &contact->manifolds[i];
            cr_assert(manifold->sub_shape_b == i + 1);
            cr_assert(manifold->material_b == i + 1);
            cr_assert(manifold->points[0].warm_start[2] == (float)(step * i));
            manifold->points[0].warm_start[2] += (float)i;
        }
    }
    slc_world_destroy(world);
}

Test(manifolds, lookups_refuse_bad_arguments) {
    slc_world *world = make_world(0);
    slc_body a = add(world, (slc_body_desc){.shape = new_sphere(1)});
    slc_body b = add(world, (slc_body_desc){.shape = new_sphere(1)});
    cr_assert(!contact_of(world, a, b));
    assert_step(world, 1, 0);
    cr_assert(!contact_of(world, a, a));
    assert_ok(slc_body_remove(world, b));
    const slc_contact *contact;
    uint32_t count;
    assert_code(slc_world_find_contact(world, a, b, &contact), SLC_ERROR_BAD_HANDLE);
    assert_code(slc_world_find_contact(world, (slc_body){0}, a, &contact), SLC_ERROR_BAD_HANDLE);
    assert_code(slc_world_find_contact(world, a, a, NULL), SLC_ERROR_INVALID_ARGUMENT);
    assert_code(slc_body_get_contacts(world, b, &contact, 1, &count), SLC_ERROR_BAD_HANDLE);
    assert_code(slc_body_get_contacts(world, a, NULL, 1, &count), SLC_ERROR_INVALID_ARGUMENT);
    assert_code(slc_world_set_callbacks(world, &(slc_callbacks_desc){.flagged_only = 1}),
                SLC_ERROR_INVALID_ARGUMENT);
    slc_world_destroy(world);
}
