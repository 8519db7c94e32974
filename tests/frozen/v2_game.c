/* A client of release 2.0. It is never edited: every later release must compile and run it. */
#include <sluice/sluice.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) require(!slc_failed(call), __LINE__)
#define TRUE(condition) require(condition, __LINE__)
#define NEAR(value, expected) require(is_near((double)(value), expected), __LINE__)

static void require(bool holds, int line) {
    if (!holds) {
        fprintf(stderr, "line %d\n", line);
        exit(1);
    }
}

static bool is_near(double value, double expected) {
    return value > expected - 0.002 && value < expected + 0.002;
}

typedef struct tape {
    char *bytes;
    size_t size, at;
} tape;

static bool write_tape(const slc_bytes *bytes, void *context) {
    tape *to = context;
    to->bytes = realloc(to->bytes, to->size + bytes->size + 1);
    TRUE(to->bytes != NULL);
    memcpy(to->bytes + to->size, bytes->data, bytes->size);
    to->size += bytes->size;
    return true;
}

static size_t read_tape(const slc_buffer *buffer, void *context) {
    tape *from = context;
    size_t size = from->size - from->at < buffer->size ? from->size - from->at : buffer->size;
    memcpy(buffer->data, from->bytes + from->at, size);
    from->at += size;
    return size;
}

static void count_triangle(const slc_triangle *triangle, void *context) {
    *(int *)context += triangle->active_edges != 0;
}

static double volume_of(slc_shape *shape) {
    slc_mass mass;
    OK(slc_shape_get_mass(shape, &mass));
    TRUE(mass.inertia[0] > 0);
    slc_shape_release(shape);
    return (double)mass.volume;
}

static void use_solids(void) {
    slc_shape *shape, *source;
    OK(slc_shape_create_cylinder(&(slc_cylinder_desc){.radius = 1, .half_height = 0.5f}, &source));
    OK(slc_shape_create_scaled(&(slc_scaled_desc){.shape = source, .scale = {-2, 1, 1}}, &shape));
    NEAR(volume_of(source), 3.1416);
    NEAR(volume_of(shape), 6.2832);
    OK(slc_shape_create_cone(&(slc_cone_desc){.radius = 1, .half_height = 1.5f}, &shape));
    NEAR(volume_of(shape), 3.1416);
    OK(slc_shape_create_tapered_cylinder(
        &(slc_tapered_cylinder_desc){.bottom_radius = 2, .top_radius = 1, .half_height = 1.5f},
        &shape));
    NEAR(volume_of(shape), 21.9911);
    OK(slc_shape_create_tapered_capsule(
        &(slc_tapered_capsule_desc){.bottom_radius = 1, .top_radius = 1, .half_height = 1},
        &shape));
    NEAR(volume_of(shape), 10.472);
    OK(slc_shape_create_box(&(slc_box_desc){.half_size = {1, 1, 1}, .rounding = 1}, &shape));
    NEAR(volume_of(shape), 55.0383);

    slc_vec3 square[] = {{0, 0, 0}, {1, 0, 0}, {1, 0, 1}, {0, 0, 1}};
    OK(slc_shape_create_hull(
        &(slc_hull_desc){
            .points = square, .point_count = 4, .max_corners = 8, .flat_thickness = 0.5f},
        &shape));
    slc_shape_info info;
    slc_hull_face face;
    int triangles = 0;
    OK(slc_shape_get_info(shape, &info));
    OK(slc_shape_get_hull_face(shape, 0, &face));
    OK(slc_shape_tessellate(
        shape, &(slc_tessellation_desc){.triangle = count_triangle, .context = &triangles}));
    TRUE(info.hull_face_count == 6 && face.corner_count == 4 && triangles == 12);
    NEAR(info.hull_error, 0);

    slc_shape *wall, *broken;
    slc_compound_child child,
        children[] = {{.shape = shape, .user_data = 5},
                      {.shape = shape, .position = {1, 0, 0}, .user_data = 6}};
    slc_child_edit edit = {.action = SLC_EDIT_REMOVE, .sub_shape = 1};
    OK(slc_shape_create_compound(&(slc_compound_desc){.children = children, .child_count = 2},
                                 &wall));
    OK(slc_shape_edit_compound(
        &(slc_compound_edit_desc){.shape = wall, .edits = &edit, .edit_count = 1}, &broken));
    OK(slc_shape_get_child(broken, 2, &child));
    TRUE(child.user_data == 6);
    NEAR(volume_of(wall), 1);
    NEAR(volume_of(broken), 0.5);
    slc_shape_release(shape);
}

/* Flat at y = 0 from x = 0 to 8, but for a pit at (6, 6); cooked, and loaded again. */
static slc_shape *make_ground(void) {
    float heights[81] = {0}, pit = -1;
    slc_shape *field, *dug, *loaded;
    tape cooked = {0};
    OK(slc_shape_create_height_field(
        &(slc_height_field_desc){.heights = heights, .count_x = 9, .count_z = 9, .material = 3},
        &field));
    OK(slc_shape_edit_height_field(
        &(slc_height_edit_desc){
            .shape = field, .x = 6, .z = 6, .count_x = 1, .count_z = 1, .heights = &pit},
        &dug));
    OK(slc_shape_save(dug, &(slc_writer){.write = write_tape, .context = &cooked}));
    TRUE(memcmp(cooked.bytes, SLC_COOKED_MAGIC, 8) == 0);
    OK(slc_shape_load(&(slc_load_desc){.data = cooked.bytes, .size = cooked.size}, &loaded));
    free(cooked.bytes);
    slc_shape_release(field);
    slc_shape_release(dug);
    return loaded;
}

static slc_shape *make_wall(void) {
    slc_vec3 corners[] = {{4, -1, -9}, {4, -1, 20}, {4, 20, 2}};
    uint16_t triangle[] = {0, 1, 2};
    slc_shape *wall;
    OK(slc_shape_create_mesh(&(slc_mesh_desc){.vertices = corners,
                                              .vertex_count = 3,
                                              .triangles = triangle,
                                              .triangle_count = 1,
                                              .short_indices = true,
                                              .weld_distance = SLC_DEFAULT_WELD_DISTANCE},
                             &wall));
    return wall;
}

static void walk(const slc_world *world, const slc_shape *ball, slc_body ground) {
    slc_character_desc hero = {.shape = ball,
                               .position = {1, 0.6f, 1},
                               .displacement = {0.25f, -0.1f, 0},
                               .step_height = 0.2f,
                               .max_slope = 0.7f};
    slc_character_result moved;
    for (int frame = 0; frame < 20; frame++) {
        OK(frame % 2 ? slc_character_move(world, &hero, &moved)
                     : slc_character_move_batch(world, &hero, 1, 0, &moved));
        slc_character_continue(&hero, &moved);
    }
    bool fits;
    OK(slc_character_fits(world, &hero, &fits));
    TRUE(fits && hero.was_grounded && moved.grounded && moved.hit_wall);
    TRUE(moved.ground.id == ground.id && moved.ground_material == 3);
    NEAR(moved.position.x, 3.5 - (double)SLC_DEFAULT_CHARACTER_SKIN);
    NEAR(moved.ground_normal.y, 1);
}

static void ask(const slc_world *world) {
    slc_query_result result = {0};
    slc_query ray = {.kind = SLC_QUERY_RAY,
                     .flags = SLC_QUERY_EXITS,
                     .position = {2, 5, 6},
                     .direction = {0, -1, 0},
                     .length = 9,
                     .tag = 42};
    OK(slc_world_query(world, &ray, &result));
    NEAR(result.block.distance, 4);
    NEAR(result.block.exit_distance, 5);
    NEAR(result.block.face_normal.y, 1);
    OK(slc_world_query(
        world, &(slc_query){.kind = SLC_QUERY_NEAREST, .position = {2, 2, 6}, .max_distance = 9},
        &result));
    NEAR(result.block.distance, 1);
}

static void replay(tape *capture) {
    slc_replay *film;
    slc_replayed_step step;
    slc_bookmark *bookmark;
    uint64_t offset;
    OK(slc_replay_open(&(slc_replay_desc){.read = read_tape, .context = capture}, &film));
    OK(slc_replay_step(film, &step));
    TRUE(step.pairs_match && !step.contacts_from_earlier_release);
    slc_captured_queries queries = slc_replay_get_queries(film);
    TRUE(queries.count == 2 && queries.items[0].query.tag == 42 && queries.items[0].blocked);
    OK(slc_replay_save(film, &bookmark));
    OK(slc_replay_restore(film, bookmark, &offset));
    TRUE(offset <= capture->size);
    slc_bookmark_destroy(bookmark);
    slc_replay_close(film);
}

static void join(slc_world *server, slc_shape *ground) {
    slc_asset asset = {.name = 1, .shape = ground};
    slc_transfer_desc transfer = {.assets = &asset, .asset_count = 1};
    for (int named = 0; named < 2; named++) {
        tape sent = {0};
        slc_world *client;
        slc_writer writer = {.write = write_tape, .context = &sent};
        OK(slc_world_create(NULL, &client));
        OK(named ? slc_world_write_with(server, &transfer, &writer)
                 : slc_world_write(server, &writer));
        slc_load_desc load = {.data = sent.bytes, .size = sent.size};
        OK(named ? slc_world_read_with(client, &transfer, &load) : slc_world_read(client, &load));
        uint64_t ours, theirs;
        OK(slc_world_get_hash(server, &(slc_hash_desc){.skip_static = true}, &ours));
        OK(slc_world_get_hash(client, &(slc_hash_desc){.skip_static = true}, &theirs));
        TRUE(ours == theirs && memcmp(sent.bytes, SLC_WORLD_MAGIC, 8) == 0);
        slc_world_destroy(client);
        free(sent.bytes);
    }
}

static void use_host_narrowphase(slc_shape *ball) {
    slc_world *world;
    slc_body body;
    slc_statistics statistics;
    OK(slc_world_create(&(slc_world_desc){.cached_narrowphase = slc_narrowphase_collide_cached,
                                          .contact_tolerance = SLC_EXACTLY_ZERO},
                        &world));
    OK(slc_body_add(world, &(slc_body_desc){.shape = ball}, &body));
    OK(slc_body_add(
        world,
        &(slc_body_desc){.shape = ball, .position = {0.9f, 0, 0}, .flags = SLC_BODY_CHARACTER},
        &body));
    OK(slc_world_step(world));
    OK(slc_world_get_statistics(world, &statistics));
    TRUE(statistics.rungs[SLC_RUNG_HOST] == 1);
    NEAR(slc_world_get_contacts(world).items[0].manifolds[0].points[0].distance, -0.1);
    slc_world_destroy(world);
}

int main(void) {
    slc_version version = slc_get_version();
    TRUE(version.major >= 2 && version.coordinate_size == sizeof(slc_coordinate));
    use_solids();

    slc_world *world;
    slc_shape *ground = make_ground(), *wall = make_wall(), *ball;
    slc_body floor, fence, bullet;
    OK(slc_shape_create_sphere(&(slc_sphere_desc){.radius = 0.5f}, &ball));
    OK(slc_world_create(
        &(slc_world_desc){.margin = 0.01f, .contact_tolerance = 0.001f, .manifold_limit = 8},
        &world));
    OK(slc_body_add(
        world,
        &(slc_body_desc){.shape = ground, .motion = SLC_MOTION_STATIC, .flags = SLC_BODY_SEAMLESS},
        &floor));
    OK(slc_body_add(world, &(slc_body_desc){.shape = wall, .motion = SLC_MOTION_STATIC}, &fence));
    OK(slc_body_add(
        world,
        &(slc_body_desc){.shape = ball, .position = {2, 0.5f, 6}, .flags = SLC_BODY_CONTINUOUS},
        &bullet));

    tape capture = {0};
    OK(slc_world_start_capture_with(
        world, &(slc_capture_desc){.writer = {.write = write_tape, .context = &capture},
                                   .queries = true}));
    OK(slc_world_step(world));
    slc_index_list changed = slc_world_get_changed_contacts(world);
    TRUE(changed.count == 1 && changed.items[0] == 0);
    ask(world);
    OK(slc_world_stop_capture(world));
    replay(&capture);
    free(capture.bytes);
    walk(world, ball, floor);

    slc_snapshot *past = NULL;
    slc_position high = {2, 9, 6};
    slc_vec3 fall = {0, -20, 0};
    OK(slc_world_save_with(world, &(slc_save_desc){.skip_static = true}, &past));
    OK(slc_bodies_stage_poses(
        world, &(slc_pose_batch){
                   .bodies = &bullet, .count = 1, .positions = &high, .displacements = &fall}));
    OK(slc_world_step(world));
    slc_contact_list contacts = slc_world_get_contacts(world);
    TRUE(contacts.count == 1 && contacts.items[0].manifolds[0].flags & SLC_MANIFOLD_SPECULATIVE);
    NEAR(contacts.items[0].manifolds[0].points[0].distance, 8.5);

    slc_query shot = {
        .kind = SLC_QUERY_RAY, .position = {0, 0.5f, 6}, .direction = {1, 0, 0}, .length = 9};
    slc_query_result hits[2] = {{0}};
    OK(slc_snapshot_query(past, &shot, &hits[0]));
    OK(slc_snapshot_query_batch(past, NULL, &shot, 1, 0, &hits[1]));
    TRUE(hits[0].block.body.id == bullet.id && hits[1].block.body.id == bullet.id);
    OK(slc_world_restore(world, past));
    slc_snapshot_destroy(past);

    join(world, ground);
    use_host_narrowphase(ball);
    slc_world_destroy(world);
    slc_shape_release(ground);
    slc_shape_release(wall);
    slc_shape_release(ball);
    return 0;
}
