/* A small rigid-body engine. It owns the entities, gravity and the solver; Sluice finds the
 * contacts and moves the player. */
#ifndef MINI_ENGINE_GAME_H
#define MINI_ENGINE_GAME_H

#include "vector.h"

#include <sluice/sluice.h>

#define STEP_SECONDS (1.0f / 60)
#define GRAVITY 9.81f

/* `position` is that of the shape's origin, and `velocity` that of its centre of mass. */
typedef struct entity {
    slc_body body;
    slc_position position;
    slc_quat rotation;
    vec velocity, spin;
    vec moved, turned; /* since the contacts were found */
    bool is_continuous;
    vec ahead; /* its way in the coming step, if it is continuous */

    /* These are zero unless it is dynamic. */
    float inverse_mass;
    vec own_centre; /* in the shape's axes, like the next */
    tensor own_inverse_inertia;
    vec centre; /* the same two in the world's axes, for one step */
    tensor inverse_inertia;
} entity;

typedef struct solver solver;

/* A body's user data is the index of its entity. */
typedef struct game {
    slc_world *world;
    entity *entities;
    uint32_t count, capacity;
    solver *solver;
} game;

/* These print what went wrong, and end the program. */
void check(slc_result result);
void expect(bool condition, const char *claim);

game game_create(uint32_t capacity, slc_jobs *jobs);
void game_destroy(game *g);

/* Takes over the caller's reference to the shape. The entity never moves in memory. */
entity *game_spawn(game *g, slc_body_desc desc);

void game_step(game *g);

typedef struct player {
    entity *self;
    slc_character_desc desc;
    vec velocity;
} player;

player player_spawn(game *g, slc_position position);

/* Call it once after each game_step. `walk` is a level velocity. */
void player_step(game *g, player *hero, vec walk);

solver *solver_create(void);
void solver_destroy(solver *s);

/* Advances the entities by one step, under gravity and these contacts. */
void solver_step(solver *s, entity *entities, uint32_t count, slc_contact_list contacts);

/* Writes a PPM picture of the world. */
void write_picture(const slc_world *world, slc_position eye, slc_position target, const char *path);

#endif
