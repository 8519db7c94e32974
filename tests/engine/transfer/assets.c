/* Shapes and group tables that both sides have go by name. */
#include "tests/engine/transfer/parcels.h"
#include "tests/support/shape_zoo.h"

TestSuite(assets, .timeout = 60);

#define NAME 0x1200000034u

/* Its bounds do not depend on `dent`. */
static slc_shape *new_field(float dent) {
    static float heights[64 * 64];
    for (uint32_t i = 0; i < SLC_COUNT_OF(heights); i++) {
        heights[i] = (float)(i % 7) * 0.01f;
    }
    heights[2000] = dent;
    slc_shape *shape = NULL;
    const slc_height_field_desc desc = {heights, .count_x = 64, .count_z = 64};
    assert_ok(slc_shape_create_height_field(&desc, &shape));
    return shape;
}

Test(assets, a_named_shape_is_not_sent_even_from_inside_a_compound_and_must_be_the_same) {
    slc_asset ours = {NAME, .shape = new_field(0)}, theirs = {NAME, .shape = new_field(0)};
    slc_asset dented = {NAME, .shape = new_field(0.03f)};
    slc_world *from = new_world((slc_world_desc){0}), *to = new_world((slc_world_desc){0});
    slc_shape_retain(ours.shape);
    const slc_compound_child children[] = {{.shape = ours.shape}, {.shape = new_sphere(1)}};
    add_shaped(from, (slc_body_desc){new_compound(children, 2), .motion = SLC_MOTION_STATIC});
    const slc_body bare =
        add_body(from, (slc_body_desc){ours.shape, .position.y = 9, .motion = SLC_MOTION_STATIC});
    add_shaped(from, (slc_body_desc){new_sphere(1), .position = {5, 1, 5}});
    assert_ok(slc_world_step(from));
    const tape whole = written(from, NULL), named = written(from, &(slc_transfer_desc){&ours, 1});
    cr_assert_lt(named.size, whole.size / 4);

    const slc_result missing = try_read(to, NULL, named);
    assert_refused(missing, SLC_ERROR_INVALID_ARGUMENT, "assets");
    cr_assert_eq(missing.index, 0x34);
    assert_refused(try_read(to, &(slc_transfer_desc){&dented, 1}, named),
                   SLC_ERROR_INVALID_ARGUMENT, "assets");
    assert_ok(try_read(to, &(slc_transfer_desc){&theirs, 1}, named));
    slc_body_desc read;
    assert_ok(slc_body_get(to, bare, &read));
    cr_assert_eq(read.shape, theirs.shape);
    assert_same_bytes(from, to);

    slc_shape_release(ours.shape);
    slc_shape_release(theirs.shape);
    slc_shape_release(dented.shape);
    slc_world_destroy(from);
    slc_world_destroy(to);
    free(whole.bytes);
    free(named.bytes);
}

Test(assets, a_named_compound_counts_by_its_children_but_not_their_user_data) {
    slc_asset assets[3];
    for (uint32_t i = 0; i < 3; i++) {
        const slc_compound_child children[] = {{.shape = new_box(2, 2, 2), .user_data = i},
                                               {.shape = new_sphere(i == 1 ? 0.5f : 1)}};
        assets[i] = (slc_asset){NAME, .shape = new_compound(children, 2)};
    }
    slc_world *from = new_world((slc_world_desc){0}), *to = new_world((slc_world_desc){0});
    add_body(from, (slc_body_desc){.shape = assets[0].shape});
    const tape named = written(from, &(slc_transfer_desc){assets, 1});
    assert_code(try_read(to, &(slc_transfer_desc){assets + 1, 1}, named),
                SLC_ERROR_INVALID_ARGUMENT);
    assert_ok(try_read(to, &(slc_transfer_desc){assets + 2, 1}, named));
    for (uint32_t i = 0; i < 3; i++) {
        slc_shape_release(assets[i].shape);
    }
    slc_world_destroy(from);
    slc_world_destroy(to);
    free(named.bytes);
}

static slc_vec3 cube_support(const slc_shape_question *question, const void *data) {
    const slc_vec3 direction = question->direction;
    (void)data;
    return (slc_vec3){direction.x < 0 ? -1 : 1, direction.y < 0 ? -1 : 1, direction.z < 0 ? -1 : 1};
}

static bool collide_unless_zero(const slc_group_question *question, void *context) {
    (void)context;
    return question->subgroups.a != 0;
}

Test(assets, what_has_callbacks_goes_by_name_or_not_at_all) {
    slc_asset assets[2] = {{.name = 1}, {.name = 2}};
    assert_ok(slc_shape_create_custom(&(slc_custom_shape_desc){.support = cube_support},
                                      &assets[0].shape));
    assert_ok(slc_group_table_create(&(slc_group_table_desc){3, .collide = collide_unless_zero},
                                     &assets[1].group_table));
    slc_world *from = new_world((slc_world_desc){0}), *to = new_world((slc_world_desc){0});
    add_cube(from, 9, 9, 9);
    for (uint32_t i = 0; i < 3; i++) {
        add_body(from, (slc_body_desc){assets[0].shape, .position.y = (float)i / 2,
                                       .group = {1, i, assets[1].group_table}});
    }
    for (uint32_t i = 0; i < 2; i++) {
        const slc_result refusal = try_write(from, &(slc_transfer_desc){assets + i, 1}, &(tape){0});
        assert_code(refusal, SLC_ERROR_UNSUPPORTED);
        cr_assert_eq(refusal.index, 2);
    }
    const slc_transfer_desc both = {assets, 2};
    const tape named = written(from, &both);
    assert_ok(try_read(to, &both, named));
    slc_shape_release(assets[0].shape);
    slc_group_table_release(assets[1].group_table);
    assert_step(to, 1, 1, 0);
    cr_assert_eq(slc_world_get_contacts(to).count, 1);
    slc_world_destroy(from);
    slc_world_destroy(to);
    free(named.bytes);
}

Test(assets, a_bad_list_is_refused_with_the_index) {
    slc_world *world = new_world((slc_world_desc){0});
    slc_shape *ball = new_sphere(1);
    const slc_asset lists[][2] = {{{1, .shape = ball}, {1, .shape = ball}},
                                  {{1, .shape = ball}, {.name = 2}}};
    for (uint32_t i = 0; i < SLC_COUNT_OF(lists); i++) {
        const slc_result refusal = try_write(world, &(slc_transfer_desc){lists[i], 2}, &(tape){0});
        assert_refused(refusal, SLC_ERROR_INVALID_ARGUMENT, "assets");
        cr_assert_eq(refusal.index, 1);
    }
    assert_refused(try_write(world, &(slc_transfer_desc){NULL, 1}, &(tape){0}),
                   SLC_ERROR_INVALID_ARGUMENT, "assets");
    slc_shape_release(ball);
    slc_world_destroy(world);
}

static slc_response answer(const slc_rule_question *question, void *response) {
    (void)question;
    return *(slc_response *)response;
}

static slc_world *world_that_answers(slc_response *response) {
    slc_world_desc desc = {0};
    assert_ok(slc_rules_create_custom(&(slc_custom_rules_desc){answer, .context = response},
                                      &desc.rules));
    return new_world(desc);
}

Test(assets, custom_rules_must_be_the_readers_own_and_answer_alike) {
    slc_response block = SLC_RESPONSE_BLOCK, touch = SLC_RESPONSE_TOUCH;
    slc_world *from = world_that_answers(&block);
    add_body(from, (slc_body_desc){.layer = 77});
    const tape bytes = written(from, NULL);
    slc_world *readers[] = {new_world((slc_world_desc){0}), world_that_answers(&touch),
                            world_that_answers(&block)};
    for (uint32_t i = 0; i < 3; i++) {
        assert_code(try_read(readers[i], NULL, bytes), i < 2 ? SLC_ERROR_INVALID_ARGUMENT : SLC_OK);
        slc_world_destroy(readers[i]);
    }
    slc_world_destroy(from);
    free(bytes.bytes);
}
