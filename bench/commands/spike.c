/* sluice-bench spike: a world that once held a crowd of touching boxes, beside one that never did.
 */
#include "cli/fail.h"
#include "cli/output.h"
#include "commands/commands.h"
#include "harness/meter.h"

#include <stdlib.h>

#define SURVIVORS 100u
#define STEPS_AFTER 1000u
#define STEPS_COMPARED 200u

typedef struct metered_world {
    memory_meter meter;
    slc_world *world;
    slc_body *bodies;
    uint32_t movers;
    timing times;
} metered_world;

/* In layers of 100 by 100, each touching its neighbours in the row. */
static slc_position place_of(uint32_t index) {
    const uint32_t row = index / 100 % 100, layer = index / 10000;
    return (slc_position){(float)(index % 100) * 0.99f, (float)layer * 2, (float)row * 2};
}

static void fill(metered_world *w, slc_world_desc desc, slc_shape *shape, uint32_t count) {
    desc.allocator = memory_allocator(&w->meter);
    require(slc_world_create(&desc, &w->world));
    slc_body_desc *descs = allocate(count, sizeof *descs);
    for (uint32_t i = 0; i < count; i++) {
        descs[i] = (slc_body_desc){shape, .position = place_of(i)};
    }
    w->bodies = allocate(count, sizeof *w->bodies);
    w->movers = count < SURVIVORS ? count : SURVIVORS;
    require(slc_bodies_add(w->world, descs, count, 0, w->bodies));
    require(slc_world_step(w->world));
    free(descs);
}

static double step(metered_world *w, uint32_t tick) {
    slc_position places[SURVIVORS];
    for (uint32_t i = 0; i < w->movers; i++) {
        places[i] = place_of(i);
        places[i].y += (slc_coordinate)((float)((tick + i) % 2) * 0.002f);
    }
    const double start = clock_ms();
    require(slc_bodies_stage_poses(w->world,
                                   &(slc_pose_batch){w->bodies, w->movers, .positions = places}));
    require(slc_world_step(w->world));
    return clock_ms() - start;
}

static void close_world(metered_world *w) {
    slc_world_destroy(w->world);
    timing_free(&w->times);
    free(w->bodies);
}

static size_t bytes_of_two_balls(slc_world_desc desc) {
    slc_shape *ball;
    metered_world pair = {0};
    require(slc_shape_create_sphere(&(slc_sphere_desc){.radius = 0.5f}, &ball));
    fill(&pair, desc, ball, 2);
    for (uint32_t tick = 0; tick < 10; tick++) {
        (void)step(&pair, tick);
    }
    const size_t bytes = pair.meter.bytes;
    close_world(&pair);
    slc_shape_release(ball);
    return bytes;
}

/* The two take turns, so that both meet the same noise. */
static void live_on(metered_world *spiked, metered_world *fresh, cJSON *results) {
    size_t allocations = 0;
    uint32_t returned_at = 0;
    double return_ms = 0;
    for (uint32_t tick = 1; tick <= STEPS_AFTER; tick++) {
        const size_t bytes = spiked->meter.bytes;
        const double spiked_ms = step(spiked, tick), fresh_ms = step(fresh, tick);
        if (spiked->meter.bytes < bytes / 2) {
            returned_at = tick;
            return_ms = spiked_ms;
        }
        if (tick > STEPS_AFTER - STEPS_COMPARED) {
            timing_add(&spiked->times, spiked_ms);
            timing_add(&fresh->times, fresh_ms);
        } else {
            allocations = spiked->meter.allocations;
        }
    }
    output_count(results, "peak_bytes", spiked->meter.peak_bytes);
    output_count(results, "returned_at", returned_at);
    output_measure(results, "returning_ms", return_ms);
    output_count(results, "bytes_after", spiked->meter.bytes);
    output_count(results, "fresh_bytes", fresh->meter.bytes);
    output_measure(results, "step_us_after",
                   timing_summarise(&spiked->times, STEPS_COMPARED).p50 * 1e3);
    output_measure(results, "fresh_step_us",
                   timing_summarise(&fresh->times, STEPS_COMPARED).p50 * 1e3);
    output_count(results, "allocations", spiked->meter.allocations - allocations);
}

/* Keeps every `stride`th body, and so slots all through the crowd's unless that is 1. */
static void thin_out(metered_world *w, uint32_t count, uint32_t stride) {
    slc_body *gone = allocate(count, sizeof *gone);
    uint32_t kept = 0, removed = 0;
    for (uint32_t i = 0; i < count; i++) {
        const bool stays = i % stride == 0 && kept < w->movers;
        *(stays ? &w->bodies[kept++] : &gone[removed++]) = w->bodies[i];
    }
    require(slc_bodies_remove(w->world, gone, removed, 0));
    free(gone);
}

void command_spike(const options *o) {
    const uint32_t count = o->scene.bodies;
    slc_world_desc desc = {.simd = o->driver.simd};
    require(slc_jobs_create(&(slc_jobs_desc){.thread_count = o->driver.threads}, &desc.jobs));
    slc_shape *box;
    require(slc_shape_create_box(&(slc_box_desc){.half_size = {0.5f, 0.5f, 0.5f}}, &box));
    cJSON *results = output_create();
    output_count(results, "bodies", count);
    output_count(results, "two_balls_bytes", bytes_of_two_balls(desc));
    cJSON *runs = cJSON_AddArrayToObject(results, "runs");
    for (uint32_t is_scattered = 0; is_scattered < 2; is_scattered++) {
        metered_world spiked = {0}, fresh = {0};
        fill(&spiked, desc, box, count);
        fill(&fresh, desc, box, spiked.movers);
        if (!is_scattered) {
            output_machine(results, spiked.world, desc.jobs);
        }
        cJSON *row = output_row(runs);
        cJSON_AddStringToObject(row, "survivors", is_scattered ? "scattered" : "oldest");
        thin_out(&spiked, count, is_scattered ? count / spiked.movers : 1);
        live_on(&spiked, &fresh, row);
        close_world(&spiked);
        close_world(&fresh);
    }
    output_finish(results, o);
    slc_shape_release(box);
    slc_jobs_release(desc.jobs);
}
