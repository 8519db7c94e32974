/* Begin and end events, sensors and margins. */
#include "fixture.h"
#include "tests/support/callbacks.h"

TestSuite(events, .timeout = 120);

static slc_body add_floor(slc_world *world) {
    return add(world, (slc_body_desc){.shape = new_box(10, 0.5f, 10),
                                      .position.y = -0.5f,
                                      .motion = SLC_MOTION_STATIC,
                                      .user_data = 1});
}

static slc_body add_ball(slc_world *world) {
    return add(world,
               (slc_body_desc){.shape = new_sphere(0.5f), .position.y = 0.45f, .user_data = 77});
}

Test(events, c1_removing_a_body_ends_each_pair_with_its_old_handle_and_user_data) {
    for (uint32_t removed_count = 1; removed_count <= 4; removed_count += 3) {
        slc_world *world = make_world(0);
        slc_body bodies[4] = {add_ball(world)};
        bodies[1] = add_floor(world);
        for (uint32_t i = 2; i < 4; i++) {
            bodies[i] = add(world, (slc_body_desc){.shape = new_sphere(0.3f),
                                                   .position = {(float)i - 2.5f, 0.7f, 0},
                                                   .motion = SLC_MOTION_STATIC,
                                                   .flags = SLC_BODY_SENSOR,
                                                   .user_data = i});
        }
        assert_step(world, 3, 0);
        assert_ok(slc_bodies_remove(world, bodies, removed_count, 0));
        assert_step(world, 0, 3);
        const slc_end_event *ended = slc_world_get_contact_events(world).ended;
        for (uint32_t i = 0; i < 3; i++) {
            cr_assert(ended[i].a.id == bodies[0].id);
            cr_assert(ended[i].b.id == bodies[i + 1].id);
            cr_assert(ended[i].user_data_a == 77);
            cr_assert(ended[i].user_data_b == i + 1);
            cr_assert(ended[i].reason == SLC_END_REMOVED);
        }
        assert_step(world, 0, 0);
        slc_world_destroy(world);
    }
}

Test(events, c2_sliding_across_triangles_is_one_begin_and_one_end) {
    for (uint32_t variant = 0; variant < 4; variant++) {
        slc_world *world = make_world(0);
        slc_shape_type type = variant & 1 ? SLC_SHAPE_MESH : SLC_SHAPE_HEIGHT_FIELD;
        add(world, (slc_body_desc){.shape = make_ground(type, 20, 1), .motion = SLC_MOTION_STATIC});
        slc_body ball = add(world, (slc_body_desc){.shape = new_sphere(0.5f),
                                                   .flags = variant & 2 ? SLC_BODY_SENSOR : 0});
        for (uint32_t i = 0; i <= 150; i++) {
            move(world, ball, 2 + 0.1f * (float)i, 0.45f, 3 + 0.03f * (float)i);
            assert_step(world, i == 0 ? 1 : 0, 0);
            cr_assert(only_manifold(world)->response ==
                      (variant & 2 ? SLC_RESPONSE_TOUCH : SLC_RESPONSE_BLOCK));
        }
        move(world, ball, 17, 0.6f, 7.5f);
        assert_step(world, 0, 1);
        cr_assert(first_end_reason(world) == SLC_END_SEPARATED);
        slc_world_destroy(world);
    }
}

Test(events, c7_a_pair_with_a_sensor_has_no_margin) {
    slc_world *world = make_world(0.5f);
    slc_body sensor =
        add(world, (slc_body_desc){.shape = new_box(1, 1, 1), .flags = SLC_BODY_SENSOR});
    slc_body ball = add(world, (slc_body_desc){.shape = new_sphere(0.5f), .position.x = 1.6f});
    assert_step(world, 0, 0);
    move(world, ball, 1.45f, 0, 0);
    assert_step(world, 1, 0);
    cr_assert(!(contact_of(world, sensor, ball)->flags & SLC_CONTACT_BLOCKS));

    move(world, ball, 1.6f, 0, 0);
    assert_ok(slc_body_set_flags(world, sensor, SLC_BODY_SENSOR, false));
    assert_step(world, 0, 0);
    cr_assert(contact_of(world, sensor, ball)->flags & SLC_CONTACT_BLOCKS);
    cr_assert(only_manifold(world)->flags & SLC_MANIFOLD_SPECULATIVE);
    assert_near(only_manifold(world)->points[0].distance, 0.1f, 1e-5f);
    slc_world_destroy(world);
}

Test(events, shapes_touch_within_the_sum_of_their_margins) {
    static const float margins[][3] = {
        {0, 0, 0.2f}, {0.3f, 0, 0.4f}, {0.3f, SLC_EXACTLY_ZERO, 0.3f}, {0.05f, 0.01f, 0.06f}};
    for (size_t i = 0; i < SLC_COUNT_OF(margins); i++) {
        slc_world *world = make_world(0.2f);
        add(world, (slc_body_desc){.shape = new_sphere(1), .margin = margins[i][0]});
        slc_body b = add(world, (slc_body_desc){.shape = new_sphere(1), .margin = margins[i][1]});
        for (uint32_t inside = 0; inside < 2; inside++) {
            float distance = 2 + margins[i][2] + (inside ? -0.001f : 0.001f);
            move(world, b, 0.6f * distance, 0.8f * distance, 0);
            assert_step(world, inside, 0);
        }
        slc_world_destroy(world);
    }
}

Test(events, a_slots_old_body_ends_and_its_new_one_begins_in_one_step) {
    slc_world *world = make_world(0);
    add_floor(world);
    slc_body old = add_ball(world);
    assert_step(world, 1, 0);
    only_manifold(world)->points[0].warm_start[0] = 5;
    assert_ok(slc_body_remove(world, old));
    assert_ok(slc_body_remove(world, add_ball(world)));
    slc_body_desc desc = {.shape = new_sphere(0.5f), .position.y = 0.45f, .user_data = 78};
    slc_body fresh = add(world, desc);
    cr_assert(slc_body_get_slot(fresh) == slc_body_get_slot(old));

    uint32_t count;
    assert_ok(slc_body_get_contacts(world, fresh, NULL, 0, &count));
    cr_assert(count == 0);
    assert_step(world, 1, 1);
    slc_events events = slc_world_get_contact_events(world);
    cr_assert(events.ended[0].b.id == old.id);
    cr_assert(events.ended[0].user_data_b == 77);
    cr_assert(events.began[0].b.id == fresh.id);
    cr_assert(events.began[0].user_data_b == 78);
    cr_assert(only_manifold(world)->points[0].warm_start[0] == 0);
    slc_world_destroy(world);
}

Test(events, opting_out_ends_the_events_but_not_the_contact) {
    slc_world *world = make_world(0);
    slc_body floor = add_floor(world), ball = add_ball(world);
    assert_step(world, 1, 0);
    assert_ok(slc_body_set_flags(world, ball, SLC_BODY_NO_EVENTS, true));
    assert_step(world, 0, 1);
    cr_assert(first_end_reason(world) == SLC_END_FILTERED);
    cr_assert(contact_of(world, floor, ball));
    assert_ok(slc_body_set_flags(world, ball, SLC_BODY_NO_EVENTS, false));
    assert_step(world, 1, 0);
    slc_world_destroy(world);
}

Test(events, a_body_that_loses_its_shape_keeps_only_its_bounds_pair) {
    slc_world *world = make_world(0);
    slc_body bodies[] = {add_floor(world), add_ball(world)};
    assert_step(world, 1, 0);
    for (uint32_t i = 0; i < 2; i++) {
        slc_body_desc desc = {.bounds = {{-1, -1, -1}, {1, 1, 1}}};
        assert_ok(slc_body_change(world, bodies[i], SLC_FIELD_SHAPE, &desc));
        assert_step(world, 0, i == 0 ? 1 : 0);
        cr_assert(i == 1 || first_end_reason(world) == SLC_END_FILTERED);
        cr_assert(slc_world_get_pairs(world).count == 1);
        cr_assert(slc_world_get_contacts(world).count == 0);
    }
    slc_body_desc desc = {.shape = new_sphere(1)};
    for (uint32_t i = 0; i < 2; i++) {
        assert_ok(slc_body_change(world, bodies[i], SLC_FIELD_SHAPE, &desc));
    }
    assert_step(world, 1, 0);
    slc_shape_release(desc.shape);
    slc_world_destroy(world);
}

Test(events, a_stretched_fast_mover_gets_a_pair_but_no_contact) {
    slc_world *world = make_world(0);
    add_floor(world);
    slc_body ball = add_ball(world);
    slc_pose_batch batch = {.bodies = &ball,
                            .count = 1,
                            .positions = &(slc_position){0, 5, 0},
                            .displacements = &(slc_vec3){0, -20, 0}};
    assert_ok(slc_bodies_stage_poses(world, &batch));
    assert_step(world, 0, 0);
    cr_assert(slc_world_get_pairs(world).count == 1);
    assert_step(world, 0, 0);
    cr_assert(slc_world_get_pairs(world).count == 0);
    slc_world_destroy(world);
}

Test(events, restored_pairs_go_through_callbacks_that_were_set_since_the_save) {
    slc_world *world = make_world(0);
    slc_snapshot *snapshot = NULL;
    add(world, (slc_body_desc){.shape = new_sphere(1)});
    add(world, (slc_body_desc){new_sphere(1), .position.x = 1});
    assert_step(world, 1, 0);
    assert_ok(slc_world_save(world, &snapshot));
    assert_ok(slc_world_set_callbacks(world, &(slc_callbacks_desc){.pair_hook = hook_ignores}));
    assert_ok(slc_world_restore(world, snapshot));
    assert_step(world, 0, 1);
    slc_snapshot_destroy(snapshot);
    slc_world_destroy(world);
}
