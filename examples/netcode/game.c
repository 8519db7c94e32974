#include "game.h"

#define SECONDS (1.0f / 60)
#define GRAVITY 10.0f
#define RUN_SPEED 6.0f
#define BALL_TICKS 90u
#define TILE_LENGTH 8.0f

void assets_load(slc_asset assets[ASSET_COUNT]) {
    for (uint32_t i = 0; i < ASSET_COUNT; i++) {
        assets[i] = (slc_asset){.name = 100 + i};
    }
    const slc_capsule_desc runner = {.radius = 0.3f, .half_height = 0.5f};
    const slc_box_desc road = {.half_size = {TILE_LENGTH / 2, 0.5f, 12}};
    const slc_box_desc wall = {.half_size = {1, 2, 0.2f}};
    check(slc_shape_create_capsule(&runner, &assets[ASSET_RUNNER].shape));
    check(slc_shape_create_sphere(&(slc_sphere_desc){.radius = 0.25f}, &assets[ASSET_BALL].shape));
    check(slc_shape_create_box(&road, &assets[ASSET_ROAD].shape));
    check(slc_shape_create_box(&wall, &assets[ASSET_WALL].shape));
}

void assets_release(slc_asset assets[ASSET_COUNT]) {
    for (uint32_t i = 0; i < ASSET_COUNT; i++) {
        slc_shape_release(assets[i].shape);
    }
}

/* ---- The game ---- */

game game_begin(slc_world *world, const slc_asset *assets) {
    game state = {0};
    for (uint32_t i = 0; i < PLAYERS; i++) {
        actor *runner = &state.runners[i];
        runner->position = (slc_position){0, 0.85f, i ? 4.0f : -4.0f};
        const slc_body_desc desc = {.shape = assets[ASSET_RUNNER].shape,
                                    .position = runner->position,
                                    .motion = SLC_MOTION_KINEMATIC};
        check(slc_body_add(world, &desc, &runner->body));
    }
    check(slc_world_step(world));
    return state;
}

static slc_vec3 add_scaled(slc_vec3 v, slc_vec3 direction, float amount) {
    return (slc_vec3){v.x + direction.x * amount, v.y + direction.y * amount,
                      v.z + direction.z * amount};
}

/* Each impulse starts from the last tick's, so the warm starts are part of the game's state. A
 * ball's user data is its index plus one, and all else stands firm. */
static void push_apart(game *state, const slc_contact *contact, bool is_warm_up) {
    slc_vec3 firm[2] = {{0, 0, 0}, {0, 0, 0}};
    slc_vec3 *a = contact->user_data_a ? &state->balls[contact->user_data_a - 1].velocity : firm;
    slc_vec3 *b =
        contact->user_data_b ? &state->balls[contact->user_data_b - 1].velocity : firm + 1;
    const slc_vec3 normal = contact->manifolds->normal, relative = add_scaled(*b, *a, -1);
    slc_contact_point *point = contact->manifolds->points;
    float change = point->warm_start[0];
    if (!is_warm_up) {
        const float parting = relative.x * normal.x + relative.y * normal.y + relative.z * normal.z;
        change = fmaxf(-(parting + point->distance * 0.2f / SECONDS) / 2, -point->warm_start[0]);
        point->warm_start[0] += change;
    }
    *a = add_scaled(*a, normal, -change);
    *b = add_scaled(*b, normal, change);
}

static void stage(slc_world *world, const actor *moved) {
    const slc_pose_batch batch = {&moved->body, 1, .positions = &moved->position};
    check(slc_bodies_stage_poses(world, &batch));
}

static void move_balls(game *state, slc_world *world) {
    const slc_contact_list contacts = slc_world_get_contacts(world);
    for (uint32_t round = 0; round < 4; round++) {
        for (uint32_t i = 0; i < contacts.count; i++) {
            push_apart(state, &contacts.items[i], round == 0);
        }
    }
    for (actor *ball = state->balls; ball < state->balls + BALLS; ball++) {
        if (ball->body.id && state->tick == ball->ends_at) {
            check(slc_body_remove(world, ball->body));
            ball->body.id = 0;
        } else if (ball->body.id) {
            const slc_vec3 way = add_scaled((slc_vec3){0, 0, 0}, ball->velocity, SECONDS);
            ball->position.x += (slc_coordinate)way.x;
            ball->position.y += (slc_coordinate)way.y;
            ball->position.z += (slc_coordinate)way.z;
            ball->velocity.y -= GRAVITY * SECONDS;
            stage(world, ball);
        }
    }
}

static void throw_ball(game *state, slc_world *world, slc_shape *shape, const actor *thrower) {
    for (uint32_t i = 0; i < BALLS; i++) {
        actor *ball = &state->balls[i];
        if (!ball->body.id) {
            *ball = (actor){.position = thrower->position,
                            .velocity = {RUN_SPEED, 0, thrower->position.z < 0 ? 4.0f : -4.0f},
                            .ends_at = state->tick + BALL_TICKS};
            ball->position.x += 1;
            const slc_body_desc desc = {shape, ball->position, .user_data = i + 1};
            check(slc_body_add(world, &desc, &ball->body));
            return;
        }
    }
}

static void run(actor *runner, slc_world *world, const slc_shape *shape, command given) {
    const float rise = runner->grounded ? 0 : runner->velocity.y;
    runner->velocity =
        (slc_vec3){RUN_SPEED, given.was_hit ? 3 : rise - GRAVITY * SECONDS, (float)given.steer};
    const slc_character_desc desc = {.shape = shape,
                                     .position = runner->position,
                                     .displacement =
                                         add_scaled((slc_vec3){0, 0, 0}, runner->velocity, SECONDS),
                                     .was_grounded = runner->grounded,
                                     .filter = &(slc_query_filter){.skip = SLC_SKIP_MOVING}};
    slc_character_result moved;
    check(slc_character_move(world, &desc, &moved));
    runner->position = moved.position;
    runner->grounded = moved.grounded;
    stage(world, runner);
}

void game_tick(game *state, slc_world *world, const slc_asset *assets, const command *commands) {
    move_balls(state, world);
    for (uint32_t i = 0; i < PLAYERS; i++) {
        run(&state->runners[i], world, assets[ASSET_RUNNER].shape, commands[i]);
        if (commands[i].throws) {
            throw_ball(state, world, assets[ASSET_BALL].shape, &state->runners[i]);
        }
    }
    check(slc_world_step(world));
    state->tick++;
}

/* ---- The road ---- */

/* With reserved slots a tile has the same handles on every machine, whenever it is loaded. */
static void prepare_tile(scenery *road, slc_world *world, const slc_asset *assets) {
    const slc_coordinate x = (slc_coordinate)road->end * (slc_coordinate)TILE_LENGTH;
    const uint32_t slot = road->first_slot + road->end * BODIES_PER_TILE;
    const slc_body_desc descs[BODIES_PER_TILE] = {
        {assets[ASSET_ROAD].shape, {x, -0.5f, 0}, .motion = SLC_MOTION_STATIC, .slot = slot},
        {assets[ASSET_WALL].shape, {x, 2, 0}, .motion = SLC_MOTION_STATIC, .slot = slot + 1}};
    check(slc_chunk_prepare(world, descs, BODIES_PER_TILE, 0, road->bodies[road->end],
                            &road->loading));
}

static void commit_tile(scenery *road) {
    check(slc_chunk_commit(road->loading));
    road->loading = NULL;
    road->end++;
}

scenery scenery_begin(slc_world *world, const slc_asset *assets) {
    scenery road = {0};
    check(slc_world_reserve_slots(world, TILES * BODIES_PER_TILE, &road.first_slot));
    while (road.end < 3) {
        prepare_tile(&road, world, assets);
        commit_tile(&road);
    }
    return road;
}

void scenery_stream(scenery *road, slc_world *world, const slc_asset *assets, slc_coordinate x,
                    uint32_t load_frames) {
    const uint32_t here = (uint32_t)(x / (slc_coordinate)TILE_LENGTH);
    if (road->loading && --road->frames_left == 0) {
        commit_tile(road);
    } else if (!road->loading && road->end < here + 4 && road->end < TILES) {
        prepare_tile(road, world, assets);
        road->frames_left = load_frames;
    }
    if (road->first + 2 < here) {
        check(slc_bodies_remove(world, road->bodies[road->first++], BODIES_PER_TILE, 0));
    }
}
