/* A set-up that is right but slow: 4,000 sparks share a tree with 40,000 static walls, so the whole
 * level is refitted at every step. The advisor says so.
 *
 *     example_slow_setup [FILE]
 *
 * Given a file, it writes a capture there for sluice-bench to replay. */
#include "example.h"

enum {
    WALLS,
    SPARKS
};

enum {
    SIDE = 200,
    WALL_COUNT = SIDE * SIDE,
    SPARK_COUNT = 4000,
    STEP_COUNT = 40
};

static slc_bounds box_at(uint32_t cell, float y) {
    const uint32_t column = cell % SIDE, row = cell / SIDE;
    float x = 2 * (float)column, z = 2 * (float)row;
    return (slc_bounds){{x, y, z}, {x + 1, y + 1, z + 1}};
}

static slc_world *make_world(slc_body *sparks) {
    const slc_table_layer layers[] = {{"WALLS", .tree = 0}, {"SPARKS", .tree = 0}};
    const slc_table_cell cell = {.a = WALLS, .b = SPARKS};
    slc_world_desc desc = {0};
    slc_world *world;
    check(slc_rules_create_table(
        &(slc_table_rules_desc){layers, 2, .cells = &cell, .cell_count = 1}, &desc.rules));
    check(slc_world_create(&desc, &world));
    slc_rules_release(desc.rules);
    for (uint32_t i = 0; i < WALL_COUNT; i++) {
        slc_body_desc wall = {.bounds = box_at(i, 0), .layer = WALLS, .motion = SLC_MOTION_STATIC};
        check(slc_body_add(world, &wall, NULL));
    }
    for (uint32_t i = 0; i < SPARK_COUNT; i++) {
        check(slc_body_add(world, &(slc_body_desc){.layer = SPARKS}, &sparks[i]));
    }
    return world;
}

static bool write_to_file(const slc_bytes *bytes, void *file) {
    return fwrite(bytes->data, 1, bytes->size, file) == bytes->size;
}

int main(int count, char **arguments) {
    static slc_body sparks[SPARK_COUNT];
    static slc_bounds bounds[SPARK_COUNT];
    slc_world *world = make_world(sparks);
    FILE *file = count > 1 ? fopen(arguments[1], "wb") : tmpfile();
    expect(file, "the capture's file is open");

    check(slc_world_start_capture(world, &(slc_writer){.write = write_to_file, .context = file}));
    for (uint32_t step = 0; step < STEP_COUNT; step++) {
        for (uint32_t i = 0; i < SPARK_COUNT; i++) {
            bounds[i] = box_at(i, 0.05f * (float)((step + i) % 60));
        }
        check(slc_bodies_stage_bounds(world,
                                      &(slc_bounds_batch){sparks, SPARK_COUNT, .bounds = bounds}));
        check(slc_world_step(world));
    }
    check(slc_world_stop_capture(world));

    slc_advice advice;
    uint32_t advice_count;
    check(slc_world_advise(world, &advice, 1, &advice_count));
    expect(advice_count == 1 && advice.code == SLC_ADVICE_MOVE_LAYER, "the advisor has a fix:");
    puts(advice.text);
    slc_world_destroy(world);
    return fclose(file) == 0 ? 0 : 1;
}
