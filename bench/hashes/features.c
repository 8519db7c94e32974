/* Random numbers are drawn one to a statement, since C leaves the order of arguments open. */
#include "hashes/features.h"

#include "cli/fail.h"
#include "harness/parcel.h"
#include "scenes/assortment.h"

#include <inttypes.h>
#include <math.h>
#include <sluice/sluice.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SHAPES = ASSORTED_SHAPES,
    SOLIDS = ASSORTED_MOVERS,
    GROUNDS = SHAPES - SOLIDS,
    CONVEX_SOLIDS = 11, /* the first ones */
    BODIES = 500,
    STEPS = 6,
    TRIALS = 400
};

/* With doubles, the world lies where floats could not hold it. */
#define HOME ((slc_coordinate)(sizeof(slc_coordinate) == 8 ? 3e7 : 0))

typedef struct yard {
    uint64_t random, hash;
    uint32_t results;
    slc_shape *shapes[SHAPES];
    slc_world *world;
} yard;

#define ABSORB(y, value) absorb(&(slc_bytes){&(value), sizeof(value)}, y)

static bool absorb(const slc_bytes *bytes, void *context) {
    yard *y = context;
    for (size_t i = 0; i < bytes->size; i++) {
        y->hash = (y->hash ^ ((const uint8_t *)bytes->data)[i]) * 0x100000001B3u + 1;
    }
    return true;
}

static void report(yard *y, const char *feature) {
    if (y->results == 0) {
        fail(EXIT_RUN_FAILED, "%s gave nothing to hash", feature);
    }
    printf("%s: %" PRIu32 " results, %016" PRIx64 "\n", feature, y->results, y->hash);
    y->hash = y->results = 0;
}

/* From -reach to reach. */
static float any(yard *y, float reach) {
    y->random = y->random * 6364136223846793005u + 1442695040888963407u;
    return reach * ((float)(y->random >> 40) / 8388608.0f - 1);
}

static slc_vec3 any_vector(yard *y, float reach) {
    const float a = any(y, reach);
    const float b = any(y, reach);
    return (slc_vec3){a, b, any(y, reach)};
}

static slc_quat any_rotation(yard *y) {
    const slc_vec3 v = any_vector(y, 1);
    const float length = sqrtf(v.x * v.x + v.y * v.y + v.z * v.z + 0.25f);
    return (slc_quat){v.x / length, v.y / length, v.z / length, 0.5f / length};
}

static slc_position moved(slc_position from, slc_vec3 by) {
    return (slc_position){from.x + by.x, from.y + by.y, from.z + by.z};
}

/* The grounds lie side by side along z, and the plane cuts through their dips. */
static slc_position any_place(yard *y, float height) {
    const slc_vec3 v = any_vector(y, 1);
    return moved((slc_position){HOME, 0, 0}, (slc_vec3){7 + 3 * v.x, height + 0.3f * v.y,
                                                        GROUNDS * GROUND_SIZE * (1 + v.z) / 2});
}

static void add_grounds(yard *y) {
    for (uint32_t i = 0; i < GROUNDS; i++) {
        const slc_position at = {HOME, i == 0 ? -0.15f : 0, (slc_coordinate)(i * GROUND_SIZE)};
        require(slc_body_add(
            y->world, &(slc_body_desc){y->shapes[SOLIDS + i], at, .motion = SLC_MOTION_STATIC},
            NULL));
    }
}

static void absorb_triangle(const slc_triangle *triangle, void *context) {
    yard *y = context;
    ABSORB(y, *triangle);
    y->results++;
}

static void hash_shapes(yard *y) {
    for (; y->results < SHAPES; y->results++) {
        require(slc_shape_save(y->shapes[y->results], &(slc_writer){absorb, y}));
    }
    report(y, "cooked shapes");
    for (; y->results < SOLIDS; y->results++) {
        slc_mass mass;
        require(slc_shape_get_mass(y->shapes[y->results], &mass));
        ABSORB(y, mass);
    }
    report(y, "mass");
    for (uint32_t i = 0; i < SHAPES; i++) {
        require(slc_shape_tessellate(y->shapes[i],
                                     &(slc_tessellation_desc){absorb_triangle, .context = y}));
    }
    report(y, "triangles");
}

/* The steps are alternately too small to make contacts afresh, and too large to reuse them. */
static void hash_contacts(yard *y) {
    slc_body bodies[BODIES];
    slc_position places[BODIES];
    for (uint32_t i = 0; i < BODIES; i++) {
        places[i] = any_place(y, 0.4f);
        const slc_body_desc desc = {y->shapes[i % SOLIDS], places[i], .rotation = any_rotation(y)};
        require(slc_body_add(y->world, &desc, &bodies[i]));
    }
    for (uint32_t step = 0; step < STEPS; step++) {
        for (uint32_t i = 0; i < BODIES; i++) {
            places[i] = moved(places[i], any_vector(y, step % 2 ? 1e-4f : 0.05f));
        }
        require(slc_bodies_stage_poses(y->world,
                                       &(slc_pose_batch){bodies, BODIES, .positions = places}));
        require(slc_world_step(y->world));
        uint64_t hash;
        require(slc_world_get_hash(y->world, NULL, &hash));
        ABSORB(y, hash);
        y->results += slc_world_get_contacts(y->world).count;
    }
    report(y, "contacts");
}

static void hash_queries(yard *y, slc_query_kind kind, const char *feature) {
    for (uint32_t i = 0; i < TRIALS; i++) {
        slc_query query = {kind, SLC_QUERY_MODE_CLOSEST, .length = 20,
                           .position = any_place(y, kind == SLC_QUERY_COLLIDE ? 0.4f : 3)};
        query.direction = any_vector(y, 1);
        query.direction.y = -1;
        query.shape = kind == SLC_QUERY_RAY ? NULL : y->shapes[i % SOLIDS];
        query.rotation = any_rotation(y);
        slc_query_result found = {0};
        require(slc_world_query(y->world, &query, &found));
        ABSORB(y, found.block.body);
        ABSORB(y, found.block.triangle);
        ABSORB(y, found.block.distance);
        ABSORB(y, found.block.position);
        ABSORB(y, found.block.normal);
        y->results += found.blocked;
    }
    report(y, feature);
}

static void hash_impacts(yard *y) {
    for (uint32_t i = 0; i < SOLIDS * SHAPES; i++) {
        slc_shape_test test = {SLC_TEST_TIME_OF_IMPACT, y->shapes[i % SOLIDS],
                               y->shapes[i / SOLIDS], .displacement_a = {0, -4, 0}};
        test.pose_a = (slc_pose){{0.3f, 3, 0.2f}, any_rotation(y)};
        test.turn_a = any_vector(y, 2);
        slc_shape_test_result found;
        require(slc_shapes_test(&test, &found));
        ABSORB(y, found.time);
        ABSORB(y, found.on_a);
        ABSORB(y, found.normal);
        y->results += found.found;
    }
    report(y, "times of impact");
}

static void hash_characters(yard *y) {
    slc_character_desc walker = {0};
    for (uint32_t i = 0; i < TRIALS; i++) {
        if (i % 20 == 0) {
            walker = (slc_character_desc){y->shapes[i / 20 % CONVEX_SOLIDS],
                                          .position = any_place(y, 1.5f)};
        }
        walker.displacement = any_vector(y, 0.4f);
        walker.displacement.y = -0.2f;
        slc_character_result result;
        require(slc_character_move(y->world, &walker, &result));
        slc_character_continue(&walker, &result);
        ABSORB(y, result.position);
        ABSORB(y, result.ground_normal);
        y->results += result.grounded;
    }
    report(y, "characters");
}

/* Moves every other body so little that its contacts are reused. */
static uint64_t go_on(slc_world *world) {
    slc_body bodies[GROUNDS + BODIES];
    (void)slc_world_get_bodies(world, bodies, GROUNDS + BODIES);
    for (uint32_t i = GROUNDS; i < GROUNDS + BODIES; i += 2) {
        slc_body_desc now;
        require(slc_body_get(world, bodies[i], &now));
        const slc_pose pose = {moved(now.position, (slc_vec3){1e-4f, 0, 0}), now.rotation};
        require(slc_body_set_pose(world, bodies[i], &pose));
    }
    uint64_t hash;
    require(slc_world_step(world));
    require(slc_world_get_hash(world, NULL, &hash));
    return hash;
}

/* Where two platforms write the same bytes, and go on alike from them, each can read the other's.
 */
static void hash_written_world(yard *y) {
    parcel sent = {0};
    slc_world *joiner;
    require(slc_world_write(y->world, &(slc_writer){parcel_append, &sent}));
    require(slc_world_create(NULL, &joiner));
    require(slc_world_read(joiner, &(slc_load_desc){sent.bytes, .size = sent.size}));
    const uint64_t hash = go_on(joiner);
    if (hash != go_on(y->world)) {
        fail(EXIT_RUN_FAILED, "a world that was read differs from the one that was written");
    }
    absorb(&(slc_bytes){sent.bytes, sent.size}, y);
    ABSORB(y, hash);
    y->results = slc_world_get_contacts(joiner).count;
    report(y, "a written world");
    slc_world_destroy(joiner);
    free(sent.bytes);
}

void print_feature_hashes(uint32_t threads) {
    yard y = {0};
    slc_jobs *jobs;
    require(slc_jobs_create(&(slc_jobs_desc){.thread_count = threads}, &jobs));
    require(slc_world_create(&(slc_world_desc){.jobs = jobs}, &y.world));
    palette *shapes = palette_create((slc_allocator){0});
    assortment_create(shapes, y.shapes);
    add_grounds(&y);
    hash_shapes(&y);
    hash_contacts(&y);
    hash_queries(&y, SLC_QUERY_RAY, "rays");
    hash_queries(&y, SLC_QUERY_SWEEP, "sweeps");
    hash_queries(&y, SLC_QUERY_COLLIDE, "collide");
    hash_impacts(&y);
    hash_characters(&y);
    hash_written_world(&y);
    slc_world_destroy(y.world);
    palette_destroy(shapes);
    slc_jobs_release(jobs);
}
