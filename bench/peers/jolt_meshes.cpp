/* Jolt's side of `meshes`: static bodies in an optimised broad phase, queried without locks. It is
 * spared the normals of rays, and the faces that it would need for manifolds. */
#include "peers/jolt_shapes.hpp"

extern "C" {
#include "meshes/contender.h"
}

#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <algorithm>
#include <cmath>

using namespace JPH;

namespace {

/* Sees every contact, and stores none. */
struct depth_collector final : CollideShapeCollector {
    float distance = INFINITY;

    void AddHit(const CollideShapeResult &hit) override {
        distance = std::min(distance, -hit.mPenetrationDepth);
    }
};

class jolt_side {
  public:
    jolt_side(const mesh_world &given, build_cost &cost) : world(given) {
        RefConst<Shape> shapes[MOST_MESHES];
        const double start = clock_ms();
        cost.bytes = 0;
        for (uint32_t i = 0; i < world.mesh_count; i++) {
            slc_mesh_desc desc{};
            desc.vertices = world.meshes[i]->vertices;
            desc.vertex_count = world.meshes[i]->vertex_count;
            desc.triangles = world.meshes[i]->corners;
            desc.triangle_count = world.meshes[i]->triangle_count;
            shapes[i] = require_shape(make_jolt_mesh(desc));
            cost.bytes += shapes[i]->GetStats().mSizeBytes;
        }
        cost.ms = clock_ms() - start;
        layers.MapObjectToBroadPhaseLayer(0, BroadPhaseLayer(0));
        system.Init(world.instance_count, 0, 1024, 1024, layers, any_tree, any_layer);
        for (uint32_t i = 0; i < world.instance_count; i++) {
            const mesh_instance &instance = world.instances[i];
            system.GetBodyInterface().CreateAndAddBody(
                {shapes[instance.mesh], to_jolt(instance.position), to_jolt(instance.rotation),
                 EMotionType::Static, 0},
                EActivation::DontActivate);
        }
        system.OptimizeBroadPhase();
        sweeping.mUseShrunkenShapeAndConvexRadius = true;
        colliding.mMaxSeparationDistance = COLLIDE_DISTANCE;
    }

    void answer(mesh_query_kind kind, float *distances) const {
        for (uint32_t i = 0; i < world.query_counts[kind]; i++) {
            const Vec3 from = to_jolt(world.queries[kind][i].position);
            const Vec3 direction = to_jolt(world.queries[kind][i].direction);
            distances[i] = kind == MESH_RAY     ? cast_ray(from, direction)
                           : kind == MESH_SWEEP ? sweep(from, direction)
                                                : collide(from);
        }
    }

  private:
    float cast_ray(Vec3 from, Vec3 direction) const {
        RayCastResult hit;
        return system.GetNarrowPhaseQueryNoLock().CastRay({from, direction * world.ray_length}, hit)
                   ? hit.mFraction * world.ray_length
                   : INFINITY;
    }

    float sweep(Vec3 from, Vec3 direction) const {
        ClosestHitCollisionCollector<CastShapeCollector> nearest;
        const RShapeCast cast(capsule, Vec3::sOne(), RMat44::sTranslation(from),
                              direction * SWEEP_LENGTH);
        system.GetNarrowPhaseQueryNoLock().CastShape(cast, sweeping, from, nearest);
        return nearest.HadHit() ? nearest.mHit.mFraction * SWEEP_LENGTH : INFINITY;
    }

    float collide(Vec3 at) const {
        depth_collector contacts;
        system.GetNarrowPhaseQueryNoLock().CollideShape(
            capsule, Vec3::sOne(), RMat44::sTranslation(at), colliding, at, contacts);
        return contacts.distance;
    }

    const mesh_world &world;
    BroadPhaseLayerInterfaceTable layers{1, 1};
    ObjectVsBroadPhaseLayerFilter any_tree;
    ObjectLayerPairFilter any_layer;
    PhysicsSystem system;
    RefConst<Shape> capsule = new CapsuleShape(CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS);
    ShapeCastSettings sweeping;
    CollideShapeSettings colliding;
};

} // namespace

extern "C" const mesh_contender jolt_meshes = {
    "jolt", MESH_QUERY_KINDS,
    [](const mesh_world *world, slc_simd, build_cost *cost) -> void * {
        start_jolt(world->instance_count);
        return new jolt_side(*world, *cost);
    },
    [](void *self) { delete static_cast<jolt_side *>(self); },
    [](void *self, mesh_query_kind kind, float *distances) {
        static_cast<jolt_side *>(self)->answer(kind, distances);
    }};
