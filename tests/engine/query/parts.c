/* Queries that list the parts of a body, or skip those that are sensors. */
#include "tests/support/scenes.h"

TestSuite(query_parts, .timeout = 60);

enum {
    ROOM = 8
};

typedef struct part {
    slc_body body;
    uint32_t sub_shape, triangle;
    float distance; /* along a ray from the origin */
} part;

/* Lists every hit. `lead` is how far a swept shape reaches ahead of its position. */
static void expect_listed(const slc_world *world, slc_query query, float lead, const part *wanted,
                          uint32_t count) {
    slc_hit hits[ROOM];
    slc_query_result found = {.hits = hits, .capacity = ROOM};
    query.mode = SLC_QUERY_MODE_ALL;
    assert_ok(slc_world_query(world, &query, &found));
    cr_assert(found.count == count, "kind %d lists %u, not %u", query.kind, found.count, count);
    cr_assert(!found.overflow, "kind %d lists %u, not %u", query.kind, found.count, count);
    cr_assert(!found.blocked, "kind %d lists %u, not %u", query.kind, found.count, count);
    for (uint32_t i = 0; i < count; i++) {
        const slc_hit *hit = &hits[i];
        cr_expect(hit->body.id == wanted[i].body.id, "kind %d, hit %u: sub-shape %u, triangle %u",
                  query.kind, i, hit->sub_shape, hit->triangle);
        cr_expect(hit->sub_shape == wanted[i].sub_shape,
                  "kind %d, hit %u: sub-shape %u, triangle %u", query.kind, i, hit->sub_shape,
                  hit->triangle);
        cr_expect(hit->triangle == wanted[i].triangle, "kind %d, hit %u: sub-shape %u, triangle %u",
                  query.kind, i, hit->sub_shape, hit->triangle);
        const float distance = query.length > 0 ? wanted[i].distance - lead : 0;
        cr_expect_float_eq(hit->distance, distance, SLC_DEFAULT_TOLERANCE, "kind %d, hit %u at %g",
                           query.kind, i, (double)hit->distance);
    }
}

static const slc_query ray = {.direction = {1, 0, 0}, .length = 20};

/* A ray and a sweep along x. */
static void expect_casts(const slc_world *world, uint32_t flags, const slc_query_filter *filter,
                         const part *wanted, uint32_t count) {
    slc_query query = ray;
    query.flags = flags;
    query.filter = filter;
    expect_listed(world, query, 0, wanted, count);
    slc_shape *ball = new_sphere(0.25f);
    query.kind = SLC_QUERY_SWEEP;
    query.shape = ball;
    expect_listed(world, query, 0.25f, wanted, count);
    slc_shape_release(ball);
}

/* A thin box over the same stretch of x. */
static void expect_overlap(const slc_world *world, uint32_t flags, const slc_query_filter *filter,
                           const part *wanted, uint32_t count) {
    slc_shape *rod = new_box(10, 0.25f, 0.25f);
    const slc_query query = {SLC_QUERY_OVERLAP, .filter = filter, .flags = flags,
                             .position = {10, 0, 0}, .shape = rod};
    expect_listed(world, query, 0, wanted, count);
    slc_shape_release(rod);
}

static slc_compound_child ball_at(float x, float y, uint32_t flags) {
    return (slc_compound_child){new_sphere(1), .position = {x, y, 0}, .flags = flags};
}

/* ---- Sub-shapes ---- */

Test(query_parts, each_child_in_the_way_is_listed_on_request) {
    slc_world *world = new_world((slc_world_desc){0});
    /* Out of order along x, to tell an order by distance from one by sub-shape. */
    const slc_compound_child inner[] = {ball_at(3, 0, 0), ball_at(6, 5, 0), ball_at(6, 0, 0)};
    const slc_compound_child outer[] = {ball_at(12, 0, 0), {.shape = new_compound(inner, 3)}};
    const slc_body row =
        add_shaped(world, (slc_body_desc){new_compound(outer, 2), .position = {1, 0, 0}});
    const slc_body lone = add_shaped(world, (slc_body_desc){new_sphere(1), .position = {10, 0, 0}});
    const part first = {row, 3, SLC_NO_INDEX, 3}, middle = {row, 5, SLC_NO_INDEX, 6};
    const part between = {lone, 0, SLC_NO_INDEX, 9}, last = {row, 1, SLC_NO_INDEX, 12};

    expect_casts(world, SLC_QUERY_SUB_SHAPES, NULL, (part[]){first, middle, between, last}, 4);
    expect_casts(world, 0, NULL, (part[]){first, between}, 2);
    expect_overlap(world, SLC_QUERY_SUB_SHAPES, NULL, (part[]){last, first, middle, between}, 4);
    expect_overlap(world, 0, NULL, (part[]){last, between}, 2);
    slc_world_destroy(world);
}

Test(query_parts, a_point_is_in_each_child_that_holds_it) {
    slc_world *world = new_world((slc_world_desc){0});
    const slc_compound_child children[] = {ball_at(3, 0, 0), ball_at(0.5f, 0, 0),
                                           ball_at(-0.5f, 0, 0)};
    const slc_body body = add_shaped(world, (slc_body_desc){.shape = new_compound(children, 3)});
    const part wanted[] = {{body, 2, SLC_NO_INDEX, 0}, {body, 3, SLC_NO_INDEX, 0}};
    expect_listed(world, (slc_query){SLC_QUERY_POINT, .flags = SLC_QUERY_SUB_SHAPES}, 0, wanted, 2);
    expect_listed(world, (slc_query){.kind = SLC_QUERY_POINT}, 0, wanted, 1);
    slc_world_destroy(world);
}

Test(query_parts, each_triangle_in_the_way_is_listed_on_request) {
    /* Walls across the x axis. All but the last face the origin. */
    const float walls[] = {8, 2, 5, 25, 6};
    enum {
        WALLS = SLC_COUNT_OF(walls)
    };
    slc_vec3 vertices[WALLS][3];
    uint32_t corners[3 * WALLS];
    for (uint32_t i = 0; i < WALLS; i++) {
        const float side = i + 1 < WALLS ? 2.0f : -2.0f;
        vertices[i][0] = v3(walls[i], -2, -side);
        vertices[i][1] = v3(walls[i], -2, side);
        vertices[i][2] = v3(walls[i], 2, 0);
    }
    for (uint32_t i = 0; i < 3 * WALLS; i++) {
        corners[i] = i;
    }
    const slc_mesh_desc mesh = {.vertices = vertices,
                                .vertex_count = 3 * WALLS,
                                .triangles = corners,
                                .triangle_count = WALLS};
    slc_body_desc desc = {.motion = SLC_MOTION_STATIC};
    assert_ok(slc_shape_create_mesh(&mesh, &desc.shape));
    slc_world *world = new_world((slc_world_desc){0});
    const slc_body body = add_shaped(world, desc);

    const part fronts[] = {{body, 0, 1, 2}, {body, 0, 2, 5}, {body, 0, 0, 8}};
    const part all[] = {fronts[0], fronts[1], {body, 0, 4, 6}, fronts[2]};
    expect_casts(world, 0, NULL, fronts, 1);
    expect_casts(world, SLC_QUERY_SUB_SHAPES, NULL, fronts, 3);
    expect_casts(world, SLC_QUERY_SUB_SHAPES | SLC_QUERY_BACK_FACES, NULL, all, 4);
    slc_world_destroy(world);
}

/* ---- Sensors ---- */

static const slc_query_filter no_sensors = {.skip = SLC_SKIP_SENSORS};

static void expect_block(const slc_world *world, const slc_query_filter *filter, part wanted) {
    slc_query query = ray;
    query.filter = filter;
    slc_query_result found = {0};
    assert_ok(slc_world_query(world, &query, &found));
    cr_assert(found.blocked);
    cr_assert(found.block.body.id == wanted.body.id);
    cr_expect_eq(found.block.sub_shape, wanted.sub_shape);
    cr_expect_float_eq(found.block.distance, wanted.distance, 1e-5f);
}

Test(query_parts, sensor_bodies_of_any_motion_are_skipped) {
    for (slc_motion motion = SLC_MOTION_DYNAMIC; motion <= SLC_MOTION_STATIC; motion++) {
        slc_world *world = new_world((slc_world_desc){0});
        const slc_body_desc descs[] = {
            {new_sphere(1), .position = {3, 0, 0}, .motion = motion, .flags = SLC_BODY_SENSOR},
            {.bounds = cube_at(6, 0, 0), .motion = motion, .flags = SLC_BODY_SENSOR},
            {new_sphere(1), .position = {9, 0, 0}, .motion = motion}};
        part all[] = {{.triangle = SLC_NO_INDEX, .distance = 2},
                      {.triangle = SLC_NO_INDEX, .distance = 5.5f},
                      {.triangle = SLC_NO_INDEX, .distance = 8}};
        for (uint32_t i = 0; i < SLC_COUNT_OF(all); i++) {
            all[i].body = add_shaped(world, descs[i]);
        }
        const part *solid = &all[2];
        expect_block(world, NULL, all[0]);
        expect_block(world, &no_sensors, *solid);
        expect_casts(world, 0, NULL, all, 3);
        expect_casts(world, 0, &no_sensors, solid, 1);
        expect_overlap(world, 0, NULL, all, 3);
        expect_overlap(world, 0, &no_sensors, solid, 1);

        slc_query by_bounds = ray;
        by_bounds.kind = SLC_QUERY_BOUNDS_RAY;
        expect_listed(world, by_bounds, 0, all, 3);
        by_bounds.filter = &no_sensors;
        expect_listed(world, by_bounds, 0, solid, 1);
        slc_world_destroy(world);
    }
}

Test(query_parts, sensor_children_are_skipped_with_their_subtrees) {
    slc_world *world = new_world((slc_world_desc){0});
    const slc_compound_child inner = ball_at(6, 0, 0);
    const slc_compound_child children[] = {ball_at(3, 0, SLC_CHILD_SENSOR),
                                           {new_compound(&inner, 1), .flags = SLC_CHILD_SENSOR},
                                           ball_at(9, 0, 0)};
    const slc_body body = add_shaped(world, (slc_body_desc){.shape = new_compound(children, 3)});
    const part all[] = {
        {body, 1, SLC_NO_INDEX, 2}, {body, 3, SLC_NO_INDEX, 5}, {body, 4, SLC_NO_INDEX, 8}};
    const part *solid = &all[2];
    /* A filter that skips something else must leave them. */
    const slc_query_filter no_statics = {.skip = SLC_SKIP_STATIC};

    expect_block(world, &no_statics, all[0]);
    expect_block(world, &no_sensors, *solid);
    expect_casts(world, SLC_QUERY_SUB_SHAPES, &no_statics, all, 3);
    expect_casts(world, SLC_QUERY_SUB_SHAPES, &no_sensors, solid, 1);
    expect_overlap(world, SLC_QUERY_SUB_SHAPES, &no_statics, all, 3);
    expect_overlap(world, SLC_QUERY_SUB_SHAPES, &no_sensors, solid, 1);
    slc_world_destroy(world);
}
