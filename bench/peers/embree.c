/* Embree's side of `meshes`: robust scenes of its default quality, built on one thread. A mesh that
 * is placed once is put straight in the top scene, and any other is instanced. */
#include "cli/fail.h"
#include "meshes/contender.h"

#include <cglm/quat.h>
#include <embree3/rtcore.h>
#include <stdlib.h>
#include <string.h>

typedef struct embree_side {
    const mesh_world *world;
    RTCDevice device;
    RTCScene scene;
    ssize_t bytes;
} embree_side;

static bool count_bytes(void *context, ssize_t bytes, bool has_happened) {
    (void)has_happened;
    ((embree_side *)context)->bytes += bytes;
    return true;
}

static void attach(RTCScene scene, RTCGeometry geometry) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
}

static RTCScene scene_of(RTCDevice device, const indexed_mesh *mesh) {
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    memcpy(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                   sizeof(slc_vec3), mesh->vertex_count),
           mesh->vertices, mesh->vertex_count * sizeof(slc_vec3));
    memcpy(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                   3 * sizeof(uint32_t), mesh->triangle_count),
           mesh->corners, (size_t)mesh->triangle_count * 3 * sizeof(uint32_t));
    attach(scene, geometry);
    return scene;
}

static void add_instances(const embree_side *side) {
    const mesh_world *world = side->world;
    RTCScene model = scene_of(side->device, world->meshes[1]);
    rtcCommitScene(model);
    for (uint32_t i = 1; i < world->instance_count; i++) {
        const slc_quat q = world->instances[i].rotation;
        mat4 placement;
        glm_quat_mat4((versor){q.x, q.y, q.z, q.w}, placement);
        memcpy(placement[3], &world->instances[i].position, sizeof(slc_vec3));
        RTCGeometry instance = rtcNewGeometry(side->device, RTC_GEOMETRY_TYPE_INSTANCE);
        rtcSetGeometryInstancedScene(instance, model);
        rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, placement);
        attach(side->scene, instance);
    }
    rtcReleaseScene(model);
}

static void *create(const mesh_world *world, slc_simd simd, build_cost *cost) {
    (void)simd;
    embree_side *side = allocate(1, sizeof *side);
    *side = (embree_side){world, .device = rtcNewDevice("threads=1")};
    if (!side->device) {
        fail(EXIT_RUN_FAILED, "Embree does not start on this machine");
    }
    rtcSetDeviceMemoryMonitorFunction(side->device, count_bytes, side);
    const double start = clock_ms();
    side->scene = scene_of(side->device, world->meshes[0]);
    if (world->mesh_count > 1) {
        add_instances(side);
    }
    rtcCommitScene(side->scene);
    *cost = (build_cost){clock_ms() - start, (size_t)side->bytes};
    return side;
}

static void destroy(void *self) {
    embree_side *side = self;
    rtcReleaseScene(side->scene);
    rtcReleaseDevice(side->device);
    free(side);
}

static void answer(void *self, mesh_query_kind kind, float *distances) {
    const embree_side *side = self;
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    for (uint32_t i = 0; i < side->world->query_counts[kind]; i++) {
        const slc_vec3 from = side->world->queries[kind][i].position;
        const slc_vec3 along = side->world->queries[kind][i].direction;
        struct RTCRayHit cast = {.ray = {from.x, from.y, from.z, 0, along.x, along.y, along.z,
                                         .tfar = side->world->ray_length, .mask = ~0u},
                                 .hit.geomID = RTC_INVALID_GEOMETRY_ID};
        rtcIntersect1(side->scene, &context, &cast);
        distances[i] = cast.hit.geomID == RTC_INVALID_GEOMETRY_ID ? INFINITY : cast.ray.tfar;
    }
}

const mesh_contender embree_meshes = {"embree", MESH_RAY + 1, create, destroy, answer};
