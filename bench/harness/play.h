/* A scene and the world that it is played on. */
#ifndef BENCH_HARNESS_PLAY_H
#define BENCH_HARNESS_PLAY_H

#include "harness/driver.h"
#include "scenes/scene.h"

typedef struct play {
    scene *scene;
    driver *driver;
    const frame *frame; /* the last one stepped; before that, the first */
    uint32_t steps;
} play;

/* The world is empty until the first step. */
play play_start(const scene_desc *what, const driver_desc *how, slc_allocator allocator);
void play_end(play *p);

/* Returns the step's time in milliseconds. */
double play_step(play *p);

#endif
