/* Feeds a scene's frames to a driver. */
#include "harness/play.h"

play play_start(const scene_desc *what, const driver_desc *how, slc_allocator allocator) {
    play p = {.scene = scene_create(what, allocator)};
    p.frame = scene_frame(p.scene, 0);
    p.driver = driver_create(how, p.frame, allocator);
    scene_attach(p.scene, p.driver->world);
    return p;
}

void play_end(play *p) {
    driver_destroy(p->driver);
    scene_destroy(p->scene);
}

double play_step(play *p) {
    p->frame = scene_frame(p->scene, p->steps++);
    return driver_step(p->driver, p->frame);
}
