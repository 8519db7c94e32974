/* What scenes are made of. Lengths are integers in units of 1/1024 m, so the floats are exact. */
#ifndef BENCH_SCENES_TRACK_H
#define BENCH_SCENES_TRACK_H

#include "harness/hash.h"
#include "scenes/scene.h"

#define METRE 1024

/* On one axis a centre is at origin + bounce(start + step * speed, span). */
typedef struct track_axis {
    int32_t origin, start, speed, span;
} track_axis;

struct track {
    track_axis axis[3];
    int32_t half[3];
    uint8_t layer;
    bool moves;
    bool upright; /* never rotated, even with mixed shapes */
};

typedef struct palette palette;

struct scene {
    scene_desc desc;
    slc_allocator allocator;
    int32_t cube; /* the side of a cube with 4 cubic metres a body */
    int32_t flat; /* the side of a square with 16 square metres a body */
    track *tracks;
    palette *palette;
    slc_group_table *group_table;
    frame frame;
};

/* Body i's k-th random number, from `low` to `high` inclusive. */
static inline int32_t draw_seeded(uint64_t seed, uint32_t i, uint32_t k, int32_t low,
                                  int32_t high) {
    uint64_t random = mix((seed << 56) + ((uint64_t)k << 32) + i);
    return (int32_t)(low + (int64_t)(random % (uint64_t)((int64_t)high - low + 1)));
}

static inline int32_t draw(const scene *s, uint32_t i, uint32_t k, int32_t low, int32_t high) {
    return draw_seeded(s->desc.seed, i, k, low, high);
}

/* Goes back and forth between 0 and `span`. */
static inline int32_t bounce(int32_t x, int32_t span) {
    if (span == 0) {
        return 0;
    }
    int32_t m = x % (2 * span);
    m = m < 0 ? m + 2 * span : m;
    return m <= span ? m : 2 * span - m;
}

static inline float to_metres(int64_t units) {
    return (float)units / METRE;
}

/* The least r whose `power` is at least `value`. */
int32_t least_root(uint64_t value, uint32_t power);

/* A prop of about a metre that flies about in a box from the origin to `side`. */
void describe_flyer(const scene *s, uint32_t i, const int32_t side[3], track *out);
void describe_swarm(const scene *s, uint32_t i, uint32_t step, track *out);
void describe_level(const scene *s, uint32_t i, uint32_t step, track *out);

extern const scene_kind scene_grid, scene_swarm, scene_pile, scene_level, scene_teleport;
extern const scene_kind scene_churn, scene_stream, scene_idle, scene_rubble;
extern const scene_kind scene_outliers, scene_towns, scene_needles, scene_scales;

#endif
