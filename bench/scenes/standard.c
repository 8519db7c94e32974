/* The five standard scenes. Their right answers are published, so no number here may change. */
#include "scenes/track.h"

static uint32_t one_floor(const scene *s) {
    (void)s;
    return 1;
}

static void describe_floor(const scene *s, track *out) {
    int32_t z = METRE * (int32_t)((s->desc.bodies + 999) / 1000);
    *out = (track){.axis = {{.origin = 102400}, {.origin = -1536}, {.origin = z}},
                   .half = {106496, 1024, z + 4096},
                   .layer = LAYER_STATIC};
}

/* Bodies fill a block 100 wide and 10 high, and as deep as it takes. */
static int32_t cell(uint32_t i, uint32_t axis) {
    return (int32_t)(axis == 0 ? i % 100 : axis == 1 ? i / 100 % 10 : i / 1000);
}

static void describe_grid(const scene *s, uint32_t i, uint32_t step, track *out) {
    (void)step;
    if (i == s->desc.bodies) {
        describe_floor(s, out);
        return;
    }
    *out = (track){
        .half = {512, 512, 512}, .layer = i % 2 ? LAYER_DEBRIS : LAYER_MOVING, .moves = true};
    for (uint32_t a = 0; a < 3; a++) {
        out->axis[a] = (track_axis){2048 * cell(i, a) - 768, 768, draw(s, i, a, -40, 40), 1536};
    }
}

static void describe_pile(const scene *s, uint32_t i, uint32_t step, track *out) {
    (void)step;
    if (i == s->desc.bodies) {
        describe_floor(s, out);
        return;
    }
    *out = (track){.half = {512, 512, 512}, .layer = LAYER_MOVING, .moves = true};
    for (uint32_t a = 0; a < 3; a++) {
        out->axis[a] = (track_axis){1040 * cell(i, a) - 32, draw(s, i, 3 + a, 0, 63),
                                    draw(s, i, a, -1, 1), 64};
    }
}

void describe_flyer(const scene *s, uint32_t i, const int32_t side[3], track *out) {
    *out = (track){.layer = LAYER_MOVING, .moves = true};
    for (uint32_t a = 0; a < 3; a++) {
        out->half[a] = draw(s, i, 6 + a, 256, 768);
        out->axis[a] =
            (track_axis){0, draw(s, i, 3 + a, 0, side[a]), draw(s, i, a, -100, 100), side[a]};
    }
}

void describe_swarm(const scene *s, uint32_t i, uint32_t step, track *out) {
    (void)step;
    describe_flyer(s, i, (int32_t[]){s->cube, s->cube, s->cube}, out);
}

static void place_at_random(const scene *s, uint32_t i, uint32_t step, int64_t centre[3]) {
    for (uint32_t a = 0; a < 3; a++) {
        centre[a] = draw(s, i, 16 + 3 * step + a, 0, s->cube);
    }
}

void describe_level(const scene *s, uint32_t i, uint32_t step, track *out) {
    (void)step;
    describe_flyer(s, i, (int32_t[]){s->flat, 16384, s->flat}, out);
    out->moves = i % 30 == 0;
    if (i % 6 == 0) {
        out->layer = i % 12 == 0 ? LAYER_MOVING : LAYER_DEBRIS;
        return;
    }
    out->layer = LAYER_STATIC;
    int32_t scale = i % 1000 == 1 ? 32 : i % 20 == 3 ? 4 : 1;
    for (uint32_t a = 0; a < 3; a++) {
        out->half[a] = scale * draw(s, i, 6 + a, 256, 1024);
    }
}

const scene_kind scene_grid = {.name = "grid",
                               .summary = "two intermingled classes, 2 m apart",
                               .describe = describe_grid,
                               .extra_bodies = one_floor};

const scene_kind scene_swarm = {
    .name = "swarm", .summary = "everything flying about", .describe = describe_swarm};

const scene_kind scene_pile = {.name = "pile",
                               .summary = "a dense, trembling heap",
                               .describe = describe_pile,
                               .extra_bodies = one_floor};

const scene_kind scene_level = {.name = "level",
                                .summary = "static geometry of uneven size, and a few moving props",
                                .describe = describe_level};

const scene_kind scene_teleport = {.name = "teleport",
                                   .summary = "every body somewhere new at every step",
                                   .describe = describe_swarm,
                                   .place = place_at_random,
                                   .teleports = true};
