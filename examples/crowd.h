/* A scene for the scheduler examples. It compiles as C and as C++. */
#ifndef CROWD_H
#define CROWD_H

#include <sluice/sluice.h>

#include <string.h>

/* A chain of boxes, each of which overlaps the next. */
#define CROWD_SIZE 20000u

/* Null if anything fails. */
static inline slc_world *crowd_create(slc_jobs *jobs) {
    slc_world_desc desc;
    slc_body_desc body;
    memset(&desc, 0, sizeof desc);
    memset(&body, 0, sizeof body);
    desc.jobs = jobs;
    slc_world *world = NULL;
    slc_result result = slc_world_create(&desc, &world);
    for (uint32_t i = 0; i < CROWD_SIZE && !slc_failed(result); i++) {
        body.bounds.min.x = (float)i;
        body.bounds.max.x = (float)i + 1.5f;
        result = slc_body_add(world, &body, NULL);
    }
    if (slc_failed(result)) {
        slc_world_destroy(world);
        return NULL;
    }
    return world;
}

/* Destroys the world, and gives the program's exit status. */
static inline int crowd_finish(slc_world *world, slc_result stepped) {
    bool right = !slc_failed(stepped) && slc_world_get_pairs(world).count == CROWD_SIZE - 1;
    slc_world_destroy(world);
    return right ? 0 : 1;
}

#endif
