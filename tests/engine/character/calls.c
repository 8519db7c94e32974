/* What the calls return, refuse and promise. */
#include "tests/engine/character/levels.h"
#include "tests/support/counting_allocator.h"

TestSuite(calls, .timeout = 60);

Test(calls, the_ground_is_named_down_to_its_triangle) {
    const float heights[9] = {0};
    const uint32_t materials[4] = {10, 11, 12, 13};
    slc_compound_child children[2] = {{box_of(1, 1, 1), .position = {9, 9, 9}}, {.position.y = 1}};
    assert_ok(slc_shape_create_height_field(
        &(slc_height_field_desc){heights, 3, 3, 4, 4, .materials = materials}, &children[1].shape));
    slc_world *world = new_world((slc_world_desc){0});
    const slc_body body =
        add_shaped(world, (slc_body_desc){new_compound(children, 2), .user_data = 42});
    walker hero = walker_create(world, FIGURE_CAPSULE, v3(1, 1, 7));
    walker_step(&hero, v3_splat(0));
    cr_assert_eq(hero.last.ground.id, body.id);
    cr_assert_eq(hero.last.ground_user_data, 42);
    cr_assert_eq(hero.last.ground_sub_shape, 2);
    cr_assert_eq(hero.last.ground_material, 12);
    cr_assert_eq(hero.last.ground_triangle / 2, 2);
    cr_assert_lt(v3_length(position_offset(hero.last.ground_position, place_at(v3(1, 1, 7)))),
                 1e-5f);
    walker_destroy(&hero);
}

Test(calls, hits_say_how_hard_it_pushes_on_what) {
    slc_world *world = world_of(BUILD_BOXES, NULL, 0);
    const slc_body east =
        add_shaped(world, (slc_body_desc){box_of(1, 1, 1), .position = {1.51f, 1, 0}});
    const slc_body north =
        add_shaped(world, (slc_body_desc){box_of(1, 1, 1), .position = {0, 1, 1.56f}});
    walker hero = walker_create(world, FIGURE_CAPSULE, v3(0, 0, 0));
    walker_step(&hero, v3_splat(0));
    slc_hit hits[2];
    hero.desc.hits = hits;
    hero.desc.hit_capacity = 2;
    walker_step(&hero, v3(15, 0, 15));
    cr_assert_eq(hero.last.hit_count, 2);
    cr_assert_not(hero.last.overflow);
    cr_assert_eq(hits[0].body.id, east.id);
    cr_assert_float_eq(hits[0].normal.x, -1, 1e-6f);
    cr_assert_float_eq(hits[0].position.x, 0.51f, 1e-5f);
    cr_assert_float_eq(hits[0].depth, 0.15f, 1e-4f);
    cr_assert_eq(hits[1].body.id, north.id);
    cr_assert_float_eq(hits[1].depth, 0.1f, 1e-4f);

    hero.desc.hit_capacity = 1;
    walker_step(&hero, v3(15, 0, 15));
    cr_assert_eq(hero.last.hit_count, 1);
    cr_assert(hero.last.overflow);
    walker_step(&hero, v3(-1, 0, -1));
    cr_assert_eq(hero.last.hit_count, 0);
    walker_destroy(&hero);
}

Test(calls, a_taller_shape_fits_only_clear_of_the_ceiling) {
    const brick ceiling = brick_between(v3(0, 0.85f, -5), v3(5, 0.86f, 5));
    for (build_kind build = 0; build < BUILD_COUNT; build++) {
        walker hero = walker_create(world_of(build, &ceiling, 1), FIGURE_CAPSULE, v3(0, 0, 0));
        for (uint32_t i = 0; i < 3; i++) {
            bool fits = i != 0;
            hero.desc.position.x = (slc_coordinate[]){-0.401f, -0.399f, 2}[i];
            assert_ok(slc_character_fits(hero.world, &hero.desc, &fits));
            cr_assert_eq(fits, i == 0);
        }
        walker_destroy(&hero);
    }
}

Test(calls, the_defaults_are_a_sixth_of_its_height_and_45_degrees) {
    for (uint32_t over = 0; over < 2; over++) {
        const brick things[2] = {ramp_of((over ? 46 : 45) * DEGREES, 9),
                                 brick_between(v3(-9, 0, -5), v3(-2, over ? 0.31f : 0.3f, 5))};
        for (uint32_t thing = 0; thing < 2; thing++) {
            walker hero = walker_create(world_of(BUILD_MESH, things, 2), FIGURE_BOX, v3(-1, 0, 0));
            hero.desc.step_height = 0;
            walker_run(&hero, v3(thing ? -2 : 2, 0, 0), 60);
            cr_assert_eq(walker_feet(&hero).y > 0.1f, !over);
            walker_destroy(&hero);
        }
    }
}

Test(calls, far_from_the_origin_it_still_stands_and_climbs) {
    const brick steps[2] = {brick_between(v3(-9, -1, -9), v3(9, 0, 9)),
                            brick_between(v3(1, 0, -9), v3(9, 0.25f, 9))};
    const slc_vec3 far = {8000, -3000, 6000};
    FOR_EACH_FIGURE_AND_BUILD(figure, build) {
        slc_world *world = new_world((slc_world_desc){0});
        add_bricks(world, build, steps, 2,
                   (slc_pose){place_at(far), turn_about(v3(0, 0, 1), 0.1f)});
        walker hero = walker_create(world, figure, v3_add(far, v3(0, 0.5f, 0)));
        walker_run(&hero, v3_splat(0), 30);
        for (uint32_t frame = 0; frame < 60; frame++) {
            walker_step(&hero, v3(3, 0, 1));
            cr_assert(hero.last.grounded);
            cr_assert(v3_is_zero(walker_step(&hero, v3_splat(0))), "%u %u %u", figure, build,
                      frame);
        }
        cr_assert_float_eq(walker_feet(&hero).x - far.x, 3, 0.03f);
        walker_destroy(&hero);
    }
}

static void assert_same(const slc_character_result *a, const slc_character_result *b) {
    cr_assert(memcmp(&a->position, &b->position, sizeof a->position) == 0);
    cr_assert(memcmp(&a->ground_normal, &b->ground_normal, sizeof a->ground_normal) == 0);
    cr_assert_eq(a->ground.id, b->ground.id);
    cr_assert_eq(a->ground_triangle, b->ground_triangle);
    cr_assert_eq(a->hit_wall, b->hit_wall);
}

/* The same bodies in the same slots, but added last first, and left in the write log. */
static slc_world *copy_in_reverse(const slc_world *world, slc_world_desc desc) {
    static slc_body bodies[1024];
    const uint32_t count = slc_world_get_bodies(world, bodies, SLC_COUNT_OF(bodies));
    cr_assert_leq(count, SLC_COUNT_OF(bodies));
    slc_world *copy = new_world(desc);
    uint32_t first;
    assert_ok(slc_world_reserve_slots(copy, count, &first));
    for (uint32_t i = count; i-- > 0;) {
        slc_body_desc body;
        assert_ok(slc_body_get(world, bodies[i], &body));
        body.bounds = (slc_bounds){{0, 0, 0}, {0, 0, 0}};
        add_body(copy, body);
    }
    return copy;
}

Test(calls, a_batch_on_other_trees_gives_the_same_bits_and_allocates_nothing) {
    enum {
        COUNT = 100
    };
    slc_jobs *jobs = NULL;
    assert_ok(slc_jobs_create(&(slc_jobs_desc){.thread_count = 3}, &jobs));
    slc_shape *capsule = capsule_of(0.4f, 0.5f);
    for (uint32_t seed = 0; seed < effort(12); seed++) {
        rng random = {seed};
        const level place = level_create(&random);
        counting_allocator counter;
        slc_world *copy = copy_in_reverse(
            place.world, (slc_world_desc){.jobs = jobs,
                                          .simd = SLC_SIMD_SCALAR,
                                          .allocator = counting_allocator_init(&counter)});
        const uint64_t allocations = counter.calls;
        slc_character_desc descs[COUNT];
        slc_character_result results[COUNT], alone;
        for (uint32_t i = 0; i < COUNT; i++) {
            const slc_vec3 spot = v3_mul(rng_vector(&random, -1, 1), v3(7, 0, 7));
            const slc_pose pose = pose_within(&place.frame, v3(spot.x, 1, spot.z), (slc_quat){0});
            descs[i] = (slc_character_desc){capsule, pose.position, .rotation = pose.rotation,
                                            .up = rotated(pose.rotation, v3(0, 1, 0))};
        }
        for (uint32_t frame = 0; frame < 6; frame++) {
            for (uint32_t i = 0; i < COUNT; i++) {
                descs[i].displacement =
                    v3_add_scaled(rng_vector(&random, -0.3f, 0.3f), descs[i].up, -0.4f);
            }
            assert_ok(slc_character_move_batch(copy, descs, COUNT, 0, results));
            for (uint32_t i = 0; i < COUNT; i++) {
                assert_ok(slc_character_move(place.world, &descs[i], &alone));
                assert_same(&alone, &results[i]);
                slc_character_continue(&descs[i], &alone);
            }
        }
        cr_assert_eq(counter.calls, allocations);
        slc_world_destroy(copy);
        slc_world_destroy(place.world);
    }
    slc_shape_release(capsule);
    slc_jobs_release(jobs);
}

Test(calls, a_bad_desc_is_refused_by_name) {
    walker hero = walker_create(world_of(BUILD_BOXES, NULL, 0), FIGURE_BOX, v3(0, 0, 0));
    slc_shape *compound = new_compound(&(slc_compound_child){.shape = box_of(1, 1, 1)}, 1);
    const slc_shape *box = hero.shape;
    const struct {
        slc_character_desc desc;
        slc_code code;
        const char *argument;
    } cases[] = {
        {{.shape = NULL}, SLC_ERROR_INVALID_ARGUMENT, "shape"},
        {{.shape = compound}, SLC_ERROR_UNSUPPORTED, "shape"},
        {{box, .position.x = NAN}, SLC_ERROR_NOT_FINITE, "position"},
        {{box, .displacement.y = -INFINITY}, SLC_ERROR_NOT_FINITE, "displacement"},
        {{box, .displacement.y = -5000}, SLC_ERROR_OUT_OF_RANGE, "displacement"},
        {{box, .step_height = -0.3f}, SLC_ERROR_OUT_OF_RANGE, "step_height"},
        {{box, .max_slope = 45}, SLC_ERROR_OUT_OF_RANGE, "max_slope"},
        {{box, .up.z = NAN}, SLC_ERROR_NOT_FINITE, "up"},
        {{box, .rotation.w = 2}, SLC_ERROR_INVALID_ARGUMENT, "rotation"},
        {{box, .skin = -1}, SLC_ERROR_OUT_OF_RANGE, "skin"},
        {{box, .ground = {1}, .ground_pose.position.x = NAN}, SLC_ERROR_NOT_FINITE, "ground_pose"},
        {{box, .hit_capacity = 1}, SLC_ERROR_INVALID_ARGUMENT, "hits"},
        {{box, .one_way_count = 1}, SLC_ERROR_INVALID_ARGUMENT, "one_ways"},
        {{box, .filter = &(slc_query_filter){.skip = 256}}, SLC_ERROR_INVALID_ARGUMENT, "skip"}};
    for (uint32_t i = 0; i < SLC_COUNT_OF(cases); i++) {
        const slc_character_desc descs[2] = {hero.desc, cases[i].desc};
        slc_character_result results[2] = {{.hit_count = 99}};
        cr_assert_eq(slc_character_move(hero.world, &descs[1], results).code, cases[i].code, "%u",
                     i);
        const slc_result refusal = slc_character_move_batch(hero.world, descs, 2, 0, results);
        cr_assert_str_eq(refusal.argument, cases[i].argument);
        cr_assert_eq(refusal.index, 1);
        cr_assert_eq(results[0].hit_count, 99);
    }
    slc_shape_release(compound);
    walker_destroy(&hero);
}
