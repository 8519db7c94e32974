/* Scenes for the engine, each of which checks its own outcome.
 *
 *     example_mini_engine [FOLDER]
 *
 * Given a folder, it writes pictures of the scenes there, and a capture of the rockfall. */
#include "game.h"

#include <stdio.h>

/* One rock in a hundred may still roll at the end. Among 200, chance counts for more. */
#ifdef SLUICE_SLOW_BUILD
#define ROCK_COUNT 200u
#define MOST_ROLLING 5u
#else
#define ROCK_COUNT 5000u
#define MOST_ROLLING 50u
#endif

static const char *path_in(const char *folder, const char *name, char path[FILENAME_MAX]) {
    int written = snprintf(path, FILENAME_MAX, "%s/%s", folder, name);
    expect(written > 0 && written < FILENAME_MAX, "the folder's name is shorter");
    return path;
}

static void photograph(const game *g, slc_position eye, slc_position target, const char *folder,
                       const char *name) {
    char path[FILENAME_MAX];
    if (folder) {
        write_picture(g->world, eye, target, path_in(folder, name, path));
    }
}

static void run(game *g, int steps) {
    for (int i = 0; i < steps; i++) {
        game_step(g);
    }
}

static slc_shape *box(float x, float y, float z) {
    slc_shape *shape;
    check(slc_shape_create_box(&(slc_box_desc){.half_size = {x, y, z}}, &shape));
    return shape;
}

static slc_shape *sphere(float radius) {
    slc_shape *shape;
    check(slc_shape_create_sphere(&(slc_sphere_desc){.radius = radius}, &shape));
    return shape;
}

static void spawn_floor(game *g) {
    slc_shape *plane;
    check(slc_shape_create_plane(&(slc_plane_desc){0}, &plane));
    game_spawn(g, (slc_body_desc){.shape = plane, .motion = SLC_MOTION_STATIC});
}

/* ---- A stack of ten boxes, none of them quite square on the last ---- */

static void stack(const char *folder) {
    game g = game_create(11, NULL);
    spawn_floor(&g);
    entity *top = NULL;
    for (int i = 0; i < 10; i++) {
        slc_position at = {0.03f * (float)(i % 3), 0.5f + 1.01f * (float)i, 0.02f * (float)(i % 2)};
        top = game_spawn(&g, (slc_body_desc){.shape = box(0.5f, 0.5f, 0.5f), .position = at});
        top->rotation = turn(top->rotation, (vec){0, 0.1f * (float)(i % 4), 0});
    }
    run(&g, 1000);
    float drift = length(between(top->position, (slc_position){0, 9.5f, 0.02f}));
    printf("stack: after 1000 steps the top box is %.3f m from its place\n", (double)drift);
    photograph(&g, (slc_position){12, 9, 18}, (slc_position){0, 5, 0}, folder, "stack.ppm");
    expect(drift < 0.05f && length(top->velocity) < 0.01f, "the stack stands still");
    game_destroy(&g);
}

/* ---- Round shapes on their ends and on their sides ---- */

static void barrels(const char *folder) {
    game g = game_create(9, NULL);
    spawn_floor(&g);
    slc_shape *shapes[8];
    for (int i = 0; i < 5; i++) {
        check(slc_shape_create_cylinder(&(slc_cylinder_desc){.radius = 0.5f, .half_height = 0.5f},
                                        &shapes[i]));
    }
    const slc_cone_desc cone = {.radius = 0.5f, .half_height = 0.5f};
    check(slc_shape_create_cone(&cone, &shapes[5]));
    check(slc_shape_create_cone(&cone, &shapes[6]));
    check(slc_shape_create_tapered_capsule(
        &(slc_tapered_capsule_desc){0.4f, 0.2f, .half_height = 0.5f}, &shapes[7]));
    /* Four cylinders and a cone make a tower. The other three are dropped on their sides. */
    const slc_position places[8] = {{0, 0.5f, 0},  {0.04f, 1.51f, 0}, {0, 2.52f, 0.04f},
                                    {0, 3.53f, 0}, {-3, 0.6f, 0},     {0, 4.54f, 0},
                                    {3, 0.6f, 0},  {0, 0.6f, 3}};
    for (int i = 0; i < 8; i++) {
        entity *e = game_spawn(&g, (slc_body_desc){.shape = shapes[i], .position = places[i]});
        e->rotation =
            turn(e->rotation, i == 4 || i > 5 ? (vec){0, 0, 2.4f} : (vec){0, 0.3f * (float)i, 0});
    }
    run(&g, 600);
    float fastest = 0;
    for (uint32_t i = 0; i < g.count; i++) {
        fastest = fmaxf(fastest, length(g.entities[i].velocity) + length(g.entities[i].spin));
    }
    const float drift = length(between(g.entities[6].position, (slc_position){0, 4.5f, 0}));
    printf(
        "barrels: the tower's top is %.3f m from its place, and the fastest body moves at %.4f\n",
        (double)drift, (double)fastest);
    photograph(&g, (slc_position){6, 5, 11}, (slc_position){0, 2, 0}, folder, "barrels.ppm");
    expect(drift < 0.02f, "the tower stands");
    expect(fastest < 0.01f, "round shapes come to rest");
    game_destroy(&g);
}

/* ---- Bodies of every kind, falling on hills ---- */

enum {
    TERRAIN_SAMPLES = 65
};

static float terrain_height(float x, float z) {
    return 0.5f * sinf(0.3f * x) * cosf(0.25f * z) + 0.0015f * (x * x + z * z);
}

static slc_shape *terrain(void) {
    static float heights[TERRAIN_SAMPLES][TERRAIN_SAMPLES];
    for (int z = 0; z < TERRAIN_SAMPLES; z++) {
        for (int x = 0; x < TERRAIN_SAMPLES; x++) {
            heights[z][x] = terrain_height((float)x - 32, (float)z - 32);
        }
    }
    slc_shape *shape;
    slc_height_field_desc desc = {
        .heights = &heights[0][0], .count_x = TERRAIN_SAMPLES, .count_z = TERRAIN_SAMPLES};
    check(slc_shape_create_height_field(&desc, &shape));
    return shape;
}

static void make_rocks(slc_shape *rocks[5]) {
    static const vec corners[] = {{0.35f, 0, 0},  {-0.35f, 0, 0}, {0, 0.25f, 0},
                                  {0, -0.25f, 0}, {0, 0, 0.3f},   {0, 0, -0.3f}};
    rocks[0] = sphere(0.25f);
    rocks[1] = box(0.25f, 0.18f, 0.22f);
    slc_capsule_desc capsule = {.radius = 0.18f, .half_height = 0.17f};
    check(slc_shape_create_capsule(&capsule, &rocks[2]));
    check(slc_shape_create_hull(&(slc_hull_desc){.points = corners, .point_count = 6}, &rocks[3]));
    slc_compound_child parts[] = {{.shape = sphere(0.18f), .position.x = 0.15f},
                                  {.shape = box(0.15f, 0.15f, 0.15f), .position.x = -0.15f}};
    slc_compound_desc compound = {.children = parts, .child_count = 2};
    check(slc_shape_create_compound(&compound, &rocks[4]));
    slc_shape_release(parts[0].shape);
    slc_shape_release(parts[1].shape);
}

static float noise(uint32_t *state) {
    *state = *state * 1664525u + 1013904223u;
    return (float)(*state >> 8) / 8388608 - 1;
}

/* Two layers, one above the other. */
static void spawn_rocks(game *g) {
    slc_shape *rocks[5];
    make_rocks(rocks);
    uint32_t side = (uint32_t)sqrtf(ROCK_COUNT / 2.0f), seed = 1;
    for (uint32_t i = 0; i < ROCK_COUNT; i++) {
        uint32_t column = i / 2 % side, line = i / 2 / side;
        float x = 0.95f * ((float)column - 0.5f * (float)side) + 0.1f * noise(&seed);
        float z = 0.95f * ((float)line - 0.5f * (float)side) + 0.1f * noise(&seed);
        slc_position at = {x, terrain_height(x, z) + 1 + (float)(i % 2), z};
        slc_shape_retain(rocks[i % 5]);
        entity *rock = game_spawn(g, (slc_body_desc){.shape = rocks[i % 5], .position = at});
        rock->spin.x = 4 * noise(&seed);
        rock->spin.z = 4 * noise(&seed);
    }
    for (int i = 0; i < 5; i++) {
        slc_shape_release(rocks[i]);
    }
}

static bool write_to_file(const slc_bytes *bytes, void *file) {
    return fwrite(bytes->data, 1, bytes->size, file) == bytes->size;
}

static void run_captured(game *g, int steps, const char *folder) {
    char path[FILENAME_MAX];
    FILE *file = fopen(path_in(folder, "rockfall.capture", path), "wb");
    expect(file, "the capture can be created");
    check(slc_world_start_capture(g->world, &(slc_writer){write_to_file, file}));
    run(g, steps);
    check(slc_world_stop_capture(g->world));
    expect(fclose(file) == 0, "the capture can be written");
}

static void rockfall(const char *folder) {
    slc_jobs *jobs;
    check(slc_jobs_create(NULL, &jobs));
    game g = game_create(ROCK_COUNT + 1, jobs);
    slc_jobs_release(jobs);
    game_spawn(&g, (slc_body_desc){
                       .shape = terrain(), .position = {-32, 0, -32}, .motion = SLC_MOTION_STATIC});
    spawn_rocks(&g);
    slc_position eye = {14, 13, 36}, target = {0, -3, 4};
    photograph(&g, eye, target, folder, "rockfall-before.ppm");
    if (folder) {
        run_captured(&g, 120, folder);
    } else {
        run(&g, 120);
    }
    run(&g, 240);
    photograph(&g, eye, target, folder, "rockfall-after.ppm");

    float lowest = INFINITY, fastest = 0;
    uint32_t moving = 0;
    for (const entity *rock = g.entities + 1; rock < g.entities + g.count; rock++) {
        const vec at = between((slc_position){0}, rock->position);
        lowest = fminf(lowest, at.y - terrain_height(at.x, at.z));
        fastest = fmaxf(fastest, length(rock->velocity));
        moving += !(length(rock->velocity) < 0.05f);
    }
    printf("rockfall: of %u bodies %u still move, at up to %.2f m/s; the lowest centre is %.2f m "
           "above the ground\n",
           ROCK_COUNT, moving, (double)fastest, (double)lowest);
    expect(lowest > 0.1f, "no rock sinks into the terrain");
    expect(moving <= MOST_ROLLING && fastest < 1, "the rocks settle");
    game_destroy(&g);
}

/* ---- A ball that jumps through a platform and a trigger, and lands on the platform ---- */

static void pass_from_below(const slc_contact_call *call, void *context) {
    const entity *platform = context;
    check(slc_contact_apply_one_way(call, &(slc_one_way_desc){.platform = platform->body}));
}

static bool is_between(slc_body a, slc_body b, const entity *one, const entity *other) {
    return (a.id == one->body.id && b.id == other->body.id) ||
           (a.id == other->body.id && b.id == one->body.id);
}

static void jump(const char *folder) {
    game g = game_create(4, NULL);
    spawn_floor(&g);
    entity *ball = game_spawn(&g, (slc_body_desc){.shape = sphere(0.4f), .position.y = 0.4f});
    entity *trigger = game_spawn(&g, (slc_body_desc){.shape = box(0.2f, 0.2f, 0.2f),
                                                     .position.y = 4.2f,
                                                     .motion = SLC_MOTION_STATIC,
                                                     .flags = SLC_BODY_SENSOR});
    entity *platform = game_spawn(&g, (slc_body_desc){.shape = box(2, 0.1f, 2),
                                                      .position.y = 2,
                                                      .motion = SLC_MOTION_STATIC,
                                                      .flags = SLC_BODY_WANTS_LISTENER});
    check(slc_world_set_callbacks(g.world,
                                  &(slc_callbacks_desc){.added = pass_from_below,
                                                        .persisted = pass_from_below,
                                                        .context = platform,
                                                        .flagged_only = SLC_BODY_WANTS_LISTENER}));
    ball->velocity.y = 8.5f;
    int entered = 0, left = 0;
    for (int step = 0; step < 180; step++) {
        game_step(&g);
        slc_events events = slc_world_get_contact_events(g.world);
        for (uint32_t i = 0; i < events.ended_count; i++) {
            left += is_between(events.ended[i].a, events.ended[i].b, ball, trigger);
        }
        for (uint32_t i = 0; i < events.began_count; i++) {
            entered += is_between(events.began[i].a, events.began[i].b, ball, trigger);
        }
    }
    printf("jump: the ball entered the trigger %d time, and rests at %.2f m\n", entered,
           (double)ball->position.y);
    photograph(&g, (slc_position){7, 5, 10}, (slc_position){0, 2, 0}, folder, "jump.ppm");
    expect(entered == 1 && left == 1, "the trigger fires once, and lets the ball through");
    expect(fabs(ball->position.y - 2.5) < 0.01, "the ball lands on the platform");
    game_destroy(&g);
}

/* ---- A ball that is fired at a thin shelf, three metres in each step ---- */

static void shot(void) {
    game g = game_create(2, NULL);
    game_spawn(&g, (slc_body_desc){.shape = box(2, 0.01f, 2), .motion = SLC_MOTION_STATIC});
    entity *ball = game_spawn(
        &g, (slc_body_desc){.shape = sphere(0.1f), .position.y = 20, .flags = SLC_BODY_CONTINUOUS});
    ball->velocity.y = -180;
    run(&g, 60);
    printf("shot: the ball rests at %.2f m\n", (double)ball->position.y);
    expect(fabs(ball->position.y - 0.11) < 0.005, "the shelf stops the ball");
    game_destroy(&g);
}

/* ---- A player that shoves a crate along a platform, which carries them both ---- */

static void shove(const char *folder) {
    game g = game_create(4, NULL);
    spawn_floor(&g);
    entity *raft = game_spawn(&g, (slc_body_desc){.shape = box(8, 0.1f, 2),
                                                  .position = {9, 0.15f, 0},
                                                  .motion = SLC_MOTION_KINEMATIC});
    const entity *crate =
        game_spawn(&g, (slc_body_desc){.shape = box(0.4f, 0.4f, 0.4f), .position = {3, 0.65f, 0}});
    player hero = player_spawn(&g, (slc_position){0, 1, 0});
    for (int step = 0; step < 300; step++) {
        raft->velocity.z = step < 180 ? 0 : 1;
        game_step(&g);
        player_step(&g, &hero, (vec){step < 150 ? 2 : 0, 0, 0});
    }
    printf("shove: the crate is at x = %.2f m, and the raft has taken the player to z = %.2f m\n",
           (double)crate->position.x, (double)hero.self->position.z);
    photograph(&g, (slc_position){2, 5, 12}, (slc_position){5, 0, 2}, folder, "shove.ppm");
    expect(crate->position.x > 4.5f, "the player steps on to the raft and pushes the crate");
    expect(fabs(hero.self->position.z - 2.0) < 0.05, "the raft carries the player");
    game_destroy(&g);
}

int main(int count, char **arguments) {
    const char *folder = count > 1 ? arguments[1] : NULL;
    stack(folder);
    barrels(folder);
    rockfall(folder);
    jump(folder);
    shot();
    shove(folder);
    return 0;
}
