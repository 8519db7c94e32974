#include <sluice/sluice.h>

#include <stdio.h>

int main(void) {
    slc_world *world;
    slc_shape *ball;
    slc_body still, falling;
    slc_world_create(NULL, &world);
    slc_shape_create_sphere(&(slc_sphere_desc){.radius = 0.5f}, &ball);
    slc_body_add(world, &(slc_body_desc){.shape = ball}, &still);
    slc_body_add(world, &(slc_body_desc){.shape = ball, .position = {0, 3, 0}}, &falling);

    slc_position at = {0, 3, 0};
    while (slc_world_get_contact_events(world).began_count == 0 && at.y > 0) {
        at.y -= 0.25f;
        slc_pose_batch poses = {.bodies = &falling, .count = 1, .positions = &at};
        slc_bodies_stage_poses(world, &poses);
        slc_world_step(world);
    }
    printf("they touch at y = %g\n", (double)at.y);

    slc_shape_release(ball);
    slc_world_destroy(world);
    return at.y == 1 ? 0 : 1;
}
