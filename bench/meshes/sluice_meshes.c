/* Sluice's side of `meshes`: a default world of static bodies, on the calling thread. */
#include "cli/fail.h"
#include "harness/meter.h"
#include "meshes/contender.h"

#include <math.h>
#include <sluice/body.h>
#include <sluice/query.h>
#include <stdlib.h>

#define BATCH_SIZE 256u
#define MOST_MANIFOLDS 64u

typedef struct sluice_side {
    const mesh_world *scene;
    memory_meter meter;
    slc_world *world;
    slc_shape *capsule;
    slc_query queries[BATCH_SIZE];
    slc_query_result results[BATCH_SIZE];
    slc_hit hits[BATCH_SIZE][MOST_MANIFOLDS];
    slc_raw_manifold manifolds[BATCH_SIZE][MOST_MANIFOLDS];
} sluice_side;

static void *create(const mesh_world *scene, slc_simd simd, build_cost *cost) {
    sluice_side *side = allocate(1, sizeof *side);
    side->scene = scene;
    slc_shape *shapes[MOST_MESHES] = {0};
    const double start = clock_ms();
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        const indexed_mesh *mesh = scene->meshes[i];
        require(slc_shape_create_mesh(&(slc_mesh_desc){.vertices = mesh->vertices,
                                                       .vertex_count = mesh->vertex_count,
                                                       .triangles = mesh->corners,
                                                       .triangle_count = mesh->triangle_count,
                                                       .allocator = memory_allocator(&side->meter)},
                                      &shapes[i]));
    }
    *cost = (build_cost){clock_ms() - start, atomic_load(&side->meter.bytes)};
    require(slc_world_create(&(slc_world_desc){.simd = simd}, &side->world));
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        const mesh_instance *instance = &scene->instances[i];
        const slc_vec3 at = instance->position;
        slc_body body;
        require(slc_body_add(side->world,
                             &(slc_body_desc){.shape = shapes[instance->mesh],
                                              .position = {at.x, at.y, at.z},
                                              .rotation = instance->rotation,
                                              .motion = SLC_MOTION_STATIC},
                             &body));
    }
    require(slc_world_step(side->world));
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        slc_shape_release(shapes[i]);
    }
    require(slc_shape_create_capsule(
        &(slc_capsule_desc){.radius = CAPSULE_RADIUS, .half_height = CAPSULE_HALF_HEIGHT},
        &side->capsule));
    return side;
}

static void destroy(void *self) {
    sluice_side *side = self;
    slc_world_destroy(side->world);
    slc_shape_release(side->capsule);
    free(side);
}

/* Fills in all that is the same for each query of a kind. */
static void prepare(sluice_side *side, mesh_query_kind kind) {
    const slc_query kinds[MESH_QUERY_KINDS] = {
        {.kind = SLC_QUERY_RAY, .flags = SLC_QUERY_BACK_FACES, .length = side->scene->ray_length},
        {.kind = SLC_QUERY_SWEEP, .shape = side->capsule, .length = SWEEP_LENGTH},
        {.kind = SLC_QUERY_COLLIDE, .shape = side->capsule, .max_distance = COLLIDE_DISTANCE}};
    for (uint32_t seat = 0; seat < BATCH_SIZE; seat++) {
        side->queries[seat] = kinds[kind];
        side->results[seat] = kind == MESH_COLLIDE
                                  ? (slc_query_result){.hits = side->hits[seat],
                                                       .manifolds = side->manifolds[seat],
                                                       .capacity = MOST_MANIFOLDS}
                                  : (slc_query_result){0};
    }
}

static void aim(slc_query *query, const mesh_query *given) {
    query->position = (slc_position){given->position.x, given->position.y, given->position.z};
    if (query->kind != SLC_QUERY_COLLIDE) {
        query->direction = given->direction;
    }
}

static float distance_of(const slc_query_result *result) {
    return result->blocked ? result->block.distance
           : result->count ? result->hits[0].distance
                           : INFINITY;
}

static void answer(void *self, mesh_query_kind kind, float *distances) {
    sluice_side *side = self;
    prepare(side, kind);
    for (uint32_t i = 0; i < side->scene->query_counts[kind]; i++) {
        aim(side->queries, &side->scene->queries[kind][i]);
        require(slc_world_query(side->world, side->queries, side->results));
        distances[i] = distance_of(side->results);
    }
}

void sluice_meshes_answer_in_batches(void *self, mesh_query_kind kind, float *distances) {
    sluice_side *side = self;
    const uint32_t total = side->scene->query_counts[kind];
    prepare(side, kind);
    for (uint32_t first = 0; first < total; first += BATCH_SIZE) {
        const uint32_t count = total - first < BATCH_SIZE ? total - first : BATCH_SIZE;
        for (uint32_t seat = 0; seat < count; seat++) {
            aim(&side->queries[seat], &side->scene->queries[kind][first + seat]);
        }
        require(slc_world_query_batch(side->world, side->queries, count, 0, side->results));
        for (uint32_t seat = 0; seat < count; seat++) {
            distances[first + seat] = distance_of(&side->results[seat]);
        }
    }
}

bool sluice_meshes_overlap(void *self, slc_vec3 at) {
    const sluice_side *side = self;
    const slc_query query = {SLC_QUERY_OVERLAP, .mode = SLC_QUERY_MODE_ANY, .shape = side->capsule,
                             .position = {at.x, at.y, at.z}};
    slc_query_result result = {0};
    require(slc_world_query(side->world, &query, &result));
    return result.blocked;
}

const mesh_contender sluice_meshes = {"sluice", MESH_QUERY_KINDS, create, destroy, answer};
