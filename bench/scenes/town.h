/* A town for characters to walk: a rolling mesh, and on it lots with kerbs, houses, stairs, ramps,
 * crates, rocks and posts. */
#ifndef BENCH_SCENES_TOWN_H
#define BENCH_SCENES_TOWN_H

#include <sluice/body.h>

#define TOWN_FRAME_SECONDS (1.0f / 60)
#define TOWN_GRAVITY 9.81f
#define TOWN_STEP_HEIGHT 0.35f
#define TOWN_MAX_SLOPE 0.7853982f

typedef struct town {
    uint64_t seed;
    uint32_t lots_a_side;
    slc_body_desc *bodies; /* all static; each holds a reference to its shape */
    uint32_t body_count;
    slc_shape *capsule; /* every walker's */
} town;

/* What a player asks for in one frame. It does not depend on where the walker is. */
typedef struct town_input {
    float velocity_x, velocity_z;
    float jump; /* the speed with which to leave the ground, or zero */
} town_input;

/* With a lot for every ten walkers. */
town town_create(uint32_t walker_count, uint64_t seed);
void town_destroy(town *place);

/* In the air, above the roofs. */
slc_position town_get_start(const town *place, uint32_t walker);
town_input town_get_input(const town *place, uint32_t walker, uint32_t step);

/* A walker's velocity along y for a frame, given the last. */
static inline float town_next_rise(float rise, bool grounded, town_input input) {
    return (grounded ? input.jump : rise) - TOWN_GRAVITY * TOWN_FRAME_SECONDS;
}

#endif
