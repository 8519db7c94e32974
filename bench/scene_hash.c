/* sluice-scene-hash: prints the hashes of small runs of every scene, which must be the same on
 * every platform. It needs nothing but the library, so that it can be cross-built. */
#include "cli/fail.h"
#include "harness/play.h"
#include "harness/tally.h"
#include "scenes/assortment.h"

#include <inttypes.h>
#include <sluice/sluice.h>
#include <stdio.h>
#include <string.h>

enum {
    BODIES = 2000,
    STEPS = 20,
    STEPS_WITH_SHAPES = 4,
    ASSORTED_BODIES = 8 * ASSORTED_MOVERS
};

static void print_hashes(const scene_kind *kind, shape_set shapes, uint32_t threads) {
    scene_desc what = {.kind = kind, .bodies = BODIES, .shapes = shapes};
    play p = play_start(&what, &(driver_desc){.threads = threads}, (slc_allocator){0});
    tally t = {0};
    while (p.steps < (shapes == SHAPES_NONE ? STEPS : STEPS_WITH_SHAPES)) {
        play_step(&p);
        tally_step(&t, p.driver->world);
    }
    printf("%s %s: pairs %" PRIu64 " %016" PRIx64 ", contacts %" PRIu64 ", order %016" PRIx64 "\n",
           kind->name, shape_set_names[shapes], t.pairs.count, t.pairs.hash, t.contacts,
           t.order_hash);
    tally_free(&t);
    play_end(&p);
}

/* ---- Every kind of shape ---- */

static bool hash_bytes(const slc_bytes *bytes, void *context) {
    uint64_t *hash = context;
    for (size_t i = 0; i < bytes->size; i++) {
        *hash = mix(*hash + ((const uint8_t *)bytes->data)[i]);
    }
    return true;
}

static void hash_triangle(const slc_triangle *triangle, void *context) {
    hash_bytes(&(slc_bytes){triangle, sizeof *triangle}, context);
}

/* Somewhere in a crowded heap on the ground, and a few millimetres on at each step. */
static slc_pose assorted_pose(uint32_t body, uint32_t step) {
    static const slc_quat turns[4] = {{0, 0, 0, 1},
                                      {0.5f, 0.5f, 0.5f, 0.5f},
                                      {0.2f, 0.4f, 0.4f, 0.8f},
                                      {0.7f, -0.1f, 0.5f, 0.5f}};
    const uint64_t bits = mix(body);
    const uint32_t x = (uint32_t)(bits % 8192) + step * (body % 5),
                   y = (uint32_t)(bits >> 16) % 1024, z = (uint32_t)(bits >> 32) % 8192;
    return (slc_pose){{6 + (float)x / 1024, (float)y / 1024, 6 + (float)z / 1024},
                      turns[bits >> 62]};
}

static void hash_queries(const slc_world *world, slc_shape *const *shapes, uint64_t *hash) {
    for (uint32_t i = 0; i < 2 * ASSORTED_BODIES; i++) {
        const slc_pose pose = assorted_pose(ASSORTED_BODIES + i, 0);
        slc_query query = {.position = pose.position, .direction = {0.1f, -1, 0.2f}, .length = 9};
        query.position.y += 4;
        if (i % 2) {
            query.kind = SLC_QUERY_SWEEP;
            query.shape = shapes[i % ASSORTED_MOVERS];
            query.rotation = pose.rotation;
        }
        slc_query_result found = {0};
        require(slc_world_query(world, &query, &found));
        hash_bytes(&(slc_bytes){&found.block.distance, sizeof(float)}, hash);
        hash_bytes(&(slc_bytes){&found.block.normal, sizeof(slc_vec3)}, hash);
    }
}

/* The same heap on each ground in turn. */
static void print_assortment(void) {
    palette *p = palette_create((slc_allocator){0});
    slc_shape *shapes[ASSORTED_SHAPES];
    assortment_create(p, shapes);
    uint64_t cooked = 0, measures = 0, queries = 0;
    for (uint32_t i = 0; i < ASSORTED_SHAPES; i++) {
        require(slc_shape_save(shapes[i], &(slc_writer){hash_bytes, &cooked}));
        require(slc_shape_tessellate(
            shapes[i], &(slc_tessellation_desc){hash_triangle, .context = &measures}));
    }
    slc_world *world;
    slc_body ground, bodies[ASSORTED_BODIES];
    require(slc_world_create(NULL, &world));
    require(slc_body_add(world, &(slc_body_desc){.shape = shapes[0], .motion = SLC_MOTION_STATIC},
                         &ground));
    for (uint32_t i = 0; i < ASSORTED_BODIES; i++) {
        const slc_body_desc desc = {.shape = shapes[i % ASSORTED_MOVERS], .user_data = 1 + i};
        slc_mass mass;
        require(slc_shape_get_mass(desc.shape, &mass));
        hash_bytes(&(slc_bytes){&mass, sizeof mass}, &measures);
        require(slc_body_add(world, &desc, &bodies[i]));
    }
    tally t = {0};
    for (uint32_t step = 0; step < 2 * (ASSORTED_SHAPES - ASSORTED_MOVERS); step++) {
        if (step % 2 == 0) {
            require(slc_body_change(world, ground, SLC_FIELD_SHAPE,
                                    &(slc_body_desc){.shape = shapes[ASSORTED_MOVERS + step / 2]}));
        }
        for (uint32_t i = 0; i < ASSORTED_BODIES; i++) {
            const slc_pose pose = assorted_pose(i, step);
            require(slc_body_set_pose(world, bodies[i], &pose));
        }
        require(slc_world_step(world));
        tally_step(&t, world);
        if (step % 2 == 1) {
            hash_queries(world, shapes, &queries);
        }
    }
    printf("every shape: contacts %" PRIu64 ", order %016" PRIx64 ", queries %016" PRIx64
           ", masses and triangles %016" PRIx64 ", cooked %016" PRIx64 "\n",
           t.contacts, t.order_hash, queries, measures, cooked);
    tally_free(&t);
    slc_world_destroy(world);
    palette_destroy(p);
}

int main(int argc, char **argv) {
    const bool alone = argc == 2 && strcmp(argv[1], "--one-thread") == 0;
    if (argc > 1 && !alone) {
        fail(EXIT_BAD_INPUT, "usage: sluice-scene-hash [--one-thread]");
    }
    const uint32_t threads = alone ? 1 : 3;
    for (const scene_kind *const *kind = scene_kinds; *kind; kind++) {
        print_hashes(*kind, SHAPES_NONE, threads);
        print_hashes(*kind, SHAPES_BOXES, threads);
        print_hashes(*kind, SHAPES_MIXED, threads);
    }
    print_assortment();
    return 0;
}
