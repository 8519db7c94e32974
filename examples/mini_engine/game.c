/* The entities, and all that passes between them and the world. */
#include "game.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Contacts are found this early, so the solver can stop a falling body before it sinks in. */
#define MARGIN 0.08f

void expect(bool condition, const char *claim) {
    if (!condition) {
        (void)fprintf(stderr, "mini_engine: expected that %s\n", claim);
        exit(1);
    }
}

void check(slc_result result) {
    if (slc_failed(result)) {
        char text[256];
        (void)fprintf(stderr, "mini_engine: %s\n", slc_result_format(result, text, sizeof text));
        exit(1);
    }
}

game game_create(uint32_t capacity, slc_jobs *jobs) {
    game g = {.entities = calloc(capacity, sizeof(entity)),
              .capacity = capacity,
              .solver = solver_create()};
    expect(g.entities && g.solver, "there is memory for the game");
    check(slc_world_create(&(slc_world_desc){.jobs = jobs, .margin = MARGIN}, &g.world));
    return g;
}

void game_destroy(game *g) {
    slc_world_destroy(g->world);
    solver_destroy(g->solver);
    free(g->entities);
}

entity *game_spawn(game *g, slc_body_desc desc) {
    expect(g->count < g->capacity, "there is room for another entity");
    entity *spawned = &g->entities[g->count];
    *spawned = (entity){.position = desc.position,
                        .rotation.w = 1,
                        .is_continuous = desc.flags & SLC_BODY_CONTINUOUS};
    if (desc.motion == SLC_MOTION_DYNAMIC) {
        slc_mass mass;
        check(slc_shape_get_mass(desc.shape, &mass));
        mat3 inertia;
        memcpy(inertia, mass.inertia, sizeof inertia);
        glm_mat3_inv(inertia, spawned->own_inverse_inertia.entries);
        spawned->inverse_mass = 1 / mass.volume;
        spawned->own_centre = mass.centre;
    }
    desc.user_data = g->count++;
    check(slc_body_add(g->world, &desc, &spawned->body));
    slc_shape_release(desc.shape);
    return spawned;
}

/* Sluice reads the poses straight from the entities. Those that did not move cost it nothing more.
 */
void game_step(game *g) {
    for (entity *e = g->entities; e < g->entities + g->count; e++) {
        e->ahead = scale(e->velocity, e->is_continuous ? STEP_SECONDS : 0);
    }
    slc_pose_batch poses = {.bodies = &g->entities->body,
                            .positions = &g->entities->position,
                            .rotations = &g->entities->rotation,
                            .displacements = &g->entities->ahead,
                            .count = g->count,
                            .body_stride = sizeof(entity),
                            .position_stride = sizeof(entity),
                            .rotation_stride = sizeof(entity),
                            .displacement_stride = sizeof(entity)};
    check(slc_bodies_stage_poses(g->world, &poses));
    check(slc_world_step(g->world));
    solver_step(g->solver, g->entities, g->count, slc_world_get_contacts(g->world));
}
