/* Builds Jolt's shapes from the descs that Sluice's give back. */
#include "peers/jolt_shapes.hpp"

#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <algorithm>
#include <array>
#include <cstring>

using namespace JPH;

namespace {

template <typename type> type item(const void *items, size_t stride, uint32_t k) {
    type value;
    std::memcpy(&value, static_cast<const char *>(items) + k * (stride ? stride : sizeof value),
                sizeof value);
    return value;
}

Shape::ShapeResult make_hull(const slc_hull_desc &hull, float convex_radius) {
    Array<Vec3> points;
    for (uint32_t k = 0; k < hull.point_count; k++) {
        points.push_back(to_jolt(item<slc_vec3>(hull.points, hull.point_stride, k)));
    }
    return ConvexHullShapeSettings(points, convex_radius).Create();
}

} // namespace

Shape::ShapeResult make_jolt_mesh(const slc_mesh_desc &mesh) {
    VertexList vertices;
    for (uint32_t k = 0; k < mesh.vertex_count; k++) {
        vertices.push_back(item<Float3>(mesh.vertices, mesh.vertex_stride, k));
    }
    IndexedTriangleList triangles;
    for (uint32_t k = 0; k < mesh.triangle_count; k++) {
        auto corners = item<std::array<uint32_t, 3>>(mesh.triangles, mesh.triangle_stride, k);
        triangles.push_back(IndexedTriangle(corners[0], corners[1], corners[2], 0));
    }
    return MeshShapeSettings(std::move(vertices), std::move(triangles)).Create();
}

RefConst<Shape> require_shape(const Shape::ShapeResult &made) {
    if (made.HasError()) {
        fail(EXIT_RUN_FAILED, "Jolt refuses a shape: %s", made.GetError().c_str());
    }
    return made.Get().GetPtr();
}

const Shape *shape_copier::copy(const slc_shape *shape) {
    RefConst<Shape> &known = copies[shape];
    if (!known) {
        slc_shape_info info;
        require(slc_shape_get_info(shape, &info));
        known = require_shape(make(info));
    }
    return known;
}

Shape::ShapeResult shape_copier::make(const slc_shape_info &info) {
    switch (info.type) {
    case SLC_SHAPE_SPHERE:
        return SphereShapeSettings(info.sphere.radius).Create();
    case SLC_SHAPE_CAPSULE:
        return CapsuleShapeSettings(info.capsule.half_height, info.capsule.radius).Create();
    case SLC_SHAPE_BOX: {
        Vec3 half = to_jolt(info.box.half_size);
        return BoxShapeSettings(half, std::min(convex_radius, half.ReduceMin())).Create();
    }
    case SLC_SHAPE_HULL:
        return make_hull(info.hull, convex_radius);
    case SLC_SHAPE_MESH:
        return make_jolt_mesh(info.mesh);
    case SLC_SHAPE_COMPOUND:
        return make_compound(info.compound);
    default:
        fail(EXIT_RUN_FAILED, "shapes of type %d cannot be given to Jolt", int(info.type));
    }
}

Shape::ShapeResult shape_copier::make_compound(const slc_compound_desc &compound) {
    StaticCompoundShapeSettings settings;
    for (uint32_t k = 0; k < compound.child_count; k++) {
        const slc_compound_child &child = compound.children[k];
        settings.AddShape(to_jolt(child.position), to_jolt(child.rotation), copy(child.shape));
    }
    return settings.Create();
}
