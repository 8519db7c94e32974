/* Every kind of shape works in captures, snapshots, explanations and drawing. */
#include "base/hash.h"
#include "tests/support/scenes.h"
#include "tests/support/shape_zoo.h"
#include "tests/support/tape.h"

TestSuite(everywhere, .timeout = 120);

/* Steps to the end, which must match throughout. Returns the replay, for the caller to close. */
static slc_replay *replay_whole(tape *recorded, uint32_t steps) {
    slc_replay *replay = NULL;
    assert_ok(slc_replay_open(&(slc_replay_desc){tape_read, .context = recorded}, &replay));
    for (uint32_t i = 0; i < steps; i++) {
        slc_replayed_step step;
        assert_ok(slc_replay_step(replay, &step));
        cr_assert(step.state == SLC_REPLAY_STEPPED);
        cr_assert(step.lacks == 0);
        cr_assert(step.pairs_match, "step %u", i);
        cr_assert(step.contacts_match, "step %u", i);
    }
    return replay;
}

static slc_shape *shape_of(const slc_world *world, slc_body body) {
    slc_body_desc desc;
    assert_ok(slc_body_get(world, body, &desc));
    return desc.shape;
}

static uint64_t hash_of_contacts(const slc_world *world) {
    const slc_contact_list contacts = slc_world_get_contacts(world);
    uint64_t hash = contacts.count;
    for (uint32_t i = 0; i < contacts.count; i++) {
        for (uint32_t m = 0; m < contacts.items[i].manifold_count; m++) {
            const slc_manifold *manifold = &contacts.items[i].manifolds[m];
            hash =
                hash_combine_vector(hash, v3_scale(manifold->normal, manifold->points->distance));
        }
    }
    return hash;
}

static slc_pose pose_in_heap(rng *random) {
    const slc_vec3 at = v3_mul(rng_vector(random, -1, 1), v3(1, 0.3f, 1));
    return (slc_pose){position_add((slc_position){4, 0.3f, 4}, at), rng_rotation(random)};
}

Test(everywhere, a_heap_of_every_kind_replays_and_rolls_back) {
    slc_world *world = new_world((slc_world_desc){0});
    slc_body bodies[ZOO_KINDS];
    for (zoo_kind kind = 0; kind < ZOO_KINDS; kind++) {
        const slc_motion motion = kind < ZOO_MOVERS ? SLC_MOTION_DYNAMIC : SLC_MOTION_STATIC;
        bodies[kind] =
            add_shaped(world, (slc_body_desc){.shape = zoo_shape(kind), .motion = motion});
    }
    tape recorded = {0};
    slc_snapshot *snapshot = NULL;
    uint64_t hashes[3];
    assert_ok(slc_world_save(world, &snapshot));
    assert_ok(slc_world_start_capture(world, &(slc_writer){tape_write, &recorded}));
    for (uint32_t step = 0; step < 6; step++) {
        if (step == 3) {
            assert_ok(slc_world_restore(world, snapshot));
        }
        rng random = {step % 3};
        for (zoo_kind kind = 0; kind < ZOO_MOVERS; kind++) {
            const slc_pose pose = pose_in_heap(&random);
            assert_ok(slc_body_set_pose(world, bodies[kind], &pose));
        }
        assert_ok(slc_world_step(world));
        cr_assert(slc_world_get_contacts(world).count > 4 * ZOO_MOVERS);
        cr_assert(step < 3 || hashes[step % 3] == hash_of_contacts(world));
        hashes[step % 3] = hash_of_contacts(world);
    }
    assert_ok(slc_world_stop_capture(world));
    slc_replay *replay = replay_whole(&recorded, 6);
    for (zoo_kind kind = 0; kind < ZOO_KINDS; kind++) {
        cr_assert(shape_fingerprint(shape_of(slc_replay_get_world(replay), bodies[kind])) ==
                      shape_fingerprint(shape_of(world, bodies[kind])),
                  "kind %u", kind);
    }
    slc_replay_close(replay);
    slc_snapshot_destroy(snapshot);
    slc_world_destroy(world);
    free(recorded.bytes);
}

Test(everywhere, a_capture_of_digging_grows_with_the_digs_and_not_the_terrain) {
    enum {
        SIDE = 200,
        STEPS = 140
    };
    static const float flat[SIDE * SIDE] = {0};
    slc_shape *field = NULL;
    assert_ok(slc_shape_create_height_field(&(slc_height_field_desc){flat, SIDE, .count_z = SIDE},
                                            &field));
    slc_world *world = new_world((slc_world_desc){0});
    const slc_body ground =
        add_body(world, (slc_body_desc){.shape = field, .motion = SLC_MOTION_STATIC});
    add_shaped(world,
               (slc_body_desc){.shape = zoo_shape(ZOO_CYLINDER), .position = {16, 0.45f, 16}});
    tape recorded = {0};
    assert_ok(slc_world_start_capture(world, &(slc_writer){tape_write, &recorded}));
    assert_ok(slc_world_step(world));
    const size_t whole = recorded.size;
    rng random = {4};
    for (uint32_t i = 0; i < 2 * STEPS; i++) {
        /* Two digs a step: one under the cylinder, and one anywhere. */
        const float depth = rng_float(&random, -0.05f, 0), pit[4] = {depth, depth, depth, depth};
        slc_height_edit_desc dig = {field, 15, 15, 2, 2, .heights = pit};
        if (i % 2) {
            dig.x = 20 + rng_below(&random, SIDE - 21);
            dig.z = rng_below(&random, SIDE - 1);
            dig.holes = i > 20 ? &(uint8_t){1} : NULL;
            dig.materials = i > 40 ? &i : NULL;
        }
        assert_ok(slc_shape_edit_height_field(&dig, &field));
        slc_shape_release(dig.shape);
        if (i % 2) {
            assert_ok(
                slc_body_change(world, ground, SLC_FIELD_SHAPE, &(slc_body_desc){.shape = field}));
            const size_t before = recorded.size;
            assert_ok(slc_world_step(world));
            cr_assert(recorded.size - before < whole / 15, "dig %u", i);
        }
    }
    assert_ok(slc_world_stop_capture(world));
    slc_replay *replay = replay_whole(&recorded, 1 + STEPS);
    tape ours = {0}, theirs = {0};
    assert_ok(slc_shape_save(field, &(slc_writer){tape_write, &ours}));
    assert_ok(slc_shape_save(shape_of(slc_replay_get_world(replay), ground),
                             &(slc_writer){tape_write, &theirs}));
    cr_assert(ours.size == theirs.size);
    cr_assert(memcmp(ours.bytes, theirs.bytes, ours.size) == 0);
    slc_replay_close(replay);
    slc_world_destroy(world);
    slc_shape_release(field);
    free(ours.bytes);
    free(theirs.bytes);
    free(recorded.bytes);
}

static bool is_plane(uint32_t kind) {
    return kind == ZOO_PLANE || kind == ZOO_SCALED_PLANE;
}

/* A ray, and then a ball, is lowered on to each and stopped short. */
Test(everywhere, explanations_tell_a_near_miss_from_a_touch) {
    slc_shape *ball = new_sphere(0.3f);
    for (zoo_kind kind = 0; kind < ZOO_KINDS; kind++) {
        slc_world *world = new_world((slc_world_desc){0});
        const slc_body below = add_shaped(world, (slc_body_desc){.shape = zoo_shape(kind)});
        slc_query ray = {.position = {0.01f, 5, 0.02f}, .direction = {0, -1, 0}, .length = 10};
        ray.position =
            position_add(ray.position, kind < ZOO_MOVERS ? v3_splat(0) : v3(3.3f, 0, 4.6f));
        slc_query_result found = {0};
        assert_ok(slc_world_query(world, &ray, &found));
        cr_assert(found.blocked, "kind %u", kind);
        slc_explanation why;
        assert_ok(slc_world_explain_query(world, &ray, below, &why));
        cr_assert(why.cause == SLC_CAUSE_NONE, "kind %u: %s", kind, why.text);
        ray.length = found.block.distance - 0.01f;
        assert_ok(slc_world_explain_query(world, &ray, below, &why));
        cr_assert(why.cause == SLC_CAUSE_QUERY_TOO_SHORT, "kind %u: %s", kind, why.text);

        slc_query sweep = {SLC_QUERY_SWEEP,
                           .position = ray.position,
                           .direction = ray.direction,
                           .length = 10,
                           .shape = ball,
                           .skin = 0.1f};
        assert_ok(slc_world_query(world, &sweep, &found));
        /* Far twins swell its bounds, so that the shapes decide. */
        const slc_compound_child twins[] = {
            {.shape = ball},
            {ball, .position = {-30, 30, -30}},
            {ball, .position = {30, is_plane(kind) ? 30 : -30, 30}}};
        slc_body_desc desc = {.position =
                                  position_add(ray.position, v3(0, -found.block.distance, 0))};
        assert_ok(
            slc_shape_create_compound(&(slc_compound_desc){twins, .child_count = 3}, &desc.shape));
        const slc_body above = add_shaped(world, desc);
        assert_ok(slc_world_step(world));
        assert_ok(slc_world_explain_pair(world, below, above, &why));
        cr_assert(why.cause == SLC_CAUSE_SHAPES_APART, "kind %u: %s", kind, why.text);
        const slc_position nearer =
            position_add(desc.position, v3_scale(found.block.normal, -0.11f));
        assert_ok(slc_body_set_pose(world, above, &(slc_pose){.position = nearer}));
        assert_ok(slc_world_step(world));
        assert_ok(slc_world_explain_pair(world, below, above, &why));
        cr_assert(why.cause == SLC_CAUSE_NONE, "kind %u: %s", kind, why.text);
        slc_world_destroy(world);
    }
    slc_shape_release(ball);
}

/* Takes points that are drawn, which must lie on the shape. */
typedef struct surface_check {
    slc_shape_test test;
    uint32_t kind, count;
    aabb drawn;
} surface_check;

static void check_point(surface_check *check, slc_position point) {
    check->drawn = bounds_include(check->drawn, position_rounded(point));
    if (check->count++ % 7 == 0) {
        check->test.pose_b.position = point;
        slc_shape_test_result found;
        assert_ok(slc_shapes_test(&check->test, &found));
        /* A compound's children overlap, so one may be drawn inside another. */
        const bool has_parts = check->kind == ZOO_COMPOUND || check->kind == ZOO_SCALED_COMPOUND;
        cr_assert(found.distance < 1e-3f, "kind %u: %g", check->kind, (double)found.distance);
        cr_assert(has_parts || found.distance > -3e-3f, "kind %u: %g", check->kind,
                  (double)found.distance);
    }
}

static void check_line(const slc_line *line, void *context) {
    check_point(context, line->from);
}

static void check_triangle(const slc_triangle *triangle, void *context) {
    surface_check *check = context;
    check_point(check, position_add((slc_position){0}, triangle->corners[check->count % 3]));
}

static void assert_fills_bounds(const surface_check *check, const slc_shape *shape) {
    slc_bounds bounds;
    assert_ok(slc_shape_get_bounds(shape, &(slc_pose){0}, &bounds));
    const float wanted =
        is_plane(check->kind) ? 1 : v3_length(position_offset(bounds.min, bounds.max));
    cr_assert(check->count > 0, "kind %u", check->kind);
    cr_assert(v3_length(bounds_size(check->drawn)) > 0.7f * wanted, "kind %u", check->kind);
}

Test(everywhere, lines_and_triangles_are_drawn_on_the_surface) {
    slc_shape *dot = new_sphere(1e-3f);
    for (zoo_kind kind = 0; kind < ZOO_KINDS; kind++) {
        slc_shape *shape = zoo_shape(kind);
        const surface_check fresh = {{.shape_a = shape, .shape_b = dot}, kind, 0, bounds_empty()};
        surface_check lines = fresh, triangles = fresh;
        slc_world *world = new_world((slc_world_desc){0});
        add_body(world, (slc_body_desc){.shape = shape});
        assert_ok(slc_world_draw(world, &(slc_draw_desc){check_line, .context = &lines}));
        assert_fills_bounds(&lines, shape);
        assert_ok(slc_shape_tessellate(
            shape, &(slc_tessellation_desc){check_triangle, .context = &triangles}));
        assert_fills_bounds(&triangles, shape);
        slc_world_destroy(world);
        slc_shape_release(shape);
    }
    slc_shape_release(dot);
}

static void count_triangle(const slc_triangle *triangle, void *context) {
    (void)triangle;
    ++*(uint32_t *)context;
}

Test(everywhere, a_tiny_shape_is_not_refined_without_end) {
    static const float sizes[] = {1, 1e-20f, 1e-25f, 1e-38f, 1e-42f};
    uint32_t counts[SLC_COUNT_OF(sizes)] = {0};
    for (uint32_t i = 0; i < SLC_COUNT_OF(sizes); i++) {
        slc_shape *shape = NULL;
        assert_ok(slc_shape_create_cylinder(
            &(slc_cylinder_desc){sizes[i], sizes[i] / 100, .rounding = sizes[i] / 100}, &shape));
        assert_ok(slc_shape_tessellate(
            shape, &(slc_tessellation_desc){count_triangle, .context = &counts[i], .segments = 8}));
        cr_assert(counts[i] <= 2 * counts[0], "%g: %u triangles", (double)sizes[i], counts[i]);
        slc_shape_release(shape);
    }
}
