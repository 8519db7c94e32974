#include "tests/differential/peer.h"

#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/Collision/Shape/ScaledShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/Collision/Shape/TaperedCapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/TaperedCylinderShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/RegisterTypes.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

using namespace JPH;

struct peer_shape {
    RefConst<Shape> shape;
};

namespace {

Vec3 to_jolt(slc_vec3 v) {
    return {v.x, v.y, v.z};
}

Quat to_jolt(slc_quat q) {
    return Quat(q.x, q.y, q.z, q.w).Normalized();
}

RefConst<Shape> built(const ShapeSettings &settings) {
    ShapeSettings::ShapeResult result = settings.Create();
    if (result.HasError()) {
        std::fprintf(stderr, "Jolt refused a shape: %s\n", result.GetError().c_str());
        std::exit(EXIT_FAILURE);
    }
    return result.Get().GetPtr();
}

RefConst<Shape> hull_of(const specimen &from) {
    ConvexHullShapeSettings settings;
    settings.mMaxConvexRadius = 0;
    settings.mHullTolerance = 1e-5f;
    for (uint32_t i = 0; i < from.point_count; i++) {
        settings.mPoints.push_back(to_jolt(from.points[i]));
    }
    return built(settings);
}

RefConst<Shape> mesh_of(const specimen &from) {
    TriangleList triangles;
    for (uint32_t i = 0; i < from.triangle_count; i++) {
        const uint32_t *at = from.triangles[i];
        triangles.push_back(Triangle(to_jolt(from.points[at[0]]), to_jolt(from.points[at[1]]),
                                     to_jolt(from.points[at[2]])));
    }
    return built(MeshShapeSettings(triangles));
}

RefConst<Shape> field_of(specimen &from) {
    float heights[MOST_POINTS];
    for (uint32_t i = 0; i < from.point_count; i++) {
        heights[i] = from.points[i].y;
    }
    Vec3 scale(from.half_size.x, 1, from.half_size.x);
    RefConst<Shape> shape =
        built(HeightFieldShapeSettings(heights, Vec3::sZero(), scale, FIELD_SAMPLES));
    const auto *field = static_cast<const HeightFieldShape *>(shape.GetPtr());
    for (uint32_t i = 0; i < from.point_count; i++) {
        from.points[i].y = field->GetPosition(i % FIELD_SAMPLES, i / FIELD_SAMPLES).GetY();
    }
    return shape;
}

RefConst<Shape> compound_of(const specimen &from) {
    StaticCompoundShapeSettings settings;
    for (uint32_t i = 0; i < from.child_count; i++) {
        settings.AddShape(to_jolt(from.child_poses[i].position),
                          to_jolt(from.child_poses[i].rotation), from.children[i]->peer->shape);
    }
    return built(settings);
}

RefConst<Shape> shape_of(specimen &from) {
    switch (from.type) {
    case SLC_SHAPE_SPHERE:
        return built(SphereShapeSettings(from.radius));
    case SLC_SHAPE_CAPSULE:
        return built(CapsuleShapeSettings(from.half_size.y, from.radius));
    case SLC_SHAPE_BOX:
        return built(BoxShapeSettings(to_jolt(from.half_size), 0));
    case SLC_SHAPE_HULL:
        return hull_of(from);
    case SLC_SHAPE_PLANE:
        return built(PlaneShapeSettings(Plane(Vec3::sAxisY(), 0), nullptr, 100));
    case SLC_SHAPE_MESH:
        return mesh_of(from);
    case SLC_SHAPE_HEIGHT_FIELD:
        return field_of(from);
    case SLC_SHAPE_CYLINDER:
        return built(CylinderShapeSettings(from.half_size.y, from.end_radii[0], 0));
    case SLC_SHAPE_CONE:
    case SLC_SHAPE_TAPERED_CYLINDER:
        return built(TaperedCylinderShapeSettings(from.half_size.y, from.end_radii[1],
                                                  from.end_radii[0], 0));
    case SLC_SHAPE_TAPERED_CAPSULE:
        return built(
            TaperedCapsuleShapeSettings(from.half_size.y, from.end_radii[1], from.end_radii[0]));
    case SLC_SHAPE_SCALED:
        return built(ScaledShapeSettings(from.source->peer->shape, to_jolt(from.scale)));
    default:
        return compound_of(from);
    }
}

/* Jolt places a shape by its centre of mass. */
Mat44 transform_of(const specimen *shape, const slc_pose &pose) {
    return Mat44::sRotationTranslation(to_jolt(pose.rotation), to_jolt(pose.position))
        .PreTranslated(shape->peer->shape->GetCenterOfMass());
}

float collide(const trial &question) {
    bool one_sided =
        question.kind == TRIAL_CONTACT && (unscaled(question.a)->type == SLC_SHAPE_HEIGHT_FIELD ||
                                           unscaled(question.b)->type == SLC_SHAPE_HEIGHT_FIELD);
    CollideShapeSettings settings;
    settings.mMaxSeparationDistance = question.limit;
    settings.mActiveEdgeMode = EActiveEdgeMode::CollideWithAll;
    settings.mBackFaceMode =
        one_sided ? EBackFaceMode::IgnoreBackFaces : EBackFaceMode::CollideWithBackFaces;
    AllHitCollisionCollector<CollideShapeCollector> collector;
    CollisionDispatch::sCollideShapeVsShape(
        question.a->peer->shape, question.b->peer->shape, Vec3::sOne(), Vec3::sOne(),
        transform_of(question.a, question.pose_a), transform_of(question.b, question.pose_b), {},
        {}, settings, collector);
    float least = INFINITY;
    for (const CollideShapeResult &hit : collector.mHits) {
        least = std::fmin(least, -hit.mPenetrationDepth);
    }
    return least;
}

float cast_ray(const trial &question) {
    RayCast ray{to_jolt(question.pose_a.position), to_jolt(question.direction) * question.limit};
    RayCastSettings settings;
    settings.mBackFaceModeTriangles = EBackFaceMode::CollideWithBackFaces;
    ClosestHitCollisionCollector<CastRayCollector> collector;
    question.b->peer->shape->CastRay(
        ray.Transformed(transform_of(question.b, question.pose_b).InversedRotationTranslation()),
        settings, {}, collector);
    return collector.HadHit() ? collector.mHit.mFraction * question.limit : INFINITY;
}

float sweep(const trial &question) {
    ShapeCast cast(question.a->peer->shape, Vec3::sOne(), transform_of(question.a, question.pose_a),
                   to_jolt(question.direction) * question.limit);
    ShapeCastSettings settings;
    settings.mActiveEdgeMode = EActiveEdgeMode::CollideWithAll;
    settings.SetBackFaceMode(EBackFaceMode::CollideWithBackFaces);
    ClosestHitCollisionCollector<CastShapeCollector> collector;
    CollisionDispatch::sCastShapeVsShapeWorldSpace(
        cast, settings, question.b->peer->shape, Vec3::sOne(), {},
        transform_of(question.b, question.pose_b), {}, {}, collector);
    return collector.HadHit() ? collector.mHit.mFraction * question.limit : INFINITY;
}

} // namespace

void peer_start(void) {
    RegisterDefaultAllocator();
    Factory::sInstance = new Factory;
    RegisterTypes();
}

void peer_stop(void) {
    UnregisterTypes();
    delete Factory::sInstance;
}

void peer_create(specimen *shape) {
    shape->peer = new peer_shape{shape_of(*shape)};
}

void peer_destroy(specimen *shape) {
    delete shape->peer;
}

float peer_answer(const trial *question) {
    if (question->kind == TRIAL_RAY) {
        return cast_ray(*question);
    }
    return question->kind == TRIAL_SWEEP ? sweep(*question) : collide(*question);
}
