/* One scene, at the origin and out to 1e9 m from it. With double positions, its pairs, contacts,
 * queries and characters must agree to 0.01 mm. */
#include "tests/support/scenes.h"
#include "tests/support/shape_zoo.h"
#include "tests/support/tape.h"

TestSuite(far, .timeout = 60);

#define ACCURACY 1e-5f

static const slc_position sites[] = {{3e4, 0, 0},
                                     {1e6 + 0.25, -2e6, 1e6},
                                     {-1e9, 1e9, -1e9},
                                     {999999937.125, -7e8 - 3.5, 123456789.5}};

enum {
    PROPS = 120,
    GROUNDS = ZOO_KINDS - ZOO_MOVERS,
    MOST_HITS = 2 * PROPS
};

/* On a grid that both sites hold exactly, so that the two scenes are the same one. */
static slc_vec3 draw_place(rng *random) {
    const slc_vec3 v = rng_vector(random, 0, 4096);
    return v3(floorf(v.x) / 512, floorf(v.y) / 2048, floorf(v.z) / 512);
}

/* Null, for a bounds-only body, after one of each kind. */
static slc_shape *new_prop(uint32_t index) {
    const uint32_t kind = index % (ZOO_MOVERS + 1);
    return kind < ZOO_MOVERS ? zoo_shape((zoo_kind)kind) : NULL;
}

static slc_world *new_scene(slc_position site, uint32_t prop_count) {
    slc_world *world = new_world((slc_world_desc){.margin = 0.02f});
    for (zoo_kind kind = ZOO_MOVERS; kind < ZOO_KINDS; kind++) {
        add_shaped(world,
                   (slc_body_desc){zoo_shape(kind), .position = site, .motion = SLC_MOTION_STATIC});
    }
    rng random = {18};
    for (uint32_t i = 0; i < prop_count; i++) {
        const slc_position place = position_add(site, draw_place(&random));
        add_shaped(world, (slc_body_desc){
                              new_prop(i), .position = place, .rotation = rng_rotation(&random),
                              .bounds = world_bounds_inflate((slc_bounds){place, place}, 0.25f)});
    }
    assert_ok(slc_world_step(world));
    return world;
}

static void assert_same_place(slc_position near, slc_position distant, slc_position site) {
    const float error = v3_length(v3_sub(as_vector(near), position_offset(site, distant)));
    cr_assert(error <= ACCURACY, "%g apart at x = %g", (double)error, (double)site.x);
}

static void assert_same_length(float near, float distant) {
    cr_assert(fabsf(near - distant) <= ACCURACY, "%.9g and %.9g", (double)near, (double)distant);
}

static void assert_same_manifold(const slc_manifold *near, const slc_manifold *distant,
                                 slc_position site) {
    cr_assert_eq(near->point_count, distant->point_count);
    for (uint32_t p = 0; p < near->point_count; p++) {
        assert_same_length(near->points[p].distance, distant->points[p].distance);
        assert_same_place(near->points[p].on_a, distant->points[p].on_a, site);
        assert_same_place(near->points[p].on_b, distant->points[p].on_b, site);
    }
}

static void assert_same_step(const slc_world *near, const slc_world *distant, slc_position site) {
    const slc_pair_list pairs = slc_world_get_pairs(near);
    cr_assert_eq(slc_world_get_pairs(distant).count, pairs.count);
    cr_assert(
        same_bits(slc_world_get_pairs(distant).items, pairs.items, pairs.count * sizeof(slc_pair)));
    const slc_contact_list a = slc_world_get_contacts(near), b = slc_world_get_contacts(distant);
    cr_assert(a.count > PROPS / 2);
    cr_assert_eq(a.count, b.count);
    for (uint32_t i = 0; i < a.count; i++) {
        cr_assert_eq(a.items[i].manifold_count, b.items[i].manifold_count);
        for (uint32_t m = 0; m < a.items[i].manifold_count; m++) {
            assert_same_manifold(&a.items[i].manifolds[m], &b.items[i].manifolds[m], site);
        }
    }
}

/* By so little that most contacts are reused. */
static void nudge_props(slc_world *world) {
    slc_body bodies[PROPS + GROUNDS];
    cr_assert_eq(slc_world_get_bodies(world, bodies, PROPS + GROUNDS), PROPS + GROUNDS);
    for (uint32_t i = GROUNDS; i < PROPS + GROUNDS; i++) {
        slc_body_desc now;
        assert_ok(slc_body_get(world, bodies[i], &now));
        const slc_position place = position_add(now.position, v3((float)(i % 3) / 8192, 0, 0));
        if (now.shape) {
            assert_ok(slc_bodies_stage_poses(
                world, &(slc_pose_batch){&bodies[i], 1, .positions = &place}));
        }
    }
    assert_ok(slc_world_step(world));
}

Test(far, pairs_and_contacts_are_the_same) {
    for (const slc_position *site = sites; site < sites + SLC_COUNT_OF(sites); site++) {
        slc_world *near = new_scene((slc_position){0}, PROPS), *distant = new_scene(*site, PROPS);
        for (uint32_t step = 0; step < 4; step++) {
            assert_same_step(near, distant, *site);
            nudge_props(near);
            nudge_props(distant);
        }
        assert_ok(slc_world_shift_origin(distant, *site));
        assert_same_step(near, distant, (slc_position){0});
        slc_world_destroy(near);
        slc_world_destroy(distant);
    }
}

static uint32_t ask(const slc_world *world, slc_query query, slc_position site, slc_vec3 place,
                    slc_hit *hits) {
    query.position = position_add(site, place);
    query.bounds = world_bounds_inflate((slc_bounds){query.position, query.position}, 0.5f);
    slc_query_result result = {.hits = hits, .capacity = MOST_HITS};
    if (query.kind == SLC_QUERY_NEAREST) {
        query.mode = SLC_QUERY_MODE_CLOSEST;
        query.max_distance = 2;
    }
    assert_ok(slc_world_query(world, &query, &result));
    if (result.blocked) {
        hits[result.count++] = result.block;
    }
    return result.count;
}

Test(far, every_kind_of_query_finds_the_same) {
    slc_shape *ball = new_sphere(0.3f);
    slc_world *near = new_scene((slc_position){0}, PROPS);
    for (const slc_position *site = sites; site < sites + SLC_COUNT_OF(sites); site++) {
        slc_world *distant = new_scene(*site, PROPS);
        rng random = {5};
        for (slc_query_kind kind = SLC_QUERY_RAY; kind <= SLC_QUERY_NEAREST; kind++) {
            uint32_t total = 0;
            for (uint32_t round = 0; round < 60; round++) {
                const bool has_shape = kind == SLC_QUERY_SWEEP || kind == SLC_QUERY_OVERLAP ||
                                       kind == SLC_QUERY_COLLIDE;
                slc_query query = {
                    kind,        SLC_QUERY_MODE_ALL, .shape = has_shape ? ball : NULL,
                    .length = 3, .radius = 0.6f,     .half_size = {0.7f, 0.2f, 0.4f}};
                query.direction = rng_vector(&random, -1, 1);
                query.rotation = rng_rotation(&random);
                const slc_vec3 place = draw_place(&random);
                slc_hit a[MOST_HITS], b[MOST_HITS];
                const uint32_t count = ask(near, query, (slc_position){0}, place, a);
                cr_assert_eq(ask(distant, query, *site, place, b), count, "kind %d", (int)kind);
                for (uint32_t i = 0; i < count; i++) {
                    cr_assert_eq(a[i].body.id, b[i].body.id);
                    assert_same_length(a[i].distance, b[i].distance);
                    if (!v3_is_zero(a[i].normal)) {
                        assert_same_place(a[i].position, b[i].position, *site);
                    }
                }
                total += count;
            }
            cr_assert(total > 0, "kind %d", (int)kind);
        }
        slc_world_destroy(distant);
    }
    slc_world_destroy(near);
    slc_shape_release(ball);
}

Test(far, a_character_moves_the_same) {
    slc_shape *capsule = zoo_shape(ZOO_CAPSULE);
    slc_world *near = new_scene((slc_position){0}, PROPS / 4);
    for (const slc_position *site = sites; site < sites + SLC_COUNT_OF(sites); site++) {
        slc_world *distant = new_scene(*site, PROPS / 4);
        rng random = {7};
        uint32_t grounded = 0;
        for (uint32_t round = 0; round < 100; round++) {
            slc_vec3 place = draw_place(&random);
            place.y = 0.875f;
            slc_character_desc desc = {capsule, as_position(place),
                                       rng_vector(&random, -0.5f, 0.5f), .step_height = 0.3f};
            desc.displacement.y = -0.5f;
            slc_character_result a, b;
            assert_ok(slc_character_move(near, &desc, &a));
            desc.position = position_add(*site, place);
            assert_ok(slc_character_move(distant, &desc, &b));
            cr_assert_eq(a.grounded, b.grounded);
            assert_same_place(a.position, b.position, *site);
            grounded += a.grounded;
        }
        cr_assert(grounded > 50);
        slc_world_destroy(distant);
    }
    slc_world_destroy(near);
    slc_shape_release(capsule);
}

/* Against closed forms, where the others compare the library with itself. */
Test(far, a_slow_ball_rolls_and_its_contact_follows) {
    for (const slc_position *site = sites; site < sites + SLC_COUNT_OF(sites); site++) {
        slc_world *world = new_world((slc_world_desc){0});
        add_shaped(world, (slc_body_desc){new_box(2, 0.5f, 2), .position = *site});
        const slc_body ball = add_shaped(world, (slc_body_desc){.shape = new_sphere(0.5f)});
        for (uint32_t step = 0; step < 60; step++) {
            const float x = 0.05f / 60 * (float)step;
            assert_ok(slc_body_set_pose(
                world, ball, &(slc_pose){.position = position_add(*site, v3(x, 0.999f, 0))}));
            assert_ok(slc_world_step(world));
            cr_assert_eq(slc_world_get_contacts(world).count, 1);
            const slc_contact_point *point = slc_world_get_contacts(world).items->manifolds->points;
            assert_same_length(point->distance, -0.001f);
            assert_same_place((slc_position){x, 0.499f, 0}, point->on_b, *site);
        }
        slc_world_destroy(world);
    }
}

/* A ground plane is one body at the world's origin, however far away its users are. */
Test(far, a_plane_is_exact_far_from_its_own_origin) {
    slc_shape *ball = new_sphere(0.5f);
    for (const slc_position *site = sites; site < sites + SLC_COUNT_OF(sites); site++) {
        slc_world *world = new_world((slc_world_desc){0});
        slc_shape *plane = NULL;
        assert_ok(slc_shape_create_plane(&(slc_plane_desc){.offset = 0.25f}, &plane));
        add_shaped(world,
                   (slc_body_desc){plane, .position.y = site->y, .motion = SLC_MOTION_STATIC});
        slc_hit hits[MOST_HITS];
        slc_query query = {.mode = SLC_QUERY_MODE_ALL, .direction = {0.6f, -0.8f, 0}, .length = 9};
        cr_assert_eq(ask(world, query, *site, v3(0.3f, 1.05f, 0.1f), hits), 1);
        assert_same_length(hits->distance, 1);
        assert_same_place((slc_position){0.9, 0.25, 0.1}, hits->position, *site);
        query.kind = SLC_QUERY_SWEEP;
        query.shape = ball;
        cr_assert_eq(ask(world, query, *site, v3(0.3f, 1.55f, 0.1f), hits), 1);
        assert_same_place((slc_position){0.9, 0.25, 0.1}, hits->position, *site);
        const slc_query point = {.kind = SLC_QUERY_POINT};
        cr_assert_eq(ask(world, point, *site, v3(0, 0.25f - ACCURACY, 0), hits), 1);
        cr_assert_eq(ask(world, point, *site, v3(0, 0.25f + ACCURACY, 0), hits), 0);

        slc_character_desc desc = {ball, position_add(*site, v3(0, 1, 0)),
                                   .displacement = {0.3f, -1, 0}};
        slc_character_result moved;
        assert_ok(slc_character_move(world, &desc, &moved));
        assert_same_place((slc_position){0.3, 0.75 + SLC_DEFAULT_CHARACTER_SKIN, 0}, moved.position,
                          *site);

        add_body(world,
                 (slc_body_desc){ball, .position = position_add(*site, v3(0.3f, 0.749f, 0))});
        assert_ok(slc_world_step(world));
        cr_assert_eq(slc_world_get_contacts(world).count, 1);
        assert_same_place((slc_position){0.3, 0.25, 0},
                          slc_world_get_contacts(world).items->manifolds->points->on_a, *site);
        slc_world_destroy(world);
    }
    slc_shape_release(ball);
}

Test(far, two_shapes_alone_are_as_far_apart_and_meet_at_the_same_time) {
    rng random = {9};
    for (uint32_t i = 0; i < ZOO_MOVERS * ZOO_KINDS; i++) {
        slc_shape *a = zoo_shape((zoo_kind)(i % ZOO_MOVERS)),
                  *b = zoo_shape((zoo_kind)(i / ZOO_MOVERS));
        const slc_position site = sites[i % 2 + 2];
        const slc_vec3 place = {0.5f, 3, 0.25f};
        slc_shape_test test = {.shape_a = a,
                               .shape_b = b,
                               .pose_a.rotation = rng_rotation(&random),
                               .displacement_a = {0, -4, 0}};
        for (; test.kind <= SLC_TEST_TIME_OF_IMPACT; test.kind += SLC_TEST_TIME_OF_IMPACT) {
            slc_shape_test_result near, distant;
            test.pose_a.position = as_position(place);
            test.pose_b.position = (slc_position){0};
            assert_ok(slc_shapes_test(&test, &near));
            test.pose_a.position = position_add(site, place);
            test.pose_b.position = site;
            assert_ok(slc_shapes_test(&test, &distant));
            cr_assert_eq(near.found, distant.found);
            assert_same_length(near.distance, distant.distance);
            assert_same_length(4 * near.time, 4 * distant.time);
        }
        slc_shape_release(a);
        slc_shape_release(b);
    }
}

Test(far, boxes_that_are_a_hair_apart_are_no_pair) {
    for (const slc_position *site = sites; site < sites + SLC_COUNT_OF(sites); site++) {
        slc_world *world = new_world((slc_world_desc){0});
        const slc_bounds first = {*site, position_add(*site, v3_splat(1))};
        add_body(world, (slc_body_desc){.bounds = first});
        const slc_body second = add_body(world, (slc_body_desc){.bounds = first});
        for (uint32_t i = 0; i < 6; i++) {
            const float gap = (float)(i % 2) * ACCURACY;
            const slc_vec3 axis = v3((float)(i / 2 == 0), (float)(i / 2 == 1), (float)(i / 2 == 2));
            const slc_bounds box = {position_along(first.min, axis, 1 + gap),
                                    position_along(first.max, axis, 1)};
            assert_ok(
                slc_bodies_stage_bounds(world, &(slc_bounds_batch){&second, 1, .bounds = &box}));
            assert_ok(slc_world_step(world));
            cr_assert_eq(slc_world_get_pairs(world).count, 1 - i % 2);
            cr_assert_eq(count_in(world, first, (slc_body[2]){0}, 2), 2 - i % 2);
        }
        slc_world_destroy(world);
    }
}

Test(far, a_capture_replays_to_the_same_bits) {
    const slc_position site = sites[SLC_COUNT_OF(sites) - 1];
    slc_world *world = new_scene(site, PROPS);
    tape recorded = {0};
    assert_ok(slc_world_start_capture(world, &(slc_writer){tape_write, &recorded}));
    nudge_props(world);
    nudge_props(world);
    slc_world_destroy(world);
    slc_replay *replay;
    assert_ok(
        slc_replay_open(&(slc_replay_desc){.read = tape_read, .context = &recorded}, &replay));
    for (uint32_t i = 0; i < 2; i++) {
        slc_replayed_step step;
        assert_ok(slc_replay_step(replay, &step));
        cr_assert_eq(step.lacks, 0);
        cr_assert(step.pairs_match);
        cr_assert(step.contacts_match);
    }
    slc_replay_close(replay);
    free(recorded.bytes);
}

/* Boxes are stored as floats and tails, which must give back every bit. */
Test(far, bounds_of_any_magnitude_read_back_and_pair_exactly) {
    enum {
        COUNT = 64
    };
    slc_world *world = new_world((slc_world_desc){0});
    slc_body bodies[COUNT];
    slc_bounds boxes[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        bodies[i] = add_cube(world, 0, 0, 0);
    }
    rng random = {3};
    for (int round = 0; round < 640; round++) {
        /* Around a power of two, where rounding changes the exponent; or where floats part. */
        const double middle =
            ldexp(round & 1 ? -1 : 1, round / 4 - 120) * (round & 2 ? 1 + 0x1p-24 : 1);
        const uint32_t moved = round % 3 ? COUNT : 4;
        for (uint32_t i = 0; i < (round ? moved : COUNT); i++) {
            double faces[2][3];
            for (uint32_t axis = 0; axis < 3; axis++) {
                const double step = fabs(middle) * (rng_below(&random, 2) ? 0x1p-52 : 0x1p-26);
                faces[0][axis] = middle + step * ((double)rng_below(&random, 9) - 6);
                faces[1][axis] = faces[0][axis] + step * rng_below(&random, 6);
            }
            memcpy(&boxes[i], faces, sizeof faces);
        }
        assert_ok(
            slc_bodies_stage_bounds(world, &(slc_bounds_batch){bodies, COUNT, .bounds = boxes}));
        assert_ok(slc_world_step(world));
        uint32_t pairs = 0, with_first = 0;
        for (uint32_t i = 0; i < COUNT; i++) {
            slc_body_desc read;
            assert_ok(slc_body_get(world, bodies[i], &read));
            cr_assert(same_bits(&read.bounds, &boxes[i], sizeof *boxes), "round %d", round);
            with_first += world_bounds_overlap(boxes[i], boxes[0]);
            for (uint32_t j = 0; j < i; j++) {
                pairs += world_bounds_overlap(boxes[i], boxes[j]);
            }
        }
        cr_assert_eq(slc_world_get_pairs(world).count, pairs, "round %d", round);
        cr_assert_eq(count_in(world, boxes[0], (slc_body[COUNT]){0}, COUNT), with_first);
    }
    slc_world_destroy(world);
}
