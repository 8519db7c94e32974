/* A soldier looks for the nearest cover, and a shot goes through it if it is thin enough. */
#include "example.h"

int main(void) {
    slc_world *world;
    check(slc_world_create(NULL, &world));
    const slc_body fence =
        add_box(world, (slc_vec3){0.05f, 1, 3}, (slc_body_desc){.position.x = 4});
    add_box(world, (slc_vec3){1, 1, 1}, (slc_body_desc){.position.x = -9});
    const slc_position here = {0, 0.5f, 0};

    slc_query nearest = {.kind = SLC_QUERY_NEAREST, .position = here, .max_distance = 20};
    slc_query_result found = {0};
    check(slc_world_query(world, &nearest, &found));
    expect(found.blocked && found.block.body.id == fence.id, "the fence is the nearest cover");

    slc_query shot = {.flags = SLC_QUERY_EXITS, .position = here, .direction.x = 1, .length = 100};
    check(slc_world_query(world, &shot, &found));
    const float thickness = found.block.exit_distance - found.block.distance;
    expect(fabsf(thickness - 0.1f) < 1e-4f, "a shot has 10 cm of it to go through");
    slc_world_destroy(world);
    return 0;
}
