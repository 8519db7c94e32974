/* Random levels, and a random walk over one that checks every frame against plain queries. */
#ifndef SLUICE_TESTS_ENGINE_CHARACTER_LEVELS_H
#define SLUICE_TESTS_ENGINE_CHARACTER_LEVELS_H

#include "tests/engine/character/fixture.h"

#define LEVEL_PLATFORMS 3u

typedef struct platform {
    slc_body body;
    slc_vec3 centre, swing;
    float turn_rate;
} platform;

typedef struct level {
    slc_world *world;
    slc_pose frame; /* all else here is in it, with y up */
    aabb yard;      /* where a character starts, and which it must never leave if it `is_sealed` */
    bool is_sealed;
    platform platforms[LEVEL_PLATFORMS];
    uint32_t platform_count;
} level;

/* A sealed yard with thin walls, full of stairs, ramps, rocks and platforms. */
level level_create(rng *random);

/* Puts the platforms where they are in a frame. */
void level_animate(const level *place, uint32_t frame);

typedef struct roam_counts {
    uint32_t grounded, idle, free, blocked, carried, sliding, crushed;
} roam_counts;

/* Walks, runs, jumps and idles, and counts the frames of each sort. It takes over the world. */
void roam(const level *place, uint32_t seed, uint32_t frames, roam_counts *counts);

#endif
