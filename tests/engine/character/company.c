/* Things that move, things that let a character through, and other characters. */
#include "tests/engine/character/fixture.h"

TestSuite(company, .timeout = 60);

static slc_body add_slab(slc_world *world, slc_vec3 top) {
    return add_shaped(world,
                      (slc_body_desc){box_of(3, 0.1f, 3), place_at(v3(top.x, top.y - 0.1f, top.z)),
                                      .motion = SLC_MOTION_KINEMATIC});
}

static void put(slc_world *world, slc_body body, slc_vec3 at, slc_quat rotation) {
    assert_ok(slc_body_set_pose(world, body, &(slc_pose){place_at(at), rotation}));
}

Test(company, it_rides_a_platform_that_swings_and_turns_at_any_speed) {
    for (figure_kind figure = 0; figure < FIGURE_COUNT; figure++) {
        for (uint32_t fast = 0; fast < 2; fast++) {
            slc_world *world = new_world((slc_world_desc){0});
            const slc_body slab = add_slab(world, v3(0, 0.1f, 0));
            walker hero = walker_create(world, figure, v3(2, 0.1f, 0));
            walker_step(&hero, v3_splat(0));
            for (uint32_t frame = 1; frame <= 200; frame++) {
                const float time = (float)frame * (fast ? 0.3f : 0.02f);
                const slc_vec3 centre = v3(5 * sinf(time), 4 * sinf(2 * time), time);
                const slc_quat turn = turn_about(v3(0, 1, 0), time);
                put(world, slab, centre, turn);
                const slc_vec3 moved = walker_step(&hero, v3_splat(0));
                cr_assert_eq(hero.last.ground.id, slab.id);
                const slc_vec3 expected = v3_add(centre, rotated(turn, v3(2, 0.1f, 0)));
                cr_assert_lt(distance_between(walker_feet(&hero), expected), 1e-3f);
                cr_assert_lt(distance_between(moved, hero.last.carried), 1e-3f);
                cr_assert_float_eq(hero.last.turned.y, sinf(fast ? 0.15f : 0.01f), 1e-5f);
            }
            walker_destroy(&hero);
        }
    }
}

Test(company, a_wall_wipes_it_off_a_platform) {
    const brick wall = brick_between(v3(2, 1.2f, -9), v3(2.01f, 5, 9));
    slc_world *world = world_of(BUILD_MESH, &wall, 1);
    const slc_body slab = add_slab(world, v3(0, 1, 0));
    walker hero = walker_create(world, FIGURE_CAPSULE, v3(0, 1, 0));
    for (uint32_t frame = 0; frame < 120; frame++) {
        put(world, slab, v3((float)frame * 0.5f, 0.9f, 0), (slc_quat){0});
        walker_step(&hero, v3_splat(0));
    }
    cr_assert_lt(distance_between(walker_feet(&hero), v3(1.6f - SKIN, 0, 0)), 1e-3f);
    walker_destroy(&hero);
}

Test(company, a_press_pushes_it_to_a_wall_but_not_through) {
    const brick wall = brick_between(v3(2, 0, -9), v3(2.01f, 5, 9));
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        slc_world *world = world_of(build, &wall, 1);
        const slc_body press = add_shaped(world, (slc_body_desc){.shape = box_of(5, 9, 9)});
        walker hero = walker_create(world, figure, v3(0, 0, 0));
        for (uint32_t frame = 0; frame < 44; frame++) {
            const float face = (float)frame * 0.05f - 0.52f;
            put(world, press, v3(face - 5, 0, 0), (slc_quat){0});
            walker_step(&hero, v3_splat(0));
            cr_assert_eq(hero.last.crushed, face > 1.2f, "%u %u %u", figure, build, frame);
            cr_assert_lt(walker_feet(&hero).x, 1.6f);
            cr_assert_gt(walker_feet(&hero).x, min_f(face, 1.15f) + 0.4f);
            cr_assert_float_eq(walker_feet(&hero).y, 0, 1e-3f);
        }
        walker_destroy(&hero);
    }
}

Test(company, a_one_way_platform_holds_it_only_from_above) {
    const brick shelf = brick_between(v3(-2, 1, -2), v3(2, 1.3f, 2));
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        slc_world *world = world_of(build, NULL, 0);
        const slc_body body = add_bricks(world, build, &shelf, 1, (slc_pose){0});
        const slc_one_way_desc one_way = {.platform = body};
        walker hero = walker_create(world, figure, v3(-3, 0, 0));
        hero.desc.one_ways = &one_way;
        hero.desc.one_way_count = 1;
        walker_run(&hero, v3(3, 0, 0), 60);
        cr_assert_lt(distance_between(walker_feet(&hero), v3(0, 0, 0)), 1e-3f);

        for (uint32_t high = 0; high < 2; high++) {
            hero.rise = high ? 6 : 4;
            walker_run(&hero, v3_splat(0), 90);
            cr_assert_float_eq(walker_feet(&hero).y, high ? 1.3f : 0, 1e-3f, "%u %u", figure,
                               build);
        }
        hero.desc.filter = &(slc_query_filter){.ignore = &one_way.platform, .ignore_count = 1};
        walker_run(&hero, v3_splat(0), 20);
        hero.desc.filter = NULL;
        walker_run(&hero, v3_splat(0), 60);
        cr_assert_float_eq(walker_feet(&hero).y, 0, 1e-3f);
        walker_destroy(&hero);
    }
}

/* ---- Filters ---- */

enum {
    GLASS = 7
};

static slc_response pass_glass(const slc_query_candidate *candidate, void *context) {
    (void)context;
    const bool is_glass =
        candidate->hit ? candidate->hit->material == GLASS : candidate->sub_shape == 1;
    return is_glass ? SLC_RESPONSE_TOUCH : SLC_RESPONSE_DEFAULT;
}

Test(company, only_what_blocks_is_in_its_way) {
    const slc_query_filter filters[] = {{.skip = 0},
                                        {.shape_filter = pass_glass},
                                        {.post_filter = pass_glass},
                                        {.words = {{1}}},
                                        {.skip = SLC_SKIP_DYNAMIC}};
    const float stops[] = {2, 4, 4, 4, 6};
    for (uint32_t i = 0; i < SLC_COUNT_OF(filters); i++) {
        slc_world *world = new_world((slc_world_desc){0});
        const slc_compound_child panes[] = {
            {box_of(0.5f, 5, 5), {2.5f, 0, 0}, .words = {{2}}, .material = GLASS},
            {box_of(0.5f, 5, 5), .position = {4.5f, 0, 0}},
            {box_of(0.1f, 5, 5), {1, 0, 0}, .flags = SLC_CHILD_SENSOR},
            {box_of(0.1f, 5, 5), {1, 0, 0}, .flags = SLC_CHILD_SIMULATION_ONLY}};
        add_shaped(world, (slc_body_desc){new_compound(panes, 4), .words = {{1}}});
        add_shaped(world,
                   (slc_body_desc){box_of(1, 5, 5), .flags = SLC_BODY_SENSOR, .words = {{1}}});
        add_body(world, (slc_body_desc){.bounds = {{6, -1e9f, -1e9f}, {1e9f, 1e9f, 1e9f}},
                                        .motion = SLC_MOTION_STATIC});
        walker hero = walker_create(world, FIGURE_CAPSULE, v3(0, 0, 0));
        hero.desc.filter = &filters[i];
        walker_step(&hero, v3(600, 0, 0));
        cr_assert_float_eq(walker_feet(&hero).x, stops[i] - 0.4f - SKIN, 1e-3f, "%u", i);
        walker_destroy(&hero);
    }
}

/* ---- Other characters ---- */

#define CROWD 24u

typedef struct crowd {
    slc_world *world;
    slc_shape *capsule;
    slc_character_desc descs[CROWD];
    slc_character_result results[CROWD];
    uint32_t count;
} crowd;

static void crowd_add(crowd *all, slc_vec3 feet) {
    const slc_position position = place_at(v3(feet.x, 0.9f + SKIN, feet.z));
    all->descs[all->count++] = (slc_character_desc){
        .shape = all->capsule,
        .position = position,
        .body = add_body(all->world,
                         (slc_body_desc){all->capsule, position, .flags = SLC_BODY_CHARACTER})};
}

/* All at once, at this speed toward the origin. Returns the longest way that any went. */
static float crowd_step(crowd *all, float speed) {
    for (uint32_t i = 0; i < all->count; i++) {
        const slc_vec3 inward = position_offset(all->descs[i].position, place_at(v3(0, 0.9f, 0)));
        const float length = max_f(sqrtf(inward.x * inward.x + inward.z * inward.z), 1);
        const float share = speed * FRAME_SECONDS / length;
        all->descs[i].displacement = v3(inward.x * share, -0.01f, inward.z * share);
    }
    assert_ok(slc_character_move_batch(all->world, all->descs, all->count, 0, all->results));
    float longest = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        slc_character_desc *desc = &all->descs[i];
        longest =
            max_f(longest, v3_length(position_offset(desc->position, all->results[i].position)));
        slc_character_continue(desc, &all->results[i]);
        assert_ok(
            slc_body_set_pose(all->world, desc->body, &(slc_pose){.position = desc->position}));
    }
    return longest;
}

static float least_spacing(const crowd *all) {
    float least = INFINITY;
    for (uint32_t i = 0; i < all->count; i++) {
        for (uint32_t j = 0; j < i; j++) {
            least = min_f(
                least, v3_length(position_offset(all->descs[i].position, all->descs[j].position)));
        }
    }
    return least;
}

static crowd crowd_create(void) {
    return (crowd){.world = world_of(BUILD_BOXES, NULL, 0), .capsule = capsule_of(0.4f, 0.5f)};
}

static void crowd_destroy(crowd *all) {
    slc_shape_release(all->capsule);
    slc_world_destroy(all->world);
}

Test(company, two_that_meet_head_on_come_to_rest) {
    crowd all = crowd_create();
    crowd_add(&all, v3(-2, 0, 0));
    crowd_add(&all, v3(2.03f, 0, 0));
    for (uint32_t frame = 0; frame < 60; frame++) {
        crowd_step(&all, 6);
        cr_assert_gt(least_spacing(&all), 0.8f);
    }
    cr_assert_eq(crowd_step(&all, 6), 0);
    cr_assert_float_eq(least_spacing(&all), 0.8f + SKIN, 1e-3f);
    crowd_destroy(&all);
}

Test(company, a_crowd_that_presses_together_never_overlaps) {
    crowd all = crowd_create();
    for (uint32_t i = 0; i < CROWD; i++) {
        const float angle = (float)i * 2.4f, radius = 4 + 0.2f * (float)i;
        crowd_add(&all, v3(radius * cosf(angle), 0, radius * sinf(angle)));
    }
    for (uint32_t frame = 0; frame < 200; frame++) {
        crowd_step(&all, 5);
        cr_assert_gt(least_spacing(&all), 0.79f, "%u", frame);
    }
    for (uint32_t i = 0; i < CROWD; i++) {
        cr_assert_lt(v3_length(position_offset(place_at(v3(0, 0.9f, 0)), all.descs[i].position)),
                     3);
        cr_assert_float_eq(all.descs[i].position.y, 0.9f + SKIN, 1e-3f);
    }
    crowd_destroy(&all);
}

Test(company, two_that_start_in_one_place_part) {
    crowd all = crowd_create();
    crowd_add(&all, v3(1, 0, 1));
    crowd_add(&all, v3(1, 0, 1));
    crowd_step(&all, 0);
    cr_assert_float_eq(least_spacing(&all), 0.8f + SKIN, 1e-3f);
    cr_assert_eq(crowd_step(&all, 0), 0);
    crowd_destroy(&all);
}

Test(company, a_lift_that_rises_fast_catches_it_as_it_falls_and_keeps_it) {
    const brick deck = brick_between(v3(-3, -0.02f, -3), v3(3, 0, 3));
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        slc_world *world = new_world((slc_world_desc){0});
        slc_body_desc placed;
        assert_ok(slc_body_get(
            world, add_bricks(world, build, &deck, 1, (slc_pose){.position.x = 99}), &placed));
        const slc_body lift =
            add_body(world, (slc_body_desc){placed.shape, .motion = SLC_MOTION_KINEMATIC});
        walker hero = walker_create(world, figure, v3(0.3f, 4, 0.3f));
        for (uint32_t frame = 0; frame < 120; frame++) {
            /* Up at 15 m/s, and then down faster than it could fall. */
            const float height = 0.25f * (float)min_u32(frame, 120 - frame);
            put(world, lift, v3(0, height + (float)placed.position.y, 0), (slc_quat){0});
            walker_step(&hero, v3((float)(frame % 2), 0, 0));
            cr_assert_gt(walker_feet(&hero).y, height - 1e-3f, "%u %u %u", figure, build, frame);
            cr_assert(frame < 17 || hero.last.grounded, "%u %u %u", figure, build, frame);
        }
        walker_destroy(&hero);
    }
}
