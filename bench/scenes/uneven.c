/* Worlds that defeat a broad phase that assumes an even spread of similar bodies. */
#include "scenes/track.h"

enum {
    FALLING_BODY = 0,
    WIDE_BODY = 1,
    FALL_STEPS = 10,
    TOWN_COUNT = 12,
    MAP_REACH = 16000 * METRE, /* floats hold every unit up to 16,384 m */
    SIZE_DOUBLINGS = 14
};

static void describe_outliers(const scene *s, uint32_t i, uint32_t step, track *out) {
    describe_swarm(s, i, step, out);
    if (i == WIDE_BODY) {
        out->half[0] = out->half[2] = 500000 * METRE;
    }
}

static void place_falling_body(const scene *s, uint32_t i, uint32_t step, int64_t centre[3]) {
    (void)s;
    if (i == FALLING_BODY && step > 0) {
        int64_t time = step < FALL_STEPS ? step : FALL_STEPS;
        centre[1] = time * time * (-1000000000ll * METRE / FALL_STEPS / FALL_STEPS);
    }
}

/* Each town is as dense as swarm, and 8 m high. One body in a hundred roams the map between. */
static void describe_towns(const scene *s, uint32_t i, uint32_t step, track *out) {
    (void)step;
    bool roams = i % 100 == 99;
    int32_t width =
        roams ? 2 * MAP_REACH : METRE * least_root(s->desc.bodies / (2 * TOWN_COUNT), 2);
    describe_flyer(s, i, (int32_t[]){width, 8 * METRE, width}, out);
    for (uint32_t a = 0; a < 3; a += 2) {
        out->axis[a].origin =
            roams ? -MAP_REACH : draw(s, i % TOWN_COUNT, 9 + a, -MAP_REACH, MAP_REACH - width);
    }
}

/* 8 to 24 m long and 6 to 19 cm thick, along any of the three axes. */
static void describe_needles(const scene *s, uint32_t i, uint32_t step, track *out) {
    (void)step;
    int32_t side = s->cube / 2 * 3;
    describe_flyer(s, i, (int32_t[]){side, side, side}, out);
    for (uint32_t a = 0; a < 3; a++) {
        out->half[a] = a == i % 3 ? out->half[a] * 16 : out->half[a] / 8;
    }
}

/* From 2 cm to 256 m across. Each size is half as common as the one below it. */
static void describe_scales(const scene *s, uint32_t i, uint32_t step, track *out) {
    (void)step;
    describe_flyer(s, i, (int32_t[]){2 * s->cube, 2 * s->cube, 2 * s->cube}, out);
    uint32_t doublings = 0;
    while (doublings < SIZE_DOUBLINGS && (i >> doublings & 1)) {
        doublings++;
    }
    for (uint32_t a = 0; a < 3; a++) {
        out->half[a] = (out->half[a] << doublings) / 64;
    }
}

const scene_kind scene_outliers = {.name = "outliers",
                                   .summary = "swarm, with one body 1e9 m away and one 1e6 m wide",
                                   .describe = describe_outliers,
                                   .place = place_falling_body};

const scene_kind scene_towns = {.name = "towns",
                                .summary = "twelve dense towns on an empty map 32 km wide",
                                .describe = describe_towns,
                                .site_count = TOWN_COUNT};

const scene_kind scene_needles = {
    .name = "needles", .summary = "long, thin bodies on all axes", .describe = describe_needles};

const scene_kind scene_scales = {.name = "scales",
                                 .summary = "sizes over four orders of magnitude",
                                 .describe = describe_scales};
