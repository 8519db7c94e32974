/* A bullet goes 15 m in a step, and a wall is 2 cm thick. Its displacement gets it the pair, and
 * the time of impact says where it stops. */
#include "example.h"

static slc_pose pose_of(const slc_body_desc *desc) {
    return (slc_pose){desc->position, desc->rotation};
}

int main(void) {
    slc_world *world;
    check(slc_world_create(NULL, &world));
    slc_body bullet = add_ball(world, 0.005f, (slc_body_desc){0});
    add_box(world, (slc_vec3){0.01f, 2, 2},
            (slc_body_desc){.position.x = 40, .motion = SLC_MOTION_STATIC});

    slc_position at = {0};
    const slc_vec3 way = {15, 0, 0};
    float flown = 1;
    for (int step = 0; step < 10 && flown == 1; step++) {
        slc_pose_batch poses = {
            .bodies = &bullet, .count = 1, .positions = &at, .displacements = &way};
        check(slc_bodies_stage_poses(world, &poses));
        check(slc_world_step(world));

        slc_pair_list pairs = slc_world_get_pairs(world);
        for (uint32_t i = 0; i < pairs.count; i++) {
            slc_body_desc a, b; /* the bullet has the lowest slot, so it is always `a` */
            check(slc_body_get(world, pairs.items[i].a, &a));
            check(slc_body_get(world, pairs.items[i].b, &b));
            slc_shape_test test = {
                SLC_TEST_TIME_OF_IMPACT, a.shape, b.shape, pose_of(&a), pose_of(&b),
                .displacement_a = way};
            slc_shape_test_result impact;
            check(slc_shapes_test(&test, &impact));
            flown = impact.found ? fminf(flown, impact.time) : flown;
        }
        at.x += way.x * flown;
    }
    expect(fabs(at.x - 39.985) < 1e-3, "the bullet stops at the face of the wall");
    slc_world_destroy(world);
    return 0;
}
