/* A host's side of a character, and the scenery that the tests share. */
#ifndef SLUICE_TESTS_ENGINE_CHARACTER_FIXTURE_H
#define SLUICE_TESTS_ENGINE_CHARACTER_FIXTURE_H

#include "base/position.h"
#include "tests/support/composite_fixtures.h"
#include "tests/support/scenes.h"

#define FRAME_SECONDS (1.0f / 60)
#define GRAVITY 9.81f
#define SKIN SLC_DEFAULT_CHARACTER_SKIN
#define DEGREES 0.017453293f

/* Each is 0.8 wide and 1.8 tall, but for the ball. */
typedef enum figure_kind {
    FIGURE_CAPSULE,
    FIGURE_BOX,
    FIGURE_PRISM, /* a hull of eight sides */
    FIGURE_BALL,
    FIGURE_CYLINDER,
    FIGURE_COUNT
} figure_kind;

typedef struct walker {
    slc_world *world;
    slc_shape *shape;
    float half_height;
    slc_character_desc desc;
    slc_character_result last;
    float rise; /* its velocity along `up` */
} walker;

/* With its feet at `feet`, and a step height of 0.3. It takes over the world. */
walker walker_create(slc_world *world, figure_kind kind, slc_vec3 feet);
void walker_destroy(walker *hero);

/* One frame under gravity, at a velocity across `up`. Returns how far it went. */
slc_vec3 walker_step(walker *hero, slc_vec3 velocity);
void walker_run(walker *hero, slc_vec3 velocity, uint32_t frames);

/* Where the ground is that it would rest flat on, for an `up` of +y. */
slc_vec3 walker_feet(const walker *hero);

static inline slc_position place_at(slc_vec3 offset) {
    return position_add((slc_position){0}, offset);
}

/* A box, as the tests place them. */
typedef struct brick {
    slc_vec3 centre, half_size;
    slc_quat rotation;
} brick;

static inline brick brick_between(slc_vec3 low, slc_vec3 high) {
    return (brick){.centre = v3_scale(v3_add(low, high), 0.5f),
                   .half_size = v3_scale(v3_sub(high, low), 0.5f)};
}

/* The ways that a level's boxes come to a world. */
typedef enum build_kind {
    BUILD_BOXES,
    BUILD_HULLS,
    BUILD_COMPOUND,
    BUILD_MESH,
    BUILD_COUNT
} build_kind;

/* As static bodies, in the frame of `pose`. Returns the last of them. */
slc_body add_bricks(slc_world *world, build_kind kind, const brick *bricks, uint32_t count,
                    slc_pose pose);

/* A world of those bricks, and a floor at y = 0 that is made in the same way. */
slc_world *world_of(build_kind kind, const brick *bricks, uint32_t count);

/* A slab whose top rises along +x from the origin, by this angle. */
brick ramp_of(float radians, float length);

#define FOR_EACH_FIGURE_AND_BUILD(figure, build)                                                   \
    for (figure_kind figure = 0; (figure) < FIGURE_COUNT; (figure)++)                              \
        for (build_kind build = 0; (build) < BUILD_COUNT; (build)++)

#endif
