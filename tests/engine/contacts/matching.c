/* Which of the last step's points a new point takes its warm start from. */
#include "fixture.h"

#include <sluice/narrowphase.h>

TestSuite(matching, .timeout = 60);

/* A narrow phase that gives `count` manifolds of one point each. */
typedef struct script {
    uint32_t count, first_feature;
    slc_vec3 offset, normal;
} script;

static void emit_script(const slc_narrowphase_batch *batch, void *context) {
    const script *played = context;
    for (uint32_t i = 0; i < played->count; i++) {
        const slc_vec3 place = v3_add(v3_splat(0.107f * (float)i), played->offset);
        slc_raw_manifold manifold = {.normal = played->normal, .point_count = 1};
        manifold.points[0] =
            (slc_raw_point){.on_a = as_position(place), .feature = played->first_feature + i};
        batch->emit(batch, 0, &manifold);
    }
}

/* Of `count` points that all get new features, how many keep their own warm starts. */
static uint32_t count_kept(uint32_t count, slc_vec3 offset, slc_vec3 normal) {
    script played = {count, .normal.y = 1};
    slc_world *world;
    assert_ok(slc_world_create(
        &(slc_world_desc){.narrowphase = emit_script, .narrowphase_context = &played}, &world));
    const slc_body a = add(world, (slc_body_desc){.shape = new_sphere(1)});
    const slc_body b =
        add(world, (slc_body_desc){new_sphere(1), .flags = SLC_BODY_CALLBACKS_EVERY_STEP});
    assert_step(world, 1, 0);
    for (uint32_t i = 0; i < count; i++) {
        contact_of(world, a, b)->manifolds[i].points->warm_start[0] = (float)i + 1;
    }
    played = (script){count, count, offset, normal};
    assert_step(world, 0, 0);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        kept += contact_of(world, a, b)->manifolds[i].points->warm_start[0] == (float)i + 1;
    }
    slc_world_destroy(world);
    return kept;
}

Test(matching, a_point_is_found_nearby_in_any_direction_among_few_or_many) {
    for (uint32_t count = 2; count <= 40; count += 38) {
        for (uint32_t way = 0; way < 6; way++) {
            const slc_vec3 axis = {(float)(way / 2 == 0), (float)(way / 2 == 1),
                                   (float)(way / 2 == 2)};
            const slc_vec3 direction = v3_scale(axis, way & 1 ? -1 : 1);
            cr_assert_eq(count_kept(count, v3_scale(direction, 0.019f), v3(0, 1, 0)), count);
            cr_assert_eq(count_kept(count, v3_scale(direction, 0.021f), v3(0, 1, 0)), 0);
        }
    }
}

Test(matching, a_point_whose_normal_has_turned_far_is_new) {
    cr_assert_eq(count_kept(1, v3_splat(0), v3(0.28f, 0.96f, 0)), 1);
    cr_assert_eq(count_kept(1, v3_splat(0), v3(0.6f, 0.8f, 0)), 0);
}

Test(matching, warm_starts_follow_the_features_of_capsules_that_slide_side_by_side) {
    slc_world *world = make_world(0);
    slc_body bodies[2];
    for (uint32_t i = 0; i < 2; i++) {
        slc_shape *capsule = NULL;
        assert_ok(slc_shape_create_capsule(&(slc_capsule_desc){0.5f, .half_height = 1 + (float)i},
                                           &capsule));
        bodies[i] = add(world, (slc_body_desc){.shape = capsule});
    }
    uint32_t fresh = 0;
    static const float heights[] = {0, 1.5f, -1.5f, 0.25f, -1.75f, 1.75f};
    for (uint32_t step = 0; step < SLC_COUNT_OF(heights); step++) {
        move(world, bodies[0], 0.99f, heights[step], 0);
        assert_ok(slc_world_step(world));
        const slc_manifold *manifold = only_manifold(world);
        cr_assert_eq(manifold->point_count, 2);
        for (slc_contact_point *point = manifold->points; point < manifold->points + 2; point++) {
            const float mark = (float)(point->feature % 65521 + 1);
            cr_assert_eq(point->warm_start[0], point->flags & SLC_POINT_NEW ? 0 : mark);
            fresh += (point->flags & SLC_POINT_NEW) != 0;
            point->warm_start[0] = mark;
        }
    }
    cr_assert_gt(fresh, 2);
    slc_world_destroy(world);
}

Test(matching, an_origin_shift_takes_both_ends_of_a_point_along) {
    slc_world *world = make_world(0);
    add(world, (slc_body_desc){.shape = new_sphere(1)});
    add(world, (slc_body_desc){new_sphere(1), .position.x = 1.5f});
    assert_step(world, 1, 0);
    assert_ok(slc_world_shift_origin(world, (slc_position){8, 0, 0}));
    assert_near(only_manifold(world)->points->on_a.x, -7, 1e-6f);
    assert_near(only_manifold(world)->points->on_b.x, -7.5f, 1e-6f);
    slc_world_destroy(world);
}
