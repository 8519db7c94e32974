/* The game that every machine plays: two runners on an endless road, who throw balls and shoot. */
#ifndef NETCODE_GAME_H
#define NETCODE_GAME_H

#include "../example.h"

enum {
    PLAYERS = 2,
    BALLS = 12,
    TILES = 16,
    BODIES_PER_TILE = 2
};

/* Every machine has these on its disk, so a world that is sent only names them. */
enum {
    ASSET_RUNNER,
    ASSET_BALL,
    ASSET_ROAD,
    ASSET_WALL,
    ASSET_COUNT
};

void assets_load(slc_asset assets[ASSET_COUNT]);
void assets_release(slc_asset assets[ASSET_COUNT]);

/* ---- What rolls back ---- */

/* What decides a tick, for one player. */
typedef struct command {
    int steer;
    bool throws;
    bool was_hit; /* the server's verdict, which no client can foresee */
} command;

typedef struct actor {
    slc_body body; /* null for a ball that is not in play */
    slc_position position;
    slc_vec3 velocity;
    bool grounded;
    uint32_t ends_at;
} actor;

/* It holds no pointer, so a copy is a save and can be sent. */
typedef struct game {
    uint32_t tick;
    actor runners[PLAYERS], balls[BALLS];
} game;

game game_begin(slc_world *world, const slc_asset *assets);
void game_tick(game *state, slc_world *world, const slc_asset *assets, const command *commands);

/* ---- What does not ---- */

/* Each machine loads the road ahead and drops it behind in its own time. */
typedef struct scenery {
    uint32_t first_slot;
    uint32_t first, end; /* the tiles that are in the world */
    slc_body bodies[TILES][BODIES_PER_TILE];
    slc_chunk *loading; /* tile `end`, or null */
    uint32_t frames_left;
} scenery;

scenery scenery_begin(slc_world *world, const slc_asset *assets);

/* Once a frame. A tile takes `load_frames` to load. */
void scenery_stream(scenery *road, slc_world *world, const slc_asset *assets, slc_coordinate x,
                    uint32_t load_frames);

#endif
