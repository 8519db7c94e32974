/* A character climbs stairs, stands on a slope, rides a lift and crouches under a beam. */
#include "example.h"

#define FRAME (1.0f / 60)

typedef struct player {
    slc_character_desc desc;
    slc_character_result moved;
    float rise; /* its velocity along y */
} player;

static void play_frame(const slc_world *world, player *hero, float speed) {
    hero->rise -= 9.81f * FRAME;
    hero->desc.displacement = (slc_vec3){speed * FRAME, hero->rise * FRAME, 0};
    check(slc_character_move(world, &hero->desc, &hero->moved));
    slc_character_continue(&hero->desc, &hero->moved);
    if (hero->moved.grounded || hero->moved.hit_ceiling) {
        hero->rise = 0;
    }
}

/* Returns whether it kept its feet all the way. */
static bool play(const slc_world *world, player *hero, float speed, int frames) {
    bool grounded = true;
    for (int frame = 0; frame < frames; frame++) {
        play_frame(world, hero, speed);
        grounded &= hero->moved.grounded;
    }
    return grounded;
}

/* Changes its shape and leaves its feet where they are, if there is room. */
static bool change_shape(const slc_world *world, player *hero, const slc_shape *shape, float lift) {
    slc_character_desc changed = hero->desc;
    changed.shape = shape;
    changed.position.y += lift;
    bool fits;
    check(slc_character_fits(world, &changed, &fits));
    if (fits) {
        hero->desc = changed;
    }
    return fits;
}

static void add_scenery(slc_world *world, slc_vec3 half_size, slc_position at, slc_quat turn) {
    add_box(world, half_size,
            (slc_body_desc){.position = at, .rotation = turn, .motion = SLC_MOTION_STATIC});
}

/* Along x: a slope of 15 degrees, the start, ten steps, and a landing with a beam over it. */
static void build_level(slc_world *world) {
    const slc_quat level = {0}, sloping = {0, 0, -0.1305f, 0.9914f};
    add_scenery(world, (slc_vec3){20, 1, 5}, (slc_position){0, -1, 0}, level);
    add_scenery(world, (slc_vec3){5, 1, 5}, (slc_position){-6, 0, 0}, sloping);
    for (int step = 0; step < 10; step++) {
        const float n = (float)step;
        add_scenery(world, (slc_vec3){3.5f - 0.14f * n, 0.09f, 2},
                    (slc_position){4.5f + 0.14f * n, 0.09f + 0.18f * n, 0}, level);
    }
    add_scenery(world, (slc_vec3){0.5f, 0.1f, 2}, (slc_position){6.5f, 3.2f, 0}, level);
}

int main(void) {
    slc_world *world;
    check(slc_world_create(NULL, &world));
    build_level(world);
    slc_pose lift_pose = {.position = {9, 1.7f, 0}};
    const slc_body lift =
        add_box(world, (slc_vec3){1, 0.1f, 1},
                (slc_body_desc){.position = lift_pose.position, .motion = SLC_MOTION_KINEMATIC});
    slc_shape *standing, *crouching;
    check(slc_shape_create_capsule(&(slc_capsule_desc){0.3f, .half_height = 0.6f}, &standing));
    check(slc_shape_create_capsule(&(slc_capsule_desc){0.3f, .half_height = 0.2f}, &crouching));

    player hero = {.desc = {.shape = standing, .position = {-4, 3, 0}, .step_height = 0.3f}};
    play(world, &hero, 0, 120);
    expect(hero.moved.grounded && hero.desc.position.x == -4, "it lands on the slope and stays");
    expect(play(world, &hero, 5, 150), "it keeps its feet down the slope and up the stairs");
    expect(hero.moved.hit_wall && hero.desc.position.y > 2.7f, "the beam stops it on the landing");

    change_shape(world, &hero, crouching, -0.4f);
    play(world, &hero, 1, 48);
    expect(!change_shape(world, &hero, standing, 0.4f), "it cannot stand up under the beam");
    play(world, &hero, 1, 150);
    expect(change_shape(world, &hero, standing, 0.4f), "it can beyond it");

    for (int frame = 0; frame < 100; frame++) {
        lift_pose.position.y += 0.05f;
        lift_pose.position.z += 0.1f;
        check(slc_body_set_pose(world, lift, &lift_pose));
        play_frame(world, &hero, 0);
    }
    expect(hero.moved.ground.id == lift.id && hero.desc.position.z > 9.99f, "it rides the lift");
    slc_shape_release(standing);
    slc_shape_release(crouching);
    slc_world_destroy(world);
    return 0;
}
