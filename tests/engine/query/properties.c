/* Each query on a world against a loop over its bodies, in which each body has a world to itself or
 * is judged by a test of two shapes. */
#include "tests/support/effort.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"

#include <stdlib.h>

TestSuite(query_properties, .timeout = 300);

enum {
    BODY_COUNT = 120,
    SHAPE_COUNT = 7,
    MOVABLE_SHAPES = 6, /* the last is a height field */
    KIND_COUNT = SLC_QUERY_BOUNDS_ORIENTED_BOX + 1
};

typedef struct scene {
    slc_shape *shapes[SHAPE_COUNT];
    slc_body_desc descs[BODY_COUNT];
    slc_world *world, *alone[BODY_COUNT];
    rng random;
} scene;

static slc_vec3 farthest_of_cone(const slc_shape_question *question, const void *data) {
    const slc_vec3 direction = question->direction;
    (void)data;
    const float across = sqrtf(direction.x * direction.x + direction.z * direction.z);
    return direction.y > 0.5f * across || across == 0
               ? v3(0, copysignf(0.6f, direction.y), 0)
               : v3(0.6f * direction.x / across, -0.6f, 0.6f * direction.z / across);
}

static void make_shapes(scene *s) {
    slc_vec3 points[12];
    float heights[16];
    for (uint32_t i = 0; i < 16; i++) {
        points[i % 12] = rng_vector(&s->random, -0.8f, 0.8f);
        heights[i] = rng_float(&s->random, 0, 0.5f);
    }
    s->shapes[0] = new_sphere(0.6f);
    s->shapes[1] = new_box(0.7f, 0.3f, 0.5f);
    const slc_compound_child parts[] = {{s->shapes[0], .position.x = 0.7f},
                                        {s->shapes[1], .position.x = -0.7f}};
    assert_ok(
        slc_shape_create_capsule(&(slc_capsule_desc){0.3f, .half_height = 0.6f}, &s->shapes[2]));
    assert_ok(slc_shape_create_hull(&(slc_hull_desc){points, .point_count = 12}, &s->shapes[3]));
    assert_ok(
        slc_shape_create_compound(&(slc_compound_desc){parts, .child_count = 2}, &s->shapes[4]));
    assert_ok(slc_shape_create_custom(&(slc_custom_shape_desc){.support = farthest_of_cone},
                                      &s->shapes[5]));
    assert_ok(slc_shape_create_height_field(&(slc_height_field_desc){heights, 4, .count_z = 4},
                                            &s->shapes[6]));
}

/* Some bodies are in the trees, some moved since, and some in the overlay. */
static scene *new_scene(uint64_t seed, slc_jobs *jobs) {
    scene *s = calloc(1, sizeof *s);
    cr_assert(s);
    s->random.state = seed;
    make_shapes(s);
    s->world = new_world((slc_world_desc){
        .jobs = jobs, .margin = 0.3f, .simd = seed % 2 ? SLC_SIMD_SCALAR : SLC_SIMD_AUTO});
    slc_body bodies[BODY_COUNT];
    for (uint32_t i = 0; i < BODY_COUNT; i++) {
        slc_body_desc *desc = &s->descs[i];
        desc->shape = i % 8 < SHAPE_COUNT ? s->shapes[i % 8] : NULL;
        desc->position = as_position(rng_vector(&s->random, -6, 6));
        desc->rotation = rng_rotation(&s->random);
        desc->bounds = rng_bounds(&s->random, 6, 1);
        desc->user_data = i;
        slc_body_desc elsewhere = *desc;
        elsewhere.position.x += i % 24 ? 0.0f : 9.0f;
        bodies[i] = add_body(s->world, elsewhere);
        assert_ok(i == BODY_COUNT - 10 ? slc_world_commit(s->world) : (slc_result){0});
        s->alone[i] = new_world((slc_world_desc){0});
        add_body(s->alone[i], *desc);
    }
    for (uint32_t i = 0; i < BODY_COUNT; i += 24) {
        assert_ok(slc_body_set_pose(s->world, bodies[i],
                                    &(slc_pose){s->descs[i].position, s->descs[i].rotation}));
    }
    return s;
}

static void free_scene(scene *s) {
    for (uint32_t i = 0; i < BODY_COUNT; i++) {
        slc_world_destroy(s->alone[i]);
        slc_shape_release(i < SHAPE_COUNT ? s->shapes[i] : NULL);
    }
    slc_world_destroy(s->world);
    free(s);
}

static slc_query draw_query(scene *s, slc_query_kind kind, slc_query_mode mode) {
    slc_query query = {
        .kind = kind, .mode = mode, .position = as_position(rng_vector(&s->random, -6, 6))};
    query.direction = rng_vector(&s->random, -1, 1);
    query.length = rng_float(&s->random, 0, 12);
    query.bounds = rng_bounds(&s->random, 6, 2);
    slc_shape *shape = s->shapes[rng_below(&s->random, MOVABLE_SHAPES)];
    query.shape = kind == SLC_QUERY_RAY ? NULL : shape;
    query.rotation = rng_rotation(&s->random);
    query.half_size = rng_vector(&s->random, 0, 3);
    query.radius = rng_float(&s->random, 0, 3);
    query.max_distance = 0.2f;
    return query;
}

static slc_hit closest_of(const slc_world *world, slc_query query) {
    slc_query_result found = {.block.distance = INFINITY};
    query.mode = SLC_QUERY_MODE_CLOSEST;
    assert_ok(slc_world_query(world, &query, &found));
    return found.block;
}

/* Returns how many bodies it hits. */
static uint32_t compare_with_loop(const scene *s, slc_query query) {
    static slc_hit hits[1024];
    slc_query_result all = {.hits = hits, .capacity = SLC_COUNT_OF(hits)}, any = {0};
    assert_ok(slc_world_query(s->world, &query, &all));
    float listed[BODY_COUNT], nearest = INFINITY;
    for (uint32_t i = 0; i < BODY_COUNT; i++) {
        listed[i] = INFINITY;
    }
    for (uint32_t i = all.count; i-- > 0;) {
        cr_assert(i == 0 || hits[i - 1].distance < hits[i].distance ||
                  (hits[i - 1].distance == hits[i].distance &&
                   hits[i - 1].user_data <= hits[i].user_data));
        listed[hits[i].user_data] = hits[i].distance;
    }
    uint32_t count = 0, first = 0;
    for (uint32_t i = 0; i < BODY_COUNT; i++) {
        slc_query_result alone = {.block.distance = INFINITY};
        slc_query closest = query;
        closest.mode = SLC_QUERY_MODE_CLOSEST;
        if (slc_failed(slc_world_query(s->alone[i], &closest, &alone)) ||
            alone.block.distance != listed[i]) {
            cr_assert(false, "kind %d, body %u: %g, not %g", query.kind, i, (double)listed[i],
                      (double)alone.block.distance);
        }
        count += alone.blocked;
        first = listed[i] < nearest ? i : first;
        nearest = min_f(nearest, listed[i]);
    }
    const slc_hit closest = closest_of(s->world, query);
    cr_assert(closest.distance == nearest);
    cr_assert(closest.user_data == first);
    cr_assert(query.kind == SLC_QUERY_COLLIDE || all.count == count);
    query.mode = SLC_QUERY_MODE_ANY;
    assert_ok(slc_world_query(s->world, &query, &any));
    cr_assert(any.blocked == (count > 0));
    cr_assert((!count || listed[any.block.user_data] < INFINITY));
    return count;
}

Test(query_properties, every_kind_and_mode_equals_a_loop_over_the_bodies) {
    for (uint32_t seed = 0; seed < 2; seed++) {
        scene *s = new_scene(seed, NULL);
        for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
            uint32_t hits = 0;
            for (uint32_t round = 0; round < 60 + effort(240); round++) {
                hits +=
                    compare_with_loop(s, draw_query(s, (slc_query_kind)kind, SLC_QUERY_MODE_ALL));
            }
            cr_assert_gt(hits, 0, "kind %u", kind);
        }
        free_scene(s);
    }
}

static float distance_at(const slc_query *query, const slc_body_desc *body, float way) {
    const slc_vec3 step = v3_scale(query->direction, way / v3_length(query->direction));
    slc_shape_test_result result = {.distance = NAN};
    (void)slc_shapes_test(
        &(slc_shape_test){SLC_TEST_DISTANCE,
                          query->shape,
                          body->shape,
                          {as_position(v3_add(as_vector(query->position), step)), query->rotation},
                          .pose_b = {body->position, body->rotation}},
        &result);
    return result.distance;
}

Test(query_properties, a_sweep_stops_where_finely_sampled_distances_reach_zero) {
    scene *s = new_scene(2, NULL);
    uint32_t hits = 0;
    for (uint32_t round = 0; round < effort(1500); round++) {
        const uint32_t index = round % SHAPE_COUNT;
        const slc_body_desc *body = &s->descs[index];
        slc_query sweep = draw_query(s, SLC_QUERY_SWEEP, SLC_QUERY_MODE_CLOSEST);
        sweep.flags = SLC_QUERY_BACK_FACES;
        sweep.direction =
            position_offset(sweep.position, position_add(body->position, sweep.direction));
        const slc_hit hit = closest_of(s->alone[index], sweep);
        const float end = min_f(hit.distance, sweep.length);
        for (uint32_t sample = 0; sample < 100 && !hit.started_inside; sample++) {
            if (!(distance_at(&sweep, body, end * (float)sample / 100) > -2e-3f)) {
                cr_assert(false, "round %u passes through, at sample %u", round, sample);
            }
        }
        if (hit.distance < INFINITY) {
            const float gap = distance_at(&sweep, body, hit.distance);
            cr_assert(hit.started_inside ? gap < 0 : fabsf(gap) < 1.5e-3f, "round %u: %g", round,
                      (double)gap);
            hits++;
        }
    }
    cr_assert_gt(hits, effort(1500) / 8);
    free_scene(s);
}

/* The bounds queries' own geometry, against exact tests on the same boxes. */
Test(query_properties, bounds_queries_agree_with_their_exact_twins) {
    scene *s = new_scene(3, NULL);
    const slc_world *box = s->alone[SHAPE_COUNT];
    uint32_t hits = 0;
    for (uint32_t round = 0; round < effort(9000); round++) {
        static const slc_query_kind kinds[] = {
            SLC_QUERY_BOUNDS_SPHERE, SLC_QUERY_BOUNDS_ORIENTED_BOX, SLC_QUERY_BOUNDS_SWEPT_BOX};
        slc_query query = draw_query(s, kinds[round % 3], SLC_QUERY_MODE_CLOSEST), exact;
        query.position =
            position_along(s->descs[SHAPE_COUNT].bounds.min, as_vector(query.position), 0.5f);
        query.bounds = bounds_widened(bounds_around(as_vector(query.position), query.half_size));
        slc_shape *shape = round % 3
                               ? new_box(query.half_size.x, query.half_size.y, query.half_size.z)
                               : new_sphere(query.radius);
        exact = query;
        exact.kind = round % 3 == 2 ? SLC_QUERY_SWEEP : SLC_QUERY_OVERLAP;
        exact.rotation = round % 3 == 2 ? (slc_quat){0} : exact.rotation;
        exact.tolerance = SLC_EXACTLY_ZERO;
        exact.shape = shape;
        const float found = closest_of(box, query).distance,
                    wanted = closest_of(box, exact).distance;
        cr_assert(found == wanted || fabsf(found - wanted) < 2e-3f, "round %u: %g, not %g", round,
                  (double)found, (double)wanted);
        hits += found < INFINITY;
        slc_shape_release(shape);
    }
    cr_assert_gt(hits, effort(9000) / 8);
    free_scene(s);
}

Test(query_properties, a_batch_gives_each_query_its_own_answer_in_the_callers_order) {
    enum {
        COUNT = 3000
    };
    static slc_query queries[COUNT];
    static slc_query_result results[COUNT];
    static slc_hit hits[COUNT][2];
    slc_jobs *jobs;
    assert_ok(slc_jobs_create(&(slc_jobs_desc){.thread_count = 3}, &jobs));
    scene *s = new_scene(4, jobs);
    for (uint32_t i = 0; i < COUNT; i++) {
        queries[i] = draw_query(s, (slc_query_kind)(i % KIND_COUNT),
                                i % 2 ? SLC_QUERY_MODE_ALL : SLC_QUERY_MODE_CLOSEST);
        results[i] = (slc_query_result){.hits = hits[i], .capacity = 2};
    }
    assert_ok(slc_world_query_batch(s->world, queries, COUNT, 0, results));
    for (uint32_t i = 0; i < COUNT; i++) {
        slc_hit own[64];
        slc_query_result single = {.hits = own, .capacity = 64};
        assert_ok(slc_world_query(s->world, &queries[i], &single));
        cr_assert(results[i].blocked == single.blocked);
        cr_assert(results[i].block.body.id == single.block.body.id);
        cr_assert(results[i].count == min_u32(single.count, 2));
        cr_assert(results[i].overflow == (single.count > 2));
        for (uint32_t k = 0; k < results[i].count; k++) {
            cr_assert(hits[i][k].body.id == own[k].body.id);
            cr_assert(hits[i][k].distance == own[k].distance);
        }
    }
    free_scene(s);
    slc_jobs_release(jobs);
}
