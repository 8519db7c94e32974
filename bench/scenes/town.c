/* Lays out the town, and scripts its walkers. */
#include "scenes/town.h"

#include "cli/fail.h"
#include "harness/hash.h"

#include <math.h>
#include <sluice/shape.h>
#include <stdlib.h>

#define LOT_SIZE 20.0f
#define CELL_SIZE 2.0f
#define FULL_TURN 6.2831853f

enum {
    BODIES_A_LOT = 24,
    STAIR_STEPS = 12,
    MOST_HOUSE_BOXES = 32
};

/* The independent streams of random numbers. */
enum {
    DRAW_PLACE = 0, /* and the next */
    DRAW_YAW = 2,
    DRAW_ROCK,
    DRAW_START, /* and the next */
    DRAW_PATIENCE = 6,
    DRAW_HEADING,
    DRAW_GAIT,
    DRAW_JUMP
};

/* From 0 up to 1. */
static float draw(const town *place, uint32_t stream, uint64_t i) {
    return (float)(mix(mix(place->seed * 16 + stream) + i) >> 40) / (1 << 24);
}

static float ground_height(float x, float z) {
    return 0.5f * sinf(x * 0.05f) * cosf(z * 0.04f) + 0.05f * sinf(x * 0.9f + z * 0.7f);
}

/* ---- Shapes ---- */

static slc_shape *make_box(float x, float y, float z) {
    slc_shape *shape;
    require(slc_shape_create_box(&(slc_box_desc){.half_size = {x, y, z}}, &shape));
    return shape;
}

static slc_shape *make_capsule(float radius, float half_height) {
    slc_shape *shape;
    require(
        slc_shape_create_capsule(&(slc_capsule_desc){radius, .half_height = half_height}, &shape));
    return shape;
}

static slc_shape *make_hull(const slc_vec3 *points, uint32_t count) {
    slc_shape *shape;
    require(slc_shape_create_hull(&(slc_hull_desc){points, .point_count = count}, &shape));
    return shape;
}

static slc_shape *make_mesh(const slc_vec3 *vertices, uint32_t vertex_count,
                            const uint32_t *indices, uint32_t triangle_count) {
    slc_shape *shape;
    require(slc_shape_create_mesh(&(slc_mesh_desc){vertices, vertex_count, .triangles = indices,
                                                   .triangle_count = triangle_count},
                                  &shape));
    return shape;
}

static slc_shape *make_terrain(float width) {
    const uint32_t cells = (uint32_t)(width / CELL_SIZE) + 2, side = cells + 1;
    slc_vec3 *vertices = allocate((size_t)side * side, sizeof *vertices);
    uint32_t *indices = allocate((size_t)cells * cells * 6, sizeof *indices), *next = indices;
    for (uint32_t i = 0; i < side * side; i++) {
        const uint32_t column = i % side, row = i / side;
        const float x = ((float)column - 1) * CELL_SIZE, z = ((float)row - 1) * CELL_SIZE;
        vertices[i] = (slc_vec3){x, ground_height(x, z), z};
        const uint32_t corners[6] = {i, i + side, i + 1, i + 1, i + side, i + side + 1};
        for (uint32_t k = 0; k < 6 && column < cells && row < cells; k++) {
            *next++ = corners[k];
        }
    }
    slc_shape *shape = make_mesh(vertices, side * side, indices, cells * cells * 2);
    free(vertices);
    free(indices);
    return shape;
}

/* One mesh, as a modeller would block it out: walls with two doors, stairs and a gallery. */
static slc_shape *make_house(void) {
    slc_vec3 boxes[MOST_HOUSE_BOXES][2] = {
        {{-4, -1, -4}, {4, 0.2f, 4}},      {{-4, 0.2f, -4}, {-3.8f, 5, 4}},
        {{3.8f, 0.2f, -4}, {4, 5, 4}},     {{-3.8f, 0.2f, -4}, {-1, 5, -3.8f}},
        {{1, 0.2f, -4}, {3.8f, 5, -3.8f}}, {{-1, 2.4f, -4}, {1, 5, -3.8f}},
        {{-3.8f, 0.2f, 3.8f}, {-1, 5, 4}}, {{1, 0.2f, 3.8f}, {3.8f, 5, 4}},
        {{-1, 2.4f, 3.8f}, {1, 5, 4}},     {{-3.8f, 2.4f, 1.6f}, {3.8f, 2.6f, 3.8f}}};
    uint32_t count = 10;
    for (uint32_t step = 0; step < STAIR_STEPS; step++, count++) {
        const float z = (float)step * 0.3f - 2;
        boxes[count][0] = (slc_vec3){2, 0.2f, z};
        boxes[count][1] = (slc_vec3){3.8f, 0.4f + (float)step * 0.2f, z + 0.3f};
    }
    static const uint8_t faces[36] = {0, 6, 2, 0, 4, 6, 1, 7, 5, 1, 3, 7, 0, 5, 4, 0, 1, 5,
                                      2, 7, 3, 2, 6, 7, 0, 3, 1, 0, 2, 3, 4, 7, 6, 4, 5, 7};
    slc_vec3 vertices[MOST_HOUSE_BOXES * 8];
    uint32_t indices[MOST_HOUSE_BOXES * 36];
    for (uint32_t i = 0; i < count * 8; i++) {
        const slc_vec3 *box = boxes[i / 8];
        vertices[i] = (slc_vec3){box[i & 1].x, box[i >> 1 & 1].y, box[i >> 2 & 1].z};
    }
    for (uint32_t i = 0; i < count * 36; i++) {
        indices[i] = i / 36 * 8 + faces[i % 36];
    }
    return make_mesh(vertices, count * 8, indices, count * 12);
}

/* A compound of steps that go up all four sides of a terrace. */
static slc_shape *make_terrace(void) {
    slc_compound_child tiers[6];
    for (uint32_t i = 0; i < 6; i++) {
        const float half = 2.6f - 0.3f * (float)i;
        tiers[i] = (slc_compound_child){make_box(half, 0.09f, half),
                                        .position.y = 0.09f + 0.18f * (float)i};
    }
    slc_shape *shape;
    require(slc_shape_create_compound(&(slc_compound_desc){tiers, .child_count = 6}, &shape));
    for (uint32_t i = 0; i < 6; i++) {
        slc_shape_release(tiers[i].shape);
    }
    return shape;
}

static slc_shape *make_rock(const town *place) {
    slc_vec3 points[20];
    for (uint32_t i = 0; i < 20; i++) {
        const float y = (float)i / 9.5f - 1, angle = (float)i * 2.4f;
        const float radius = sqrtf(fmaxf(1 - y * y, 0)) * (0.5f + 0.3f * draw(place, DRAW_ROCK, i));
        points[i] = (slc_vec3){radius * cosf(angle), 0.6f * y, radius * sinf(angle)};
    }
    return make_hull(points, 20);
}

/* ---- Bodies ---- */

static void put(town *place, slc_shape *shape, slc_position position, float yaw) {
    slc_shape_retain(shape);
    place->bodies[place->body_count++] = (slc_body_desc){
        shape, position, {0, sinf(yaw / 2), 0, cosf(yaw / 2)}, .motion = SLC_MOTION_STATIC};
}

static void put_lots(town *place) {
    static const slc_vec3 wedge[6] = {{-2, 0, -1}, {-2, 0, 1},    {2, 0, -1},
                                      {2, 0, 1},   {2, 1.5f, -1}, {2, 1.5f, 1}};
    slc_shape *shapes[] = {
        make_box(8, 0.5f, 8),       make_house(),     make_terrace(),       make_hull(wedge, 6),
        make_box(0.4f, 0.7f, 0.4f), make_rock(place), make_capsule(0.1f, 3)};
    for (uint32_t lot = 0; lot < place->lots_a_side * place->lots_a_side; lot++) {
        const uint32_t column = lot % place->lots_a_side, row = lot / place->lots_a_side;
        const float x = ((float)column + 0.5f) * LOT_SIZE, z = ((float)row + 0.5f) * LOT_SIZE;
        const float y = ground_height(x, z) + 0.15f, yaw = FULL_TURN * draw(place, DRAW_YAW, lot);
        put(place, shapes[0], (slc_position){x, y - 0.5f, z}, 0);
        put(place, shapes[1], (slc_position){x - 2.5f, y, z - 2.5f}, yaw);
        put(place, shapes[2], (slc_position){x + 5, y, z + 5}, 0);
        put(place, shapes[3], (slc_position){x + 5.5f, y, z - 4}, yaw);
        for (uint32_t prop = 4; prop < BODIES_A_LOT; prop++) {
            const uint32_t i = place->body_count;
            put(place, shapes[4 + prop % 3],
                (slc_position){x + (draw(place, DRAW_PLACE, i) - 0.5f) * LOT_SIZE, y,
                               z + (draw(place, DRAW_PLACE + 1, i) - 0.5f) * LOT_SIZE},
                yaw * (float)prop);
        }
    }
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        slc_shape_release(shapes[i]);
    }
}

town town_create(uint32_t walker_count, uint64_t seed) {
    town place = {.seed = seed,
                  .lots_a_side = (uint32_t)ceil(sqrt(walker_count / 10.0)),
                  .capsule = make_capsule(0.3f, 0.6f)};
    place.bodies = allocate((size_t)place.lots_a_side * place.lots_a_side * BODIES_A_LOT + 5,
                            sizeof *place.bodies);
    const float width = (float)place.lots_a_side * LOT_SIZE, half = width / 2;
    slc_shape *terrain = make_terrain(width), *wall = make_box(half + 1, 10, 0.5f);
    put(&place, terrain, (slc_position){0}, 0);
    put(&place, wall, (slc_position){half, 0, -0.5f}, 0);
    put(&place, wall, (slc_position){half, 0, width + 0.5f}, 0);
    put(&place, wall, (slc_position){-0.5f, 0, half}, FULL_TURN / 4);
    put(&place, wall, (slc_position){width + 0.5f, 0, half}, FULL_TURN / 4);
    slc_shape_release(terrain);
    slc_shape_release(wall);
    put_lots(&place);
    return place;
}

void town_destroy(town *place) {
    for (uint32_t i = 0; i < place->body_count; i++) {
        slc_shape_release(place->bodies[i].shape);
    }
    slc_shape_release(place->capsule);
    free(place->bodies);
}

/* ---- Walkers ---- */

slc_position town_get_start(const town *place, uint32_t walker) {
    const float room = (float)place->lots_a_side * LOT_SIZE - 2;
    return (slc_position){1 + room * draw(place, DRAW_START, walker), 7,
                          1 + room * draw(place, DRAW_START + 1, walker)};
}

/* Each keeps to a heading and a gait for one to three seconds, and jumps every ten or so. */
town_input town_get_input(const town *place, uint32_t walker, uint32_t step) {
    static const float gaits[8] = {0, 1.5f, 1.5f, 1.5f, 3.5f, 3.5f, 6, 6};
    const uint32_t patience = 60 + (uint32_t)(120 * draw(place, DRAW_PATIENCE, walker));
    const uint64_t whim = (uint64_t)walker << 32 | step / patience;
    const float heading = FULL_TURN * draw(place, DRAW_HEADING, whim);
    const float speed = gaits[(uint32_t)(8 * draw(place, DRAW_GAIT, whim))];
    const bool jumps = draw(place, DRAW_JUMP, (uint64_t)walker << 32 | step) < 1.0f / 600;
    return (town_input){speed * cosf(heading), speed * sinf(heading), jumps ? 4.0f : 0};
}
