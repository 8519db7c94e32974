/* A little game on a mesh, for tests that play it twice and compare. Its bodies tremble and drift,
 * come and go, change, and are excluded, and it keeps sums in the contacts' warm starts. */
#ifndef SLUICE_TESTS_SUPPORT_SKIRMISH_H
#define SLUICE_TESTS_SUPPORT_SKIRMISH_H

#include "tests/support/scenes.h"

enum {
    SKIRMISH_SHAPES = 6,
    SKIRMISH_BODIES = 40
};

/* The shapes that its bodies take. The first is the ground. */
typedef struct skirmish_shapes {
    slc_shape *items[SKIRMISH_SHAPES];
} skirmish_shapes;

skirmish_shapes skirmish_shapes_create(void);
void skirmish_shapes_release(const skirmish_shapes *shapes);

/* All that the game knows besides its world. A copy is a save. */
typedef struct skirmish {
    const skirmish_shapes *shapes;
    slc_body ground, bodies[SKIRMISH_BODIES];
    slc_pose poses[SKIRMISH_BODIES];
    uint32_t tick;
} skirmish;

/* Adds the ground to a world. */
skirmish skirmish_begin(slc_world *world, const skirmish_shapes *shapes);

/* A tick is its writes, which `input` chooses, and then its step. That returns a hash of every byte
 * of the pairs, contacts and events, which owes nothing to slc_world_get_hash. */
void skirmish_write(skirmish *game, slc_world *world, uint64_t input);
uint64_t skirmish_step(skirmish *game, slc_world *world);

static inline uint64_t skirmish_tick(skirmish *game, slc_world *world, uint64_t input) {
    skirmish_write(game, world, input);
    return skirmish_step(game, world);
}

/* A listener for the bodies that ask for one, which counts steps in each manifold's value. */
void skirmish_listen(slc_world *world);

static inline uint64_t hash_of(slc_world *world, bool skip_static) {
    uint64_t hash = 0;
    assert_ok(slc_world_get_hash(world, &(slc_hash_desc){.skip_static = skip_static}, &hash));
    return hash;
}

#endif
