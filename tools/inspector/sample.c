/* Writes the page's built-in capture: a rockslide into a yard, simulated by the example engine.
 *
 *     inspector_sample FILE
 *
 * It has three mistakes to find. The rocks ignore the player, the gate's trigger can never fire,
 * and the player's shots leave the barrels out of their layers. */
#include "../../examples/mini_engine/game.h"

#include <math.h>
#include <stdio.h>

enum {
    GROUND,
    ROCKS,
    CRATES,
    PLAYER,
    BARRELS,
    TRIGGER,
    RUINS,
    LAYER_COUNT
};

enum {
    TAG_SHOT = 1,
    TAG_FOOTING = 2,
    TAG_LOOKOUT = 3
};

#define SKIPPED_STEPS 85
#define CAPTURED_STEPS 200
#define ROCK_COUNT 56u
#define FIELD_SAMPLES 33
#define FIELD_SPACING 0.75f
#define ARCH_STONES 10u
#define HALF_TURN 3.14159265f

static slc_rules *make_rules(void) {
    static const slc_table_layer layers[LAYER_COUNT] = {
        {"GROUND", 0},  {"ROCKS", 1},   {"CRATES", 1}, {"PLAYER", 1},
        {"BARRELS", 1}, {"TRIGGER", 0}, {"RUINS", 0}};
    static const slc_table_cell cells[] = {
        {.a = ROCKS, .b = GROUND},   {.a = ROCKS, .b = RUINS},    {.a = ROCKS, .b = ROCKS},
        {.a = ROCKS, .b = CRATES},   {.a = ROCKS, .b = BARRELS},  {.a = CRATES, .b = GROUND},
        {.a = CRATES, .b = RUINS},   {.a = CRATES, .b = CRATES},  {.a = CRATES, .b = BARRELS},
        {.a = CRATES, .b = PLAYER},  {.a = BARRELS, .b = GROUND}, {.a = BARRELS, .b = BARRELS},
        {.a = BARRELS, .b = PLAYER}, {.a = BARRELS, .b = RUINS},  {.a = TRIGGER, .b = GROUND}};
    slc_rules *rules;
    check(slc_rules_create_table(
        &(slc_table_rules_desc){.layers = layers,
                                .layer_count = LAYER_COUNT,
                                .cells = cells,
                                .cell_count = sizeof cells / sizeof *cells,
                                .tree_names = (const char *const[]){"STATIC", "MOVING"}},
        &rules));
    return rules;
}

/* From -1 to 1. */
static float noise(void) {
    static uint32_t state = 7;
    state = state * 1664525u + 1013904223u;
    return ldexpf((float)(state >> 8), -23) - 1;
}

static slc_shape *box(float x, float y, float z) {
    slc_shape *shape;
    check(slc_shape_create_box(&(slc_box_desc){.half_size = {x, y, z}}, &shape));
    return shape;
}

static entity *spawn(game *g, slc_shape *shape, slc_layer layer, vec at) {
    const bool is_fixed = layer == GROUND || layer == RUINS || layer == TRIGGER;
    const slc_motion moving = layer == PLAYER ? SLC_MOTION_KINEMATIC : SLC_MOTION_DYNAMIC;
    return game_spawn(g, (slc_body_desc){.shape = shape,
                                         .position = at,
                                         .layer = layer,
                                         .motion = is_fixed ? SLC_MOTION_STATIC : moving,
                                         .flags = layer == TRIGGER ? SLC_BODY_SENSOR : 0});
}

/* ---- The level ---- */

/* A level yard, with a gully that rises behind it. */
static float ground_height(float x, float z) {
    const float back = fmaxf(-z - 2, 0), side = fmaxf(fabsf(x) - 7.5f, 0);
    const float rise = back * (0.42f + 0.004f * x * x) + 0.09f * side * side;
    return rise + fminf(rise, 1) * 0.3f * sinf(1.1f * x + 1) * cosf(0.9f * z);
}

static void spawn_ground(game *g) {
    static float heights[FIELD_SAMPLES][FIELD_SAMPLES];
    const vec corner = {-12, 0, -14};
    for (int z = 0; z < FIELD_SAMPLES; z++) {
        for (int x = 0; x < FIELD_SAMPLES; x++) {
            heights[z][x] = ground_height(corner.x + FIELD_SPACING * (float)x,
                                          corner.z + FIELD_SPACING * (float)z);
        }
    }
    slc_shape *field;
    check(slc_shape_create_height_field(&(slc_height_field_desc){.heights = &heights[0][0],
                                                                 .count_x = FIELD_SAMPLES,
                                                                 .count_z = FIELD_SAMPLES,
                                                                 .spacing_x = FIELD_SPACING,
                                                                 .spacing_z = FIELD_SPACING},
                                        &field));
    spawn(g, field, GROUND, corner);
}

/* A half ring of square section, open at its feet. */
static slc_shape *arch(void) {
    slc_vec3 vertices[ARCH_STONES + 1][4];
    uint32_t triangles[ARCH_STONES][4][6];
    for (uint32_t i = 0; i <= ARCH_STONES; i++) {
        const float angle = HALF_TURN * (float)i / ARCH_STONES;
        for (uint32_t k = 0; k < 4; k++) {
            const float radius = k == 1 || k == 2 ? 2.1f : 1.5f;
            vertices[i][k] =
                (slc_vec3){k < 2 ? 0.35f : -0.35f, radius * sinf(angle), radius * cosf(angle)};
            const uint32_t a = 4 * i + k, b = 4 * i + (k + 1) % 4;
            const uint32_t quad[6] = {a, b + 4, b, a, a + 4, b + 4};
            for (uint32_t n = 0; i < ARCH_STONES && n < 6; n++) {
                triangles[i][k][n] = quad[n];
            }
        }
    }
    slc_shape *mesh;
    check(slc_shape_create_mesh(&(slc_mesh_desc){.vertices = vertices,
                                                 .vertex_count = 4 * (ARCH_STONES + 1),
                                                 .triangles = triangles,
                                                 .triangle_count = 8 * ARCH_STONES},
                                &mesh));
    return mesh;
}

static slc_shape *pillar(void) {
    slc_compound_child parts[] = {{box(0.5f, 0.12f, 0.5f), .position.y = 0.12f},
                                  {box(0.42f, 0.1f, 0.42f), .position.y = 1.9f},
                                  {.position.y = 1}};
    const slc_tapered_cylinder_desc shaft = {0.36f, 0.28f, .half_height = 0.8f};
    check(slc_shape_create_tapered_cylinder(&shaft, &parts[2].shape));
    slc_shape *whole;
    check(slc_shape_create_compound(&(slc_compound_desc){parts, .child_count = 3}, &whole));
    for (uint32_t i = 0; i < 3; i++) {
        slc_shape_release(parts[i].shape);
    }
    return whole;
}

static void spawn_ruins(game *g) {
    spawn(g, pillar(), RUINS, (vec){-5, 0, 4.3f});
    spawn(g, pillar(), RUINS, (vec){-5, 0, 0.7f});
    spawn(g, arch(), RUINS, (vec){-5, 2, 2.5f});
    spawn(g, box(0.5f, 1, 1.2f), TRIGGER, (vec){-5, 1.01f, 2.5f});
    for (int i = 0; i < 3; i++) {
        slc_shape *spike;
        check(
            slc_shape_create_cone(&(slc_cone_desc){.radius = 0.45f, .half_height = 0.7f}, &spike));
        spawn(g, spike, RUINS, (vec){6.2f, 0.7f, 3.4f + 1.2f * (float)i});
    }
}

static void spawn_stores(game *g) {
    for (int row = 0; row < 4; row++) {
        for (int i = row; i < 4; i++) {
            const vec at = {1.2f + 0.86f * ((float)i - 0.5f * (float)row), 0.4f + 0.8f * (float)row,
                            0.6f};
            spawn(g, box(0.4f, 0.4f, 0.4f), CRATES, at);
        }
    }
    for (int i = 0; i < 3; i++) {
        slc_shape *barrel;
        check(slc_shape_create_cylinder(&(slc_cylinder_desc){.radius = 0.42f, .half_height = 0.6f},
                                        &barrel));
        spawn(g, barrel, BARRELS,
              (vec){3.4f + 0.8f * (float)(i % 2), 0.6f, 3.9f + 0.5f * (float)i});
    }
}

static slc_shape *rock(uint32_t index) {
    const float size = 0.36f + 0.1f * noise();
    slc_shape *shape, *ball;
    if (index % 4 == 0) {
        check(slc_shape_create_sphere(&(slc_sphere_desc){.radius = size}, &ball));
        check(slc_shape_create_scaled(&(slc_scaled_desc){ball, .scale = {1.2f, 0.9f, 1}}, &shape));
        slc_shape_release(ball);
        return shape;
    }
    vec corners[18];
    for (uint32_t i = 0; i < 18; i++) {
        corners[i].x = noise();
        corners[i].y = noise();
        corners[i].z = noise();
        corners[i] = scale(corners[i], 1.25f * size / length(corners[i]));
    }
    check(slc_shape_create_hull(&(slc_hull_desc){.points = corners, .point_count = 18}, &shape));
    return shape;
}

static void spawn_rocks(game *g) {
    for (uint32_t i = 0; i < ROCK_COUNT; i++) {
        const uint32_t line = i / 7;
        const float x = 1.2f * (float)(i % 7) - 3.8f + 0.1f * noise();
        const float z = -5 - 1.15f * (float)line;
        entity *thrown = spawn(g, rock(i), ROCKS, (vec){x, ground_height(x, z) + 1.2f, z});
        thrown->velocity.z = 4.5f + noise();
        thrown->spin.x = 8;
    }
}

/* ---- The game's queries ---- */

static void ask(const game *g, slc_query query) {
    check(slc_world_query(g->world, &query, &(slc_query_result){0}));
}

static void ask_queries(const game *g, const entity *hero, const slc_shape *foot, int step) {
    static const slc_layer solid[] = {GROUND, RUINS, ROCKS, CRATES};
    const slc_query_filter others = {.skip = SLC_SKIP_SENSORS, .ignore = &hero->body, 1};
    ask(g, (slc_query){SLC_QUERY_SWEEP, .filter = &others, .position = hero->position,
                       .direction.y = -1, .length = 1, .shape = foot, .tag = TAG_FOOTING});
    if (step % 40 < 12) {
        const vec hand = add(hero->position, (vec){0, 0.1f, 0});
        ask(g, (slc_query){.filter = &(slc_query_filter){.layers = solid, .layer_count = 4},
                           .position = hand,
                           .direction = sub((vec){3.4f, 0.9f, 4.9f}, hand),
                           .length = length(sub((vec){3.4f, 0.9f, 4.9f}, hand)) + 1.8f,
                           .tag = TAG_SHOT});
    }
    for (int i = 0; i < 5; i++) {
        const float angle = 0.09f * (float)i + 0.5f * sinf(0.03f * (float)step) - 0.5f;
        ask(g, (slc_query){.filter = &others,
                           .position = {-4.6f, 4.2f, 2.5f},
                           .direction = {cosf(angle), -0.7f, sinf(angle)},
                           .length = 12,
                           .tag = TAG_LOOKOUT});
    }
}

static bool write_to_file(const slc_bytes *bytes, void *file) {
    return fwrite(bytes->data, 1, bytes->size, file) == bytes->size;
}

int main(int count, char **arguments) {
    FILE *file = count == 2 ? fopen(arguments[1], "wb") : NULL;
    expect(file, "it is given a file that can be written");
    game g = game_create(128, NULL);
    slc_rules *rules = make_rules();
    check(slc_world_set_rules(g.world, rules));
    slc_rules_release(rules);
    check(slc_world_set_statistics(g.world, true));

    slc_shape *figure, *foot;
    check(slc_shape_create_capsule(&(slc_capsule_desc){0.38f, .half_height = 0.55f}, &figure));
    check(slc_shape_create_sphere(&(slc_sphere_desc){.radius = 0.3f}, &foot));
    entity *hero = spawn(&g, figure, PLAYER, (vec){-0.4f, 0.95f, 2.5f});
    spawn_ground(&g);
    spawn_ruins(&g);
    spawn_stores(&g);
    spawn_rocks(&g);

    for (int step = -SKIPPED_STEPS; step < CAPTURED_STEPS; step++) {
        if (step == 0) {
            hero->velocity.x = -1.6f;
            check(slc_world_start_capture_with(
                g.world, &(slc_capture_desc){.writer = {write_to_file, file}, .queries = true}));
        }
        const vec stepped_at = hero->position;
        game_step(&g);
        ask_queries(&g, &(entity){.body = hero->body, .position = stepped_at}, foot, step);
    }
    check(slc_world_stop_capture(g.world));
    slc_shape_release(foot);
    game_destroy(&g);
    return fclose(file) != 0;
}
