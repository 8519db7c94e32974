/* sluice-bench netcode: what snapshots, hashes and sending cost, for a few bodies that move on a
 * floor of many static ones. */
#include "cli/fail.h"
#include "cli/output.h"
#include "commands/commands.h"
#include "harness/meter.h"
#include "harness/parcel.h"

#include <math.h>
#include <sluice/sluice.h>
#include <stdlib.h>

#define MOVERS 64u
#define TRANSFERS 4u

typedef struct arena {
    memory_meter meter;
    slc_world_desc desc;
    slc_world *world;
    slc_body movers[MOVERS];
    slc_position places[MOVERS];
} arena;

static slc_position place_on_floor(uint32_t index, uint32_t count, float height) {
    const uint32_t side = (uint32_t)sqrt(count) + 1, row = index / side;
    return (slc_position){(float)(index % side), height, (float)row};
}

static void populate(arena *a, uint32_t tiles) {
    slc_shape *box;
    require(slc_shape_create_box(&(slc_box_desc){.half_size = {0.5f, 0.5f, 0.5f}}, &box));
    slc_body_desc *descs = allocate(tiles, sizeof *descs);
    for (uint32_t i = 0; i < tiles; i++) {
        descs[i] = (slc_body_desc){box, place_on_floor(i, tiles, 0), .motion = SLC_MOTION_STATIC};
    }
    require(slc_bodies_add(a->world, descs, tiles, 0, NULL));
    for (uint32_t i = 0; i < MOVERS; i++) {
        a->places[i] = place_on_floor((uint32_t)((uint64_t)i * tiles / MOVERS), tiles, 0.99f);
        a->places[i].x += (slc_coordinate)0.3f;
        a->places[i].z += (slc_coordinate)0.3f;
        require(
            slc_body_add(a->world, &(slc_body_desc){box, .position = a->places[i]}, &a->movers[i]));
    }
    require(slc_world_step(a->world));
    slc_shape_release(box);
    free(descs);
}

static void step(const arena *a, slc_world *world, uint32_t tick) {
    slc_position places[MOVERS];
    for (uint32_t i = 0; i < MOVERS; i++) {
        places[i] = a->places[i];
        places[i].x += (slc_coordinate)((float)(tick % 16) * 0.01f);
    }
    require(
        slc_bodies_stage_poses(world, &(slc_pose_batch){a->movers, MOVERS, .positions = places}));
    require(slc_world_step(world));
}

static uint64_t hash_of(slc_world *world, bool skip_static) {
    uint64_t hash;
    require(slc_world_get_hash(world, &(slc_hash_desc){skip_static}, &hash));
    return hash;
}

/* Adds the time since `*start`, and starts again. */
static void lap(timing *times, double *start) {
    const double now = clock_ms();
    timing_add(times, now - *start);
    *start = clock_ms();
}

static void output_median(cJSON *object, const char *key, timing *times, double scale) {
    output_measure(object, key, timing_summarise(times, times->count).p50 * scale);
    timing_free(times);
}

/* ---- Rollback ---- */

static void shoot_each_mover(const arena *a, const slc_snapshot *snapshot) {
    for (uint32_t i = 0; i < MOVERS; i++) {
        slc_query ray = {.position = a->places[i], .direction = {0.01f, -1, 0.01f}, .length = 20};
        ray.position.y += 5;
        slc_query_result found = {0};
        require(snapshot ? slc_snapshot_query(snapshot, &ray, &found)
                         : slc_world_query(a->world, &ray, &found));
        if (!found.blocked || found.block.distance > 5) {
            fail(EXIT_RUN_FAILED, "a ray missed mover %u", i);
        }
    }
}

static void measure_rollback(arena *a, bool skip_static, uint32_t steps, cJSON *row) {
    timing saves = {0}, restores = {0}, repeats = {0}, hashes = {0}, past = {0}, present = {0};
    const slc_save_desc desc = {skip_static};
    slc_snapshot *snapshot = NULL, *another = NULL;
    for (uint32_t tick = 0; tick <= steps; tick++) {
        double start = clock_ms();
        require(slc_world_save_with(a->world, &desc, &snapshot));
        lap(&saves, &start);
        step(a, a->world, tick);
        start = clock_ms();
        const uint64_t hash = hash_of(a->world, skip_static);
        lap(&hashes, &start);
        require(slc_world_restore(a->world, snapshot));
        lap(&restores, &start);
        step(a, a->world, tick);
        lap(&repeats, &start);
        shoot_each_mover(a, snapshot);
        lap(&past, &start);
        shoot_each_mover(a, NULL);
        lap(&present, &start);
        if (hash_of(a->world, skip_static) != hash) {
            fail(EXIT_RUN_FAILED, "step %u gave other results after a restore", tick);
        }
    }
    /* The first new snapshot takes over the spare that a world keeps for saving into. */
    require(slc_world_save_with(a->world, &desc, &another));
    slc_snapshot *measured = NULL;
    const size_t before = a->meter.bytes;
    require(slc_world_save_with(a->world, &desc, &measured));
    cJSON_AddStringToObject(row, "kind", skip_static ? "skip_static" : "whole");
    output_count(row, "bytes", a->meter.bytes - before);
    output_median(row, "save_us", &saves, 1000);
    output_median(row, "restore_us", &restores, 1000);
    output_median(row, "step_us", &repeats, 1000);
    output_median(row, "hash_us", &hashes, 1000);
    output_median(row, "ray_us", &past, 1000.0 / MOVERS);
    output_median(row, "world_ray_us", &present, 1000.0 / MOVERS);
    slc_snapshot_destroy(snapshot);
    slc_snapshot_destroy(another);
    slc_snapshot_destroy(measured);
}

/* ---- Sending ---- */

static void measure_sending(const arena *a, cJSON *results) {
    timing writes = {0}, reads = {0};
    parcel sent = {0};
    for (uint32_t round = 0; round < TRANSFERS; round++) {
        slc_world *joiner;
        require(slc_world_create(&a->desc, &joiner));
        sent.size = 0;
        double start = clock_ms();
        require(slc_world_write(a->world, &(slc_writer){parcel_append, &sent}));
        lap(&writes, &start);
        require(slc_world_read(joiner, &(slc_load_desc){sent.bytes, .size = sent.size}));
        lap(&reads, &start);
        step(a, a->world, round);
        step(a, joiner, round);
        if (hash_of(joiner, false) != hash_of(a->world, false)) {
            fail(EXIT_RUN_FAILED, "the world that was read gave other results");
        }
        slc_world_destroy(joiner);
    }
    output_count(results, "written_bytes", sent.size);
    output_median(results, "write_ms", &writes, 1);
    output_median(results, "read_ms", &reads, 1);
    free(sent.bytes);
}

void command_netcode(const options *o) {
    arena a = {.desc.simd = o->driver.simd};
    a.desc.allocator = memory_allocator(&a.meter);
    require(slc_jobs_create(&(slc_jobs_desc){.thread_count = o->driver.threads}, &a.desc.jobs));
    require(slc_world_create(&a.desc, &a.world));
    populate(&a, o->scene.bodies);
    cJSON *results = output_create();
    output_count(results, "static_bodies", o->scene.bodies);
    output_count(results, "moving_bodies", MOVERS);
    output_count(results, "contacts", slc_world_get_contacts(a.world).count);
    output_machine(results, a.world, a.desc.jobs);
    measure_sending(&a, results);
    cJSON *snapshots = cJSON_AddArrayToObject(results, "snapshots");
    measure_rollback(&a, true, o->steps, output_row(snapshots));
    measure_rollback(&a, false, o->steps / 10 + 1, output_row(snapshots));
    output_finish(results, o);
    slc_world_destroy(a.world);
    slc_jobs_release(a.desc.jobs);
}
