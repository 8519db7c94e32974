/* Sluice's side of every benchmark: a world that is fed frames through the public API. */
#ifndef BENCH_HARNESS_DRIVER_H
#define BENCH_HARNESS_DRIVER_H

#include "harness/frame.h"

#include <sluice/world.h>

typedef enum route {
    ROUTE_TABLE,
    ROUTE_MASK,
    ROUTE_CUSTOM,
    ROUTE_NONE /* the default rules, with every body in their one layer */
} route;

typedef struct driver_desc {
    uint32_t threads; /* zero is the number of cores */
    slc_simd simd;
    route route;
    bool shared_trees;
    float margin, contact_tolerance;
} driver_desc;

typedef struct driver {
    route route;
    slc_rules *rules;
    slc_jobs *jobs;
    slc_world *world;
    slc_body *handles; /* by scene index */
    double write_ms;   /* the part of the last step's time that went before slc_world_step */

    /* The next step's input, packed as a host would have it. */
    const frame *frame;
    slc_body *moved_handles, *renewed_handles;
    slc_bounds *moved_bounds;
    slc_pose *moved_poses;
    slc_body_desc *descs;
    uint32_t desc_capacity;
    slc_result staged[SLC_MAX_TASKS];
} driver;

extern const char *const layer_names[LAYER_COUNT];

/* The scenes' layers, as the route spells them. */
slc_layer driver_layer(route by, uint32_t layer);

/* An empty world for the bodies of `first`. A body's user data will be its scene index. */
driver *driver_create(const driver_desc *desc, const frame *first, slc_allocator allocator);
void driver_destroy(driver *d);

/* Adds, removes, stages and steps, and returns how many milliseconds that took. */
double driver_step(driver *d, const frame *f);

#endif
