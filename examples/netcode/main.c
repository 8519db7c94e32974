/* A server and two clients in one process, with a delay between them. The clients predict and roll
 * back, the second joins late, the server judges shots in the past, and all three stream the road.
 * Every tick that the server confirms must have the same hash on each client. */
#include "game.h"

#include <string.h>

enum {
    DELAY = 4, /* in ticks, each way */
    HISTORY = 2 * DELAY + 2,
    TICKS = 600,
    JOIN_FRAME = 170,
    NO_SHOT = 0
};

/* ---- The network: what is sent in one frame is read DELAY frames later ---- */

typedef struct input {
    command wish;
    uint32_t seen_tick; /* the tick that the shooter was looking at, or NO_SHOT */
    slc_position muzzle, target;
} input;

typedef struct confirmation {
    command commands[PLAYERS];
    uint64_t hash; /* after the tick */
} confirmation;

typedef struct welcome {
    game state;
    scenery road;
    unsigned char world[16384];
    size_t world_size;
} welcome;

typedef struct network {
    input inputs[TICKS + DELAY][PLAYERS];
    confirmation confirmations[TICKS];
    welcome for_joiner;
} network;

static bool send_bytes(const slc_bytes *bytes, void *context) {
    welcome *message = context;
    const bool fits = bytes->size <= sizeof message->world - message->world_size;
    if (fits) {
        memcpy(message->world + message->world_size, bytes->data, bytes->size);
        message->world_size += bytes->size;
    }
    return fits;
}

/* ---- What every machine has ---- */

/* The state before one tick, and what that tick was played with and came to. */
typedef struct past {
    game state;
    slc_snapshot *snapshot;
    confirmation played;
} past;

typedef struct machine {
    slc_asset assets[ASSET_COUNT];
    slc_world *world;
    game state;
    scenery road;
    uint32_t load_frames;
    past history[HISTORY];
} machine;

static void boot(machine *self, uint32_t load_frames, bool is_joining) {
    self->load_frames = load_frames;
    assets_load(self->assets);
    check(slc_world_create(&(slc_world_desc){.margin = 0.1f}, &self->world));
    if (!is_joining) {
        self->road = scenery_begin(self->world, self->assets);
        self->state = game_begin(self->world, self->assets);
    }
}

static void shut_down(machine *self) {
    for (uint32_t i = 0; i < HISTORY; i++) {
        slc_snapshot_destroy(self->history[i].snapshot);
    }
    slc_world_destroy(self->world);
    assets_release(self->assets);
}

static void stream(machine *self) {
    scenery_stream(&self->road, self->world, self->assets, self->state.runners[0].position.x,
                   self->load_frames);
}

static confirmation play(machine *self, const command commands[PLAYERS]) {
    past *then = &self->history[self->state.tick % HISTORY];
    then->state = self->state;
    check(slc_world_save_with(self->world, &(slc_save_desc){.skip_static = true}, &then->snapshot));
    game_tick(&self->state, self->world, self->assets, commands);
    const slc_hash_desc of_movers = {.skip_static = true};
    check(slc_world_get_hash(self->world, &of_movers, &then->played.hash));
    memcpy(then->played.commands, commands, sizeof then->played.commands);
    return then->played;
}

/* ---- The server ---- */

typedef struct server {
    machine host;
    uint32_t shots, hits, stopped_by_walls, hits_without_rewind;
} server;

static bool judge_shot(server *self, const input *shot, uint32_t shooter) {
    const machine *host = &self->host;
    const slc_body own = host->state.runners[shooter].body;
    const slc_body other = host->state.runners[!shooter].body;
    const slc_vec3 aim = {(float)(shot->target.x - shot->muzzle.x),
                          (float)(shot->target.y - shot->muzzle.y),
                          (float)(shot->target.z - shot->muzzle.z)};
    slc_query ray = {.position = shot->muzzle,
                     .direction = aim,
                     .length = 20,
                     .filter = &(slc_query_filter){.ignore = &own, .ignore_count = 1}};
    slc_query_result now = {0}, then = {0}, wall = {0};
    check(slc_world_query(host->world, &ray, &now));
    self->hits_without_rewind += now.blocked && now.block.body.id == other.id;
    self->shots++;

    check(slc_snapshot_query(host->history[shot->seen_tick % HISTORY].snapshot, &ray, &then));
    if (!then.blocked || then.block.body.id != other.id) {
        return false;
    }
    /* The snapshot has no scenery, so ask the world about that. */
    ray.length = then.block.distance;
    ray.filter = &(slc_query_filter){.skip = SLC_SKIP_MOVING};
    check(slc_world_query(host->world, &ray, &wall));
    self->stopped_by_walls += wall.blocked;
    self->hits += !wall.blocked;
    return !wall.blocked;
}

static void welcome_joiner(machine *host, welcome *message) {
    message->state = host->state;
    message->road = host->road;
    message->road.loading = NULL; /* the world is written without its open chunk */
    const slc_transfer_desc shared = {host->assets, ASSET_COUNT};
    check(slc_world_write_with(host->world, &shared, &(slc_writer){send_bytes, message}));
}

static void serve(server *self, network *net, uint32_t frame) {
    stream(&self->host);
    if (frame == JOIN_FRAME) {
        expect(self->host.road.loading, "the server is loading a tile as the second client joins");
        welcome_joiner(&self->host, &net->for_joiner);
    }
    const input *inputs = net->inputs[frame];
    command commands[PLAYERS] = {inputs[0].wish, inputs[1].wish};
    for (uint32_t i = 0; i < PLAYERS; i++) {
        commands[!i].was_hit = inputs[i].seen_tick != NO_SHOT && judge_shot(self, &inputs[i], i);
    }
    net->confirmations[frame] = play(&self->host, commands);
}

/* ---- A client ---- */

typedef struct client {
    machine host;
    uint32_t player;
    command guess; /* for the other player */
    uint32_t rollbacks, rollbacks_while_loading, agreed, disagreed;
} client;

static void join(client *self, const welcome *message) {
    machine *host = &self->host;
    const slc_transfer_desc shared = {host->assets, ASSET_COUNT};
    const slc_load_desc bytes = {.data = message->world, .size = message->world_size};
    check(slc_world_read_with(host->world, &shared, &bytes));
    host->state = message->state;
    host->road = message->road;
}

static bool same_commands(const command *a, const command *b) {
    bool same = true;
    for (uint32_t i = 0; i < PLAYERS; i++) {
        same &= a[i].steer == b[i].steer && a[i].throws == b[i].throws;
        same &= a[i].was_hit == b[i].was_hit;
    }
    return same;
}

/* A wrong guess takes the client back to that tick. The road stays as it is now. */
static void confirm(client *self, uint32_t tick, const confirmation *truth) {
    machine *host = &self->host;
    const past *then = &host->history[tick % HISTORY];
    if (tick == host->state.tick) {
        (void)play(host, truth->commands);
    } else if (!same_commands(then->played.commands, truth->commands)) {
        check(slc_world_restore(host->world, then->snapshot));
        host->state = then->state;
        (void)play(host, truth->commands);
        self->rollbacks++;
        self->rollbacks_while_loading += host->road.loading != NULL;
    }
    *(then->played.hash == truth->hash ? &self->agreed : &self->disagreed) += 1;
    self->guess.steer = truth->commands[!self->player].steer;
}

/* It shoots at the other runner as the server last confirmed it, which is where it is drawn. */
static input read_controls(const client *self, uint32_t tick, uint32_t seen_tick) {
    const uint32_t beat = tick + 17 * self->player;
    input made = {.wish = {.steer = beat / 20 % 2 ? 1 : -1, .throws = beat % 23 == 0}};
    if (beat % 31 == 0 && seen_tick != NO_SHOT) {
        const game *seen = &self->host.history[seen_tick % HISTORY].state;
        made.seen_tick = seen_tick;
        made.muzzle = self->host.state.runners[self->player].position;
        made.target = seen->runners[!self->player].position;
    }
    return made;
}

/* It runs DELAY ticks ahead of the server, so that its inputs arrive just in time. */
static void predict(client *self, network *net, uint32_t frame) {
    machine *host = &self->host;
    const uint32_t seen_tick = frame < DELAY ? NO_SHOT : frame - DELAY, tick = frame + DELAY;
    stream(host);
    if (frame >= DELAY) {
        confirm(self, seen_tick, &net->confirmations[seen_tick]);
    }
    net->inputs[tick][self->player] = read_controls(self, tick, seen_tick);
    while (host->state.tick <= tick) {
        command commands[PLAYERS] = {self->guess, self->guess};
        commands[self->player] = net->inputs[host->state.tick][self->player].wish;
        (void)play(host, commands);
    }
}

static void report(const client *self, uint32_t first_tick) {
    printf("client %u: %u ticks agreed, %u rollbacks, %u of them with a chunk open\n",
           self->player + 1, self->agreed, self->rollbacks, self->rollbacks_while_loading);
    expect(self->disagreed == 0 && self->agreed == TICKS - DELAY - first_tick,
           "every confirmed tick has the server's hash");
    expect(self->rollbacks_while_loading > 0 && self->host.road.first > 0,
           "it rolled back and streamed at once");
}

int main(void) {
    static network net;
    static server authority;
    static client early = {.player = 0}, late = {.player = 1};
    boot(&authority.host, 25, false);
    boot(&early.host, 10, false);
    boot(&late.host, 40, true);
    for (uint32_t frame = 0; frame < TICKS; frame++) {
        serve(&authority, &net, frame);
        predict(&early, &net, frame);
        if (frame == JOIN_FRAME + DELAY) {
            join(&late, &net.for_joiner);
        }
        if (frame >= JOIN_FRAME + DELAY) {
            predict(&late, &net, frame);
        }
    }
    printf("the late joiner was sent %zu bytes\n", net.for_joiner.world_size);
    report(&early, 0);
    report(&late, JOIN_FRAME);
    printf("%u shots: %u hit and %u met a wall; %u would have hit without going back\n",
           authority.shots, authority.hits, authority.stopped_by_walls,
           authority.hits_without_rewind);
    expect(authority.hits > authority.shots / 2 && authority.stopped_by_walls > 0,
           "a shot hits what its shooter saw, unless a wall is in the way");
    expect(authority.hits_without_rewind < authority.hits / 4, "and would mostly miss the present");
    shut_down(&authority.host);
    shut_down(&early.host);
    shut_down(&late.host);
    return 0;
}
