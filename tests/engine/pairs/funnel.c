/* The first three stages of the funnel, case by case. */
#include "tests/support/scenes.h"

TestSuite(funnel, .timeout = 120);

/* Layer i is in tree i. Bit b of meets[a] says that they block. */
static slc_rules *new_table(uint32_t count, const uint32_t *meets) {
    slc_table_layer layers[4];
    slc_response stances[16];
    for (uint32_t i = 0; i < count * count; i++) {
        layers[i % count] = (slc_table_layer){.tree = i % count};
        stances[i] = meets[i / count] >> i % count & 1 ? SLC_RESPONSE_BLOCK : SLC_RESPONSE_IGNORE;
    }
    slc_rules *rules = NULL;
    assert_ok(
        slc_rules_create_table(&(slc_table_rules_desc){layers, count, .stances = stances}, &rules));
    return rules;
}

static slc_rules *new_masks(bool either_way) {
    slc_rules *rules = NULL;
    assert_ok(slc_rules_create_mask(&(slc_mask_rules_desc){.either_way = either_way}, &rules));
    return rules;
}

static void assert_filtered_and_back(slc_world *world, slc_body body, uint32_t field,
                                     slc_body_desc apart, slc_body_desc together) {
    assert_ok(slc_body_change(world, body, field, &apart));
    assert_step(world, 0, 0, 1);
    cr_assert_eq(slc_world_get_pair_events(world).ended->reason, SLC_END_FILTERED);
    assert_ok(slc_body_change(world, body, field, &together));
    assert_step(world, 1, 1, 0);
}

Test(funnel, f1_a_change_of_filter_ends_and_begins_a_still_pair) {
    slc_world *world = new_world((slc_world_desc){.rules = new_table(2, (uint32_t[]){1, 0})});
    const slc_body body = add_cube(world, 0, 0, 0);
    add_body(world, (slc_body_desc){.group.id = 7});
    assert_step(world, 1, 1, 0);
    const slc_body_desc usual = {0};
    assert_filtered_and_back(world, body, SLC_FIELD_LAYER, (slc_body_desc){.layer = 1}, usual);
    assert_filtered_and_back(world, body, SLC_FIELD_GROUP, (slc_body_desc){.group.id = 7}, usual);
    slc_rules *rules[] = {new_table(1, (uint32_t[]){0}), new_masks(false)};
    for (uint32_t meet = 0; meet < 2; meet++) {
        assert_ok(slc_world_set_rules(world, rules[meet]));
        assert_step(world, meet, meet, 1 - meet);
    }
    assert_filtered_and_back(world, body, SLC_FIELD_LAYER,
                             (slc_body_desc){.layer = slc_layer_pack(1, 0)}, usual);
    const slc_body stranger = add_body(world, (slc_body_desc){.layer = slc_layer_pack(5, 0)});
    const slc_result refused = slc_world_set_rules(world, rules[0]);
    cr_assert(refused.code == SLC_ERROR_OUT_OF_RANGE);
    cr_assert(refused.index == slc_body_get_slot(stranger));
    assert_step(world, 1, 0, 0);
    slc_rules_release(rules[0]);
    slc_rules_release(rules[1]);
    slc_world_destroy(world);
}

Test(funnel, f2_every_mix_of_motion_and_sensor_in_both_orders) {
    /* Dynamic, kinematic and static solids, then the same as sensors. */
    static const char *const meets[6] = {"111111", "100111", "100110",
                                         "111111", "111111", "110110"};
    for (uint32_t mix = 0; mix < 36; mix++) {
        slc_world *world = new_world((slc_world_desc){0});
        const uint32_t kinds[2] = {mix / 6, mix % 6};
        for (uint32_t i = 0; i < 2; i++) {
            add_shaped(world, (slc_body_desc){new_sphere(1), .motion = (slc_motion)(kinds[i] % 3),
                                              .flags = kinds[i] / 3 ? SLC_BODY_SENSOR : 0});
        }
        const uint32_t pairs = meets[kinds[0]][kinds[1]] == '1';
        assert_step(world, pairs, pairs, 0);
        const slc_contact_list contacts = slc_world_get_contacts(world);
        cr_assert_eq(contacts.count, pairs);
        cr_assert(!pairs ||
                  (contacts.items->flags == SLC_CONTACT_BLOCKS) == (kinds[0] < 3 && kinds[1] < 3));
        slc_world_destroy(world);
    }
}

Test(funnel, f3_exclusions_are_counted_and_not_transitive) {
    slc_world *world = new_world((slc_world_desc){0});
    const slc_body a = add_cube(world, 0, 0, 0), b = add_cube(world, 0, 0, 0);
    const slc_body c = add_cube(world, 0, 0, 0);
    assert_ok(slc_exclusion_add(world, a, b));
    assert_ok(slc_exclusion_add(world, b, a));
    assert_ok(slc_exclusion_add(world, b, c));
    assert_step(world, 1, 1, 0);
    cr_assert(slc_world_get_pairs(world).items->a.id == a.id);
    cr_assert(slc_world_get_pairs(world).items->b.id == c.id);
    const slc_stage_statistics instance = statistics_of(world).stages[SLC_STAGE_INSTANCE];
    cr_assert(instance.in == 3);
    cr_assert(instance.rejected == 2);
    assert_ok(slc_exclusion_remove(world, a, b));
    assert_step(world, 1, 0, 0);
    assert_ok(slc_exclusion_remove(world, a, b));
    assert_step(world, 2, 1, 0);
    assert_code(slc_exclusion_remove(world, a, b), SLC_ERROR_INVALID_ARGUMENT);
    assert_code(slc_exclusion_add(world, a, a), SLC_ERROR_INVALID_ARGUMENT);
    slc_world_destroy(world);
}

static uint32_t pairs_of(bool either_way, slc_layer first, slc_layer second) {
    slc_world *world = new_world((slc_world_desc){.rules = new_masks(either_way)});
    add_body(world, (slc_body_desc){.layer = first});
    add_body(world, (slc_body_desc){.layer = second});
    assert_ok(slc_world_step(world));
    const uint32_t pairs = slc_world_get_pairs(world).count;
    slc_world_destroy(world);
    return pairs;
}

Test(funnel, a_layer_packed_from_no_bits_meets_nothing_and_one_left_at_zero_everything) {
    const slc_layer off = slc_layer_pack(0, 0), other = slc_layer_pack(2, 2);
    cr_assert(pairs_of(true, off, other) == 0);
    cr_assert(pairs_of(true, off, 0) == 0);
    cr_assert(pairs_of(false, 0, other) == 1);
}

Test(funnel, f4_mask_bits_do_not_alias_and_one_side_is_not_enough) {
    static const uint32_t bits[] = {1u << 0, 1u << 15, 1u << 16, 1u << 31};
    for (uint32_t i = 0; i < 16; i++) {
        const slc_layer a = slc_layer_pack(bits[i / 4], bits[i / 4]);
        const slc_layer b = slc_layer_pack(bits[i % 4], bits[i % 4]);
        const slc_layer open = slc_layer_pack(bits[i / 4], UINT32_MAX);
        const uint32_t same = i / 4 == i % 4;
        cr_assert(pairs_of(false, a, b) == same);
        cr_assert(pairs_of(true, a, b) == same);
        cr_assert(pairs_of(false, open, b) == same);
        cr_assert(pairs_of(false, b, open) == same);
        cr_assert(pairs_of(true, open, b) == 1);
        cr_assert(pairs_of(true, b, open) == 1);
    }
    slc_world *world = new_world((slc_world_desc){.rules = new_masks(false)});
    add_body(world, (slc_body_desc){.layer = slc_layer_pack(bits[3], 0)});
    for (uint32_t i = 0; i < 4; i++) {
        slc_query_result found = {0};
        const slc_query point = {SLC_QUERY_POINT, SLC_QUERY_MODE_ANY,
                                 &(slc_query_filter){.group_bits = &bits[i]}, .flags = 0};
        assert_ok(slc_world_query(world, &point, &found));
        cr_assert_eq(found.blocked, i == 3);
    }
    slc_world_destroy(world);
}

Test(funnel, f5_a_heap_that_meets_only_the_floor_costs_only_its_pairs) {
    for (uint32_t variant = 0; variant < 4; variant++) {
        const bool masks = variant & 1, shares_the_floors_tree = variant & 2;
        slc_rules *rules = masks ? new_masks(false) : new_table(2, (uint32_t[]){2, 1}), *mapped;
        const slc_layer floor = masks ? slc_layer_pack(1, 2) : 0,
                        heap = masks ? slc_layer_pack(2, 1) : 1;
        assert_ok(slc_rules_create_remapped(rules, &(slc_layer_tree){heap, !shares_the_floors_tree},
                                            1, &mapped));
        slc_rules_release(rules);
        slc_world *world = new_world((slc_world_desc){.rules = mapped});
        for (uint32_t i = 0; i <= 3000; i++) {
            add_body(world, (slc_body_desc){.bounds = cube_at(0, 0, 0),
                                            .layer = i == 1500 ? floor : heap});
        }
        assert_step(world, 3000, 3000, 0);
        cr_assert_lt(statistics_of(world).node_tests, 2 * 3000);
        slc_world_destroy(world);
    }
}

Test(funnel, thousands_of_layers_come_and_go_and_the_pairs_stay_right) {
    slc_world *world = new_world((slc_world_desc){.rules = new_masks(false)});
    add_body(world, (slc_body_desc){.layer = slc_layer_pack(1, 1)});
    const slc_body body = add_body(world, (slc_body_desc){.layer = slc_layer_pack(2, 2)});
    for (uint32_t i = 3; i < 4400; i++) {
        assert_ok(slc_body_change(world, body, SLC_FIELD_LAYER,
                                  &(slc_body_desc){.layer = slc_layer_pack(i, 1)}));
        assert_step(world, i % 2, i % 2, 1 - i % 2);
    }
    slc_world_destroy(world);
}

Test(funnel, an_origin_shift_keeps_contacts_and_raises_no_event) {
    slc_world *world = new_world((slc_world_desc){0});
    add_shaped(world, (slc_body_desc){new_sphere(1), .position = {5000, 0, 0}});
    const slc_body body =
        add_shaped(world, (slc_body_desc){new_sphere(1), .position = {5001.5f, 0, 0}});
    assert_step(world, 1, 1, 0);
    slc_world_get_contacts(world).items->manifolds->points->warm_start[0] = 42;
    assert_ok(slc_world_shift_origin(world, (slc_position){5000, 0, 0}));
    for (uint32_t round = 0; round < 2; round++) {
        assert_step(world, 1, 0, 0);
        const slc_contact_point *point = slc_world_get_contacts(world).items->manifolds->points;
        cr_assert(point->on_a.x == 1);
        cr_assert(point->warm_start[0] == 42);
        cr_assert_eq(slc_world_get_contact_events(world).began_count, 0);
        assert_ok(slc_body_refilter(world, body));
    }
    double origin[3];
    assert_ok(slc_world_get_origin(world, origin));
    cr_assert(origin[0] == 5000);
    cr_assert(origin[1] == 0);
    slc_world_destroy(world);
}

Test(funnel, still_boxes_that_a_shift_rounds_together_are_no_pair) {
    slc_world *world = new_world((slc_world_desc){0});
    add_cube(world, 0, 0, 0);
    add_cube(world, 1.01f, 0, 0);
    const slc_body movers[2] = {add_cube(world, 0, 4, 0), add_cube(world, 0, 8, 0)};
    assert_step(world, 0, 0, 0);
    assert_ok(slc_world_shift_origin(world, (slc_position){0x1p19f, 0, 0}));
    const slc_bounds boxes[2] = {cube_at(0, 4, 0), cube_at(0, 8, 0)};
    assert_ok(slc_bodies_stage_bounds(world, &(slc_bounds_batch){movers, 2, .bounds = boxes}));
    assert_step(world, 0, 0, 0);
    slc_world_destroy(world);
}
