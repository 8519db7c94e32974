/* Bad input and limits: a clear error, and nothing lost or changed. */
#include "tests/support/counting_allocator.h"
#include "tests/support/effort.h"
#include "tests/support/scenes.h"

#include <stdlib.h>

TestSuite(errors, .timeout = 120);

static void assert_error(slc_result result, slc_code code, const char *argument, uint32_t index) {
    char text[256];
    cr_assert(result.code == code, "wanted %s: %s", argument,
              slc_result_format(result, text, sizeof text));
    cr_assert(result.argument, "wanted %s: %s", argument,
              slc_result_format(result, text, sizeof text));
    cr_assert(strcmp(result.argument, argument) == 0, "wanted %s: %s", argument,
              slc_result_format(result, text, sizeof text));
    cr_assert(result.index == index, "wanted %s: %s", argument,
              slc_result_format(result, text, sizeof text));
}

Test(errors, t4_one_bad_body_refuses_the_batch_and_is_named) {
    slc_world *world = new_world((slc_world_desc){0});
    slc_body bodies[100];
    slc_bounds bounds[100];
    for (uint32_t i = 0; i < 100; i++) {
        bodies[i] = add_cube(world, 2 * (float)i, 0, 0);
    }
    const struct {
        float value;
        slc_code code;
    } faults[] = {{NAN, SLC_ERROR_NOT_FINITE},
                  {INFINITY, SLC_ERROR_NOT_FINITE},
                  {-INFINITY, SLC_ERROR_NOT_FINITE},
                  {2e12f, SLC_ERROR_OUT_OF_RANGE},
                  {1e6f, SLC_ERROR_INVALID_ARGUMENT}};
    for (uint32_t round = 0; round < 6 * SLC_COUNT_OF(faults); round++) {
        for (uint32_t i = 0; i < 100; i++) {
            bounds[i] = cube_at(2 * (float)i, 0, 7);
        }
        const slc_coordinate value = faults[round / 6].value * (round % 6 < 3 ? 1.0f : -1.0f);
        const slc_code code = faults[round / 6].code;
        memcpy((char *)&bounds[37] + round % 6 * sizeof value, &value, sizeof value);
        assert_error(
            slc_bodies_stage_bounds(world, &(slc_bounds_batch){bodies, 100, .bounds = bounds}),
            code, "bounds", 37);
        assert_error(slc_body_set_bounds(world, bodies[37], &bounds[37]), code, "bounds",
                     SLC_NO_INDEX);
        assert_step(world, 0, 0, 0);
        for (uint32_t i = 0; i < 100; i++) {
            cr_assert_eq(hit_from_above(world, 2 * (float)i, 0), bodies[i].id);
        }
    }
    slc_world_destroy(world);
}

Test(errors, t4_bad_poses_and_the_wrong_call_for_the_body) {
    slc_world *world = new_world((slc_world_desc){0});
    const slc_body ball = add_shaped(world, (slc_body_desc){.shape = new_sphere(1)});
    const slc_body cube = add_cube(world, 5, 0, 0);
    const slc_position away = {9, 0, 0}, lost = {0, NAN, 0};
    const slc_quat long_turn = {0, 0, 0, 2};
    const slc_bounds bounds = cube_at(9, 0, 0);
    assert_error(slc_bodies_stage_poses(world, &(slc_pose_batch){&ball, 1, .positions = &lost}),
                 SLC_ERROR_NOT_FINITE, "positions", 0);
    assert_error(
        slc_bodies_stage_poses(world, &(slc_pose_batch){&ball, 1, &away, .rotations = &long_turn}),
        SLC_ERROR_INVALID_ARGUMENT, "rotations", 0);
    assert_error(
        slc_bodies_stage_poses(
            world, &(slc_pose_batch){&ball, 1, &away, .displacements = &(slc_vec3){0, NAN, 0}}),
        SLC_ERROR_NOT_FINITE, "displacements", 0);
    assert_error(slc_bodies_stage_poses(world, &(slc_pose_batch){&cube, 1, .positions = &away}),
                 SLC_ERROR_INVALID_ARGUMENT, "bodies", 0);
    assert_error(slc_body_set_bounds(world, ball, &bounds), SLC_ERROR_INVALID_ARGUMENT, "body",
                 SLC_NO_INDEX);
    assert_error(slc_body_set_pose(world, ball, &(slc_pose){.position = lost}),
                 SLC_ERROR_NOT_FINITE, "position", SLC_NO_INDEX);
    assert_step(world, 0, 0, 0);
    cr_assert(hit_from_above(world, 0, 0) == ball.id);
    cr_assert(!hit_from_above(world, 9, 0));
    slc_world_destroy(world);
}

Test(errors, a_bad_field_is_named_and_the_same_handles_follow) {
    slc_world *world = new_world((slc_world_desc){0});
    slc_group_table *table;
    assert_ok(slc_group_table_create(&(slc_group_table_desc){.subgroup_count = 2}, &table));
    const struct {
        slc_body_desc desc;
        slc_code code;
        const char *argument;
    } faults[] = {{{.layer = 1}, SLC_ERROR_OUT_OF_RANGE, "layer"},
                  {{.motion = (slc_motion)3}, SLC_ERROR_OUT_OF_RANGE, "motion"},
                  {{.flags = 1 << 15}, SLC_ERROR_INVALID_ARGUMENT, "flags"},
                  {{.group = {1, 2, table}}, SLC_ERROR_OUT_OF_RANGE, "group.subgroup"},
                  {{.surface.friction = -2}, SLC_ERROR_OUT_OF_RANGE, "surface.friction"},
                  {{.margin = NAN}, SLC_ERROR_NOT_FINITE, "margin"},
                  {{.dominance = 128}, SLC_ERROR_OUT_OF_RANGE, "dominance"},
                  {{.slot = 9}, SLC_ERROR_INVALID_ARGUMENT, "slot"}};
    static slc_body_desc descs[100];
    for (uint32_t i = 0; i < 2 * SLC_COUNT_OF(faults); i++) {
        descs[7] = faults[i / 2].desc;
        assert_error(slc_bodies_add(world, descs, i % 2 ? 100 : 8, 0, NULL), faults[i / 2].code,
                     faults[i / 2].argument, 7);
    }
    const slc_body first = add_cube(world, 0, 0, 0), twice[] = {first, first};
    cr_assert_eq(first.id, (uint64_t)1 << 32 | 1);
    assert_error(slc_bodies_remove(world, twice, 2, 0), SLC_ERROR_INVALID_ARGUMENT, "bodies", 1);
    assert_ok(slc_bodies_remove(world, twice, 1, 0));
    slc_group_table_release(table);
    slc_world_destroy(world);
}

Test(errors, t6_the_pair_limit_fails_the_step_and_loses_nothing) {
    slc_world *world = new_world((slc_world_desc){.pair_limit = 1});
    for (uint32_t i = 0; i < 20; i++) {
        add_cube(world, 0.01f * (float)i, 0, 0);
    }
    for (uint32_t round = 0; round < 2; round++) {
        assert_error(slc_world_step(world), SLC_ERROR_LIMIT, "pair_limit", SLC_NO_INDEX);
        cr_assert(!slc_world_get_pairs(world).count);
        cr_assert(!slc_world_get_pair_events(world).began_count);
        assert_ok(slc_world_set_pair_limit(world, 189 + round));
    }
    assert_step(world, 190, 190, 0);

    /* Pairs that are only carried over count too. */
    assert_ok(slc_world_set_pair_limit(world, 189));
    assert_code(slc_world_step(world), SLC_ERROR_LIMIT);
    cr_assert(slc_world_get_pairs(world).count == 190);
    cr_assert(!slc_world_get_pair_events(world).ended_count);
    assert_ok(slc_world_set_pair_limit(world, 0));
    assert_step(world, 190, 0, 0);
    slc_world_destroy(world);
}

Test(errors, coincident_bodies_meet_the_limit_without_storing_their_pairs) {
    const uint32_t count = effort(60000);
    counting_allocator counter;
    slc_world *world = new_world((slc_world_desc){.allocator = counting_allocator_init(&counter)});
    slc_body_desc *descs = calloc(count, sizeof *descs);
    assert_ok(slc_bodies_add(world, descs, count, 0, NULL));
    assert_code(slc_world_step(world), SLC_ERROR_LIMIT);
    cr_assert_lt(counting_bytes(&counter), (size_t)32 << 20);
    free(descs);
    slc_world_destroy(world);
}

static void assert_every_call_refuses(slc_world *world, slc_body bad, slc_body good) {
    const slc_bounds bounds = cube_at(9, 0, 0);
    const slc_pose pose = {0};
    slc_body_desc desc = {0};
    slc_explanation why;
    const slc_contact *contact;
    uint32_t count;
    const slc_result results[] = {
        slc_body_remove(world, bad),
        slc_bodies_remove(world, (slc_body[]){good, bad}, 2, 0),
        slc_body_change(world, bad, SLC_FIELD_USER_DATA, &desc),
        slc_body_set_flags(world, bad, SLC_BODY_DISABLED, true),
        slc_body_refilter(world, bad),
        slc_exclusion_add(world, bad, good),
        slc_exclusion_remove(world, good, bad),
        slc_body_set_pose(world, bad, &pose),
        slc_body_set_bounds(world, bad, &bounds),
        slc_bodies_stage_poses(world, &(slc_pose_batch){&bad, 1, .positions = &pose}),
        slc_bodies_stage_bounds(world, &(slc_bounds_batch){&bad, 1, .bounds = &bounds}),
        slc_body_get(world, bad, &desc),
        slc_body_get_contacts(world, bad, NULL, 0, &count),
        slc_world_find_contact(world, good, bad, &contact),
        slc_world_explain_pair(world, bad, good, &why),
        slc_world_explain_query(world, &(slc_query){SLC_QUERY_POINT, .length = 0}, bad, &why)};
    for (uint32_t i = 0; i < SLC_COUNT_OF(results); i++) {
        cr_assert_eq(results[i].code, SLC_ERROR_BAD_HANDLE, "call %u", i);
    }
    cr_assert_not(slc_body_is_valid(world, bad));
}

Test(errors, t7_null_removed_reused_and_made_up_handles) {
    slc_world *world = new_world((slc_world_desc){0});
    const slc_body reused = add_cube(world, 0, 0, 0), removed = add_cube(world, 3, 0, 0);
    assert_ok(slc_body_remove(world, reused));
    const slc_body owner =
        add_body(world, (slc_body_desc){.bounds = cube_at(0, 0, 0), .user_data = 5});
    assert_ok(slc_body_remove(world, removed));
    cr_assert_eq(slc_body_get_slot(owner), slc_body_get_slot(reused));
    const slc_body handles[] = {{0},
                                removed,
                                reused,
                                {owner.id + 70000},
                                {owner.id + (1u << 24)},
                                {owner.id + ((uint64_t)1 << 60)},
                                {UINT64_MAX}};
    for (uint32_t i = 0; i < 2 * SLC_COUNT_OF(handles); i++) {
        assert_every_call_refuses(world, handles[i % SLC_COUNT_OF(handles)], owner);
        assert_ok(i >= SLC_COUNT_OF(handles) ? slc_world_step(world) : (slc_result){0});
        slc_body_desc desc;
        assert_ok(slc_body_get(world, owner, &desc));
        cr_assert(desc.user_data == 5);
        cr_assert(hit_from_above(world, 0, 0) == owner.id);
    }
    slc_world_destroy(world);
}

Test(errors, an_open_chunk_holds_the_rules_the_origin_and_rollback) {
    slc_world *world = new_world((slc_world_desc){0}), *other = new_world((slc_world_desc){0});
    slc_snapshot *snapshot = NULL;
    slc_chunk *chunk;
    slc_body body;
    assert_ok(slc_world_save(world, &snapshot));
    assert_error(slc_world_restore(other, snapshot), SLC_ERROR_INVALID_ARGUMENT, "snapshot",
                 SLC_NO_INDEX);
    assert_ok(slc_chunk_prepare(world, &(slc_body_desc){.bounds = cube_at(9e11f, 0, 0)}, 1, 0,
                                &body, &chunk));
    assert_code(slc_world_save(world, &snapshot), SLC_ERROR_WRONG_STATE);
    assert_code(slc_world_restore(world, snapshot), SLC_ERROR_WRONG_STATE);
    assert_code(slc_world_shift_origin(world, (slc_position){1, 0, 0}), SLC_ERROR_WRONG_STATE);
    assert_code(slc_body_remove(world, body), SLC_ERROR_BAD_HANDLE);
    assert_ok(slc_chunk_commit(chunk));
    assert_error(slc_world_shift_origin(world, as_position(v3(-2e11f, 0, 0))),
                 SLC_ERROR_OUT_OF_RANGE, "offset", slc_body_get_slot(body));
    assert_ok(slc_chunk_prepare(world, &(slc_body_desc){0}, 1, 0, &body, &chunk));
    slc_world_destroy(world);
    slc_world_destroy(other);
    slc_snapshot_destroy(snapshot);
}

Test(errors, reserved_slots_are_only_for_adds_that_name_them) {
    slc_world *world = new_world((slc_world_desc){0});
    uint32_t first;
    assert_ok(slc_world_reserve_slots(world, 3, &first));
    const slc_body named = add_body(world, (slc_body_desc){.slot = first + 2});
    cr_assert_eq(slc_body_get_slot(named), first + 2);
    assert_code(slc_body_add(world, &(slc_body_desc){.slot = first + 2}, NULL),
                SLC_ERROR_INVALID_ARGUMENT);
    assert_ok(slc_body_remove(world, named));
    cr_assert_eq(slc_body_get_slot(add_cube(world, 0, 0, 0)), first + 3);
    assert_code(slc_world_reserve_slots(world, SLC_MAX_BODIES, &first), SLC_ERROR_LIMIT);
    slc_world_destroy(world);
}

Test(errors, a_flag_is_not_taken_for_a_field) {
    slc_world *world = new_world((slc_world_desc){0});
    const slc_body body = add_shaped(world, (slc_body_desc){.shape = new_sphere(1)});
    slc_body_desc desc = {.flags = SLC_BODY_SENSOR};
    assert_code(slc_body_change(world, body, SLC_BODY_SENSOR, &desc), SLC_ERROR_INVALID_ARGUMENT);
    assert_code(slc_body_set_flags(world, body, SLC_FIELD_SHAPE, true), SLC_ERROR_INVALID_ARGUMENT);
    assert_ok(slc_body_get(world, body, &desc));
    cr_assert(desc.shape);
    cr_assert(desc.flags == 0);
    slc_world_destroy(world);
}

Test(errors, restored_pairs_are_held_to_the_limit) {
    slc_world *world = new_world((slc_world_desc){0});
    slc_snapshot *snapshot = NULL;
    for (uint32_t i = 0; i < 3; i++) {
        add_cube(world, 0, 0, 0);
    }
    assert_step(world, 3, 3, 0);
    assert_ok(slc_world_save(world, &snapshot));
    assert_ok(slc_world_set_pair_limit(world, 1));
    assert_ok(slc_world_restore(world, snapshot));
    assert_code(slc_world_step(world), SLC_ERROR_LIMIT);
    assert_ok(slc_world_set_pair_limit(world, 3));
    assert_step(world, 3, 0, 0);
    slc_snapshot_destroy(snapshot);
    slc_world_destroy(world);
}
