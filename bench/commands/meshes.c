/* sluice-bench meshes: the same rays, sweeps and collides on Sluice and its peers, on one thread.
 * They take turns, so that all meet the same noise, and each runs twice in a turn, so that none
 * gains by the caches that another left. */
#include "cli/fail.h"
#include "cli/output.h"
#include "commands/commands.h"
#include "harness/hash.h"
#include "harness/meter.h"
#include "meshes/contender.h"

#include <math.h>
#include <sluice/shape.h>
#include <stdlib.h>

#define ROUNDS 3u
#define FIELD_SAMPLES 1025u
#define EDIT_SAMPLES 4u
#define EDIT_COUNT 200u

/* Answers agree if both miss, or are this near. Peers differ from Sluice on what only grazes, and
 * on a capsule that starts behind a triangle, so a few may not. */
#define SAME_DISTANCE 0.01f
#define MOST_DIFFERING 0.02

static const mesh_contender *const contenders[] = {
    &sluice_meshes,
#ifdef BENCH_HAS_JOLT
    &jolt_meshes,
#endif
#ifdef BENCH_HAS_EMBREE
    &embree_meshes,
#endif
};

#define CONTENDER_COUNT (sizeof contenders / sizeof contenders[0])
/* Sluice's batches have the column after the contenders'. */
#define BATCHES CONTENDER_COUNT

typedef struct mesh_contest {
    const mesh_world *world;
    void *sides[CONTENDER_COUNT];
    cJSON *builds, *queries;
    bool has_differed;
} mesh_contest;

static void build_all(mesh_contest *contest, slc_simd simd) {
    const mesh_world *world = contest->world;
    uint64_t triangles = 0;
    for (uint32_t i = 0; i < world->mesh_count; i++) {
        triangles += world->meshes[i]->triangle_count;
    }
    for (size_t k = 0; k < CONTENDER_COUNT; k++) {
        build_cost cost;
        contest->sides[k] = contenders[k]->create(world, simd, &cost);
        cJSON *row = output_row(contest->builds);
        cJSON_AddStringToObject(row, "world", world->name);
        cJSON_AddStringToObject(row, "name", contenders[k]->name);
        output_count(row, "triangles", triangles);
        output_count(row, "instances", world->instance_count);
        output_measure(row, "build_ms", cost.ms);
        output_measure(row, "bytes_per_triangle", (double)cost.bytes / (double)triangles);
    }
}

/* How deep a capsule is depends on which triangles' edges count, so only the touch is compared. */
static uint32_t count_differing(const float *ours, const float *theirs, uint32_t count,
                                mesh_query_kind kind) {
    const float least = kind == MESH_COLLIDE ? 0 : -INFINITY;
    uint32_t differing = 0;
    for (uint32_t i = 0; i < count; i++) {
        const float a = fmaxf(ours[i], least), b = fmaxf(theirs[i], least);
        differing += a != b && !(fabsf(a - b) <= SAME_DISTANCE);
    }
    return differing;
}

static void report_column(mesh_contest *contest, mesh_query_kind kind, size_t column,
                          const double *ns, const float *distances) {
    static const char *const kind_names[MESH_QUERY_KINDS] = {"ray", "sweep", "collide"};
    const uint32_t count = contest->world->query_counts[kind];
    const float *own = distances + column * count;
    const uint32_t differing = count_differing(distances, own, count, kind);
    uint32_t hits = 0;
    for (uint32_t i = 0; i < count; i++) {
        hits += own[i] < INFINITY;
    }
    contest->has_differed |= differing > (column == BATCHES ? 0 : MOST_DIFFERING * count + 2);
    cJSON *row = output_row(contest->queries);
    cJSON_AddStringToObject(row, "world", contest->world->name);
    cJSON_AddStringToObject(row, "query", kind_names[kind]);
    cJSON_AddStringToObject(row, "name",
                            column == BATCHES ? "sluice batch" : contenders[column]->name);
    output_count(row, "count", count);
    output_count(row, "hits", hits);
    output_count(row, "differing", differing);
    output_measure(row, "ns", ns[column]);
    output_measure(row, "sluice_times", ns[column] / ns[0]);
}

/* Libraries differ on whether a sweep that starts in a triangle and leaves it has hit. */
static void keep_free_sweeps(mesh_world *world, void *sluice) {
    const uint32_t count = world->query_counts[MESH_SWEEP];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        world->queries[MESH_SWEEP][kept] = world->queries[MESH_SWEEP][i];
        kept += !sluice_meshes_overlap(sluice, world->queries[MESH_SWEEP][kept].position);
    }
    world->query_counts[MESH_SWEEP] = kept ? kept : count;
}

static void run_queries(mesh_contest *contest, mesh_query_kind kind) {
    const uint32_t count = contest->world->query_counts[kind];
    float *distances = allocate((BATCHES + 1) * count, sizeof *distances);
    double ns[BATCHES + 1] = {0};
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (size_t turn = 0; turn < 2 * (BATCHES + 1); turn++) {
            const size_t k = turn / 2;
            const double start = clock_ms();
            if (k == BATCHES) {
                sluice_meshes_answer_in_batches(contest->sides[0], kind, distances + k * count);
            } else if (kind < contenders[k]->kind_count) {
                contenders[k]->answer(contest->sides[k], kind, distances + k * count);
            }
            const double taken = (clock_ms() - start) * 1e6 / count;
            ns[k] = ns[k] == 0 || taken < ns[k] ? taken : ns[k];
        }
    }
    for (size_t k = 0; k <= BATCHES; k++) {
        if (k == BATCHES || kind < contenders[k]->kind_count) {
            report_column(contest, kind, k, ns, distances);
        }
    }
    free(distances);
}

/* A field of four materials, which is created and then dug into, each edit on the last. */
static void measure_height_field(cJSON *object) {
    const uint32_t samples = FIELD_SAMPLES * FIELD_SAMPLES;
    float *heights = allocate(samples, sizeof *heights);
    uint32_t *materials = allocate(samples, sizeof *materials);
    for (uint32_t i = 0; i < samples; i++) {
        heights[i] = (float)(mix(i) % 1000) / 1000;
        materials[i] = (uint32_t)(mix(i) >> 62);
    }
    memory_meter meter = {0};
    const slc_height_field_desc desc = {heights, FIELD_SAMPLES, FIELD_SAMPLES,
                                        .materials = materials,
                                        .allocator = memory_allocator(&meter)};
    slc_shape *field;
    const double start = clock_ms();
    require(slc_shape_create_height_field(&desc, &field));
    const double created = clock_ms(), bytes = (double)atomic_load(&meter.bytes);
    for (uint32_t i = 0; i < EDIT_COUNT; i++) {
        const uint32_t room = FIELD_SAMPLES - EDIT_SAMPLES;
        const slc_height_edit_desc dig = {
            field,        (uint32_t)(mix(i) % room), (uint32_t)(mix(~i) % room), EDIT_SAMPLES,
            EDIT_SAMPLES, .heights = heights + i};
        require(slc_shape_edit_height_field(&dig, &field));
        slc_shape_release(dig.shape);
    }
    const double edit_ms = (clock_ms() - created) / EDIT_COUNT;
    output_count(object, "samples", samples);
    output_measure(object, "bytes_per_sample", bytes / samples);
    output_measure(object, "create_ms", created - start);
    output_measure(object, "edit_ms", edit_ms);
    output_measure(object, "edits_per_create", (created - start) / edit_ms);
    slc_shape_release(field);
    free(materials);
    free(heights);
}

void command_meshes(const options *o) {
    indexed_mesh model = model_load(o->operand ? o->operand : DEFAULT_MODEL);
    indexed_mesh terrain = terrain_create(o->triangles, o->scene.seed);
    cJSON *results = output_create();
    output_count(results, "seed", o->scene.seed);
    mesh_contest contest = {.builds = cJSON_AddArrayToObject(results, "builds")};
    contest.queries = cJSON_AddArrayToObject(results, "queries");
    for (mesh_world_kind kind = 0; kind < MESH_WORLD_KINDS; kind++) {
        mesh_world world = mesh_world_create(kind, &model, &terrain, o->query_count, o->scene.seed);
        contest.world = &world;
        build_all(&contest, o->driver.simd);
        keep_free_sweeps(&world, contest.sides[0]);
        for (mesh_query_kind query = 0; query < MESH_QUERY_KINDS; query++) {
            run_queries(&contest, query);
            output_progress(o, "part", kind * MESH_QUERY_KINDS + query + 1,
                            MESH_WORLD_KINDS * MESH_QUERY_KINDS);
        }
        for (size_t k = 0; k < CONTENDER_COUNT; k++) {
            contenders[k]->destroy(contest.sides[k]);
        }
        mesh_world_free(&world);
    }
    measure_height_field(cJSON_AddObjectToObject(results, "height_field"));
    cJSON_AddStringToObject(results, "note",
                            "Each time is the best of six runs, on one thread. sluice_times is "
                            "that time over the time of Sluice's single calls.");
    output_finish(results, o);
    indexed_mesh_free(&terrain);
    indexed_mesh_free(&model);
    if (contest.has_differed) {
        fail(EXIT_RUN_FAILED, "the answers differ on more than a fiftieth of some queries");
    }
}
