/* Which bodies a query reaches: past its filter, with its skin, and without their margins. */
#include "tests/support/scenes.h"

TestSuite(reach, .timeout = 60);

static bool is_blocked(const slc_world *world, slc_query_filter filter) {
    const slc_query ray = {
        .filter = &filter, .position.x = -5, .direction = {1, 0, 0}, .length = 9};
    slc_query_result found = {0};
    assert_ok(slc_world_query(world, &ray, &found));
    return found.blocked;
}

Test(reach, ignoring_a_removed_body_does_not_hide_the_next_in_its_slot) {
    slc_world *world = new_world((slc_world_desc){0});
    const slc_body old = add_cube(world, 0, 0, 0);
    assert_ok(slc_body_remove(world, old));
    assert_ok(slc_world_step(world));
    const slc_body next = add_cube(world, 0, 0, 0);
    cr_assert_eq(slc_body_get_slot(next), slc_body_get_slot(old));
    cr_assert(is_blocked(world, (slc_query_filter){.ignore = &old, .ignore_count = 1}));
    cr_assert_not(is_blocked(world, (slc_query_filter){.ignore = &next, .ignore_count = 1}));
    slc_world_destroy(world);
}

Test(reach, each_filter_word_meets_only_the_same_word_of_a_body) {
    for (uint32_t held = 0; held < 4; held++) {
        slc_world *world = new_world((slc_world_desc){0});
        slc_body_desc desc = {.bounds = cube_at(0, 0, 0)};
        desc.words.word[held] = 4;
        add_body(world, desc);
        for (uint32_t asked = 0; asked < 4; asked++) {
            slc_query_filter filter = {0};
            filter.words.word[asked] = 6;
            cr_assert_eq(is_blocked(world, filter), asked == held, "%u and %u", held, asked);
        }
        slc_world_destroy(world);
    }
}

Test(reach, a_sweep_that_ends_within_its_skin_of_a_body_hits_it) {
    slc_world *world = new_world((slc_world_desc){0});
    add_shaped(world, (slc_body_desc){new_box(1, 1, 1), .position.x = 5});
    slc_shape *movers[] = {new_sphere(1),
                           new_compound(&(slc_compound_child){.shape = new_sphere(1)}, 1)};
    for (uint32_t i = 0; i < 2; i++) {
        const slc_query sweep = {SLC_QUERY_SWEEP, .direction = {1, 0, 0}, .length = 2.6f,
                                 .shape = movers[i], .skin = 0.5f};
        slc_query_result found = {0};
        assert_ok(slc_world_query(world, &sweep, &found));
        cr_assert(found.blocked, "mover %u", i);
        cr_assert_float_eq(found.block.distance, 2.5f, SLC_DEFAULT_TOLERANCE);
        slc_shape_release(movers[i]);
    }
    slc_world_destroy(world);
}

Test(reach, a_list_of_bodies_leaves_out_those_that_only_their_margins_bring_near) {
    slc_world *world = new_world((slc_world_desc){.margin = 1});
    add_shaped(world, (slc_body_desc){.shape = new_sphere(1)});
    assert_ok(slc_world_step(world));
    slc_body listed;
    cr_assert_eq(count_in(world, cube_at(1.6f, 0, 0), &listed, 1), 0);
    cr_assert_eq(count_in(world, cube_at(1.4f, 0, 0), &listed, 1), 1);
    slc_world_destroy(world);
}
