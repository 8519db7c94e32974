/* Edits of compounds, against a plain table of what each id should be. */
#include "tests/support/counting_allocator.h"
#include "tests/support/effort.h"
#include "tests/support/scenes.h"
#include "tests/support/shape_zoo.h"

#define MOST_IDS 200u

TestSuite(edits, .timeout = 60);

/* Releases the old shape. */
static slc_shape *edited(slc_shape *shape, const slc_child_edit *edits, uint32_t count) {
    slc_shape *made = NULL;
    assert_ok(slc_shape_edit_compound(&(slc_compound_edit_desc){shape, edits, count}, &made));
    slc_shape_release(shape);
    return made;
}

/* The ball with id i stands at x = i, so that a ray from above names it. */
typedef struct ball_model {
    bool present, disabled;
    float y;
} ball_model;

static slc_compound_child ball_child(slc_shape *ball, uint32_t id, float y) {
    return (slc_compound_child){ball, {(float)id, y, 0}, .user_data = 1000 + id};
}

static void check_balls(slc_shape *shape, const ball_model *balls, float scale) {
    slc_world *world = new_world((slc_world_desc){0});
    add_body(world, (slc_body_desc){.shape = shape});
    for (uint32_t id = 0; id < MOST_IDS; id++) {
        const slc_query ray = {
            .position = {(float)id * scale, 10, 0}, .direction = {0, -1, 0}, .length = 20};
        slc_query_result found = {0};
        assert_ok(slc_world_query(world, &ray, &found));
        cr_assert_eq(found.blocked, balls[id].present && !balls[id].disabled, "id %u", id);
        if (found.blocked) {
            cr_assert_eq(found.block.sub_shape, id);
            cr_assert_float_eq(found.block.position.y, balls[id].y + 0.25f, 1e-4f);
        }
        slc_compound_child child = {0};
        (void)slc_shape_get_child(shape, id, &child);
        cr_assert_eq(child.user_data, balls[id].present ? 1000 + id : 0);
    }
    slc_world_destroy(world);
}

static slc_child_edit random_edit(rng *random, ball_model *balls, uint32_t *next_id,
                                  slc_shape *ball) {
    const uint32_t id = rng_below(random, *next_id);
    const float y = rng_float(random, -3, 3);
    if (!balls[id].present) {
        balls[*next_id] = (ball_model){true, false, y};
        return (slc_child_edit){SLC_EDIT_ADD, .child = ball_child(ball, (*next_id)++, y)};
    }
    const slc_child_action action = SLC_EDIT_REMOVE + rng_below(random, 5);
    balls[id].present = action != SLC_EDIT_REMOVE;
    balls[id].y = action == SLC_EDIT_MOVE || action == SLC_EDIT_UPDATE ? y : balls[id].y;
    balls[id].disabled = action == SLC_EDIT_MOVE ? balls[id].disabled : action == SLC_EDIT_DISABLE;
    return (slc_child_edit){action, id, ball_child(ball, id, y)};
}

Test(edits, every_child_keeps_its_id_through_any_edits) {
    slc_shape *ball = new_sphere(0.25f);
    for (uint32_t round = 0; round < effort(20); round++) {
        rng random = {round};
        /* Id 2 is a compound that holds 3 to 5. */
        ball_model balls[MOST_IDS] = {0};
        slc_compound_child children[7];
        for (uint32_t id = 1; id < 7; id++) {
            children[id] = ball_child(ball, id, 0);
            balls[id].present = id != 2;
        }
        children[2] = (slc_compound_child){0};
        assert_ok(slc_shape_create_compound(&(slc_compound_desc){&children[3], .child_count = 3},
                                            &children[2].shape));
        children[3] = children[6];
        slc_shape *shape = NULL;
        assert_ok(slc_shape_create_compound(&(slc_compound_desc){&children[1], .child_count = 3},
                                            &shape));
        slc_shape_release(children[2].shape);
        const float scale = round % 2 ? -2 : 1;
        shape = round % 2 ? new_scaled(shape, v3(scale, 1, 1)) : shape;
        for (uint32_t next_id = 7, batch = 0; batch < 40; batch++) {
            slc_child_edit edits[4];
            const uint32_t count = rng_below(&random, 5);
            for (uint32_t i = 0; i < count; i++) {
                edits[i] = random_edit(&random, balls, &next_id, ball);
            }
            shape = edited(shape, edits, count);
            check_balls(shape, balls, scale);
        }
        slc_shape_release(shape);
    }
    slc_shape_release(ball);
}

Test(edits, the_last_child_can_go_and_the_info_makes_the_same_ids) {
    const slc_compound_child children[] = {{.shape = new_sphere(1)}, {.shape = new_sphere(2)}};
    slc_shape *shape =
        edited(new_compound(children, 2), &(slc_child_edit){SLC_EDIT_REMOVE, .sub_shape = 1}, 1);
    for (uint32_t left = 2; left-- > 0;) {
        slc_shape_info info;
        slc_shape *again = NULL;
        assert_ok(slc_shape_get_info(shape, &info));
        cr_assert_eq(info.compound.child_count, left);
        assert_ok(slc_shape_create_compound(&info.compound, &again));
        assert_ok(slc_shape_get_info(again, &info));
        cr_assert_eq(info.sub_shape_count, 3);
        slc_world *world = new_world((slc_world_desc){0});
        add_shaped(world, (slc_body_desc){.shape = again});
        add_shaped(world, (slc_body_desc){.shape = new_sphere(1)});
        assert_ok(slc_world_step(world));
        cr_assert_eq(slc_world_get_contacts(world).count, left);
        slc_world_destroy(world);
        shape = edited(shape, &(slc_child_edit){SLC_EDIT_REMOVE, .sub_shape = 2}, left);
    }
    slc_shape_release(shape);
}

Test(edits, a_bad_edit_is_named_and_a_failed_one_leaks_nothing) {
    counting_allocator counter;
    slc_shape *inner = zoo_shape(ZOO_SCALED_COMPOUND), *ball = new_sphere(1), *shape = NULL,
              *made = NULL;
    const slc_compound_child children[] = {{.shape = inner}, {.shape = ball}};
    assert_ok(slc_shape_create_compound(
        &(slc_compound_desc){children, 2, .allocator = counting_allocator_init(&counter)}, &shape));
    slc_child_edit edits[2] = {{SLC_EDIT_REMOVE, .sub_shape = 3},
                               {SLC_EDIT_REMOVE, .sub_shape = 3}};
    const slc_compound_edit_desc desc = {shape, edits, 2};
    assert_refused(slc_shape_edit_compound(&desc, &made), SLC_ERROR_OUT_OF_RANGE,
                   "edits.sub_shape");
    cr_assert_eq(slc_shape_edit_compound(&desc, &made).index, 1);
    edits[1] = (slc_child_edit){SLC_EDIT_MOVE, 1, {.position = {NAN, 0, 0}}};
    assert_refused(slc_shape_edit_compound(&desc, &made), SLC_ERROR_NOT_FINITE,
                   "children.position");
    edits[1] = (slc_child_edit){SLC_EDIT_UPDATE, 1, {.shape = ball}};
    assert_refused(slc_shape_edit_compound(&desc, &made), SLC_ERROR_INVALID_ARGUMENT,
                   "edits.child.shape");
    slc_shape_retain(inner);
    edits[1].child.shape = edited(inner, &(slc_child_edit){.child = {.shape = ball}}, 1);
    assert_refused(slc_shape_edit_compound(&desc, &made), SLC_ERROR_LIMIT, "edits.child.shape");
    slc_shape_release(edits[1].child.shape);
    assert_refused(slc_shape_edit_compound(&(slc_compound_edit_desc){ball, edits, 1}, &made),
                   SLC_ERROR_INVALID_ARGUMENT, "shape");
    edits[1] = (slc_child_edit){.child = {.shape = ball}};
    const size_t before = counting_bytes(&counter);
    for (uint32_t failing = 1; !made; failing++) {
        cr_assert_eq(counting_bytes(&counter), before);
        counter.fail_at = counter.calls + failing;
        const slc_result result = slc_shape_edit_compound(&desc, &made);
        assert_code(result, made ? SLC_OK : SLC_ERROR_OUT_OF_MEMORY);
    }
    slc_shape_release(made);
    slc_shape_release(shape);
    slc_shape_release(inner);
    slc_shape_release(ball);
    cr_assert_eq(counting_bytes(&counter), 0);
}
