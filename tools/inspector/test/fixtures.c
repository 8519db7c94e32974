/* Writes the files that the browser test opens, into the folder that it runs in. */
#include "../../../examples/example.h"

#define CROWD_SIDE 245u /* 60,025 bodies */
#define CROWD_MOVING (40u * CROWD_SIDE)
#define CROWD_STEPS 16u

static bool write_to_file(const slc_bytes *bytes, void *file) {
    return fwrite(bytes->data, 1, bytes->size, file) == bytes->size;
}

static slc_writer open_writer(const char *name) {
    const slc_writer writer = {write_to_file, fopen(name, "wb")};
    expect(writer.context, name);
    return writer;
}

static slc_response let_pass(const slc_contact_call *call, void *context) {
    (void)call;
    (void)context;
    return SLC_RESPONSE_DEFAULT;
}

/* A ball touches a wall in steps 3 to 5, and again from 9 until it is removed at 11. The names are
 * markup, and the game has a hook and more queries than its capture has room for. */
static void write_story(void) {
    const slc_table_layer layers[] = {{"<img src=x onerror=alert(1)>", 0}, {"<b>BALL</b>", 1}};
    const slc_table_rules_desc rules = {
        layers, 2, .cells = &(slc_table_cell){.a = 0, .b = 1}, .cell_count = 1,
        .tree_names = (const char *const[]){"</script><i>", "&amp;"}};
    slc_world_desc desc = {0};
    slc_world *world;
    check(slc_rules_create_table(&rules, &desc.rules));
    check(slc_world_create(&desc, &world));
    slc_rules_release(desc.rules);
    check(slc_world_set_callbacks(world, &(slc_callbacks_desc){.pair_hook = let_pass}));
    add_box(world, (slc_vec3){1, 2, 2}, (slc_body_desc){.motion = SLC_MOTION_STATIC});
    const slc_body ball =
        add_ball(world, 1, (slc_body_desc){.layer = 1, .user_data = 0xFEDCBA9876543210u});

    const slc_writer writer = open_writer("story.capture");
    check(slc_world_start_capture_with(world, &(slc_capture_desc){writer, true, 2}));
    for (uint32_t step = 0; step < 14; step++) {
        const bool touches = (step >= 3 && step <= 5) || step >= 9;
        if (step < 11) {
            check(slc_body_set_pose(world, ball, &(slc_pose){.position.x = touches ? 1.75f : 4}));
        } else if (step == 11) {
            check(slc_body_remove(world, ball));
        }
        check(slc_world_step(world));
        for (uint32_t i = 0; step == 7 && i < 5; i++) {
            const slc_query ray = {.position.y = 9, .direction.y = -1, .length = 4, .tag = 42};
            check(slc_world_query(world, &ray, &(slc_query_result){0}));
        }
        if (step == 8) {
            const slc_query_filter walls = {.layers = &(slc_layer){0}, .layer_count = 1};
            const slc_query shot = {
                .filter = &walls, .position = {4, 9, 0}, .direction.y = -1, .length = 20, .tag = 7};
            check(slc_world_query(world, &shot, &(slc_query_result){0}));
        }
    }
    slc_world_destroy(world);
    (void)fclose(writer.context);
}

/* A ball touches a floor in every odd step, which is more often than the page lists. */
static void write_bounces(void) {
    slc_world *world;
    check(slc_world_create(NULL, &world));
    add_box(world, (slc_vec3){2, 1, 2}, (slc_body_desc){.motion = SLC_MOTION_STATIC});
    const slc_body ball = add_ball(world, 1, (slc_body_desc){0});
    const slc_writer writer = open_writer("bounces.capture");
    check(slc_world_start_capture(world, &writer));
    for (uint32_t step = 0; step <= 2400; step++) {
        check(slc_body_set_pose(world, ball, &(slc_pose){.position.y = step % 2 ? 1.9f : 3}));
        check(slc_world_step(world));
    }
    slc_world_destroy(world);
    (void)fclose(writer.context);
}

/* A roof of four triangles, with its ridge 1 above its eaves. */
static void write_shape(void) {
    const slc_vec3 vertices[] = {{-2, 0, -2}, {-2, 0, 2}, {0, 1, -2},
                                 {0, 1, 2},   {2, 0, -2}, {2, 0, 2}};
    const uint32_t triangles[] = {0, 1, 2, 2, 1, 3, 2, 3, 4, 4, 3, 5};
    slc_shape *roof;
    check(slc_shape_create_mesh(
        &(slc_mesh_desc){
            .vertices = vertices, .vertex_count = 6, .triangles = triangles, .triangle_count = 4},
        &roof));
    const slc_writer writer = open_writer("roof.shape");
    check(slc_shape_save(roof, &writer));
    slc_shape_release(roof);
    (void)fclose(writer.context);
}

static slc_world *create_world_of_one_tree(void) {
    const slc_table_layer layers[] = {{"WALLS", 0}, {"WAVE", 0}};
    const slc_table_rules_desc rules = {layers, 2, .cells = &(slc_table_cell){.a = 0, .b = 1},
                                        .cell_count = 1};
    slc_world_desc desc = {0};
    slc_world *world;
    check(slc_rules_create_table(&rules, &desc.rules));
    check(slc_world_create(&desc, &world));
    slc_rules_release(desc.rules);
    return world;
}

/* Boxes, each of a size of its own. The first rows move in a wave, and the rest are static, yet
 * share their tree, for the advisor to see. */
static void write_crowd(void) {
    static slc_body bodies[CROWD_SIDE * CROWD_SIDE];
    static slc_position places[CROWD_SIDE * CROWD_SIDE];
    const uint32_t count = CROWD_SIDE * CROWD_SIDE;
    slc_world *world = create_world_of_one_tree();
    const slc_writer writer = open_writer("crowd.capture");
    check(slc_world_start_capture(world, &writer));
    for (uint32_t step = 0; step < CROWD_STEPS; step++) {
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t row = i / CROWD_SIDE;
            const float x = (float)(i % CROWD_SIDE), z = (float)row;
            places[i] = (slc_position){x, 4 * sinf(0.1f * (x + z + (float)step)), 1.5f * z};
            if (step == 0) {
                const slc_vec3 half_size = {0.4f + (float)(i % 101) / 800, 0.4f, 0.4f};
                bodies[i] =
                    add_box(world, half_size,
                            (slc_body_desc){.position = places[i],
                                            .layer = i < CROWD_MOVING,
                                            .motion = i < CROWD_MOVING ? SLC_MOTION_DYNAMIC
                                                                       : SLC_MOTION_STATIC});
            }
        }
        check(slc_bodies_stage_poses(world,
                                     &(slc_pose_batch){bodies, CROWD_MOVING, .positions = places}));
        check(slc_world_step(world));
    }
    slc_world_destroy(world);
    (void)fclose(writer.context);
}

int main(void) {
    write_story();
    write_bounces();
    write_shape();
    write_crowd();
    return 0;
}
