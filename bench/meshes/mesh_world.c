/* Lays out the worlds of `meshes`, and draws their queries. */
#include "meshes/mesh_world.h"

#include "cli/fail.h"
#include "harness/hash.h"

#include <cglm/quat.h>
#include <stdlib.h>
#include <string.h>

#define CELL 2.0f
#define TRIANGLES_PER_BUILDING 250u
#define BUILDING_RISE 4.0f

static float between(uint64_t *state, float low, float high) {
    return low + (high - low) * (float)(mix(++*state) >> 40) * 0x1p-24f;
}

static uint32_t below(uint64_t *state, uint32_t count) {
    return (uint32_t)(mix(++*state) % count);
}

static slc_vec3 from_cglm(const vec3 v) {
    return (slc_vec3){v[0], v[1], v[2]};
}

indexed_mesh terrain_create(uint32_t triangle_count, uint64_t seed) {
    const uint32_t cells = (uint32_t)ceil(sqrt(triangle_count / 2.0)), side = cells + 1;
    indexed_mesh mesh = {allocate((size_t)side * side, sizeof(slc_vec3)),
                         allocate((size_t)cells * cells, 6 * sizeof(uint32_t)), side * side,
                         2 * cells * cells};
    uint64_t state = seed << 56;
    for (uint32_t v = 0; v < mesh.vertex_count; v++) {
        const uint32_t column = v % side, row = v / side;
        const float x = CELL * (float)column + between(&state, -0.5f, 0.5f);
        const float z = CELL * (float)row + between(&state, -0.5f, 0.5f);
        const float hills = 12 * sinf(x / 70) * cosf(z / 55) + 2 * sinf(x / 9 + z / 13);
        mesh.vertices[v] = (slc_vec3){x, hills + between(&state, -0.2f, 0.2f), z};
        if (column < cells && row < cells) {
            const uint32_t corners[] = {v, v + side, v + side + 1, v, v + side + 1, v + 1};
            memcpy(&mesh.corners[6 * ((size_t)row * cells + column)], corners, sizeof corners);
        }
    }
    return mesh;
}

void indexed_mesh_free(indexed_mesh *mesh) {
    free(mesh->vertices);
    free(mesh->corners);
}

/* Off the front of a random triangle of the instance, by up to `most`. */
static slc_vec3 place_near(const mesh_world *world, const mesh_instance *instance, float most,
                           uint64_t *state) {
    const indexed_mesh *mesh = world->meshes[instance->mesh];
    const uint32_t *corners = &mesh->corners[3 * (size_t)below(state, mesh->triangle_count)];
    vec3 points[3], normal, place;
    for (uint32_t i = 0; i < 3; i++) {
        memcpy(points[i], &mesh->vertices[corners[i]], sizeof points[i]);
    }
    const float outward = sqrtf(between(state, 0, 1));
    glm_vec3_lerp(points[1], points[2], between(state, 0, 1), place);
    glm_vec3_lerp(points[0], place, outward, place);
    glm_vec3_sub(points[1], points[0], points[1]);
    glm_vec3_sub(points[2], points[0], points[2]);
    glm_vec3_crossn(points[1], points[2], normal);
    glm_vec3_muladds(normal, between(state, CAPSULE_RADIUS, most), place);
    const slc_quat q = instance->rotation;
    glm_quat_rotatev((versor){q.x, q.y, q.z, q.w}, place, place);
    const slc_vec3 at = instance->position;
    glm_vec3_add(place, (vec3){at.x, at.y, at.z}, place);
    return from_cglm(place);
}

static slc_vec3 any_direction(uint64_t *state, float steepest) {
    const float y = between(state, -steepest, steepest), turn = between(state, 0, 2 * GLM_PIf);
    const float level = sqrtf(1 - y * y);
    return (slc_vec3){level * cosf(turn), y, level * sinf(turn)};
}

/* Half of a town's queries are beside its buildings. */
static void draw_queries(mesh_world *world, mesh_query_kind kind, uint32_t count, float steepest,
                         uint64_t *state) {
    world->query_counts[kind] = count;
    world->queries[kind] = allocate(count, sizeof(mesh_query));
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t instance = i % 2 ? below(state, world->instance_count) : 0;
        world->queries[kind][i].position = place_near(world, &world->instances[instance],
                                                      kind == MESH_COLLIDE ? 1.2f : 2.5f, state);
        world->queries[kind][i].direction = any_direction(state, steepest);
    }
}

static void add_buildings(mesh_world *world, uint64_t *state) {
    const indexed_mesh *terrain = world->meshes[0];
    for (uint32_t i = 1; i < world->instance_count; i++) {
        slc_vec3 site = terrain->vertices[below(state, terrain->vertex_count)];
        site.y += BUILDING_RISE;
        const float half_turn = between(state, 0, GLM_PIf);
        world->instances[i] = (mesh_instance){1, site, {0, sinf(half_turn), 0, cosf(half_turn)}};
    }
}

mesh_world mesh_world_create(mesh_world_kind kind, const indexed_mesh *model,
                             const indexed_mesh *terrain, uint32_t ray_count, uint64_t seed) {
    static const char *const names[MESH_WORLD_KINDS] = {"model", "terrain", "town"};
    const uint32_t buildings = terrain->triangle_count / TRIANGLES_PER_BUILDING / 100 * 100;
    mesh_world world = {.name = names[kind],
                        .meshes = {kind == WORLD_MODEL ? model : terrain, model},
                        .mesh_count = kind == WORLD_TOWN ? 2 : 1,
                        .instance_count = kind == WORLD_TOWN ? 1 + buildings : 1,
                        .ray_length = kind == WORLD_MODEL ? 40 : 300};
    uint64_t state = seed << 56 | (uint64_t)(kind + 1) << 48;
    world.instances = allocate(world.instance_count, sizeof *world.instances);
    world.instances[0].rotation.w = 1;
    add_buildings(&world, &state);
    draw_queries(&world, MESH_RAY, ray_count, kind == WORLD_MODEL ? 1 : 0.1f, &state);
    draw_queries(&world, MESH_SWEEP, (ray_count + 9) / 10, 1, &state);
    draw_queries(&world, MESH_COLLIDE, (ray_count + 9) / 10, 1, &state);
    return world;
}

void mesh_world_free(mesh_world *world) {
    free(world->instances);
    for (uint32_t kind = 0; kind < MESH_QUERY_KINDS; kind++) {
        free(world->queries[kind]);
    }
}
