/* Digs a pit in a terrain and knocks a brick out of a wall. Each edit makes a new shape that shares
 * the rest, and whatever lies elsewhere keeps its contacts and warm starts. */
#include "example.h"

enum {
    SAMPLES = 65,
    BRICKS = 12
};

static slc_shape *make_terrain(void) {
    static const float heights[SAMPLES * SAMPLES] = {0};
    slc_shape *terrain;
    check(slc_shape_create_height_field(
        &(slc_height_field_desc){heights, SAMPLES, .count_z = SAMPLES}, &terrain));
    return terrain;
}

/* Three rows of four bricks, twice as long as they were modelled. */
static slc_shape *make_wall(void) {
    slc_shape *cube, *brick, *wall;
    check(slc_shape_create_box(&(slc_box_desc){.half_size = {0.25f, 0.25f, 0.25f}}, &cube));
    check(slc_shape_create_scaled(&(slc_scaled_desc){.shape = cube, .scale = {2, 1, 1}}, &brick));
    slc_compound_child bricks[BRICKS];
    for (uint32_t i = 0; i < BRICKS; i++) {
        const uint32_t row = i / 4, column = i % 4;
        bricks[i] = (slc_compound_child){
            brick, {(float)column, 0.25f + 0.5f * (float)row, 0}, .user_data = 100 + i};
    }
    check(slc_shape_create_compound(&(slc_compound_desc){bricks, .child_count = BRICKS}, &wall));
    slc_shape_release(brick);
    slc_shape_release(cube);
    return wall;
}

static void swap_in(slc_world *world, slc_body body, slc_shape **shape, slc_shape *edited) {
    check(slc_body_change(world, body, SLC_FIELD_SHAPE, &(slc_body_desc){.shape = edited}));
    slc_shape_release(*shape);
    *shape = edited;
}

static void dig(slc_world *world, slc_body ground, slc_shape **terrain) {
    const float pit[3][3] = {{-1, -1, -1}, {-1, -2, -1}, {-1, -1, -1}};
    slc_height_edit_desc edit = {
        .shape = *terrain, .x = 9, .z = 9, .count_x = 3, .count_z = 3, .heights = &pit[0][0]};
    slc_shape *dug;
    check(slc_shape_edit_height_field(&edit, &dug));
    swap_in(world, ground, terrain, dug);
}

/* Returns the brick's user data. */
static uint64_t knock_out(slc_world *world, const slc_hit *hit, slc_shape **wall) {
    slc_compound_child brick;
    check(slc_shape_get_child(*wall, hit->sub_shape, &brick));
    slc_child_edit removal = {.action = SLC_EDIT_REMOVE, .sub_shape = hit->sub_shape};
    slc_shape *broken;
    check(slc_shape_edit_compound(&(slc_compound_edit_desc){*wall, &removal, 1}, &broken));
    swap_in(world, hit->body, wall, broken);
    return brick.user_data;
}

static slc_query_result shoot(const slc_world *world) {
    const slc_query shot = {.position = {31, 0.75f, 40}, .direction = {0, 0, -1}, .length = 20};
    slc_query_result found = {0};
    check(slc_world_query(world, &shot, &found));
    return found;
}

static slc_contact_point *first_point(const slc_world *world, slc_body a, slc_body b) {
    const slc_contact *contact;
    check(slc_world_find_contact(world, a, b, &contact));
    if (!contact) {
        expect(false, "the two bodies touch");
        abort();
    }
    return contact->manifolds[0].points;
}

int main(void) {
    slc_world *world;
    check(slc_world_create(NULL, &world));
    slc_shape *terrain = make_terrain(), *wall = make_wall();
    slc_body ground, masonry;
    check(slc_body_add(world, &(slc_body_desc){.shape = terrain, .motion = SLC_MOTION_STATIC},
                       &ground));
    check(slc_body_add(
        world,
        &(slc_body_desc){.shape = wall, .position = {30, 0, 30}, .motion = SLC_MOTION_STATIC},
        &masonry));
    const slc_body over_pit = add_ball(world, 0.5f, (slc_body_desc){.position = {10, 0.49f, 10}});
    const slc_body beside_pit =
        add_ball(world, 0.5f, (slc_body_desc){.position = {13.3f, 0.49f, 10.6f}});
    const slc_body on_wall = add_ball(world, 0.2f, (slc_body_desc){.position = {33, 1.69f, 30}});
    check(slc_world_step(world));
    first_point(world, ground, beside_pit)->warm_start[0] = 7; /* as a solver would */
    first_point(world, masonry, on_wall)->warm_start[0] = 9;

    dig(world, ground, &terrain);
    const slc_query_result shot = shoot(world);
    expect(shot.blocked, "the shot hits the wall");
    expect(knock_out(world, &shot.block, &wall) == 105,
           "it takes out the second brick of the middle row");
    expect(!shoot(world).blocked, "the next shot goes through");
    check(slc_world_step(world));

    const slc_events events = slc_world_get_contact_events(world);
    expect(!touching(world, ground, over_pit), "the ball over the pit has lost the ground");
    expect(events.began_count + events.ended_count == 1, "that is the only event");
    expect(first_point(world, ground, beside_pit)->warm_start[0] == 7,
           "the ball beside the pit keeps its warm start");
    expect(first_point(world, masonry, on_wall)->warm_start[0] == 9,
           "so does the ball on the wall");
    slc_world_destroy(world);
    slc_shape_release(terrain);
    slc_shape_release(wall);
    return 0;
}
