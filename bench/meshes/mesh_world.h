/* The three worlds of `meshes`, as plain data that every contender builds from, and their queries.
 */
#ifndef BENCH_MESHES_MESH_WORLD_H
#define BENCH_MESHES_MESH_WORLD_H

#include <sluice/types.h>

#define DEFAULT_MODEL "/usr/share/glmark2/models/bunny.obj"
#define CAPSULE_RADIUS 0.3f
#define CAPSULE_HALF_HEIGHT 0.6f
#define SWEEP_LENGTH 3.0f
#define COLLIDE_DISTANCE 0.1f
#define MOST_MESHES 2u

typedef struct indexed_mesh {
    slc_vec3 *vertices;
    uint32_t *corners; /* three for each triangle */
    uint32_t vertex_count, triangle_count;
} indexed_mesh;

typedef struct mesh_instance {
    uint32_t mesh;
    slc_vec3 position;
    slc_quat rotation;
} mesh_instance;

typedef enum mesh_query_kind {
    MESH_RAY,
    MESH_SWEEP,
    MESH_COLLIDE,
    MESH_QUERY_KINDS
} mesh_query_kind;

typedef struct mesh_query {
    slc_vec3 position, direction;
} mesh_query;

typedef struct mesh_world {
    const char *name;
    const indexed_mesh *meshes[MOST_MESHES];
    uint32_t mesh_count;
    mesh_instance *instances;
    uint32_t instance_count;
    float ray_length;
    mesh_query *queries[MESH_QUERY_KINDS];
    uint32_t query_counts[MESH_QUERY_KINDS];
} mesh_world;

typedef enum mesh_world_kind {
    WORLD_MODEL,
    WORLD_TERRAIN,
    WORLD_TOWN,
    MESH_WORLD_KINDS
} mesh_world_kind;

/* Centred, and 12 m across. Exits if the file cannot be read. */
indexed_mesh model_load(const char *path);

/* A square of 2 m cells with about this many triangles. */
indexed_mesh terrain_create(uint32_t triangle_count, uint64_t seed);

void indexed_mesh_free(indexed_mesh *mesh);

/* It has `ray_count` rays, and a tenth as many of the other queries. */
mesh_world mesh_world_create(mesh_world_kind kind, const indexed_mesh *model,
                             const indexed_mesh *terrain, uint32_t ray_count, uint64_t seed);
void mesh_world_free(mesh_world *world);

#endif
