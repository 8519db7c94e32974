/* Queries with known answers. */
#include "base/platform/paths.h"
#include "tests/support/scenes.h"

TestSuite(query_cases, .timeout = 120);

static slc_query_result ask(const slc_world *world, slc_query query) {
    slc_query_result found = {0};
    assert_ok(slc_world_query(world, &query, &found));
    return found;
}

static void graze(slc_world *world) {
    static const float slants[] = {0.0f, -0.0f, 1e-40f, -1e-40f};
    for (uint32_t i = 0; i < 2 * 2 * 4 * 4; i++) {
        const slc_query_result found =
            ask(world, (slc_query){i & 1 ? SLC_QUERY_RAY : SLC_QUERY_BOUNDS_RAY,
                                   .position = {-3, i & 2 ? 0.5f : -0.5f, 0.5f},
                                   .direction = {1, slants[i / 4 % 4], slants[i / 16]},
                                   .length = INFINITY});
        cr_assert(found.blocked && found.block.distance == 2.5f && found.block.normal.x == -1,
                  "ray %u", i);
    }
}

Test(query_cases, q1_rays_in_a_face_plane_hit_on_every_path) {
    uint32_t paths = 0;
    for (uint32_t variant = 2; variant < 2 * (SLC_SIMD_AVX512 + 1); variant++) {
        slc_world *world;
        if (slc_failed(
                slc_world_create(&(slc_world_desc){.simd = (slc_simd)(variant / 2)}, &world))) {
            continue;
        }
        add_shaped(world, (slc_body_desc){variant % 2 ? new_box(0.5f, 0.5f, 0.5f) : NULL,
                                          .bounds = cube_at(0, 0, 0)});
        for (uint32_t i = 1; i < 30; i++) {
            add_cube(world, 3 * (float)i, 0, 0);
        }
        graze(world);
        assert_ok(slc_world_commit(world));
        graze(world);
        paths += variant % 2;
        slc_world_destroy(world);
    }
    cr_assert_geq(paths, slc_simd_best() == SLC_SIMD_SCALAR ? 1 : 2);
}

Test(query_cases, q3_a_resting_box_slides_and_lifts_but_does_not_sink) {
    slc_world *world = new_world((slc_world_desc){0});
    add_shaped(world, (slc_body_desc){new_box(9, 1, 9), .position.y = -1});
    slc_shape *box = new_box(0.5f, 0.5f, 0.5f);
    const slc_vec3 ways[] = {{0, 1, 0}, {1, 0, 0}, {0, -1, 0}};
    for (uint32_t i = 0; i < 3; i++) {
        slc_query sweep = {SLC_QUERY_SWEEP, .position.y = 0.5f, .direction = ways[i], .length = 2,
                           .shape = box};
        slc_query_result found = ask(world, sweep);
        cr_assert(found.blocked == (i == 2) && found.block.distance == 0 &&
                  !found.block.started_inside);
        sweep.position.y = 0.4f;
        found = ask(world, sweep);
        cr_assert(found.blocked && found.block.started_inside && found.block.normal.y > 0.9999f);
        cr_assert_float_eq(found.block.depth, 0.1f, 1e-5f);
    }
    const slc_query with_skin = {SLC_QUERY_SWEEP, .position.y = 3, .direction = ways[2],
                                 .length = 9,     .shape = box,    .skin = 0.25f};
    cr_assert_float_eq(ask(world, with_skin).block.distance, 2.25f, 1e-4f);
    slc_shape_release(box);
    slc_world_destroy(world);
}

static slc_response block_at_six(const slc_query_candidate *candidate, void *context) {
    (void)context;
    return candidate->user_data == 6 ? SLC_RESPONSE_BLOCK : SLC_RESPONSE_TOUCH;
}

static slc_response drop_six(const slc_query_candidate *candidate, void *context) {
    (void)context;
    return candidate->user_data == 6 ? SLC_RESPONSE_IGNORE : SLC_RESPONSE_DEFAULT;
}

Test(query_cases, q4_touches_before_the_block_in_every_creation_order) {
    for (uint32_t order = 0; order < 24; order++) {
        slc_world *world = new_world((slc_world_desc){0});
        uint32_t left[] = {2, 4, 6, 8};
        for (uint32_t count = 4, digits = order; count > 0; digits /= count--) {
            const uint32_t x = left[digits % count];
            left[digits % count] = left[count - 1];
            add_shaped(world,
                       (slc_body_desc){new_sphere(0.5f), .position.x = (float)x, .user_data = x});
        }
        assert_ok(order % 2 ? slc_world_commit(world) : (slc_result){0});
        slc_query_filter filter = {.pre_filter = block_at_six};
        const slc_query ray = {.filter = &filter, .direction.x = 1, .length = 20};
        slc_hit hits[4];
        slc_query_result found = {.hits = hits, .capacity = 4};
        assert_ok(slc_world_query(world, &ray, &found));
        cr_assert(found.blocked && found.block.distance == 5.5f && found.count == 2 &&
                  !found.overflow);
        cr_assert(hits[0].distance == 1.5f && hits[1].distance == 3.5f);
        found.capacity = 1;
        assert_ok(slc_world_query(world, &ray, &found));
        cr_assert(found.blocked && found.count == 1 && hits[0].distance == 1.5f && found.overflow);
        found.capacity = 4;
        filter.post_filter = drop_six;
        assert_ok(slc_world_query(world, &ray, &found));
        cr_assert(!found.blocked && found.count == 3 && hits[2].distance == 7.5f);
        slc_world_destroy(world);
    }
}

Test(query_cases, q5_a_hit_names_the_callers_triangle_and_material) {
    static slc_vec3 vertices[200][3];
    static uint32_t triangles[200][3], materials[200];
    for (uint32_t i = 0; i < 200; i++) {
        const float x = 2 * (float)i;
        vertices[i][0] = v3(x, 0, 0);
        vertices[i][1] = v3(x, 0, i == 5 ? 0.0f : 1.0f);
        vertices[i][2] = v3(x + 1, 0, 0);
        materials[i] = 1000 + i;
        for (uint32_t corner = 0; corner < 3; corner++) {
            triangles[i][corner] = 3 * i + corner;
        }
    }
    slc_shape *mesh;
    assert_ok(slc_shape_create_mesh(
        &(slc_mesh_desc){vertices, 600, 0, triangles, 200, .materials = materials}, &mesh));
    slc_world *world = new_world((slc_world_desc){0});
    add_shaped(world, (slc_body_desc){.shape = mesh});
    const slc_hit hit =
        ask(world, (slc_query){.position = {274.2f, 1, 0.2f}, .direction.y = -1, .length = 2})
            .block;
    cr_assert(hit.triangle == 137 && hit.material == 1137);
    slc_world_destroy(world);
}

Test(query_cases, a_ray_from_kilometres_away_hits_a_pebble_accurately) {
    slc_shape *capsule;
    assert_ok(slc_shape_create_capsule(&(slc_capsule_desc){0.01f, .half_height = 0.02f}, &capsule));
    slc_shape *pebbles[] = {new_sphere(0.01f), capsule};
    for (uint32_t i = 0; i < 2; i++) {
        slc_world *world = new_world((slc_world_desc){0});
        add_shaped(world, (slc_body_desc){.shape = pebbles[i]});
        slc_query ray = {.position = {-8000, 0, 0.006f}, .direction.x = 1, .length = INFINITY};
        const slc_query_result found = ask(world, ray);
        cr_assert(found.blocked &&
                  v3_length(v3_sub(found.block.normal, v3(-0.8f, 0, 0.6f))) < 1e-3f);
        cr_assert_float_eq(found.block.position.x, -0.008f, 1e-4f);
        ray.position.z = 0.0101f;
        cr_assert_not(ask(world, ray).blocked);
        slc_world_destroy(world);
    }
}

Test(query_cases, bad_queries_are_named_and_refuse_their_batch) {
    slc_world *world = new_world((slc_world_desc){0});
    slc_shape *ball = new_sphere(1);
    const slc_layer unknown = 3;
    const struct {
        slc_query query;
        const char *argument;
    } faults[] = {{{.length = 1}, "direction"},
                  {{.direction.x = NAN}, "direction"},
                  {{.direction.x = 1, .length = -1}, "length"},
                  {{.kind = SLC_QUERY_POINT, .position.y = INFINITY}, "position"},
                  {{.kind = SLC_QUERY_OVERLAP}, "shape"},
                  {{.kind = SLC_QUERY_BOUNDS_SPHERE, .radius = -1}, "radius"},
                  {{.kind = SLC_QUERY_BOUNDS_BOX, .bounds.min.x = 1}, "bounds"},
                  {{.kind = (slc_query_kind)12}, "kind"},
                  {{.shape = ball, .direction.x = 1}, "kind"},
                  {{.flags = SLC_QUERY_SWEEP, .direction.x = 1}, "flags"},
                  {{.kind = SLC_QUERY_POINT, .filter = &(slc_query_filter){.as_layer = &unknown}},
                   "as_layer"}};
    for (uint32_t i = 0; i < SLC_COUNT_OF(faults); i++) {
        const slc_query batch[] = {{.kind = SLC_QUERY_POINT}, faults[i].query};
        slc_query_result results[2] = {{.count = 7}};
        const slc_result result = slc_world_query_batch(world, batch, 2, 0, results);
        cr_assert(slc_failed(result) && result.index == 1 &&
                      strstr(result.argument, faults[i].argument),
                  "fault %u", i);
        cr_assert_eq(results[0].count, 7);
    }
    slc_shape_release(ball);
    slc_world_destroy(world);
}

Test(query_cases, two_shapes_alone_singly_and_in_a_batch) {
    slc_shape *ball = new_sphere(1), *box = new_box(1, 1, 1), *plane;
    assert_ok(slc_shape_create_plane(&(slc_plane_desc){0}, &plane));
    const slc_shape_test tests[] = {{SLC_TEST_DISTANCE, ball, box, .pose_b.position.x = 5},
                                    {SLC_TEST_PENETRATION, ball, box, .pose_b.position.x = 5},
                                    {SLC_TEST_PENETRATION, ball, plane, .pose_a.position.y = 0.75f},
                                    {SLC_TEST_TIME_OF_IMPACT, ball, box, .pose_b.position.x = 5,
                                     .displacement_a.x = 4, .displacement_b.x = -8}};
    slc_shape_test_result results[4];
    assert_ok(slc_shapes_test_batch(NULL, tests, 4, 0, results));
    cr_assert(results[0].found && results[0].distance == 3 && results[0].normal.x == 1 &&
              !results[1].found);
    cr_assert(results[2].found && results[2].distance == -0.25f && results[2].normal.y == -1);
    cr_assert(results[3].found && fabsf(results[3].time - 0.25f) < 1e-5f &&
              fabs(results[3].on_a.x - 2) < 1e-4);
    assert_code(slc_shapes_test(&(slc_shape_test){.shape_a = plane, .shape_b = plane}, results),
                SLC_ERROR_UNSUPPORTED);
    slc_shape_release(ball);
    slc_shape_release(box);
    slc_shape_release(plane);
}

Test(query_cases, channels_take_the_lesser_response) {
    slc_filter_words pawn, glass, own, objects;
    assert_ok(slc_channel_pack(&(slc_channel_desc){.channel = 31, .ignore_mask = 0x20}, &pawn));
    assert_ok(slc_channel_pack(&(slc_channel_desc){.channel = 2, .touches = 1u << 31, .flags = 9},
                               &glass));
    assert_ok(slc_channel_pack(&(slc_channel_desc){.channel = 3, .ignore_mask = 0x21}, &own));
    assert_ok(slc_channel_pack(&(slc_channel_desc){SLC_CHANNEL_OBJECTS, .ignores = ~(1u << 2)},
                               &objects));
    cr_assert(glass.word[3] == (2u << 21 | 9) && glass.word[2] == 1u << 31 &&
              glass.word[1] == 0x7FFFFFFF);
    cr_assert_eq(slc_channel_get_response(pawn, glass), SLC_RESPONSE_TOUCH);
    cr_assert_eq(slc_channel_get_response(glass, own), SLC_RESPONSE_BLOCK);
    cr_assert_eq(slc_channel_get_response(pawn, own), SLC_RESPONSE_IGNORE);
    cr_assert_neq(slc_channel_get_query_response(objects, glass), SLC_RESPONSE_IGNORE);
    cr_assert_eq(slc_channel_get_query_response(objects, pawn), SLC_RESPONSE_IGNORE);
    assert_code(slc_channel_pack(&(slc_channel_desc){.channel = 32}, &pawn),
                SLC_ERROR_OUT_OF_RANGE);
}

Test(query_cases, as_a_layer_a_ray_only_touches_sensors) {
    slc_world *world = new_world((slc_world_desc){0});
    slc_shape *ball = new_sphere(1), *compound;
    const slc_compound_child child = {ball, .flags = SLC_CHILD_SENSOR};
    assert_ok(slc_shape_create_compound(&(slc_compound_desc){&child, .child_count = 1}, &compound));
    add_body(world, (slc_body_desc){ball, .position.x = 3, .flags = SLC_BODY_SENSOR});
    add_shaped(world, (slc_body_desc){compound, .position.x = 6});
    const slc_body wall = add_shaped(world, (slc_body_desc){ball, .position.x = 9});
    slc_query ray = {.direction.x = 1, .length = 20};
    slc_hit touches[4];
    slc_query_result found = {.hits = touches, .capacity = 4};
    assert_ok(slc_world_query(world, &ray, &found));
    cr_assert(found.blocked && found.block.distance == 2 && found.count == 0);
    ray.filter = &(slc_query_filter){.as_layer = &(slc_layer){0}};
    assert_ok(slc_world_query(world, &ray, &found));
    cr_assert(found.blocked && found.block.body.id == wall.id && found.count == 2);
    slc_world_destroy(world);
}

typedef struct mover {
    slc_world *world;
    float to;
} mover;

/* Near hits touch and far ones block, and the body moves once it has been seen. */
static slc_response judge_and_move(const slc_query_candidate *candidate, void *context) {
    const mover *move = context;
    const slc_bounds bounds = cube_at(move->to, 0, 0);
    assert_ok(slc_body_set_bounds(move->world, candidate->body, &bounds));
    return candidate->hit->distance < 5 ? SLC_RESPONSE_TOUCH : SLC_RESPONSE_BLOCK;
}

static bool go_on(const slc_query_candidate *candidate, void *context) {
    (void)candidate;
    (void)context;
    return true;
}

Test(query_cases, a_body_that_moves_during_a_visited_cast_is_reported_once) {
    for (uint32_t leaving = 0; leaving < 2; leaving++) {
        mover move = {new_world((slc_world_desc){0}), leaving ? 8 : 2};
        add_cube(move.world, leaving ? 2 : 8, 0, 0);
        const slc_query_filter filter = {.post_filter = judge_and_move, .context = &move};
        const slc_query ray = {.filter = &filter, .direction.x = 1, .length = 20};
        slc_query_result found = {.visit = go_on};
        assert_ok(slc_world_query(move.world, &ray, &found));
        cr_assert_eq(found.count + found.blocked, 1, "leaving: %u", leaving);
        slc_world_destroy(move.world);
    }
}
