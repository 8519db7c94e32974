/* Each coupling excludes two cars from each other. In a crash, cars further apart still meet. */
#include "example.h"

enum {
    CAR_COUNT = 4
};

int main(void) {
    slc_world *world;
    check(slc_world_create(NULL, &world));
    slc_body cars[CAR_COUNT];
    for (int i = 0; i < CAR_COUNT; i++) {
        cars[i] =
            add_box(world, (slc_vec3){5, 1, 1}, (slc_body_desc){.position.x = 9.5f * (float)i});
    }
    for (int i = 1; i < CAR_COUNT; i++) {
        check(slc_exclusion_add(world, cars[i - 1], cars[i]));
    }
    check(slc_world_step(world));
    expect(slc_world_get_contacts(world).count == 0, "coupled cars overlap with no contact");

    check(slc_body_set_pose(world, cars[2], &(slc_pose){.position.x = 8}));
    check(slc_world_step(world));
    expect(touching(world, cars[0], cars[2]) && !touching(world, cars[1], cars[2]),
           "the third car crashes through the second into the first");

    check(slc_exclusion_remove(world, cars[1], cars[2]));
    check(slc_world_step(world));
    expect(touching(world, cars[1], cars[2]), "uncoupled, they meet");
    slc_world_destroy(world);
    return 0;
}
