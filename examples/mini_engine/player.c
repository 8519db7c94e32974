/* The player: a character that Sluice moves, and that pushes the solver's bodies. */
#include "game.h"

#define MASS 1.0f /* in the solver's units, where a cubic metre weighs 1 */

player player_spawn(game *g, slc_position position) {
    slc_shape *capsule;
    check(slc_shape_create_capsule(&(slc_capsule_desc){.radius = 0.3f, .half_height = 0.6f},
                                   &capsule));
    /* Its body lets other things bounce off it, and keeps its shape alive. */
    entity *self = game_spawn(g, (slc_body_desc){.shape = capsule,
                                                 .position = position,
                                                 .motion = SLC_MOTION_KINEMATIC,
                                                 .flags = SLC_BODY_CHARACTER});
    return (player){self, .desc = {.shape = capsule, .position = position, .body = self->body}};
}

/* Gives what it walks into a share of its own speed, as a collision of the two masses would. */
static void push(const player *hero, entity *other, const slc_hit *hit) {
    const vec away = scale(hit->normal, -1);
    const float closing = dot(sub(hero->velocity, other->velocity), away);
    if (other->inverse_mass > 0 && closing > 0) {
        const float impulse = closing / (1 / MASS + other->inverse_mass);
        other->velocity = add(other->velocity, scale(away, impulse * other->inverse_mass));
    }
}

void player_step(game *g, player *hero, vec walk) {
    hero->velocity = (vec){walk.x, hero->velocity.y - GRAVITY * STEP_SECONDS, walk.z};
    slc_hit hits[8];
    slc_character_desc desc = hero->desc;
    desc.displacement = scale(hero->velocity, STEP_SECONDS);
    desc.hits = hits;
    desc.hit_capacity = 8;
    slc_character_result moved;
    check(slc_character_move(g->world, &desc, &moved));
    for (uint32_t i = 0; i < moved.hit_count; i++) {
        push(hero, &g->entities[hits[i].user_data], &hits[i]);
    }
    slc_character_continue(&hero->desc, &moved);
    hero->self->position = moved.position;
    if (moved.grounded || moved.hit_ceiling) {
        hero->velocity.y = 0;
    }
}
