/* A bullet goes 15 m in a step, through a tripwire 2 mm thick and into a wall of 2 cm. As a
 * continuous body, it gets a contact with each in the step before it would be past. */
#include "example.h"

int main(void) {
    slc_world *world;
    check(slc_world_create(NULL, &world));
    const slc_body bullet = add_ball(world, 0.005f, (slc_body_desc){.flags = SLC_BODY_CONTINUOUS});
    const slc_body tripwire = add_box(
        world, (slc_vec3){0.001f, 2, 2},
        (slc_body_desc){.position.x = 20, .motion = SLC_MOTION_STATIC, .flags = SLC_BODY_SENSOR});
    add_box(world, (slc_vec3){0.01f, 2, 2},
            (slc_body_desc){.position.x = 40, .motion = SLC_MOTION_STATIC});

    slc_position at = {0};
    slc_vec3 way = {15, 0, 0};
    int tripped = 0;
    for (int step = 0; step < 10; step++) {
        slc_pose_batch poses = {
            .bodies = &bullet, .count = 1, .positions = &at, .displacements = &way};
        check(slc_bodies_stage_poses(world, &poses));
        check(slc_world_step(world));
        tripped += touching(world, bullet, tripwire);

        /* A solver lets it close the gap to what blocks it, and go no farther. */
        const slc_contact_list contacts = slc_world_get_contacts(world);
        for (uint32_t i = 0; i < contacts.count; i++) {
            if (contacts.items[i].flags & SLC_CONTACT_BLOCKS) {
                way.x = fminf(way.x, contacts.items[i].manifolds->points->distance);
            }
        }
        at.x += way.x;
    }
    expect(tripped == 1, "the tripwire fires once");
    expect(fabs(at.x - 39.985) < 1e-3, "the bullet stops at the face of the wall");
    slc_world_destroy(world);
    return 0;
}
