/* Scenes in which bodies come and go, or do nothing at all. */
#include "scenes/track.h"

enum {
    CHURN_PERIOD = 100,
    STREAM_PERIOD = 20,
    BODIES_PER_CHUNK_BODY = 12,
    CHUNKS_A_SIDE = 4
};

static bool churn_renews(const scene *s, uint32_t i, uint32_t step) {
    (void)s;
    return i % CHURN_PERIOD == step % CHURN_PERIOD;
}

/* A new body starts somewhere else, so its predecessor's place in a tree is no help. */
static void describe_churn(const scene *s, uint32_t i, uint32_t step, track *out) {
    describe_swarm(s, i, step, out);
    for (uint32_t a = 0; step > 0 && a < 3; a++) {
        out->axis[a].start = draw(s, i, 16 + 3 * step + a, 0, s->cube);
    }
}

static uint32_t chunk_size(const scene *s) {
    return (s->desc.bodies + BODIES_PER_CHUNK_BODY - 1) / BODIES_PER_CHUNK_BODY;
}

static bool stream_renews(const scene *s, uint32_t i, uint32_t step) {
    return i >= s->desc.bodies && step % STREAM_PERIOD == 0;
}

/* Each chunk fills another square of the level, among the bodies that are there already. */
static void describe_stream(const scene *s, uint32_t i, uint32_t step, track *out) {
    if (i < s->desc.bodies) {
        describe_level(s, i, step, out);
        return;
    }
    uint32_t chunk = step / STREAM_PERIOD;
    int32_t square = (int32_t)(chunk * 7 % (CHUNKS_A_SIDE * CHUNKS_A_SIDE));
    int32_t width = s->flat / CHUNKS_A_SIDE;
    int32_t corner[3] = {square % CHUNKS_A_SIDE * width, 0, square / CHUNKS_A_SIDE * width};
    int32_t side[3] = {width, 16 * METRE, width};
    *out = (track){.layer = LAYER_STATIC};
    for (uint32_t a = 0; a < 3; a++) {
        out->half[a] = draw(s, i, 6 + a, 256, 1024);
        out->axis[a].origin = corner[a] + draw(s, i, 16 + 3 * chunk + a, 0, side[a]);
    }
}

static void describe_idle(const scene *s, uint32_t i, uint32_t step, track *out) {
    describe_swarm(s, i, step, out);
    out->moves = false;
}

const scene_kind scene_churn = {.name = "churn",
                                .summary = "swarm, with 1% of it replaced singly at each step",
                                .describe = describe_churn,
                                .renews = churn_renews};

const scene_kind scene_stream = {.name = "stream",
                                 .summary = "level, with a static chunk swapped every 20 steps",
                                 .describe = describe_stream,
                                 .extra_bodies = chunk_size,
                                 .renews = stream_renews,
                                 .renews_in_bulk = true};

const scene_kind scene_idle = {
    .name = "idle", .summary = "swarm, with nothing staged", .describe = describe_idle};
