/* sluice-bench shapes: a scaled mesh beside one with the scale baked in, and loading beside
 * building. The two sides take turns on one thread, so that both meet the same noise. */
#include "cli/fail.h"
#include "cli/output.h"
#include "commands/commands.h"
#include "harness/meter.h"
#include "meshes/mesh_world.h"

#include <math.h>
#include <sluice/sluice.h>
#include <stdlib.h>
#include <string.h>

#define ROUNDS 7u
#define BUILD_ROUNDS 3u
#define COPIES 200u
#define MOST_MANIFOLDS 64u
#define SAME_DISTANCE 0.01f
/* Rounding differs between the two, so what only grazes may. */
#define MOST_DIFFERING 0.005

static const struct {
    const char *name;
    slc_vec3 scale;
} scalings[] = {{"even", {1.3f, 1.3f, 1.3f}}, {"uneven, mirrored", {-1.5f, 0.7f, 1.1f}}};

static slc_shape *build_mesh(const indexed_mesh *mesh, slc_allocator allocator) {
    slc_shape *shape;
    require(slc_shape_create_mesh(&(slc_mesh_desc){.vertices = mesh->vertices,
                                                   .vertex_count = mesh->vertex_count,
                                                   .triangles = mesh->corners,
                                                   .triangle_count = mesh->triangle_count,
                                                   .allocator = allocator},
                                  &shape));
    return shape;
}

/* ---- Scaled beside baked ---- */

static indexed_mesh bake(const indexed_mesh *mesh, slc_vec3 scale) {
    const indexed_mesh baked = {allocate(mesh->vertex_count, sizeof(slc_vec3)),
                                allocate(mesh->triangle_count, 3 * sizeof(uint32_t)),
                                mesh->vertex_count, mesh->triangle_count};
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const slc_vec3 v = mesh->vertices[i];
        baked.vertices[i] = (slc_vec3){v.x * scale.x, v.y * scale.y, v.z * scale.z};
    }
    const bool is_mirrored = scale.x * scale.y * scale.z < 0;
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
        baked.corners[i] = mesh->corners[is_mirrored ? i - i % 3 + (3 - i % 3) % 3 : i];
    }
    return baked;
}

typedef struct side {
    slc_world *world;
    float *distances;
    double best_ms;
} side;

static slc_world *world_of(slc_shape *shape, slc_simd simd) {
    slc_world *world;
    slc_body body;
    require(slc_world_create(&(slc_world_desc){.simd = simd}, &world));
    require(
        slc_body_add(world, &(slc_body_desc){.shape = shape, .motion = SLC_MOTION_STATIC}, &body));
    require(slc_world_step(world));
    slc_shape_release(shape);
    return world;
}

static void answer(side *one, const mesh_world *plan, mesh_query_kind kind,
                   const slc_shape *capsule) {
    const slc_query kinds[MESH_QUERY_KINDS] = {
        {.kind = SLC_QUERY_RAY, .length = plan->ray_length},
        {.kind = SLC_QUERY_SWEEP, .shape = capsule, .length = SWEEP_LENGTH},
        {.kind = SLC_QUERY_COLLIDE, .shape = capsule, .max_distance = COLLIDE_DISTANCE}};
    slc_query query = kinds[kind];
    slc_hit hits[MOST_MANIFOLDS];
    slc_query_result found = {hits, .capacity = MOST_MANIFOLDS};
    const double start = clock_ms();
    for (uint32_t i = 0; i < plan->query_counts[kind]; i++) {
        const mesh_query *given = &plan->queries[kind][i];
        query.position = (slc_position){given->position.x, given->position.y, given->position.z};
        query.direction = kind == MESH_COLLIDE ? query.direction : given->direction;
        require(slc_world_query(one->world, &query, &found));
        one->distances[i] = found.blocked ? found.block.distance
                            : found.count ? hits[0].distance
                                          : INFINITY;
    }
    one->best_ms = fmin(one->best_ms, clock_ms() - start);
}

static void race(cJSON *row, side sides[2], const mesh_world *plan, mesh_query_kind kind) {
    static const char *const kind_names[MESH_QUERY_KINDS] = {"ray", "sweep", "collide"};
    const uint32_t count = plan->query_counts[kind];
    slc_shape *capsule;
    require(slc_shape_create_capsule(
        &(slc_capsule_desc){CAPSULE_RADIUS, .half_height = CAPSULE_HALF_HEIGHT}, &capsule));
    for (uint32_t k = 0; k < 2; k++) {
        sides[k].distances = allocate(count, sizeof(float));
        sides[k].best_ms = INFINITY;
    }
    for (uint32_t turn = 0; turn < 2 * ROUNDS; turn++) {
        answer(&sides[turn % 2], plan, kind, capsule);
    }
    uint32_t differing = 0;
    for (uint32_t i = 0; i < count; i++) {
        const float a = sides[0].distances[i], b = sides[1].distances[i];
        differing += a != b && !(fabsf(a - b) <= SAME_DISTANCE);
    }
    if (differing > MOST_DIFFERING * count + 1) {
        fail(EXIT_RUN_FAILED, "%u of %u answers differ between a scaled mesh and a baked one",
             differing, count);
    }
    cJSON_AddStringToObject(row, "query", kind_names[kind]);
    output_count(row, "differing", differing);
    output_measure(row, "baked_ns", sides[0].best_ms * 1e6 / count);
    output_measure(row, "scaled_ns", sides[1].best_ms * 1e6 / count);
    output_measure(row, "times_as_slow", sides[1].best_ms / sides[0].best_ms);
    free(sides[0].distances);
    free(sides[1].distances);
    slc_shape_release(capsule);
}

static void compare_scaled(cJSON *rows, mesh_world_kind which, const indexed_mesh *mesh,
                           slc_shape *source, const options *o) {
    for (size_t i = 0; i < sizeof scalings / sizeof *scalings; i++) {
        indexed_mesh baked = bake(mesh, scalings[i].scale);
        mesh_world plan = mesh_world_create(which, &baked, &baked, o->query_count, o->scene.seed);
        slc_shape *scaled;
        require(slc_shape_create_scaled(&(slc_scaled_desc){source, .scale = scalings[i].scale},
                                        &scaled));
        side sides[2] = {
            {.world = world_of(build_mesh(&baked, (slc_allocator){0}), o->driver.simd)},
            {.world = world_of(scaled, o->driver.simd)}};
        for (mesh_query_kind kind = 0; kind < MESH_QUERY_KINDS; kind++) {
            cJSON *row = output_row(rows);
            cJSON_AddStringToObject(row, "mesh", plan.name);
            cJSON_AddStringToObject(row, "scale", scalings[i].name);
            race(row, sides, &plan, kind);
        }
        slc_world_destroy(sides[0].world);
        slc_world_destroy(sides[1].world);
        mesh_world_free(&plan);
        indexed_mesh_free(&baked);
    }
}

static size_t bytes_of_copies(slc_shape *source) {
    memory_meter meter = {0};
    slc_shape *copies[COPIES];
    for (uint32_t i = 0; i < COPIES; i++) {
        const slc_vec3 scale = {1 + (float)i / COPIES, 1, i % 2 ? -1.0f : 1.0f};
        require(slc_shape_create_scaled(&(slc_scaled_desc){source, scale, memory_allocator(&meter)},
                                        &copies[i]));
    }
    const size_t bytes = atomic_load(&meter.bytes);
    for (uint32_t i = 0; i < COPIES; i++) {
        slc_shape_release(copies[i]);
    }
    return bytes;
}

/* ---- Loading beside building ---- */

/* With no room, it only counts. */
typedef struct cooked_bytes {
    char *room;
    size_t size;
} cooked_bytes;

static bool append(const slc_bytes *bytes, void *context) {
    cooked_bytes *file = context;
    if (file->room) {
        memcpy(file->room + file->size, bytes->data, bytes->size);
    }
    file->size += bytes->size;
    return true;
}

static cooked_bytes cook(const slc_shape *shape) {
    cooked_bytes counted = {0};
    require(slc_shape_save(shape, &(slc_writer){append, &counted}));
    const size_t lines = counted.size / SLC_IN_PLACE_ALIGNMENT + 1;
    cooked_bytes file = {.room =
                             aligned_alloc(SLC_IN_PLACE_ALIGNMENT, lines * SLC_IN_PLACE_ALIGNMENT)};
    if (!file.room) {
        fail(EXIT_RUN_FAILED, "out of memory");
    }
    require(slc_shape_save(shape, &(slc_writer){append, &file}));
    return file;
}

static void compare_loading(cJSON *row, const indexed_mesh *mesh, slc_shape *source) {
    const cooked_bytes file = cook(source);
    double build_ms = INFINITY, load_ms[2] = {INFINITY, INFINITY};
    size_t held[2];
    for (uint32_t round = 0; round < BUILD_ROUNDS; round++) {
        double start = clock_ms();
        slc_shape *shape = build_mesh(mesh, (slc_allocator){0});
        build_ms = fmin(build_ms, clock_ms() - start);
        slc_shape_release(shape);
        for (uint32_t in_place = 0; in_place < 2; in_place++) {
            memory_meter meter = {0};
            const slc_load_desc desc = {file.room, file.size, memory_allocator(&meter),
                                        .in_place = in_place};
            start = clock_ms();
            require(slc_shape_load(&desc, &shape));
            load_ms[in_place] = fmin(load_ms[in_place], clock_ms() - start);
            held[in_place] = atomic_load(&meter.bytes);
            slc_shape_release(shape);
        }
    }
    output_count(row, "triangles", mesh->triangle_count);
    output_count(row, "file_bytes", file.size);
    output_measure(row, "build_ms", build_ms);
    output_measure(row, "load_ms", load_ms[0]);
    output_measure(row, "in_place_ms", load_ms[1]);
    output_measure(row, "loads_per_build", build_ms / load_ms[0]);
    output_measure(row, "in_place_per_build", build_ms / load_ms[1]);
    output_count(row, "loaded_bytes", held[0]);
    output_count(row, "in_place_bytes", held[1]);
    output_count(row, "scaled_copy_bytes", bytes_of_copies(source) / COPIES);
    free(file.room);
}

void command_shapes(const options *o) {
    indexed_mesh meshes[] = {[WORLD_MODEL] = model_load(o->operand ? o->operand : DEFAULT_MODEL),
                             [WORLD_TERRAIN] = terrain_create(o->triangles, o->scene.seed)};
    cJSON *results = output_create();
    output_count(results, "seed", o->scene.seed);
    cJSON *loads = cJSON_AddArrayToObject(results, "loads");
    cJSON *scaled = cJSON_AddArrayToObject(results, "scaled");
    for (mesh_world_kind which = WORLD_MODEL; which <= WORLD_TERRAIN; which++) {
        slc_shape *source = build_mesh(&meshes[which], (slc_allocator){0});
        cJSON *row = output_row(loads);
        cJSON_AddStringToObject(row, "mesh", which == WORLD_MODEL ? "model" : "terrain");
        compare_loading(row, &meshes[which], source);
        if (o->query_count > 0) {
            compare_scaled(scaled, which, &meshes[which], source, o);
        }
        output_progress(o, "mesh", which + 1, WORLD_TERRAIN + 1);
        slc_shape_release(source);
        indexed_mesh_free(&meshes[which]);
    }
    cJSON_AddStringToObject(results, "note",
                            "Each time is the best of several rounds, on one thread.");
    output_finish(results, o);
}
