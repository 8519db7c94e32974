/* Inputs whose cost once ran away. Work is counted, never timed. */
#include "geometry/surface/near_set.h"
#include "geometry/surface/surface.h"
#include "tests/support/composite_fixtures.h"

#include <sluice/body.h>
#include <sluice/query.h>
#include <stdlib.h>

TestSuite(surface_costs, .timeout = 120);

static manifold_list found;
static uint64_t support_calls;

static slc_vec3 counted_support(const slc_shape_question *question, const void *data) {
    const slc_vec3 half = *(const slc_vec3 *)data, d = question->direction;
    support_calls++;
    return v3(copysignf(half.x, d.x), copysignf(half.y, d.y), copysignf(half.z, d.z));
}

/* A box that counts how often it is asked. */
static slc_shape *counted_box(slc_vec3 half_size) {
    slc_shape *shape;
    assert_ok(slc_shape_create_custom(&(slc_custom_shape_desc){counted_support, .data = &half_size,
                                                               .data_size = sizeof half_size},
                                      &shape));
    return shape;
}

Test(surface_costs, each_material_has_one_manifold) {
    enum {
        SIDE = 41
    };
    static float heights[SIDE * SIDE];
    static uint32_t materials[SIDE * SIDE];
    slc_shape *box = box_of(10, 1, 10);
    for (uint32_t count = 13; count <= 26; count += 13) {
        for (uint32_t i = 0; i < SIDE * SIDE; i++) {
            materials[i] = i % count;
        }
        terrain ground =
            terrain_of(&(slc_height_field_desc){heights, SIDE, SIDE, 1, 1, .materials = materials});
        for (uint32_t form = 0; form < 2; form++) {
            collide(
                &(slc_shape_pair){box, ground.forms[form], .pose_a = {.position = {20, 0.99f, 20}}},
                &found);
            cr_assert_eq(found.count, count, "%u", found.count);
        }
        terrain_free(&ground);
    }
    slc_shape_release(box);
}

static slc_response ignore_hit(const slc_query_candidate *candidate, void *context) {
    (void)candidate;
    ++*(uint32_t *)context;
    return SLC_RESPONSE_IGNORE;
}

Test(surface_costs, a_sweep_asks_about_each_triangle_a_few_times) {
    terrain ground = flat_terrain(41, 0.1f);
    slc_shape *box = counted_box(v3(1.5f, 0.5f, 1.5f));
    slc_world *world;
    assert_ok(slc_world_create(NULL, &world));
    assert_ok(slc_body_add(world, &(slc_body_desc){.shape = ground.forms[1]}, NULL));
    uint32_t met = 0;
    const slc_query_filter refusing = {.post_filter = ignore_hit, .context = &met};
    const slc_query queries[] = {
        {.position = {2, 1, 2}, .filter = &refusing},
        {.position = {2, 1, 2}, .mode = SLC_QUERY_MODE_ALL, .flags = SLC_QUERY_SUB_SHAPES},
        {.position = {2, 0.4f, 2}, .flags = SLC_QUERY_SKIP_INSIDE}};
    for (uint32_t i = 0; i < SLC_COUNT_OF(queries); i++) {
        slc_query query = queries[i];
        query.kind = SLC_QUERY_SWEEP;
        query.shape = box;
        query.direction = v3(0, -1, 0);
        query.length = 1;
        slc_hit hits[4];
        support_calls = 0;
        assert_ok(slc_world_query(world, &query, &(slc_query_result){hits, .capacity = 4}));
        cr_assert_geq(met, 1800);
        cr_assert_lt(support_calls, 60 * met, "query %u: %g", i, (double)support_calls / met);
    }
    slc_world_destroy(world);
    slc_shape_release(box);
    terrain_free(&ground);
}

static bool count_search(const slc_bounds *region, slc_part_fn *visit, void *context,
                         const void *source) {
    (void)region;
    (void)visit;
    (void)context;
    ++**(uint32_t *const *)source;
    return true;
}

static void count_manifold(const slc_raw_manifold *manifold, void *context) {
    (void)manifold;
    ++*(uint32_t *)context;
}

/* Each search of all the triangles at the apex ends with one of the neighbours, which is counted.
 */
Test(surface_costs, the_triangles_of_a_fan_share_one_search) {
    slc_shape *ball = sphere_of(0.5f);
    for (uint32_t count = 256; count <= 2560; count *= 10) {
        triangle_list fan = {calloc(3 * count, sizeof(slc_vec3)), count};
        for (uint32_t i = 0; i < 2 * count; i++) {
            const float angle = -6.2831853f * (float)((i + 1) / 2 % count) / (float)count;
            fan.corners[i / 2 * 3 + 1 + i % 2] = v3(5 * cosf(angle), -3, 5 * sinf(angle));
        }
        slc_shape *cone = mesh_of(fan, NULL, false);
        uint32_t searches = 0, manifolds = 0, *const counter = &searches;
        slc_seam_collide(&(slc_seam){{.shape = cone},
                                     {ball, {.position = {0, 0.49f, 0}}},
                                     .around = &(neighbourhood){count_search, &counter}},
                         count_manifold, &manifolds);
        cr_assert_eq(manifolds, 1);
        cr_assert_geq(searches, 1);
        cr_assert_leq(searches, 4, "%u", searches);
        slc_shape_release(cone);
        free(fan.corners);
    }
    slc_shape_release(ball);
}

Test(surface_costs, a_sensor_stops_at_the_first_triangle) {
    terrain ground = flat_terrain(101, 0.8f);
    slc_shape *box = counted_box(v3(40, 1, 40));
    for (uint32_t form = 0; form < 2; form++) {
        support_calls = 0;
        collide(
            &(slc_shape_pair){
                box, ground.forms[form], {.position = {40, 0.5f, 40}}, .first_only = true},
            &found);
        cr_assert_eq(found.count, 1);
        cr_assert_lt(support_calls, 200);
    }
    slc_shape_release(box);
    terrain_free(&ground);
}

static bool count_packet(const triangle_packet *packet, void *context) {
    (void)packet;
    ++*(uint32_t *)context;
    return true;
}

Test(surface_costs, a_pole_on_a_diagonal_reads_about_as_many_leaves) {
    terrain ground = flat_terrain(169, 0.25f);
    slc_shape *pole = box_of(20, 0.1f, 0.1f);
    for (uint32_t form = 0; form < 2; form++) {
        uint32_t leaves[2] = {0};
        for (uint32_t turned = 0; turned < 2; turned++) {
            const slc_pose pose = {{21, 0.09f, 21}, turn_about(v3(0, 1, 0), turned ? 0.785f : 0)};
            surface_pair pair;
            near_set near;
            slc_surface_pair_init(&pair, &(slc_posed_shape){pole, pose},
                                  &(slc_posed_shape){.shape = ground.forms[form]});
            slc_near_set_init(&near, &pair, 0, NULL);
            cr_assert(slc_surface_walk_packets(pair.surface, &near.search, NULL, count_packet,
                                               &leaves[turned]));
        }
        cr_assert_lt(leaves[1], 3 * leaves[0], "%u and %u", leaves[0], leaves[1]);
    }
    slc_shape_release(pole);
    terrain_free(&ground);
}

static void note_manifold(const slc_raw_manifold *manifold, void *context) {
    manifold_list *list = context;
    list->items[list->count++] = *manifold;
}

Test(surface_costs, a_cache_changes_no_bit_and_a_clearance_is_safe) {
    rng random = {9};
    terrain ground = rough_terrain(&random);
    static manifold_list cached;
    uint32_t cleared = 0;
    for (uint32_t walk = 0; walk < effort(80); walk++) {
        slc_shape *body = convex_of(walk % 4, 0.4f, &random);
        slc_shape_pair pair = {
            body, ground.forms[walk / 4 % 2], {.position = {6, 0.6f, 4.5f}}, .max_distance = 0.02f};
        pair.pose_a.rotation = rng_rotation(&random);
        surface_cache cache = {0};
        float clearance = 0;
        for (uint32_t step = 0; step < 100; step++) {
            const slc_vec3 move = rng_vector(&random, -0.03f, 0.03f);
            pair.pose_a.position = position_add(pair.pose_a.position, move);
            cached.count = found.count = 0;
            const float fresh =
                slc_surface_collide(&pair, &cache, CLEARANCE_IF_FAR, note_manifold, &cached);
            (void)slc_surface_collide(&pair, NULL, CLEARANCE_NONE, note_manifold, &found);
            cr_assert_eq(cached.count, found.count);
            cr_assert(same_bits(cached.items, found.items, found.count * sizeof *found.items));
            clearance -= v3_length(move);
            cr_assert(clearance <= 0 || found.count == 0);
            cleared += clearance > 0;
            clearance = max_f(clearance, fresh);
        }
        slc_shape_release(body);
    }
    cr_assert_gt(cleared, effort(500));
    terrain_free(&ground);
}
